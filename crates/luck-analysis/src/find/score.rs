//! Ranks matches, on lanes: by their errors, their total worth or their longest drought. The lowest rank is the best.

use luck_engine::{Batch, BatchError, BatchIo, BatchRunner, Monitor, OutputColumns};
use luck_lang::ir::{Array, Builder, Exit, Inst, Operand, Program};
use luck_lang::{Diagnostic, Int, Interval, Op, Scalar, passes};

use super::tally::lowest;
use super::{Found, Search};
use crate::game::matcher::{Best, Reader};
use crate::game::packing::{Packing, Slot};
use crate::game::player::Halt;
use crate::game::sights::fits;

/// The program that emits a match's rank, if matches have one. A game that ends or fails keeps the rank that it has by then.
/// One that is left to chance gets a score beyond the best, so that it is noticed.
pub(super) fn program(search: &Search, is_indexed: bool) -> Result<Option<(Program, Packing)>, Diagnostic> {
    let model = search.question.model;
    let goal = search.question.goal;
    if goal.errors == 0 && goal.best.is_none() {
        return Ok(None);
    }
    let mut code = Builder::prepend(search.game.clone());
    if is_indexed {
        search.space.decode_words(&mut code);
    }
    let length = if goal.best.is_some() { goal.outputs as usize } else { goal.recording.len() + goal.errors as usize };
    let whole: Vec<_> = model.output.ranges().collect();
    let worths = match model.output.scalar() {
        Some(Scalar::Enum(_)) => {
            Some(Array::table(Vec::from_iter(whole[0].values().filter_map(|member| model.worth(&[member])))))
        }
        _ => None,
    };
    let range = match goal.best {
        Some(Best { drought: None, .. }) => {
            let each = if let Some(Array::Table(worths)) = &worths { worths.range } else { whole[0] };
            Op::Mul.range(each, Interval::new(0, goal.outputs))
        }
        _ => Interval::new(0, goal.outputs.max(goal.errors)),
    };
    let beyond = if sign(search) < 0 { range.hi + 1 } else { range.lo - 1 };
    let scores = if goal.best.is_some() { range.hull(Interval::point(beyond)) } else { range };
    let [score, run, position] = [scores, range, Interval::new(0, length as u64)].map(|range| code.reg(range));
    code.set(score, Operand::int(if goal.best.is_some() { 0 } else { goal.errors }));
    code.set(run, Operand::int(0));
    code.set(position, Operand::int(0));
    let reader = if goal.best.is_none() { Reader::new(&mut code, &model.output, goal)? } else { None };
    let done = code.block();
    let packing = Packing::new(vec![Slot::whole(scores)]);
    code.exit(Exit::Jump(search.game.entry), done);
    let words = packing.pack(&mut code, &[score.into()]);
    code.push(Inst::Emit(words));

    // Holding a value to its range changes nothing, but keeps it as narrow as that.
    let update = |code: &mut Builder, reg, op, by| {
        let value = code.op(op, Operand::Reg(reg), by);
        let value = code.op_const(Op::Min, value, range.hi);
        let value = code.op_const(Op::Max, value, range.lo);
        code.set(reg, value);
    };
    let look = |code: &mut Builder, cells: &[Operand]| {
        match (&reader, goal.best.and_then(|best| best.drought)) {
            (Some(reader), _) => {
                let is_open = reader.slip(code, cells);
                for used in 0..goal.errors {
                    let is_short = reader.is_short(code, used as usize);
                    let more = code.op_const(Op::Mul, is_short, goal.errors);
                    let errors = code.op_const(Op::Add, more, used);
                    update(code, score, Op::Min, errors);
                }
                code.guard(is_open, done);
            }
            (_, Some(wanted)) => {
                let comes = fits(code, cells, &whole, wanted);
                let is_dry = code.op_const(Op::Xor, comes, 1);
                update(code, run, Op::Add, is_dry);
                update(code, run, Op::Mul, is_dry);
                update(code, score, Op::Max, run.into());
            }
            _ => {
                let worth = worths.as_ref().map_or(cells[0], |worths| code.load(worths, cells[0]));
                update(code, score, Op::Add, worth);
            }
        }
        code.add(position, 1);
        code.push(Inst::Reach(Operand::int(0)));
        let has_more = code.op(Op::Lt, position.into(), Operand::size(length));
        code.guard(has_more, done);
    };
    code.rewrite_all(&search.game, look, |code, exit| match *exit {
        Exit::Rest(next) => Exit::Jump(next),
        Exit::Draw(_) | Exit::Wait { .. } if goal.best.is_some() => {
            code.set(score, Operand::Const(beyond));
            Exit::Jump(done)
        }
        Exit::Stop | Exit::Fault(_) | Exit::Draw(_) | Exit::Wait { .. } => Exit::Jump(done),
        _ => exit.clone(),
    });
    passes::simplify(&mut code.program);
    passes::pack_arrays(&mut code.program);
    Ok(Some((code.program, packing)))
}

/// What a score is multiplied by to make a rank, and a rank to make a score.
pub(super) fn sign(search: &Search) -> Int {
    if search.question.goal.best.is_some_and(|best| !best.is_lowest) { Int::MINUS_ONE } else { Int::ONE }
}

impl Search<'_> {
    /// Refuses a ranking whose first match has a score that its seeds do not decide.
    pub(super) fn require_scored(&self, found: Found) -> Result<Found, Diagnostic> {
        let (Some(first), Some(_)) = (found.matches.first(), self.question.goal.best) else { return Ok(found) };
        let mut player = self.player();
        player.start(&first.seeds);
        match (0..self.question.goal.outputs).try_for_each(|_| player.next().map(drop)) {
            Err(Halt::Uncertain(chance)) => Err(self.uncertainty(chance).0),
            _ => Ok(found),
        }
    }
}

pub(super) struct Scorer(Option<(Batch, Packing)>);

impl Scorer {
    pub fn new(search: &Search) -> Result<Self, Diagnostic> {
        let samples = search.space.spread().map(|index| vec![index as u32, (index >> 32) as u32]);
        Ok(Self(program(search, true)?.map(|(program, packing)| (search.resources.batch(program, samples), packing))))
    }

    pub fn ranker<'s>(&'s self, search: &Search, monitor: &'s Monitor) -> Ranker<'s> {
        Ranker { runner: self.0.as_ref().map(|(batch, packing)| (batch.runner(monitor), packing)), sign: sign(search) }
    }
}

/// Ranks on one thread.
pub(super) struct Ranker<'s> {
    runner: Option<(BatchRunner<'s>, &'s Packing)>,
    sign: Int,
}

struct Ranking<'r> {
    classes: &'r [u64],
    packing: &'r Packing,
    sign: Int,
    count: usize,
    best: Vec<(Int, u64)>,
    /// What is no better than this is not kept.
    cutoff: (Int, u64),
}

impl BatchIo for Ranking<'_> {
    fn fill_inputs(&self, input: usize, first: usize, words: &mut [u32]) {
        for (word, class) in words.iter_mut().zip(&self.classes[first..]) {
            *word = (class >> (32 * input)) as u32;
        }
    }

    fn on_outputs(&mut self, emitted: OutputColumns) {
        for (lane, &game) in emitted.games.iter().enumerate() {
            let bits = (0..self.packing.words())
                .rev()
                .fold(Int::ZERO, |high, word| high << 32 | Int::from(emitted.word(word, lane)));
            let score = self.packing.slots[0].value(bits);
            let ranked = (if self.sign < 0 { -score } else { score }, self.classes[game as usize]);
            if ranked < self.cutoff {
                self.best.push(ranked);
                if self.best.len() > 2 * self.count {
                    self.cutoff = *self.best.select_nth_unstable(self.count).1;
                    self.best.truncate(self.count);
                }
            }
        }
    }
}

impl Ranker<'_> {
    /// The best `count` of some classes in order, each after its rank.
    pub fn best(&mut self, classes: &[u64], count: usize) -> Result<Vec<(Int, u64)>, BatchError> {
        let Some((runner, packing)) = &mut self.runner else {
            return Ok(lowest(classes.iter().copied(), count, |class| class)
                .into_iter()
                .map(|class| (Int::ZERO, class))
                .collect());
        };
        let mut ranking = Ranking { classes, packing, sign: self.sign, count, best: Vec::new(), cutoff: (Int::MAX, 0) };
        runner.play(classes.len(), &mut ranking)?;
        ranking.best.sort_unstable();
        ranking.best.truncate(count);
        Ok(ranking.best)
    }
}
