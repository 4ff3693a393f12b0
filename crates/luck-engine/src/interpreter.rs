//! The reference interpreter, which defines what a program means.

use std::ops::Range;
use std::sync::Arc;

use luck_lang::ir::{Array, BlockId, Draw, Exit, FaultKind, Inst, Operand, Program, Reg, Rvalue};
use luck_lang::{Diagnostic, Int, Interval, Model, Span, Verdict};

use crate::watchdog::Watchdog;

/// A run-time error that has happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// What went wrong.
    pub kind: FaultKind,
    /// Where, in the model.
    pub span: Span,
    /// The value at fault.
    pub value: Int,
}

impl Failure {
    /// The error, shown at its place in the model.
    pub fn diagnostic(&self, model: &Model) -> Diagnostic {
        model.document().at(self.span).error(self.kind.message(self.value))
    }

    /// Whether it only reached the limit on laps, so that the game might yet have gone on.
    pub fn is_timeout(&self) -> bool {
        matches!(self.kind, FaultKind::NeverEnds { proved: false } | FaultKind::NeverEmits { proved: false })
    }
}

/// Why the interpreter has handed control back.
#[derive(Debug)]
pub enum Pause<'p> {
    /// There is a new [`Interpreter::output`].
    Output,
    /// It needs a value: see [`Interpreter::supply`].
    Draw(&'p Draw),
    /// `gap any`: [`Interpreter::jump`] to one of the two blocks.
    Wait {
        /// One tick, which leads back to this pause.
        tick: BlockId,
        /// The event.
        next: BlockId,
    },
    /// It is between two events, and will go on by itself.
    Rest,
    /// It has been at work for a while, and will go on by itself. This is the time to give up.
    Busy,
    /// The game is over.
    Stop,
    /// The game matched.
    Accept,
    /// The game cannot go on.
    Fault(Box<Failure>),
}

/// One game in progress.
#[derive(Clone, Debug)]
pub struct Interpreter<'p> {
    program: &'p Program,
    /// A cell for each register, and then the banks.
    cells: Vec<Int>,
    /// For each register, the cells that it stands for.
    cell_ranges: Arc<[Range<usize>]>,
    block: BlockId,
    next_inst: usize,
    output: Vec<Int>,
    verdict: Option<Box<Verdict<Int>>>,
    reached: u32,
    watchdog: Watchdog,
}

impl<'p> Interpreter<'p> {
    /// Stands at the entry of a program, whose inputs are yet to be set.
    pub fn new(program: &'p Program) -> Self {
        let mut total = program.regs.len();
        let mut allocate = |reg: usize, bank: Option<usize>| {
            total += bank.unwrap_or(0);
            bank.map_or(reg..reg + 1, |length| total - length..total)
        };
        let cell_ranges = program.regs.iter().enumerate().map(|(reg, register)| allocate(reg, register.bank)).collect();
        let cells = vec![Int::ZERO; total];
        let watchdog = Watchdog::default();
        Self {
            program,
            cells,
            cell_ranges,
            block: program.entry,
            next_inst: 0,
            output: Vec::new(),
            verdict: None,
            reached: 0,
            watchdog,
        }
    }

    /// Starts a new game, from the cells of all the inputs in order.
    pub fn start(&mut self, inputs: impl IntoIterator<Item = Int>) {
        let mut values = inputs.into_iter();
        for input in &self.program.inputs {
            let range = self.cell_range(&input.cells);
            for (cell, value) in self.cells[range].iter_mut().zip(&mut values) {
                *cell = value;
            }
        }
        self.verdict = None;
        self.reached = 0;
        self.restart_at(self.program.entry);
    }

    /// Goes to the start of a block, as if no lap had been run.
    pub fn restart_at(&mut self, block: BlockId) {
        self.watchdog.reset();
        self.jump(block);
    }

    /// Goes to the start of a block, by a choice that the program did not make.
    pub fn jump(&mut self, block: BlockId) {
        self.block = block;
        self.next_inst = 0;
        self.watchdog.on_outside_choice();
    }

    /// Promises that each draw and wait will be answered from the state alone, so that a state which
    /// comes round again proves a loop.
    pub fn promise_same_answers(&mut self) {
        self.watchdog.is_predictable = true;
    }

    /// Answers a [`Pause::Draw`].
    pub fn supply(&mut self, draw: &Draw, value: Int) {
        self.cells[draw.into.0] = value;
        self.jump(draw.next);
    }

    /// The values that a draw may take now.
    pub fn faces(&self, draw: &Draw) -> Interval {
        Interval::new(self.value(draw.ends[0]), self.value(draw.ends[1]))
    }

    /// The block that it is in. After a draw or a wait, that is the block which ends in it, and
    /// after a rest, the block which follows.
    pub fn block(&self) -> BlockId {
        self.block
    }

    /// The cells of the latest output.
    pub fn output(&self) -> &[Int] {
        &self.output
    }

    /// The latest verdict, unless it has been taken already.
    pub fn take_verdict(&mut self) -> Option<Verdict<Int>> {
        self.verdict.take().map(|verdict| *verdict)
    }

    /// The greatest number that an [`Inst::Reach`] has noted in this game.
    pub fn reached(&self) -> u32 {
        self.reached
    }

    /// What a register holds: one cell, or all those of a bank.
    pub fn cells(&self, reg: Reg) -> &[Int] {
        &self.cells[self.cell_ranges[reg.0].clone()]
    }

    /// [`Interpreter::cells`], to change them.
    pub fn cells_mut(&mut self, reg: Reg) -> &mut [Int] {
        &mut self.cells[self.cell_ranges[reg.0].clone()]
    }

    /// Runs until there is something to report or to ask.
    pub fn resume(&mut self) -> Pause<'p> {
        self.trace(|_, _| ())
    }

    /// [`Interpreter::resume`], telling `on_branch` each block that branches and how.
    pub fn trace(&mut self, mut on_branch: impl FnMut(BlockId, bool)) -> Pause<'p> {
        loop {
            let block = &self.program[self.block];
            for (index, inst) in block.insts.iter().enumerate().skip(self.next_inst) {
                if let Some(pause) = self.execute(inst, index) {
                    self.next_inst = index + 1;
                    return pause;
                }
            }
            self.next_inst = block.insts.len();
            let next = match &block.exit {
                Exit::Jump(next) => *next,
                Exit::Branch(condition, [yes, no]) => {
                    let holds = self.value(*condition) == 1;
                    on_branch(self.block, holds);
                    if holds { *yes } else { *no }
                }
                Exit::Rest(next) => {
                    self.block = *next;
                    self.next_inst = 0;
                    return Pause::Rest;
                }
                Exit::Draw(draw) => return Pause::Draw(draw),
                &Exit::Wait { tick, next } => return Pause::Wait { tick, next },
                Exit::Stop => return Pause::Stop,
                Exit::Accept => return Pause::Accept,
                Exit::Fault(fault) => {
                    let value = self.value(fault.value);
                    return Pause::Fault(Box::new(Failure { kind: fault.kind.clone(), span: fault.span, value }));
                }
            };
            self.block = next;
            self.next_inst = 0;
        }
    }

    #[inline(always)]
    fn execute(&mut self, inst: &Inst, index: usize) -> Option<Pause<'p>> {
        match inst {
            Inst::Set(reg, Rvalue::Copy(from)) => self.cells[reg.0] = self.value(*from),
            Inst::Set(reg, Rvalue::Op(op, a, b)) => self.cells[reg.0] = op.apply(self.value(*a), self.value(*b)),
            Inst::Set(reg, Rvalue::Load(array, at)) => {
                let cells =
                    if let Array::Table(table) = array { &table.cells } else { &self.cells[self.cell_range(array)] };
                self.cells[reg.0] = cells.get(self.index(*at)).copied().unwrap_or_default();
            }
            Inst::Store(array, at, value) => {
                let range = self.cell_range(array);
                let at = self.index(*at);
                let value = self.value(*value);
                if let Some(cell) = self.cells[range].get_mut(at) {
                    *cell = value;
                }
            }
            Inst::Fill(bank, value) => {
                let value = self.value(*value);
                self.cells_mut(*bank).fill(value);
            }
            Inst::Emit(cells) => {
                self.output.clear();
                for &cell in cells {
                    self.output.push(self.value(cell));
                }
                self.watchdog.reset();
                return Some(Pause::Output);
            }
            Inst::Verdict(verdict) => self.record(verdict),
            Inst::Keep(_) => self.watchdog.reset(),
            Inst::Reach(count) => {
                self.reached = self.reached.max(self.value(*count).as_u32());
                self.watchdog.reset();
            }
            Inst::Lap(lap) => return self.watchdog.lap(*lap, (self.block, index), &self.cells),
        }
        None
    }

    /// It is boxed and out of line because few programs have verdicts, and interpreters are cloned often.
    #[inline(never)]
    fn record(&mut self, verdict: &Verdict) {
        self.verdict = Some(Box::new(verdict.map(|operand| self.value(operand))));
        self.watchdog.reset();
    }

    #[inline(always)]
    fn value(&self, operand: Operand) -> Int {
        match operand {
            Operand::Reg(reg) => self.cells[reg.0],
            Operand::Const(value) => value,
        }
    }

    /// An operand as an index. One that is negative or huge is outside every array.
    fn index(&self, operand: Operand) -> usize {
        self.value(operand).try_into().unwrap_or(usize::MAX)
    }

    fn cell_range(&self, array: &Array) -> Range<usize> {
        match *array {
            Array::Regs(first, length) => first.0..first.0 + length,
            Array::Bank(bank) => self.cell_ranges[bank.0].clone(),
            Array::Table(_) => 0..0,
        }
    }
}
