//! The loops that a game falls into, and how soon.
//!
//! A `Machine` is the game as a map on its live state. If that map is linear, `algebra` answers without walking.
//! Otherwise a `pilot` follows a few games until they come round, and then `census` follows every seed to one of the
//! loops. Both walk from one distinguished point to the next, and keep those in `points`. A game that only reads its
//! generator has a faster census, on its `stream`. `strategy` chooses among these, also for the `trajectory` of one game.

mod algebra;
mod automaton;
mod census;
mod context;
mod dead;
mod failures;
mod machines;
mod order;
mod pilot;
mod points;
mod position;
mod strategy;
mod stream;
mod survey;
mod taint;
mod trajectory;

use luck_lang::{Model, Play};
pub use pilot::Unsettled;
pub use position::{Distance, Journey, Position};
pub(crate) use strategy::walk;
pub use strategy::{journey, survey};
pub use survey::{Ends, Loop, Shortfall, Survey};

/// What to ask about.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// The game.
    pub model: &'a Model,
    /// How it is played.
    pub play: &'a Play,
    /// What is stepped in place of the game, if anything.
    pub alone: Option<&'a Play>,
    /// The most steps for which a game is followed.
    pub max_steps: Option<u64>,
    /// The most loops to list.
    pub limit: usize,
}
