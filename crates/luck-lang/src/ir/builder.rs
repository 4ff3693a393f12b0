//! Writes a program a block at a time, folding constants on the way.

use std::sync::Arc;

use super::{
    Array, Block, BlockId, Chance, Draw, Exit, Input, Inst, Lap, Operand, Program, Reg, Register, Rvalue, SMALL_ARRAY,
    Verdict,
};
use crate::{Int, Interval, Op, Span};

/// Adds code to a program.
#[derive(Debug)]
pub struct Builder {
    /// The program so far.
    pub program: Program,
    /// The block being written. Until it is given an exit, it stops.
    pub current: BlockId,
    /// The origin of the registers that are added now.
    pub origin: Option<Span>,
    written: usize,
}

impl Default for Builder {
    fn default() -> Self {
        Self::prepend(Program { regs: Vec::new(), blocks: Vec::new(), entry: BlockId(0), inputs: Vec::new() })
    }
}

impl Builder {
    /// Starts a new entry block for `program`.
    pub fn prepend(program: Program) -> Self {
        let mut builder = Self::resume(program);
        builder.current = builder.block();
        builder.program.entry = builder.current;
        builder
    }

    /// Takes up a program, to [`Builder::rewrite`] its blocks.
    pub fn resume(program: Program) -> Self {
        Self { current: program.entry, program, origin: None, written: 0 }
    }

    /// Drops the instructions of a block, and goes on writing there.
    pub fn rewrite(&mut self, block: BlockId) {
        self.current = block;
        self.program[block].insts.clear();
    }

    /// Rewrites each block of `game`, of which this builder holds a copy. `on_emit` writes what stands for
    /// each output, and `on_exit` gives what stands for each exit. Verdicts and [`Inst::Keep`] are left out.
    pub fn rewrite_all(
        &mut self,
        game: &Program,
        on_emit: impl FnMut(&mut Self, &[Operand]),
        on_exit: impl FnMut(&mut Self, &Exit) -> Exit,
    ) {
        self.rewrite_with_verdicts(game, on_emit, |_, _| (), on_exit);
    }

    /// [`Builder::rewrite_all`], with `on_verdict` to write what stands for each verdict.
    pub fn rewrite_with_verdicts(
        &mut self,
        game: &Program,
        mut on_emit: impl FnMut(&mut Self, &[Operand]),
        mut on_verdict: impl FnMut(&mut Self, Verdict),
        mut on_exit: impl FnMut(&mut Self, &Exit) -> Exit,
    ) {
        let current = self.current;
        for (id, block) in game.blocks.iter().enumerate() {
            self.rewrite(BlockId(id));
            for inst in &block.insts {
                match inst {
                    Inst::Emit(cells) => on_emit(self, cells),
                    Inst::Verdict(verdict) => on_verdict(self, **verdict),
                    Inst::Keep(_) => {}
                    _ => self.program[self.current].insts.push(inst.clone()),
                }
            }
            let exit = on_exit(self, &block.exit);
            self.exit(exit, current);
        }
    }

    /// Adds an input of one cell.
    pub fn input(&mut self, range: Interval) -> Reg {
        let reg = self.reg(range);
        self.program.inputs.push(Input { cells: Array::Regs(reg, 1), range });
        reg
    }

    /// The result of an operation with a number.
    pub fn op_const(&mut self, op: Op, a: Operand, number: impl Into<Int>) -> Operand {
        self.op(op, a, Operand::int(number))
    }

    /// The number of instructions and blocks added.
    pub fn written(&self) -> usize {
        self.written
    }

    /// A new, empty block.
    pub fn block(&mut self) -> BlockId {
        self.written += 1;
        self.program.blocks.push(Block { insts: Vec::new(), exit: Exit::Stop });
        BlockId(self.program.blocks.len() - 1)
    }

    /// A new register.
    pub fn reg(&mut self, declared: Interval) -> Reg {
        self.program.regs.push(Register { name: None, declared, bank: None, is_counter: false, origin: self.origin });
        Reg(self.program.regs.len() - 1)
    }

    /// New cells: registers if they are few, and otherwise a bank.
    pub fn array(&mut self, declared: Interval, length: usize, name: Option<&Arc<str>>) -> Array {
        let first = Reg(self.program.regs.len());
        let is_bank = length > SMALL_ARRAY;
        let bank = is_bank.then_some(length);
        let register = Register { name: name.cloned(), declared, bank, is_counter: false, origin: self.origin };
        self.program.regs.extend(std::iter::repeat_n(register, if is_bank { 1 } else { length }));
        if is_bank { Array::Bank(first) } else { Array::Regs(first, length) }
    }

    /// Adds an instruction.
    pub fn push(&mut self, inst: Inst) {
        self.written += 1;
        self.program[self.current].insts.push(inst);
    }

    /// Sets a register.
    pub fn set(&mut self, reg: Reg, value: Operand) {
        self.push(Inst::Set(reg, Rvalue::Copy(value)));
    }

    /// Adds a number to a register.
    pub fn add(&mut self, reg: Reg, step: i32) {
        self.push(Inst::Set(reg, Rvalue::Op(Op::Add, reg.into(), Operand::int(step))));
    }

    fn temporary(&mut self, value: Rvalue, declared: Interval) -> Operand {
        let reg = self.reg(declared);
        self.push(Inst::Set(reg, value));
        reg.into()
    }

    /// The result of an operation.
    pub fn op(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        match a.constant().zip(b.constant()) {
            Some((a, b)) => Operand::Const(op.apply(a, b)),
            None => self.temporary(Rvalue::Op(op, a, b), Interval::ALL),
        }
    }

    /// What a cell holds now.
    pub fn load(&mut self, array: &Array, index: Operand) -> Operand {
        match (array, self.cell(array, index)) {
            (Array::Table(table), Some(at)) => Operand::Const(table.cells[at]),
            (Array::Regs(first, _), Some(at)) => self.temporary(Rvalue::Copy(Reg(first.0 + at).into()), Interval::ALL),
            _ => self.temporary(Rvalue::Load(array.clone(), index), Interval::ALL),
        }
    }

    /// Sets a cell.
    pub fn store(&mut self, array: &Array, index: Operand, value: Operand) {
        match (array, self.cell(array, index)) {
            (Array::Regs(first, _), Some(at)) => self.set(Reg(first.0 + at), value),
            _ => self.push(Inst::Store(array.clone(), index, value)),
        }
    }

    /// The index, if it is a constant within the array.
    fn cell(&self, array: &Array, index: Operand) -> Option<usize> {
        usize::try_from(index.constant()?).ok().filter(|&at| at < self.program.length(array))
    }

    /// Ends the current block, and goes on writing in `then`.
    pub fn exit(&mut self, exit: Exit, then: BlockId) {
        self.program[self.current].exit = exit;
        self.current = then;
    }

    /// Jumps to a block, and goes on writing there.
    pub fn enter(&mut self, block: BlockId) {
        self.exit(Exit::Jump(block), block);
    }

    /// Ends the current block. What is written next cannot be reached.
    pub fn leave(&mut self, exit: Exit) {
        let unreachable = self.block();
        self.exit(exit, unreachable);
    }

    /// Branches on a bool, and goes on writing in the first target.
    pub fn branch(&mut self, condition: Operand, [yes, no]: [BlockId; 2]) {
        let exit = match condition.constant() {
            Some(flag) => Exit::Jump(if flag == 1 { yes } else { no }),
            None => Exit::Branch(condition, [yes, no]),
        };
        self.exit(exit, yes);
    }

    /// Goes on if a bool is true, and otherwise to `no`.
    pub fn guard(&mut self, condition: Operand, no: BlockId) {
        let yes = self.block();
        self.branch(condition, [yes, no]);
    }

    /// Draws a value between two ends.
    pub fn draw(&mut self, ends: [Operand; 2], chance: Chance) -> Operand {
        let into = self.reg(Interval::ALL);
        let next = self.block();
        self.exit(Exit::Draw(Draw { into, ends, chance, next }), next);
        into.into()
    }

    /// Runs `body` for each index below `count`: written out if they are few, and else as a loop.
    pub fn each(&mut self, count: usize, mut body: impl FnMut(&mut Self, Operand)) {
        if count <= SMALL_ARRAY {
            for index in 0..count {
                body(self, Operand::size(index));
            }
            return;
        }
        let index = self.reg(Interval::new(0, count as u64));
        let head = self.block();
        let done = self.block();
        self.set(index, Operand::int(0));
        self.enter(head);
        let more = self.op(Op::Lt, index.into(), Operand::size(count));
        self.guard(more, done);
        self.push(Inst::Lap(Lap::Bounded));
        body(self, index.into());
        self.add(index, 1);
        self.exit(Exit::Jump(head), done);
    }
}
