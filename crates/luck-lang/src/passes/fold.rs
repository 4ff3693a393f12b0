//! Constant folding by ranges, with local value numbering, copy propagation and peephole rewrites in each block.

use rustc_hash::FxHashMap;

use super::{KnownRanges, Ranges};
use crate::ir::{Array, Block, Exit, Inst, Operand, Program, Reg, Rvalue};
use crate::number::low_mask;
use crate::{FloatOp, Int, Interval, Op};

pub(super) fn fold(program: &mut Program, ranges: &Ranges) {
    let mut known = KnownRanges::new(program);
    let mut rewritten = Vec::new();
    for id in program.reverse_postorder() {
        if ranges.enter(id, &mut known) {
            rewritten.push((id, Folder { known: &mut known, values: ValueTable::default() }.block(&program[id])));
        }
    }
    for (id, block) in rewritten {
        program[id] = block;
    }
}

/// An operand at one time: a register's number of writes tells its values apart.
type Version = (Operand, u32);

/// What the block has computed so far.
#[derive(Default)]
struct ValueTable {
    /// How often each register has been written.
    writes: FxHashMap<Reg, u32>,
    /// For a value that is a copy, its original.
    copies: FxHashMap<Version, Version>,
    /// For a value that an operation made, that operation.
    definitions: FxHashMap<Version, (Op, Version, Version)>,
    /// The other way round, for common subexpressions.
    results: FxHashMap<(Op, Version, Version), Version>,
}

impl ValueTable {
    fn current(&self, operand: Operand) -> Version {
        match operand {
            Operand::Reg(reg) => (operand, self.writes.get(&reg).copied().unwrap_or(0)),
            Operand::Const(_) => (operand, 0),
        }
    }

    /// The operand that has a value, if it still does.
    fn holder(&self, value: Version) -> Option<Operand> {
        (self.current(value.0) == value).then_some(value.0)
    }

    /// The operation that made an operand, if its own operands are still at hand.
    fn definition(&self, operand: Operand) -> Option<(Op, Operand, Operand)> {
        let &(op, a, b) = self.definitions.get(&self.current(operand))?;
        Some((op, self.holder(a)?, self.holder(b)?))
    }

    /// For a test of whether a small number is in a constant set: the number, and the set's bits.
    fn membership(&self, operand: Operand) -> Option<(Operand, Int)> {
        match self.definition(operand)? {
            (Op::Eq, item, Operand::Const(bit)) if Interval::new(0, 31).contains(bit) => {
                Some((item, Int::ONE << bit.as_u32()))
            }
            (Op::Has, Operand::Const(set), item) => Some((item, set)),
            _ => None,
        }
    }

    fn record(&mut self, inst: &Inst) {
        let (copied, made) = match *inst {
            Inst::Set(_, Rvalue::Copy(from)) => (Some(self.current(from)), None),
            Inst::Set(_, Rvalue::Op(op, a, b)) => (None, Some((op, self.current(a), self.current(b)))),
            _ => (None, None),
        };
        for reg in inst.writes() {
            *self.writes.entry(reg).or_default() += 1;
            let value = self.current(reg.into());
            if let Some(from) = copied {
                self.copies.insert(value, from);
            }
            if let Some(expression) = made {
                self.definitions.insert(value, expression);
                self.results.insert(expression, value);
            }
        }
    }
}

struct Folder<'k, 'p> {
    known: &'k mut KnownRanges<'p>,
    values: ValueTable,
}

impl Folder<'_, '_> {
    fn block(&mut self, block: &Block) -> Block {
        let mut insts = Vec::new();
        for mut inst in block.insts.iter().cloned() {
            for operand in inst.operands_mut() {
                *operand = self.operand(*operand);
            }
            let inst = self.inst(inst);
            if !matches!(inst, Inst::Set(reg, Rvalue::Copy(Operand::Reg(from))) if reg == from) {
                self.known.step(&inst);
                self.values.record(&inst);
                insts.push(inst);
            }
        }
        let mut exit = block.exit.clone();
        for operand in exit.operands_mut().iter_mut() {
            *operand = self.operand(*operand);
        }
        let exit = match exit {
            Exit::Branch(Operand::Const(flag), [yes, no]) => Exit::Jump(if flag == 1 { yes } else { no }),
            Exit::Branch(condition, [yes, no]) => match self.values.definition(condition) {
                Some((Op::Xor, inner, one)) if one == Operand::int(1) => Exit::Branch(inner, [no, yes]),
                _ => exit,
            },
            Exit::Draw(draw) if draw.ends[0] == draw.ends[1] => {
                insts.push(Inst::Set(draw.into, Rvalue::Copy(draw.ends[0])));
                Exit::Jump(draw.next)
            }
            exit => exit,
        };
        Block { insts, exit }
    }

    /// The simplest operand with the same value.
    fn operand(&self, operand: Operand) -> Operand {
        let original = || self.values.holder(*self.values.copies.get(&self.values.current(operand))?);
        self.known.of(operand).single().map(Operand::Const).or_else(original).unwrap_or(operand)
    }

    fn inst(&self, inst: Inst) -> Inst {
        match inst {
            Inst::Set(reg, value) => Inst::Set(reg, self.rvalue(value)),
            Inst::Store(ref array @ Array::Regs(..), Operand::Const(index), value) => {
                array.regs(Interval::point(index)).next().map_or(inst, |reg| Inst::Set(reg, Rvalue::Copy(value)))
            }
            _ => inst,
        }
    }

    fn rvalue(&self, value: Rvalue) -> Rvalue {
        if let Some(constant) = self.known.result(&value).single() {
            return Rvalue::Copy(Operand::Const(constant));
        }
        match value {
            Rvalue::Op(op, a @ Operand::Const(_), b) if op.commutes() => self.operation(op, b, a),
            Rvalue::Op(op, a, b) => self.operation(op, a, b),
            Rvalue::Load(ref array @ Array::Regs(..), Operand::Const(index)) => {
                array.regs(Interval::point(index)).next().map_or(value, |reg| Rvalue::Copy(self.operand(reg.into())))
            }
            Rvalue::Load(ref array @ Array::Regs(..), index) => {
                let cells: Option<Vec<_>> = array.regs(Interval::ALL).map(|reg| self.known.of(reg).single()).collect();
                cells.map_or(value, |cells| Rvalue::Load(Array::table(cells), index))
            }
            _ => value,
        }
    }

    fn operation(&self, op: Op, a: Operand, b: Operand) -> Rvalue {
        if self.is_identity(op, a, b) {
            return Rvalue::Copy(a);
        }
        let (op, a, b) = self.combined(op, a, b).unwrap_or((op, a, b));
        let earlier = self.values.results.get(&(op, self.values.current(a), self.values.current(b)));
        earlier.and_then(|&value| self.values.holder(value)).map_or(Rvalue::Op(op, a, b), Rvalue::Copy)
    }

    /// Whether `op(a, b)` is `a` for all the values that they can have.
    fn is_identity(&self, op: Op, a: Operand, b: Operand) -> bool {
        let x = self.known.of(a);
        let y = self.known.of(b);
        match op {
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr => y.single() == Some(Int::ZERO),
            Op::Mul | Op::Div => y.single() == Some(Int::ONE),
            Op::And => y.single().is_some_and(|mask| !x.is_signed() && low_mask(x.width()) & !mask == 0),
            Op::Rem => !x.is_signed() && x.hi < y.lo,
            Op::Signed(bits) => Interval::signed(bits).covers(x),
            Op::Min => x.hi <= y.lo,
            Op::Max => x.lo >= y.hi,
            _ => false,
        }
    }

    /// One operation that does the work of this one and of those that made its operands.
    fn combined(&self, op: Op, a: Operand, b: Operand) -> Option<(Op, Operand, Operand)> {
        let is_power_of_two = |value: Int| value > 0 && value.count_ones() == 1;
        Some(match (op, a, b) {
            (Op::Has, Operand::Const(set), _) if set.as_u32().is_power_of_two() => {
                (Op::Eq, b, Operand::int(set.trailing_zeros()))
            }
            (Op::Div, _, Operand::Const(by)) if is_power_of_two(by) && !self.known.of(a).is_signed() => {
                (Op::Shr, a, Operand::int(by.trailing_zeros()))
            }
            (Op::Rem, _, Operand::Const(by)) if is_power_of_two(by) && !self.known.of(a).is_signed() => {
                (Op::And, a, Operand::Const(by - 1))
            }
            // The reciprocal of a power of two is exact, unless it is too small to be a normal float.
            (Op::Float(FloatOp::Div, float), _, Operand::Const(by)) => {
                let by = float.decode(by.as_u64());
                let is_exact = by.to_bits() << 12 == 0 && (1e-30..1e30).contains(&by);
                if !is_exact {
                    return None;
                }
                (Op::Float(FloatOp::Mul, float), a, Operand::int(float.encode(by.recip())))
            }
            (Op::And | Op::Add, _, Operand::Const(outer)) => match self.values.definition(a)? {
                (same, inner, Operand::Const(first)) if same == op => {
                    (op, inner, Operand::Const(op.apply(first, outer)))
                }
                _ => return None,
            },
            (Op::And, ..) => match (self.values.definition(a)?, self.values.definition(b)?) {
                ((Op::Le, lo, item), (Op::Le, same, hi)) if item == same && lo == hi => (Op::Eq, item, hi),
                _ => return None,
            },
            (Op::Or, ..) => match (self.values.membership(a)?, self.values.membership(b)?) {
                ((item, first), (same, second)) if item == same => (Op::Has, Operand::Const(first | second), item),
                _ => return None,
            },
            _ => return None,
        })
    }
}
