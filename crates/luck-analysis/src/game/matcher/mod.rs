//! Turns a game into a test: does it meet the goal?
//!
//! Each `emit` becomes a look at the goal, which is tables. The first positions are then unrolled, so that
//! there the expected output is a constant, and so is all that follows from it.

mod reader;
mod recording;

use luck_lang::ir::{Builder, Exit, Operand, Program};
use luck_lang::{Diagnostic, Int, Interval, Sight, Type, Verdict, limits, passes};
pub(crate) use reader::Reader;

use super::space::Space;
use crate::Automaton;

/// Positions are unrolled until they have told this many bits, after which too few games are left to matter.
const UNROLLED_BITS: f64 = 11.0;
/// The operations that unrolling may add.
const MAX_GROWTH: usize = 2500;

/// What a game has to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Goal<'a> {
    /// Its first outputs. If there is a pattern, these are only what that implies.
    pub recording: &'a [Sight],
    /// The most of those that may be wrong, missing or extra. They are fewer than the outputs.
    pub errors: u32,
    /// Whether each output is tied to its event, so that it may be wrong, but not missing or extra.
    pub is_aligned: bool,
    /// A pattern that it has to match.
    pub pattern: Option<&'a Automaton>,
    /// The outputs for the pattern and the ranking. With neither recording nor pattern, it has to deal this many if there is a condition.
    pub outputs: u32,
    /// Whether the play's condition has to hold, at the first rest after all that.
    pub has_condition: bool,
    /// How the matches are ranked, if not by their errors.
    pub best: Option<Best<'a>>,
}

impl Goal<'_> {
    /// If an output is no output of the model's, but [shows a repeat](luck_lang::Play::shows_repeats): the place of
    /// the step, and its count.
    pub(crate) fn shown_repeat(&self, output: &[Int]) -> Option<(usize, u64)> {
        let cells = self.recording.first()?.choices()[0].len();
        (output.len() == cells + 2).then(|| (output[0].as_usize(), output[1].as_u64()))
    }
}

/// A ranking by the first outputs.
#[derive(Clone, Copy, Debug)]
pub struct Best<'a> {
    /// The output whose longest drought is the score. With none, that is the total worth.
    pub drought: Option<&'a Sight>,
    /// Whether the lowest score is the best.
    pub is_lowest: bool,
}

/// Its input is an index of the space, or with none, the seeds.
pub(crate) fn program(game: &Program, output: &Type, space: Option<&Space>, goal: Goal) -> Result<Program, Diagnostic> {
    let mut code = Builder::prepend(game.clone());
    if let Some(space) = space {
        let seeds = std::mem::take(&mut code.program.inputs);
        let index = code.input(Interval::new(0, space.classes() - 1));
        space.decode(&mut code, &seeds, index.into());
    }
    let reader = Reader::new(&mut code, output, goal)?;
    // With a condition, a game that has met the rest of the goal plays on to its verdict.
    let is_met = code.reg(Interval::BOOL);
    code.program.regs[is_met.0].is_counter = true;
    code.set(is_met, Operand::int(reader.is_none()));
    let [accept, reject] = [code.block(), code.block()];
    code.exit(Exit::Jump(if reader.is_none() && !goal.has_condition { accept } else { game.entry }), accept);
    code.exit(Exit::Accept, reject);

    let before = code.written();
    let has_room = |code: &Builder| code.written() <= before + limits::INSTRUCTIONS;
    let look = |code: &mut Builder, cells: &[Operand], verdict: Option<Verdict>| match &reader {
        _ if !has_room(code) => {}
        Some(_) if !goal.has_condition && verdict.is_some() => {}
        Some(reader) if !goal.has_condition => reader.look(code, cells, [accept, reject]),
        _ => {
            let [met, unmet, on] = [(); 3].map(|()| code.block());
            code.branch(is_met.into(), [met, unmet]);
            if let Some(verdict) = verdict {
                code.branch(verdict.holds, [accept, reject]);
            } else {
                code.set(is_met, Operand::int(1));
                code.exit(Exit::Jump(on), unmet);
            }
            code.current = unmet;
            if let (Some(reader), None) = (&reader, verdict) {
                reader.look(code, cells, [met, reject]);
            }
            code.enter(on);
        }
    };
    code.rewrite_with_verdicts(
        game,
        |code, cells| look(code, cells, None),
        |code, verdict| look(code, &[], Some(verdict)),
        |_, exit| if let Exit::Rest(next) = *exit { Exit::Jump(next) } else { exit.clone() },
    );
    if !has_room(&code) {
        return Err(too_intricate());
    }

    let mut program = code.program;
    let budget = program.size() + MAX_GROWTH;
    let enough = UNROLLED_BITS * f64::from(goal.errors + 1);
    let mut unrolled = 0i128;
    let mut bits = 0.0;
    for sight in goal.recording {
        if bits >= enough {
            break;
        }
        unrolled += 1;
        bits += sight.bits(output);
    }
    passes::unroll(&mut program, budget, |reg, value| reg == is_met || value < unrolled);
    passes::simplify(&mut program);
    passes::pack_arrays(&mut program);
    Ok(program)
}

fn too_intricate() -> Diagnostic {
    Diagnostic::new("the recording or the pattern has too many choices to compile")
        .help("shorten it, or leave the widest sets open")
}
