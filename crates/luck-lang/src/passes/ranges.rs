//! Value ranges: for each block, a range that holds each live register on entry.
//!
//! It is abstract interpretation over intervals (Cousot and Cousot, 1977), with widening at the heads
//! of loops. A branch narrows the operands of its comparison on each side.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::LiveBits;
use crate::ir::{Array, Block, BlockId, Exit, Inst, Operand, Program, Reg, Rvalue, cells_within};
use crate::{Int, Interval, Op};

/// Times that the ranges at the head of a loop may grow before they are widened. A few let a flag or a
/// short count settle on its exact range.
const WIDENING_DELAY: usize = 3;
/// The most cells of a table that are scanned for the range of a load. Past that, the range of the whole table serves.
const MAX_SCANNED_CELLS: usize = 256;

/// The ranges of all registers at one point of a program.
#[derive(Debug)]
pub struct KnownRanges<'p> {
    program: &'p Program,
    /// A range counts only if it was set in this generation, so that forgetting them all is cheap.
    ranges: Vec<(u32, Interval)>,
    generation: u32,
}

impl<'p> KnownRanges<'p> {
    /// Knows nothing.
    pub fn new(program: &'p Program) -> Self {
        Self { program, ranges: vec![(0, Interval::ALL); program.regs.len()], generation: 1 }
    }

    /// Forgets everything.
    pub fn clear(&mut self) {
        self.generation += 1;
    }

    /// The range of an operand.
    pub fn of(&self, operand: impl Into<Operand>) -> Interval {
        match operand.into() {
            Operand::Const(value) => Interval::point(value),
            Operand::Reg(reg) if self.program[reg].bank.is_some() => self.program[reg].declared,
            Operand::Reg(reg) if self.ranges[reg.0].0 == self.generation => self.ranges[reg.0].1,
            Operand::Reg(_) => Interval::ALL,
        }
    }

    /// Records the range of a register.
    pub fn set(&mut self, reg: Reg, range: Interval) {
        self.ranges[reg.0] = (self.generation, range);
    }

    /// The range of what an instruction computes.
    pub fn result(&self, value: &Rvalue) -> Interval {
        match value {
            Rvalue::Copy(operand) => self.of(*operand),
            Rvalue::Op(op, a, b) => op.range(self.of(*a), self.of(*b)),
            Rvalue::Load(array, index) => {
                let index = self.of(*index);
                let cells = cells_within(index, self.program.length(array));
                let outside = (index.lo < 0 || index.hi >= cells.end as i128).then_some(Interval::point(0));
                let inside = match array {
                    Array::Table(table) if cells.len() > MAX_SCANNED_CELLS => Some(table.range),
                    Array::Table(table) => {
                        table.cells[cells].iter().map(|&cell| Interval::point(cell)).reduce(Interval::hull)
                    }
                    _ => array.regs(index).map(|reg| self.of(reg)).reduce(Interval::hull),
                };
                inside.into_iter().chain(outside).reduce(Interval::hull).unwrap_or(Interval::point(0))
            }
        }
    }

    /// Moves past an instruction.
    pub fn step(&mut self, inst: &Inst) {
        match inst {
            Inst::Set(reg, value) => self.set(*reg, self.result(value)),
            Inst::Store(array, index, value) => {
                let index = self.of(*index);
                let value = self.of(*value);
                for reg in array.regs(index) {
                    self.set(reg, if index.single().is_some() { value } else { value.hull(self.of(reg)) });
                }
            }
            Inst::Fill(..) | Inst::Emit(_) | Inst::Verdict(_) | Inst::Keep(_) | Inst::Lap(_) | Inst::Reach(_) => {}
        }
    }
}

/// The ranges of a whole program.
#[derive(Debug)]
pub struct Ranges {
    /// `None` for a block that cannot be reached.
    entries: Vec<Option<Vec<(Reg, Interval)>>>,
}

impl Ranges {
    /// Works out the ranges, by iterating to a fixed point.
    pub fn of(program: &Program) -> Self {
        let live = LiveBits::of(program, None);
        let order = program.reverse_postorder();
        let mut rank = vec![0; program.blocks.len()];
        for (index, block) in order.iter().enumerate() {
            rank[block.0] = index;
        }
        let guards: Vec<_> = program.blocks.iter().map(Guard::of).collect();
        let mut known = KnownRanges::new(program);
        for input in &program.inputs {
            for reg in input.cells.regs(Interval::ALL) {
                known.set(reg, input.range);
            }
        }
        let mut ranges = Self { entries: vec![None; program.blocks.len()] };
        ranges.entries[program.entry.0] =
            Some(live.at(program.entry).iter().map(|&(reg, _)| (reg, known.of(reg))).collect());

        let mut growths = vec![0; program.blocks.len()];
        let mut worklist = BTreeSet::from([0]);
        while let Some(index) = worklist.pop_first() {
            let id = order[index];
            let block = &program[id];
            ranges.enter(id, &mut known);
            for inst in &block.insts {
                known.step(inst);
            }
            if let Exit::Draw(draw) = &block.exit {
                known.set(draw.into, known.of(draw.ends[0]).hull(known.of(draw.ends[1])));
            }
            for (side, target) in block.exit.targets().enumerate() {
                let narrowed = match &guards[id.0] {
                    Some(guard) => guard.assume(&known, side == 0),
                    None => Some(Vec::new()),
                };
                let Some(narrowed) = narrowed else { continue };
                let arriving = live.at(target).iter().map(|&(reg, _)| {
                    (reg, narrowed.iter().find(|(about, _)| *about == reg).map_or(known.of(reg), |(_, range)| *range))
                });
                let is_back_edge = rank[target.0] <= index;
                if ranges.merge(program, target, arriving, is_back_edge && growths[target.0] >= WIDENING_DELAY) {
                    growths[target.0] += usize::from(is_back_edge);
                    worklist.insert(rank[target.0]);
                }
            }
        }
        ranges
    }

    /// Joins more values into the entry of a block, and says whether its ranges grew.
    fn merge(
        &mut self,
        program: &Program,
        block: BlockId,
        arriving: impl Iterator<Item = (Reg, Interval)>,
        widen: bool,
    ) -> bool {
        let Some(entry) = &mut self.entries[block.0] else {
            self.entries[block.0] = Some(arriving.collect());
            return true;
        };
        let mut grew = false;
        for ((reg, range), (_, more)) in entry.iter_mut().zip(arriving).filter(|(old, new)| !old.1.covers(new.1)) {
            let both = range.hull(more);
            *range = if widen { widened(*range, both, program[*reg].declared) } else { both };
            grew = true;
        }
        grew
    }

    /// Makes `known` the ranges on entry to a block, and says whether the block can be reached.
    pub fn enter(&self, block: BlockId, known: &mut KnownRanges) -> bool {
        known.clear();
        let entry = self.entries.get(block.0).and_then(Option::as_ref);
        for &(reg, range) in entry.into_iter().flatten() {
            known.set(reg, range);
        }
        entry.is_some()
    }

    /// The range of one register on entry to a block.
    pub fn at(&self, block: BlockId, reg: Reg) -> Interval {
        let entry = self.entries[block.0].as_deref().unwrap_or_default();
        entry.binary_search_by_key(&reg, |(reg, _)| *reg).map_or(Interval::ALL, |index| entry[index].1)
    }
}

/// Widening: moves each end that has grown out to the declared one, or else all the way.
fn widened(old: Interval, new: Interval, declared: Interval) -> Interval {
    let limit = if declared.covers(new) { declared } else { Interval::ALL };
    Interval::new(if new.lo < old.lo { limit.lo } else { old.lo }, if new.hi > old.hi { limit.hi } else { old.hi })
}

/// What taking one side of a block's branch says about its registers.
struct Guard {
    condition: Operand,
    /// The comparison that made the condition, with all that hold each operand when the block ends.
    test: Option<(Op, [Vec<Operand>; 2])>,
}

impl Guard {
    fn of(block: &Block) -> Option<Self> {
        let Exit::Branch(condition, _) = block.exit else { return None };
        // A value is named by where it was made: a register, and the instruction that set it.
        let mut origins: FxHashMap<Reg, (Operand, usize)> = FxHashMap::default();
        let origin = |origins: &FxHashMap<_, _>, operand| match operand {
            Operand::Reg(reg) => origins.get(&reg).copied().unwrap_or((operand, 0)),
            Operand::Const(_) => (operand, 0),
        };
        let mut tests = FxHashMap::default();
        for (inst, time) in block.insts.iter().zip(1..) {
            if let Inst::Set(reg, Rvalue::Copy(from)) = inst {
                origins.insert(*reg, origin(&origins, *from));
                continue;
            }
            if let Inst::Set(_, Rvalue::Op(op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Has), a, b)) = inst {
                tests.insert(time, (*op, [origin(&origins, *a), origin(&origins, *b)]));
            }
            origins.extend(inst.writes().map(|reg| (reg, (reg.into(), time))));
        }
        let holders = |value: (Operand, usize)| {
            let candidates = origins.keys().map(|&reg| Operand::Reg(reg)).chain([value.0]);
            candidates.filter(|&candidate| origin(&origins, candidate) == value).collect()
        };
        let test = tests.get(&origin(&origins, condition).1).map(|(op, operands)| (*op, operands.map(holders)));
        Some(Self { condition, test })
    }

    /// The ranges that narrow when the condition is `holds`, or `None` if it cannot be.
    fn assume(&self, known: &KnownRanges, holds: bool) -> Option<Vec<(Reg, Interval)>> {
        let flag = known.of(self.condition).meet(Interval::point(holds))?;
        let mut narrowed = vec![(self.condition, flag)];
        if let Some((op, holders)) = &self.test {
            let ranges = holders.each_ref().map(|side| side.first().map_or(Interval::ALL, |&holder| known.of(holder)));
            for (side, range) in holders.iter().zip(narrow(*op, holds, ranges)?) {
                narrowed.extend(side.iter().map(|&holder| (holder, range)));
            }
        }
        let of_register = |(operand, range)| if let Operand::Reg(reg) = operand { Some((reg, range)) } else { None };
        Some(narrowed.into_iter().filter_map(of_register).collect())
    }
}

/// The parts of two ranges for which a comparison can come out as `holds`.
fn narrow(op: Op, holds: bool, [a, b]: [Interval; 2]) -> Option<[Interval; 2]> {
    let without = |range: Interval, other: Interval| {
        let is_excluded = |end| i128::from(other.single() == Some(end));
        range.meet(Interval::new(
            range.lo.saturating_add(is_excluded(range.lo).into()),
            range.hi.saturating_sub(is_excluded(range.hi).into()),
        ))
    };
    let below = |a: Interval, b: Interval, margin: Int| {
        Some([
            a.meet(Interval::new(Int::MIN, b.hi.saturating_sub(margin)))?,
            b.meet(Interval::new(a.lo.saturating_add(margin), Int::MAX))?,
        ])
    };
    match (op, holds) {
        (Op::Eq, true) | (Op::Ne, false) => a.meet(b).map(|both| [both; 2]),
        (Op::Eq | Op::Ne, _) => Some([without(a, b)?, without(b, a)?]),
        (Op::Lt | Op::Le, true) => below(a, b, (op == Op::Lt).into()),
        (Op::Lt | Op::Le, false) => below(b, a, (op == Op::Le).into()).map(|[b, a]| [a, b]),
        _ if a.single().is_some() && Interval::new(0, 31).covers(b) => {
            let passing = b.values().filter(|&bit| op.apply(a.lo, bit) == Int::from(holds));
            Some([a, passing.map(Interval::point).reduce(Interval::hull)?])
        }
        _ => Some([a, b]),
    }
}
