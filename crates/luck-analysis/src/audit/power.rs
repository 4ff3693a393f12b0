//! How likely an audit is to catch a cheat: the share of that cheat's games in which it gives a verdict.

use luck_lang::Sight;

use super::battery::Observed;
use super::forward::Forward;
use super::judge::{Family, Judge, overall};
use super::law::Law;
use super::sampled::share;
use super::simulate::{Played, Simulation};
use super::tape::Fit;
use super::{Court, Evidence, LEVEL, Likelihood, Setback, tally};
use crate::Amount;
use crate::chain::Exhausted;

/// The chance of catching it that counts as enough.
pub const ENOUGH: f64 = 0.9;
/// The most outputs that are tried: with a chain, and without.
const LONGEST: [u64; 2] = [1 << 17, 1 << 13];
/// The outputs of all games of a trial together, and the games that this may come to.
const OUTPUTS: u64 = 4_000_000;
const GAMES: std::ops::RangeInclusive<u64> = 100..=2000;

/// How well a cheat can be caught.
#[derive(Clone, Debug, PartialEq)]
pub struct Power {
    /// The chance within the outputs in question, if there are any and the cheat can deal so many.
    pub chance: Option<Amount>,
    /// About how many outputs make that chance enough, or else the most that were tried.
    pub outputs: Result<u64, u64>,
}

impl Court<'_> {
    pub(super) fn power(&self, cheat: &Law, outputs: Option<u64>) -> Result<Power, Setback> {
        let chance = outputs.map(|outputs| self.trial(cheat, outputs, true)).transpose()?.flatten();
        let longest = LONGEST[usize::from(self.law.solved.is_none() || cheat.solved.is_none())];
        let longest = self.question.selection.picked_from.map_or(longest, |all| all.clamp(1, longest));
        // The most outputs that are not enough and the fewest that are, or that no game lasts for.
        let (mut short, mut long, mut is_enough) = (0, longest * 4, false);
        while short < longest && long - short > (long / 20).max(1) {
            let outputs = if long > longest { (short * 4).max(8).min(longest) } else { short.midpoint(long) };
            match self.trial(cheat, outputs, false)? {
                Some(chance) if chance.value < ENOUGH => short = outputs,
                chance => (long, is_enough) = (outputs, chance.is_some()),
            }
        }
        Ok(Power { chance, outputs: if is_enough { Ok(long) } else { Err(short) } })
    }

    /// The share of the cheat's games that are caught, unless too few last. A trial that is not `thorough` passes over
    /// the pairs and the droughts where there are likelihood ratios, since they are slow and then add little.
    fn trial(&self, cheat: &Law, outputs: u64, is_thorough: bool) -> Result<Option<Amount>, Setback> {
        let (games, sample_seed) = ((OUTPUTS / outputs).clamp(*GAMES.start(), *GAMES.end()), self.question.sample_seed);
        let sights: Vec<_> =
            cheat.solved.iter().flat_map(|solved| &solved.outputs).map(|own| Sight::exactly(own)).collect();
        let chains = || [&self.law].into_iter().chain(&self.rivals).filter_map(|law| law.solved.as_ref());
        let is_weighed = self.law.solved.is_some() && cheat.solved.is_some();
        let (shares, n) = (self.independent_shares(), outputs);
        // For each game: its statistics and the variants' ratios, unless it is impossible.
        let reader = || {
            let mut readers: Vec<_> = chains().map(|solved| Forward::new(solved, Fit::all(solved, &sights))).collect();
            let (shares, mut budget) = (&shares, self.law.budget(u64::MAX));
            move |Played { observed, outputs }: Played| -> Option<(Observed, Vec<f64>)> {
                let likelihoods: Vec<_> = match self.question.evidence {
                    Evidence::Counts(..) => {
                        let counts = self.battery.counts(&observed, n);
                        shares.iter().filter(|_| is_weighed).map(|shares| tally::multinomial(shares, &counts)).collect()
                    }
                    Evidence::Total(..) => Vec::new(),
                    _ => {
                        let read = |reader: &mut Forward| {
                            reader.as_written(outputs, &mut budget).unwrap_or(Likelihood::Unknown)
                        };
                        readers.iter_mut().filter(|_| is_weighed).map(read).collect()
                    }
                };
                match likelihoods.split_first() {
                    Some((Likelihood::Impossible(_), _)) => None,
                    Some((own, others)) => Some((observed, own.exact_ratios(others))),
                    None => Some((observed, Vec::new())),
                }
            }
        };
        // Only a total shows what the cheat's outputs were worth.
        let valuer = if let Evidence::Total(..) = self.question.evidence { cheat.model } else { self.law.model };
        let played =
            Simulation { law: cheat, battery: &self.battery, valuer, outputs, games, sample_seed: !sample_seed }
                .play(reader)?;
        let lasts = self.law.solved.as_ref().is_none_or(|solved| {
            solved.lasting(outputs, &mut self.law.budget(u64::MAX)).is_ok_and(|(chance, _)| chance.is_some())
        });
        if played.len() < *GAMES.start() as usize / 2 {
            return Ok(None);
        }
        let count = |judge: &mut Judge| -> Result<usize, Exhausted> {
            let mut is_caught = |(observed, ratios): &(Observed, Vec<f64>)| {
                // The quick families go first, and mostly settle it.
                let stages = [Family::Variants, Family::Total, Family::Counts, Family::Pairs, Family::Droughts];
                for family in stages.into_iter().take(if is_thorough || ratios.is_empty() { 5 } else { 3 }) {
                    let (tests, standings) = judge.examine(observed, ratios, |own| own == family)?;
                    let [_, p] = self.question.selection.correct(&overall(&standings), n);
                    if p.value < LEVEL || tests.iter().any(|test| test.likelihood.is_impossible()) {
                        return Ok(true);
                    }
                }
                Ok(false)
            };
            played.iter().map(|game| Ok(usize::from(game.as_ref().map_or(Ok(true), &mut is_caught)?))).sum()
        };
        let caught = match lasts {
            true => Judge::with((&self.law, &self.battery), (outputs, sample_seed, false), count)?,
            false => played.len(),
        };
        Ok(Some(share(caught, played.len())))
    }

    /// The most outputs that a trial may have.
    pub(super) const TRIED: u64 = LONGEST[0];
}
