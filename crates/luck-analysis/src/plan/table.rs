//! The least cost at which each state has been reached.

/// The table grows a shard at a time, so that it is never held twice.
const SHARD_BITS: u32 = 8;
const FIRST_SLOTS: usize = 16;

/// Open addressing. A slot is one more than a cost, or 0 if it is empty, and then the words of a state.
#[derive(Debug)]
pub(super) struct Table {
    shards: Vec<Shard>,
    words: usize,
    bytes: usize,
}

#[derive(Clone, Debug)]
struct Shard {
    cells: Vec<u32>,
    slots: usize,
    filled: usize,
}

#[inline(always)]
pub(super) fn hash(state: &[u32]) -> u64 {
    let stir = |hash: u64, &word: &u32| (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = state.iter().fold(0, stir);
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
        let mut at = self.home(hash, state.len());
        loop {
            let slot = &self.cells[at..=at + state.len()];
            if slot[0] == 0 || slot[1..].iter().zip(state).all(|(held, word)| held == word) {
                return at;
            }
            at += slot.len();
            if at == self.cells.len() {
                at = 0;
            }
        }
    }

    #[inline(always)]
    fn fill(&mut self, at: usize, held: u32, state: &[u32]) {
        self.filled += usize::from(self.cells[at] == 0);
        self.cells[at] = held;
        self.cells[at + 1..].iter_mut().zip(state).for_each(|(cell, &word)| *cell = word);
    }
}

impl Table {
    pub fn new(words: usize) -> Self {
        // Shards of many sizes grow at different times, and so the whole grows smoothly.
        let shards = (0..1 << SHARD_BITS).map(|shard| Shard::new(FIRST_SLOTS + shard % FIRST_SLOTS, words)).collect();
        Self { shards, words, bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Works out the hashes of some states, and reads their slots. Those reads overlap, which lookups would not.
    pub fn warm(&self, states: &[u32], hashes: &mut Vec<u64>) {
        hashes.clear();
        hashes.extend(states.chunks_exact(self.words).map(hash));
        let read = |&hash: &u64| {
            let shard = &self.shards[(hash >> (64 - SHARD_BITS)) as usize];
            shard.cells[shard.home(hash, self.words)]
        };
        std::hint::black_box(hashes.iter().map(read).fold(0, u32::wrapping_add));
    }

    #[inline(always)]
    pub fn cost(&self, hash: u64, state: &[u32]) -> Option<u32> {
        let shard = &self.shards[(hash >> (64 - SHARD_BITS)) as usize];
        shard.cells[shard.find(hash, state)].checked_sub(1)
    }

    /// Notes a cost below [`u32::MAX`], unless the state has one that is no higher. It then gives that one.
    #[inline(always)]
    pub fn lower(&mut self, hash: u64, state: &[u32], cost: u32) -> Result<(), u32> {
        let number = (hash >> (64 - SHARD_BITS)) as usize;
        let shard = &mut self.shards[number];
        let at = shard.find(hash, state);
        match shard.cells[at].checked_sub(1) {
            Some(known) if known <= cost => return Err(known),
            _ => shard.fill(at, cost + 1, state),
        }
        if shard.filled * 4 > shard.slots * 3 {
            self.grow(number);
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, number: usize) {
        let mut grown = Shard::new(2 * self.shards[number].slots, self.words);
        for slot in self.shards[number].cells.chunks_exact(self.words + 1).filter(|slot| slot[0] != 0) {
            grown.fill(grown.find(hash(&slot[1..]), &slot[1..]), slot[0], &slot[1..]);
        }
        self.bytes += size_of_val(&grown.cells[..]) / 2;
        self.shards[number] = grown;
    }
}
