//! What is kept of the matches. Its size does not depend on how many there are.

use dashu_int::UBig;
use luck_engine::Swept;
use luck_lang::Int;

use crate::Output;
use crate::game::space::{Agreement, Space};
use crate::math::splitmix::scramble;

/// The matches that are kept as a fair sample.
pub(super) const SAMPLE: usize = 128;

/// What some classes came to. Tallies add up to the same, however the work was cut up.
#[derive(Clone, Debug)]
pub struct Tally {
    /// The seeds that match, dead bits included.
    pub count: UBig,
    /// The classes that match.
    pub classes: u128,
    /// For each digit, the bits that are set in some match, and those that are clear in some.
    pub agreement: Agreement,
    /// The matches with the lowest ranks, each after its rank. Of equals, the lowest are kept.
    pub first: Vec<(Int, u64)>,
    /// The matches that come lowest when scrambled.
    pub sample: Vec<u64>,
    /// The coming outputs on which all matches agree, once there is a match.
    pub next: Option<Vec<Output>>,
    /// The most outputs that any seed explains.
    pub furthest: u32,
    /// The seeds that met a run-time error while they still matched.
    pub faults: UBig,
    /// The lowest class of those.
    pub first_fault: Option<u64>,
    /// A class that hit the limit on laps.
    pub timeout: Option<u64>,
}

impl Tally {
    pub(super) fn of(space: &Space, swept: Swept, first: Vec<(Int, u64)>) -> Self {
        let (count, agreement) = space.survey(&swept.accepted);
        Self {
            count,
            agreement,
            classes: swept.accepted.len() as u128,
            first,
            sample: lowest(swept.accepted.iter().copied(), SAMPLE, scramble),
            next: None,
            furthest: swept.furthest,
            faults: space.survey(&swept.faulted).0,
            first_fault: swept.faulted.iter().min().copied(),
            timeout: swept.timeout,
        }
    }

    /// Adds the tally of later indices.
    pub fn absorb(&mut self, later: Tally, limit: usize) {
        self.count += later.count;
        self.classes += later.classes;
        for ([set, clear], [later_set, later_clear]) in self.agreement.iter_mut().zip(later.agreement) {
            *set |= later_set;
            *clear |= later_clear;
        }
        if self.first.len() < limit || later.first.first() < self.first.last() && !later.first.is_empty() {
            self.first.extend(later.first);
            self.first.sort();
            self.first.truncate(limit);
        }
        self.sample = lowest(self.sample.iter().copied().chain(later.sample), SAMPLE, scramble);
        if let Some(later) = later.next {
            agree(&mut self.next, &later);
        }
        self.furthest = self.furthest.max(later.furthest);
        self.faults += later.faults;
        self.first_fault = self.first_fault.or(later.first_fault);
        self.timeout = self.timeout.or(later.timeout);
    }
}

/// Cuts outputs down to those that they share with others, and says whether that changed them.
pub(super) fn agree(agreed: &mut Option<Vec<Output>>, others: &[Output]) -> bool {
    let outputs = agreed.get_or_insert_with(|| others.to_vec());
    let shared = outputs.iter().zip(others).take_while(|(a, b)| a == b).count();
    outputs.drain(shared..).count() > 0
}

/// The `count` indices with the lowest keys, in their order.
pub(super) fn lowest(indices: impl Iterator<Item = u64>, count: usize, key: impl Fn(u64) -> u64) -> Vec<u64> {
    if count == 0 {
        return Vec::new();
    }
    let mut kept = Vec::new();
    let mut bound = u64::MAX;
    let cut = |kept: &mut Vec<u64>| {
        kept.sort_unstable_by_key(|&index| key(index));
        kept.truncate(count);
    };
    for index in indices {
        if key(index) <= bound {
            kept.push(index);
            if kept.len() == 2 * count {
                cut(&mut kept);
                bound = key(kept[count - 1]);
            }
        }
    }
    cut(&mut kept);
    kept
}
