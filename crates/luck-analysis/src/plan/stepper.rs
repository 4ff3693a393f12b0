//! Compiles the moves of a game, each function of the menu by itself.

use std::ops::Range;

use luck_engine::{Batch, Interpreter, Pause};
use luck_lang::ir::{Exit, Fault, FaultKind, Operand, Program};
use luck_lang::{Diagnostic, Int, Verdict};
use rustc_hash::FxHashSet;

use super::program::{move_range, needed_bits, one_move, precondition, without_requirements};
use super::{MoveResult, Question, Status};
use crate::game::machine::Machine;
use crate::math::splitmix::SplitMix64;
use crate::{Resources, Seeds};

/// The moves that are tried to learn which way branches go.
const PROFILE_MOVES: usize = 256;
/// The widest variable that indexes an array of costs.
const MAX_DENSE_BITS: u32 = 20;

/// The compiled moves of a game.
#[derive(Debug)]
pub(super) struct Stepper {
    pub machine: Machine,
    pub start: (Vec<u32>, MoveResult),
    pub kinds: Vec<CompiledMoves>,
    /// The run-time errors that a move may meet.
    pub faults: Vec<Fault>,
    /// See [`Mover::dense_bits`](super::Mover::dense_bits).
    pub dense_bits: Option<Range<u32>>,
}

/// The moves of one function of the menu.
#[derive(Debug)]
pub(super) struct CompiledMoves {
    pub moves: Range<usize>,
    pub batch: Batch,
    /// Emits unless a `require` rules out all the moves at once.
    pub precondition: Option<Batch>,
    /// The bits of a state that matter, if the moves overwrite the others unread, as a reboot does.
    pub needed: Option<Vec<u32>>,
}

impl Stepper {
    pub fn new(question: &Question, game: Program, seeds: &Seeds, resources: &Resources) -> Result<Self, Diagnostic> {
        let machine = Machine::new(question.model, game)?;
        let faults =
            machine.game.exits().filter_map(|exit| if let Exit::Fault(fault) = exit { Some(fault) } else { None });
        let mut faults: Vec<_> = faults.map(|fault| Fault { value: Operand::int(0), ..fault.clone() }).collect();
        faults.sort_by_key(|fault| (fault.span.module, fault.span.start, fault.span.end));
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
        let kinds = kinds.into_iter().map(compile).collect();
        Ok(Self { kinds, dense_bits: dense_bits(&machine, &samples), machine, start, faults })
    }

    /// Which of the faults say that a log of draws has run out.
    pub fn out_of_draws(&self) -> Vec<bool> {
        self.faults.iter().map(|fault| fault.kind == FaultKind::OutOfDraws).collect()
    }

    pub fn variables(&self) -> Vec<(String, u32)> {
        self.machine.variables()
    }
}

/// All the bits of a small state, or else those of the variable that takes the most values in some `samples`.
fn dense_bits(machine: &Machine, samples: &[Vec<u32>]) -> Option<Range<u32>> {
    let packing = &machine.packing;
    if packing.bits <= MAX_DENSE_BITS as usize {
        return Some(0..packing.bits as u32);
    }
    if packing.words() > 2 {
        return None;
    }
    let samples = Vec::from_iter(samples.iter().map(|words| packing.decode(words)));
    let values = |&slot: &usize| FxHashSet::from_iter(samples.iter().map(|sample| sample[slot])).len();
    let busiest = (0..packing.slots.len()).max_by_key(values)?;
    let first = packing.slots[..busiest].iter().map(|slot| slot.mask.count_ones()).sum();
    let bits = packing.slots[busiest].mask.count_ones();
    (bits <= MAX_DENSE_BITS).then_some(first..first + bits)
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
