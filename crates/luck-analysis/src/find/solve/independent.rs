//! Searches the cells of the seeds in groups, each by the constraints that depend on it alone.
//!
//! Two generators that do not mix then take the sum of their sweeps, and not the product. A group that is too wide to
//! sweep is first cut down by a lattice or by its linear equations. The constraints that mix groups are checked last.

use std::collections::BTreeSet;

use luck_lang::ir::Array;
use luck_lang::{Int, Interval, Op};
use rustc_hash::FxHashMap;

use super::blast::Blaster;
use super::determined::guess;
use super::facts::Fact;
use super::gathered::{Case, Plan, checks, told};
use super::obstacle::Cause;
use super::path::Constraint;
use super::stages::{Stage, Stages};
use super::support::Support;
use super::terms::{Term, Terms};
use super::{Problem, Solver, affine, binary};
use crate::math::gf2::AffineSpace;
use crate::math::integers::log2_count;
use crate::tuning::find::{LITTLE_WORK_BITS, MAX_PLANNED_SURVIVOR_BITS, MAX_STAGED_BITS};

/// The logarithm of the most values that a lattice may list for a group.
const MAX_LATTICE_BITS: f64 = 16.0;
/// The bits of a guess that index one table.
const TABLE_BITS: usize = 4;
/// The most groups that are tried at each step.
const MAX_GROUPS: usize = 16;

/// Some cells, in terms of guesses.
struct Group {
    cells: Support,
    guesses: Vec<Term>,
    values: Vec<(usize, Term)>,
    /// The solver that has cut it down, if one has.
    solver: Option<Solver>,
    /// The logarithm of the values of its guesses.
    bits: f64,
    /// Roughly, that of the values which meet its own constraints.
    survivors: f64,
}

fn lookup(terms: &mut Terms, cells: Vec<Int>, index: Term) -> Term {
    let Array::Table(table) = Array::table(cells) else { unreachable!("it is a table") };
    terms.load(&table, index)
}

/// The cells at each point of a space, in terms of a guess with a bit for each vector of its basis.
fn span(terms: &mut Terms, blaster: &Blaster, space: &AffineSpace, cells: Support) -> (Term, Vec<(usize, Term)>) {
    let guess = terms.unknown(Interval::unsigned(space.dimension() as u32));
    let origin = blaster.cells(&space.origin);
    let zero = blaster.cells(&Default::default());
    let changes = Vec::from_iter(space.basis.iter().map(|change| blaster.cells(change)));
    let value = |cell: usize| {
        let mut value = terms.constant(origin[cell]);
        for (number, changes) in changes.chunks(TABLE_BITS).enumerate() {
            let mut sums = vec![Int::ZERO];
            for change in changes {
                sums.extend(sums.clone().into_iter().map(|sum| sum ^ change[cell] ^ zero[cell]));
            }
            let lowered = terms.op_const(Op::Shr, guess, (number * TABLE_BITS) as u32);
            let index = terms.op_const(Op::And, lowered, sums.len() as u32 - 1);
            let sum = lookup(terms, sums, index);
            value = terms.op(Op::Xor, value, sum);
        }
        (cell, value)
    };
    (guess, cells.cells().map(value).collect())
}

impl Group {
    /// There is none if its own constraints cannot be met.
    fn new(problem: Problem, terms: &mut Terms, case: &Case, cells: Support) -> Option<Self> {
        let own = own_constraints(terms, case, cells);
        let seeds = terms.seeds();
        let whole: f64 = cells.cells().map(|cell| Fact::of_term(terms, seeds[cell]).entropy()).sum();
        let mut group =
            Self { cells, guesses: Vec::new(), values: Vec::new(), solver: None, bits: 0.0, survivors: 0.0 };
        for cell in cells.cells() {
            let (guess, value) = guess(terms, case.facts.of(terms, seeds[cell]));
            group.guesses.push(guess);
            group.values.push((cell, value));
            group.bits += log2_count(terms.range(guess));
        }
        group.survivors = (whole - told(own.iter().copied())).clamp(0.0, group.bits);

        // A test of this solver has only small groups.
        let is_wide = |group: &Self| group.bits > if problem.only.is_some() { 8.0 } else { LITTLE_WORK_BITS + 4.0 };
        if is_wide(&group)
            && let [(cell, _)] = group.values[..]
            && let Some(values) =
                affine::values_of_cell(problem, terms, cell, &own, MAX_LATTICE_BITS.min(group.bits - 2.0))
        {
            let guess = terms.unknown(Interval::new(0, values.len().checked_sub(1)? as u64));
            let value = lookup(terms, values, guess);
            group = group.cut_down(terms, Solver::Lattice, guess, vec![(cell, value)]);
        }
        if is_wide(&group) {
            let (blaster, space) = binary::space_of_cells(problem, terms, cells, &own);
            let space = space?;
            if (space.dimension() as f64) < (group.bits - 2.0).min(MAX_STAGED_BITS) {
                let (guess, values) = span(terms, &blaster, &space, cells);
                group = group.cut_down(terms, Solver::Binary, guess, values);
            }
        }
        Some(group)
    }

    fn cut_down(self, terms: &Terms, solver: Solver, guess: Term, values: Vec<(usize, Term)>) -> Self {
        let bits = log2_count(terms.range(guess));
        Self { guesses: vec![guess], values, solver: Some(solver), bits, survivors: self.survivors.min(bits), ..self }
    }

    /// Whether it can be swept by itself, since not too many of its values will survive.
    fn stands_alone(&self) -> bool {
        self.survivors <= MAX_PLANNED_SURVIVOR_BITS
    }
}

fn own_constraints<'c>(terms: &Terms, case: &'c Case, cells: Support) -> Vec<&'c Constraint> {
    case.constraints
        .iter()
        .chain(&case.surplus)
        .filter(|constraint| cells.covers(terms.support(constraint.term)))
        .collect()
}

/// The groups in the order of their stages. There are none if some constraints cannot be met.
fn groups(problem: Problem, terms: &mut Terms, case: &Case) -> Option<Vec<Group>> {
    let mut left: Support = terms.seeds().into_iter().map(|seed| terms.support(seed)).collect();
    let mut groups = Vec::new();
    while left != Support::NONE {
        let within_left =
            |constraint: &Constraint| terms.support(constraint.term) - (terms.support(constraint.term) - left);
        let supports =
            BTreeSet::from_iter(case.constraints.iter().map(within_left).filter(|&cells| cells != Support::NONE));
        let choices = BTreeSet::from_iter(supports.into_iter().take(MAX_GROUPS).chain([left]));
        let choices: Vec<_> =
            choices.into_iter().map(|cells| Group::new(problem, terms, case, cells)).collect::<Option<_>>()?;
        let rank = |group: &Group| (!group.stands_alone() || group.bits > MAX_STAGED_BITS, group.bits);
        let best = choices.into_iter().reduce(|best, other| if rank(&other) < rank(&best) { other } else { best })?;
        left = left - best.cells;
        groups.push(best);
    }
    Some(groups)
}

pub(super) fn plan(problem: Problem, terms: &mut Terms, case: &Case) -> Plan {
    let Some(groups) = groups(problem, terms, case) else {
        return Plan { solver: Solver::Independent, searches: Vec::new(), hindrance: Cause::OneGenerator.nowhere() };
    };
    let seeds = terms.seeds();
    let mut replacements = FxHashMap::default();
    let mut stages = Vec::new();
    let mut unchecked = Vec::from_iter(&case.constraints);
    let mut done = Support::NONE;
    for group in &groups {
        replacements.extend(group.values.iter().map(|&(cell, value)| (seeds[cell], value)));
        done = done | group.cells;
        let within = if group.stands_alone() { group.cells } else { done };
        let due = Vec::from_iter(unchecked.extract_if(.., |constraint| within.covers(terms.support(constraint.term))));
        let mixed = told(due.iter().copied().filter(|constraint| !group.cells.covers(terms.support(constraint.term))));
        let survivors = (group.survivors - mixed).max(0.0);
        stages.push(Stage { guesses: group.guesses.clone(), checks: checks(terms, due, &mut replacements), survivors });
    }
    if told(unchecked.iter().copied()) >= 1.0 {
        stages.push(Stage {
            guesses: Vec::new(),
            checks: checks(terms, unchecked, &mut replacements),
            survivors: case.solutions,
        });
    }

    let widest = groups.iter().max_by(|a, b| a.bits.total_cmp(&b.bits));
    let hindrance = match widest {
        Some(group) if group.values.len() > 1 || groups.len() > 1 => {
            let first = case
                .region
                .terms
                .iter()
                .find(|&&term| terms.support(term).covers(group.cells) && !seeds.contains(&term));
            let bits = group.cells.cells().map(|cell| Fact::of_term(terms, seeds[cell]).entropy()).sum();
            Cause::Mixed(bits).at(first.and_then(|&term| terms.origin(term)))
        }
        _ => Cause::OneGenerator.nowhere(),
    };
    let solver = match &groups[..] {
        [Group { solver: Some(solver), .. }] if problem.only.is_none() => *solver,
        _ => Solver::Independent,
    };
    let seeds = seeds.iter().map(|seed| replacements.get(seed).copied().unwrap_or(*seed)).collect();
    Plan { solver, searches: vec![Stages::new(terms, stages, seeds)], hindrance }
}
