//! The long-run table, from playing.
//!
//! Outputs within one game are correlated, but games are independent. So each interval comes from
//! how much the figure varies from game to game.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Mutex;

use luck_engine::in_chunks;
use luck_lang::ir::Program;
use luck_lang::passes::LiveBits;
use luck_lang::{Diagnostic, Model};
use rustc_hash::FxHashMap;

use super::{Amount, Shares, silent};
use crate::luck::{Luck, scramble};
use crate::player::{Halt, Player, Supply};
use crate::seeds::Domains;
use crate::{Output, Resources, Seeds};

const GAMES: usize = 256;
/// The outputs that are counted in each game: the most, and the fewest however slow the model is.
const COUNTED: RangeInclusive<u64> = 8..=2048;
/// The [`Player::work`] of all games together, which is a few seconds.
const WORK: u64 = 60_000_000;
/// Cells of different outputs past which they are no longer listed.
const LISTED: usize = 1 << 16;
/// Student's t for 95% on 255 degrees of freedom.
const T: f64 = 1.969;

/// What was played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Independent games.
    pub games: usize,
    /// The outputs that were counted in each.
    pub outputs: usize,
    /// The outputs that were left out before those.
    pub warm_up: usize,
    /// Whether a short gap stood in for `gap any`.
    pub stand_in: bool,
}

/// Where games are played.
pub(super) struct Table<'a> {
    pub model: &'a Model,
    pub game: &'a Program,
    pub live: &'a LiveBits,
    pub domains: &'a Domains,
    pub sample_seed: u64,
}

/// What one game counted.
#[derive(Default)]
struct Score {
    counts: FxHashMap<Output, u32>,
    repeats: f64,
    pairs: f64,
    stops: bool,
    stand_in: bool,
}

/// The sum and the sum of squares of a figure over the games. A game that lacks it adds 0.
#[derive(Clone, Copy, Default)]
struct Spread([f64; 2]);

#[derive(Default)]
struct Totals {
    counted: usize,
    shares: FxHashMap<Output, Spread>,
    is_too_varied: bool,
    /// For each game: its repeats and its pairs, and the mean and the variance of its worths.
    repeats: Vec<[f64; 2]>,
    worths: Vec<[f64; 2]>,
    stops: bool,
    stand_in: bool,
}

/// The outputs of a game that are left out, since an opening is not the long run.
fn warm_up(counted: usize) -> usize {
    counted / 8
}

impl Table<'_> {
    /// `None` if the work was stopped.
    pub fn play(&self, resources: &Resources) -> Result<Option<(Shares, Sample)>, Diagnostic> {
        let player = || Player::new(self.game, Supply::luck(Luck(0), self.game, self.live), &resources.monitor);
        let (mut pilot, fewest) = (player(), *COUNTED.start());
        if let Err(cause) = self.score(&mut pilot, 0, fewest as usize) {
            return cause.map_or(Ok(None), Err);
        }
        let counted = (WORK * fewest / GAMES as u64 / pilot.work).clamp(fewest, *COUNTED.end()) as usize;
        let (mut totals, error) = (Totals { counted, ..Totals::default() }, Mutex::new(None));
        let worker = || {
            let mut player = player();
            let error = &error;
            move |games: RangeInclusive<u64>| match games.map(|game| self.score(&mut player, game, counted)).collect() {
                Ok(scores) => Some((scores, 0)),
                Err(cause) => {
                    *error.lock().expect("no thread has panicked") = cause;
                    None
                }
            }
        };
        let played = in_chunks(0..GAMES as u128, 4, resources.threads, worker, |scores: Vec<Score>, end| {
            scores.into_iter().for_each(|score| totals.add(self.model, score));
            resources.monitor.report(end as f64 / GAMES as f64);
            ControlFlow::Continue(())
        });
        if let Some(error) = error.into_inner().expect("no thread has panicked") {
            return Err(error);
        }
        let sample = Sample { games: GAMES, outputs: counted, warm_up: warm_up(counted), stand_in: totals.stand_in };
        Ok((played == GAMES as u128).then(|| (totals.shares(), sample)))
    }

    fn start(&self, player: &mut Player) -> Seeds {
        let Supply::Luck(luck, _) = &mut player.supply else { unreachable!("sampling draws") };
        let seeds = self.domains.pick(|range| luck.draw(range));
        player.start(&seeds);
        seeds
    }

    fn score(&self, player: &mut Player, game: u64, counted: usize) -> Result<Score, Option<Diagnostic>> {
        if let Supply::Luck(luck, _) = &mut player.supply {
            *luck = Luck(scramble(scramble(self.sample_seed) ^ game));
        }
        let (mut score, mut seeds) = (Score::default(), self.start(player));
        let (mut dealt, mut silent_games, mut last) = (0, 0, Output::new());
        while dealt < warm_up(counted) + counted {
            match player.next() {
                Ok(output) => {
                    (dealt, silent_games) = (dealt + 1, 0);
                    if dealt > warm_up(counted) {
                        score.count(output, &last);
                    }
                    output.clone_into(&mut last);
                }
                Err(Halt::Over) if silent_games < 1 << 20 => {
                    (score.stops, seeds, silent_games) = (true, self.start(player), silent_games + 1);
                    last.clear();
                }
                Err(Halt::Over) => return Err(Some(silent(self.model))),
                Err(Halt::Fault(failure)) => return Err(Some(seeds.blame(self.model, &failure))),
                Err(_) => return Err(None),
            }
        }
        Ok(Score { stand_in: player.drawn.stand_in, ..score })
    }
}

impl Score {
    fn count(&mut self, output: &[luck_lang::Int], last: &Output) {
        match self.counts.get_mut(output) {
            Some(count) => *count += 1,
            None => _ = self.counts.insert(output.to_vec(), 1),
        }
        self.pairs += f64::from(!last.is_empty());
        self.repeats += f64::from(last == output);
    }
}

impl Totals {
    fn add(&mut self, model: &Model, score: Score) {
        let counted = self.counted as f64;
        let shares = || score.counts.iter().map(|(output, &count)| (output, f64::from(count) / counted));
        let worths: Option<Vec<_>> =
            shares().map(|(output, share)| Some((model.worth(output)?.as_f64(), share))).collect();
        self.worths.extend(worths.map(|worths| {
            let mean: f64 = worths.iter().map(|(worth, share)| worth * share).sum();
            [mean, worths.iter().map(|(worth, share)| (worth - mean).powi(2) * share).sum()]
        }));
        for (output, share) in shares().filter(|_| !self.is_too_varied) {
            self.shares.entry(output.clone()).or_default().add(share);
        }
        if self.shares.len() * model.output.cells() > LISTED {
            (self.shares, self.is_too_varied) = (FxHashMap::default(), true);
        }
        self.repeats.push([score.repeats, score.pairs]);
        (self.stops, self.stand_in) = (self.stops || score.stops, self.stand_in || score.stand_in);
    }

    fn shares(self) -> Shares {
        let counted = self.counted;
        let pairs = self.repeats.iter().map(|[_, pairs]| pairs).sum::<f64>() / GAMES as f64;
        let repeat = self.repeats.iter().map(|[repeats, _]| repeats).sum::<f64>() / GAMES as f64 / pairs;
        // A ratio of sums varies as the residuals of its top do.
        let residuals = self.repeats.iter().map(|[repeats, own_pairs]| repeat + (repeats - repeat * own_pairs) / pairs);
        let worth = (!self.worths.is_empty()).then(|| {
            let mean = Spread::of(self.worths.iter().map(|[mean, _]| *mean)).amount();
            let variance =
                Spread::of(self.worths.iter().map(|[own, variance]| variance + (own - mean.value).powi(2))).amount();
            let interval = variance.interval.map(|ends| ends.map(|end| end.max(0.0).sqrt()));
            [mean, Amount { value: variance.value.sqrt(), exact: None, interval }]
        });
        Shares {
            frequencies: self.shares.into_iter().map(|(output, spread)| (output, spread.chance(counted))).collect(),
            otherwise: Spread::default().chance(counted),
            repeat: (pairs > 0.0).then(|| Spread::of(residuals).chance(counted)),
            worth,
            stops: self.stops,
        }
    }
}

impl Spread {
    fn of(figures: impl Iterator<Item = f64>) -> Self {
        let mut spread = Self::default();
        figures.for_each(|figure| spread.add(figure));
        spread
    }

    fn add(&mut self, figure: f64) {
        self.0 = [self.0[0] + figure, self.0[1] + figure * figure];
    }

    fn amount(self) -> Amount {
        let [mean, mean_square] = self.0.map(|sum| sum / GAMES as f64);
        let margin = T * ((mean_square - mean * mean).max(0.0) / (GAMES - 1) as f64).sqrt();
        Amount { value: mean, exact: None, interval: Some([mean - margin, mean + margin]) }
    }

    /// What never came may still have a chance of 3 in the number of outputs, so no interval is narrower.
    fn chance(self, counted: usize) -> Amount {
        let (amount, least) = (self.amount(), 3.0 / (GAMES * counted) as f64);
        let widen =
            |[low, high]: [f64; 2]| [low.min(amount.value - least).max(0.0), high.max(amount.value + least).min(1.0)];
        Amount { interval: amount.interval.map(widen), ..amount }
    }
}
