//! Writes a pattern and a limit on outputs into a game, whose verdicts then tell of the whole goal.

use luck_lang::ir::{Array, Builder, Exit, Inst, Operand, Program, Reg};
use luck_lang::{Diagnostic, Int, Interval, Op, Verdict};

use super::Question;
use crate::game::sights::{can_sort, kind, table};
use crate::{Automaton, Seeds};

/// The pattern's automaton, compiled into the game. It stays at its first match, and has one state for all from which
/// none can come.
struct PatternMatcher<'a> {
    automaton: &'a Automaton,
    state: Reg,
    /// The transition table, by state and then by kind of output.
    next: Array,
    /// The fewest outputs before a match.
    distances: Array,
    /// The state from which no match can come.
    lost: u32,
}

impl<'a> PatternMatcher<'a> {
    fn new(code: &mut Builder, automaton: &'a Automaton) -> Self {
        let distances = automaton.distances();
        let kinds = automaton.kinds.len() as u32;
        let lost = distances.len() as u32;
        let won = (0..lost).find(|&state| automaton.is_hit(state)).unwrap_or(lost);
        let merged = |state: u32| match distances[state as usize] {
            0 => won,
            u32::MAX => lost,
            _ => state,
        };
        let step =
            |state, kind| if state == won || state == lost { state } else { merged(automaton.next(state, kind)) };
        let next = table((0..=lost).flat_map(|state| (0..kinds).map(move |kind| step(state, kind))));
        let state = code.reg(Interval::new(0, lost));
        code.set(state, Operand::int(merged(0)));
        let distances =
            table(distances.iter().chain([&u32::MAX]).map(|&distance| distance.min(Verdict::MAX_SHORTFALL)));
        Self { automaton, state, next, distances, lost }
    }

    fn read(&self, code: &mut Builder, whole: &[Interval], output: &[Operand]) {
        let kind = kind(code, self.automaton, whole, output);
        let row = code.op_const(Op::Mul, self.state.into(), self.automaton.kinds.len() as u64);
        let step = code.op(Op::Add, row, kind);
        let next = code.load(&self.next, step);
        code.set(self.state, next);
    }

    /// Gives up if a match cannot come within the outputs that are `left`. Once one has, they stop counting.
    fn prune(&self, code: &mut Builder, left: Reg) {
        let distance = code.load(&self.distances, self.state.into());
        let is_open = code.op_const(Op::Ne, distance, 0);
        let rest = code.op(Op::Mul, left.into(), is_open);
        code.set(left, rest);
        let is_late = code.op(Op::Lt, rest, distance);
        let lost = code.op_const(Op::Mul, is_late, self.lost);
        let state = code.op(Op::Max, self.state.into(), lost);
        code.set(self.state, state);
    }
}

/// The game from its seeds, with verdicts and no outputs. It is over as soon as the goal is out of reach.
pub(super) fn with_goal(question: &Question, lowered: &Program, seeds: &Seeds) -> Result<Program, Diagnostic> {
    let whole = Vec::from_iter(question.model.output.ranges());
    if question.pattern.is_some_and(|automaton| !can_sort(automaton, &whole)) {
        return Err(Diagnostic::new("the pattern has too many different atoms to compile"));
    }
    let mut code = Builder::prepend(lowered.clone());
    for (input, cells) in code.program.inputs.iter_mut().zip(&seeds.0) {
        input.range = cells.iter().map(|&cell| Interval::point(cell)).reduce(Interval::hull).unwrap_or(input.range);
    }
    let matcher = question.pattern.map(|automaton| PatternMatcher::new(&mut code, automaton));
    // It is -1 once there have been too many.
    let left = question.outputs.map(|outputs| {
        let left = code.reg(Interval::new(-1, outputs));
        code.set(left, Operand::int(outputs));
        if let Some(matcher) = &matcher {
            matcher.prune(&mut code, left);
        }
        left
    });
    code.leave(Exit::Jump(lowered.entry));

    let on_emit = |code: &mut Builder, cells: &[Operand]| {
        if let Some(matcher) = &matcher {
            matcher.read(code, &whole, cells);
        }
        let Some(left) = left else { return };
        let fewer = code.op_const(Op::Sub, left.into(), 1);
        let fewer = code.op_const(Op::Max, fewer, -Int::from(matcher.is_none()));
        code.set(left, fewer);
        if let Some(matcher) = &matcher {
            matcher.prune(code, left);
        }
    };
    let on_verdict = |code: &mut Builder, mut verdict: Verdict| {
        let (distance, is_lost) = match (&matcher, left) {
            (Some(matcher), _) => (
                code.load(&matcher.distances, matcher.state.into()),
                code.op_const(Op::Eq, matcher.state.into(), matcher.lost),
            ),
            (None, Some(left)) => [code.op_const(Op::Lt, left.into(), 0); 2].into(),
            (None, None) => [Operand::int(0); 2].into(),
        };
        let is_there = code.op_const(Op::Eq, distance, 0);
        verdict.holds = code.op(Op::And, verdict.holds, is_there);
        verdict.shortfall = code.op(Op::Add, verdict.shortfall, distance);
        verdict.is_over = code.op(Op::Or, verdict.is_over, is_lost);
        code.push(Inst::Verdict(verdict.into()));
    };
    code.rewrite_with_verdicts(lowered, on_emit, on_verdict, |_, exit| exit.clone());
    Ok(code.program)
}
