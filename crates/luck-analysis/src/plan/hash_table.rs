//! The costs of any states, by hashing.

use std::borrow::Borrow;

use super::cost_table::{Probe, UNREACHED};

/// The bits of a shard's number. The table grows a shard at a time, so that it is never held twice.
const SHARD_BITS: u32 = 10;
/// The first of those bits, which come from how far a state is from the goal. So the part of the table that the search
/// is working in stays in the cache.
const STAGE_BITS: u32 = 7;
/// 2^64 over the golden ratio, for Fibonacci hashing.
pub(super) const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
/// The fewest slots of a shard.
const FIRST_SLOTS: usize = 8;

/// A hash table with linear probing. A slot is one more than a cost, or 0 if it is empty, and then the words of a
/// state.
#[derive(Debug)]
pub(super) struct HashTable {
    shards: Vec<Shard>,
    words: usize,
    bytes: usize,
    /// Scratch space.
    hashes: Vec<u64>,
}

#[derive(Debug)]
struct Shard {
    cells: Vec<u32>,
    slots: usize,
    filled: usize,
}

/// Compiles some code once for each of the commonest lengths of a state, which makes it about twice as fast.
macro_rules! with_words {
    ($words:ident, $code:expr) => {
        with_words!($words, $code, 1 2 3 4)
    };
    ($words:ident, $code:expr, $($length:literal)*) => {
        match $words {
            $($length => {
                let $words = $length;
                $code
            })*
            _ => $code,
        }
    };
}
pub(super) use with_words;

#[inline(always)]
pub(super) fn hash(state: impl IntoIterator<Item = impl Borrow<u32>>) -> u64 {
    let stir = |hash: u64, word: u32| (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(GOLDEN);
    let hash = state.into_iter().map(|word| *word.borrow()).fold(0, stir);
    (hash ^ hash >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

impl Shard {
    fn new(slots: usize, words: usize) -> Self {
        Self { cells: vec![0; slots * (words + 1)], slots, filled: 0 }
    }

    /// The first cell of the slot that a hash would like.
    #[inline(always)]
    fn home(&self, hash: u64, words: usize) -> usize {
        ((u128::from(hash << SHARD_BITS) * self.slots as u128) >> 64) as usize * (words + 1)
    }

    /// The first cell of the slot that holds a state, or that would.
    #[inline(always)]
    fn find(&self, hash: u64, state: &[u32]) -> usize {
        let cells = &*self.cells;
        let mut at = self.home(hash, state.len());
        loop {
            let slot = &cells[at..][..state.len() + 1];
            if slot[0] == 0 || slot[1..].iter().zip(state).all(|(held, word)| held == word) {
                return at;
            }
            at += slot.len();
            if at == cells.len() {
                at = 0;
            }
        }
    }

    #[inline(always)]
    fn fill(&mut self, at: usize, held: u32, state: &[u32]) {
        self.filled += usize::from(self.cells[at] == 0);
        self.cells[at] = held;
        self.cells[at + 1..][..state.len()].copy_from_slice(state);
    }
}

impl HashTable {
    pub fn new(words: usize) -> Self {
        // Shards of many sizes grow at different times, and so the whole grows smoothly.
        let shards = (0..1 << SHARD_BITS).map(|shard| Shard::new(FIRST_SLOTS + shard % FIRST_SLOTS, words)).collect();
        Self { shards, words, bytes: 0, hashes: Vec::new() }
    }

    /// With room for a shard to grow.
    pub fn bytes(&self) -> usize {
        self.bytes + (self.bytes >> (SHARD_BITS - STAGE_BITS - 1))
    }

    /// [`CostTable::lower`](super::cost_table::CostTable::lower), for the probes at some `places`.
    #[inline(always)]
    pub fn lower(&mut self, probes: &mut [Probe], places: &[u32], states: &[u32], words: usize) {
        let state = |probe: &Probe| &states[probe.place as usize * words..][..words];
        let staged = |&place: &u32| {
            let probe = &probes[place as usize];
            let stage = u64::from(probe.stage).wrapping_mul(GOLDEN);
            stage & !(u64::MAX >> STAGE_BITS) | hash(state(probe)) & u64::MAX >> STAGE_BITS
        };
        let mut hashes = std::mem::take(&mut self.hashes);
        hashes.clear();
        hashes.extend(places.iter().map(staged));
        self.prefetch(&hashes, words);
        for (&place, &hash) in places.iter().zip(&hashes) {
            let probe = &mut probes[place as usize];
            let number = (hash >> (64 - SHARD_BITS)) as usize;
            let shard = &mut self.shards[number];
            let at = shard.find(hash, state(probe));
            probe.known = shard.cells[at].checked_sub(1).unwrap_or(UNREACHED);
            if probe.cost < probe.known {
                shard.fill(at, probe.cost + 1, state(probe));
                if shard.filled * 8 > shard.slots * 5 {
                    self.grow(number);
                }
            }
        }
        self.hashes = hashes;
    }

    /// Reads the slots of some hashes. Those reads overlap, which lookups would not.
    #[inline(always)]
    fn prefetch(&self, hashes: &[u64], words: usize) {
        let mut sum = 0;
        for &hash in hashes {
            let shard = &self.shards[(hash >> (64 - SHARD_BITS)) as usize];
            let home = shard.home(hash, words);
            sum ^= shard.cells[home] ^ shard.cells[(home + 15).min(shard.cells.len() - 1)];
        }
        std::hint::black_box(sum);
    }

    #[cold]
    fn grow(&mut self, number: usize) {
        let mut grown = Shard::new(2 * self.shards[number].slots, self.words);
        let words = self.words;
        with_words!(words, {
            for slot in self.shards[number].cells.chunks_exact(words + 1).filter(|slot| slot[0] != 0) {
                grown.fill(grown.find(hash(&slot[1..]), &slot[1..]), slot[0], &slot[1..]);
            }
        });
        self.bytes += size_of_val(&grown.cells[..]) / 2;
        self.shards[number] = grown;
    }
}
