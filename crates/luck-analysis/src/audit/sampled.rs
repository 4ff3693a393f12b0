//! The distribution of each statistic in a fair game, from a sample of games.

use luck_lang::Interval;

use super::battery::{Battery, Observed, Statistic};
use super::judge::Family;
use super::law::Law;
use super::simulate::{Played, Simulation};
use super::{Likelihood, Setback, Test};
use crate::Amount;

/// The outputs of all games together, and the games that this may come to.
const OUTPUTS: u64 = 20_000_000;
const GAMES: std::ops::RangeInclusive<u64> = 250..=20_000;
/// The most outputs of all games, and the fewest games that have to last.
const HOPELESS: u64 = 3_000_000_000;
const LASTING: usize = 100;

/// A family is judged by the statistic in it that is furthest from its mean, in standard deviations. The means and
/// deviations come from a first part of the games, so the others and a fair recording are alike, and its rank is fair.
pub(super) struct Sampled {
    /// For each game, its statistics.
    pub games: Vec<Vec<f64>>,
    scales: Vec<[f64; 2]>,
    /// For each family, its furthest statistic in each of the other games, in ascending order.
    furthest: Vec<(Family, Vec<f64>)>,
}

impl Sampled {
    pub fn new(law: &Law, battery: &Battery, outputs: u64, sample_seed: u64) -> Result<Self, Setback> {
        let games = (OUTPUTS / outputs.max(battery.statistics.len() as u64 * 4)).clamp(*GAMES.start(), *GAMES.end());
        Some(()).filter(|()| games * outputs <= HOPELESS).ok_or(Setback::Exhausted)?;
        let read = || |played: Played| played.observed.iter().map(|value| value.lo.as_f64()).collect::<Vec<_>>();
        let games = Simulation { law, battery, valuer: law.model, outputs, games, sample_seed }.play(read)?;
        Some(()).filter(|()| games.len() >= LASTING).ok_or(Setback::Exhausted)?;
        let (first, others) = games.split_at(games.len() / 5);
        // Without the quarter, a statistic that has not varied yet would outweigh all others when it does.
        let scale = |[mean, sd]: [f64; 2]| [mean, (sd * sd + 0.25).sqrt()];
        let scales: Vec<_> = (0..battery.statistics.len()).map(|number| scale(moments(first, number))).collect();
        let furthest = Family::of_battery(battery).into_iter().map(|family| {
            let mut all: Vec<_> =
                others.iter().map(|game| furthest(battery, &scales, family, |own| [game[own]; 2])).collect();
            all.sort_by(f64::total_cmp);
            (family, all)
        });
        let furthest = furthest.collect();
        Ok(Self { games, scales, furthest })
    }

    /// The chance that a fair game stands out as much in each family.
    pub fn families(&self, battery: &Battery, observed: &Observed) -> Vec<(Family, Amount)> {
        let chance = |(family, all): &(Family, Vec<f64>)| {
            let own = furthest(battery, &self.scales, *family, |own| {
                [observed[own].lo, observed[own].hi].map(|end| end.as_f64())
            });
            (*family, rank(all.len() - all.partition_point(|&other| other < own), all.len()))
        };
        self.furthest.iter().map(chance).collect()
    }

    /// How far a statistic is from its mean.
    pub fn distance(&self, number: usize, observed: Interval) -> f64 {
        distance(self.scales[number], [observed.lo.as_f64(), observed.hi.as_f64()])
    }

    pub fn test(&self, number: usize, statistic: Statistic, observed: Interval) -> Test {
        let count = |holds: &dyn Fn(f64) -> bool| self.games.iter().filter(|game| holds(game[number])).count();
        let [lo, hi] = [observed.lo.as_f64(), observed.hi.as_f64()];
        let [at_most, at_least] =
            [count(&|own| own <= hi), count(&|own| own >= lo)].map(|hits| rank(hits, self.games.len()));
        let ([mean, sd], size) = (moments(&self.games, number), self.games.len() as f64);
        let around = |value: f64, error: f64| Amount {
            interval: Some([value - 1.96 * error, value + 1.96 * error]),
            ..Amount::float(value)
        };
        let moments = Some([around(mean, sd / size.sqrt()), around(sd, sd / (2.0 * size).sqrt())]);
        let likelihood = match count(&|own| own == lo && own == hi) {
            0 => Likelihood::Unknown,
            hits => Likelihood::Sampled((hits as f64 / size).ln(), true),
        };
        Test { statistic, observed, moments, at_most, at_least, likelihood }
    }
}

fn moments(games: &[Vec<f64>], number: usize) -> [f64; 2] {
    let mean = games.iter().map(|game| game[number]).sum::<f64>() / games.len() as f64;
    [mean, (games.iter().map(|game| (game[number] - mean).powi(2)).sum::<f64>() / games.len() as f64).sqrt()]
}

fn distance([mean, sd]: [f64; 2], [lo, hi]: [f64; 2]) -> f64 {
    (mean.clamp(lo, hi) - mean).abs() / sd
}

fn furthest(battery: &Battery, scales: &[[f64; 2]], family: Family, value: impl Fn(usize) -> [f64; 2]) -> f64 {
    let members = battery.statistics.iter().enumerate().filter(|(_, statistic)| Family::of(**statistic) == family);
    members.map(|(number, _)| distance(scales[number], value(number))).fold(0.0, f64::max)
}

/// A share of games, with the recording counted as one more, so that it is never zero. The interval is Wilson's.
pub(super) fn rank(hits: usize, games: usize) -> Amount {
    let value = (hits + 1) as f64 / (games + 1) as f64;
    let [low, high] = share(hits, games).interval.unwrap_or([0.0, 1.0]);
    Amount { value, exact: None, interval: Some([low.min(value), high.max(value)]) }
}

/// A share of games, with Wilson's interval.
pub(super) fn share(hits: usize, games: usize) -> Amount {
    const Z: f64 = 1.96;
    let (hits, games) = (hits as f64, games as f64);
    let (centre, reach) = (hits + Z * Z / 2.0, Z * (hits * (games - hits) / games + Z * Z / 4.0).sqrt());
    let ends = [centre - reach, centre + reach].map(|end| (end / (games + Z * Z)).clamp(0.0, 1.0));
    Amount { value: hits / games, exact: None, interval: Some(ends) }
}
