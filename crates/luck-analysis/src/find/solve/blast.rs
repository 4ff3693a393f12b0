//! Bit-blasting: terms as wires of a circuit, whose inputs are the open bits of the seeds.

use luck_lang::ir::Table;
use luck_lang::{Int, Interval, Op};
use rustc_hash::FxHashMap;

use super::facts::Fact;
use super::terms::{Node, Term, Terms};
use crate::math::circuit::{Circuit, Kind, Wire};
use crate::math::gf2::BitVector;
use crate::math::integers::bit_length;

/// The most shifted copies that a product is added up from. No solver gets through the carries of more.
const MAX_PRODUCT_TERMS: usize = 4;
/// The most cells of a table that is tested for being linear.
const MAX_LINEAR_CELLS: usize = 256;

/// The wires of a value, from the lowest. The last goes on for ever.
#[derive(Clone, Debug)]
pub(super) struct Word(Vec<Wire>);

impl Word {
    fn of_number(number: Int) -> Self {
        let width = Interval::point(number).width().min(Int::BITS - 1);
        Self((0..=width).map(|bit| Wire::TRUE.equals(number >> bit & 1 == 1)).collect())
    }

    pub fn at(&self, bit: u32) -> Wire {
        self.0[(bit as usize).min(self.0.len() - 1)]
    }

    pub fn wires(&self) -> &[Wire] {
        &self.0
    }

    fn len(&self) -> u32 {
        self.0.len() as u32
    }

    fn shifted(&self, count: u32) -> Self {
        Self(std::iter::repeat_n(Wire::FALSE, count as usize).chain(self.0.iter().copied()).collect())
    }
}

pub(super) struct Blaster {
    pub circuit: Circuit,
    /// Each word with the worst kind of its wires.
    words: FxHashMap<Term, (Word, Kind)>,
    /// For each input, its cell and its bit. The most significant come first, and a sign is negated. So the seeds are
    /// in the order of their inputs, read as a number.
    inputs: Vec<(usize, u32)>,
    /// For each cell: what it is when all the inputs are 0, and its range.
    origins: Vec<(Int, Interval)>,
}

impl Blaster {
    /// The cells that are not wanted are opaque.
    pub fn new(terms: &Terms, is_wanted: impl Fn(usize) -> bool) -> Self {
        let mut blaster =
            Self { circuit: Circuit::default(), words: FxHashMap::default(), inputs: Vec::new(), origins: Vec::new() };
        for (cell, seed) in terms.seeds().into_iter().enumerate() {
            let fact = Fact::of_term(terms, seed);
            let width = fact.range.width();
            let hidden = if is_wanted(cell) { fact.hidden() } else { Int::ZERO };
            let open_sign = if fact.range.is_signed() { hidden & Int::ONE << (width - 1) } else { Int::ZERO };
            blaster.origins.push((fact.value | open_sign, fact.range));
            if hidden == 0 {
                continue;
            }
            let known = Word::of_number(fact.value | open_sign);
            let mut wires = Vec::from_iter((0..width).map(|bit| known.at(bit)));
            for bit in (0..width).rev().filter(|&bit| hidden >> bit & 1 == 1) {
                wires[bit as usize] = blaster.circuit.input(blaster.inputs.len()).equals(known.at(bit) == Wire::FALSE);
                blaster.inputs.push((cell, bit));
            }
            wires.extend((!fact.range.is_signed()).then_some(Wire::FALSE));
            blaster.words.insert(seed, (Word(wires), Kind::Linear));
        }
        blaster
    }

    pub fn inputs(&self) -> usize {
        self.inputs.len()
    }

    /// For each cell, the bits whose inputs are set.
    pub fn cell_masks(&self, inputs: &BitVector) -> Vec<Int> {
        let mut masks = vec![Int::ZERO; self.origins.len()];
        for (cell, bit) in inputs.ones().map(|input| self.inputs[input]) {
            masks[cell] |= Int::ONE << bit;
        }
        masks
    }

    /// The cells of the seeds for some values of the inputs.
    pub fn cells(&self, inputs: &BitVector) -> Vec<Int> {
        let cell = |(flipped, &(origin, range)): (Int, &(Int, Interval))| {
            let bits = origin ^ flipped;
            if range.is_signed() { Op::Signed(range.width()).apply(bits, Int::ZERO) } else { bits }
        };
        self.cell_masks(inputs).into_iter().zip(&self.origins).map(cell).collect()
    }

    /// The worst kind among the wires of a term, which it blasts if need be.
    pub fn blast(&mut self, terms: &Terms, root: Term) -> Kind {
        for term in terms.cone_above([root], usize::MAX, |term| self.words.contains_key(&term)) {
            let word = self.word_of(terms, term);
            let kind = word.0.iter().map(|&wire| self.circuit.kind(wire)).max().unwrap_or(Kind::Linear);
            self.words.insert(term, (word, kind));
        }
        self.kind(root)
    }

    /// For a term that has been blasted.
    pub fn kind(&self, term: Term) -> Kind {
        self.words[&term].1
    }

    /// Likewise.
    pub fn word(&self, term: Term) -> &Word {
        &self.words[&term].0
    }

    /// Likewise: each known bit of a fact about it, with the wire that is true if the term has that bit.
    pub fn bits_of_fact(&self, term: Term, fact: Fact) -> impl Iterator<Item = (u32, Wire)> {
        let bits = self.word(term).0.iter().zip(0..).filter(move |&(_, bit)| fact.mask >> bit & 1 == 1);
        bits.map(move |(wire, bit)| (bit, wire.equals(fact.value >> bit & 1 == 1)))
    }

    fn word_of(&mut self, terms: &Terms, term: Term) -> Word {
        let range = terms.range(term);
        let operand = |operand: Term| self.words[&operand].0.clone();
        let mut wires = match terms.node(term) {
            Node::Const(number) => return Word::of_number(number),
            Node::Seed(_) | Node::Unknown(_) => Vec::new(),
            Node::Op(op, a, b) => {
                let words = [operand(a), operand(b)];
                operation(&mut self.circuit, op, &words, terms.value(b), range.width())
            }
            Node::Select(operands) => {
                let [condition, yes, no] = operands.map(operand);
                Vec::from_iter(
                    (0..range.width()).map(|bit| self.circuit.select(condition.at(0), yes.at(bit), no.at(bit))),
                )
            }
            Node::Load(table, index) => {
                let index = (operand(index), terms.range(index));
                linear_table(&mut self.circuit, terms.table(table), index, range.width()).unwrap_or_default()
            }
        };
        wires.resize_with(range.width() as usize, || self.circuit.opaque());
        wires.extend((!range.is_signed()).then_some(Wire::FALSE));
        Word(wires)
    }
}

/// The low `width` bits of a sum, or with a `flip` of 1 of a difference.
fn sum(circuit: &mut Circuit, a: &Word, b: &Word, flip: Wire, width: u32) -> Vec<Wire> {
    let mut carry = flip;
    let full_adder = |bit| {
        let [a, b] = [a.at(bit), circuit.xor(b.at(bit), flip)];
        let half = circuit.xor(a, b);
        let sum = circuit.xor(half, carry);
        carry = circuit.majority([a, b, carry]);
        sum
    };
    (0..width).map(full_adder).collect()
}

fn is_less(circuit: &mut Circuit, a: &Word, b: &Word) -> Wire {
    let width = a.len().max(b.len()) + 1;
    sum(circuit, a, b, Wire::TRUE, width)[width as usize - 1]
}

/// The sum of shifted copies of one factor, for each bit of whichever has few that can be set.
fn product(circuit: &mut Circuit, words: &[Word; 2], width: u32) -> Option<Vec<Wire>> {
    let is_sparse = |word: &Word| {
        word.at(Int::BITS) == Wire::FALSE
            && word.0.iter().filter(|&&wire| wire != Wire::FALSE).count() <= MAX_PRODUCT_TERMS
    };
    let sparse = words.iter().rposition(is_sparse)?;
    let mut total = Word::of_number(Int::ZERO);
    for (&wire, bit) in words[sparse].0.iter().zip(0..).filter(|(wire, _)| **wire != Wire::FALSE) {
        let copy = Word(words[1 - sparse].0.iter().map(|&other| circuit.and(wire, other)).collect());
        total = Word(sum(circuit, &total, &copy.shifted(bit), Wire::FALSE, width));
    }
    Some(total.0)
}

/// Up to `width` low bits of a result. Those that it leaves out are opaque. `by` is the second operand, if that is a number.
fn operation(circuit: &mut Circuit, op: Op, words: &[Word; 2], by: Option<Int>, width: u32) -> Vec<Wire> {
    let [a, b] = words;
    let count = by.and_then(|by| u8::try_from(by).ok()).map(u32::from);
    let bits = 0..width;
    match op {
        Op::Xor => bits.map(|bit| circuit.xor(a.at(bit), b.at(bit))).collect(),
        Op::And => bits.map(|bit| circuit.and(a.at(bit), b.at(bit))).collect(),
        Op::Or => bits.map(|bit| circuit.or(a.at(bit), b.at(bit))).collect(),
        Op::Add => sum(circuit, a, b, Wire::FALSE, width),
        Op::Sub => sum(circuit, a, b, Wire::TRUE, width),
        // The negative of a flag is a mask, which needs no carry.
        Op::Mul if by == Some(Int::MINUS_ONE) => sum(circuit, &Word::of_number(Int::ZERO), a, Wire::TRUE, width),
        Op::Mul => product(circuit, words, width).unwrap_or_default(),
        Op::Shl if let Some(count) = count => {
            bits.map(|bit| bit.checked_sub(count).map_or(Wire::FALSE, |bit| a.at(bit))).collect()
        }
        Op::Shr if let Some(count) = count => bits.map(|bit| a.at(bit + count)).collect(),
        Op::Signed(kept) => bits.map(|bit| a.at(bit.min(kept - 1))).collect(),
        // A remainder keeps as many low bits as its divisor has factors of 2.
        Op::Rem if let Some(by) = by.filter(|&by| by > 0) => (0..by.trailing_zeros()).map(|bit| a.at(bit)).collect(),
        Op::Eq | Op::Ne => {
            let differs = (0..a.len().max(b.len())).fold(Wire::FALSE, |any, bit| {
                let difference = circuit.xor(a.at(bit), b.at(bit));
                circuit.or(any, difference)
            });
            vec![differs.equals(op == Op::Ne)]
        }
        Op::Lt => vec![is_less(circuit, a, b)],
        Op::Le => vec![!is_less(circuit, b, a)],
        Op::Min | Op::Max => {
            let is_first = is_less(circuit, a, b).equals(op == Op::Min);
            bits.map(|bit| circuit.select(is_first, a.at(bit), b.at(bit))).collect()
        }
        Op::Popcount => vec![(0..128).fold(Wire::FALSE, |parity, bit| circuit.xor(parity, a.at(bit)))],
        _ => Vec::new(),
    }
}

/// A table is linear if T\[i\] = T\[0\] + Σ i_k (T\[2^k\] + T\[0\]), as those of a CRC or a jump-ahead are.
fn linear_table(
    circuit: &mut Circuit,
    table: &Table,
    (index, indices): (Word, Interval),
    width: u32,
) -> Option<Vec<Wire>> {
    let index_bits = bit_length(indices.hi);
    if indices.is_signed() || index_bits > MAX_LINEAR_CELLS.ilog2() {
        return None;
    }
    let cells = table.cells.get(..1 << index_bits)?;
    let is_sum = |at: usize| cells[at] == cells[at & (at - 1)] ^ cells[1 << at.trailing_zeros()] ^ cells[0];
    let wire = |bit: u32| {
        let taps = (0..index_bits).filter(|&tap| (cells[1 << tap] ^ cells[0]) >> bit & 1 == 1);
        taps.fold(Wire::TRUE.equals(cells[0] >> bit & 1 == 1), |sum, tap| circuit.xor(sum, index.at(tap)))
    };
    (1..cells.len()).all(is_sum).then(|| (0..width).map(wire).collect())
}
