//! The chance of some evidence in one game, by the best means that the game allows.

use luck_lang::{Diagnostic, Interval};

use super::battery::{Battery, Observed};
use super::forward::Forward;
use super::judge::Judge;
use super::law::Law;
use super::tape::{Fit, Tape};
use super::{Evidence, Setback, Subject, attempt, particles, tally, values};
use crate::Resources;
use crate::chain::Chain;
use crate::luck::Luck;

/// The steps that following a recording with slips may take, and the arithmetic for counts.
const STEPS: u64 = 60_000_000;
const ARITHMETIC: u64 = 60_000_000;
/// The longest recording that is worth a particle filter, and the rate of slips at which one is taken as written.
const FILTERED: usize = 20_000;
const RARE: f64 = 1e-3;

/// The chance of some evidence. It is held as its natural logarithm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likelihood {
    /// It was worked out.
    Exact(f64),
    /// It was estimated. The flag says whether some game was seen to deal the evidence.
    Sampled(f64, bool),
    /// It is proved to be zero, from the output at this position on if there is one.
    Impossible(Option<usize>),
    /// It could not be told.
    Unknown,
}

impl Likelihood {
    /// The logarithm, unless it is not known.
    pub fn log(self) -> Option<f64> {
        match self {
            Likelihood::Exact(log) | Likelihood::Sampled(log, _) => Some(log),
            Likelihood::Impossible(_) => Some(f64::NEG_INFINITY),
            Likelihood::Unknown => None,
        }
    }

    /// Whether the game can deal the evidence, if either is proved.
    pub fn is_possible(self) -> Option<bool> {
        match self {
            Likelihood::Exact(_) | Likelihood::Sampled(_, true) => Some(true),
            Likelihood::Impossible(_) => Some(false),
            _ => None,
        }
    }

    /// Whether it is proved that it cannot.
    pub fn is_impossible(self) -> bool {
        self.is_possible() == Some(false)
    }

    /// The logarithm of each ratio to it that nothing was sampled for. A noisy one could accuse a fair game.
    pub(super) fn exact_ratios(self, others: &[Self]) -> Vec<f64> {
        let ratio = |other: &Self| match (self, other) {
            (Likelihood::Exact(own), Likelihood::Exact(_) | Likelihood::Impossible(_)) => Some(other.log()? - own),
            _ => None,
        };
        others.iter().filter_map(ratio).collect()
    }
}

/// The chance of a recording if its outputs are misrecorded at some rate, or the chance of counts.
pub fn weigh(
    subject: Subject,
    evidence: Evidence,
    (slip_rate, sample_seed): (f64, u64),
    resources: &Resources,
) -> Result<Likelihood, Diagnostic> {
    let n = evidence.outputs().unwrap_or(1);
    let law = Law::new(subject, 2 * n, resources)?;
    let weighed = match (evidence, &law.solved) {
        (Evidence::Order(sights), Some(solved)) => {
            let (tape, budget) = (Tape::from_iter(sights), &mut law.budget(STEPS));
            let mut forward = Forward::new(solved, Fit::all(solved, &tape.sights));
            forward
                .with_slips(&tape.letters, slip_rate, values(law.model), budget)
                .map(Likelihood::Exact)
                .map_err(Into::into)
        }
        (Evidence::Order(_), None) if law.is_certain => Ok(Likelihood::Unknown),
        (Evidence::Order(sights), None) => {
            return particles::estimate(&law, &Tape::from_iter(sights), slip_rate, Luck(sample_seed));
        }
        (Evidence::Counts(counts, _), _) => {
            let (battery, observed) = Battery::of_counts(law.model, counts, n);
            law.weigh_sums(&battery, &observed, n, sample_seed)
        }
        _ => Ok(Likelihood::Unknown),
    };
    Ok(attempt(weighed)?.unwrap_or(Likelihood::Unknown))
}

impl Law<'_> {
    /// The chance of a recording as it is written.
    pub fn weigh_order(&self, tape: &Tape, sample_seed: u64) -> Result<Likelihood, Setback> {
        let part = if self.solved.is_none() { self.along(&Vec::from_iter(tape.iter().cloned()))? } else { None };
        Ok(match self.solved.as_ref().or(part.as_ref()) {
            Some(solved) => Forward::new(solved, Fit::all(solved, &tape.sights))
                .as_written(&tape.letters, &mut self.budget(u64::MAX))?,
            None if let Some(position) = self.first_out_of_reach(tape) => Likelihood::Impossible(Some(position)),
            None if self.is_certain || tape.letters.len() > FILTERED => Likelihood::Unknown,
            None => particles::estimate(self, tape, RARE, Luck(sample_seed))?,
        })
    }

    /// Where a recording first has an output that the game could not deal at any point.
    fn first_out_of_reach(&self, tape: &Tape) -> Option<usize> {
        let reach = self.reach();
        let meets =
            |(seen, ranges): (&Interval, &Vec<Interval>)| ranges.iter().any(|range| range.meet(*seen).is_some());
        tape.iter().position(|sight| !sight.choices().iter().any(|cells| cells.iter().zip(&reach).all(meets)))
    }

    /// The chance of the counts of a battery, or if it has none of its total.
    pub fn weigh_sums(
        &self,
        battery: &Battery,
        observed: &Observed,
        n: u64,
        sample_seed: u64,
    ) -> Result<Likelihood, Setback> {
        let (counts, chain, budget) =
            (battery.counts(observed, n), self.classed(battery), &mut self.budget(ARITHMETIC));
        let lasting = self.solved.as_ref().and_then(|solved| solved.lasting(n, budget).ok());
        let Some(lasting) = lasting.map_or(Some(1.0), |(chance, _)| chance) else {
            return Ok(Likelihood::Impossible(None));
        };
        let shares = chain.as_ref().and_then(|chain| tally::independent(chain, counts.len()));
        let is_one_sum = battery.classes.len() <= 1 || battery.is_two_sided();
        let weigh = |judge: &mut Judge| match judge.games() {
            games @ [_, ..] if !is_one_sum => {
                Ok(tally::normal(games, &counts[..counts.len() - usize::from(battery.is_whole)]))
            }
            // A test takes the game to have lasted.
            _ => Ok(
                match judge
                    .examine(observed, &[], |_| true)?
                    .0
                    .first()
                    .map_or(Likelihood::Unknown, |test| test.likelihood)
                {
                    Likelihood::Exact(log) => Likelihood::Exact(log + lasting.ln()),
                    other => other,
                },
            ),
        };
        match (chain, shares) {
            (_, Some(shares)) if !battery.classes.is_empty() => Ok(tally::multinomial(&shares, &counts)),
            (Some(chain), _) if !is_one_sum => {
                Ok(tally::likelihood(&chain, &counts, Luck(sample_seed), budget).unwrap_or(Likelihood::Unknown))
            }
            _ => {
                Ok(attempt(Judge::with((self, battery), (n, sample_seed, true), weigh))?.unwrap_or(Likelihood::Unknown))
            }
        }
    }

    /// The chain that shows the class of each output, with one more for the rest.
    pub fn classed(&self, battery: &Battery) -> Option<Chain<f64>> {
        self.solved.as_ref()?.showing(|output| battery.class_of(output), None, &mut self.budget(ARITHMETIC)).ok()
    }
}
