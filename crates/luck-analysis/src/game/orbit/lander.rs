//! Puts a waiting game on a uniformly random point of its tick's loop.

use std::sync::Arc;

use luck_engine::{Failure, Interpreter, Monitor};
use luck_lang::Interval;
use luck_lang::ir::{BlockId, Program};
use luck_lang::passes::LiveBits;
use rustc_hash::FxHashMap;

use super::jump::Jump;
use super::{Orbits, Wait};
use crate::game::Abort;
use crate::math::splitmix::SplitMix64;

/// What one landing costs beside any jump, in instructions of the interpreter.
const LANDING_WORK: u64 = 20;

/// What a landing was like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landing {
    /// Whether the game was yet to reach the loop.
    pub had_lead_in: bool,
    /// Its cost, in instructions of the interpreter.
    pub work: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Lander<'p> {
    /// The loops of the part of the state that does not jump.
    orbits: Orbits<'p>,
    /// For each wait that has been met, its jump if it needs and has one.
    jumps: FxHashMap<BlockId, Option<Arc<Jump>>>,
}

impl<'p> Lander<'p> {
    pub fn new(program: &'p Program, live: &'p LiveBits) -> Self {
        Self { orbits: Orbits::new(program, live), jumps: FxHashMap::default() }
    }

    pub fn land(
        &mut self,
        game: &mut Interpreter<'p>,
        rng: &mut SplitMix64,
        monitor: &Monitor,
    ) -> Result<Landing, Abort<Box<Failure>>> {
        let block = game.block();
        let jump = self.jumps.entry(block).or_insert_with(|| {
            let wait = self.orbits.wait(block);
            let (jump, walked) = Jump::plan(self.orbits.program, &wait)?;
            self.orbits.waits.insert(block, Arc::new(Wait { moving: walked, still: wait.still.clone(), ..*wait }));
            Some(Arc::new(jump))
        });
        let phase = self.orbits.find(game, monitor)?;
        let orbit = self.orbits.get(phase.orbit);
        let length = orbit.states.len();
        let offset = match jump {
            // The walked part goes as many ticks as the jump does, so that the two stay in step.
            Some(jump) => (phase.in_step_with - orbit.states.start + jump.make(game, rng, length)) % length,
            None => rng.draw(Interval::new(0, length as u64 - 1)).as_usize(),
        };
        self.orbits.land(game, &orbit.wait, orbit.states.start + offset);
        let work = LANDING_WORK + jump.as_ref().map_or(0, |jump| jump.work);
        Ok(Landing { had_lead_in: phase.is_lead_in, work })
    }
}
