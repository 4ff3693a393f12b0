//! Makes a move on many states at once. Each function of the menu is compiled by itself.

use std::ops::Range;

use luck_engine::{Batch, BatchIo, BatchRunner, Interpreter, Monitor, OutputColumns, Pause};
use luck_lang::ir::{Exit, Fault, FaultKind, Operand, Program};
use luck_lang::{Diagnostic, Int, Model, Verdict};

use super::cost_table::{hash, with_words};
use super::program::{
    HAS_FAILED, HEADER_WORDS, IS_OVER, move_range, needed_bits, one_move, precondition, without_requirements,
};
use super::{BATCH_GAMES, Edge, Edges, MoveResult, Mover, Question, Status};
use crate::game::Abort;
use crate::game::machine::Machine;
use crate::math::splitmix::SplitMix64;
use crate::{Resources, Seeds};

/// The moves that are tried to learn which way branches go.
const PROFILE_MOVES: usize = 256;
/// The bits of an index into the direct-mapped cache that finds states which a move cannot tell apart.
const DEDUP_CACHE_BITS: u32 = 10;

/// The compiled moves of a game.
#[derive(Debug)]
pub(super) struct Stepper {
    machine: Machine,
    start: (Vec<u32>, MoveResult),
    kinds: Vec<CompiledMoves>,
    /// The run-time errors that a move may meet.
    pub faults: Vec<Fault>,
}

/// The moves of one function of the menu.
#[derive(Debug)]
struct CompiledMoves {
    moves: Range<usize>,
    batch: Batch,
    /// Emits unless a `require` rules out all the moves at once.
    precondition: Option<Batch>,
    /// The bits of a state that matter, if the moves overwrite the others unread, as a reboot does.
    needed: Option<Vec<u32>>,
}

impl Stepper {
    pub fn new(question: &Question, game: Program, seeds: &Seeds, resources: &Resources) -> Result<Self, Diagnostic> {
        let machine = Machine::new(question.model, game)?;
        let faults =
            machine.game.exits().filter_map(|exit| if let Exit::Fault(fault) = exit { Some(fault) } else { None });
        let mut faults: Vec<_> = faults.map(|fault| Fault { value: Operand::int(0), ..fault.clone() }).collect();
        faults.sort_by_key(|fault| (fault.span.start, fault.span.end));
        faults.dedup();

        let mut game = Interpreter::new(&machine.game);
        game.start(seeds.cells());
        let result = play_on(&mut game, 0, usize::MAX).expect("the start has been replayed");
        let state = |game: &Interpreter| machine.packing.encode(&machine.read(game));
        let start = (state(&game), result);
        let kinds = question.menu().kinds();
        let mut samples = vec![start.0.clone()];
        let mut rng = SplitMix64(0);
        for kind in kinds.iter().cycle().take(PROFILE_MOVES) {
            let mut next = game.clone();
            let choice = rng.draw(move_range(kind)).as_usize();
            if play_on(&mut next, choice, 0).is_some_and(|result| result.status == Status::Open) {
                samples.push(state(&next));
                game = next;
            }
        }
        let compile = |moves: Range<usize>| {
            let choices = moves.clone().cycle();
            let samples = samples.iter().zip(choices).map(|(state, choice)| [state, &[choice as u32][..]].concat());
            let batch = |program| resources.batch(program, samples.clone());
            let program = one_move(&machine, &faults, &moves);
            let precondition = if moves.len() > 1 { precondition(&program).map(batch) } else { None };
            CompiledMoves {
                needed: needed_bits(&machine, &program),
                batch: batch(without_requirements(program)),
                precondition,
                moves,
            }
        };
        Ok(Self { kinds: kinds.into_iter().map(compile).collect(), machine, start, faults })
    }

    pub fn mover<'s>(&'s self, model: &'s Model, seeds: &'s Seeds, monitor: &'s Monitor) -> impl Mover + use<'s> {
        let runners = |kind: &'s CompiledMoves| {
            (kind.batch.runner(monitor), kind.precondition.as_ref().map(|precondition| precondition.runner(monitor)))
        };
        BatchMover {
            stepper: self,
            model,
            seeds,
            runners: self.kinds.iter().map(runners).collect(),
            results: Vec::new(),
            after: Vec::new(),
        }
    }

    /// Which of the faults say that a log of draws has run out.
    pub fn out_of_draws(&self) -> Vec<bool> {
        self.faults.iter().map(|fault| fault.kind == FaultKind::OutOfDraws).collect()
    }

    pub fn variables(&self) -> Vec<(String, u32)> {
        self.machine.variables()
    }
}

/// Makes a move on the interpreter, unless it fails or is busy more than `max_busy` times.
fn play_on(game: &mut Interpreter, choice: usize, mut max_busy: usize) -> Option<MoveResult> {
    loop {
        match game.resume() {
            Pause::Rest => {
                let Verdict { holds, shortfall, value, is_over, .. } = game.take_verdict()?;
                let status = match (is_over == 1, holds == 1) {
                    (false, _) => Status::Open,
                    (true, false) => Status::RuledOut,
                    (true, true) => Status::Over,
                };
                let distance = if holds == 1 { 0 } else { shortfall.as_u32().max(1) };
                return Some(MoveResult { cost: 0, distance, value: value.as_i64(), status });
            }
            Pause::Draw(draw) => game.supply(draw, Int::from(choice as u64)),
            Pause::Busy => max_busy = max_busy.checked_sub(1)?,
            _ => return None,
        }
    }
}

/// The working memory of a stepper.
struct BatchMover<'s> {
    stepper: &'s Stepper,
    model: &'s Model,
    seeds: &'s Seeds,
    /// For each function of the menu, the runner of its moves and that of its precondition.
    runners: Vec<(BatchRunner<'s>, Option<BatchRunner<'s>>)>,
    /// For each game, what came of it.
    results: Vec<MoveResult>,
    /// For each game, the words of the state that it left.
    after: Vec<u32>,
}

/// A game for each of some moves on each of some states. Those of one move stand together.
struct MoveInputs<'g, F> {
    states: &'g [u32],
    words: usize,
    /// The states that are played, by their places.
    played: &'g [u32],
    first_move: usize,
    on_outputs: F,
}

impl<F: FnMut(OutputColumns)> BatchIo for MoveInputs<'_, F> {
    fn fill_inputs(&self, input: usize, mut game: usize, mut words: &mut [u32]) {
        while !words.is_empty() {
            let choice = game / self.played.len();
            let played = &self.played[game % self.played.len()..];
            let run = words.split_off_mut(..played.len().min(words.len())).unwrap_or_default();
            if input == self.words {
                run.fill((self.first_move + choice) as u32);
            } else {
                for (word, &at) in run.iter_mut().zip(played) {
                    *word = self.states[at as usize * self.words + input];
                }
            }
            game += run.len();
        }
    }

    fn on_outputs(&mut self, emitted: OutputColumns) {
        (self.on_outputs)(emitted);
    }
}

/// The places of some states, without most of those that are like an earlier one in all the bits of `masks`.
#[inline(always)]
fn dedup_masked(states: &[u32], masks: &[u32]) -> Vec<u32> {
    let masked = |place: u32| states[place as usize * masks.len()..].iter().zip(masks).map(|(word, mask)| word & mask);
    let mut latest = [u32::MAX; 1 << DEDUP_CACHE_BITS];
    let mut places = Vec::new();
    for place in 0..(states.len() / masks.len()) as u32 {
        let before = std::mem::replace(&mut latest[(hash(masked(place)) >> (64 - DEDUP_CACHE_BITS)) as usize], place);
        if before == u32::MAX || masked(before).ne(masked(place)) {
            places.push(place);
        }
    }
    places
}

impl BatchMover<'_> {
    /// The places of the states on which the moves of a `kind` are worth playing: one of each that they can tell apart,
    /// and none on which they are all ruled out.
    fn worth_playing(&mut self, kind: usize, first_move: usize, states: &[u32]) -> Result<Vec<u32>, Abort> {
        let words = self.stepper.machine.packing.words();
        let mut played = match &self.stepper.kinds[kind].needed {
            Some(masks) if states.len() > words => with_words!(words, dedup_masked(states, &masks[..words])),
            _ => Vec::from_iter(0..(states.len() / words) as u32),
        };
        if let Some(precondition) = &mut self.runners[kind].1 {
            let mut is_open = vec![false; played.len()];
            let on_outputs = |emitted: OutputColumns| {
                for &game in emitted.games {
                    is_open[game as usize] = true;
                }
            };
            precondition
                .play(played.len(), &mut MoveInputs { states, words, played: &played, first_move, on_outputs })
                .map_err(|error| Abort::of_batch(error, self.model, |_| self.seeds.clone()))?;
            played = played.into_iter().zip(is_open).filter(|(_, is_open)| *is_open).map(|(state, _)| state).collect();
        }
        Ok(played)
    }
}

impl Mover for BatchMover<'_> {
    fn start(&self) -> (Vec<u32>, MoveResult) {
        self.stepper.start.clone()
    }

    fn apply(&mut self, moves: &mut Range<usize>, states: &[u32], edges: &mut Edges) -> Result<(), Abort> {
        edges.clear();
        let words = self.stepper.machine.packing.words();
        let first_move = moves.start;
        let kind = self.stepper.kinds.partition_point(|kind| kind.moves.end <= first_move);
        let played = self.worth_playing(kind, first_move, states)?;
        let (runner, _) = &mut self.runners[kind];
        let results = &mut self.results;
        let after = &mut self.after;

        let room =
            (2 * BATCH_GAMES).checked_div(played.len() * words.div_ceil(8)).map_or(moves.len(), |room| room.max(1));
        moves.start = moves.end.min(first_move + room);
        let moves = first_move..moves.start;
        let games = played.len() * moves.len();
        results.clear();
        results.resize(games, MoveResult::default());
        after.resize(after.len().max(games * words), 0);
        let on_outputs = |emitted: OutputColumns| {
            let [costs, codes, lows, highs] = std::array::from_fn(|cell| emitted.cell(cell));
            for (lane, &game) in emitted.games.iter().enumerate() {
                let code = codes[lane];
                let value = i64::from(highs[lane] as i32) << 32 | i64::from(lows[lane]);
                let status = match code {
                    HAS_FAILED.. => Status::Failed(code - HAS_FAILED),
                    IS_OVER.. => Status::Over,
                    _ => Status::Open,
                };
                results[game as usize] = MoveResult { cost: costs[lane], distance: code % IS_OVER, value, status };
            }
            for word in 0..words {
                let column = emitted.games.iter().zip(emitted.cell(HEADER_WORDS + word));
                for (&game, &bits) in column {
                    after[game as usize * words + word] = bits;
                }
            }
        };
        runner
            .play(games, &mut MoveInputs { states, words, played: &played, first_move, on_outputs })
            .map_err(|error| Abort::of_batch(error, self.model, |_| self.seeds.clone()))?;
        with_words!(words, {
            let mut outcomes = results.iter().zip(after.chunks_exact(words));
            for choice in moves {
                for (&from, (&result, state)) in played.iter().zip(&mut outcomes) {
                    if result.status != Status::RuledOut {
                        edges.push(Edge { from, choice: choice as u32, result }, state);
                    }
                }
            }
        });
        Ok(())
    }

    fn bytes(&self) -> usize {
        0
    }
}
