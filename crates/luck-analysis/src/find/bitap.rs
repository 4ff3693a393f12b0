//! Finds the ends of approximate matches in a stream, by the bitap algorithm of Wu and Manber (1992).
//!
//! Row d has bit i set if the stream ends with the first i + 1 symbols of the pattern, within d errors. For a symbol
//! that fits the places in `mask`,
//!
//! ```text
//! new[d] = (((old[d] << 1) | 1) & mask)  |  old[d-1]  |  (((old[d-1] | new[d-1]) << 1) | 1)
//! ```
//!
//! where the terms are a match, an insertion, and a substitution or a deletion.

/// The hits are sorted and cut back only when they are this many times those that are kept.
const SORTING_SLACK: usize = 4;

/// The end of a match. The best are the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit {
    errors: usize,
    /// How far it is from the position that is wanted.
    distance: u64,
    /// The symbols up to its end.
    pub end: u64,
}

pub(super) struct Bitap {
    rows: Vec<u32>,
    /// The bit of the pattern's last symbol.
    last: u32,
    /// The symbols so far.
    pub position: u64,
    /// The end that is wanted most.
    pub near: u64,
    hits: Vec<Hit>,
    /// The most hits that are kept.
    kept: usize,
    /// All hits so far.
    pub count: u64,
}

impl Bitap {
    /// The longest pattern.
    pub const MAX_LENGTH: usize = u32::BITS as usize;

    pub fn new(length: usize, errors: u32, near: u64, kept: usize) -> Self {
        // Before any symbol, d errors are enough to delete the first d symbols of the pattern.
        let rows = (0..=errors).map(|errors| (1 << errors) - 1).collect();
        Self { rows, last: 1 << (length - 1), position: 0, near, hits: Vec::new(), kept, count: 0 }
    }

    /// Reads some symbols, each as a mask of the places in the pattern that it fits.
    pub fn read(&mut self, masks: impl IntoIterator<Item = u32>) {
        for mask in masks {
            let mut old_above = 0;
            let mut new_above = 0;
            for (errors, row) in self.rows.iter_mut().enumerate() {
                let edited = if errors > 0 { old_above | (old_above | new_above) << 1 | 1 } else { 0 };
                old_above = *row;
                new_above = (*row << 1 | 1) & mask | edited;
                *row = new_above;
            }
            self.position += 1;
            if let Some(errors) = self.rows.iter().position(|row| row & self.last != 0) {
                self.count += 1;
                self.hits.push(Hit { errors, distance: self.position.abs_diff(self.near), end: self.position });
                if self.hits.len() > SORTING_SLACK * self.kept {
                    self.best();
                }
            }
        }
    }

    /// Drops all but the best hits, and gives those in order.
    pub fn best(&mut self) -> &[Hit] {
        self.hits.sort_unstable();
        self.hits.truncate(self.kept);
        &self.hits
    }
}
