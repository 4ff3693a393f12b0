//! Plays a sample of the games that follow a recording.
//!
//! Each batch runs a particle filter of its own, and counts in proportion to its estimate of the recording's
//! likelihood. Without those weights the mean of the batches would keep the bias of one small filter.

use std::ops::RangeInclusive;

use super::burn_in::BurnIn;
use super::estimator::Estimator;
use super::sample::{COUNTED, play_on};
use super::scanner::Scanner;
use super::tally::Tally;
use super::{Context, Sample};
use crate::Declined;
use crate::game::Abort;
use crate::game::filter::{Filter, Filtered, Halted, Resumable, Settings, Start};
use crate::odds::{Findings, Outcome, Resolve};
use crate::tuning::odds::INTERPRETER_SAMPLE_WORK;

/// The filters. Few large ones have more even weights than many small ones.
const FILTERS: u64 = 32;
/// The hits that a filter goes on for at an unlikely output.
const WANTED_HITS: u64 = 32;
/// The effective number of filters that is aimed at.
const GOOD_FILTERS: f64 = 16.0;
/// The least from which an interval can be trusted.
const MIN_FILTERS: f64 = 8.0;
/// The half width of an interval for a chance that is aimed at.
const GOOD_MARGIN: f64 = 0.015;
/// The work of each attempt, as a multiple of a usual sample's.
const ATTEMPTS: [f64; 3] = [0.5, 2.5, 12.0];
/// The weight of the likeliest filter. Those of the others are rounded to whole numbers.
const TOP_WEIGHT: f64 = (1u64 << 32) as f64;

/// What one filter came to.
enum Replicate {
    Played { tally: Tally, log_likelihood: f64, bottleneck: u64 },
    Lost(usize),
}

impl Context<'_> {
    pub(super) fn sample_after(&self, obstacle: Declined) -> Result<Outcome, Abort> {
        let is_long_run = self.question.outputs.is_none();
        let outputs = self.question.outputs.unwrap_or(*COUNTED.end());
        let pilot = self.pilot(outputs)?;
        let each = pilot.length.unwrap_or(outputs).saturating_mul(pilot.work);
        let burn_in =
            (is_long_run || self.question.is_anywhere).then(|| self.burn_in(COUNTED.end() / 8)).transpose()?;
        let (settled_after, drift) = match &burn_in {
            Some(BurnIn::Settles(outputs) | BurnIn::Ends(outputs)) => (*outputs, None),
            Some(BurnIn::Drifts(outputs, variables)) => (*outputs, Some(variables.clone())),
            None => (0, None),
        };
        let warm_up = if is_long_run && !matches!(burn_in, Some(BurnIn::Ends(_))) { settled_after } else { 0 };
        let threads = self.threads_for(warm_up + outputs)?;
        if each >= (INTERPRETER_SAMPLE_WORK * ATTEMPTS[2]) as u64 / FILTERS {
            return Err(Declined::Work.into());
        }

        let game = Resumable::new(self.program());
        let attempts = if self.question.resolve == Resolve::Quick { &ATTEMPTS[..1] } else { &ATTEMPTS[..] };
        let mut outcome = Outcome::Unmatched(0);
        for (attempt, size) in attempts.iter().enumerate() {
            let work = (INTERPRETER_SAMPLE_WORK * size) as u64 / FILTERS;
            let games = (work / 4 / (each + warm_up * pilot.work)).max(1);
            let sample = Sample { drift: drift.clone(), ..Sample::new(games * FILTERS, outputs, warm_up) };
            let settings = Settings {
                start: if self.question.is_anywhere { Start::Anywhere } else { Start::First },
                warm_up: settled_after,
                work_per_output: work / 2 / self.question.after.len() as u64,
                wanted_hits: WANTED_HITS,
                spare_work: work,
                // It is a share of the memory that does not depend on the threads, as no answer may.
                bytes: self.resources.memory / 2 / FILTERS as usize,
                slip_weight: 0.0,
            };
            let mut batches = Vec::new();
            let worker = || {
                let mut filter = Filter::new(&game, self.domains, &self.resources.monitor);
                let mut scanner = Scanner::new(self.question).with_horizon(sample.horizon());
                let sample = &sample;
                move |numbers: RangeInclusive<u64>| {
                    let run = |number| self.run_filter(&mut filter, &mut scanner, settings, sample, number);
                    let batches: Result<Vec<_>, _> = numbers.map(run).collect();
                    batches.map_err(|Halted { halt, seeds }| halt.abort(self.question.model, &seeds))
                }
            };
            self.in_parallel(FILTERS.into(), 1, threads, worker, |part: Vec<Replicate>| batches.extend(part))?;

            match pool(batches, games) {
                Ok(estimator) if estimator.effective_batches() >= MIN_FILTERS => {
                    outcome = self.found(&estimator, obstacle.clone(), sample);
                    let is_sharp = matches!(&outcome, Outcome::Found(findings, _) if is_sharp(findings));
                    if is_sharp && estimator.effective_batches() >= GOOD_FILTERS {
                        break;
                    }
                }
                Ok(_) => outcome = Outcome::Degenerate,
                Err(position) if attempt > 0 => return Ok(Outcome::Unmatched(position)),
                Err(position) => outcome = Outcome::Unmatched(position),
            }
        }
        Ok(outcome)
    }

    fn run_filter(
        &self,
        filter: &mut Filter,
        scanner: &mut Scanner,
        settings: Settings,
        sample: &Sample,
        number: u64,
    ) -> Result<Replicate, Halted> {
        let mut rng = self.rng(!number);
        match filter.run(self.question.after.iter(), settings, rng.fork())? {
            Filtered::Lost(position) => Ok(Replicate::Lost(position)),
            Filtered::Shown { population, log_likelihood, bottleneck } => {
                let games = sample.games / FILTERS;
                for game in number * games..(number + 1) * games {
                    filter.resume_one_of(&population, &mut rng);
                    let played = play_on(&mut filter.player, scanner, sample.warm_up(game), sample.outputs);
                    played.map_err(|halt| filter.halted(halt))?;
                }
                Ok(Replicate::Played { tally: scanner.tally(), log_likelihood, bottleneck })
            }
        }
    }
}

/// The weighted batches, given the `games` of each. If all were lost, it gives the furthest position that any got to.
fn pool(batches: Vec<Replicate>, games: u64) -> Result<Estimator, usize> {
    let mut best = f64::NEG_INFINITY;
    let mut furthest = 0;
    let mut independent_games = 0;
    for batch in &batches {
        match *batch {
            Replicate::Played { log_likelihood, bottleneck, .. } => {
                best = best.max(log_likelihood);
                independent_games += bottleneck.min(games);
            }
            Replicate::Lost(position) => furthest = furthest.max(position),
        }
    }
    if independent_games == 0 {
        return Err(furthest);
    }
    let mut estimator = Estimator::default();
    estimator.redundancy = (games * FILTERS) as f64 / independent_games as f64;
    for batch in batches {
        if let Replicate::Played { tally, log_likelihood, .. } = batch {
            estimator.add_batch(tally, ((log_likelihood - best).exp() * TOP_WEIGHT).ceil() as u64);
        }
    }
    Ok(estimator)
}

/// Whether the intervals of the main chances are as narrow as is aimed at.
fn is_sharp(findings: &Findings) -> bool {
    let shares = findings.shares.iter().flat_map(|shares| shares.frequencies.values().chain(shares.cells.values()));
    let chances = shares.chain(findings.pattern.iter().map(|matches| &matches.chance));
    chances.filter_map(|chance| chance.interval).all(|[low, high]| high - low <= 2.0 * GOOD_MARGIN)
}
