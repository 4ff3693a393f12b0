//! Values of which some bits are linear over GF(2) in the bits of the inputs.

use std::sync::Arc;

use luck_lang::ir::Table;
use luck_lang::{Int, Interval, Op};

use super::BITS;
use super::executor::Form;
use super::registers::Domain;
use crate::game::packing::Slot;

/// The variables whose sum a bit is, with the constant at [`BITS`], unless it is not linear.
type Bit = Option<Int>;

const ZERO: Bit = Some(Int::ZERO);
const ONE: Bit = Some(Int::from_words(1 << (BITS - 128), 0));

/// The most cells of a table that is tested for being linear.
const MAX_LINEAR_CELLS: usize = 256;

/// From the lowest. The last goes on for ever.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bits(Vec<Bit>);

fn xor(a: Bit, b: Bit) -> Bit {
    Some(a? ^ b?)
}

/// What two of three bits are, which is also `and` beside a 0, `or` beside a 1, and a carry.
fn majority(a: Bit, b: Bit, c: Bit) -> Bit {
    let settled = |(a, b, c)| match xor(a, b) {
        ZERO => Some(a),
        ONE => Some(c),
        _ => None,
    };
    [(a, b, c), (a, c, b), (b, c, a)].into_iter().find_map(settled)?
}

impl Bits {
    /// The kept bits of a slot are the variables from `first` on. The others cannot matter.
    pub fn input(slot: Slot, first: u32) -> Self {
        let mut variables = first..;
        let width = slot.range.width();
        let bit = |at: u32| {
            if slot.mask >> at & 1 == 0 {
                return ZERO;
            }
            variables.next().filter(|&variable| variable < BITS).map(|variable| Int::ONE << variable)
        };
        let varying = Self::new((0..width + u32::from(!slot.range.is_signed())).map(bit));
        slot.range.single().map_or(varying, Self::literal)
    }

    fn new(bits: impl IntoIterator<Item = Bit>) -> Self {
        let mut bits: Vec<_> = bits.into_iter().take(Int::BITS as usize).collect();
        while matches!(bits[..], [.., a, b] if a == b) {
            bits.pop();
        }
        Self(bits)
    }

    pub fn at(&self, bit: u32) -> Bit {
        self.0[(bit as usize).min(self.0.len() - 1)]
    }

    fn zip(&self, other: &Self, mut join: impl FnMut(Bit, Bit) -> Bit) -> Self {
        Self::new((0..=self.0.len().max(other.0.len()) as u32).map(|bit| join(self.at(bit), other.at(bit))))
    }

    fn shifted(&self, count: usize) -> Self {
        Self::new(std::iter::repeat_n(ZERO, count).chain(self.0.iter().copied()))
    }

    /// The sum, or with a `flip` of 1 the difference.
    fn sum(&self, other: &Self, flip: Bit) -> Self {
        let mut carry = flip;
        self.zip(other, |a, b| {
            let b = xor(b, flip);
            let carried = carry;
            carry = majority(a, b, carried);
            xor(xor(a, b), carried)
        })
    }

    fn flag(bit: Bit) -> Self {
        Self::new([bit, ZERO])
    }
}

impl Domain for Bits {
    fn unknown() -> Self {
        Self(vec![None])
    }

    fn literal(value: Int) -> Self {
        Self::new(
            (0..=Interval::point(value).width().min(Int::BITS - 1))
                .map(|at| if value >> at & 1 == 1 { ONE } else { ZERO }),
        )
    }

    fn constant(&self) -> Option<Int> {
        let mut digits = self.0.iter().rev().map(|&bit| (bit == ZERO || bit == ONE).then_some(Int::from(bit == ONE)));
        let sign = -digits.next()??;
        digits.try_fold(sign, |high, digit| Some(high << 1 | digit?))
    }

    fn apply(op: Op, a: &Self, b: &Self) -> Self {
        let (a, b) = if op.commutes() && a.constant().is_some() { (b, a) } else { (a, b) };
        let by = b.constant().filter(|&by| by >= 0);
        let count = by.filter(|&by| by < i128::from(Int::BITS)).map(|by| by.as_usize());
        let differs = || a.zip(b, xor).0.into_iter().fold(ZERO, |any, bit| majority(any, bit, ONE));
        match op {
            Op::Xor => a.zip(b, xor),
            Op::And => a.zip(b, |a, b| majority(a, b, ZERO)),
            Op::Or => a.zip(b, |a, b| majority(a, b, ONE)),
            Op::Add => a.sum(b, ZERO),
            Op::Sub => a.sum(b, ONE),
            Op::Mul if let Some(by) = by => {
                let terms = (0..Int::BITS).filter(|&at| by >> at & 1 == 1).map(|at| a.shifted(at as usize));
                terms.fold(Self::literal(Int::ZERO), |sum, term| sum.sum(&term, ZERO))
            }
            Op::Shl if let Some(count) = count => a.shifted(count),
            Op::Shr if let Some(count) = count => Self::new(a.0[count.min(a.0.len() - 1)..].iter().copied()),
            // A remainder keeps as many low bits as its divisor has factors of 2.
            Op::Rem if let Some(by) = by.filter(|&by| by > 0) => {
                Self::new((0..by.trailing_zeros()).map(|bit| a.at(bit)).chain([None]))
            }
            Op::Signed(bits) => Self::new((0..bits).map(|bit| a.at(bit))),
            Op::Ne => Self::flag(differs()),
            Op::Eq => Self::flag(xor(differs(), ONE)),
            Op::Lt => Self::flag(a.sum(b, ONE).at(Int::BITS)),
            Op::Le => Self::flag(xor(b.sum(a, ONE).at(Int::BITS), ONE)),
            Op::Popcount => Self::new([(0..128).map(|bit| a.at(bit)).fold(ZERO, xor), None]),
            _ => Self::unknown(),
        }
    }

    /// A table is linear if T\[i\] = T\[0\] + Σ i_k (T\[2^k\] + T\[0\]), as those of a CRC or a jump-ahead are.
    fn load(table: &Arc<Table>, index: &Self) -> Self {
        let cells = &table.cells;
        if let Some(&cell) = index.constant().and_then(|index| cells.get(usize::try_from(index).ok()?)) {
            return Self::literal(cell);
        }
        let index_bits = cells.len().ilog2();
        let is_inside =
            (index_bits..=index.0.len() as u32).all(|bit| index.at(bit) == ZERO) && index.at(Int::BITS) == ZERO;
        let is_sum = |at: usize| cells[at] == cells[at & (at - 1)] ^ cells[1 << at.trailing_zeros()] ^ cells[0];
        if !is_inside || cells.len() > MAX_LINEAR_CELLS || !(1..1 << index_bits).all(is_sum) {
            return Self::unknown();
        }
        (0..index_bits).fold(Self::literal(cells[0]), |sum, bit| {
            let column = Self::literal(cells[1 << bit] ^ cells[0]);
            sum.zip(&column, |sum, column| if column == ONE { xor(sum, index.at(bit)) } else { sum })
        })
    }
}

impl Form for Bits {
    /// This is what makes `if x & 1 == 1 { x ^= TAPS }` linear.
    fn either(condition: Option<&Self>, yes: &Self, no: &Self) -> Self {
        yes.zip(no, |yes, no| match xor(yes, no) {
            ZERO => no,
            ONE => xor(no, condition?.at(0)),
            _ => None,
        })
    }
}
