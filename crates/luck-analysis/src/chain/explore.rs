//! Finds every state that a game can reach, by playing it from each on every draw.
//!
//! A node is a game that stands at a draw or a wait, and games with the same live state are one
//! node. A game that draws nothing gets a node between events. Each step shows at most one output:
//! those that follow it before the next draw are queued in nodes of their own.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use luck_engine::{Failure, Interpreter, Monitor, Pause};
use luck_lang::Int;
use luck_lang::ir::{BlockId, Exit, Program, Reg};
use luck_lang::passes::LiveBits;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::dice::Sorter;
use super::{Graph, Label, Step, Trap};
use crate::Output;
use crate::orbit::{NoOrbit, Orbits};
use crate::state::Layout;

/// The most nodes, bytes of state, steps, and stretches of play.
const NODES: usize = 300_000;
const BYTES: usize = 64 << 20;
const STEPS: usize = 2_000_000;
const PLAYS: usize = 1 << 24;

/// Why there is no graph.
#[derive(Debug)]
pub(crate) enum NoGraph {
    /// A run-time error can happen, after these draws.
    Fault(Box<Failure>, Vec<(Reg, Int)>),
    /// It would be too large, or the work was stopped.
    TooLarge,
    /// `gap any` has no loop that can be walked.
    NoOrbit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    Start,
    /// At the draw that ends a block.
    Draw(BlockId),
    /// Waiting, on the loop with this number.
    Wait(usize),
    /// Between events, before a block.
    Rest(BlockId),
    /// About to show something and go on to a node.
    Queued(Label, u32),
}

/// A place, and the live state there.
type Node = (Place, Box<[u8]>);

/// A node, as it is looked up.
#[derive(Hash)]
struct Key<'a>(Place, &'a [u8]);

impl indexmap::Equivalent<Node> for Key<'_> {
    fn equivalent(&self, (place, state): &Node) -> bool {
        self.0 == *place && self.1 == &state[..]
    }
}

pub(crate) struct Explorer<'p> {
    program: &'p Program,
    live: &'p LiveBits,
    monitor: &'p Monitor,
    game: Interpreter<'p>,
    sorter: Sorter<'p>,
    orbits: Orbits<'p>,
    layouts: FxHashMap<Place, Rc<Layout>>,
    /// Each node, with the node and the face by which it was first reached.
    nodes: IndexMap<Node, (u32, Int), FxBuildHasher>,
    pub outputs: IndexSet<Output, FxBuildHasher>,
    /// The node and the face that are being played.
    playing: (u32, Int),
    /// What the stretch that is being played has shown.
    shown: Vec<Label>,
    state: Vec<u8>,
    bytes: usize,
    plays: usize,
}

impl<'p> Explorer<'p> {
    /// For a program without inputs.
    pub fn new(program: &'p Program, live: &'p LiveBits, monitor: &'p Monitor) -> Self {
        Self {
            program,
            live,
            monitor,
            game: Interpreter::new(program),
            sorter: Sorter::new(program, live),
            orbits: Orbits::new(program, live),
            layouts: FxHashMap::default(),
            nodes: IndexMap::from_iter([((Place::Start, Box::default()), (0, Int::ZERO))]),
            outputs: IndexSet::default(),
            playing: (0, Int::ZERO),
            shown: Vec::new(),
            state: Vec::new(),
            bytes: 0,
            plays: 0,
        }
    }

    pub fn explore(&mut self) -> Result<Graph, NoGraph> {
        let (mut graph, mut steps) = (Graph::new(), 0);
        while graph.len() < self.nodes.len() {
            let mut weights = IndexMap::<_, Int, FxBuildHasher>::default();
            self.expand(graph.len() as u32, |step, weight| *weights.entry(step).or_default() += weight)?;
            steps += weights.len();
            if steps > STEPS {
                return Err(NoGraph::TooLarge);
            }
            graph.push(weights.into_iter().map(|((label, to), weight)| Step { weight, label, to }).collect());
        }
        Ok(graph)
    }

    /// The variables that the states are made of.
    pub fn variables(&self) -> Vec<String> {
        let regs = self.layouts.values().flat_map(|layout| &layout.0);
        let names: std::collections::BTreeSet<_> =
            regs.filter_map(|&(reg, _)| self.program[reg].name.as_deref()).collect();
        names.into_iter().map(str::to_owned).collect()
    }

    /// The error of a game that can never emit again. Any way on from there has to come round.
    pub fn explain(&mut self, Trap(node): Trap) -> NoGraph {
        let (place, state) = self.key(node);
        let layout = self.layout(place);
        layout.load(&mut self.game, &state);
        self.playing = (node, Int::ZERO);
        self.game.promise_same_answers();
        self.enter_first(place);
        while self.monitor.check().is_ok() {
            match self.game.resume() {
                Pause::Fault(failure) => return self.fault(failure),
                Pause::Draw(draw) => self.game.supply(draw, self.game.faces(draw).lo),
                Pause::Wait { .. } => match self.orbits.find(&mut self.game, self.monitor) {
                    Ok(orbit) => self.enter_first(Place::Wait(orbit)),
                    Err(_) => break,
                },
                _ => {}
            }
        }
        NoGraph::TooLarge
    }

    fn enter_first(&mut self, place: Place) {
        let face = match place {
            Place::Draw(block) if let Exit::Draw(draw) = &self.program[block].exit => self.game.faces(draw).lo,
            Place::Wait(orbit) => Int::from(self.orbits.get(orbit).states.start as u64),
            _ => Int::ZERO,
        };
        let block = self.enter(place, face);
        self.game.jump(block);
    }

    /// Gives a game at a place its face, or its state on the loop, and says where it goes on.
    fn enter(&mut self, place: Place, face: Int) -> BlockId {
        match place {
            Place::Draw(block) if let Exit::Draw(draw) = &self.program[block].exit => {
                self.game.supply(draw, face);
                draw.next
            }
            Place::Wait(orbit) => {
                let wait = &self.orbits.get(orbit).wait;
                self.orbits.land(&mut self.game, wait, face.as_usize());
                wait.next
            }
            Place::Rest(block) => block,
            _ => self.program.entry,
        }
    }

    fn key(&self, node: u32) -> Node {
        self.nodes.get_index(node as usize).expect("a node that was found").0.clone()
    }

    fn layout(&mut self, place: Place) -> Rc<Layout> {
        Rc::clone(self.layouts.entry(place).or_insert_with(|| {
            Rc::new(match place {
                Place::Draw(block) => Layout::at_exit(self.program, self.live, block),
                Place::Wait(orbit) => self.orbits.get(orbit).wait.still.clone(),
                Place::Rest(block) => Layout(self.live.at(block).clone()),
                Place::Start | Place::Queued(..) => Layout::default(),
            })
        }))
    }

    fn expand(&mut self, node: u32, mut on_step: impl FnMut((Label, u32), Int)) -> Result<(), NoGraph> {
        let (place, state) = self.key(node);
        if let Place::Queued(label, to) = place {
            on_step((label, to), Int::ONE);
            return Ok(());
        }
        let layout = self.layout(place);
        layout.load(&mut self.game, &state);
        let classes: Box<dyn Iterator<Item = (Int, Int)>> = match place {
            Place::Draw(block) if let Exit::Draw(draw) = &self.program[block].exit => {
                Box::new(self.sorter.classes(&self.game, &layout, draw).map_err(|_| NoGraph::TooLarge)?.into_iter())
            }
            Place::Wait(orbit) => {
                Box::new(self.orbits.get(orbit).states.clone().map(|state| (Int::from(state as u64), Int::ONE)))
            }
            _ => Box::new(std::iter::once((Int::ZERO, Int::ONE))),
        };
        for (face, weight) in classes {
            layout.load(&mut self.game, &state);
            let block = self.enter(place, face);
            self.game.restart_at(block);
            self.playing = (node, face);
            on_step(self.play(matches!(place, Place::Rest(_)))?, weight);
        }
        Ok(())
    }

    /// Plays on to the next node. The first rest on the way is passed, in the hope of a draw or a
    /// wait: `gap any` makes one node of a whole loop of states.
    fn play(&mut self, mut has_rested: bool) -> Result<(Label, u32), NoGraph> {
        self.shown.clear();
        let mut to = loop {
            self.plays += 1;
            if self.plays > PLAYS || self.shown.len() > NODES || self.monitor.check().is_err() {
                return Err(NoGraph::TooLarge);
            }
            match self.game.resume() {
                Pause::Output => {
                    let output = self.game.output();
                    let number = self.outputs.get_index_of(output).unwrap_or_else(|| {
                        self.bytes += size_of_val(output);
                        self.outputs.insert_full(output.to_vec()).0
                    });
                    self.shown.push(Label::Output(number as u32));
                }
                Pause::Draw(_) => break self.node(Place::Draw(self.game.block()))?,
                Pause::Wait { .. } => match self.orbits.find(&mut self.game, self.monitor) {
                    Ok(orbit) => break self.node(Place::Wait(orbit))?,
                    Err(NoOrbit::Fault(failure)) => return Err(self.fault(failure)),
                    Err(NoOrbit::TooLong | NoOrbit::Eventful) => return Err(NoGraph::NoOrbit),
                },
                Pause::Rest if has_rested => break self.node(Place::Rest(self.game.block()))?,
                Pause::Rest => has_rested = true,
                Pause::Busy => {}
                Pause::Stop | Pause::Accept => {
                    self.shown.push(Label::End);
                    break 0;
                }
                Pause::Fault(failure) => return Err(self.fault(failure)),
            }
            if self.bytes > BYTES {
                return Err(NoGraph::TooLarge);
            }
        };
        while let [_, .., last] = self.shown[..] {
            self.shown.pop();
            to = self.node(Place::Queued(last, to))?;
        }
        Ok((self.shown.first().copied().unwrap_or(Label::Silent), to))
    }

    /// The node of the game as it stands.
    fn node(&mut self, place: Place) -> Result<u32, NoGraph> {
        self.state.clear();
        if !matches!(place, Place::Queued(..)) {
            self.layout(place).save(&self.game, &mut self.state);
        }
        if let Some(node) = self.nodes.get_index_of(&Key(place, &self.state)) {
            return Ok(node as u32);
        }
        self.bytes += self.state.len();
        if self.nodes.len() >= NODES || self.bytes > BYTES {
            return Err(NoGraph::TooLarge);
        }
        Ok(self.nodes.insert_full((place, self.state[..].into()), self.playing).0 as u32)
    }

    fn fault(&self, failure: Box<Failure>) -> NoGraph {
        let path =
            std::iter::successors(Some(self.playing), |&(node, _)| (node > 0).then(|| self.nodes[node as usize]));
        let draw = |(node, face)| match self.key(node).0 {
            Place::Draw(block) if let Exit::Draw(draw) = &self.program[block].exit => Some((draw.into, face)),
            _ => None,
        };
        NoGraph::Fault(failure, path.filter_map(draw).collect())
    }
}
