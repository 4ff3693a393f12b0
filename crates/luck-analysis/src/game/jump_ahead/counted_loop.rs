//! Finds the loops that count up or down to a bound, and that only compute.

use std::collections::BTreeSet;

use luck_lang::ir::{BlockId, Builder, Exit, Inst, Operand, Program, Reg, Rvalue};
use luck_lang::passes::{KnownRanges, Ranges};
use luck_lang::{Int, Interval, Op};

/// The most instructions in a loop's body.
const MAX_BODY_INSTRUCTIONS: usize = 4096;

/// `while lower < upper { body }`, or the same with `<=`, where the body changes only one of the two.
pub(super) struct CountedLoop {
    /// The block that makes the test, and nothing else.
    pub head: BlockId,
    pub condition: Reg,
    /// All that can be reached from the first of these before the head is.
    pub body: Vec<BlockId>,
    pub after: BlockId,
    pub counter: Reg,
    /// The registers that the body writes.
    pub written: BTreeSet<Reg>,
    lower: Operand,
    upper: Operand,
    is_inclusive: bool,
}

impl CountedLoop {
    pub fn at(program: &Program, head: BlockId) -> Option<Self> {
        let [Inst::Set(condition, Rvalue::Op(op @ (Op::Lt | Op::Le), lower, upper))] = program[head].insts[..] else {
            return None;
        };
        let Exit::Branch(tested, [first, after]) = program[head].exit else { return None };
        if tested != condition.into() || first == head || [lower, upper].contains(&tested) {
            return None;
        }
        let body = pure_body(program, head, first)?;
        let written = BTreeSet::from_iter(body.iter().flat_map(|&id| &program[id].insts).flat_map(Inst::writes));
        let changing = |side| if let Operand::Reg(reg) = side { written.get(&reg).copied() } else { None };
        let counter = changing(lower).xor(changing(upper))?;
        Some(Self { head, condition, body, after, counter, written, lower, upper, is_inclusive: op == Op::Le })
    }

    /// What each round has to add to the counter.
    pub fn direction(&self) -> Int {
        if self.lower == self.counter.into() { Int::ONE } else { Int::MINUS_ONE }
    }

    /// Writes the code for the rounds that are left, if there are any.
    pub fn count(&self, code: &mut Builder) -> Operand {
        let distance = code.op(Op::Sub, self.upper, self.lower);
        code.op_const(Op::Add, distance, self.is_inclusive)
    }

    /// The range of [`CountedLoop::count`] as the loop is entered.
    pub fn rounds(&self, program: &Program, ranges: &Ranges) -> Interval {
        let mut known = KnownRanges::new(program);
        let mut rounds = None;
        for id in program.reverse_postorder() {
            let block = &program[id];
            if self.body.contains(&id) || !block.exit.targets().any(|target| target == self.head) {
                continue;
            }
            // A block that is newer than the ranges has none, and then those of the head serve.
            let has_own_ranges = !matches!(block.exit, Exit::Draw(_)) && ranges.enter(id, &mut known);
            if has_own_ranges {
                for inst in &block.insts {
                    known.step(inst);
                }
            } else {
                ranges.enter(self.head, &mut known);
            }
            let distance = Op::Sub.range(known.of(self.upper), known.of(self.lower));
            let here = Op::Add.range(distance, Interval::point(self.is_inclusive));
            rounds = Some(rounds.map_or(here, |others: Interval| others.hull(here)));
        }
        rounds.filter(|_| self.head != program.entry).unwrap_or(Interval::ALL)
    }
}

/// The blocks from `first` up to `head`, if they lead back there or fail, and only set registers on the way.
fn pure_body(program: &Program, head: BlockId, first: BlockId) -> Option<Vec<BlockId>> {
    let mut body = vec![first];
    let mut size = 0;
    let mut comes_back = false;
    let mut next = 0;
    while let Some(block) = body.get(next).map(|&id| &program[id]) {
        next += 1;
        size += block.insts.len() + 1;
        let is_pure = block.insts.iter().all(|inst| matches!(inst, Inst::Set(..) | Inst::Lap(_)))
            && matches!(block.exit, Exit::Jump(_) | Exit::Branch(..) | Exit::Fault(_));
        if !is_pure || size > MAX_BODY_INSTRUCTIONS {
            return None;
        }
        for target in block.exit.targets() {
            if target == head {
                comes_back = true;
            } else if !body.contains(&target) {
                body.push(target);
            }
        }
    }
    comes_back.then_some(body)
}
