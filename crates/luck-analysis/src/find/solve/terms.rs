//! The values of a game as terms in its seeds: a directed acyclic graph, in which equal terms are one node.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use luck_lang::ir::{Table, cells_within};
use luck_lang::{Int, Interval, Op, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::support::Support;
use crate::game::packing::Slot;
use crate::math::integers::{bit_length, low_bits, runs};

/// The memory of a term, with what a solver keeps of it.
pub(super) const TERM_BYTES: usize = 512;
/// The most cells of a table that are read for their range. For more, that of the whole table serves.
const MAX_SCANNED_CELLS: usize = 1024;

/// A term comes after its operands in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Const(Int),
    /// A cell of the seeds, with its dead bits zero.
    Seed(usize),
    /// A value that is no function of the seeds, such as a draw or a guess. Each has a number of its own.
    Unknown(usize),
    Op(Op, Term, Term),
    /// The second if the first is 1, and else the third.
    Select([Term; 3]),
    /// A cell of the table of this number.
    Load(usize, Term),
}

#[derive(Clone, Debug)]
struct Entry {
    range: Interval,
    support: Support,
    origin: Option<Span>,
}

#[derive(Clone, Debug)]
pub(super) struct Terms {
    nodes: IndexMap<Node, Entry, FxBuildHasher>,
    /// By their addresses.
    tables: IndexMap<usize, Arc<Table>, FxBuildHasher>,
    /// For each cell of the seeds, its live bits and its term.
    seeds: Vec<(Slot, Term)>,
    /// The origin of the terms that are added now.
    pub origin: Option<Span>,
}

impl Node {
    pub fn operands(self) -> SmallVec<[Term; 3]> {
        match self {
            Node::Const(_) | Node::Seed(_) | Node::Unknown(_) => smallvec![],
            Node::Op(_, a, b) => smallvec![a, b],
            Node::Select(operands) => operands.into(),
            Node::Load(_, index) => smallvec![index],
        }
    }
}

/// The values of a cell of the seeds once its dead bits are zero.
fn live_range(slot: Slot) -> Interval {
    let Slot { range, mask } = slot;
    if slot.is_whole() {
        range
    } else if mask == 0 {
        Interval::point(0)
    } else if range.is_signed() && bit_length(mask) == range.width() {
        Interval::signed(range.width())
    } else if range.is_signed() {
        Interval::new(0, mask)
    } else {
        let varying = low_bits(bit_length(range.lo ^ range.hi));
        Interval::new(range.lo & !varying & mask, (range.hi | varying) & mask)
    }
}

/// The range of a table's cells at some indices.
pub(super) fn table_range(table: &Table, indices: Interval) -> Interval {
    let within = cells_within(indices, table.cells.len());
    let is_inside = Interval::new(0, table.cells.len() as u64 - 1).covers(indices);
    let outside = (!is_inside).then_some(Interval::point(0));
    let inside = if within.len() > MAX_SCANNED_CELLS {
        Some(table.range)
    } else {
        table.cells[within].iter().map(|&cell| Interval::point(cell)).reduce(Interval::hull)
    };
    inside.into_iter().chain(outside).reduce(Interval::hull).unwrap_or(table.range)
}

impl Terms {
    pub fn new(slots: &[Slot]) -> Self {
        let mut terms =
            Self { nodes: IndexMap::default(), tables: IndexMap::default(), seeds: Vec::new(), origin: None };
        for (cell, &slot) in slots.iter().enumerate() {
            let term = terms.intern(Node::Seed(cell), live_range(slot));
            terms.seeds.push((slot, term));
        }
        terms
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, term: Term) -> Node {
        *self.nodes.get_index(term.0 as usize).expect("a term of this graph").0
    }

    pub fn range(&self, term: Term) -> Interval {
        self.nodes[term.0 as usize].range
    }

    pub fn support(&self, term: Term) -> Support {
        self.nodes[term.0 as usize].support
    }

    /// Where in the model a term is worked out. One that a pass has added takes the place of an operand.
    pub fn origin(&self, term: Term) -> Option<Span> {
        let latest_operand = |&term: &Term| {
            self.node(term).operands().into_iter().filter(|&operand| self.value(operand).is_none()).max()
        };
        std::iter::successors(Some(term), latest_operand).find_map(|term| self.nodes[term.0 as usize].origin)
    }

    /// The number that a term is, if it is one.
    pub fn value(&self, term: Term) -> Option<Int> {
        self.range(term).single()
    }

    pub fn table(&self, number: usize) -> &Arc<Table> {
        &self.tables[number]
    }

    /// The term of each cell of the seeds.
    pub fn seeds(&self) -> Vec<Term> {
        self.seeds.iter().map(|&(_, term)| term).collect()
    }

    pub fn slot(&self, cell: usize) -> Slot {
        self.seeds[cell].0
    }

    fn intern(&mut self, node: Node, range: Interval) -> Term {
        let node = range.single().map_or(node, Node::Const);
        let support = match node {
            Node::Seed(cell) => Support::of_cell(cell),
            Node::Unknown(_) => Support::UNKNOWN,
            _ => node.operands().into_iter().map(|operand| self.support(operand)).collect(),
        };
        let entry = self.nodes.entry(node);
        let term = Term(entry.index() as u32);
        entry.or_insert(Entry { range, support, origin: self.origin });
        term
    }

    fn add(&mut self, node: Node) -> Term {
        let range = self.range_of(node, |operand| self.range(operand));
        self.intern(node, range)
    }

    pub fn constant(&mut self, value: impl Into<Int>) -> Term {
        self.add(Node::Const(value.into()))
    }

    pub fn unknown(&mut self, range: Interval) -> Term {
        self.intern(Node::Unknown(self.len()), range)
    }

    pub fn op(&mut self, op: Op, a: Term, b: Term) -> Term {
        let (a, b) = if op.commutes() && self.value(a).is_some() { (b, a) } else { (a, b) };
        let range = self.range(a);
        let Some(by) = self.value(b) else { return self.add(Node::Op(op, a, b)) };
        let is_power_of_two = by > 0 && by.count_ones() == 1;
        match op {
            _ if range.single().is_some() => self.add(Node::Op(op, a, b)),
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr if by == 0 => a,
            Op::Mul if by == 1 => a,
            Op::And if by == -1 || by & by.wrapping_add(Int::ONE) == 0 && Interval::new(0, by).covers(range) => a,
            Op::Signed(bits) if Interval::signed(bits).covers(range) => a,
            Op::Div if is_power_of_two && !range.is_signed() => self.op_const(Op::Shr, a, by.trailing_zeros()),
            Op::Rem if is_power_of_two && !range.is_signed() => self.op_const(Op::And, a, by - 1),
            _ => self.add(Node::Op(op, a, b)),
        }
    }

    pub fn op_const(&mut self, op: Op, a: Term, number: impl Into<Int>) -> Term {
        let number = self.constant(number);
        self.op(op, a, number)
    }

    pub fn select(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        match self.value(condition) {
            _ if yes == no => yes,
            Some(flag) if flag == 0 => no,
            Some(_) => yes,
            None => self.add(Node::Select([condition, yes, no])),
        }
    }

    pub fn load(&mut self, table: &Arc<Table>, index: Term) -> Term {
        let entry = self.tables.entry(Arc::as_ptr(table).addr());
        let number = entry.index();
        entry.or_insert_with(|| Arc::clone(table));
        self.add(Node::Load(number, index))
    }

    /// Whether a term is in one of some ranges.
    pub fn is_within(&mut self, term: Term, allowed: &[Interval]) -> Term {
        let mut any = self.constant(0);
        for &range in allowed {
            let fits = if let Some(value) = range.single() {
                self.op_const(Op::Eq, term, value)
            } else {
                let least = self.constant(range.lo);
                let is_above = self.op(Op::Le, least, term);
                let is_below = self.op_const(Op::Le, term, range.hi);
                self.op(Op::And, is_above, is_below)
            };
            any = self.op(Op::Or, any, fits);
        }
        any
    }

    /// The low bits of a term, moved to the places of a mask, as `pdep` does.
    pub fn spread(&mut self, pattern: Term, mask: Int) -> Term {
        let mut value = self.constant(0);
        for (place, packed, run) in runs(mask) {
            let lowered = self.op_const(Op::Shr, pattern, packed);
            let bits = self.op_const(Op::And, lowered, run);
            let placed = self.op_const(Op::Shl, bits, place);
            value = self.op(Op::Or, value, placed);
        }
        value
    }

    /// The range of a node whose operands have some ranges.
    pub fn range_of(&self, node: Node, mut range: impl FnMut(Term) -> Interval) -> Interval {
        match node {
            Node::Const(value) => Interval::point(value),
            Node::Seed(_) | Node::Unknown(_) => self.nodes[&node].range,
            Node::Op(op, a, b) => {
                let [a, b] = [range(a), range(b)];
                a.single().zip(b.single()).map_or_else(|| op.range(a, b), |(a, b)| Interval::point(op.apply(a, b)))
            }
            Node::Select([condition, yes, no]) => match range(condition).single() {
                Some(flag) => range(if flag == 0 { no } else { yes }),
                None => range(yes).hull(range(no)),
            },
            Node::Load(table, index) => table_range(self.table(table), range(index)),
        }
    }

    /// Some terms and all that they depend on, in order.
    pub fn cone(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        self.cone_above(roots, usize::MAX, |_| false)
    }

    /// The same without the terms at a `boundary`, and what is only behind those. It keeps the `most` latest.
    pub fn cone_above(
        &self,
        roots: impl IntoIterator<Item = Term>,
        most: usize,
        mut boundary: impl FnMut(Term) -> bool,
    ) -> Vec<Term> {
        let mut waiting = BTreeSet::from_iter(roots);
        let mut cone = Vec::new();
        while cone.len() < most
            && let Some(term) = waiting.pop_last()
        {
            if !boundary(term) {
                cone.push(term);
                waiting.extend(self.node(term).operands());
            }
        }
        cone.reverse();
        cone
    }

    /// A term with others put in the place of some. It adds all that it rewrites to those.
    pub fn substitute(&mut self, root: Term, replacements: &mut FxHashMap<Term, Term>) -> Term {
        for term in self.cone_above([root], usize::MAX, |term| replacements.contains_key(&term)) {
            let new = |operand: Term| replacements[&operand];
            let rewritten = match self.node(term) {
                Node::Const(_) | Node::Seed(_) | Node::Unknown(_) => term,
                Node::Op(op, a, b) => self.op(op, new(a), new(b)),
                Node::Select([condition, yes, no]) => self.select(new(condition), new(yes), new(no)),
                Node::Load(table, index) => self.add(Node::Load(table, new(index))),
            };
            replacements.insert(term, rewritten);
        }
        replacements[&root]
    }

    /// Works out the terms of a cone. The `values` have those of its seeds and unknowns.
    pub fn evaluate(&self, cone: &[Term], values: &mut FxHashMap<Term, Int>) {
        for &term in cone {
            let node = self.node(term);
            if !matches!(node, Node::Seed(_) | Node::Unknown(_)) {
                values.insert(term, self.range_of(node, |operand| Interval::point(values[&operand])).lo);
            }
        }
    }
}
