//! How many seeds match a recording by chance: the candidates, times the likelihood of the recording.

use luck_lang::Sight;

use super::{Found, Goal, Method, Outlook, Search, Tally};
use crate::Seeds;

/// With this many matches that are not one game in disguise, their own count is the best guide.
const MANY: u128 = 8;

/// What chance alone would make of a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coincidence {
    /// Roughly, the seeds that are expected to match by accident, dead bits included, or the states or positions.
    pub matches: f64,
    /// Roughly, the chance that any does.
    pub accident: f64,
}

impl Search<'_> {
    /// For what a search has found of a recording.
    pub fn coincidence(&self, found: &Found) -> Coincidence {
        let goal = self.question.goal;
        let is_anywhere = found.is_anywhere;
        let errors = match found.matches.first().and_then(|first| first.score) {
            Some(fewest) if goal.errors > 0 && goal.best.is_none() => fewest.as_u32(),
            _ => goal.errors,
        };
        // Seeds that deal the same game for ever are no separate accidents.
        let goes_on_apart = matches!(found.outlook, Some(Outlook::Settled(_)))
            || matches!(found.method, Method::Scan { .. })
            || is_anywhere && found.next.len() < self.question.predict;
        let classes = if goes_on_apart && found.distinct >= MANY && found.shortfall.is_none() && goal.errors == 0 {
            (found.distinct - 1) as f64
        } else {
            let as_written = self.expected(if is_anywhere { found.bits } else { self.space.bits }, errors, is_anywhere);
            let best = found.matches.first().filter(|_| errors > 0 && !is_anywhere);
            best.map_or(as_written, |best| as_written.max(self.expected_if_corrected(&best.seeds, errors)))
        };
        let seeds_per_class = if is_anywhere { 1.0 } else { self.space.seeds_per_class() };
        Coincidence { matches: (classes * seeds_per_class).min(f64::MAX), accident: -(-classes).exp_m1() }
    }

    /// Roughly, the classes among `all` that will match by chance, from a tally of `swept`. It cannot be told of a
    /// pattern or a condition that few have met.
    pub fn expected_matches(&self, tally: &Tally, swept: u128, all: u128) -> Option<f64> {
        let goal = self.question.goal;
        let is_recording = !goal.recording.is_empty() && goal.pattern.is_none() && !goal.has_condition;
        if tally.classes >= MANY * MANY || !is_recording && tally.classes >= MANY {
            return Some(tally.classes as f64 / swept as f64 * all as f64);
        }
        is_recording.then(|| self.expected((all as f64).log2(), goal.errors, false))
    }

    /// The same as [`Search::expected`], for what a match really deals. A mistake can make a recording far less likely
    /// than the games that are near it.
    fn expected_if_corrected(&self, seeds: &Seeds, errors: u32) -> f64 {
        let outputs = self.following(&mut self.player(), seeds, 0, self.question.goal.recording.len());
        if outputs.is_empty() {
            return 0.0;
        }
        let recording = Vec::from_iter(outputs.iter().map(|output| Sight::exactly(output)));
        self.with_goal(Goal { recording: &recording, ..self.question.goal }).expected(self.space.bits, errors, false)
    }

    pub(super) fn cached_surprisal(&self, is_anywhere: bool) -> f64 {
        *self.surprisals[usize::from(is_anywhere)].get_or_init(|| self.surprisal(is_anywhere))
    }

    /// The matches among 2^`bits` candidates that have nothing to do with the recording.
    pub(super) fn expected(&self, bits: f64, errors: u32, is_anywhere: bool) -> f64 {
        let surprisal = self.cached_surprisal(is_anywhere);
        let length = self.question.goal.recording.len() as f64;
        // Each error has about three ways to be at each position, and makes up for an output.
        let leeway: f64 = (1..=errors).map(|error| (3.0 * length / f64::from(error)).log2() + surprisal / length).sum();
        (bits + (leeway - surprisal).min(0.0)).clamp(-990.0, 990.0).exp2()
    }
}
