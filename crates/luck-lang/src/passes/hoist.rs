//! Moves work ahead of a draw that it does not depend on.
//!
//! In `let a = rand(); let b = rand(); emit a % 6 + b % 6;` that leaves six states at the second
//! draw, rather than one for each face of the first.

use rustc_hash::FxHashSet;

use crate::ir::{Exit, Inst, Operand, Program};

pub(super) fn above_draws(program: &mut Program) {
    let (order, arrivals) = (program.order(), program.arrivals());
    for id in order.into_iter().rev() {
        let Exit::Draw(draw) = program[id].exit.clone() else { continue };
        if arrivals[draw.next.0] > 1 {
            continue;
        }
        // What is written, and what is used at all, by the draw and by the instructions that stay.
        let mut written = FxHashSet::from_iter([draw.into]);
        let mut used: FxHashSet<_> = draw.ends.into_iter().chain([draw.into.into()]).collect();
        let can_move = |inst: &mut Inst| {
            let moves = matches!(*inst, Inst::Set(reg, _) if !used.contains(&reg.into()));
            let moves = moves && !inst.reads().iter().any(|reg| written.contains(reg));
            if !moves {
                written.extend(inst.writes());
                used.extend(inst.writes().chain(inst.reads()).map(Operand::Reg));
            }
            moves
        };
        let moved: Vec<_> = program[draw.next].insts.extract_if(.., can_move).collect();
        program[id].insts.extend(moved);
    }
}
