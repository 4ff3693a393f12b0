//! Live bits: for each block, the bits of each register that can reach an output, a draw, a branch
//! or an error.
//!
//! Whatever is in the other bits, the program does the same. So searches need not try them, and
//! chains can merge states that differ only there.
//!
//! It is liveness analysis with a mask in place of a flag, also known as demanded bits: a backward
//! dataflow problem, solved with a worklist.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{KnownRanges, Ranges};
use crate::ir::{Array, Block, BlockId, Exit, Inst, Operand, Program, Reg, Rvalue};
use crate::number::{low_mask, magnitude_bits};
use crate::{Int, Interval, Op};

/// Registers in order, each with a mask of its live bits. A negative mask has all high bits set.
pub type Masks = Vec<(Reg, Int)>;

/// The mask in which every bit is live.
const ALL_BITS: Int = Int::MINUS_ONE;

/// The live bits of a whole program.
#[derive(Debug)]
pub struct LiveBits {
    entries: Vec<Masks>,
    /// For each instruction, the live bits of what it writes.
    results: Vec<Vec<Int>>,
}

/// The ranges of an instruction's first two operands, and of what it writes.
#[derive(Clone, Copy)]
struct InstRanges {
    first: Interval,
    second: Interval,
    result: Interval,
}

impl InstRanges {
    const UNKNOWN: Self = Self { first: Interval::ALL, second: Interval::ALL, result: Interval::ALL };
}

impl LiveBits {
    /// Works out the live bits. Ranges sharpen them where a shift count or an index varies.
    pub fn of(program: &Program, ranges: Option<&Ranges>) -> Self {
        Self::solve(program, ranges, None)
    }

    /// With `bypasses`, the condition of a branch is dead as long as both its sides lead to one place with no live instruction.
    fn solve(program: &Program, ranges: Option<&Ranges>, mut bypasses: Option<&mut Bypasses>) -> Self {
        let order = program.reverse_postorder();
        let mut predecessors = vec![Vec::new(); program.blocks.len()];
        let mut inst_ranges = vec![Vec::new(); program.blocks.len()];
        let mut known = KnownRanges::new(program);
        for (index, &block) in order.iter().enumerate() {
            for target in program[block].exit.targets() {
                predecessors[target.0].push(index);
            }
            if ranges.is_some_and(|ranges| ranges.enter(block, &mut known)) {
                inst_ranges[block.0] = program[block].insts.iter().map(|inst| ranges_at(inst, &mut known)).collect();
            }
        }
        let results = program.blocks.iter().map(|block| vec![Int::ZERO; block.insts.len()]).collect();
        let mut live = Self { entries: vec![Vec::new(); program.blocks.len()], results };
        let mut worklist: BTreeSet<_> = (0..order.len()).collect();
        let mut demand = Demand::default();
        while let Some(index) = worklist.pop_last() {
            let id = order[index];
            let join = bypasses.as_ref().and_then(|bypasses| bypasses.join(id, &program[id].exit));
            live.transfer(id, &program[id], join.is_none(), &inst_ranges[id.0], &mut demand);
            if let Some(Bypasses(bypasses)) = &mut bypasses {
                let bypass = join.filter(|_| live.results[id.0].iter().all(|&mask| mask == 0));
                if std::mem::replace(&mut bypasses[id.0], bypass) != bypass {
                    worklist.extend(&predecessors[id.0]);
                }
            }
            let with_sign = |(reg, mask)| (reg, ranges.map_or(mask, |ranges| with_sign(mask, ranges.at(id, reg))));
            let mut entry: Masks = demand.0.drain().map(with_sign).collect();
            entry.sort_unstable_by_key(|(reg, _)| *reg);
            if entry != live.entries[id.0] {
                live.entries[id.0] = entry;
                worklist.extend(&predecessors[id.0]);
            }
        }
        live
    }

    /// Leaves in `demand` what a block needs on entry.
    fn transfer(
        &mut self,
        id: BlockId,
        block: &Block,
        is_exit_live: bool,
        inst_ranges: &[InstRanges],
        demand: &mut Demand,
    ) {
        for target in block.exit.targets() {
            for &(reg, mask) in self.at(target) {
                demand.add(reg.into(), mask);
            }
        }
        if let Exit::Draw(draw) = &block.exit {
            demand.take(draw.into);
        }
        for &operand in block.exit.operands().iter().filter(|_| is_exit_live) {
            demand.add(operand, ALL_BITS);
        }
        for (index, inst) in block.insts.iter().enumerate().rev() {
            self.results[id.0][index] = demand.step_back(inst, inst_ranges.get(index).unwrap_or(&InstRanges::UNKNOWN));
        }
    }

    /// The live registers on entry to a block.
    pub fn at(&self, block: BlockId) -> &Masks {
        &self.entries[block.0]
    }

    /// The live bits of one register on entry to a block.
    pub fn mask(&self, block: BlockId, reg: Reg) -> Int {
        let entry = self.at(block);
        entry.binary_search_by_key(&reg, |(reg, _)| *reg).map_or(Int::ZERO, |index| entry[index].1)
    }

    /// For each instruction of a block, the live bits of what it writes. An instruction with any
    /// other effect has them all.
    pub fn results(&self, block: BlockId) -> &[Int] {
        &self.results[block.0]
    }
}

/// The ranges at an instruction, which `known` then moves past.
fn ranges_at(inst: &Inst, known: &mut KnownRanges) -> InstRanges {
    let unused = Operand::int(0);
    let (a, b, written) = match *inst {
        Inst::Set(reg, Rvalue::Op(_, a, b)) => (a, b, reg.into()),
        Inst::Set(reg, Rvalue::Copy(a) | Rvalue::Load(_, a)) => (a, unused, reg.into()),
        Inst::Store(_, index, value) => (index, value, value),
        _ => (unused, unused, unused),
    };
    let a = known.of(a);
    let b = known.of(b);
    known.step(inst);
    InstRanges { first: a, second: b, result: known.of(written) }
}

/// The high bits of a value that may be negative are all its sign, so they live or die together.
/// An engine that keeps only the low bits relies on that.
fn with_sign(mask: Int, range: Interval) -> Int {
    let sign = !low_mask(range.width().max(1) - 1);
    if range.is_signed() && mask & sign != 0 { mask | sign } else { mask }
}

/// The live bits at one point, on the way back through a block.
#[derive(Default)]
struct Demand(FxHashMap<Reg, Int>);

impl Demand {
    fn add(&mut self, operand: Operand, mask: Int) {
        if let Operand::Reg(reg) = operand
            && mask != 0
        {
            *self.0.entry(reg).or_default() |= mask;
        }
    }

    fn take(&mut self, reg: Reg) -> Int {
        self.0.remove(&reg).unwrap_or_default()
    }

    /// Moves to before an instruction, and gives the live bits of what it writes.
    fn step_back(&mut self, inst: &Inst, ranges: &InstRanges) -> Int {
        let range = |operand: Operand, of_register: Interval| operand.constant().map_or(of_register, Interval::point);
        match *inst {
            Inst::Set(reg, ref value) => {
                let mask = with_sign(self.take(reg), ranges.result);
                match *value {
                    _ if mask == 0 => {}
                    Rvalue::Copy(from) => self.add(from, mask),
                    Rvalue::Op(op, a, b) => {
                        let masks = operand_masks(op, mask, range(a, ranges.first), range(b, ranges.second));
                        self.add(a, masks[0]);
                        self.add(b, masks[1]);
                    }
                    Rvalue::Load(ref array, index) => {
                        for reg in array.regs(range(index, ranges.first)) {
                            self.add(reg.into(), mask);
                        }
                        self.add(index, ALL_BITS);
                    }
                }
                mask
            }
            Inst::Store(ref array, index, value) => {
                let replaces = matches!(array, Array::Regs(..)) && index.constant().is_some();
                let mut mask = Int::ZERO;
                for reg in array.regs(range(index, ranges.first)) {
                    mask |= if replaces { self.take(reg) } else { self.0.get(&reg).copied().unwrap_or_default() };
                }
                self.add(value, mask);
                self.add(index, if mask == 0 { mask } else { ALL_BITS });
                mask
            }
            Inst::Fill(bank, value) => {
                let mask = self.take(bank);
                self.add(value, mask);
                mask
            }
            Inst::Emit(_) | Inst::Verdict(_) | Inst::Keep(_) | Inst::Lap(_) | Inst::Reach(_) => {
                for reg in inst.reads() {
                    self.add(reg.into(), ALL_BITS);
                }
                ALL_BITS
            }
        }
    }
}

/// The bits of each operand on which the bits `mask` of the result depend.
///
/// A range may narrow what is needed of one operand only if the other is needed in full: a range
/// says nothing about bits that are dead. It has to be monotone in `mask`, or the worklist might never empty.
pub fn operand_masks(op: Op, mask: Int, a: Interval, b: Interval) -> [Int; 2] {
    // Carries only move upwards.
    let and_below = |mask: Int| if mask < 0 { ALL_BITS } else { low_mask(magnitude_bits(mask)) };
    let may_be_set = |x: Interval| x.single().unwrap_or(if x.is_signed() { ALL_BITS } else { low_mask(x.width()) });
    let counts = || b.meet(Interval::unsigned(8)).into_iter().flat_map(Interval::values).map(|count| count.as_u32());
    match op {
        Op::Add | Op::Sub => [and_below(mask); 2],
        Op::Mul if b.single().is_some() => [and_below(mask >> b.lo.trailing_zeros().min(Int::BITS - 1)), ALL_BITS],
        Op::Mul => [and_below(mask); 2],
        Op::And if a.single().is_some() => [mask, mask & may_be_set(a)],
        Op::And => [mask & may_be_set(b), mask],
        Op::Or => [mask & !b.single().unwrap_or_default(), mask],
        Op::Xor => [mask; 2],
        Op::Shl if b == Interval::ALL => [and_below(mask), ALL_BITS],
        Op::Shl => [counts().fold(Int::ZERO, |all, count| all | mask >> count), ALL_BITS],
        Op::Shr if !b.is_signed() && b.hi < i128::from(Int::BITS) => {
            // Bits that come from above the top are its sign.
            let sign = |count| if mask >> (Int::BITS - 1 - count) == 0 { Int::ZERO } else { Int::MIN };
            [counts().fold(Int::ZERO, |all, count| all | mask << count | sign(count)), ALL_BITS]
        }
        Op::Shr => [ALL_BITS << mask.trailing_zeros(), ALL_BITS],
        Op::Signed(bits) => [mask & low_mask(bits) | Int::from(mask >> bits != 0) << (bits - 1), Int::ZERO],
        _ => [ALL_BITS; 2],
    }
}

/// For each block with no live instruction, the later block that it always comes to, if there is one.
struct Bypasses(Vec<Option<BlockId>>);

impl Bypasses {
    /// The block that every way on from an exit comes to with nothing live in between, and without a loop.
    fn join(&self, from: BlockId, exit: &Exit) -> Option<BlockId> {
        let onward = |target: BlockId| (target > from).then(|| self.0[target.0].unwrap_or(target));
        match *exit {
            Exit::Jump(next) => onward(next),
            Exit::Branch(_, [yes, no]) => onward(yes).filter(|&join| onward(no) == Some(join)),
            _ => None,
        }
    }
}

/// Dead-code elimination: removes the instructions and the draws that nothing depends on.
pub(super) fn remove_dead(program: &mut Program) {
    let live = LiveBits::of(program, None);
    remove_by(program, &live);
}

/// Aggressive dead-code elimination, which also removes each branch whose sides differ only in what is dead.
/// The program must be [`Form::Ordered`](crate::ir::Form::Ordered).
pub(super) fn remove_dead_branches(program: &mut Program) {
    let mut bypasses = Bypasses(vec![None; program.blocks.len()]);
    let live = LiveBits::solve(program, None, Some(&mut bypasses));
    remove_by(program, &live);
    for (id, block) in program.blocks.iter_mut().enumerate() {
        if let Some(join) = bypasses.join(BlockId(id), &block.exit) {
            block.exit = Exit::Jump(join);
        }
    }
}

fn remove_by(program: &mut Program, live: &LiveBits) {
    for id in program.reverse_postorder() {
        let mut results = live.results(id).iter();
        program[id].insts.retain(|_| results.next() != Some(&Int::ZERO));
        if let Exit::Draw(draw) = &program[id].exit
            && live.mask(draw.next, draw.into) == 0
        {
            program[id].exit = Exit::Jump(draw.next);
        }
    }
}
