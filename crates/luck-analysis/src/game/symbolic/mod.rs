//! Steps that are affine modulo a number, or linear over GF(2).
//!
//! They are recognised by symbolic execution of the IR, and never from a name or a
//! constant. Any number of such steps is one [`Map`], which gives jumps, periods and distances
//! without walking.

mod bits;
mod executor;
mod registers;
mod residue;

use bits::Bits;
use dashu_int::UBig;
use luck_lang::ir::Program;
use luck_lang::{Int, Interval};
pub(crate) use registers::Domain;
pub(crate) use residue::{Congruence, Residue};

use super::packing::Slot;
use crate::math::integers::{bit_length, bounded, gather, spread, unsigned};
use crate::math::linear::Map;

/// The most bits of a [`Map::Binary`]. A form has one more, for its constant.
pub(crate) const BITS: u32 = Int::BITS - 2;

/// What a program emits, in terms of its inputs.
#[derive(Debug)]
pub(crate) struct Forms {
    residues: Vec<Residue>,
    bits: Vec<Bits>,
    /// Where the bits of each input start among the variables of `bits`.
    offsets: Vec<u32>,
    /// Whether a run-time error could not be ruled out.
    pub may_fail: bool,
}

/// Some slots of a state, which move by themselves.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// The numbers of the slots, each with its mask.
    pub slots: Vec<(usize, Int)>,
    pub map: Map,
}

impl Forms {
    /// For a program whose inputs are the `slots`, one cell each, and which emits once and then accepts.
    pub fn of(program: &Program, slots: &[Slot]) -> Option<Self> {
        let mut offsets = Vec::new();
        let mut variables = 0;
        for slot in slots {
            offsets.push(variables);
            variables += slot.mask.count_ones();
        }
        let inputs = slots.iter().enumerate().map(|(number, &slot)| Residue::input(number, slot));
        let residues = executor::run(program, inputs)?;
        let inputs = slots.iter().zip(&offsets).map(|(&slot, &first)| Bits::input(slot, first));
        let bits = executor::run(program, inputs)?;
        Some(Self { residues: residues.emitted, bits: bits.emitted, offsets, may_fail: residues.may_fail })
    }

    /// An output as an affine map of one input, or of none. `modulus` is that of the map, if it is settled.
    pub fn affine(&self, output: usize, slot: Slot, modulus: Option<&UBig>) -> Option<(Option<usize>, Map)> {
        let form = self.residues[output].known()?;
        let is_binary = slot.mask & (slot.mask + 1) == 0;
        let binary = is_binary.then_some(unsigned(slot.mask + 1));
        // A value that is its own remainder is settled by it.
        let is_reduced = slot.is_whole()
            && !slot.range.is_signed()
            && Interval::new(0, bounded(&form.modulus) - 1).covers(form.range);
        let inherent = is_reduced.then(|| form.modulus.clone());
        let fits = |modulus: &UBig| (&form.modulus % modulus).is_zero() && *modulus <= UBig::ONE << 128;
        let modulus = modulus.cloned().or(binary.filter(fits)).or(inherent).filter(fits)?;
        Some((form.input, Map::affine(&form.times, &form.plus, modulus)))
    }

    /// Whether an output is an input as it is.
    pub fn is_copy(&self, output: usize) -> bool {
        self.exact_offset(output).is_some_and(|form| form.plus.is_zero())
    }

    /// What is added to an input to make the output of the same number, if that is all that is done to it.
    pub fn increment(&self, output: usize) -> Option<Int> {
        let form = self.exact_offset(output).filter(|form| form.input == Some(output))?;
        i64::try_from(&form.plus).ok().map(Int::from)
    }

    /// The form of an output that is an input plus a constant.
    fn exact_offset(&self, output: usize) -> Option<&Congruence> {
        self.residues[output].known().filter(|form| form.modulus.is_zero() && form.times.is_one())
    }

    /// Some outputs, pushed together, as a linear map of the bits of some inputs.
    pub fn binary(&self, outputs: &[(usize, Int)], inputs: &[(usize, Int)]) -> Option<Map> {
        let each_bit = |mask: Int| (0..bit_length(mask)).filter(move |&bit| mask >> bit & 1 == 1);
        let rows = outputs.iter().flat_map(|&(output, mask)| each_bit(mask).map(move |bit| self.bits[output].at(bit)));
        let rows: Vec<_> = rows.collect::<Option<_>>()?;
        let variables_of = |&(input, mask): &(usize, Int)| self.offsets[input]..self.offsets[input] + mask.count_ones();
        let variables: Vec<_> = inputs.iter().flat_map(variables_of).chain([BITS]).collect();
        if rows.len().max(variables.len() - 1) > BITS as usize || variables.iter().rev().skip(1).any(|&at| at >= BITS) {
            return None;
        }
        let allowed: Int = variables.iter().map(|&variable| Int::ONE << variable).sum();
        let column = |&variable: &u32| rows.iter().zip(0u32..).map(|(&row, at)| (row >> variable & 1) << at).sum();
        let mut columns: Vec<Int> = variables.iter().map(column).collect();
        let plus = columns.pop()?;
        rows.iter().all(|&row| row & !allowed == 0).then_some(Map::Binary { columns, plus })
    }

    /// The whole state as independent parts: each slot that is affine in itself, and then all the others.
    pub fn parts(&self, slots: &[Slot]) -> Option<Vec<Part>> {
        let varying = || slots.iter().enumerate().filter(|(_, slot)| slot.mask != 0);
        let (parts, others) = self.affine_parts(slots);
        let binary = |slots: Vec<_>| Some(Part { map: self.binary(&slots, &slots)?, slots });
        if others.is_empty() {
            return Some(parts);
        }
        // The others may read a slot that looked affine, such as a plain copy.
        match binary(others) {
            Some(part) => Some(parts.into_iter().chain([part]).collect()),
            None => Some(vec![binary(varying().map(|(number, slot)| (number, slot.mask)).collect())?]),
        }
    }

    /// For a state that is not linear as a whole: the parts of it that are, and that depend on nothing else.
    pub fn closed_parts(&self, slots: &[Slot]) -> Vec<Part> {
        let (mut parts, mut others) = self.affine_parts(slots);
        while let Some(stray) = others.iter().position(|&slot| self.binary(&[slot], &others).is_none()) {
            others.remove(stray);
        }
        if !others.is_empty()
            && let Some(map) = self.binary(&others, &others)
        {
            parts.push(Part { slots: others, map });
        }
        parts
    }

    /// The slots that are affine in themselves, and the others that vary, with their masks.
    fn affine_parts(&self, slots: &[Slot]) -> (Vec<Part>, Vec<(usize, Int)>) {
        let mut parts = Vec::new();
        let mut others = Vec::new();
        for (number, &slot) in slots.iter().enumerate().filter(|(_, slot)| slot.mask != 0) {
            match self.affine(number, slot, None).filter(|(input, _)| input.is_none_or(|input| input == number)) {
                Some((_, map)) => parts.push(Part { slots: vec![(number, slot.mask)], map }),
                None => others.push((number, slot.mask)),
            }
        }
        (parts, others)
    }
}

impl Part {
    /// Its state, from the values of all slots.
    pub fn read(&self, values: &[Int]) -> Int {
        self.slots.iter().rfold(Int::ZERO, |high, &(slot, mask)| high << mask.count_ones() | gather(values[slot], mask))
    }

    /// Sets the kept bits of its slots.
    pub fn write(&self, mut state: Int, values: &mut [Int]) {
        for &(slot, mask) in &self.slots {
            values[slot] = spread(state, mask);
            state >>= mask.count_ones();
        }
    }
}
