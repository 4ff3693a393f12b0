//! Fits stray draws to the evidence.
//!
//! How many draws a game makes beside those of its model is a nuisance parameter. A game is played with each of a menu
//! of steady numbers, and the mixture of those that explains the evidence best is found by expectation-maximisation.
//! Tests against that mixture are a parametric bootstrap. The fit can only make the evidence look more usual.

use luck_engine::parallel_map;
use luck_lang::{Burst, Dice, Gap, Play, StrayCounts, StrayKind, Strays};

use super::Subject;
use super::battery::{Battery, Statistic};
use super::null_model::NullModel;
use super::sampled::{self, Games, Sampling};
use crate::game::Abort;
use crate::{Declined, Resources};

/// The most stray draws before each event that are tried as a steady number.
const MAX_STEADY: u32 = 15;
/// The same where the streams of the generators differ.
const MAX_UNEVEN: u32 = 3;
/// The most streams that are told apart.
const MAX_STREAMS: usize = 3;
/// The numbers of phases that a run is cut into, each with one number of stray draws.
const PHASE_COUNTS: [u64; 2] = [16, 3];
/// The deviance for each count up to which a mixture explains the counts.
const MAX_DISPERSION: f64 = 2.0;
/// Enough stray draws that a generator's outputs have little to do with each other.
const MANY_DRAWS: std::ops::RangeInclusive<u32> = 8..=39;
/// The longest gap that is tried where a tick has a lead-in.
const MAX_SHORT_GAP: u32 = 1023;
/// The outputs that are played with each entry of the menu.
const PILOT_OUTPUTS: u64 = 200_000;
/// The fewest and the most games that those are cut into.
const PILOT_GAMES: std::ops::RangeInclusive<u64> = 32..=256;
/// The rounds of expectation-maximisation.
const EM_ROUNDS: usize = 400;
/// A count that every entry is taken to expect of any cell, so that none is ruled out by a small sample.
const SMOOTHING: f64 = 1e-3;
/// The entries of the list that a mixture is rounded to.
const MIXTURE_RESOLUTION: usize = 4096;

/// One kind of stray draws, with the menu of their numbers that a fit chooses from.
#[derive(Clone, Debug)]
pub(super) struct StrayModel<'a> {
    subject: Subject<'a>,
    play: Play,
    dice: Dice,
    pub kind: StrayKind,
    menu: Vec<Burst>,
}

impl<'a> StrayModel<'a> {
    /// Extra calls of the real generators, in a `play` that can land on its gaps.
    pub fn of_calls(subject: Subject<'a>, play: Play) -> Self {
        let mut menu = steady_bursts();
        // Games also draw in the midst of an event: a steady one or two, now and then, or without count.
        for range in [1..=1, 2..=2, 0..=1, 0..=3, MANY_DRAWS] {
            menu.push(Burst { before: vec![range.clone()], within: range });
        }
        let streams = subject.model.real_generators().iter().map(|generator| generator.stream + 1).max();
        menu.extend(uneven_bursts(streams.unwrap_or(1).min(MAX_STREAMS)));
        Self { subject, play, dice: Dice::Genuine, kind: StrayKind::Call, menu }
    }

    /// Extra ticks.
    pub fn of_ticks(subject: Subject<'a>, dice: Dice) -> Self {
        Self { subject, play: subject.play.clone(), dice, kind: StrayKind::Tick, menu: steady_bursts() }
    }

    /// Gaps too short for the tick to reach its loop, in place of `gap any`.
    pub fn of_short_gaps(subject: Subject<'a>, dice: Dice) -> Self {
        let mut model = Self::of_ticks(subject, dice);
        model.play = subject.play.replacing_any_gap(Gap::Ticks(0, 0));
        // Past the steady numbers, gaps are tried in octaves: 16 to 31, 32 to 63 and so on.
        let starts = std::iter::successors(Some(MAX_STEADY + 1), |start| Some(2 * start));
        for start in starts.take_while(|&start| start < MAX_SHORT_GAP) {
            model.menu.push(Burst::before(start..=2 * start - 1));
        }
        model
    }

    /// A play with any number of these stray draws. Whatever some number of them allows, this does.
    pub fn with_any_strays(&self, play: &Play) -> Play {
        play.with_strays(Strays { kind: self.kind, counts: StrayCounts::Any })
    }

    fn null_model<'r>(&self, counts: StrayCounts, resources: &'r Resources) -> Result<NullModel<'r>, Abort>
    where
        'a: 'r,
    {
        let play = self.play.with_strays(Strays { kind: self.kind, counts });
        Ok(NullModel::unsolved(self.subject, &play, self.dice, resources)?)
    }

    /// The game in which each run keeps to one entry of the menu.
    pub fn survey(&self, resources: &'a Resources) -> Result<NullModel<'a>, Abort> {
        self.null_model(StrayCounts::PerGame(self.menu.clone()), resources)
    }

    /// A game for each entry of the menu.
    pub fn each_entry<'r>(&self, resources: &'r Resources) -> Result<Vec<NullModel<'r>>, Abort>
    where
        'a: 'r,
    {
        self.menu.iter().map(|burst| self.null_model(StrayCounts::PerEvent(vec![burst.clone()]), resources)).collect()
    }

    /// The games that fit the `observed` statistics best: with the mixture event by event, with one entry alone,
    /// and with the mixture in phases.
    pub fn fit(
        &self,
        battery: &Battery,
        observed: &[f64],
        sampling: Sampling,
        resources: &'a Resources,
    ) -> Result<Vec<NullModel<'a>>, Abort> {
        let n = sampling.outputs;
        let alone = Resources { threads: 1, ..resources.clone() };
        let count = (PILOT_OUTPUTS / n).clamp(*PILOT_GAMES.start(), *PILOT_GAMES.end());
        // The fit must not be made on the games that the evidence is later ranked among.
        let independent = Sampling { seed: !sampling.seed, ..sampling };
        let pilot = |burst: &Burst| {
            let null_model = self.null_model(StrayCounts::PerEvent(vec![burst.clone()]), &alone).ok()?;
            // A game that fails or ends with some number of stray draws cannot have had that number.
            let games = sampled::play(&null_model, battery, independent, count).ok()?;
            (!games.is_empty()).then(|| (burst.clone(), games))
        };
        let pilots: Vec<_> = parallel_map(&self.menu, resources.threads, pilot).into_iter().flatten().collect();
        resources.monitor.check()?;
        let scales: Vec<_> = pilots.iter().map(|(_, games): &(_, Games)| sampled::scales(games)).collect();

        let misfit = |scales: &[[f64; 2]]| {
            scales.iter().zip(observed).map(|([mean, sd], value)| (value - mean).abs() / sd).fold(0.0, f64::max)
        };
        let nearest = (0..pilots.len()).min_by(|&a, &b| misfit(&scales[a]).total_cmp(&misfit(&scales[b])));
        let steady = vec![pilots[nearest.ok_or(Declined::FewGamesLast)?].0.clone()];

        let cells = cells(battery);
        let means: Vec<_> = pilots.iter().flat_map(|(_, games)| cluster_means(games, &cells)).collect();
        let counts: Vec<_> = cells.iter().map(|&cell| observed[cell]).collect();
        let weights = fit_mixture(&means, &counts);
        // Games in phases vary so much that a cheat could hide among them, so the mixture has to explain the counts.
        // Four more cells allow for the spread of a deviance that has few of them.
        let is_explained = deviance(&means, &weights, &counts) <= MAX_DISPERSION * (counts.len() + 4) as f64;
        // Each burst has two clusters, and fills the list up to the cumulative weight so far.
        let mut mixture = Vec::new();
        let mut so_far = 0.0;
        for ((burst, _), weights) in pilots.into_iter().zip(weights.chunks(2)) {
            so_far += weights.iter().sum::<f64>();
            mixture.resize((so_far * MIXTURE_RESOLUTION as f64).round() as usize, burst);
        }
        let mut all = vec![StrayCounts::PerEvent(mixture.clone()), StrayCounts::PerEvent(steady)];
        if is_explained {
            all.extend(PHASE_COUNTS.map(|phases| StrayCounts::PerPhase(mixture.clone(), (n / phases).max(2) as u32)));
        }
        all.into_iter().map(|counts| self.null_model(counts, resources)).collect()
    }
}

fn steady_bursts() -> Vec<Burst> {
    (0..=MAX_STEADY).map(|count| count..=count).chain([MANY_DRAWS]).map(Burst::before).collect()
}

/// Bursts in which the streams of the generators differ: one strays alone, or has a count that the others do not.
fn uneven_bursts(streams: usize) -> Vec<Burst> {
    if streams < 2 {
        return Vec::new();
    }
    let mut bursts = Vec::new();
    for stream in 0..streams {
        for others in 0..=MAX_UNEVEN {
            for count in
                (0..=MAX_UNEVEN).filter(|&count| count != others).map(|count| count..=count).chain([MANY_DRAWS])
            {
                let mut before = vec![others..=others; streams];
                before[stream] = count;
                let burst = Burst { before, within: 0..=0 };
                if !bursts.contains(&burst) {
                    bursts.push(burst);
                }
            }
        }
    }
    bursts
}

/// The statistics that the fit is to: the pairs if there are any, since those show stray draws best, or else the
/// counts.
fn cells(battery: &Battery) -> Vec<usize> {
    let of_kind = |is_it: fn(&Statistic) -> bool| -> Vec<usize> {
        (0..battery.statistics.len()).filter(|&number| is_it(&battery.statistics[number])).collect()
    };
    let pairs = of_kind(|statistic| matches!(statistic, Statistic::Pair(..)));
    if pairs.is_empty() { of_kind(|statistic| matches!(statistic, Statistic::Count(_))) } else { pairs }
}

/// The means of some cells in two clusters of games, which are parted on the cell that varies the most. A weak
/// generator may deal quite differently from one seed to the next, such as only odd rolls or only even ones.
fn cluster_means(games: &[Vec<f64>], cells: &[usize]) -> [Vec<f64>; 2] {
    let scales = sampled::scales(games);
    let Some(&widest) = cells.iter().max_by(|&&a, &&b| scales[a][1].total_cmp(&scales[b][1])) else {
        return Default::default();
    };
    let (high, low): (Vec<_>, Vec<_>) = games.iter().partition(|game| game[widest] > scales[widest][0]);
    [low, high].map(|cluster| {
        let mean = |&cell: &usize| match cluster.len() {
            0 => scales[cell][0],
            size => cluster.iter().map(|game| game[cell]).sum::<f64>() / size as f64,
        };
        cells.iter().map(mean).collect()
    })
}

/// The Poisson deviance of counts y from a mixture with means m: 2 sum(y ln(y / m) - y + m). For a good fit it is about
/// their number.
fn deviance(components: &[Vec<f64>], weights: &[f64], observed: &[f64]) -> f64 {
    let term = |(cell, &count): (usize, &f64)| {
        let expected: f64 =
            components.iter().zip(weights).map(|(means, weight)| weight * (means[cell] + SMOOTHING)).sum();
        let count = count + SMOOTHING;
        2.0 * (count * (count / expected).ln() - count + expected)
    };
    observed.iter().enumerate().map(term).sum()
}

/// The weights of some components, each with its expected counts, under which the observed counts are likeliest as
/// Poisson variables. The earlier components start with more weight, and so win where the counts cannot tell.
///
/// Each round is the EM update for Poisson data: w_k *= sum_c(m_kc y_c / sum_j w_j m_jc) / sum_c m_kc.
fn fit_mixture(components: &[Vec<f64>], observed: &[f64]) -> Vec<f64> {
    let mut weights: Vec<_> = (1..=components.len()).map(|place| 1.0 / (place * place) as f64).collect();
    let rounds = if observed.is_empty() { 0 } else { EM_ROUNDS };
    for _ in 0..rounds {
        let total: f64 = weights.iter().sum();
        let expected = |cell: usize| {
            components
                .iter()
                .zip(&weights)
                .map(|(means, weight)| weight / total * (means[cell] + SMOOTHING))
                .sum::<f64>()
        };
        let excess: Vec<_> =
            observed.iter().enumerate().map(|(cell, count)| (count + SMOOTHING) / expected(cell)).collect();
        for (weight, means) in weights.iter_mut().zip(components) {
            let explained: f64 = means.iter().zip(&excess).map(|(mean, excess)| (mean + SMOOTHING) * excess).sum();
            *weight *= explained / means.iter().map(|mean| mean + SMOOTHING).sum::<f64>() / total;
        }
    }
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mixture_is_recovered_from_its_expected_counts() {
        let components = [vec![90.0, 10.0, 0.0], vec![0.0, 50.0, 50.0], vec![10.0, 0.0, 90.0]];
        let weights = fit_mixture(&components, &[63.0, 22.0, 15.0]);
        assert!((weights[0] - 0.7).abs() < 0.01 && (weights[1] - 0.3).abs() < 0.01, "{weights:?}");
    }
}
