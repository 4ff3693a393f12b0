//! Bounds on what a game can emit, from the ranges of its registers.

use luck_lang::ir::{BlockId, Inst, Program};
use luck_lang::passes::{KnownRanges, Ranges};
use luck_lang::{Interval, Model, Scalar, Type};

/// The most outputs that count as few.
const FEW_OUTPUTS: f64 = 4096.0;

/// For each cell of an output, ranges that cover all that it can be.
pub(crate) fn cells(game: &Program, output: &Type) -> Vec<Vec<Interval>> {
    let mut reach = vec![Vec::new(); output.cells()];
    let ranges = Ranges::of(game);
    let mut known = KnownRanges::new(game);
    for (id, block) in game.blocks.iter().enumerate() {
        if !ranges.enter(BlockId(id), &mut known) {
            continue;
        }
        for inst in &block.insts {
            if let Inst::Emit(cells) = inst {
                for ((ranges, &cell), whole) in reach.iter_mut().zip(cells).zip(output.ranges()) {
                    ranges.extend(known.of(cell).meet(whole));
                }
            }
            known.step(inst);
        }
    }
    reach
}

/// Whether a game is sure to have so few different outputs that it pays to remember each.
pub(crate) fn has_few_outputs(game: &Program, output: &Type) -> bool {
    let values =
        |ranges: Vec<Interval>| Interval::union(ranges).iter().map(|range| range.count().as_f64()).sum::<f64>();
    cells(game, output).into_iter().map(values).product::<f64>() <= FEW_OUTPUTS
}

/// What the outputs in a range may be worth.
pub(crate) fn worths(model: &Model, outputs: Interval) -> Interval {
    match model.output.scalar() {
        Some(Scalar::Enum(_)) => {
            let each = outputs.values().filter_map(|member| model.worth(&[member])).map(Interval::point);
            each.reduce(Interval::hull).unwrap_or(outputs)
        }
        _ => outputs,
    }
}
