//! The least cost at which each state has been reached.

use std::ops::Range;

use super::dense_table::DenseTable;
use super::hash_table::HashTable;

/// The cost of a state that has not been reached.
pub(super) const UNREACHED: u32 = u32::MAX;

/// A way to a state, and the best that was known before it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Probe {
    /// The state's place among some others.
    pub place: u32,
    pub cost: u32,
    /// A number that depends only on the state, and that those which are reached at about the same time often share.
    pub stage: u32,
    pub known: u32,
}

/// An array where states are dense, and a hash table for the others.
#[derive(Debug)]
pub(super) struct CostTable {
    dense: Option<DenseTable>,
    hashed: HashTable,
    /// Scratch space: the probes that are left to the hash table.
    left: Vec<u32>,
}

impl CostTable {
    /// `dense_bits` are those of a state that may index an array, in a search that has this much `memory`.
    pub fn new(words: usize, dense_bits: Option<Range<u32>>, memory: usize) -> Self {
        let dense = dense_bits.and_then(|bits| DenseTable::new(words, bits, memory));
        Self { dense, hashed: HashTable::new(words), left: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.hashed.bytes() + self.dense.as_ref().map_or(0, DenseTable::bytes)
    }

    /// For each probe in turn, sets `known` to the cost of its state, and then lowers that to the probe's own.
    #[inline(always)]
    pub fn lower(&mut self, probes: &mut [Probe], states: &[u32], words: usize) {
        self.left.clear();
        match &mut self.dense {
            Some(dense) => dense.lower(probes, states, words, &mut self.left),
            None => self.left.extend(0..probes.len() as u32),
        }
        self.hashed.lower(probes, &self.left, states, words);
    }
}
