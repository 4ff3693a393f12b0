//! What a block costs on vectors. An operation may be one node or fifty, so this translates it to see.

use std::cell::OnceCell;

use luck_lang::ir::{BlockId, Operand, Program};
use luck_lang::passes::{Facts, Known};

use super::arithmetic::Shape;
use super::graph::Graph;
use super::translate::{Banks, Path, Translator};
use super::{KernelExit, Node, ORIGIN, WordOp};

pub(super) struct Costs<'a> {
    program: &'a Program,
    facts: &'a Facts,
    banks: &'a Banks,
    known: Vec<OnceCell<f64>>,
}

impl<'a> Costs<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts, banks: &'a Banks) -> Self {
        Self { program, facts, banks, known: vec![OnceCell::new(); program.blocks.len()] }
    }

    /// Roughly, its vector instructions.
    pub fn of(&self, block: BlockId) -> f64 {
        *self.known[block.0].get_or_init(|| self.nodes(block).iter().map(weight).sum::<usize>() as f64)
    }

    fn nodes(&self, id: BlockId) -> Vec<Node> {
        let (Self { program, facts, banks, .. }, block, mut graph) = (self, &self.program[id], Graph::default());
        let (origin, mut path) =
            (graph.node(Node::Column(ORIGIN)), Path { mask: graph.node(Node::Valid), regs: Default::default() });
        for &(reg, live) in facts.live.at(id) {
            let wide = Shape::of(facts.ranges.at(id, reg), live).build(|_| graph.node(Node::Column(graph.len())));
            path.regs.insert(reg, wide);
        }
        let mut code = Translator { program, banks, furthest: u32::MAX, known: Known::new(program), graph, origin };
        facts.ranges.enter(id, &mut code.known);
        block.insts.iter().zip(facts.live.results(id)).for_each(|(inst, &live)| code.inst(&mut path, inst, live));
        let kept = block.exit.targets().flat_map(|target| facts.live.at(target)).map(|&(reg, _)| Operand::Reg(reg));
        let values = kept
            .chain(block.exit.operands().iter().copied())
            .flat_map(|operand| code.operand(&path, operand).wide.words)
            .collect();
        code.graph.finish(0, vec![KernelExit { mask: path.mask, target: 0, values, share: 1.0 }]).nodes
    }
}

fn weight(node: &Node) -> usize {
    match node {
        Node::Slow(_) | Node::Put { count: 2.., .. } => 100,
        Node::Fetch(_) | Node::Put { .. } => 16,
        Node::Lookup(table, _) if table.len() > 16 => 16,
        Node::Word(WordOp::MulHigh, ..) => 4,
        Node::Word(WordOp::Mul, ..) | Node::Real(..) => 2,
        Node::Word(..) | Node::Test(..) | Node::Shuffle(..) | Node::Lookup(..) | Node::Select(..) => 1,
        _ => 0,
    }
}
