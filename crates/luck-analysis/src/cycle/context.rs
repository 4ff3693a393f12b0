//! What a walk is of, and how much work and memory it may take.

use luck_lang::{Model, Play};

use super::points::PointTable;
use crate::Resources;
use crate::game::machine::Machine;
use crate::game::walker::Key;
use crate::tuning::cycle::WalkLimits;

/// What every walk of one survey shares.
#[derive(Clone, Copy, Debug)]
pub(super) struct WalkContext<'a> {
    pub model: &'a Model,
    /// What is stepped.
    pub play: &'a Play,
    pub machine: &'a Machine,
    pub limits: WalkLimits,
    pub resources: &'a Resources,
}

impl WalkContext<'_> {
    /// The most distinguished points that fit in 1 / `parts` of the memory.
    pub fn room<K: Key>(&self, parts: usize) -> usize {
        self.resources.memory / parts / PointTable::<K>::node_bytes(self.machine.packing.words())
    }
}
