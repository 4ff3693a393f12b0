//! Plays a sweep on lanes.

use std::ops::{Range, RangeInclusive};

use luck_lang::limits::LAPS;

use super::queues::Queues;
use super::{Lanes, Page};
use crate::kernel::{ACCEPTED, ENTRY, FAULTED, UNCERTAIN};
use crate::sweep::{Outcome, ScalarSweeper};
use crate::{Stopped, Swept};

/// Games that start at a time. The queues are drained in between, which keeps their pages few.
const GAMES_PER_START: usize = 4096;
/// Kernel runs without a new game before the interpreter is first asked whether some game never ends. Each time that
/// the game does end, the wait grows fourfold, so the checks cost a bounded share.
const FIRST_MAX_IDLE_RUNS: u64 = 1 << 12;

#[derive(Debug)]
pub(crate) struct SweepScheduler<'s> {
    lanes: &'s Lanes,
    queues: Queues<'s>,
    /// The high word of the indices in play.
    high: u64,
    /// Kernel runs since the queues were last empty, which bound the laps of any lane.
    runs: u64,
    /// Kernel runs since games were last started.
    idle_runs: u64,
    max_idle_runs: u64,
    /// For a prefilter: whether some game may have been more than rejected.
    has_noticed: bool,
}

impl<'s> SweepScheduler<'s> {
    pub fn new(lanes: &'s Lanes) -> Self {
        let queues = Queues::new(lanes);
        Self { lanes, queues, high: 0, runs: 0, idle_runs: 0, max_idle_runs: FIRST_MAX_IDLE_RUNS, has_noticed: false }
    }

    /// For a prefilter: whether every game is rejected. If so, their progress is in the swept.
    pub fn rejects_all(
        &mut self,
        indices: RangeInclusive<u64>,
        scalar: &mut ScalarSweeper,
        swept: &mut Swept,
    ) -> Result<bool, Stopped> {
        self.sweep(indices, scalar, swept)?;
        Ok(!std::mem::take(&mut self.has_noticed))
    }

    pub fn sweep(
        &mut self,
        indices: RangeInclusive<u64>,
        scalar: &mut ScalarSweeper,
        swept: &mut Swept,
    ) -> Result<(), Stopped> {
        let (mut first, last) = indices.into_inner();
        // Games that are in play together have different places in the banks, and the same high word.
        loop {
            let end = last.min(first | (self.lanes.plan.memory.max_games as u64 - 1));
            self.play(first..=end, scalar, swept)?;
            if end == last || swept.undecided.is_some() {
                swept.furthest = swept.furthest.max(self.queues.workspace.furthest);
                return Ok(());
            }
            first = end + 1;
        }
    }

    fn play(
        &mut self,
        indices: RangeInclusive<u64>,
        scalar: &mut ScalarSweeper,
        swept: &mut Swept,
    ) -> Result<(), Stopped> {
        let last = *indices.end();
        self.high = last >> 32 << 32;
        self.runs = 0;
        for first in indices.step_by(GAMES_PER_START).take_while(|_| scalar.monitor.check().is_ok()) {
            if self.has_noticed {
                break;
            }
            self.idle_runs = 0;
            self.run(ENTRY, &Page::default(), 0..(last - first).min(GAMES_PER_START as u64 - 1) as usize + 1, first);
            self.drain(scalar, swept)?;
        }
        while self.queues.close_next() {
            self.drain(scalar, swept)?;
        }
        scalar.monitor.check()
    }

    /// Runs the pages that are ready.
    fn drain(&mut self, scalar: &mut ScalarSweeper, swept: &mut Swept) -> Result<(), Stopped> {
        while let Some((kernel, page)) = self.queues.ready.pop() {
            match kernel {
                _ if self.lanes.plan.is_prefilter && (kernel < ENTRY || self.has_noticed) => self.has_noticed = true,
                ACCEPTED => swept.accepted.extend(indices(self.high, &page)),
                FAULTED if !self.lanes.plan.replays_faults => swept.faulted.extend(indices(self.high, &page)),
                FAULTED | UNCERTAIN => scalar.sweep(indices(self.high, &page), swept)?,
                _ => self.run(kernel, &page, 0..page.len, 0),
            }
            self.queues.recycle(page);
            scalar.monitor.check()?;
            if self.idle_runs > self.max_idle_runs || (self.runs + 1) * self.lanes.plan.laps >= LAPS {
                self.check_for_endless_games(scalar, swept)?;
            }
        }
        Ok(())
    }

    fn run(&mut self, kernel: usize, page: &Page, lanes: Range<usize>, first_index: u64) {
        self.runs += 1;
        self.idle_runs += 1;
        self.queues.run(kernel, page, lanes, first_index);
    }

    /// Lanes do not count laps. So when games go on for long, the interpreter is asked about one of
    /// them. If it fails, or if any may be near the limit, the interpreter takes them all over.
    fn check_for_endless_games(&mut self, scalar: &mut ScalarSweeper, swept: &mut Swept) -> Result<(), Stopped> {
        if self.lanes.plan.is_prefilter {
            self.has_noticed = true;
            self.runs = 0;
            self.idle_runs = 0;
            return Ok(());
        }
        let in_play: Vec<_> = self.queues.in_play().flat_map(|page| indices(self.high, page)).collect();
        self.idle_runs = 0;
        if let Some(&index) = in_play.first()
            && (self.runs + 1) * self.lanes.plan.laps < LAPS
            && !matches!(scalar.outcome(index)?, Outcome::Fault(_))
        {
            self.max_idle_runs *= 4;
            return Ok(());
        }
        self.queues.abandon();
        self.runs = 0;
        scalar.sweep(in_play, swept)
    }
}

fn indices(high: u64, page: &Page) -> impl Iterator<Item = u64> {
    page.game_indices().iter().map(move |&low| high | u64::from(low))
}
