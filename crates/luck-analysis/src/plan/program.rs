//! The program that makes one move on a packed state, and what can be learnt from it.

use std::ops::Range;

use luck_lang::ir::{BlockId, Builder, Exit, Fault, FaultKind, Inst, Operand, Program};
use luck_lang::passes::{self, LiveBits};
use luck_lang::{Interval, Op, Verdict};
use rustc_hash::FxHashSet;

use super::edges::{HAS_FAILED, IS_OVER};
use crate::game::machine::Machine;

/// A move emits its cost, a code and the two halves of a value, and then the state.
pub(super) const HEADER_WORDS: usize = 4;

pub(super) fn move_range(moves: &Range<usize>) -> Interval {
    Interval::new(moves.start as u64, moves.end as u64 - 1)
}

/// The program whose inputs are a state and one of some moves. An unmet `require` is its only fault.
pub(super) fn one_move(machine: &Machine, faults: &[Fault], moves: &Range<usize>) -> Program {
    let mut code = machine.resumed();
    let choice = code.input(move_range(moves));
    let cost = code.reg(Interval::unsigned(32));
    let flags = code.reg(Interval::unsigned(32));
    let value = code.reg(Interval::signed(64));
    let rest = code.block();
    let lost = code.block();
    let emit = |code: &mut Builder, [cost, flags, value]: [Operand; 3], state: Vec<Operand>| {
        let high = code.op_const(Op::Shr, value, 32);
        let halves = [value, high].map(|half| code.op_const(Op::And, half, u32::MAX));
        code.push(Inst::Emit([cost, flags].into_iter().chain(halves).chain(state).collect()));
    };
    code.exit(Exit::Jump(machine.head), rest);
    let state = machine.pack(&mut code);
    emit(&mut code, [cost, flags, value].map(Operand::Reg), state);

    let on_verdict = |code: &mut Builder, verdict: Verdict| {
        let can_go_on = code.op(Op::Le, verdict.is_over, verdict.holds);
        code.guard(can_go_on, lost);
        let is_short = code.op_const(Op::Xor, verdict.holds, 1);
        let shortfall = code.op_const(Op::Max, verdict.shortfall, 1);
        let distance = code.op(Op::Mul, is_short, shortfall);
        let over = code.op_const(Op::Mul, verdict.is_over, IS_OVER);
        let both = code.op(Op::Or, distance, over);
        code.set(cost, verdict.spent);
        code.set(flags, both);
        code.set(value, verdict.value);
    };
    code.rewrite_with_verdicts(
        &machine.game,
        |_, _| (),
        on_verdict,
        |code, exit| match exit {
            Exit::Rest(_) => Exit::Jump(rest),
            Exit::Draw(draw) => {
                code.set(draw.into, choice.into());
                Exit::Jump(draw.next)
            }
            Exit::Fault(fault) if fault.kind != FaultKind::Unmet => {
                let number =
                    faults.iter().position(|known| known.span == fault.span && known.kind == fault.kind).unwrap_or(0);
                let head = [Operand::int(0), Operand::int(HAS_FAILED | number as u32), fault.value];
                emit(code, head, vec![Operand::int(0); machine.packing.words()]);
                Exit::Stop
            }
            _ => exit.clone(),
        },
    );
    passes::simplify(&mut code.program);
    code.program
}

/// A move that is ruled out emits nothing.
pub(super) fn without_requirements(mut program: Program) -> Program {
    let unmet = program.blocks.iter_mut().filter(|block| matches!(block.exit, Exit::Fault(_)));
    for block in unmet {
        block.exit = Exit::Stop;
    }
    passes::pack_arrays(&mut program);
    program
}

/// The part of a move that may rule it out before its arguments matter, if there is one.
pub(super) fn precondition(program: &Program) -> Option<Program> {
    let order = program.reverse_postorder();
    let mut may_refuse = FxHashSet::<BlockId>::default();
    let mut tainted = FxHashSet::from_iter(program.inputs.last()?.cells.regs(Interval::ALL));
    // The blocks from which a `require` may yet fail, and the registers there that the choice of move may reach.
    let mut known = usize::MAX;
    while std::mem::replace(&mut known, may_refuse.len() + tainted.len()) != known {
        for &id in order.iter().rev() {
            if matches!(program[id].exit, Exit::Fault(_))
                || program[id].exit.targets().any(|to| may_refuse.contains(&to))
            {
                may_refuse.insert(id);
            }
        }
        for inst in order.iter().filter(|id| may_refuse.contains(id)).flat_map(|&id| &program[id].insts) {
            if inst.reads().iter().any(|reg| tainted.contains(reg)) {
                tainted.extend(inst.writes());
            }
        }
    }
    let mut code = Builder::resume(program.clone());
    for id in order {
        let is_chosen = |operand: &Operand| matches!(operand, Operand::Reg(reg) if tainted.contains(reg));
        if !may_refuse.contains(&id) || program[id].exit.operands().iter().any(is_chosen) {
            code.rewrite(id);
            code.push(Inst::Emit(vec![Operand::int(0)]));
            code.leave(Exit::Stop);
        }
    }
    passes::simplify(&mut code.program);
    let can_refuse = code.program.exits().any(|exit| matches!(exit, Exit::Fault(_)));
    can_refuse.then(|| without_requirements(code.program))
}

/// For each word of the state, the bits that a move has any use for, unless that is all of them.
pub(super) fn needed_bits(machine: &Machine, program: &Program) -> Option<Vec<u32>> {
    let live = LiveBits::of(program, None);
    let words = program.inputs[..machine.packing.words()].iter().flat_map(|input| input.cells.regs(Interval::ALL));
    let masks: Vec<_> = words.map(|reg| live.mask(program.entry, reg).as_u32()).collect();
    (masks.iter().map(|mask| mask.count_ones() as usize).sum::<usize>() < machine.packing.bits).then_some(masks)
}
