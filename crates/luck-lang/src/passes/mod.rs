//! What can be learnt about a program without running it, and the rewrites that follow.
//!
//! Every rewrite keeps what a program emits, draws and fails with, and how many laps it takes.
//! The exceptions are that a draw which nothing depends on is dropped, and that a [`cascade`] may leave a game undecided.

mod cascade;
mod flow;
mod fold;
mod hoist;
mod live;
mod pack;
mod ranges;
mod step_functions;
mod unroll;

pub use cascade::cascade;
pub use hoist::emit_early;
pub use live::{LiveBits, Masks, operand_masks};
pub use pack::pack_arrays;
pub use ranges::{KnownRanges, Ranges};
pub use unroll::unroll;

use crate::ir::{Form, Program};

/// A program's ranges and live bits, each as sharp as the other can make it.
#[derive(Debug)]
pub struct Facts {
    /// What each register can hold.
    pub ranges: Ranges,
    /// Which of its bits can matter.
    pub live: LiveBits,
}

impl Facts {
    /// Analyses a program.
    pub fn of(program: &Program) -> Self {
        let ranges = Ranges::of(program);
        Self { live: LiveBits::of(program, Some(&ranges)), ranges }
    }
}

/// Unrolls the short loops of a program, and simplifies it.
pub fn optimise(program: &mut Program) {
    /// Operations that unrolling may add. Past that, loops are left as they are.
    const MAX_UNROLL_GROWTH: usize = 20_000;
    program.debug_verify(Form::Valid, "before optimising");
    flow::simplify(program);
    unroll(program, program.size() + MAX_UNROLL_GROWTH, |_, _| true);
    simplify(program);
    // The first round settles the checks for NaN, which joins the blocks for the second.
    for _ in 0..2 {
        if step_functions::replace(program) {
            simplify(program);
        }
    }
    hoist::above_draws(program);
    program.debug_verify(Form::Ordered, "after hoisting above draws");
}

/// Folds what the ranges decide, and removes what is dead or cannot be reached.
pub fn simplify(program: &mut Program) {
    /// Each round feeds the next. They end sooner, with the first that shrinks the program by at most 1%.
    const MAX_ROUNDS: usize = 8;
    program.debug_verify(Form::Valid, "before simplifying");
    flow::simplify(program);
    for _ in 0..MAX_ROUNDS {
        let before = program.size();
        let ranges = Ranges::of(program);
        fold::fold(program, &ranges);
        program.debug_verify(Form::Valid, "after folding");
        live::remove_dead(program);
        program.debug_verify(Form::Valid, "after removing dead code");
        flow::simplify(program);
        if program.size() * 100 >= before * 99 {
            break;
        }
    }
}
