//! Decides which kernel runs next.
//!
//! A kernel runs when its queue holds enough lanes, and new games start when none does. So a kernel
//! that one game in a million reaches still runs on full vectors, but for once at the end.

use std::ops::{Range, RangeInclusive};

use luck_lang::limits::LAPS;

use super::{Batch, Lanes, Page, WIDTH, Workspace};
use crate::kernel::{ACCEPTED, ENTRY, FAULTED, ORIGIN, UNCERTAIN};
use crate::sweep::{Judge, Verdict};
use crate::{Findings, Stopped};

/// Games that start at a time.
const FEED: usize = 4096;
/// Kernel runs without a new game before the first suspicion that some game never ends.
const PATIENCE: u64 = 1 << 12;

#[derive(Debug)]
pub(crate) struct Scheduler<'s> {
    lanes: &'s Lanes,
    workspace: Workspace,
    /// Pages that are worth running, with their kernels. The latest is the warmest.
    ready: Vec<(usize, Page)>,
    /// Empty pages, by their number of columns.
    spare: Vec<Vec<Page>>,
    /// The high word of the indices in play.
    high: u64,
    /// Kernel runs since the queues were last empty, and since games were last started.
    runs: u64,
    idle_runs: u64,
    patience: u64,
    /// For a blind plan: whether some game may have been more than rejected.
    has_noticed: bool,
}

impl<'s> Scheduler<'s> {
    pub fn new(lanes: &'s Lanes) -> Self {
        let (kernels, memory) = (&lanes.plan.kernels, lanes.plan.memory);
        let open = kernels.iter().map(|_| Page::default()).collect();
        let workspace = Workspace { open, memory: vec![0; memory.spare() + 1], ..Workspace::default() };
        let spare = (0..=kernels.iter().map(|kernel| kernel.columns).max().unwrap_or(0)).map(|_| Vec::new()).collect();
        Self {
            lanes,
            workspace,
            ready: Vec::new(),
            spare,
            high: 0,
            runs: 0,
            idle_runs: 0,
            patience: PATIENCE,
            has_noticed: false,
        }
    }

    /// For a blind plan: whether every game is rejected. If so, their progress is in the findings.
    pub fn rejects_all(
        &mut self,
        indices: RangeInclusive<u64>,
        judge: &mut Judge,
        findings: &mut Findings,
    ) -> Result<bool, Stopped> {
        self.sweep(indices, judge, findings)?;
        Ok(!std::mem::take(&mut self.has_noticed))
    }

    pub fn sweep(
        &mut self,
        indices: RangeInclusive<u64>,
        judge: &mut Judge,
        findings: &mut Findings,
    ) -> Result<(), Stopped> {
        let (mut first, last) = indices.into_inner();
        // Games that are in play together have different homes, and the same high word.
        loop {
            let end = last.min(first | (self.lanes.plan.memory.homes as u64 - 1));
            self.play(first..=end, judge, findings)?;
            if end == last || findings.undecided.is_some() {
                findings.furthest = findings.furthest.max(self.workspace.furthest);
                return Ok(());
            }
            first = end + 1;
        }
    }

    fn play(
        &mut self,
        indices: RangeInclusive<u64>,
        judge: &mut Judge,
        findings: &mut Findings,
    ) -> Result<(), Stopped> {
        let last = *indices.end();
        (self.high, self.runs) = (last >> 32 << 32, 0);
        for first in indices.step_by(FEED).take_while(|_| judge.monitor.check().is_ok()) {
            if self.has_noticed {
                break;
            }
            self.idle_runs = 0;
            self.run(ENTRY, &Page::default(), 0..(last - first).min(FEED as u64 - 1) as usize + 1, first);
            self.drain(judge, findings)?;
        }
        // The queues are emptied in program order, going back after each loop.
        let mut kernel = ENTRY;
        while let Some(page) = self.workspace.open.get(kernel) {
            if page.len == 0 {
                kernel += 1;
                continue;
            }
            self.close(kernel);
            kernel = self.drain(judge, findings)?.min(kernel);
        }
        (0..ENTRY).for_each(|end| self.close(end));
        self.drain(judge, findings)?;
        judge.monitor.check()
    }

    /// Runs the pages that are ready, and gives the first kernel that any of them leads to.
    fn drain(&mut self, judge: &mut Judge, findings: &mut Findings) -> Result<usize, Stopped> {
        let mut earliest = usize::MAX;
        while let Some((kernel, page)) = self.ready.pop() {
            match kernel {
                _ if self.lanes.plan.is_blind && (kernel < ENTRY || self.has_noticed) => self.has_noticed = true,
                ACCEPTED => findings.accepted.extend(self.indices(&page)),
                FAULTED => findings.faulted.extend(self.indices(&page)),
                UNCERTAIN => judge.settle(self.indices(&page), findings)?,
                _ => {
                    self.run(kernel, &page, 0..page.len, 0);
                    let targets = self.lanes.plan.kernels[kernel].exits.iter().map(|exit| exit.target);
                    earliest = targets.filter(|&target| target >= ENTRY).fold(earliest, usize::min);
                }
            }
            self.recycle(page);
            judge.monitor.check()?;
            if self.idle_runs > self.patience || (self.runs + 1) * self.lanes.plan.laps >= LAPS {
                self.suspect(judge, findings)?;
            }
        }
        Ok(earliest)
    }

    fn run(&mut self, kernel: usize, page: &Page, mut lanes: Range<usize>, first_index: u64) {
        let kernels = &self.lanes.plan.kernels;
        (self.runs, self.idle_runs) = (self.runs + 1, self.idle_runs + 1);
        while !lanes.is_empty() {
            let mut count = lanes.len();
            for exit in &kernels[kernel].exits {
                let (open, columns) = (&mut self.workspace.open[exit.target], kernels[exit.target].columns);
                if open.room() == 0 {
                    *open = self.spare[columns].pop().unwrap_or_else(|| Page::new(columns));
                }
                count = count.min(open.room() / WIDTH * WIDTH);
            }
            let batch = Batch { page, lanes: lanes.start..lanes.start + count, first_index };
            self.lanes.run(kernel, batch, &mut self.workspace);
            lanes.start += count;
            for exit in &kernels[kernel].exits {
                if self.workspace.open[exit.target].is_worth_running() {
                    self.close(exit.target);
                }
            }
        }
    }

    /// Makes a kernel's open page ready, if it holds any lane.
    fn close(&mut self, kernel: usize) {
        if self.workspace.open[kernel].len > 0 {
            self.ready.push((kernel, std::mem::take(&mut self.workspace.open[kernel])));
        }
    }

    fn recycle(&mut self, mut page: Page) {
        page.len = 0;
        self.spare[page.columns].push(page);
    }

    fn indices<'p>(&self, page: &'p Page) -> impl Iterator<Item = u64> + use<'p> {
        let high = self.high;
        page.column(ORIGIN)[..page.len].iter().map(move |&low| high | u64::from(low))
    }

    /// Lanes do not count laps. So when games go on for long, the interpreter is asked about one of
    /// them. If it fails, or if any may be near the limit, the interpreter takes them all over.
    fn suspect(&mut self, judge: &mut Judge, findings: &mut Findings) -> Result<(), Stopped> {
        if self.lanes.plan.is_blind {
            (self.has_noticed, self.runs, self.idle_runs) = (true, 0, 0);
            return Ok(());
        }
        (ENTRY..self.workspace.open.len()).for_each(|kernel| self.close(kernel));
        let in_play = self.ready.iter().filter(|(kernel, _)| *kernel >= ENTRY);
        let in_play: Vec<_> = in_play.flat_map(|(_, page)| self.indices(page)).collect();
        self.idle_runs = 0;
        if let Some(&index) = in_play.first()
            && (self.runs + 1) * self.lanes.plan.laps < LAPS
            && !matches!(judge.verdict(index)?, Verdict::Fault(_))
        {
            self.patience *= 4;
            return Ok(());
        }
        for (_, page) in self.ready.extract_if(.., |(kernel, _)| *kernel >= ENTRY).collect::<Vec<_>>() {
            self.recycle(page);
        }
        self.runs = 0;
        judge.settle(in_play, findings)
    }
}
