//! `gap any`: the loop that `tick` leads a state into.
//!
//! A short loop is walked, and its states are kept. On a long one, the linear part of the state can `jump`.

mod jump;
mod lander;

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
pub(crate) use lander::Lander;
use luck_engine::{Failure, Interpreter, Monitor, Pause};
use luck_lang::ir::{BlockId, Exit, Operand, Program};
use luck_lang::passes::LiveBits;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::state::Layout;
use super::strategy::{Abort, Declined};

/// The most states on all loops and the ways into them.
const MAX_STATES: usize = 1 << 20;
/// The most bytes that they may take.
const MAX_BYTES: usize = 64 << 20;

/// A place where the game waits.
#[derive(Debug)]
pub(crate) struct Wait {
    tick: BlockId,
    /// The event that follows.
    pub next: BlockId,
    /// The live registers that the tick uses.
    pub moving: Layout,
    /// Those that it does not.
    pub still: Layout,
}

/// A loop: where it is, and the numbers of its states.
#[derive(Clone, Debug)]
pub(crate) struct Orbit {
    pub wait: Arc<Wait>,
    pub states: Range<usize>,
}

/// Where a state is, in relation to its loop.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Phase {
    /// The number of the loop.
    pub orbit: usize,
    /// Whether the state is on the way into the loop, and not on it.
    pub is_lead_in: bool,
    /// The state of the loop that is in step with it: after enough ticks, the two are the same.
    in_step_with: usize,
}

/// The loops that have been walked so far.
#[derive(Clone, Debug)]
pub(crate) struct Orbits<'p> {
    program: &'p Program,
    live: &'p LiveBits,
    waits: FxHashMap<BlockId, Arc<Wait>>,
    /// Each state, after the number of its block, with its place on the way round.
    states: IndexMap<Box<[u8]>, Phase, FxBuildHasher>,
    orbits: Vec<Orbit>,
    bytes: usize,
    key: Vec<u8>,
    /// Once a walk has failed, no other is tried.
    error: Option<Abort<Box<Failure>>>,
}

/// The bytes of a key that number its block.
const PREFIX: usize = size_of::<u32>();

impl<'p> Orbits<'p> {
    pub fn new(program: &'p Program, live: &'p LiveBits) -> Self {
        Self {
            program,
            live,
            waits: FxHashMap::default(),
            states: IndexMap::default(),
            orbits: Vec::new(),
            bytes: 0,
            key: Vec::new(),
            error: None,
        }
    }

    pub fn get(&self, number: usize) -> &Orbit {
        &self.orbits[number]
    }

    /// Puts a waiting game on one state of a loop.
    pub fn land(&self, game: &mut Interpreter, wait: &Wait, state: usize) {
        wait.moving.load(game, self.state(state));
    }

    /// The moving part of a state of a loop.
    pub fn state(&self, number: usize) -> &[u8] {
        &self.states.get_index(number).expect("a state of a loop").0[PREFIX..]
    }

    /// The loop of a waiting game.
    pub fn find(&mut self, game: &Interpreter<'p>, monitor: &Monitor) -> Result<Phase, Abort<Box<Failure>>> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        self.make_key(game);
        if let Some(&phase) = self.states.get(&self.key[..]) {
            return Ok(phase);
        }
        let known = self.states.len();
        self.walk(&mut game.clone(), monitor).inspect_err(|error| {
            self.states.truncate(known);
            self.states.shrink_to_fit();
            self.error = Some(error.clone());
        })
    }

    /// The wait at the end of a block.
    pub fn wait(&mut self, block: BlockId) -> Arc<Wait> {
        Arc::clone(self.waits.entry(block).or_insert_with(|| Arc::new(Wait::of(self.program, self.live, block))))
    }

    fn make_key(&mut self, game: &Interpreter) -> &Arc<Wait> {
        let block = game.block();
        let wait = self.waits.entry(block).or_insert_with(|| Arc::new(Wait::of(self.program, self.live, block)));
        self.key.clear();
        self.key.extend((block.0 as u32).to_le_bytes());
        wait.moving.save(game, &mut self.key);
        wait
    }

    fn walk(&mut self, game: &mut Interpreter<'p>, monitor: &Monitor) -> Result<Phase, Abort<Box<Failure>>> {
        let first = self.states.len();
        // The state at which the walk meets one that has been seen, and the end of the lead-in before it.
        let (mut phase, lead_in_end) = loop {
            let wait = Arc::clone(self.make_key(game));
            match self.states.get_full(&self.key[..]) {
                Some((index, _, &phase)) if index < first => break (phase, self.states.len()),
                Some((index, ..)) => {
                    let orbit = self.orbits.len();
                    self.orbits.push(Orbit { wait, states: index..self.states.len() });
                    for state in index..self.states.len() {
                        self.states[state] = Phase { orbit, is_lead_in: false, in_step_with: state };
                    }
                    break (self.states[index], index);
                }
                None if self.states.len() >= MAX_STATES || self.bytes >= MAX_BYTES => return Err(Declined::Tick.into()),
                None => self.states.insert(self.key[..].into(), Phase::default()),
            };
            self.bytes += self.key.len();
            game.restart_at(wait.tick);
            loop {
                monitor.check()?;
                match game.resume() {
                    Pause::Wait { .. } => break,
                    Pause::Busy => {}
                    Pause::Fault(failure) => return Err(Abort::Error(failure)),
                    // The tick draws, emits or ends the game.
                    _ => return Err(Declined::Tick.into()),
                }
            }
        };
        let round = self.orbits[phase.orbit].states.clone();
        for state in (first..lead_in_end).rev() {
            let after = if phase.in_step_with == round.start { round.end } else { phase.in_step_with };
            phase = Phase { orbit: phase.orbit, is_lead_in: true, in_step_with: after - 1 };
            self.states[state] = phase;
        }
        Ok(self.states[first])
    }
}

impl Wait {
    pub fn of(program: &Program, live: &LiveBits, block: BlockId) -> Self {
        let Exit::Wait { tick, next } = program[block].exit else { unreachable!("the game is waiting") };
        let mut seen = FxHashSet::from_iter([tick]);
        let mut ahead = vec![tick];
        let mut used = FxHashSet::default();
        while let Some(id) = ahead.pop() {
            let exit = &program[id].exit;
            used.extend(program[id].insts.iter().flat_map(|inst| inst.writes().chain(inst.reads())).map(Operand::Reg));
            used.extend(exit.operands());
            // Unrolling may have left a second copy of the wait, of which only the tick counts.
            let targets = exit.targets().take(if let Exit::Wait { .. } = exit { 1 } else { 2 });
            ahead.extend(targets.filter(|&target| seen.insert(target)));
        }
        let (moving, still) =
            Layout::at_exit(program, live, block).0.into_iter().partition(|&(reg, _)| used.contains(&reg.into()));
        Self { tick, next, moving: Layout(moving), still: Layout(still) }
    }
}
