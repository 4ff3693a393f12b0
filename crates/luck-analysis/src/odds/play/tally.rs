//! Counts from games. Each figure is one count over another.

use std::collections::BTreeMap;

use dashu_int::IBig;
use luck_lang::Int;

use crate::Output;
use crate::odds::waits::milestones;

/// The most cells of different outputs, and the most values of a sum, that are listed.
pub(super) const LISTED: usize = 1 << 16;
/// The buckets that outputs are hashed into, to compare the early part of games with the late.
pub(super) const BUCKETS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sum {
    /// Of one output.
    Worth,
    /// Of a game.
    Total,
    Droughts,
}

/// What is counted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Games,
    /// Games that ended by themselves.
    Ended,
    Outputs,
    /// Outputs that have no count of their own.
    Unlisted,
    /// Tallies with too many different outputs to have all their pairs and gaps.
    Crowded,
    Count(Output),
    Cell((usize, Int)),
    Neighbours,
    Repeats,
    Pair([Output; 2]),
    /// For an output: its gaps, their lengths together, and those of one length.
    Gaps(Output),
    Span(Output),
    Gap(Output, u64),
    Power(Sum, usize),
    /// Games in which a sum has a value.
    Value(Sum, Int),
    /// Matches, games that have one, and the positions of their first ones together.
    Matches,
    Matched,
    Waits,
    /// Games whose first match ends at a position, and those in which it ends by a milestone.
    Wait(u64),
    MatchedBy(u64),
    /// Games that were cut off before their first match.
    Undecided,
    /// Outputs at which the pattern or the drought was this many outputs nearer to a match than at its start.
    Progress(usize),
    /// The outputs of a bucket, in the first half of the counted part of a game and in the second.
    Early(usize),
    Late(usize),
    /// Nothing is ever counted under this.
    Nothing,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tally(pub BTreeMap<Key, IBig>);

impl Tally {
    pub fn add(&mut self, key: Key, count: impl Into<IBig>) {
        let count = count.into();
        if !count.is_zero() {
            *self.0.entry(key).or_default() += count;
        }
    }

    pub fn add_gaps(&mut self, output: &Output, length: u64, count: u64) {
        self.add(Key::Gaps(output.clone()), count);
        self.add(Key::Span(output.clone()), IBig::from(count) * length);
        self.add(Key::Gap(output.clone(), length), count);
    }

    /// Games whose first match ends at one position. They count for the milestones up to a `horizon`.
    pub fn add_waits(&mut self, wait: u64, count: u64, horizon: u64) {
        self.add(Key::Matched, count);
        self.add(Key::Waits, IBig::from(count) * wait);
        self.add(Key::Wait(wait), count);
        for milestone in milestones(horizon).filter(|&milestone| milestone >= wait) {
            self.add(Key::MatchedBy(milestone), count);
        }
    }

    pub fn get(&self, key: &Key) -> IBig {
        self.0.get(key).cloned().unwrap_or_default()
    }
}
