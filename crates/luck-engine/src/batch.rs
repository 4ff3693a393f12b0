//! Runs one program on many inputs, and collects what each game emits.

use luck_lang::Int;
use luck_lang::ir::{Block, BlockId, Exit, Inst, Program};

use crate::kernel::{self, Profile, Start};
use crate::lanes::{BatchScheduler, Lanes};
use crate::{Engine, Failure, Interpreter, Monitor, Pause, Stopped};

/// Where the inputs of some games come from, and where their outputs go. Games are numbered from 0.
pub trait BatchIo {
    /// Writes one input of each game from `first_game` on.
    fn fill_inputs(&self, input: usize, first_game: usize, words: &mut [u32]);
    /// Takes some outputs. Those of one game come in order.
    fn on_outputs(&mut self, outputs: OutputColumns);
}

/// One output of each of some games.
#[derive(Clone, Copy, Debug)]
pub struct OutputColumns<'a> {
    /// The games.
    pub games: &'a [u32],
    pub(crate) words: &'a [u32],
    pub(crate) stride: usize,
}

impl<'a> OutputColumns<'a> {
    /// The low word of one cell of each output.
    #[inline]
    pub fn cell(&self, cell: usize) -> &'a [u32] {
        &self.words[cell * self.stride..][..self.games.len()]
    }

    /// The low word of one cell of one output, by its place in [`OutputColumns::games`].
    #[inline]
    pub fn word(&self, cell: usize, place: usize) -> u32 {
        self.words[cell * self.stride + place]
    }
}

/// Why a batch ended early. The runner is then of no more use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BatchError {
    /// It was stopped.
    Cancelled,
    /// A game met a run-time error.
    Fault {
        /// Its number in the batch.
        game: usize,
        /// The error.
        failure: Box<Failure>,
    },
}

impl From<Stopped> for BatchError {
    fn from(Stopped: Stopped) -> Self {
        BatchError::Cancelled
    }
}

/// A program that is ready to be played. Each of its inputs is one word, it neither draws nor waits,
/// and every game of it stops.
#[derive(Debug)]
pub struct Batch {
    program: Program,
    lanes: Option<Lanes>,
}

impl Batch {
    /// Compiles a program for an engine, or for the interpreter if that engine declines it. `samples`
    /// are the inputs of some typical games.
    pub fn new(program: Program, samples: impl IntoIterator<Item = Vec<u32>>, engine: Engine) -> Self {
        let program = with_one_emit_a_block(program);
        if engine == Engine::Interpreter {
            return Self { program, lanes: None };
        }
        let samples = samples.into_iter().map(|words| words.into_iter().map(Int::from).collect());
        let plan = kernel::plan(&program, &Profile::of(&program, samples), Start::Fed);
        Self { program, lanes: plan.map(|plan| Lanes::new(plan, engine)) }
    }

    /// The engine that runs it.
    pub fn engine(&self) -> Engine {
        self.lanes.as_ref().map_or(Engine::Interpreter, |lanes| lanes.engine)
    }

    /// The working memory of one thread.
    pub fn runner<'s>(&'s self, monitor: &'s Monitor) -> BatchRunner<'s> {
        let scalar =
            ScalarRunner { interpreter: Interpreter::new(&self.program), inputs: self.program.inputs.len(), monitor };
        BatchRunner { scalar, scheduler: self.lanes.as_ref().map(BatchScheduler::new) }
    }
}

/// Plays on one thread.
#[derive(Debug)]
pub struct BatchRunner<'s> {
    scalar: ScalarRunner<'s>,
    scheduler: Option<BatchScheduler<'s>>,
}

impl BatchRunner<'_> {
    /// Plays `games` games, each to its end.
    pub fn play(&mut self, games: usize, io: &mut impl BatchIo) -> Result<(), BatchError> {
        match &mut self.scheduler {
            Some(scheduler) => scheduler.play(games, io, &mut self.scalar),
            None => (0..games as u32).try_for_each(|game| self.scalar.play(game, io, BatchIo::on_outputs)),
        }
    }
}

/// One game at a time, on the interpreter.
#[derive(Debug)]
pub(crate) struct ScalarRunner<'s> {
    interpreter: Interpreter<'s>,
    inputs: usize,
    pub monitor: &'s Monitor,
}

impl ScalarRunner<'_> {
    /// Plays one game to its end. A replay that only looks for a fault passes an `on_outputs` that does nothing.
    pub fn play<F: BatchIo>(
        &mut self,
        game: u32,
        io: &mut F,
        on_outputs: impl Fn(&mut F, OutputColumns),
    ) -> Result<(), BatchError> {
        self.interpreter.start((0..self.inputs).map(|input| {
            let mut word = [0];
            io.fill_inputs(input, game as usize, &mut word);
            Int::from(word[0])
        }));
        let mut words = Vec::new();
        loop {
            self.monitor.check()?;
            match self.interpreter.resume() {
                Pause::Output => {
                    words.clear();
                    words.extend(self.interpreter.output().iter().map(|cell| cell.as_u32()));
                    on_outputs(io, OutputColumns { games: &[game], words: &words, stride: 1 });
                }
                Pause::Rest | Pause::Busy => {}
                Pause::Fault(failure) => return Err(BatchError::Fault { game: game as usize, failure }),
                Pause::Stop | Pause::Accept => return Ok(()),
                Pause::Draw(_) | Pause::Wait { .. } => unreachable!("a batch leaves nothing to chance"),
            }
        }
    }
}

/// Splits each block that emits more than once, and keeps the blocks numbered in order.
fn with_one_emit_a_block(mut program: Program) -> Program {
    let is_emit = |inst: &Inst| matches!(inst, Inst::Emit(_));
    let mut first_pieces = Vec::new();
    let mut last_pieces = Vec::new();
    let mut pieces = Vec::new();
    for Block { insts, exit } in std::mem::take(&mut program.blocks) {
        first_pieces.push(BlockId(pieces.len()));
        let mut piece = Vec::new();
        for inst in insts {
            if is_emit(&inst) && piece.iter().any(is_emit) {
                let next = BlockId(pieces.len() + 1);
                pieces.push(Block { insts: std::mem::take(&mut piece), exit: Exit::Jump(next) });
            }
            piece.push(inst);
        }
        last_pieces.push(BlockId(pieces.len()));
        pieces.push(Block { insts: piece, exit });
    }
    program.blocks = pieces;
    for id in last_pieces {
        program[id].exit.retarget(|target| first_pieces[target.0]);
    }
    program.entry = first_pieces[program.entry.0];
    program
}
