//! Replays on the interpreter each seed that a solver lists.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use dashu_int::UBig;
use luck_engine::Interpreter;
use luck_lang::Diagnostic;

use super::search::accepts;
use super::solve::{self, Algebra, Problem, Solution};
use super::{Faults, Found, Method, Question, Search, Shortfall, Uncertain};
use crate::game::Abort;
use crate::game::matcher::Goal;
use crate::game::player::Halt;
use crate::game::space::LiveMasks;
use crate::tuning::find::{
    CLASSES_PER_REPLAY, CLASSES_PER_SYMBOLIC_INSTRUCTION, MAX_FALLBACK_CLASSES, MAX_REPLAYS, MAX_SYMBOLIC_INSTRUCTIONS,
    MIN_SOLVED_CLASSES,
};
use crate::{Declined, Seeds};

/// The replays after which the share of matches is judged.
const TRIAL_REPLAYS: u64 = 4096;
/// The memory of one match in a list, beside its cells.
const MATCH_BYTES: usize = 256;
/// The memory of each of its cells.
const CELL_BYTES: usize = 64;
/// The most matches in a list, whatever the memory.
const MAX_MATCHES: usize = 1 << 21;

/// What a solver's seeds came to. Each has the number of seeds in its class.
pub(super) struct Replayed {
    algebra: Algebra,
    pub matches: BTreeMap<Seeds, UBig>,
    /// Those that go on to a draw or a wait.
    undecided: BTreeMap<Seeds, UBig>,
    /// Why the first of them is undecided.
    uncertain: Option<Uncertain>,
    faults: BTreeMap<Seeds, (UBig, Diagnostic)>,
    pub shortfall: Option<Shortfall>,
}

impl Replayed {
    fn new(algebra: Algebra) -> Self {
        Self {
            algebra,
            matches: BTreeMap::new(),
            undecided: BTreeMap::new(),
            uncertain: None,
            faults: BTreeMap::new(),
            shortfall: None,
        }
    }

    /// Plays one candidate on the matcher. It breaks if that cannot be finished.
    fn add(&mut self, search: &Search, matcher: &mut Interpreter, candidate: &Seeds) -> ControlFlow<()> {
        let Some((seeds, weight)) = search.space.class_of(candidate) else { return ControlFlow::Continue(()) };
        match accepts(matcher, &seeds, &search.resources.monitor) {
            Ok(false) => {}
            Ok(true) => {
                self.matches.insert(seeds, weight);
            }
            Err(Halt::Uncertain(chance)) => {
                self.uncertain.get_or_insert_with(|| search.uncertainty(chance));
                self.undecided.insert(seeds, weight);
            }
            Err(Halt::Fault(failure)) if !failure.is_timeout() => {
                let error = seeds.blame(search.question.model, &failure);
                self.faults.insert(seeds, (weight, error));
            }
            Err(_) => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    fn kept(&self) -> usize {
        self.matches.len() + self.undecided.len() + self.faults.len()
    }
}

impl Search<'_> {
    /// The answer by solving, if the game allows that and it beats a sweep. If `is_eager`, it need not beat one.
    pub(super) fn solve(&self, is_eager: bool) -> Result<Found, Abort> {
        let Replayed { algebra, mut matches, mut undecided, uncertain, faults, shortfall } =
            self.replay_candidates(is_eager, usize::MAX)?;
        let method = Method::Solved(algebra);
        if let (Some(Uncertain(error)), None) = (uncertain, &shortfall) {
            undecided.append(&mut matches);
            let found = self.trace_seeds(undecided.into_iter().collect(), None).ok_or(error)?;
            return Ok(Found { method, furthest: None, ..found });
        }
        let count = faults.values().map(|(weight, _)| weight).sum();
        let faults = faults.into_values().next().map(|(_, first)| Faults { count, first });
        let furthest = if matches.is_empty() && shortfall.is_none() { self.longest_solved_prefix() } else { None };
        let found = Found { method, shortfall, faults, furthest, ..Found::default() };
        Ok(self.with_matches(found, matches)?)
    }

    /// Up to the limit of the matches that solving finds, in ascending order.
    pub(super) fn solved_seeds(&self) -> Vec<Seeds> {
        let replayed = self.replay_candidates(true, self.question.limit).ok();
        replayed.into_iter().flat_map(|replayed| replayed.matches.into_keys()).collect()
    }

    /// For a recording that no seed deals, the most outputs that any does, by bisection.
    fn longest_solved_prefix(&self) -> Option<usize> {
        if !self.can_predict() {
            return None;
        }
        let recording = self.question.goal.recording;
        let mut dealt = 0;
        let mut not_dealt = recording.len();
        while dealt + 1 < not_dealt {
            let middle = dealt.midpoint(not_dealt);
            let question =
                Question { goal: Goal { recording: &recording[..middle], ..Goal::default() }, ..self.question };
            let mut search =
                Search::of_game(question, self.game.clone(), self.domains.clone(), Some(self.masks()), self.resources);
            search.max_solving_bits = self.max_solving_bits;
            match search.replay_candidates(true, 1).ok()? {
                Replayed { matches, .. } if !matches.is_empty() => dealt = middle,
                Replayed { shortfall: None, .. } => not_dealt = middle,
                _ => return None,
            }
        }
        Some(dealt)
    }

    /// The replays after which a solver gives up.
    fn max_replays(&self) -> f64 {
        self.max_solving_bits.exp2() / CLASSES_PER_REPLAY
    }

    /// The cheapest solver's equations, if solving them is worth while or `is_eager`.
    fn solution<'s>(&'s self, masks: &'s LiveMasks, is_eager: bool) -> Result<Solution<'s>, Declined> {
        let goal = self.question.goal;
        if goal.recording.is_empty() {
            return Err(Declined::NoRecording);
        } else if !is_eager && self.classes() < MIN_SOLVED_CLASSES {
            return Err(Declined::FewSeeds);
        }
        let affordable = if is_eager { u128::MAX } else { self.classes() / CLASSES_PER_SYMBOLIC_INSTRUCTION };
        let solution = solve::prepare(Problem {
            game: &self.game,
            domains: &self.domains,
            masks,
            recording: goal.recording,
            errors: goal.errors,
            max_instructions: affordable.min(MAX_SYMBOLIC_INSTRUCTIONS as u128) as usize,
            max_work: self.max_replays(),
            monitor: &self.resources.monitor,
        })?;
        let bits_left = solution.work.log2();
        if is_eager || solution.work < self.max_replays().min(self.bits().exp2() / CLASSES_PER_REPLAY) {
            Ok(solution)
        } else if bits_left + 1.0 > self.bits() {
            let cells = self.domains.0.iter().flatten().zip(masks.iter().flatten());
            let open = cells.filter(|&(range, &mask)| range.single().is_none() && mask != 0).count();
            Err(if open > 1 { Declined::SeveralSeeds(open) } else { Declined::NoEquations })
        } else {
            Err(Declined::FewEquations(bits_left))
        }
    }

    /// Replays a solver's seeds until it has as many matches as are `wanted`.
    pub(super) fn replay_candidates(&self, is_eager: bool, wanted: usize) -> Result<Replayed, Abort> {
        let monitor = &self.resources.monitor;
        let masks = self.masks();
        let solution = self.solution(&masks, is_eager)?;
        let cells = self.domains.0.iter().flatten().count();
        let room = (self.resources.memory / (MATCH_BYTES + CELL_BYTES * cells)).min(MAX_MATCHES);
        let max_replays = self.max_replays();
        let program = self.matcher()?;
        let mut matcher = Interpreter::new(&program);
        let mut replayed = Replayed::new(solution.algebra);
        let mut tried = 0;
        let listing = solution.list(&mut |candidate: Seeds| {
            tried += 1;
            monitor.report((tried as f64 / solution.work).min(0.99));
            replayed.add(self, &mut matcher, &candidate)?;
            let kept = replayed.kept();
            let expected = kept as f64 / tried as f64 * solution.work;
            if kept > room || tried == TRIAL_REPLAYS && expected > room as f64 {
                replayed.shortfall = Some(Shortfall::Crowded(Some(expected.max(kept as f64))));
            } else if tried == TRIAL_REPLAYS && solution.work > MAX_REPLAYS {
                replayed.shortfall = Some(Shortfall::Wide(solution.work.log2()));
            }
            let is_done =
                replayed.shortfall.is_some() || replayed.matches.len() == wanted || tried as f64 > max_replays;
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });

        let has_given_up = listing.is_break() && replayed.matches.len() < wanted && monitor.check().is_ok();
        let reason = match replayed.shortfall {
            Some(Shortfall::Wide(bits)) => Some(Declined::FewEquations(bits)),
            Some(_) => Some(Declined::TooManyMatches),
            None => has_given_up.then_some(Declined::Work),
        };
        // With no sweep to fall back on, a part of the matches is the best answer that there is.
        if let Some(reason) = reason
            && self.classes() <= MAX_FALLBACK_CLASSES
        {
            return Err(reason.into());
        }
        if listing.is_break() {
            replayed.shortfall.get_or_insert(Shortfall::Unfinished);
        }
        Ok(replayed)
    }
}
