//! Bins for outputs that are floats. Bit patterns are far from evenly spread, so the bins are quantiles of a sample.

use luck_lang::passes::LiveBits;
use luck_lang::{Float, Int, Interval};

use super::null_model::NullModel;
use crate::Output;
use crate::game::player::{Player, Supply};
use crate::math::splitmix::SplitMix64;

const GAMES: usize = 64;
const OUTPUTS_PER_GAME: usize = 64;
/// The quantiles, and the most different values that get a bin each.
const QUANTILES: usize = 8;
const MAX_SINGLE_VALUES: usize = 24;

impl NullModel<'_> {
    /// Some outputs of the model, if they have floats in them.
    pub fn sample_for_bins(&self) -> Vec<Output> {
        if !self.model.output.has_floats() {
            return Vec::new();
        }
        let live = LiveBits::of(&self.game, None);
        let mut rng = SplitMix64(1);
        let mut player =
            Player::new(&self.game, Supply::random(rng.fork(), &self.game, &live), &self.resources.monitor);
        let mut sample = Vec::new();
        for _ in 0..GAMES {
            player.start_at_random(&self.domains, rng.fork());
            sample.extend((0..OUTPUTS_PER_GAME).map_while(|_| player.next().ok().map(<[_]>::to_vec)));
        }
        sample
    }
}

/// Cuts the bit patterns of `hull` into ascending ranges, each of one sign. A cut lies halfway between two values of
/// the sample, so that a rounded decimal is seldom on both sides of it.
pub(super) fn bins(float: Float, hull: Interval, mut sample: Vec<Int>) -> Vec<Interval> {
    sample.sort_unstable();
    let steps = Vec::from_iter((1..sample.len()).filter(|&at| sample[at - 1] != sample[at]));
    let quantile = |part: usize| steps.iter().copied().find(|&at| at * QUANTILES >= part * sample.len());
    let places =
        if steps.len() < MAX_SINGLE_VALUES { steps.clone() } else { (1..QUANTILES).filter_map(quantile).collect() };
    let number = |at: usize| float.decode(sample[at].as_u64());
    let halfway = places.into_iter().map(|at| Int::from(float.encode(number(at - 1).midpoint(number(at)))));
    let first_negative = Int::ONE << (float.bits() - 1);
    let cuts = halfway.chain([first_negative]).filter(|&cut| hull.lo < cut && cut <= hull.hi);
    let mut cuts = Vec::from_iter(cuts.chain([hull.lo, hull.hi + 1]));
    cuts.sort_unstable();
    cuts.dedup();
    cuts.array_windows().map(|&[first, next]| Interval::new(first, next - 1)).collect()
}
