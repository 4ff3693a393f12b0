//! What a block costs on vectors. An operation may be one node or fifty, so this translates it to see.

use luck_lang::ir::{BlockId, Inst, Operand, Program};
use luck_lang::passes::{Facts, KnownRanges};

use super::arithmetic::Shape;
use super::graph::Graph;
use super::translate::{Banks, Path, Translator};
use super::{GAME_INDEX, KernelExit, Node, Start, WordOp};

pub(super) struct Costs<'a> {
    program: &'a Program,
    facts: &'a Facts,
    banks: &'a Banks,
    known: KnownRanges<'a>,
    start: Start,
    costs: Vec<Option<f64>>,
}

impl<'a> Costs<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts, banks: &'a Banks, start: Start) -> Self {
        Self { program, facts, banks, start, known: KnownRanges::new(program), costs: vec![None; program.blocks.len()] }
    }

    /// Roughly, the vector instructions of a block. It is worked out once.
    pub fn of(&mut self, block: BlockId) -> f64 {
        let cost = self.costs[block.0].unwrap_or_else(|| self.nodes(block).iter().map(weight).sum::<usize>() as f64);
        *self.costs[block.0].insert(cost)
    }

    /// The nodes of a kernel that is just this block.
    fn nodes(&mut self, id: BlockId) -> Vec<Node> {
        let Self { program, facts, banks, .. } = *self;
        let block = &program[id];
        let mut graph = Graph::new(self.start);
        let game_index = graph.node(Node::Column(GAME_INDEX));
        let mut path = Path { mask: graph.node(Node::Valid), regs: Default::default() };
        for &(reg, live) in facts.live.at(id) {
            let wide = Shape::of(facts.ranges.at(id, reg), live).build(|_| graph.node(Node::Column(graph.len())));
            path.regs.insert(reg, wide);
        }
        let mut code = Translator { program, banks, furthest: u32::MAX, known: &mut self.known, graph, game_index };
        facts.ranges.enter(id, code.known);
        for (inst, &live) in block.insts.iter().zip(facts.live.results(id)) {
            code.inst(&mut path, inst, live);
        }
        let live_out = block.exit.targets().flat_map(|target| facts.live.at(target)).map(|&(reg, _)| Operand::Reg(reg));
        let emitted = block.insts.iter().flat_map(|inst| if let Inst::Emit(cells) = inst { &cells[..] } else { &[] });
        let values = live_out
            .chain(emitted.copied())
            .chain(block.exit.operands().iter().copied())
            .flat_map(|operand| code.operand(&path, operand).wide.words)
            .collect();
        code.graph.finish(0, vec![KernelExit { mask: path.mask, target: 0, values, share: 1.0 }]).nodes
    }
}

/// A rough cost in simple vector instructions.
fn weight(node: &Node) -> usize {
    match node {
        Node::PerLane(_) | Node::Scatter { count: 2.., .. } => 100,
        Node::Gather(_) | Node::Scatter { .. } => 16,
        Node::Lookup(table, _) if table.len() > 16 => 16,
        Node::Word(WordOp::MulHigh, ..) => 4,
        Node::Word(WordOp::Mul, ..) | Node::Real(..) => 2,
        Node::Word(..) | Node::Test(..) | Node::Shuffle(..) | Node::Lookup(..) | Node::Select(..) => 1,
        _ => 0,
    }
}
