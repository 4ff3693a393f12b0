//! Steps many states at once, each up to its next distinguished point.
//!
//! A distinguished point is a state whose hash is small. Games that have merged pass the same ones, so only those
//! have to be remembered (van Oorschot and Wiener, 1999).

use std::fmt::Debug;
use std::hash::Hash;

use luck_engine::{Batch, BatchError, BatchIo, BatchRunner, Monitor, OutputColumns};
use luck_lang::ir::{BlockId, Builder, Exit, Inst, Operand, Program};
use luck_lang::{Interval, Op, passes};

use super::machine::Machine;
use super::resources::Resources;
use super::space::Space;

/// The most steps of one walk.
pub(crate) const MAX_WALK: u32 = (1 << 30) - 1;
/// In a walk's result, beside the steps that it had left: it ended at a distinguished point.
const IS_DISTINGUISHED: u32 = 1 << 30;
/// The same: its game ended.
const IS_OVER: u32 = 1 << 31;
/// The most slots that decide whether a state is distinguished.
const MAX_HASHED_SLOTS: usize = 8;

/// A packed state. Most fit a machine word, and walks are twice as fast for it.
pub(crate) trait Key: Clone + Debug + Default + Eq + Hash + Ord + Send + Sync + 'static {
    fn build(words: usize, word: impl Fn(usize) -> u32) -> Self;
    fn word(&self, word: usize) -> u32;
    /// The memory that one takes.
    fn bytes(words: usize) -> usize;

    fn of(words: &[u32]) -> Self {
        Self::build(words.len(), |word| words[word])
    }

    fn words(&self, count: usize) -> Vec<u32> {
        (0..count).map(|word| self.word(word)).collect()
    }
}

impl Key for u64 {
    #[inline]
    fn build(words: usize, word: impl Fn(usize) -> u32) -> Self {
        u64::from(word(0)) | if words > 1 { u64::from(word(1)) << 32 } else { 0 }
    }

    #[inline]
    fn word(&self, word: usize) -> u32 {
        (self >> (32 * word)) as u32
    }

    fn bytes(_: usize) -> usize {
        8
    }
}

impl Key for Box<[u32]> {
    fn build(words: usize, word: impl Fn(usize) -> u32) -> Self {
        (0..words).map(word).collect()
    }

    fn word(&self, word: usize) -> u32 {
        self[word]
    }

    fn bytes(words: usize) -> usize {
        32 + 4 * words
    }
}

/// Where a walk ended.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arrival<K> {
    pub key: K,
    code: u32,
}

impl<K> Arrival<K> {
    /// The steps that were made, of those that were `allowed`.
    pub fn steps(&self, allowed: u32) -> u32 {
        allowed - (self.code & MAX_WALK)
    }

    pub fn is_distinguished(&self) -> bool {
        self.code & IS_DISTINGUISHED != 0
    }

    /// Whether the game ended in its last step.
    pub fn is_over(&self) -> bool {
        self.code & IS_OVER != 0
    }
}

/// One state in 2^`spacing` is distinguished. With none, walks take all their steps.
pub(crate) type Spacing = Option<u32>;

/// The program that walks, compiled.
#[derive(Debug)]
pub(crate) struct WalkProgram {
    batch: Batch,
    pub words: usize,
}

impl WalkProgram {
    /// `samples` are some typical states.
    pub fn new(machine: &Machine, samples: &[Vec<u32>], resources: &Resources) -> Self {
        let mut code = machine.resumed();
        let left = code.input(Interval::unsigned(30));
        let threshold = code.input(Interval::unsigned(32));
        let [next, rest, done] = [(); 3].map(|()| code.block());
        let flags = code.reg(Interval::unsigned(32));
        code.set(flags, Operand::int(0));
        code.enter(next);
        let has_steps = code.op(Op::Lt, Operand::int(0), left.into());
        code.guard(has_steps, done);
        code.add(left, -1);
        // The limit on laps is for one step.
        code.push(Inst::Reach(Operand::int(0)));
        code.exit(Exit::Jump(machine.head), rest);
        let hash = hash(machine, &mut code);
        let is_distinguished = code.op(Op::Lt, hash, threshold.into());
        code.guard(is_distinguished, next);
        code.set(flags, Operand::int(IS_DISTINGUISHED));
        code.enter(done);
        let result = code.op(Op::Or, left.into(), flags.into());
        let samples = samples.iter().map(|words| [&words[..], &[8, 1 << 28]].concat());
        Self {
            batch: resources.batch(finish(machine, code, rest, result, left.into()), samples),
            words: machine.packing.words(),
        }
    }

    /// In place of walking, this plays `start` for a class of seeds.
    pub fn opening(machine: &Machine, space: &Space, resources: &Resources) -> Self {
        let mut code = Builder::prepend(machine.game.clone());
        space.decode_words(&mut code);
        let rest = code.block();
        code.exit(Exit::Jump(machine.game.entry), rest);
        let samples = space.spread().map(|index| index.words(2));
        let program = finish(machine, code, rest, Operand::int(0), Operand::int(0));
        Self { batch: resources.batch(program, samples), words: machine.packing.words() }
    }

    pub fn walker<'g>(&'g self, monitor: &'g Monitor) -> Walker<'g> {
        Walker { runner: self.batch.runner(monitor), words: self.words, steps: 0 }
    }
}

/// Emits the state with the `result`, or the steps `left` if the game ends, and joins the game to what has been written.
fn finish(machine: &Machine, mut code: Builder, rest: BlockId, result: Operand, left: Operand) -> Program {
    let mut words = machine.pack(&mut code);
    words.push(result);
    code.push(Inst::Emit(words.clone()));
    let over = code.block();
    code.exit(Exit::Stop, over);
    words.fill(Operand::int(0));
    words[machine.packing.words()] = code.op_const(Op::Or, left, IS_OVER);
    code.push(Inst::Emit(words));
    let reroute = |_: &mut Builder, exit: &Exit| match exit {
        Exit::Rest(_) => Exit::Jump(rest),
        Exit::Stop => Exit::Jump(over),
        _ => exit.clone(),
    };
    code.rewrite_all(&machine.game, |_, _| (), reroute);
    passes::simplify(&mut code.program);
    passes::pack_arrays(&mut code.program);
    code.program
}

/// 31 bits, from some of the slots that a step changes.
fn hash(machine: &Machine, code: &mut Builder) -> Operand {
    let slots = &machine.packing.slots;
    let mut chosen: Vec<_> =
        (0..slots.len()).filter(|&slot| machine.written.contains(&machine.cells[slot].0)).collect();
    let narrowness = |slot: usize| std::cmp::Reverse(slots[slot].mask.count_ones());
    // Each variable has a turn before an array has a second: one cell of a large array seldom changes, but its index does.
    chosen.sort_by_key(|&slot| (machine.cells[slot].1, narrowness(slot)));
    chosen.truncate(MAX_HASHED_SLOTS);
    chosen.sort_by_key(|&slot| narrowness(slot));
    let values = machine.load(code, chosen.iter().copied());
    let mut sum = Operand::int(0);
    let mut place = 0;
    for (value, mask) in values.into_iter().zip(chosen.into_iter().map(|slot| slots[slot].mask)) {
        let bits = code.op_const(Op::And, value, mask);
        for word in (0..luck_lang::Int::BITS).step_by(32).filter(|&word| (mask >> word).as_u32() != 0) {
            let part = code.op_const(Op::Shr, bits, word);
            let part = code.op_const(Op::Shl, part, place % 13);
            sum = code.op(Op::Xor, sum, part);
            place += 3;
        }
    }
    // Fibonacci hashing: the high bits of a product with 2^32 over the golden ratio.
    let product = code.op_const(Op::Mul, sum, 0x9E37_79B1_u32);
    let word = code.op_const(Op::And, product, u32::MAX);
    code.op_const(Op::Shr, word, 1)
}

#[derive(Debug)]
pub(crate) struct Walker<'g> {
    runner: BatchRunner<'g>,
    pub words: usize,
    /// All the steps that it has made on the way to distinguished points.
    pub steps: u64,
}

struct Walks<'w, I, K> {
    input: I,
    words: usize,
    arrivals: &'w mut [Arrival<K>],
}

impl<I: Fn(usize, usize, &mut [u32]), K: Key> BatchIo for Walks<'_, I, K> {
    fn fill_inputs(&self, input: usize, first: usize, words: &mut [u32]) {
        (self.input)(input, first, words);
    }

    fn on_outputs(&mut self, emitted: OutputColumns) {
        for (lane, (&game, &code)) in emitted.games.iter().zip(emitted.cell(self.words)).enumerate() {
            self.arrivals[game as usize] = Arrival { key: K::build(self.words, |word| emitted.word(word, lane)), code };
        }
    }
}

fn fill_inputs<K: Key>(keys: &[K], word: usize, words: &mut [u32]) {
    for (to, key) in words.iter_mut().zip(keys) {
        *to = key.word(word);
    }
}

impl Walker<'_> {
    /// Walks from each state to the next distinguished point, or for as many steps as it is allowed.
    pub fn walk<K: Key>(
        &mut self,
        keys: &[K],
        allowed: &[u32],
        spacing: Spacing,
    ) -> Result<Vec<Arrival<K>>, BatchError> {
        let count = self.words;
        self.play(keys.len(), |input, first, words| match input.checked_sub(count) {
            None => fill_inputs(&keys[first..], input, words),
            Some(0) => words.copy_from_slice(&allowed[first..][..words.len()]),
            Some(_) => words.fill(spacing.map_or(0, |spacing| 1 << (31 - spacing))),
        })
    }

    /// Moves each state on by its number of `steps`, none of which may end its game.
    pub fn advance<K: Key>(&mut self, keys: &[K], steps: &[u32]) -> Result<Vec<K>, BatchError> {
        Ok(self.walk(keys, steps, None)?.into_iter().map(|arrival| arrival.key).collect())
    }

    /// For [`WalkProgram::opening`]: the state in which each class of seeds starts.
    pub fn open<K: Key>(&mut self, indices: &[u64]) -> Result<Vec<Arrival<K>>, BatchError> {
        self.play(indices.len(), |input, first, words| fill_inputs(&indices[first..], input, words))
    }

    fn play<K: Key>(
        &mut self,
        count: usize,
        input: impl Fn(usize, usize, &mut [u32]),
    ) -> Result<Vec<Arrival<K>>, BatchError> {
        let mut arrivals = vec![Arrival::default(); count];
        self.runner.play(count, &mut Walks { input, words: self.words, arrivals: &mut arrivals })?;
        Ok(arrivals)
    }
}
