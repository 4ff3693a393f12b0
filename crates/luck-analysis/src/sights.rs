//! The code that holds an output to a sight.

use luck_lang::ir::{Builder, Operand};
use luck_lang::{Interval, Op, Sight};

/// Writes the code for whether an output, whose cells have the `whole` ranges, fits a sight. It does not branch.
pub(crate) fn fits(code: &mut Builder, cells: &[Operand], whole: &[Interval], sight: &Sight) -> Operand {
    sight.choices().iter().fold(Operand::int(0), |any, choice| {
        let narrowed = (0..cells.len()).filter(|&cell| choice[cell] != whole[cell]);
        let all = narrowed.fold(Operand::int(1), |all, cell| {
            let inside = within(code, cells[cell], [choice[cell].lo, choice[cell].hi].map(Operand::Const));
            code.op(Op::And, all, inside)
        });
        code.op(Op::Or, any, all)
    })
}

pub(crate) fn within(code: &mut Builder, value: Operand, [lo, hi]: [Operand; 2]) -> Operand {
    let sides = [code.op(Op::Le, lo, value), code.op(Op::Le, value, hi)];
    code.op(Op::And, sides[0], sides[1])
}

/// The same for several sights, as a bit for each.
pub(crate) fn mask(code: &mut Builder, cells: &[Operand], whole: &[Interval], sights: &[Sight]) -> Operand {
    sights.iter().zip(0u32..).fold(Operand::int(0), |mask, (sight, place)| {
        let flag = fits(code, cells, whole, sight);
        let bit = code.by(Op::Shl, flag, place);
        code.op(Op::Or, mask, bit)
    })
}
