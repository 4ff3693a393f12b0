//! How often each branch goes each way, from a few games on the interpreter.
//!
//! It only guides how blocks are grouped, so a poor profile costs speed and nothing else.

use luck_lang::Int;
use luck_lang::ir::{BlockId, Exit, Program};

use crate::{Interpreter, Pause};

const GAMES: u64 = 256;
/// Branches after which no more games are played.
const WORK: u64 = 50_000;

#[derive(Debug)]
pub(crate) struct Profile {
    /// For each block, how often its branch failed and how often it held.
    counts: Vec<[u32; 2]>,
    /// How far the best of the games got. Kernels need not note any progress up to there.
    pub furthest: u32,
}

impl Profile {
    pub fn of(program: &Program) -> Self {
        let mut profile = Self { counts: vec![[0; 2]; program.blocks.len()], furthest: 0 };
        let (mut interpreter, indices, mut work) = (Interpreter::new(program), program.inputs[0].range, 0);
        for game in 0..GAMES {
            // Multiples of the golden ratio spread evenly, and stir the low bits too.
            let fraction = Int::from(game.wrapping_mul(0x9E37_79B9_7F4A_7C15));
            interpreter.start([indices.lo + ((indices.count() * fraction) >> 64)]);
            while work < WORK {
                let pause = interpreter.trace(|block, holds| {
                    profile.counts[block.0][usize::from(holds)] += 1;
                    work += 1;
                });
                match pause {
                    Pause::Output | Pause::Rest => work += 1,
                    Pause::Busy => work = WORK,
                    _ => break,
                }
            }
            profile.furthest = profile.furthest.max(interpreter.reached());
        }
        profile
    }

    /// The chance that a block's branch holds. With little evidence it is even, errors aside.
    pub fn chance(&self, program: &Program, block: BlockId, [yes, no]: [BlockId; 2]) -> f64 {
        let prior = |target: BlockId| if matches!(program[target].exit, Exit::Fault(_)) { 0.001 } else { 0.5 };
        let [failed, held] = self.counts[block.0].map(f64::from);
        (held + prior(yes)) / (held + failed + prior(yes) + prior(no))
    }
}
