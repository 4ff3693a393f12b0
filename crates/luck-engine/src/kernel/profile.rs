//! How often each branch goes each way, from a few games on the interpreter.
//!
//! It only guides how blocks are grouped, so a poor profile costs speed and nothing else.

use luck_lang::Int;
use luck_lang::ir::{BlockId, Exit, Inst, Program, Rvalue};

use crate::{Interpreter, Pause};

/// The most games that are played: enough for the common branches, in little time beside compiling.
const MAX_GAMES: u64 = 256;
/// Branches after which no more games are played.
const MAX_BRANCHES: u64 = 50_000;

#[derive(Debug)]
pub(crate) struct Profile {
    /// For each block, how often its branch failed and how often it held.
    counts: Vec<[u32; 2]>,
    /// How far the best of the games got. Kernels need not note any progress up to there.
    pub furthest: u32,
    /// The games that were started.
    games: u32,
    /// The share of them that met a run-time error.
    pub fault_share: f64,
}

impl Profile {
    /// For a program whose one input is an index.
    pub fn of_indices(program: &Program) -> Self {
        // A Weyl sequence: multiples of the golden ratio spread evenly, and vary in the low bits too.
        let fractions = (0..MAX_GAMES).map(|game| Int::from(game.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
        let indices = program.inputs[0].range;
        Self::of(program, fractions.map(|fraction| vec![indices.lo + ((indices.count() * fraction) >> 64)]))
    }

    /// From the inputs of some games.
    pub fn of(program: &Program, games: impl Iterator<Item = Vec<Int>>) -> Self {
        let mut profile = Self { counts: vec![[0; 2]; program.blocks.len()], furthest: 0, games: 0, fault_share: 0.0 };
        let mut interpreter = Interpreter::new(program);
        let mut branches = 0;
        let mut faults = 0;
        for inputs in games.take(MAX_GAMES as usize) {
            if branches >= MAX_BRANCHES {
                break;
            }
            profile.games += 1;
            interpreter.start(inputs);
            while branches < MAX_BRANCHES {
                let pause = interpreter.trace(|block, holds| {
                    profile.counts[block.0][usize::from(holds)] += 1;
                    branches += 1;
                });
                match pause {
                    Pause::Output | Pause::Rest => branches += 1,
                    Pause::Busy => branches = MAX_BRANCHES,
                    Pause::Fault(_) => {
                        faults += 1;
                        break;
                    }
                    _ => break,
                }
            }
            profile.furthest = profile.furthest.max(interpreter.reached());
        }
        profile.fault_share = f64::from(faults) / f64::from(profile.games.max(1));
        profile
    }

    /// The mean number of operations in a game. A copy costs lanes nothing, and is not counted.
    pub fn operations_per_game(&self, program: &Program) -> f64 {
        let up_to_next_branch = |first: BlockId| {
            let next = |&id: &BlockId| if let Exit::Jump(next) = program[id].exit { Some(next) } else { None };
            let blocks = std::iter::successors(Some(first), next).take(program.blocks.len());
            let insts = blocks.flat_map(|id| &program[id].insts);
            insts.filter(|inst| !matches!(inst, Inst::Set(_, Rvalue::Copy(_)))).count() as f64
        };
        let mut operations = 0.0;
        for (block, &[failed, held]) in program.blocks.iter().zip(&self.counts) {
            if let Exit::Branch(_, [yes, no]) = block.exit
                && failed + held > 0
            {
                operations += f64::from(held) * up_to_next_branch(yes) + f64::from(failed) * up_to_next_branch(no);
            }
        }
        up_to_next_branch(program.entry) + operations / f64::from(self.games.max(1))
    }

    /// The chance that a block's branch holds. This is the posterior mean under a beta prior, which is
    /// Jeffreys's Beta(1/2, 1/2) except that a branch to an error starts out as all but impossible.
    pub fn chance(&self, program: &Program, block: BlockId) -> f64 {
        let Exit::Branch(_, [yes, no]) = program[block].exit else { return 1.0 };
        let prior = |target: BlockId| if matches!(program[target].exit, Exit::Fault(_)) { 0.001 } else { 0.5 };
        let [failed, held] = self.counts[block.0].map(f64::from);
        (held + prior(yes)) / (held + failed + prior(yes) + prior(no))
    }
}
