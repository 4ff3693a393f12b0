//! A search in stages. Each sweeps some guesses, and keeps those that pass its checks.
//!
//! A stage whose checks also read earlier guesses sweeps its own for each of their survivors. Any other is independent
//! of those, and its survivors are only combined with theirs at the end.

use std::ops::{ControlFlow, RangeInclusive};

use luck_engine::{Engine, Sweep, in_chunks};
use luck_lang::ir::{Array, Builder, Exit, Operand, Program};
use luck_lang::{Int, Interval, Op, passes};
use rustc_hash::FxHashMap;

use super::terms::{Node, Term, Terms};
use super::{Problem, Sink, Unlisted};
use crate::math::integers::{log2_count, log2_sum, low_bits};
use crate::tuning::find::{MAX_STAGED_BITS, MAX_SURVIVOR_BITS, STAGE_OVERHEAD_BITS};

/// The most indices that the interpreter gets through before lanes could be compiled.
const MAX_INTERPRETED: u128 = 2048;
/// The memory of one value of a survivor, in a list and then in a table.
const VALUE_BYTES: usize = 64;

pub(super) struct Stage {
    /// Unknowns, each from 0 up.
    pub guesses: Vec<Term>,
    /// Flags that have to be 1, in the order in which they are tried.
    pub checks: Vec<Term>,
    /// Roughly, the logarithm of the survivors.
    pub survivors: f64,
}

pub(super) struct Stages {
    /// Each with the earlier stages whose survivors it goes on from.
    stages: Vec<(Stage, Vec<usize>)>,
    /// The stages that no later one goes on from.
    last: Vec<usize>,
    /// The cells of the seeds, in terms of the guesses.
    seeds: Vec<Term>,
    /// Roughly, the work of the sweeps.
    pub work: f64,
}

/// The values of some guesses that have survived together.
#[derive(Clone, Default)]
struct Survivors {
    guesses: Vec<Term>,
    rows: Vec<Vec<u64>>,
}

/// A part of the index of a sweep.
enum Digit<'s> {
    Guess(Term, u128),
    Row(&'s Survivors),
}

impl Digit<'_> {
    fn count(&self) -> u128 {
        match self {
            Digit::Guess(_, count) => *count,
            Digit::Row(survivors) => survivors.rows.len() as u128,
        }
    }

    /// It takes whole bits, so that no division is needed to get it back.
    fn width(&self) -> u32 {
        self.count().next_power_of_two().ilog2()
    }

    fn guesses(&self) -> &[Term] {
        match self {
            Digit::Guess(guess, _) => std::slice::from_ref(guess),
            Digit::Row(survivors) => &survivors.guesses,
        }
    }
}

impl Stages {
    pub fn new(terms: &Terms, stages: Vec<Stage>, seeds: Vec<Term>) -> Self {
        let mut whole = Self { stages: Vec::new(), last: Vec::new(), seeds, work: 0.0 };
        // For each stage, the guesses that its survivors have values for.
        let mut columns = Vec::<Vec<Term>>::new();
        for stage in stages {
            let read = terms.cone(stage.checks.iter().copied());
            let is_read = |earlier: &mut usize| columns[*earlier].iter().any(|guess| read.binary_search(guess).is_ok());
            let joined = Vec::from_iter(whole.last.extract_if(.., is_read));
            let earlier_bits: f64 = joined.iter().map(|&earlier| whole.stages[earlier].0.survivors).sum();
            let own_bits: f64 = stage.guesses.iter().map(|&guess| log2_count(terms.range(guess))).sum();
            whole.work = log2_sum([whole.work, earlier_bits + own_bits, STAGE_OVERHEAD_BITS]);
            columns.push(joined.iter().flat_map(|&earlier| &columns[earlier]).chain(&stage.guesses).copied().collect());
            whole.last.push(whole.stages.len());
            whole.stages.push((stage, joined));
        }
        whole
    }

    /// Roughly, the logarithm of the seeds that it will list.
    pub fn candidates(&self) -> f64 {
        self.last.iter().map(|&stage| self.stages[stage].0.survivors).sum()
    }

    /// `progress` hears how much of the work is done, from 0 to 1.
    pub fn list(
        &self,
        problem: Problem,
        terms: &Terms,
        progress: &(dyn Fn(f64) + Sync),
        take: Sink,
    ) -> Result<(), Unlisted> {
        let mut survivors = Vec::<Survivors>::new();
        // The logarithm of the factor by which the survivors have been cut short.
        let mut dropped = 0.0;
        for (stage, joined) in &self.stages {
            let guesses = stage.guesses.iter().map(|&guess| Digit::Guess(guess, terms.range(guess).count().as_u128()));
            let digits = Vec::from_iter(guesses.chain(joined.iter().map(|&earlier| Digit::Row(&survivors[earlier]))));
            let bits: f64 = digits.iter().map(|digit| (digit.count() as f64).log2()).sum();
            if bits > problem.max_work.min(MAX_STAGED_BITS) + 2.0 {
                return Err(Unlisted::TooMany(bits + dropped));
            }
            let is_main = bits + 2.0 > self.work;
            let (kept, share) = sweep(problem, terms, stage, &digits, &|done| {
                if is_main {
                    progress(done)
                }
            })?;
            if kept.rows.is_empty() {
                return if dropped > 0.0 { Err(Unlisted::TooMany(self.candidates())) } else { Ok(()) };
            }
            dropped -= share.log2();
            survivors.push(kept);
        }

        let factors = Vec::from_iter(self.last.iter().map(|&stage| &survivors[stage]));
        let cone = terms.cone(self.seeds.iter().copied());
        let mut take_values = |values: &mut FxHashMap<Term, Int>| {
            terms.evaluate(&cone, values);
            take(&Vec::from_iter(self.seeds.iter().map(|seed| values[seed])))
        };
        let bits = dropped + factors.iter().map(|factor| (factor.rows.len() as f64).log2()).sum::<f64>();
        let flow = each_combination(&factors, &mut FxHashMap::default(), &mut take_values);
        if dropped > 0.0 || flow.is_break() && bits > MAX_SURVIVOR_BITS {
            return Err(Unlisted::TooMany(bits));
        }
        Unlisted::unless_continued(flow)
    }
}

fn each_combination(
    factors: &[&Survivors],
    values: &mut FxHashMap<Term, Int>,
    take: &mut impl FnMut(&mut FxHashMap<Term, Int>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let Some((first, others)) = factors.split_first() else { return take(values) };
    first.rows.iter().try_for_each(|row| {
        values.extend(first.guesses.iter().copied().zip(row.iter().map(|&value| Int::from(value))));
        each_combination(others, values, take)
    })
}

/// The survivors of a stage, with the share of it that was swept before they were too many.
fn sweep(
    problem: Problem,
    terms: &Terms,
    stage: &Stage,
    digits: &[Digit],
    progress: &(dyn Fn(f64) + Sync),
) -> Result<(Survivors, f64), Unlisted> {
    let resources = problem.resources;
    let size = digits
        .iter()
        .rev()
        .fold(None, |high, digit| Some(high.map_or(digit.count(), |high: u128| high << digit.width())));
    let size = size.unwrap_or(1);
    if size > 1 << 64 {
        return Err(Unlisted::Stopped);
    }
    let program = program(terms, stage, digits, size);
    let sweep =
        if size <= MAX_INTERPRETED { Sweep::new(program, Engine::Interpreter) } else { resources.sweep(program) };
    let guesses = Vec::from_iter(digits.iter().flat_map(Digit::guesses).copied());
    let room = (resources.memory / 4 / (VALUE_BYTES * guesses.len().max(1))).min(MAX_SURVIVOR_BITS.exp2() as usize);

    let mut accepted = Vec::new();
    let worker = || {
        let mut sweeper = sweep.sweeper(&resources.monitor);
        move |indices: RangeInclusive<u64>| {
            let accepted = sweeper.sweep(indices).ok()?.accepted;
            let load = accepted.len();
            Some((accepted, load))
        }
    };
    let absorb = |more: Vec<u64>, end: u128| {
        progress(end as f64 / size as f64);
        accepted.extend(more);
        if accepted.len() > room { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let end = in_chunks(0..size, sweep.min_chunk(), resources.threads, worker, absorb);
    resources.monitor.check().map_err(|_| Unlisted::Stopped)?;
    // The survivors that are kept do not depend on how the work was cut.
    accepted.sort_unstable();
    let end = accepted.get(room).map_or(end, |&index| u128::from(index));
    accepted.truncate(room);
    let rows = accepted.into_iter().map(|index| row(digits, index)).collect();
    Ok((Survivors { guesses, rows }, end as f64 / size as f64))
}

/// The values of the guesses at an index.
fn row(digits: &[Digit], index: u64) -> Vec<u64> {
    let mut rest = u128::from(index);
    let mut row = Vec::new();
    for digit in digits {
        let value = (rest % (1 << digit.width())) as u64;
        rest >>= digit.width();
        match digit {
            Digit::Guess(..) => row.push(value),
            Digit::Row(survivors) => row.extend(&survivors.rows[value as usize]),
        }
    }
    row
}

/// The program that accepts the indices which pass the checks.
fn program(terms: &Terms, stage: &Stage, digits: &[Digit], size: u128) -> Program {
    let mut code = Builder::default();
    let index = code.input(Interval::new(0, size - 1));
    let rejected = code.block();
    let mut operands = FxHashMap::default();
    let mut place = 0;
    for digit in digits {
        let lowered = code.op_const(Op::Shr, index.into(), place);
        let value = code.op_const(Op::And, lowered, low_bits(digit.width()));
        let is_digit = code.op_const(Op::Lt, value, digit.count());
        code.guard(is_digit, rejected);
        place += digit.width();
        match digit {
            Digit::Guess(guess, _) => _ = operands.insert(*guess, value),
            Digit::Row(Survivors { guesses, rows }) => {
                for (column, &guess) in guesses.iter().enumerate() {
                    let table = Array::table(Vec::from_iter(rows.iter().map(|row| Int::from(row[column]))));
                    operands.insert(guess, code.load(&table, value));
                }
            }
        }
    }
    for &check in &stage.checks {
        for term in terms.cone_above([check], usize::MAX, |term| operands.contains_key(&term)) {
            let operand = write(&mut code, terms, term, &operands);
            operands.insert(term, operand);
        }
        code.guard(operands[&check], rejected);
    }
    code.leave(Exit::Accept);
    passes::simplify(&mut code.program);
    code.program
}

/// The code for a term whose operands have been written.
fn write(code: &mut Builder, terms: &Terms, term: Term, operands: &FxHashMap<Term, Operand>) -> Operand {
    match terms.node(term) {
        Node::Const(number) => Operand::Const(number),
        Node::Seed(_) | Node::Unknown(_) => unreachable!("a check depends on guesses alone"),
        Node::Op(op, a, b) => code.op(op, operands[&a], operands[&b]),
        Node::Load(table, index) => code.load(&Array::Table(terms.table(table).clone()), operands[&index]),
        Node::Select([condition, yes, no]) => {
            let chosen = code.reg(terms.range(term));
            let joined = code.block();
            code.set(chosen, operands[&no]);
            code.guard(operands[&condition], joined);
            code.set(chosen, operands[&yes]);
            code.enter(joined);
            chosen.into()
        }
    }
}
