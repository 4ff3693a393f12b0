//! The positions at which one game shows a recording.
//!
//! The game is played in stretches, side by side, as a mask of the most telling sights that each output fits. `bitap`
//! finds the likely positions in those, and the nearest of them are played again on the interpreter.

use std::ops::Range;

use luck_engine::{BatchError, Interpreter, Pause};
use luck_lang::{Diagnostic, Int, Sight, Type};

use super::bitap::{Bitap, Hit};
use super::ending::{Ending, Transcript};
use super::{Found, Method, Question, Search, Shortfall};
use crate::game::Abort;
use crate::game::batch::{BatchGame, Encoding, Opening, Until};
use crate::game::machine::Machine;
use crate::game::sights::mask;
use crate::game::snapshots::{Snapshot, Snapshots};
use crate::tuning::find::{MAX_SCANNED_EVENTS, MAX_SCANNED_LINEAR_EVENTS, MAX_SCANNED_UNBOUNDED_EVENTS};
use crate::{Output, cycle};

/// The events of a stretch.
const STRIDE: u32 = 1024;
/// The stretches that are played together.
const STRETCHES_PER_BATCH: u64 = 512;
/// The positions beyond the limit that are played again, since the rest of the recording may rule some out.
const SPARE_HITS: usize = 1024;
/// The most bits that one sight is taken to tell.
const MAX_SIGHT_BITS: f64 = 8.0;

/// A scan of one game.
struct Scan<'s> {
    search: &'s Search<'s>,
    machine: &'s Machine,
    /// The position that is wanted most, counted from 1, or 0.
    near: u64,
    /// The part of the recording that is scanned for.
    window: Range<usize>,
    bitap: Bitap,
    /// The outputs before the first event.
    opening: Vec<Output>,
    /// The state at the start of each stretch.
    states: Vec<Snapshot>,
    /// The outputs before each stretch that has been read.
    firsts: Vec<u64>,
    /// The outputs within which a match has to begin, once that is known.
    horizon: Option<u64>,
    /// Whether those are all that the game has before it repeats or ends.
    is_whole_game: bool,
}

/// The first of the windows of a recording that tell the most.
fn telling_window(recording: &[Sight], output: &Type) -> Range<usize> {
    let bits: Vec<_> = recording.iter().map(|sight| sight.bits(output).min(MAX_SIGHT_BITS) as u32).collect();
    let length = bits.len().min(Bitap::MAX_LENGTH);
    let starts = (0..=bits.len() - length).rev();
    let start = starts.max_by_key(|&start| bits[start..start + length].iter().sum::<u32>()).unwrap_or(0);
    start..start + length
}

/// The outputs of some `events` from a state.
fn outputs_within(machine: &Machine, slots: &[Int], mut events: u64) -> u64 {
    let mut game = machine.game_at(slots);
    let mut outputs = 0;
    while events > 0 {
        match game.resume() {
            Pause::Output => outputs += 1,
            Pause::Rest => events -= 1,
            Pause::Busy => {}
            _ => break,
        }
    }
    outputs
}

impl Search<'_> {
    /// Scans the game of the first seed.
    pub(super) fn scan(&self, machine: &Machine, near: Option<u64>) -> Result<Found, Diagnostic> {
        let Question { model, goal, limit, .. } = self.question;
        let (opening, start) = match self.play_opening(machine) {
            Ok(opened) => opened,
            Err(Abort::Error(error)) => return Err(error),
            Err(_) => {
                return Ok(Found::short(Method::Scan { outputs: 0, is_whole_game: false }, Shortfall::Unfinished));
            }
        };
        let near = near.unwrap_or(0);
        let window = telling_window(goal.recording, &model.output);
        let wanted_end = near.saturating_sub(1) + window.end as u64;
        let mut scan = Scan {
            search: self,
            machine,
            near,
            bitap: Bitap::new(window.len(), goal.errors, wanted_end, limit + SPARE_HITS),
            window,
            opening,
            states: vec![machine.packing.encode(&start).into()],
            firsts: Vec::new(),
            horizon: (goal.outputs > 0).then_some(goal.outputs.into()),
            is_whole_game: false,
        };
        let shortfall = match scan.read_game(&start) {
            Ok(()) => None,
            Err(BatchError::Cancelled) => Some(Shortfall::Unfinished),
            Err(BatchError::Fault { failure, .. }) => return Err(self.space.seeds(0).blame(model, &failure)),
        };
        Ok(scan.conclude(shortfall))
    }

    /// The outputs before the first event, and the slots then.
    fn play_opening(&self, machine: &Machine) -> Result<(Vec<Output>, Vec<Int>), Abort> {
        let seeds = self.space.seeds(0);
        let mut game = Interpreter::new(&machine.game);
        let mut outputs = Vec::new();
        game.start(seeds.cells());
        loop {
            match game.resume() {
                Pause::Output => outputs.push(game.output().to_vec()),
                Pause::Rest => return Ok((outputs, machine.read(&game))),
                Pause::Fault(failure) => return Err(seeds.blame(self.question.model, &failure).into()),
                Pause::Busy => self.resources.monitor.check()?,
                _ => return Err(Diagnostic::new("this game is over before its first event").into()),
            }
        }
    }

    /// The events after which the game has repeated itself or ended, if that is known.
    fn events_in_game(&self) -> Option<u64> {
        let Question { model, play, .. } = self.question;
        let question = cycle::Question { model, play, alone: None, max_steps: None, limit: 1 };
        let survey = cycle::journey(question, &[], &[], None, self.resources).ok()?.survey;
        if survey.shortfall.is_some() {
            return None;
        }
        Some(match survey.loops.first().zip(survey.lead_ins.keys().next()) {
            Some((found, &lead_in)) => u64::try_from(&found.length).unwrap_or(u64::MAX).saturating_add(lead_in),
            None => survey.ends.most_steps,
        })
    }
}

impl Scan<'_> {
    /// Reads up to the horizon, and beyond it only to finish the matches that have begun.
    fn read_game(&mut self, start: &[Int]) -> Result<(), BatchError> {
        let Search { question, resources, .. } = self.search;
        let sights = &question.goal.recording[self.window.clone()];
        let fitting =
            |output: &Output| sights.iter().rfold(0, |mask, sight| mask << 1 | u32::from(sight.allows(output)));
        self.bitap.read(self.opening.iter().map(fitting));

        let snapshots = Snapshots::new(self.machine, start, STRIDE, resources);
        let game_events = self.search.events_in_game();
        let max_events = match game_events {
            _ if snapshots.is_linear() => MAX_SCANNED_LINEAR_EVENTS,
            Some(_) => MAX_SCANNED_EVENTS,
            None => MAX_SCANNED_UNBOUNDED_EVENTS,
        };
        let ranges = Vec::from_iter(question.model.output.ranges());
        let encoding = Encoding { words: 1, encode: &|code, cells| vec![mask(code, cells, &ranges, sights)] };
        let opening = Opening::resumed(self.machine, vec![self.states[0].to_vec()]);
        let batch_game = BatchGame::with_encoding(opening, encoding, Until::Events, resources);
        let mut runner = batch_game.runner(&resources.monitor);

        let mut events_at_last_output = 0;
        while self.firsts.len() < self.states.len() {
            let first = self.firsts.len();
            let events_before = first as u64 * u64::from(STRIDE);
            let stretches = match game_events.and_then(|all| all.checked_sub(events_before)) {
                Some(left) => (left / u64::from(STRIDE)).min(STRETCHES_PER_BATCH) + 1,
                None => STRETCHES_PER_BATCH,
            };
            snapshots.extend(&mut self.states, stretches as usize, &resources.monitor)?;
            for state in self.states[first..].iter().take(stretches as usize) {
                runner.add(state, STRIDE, 0);
            }
            for (masks, events) in runner.play()?.iter().zip((events_before..).step_by(STRIDE as usize)) {
                self.firsts.push(self.bitap.position);
                self.update_horizon(events, game_events, max_events);
                let end = self.horizon.map_or(u64::MAX, |horizon| horizon + (self.window.end - 1) as u64);
                let left = usize::try_from(end.saturating_sub(self.bitap.position)).unwrap_or(usize::MAX);
                self.bitap.read(masks.iter().copied().take(left));
                if !masks.is_empty() {
                    events_at_last_output = events;
                }
                let is_silent_for_good =
                    self.is_whole_game && events - events_at_last_output > game_events.unwrap_or(0);
                if self.bitap.position >= end || is_silent_for_good {
                    return Ok(());
                }
            }
            let expected_events = game_events.unwrap_or(max_events).min(max_events).max(self.bitap.near);
            resources.monitor.report(events_before as f64 / expected_events as f64);
        }
        self.is_whole_game = true;
        Ok(())
    }

    /// Before the stretch that starts after some `events`: sets the horizon to a whole game beyond `near` if that
    /// ends in it, or to here if the game is too long.
    fn update_horizon(&mut self, events: u64, game_events: Option<u64>, max_events: u64) {
        let position = self.bitap.position;
        match game_events.and_then(|all| all.checked_sub(events)) {
            Some(left) if left <= STRIDE.into() && !self.is_whole_game => {
                let slots = self.machine.packing.decode(&self.states[self.firsts.len() - 1]);
                let game_outputs = position + outputs_within(self.machine, &slots, left);
                let horizon = *self.horizon.get_or_insert(game_outputs + self.near);
                self.is_whole_game = game_outputs <= horizon;
            }
            _ if self.horizon.is_none() && events >= max_events && position > self.bitap.near + max_events / 16 => {
                self.horizon = Some(position);
            }
            _ => {}
        }
    }

    /// Holds the whole recording to the game around a hit.
    fn replay(&self, hit: &Hit) -> Vec<Ending> {
        let Question { goal, predict, .. } = self.search.question;
        let errors = u64::from(goal.errors);
        let usual_start = hit.end.saturating_sub(self.window.end as u64);
        let starts = usual_start.saturating_sub(errors)..=usual_start + errors;
        let stretch = self.firsts.partition_point(|first| first <= starts.start()).saturating_sub(1);
        // The first stretch is replayed with the outputs before it.
        let skipped = if stretch == 0 { 0 } else { self.firsts[stretch] };
        let shown = if stretch == 0 { self.opening.clone() } else { Vec::new() };
        let length = (usual_start - skipped + 2 * errors) as usize + goal.recording.len() + predict;
        let slots = self.machine.packing.decode(&self.states[stretch]);
        let transcript = Transcript::play(self.machine, &slots, shown, length, &self.search.resources.monitor);
        let mut endings = Vec::new();
        for start in starts {
            for ending in transcript.endings((start - skipped) as usize, goal.recording, goal.errors, predict) {
                endings.push(Ending { position: Some(start), ..ending });
            }
        }
        endings
    }

    fn conclude(mut self, mut shortfall: Option<Shortfall>) -> Found {
        let goal = self.search.question.goal;
        let hits = self.bitap.best().to_vec();
        let mut endings: Vec<_> = hits.iter().flat_map(|hit| self.replay(hit)).collect();
        endings.sort_by_key(|ending| ending.position.map(|first| ((first + 1).abs_diff(self.near), first)));
        // Hits that were not replayed can be counted only if each is sure to be a match.
        let has_more_hits = self.bitap.count > hits.len() as u64;
        if has_more_hits && (goal.errors > 0 || self.window.len() < goal.recording.len()) {
            shortfall.get_or_insert(Shortfall::Crowded(None));
        }
        let outputs = self.horizon.unwrap_or(u64::MAX).min(self.bitap.position);
        let found = Found {
            method: Method::Scan { outputs, is_whole_game: self.is_whole_game },
            distinct: if has_more_hits && shortfall.is_none() { self.bitap.count.into() } else { 0 },
            shortfall,
            bits: (outputs as f64).log2(),
            ..Found::default()
        };
        self.search.with_endings(found, self.machine, endings)
    }
}
