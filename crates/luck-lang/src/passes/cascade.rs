//! A cascade of filters for a search, made by online partial evaluation.
//!
//! Each block gets a copy for each combination of the registers whose values are known there. That unrolls every loop
//! whose length does not depend on the seeds, and makes most indices constants, so that banks become registers. Copies
//! are made only for the start of a game, as far as many games get. Dead-code elimination then drops each cell that
//! those first outputs never read.
//!
//! The few games that get further start again in the next stage, which goes further. That is cheaper than carrying a
//! large state along, and the last stage leaves its survivors undecided.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{KnownRanges, LiveBits, flow, live};
use crate::ir::{
    Array, BlockId, Builder, Exit, Fault, FaultKind, Form, Inst, Lap, Operand, Program, Reg, Register, Rvalue,
};
use crate::{Int, Interval, Span};

/// For each stage, the share of the games below which a path is left to the next. The first is worth about as much
/// work as one more output is. The last is worth a replay on the interpreter, which may be 10,000 times as slow.
const CUTOFFS: [f64; 2] = [1.0 / 50.0, 1e-7];
/// The most instructions that a stage may write, before the dead ones are dropped: some tens of milliseconds.
const MAX_STAGE_INSTRUCTIONS: usize = 1 << 17;
/// The most cells of banks that become registers.
const MAX_CELLS: usize = 1 << 15;

/// A program that accepts and rejects only the games that `program` does, with the same [`Inst::Reach`], and that
/// fails on those that it cannot decide. `chance` estimates how often the branch of a block holds.
///
/// The program must be [`Form::Ordered`]. There is no cascade if the first stage would be too long.
pub fn cascade(program: &Program, chance: &dyn Fn(BlockId) -> f64) -> Option<Program> {
    program.debug_verify(Form::Ordered, "before making a cascade");
    let inputs = Vec::from_iter(program.inputs.iter().flat_map(|input| input.cells.regs(Interval::ALL)));
    let written = BTreeSet::from_iter(program.blocks.iter().flat_map(|block| &block.insts).flat_map(Inst::writes));
    if inputs.iter().any(|input| written.contains(input)) {
        return None;
    }
    let live = LiveBits::of(program, None);
    let mut banks = BTreeSet::from_iter(written.into_iter().filter(|&reg| program[reg].bank.is_some()));
    if banks.iter().filter_map(|&bank| program[bank].bank).sum::<usize>() > MAX_CELLS {
        return None;
    }
    loop {
        match Evaluator::new(program, &live, chance, &banks).stages() {
            Ok(mut residual) => {
                flow::simplify(&mut residual);
                keep_laps_of_loops(&mut residual);
                live::remove_dead_branches(&mut residual);
                super::simplify(&mut residual);
                return Some(residual);
            }
            Err(Obstacle::VariableIndex(bank)) => banks.remove(&bank),
            Err(Obstacle::TooLong) => return None,
        };
    }
}

/// Leaves a lap only on each edge that leads back. A loop that has been unrolled cannot go on for ever.
fn keep_laps_of_loops(program: &mut Program) {
    for (id, block) in program.blocks.iter_mut().enumerate() {
        block.insts.retain(|inst| !matches!(inst, Inst::Lap(_)));
        if block.exit.targets().any(|target| target.0 <= id) {
            block.insts.push(Inst::Lap(Lap::Bounded));
        }
    }
}

enum Obstacle {
    /// A bank is reached by an index that depends on the seeds, and so has to stay in memory.
    VariableIndex(Reg),
    TooLong,
}

/// A block, with the values of those of its live registers that are known.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Context {
    block: BlockId,
    known: Vec<(Reg, Int)>,
}

/// A copy that is yet to be written. They are taken in this order, so that the paths into a join come before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    back_edges: usize,
    block: BlockId,
    copy: BlockId,
}

struct Evaluator<'a> {
    program: &'a Program,
    live: &'a LiveBits,
    chance: &'a dyn Fn(BlockId) -> f64,
    known: KnownRanges<'a>,
    code: Builder,
    /// The first register of each bank that has become registers.
    cells: FxHashMap<Reg, Reg>,
    /// The block that fails.
    undecided: BlockId,
}

impl<'a> Evaluator<'a> {
    fn new(
        program: &'a Program,
        live: &'a LiveBits,
        chance: &'a dyn Fn(BlockId) -> f64,
        banks: &BTreeSet<Reg>,
    ) -> Self {
        let mut code = Builder::prepend(Program { blocks: Vec::new(), ..program.clone() });
        let mut cells = FxHashMap::default();
        for &bank in banks {
            cells.insert(bank, Reg(code.program.regs.len()));
            let cell = Register { bank: None, ..program[bank].clone() };
            code.program.regs.extend(std::iter::repeat_n(cell, program.length(&Array::Bank(bank))));
        }
        let undecided = code.block();
        let kind = FaultKind::NeverEnds { proved: false };
        code.program[undecided].exit = Exit::Fault(Fault { kind, span: Span::default(), value: Operand::int(0) });
        Self { program, live, chance, known: KnownRanges::new(program), code, cells, undecided }
    }

    fn stages(mut self) -> Result<Program, Obstacle> {
        let [first, last] = CUTOFFS;
        let second_stage = self.code.block();
        if !self.stage(self.code.program.entry, first, second_stage)? {
            return Err(Obstacle::TooLong);
        }
        if self.code.program.reverse_postorder().contains(&second_stage) {
            self.stage(second_stage, last, self.undecided)?;
        }
        Ok(self.code.program)
    }

    /// Writes a stage from `entry` on, and says whether it had room. The paths that it does not follow lead to `beyond`.
    fn stage(&mut self, entry: BlockId, cutoff: f64, beyond: BlockId) -> Result<bool, Obstacle> {
        let limit = self.code.written() + MAX_STAGE_INSTRUCTIONS;
        let start = Context { block: self.program.entry, known: Vec::new() };
        let first = Visit { back_edges: 0, block: start.block, copy: entry };
        let mut visits = FxHashMap::from_iter([(start.clone(), first)]);
        let mut waiting = BTreeMap::from([(first, (start, 1.0))]);
        while let Some((visit, (context, share))) = waiting.pop_first() {
            let block = &self.program[visit.block];
            let is_end = block.exit.targets().next().is_none();
            if !is_end && (share < cutoff || self.code.written() > limit) {
                self.code.program[visit.copy].exit = Exit::Jump(beyond);
                continue;
            }
            let mut exit = self.copy_block(&context, visit.copy)?;
            let holds = if let Exit::Branch(..) = exit { (self.chance)(visit.block) } else { 1.0 };
            let mut shares = [share * holds, share * (1.0 - holds)].into_iter();
            let is_followed = !matches!(block.exit, Exit::Draw(_) | Exit::Wait { .. } | Exit::Fault(_));
            exit.retarget(|target| {
                if !is_followed {
                    return target;
                }
                let context = self.context_at(target);
                let next = *visits.entry(context).or_insert_with_key(|context| {
                    let back_edges = visit.back_edges + usize::from(target <= visit.block);
                    let next = Visit { back_edges, block: target, copy: self.code.block() };
                    waiting.insert(next, (context.clone(), 0.0));
                    next
                });
                let arriving = shares.next().unwrap_or_default();
                if let Some((_, share)) = waiting.get_mut(&next) {
                    *share += arriving;
                }
                next.copy
            });
            self.code.program[visit.copy].exit = exit;
        }
        Ok(self.code.written() <= limit)
    }

    fn context_at(&self, block: BlockId) -> Context {
        let known = self.live.at(block).iter().filter_map(|&(reg, _)| Some((reg, self.known.of(reg).single()?)));
        Context { block, known: known.collect() }
    }

    /// Writes the instructions of a copy, and gives its exit. That still leads to the blocks of the program, unless
    /// it leaves the game undecided.
    fn copy_block(&mut self, context: &Context, copy: BlockId) -> Result<Exit, Obstacle> {
        let block = &self.program[context.block];
        self.code.current = copy;
        self.known.clear();
        for &(reg, value) in &context.known {
            self.known.set(reg, Interval::point(value));
        }
        for inst in &block.insts {
            self.copy_inst(inst.clone())?;
            self.known.step(inst);
        }
        Ok(match block.exit {
            Exit::Branch(condition, [yes, no]) if let Some(flag) = self.known.of(condition).single() => {
                Exit::Jump(if flag == 1 { yes } else { no })
            }
            Exit::Draw(_) | Exit::Wait { .. } | Exit::Fault(_) => Exit::Jump(self.undecided),
            ref exit => exit.clone(),
        })
    }

    fn copy_inst(&mut self, mut inst: Inst) -> Result<(), Obstacle> {
        for operand in inst.operands_mut() {
            *operand = self.known.of(*operand).single().map_or(*operand, Operand::Const);
        }
        match inst {
            Inst::Set(reg, Rvalue::Load(ref array, index)) if let Some(cell) = self.cell(array, index)? => {
                self.code.set(reg, cell.into());
            }
            Inst::Store(ref array, index, value) if let Some(cell) = self.cell(array, index)? => {
                self.code.set(cell, value)
            }
            Inst::Fill(bank, value) if let Some(&Reg(first)) = self.cells.get(&bank) => {
                for cell in first..first + self.program.length(&Array::Bank(bank)) {
                    self.code.set(Reg(cell), value);
                }
            }
            _ => self.code.push(inst),
        }
        Ok(())
    }

    /// The register that an access comes to, unless it has to stay an access.
    fn cell(&self, array: &Array, index: Operand) -> Result<Option<Reg>, Obstacle> {
        let at = index
            .constant()
            .and_then(|index| usize::try_from(index).ok())
            .filter(|&at| at < self.program.length(array));
        match *array {
            Array::Regs(first, _) => Ok(at.map(|at| Reg(first.0 + at))),
            Array::Bank(bank) if let Some(first) = self.cells.get(&bank) => {
                at.map(|at| Some(Reg(first.0 + at))).ok_or(Obstacle::VariableIndex(bank))
            }
            Array::Bank(_) | Array::Table(_) => Ok(None),
        }
    }
}
