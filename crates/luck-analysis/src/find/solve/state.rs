//! The registers and banks of a game that is executed on terms.

use std::collections::VecDeque;
use std::rc::Rc;

use luck_lang::ir::{Array, BlockId, Inst, Operand, Program, Reg, Rvalue, SMALL_ARRAY, cells_within};
use luck_lang::passes::LiveBits;
use luck_lang::{Interval, Op};
use rustc_hash::FxHashMap;

use super::terms::{Term, Terms};

/// A game at the start or the end of a block. What has never been written is dead, and reads as zero.
#[derive(Clone)]
pub(super) struct State {
    pub block: BlockId,
    registers: FxHashMap<Reg, Term>,
    banks: FxHashMap<Reg, Rc<Vec<Term>>>,
    /// The outputs that have not been held to the recording yet.
    pub outputs: VecDeque<Vec<Term>>,
}

impl State {
    /// With a term for each cell of the inputs.
    pub fn at_entry(game: &Program, terms: &mut Terms, inputs: &[Term]) -> Self {
        let mut state = Self {
            block: game.entry,
            registers: FxHashMap::default(),
            banks: FxHashMap::default(),
            outputs: VecDeque::new(),
        };
        let cells =
            game.inputs.iter().flat_map(|input| (0..game.length(&input.cells)).map(|cell| (&input.cells, cell)));
        for ((array, cell), &term) in cells.zip(inputs) {
            state.set_cell(game, terms, array, cell, term);
        }
        state
    }

    pub fn value(&self, terms: &mut Terms, operand: Operand) -> Term {
        match operand {
            Operand::Reg(reg) => self.registers.get(&reg).copied().unwrap_or_else(|| terms.constant(0)),
            Operand::Const(value) => terms.constant(value),
        }
    }

    pub fn set(&mut self, reg: Reg, term: Term) {
        self.registers.insert(reg, term);
    }

    /// All that it holds.
    pub fn held(&self) -> impl Iterator<Item = Term> {
        let cells = self.banks.values().flat_map(|cells| cells.iter());
        self.registers.values().chain(cells).chain(self.outputs.iter().flatten()).copied()
    }

    /// Forgets what is dead at the start of its block.
    pub fn retain_live(&mut self, live: &LiveBits) {
        self.registers.retain(|&reg, _| live.mask(self.block, reg) != 0);
        self.banks.retain(|&reg, _| live.mask(self.block, reg) != 0);
    }

    fn cell(&self, terms: &mut Terms, array: &Array, cell: usize) -> Term {
        match *array {
            Array::Regs(first, _) => self.value(terms, Reg(first.0 + cell).into()),
            Array::Bank(bank) => self.banks.get(&bank).map_or_else(|| terms.constant(0), |cells| cells[cell]),
            Array::Table(ref table) => terms.constant(table.cells[cell]),
        }
    }

    fn set_cell(&mut self, game: &Program, terms: &mut Terms, array: &Array, cell: usize, term: Term) {
        match *array {
            Array::Regs(first, _) => self.set(Reg(first.0 + cell), term),
            Array::Bank(bank) => {
                let cells =
                    self.banks.entry(bank).or_insert_with(|| Rc::new(vec![terms.constant(0); game.length(array)]));
                Rc::make_mut(cells)[cell] = term;
            }
            Array::Table(_) => unreachable!("a table is never written"),
        }
    }

    /// A choice among the cells that the index can reach, unless those are many.
    fn load(&self, game: &Program, terms: &mut Terms, array: &Array, index: Term, indices: Interval) -> Term {
        let length = game.length(array);
        let mut cells = cells_within(indices, length);
        if let Array::Bank(bank) = *array
            && cells.len() > SMALL_ARRAY
        {
            return terms.unknown(game[bank].declared.hull(Interval::point(0)));
        }
        let mut value = match Interval::new(0, length as u64 - 1).covers(indices).then(|| cells.next()).flatten() {
            Some(first) => self.cell(terms, array, first),
            None => terms.constant(0),
        };
        for cell in cells {
            let is_this = terms.op_const(Op::Eq, index, cell as u64);
            let held = self.cell(terms, array, cell);
            value = terms.select(is_this, held, value);
        }
        value
    }

    fn store(
        &mut self,
        game: &Program,
        terms: &mut Terms,
        array: &Array,
        [index, value]: [Term; 2],
        indices: Interval,
    ) {
        let cells = cells_within(indices, game.length(array));
        let is_scattered = cells.len() > SMALL_ARRAY;
        for cell in cells {
            let old = self.cell(terms, array, cell);
            let new = if indices.single().is_some() {
                value
            } else if is_scattered {
                terms.unknown(terms.range(old).hull(terms.range(value)))
            } else {
                let is_this = terms.op_const(Op::Eq, index, cell as u64);
                terms.select(is_this, value, old)
            };
            self.set_cell(game, terms, array, cell, new);
        }
    }

    /// Runs an instruction. If that reads or writes an array at an index, the index is within `indices`.
    pub fn step(&mut self, game: &Program, terms: &mut Terms, inst: &Inst, indices: Interval) {
        terms.origin = inst.writes().next().and_then(|reg| game[reg].origin);
        match *inst {
            Inst::Set(reg, Rvalue::Copy(from)) => self.set(reg, self.value(terms, from)),
            Inst::Set(reg, Rvalue::Op(op, a, b)) => {
                let [a, b] = [a, b].map(|operand| self.value(terms, operand));
                self.set(reg, terms.op(op, a, b));
            }
            Inst::Set(reg, Rvalue::Load(ref array, index)) => {
                let index = self.value(terms, index);
                let value = match array {
                    Array::Table(table) => terms.load(table, index),
                    _ => self.load(game, terms, array, index, indices),
                };
                self.set(reg, value);
            }
            Inst::Store(ref array, index, value) => {
                let operands = [index, value].map(|operand| self.value(terms, operand));
                self.store(game, terms, array, operands, indices);
            }
            Inst::Fill(bank, value) => {
                let cells = vec![self.value(terms, value); game.length(&Array::Bank(bank))];
                self.banks.insert(bank, Rc::new(cells));
            }
            Inst::Emit(ref cells) => {
                let output = cells.iter().map(|&cell| self.value(terms, cell)).collect();
                self.outputs.push_back(output);
            }
            Inst::Verdict(_) | Inst::Keep(_) | Inst::Lap(_) | Inst::Reach(_) => {}
        }
    }

    /// One state for two at the start of the same block, unless `merge` has no term for some two that differ.
    pub fn merged(mut self, other: &Self, mut merge: impl FnMut(Term, Term) -> Option<Term>) -> Option<Self> {
        if self.outputs.len() != other.outputs.len() {
            return None;
        }
        // What only one side has written is read only where that side was taken.
        for (&reg, &term) in &other.registers {
            self.registers.entry(reg).or_insert(term);
        }
        for (&bank, cells) in &other.banks {
            self.banks.entry(bank).or_insert_with(|| Rc::clone(cells));
        }
        let registers = self.registers.iter_mut().filter_map(|(reg, ours)| Some((ours, other.registers.get(reg)?)));
        let banks = self.banks.iter_mut().filter_map(|(bank, ours)| Some((ours, other.banks.get(bank)?)));
        let cells = banks
            .filter(|(ours, theirs)| !Rc::ptr_eq(ours, theirs))
            .flat_map(|(ours, theirs)| Rc::make_mut(ours).iter_mut().zip(theirs.iter()));
        let outputs = self.outputs.iter_mut().flatten().zip(other.outputs.iter().flatten());
        for (ours, &theirs) in registers.chain(cells).chain(outputs) {
            if *ours != theirs {
                *ours = merge(*ours, theirs)?;
            }
        }
        Some(self)
    }
}
