//! Runs one program for every value of an index.

use std::ops::RangeInclusive;

use luck_lang::ir::Program;
use luck_lang::{Int, passes};

use crate::kernel::{self, Plan, Profile, Start};
use crate::lanes::{Lanes, SweepScheduler};
use crate::{Engine, Failure, Interpreter, Monitor, Pause, Stopped};

/// Games that may time out on one thread before the rest are given up. Each takes seconds.
const MAX_TIMEOUTS: usize = 2;
/// The games that the prefilter looks at together, and that are played again if it notices one of them.
const PREFILTER_GAMES: u64 = 1 << 17;
/// The credit that the prefilter loses for a stretch that holds a match, against 1 gained for one that holds none. So
/// it runs only while under one stretch in nine has to be played twice.
const PREFILTER_PENALTY: i32 = 8;
/// The bound on that credit either way, so that it soon follows a change in the rate of matches.
const MAX_PREFILTER_CREDIT: i32 = 32;

/// The operations of a game from which a cascade is tried. It would save a shorter game less than it takes to make.
const MIN_CASCADE_OPERATIONS: f64 = 200.0;
/// The most work that a cascade may do, as a share of its program's.
const MAX_CASCADE_WORK: f64 = 0.8;
/// The most games that it may leave to the interpreter, which is up to a hundred times as slow as lanes with banks.
const MAX_UNDECIDED_SHARE: f64 = 0.01;

/// How one game of a sweep ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It matched.
    Accept,
    /// It did not.
    Reject,
    /// It met a run-time error first.
    Fault(Box<Failure>),
    /// It needs a draw, or else it waits for `gap any`.
    Uncertain,
}

/// What a part of a sweep found. The lists are in no order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Swept {
    /// The indices that matched.
    pub accepted: Vec<u64>,
    /// The indices that met a run-time error.
    pub faulted: Vec<u64>,
    /// No game of the whole sweep is known to reach further than this, and none of this part does.
    pub furthest: u32,
    /// One of the faulted indices, if any, whose game only hit the limit on laps.
    pub timeout: Option<u64>,
    /// An index that is uncertain, or that timed out once too often. It ends the part early.
    pub undecided: Option<u64>,
}

/// A program that is ready to be swept. Its one input is the index, of at most 64 bits, and it emits nothing.
#[derive(Debug)]
pub struct Sweep {
    program: Program,
    lanes: Option<Lanes>,
    /// Faster lanes, which can only tell whether all of some games are rejected.
    prefilter: Option<Lanes>,
    /// How far the games of the profile got.
    furthest: u32,
}

impl Sweep {
    /// Compiles a program for an engine, or for the interpreter if that engine declines it.
    pub fn new(program: Program, engine: Engine) -> Self {
        if engine == Engine::Interpreter {
            return Self { program, lanes: None, prefilter: None, furthest: 0 };
        }
        let profile = Profile::of_indices(&program);
        let furthest = profile.furthest;
        if let Some(plan) = cascade_plan(&program, &profile) {
            return Self { program, lanes: Some(Lanes::new(plan, engine)), prefilter: None, furthest };
        }
        let plan = kernel::plan(&program, &profile, Start::Index);
        let prefilter = plan.as_ref().and_then(Plan::prefilter).map(|plan| Lanes::new(plan, engine));
        let lanes = plan.map(|plan| Lanes::new(plan, engine));
        Self { program, lanes, prefilter, furthest }
    }

    /// The engine that runs it.
    pub fn engine(&self) -> Engine {
        self.lanes.as_ref().map_or(Engine::Interpreter, |lanes| lanes.engine)
    }

    /// The fewest games that it runs well on, however slow they are.
    pub fn min_chunk(&self) -> u128 {
        if self.lanes.is_some() { 512 } else { 4 }
    }

    /// The working memory of one thread.
    pub fn sweeper<'s>(&'s self, monitor: &'s Monitor) -> Sweeper<'s> {
        let scalar = ScalarSweeper { interpreter: Interpreter::new(&self.program), monitor, timeouts: 0, latest: None };
        let scheduler = self.lanes.as_ref().map(SweepScheduler::new);
        let prefilter = self.prefilter.as_ref().map(SweepScheduler::new);
        Sweeper { scalar, scheduler, prefilter, credit: 0, furthest: self.furthest }
    }
}

/// The kernels of a [`passes::cascade`], for a program whose games do much work that their first outputs do not need.
fn cascade_plan(program: &Program, profile: &Profile) -> Option<Plan> {
    let operations = profile.operations_per_game(program);
    if operations < MIN_CASCADE_OPERATIONS {
        return None;
    }
    let cascade = passes::cascade(program, &|block| profile.chance(program, block))?;
    let mut its_profile = Profile::of_indices(&cascade);
    its_profile.furthest = profile.furthest;
    let pays = its_profile.fault_share <= MAX_UNDECIDED_SHARE
        && its_profile.operations_per_game(&cascade) <= MAX_CASCADE_WORK * operations;
    if !pays {
        return None;
    }
    Some(Plan { replays_faults: true, ..kernel::plan(&cascade, &its_profile, Start::Index)? })
}

/// Sweeps on one thread.
#[derive(Debug)]
pub struct Sweeper<'s> {
    scalar: ScalarSweeper<'s>,
    scheduler: Option<SweepScheduler<'s>>,
    prefilter: Option<SweepScheduler<'s>>,
    /// The prefilter runs unless this is negative. See [`PREFILTER_PENALTY`].
    credit: i32,
    furthest: u32,
}

impl Sweeper<'_> {
    /// Plays the game of each index. After an early end, the sweeper is of no more use.
    pub fn sweep(&mut self, indices: RangeInclusive<u64>) -> Result<Swept, Stopped> {
        let mut swept = Swept { furthest: self.furthest, ..Swept::default() };
        for first in indices.clone().step_by(PREFILTER_GAMES as usize) {
            let stretch = first..=first.saturating_add(PREFILTER_GAMES - 1).min(*indices.end());
            let all_rejected = match &mut self.prefilter {
                Some(prefilter) if self.credit >= 0 => {
                    Some(prefilter.rejects_all(stretch.clone(), &mut self.scalar, &mut swept)?)
                }
                _ => None,
            };
            let before = swept.accepted.len() + swept.faulted.len();
            if all_rejected != Some(true) && swept.undecided.is_none() {
                match &mut self.scheduler {
                    Some(scheduler) => scheduler.sweep(stretch, &mut self.scalar, &mut swept)?,
                    None => self.scalar.sweep(stretch, &mut swept)?,
                }
            }
            let has_match = all_rejected == Some(false) || swept.accepted.len() + swept.faulted.len() > before;
            self.credit += if has_match { -PREFILTER_PENALTY } else { 1 };
            self.credit = self.credit.clamp(-MAX_PREFILTER_CREDIT, MAX_PREFILTER_CREDIT);
        }
        Ok(swept)
    }
}

/// Sweeps on the interpreter: all games if there are no lanes, and else those that the lanes hand back.
#[derive(Debug)]
pub(crate) struct ScalarSweeper<'s> {
    interpreter: Interpreter<'s>,
    pub monitor: &'s Monitor,
    timeouts: usize,
    /// The latest outcome. One that took seconds is often asked for twice.
    latest: Option<(u64, Outcome)>,
}

impl ScalarSweeper<'_> {
    pub fn outcome(&mut self, index: u64) -> Result<Outcome, Stopped> {
        let outcome = match self.latest.take() {
            Some((latest, outcome)) if latest == index => outcome,
            _ => self.play(index)?,
        };
        self.latest = Some((index, outcome.clone()));
        Ok(outcome)
    }

    fn play(&mut self, index: u64) -> Result<Outcome, Stopped> {
        self.interpreter.start([Int::from(index)]);
        loop {
            self.monitor.check()?;
            return Ok(match self.interpreter.resume() {
                Pause::Output | Pause::Rest | Pause::Busy => continue,
                Pause::Accept => Outcome::Accept,
                Pause::Stop => Outcome::Reject,
                Pause::Fault(failure) => Outcome::Fault(failure),
                Pause::Draw(_) | Pause::Wait { .. } => Outcome::Uncertain,
            });
        }
    }

    /// Adds the outcomes of some indices to the swept.
    pub fn sweep(&mut self, indices: impl IntoIterator<Item = u64>, swept: &mut Swept) -> Result<(), Stopped> {
        for index in indices {
            if swept.undecided.is_some() {
                break;
            }
            match self.outcome(index)? {
                Outcome::Accept => swept.accepted.push(index),
                Outcome::Reject => {}
                Outcome::Fault(failure) if !failure.is_timeout() || self.timeouts < MAX_TIMEOUTS => {
                    if failure.is_timeout() {
                        self.timeouts += 1;
                        swept.timeout = Some(index);
                    }
                    swept.faulted.push(index);
                }
                Outcome::Fault(_) | Outcome::Uncertain => swept.undecided = Some(index),
            }
            swept.furthest = swept.furthest.max(self.interpreter.reached());
        }
        Ok(())
    }
}
