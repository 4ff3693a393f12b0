//! The code that reads one output for a goal.

use luck_lang::ir::{Array, BlockId, Builder, Inst, Operand, Reg};
use luck_lang::{Diagnostic, Int, Interval, Op, Type};

use super::recording::Tables;
use super::{Goal, too_intricate};
use crate::Automaton;
use crate::game::sights::{can_sort, kind, table};
use crate::math::integers::low_bits;

pub(crate) struct Reader<'a> {
    /// The outputs so far.
    position: Reg,
    /// The outputs that the goal is about.
    length: usize,
    is_aligned: bool,
    task: Task<'a>,
}

enum Task<'a> {
    Count,
    Recording(Tables),
    /// The method of Wu and Manber (1992), along diagonals. For each number of errors there is a register, in which
    /// bit `d` says that this many can explain the recording up to `d` past the position, less the errors allowed.
    Slips(Tables, Vec<Reg>),
    Pattern {
        automaton: &'a Automaton,
        state: Reg,
        whole: Vec<Interval>,
        next: Array,
        distances: Array,
    },
}

impl<'a> Reader<'a> {
    /// Writes the code that sets it up. There is none if the goal is met before any output.
    pub fn new(code: &mut Builder, output: &Type, goal: Goal<'a>) -> Result<Option<Self>, Diagnostic> {
        let mut register = |most: Int, first: Int| {
            let reg = code.reg(Interval::new(0, most));
            code.set(reg, Operand::Const(first));
            reg
        };
        let (task, length) = match goal {
            Goal { pattern: Some(automaton), .. } if automaton.is_hit(0) => return Ok(None),
            Goal { pattern: Some(automaton), .. } => {
                let whole = Vec::from_iter(output.ranges());
                let distances = automaton.distances();
                if !can_sort(automaton, &whole) {
                    return Err(too_intricate());
                }
                let state = register(Int::from(distances.len() as u64), Int::ZERO);
                let next = table(automaton.next.iter().copied());
                (Task::Pattern { automaton, state, whole, next, distances: table(distances) }, goal.outputs as usize)
            }
            Goal { recording: [], has_condition: true, outputs: 1.., .. } => (Task::Count, goal.outputs as usize),
            Goal { recording: [], .. } => return Ok(None),
            Goal { recording, errors: 0, .. } => (Task::Recording(Tables::new(output, recording)?), recording.len()),
            Goal { recording, errors, .. } => {
                let first = |used: u32| if goal.is_aligned { Int::ONE } else { low_bits(used + 1) };
                let diagonals =
                    (0..=errors).map(|used| register(low_bits(2 * errors + 1), first(used) << errors)).collect();
                (Task::Slips(Tables::new(output, recording)?, diagonals), recording.len())
            }
        };
        let position = register(Int::from(length as u64 + u64::from(goal.errors)), Int::ZERO);
        code.program.regs[position.0].is_counter = true;
        Ok(Some(Self { position, length, is_aligned: goal.is_aligned, task }))
    }

    /// Writes the look at an output, and goes on where the goal is neither met nor missed.
    pub fn look(&self, code: &mut Builder, output: &[Operand], [met, missed]: [BlockId; 2]) {
        let position = self.position.into();
        match &self.task {
            Task::Count => {}
            Task::Recording(tables) => tables.require(code, position, output, missed),
            Task::Slips(_, diagonals) => {
                let is_open = self.slip(code, output);
                code.guard(is_open, missed);
                let is_short = self.is_short(code, diagonals.len() - 1);
                return code.guard(is_short, met);
            }
            Task::Pattern { automaton, state, whole, next, distances } => {
                let kind = kind(code, automaton, whole, output);
                let row = code.op_const(Op::Mul, (*state).into(), automaton.kinds.len() as u64);
                let step = code.op(Op::Add, row, kind);
                let next = code.load(next, step);
                code.set(*state, next);
                let distance = code.load(distances, next);
                let left = code.op(Op::Sub, Operand::size(self.length), position);
                let is_in_reach = code.op(Op::Lt, distance, left);
                code.guard(is_in_reach, missed);
                let is_short = code.op(Op::Lt, Operand::int(0), distance);
                code.guard(is_short, met);
            }
        }
        self.advance(code);
        let has_more = code.op(Op::Lt, position, Operand::size(self.length));
        code.guard(has_more, met);
    }

    fn advance(&self, code: &mut Builder) {
        code.add(self.position, 1);
        code.push(Inst::Reach(self.position.into()));
    }

    /// For a recording with errors: reads an output, and gives whether the game can still explain the recording.
    pub fn slip(&self, code: &mut Builder, output: &[Operand]) -> Operand {
        let Task::Slips(tables, diagonals) = &self.task else { unreachable!("it allows errors") };
        let errors = diagonals.len() as u32 - 1;
        // No game is on a diagonal before the recording, and one past it has met the goal with no more errors.
        let fitting = (0..=2 * errors).fold(Operand::int(0), |fitting, diagonal| {
            let position = code.op_const(Op::Add, self.position.into(), i64::from(diagonal) - i64::from(errors));
            let fits = tables.fits(code, position, output);
            let bit = code.op_const(Op::Shl, fits, diagonal);
            code.op(Op::Or, fitting, bit)
        });
        // The register for one error fewer, before and after this output.
        let mut before = Operand::int(0);
        let mut after = Operand::int(0);
        for &reg in diagonals {
            // The output fits, or with one error fewer: it is wrong, it is missing, or the next is extra.
            let ways = [
                code.op(Op::And, reg.into(), fitting),
                before,
                code.op_const(Op::Shr, before, 1),
                code.op_const(Op::Shl, after, 1),
            ];
            let ways = ways.into_iter().take(if self.is_aligned { 2 } else { 4 });
            let any = ways.reduce(|a, b| code.op(Op::Or, a, b)).expect("some ways");
            before = code.op_const(Op::Or, reg.into(), 0);
            after = code.op_const(Op::And, any, low_bits(2 * errors + 1));
            code.set(reg, after);
        }
        self.advance(code);
        code.op(Op::Ne, after, Operand::int(0))
    }

    /// Whether `used` errors have not explained the whole recording yet.
    pub fn is_short(&self, code: &mut Builder, used: usize) -> Operand {
        let Task::Slips(_, diagonals) = &self.task else { unreachable!("it allows errors") };
        let last = code.op(Op::Sub, Operand::size(self.length + diagonals.len() - 1), self.position.into());
        let last = code.op_const(Op::Max, last, 0);
        let last = code.op_const(Op::Min, last, 31);
        let past = code.op(Op::Shr, diagonals[used].into(), last);
        code.op(Op::Eq, past, Operand::int(0))
    }
}
