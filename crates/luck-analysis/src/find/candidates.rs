//! Replays on the interpreter each seed that a solver lists.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use dashu_int::UBig;
use luck_engine::Interpreter;
use luck_lang::{Diagnostic, Int};

use super::search::accepts;
use super::solve::{Solution, Solver, Unlisted};
use super::solving::{Effort, Unsolved};
use super::unsettled::Remainder;
use super::{Faults, Found, Goal, Method, Question, Search, Shortfall, Uncertain};
use crate::game::Abort;
use crate::game::player::Halt;
use crate::math::integers::log2_sum;
use crate::tuning::find::REPLAY_BITS;
use crate::{Declined, Seeds};

/// The replays after which the share of matches is judged.
const TRIAL_REPLAYS: usize = 4096;
/// The same for a long recording, in outputs.
const TRIAL_OUTPUTS: usize = 1 << 18;
/// The factor by which an estimate of the candidates has to pass a limit for the listing to be given up early.
const TRUSTED_FACTOR: f64 = 4.0;
/// The memory of one match in a list, beside its cells.
const MATCH_BYTES: usize = 256;
/// The memory of each of its cells.
const CELL_BYTES: usize = 64;
/// The most matches in a list, whatever the memory.
const MAX_MATCHES: usize = 1 << 21;
/// The most values of a cell that steers the game for which each is solved by itself.
const MAX_SOLVED_VALUES: i128 = 16;
/// The most free bits of a space that is listed, though it could be counted.
const MAX_LISTED_FREE_BITS: f64 = 8.0;
/// The most free bits of a space that is counted.
const MAX_COUNTED_FREE_BITS: f64 = 126.0;

/// How many matches a caller needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    /// The count of all, and the first few.
    Count,
    /// Every one, up to so many.
    Seeds(usize),
}

/// What a solver's seeds came to. Each has the number of seeds in its class.
pub(super) struct Replayed {
    pub solver: Solver,
    pub matches: BTreeMap<Seeds, UBig>,
    /// Those that go on to a draw or a wait.
    undecided: BTreeMap<Seeds, UBig>,
    /// Why the first of them is undecided.
    uncertain: Option<Uncertain>,
    faults: BTreeMap<Seeds, (UBig, Diagnostic)>,
    pub shortfall: Option<Shortfall>,
    /// A phrase for the games that the solver has left out.
    pub unfollowed: Option<String>,
    /// What holds of all the candidates, if they were not listed. With no shortfall, they all match.
    pub remainder: Option<Remainder>,
    /// The logarithm of the classes that were searched.
    pub bits: f64,
    /// The work that the solver took, as the bits of a sweep.
    pub work: f64,
}

impl Replayed {
    fn new(search: &Search, solution: &Solution) -> Self {
        Self {
            solver: solution.solver,
            matches: BTreeMap::new(),
            undecided: BTreeMap::new(),
            uncertain: None,
            faults: BTreeMap::new(),
            shortfall: None,
            unfollowed: solution.unfollowed.map(|games| games.describe(search.question.model.document())),
            remainder: None,
            bits: search.bits(),
            work: solution.work().max(solution.spent),
        }
    }

    /// Whether it holds every match.
    pub fn is_whole(&self) -> bool {
        self.shortfall.is_none() && self.unfollowed.is_none()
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

    /// Adds what came of some other seeds.
    fn absorb(&mut self, mut other: Self) {
        self.matches.append(&mut other.matches);
        self.undecided.append(&mut other.undecided);
        self.faults.append(&mut other.faults);
        self.uncertain = self.uncertain.take().or(other.uncertain);
        self.shortfall = self.shortfall.take().or(other.shortfall);
        self.unfollowed = self.unfollowed.take().or(other.unfollowed);
        self.remainder = None;
        self.bits = log2_sum([self.bits, other.bits]);
        self.work = log2_sum([self.work, other.work]);
    }

    fn kept(&self) -> usize {
        self.matches.len() + self.undecided.len() + self.faults.len()
    }
}

impl Search<'_> {
    /// The answer by solving, if the game allows that.
    pub(super) fn solve(&self, effort: Effort) -> Result<Found, Abort> {
        let replayed = self.replay_candidates(effort, Wanted::Count)?;
        let is_whole = replayed.is_whole();
        let Replayed {
            solver,
            mut matches,
            mut undecided,
            uncertain,
            faults,
            shortfall,
            unfollowed,
            remainder,
            work,
            ..
        } = replayed;
        let method = Method::Solved(solver);
        if let (Some(Uncertain(error)), None) = (uncertain, &shortfall) {
            undecided.append(&mut matches);
            let found = self.trace_seeds(undecided.into_iter().collect(), None).ok_or(error)?;
            return Ok(Found { method, furthest: None, ..found }.leaving_out(unfollowed));
        }
        let count = faults.values().map(|(weight, _)| weight).sum();
        let faults = faults.into_values().next().map(|(_, first)| Faults { count, is_lower_bound: true, first });
        let furthest =
            if matches.is_empty() && remainder.is_none() && is_whole { self.longest_solved_prefix(work) } else { None };
        let found = Found { method, shortfall, faults, furthest, ..Found::default() };
        let found = match &remainder {
            Some(remainder) if is_whole => self.with_whole_space(found, &remainder.outline),
            _ => self.with_matches(found, matches)?,
        };
        Ok(self.with_what_is_left(found, remainder.as_ref()).leaving_out(unfollowed))
    }

    /// The matches that solving finds, in ascending order, or none if they are over the limit. There is no answer if
    /// it neither finds nor rules out any.
    pub(super) fn solved_seeds(&self) -> Option<Vec<Seeds>> {
        let replayed = self.replay_candidates(Effort::Always, Wanted::Seeds(self.question.limit)).ok()?;
        if replayed.matches.is_empty() && !replayed.is_whole() {
            return None;
        }
        Some(if replayed.shortfall.is_none() { replayed.matches.into_keys().collect() } else { Vec::new() })
    }

    /// Replays a solver's seeds until it has as many matches as are wanted.
    pub(super) fn replay_candidates(&self, effort: Effort, wanted: Wanted) -> Result<Replayed, Abort> {
        let slots = self.slots();
        let mut solution = match self.solution(&slots, effort) {
            Ok(solution) => solution,
            Err(Unsolved::Declined(reason)) => return Err(reason.into()),
            Err(Unsolved::TooManyCases(cell)) => return self.replay_by_cell(cell, effort, wanted),
        };
        let mut replayed = Replayed::new(self, &solution);
        let can_count =
            solution.is_exact && (MAX_LISTED_FREE_BITS..=MAX_COUNTED_FREE_BITS).contains(&solution.candidates);
        if can_count && wanted == Wanted::Count {
            replayed.remainder = self.remainder(&mut solution);
        }
        if replayed.remainder.is_some() {
            return Ok(replayed);
        }

        let most = if let Wanted::Seeds(most) = wanted { most } else { usize::MAX };
        let listing = self.replay(&solution, most, &mut replayed)?;
        let has_given_up = listing.is_err() && replayed.matches.len() < most && self.resources.monitor.check().is_ok();
        let reason = match replayed.shortfall {
            Some(Shortfall::Wide(bits)) => Some(Declined::FewEquations(bits)),
            Some(_) => Some(Declined::TooManyMatches),
            None => has_given_up.then_some(Declined::Work),
        };
        // With no sweep to fall back on, a part of the matches is the best answer that there is.
        if let Some(reason) = reason.filter(|_| self.can_fall_back()) {
            return Err(reason.into());
        }
        // A caller that wants only a few has no use for it.
        if replayed.shortfall.is_some() && most == usize::MAX {
            replayed.remainder = self.remainder(&mut solution);
        } else if listing.is_err() {
            replayed.shortfall = Some(Shortfall::Unfinished);
        }
        if replayed.shortfall.is_some() {
            replayed.matches.extend(self.matches_with_fewer_errors(effort));
        }
        Ok(replayed)
    }

    /// A list that is cut short must still have the best matches.
    fn matches_with_fewer_errors(&self, effort: Effort) -> BTreeMap<Seeds, UBig> {
        let Question { goal, limit, .. } = self.question;
        let Some(errors) = goal.errors.checked_sub(1) else { return BTreeMap::new() };
        let replayed = self.with_goal(Goal { errors, ..goal }).replay_candidates(effort, Wanted::Seeds(limit.max(1)));
        replayed.map(|replayed| replayed.matches).unwrap_or_default()
    }

    /// Solves for each value of a cell that steers the game, or if those are many, for its highest alone.
    ///
    /// A cell with many is as a rule an index into the state, and every one of its values gives the same outputs.
    fn replay_by_cell(&self, cell: usize, effort: Effort, wanted: Wanted) -> Result<Replayed, Abort> {
        let range = self.range_of_cell(cell);
        let replay = |value, wanted| {
            let search = self.with_cell_fixed(cell, value);
            let replayed = search.replay_candidates(effort, wanted);
            _ = self.obstacles.set(search.obstacles());
            replayed
        };
        if range.count() > MAX_SOLVED_VALUES {
            let replayed = replay(range.hi, wanted)?;
            let name = self.name_of_cell(cell);
            let others = format!("games in which `{name}` is not {} where the recording starts", range.hi);
            let all = replayed.unfollowed.as_ref().map_or(others.clone(), |more| format!("{others}, and {more}"));
            return Ok(Replayed { unfollowed: Some(all), ..replayed });
        }
        let wanted = if wanted == Wanted::Count { Wanted::Seeds(usize::MAX) } else { wanted };
        let mut all = replay(range.lo, wanted)?;
        for value in range.values().skip(1) {
            all.absorb(replay(value, wanted)?);
        }
        Ok(all)
    }

    /// Goes through the candidates until `most` match, and notes a shortfall if they turn out to be too many.
    fn replay(
        &self,
        solution: &Solution,
        most: usize,
        replayed: &mut Replayed,
    ) -> Result<Result<(), Unlisted>, Diagnostic> {
        let cells = self.domains.0.iter().flatten().count();
        let room = (self.resources.memory / (MATCH_BYTES + CELL_BYTES * cells)).min(MAX_MATCHES);
        let trial = (TRIAL_OUTPUTS / self.question.goal.recording.len()).clamp(1, TRIAL_REPLAYS);
        let max_replays = (self.max_solving_bits() - REPLAY_BITS).exp2();
        let is_mostly_replays = solution.candidates + REPLAY_BITS > solution.search_work;
        let program = self.matcher()?;
        let mut matcher = Interpreter::new(&program);
        let mut tried = 0;
        // The logarithm of the matches among some candidates, going by those so far.
        let expected = |replayed: &Replayed, tried: usize, candidates: f64| {
            let kept = (replayed.kept() as f64).log2();
            kept.max(kept - (tried as f64).log2() + candidates)
        };
        let listing = solution.listing.list(&mut |cells: &[Int]| {
            tried += 1;
            if is_mostly_replays {
                self.resources.monitor.report((tried as f64 / solution.candidates.exp2()).min(0.99));
            }
            replayed.add(self, &mut matcher, &self.seeds_of_cells(cells))?;
            let expected = expected(replayed, tried, solution.candidates);
            if replayed.kept() > room || tried == trial && expected.exp2() > room as f64 {
                replayed.shortfall = Some(Shortfall::Crowded(Some(expected)));
            } else if tried == trial
                && (solution.is_hopeless() || solution.candidates.exp2() > TRUSTED_FACTOR * max_replays)
            {
                let crowd = solution.matches.filter(|bits| bits.exp2() > room as f64);
                replayed.shortfall =
                    Some(crowd.map_or(Shortfall::Wide(solution.candidates), |bits| Shortfall::Crowded(Some(bits))));
            }
            let is_done = replayed.shortfall.is_some() || replayed.matches.len() == most || tried as f64 > max_replays;
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if let Err(Unlisted::TooMany(bits)) = listing
            && replayed.matches.len() < most
            && self.resources.monitor.check().is_ok()
        {
            let crowded = (replayed.kept() > 0).then(|| Shortfall::Crowded(Some(expected(replayed, tried, bits))));
            replayed.shortfall = Some(crowded.unwrap_or(Shortfall::Wide(bits)));
        }
        Ok(listing)
    }
}
