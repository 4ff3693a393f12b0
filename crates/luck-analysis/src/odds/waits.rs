//! The distribution of a wait, whether it was solved or played.

use std::collections::BTreeMap;

use crate::Amount;

/// The percentiles that are given of any distribution.
pub const PERCENTILES: [u8; 9] = [1, 5, 10, 25, 50, 75, 90, 95, 99];
/// The longest wait for a match whose own chance is listed.
pub(super) const MAX_LISTED_WAIT: u64 = 10_000;
/// The same for a gap, which every output has a list of.
pub(super) const MAX_LISTED_GAP: u64 = 1000;
/// The most points of a curve.
const CURVE_POINTS: u64 = 200;
/// Rounding must not move a percentile off an even split.
const ROUNDING: f64 = 1e-12;

/// The number of outputs up to something, with the last of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waits {
    /// The chance of each wait that comes, in ascending order, without the far tail.
    pub chances: Vec<(u64, Amount)>,
    /// For each of the [`PERCENTILES`] that is known: what so many of the waits that end do not pass.
    pub percentiles: BTreeMap<u8, u64>,
    /// For evenly spaced waits up to the last of those: the chance that the wait is over by then.
    pub curve: Vec<(u64, f64)>,
    /// The longest that can come, if that is proved.
    pub longest: Option<u64>,
}

impl Waits {
    /// From a cumulative distribution function that is known up to a `horizon`, and the chance that a wait `ever` ends.
    pub(super) fn summarised(cumulative: impl Fn(u64) -> f64, horizon: u64, ever: f64) -> Self {
        let percentile = |percent: u8| {
            let is_enough = |wait| cumulative(wait) >= ever * (f64::from(percent) / 100.0 - ROUNDING);
            let mut short = 0;
            let mut enough = Some(horizon).filter(|&horizon| is_enough(horizon))?;
            while short + 1 < enough {
                let middle = short.midpoint(enough);
                if is_enough(middle) { enough = middle } else { short = middle }
            }
            Some((percent, enough))
        };
        let percentiles = BTreeMap::from_iter(PERCENTILES.into_iter().filter_map(percentile));
        let last = percentiles.values().copied().max().unwrap_or(0);
        let points = last.min(CURVE_POINTS);
        let waits = (1..=points).map(|point| point * last / points);
        let curve = waits.map(|wait| (wait, cumulative(wait).min(1.0))).collect();
        Self { percentiles, curve, ..Self::default() }
    }
}

/// The waits by which two views of a game are compared: the powers of two, up to a `horizon`.
pub(super) fn milestones(horizon: u64) -> impl Iterator<Item = u64> {
    (0..20).map(|power| 1 << power).take_while(move |&wait| wait <= horizon)
}
