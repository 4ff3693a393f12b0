//! Groups blocks into kernels.
//!
//! A kernel grows from its first block in program order. At each block there is a choice: run it
//! under a mask, which wastes the lanes that went elsewhere, or pack its lanes into a queue, which
//! costs some work for every column. A block may so end up in several kernels.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use luck_lang::Interval;
use luck_lang::ir::{BlockId, Exit, Form, Inst, Operand, Program, Reg};
use luck_lang::passes::{Facts, KnownRanges};

use super::arithmetic::Shape;
use super::cost::Costs;
use super::graph::Graph;
use super::node::Wide;
use super::translate::{Banks, Path, Translator};
use super::{ACCEPTED, EMITTED, ENTRY, FAULTED, GAME_INDEX, UNCERTAIN};
use super::{Kernel, KernelExit, Logic, Node, Plan, Profile, Start, Test, Value};

/// Nodes past which a kernel takes no more blocks, so that its values stay in registers or in the first cache.
const MAX_KERNEL_NODES: usize = 400;
/// A kernel may have this many nodes in any case for each column that it would pack, or packing would take most of its time.
const NODES_PER_COLUMN: usize = 64;
/// Nodes in all kernels together past which the program is declined. It bounds the time and memory of compiling.
const MAX_PLAN_NODES: usize = 1 << 20;
/// Columns in all queues together past which the program is declined. It bounds the memory of each thread.
const MAX_PLAN_COLUMNS: usize = 1 << 15;
/// The back edges that lanes may follow within a kernel. The first takes in the test at the head of a loop.
const MAX_BACK_EDGES: usize = 3;
/// The cost of packing one column, in vector instructions.
const PACK_COST: f64 = 1.5;
/// A block of at most this many vector instructions is cheaper than any exit, however few lanes need it.
const NEGLIGIBLE_COST: f64 = 4.0;
/// The share of a kernel's lanes above which a block is taken to waste none of the others.
const NEARLY_ALL: f64 = 0.9;

/// Where lanes can go, in the order of [`Plan::kernels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    End(usize),
    Entry,
    Block(BlockId),
}

/// A copy of a block within a kernel. Copies are translated in this order, which is topological.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    /// The back edges that lanes have followed to get here.
    back_edges: usize,
    block: BlockId,
}

/// A kernel whose exits do not have their targets yet, since kernels are numbered once all are known.
struct Unlinked {
    kernel: Kernel,
    /// Where each exit goes.
    destinations: Vec<Destination>,
    /// The most laps that a lane can run in it.
    laps: u64,
}

impl Unlinked {
    /// A queue that no kernel reads, with `words` columns beside the index.
    fn queue_only(words: usize) -> Self {
        let kernel = Kernel { columns: 1 + words, nodes: Vec::new(), maybe_ones: Vec::new(), exits: Vec::new() };
        Self { kernel, destinations: Vec::new(), laps: 0 }
    }
}

/// Lanes on their way to a target.
struct Arrival {
    path: Path,
    /// Their expected share of the kernel's lanes.
    share: f64,
    /// The operations wasted on other lanes since they were last nearly all.
    waste: f64,
    /// Whether any of them has emitted in this kernel, which a lane can do only once.
    has_emitted: bool,
}

/// The kernels of a program in [`Form::Kernel`], or `None` if it is too large.
pub(crate) fn plan(program: &Program, profile: &Profile, start: Start) -> Option<Plan> {
    program.debug_verify(Form::Kernel, "before planning kernels");
    let facts = Facts::of(program);
    let banks = Banks::of(program)?;
    let mut costs = Costs::new(program, &facts, &banks, start);
    let mut known = KnownRanges::new(program);
    let mut targets = vec![Destination::Entry];
    let mut kernels: BTreeMap<_, _> = (0..ENTRY).map(|end| (Destination::End(end), Unlinked::queue_only(0))).collect();
    let width = |inst: &Inst| if let Inst::Emit(cells) = inst { Some(cells.len()) } else { None };
    let emitted = program.blocks.iter().flat_map(|block| &block.insts).find_map(width);
    kernels.insert(Destination::End(EMITTED), Unlinked::queue_only(emitted.unwrap_or(0)));
    let mut feed = Vec::new();
    if start == Start::Fed {
        kernels.insert(Destination::Entry, Unlinked::queue_only(0));
        targets.push(Destination::Block(program.entry));
        feed = input_columns(program, &facts);
    }
    let mut nodes = 0;
    let mut columns = 0;
    let mut laps = 1;
    while let Some(target) = targets.pop() {
        let Entry::Vacant(place) = kernels.entry(target) else { continue };
        let mut graph = Graph::new(start);
        let game_index = graph.node(if target == Destination::Entry { Node::Index } else { Node::Column(GAME_INDEX) });
        let code =
            Translator { program, banks: &banks, furthest: profile.furthest, known: &mut known, graph, game_index };
        let region = Region {
            code,
            facts: &facts,
            profile,
            costs: &mut costs,
            ahead: BTreeMap::new(),
            exits: BTreeMap::new(),
            emitted: None,
            laps: 0,
        };
        let unlinked = region.grow(target);
        nodes += unlinked.kernel.nodes.len();
        columns += unlinked.kernel.columns;
        laps = laps.max(unlinked.laps);
        if nodes > MAX_PLAN_NODES || columns > MAX_PLAN_COLUMNS {
            return None;
        }
        targets.extend(&unlinked.destinations);
        place.insert(unlinked);
    }
    Some(Plan { kernels: link(kernels), memory: banks.memory, laps, is_prefilter: false, replays_faults: false, feed })
}

/// Numbers the kernels in order, and points each exit at its own.
fn link(kernels: BTreeMap<Destination, Unlinked>) -> Vec<Kernel> {
    let order: Vec<_> = kernels.keys().copied().collect();
    let mut linked = Vec::new();
    for Unlinked { mut kernel, destinations, .. } in kernels.into_values() {
        for (exit, destination) in kernel.exits.iter_mut().zip(destinations) {
            exit.target = order.partition_point(|&earlier| earlier < destination);
        }
        linked.push(kernel);
    }
    linked
}

/// The columns of the entry block's queue that hold an input, each with the number of that input.
fn input_columns(program: &Program, facts: &Facts) -> Vec<(usize, usize)> {
    let mut feed = Vec::new();
    let mut column = GAME_INDEX + 1;
    for (reg, shape) in layout(program, facts, program.entry) {
        if let Some(input) = program.inputs.iter().position(|input| input.cells.regs(Interval::ALL).eq([reg])) {
            feed.push((column, input));
        }
        column += shape.words;
    }
    feed
}

/// The registers that the queue of a block holds.
fn layout(program: &Program, facts: &Facts, block: BlockId) -> Vec<(Reg, Shape)> {
    let column = |&(reg, live)| {
        let range = facts.ranges.at(block, reg);
        (program[reg].bank.is_none() && range.single().is_none()).then(|| (reg, Shape::of(range, live)))
    };
    facts.live.at(block).iter().filter_map(column).collect()
}

/// One kernel while it grows.
struct Region<'a, 'k> {
    code: Translator<'a, 'k>,
    facts: &'a Facts,
    profile: &'a Profile,
    costs: &'k mut Costs<'a>,
    /// Lanes on their way to blocks that the kernel may yet take in.
    ahead: BTreeMap<Visit, Arrival>,
    exits: BTreeMap<Destination, Arrival>,
    emitted: Option<KernelExit>,
    laps: u64,
}

impl Region<'_, '_> {
    /// The lanes as they start in `first`, with their registers read from the queue of `head`, and the columns of that queue.
    fn read_queue(&mut self, head: Destination, first: BlockId) -> (Path, usize) {
        let program = self.code.program;
        let layout = self.layout(head);
        let graph = &mut self.code.graph;
        let mut path = Path { mask: graph.node(Node::Valid), regs: BTreeMap::new() };
        let mut columns = GAME_INDEX + 1;
        for (reg, shape) in layout {
            // Dead bits may hold anything, whatever the range says.
            let range = self.facts.ranges.at(first, reg);
            let is_bounded = self.facts.live.mask(first, reg) == -1 && Interval::unsigned(32).covers(range);
            let most = if is_bounded { range.hi.as_u32() } else { u32::MAX };
            let column = |word| {
                let column = graph.node(Node::Column(columns + word));
                graph.bounded(column, most)
            };
            path.regs.insert(reg, shape.build(column));
            columns += shape.words;
        }
        if head == Destination::Entry {
            let index = Shape::whole(program.inputs[0].range)
                .build(|word| graph.node([Node::Index, Node::IndexHigh][word].clone()));
            path.regs.extend(program.inputs[0].cells.regs(Interval::ALL).map(|reg| (reg, index.clone())));
        }
        (path, columns)
    }

    /// The kernel that starts at `head`.
    fn grow(mut self, head: Destination) -> Unlinked {
        let program = self.code.program;
        let first = if let Destination::Block(block) = head { block } else { program.entry };
        let (path, columns) = self.read_queue(head, first);
        self.include(
            Visit { back_edges: 0, block: first },
            Arrival { path, share: 1.0, waste: 0.0, has_emitted: false },
        );

        while let Some((visit @ Visit { back_edges, block }, mut arrival)) = self.ahead.pop_first() {
            let target = Destination::Block(block);
            let cost = self.costs.of(block);
            let is_nearly_all = arrival.share > NEARLY_ALL;
            arrival.waste = if is_nearly_all { 0.0 } else { arrival.waste } + cost * (1.0 - arrival.share);
            let words: usize = self.layout(target).iter().map(|(_, shape)| shape.words).sum();
            // A negligible block gets more room, so that a kernel ends where two paths have met, and not on both.
            let room = MAX_KERNEL_NODES.max(NODES_PER_COLUMN * words) * if cost <= NEGLIGIBLE_COST { 2 } else { 1 };
            let has_room =
                self.code.graph.len() < room && back_edges <= MAX_BACK_EDGES && (is_nearly_all || target != head);
            let is_end = program[block].exit.targets().next().is_none();
            let is_cheap = cost <= NEGLIGIBLE_COST || arrival.waste <= PACK_COST * (words + 1) as f64;
            let emits_again =
                arrival.has_emitted && program[block].insts.iter().any(|inst| matches!(inst, Inst::Emit(_)));
            if !emits_again && (is_end && cost == 0.0 || has_room && is_cheap) {
                self.include(visit, arrival);
            } else {
                self.leave(target, arrival);
            }
        }

        let mut destinations: Vec<_> = self.exits.keys().copied().collect();
        if self.emitted.is_some() {
            destinations.push(Destination::End(EMITTED));
        }
        let game_index = self.code.game_index;
        let exit = |Arrival { path, share, .. }| {
            let values = std::iter::once(game_index).chain(path.regs.into_values().flat_map(|wide| wide.words));
            KernelExit { mask: path.mask, target: 0, values: values.collect(), share }
        };
        let exits = self.exits.into_values().map(exit).chain(self.emitted).collect();
        Unlinked { kernel: self.code.graph.finish(columns, exits), destinations, laps: self.laps }
    }

    fn layout(&self, target: Destination) -> Vec<(Reg, Shape)> {
        if let Destination::Block(block) = target { layout(self.code.program, self.facts, block) } else { Vec::new() }
    }

    /// Adds the low word of each cell to the kernel's outputs.
    fn emit(&mut self, arrival: &mut Arrival, cells: &[Operand]) {
        let mask = arrival.path.mask;
        let mut values = vec![self.code.game_index];
        for &cell in cells {
            let cell = self.code.operand(&arrival.path, cell);
            values.push(self.code.graph.word_at(&cell.wide, 0));
        }
        let graph = &mut self.code.graph;
        let mut exit = KernelExit { mask, target: 0, values, share: arrival.share };
        if let Some(others) = self.emitted.take() {
            for (value, other) in exit.values.iter_mut().zip(others.values) {
                *value = graph.select(mask, *value, other);
            }
            exit.mask = graph.logic(Logic::Or, others.mask, mask);
            exit.share += others.share;
        }
        self.emitted = Some(exit);
        arrival.has_emitted = true;
    }

    /// Translates a block under the mask of the lanes that arrive, and sends them on.
    fn include(&mut self, visit: Visit, mut arrival: Arrival) {
        let id = visit.block;
        let block = &self.code.program[id];
        if !self.facts.ranges.enter(id, self.code.known) {
            return;
        }
        for (inst, &live) in block.insts.iter().zip(self.facts.live.results(id)) {
            if let Inst::Emit(cells) = inst {
                self.emit(&mut arrival, cells);
            }
            self.code.inst(&mut arrival.path, inst, live);
            if let Some(left_out) = self.code.graph.left_out.take() {
                self.hand_back(&mut arrival, left_out);
            }
            self.laps += u64::from(matches!(inst, Inst::Lap(_)));
        }
        match block.exit {
            Exit::Jump(next) | Exit::Rest(next) => self.follow(visit, next, arrival),
            Exit::Branch(condition, targets) => {
                let condition = self.code.operand(&arrival.path, condition);
                let condition = self.code.graph.word_at(&condition.wide, 0);
                let holds = self.code.graph.is(Test::Ne, condition, 0);
                let guess = self.profile.chance(self.code.program, id);
                let chance = self.code.graph.constant_flag(holds).map_or(guess, f64::from);
                for (target, (logic, chance)) in
                    targets.into_iter().zip([(Logic::And, chance), (Logic::AndNot, 1.0 - chance)])
                {
                    let mask = self.code.graph.logic(logic, arrival.path.mask, holds);
                    let path = Path { mask, regs: arrival.path.regs.clone() };
                    self.follow(visit, target, Arrival { path, share: arrival.share * chance, ..arrival });
                }
            }
            Exit::Stop => {}
            Exit::Accept => self.leave(Destination::End(ACCEPTED), arrival),
            Exit::Fault(_) => self.leave(Destination::End(FAULTED), arrival),
            Exit::Draw(_) | Exit::Wait { .. } => self.leave(Destination::End(UNCERTAIN), arrival),
        }
    }

    /// Takes some of the lanes that have arrived out of the kernel, for the interpreter to play again.
    fn hand_back(&mut self, arrival: &mut Arrival, lanes: Value) {
        let all = arrival.path.mask;
        let path = Path { mask: self.code.graph.logic(Logic::And, all, lanes), regs: BTreeMap::new() };
        arrival.path.mask = self.code.graph.logic(Logic::AndNot, all, lanes);
        self.leave(Destination::End(UNCERTAIN), Arrival { path, share: 0.0, ..*arrival });
    }

    /// Sends lanes from the block that has just been translated to another.
    fn follow(&mut self, from: Visit, to: BlockId, mut arrival: Arrival) {
        if self.code.graph.constant_flag(arrival.path.mask) == Some(false) {
            return;
        }
        for (reg, _) in self.layout(Destination::Block(to)) {
            let wide = self.code.operand(&arrival.path, reg.into()).wide;
            arrival.path.regs.insert(reg, wide);
        }
        let visit = Visit { back_edges: from.back_edges + usize::from(to <= from.block), block: to };
        let others = self.ahead.remove(&visit);
        let joined = self.join(Destination::Block(to), arrival, others);
        self.ahead.insert(visit, joined);
    }

    /// Sends lanes out of the kernel.
    fn leave(&mut self, target: Destination, arrival: Arrival) {
        let others = self.exits.remove(&target);
        let joined = self.join(target, arrival, others);
        self.exits.insert(target, joined);
    }

    /// Gives lanes the shape of a target's queue, and joins them to any others that go there.
    fn join(&mut self, target: Destination, mut arrival: Arrival, others: Option<Arrival>) -> Arrival {
        let layout = self.layout(target);
        let graph = &mut self.code.graph;
        let mask = arrival.path.mask;
        let column = |(reg, shape): (Reg, Shape)| -> (Reg, Wide) {
            let arriving = &arrival.path.regs[&reg];
            (
                reg,
                graph.select_wide(
                    mask,
                    arriving,
                    others.as_ref().map_or(arriving, |others| &others.path.regs[&reg]),
                    shape,
                ),
            )
        };
        arrival.path.regs = layout.into_iter().map(column).collect();
        if let Some(others) = others {
            arrival.path.mask = graph.logic(Logic::Or, others.path.mask, mask);
            arrival.share += others.share;
            arrival.waste = arrival.waste.max(others.waste);
            arrival.has_emitted |= others.has_emitted;
        }
        arrival
    }
}
