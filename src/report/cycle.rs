//! The answer of `cycle`.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Basis, Integer, Quantity, Seeds};

/// The loops that a game falls into. Lengths count steps, each of which is an event or a call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Cycle {
    /// What it is about.
    #[serde(flatten)]
    pub basis: Basis,
    /// What a step is: `event`, `tick` or `call`.
    pub step: String,
    /// The variables of the state, each with its number of live bits.
    pub live_bits: IndexMap<String, u32>,
    /// All the seeds in question.
    pub total: Integer,
    /// Those that were followed to a loop or to their end. The other counts are of these.
    pub followed: Integer,
    /// The number of loops.
    pub count: Integer,
    /// The longest of them, longest first.
    pub loops: Vec<Loop>,
    /// The steps before a game is on its loop, if any game has one.
    pub lead_in: Option<LeadIn>,
    /// The games that end, if any does.
    pub ends: Option<Ends>,
    /// What is known of a game that did not come round in time.
    pub bound: Option<Bound>,
    /// The state after the steps that were asked about.
    pub at: Option<Position>,
    /// The way to the state that was asked about.
    pub to: Option<Distance>,
}

/// One loop.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Loop {
    /// The steps after which the live bits are the same again, and so are the outputs.
    pub length: Integer,
    /// The steps after which the dead bits are too, if that was cheap to get.
    pub full_length: Option<Integer>,
    /// The seeds that end in it.
    pub seeds: Integer,
    /// One of them, if one is known.
    pub example: Option<Seeds>,
}

/// The steps from the start of a game until its live state is on a loop.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LeadIn {
    /// The most.
    pub max: u64,
    /// The mean over the seeds.
    pub mean: Quantity,
    /// The seeds that need none.
    pub zero: Integer,
    /// A seed that needs the most, if one is known.
    pub slowest: Option<Seeds>,
    /// A row for each lead-in, or for each of up to 1,000 equal ranges of them. Empty rows are left out.
    pub histogram: Vec<LeadIns>,
}

/// The seeds whose lead-in is in a range.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LeadIns {
    /// The least.
    pub from: u64,
    /// The greatest.
    pub to: u64,
    /// How many seeds.
    pub seeds: Integer,
}

/// The games that stop.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Ends {
    /// How many seeds.
    pub seeds: Integer,
    /// The most steps of any, with the one in which it stops.
    pub max: u64,
}

/// A game that was followed as far as is allowed or until the work was stopped, and some others beside it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Bound {
    /// Its seeds.
    pub seed: Seeds,
    /// No state of it comes again within this many steps. That is a proof.
    pub steps: u64,
    /// The games that were sampled.
    pub games: usize,
    /// The steps that each of those made, on average.
    pub steps_each: u64,
    /// Those of them that ran into the path of another.
    pub merged: usize,
}

/// A game at one time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Position {
    /// The steps from its start.
    pub steps: Integer,
    /// Each variable, as the options `from` and `to` take it. There is none if the game is over by then.
    pub state: IndexMap<String, String>,
}

/// The way from a game's start to a state.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Distance {
    /// The fewest steps until the live bits match. With none, they never do.
    pub steps: Option<Integer>,
    /// The same until the dead bits match too, if there are some and they are linear.
    pub full_steps: Option<Integer>,
    /// Whether the state comes with its dead bits as they were given too, if that is known.
    pub with_dead_bits: Option<bool>,
}
