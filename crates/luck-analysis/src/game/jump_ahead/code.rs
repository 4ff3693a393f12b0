//! Writes a linear map as code.

use luck_lang::ir::{Array, Builder, Operand, Reg};
use luck_lang::{Int, Op};

use crate::game::packing::Slot;
use crate::game::symbolic::Part;
use crate::math::integers::{bit_length, bounded, low_bits, spread};
use crate::math::linear::Map;

/// The bits of the state that index each table of a map over GF(2). A table then fits one or two vector registers.
const TABLE_BITS: u32 = 4;

/// Roughly, the instructions of any power of a part's map.
pub(super) fn size(part: &Part) -> usize {
    match &part.map {
        Map::Affine { .. } => 4,
        Map::Binary { columns, .. } => columns.len().div_ceil(TABLE_BITS as usize) * (1 + 2 * part.slots.len()),
    }
}

/// Replaces the kept bits of some slots by their image.
pub(super) fn apply(code: &mut Builder, map: &Map, slots: &[(Reg, Slot)]) {
    let images = match map {
        Map::Affine { times, plus, modulus } => {
            let product = code.op_const(Op::Mul, slots[0].0.into(), bounded(times));
            let sum = code.op_const(Op::Add, product, bounded(plus));
            let modulus = bounded(modulus);
            let (op, by) = if modulus.count_ones() == 1 { (Op::And, modulus - 1) } else { (Op::Rem, modulus) };
            vec![code.op_const(op, sum, by)]
        }
        Map::Binary { columns, plus } => matrix_product(code, columns, *plus, slots),
    };
    for (&(reg, slot), mut image) in slots.iter().zip(images) {
        if slot.range.is_signed() {
            image = code.op_const(Op::Signed(slot.range.width()), image, 0);
        }
        code.set(reg, image);
    }
}

/// The method of the Four Russians: the sum of the columns of each few bits of the state is looked up in a table.
fn matrix_product(code: &mut Builder, columns: &[Int], plus: Int, slots: &[(Reg, Slot)]) -> Vec<Operand> {
    let mut images = Vec::from_iter(unpacked(plus, slots).into_iter().map(Operand::Const));
    let mut columns = columns.iter().copied();
    for &(reg, slot) in slots {
        let column_of = |bit| if slot.mask >> bit & 1 == 1 { columns.next().unwrap_or_default() } else { Int::ZERO };
        let of_slot = Vec::from_iter((0..bit_length(slot.mask)).map(column_of));
        for (group, shift) in of_slot.chunks(TABLE_BITS as usize).zip((0..).step_by(TABLE_BITS as usize)) {
            // A bit whose column is zero is left out of the index, and so stays dead.
            let used: u32 = (0..group.len()).filter(|&bit| group[bit] != 0).map(|bit| 1 << bit).sum();
            let moved = code.op_const(Op::Shr, reg.into(), shift as u32);
            let index = code.op_const(Op::And, moved, used);
            let sum = |bits: usize| {
                (0..group.len()).filter(|bit| bits >> bit & 1 == 1).fold(Int::ZERO, |sum, bit| sum ^ group[bit])
            };
            let sums = Vec::from_iter((0..1 << group.len()).map(|bits| unpacked(sum(bits), slots)));
            for (number, image) in images.iter_mut().enumerate() {
                let table = Vec::from_iter(sums.iter().map(|sum| sum[number]));
                if table.iter().any(|&cell| cell != 0) {
                    let term = code.load(&Array::table(table), index);
                    *image = code.op(Op::Xor, *image, term);
                }
            }
        }
    }
    images
}

/// The bits of each slot, from a vector that has their kept bits pushed together.
fn unpacked(mut vector: Int, slots: &[(Reg, Slot)]) -> Vec<Int> {
    let mut values = Vec::new();
    for (_, slot) in slots {
        let bits = slot.mask.count_ones();
        values.push(spread(vector & low_bits(bits), slot.mask));
        vector >>= bits;
    }
    values
}
