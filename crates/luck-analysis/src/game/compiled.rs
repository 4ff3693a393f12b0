//! A game that is ready to be played, and the plainest questions about its program.

use luck_lang::ir::{BlockId, Exit, Program};
use luck_lang::passes::{self, Facts};
use luck_lang::{Diagnostic, Dice, Model, Play};

use super::jump_ahead::accelerate_loops;

#[derive(Debug)]
pub(crate) struct Compiled {
    /// The game before any pass, for rewrites that the passes are to specialise.
    pub lowered: Program,
    /// The game, optimised. Its inputs are the seeds.
    pub program: Program,
    /// The value ranges and the liveness of `program`.
    pub facts: Facts,
}

impl Compiled {
    pub fn new(model: &Model, play: &Play, dice: Dice) -> Result<Self, Diagnostic> {
        let lowered = model.lower(play, dice)?;
        let mut program = lowered.clone();
        optimise(&mut program);
        let facts = Facts::of(&program);
        Ok(Self { lowered, program, facts })
    }
}

/// Runs the passes, with jumps in place of runs of linear steps. Those are looked for before short loops are unrolled,
/// and again once the steps within long ones have been.
pub(crate) fn optimise(program: &mut Program) {
    accelerate_loops(program, &[]);
    passes::optimise(program);
    if accelerate_loops(program, &[]) {
        passes::optimise(program);
    }
}

/// The block after each rest, where an event begins. They are all one, unless unrolling has copied the game.
pub(crate) fn heads(program: &Program) -> impl Iterator<Item = BlockId> {
    program.exits().filter_map(|exit| match exit {
        Exit::Rest(head) => Some(*head),
        _ => None,
    })
}

/// Whether it has a `gap any`.
pub(crate) fn waits(program: &Program) -> bool {
    program.exits().any(|exit| matches!(exit, Exit::Wait { .. }))
}

/// Whether its inputs alone decide it.
pub(crate) fn is_deterministic(program: &Program) -> bool {
    !program.exits().any(|exit| matches!(exit, Exit::Draw(_) | Exit::Wait { .. }))
}
