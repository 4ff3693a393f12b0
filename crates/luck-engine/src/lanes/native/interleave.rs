//! Unroll-and-jam: runs a kernel on several vectors at once, with their instructions interleaved.
//!
//! A generator is a long chain in which each instruction waits for the last. The processor looks only so far ahead for
//! other work, so in a long kernel the other vectors' chains have to stand right beside it.

use super::assemble::Target;
use super::listing::{Class, Home, Instruction, Listing, Pool, Step, Var};
use super::select::ADD;
use super::slot;

/// The length of a chain below which the processor overlaps the rounds of a kernel's loop by itself.
const MIN_CHAIN_STEPS: usize = 24;
/// The independent instructions that keep a processor busy: its vector units, times their latency.
const WANTED_PARALLELISM: usize = 16;
/// The most vectors at once. Each needs a few registers.
const MAX_VECTORS: usize = 8;
/// The steps of one vector that stand together, so that a comparison keeps its mask register until that is used.
const RUN_STEPS: usize = 4;
/// The most steps after interleaving. Longer code is slow to fetch.
const MAX_STEPS: usize = 1 << 14;

impl Listing {
    /// The number of vectors that are worth running at once: a power of two.
    pub fn vectors_to_interleave(&self) -> usize {
        let mut depths = vec![0; self.vars.len()];
        for step in &self.steps {
            if let Some(result) = step.result() {
                depths[result.0] = 1 + step.inputs().iter().map(|input| depths[input.0]).max().unwrap_or(0);
            }
        }
        let chain = depths.into_iter().max().unwrap_or(0);
        if chain < MIN_CHAIN_STEPS {
            return 1;
        }
        let wanted = (WANTED_PARALLELISM * chain).div_ceil(self.steps.len());
        1 << wanted.min(MAX_VECTORS).min(MAX_STEPS / self.steps.len()).max(1).ilog2()
    }

    /// The listing for some vectors in a row, all of whose lanes hold a game.
    pub fn interleaved(&self, vectors: usize, target: Target, pool: &mut Pool) -> Listing {
        let mut jammed = Listing { vars: self.vars.clone(), steps: Vec::new() };
        let mut renamings = vec![Vec::from_iter((0..self.vars.len()).map(Var))];
        for vector in 1..vectors {
            let first_lane = vector * target.lanes();
            let renamed = |(var, &(class, home))| match home {
                None => jammed.var(class, None),
                Some(Home::Queue(offset)) => {
                    jammed.var(class, Some(Home::Queue(offset + first_lane * size_of::<u32>())))
                }
                Some(home) if home == Home::slot(slot::INDEX) => {
                    let offset = jammed.var(Class::Vector, Some(pool.place(&[first_lane as u32])));
                    let sum = Instruction::new(ADD[usize::from(target.is_avx512)], &[Var(var), offset]);
                    jammed.compute(Class::Vector, sum)
                }
                Some(_) => Var(var),
            };
            renamings.push(self.vars.iter().enumerate().map(renamed).collect());
        }
        for run in self.steps.chunks(RUN_STEPS) {
            for renaming in &renamings {
                jammed.steps.extend(run.iter().map(|step| renamed(step.clone(), renaming)));
            }
        }
        jammed
    }
}

fn renamed(mut step: Step, renaming: &[Var]) -> Step {
    for input in step.inputs_mut() {
        *input = renaming[input.0];
    }
    if let Step::Compute(result, _) | Step::Gather { result, .. } = &mut step {
        *result = renaming[result.0];
    }
    step
}
