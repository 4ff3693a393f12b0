//! Chooses between a walk and a sample, for each setting of the params. No other module does.

use luck_lang::Diagnostics;

use super::call::Purpose;
use super::harness::Harness;
use super::settings::ParamSettings;
use super::walk::{self, Walked};
use super::{Comparison, Difference, NoOdds, Odds, Question, SettingTask, sample};
use crate::math::budget::Budget;
use crate::odds::{self, Resolve};
use crate::tuning::verify::{EXACT_WALK_WORK, PROBE_WORK, SAMPLE_WORK, WALK_WORK};
use crate::{Declined, Resources, Strategy};

/// Compares the code with the model, up to the first case on which they part.
pub fn compare(question: Question, resources: &Resources) -> Result<Comparison, Diagnostics> {
    let as_set = Harness::new(question, question.setup)?;
    let mut budget = walk_budget(question, resources);
    let settings = ParamSettings::new(question, &as_set, budget.work, &resources.monitor);
    let mut comparison = Comparison { varied: settings.names(), ..Comparison::default() };
    if settings.sample.is_some() {
        resources.log.declined(Strategy::EveryCall, Declined::TooManySettings);
        comparison.obstacle = Some(Declined::TooManySettings);
    }
    let count = settings.count();
    for (number, setup) in (0..).zip(settings.setups()) {
        if resources.monitor.check().is_err() || question.is_exact && comparison.obstacle.is_some() {
            comparison.is_unfinished = true;
        }
        if comparison.is_unfinished || comparison.difference.is_some() {
            break;
        }
        // A setting takes at least one call, however long that is.
        if comparison.sampling > 2 * SAMPLE_WORK && !question.is_exact {
            comparison.obstacle.get_or_insert(Declined::TooManySettings);
            break;
        }
        let other = match setup.as_ref().map(|setup| Harness::new(question, setup)).transpose() {
            Ok(other) => other,
            Err(errors) => {
                // An error in the setting itself says that it is no value of its type, given the others.
                let mut places = errors.0.iter().filter_map(|error| error.location.as_ref());
                let is_no_value = places.any(|place| !question.document.holds(place));
                comparison.refused_settings += u64::from(!is_no_value);
                continue;
            }
        };
        let harness = other.as_ref().unwrap_or(&as_set);
        budget.work = budget.work.saturating_sub(harness.cost);
        let show = |share: f64| resources.monitor.report((number as f64 + share) / count as f64);
        let task =
            SettingTask { question, harness, resources, settings: count, wants_odds: other.is_none(), show: &show };
        task.compare(&mut budget, &mut comparison)?;
    }
    comparison.is_unfinished |= resources.monitor.check().is_err() && comparison.difference.is_none();
    Ok(comparison)
}

/// The long run of the code by itself, with the params as set.
pub fn odds(question: Question, resources: &Resources) -> Result<Odds, NoOdds> {
    let harness = Harness::new(question, question.setup).map_err(|_| NoOdds::Fails)?;
    let show = |share: f64| resources.monitor.report(share);
    let task = SettingTask { question, harness: &harness, resources, settings: 1, wants_odds: true, show: &show };
    let walked = walk::walk(task, Purpose::Deal, &mut walk_budget(question, resources));
    let solved = match walked.map_err(|_| NoOdds::Strays)?.end {
        walk::End::Whole(graph) => task.solve(&graph),
        walk::End::Differs(_) => return Err(NoOdds::Fails),
        walk::End::Refused(_) | walk::End::Stopped => None,
    };
    if solved.is_some() || question.is_exact {
        return solved.ok_or(NoOdds::TooHard);
    }
    let sample = sample::sample(task, Purpose::Deal, SAMPLE_WORK).map_err(|_| NoOdds::Strays)?;
    let odds = sample.shares.map(|shares| Odds::new(&harness, shares)).ok_or(NoOdds::TooHard);
    if sample.difference.is_some() { Err(NoOdds::Fails) } else { odds }
}

fn walk_budget<'r>(question: Question, resources: &'r Resources) -> Budget<'r> {
    resources.budget(if question.is_exact { EXACT_WALK_WORK } else { WALK_WORK })
}

impl SettingTask<'_> {
    fn compare(self, budget: &mut Budget, comparison: &mut Comparison) -> Result<(), Diagnostics> {
        let Walked { end, cases, left_changed } = walk::walk(self, Purpose::Compare, budget)?;
        let log = &self.resources.log;
        match &end {
            walk::End::Refused(reason) => log.declined(Strategy::EveryCall, reason.clone()),
            _ if comparison.obstacle.is_some() => log.within("some settings of the params").used(Strategy::EveryCall),
            _ => log.used(Strategy::EveryCall),
        }
        comparison.left_changed.extend(left_changed);
        comparison.cases += cases;
        match end {
            walk::End::Whole(graph) if self.wants_odds && !graph.has_short_gaps => comparison.odds = self.solve(&graph),
            walk::End::Whole(_) => {}
            walk::End::Differs(difference) => {
                comparison.difference = Some(Difference { is_smallest: comparison.obstacle.is_none(), ..*difference });
            }
            walk::End::Stopped => comparison.is_unfinished = true,
            walk::End::Refused(obstacle) if self.question.is_exact => {
                comparison.obstacle = Some(obstacle);
                comparison.is_unfinished = true;
            }
            walk::End::Refused(obstacle) => {
                comparison.obstacle.get_or_insert(obstacle);
                log.used(Strategy::Sample);
                let sample = sample::sample(self, Purpose::Compare, SAMPLE_WORK / self.settings)?;
                comparison.cases += sample.cases;
                comparison.sampling += sample.work;
                comparison.left_changed.extend(sample.left_changed);
                if self.wants_odds && sample.difference.is_none() {
                    comparison.odds = sample.shares.map(|shares| Odds::new(self.harness, shares));
                }
                comparison.difference = sample.difference;
            }
        }
        if comparison.difference.is_none() && !comparison.is_unfinished {
            let probe = sample::sample(self, Purpose::Probe, PROBE_WORK / self.settings)?;
            comparison.probes += probe.cases;
            comparison.sampling += probe.work;
            comparison.difference = probe.difference;
        }
        Ok(())
    }

    fn solve(self, graph: &walk::CallGraph) -> Option<Odds> {
        let resolve = if self.question.is_exact { Resolve::Exact } else { Resolve::Usual };
        let outputs = Vec::from_iter(&graph.outputs);
        let shares = odds::long_run(&self.harness.model, &graph.steps, &outputs, resolve, self.resources)?;
        Some(Odds::new(self.harness, shares))
    }
}
