//! Plays many games on lanes, and keeps the outputs of each in order.

use luck_engine::{Batch, BatchError, BatchIo, BatchRunner, Monitor, OutputColumns};
use luck_lang::ir::{BlockId, Builder, Draw, Exit, Inst, Operand, Program, Reg};
use luck_lang::passes::{self, Facts};
use luck_lang::{Int, Interval, Op, Type};

use super::machine::Machine;
use super::packing::{Packing, Slot};
use super::resources::Resources;
use super::seeds::Domains;
use super::space::live_masks;
use crate::Seeds;

/// What a game is played for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Until {
    Outputs,
    Events,
}

/// How outputs are held: as words.
pub(crate) fn packing(output: &Type) -> Packing {
    Packing::new(output.ranges().map(Slot::whole).collect())
}

/// Writes the code that makes some words of an output.
pub(crate) struct Encoding<'a> {
    pub words: usize,
    pub encode: &'a dyn Fn(&mut Builder, &[Operand]) -> Vec<Operand>,
}

/// How the games of a batch start.
pub(crate) struct Opening<'a> {
    /// Has set the state from its inputs.
    pub code: Builder,
    pub game: &'a Program,
    /// The block of the game in which it is to go on.
    pub first: BlockId,
    /// Some typical inputs.
    pub samples: Vec<Vec<u32>>,
}

impl<'a> Opening<'a> {
    /// From the packed state of a machine.
    pub fn resumed(machine: &'a Machine, samples: Vec<Vec<u32>>) -> Self {
        Self { code: machine.resumed(), game: &machine.game, first: machine.head, samples }
    }
}

/// A game, compiled for batches. After the inputs that start it, it has one for its length and two for its dice.
pub(crate) struct BatchGame {
    batch: Batch,
    words: usize,
}

impl BatchGame {
    pub fn new(opening: Opening, output: &Type, until: Until, resources: &Resources) -> Self {
        let packing = packing(output);
        let encoding = Encoding { words: packing.words(), encode: &|code, cells| packing.pack(code, cells) };
        Self::with_encoding(opening, encoding, until, resources)
    }

    /// A game from its start, with the live bits of its seeds as its inputs, and how those are packed.
    /// `typical` gives the seeds of some games.
    pub fn seeded(
        game: &Program,
        domains: &Domains,
        output: &Type,
        typical: impl Fn(u64) -> Seeds,
        resources: &Resources,
    ) -> (Self, Packing) {
        let masks = live_masks(game).into_iter().flatten();
        let packing =
            Packing::new(domains.0.iter().flatten().zip(masks).map(|(&range, mask)| Slot::new(range, mask)).collect());
        let mut code = Builder::prepend(game.clone());
        let seeds = std::mem::take(&mut code.program.inputs);
        let words: Vec<_> = (0..packing.words()).map(|_| code.input(Interval::unsigned(32)).into()).collect();
        let cells = seeds.iter().flat_map(|seed| (0..game.length(&seed.cells)).map(move |cell| (&seed.cells, cell)));
        for ((array, cell), value) in cells.zip(packing.unpack(&mut code, &words)) {
            code.store(array, Operand::size(cell), value);
        }
        let samples = (0..32).map(|game| packing.encode(&Vec::from_iter(typical(game).cells()))).collect();
        let opening = Opening { code, game, first: game.entry, samples };
        (Self::new(opening, output, Until::Outputs, resources), packing)
    }

    pub fn with_encoding(opening: Opening, encoding: Encoding, until: Until, resources: &Resources) -> Self {
        let Opening { mut code, game, first, samples } = opening;
        let ranges = Facts::of(game).ranges;
        let [left, counter, key] = [(); 3].map(|()| code.input(Interval::unsigned(32)));
        let over = code.block();
        code.leave(Exit::Jump(first));
        let count = |code: &mut Builder| {
            let less = code.op_const(Op::Add, left.into(), -1);
            let less = code.op_const(Op::And, less, u32::MAX);
            code.set(left, less);
            let has_more = code.op(Op::Lt, Operand::int(0), less);
            code.guard(has_more, over);
        };
        let show = |code: &mut Builder, cells: &[Operand]| {
            let words = (encoding.encode)(code, cells);
            code.push(Inst::Emit(words));
            if until == Until::Outputs {
                count(code);
            }
        };
        code.rewrite_all(game, show, |code, exit| match exit {
            Exit::Rest(head) => {
                if until == Until::Events {
                    count(code);
                }
                Exit::Jump(*head)
            }
            Exit::Draw(draw) => {
                roll(code, draw, ranges.at(draw.next, draw.into), [counter, key]);
                Exit::Jump(draw.next)
            }
            _ => exit.clone(),
        });
        passes::simplify(&mut code.program);
        passes::pack_arrays(&mut code.program);
        let samples = samples.into_iter().zip(1..).map(|(start, rng)| [&start[..], &[16, rng << 20, rng]].concat());
        Self { batch: resources.batch(code.program, samples), words: encoding.words }
    }

    pub fn runner<'d>(&'d self, monitor: &'d Monitor) -> GameRunner<'d> {
        GameRunner { runner: self.batch.runner(monitor), buffers: Buffers { words: self.words, ..Buffers::default() } }
    }
}

/// Writes the code of an ideal die, whose faces lie within `most`. It is uneven by under one part in a million.
fn roll(code: &mut Builder, Draw { into, ends: [lo, hi], .. }: &Draw, most: Interval, rng: [Reg; 2]) {
    const SPARE_BITS: u32 = 20;
    let span = code.op(Op::Sub, *hi, *lo);
    let faces = code.op_const(Op::Add, span, 1);
    let width = Interval::new(0, span.constant().unwrap_or(most.hi - most.lo)).width();
    let is_even = faces.constant().is_some_and(|faces| faces.count_ones() == 1);
    let words = (width.min(129) + if is_even { 0 } else { SPARE_BITS }).div_ceil(32);
    let bits = (0..words).fold(Operand::int(0), |high, _| {
        let high = code.op_const(Op::Shl, high, 32);
        let low = word(code, rng);
        code.op(Op::Or, high, low)
    });
    let offset = match words {
        _ if is_even => code.op(Op::And, bits, span),
        1 => {
            let product = code.op(Op::Mul, bits, faces);
            code.op_const(Op::Shr, product, 32)
        }
        _ => code.op(Op::Rem, bits, faces),
    };
    let face = code.op(Op::Add, *lo, offset);
    // This changes nothing, but keeps the range that the face is known to have.
    let face = code.op(Op::Max, face, *lo);
    let face = code.op(Op::Min, face, *hi);
    code.set(*into, face);
}

/// 32 random bits: a counter, mixed three times as in Wellons's `triple32`, with the game's key stirred in.
fn word(code: &mut Builder, [counter, key]: [Reg; 2]) -> Operand {
    let wrapped = |code: &mut Builder, op, a, b: Operand| {
        let result = code.op(op, a, b);
        code.op_const(Op::And, result, u32::MAX)
    };
    let fold = |code: &mut Builder, bits, shift: u32| {
        let high = code.op_const(Op::Shr, bits, shift);
        code.op(Op::Xor, bits, high)
    };
    let mut bits = wrapped(code, Op::Add, counter.into(), Operand::int(1));
    code.set(counter, bits);
    for (shift, factor, stirred) in
        [(17, 0xED5A_D4BB_u32, key.into()), (11, 0xAC4C_1B51, Operand::int(0)), (15, 0x3184_8BAB, Operand::int(0))]
    {
        bits = fold(code, bits, shift);
        bits = wrapped(code, Op::Mul, bits, Operand::Const(Int::from(factor)));
        bits = code.op(Op::Xor, bits, stirred);
    }
    fold(code, bits, 14)
}

/// Plays on one thread.
pub(crate) struct GameRunner<'d> {
    runner: BatchRunner<'d>,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    /// The inputs of each game in turn.
    inputs: Vec<u32>,
    /// The inputs of one game.
    stride: usize,
    /// The words of an output.
    words: usize,
    /// The outputs of each game.
    outputs: Vec<Vec<u32>>,
}

impl BatchIo for Buffers {
    fn fill_inputs(&self, input: usize, first: usize, words: &mut [u32]) {
        for (word, game) in words.iter_mut().zip(first..) {
            *word = self.inputs[game * self.stride + input];
        }
    }

    fn on_outputs(&mut self, emitted: OutputColumns) {
        for word in 0..self.words {
            for (&game, &word) in emitted.games.iter().zip(emitted.cell(word)) {
                self.outputs[game as usize].push(word);
            }
        }
    }
}

impl GameRunner<'_> {
    /// The games to play at once, given the `outputs` of each: enough to fill vectors, and not much memory.
    pub fn batch_size(&self, outputs: u64) -> usize {
        ((1 << 22) / (outputs as usize * self.buffers.words).max(1)).clamp(1, 1 << 13)
    }

    /// Adds a game to the next batch.
    #[inline]
    pub fn add(&mut self, start: &[u32], length: u32, rng: u64) {
        self.buffers.stride = start.len() + 3;
        self.buffers.inputs.extend(start.iter().chain(&[length, rng as u32, (rng >> 32) as u32]));
    }

    /// Plays the games that were added, and gives the outputs of each.
    pub fn play(&mut self) -> Result<&[Vec<u32>], BatchError> {
        let games = self.buffers.inputs.len() / self.buffers.stride.max(1);
        self.buffers.outputs.resize(games.max(self.buffers.outputs.len()), Vec::new());
        for outputs in &mut self.buffers.outputs[..games] {
            outputs.clear();
        }
        self.runner.play(games, &mut self.buffers)?;
        self.buffers.inputs.clear();
        Ok(&self.buffers.outputs[..games])
    }
}
