//! Expands a node of a walk: plays the game from there to the next node, making the call on the way.
//!
//! A node is named by bytes that mean the same on every thread: its kind, its block, and the live state there.

use std::ops::Range;

use indexmap::IndexMap;
use luck_engine::{Interpreter, Monitor, Pause};
use luck_lang::ir::{BlockId, Exit};
use luck_lang::{Int, Interval};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::call::{CallRunner, CallStatus, Case, INSTRUCTION_WORK, Purpose};
use super::harness::Harness;
use crate::game::Abort;
use crate::game::orbit::{Orbits, Phase};
use crate::game::state::{Layout, push, take};

/// The work of a stretch beside its instructions.
pub(super) const STRETCH_WORK: u64 = 150;

/// What a game does next at a node.
#[derive(Clone, Debug)]
pub(super) enum NodeKind {
    /// Takes its seeds.
    Start,
    /// Draws, at the end of a block.
    Draw(BlockId),
    /// Lands on its loop, at the end of a block. The bytes are the moving part of the least state of that loop.
    Wait(BlockId, Box<[u8]>),
    /// Ends its wait or lets one more tick pass, at the end of a block, before the tick has reached its loop.
    LeadIn(BlockId),
    /// Goes on in a block.
    Rest(BlockId),
    /// Makes a call, or draws a noise for one that is under way, and then goes on in a block.
    Call(BlockId, Box<Case>, Option<usize>),
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub kind: NodeKind,
    state: Box<[u8]>,
    /// The ways on, which are all as likely. There may be more if it is `u64::MAX`.
    pub faces: u64,
}

impl Node {
    pub fn start(harness: &Harness) -> Self {
        Self {
            kind: NodeKind::Start,
            state: Box::default(),
            faces: harness.domains.count().try_into().unwrap_or(u64::MAX),
        }
    }
}

/// Where some faces lead.
pub(super) struct Edge {
    /// The outputs of the call that ends on the way, if one does.
    pub outputs: Option<Vec<Int>>,
    /// The name of the node, and the node. With none, the game is over.
    pub to: Option<(Box<[u8]>, Node)>,
    pub weight: u64,
}

/// Why a stretch of play has no edge.
pub(super) enum Interruption {
    /// The code and the event part on this call.
    Differs(Case),
    Abort(Abort),
}

impl<T: Into<Abort>> From<T> for Interruption {
    fn from(abort: T) -> Self {
        Interruption::Abort(abort.into())
    }
}

/// What came of some faces of a node.
pub(super) struct Expansion {
    pub edges: Vec<Edge>,
    pub interruption: Option<Interruption>,
    /// The calls that ended.
    pub cases: u64,
    pub work: u64,
}

/// Where a stretch ends.
#[derive(Clone, Copy)]
enum Breakpoint {
    Over,
    Draw(Interval),
    /// On the loop with this number.
    Wait(usize),
    LeadIn,
    Rest,
    Call(Option<usize>),
}

/// One thread of a walk.
pub(super) struct Expander<'s> {
    pub runner: CallRunner<'s>,
    harness: &'s Harness<'s>,
    purpose: Purpose,
    monitor: &'s Monitor,
    game: Interpreter<'s>,
    orbits: Orbits<'s>,
    /// For each loop, its states in ascending order, which does not depend on where the loop was entered.
    sorted: FxHashMap<usize, Vec<usize>>,
    /// For a block: on entry, or at its exit.
    layouts: FxHashMap<(BlockId, bool), Layout>,
    case: Case,
    /// Whether a call has ended in this stretch.
    has_called: bool,
    /// The outputs of that, and then the name of the node.
    key: Vec<u8>,
}

impl<'s> Expander<'s> {
    pub fn new(harness: &'s Harness, purpose: Purpose, monitor: &'s Monitor) -> Self {
        let game = Interpreter::new(&harness.game.program);
        let orbits = Orbits::new(&harness.game.program, &harness.game.live);
        let runner = CallRunner::new(harness, purpose, monitor);
        Self {
            runner,
            harness,
            purpose,
            monitor,
            game,
            orbits,
            sorted: FxHashMap::default(),
            layouts: FxHashMap::default(),
            case: Case::default(),
            has_called: false,
            key: Vec::new(),
        }
    }

    /// Plays some faces of a node in order, until one is interrupted or the work passes `most`.
    pub fn explore(&mut self, node: &Node, faces: Range<u64>, most: u64) -> Expansion {
        let mut edges = IndexMap::<Box<[u8]>, Edge, FxBuildHasher>::default();
        let mut cases = 0;
        let has_landed = matches!(node.kind, NodeKind::Wait(..));
        self.runner.work = 0;
        let interruption = faces.into_iter().find_map(|face| {
            if self.runner.work > most {
                return None;
            }
            self.key.clear();
            self.has_called = false;
            let breakpoint = match self
                .enter(node, face)
                .and_then(|breakpoint| breakpoint.map_or_else(|| self.play(has_landed), Ok))
            {
                Ok(breakpoint) => breakpoint,
                Err(interruption) => return Some(interruption),
            };
            let outputs = self.key.len();
            let state = match self.name(breakpoint) {
                Ok(state) => state,
                Err(abort) => return Some(abort.into()),
            };
            self.key.push(self.has_called.into());
            cases += u64::from(self.has_called);
            self.runner.work += STRETCH_WORK + self.key.len() as u64;
            match edges.get_mut(&self.key[..]) {
                Some(edge) => edge.weight += 1,
                None => _ = edges.insert(self.key[..].into(), self.edge(breakpoint, outputs, state)),
            }
            None
        });
        Expansion { edges: edges.into_values().collect(), interruption, cases, work: self.runner.work }
    }

    fn layout(&mut self, block: BlockId, is_exit: bool) -> (&Layout, &mut Interpreter<'s>) {
        let program = &self.harness.game.program;
        let live = &self.harness.game.live;
        let layout = || if is_exit { Layout::at_exit(program, live, block) } else { Layout(live.at(block).clone()) };
        (self.layouts.entry((block, is_exit)).or_insert_with(layout), &mut self.game)
    }

    fn load(&mut self, block: BlockId, is_exit: bool, state: &[u8]) {
        let (layout, game) = self.layout(block, is_exit);
        layout.load(game, state);
        game.restart_at(block);
    }

    /// Takes one way on from a node. The stretch ends at once if that is a draw for a call which needs another.
    fn enter(&mut self, Node { kind, state, .. }: &Node, face: u64) -> Result<Option<Breakpoint>, Interruption> {
        match kind {
            NodeKind::Start => self.game.start(super::digits(face, self.harness.domains.0.iter().flatten().copied())),
            &NodeKind::Draw(block) => {
                let Exit::Draw(draw) = &self.harness.game.program[block].exit else {
                    unreachable!("it stands at a draw")
                };
                self.load(block, true, state);
                self.game.supply(draw, self.game.faces(draw).lo + Int::from(face));
            }
            NodeKind::Wait(block, moving) => {
                self.game.restart_at(*block);
                let wait = self.orbits.wait(*block);
                wait.still.load(&mut self.game, state);
                wait.moving.load(&mut self.game, moving);
                let orbit = self.phase()?.orbit;
                self.orbits.land(&mut self.game, &wait, self.sorted[&orbit][face as usize]);
                self.game.jump(wait.next);
            }
            &NodeKind::LeadIn(block) => {
                let Exit::Wait { tick, next } = self.harness.game.program[block].exit else {
                    unreachable!("it is waiting")
                };
                self.load(block, true, state);
                self.game.jump(if face == 0 { next } else { tick });
            }
            &NodeKind::Rest(block) => self.load(block, false, state),
            NodeKind::Call(block, case, noise) => {
                self.load(*block, false, state);
                self.case.inputs.clone_from(&case.inputs);
                self.case.draws.clone_from(&case.draws);
                self.case.draws.extend(noise.map(|noise| (noise, self.runner.faces(noise).lo.as_u32() + face as u32)));
                return self.call();
            }
        }
        Ok(None)
    }

    /// The loop of the waiting game.
    fn phase(&mut self) -> Result<Phase, Interruption> {
        let phase = self.orbits.find(&self.game, self.monitor);
        let phase = phase.map_err(|abort| abort.map_error(|failure| failure.diagnostic(&self.harness.model)))?;
        let orbit = phase.orbit;
        self.sorted.entry(orbit).or_insert_with(|| {
            let mut states = Vec::from_iter(self.orbits.get(orbit).states.clone());
            states.sort_by_cached_key(|&state| numbers(self.orbits.state(state)));
            states
        });
        Ok(phase)
    }

    fn least(&self, orbit: usize) -> &[u8] {
        self.orbits.state(self.sorted[&orbit][0])
    }

    fn call(&mut self) -> Result<Option<Breakpoint>, Interruption> {
        match self.runner.run(&mut self.case, None)? {
            CallStatus::Asks(noise) => return Ok(Some(Breakpoint::Call(Some(noise)))),
            CallStatus::Differs => return Err(Interruption::Differs(self.case.clone())),
            CallStatus::Agrees => self.has_called = true,
        }
        for &cell in &self.runner.results[..self.harness.output_cells] {
            push(&mut self.key, cell);
        }
        self.harness.store_state(&mut self.game, &self.runner.results).map_err(Abort::Error)?;
        Ok(None)
    }

    /// A whole loop of states is one node. So one rest is passed in the hope of a wait, and a game that `has_landed`
    /// makes its call without a node for it.
    fn play(&mut self, has_landed: bool) -> Result<Breakpoint, Interruption> {
        let program = &self.harness.game.program;
        let live = &self.harness.game.live;
        let mut has_rested = false;
        loop {
            self.monitor.check().map_err(Abort::from)?;
            let mut charge =
                |block: BlockId| self.runner.work += INSTRUCTION_WORK * (2 + program[block].insts.len() as u64);
            let pause = self.game.trace(|block, _| charge(block));
            charge(self.game.block());
            match pause {
                Pause::Output => {
                    self.case.inputs.clear();
                    self.case.inputs.extend_from_slice(self.game.output());
                    self.case.draws.clear();
                    // The rest that follows puts the game at the start of a block.
                    self.game.resume();
                    let is_made = has_landed && !self.has_called;
                    if let Some(breakpoint) = if is_made { self.call()? } else { Some(Breakpoint::Call(None)) } {
                        return Ok(breakpoint);
                    }
                }
                Pause::Draw(draw) => match self.game.faces(draw) {
                    faces if faces.single().is_none() && live.mask(draw.next, draw.into) != 0 => {
                        return Ok(Breakpoint::Draw(faces));
                    }
                    faces => self.game.supply(draw, faces.lo),
                },
                Pause::Wait { .. } => {
                    let phase = self.phase()?;
                    let is_short = phase.is_lead_in && self.purpose == Purpose::Compare;
                    return Ok(if is_short { Breakpoint::LeadIn } else { Breakpoint::Wait(phase.orbit) });
                }
                Pause::Rest if has_rested => return Ok(Breakpoint::Rest),
                Pause::Rest => has_rested = true,
                Pause::Busy => {}
                Pause::Stop | Pause::Accept => return Ok(Breakpoint::Over),
                Pause::Fault(failure) => return Err(Abort::from(failure.diagnostic(&self.harness.model)).into()),
            }
        }
    }

    /// Appends the name of the node to the key, and says where in that its state begins.
    fn name(&mut self, breakpoint: Breakpoint) -> Result<usize, Abort> {
        let block = self.game.block();
        let mut key = std::mem::take(&mut self.key);
        push(&mut key, (block.0 as u64).into());
        match breakpoint {
            Breakpoint::Over => key.push(0),
            Breakpoint::Draw(_) | Breakpoint::LeadIn => key.push(1),
            Breakpoint::Rest => key.push(2),
            Breakpoint::Wait(orbit) => {
                key.push(3);
                key.extend(self.least(orbit));
            }
            Breakpoint::Call(noise) => {
                key.push(4 + u8::from(noise.is_some()));
                for &cell in &self.case.inputs {
                    push(&mut key, cell);
                }
                if noise.is_some() {
                    self.runner.save(&mut self.case, &mut key)?;
                }
            }
        }
        let state = key.len();
        match breakpoint {
            Breakpoint::Over => {}
            Breakpoint::Wait(orbit) => self.orbits.get(orbit).wait.still.save(&self.game, &mut key),
            _ => {
                let (layout, game) = self.layout(block, matches!(breakpoint, Breakpoint::Draw(_) | Breakpoint::LeadIn));
                layout.save(game, &mut key);
            }
        }
        self.key = key;
        Ok(state)
    }

    /// `name` and `state` are where those begin in the key.
    fn edge(&self, breakpoint: Breakpoint, name: usize, state: usize) -> Edge {
        let block = self.game.block();
        let key = &self.key[..self.key.len() - 1];
        let count = |faces: Interval| faces.count().try_into().unwrap_or(u64::MAX);
        let node = match breakpoint {
            Breakpoint::Over => None,
            Breakpoint::Draw(faces) => Some((NodeKind::Draw(block), count(faces))),
            Breakpoint::LeadIn => Some((NodeKind::LeadIn(block), 2)),
            Breakpoint::Rest => Some((NodeKind::Rest(block), 1)),
            Breakpoint::Wait(orbit) => {
                let least = self.least(orbit).into();
                Some((NodeKind::Wait(block, least), self.orbits.get(orbit).states.len() as u64))
            }
            Breakpoint::Call(noise) => {
                let faces = noise.map_or(1, |noise| count(self.runner.faces(noise)));
                Some((NodeKind::Call(block, Box::new(self.case.clone()), noise), faces))
            }
        };
        Edge {
            outputs: self.has_called.then(|| numbers(&key[..name])),
            to: node.map(|(kind, faces)| (key[name..].into(), Node { kind, state: key[state..].into(), faces })),
            weight: 1,
        }
    }
}

fn numbers(mut bytes: &[u8]) -> Vec<Int> {
    std::iter::from_fn(|| (!bytes.is_empty()).then(|| take(&mut bytes))).collect()
}
