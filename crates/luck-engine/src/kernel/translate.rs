//! Turns the instructions of a block into nodes.

use std::collections::BTreeMap;

use luck_lang::ir::{Array, Inst, Operand, Program, Reg, Rvalue, Table, cells_within};
use luck_lang::passes::KnownRanges;
use luck_lang::{Int, Interval};
use rustc_hash::FxHashMap;

use super::arithmetic::{Number, Shape};
use super::graph::Graph;
use super::node::{Wide, word_of};
use super::{Logic, Memory, Node, Test, Value, WordOp};

/// The words of memory that one thread may use for banks: 8 MiB. A program that needs more is declined.
const MAX_BANK_WORDS: usize = 1 << 21;
/// The words of banks that are likely to stay in a thread's cache: 1 MiB. It decides how many games are in play at once.
const CACHED_WORDS: usize = 1 << 18;
/// The words that a register holds on AVX2.
const REGISTER_WORDS: usize = 8;

/// Where each bank starts in a lane's memory. The low words of its cells come first, then the next.
#[derive(Debug)]
pub(super) struct Banks {
    starts: FxHashMap<Reg, usize>,
    pub memory: Memory,
}

impl Banks {
    /// `None` if they are too large for even one vector of games.
    pub fn of(program: &Program) -> Option<Self> {
        let mut starts = FxHashMap::default();
        let mut words = 0;
        let insts = program.blocks.iter().flat_map(|block| &block.insts);
        for reg in insts.flat_map(Inst::writes) {
            if let Some(length) = program[reg].bank
                && !starts.contains_key(&reg)
            {
                starts.insert(reg, words);
                words += length * Shape::whole(program[reg].declared).words;
            }
        }
        let max_games = CACHED_WORDS.checked_div(words).map_or(1 << 31, |max_games| 1 << max_games.max(16).ilog2());
        (words * max_games <= MAX_BANK_WORDS).then_some(Self { starts, memory: Memory { words, max_games } })
    }
}

/// The lanes that have come to one point of a kernel, and what they hold there.
#[derive(Clone, Debug)]
pub(super) struct Path {
    pub mask: Value,
    /// A register that is missing is dead, or has only one value.
    pub regs: BTreeMap<Reg, Wide>,
}

pub(super) struct Translator<'a, 'k> {
    pub program: &'a Program,
    pub banks: &'a Banks,
    /// Progress up to here is known already.
    pub furthest: u32,
    /// It is as large as the program, so one serves many translators.
    pub known: &'k mut KnownRanges<'a>,
    pub graph: Graph,
    /// The low word of the index.
    pub game_index: Value,
}

impl Translator<'_, '_> {
    pub fn operand(&mut self, path: &Path, operand: Operand) -> Number {
        let range = self.known.of(operand);
        match (operand, range.single()) {
            (Operand::Reg(reg), None) => Number { wide: path.regs.get(&reg).cloned().unwrap_or_default(), range },
            _ => self.graph.literal(range.lo),
        }
    }

    /// Translates an instruction, of whose result the bits `live` matter, and moves past it.
    pub fn inst(&mut self, path: &mut Path, inst: &Inst, live: Int) {
        match inst {
            _ if live == 0 => {}
            Inst::Set(reg, value) => {
                let range = self.known.result(value);
                let wide = match range.single() {
                    Some(constant) => self.graph.literal(constant).wide,
                    None => self.rvalue(path, value, Shape::of(range, live)),
                };
                path.regs.insert(*reg, wide);
            }
            Inst::Store(array, index, value) => self.store(path, array, *index, *value, live),
            Inst::Fill(bank, value) => {
                let first = self.graph.number(0);
                let value = self.operand(path, *value);
                self.scatter(*bank, path.mask, first, &value.wide, self.program.length(&Array::Bank(*bank)));
            }
            Inst::Reach(count) if self.known.of(*count).hi > Int::from(self.furthest) => {
                let count = self.operand(path, *count);
                let count = self.graph.word_at(&count.wide, 0);
                let none = self.graph.number(0);
                let reached = self.graph.select(path.mask, count, none);
                self.graph.node(Node::Reach(reached));
            }
            Inst::Reach(_) | Inst::Emit(_) | Inst::Verdict(_) | Inst::Keep(_) | Inst::Lap(_) => {}
        }
        self.known.step(inst);
    }

    fn rvalue(&mut self, path: &Path, value: &Rvalue, shape: Shape) -> Wide {
        match *value {
            Rvalue::Copy(from) => self.operand(path, from).wide,
            Rvalue::Op(op, a, b) => {
                let a = self.operand(path, a);
                let b = self.operand(path, b);
                self.graph.operation(op, &a, &b, shape)
            }
            Rvalue::Load(ref array, index) => {
                let index = self.operand(path, index);
                self.load(path, array, &index, shape)
            }
        }
    }

    /// The mask of the lanes whose index is inside an array.
    fn is_inside(&mut self, array: &Array, index: &Number) -> Value {
        let length = self.program.length(array) as u32;
        if Interval::new(0, length - 1).covers(index.range) {
            return self.graph.flag(true);
        }
        let at = self.graph.saturated_word(index);
        self.graph.is(Test::Lt, at, length)
    }

    fn load(&mut self, path: &Path, array: &Array, index: &Number, shape: Shape) -> Wide {
        let at = self.graph.saturated_word(index);
        let cell = match *array {
            Array::Table(ref table) => shape.build(|word| self.look_up(table, index.range, at, word)),
            Array::Bank(bank) => {
                let stored = Shape::whole(self.program[bank].declared).build(|word| {
                    let address = self.address(bank, at, word);
                    self.graph.node(Node::Gather(address))
                });
                self.graph.reshape(&stored, shape)
            }
            Array::Regs(first, _) => {
                let mut chosen = None;
                for reg in array.regs(index.range) {
                    let cell = self.operand(path, reg.into());
                    let is_this = self.is_cell(at, first, reg);
                    chosen =
                        Some(self.graph.select_wide(is_this, &cell.wide, chosen.as_ref().unwrap_or(&cell.wide), shape));
                }
                chosen.unwrap_or_default()
            }
        };
        let is_inside = self.is_inside(array, index);
        self.graph.select_wide(is_inside, &cell, &Wide::default(), shape)
    }

    /// The mask of the lanes whose index `at` picks `reg`, in an array that starts at `first`.
    fn is_cell(&mut self, at: Value, first: Reg, reg: Reg) -> Value {
        self.graph.is(Test::Eq, at, (reg.0 - first.0) as u32)
    }

    /// One word of a table's cell. Small cells are packed if that makes the table fit a word, or a register.
    fn look_up(&mut self, table: &Table, index: Interval, at: Value, word: usize) -> Value {
        let cells = &table.cells[..cells_within(index, table.cells.len()).end];
        if let Some(at) = self.graph.constant(at) {
            return self.graph.number(cells.get(at as usize).map_or(0, |&cell| word_of(cell, word)));
        }
        let words: Vec<_> = cells.iter().map(|&cell| word_of(cell, word)).collect();
        let width = (32 - words.iter().fold(0, |all, word| all | word).leading_zeros()).next_power_of_two();
        let bits = words.len() * width as usize;
        let per_word = 32 / width;
        if bits > 32 && (words.len() <= REGISTER_WORDS || bits > 32 * REGISTER_WORDS) {
            return self.graph.node(Node::Lookup(words.into(), at));
        }
        let pack = |cells: &[u32]| cells.iter().rfold(0, |packed: u32, cell| packed.unbounded_shl(width) | cell);
        let (packed, within) = if bits <= 32 {
            (self.graph.number(pack(&words)), at)
        } else {
            let which = self.graph.word_const(WordOp::Shr, at, per_word.ilog2());
            let within = self.graph.word_const(WordOp::And, at, per_word - 1);
            (self.graph.node(Node::Lookup(words.chunks(per_word as usize).map(pack).collect(), which)), within)
        };
        let offset = self.graph.word_const(WordOp::Mul, within, width);
        let moved = self.graph.word(WordOp::Shr, packed, offset);
        self.graph.word_const(WordOp::And, moved, u32::MAX >> (32 - width))
    }

    fn store(&mut self, path: &mut Path, array: &Array, index: Operand, value: Operand, live: Int) {
        let index = self.operand(path, index);
        let value = self.operand(path, value);
        let at = self.graph.saturated_word(&index);
        match *array {
            Array::Regs(first, _) => {
                for reg in array.regs(index.range) {
                    let old = self.operand(path, reg.into());
                    let is_this = self.is_cell(at, first, reg);
                    let shape = Shape::of(old.range.hull(value.range), live);
                    path.regs.insert(reg, self.graph.select_wide(is_this, &value.wide, &old.wide, shape));
                }
            }
            Array::Bank(bank) => {
                let is_inside = self.is_inside(array, &index);
                let mask = self.graph.logic(Logic::And, path.mask, is_inside);
                self.scatter(bank, mask, at, &value.wide, 1);
            }
            Array::Table(_) => unreachable!("a table is constant"),
        }
    }

    /// Writes `count` cells of a bank from `at` on, in the lanes of `mask`.
    fn scatter(&mut self, bank: Reg, mask: Value, at: Value, wide: &Wide, count: usize) {
        for word in 0..Shape::whole(self.program[bank].declared).words {
            let address = self.address(bank, at, word);
            let value = self.graph.word_at(wide, word);
            self.graph.node(Node::Scatter { mask, address, value, count });
        }
    }

    /// Where one word of a cell is, as [`Memory`] lays it out.
    fn address(&mut self, bank: Reg, at: Value, word: usize) -> Value {
        let max_games = self.banks.memory.max_games as u32;
        let start = self.banks.starts.get(&bank).unwrap_or(&0) + word * self.program.length(&Array::Bank(bank));
        let row = self.graph.word_const(WordOp::Add, at, start as u32);
        let row = self.graph.word_const(WordOp::Mul, row, max_games);
        let slot = self.graph.word_const(WordOp::And, self.game_index, max_games - 1);
        self.graph.word(WordOp::Or, row, slot)
    }
}
