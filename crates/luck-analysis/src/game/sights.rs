//! The code that holds an output to a sight.

use luck_lang::ir::{Array, Builder, Operand};
use luck_lang::{Int, Interval, Op, Sight};

use crate::Automaton;

/// The most values of an output for which its kind is looked up in a table.
const MAX_TABLE: i128 = 1024;
/// Otherwise each sight of a pattern takes a bit of one value, which has room for this many.
const MAX_SIGHTS: usize = 120;

/// Writes the code for whether an output, whose cells have the `whole` ranges, fits a sight. It does not branch.
pub(crate) fn fits(code: &mut Builder, cells: &[Operand], whole: &[Interval], sight: &Sight) -> Operand {
    let mut any = Operand::int(0);
    for choice in sight.choices() {
        let mut all = Operand::int(1);
        for cell in (0..cells.len()).filter(|&cell| choice[cell] != whole[cell]) {
            let inside = within(code, cells[cell], Operand::Const(choice[cell].lo), Operand::Const(choice[cell].hi));
            all = code.op(Op::And, all, inside);
        }
        any = code.op(Op::Or, any, all);
    }
    any
}

pub(crate) fn within(code: &mut Builder, value: Operand, lo: Operand, hi: Operand) -> Operand {
    let is_above = code.op(Op::Le, lo, value);
    let is_below = code.op(Op::Le, value, hi);
    code.op(Op::And, is_above, is_below)
}

/// Writes the code for which of several sights an output fits, as a bit for each.
pub(crate) fn mask(code: &mut Builder, cells: &[Operand], whole: &[Interval], sights: &[Sight]) -> Operand {
    let mut mask = Operand::int(0);
    for (sight, place) in sights.iter().zip(0u32..) {
        let flag = fits(code, cells, whole, sight);
        let bit = code.op_const(Op::Shl, flag, place);
        mask = code.op(Op::Or, mask, bit);
    }
    mask
}

pub(crate) fn table(cells: impl IntoIterator<Item = u32>) -> Array {
    Array::table(Vec::from_iter(cells.into_iter().map(Int::from)))
}

/// Whether [`kind`] can be written.
pub(crate) fn can_sort(automaton: &Automaton, whole: &[Interval]) -> bool {
    automaton.sights.len() <= MAX_SIGHTS || matches!(whole, [range] if range.count() <= MAX_TABLE)
}

/// The code for [`Automaton::kind`].
pub(crate) fn kind(code: &mut Builder, automaton: &Automaton, whole: &[Interval], output: &[Operand]) -> Operand {
    if let [range] = *whole
        && range.count() <= MAX_TABLE
    {
        let place = code.op_const(Op::Sub, output[0], range.lo);
        return code.load(&table(range.values().map(|value| automaton.kind(&[value]))), place);
    }
    let fitting = mask(code, output, whole, &automaton.sights);
    let mut kind = Operand::int(0);
    for (allowed, number) in automaton.kinds.iter().zip(0u32..).skip(1) {
        let expected: Int = allowed.iter().zip(0u32..).map(|(&fits, place)| Int::from(fits) << place).sum();
        let is_this = code.op_const(Op::Eq, fitting, expected);
        let term = code.op_const(Op::Mul, is_this, number);
        kind = code.op(Op::Add, kind, term);
    }
    kind
}
