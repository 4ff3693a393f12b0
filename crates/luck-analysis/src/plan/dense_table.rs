//! The costs of states that differ mostly in a few bits, as an array that those bits index.
//!
//! It is paged: each value of the other bits gets a page when it is first reached, as long as the pages are well used.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cost_table::{Probe, UNREACHED};
use super::hash_table::GOLDEN;

/// The bytes that the pages may take for each state in them. That is about twice what hashing takes.
const MAX_BYTES_PER_STATE: usize = 64;
/// The bytes that they may take in any case, since they start empty.
const FREE_BYTES: usize = 24 << 20;
/// The part of a search's memory that this may be.
const MAX_FREE_PART: usize = 16;
/// The most values of the other bits that are remembered, with a page or as refused one.
const MAX_KEYS: usize = 1 << 15;
/// The bits of an index into the cache of keys.
const CACHE_BITS: u32 = 12;
/// The start of a page that was refused.
const NO_PAGE: usize = usize::MAX;
/// A cell holds this less its cost, or 0 if it is unreached. So a new page is zeros, and a higher cell is better.
const COST_LIMIT: u32 = u16::MAX as u32;

#[derive(Debug)]
pub(super) struct DenseTable {
    /// The lowest of the bits that index a page.
    shift: u32,
    page_cells: usize,
    /// For the other bits, where their page starts.
    pages: FxHashMap<u64, usize>,
    /// A direct-mapped cache of those.
    cache: Box<[(u64, usize); 1 << CACHE_BITS]>,
    cells: Vec<u16>,
    filled: usize,
    free_bytes: usize,
    /// Scratch space: the cell of each probe.
    addresses: Vec<usize>,
}

impl DenseTable {
    /// There is none for a state of over two words.
    pub fn new(words: usize, bits: Range<u32>, memory: usize) -> Option<Self> {
        (words <= 2 && !bits.is_empty()).then(|| Self {
            shift: bits.start,
            page_cells: 1 << bits.len(),
            pages: FxHashMap::default(),
            // No key has a bit of the index set.
            cache: Box::new([(u64::MAX, NO_PAGE); _]),
            cells: Vec::new(),
            filled: 0,
            free_bytes: FREE_BYTES.min(memory / MAX_FREE_PART),
            addresses: Vec::new(),
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + self.pages.capacity() * size_of::<(u64, usize)>()
    }

    /// [`CostTable::lower`](super::cost_table::CostTable::lower). It adds the places of the probes that it has no
    /// room for to `left`.
    #[inline(always)]
    pub fn lower(&mut self, probes: &mut [Probe], states: &[u32], words: usize, left: &mut Vec<u32>) {
        let mut addresses = std::mem::take(&mut self.addresses);
        addresses.clear();
        addresses.extend(probes.iter().map(|probe| self.address(&states[probe.place as usize * words..][..words])));
        // These reads overlap, since nothing waits for them.
        std::hint::black_box(
            addresses.iter().filter_map(|&address| self.cells.get(address)).fold(0, |all, cell| all | cell),
        );
        for ((probe, &address), place) in probes.iter_mut().zip(&addresses).zip(0..) {
            let Some(cell) = self.cells.get_mut(address) else {
                left.push(place);
                continue;
            };
            let held = *cell;
            if probe.cost >= COST_LIMIT && held == 0 {
                left.push(place);
                continue;
            }
            *cell = held.max(COST_LIMIT.saturating_sub(probe.cost) as u16);
            probe.known = std::hint::select_unpredictable(held == 0, UNREACHED, COST_LIMIT - u32::from(held));
            self.filled += usize::from(held == 0);
        }
        self.addresses = addresses;
    }

    /// The cell of a state, which is past the end if it has no page.
    #[inline(always)]
    fn address(&mut self, state: &[u32]) -> usize {
        let state = state.iter().rfold(0, |high: u64, &word| high << 32 | u64::from(word));
        let index = (state >> self.shift) as usize & (self.page_cells - 1);
        let key = state ^ (index as u64) << self.shift;
        let line = (key.wrapping_mul(GOLDEN) >> (u64::BITS - CACHE_BITS)) as usize;
        if self.cache[line].0 != key {
            self.cache[line] = (key, self.page(key));
        }
        self.cache[line].1.saturating_add(index)
    }

    /// A key that is refused a page never gets one, since its states are in the hash table.
    #[cold]
    fn page(&mut self, key: u64) -> usize {
        if let Some(&page) = self.pages.get(&key) {
            return page;
        }
        if self.pages.len() == MAX_KEYS {
            return NO_PAGE;
        }
        let end = self.cells.len() + self.page_cells;
        let has_room = end * size_of::<u16>() <= self.free_bytes.max(self.filled * MAX_BYTES_PER_STATE);
        let page = if has_room { self.cells.len() } else { NO_PAGE };
        if has_room {
            self.cells.resize(end, 0);
        }
        self.pages.insert(key, page);
        page
    }
}
