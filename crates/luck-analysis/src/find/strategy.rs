//! Chooses the method of a search. No other module does.
//!
//! From the start of a game it solves, or else sweeps, and traces if the sweep meets chance. From anywhere it scans
//! the one game that there is, or else explores all states, or else sweeps them.

use std::ops::ControlFlow;

use luck_lang::{Diagnostic, Dice, Setting, message};

use super::solving::Effort;
use super::{Found, Method, Question, Search, Shortfall, Solver, Uncertain};
use crate::game::machine::Machine;
use crate::game::strategy::{Abort, unless_given_up};
use crate::tuning::find::{MAX_EXPLORED_BYTES, MAX_EXPLORED_CLASSES, MAX_EXPLORED_UNCERTAIN_CLASSES};
use crate::{Declined, Resources, Seeds, Strategy};

/// The seeds whose games meet a goal from their start.
pub fn find(question: Question, resources: &Resources) -> Result<Found, Diagnostic> {
    let search = Search::new(question, None, resources)?;
    search.run(|| search.sweep_all(), |found| found)
}

impl Search<'_> {
    /// As [`find`], for a caller that makes the `sweep` itself, as one with checkpoints does. The answer of any other
    /// method goes through `report`.
    pub fn run<T, E: From<Diagnostic>>(
        &self,
        sweep: impl FnOnce() -> Result<Result<T, Uncertain>, E>,
        report: impl FnOnce(Found) -> T,
    ) -> Result<T, E> {
        let log = &self.resources.log;
        let unsolved = match self.try_solving()? {
            Ok(found) => return Ok(report(found)),
            Err(reason) => reason,
        };
        if let Err(error) = self.require_sweepable() {
            log.declined(Strategy::Sweep, Declined::TooManySeeds(self.bits()));
            if unsolved == Declined::NoRecording {
                return Err(error.note(format!("they could not be solved for, since {unsolved}")).into());
            }
            return Ok(report(match self.resources.monitor.check() {
                Ok(()) => {
                    Found { obstacles: self.obstacles(), ..Found::short(Method::Refused, Shortfall::Wide(self.bits())) }
                }
                Err(_) => Found::short(Method::Refused, Shortfall::Unfinished),
            }));
        }
        match sweep()? {
            Ok(swept) => {
                log.used(Strategy::Sweep);
                Ok(swept)
            }
            Err(uncertain) => {
                log.declined(Strategy::Sweep, Declined::Uncertain);
                log.used(Strategy::Trace);
                Ok(report(self.trace(uncertain)?))
            }
        }
    }

    /// For a caller that needs what only a sweep gives: a list of all matches, checkpoints or shards.
    pub fn insist_on_sweep(&self) -> Result<(), Diagnostic> {
        self.resources.log.declined(Strategy::Solve, Declined::OnlySweepIsKept);
        self.require_sweepable().map_err(|error| error.note(Declined::OnlySweepIsKept.to_string()))?;
        self.resources.log.used(Strategy::Sweep);
        Ok(())
    }

    /// For a search that another analysis makes unasked, of a game that its seeds decide. There is no answer if it
    /// cannot be solved and a sweep is not `cheap`.
    pub(crate) fn solve_or_sweep(&self, is_cheap: bool) -> Result<Option<Found>, Diagnostic> {
        if let Ok(found) = self.try_solving()? {
            return Ok(Some(found));
        }
        if !is_cheap {
            self.resources.log.declined(Strategy::Sweep, Declined::TooManySeeds(self.bits()));
            return Ok(None);
        }
        self.resources.log.used(Strategy::Sweep);
        Ok(self.sweep_all()?.ok())
    }

    /// The same for one of many guesses, of which few will match. It solves if that takes at most the work of sweeping
    /// 2^`bits` classes, or sweeps if they are no more. Only the matches are given, and perhaps not all. With none, there is no answer unless that is a proof.
    pub(crate) fn first_matches(mut self, bits: f64) -> Option<Vec<Seeds>> {
        self.limit_solving(bits);
        let mut tally = self.blank();
        if self.bits() > bits {
            return self.solved_seeds();
        }
        _ = self.advance(&mut tally, 0..self.classes(), None, |_| ControlFlow::Continue(()));
        Some(tally.first.iter().map(|&(_, class)| self.space.seeds(class)).collect())
    }

    /// The answer by one solver, even where a sweep would be sooner done.
    pub fn solve_by(&self, solver: Solver) -> Result<Option<Found>, Diagnostic> {
        unless_given_up(self.solve(Effort::Only(solver)))
    }

    fn try_solving(&self) -> Result<Result<Found, Declined>, Diagnostic> {
        let reason = match self.solve(Effort::IfQuicker) {
            Ok(found) => {
                self.resources.log.used(Strategy::Solve);
                return Ok(Ok(found));
            }
            Err(Abort::Error(error)) => return Err(error),
            Err(Abort::Declined(reason)) => reason,
            Err(Abort::Cancelled) => Declined::Work,
        };
        self.resources.log.declined(Strategy::Solve, reason.clone());
        Ok(Err(reason))
    }

    /// The states for a recording from anywhere. If there is only one game, the positions in it that are `near` one
    /// come first.
    pub fn anywhere(&self, near: Option<u64>) -> Result<Found, Diagnostic> {
        let Question { model, play, goal, .. } = self.question;
        let machine = Machine::new(model, model.lower(play, Dice::Real)?);
        let found = match machine {
            Ok(machine) if self.classes() == 1 => {
                self.resources.log.used(Strategy::Scan);
                self.scan(&machine, near)?
            }
            Err(error) if near.is_some() => return Err(error),
            Ok(_) if near.is_some() => {
                let error = Diagnostic::new("positions are counted in one game that leaves nothing to chance");
                return Err(error.help(message!("give its seeds, as in {}", Setting::Seed.with(1))));
            }
            _ if goal.outputs > 0 => {
                let error = Diagnostic::new(message!(
                    "{} would do nothing here: it bounds the look through one game",
                    Setting::Outputs
                ));
                return Err(error.help(message!(
                    "give that game's seeds, as in {}, or leave out {}",
                    Setting::Seed.with(1),
                    Setting::Outputs
                )));
            }
            Ok(machine) => self.states_of_certain_game(&machine)?,
            Err(_) => self.states_of_uncertain_game(),
        };
        Ok(Found { is_anywhere: true, ..found })
    }

    fn states_of_certain_game(&self, machine: &Machine) -> Result<Found, Diagnostic> {
        let log = &self.resources.log;
        if self.classes() > MAX_EXPLORED_CLASSES {
            log.declined(Strategy::Trace, Declined::TooManySeeds(self.bits()));
        } else {
            let found = self.trace_from_every_state(MAX_EXPLORED_BYTES);
            let Some(Shortfall::TooManyStates(variables)) = found.shortfall else {
                log.used(Strategy::Trace);
                return Ok(found);
            };
            log.declined(Strategy::Trace, Declined::TooManyStates(variables));
        }
        self.sweep_states(machine)
    }

    fn states_of_uncertain_game(&self) -> Found {
        let log = &self.resources.log;
        log.declined(Strategy::SweepStates, Declined::Uncertain);
        if self.classes() > MAX_EXPLORED_UNCERTAIN_CLASSES {
            log.declined(Strategy::Trace, Declined::TooManySeeds(self.bits()));
            return Found::short(Method::Traced, Shortfall::Wide(self.bits()));
        }
        log.used(Strategy::Trace);
        self.trace_from_every_state(usize::MAX)
    }
}
