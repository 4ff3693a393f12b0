//! Packs the bits that matter of some values into 32-bit words, which is how they go into and out of a batch.

use luck_lang::ir::{Builder, Operand};
use luck_lang::{Int, Interval, Op};

use crate::math::integers::{low_bits, runs};

/// A value, and the bits of it that are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub range: Interval,
    /// Within the width of the range. It is 0 if the range has one value.
    pub mask: Int,
}

impl Slot {
    pub fn new(range: Interval, live: Int) -> Self {
        let width = range.width().min(Int::BITS - 2);
        // Every bit above a sign is that sign.
        let sign = if range.is_signed() && live >> width != 0 { Int::ONE << (width - 1) } else { Int::ZERO };
        Self { range, mask: if range.single().is_some() { Int::ZERO } else { live & low_bits(width) | sign } }
    }

    pub fn whole(range: Interval) -> Self {
        Self::new(range, Int::MINUS_ONE)
    }

    pub fn is_whole(self) -> bool {
        self == Self::whole(self.range)
    }

    /// The value whose kept bits are these, and whose others are zero.
    pub fn value(self, bits: Int) -> Int {
        let signed = || Op::Signed(self.range.width()).apply(bits, Int::ZERO);
        self.range.single().unwrap_or_else(|| if self.range.is_signed() { signed() } else { bits })
    }
}

/// Some bits in a row of one slot, within one word.
#[derive(Clone, Copy, Debug)]
struct Piece {
    slot: usize,
    from: u32,
    word: usize,
    at: u32,
    mask: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Packing {
    pub slots: Vec<Slot>,
    pieces: Vec<Piece>,
    pub bits: usize,
}

impl Packing {
    pub fn new(slots: Vec<Slot>) -> Self {
        let mut pieces = Vec::new();
        let mut bits = 0;
        for (slot, Slot { mask, .. }) in slots.iter().enumerate() {
            for (mut from, _, run) in runs(*mask) {
                let end = from + run.count_ones();
                while from < end {
                    let at = bits as u32 % 32;
                    let length = (end - from).min(32 - at);
                    pieces.push(Piece { slot, from, word: bits / 32, at, mask: u32::MAX >> (32 - length) });
                    from += length;
                    bits += length as usize;
                }
            }
        }
        Self { slots, pieces, bits }
    }

    /// At least 1.
    pub fn words(&self) -> usize {
        self.bits.div_ceil(32).max(1)
    }

    pub fn encode(&self, values: &[Int]) -> Vec<u32> {
        let mut words = vec![0; self.words()];
        for piece in &self.pieces {
            words[piece.word] |= ((values[piece.slot] >> piece.from).as_u32() & piece.mask) << piece.at;
        }
        words
    }

    pub fn decode(&self, words: &[u32]) -> Vec<Int> {
        let mut values = vec![Int::ZERO; self.slots.len()];
        for piece in &self.pieces {
            values[piece.slot] |= Int::from(words[piece.word] >> piece.at & piece.mask) << piece.from;
        }
        for (value, slot) in values.iter_mut().zip(&self.slots) {
            *value = slot.value(*value);
        }
        values
    }

    /// The code for [`Packing::encode`].
    pub fn pack(&self, code: &mut Builder, values: &[Operand]) -> Vec<Operand> {
        let mut words = vec![Operand::int(0); self.words()];
        for piece in &self.pieces {
            let bits = moved(code, values[piece.slot], piece.from, piece.mask, piece.at);
            words[piece.word] = code.op(Op::Or, words[piece.word], bits);
        }
        words
    }

    /// The code for [`Packing::decode`].
    pub fn unpack(&self, code: &mut Builder, words: &[Operand]) -> Vec<Operand> {
        let mut values = vec![Operand::int(0); self.slots.len()];
        for piece in &self.pieces {
            let bits = moved(code, words[piece.word], piece.at, piece.mask, piece.from);
            values[piece.slot] = code.op(Op::Or, values[piece.slot], bits);
        }
        for (value, slot) in values.iter_mut().zip(&self.slots) {
            if slot.range.is_signed() {
                *value = code.op_const(Op::Signed(slot.range.width()), *value, 0);
            }
            // This changes nothing, but keeps the range that the value is known to have.
            if slot.is_whole() {
                let capped = code.op_const(Op::Min, *value, slot.range.hi);
                *value = code.op_const(Op::Max, capped, slot.range.lo);
            }
        }
        values
    }
}

/// Writes the code that moves the bits under a mask from one place to another.
fn moved(code: &mut Builder, value: Operand, from: u32, mask: u32, to: u32) -> Operand {
    let lowered = code.op_const(Op::Shr, value, from);
    let bits = code.op_const(Op::And, lowered, mask);
    code.op_const(Op::Shl, bits, to)
}
