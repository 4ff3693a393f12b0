//! Whether a linear game can meet a run-time error. Algebra makes no step, and so would never meet one.

use std::ops::ControlFlow;

use dashu_int::UBig;
use luck_engine::in_chunks;
use luck_lang::ir::{Builder, Exit};
use luck_lang::{Int, Interval, passes};

use super::machines::Machines;
use crate::Seeds;
use crate::game::linear_step::LinearStep;
use crate::game::machine::rests;
use crate::game::seeds::Domains;
use crate::game::space::{Space, live_masks};
use crate::game::strategy::{Abort, unless_given_up};
use crate::tuning::cycle::MAX_STEPPED_STATES;

/// The steps of an ordinary game that are simply played first.
const TRIAL_STEPS: u64 = 1 << 16;
/// The most failing states that are looked for on the games' paths. Each takes a discrete logarithm for each seed.
const MAX_FAILING: usize = 16;
/// The most seeds on whose paths they are looked for.
const MAX_SEEDS: usize = 256;

impl Machines<'_> {
    /// Whether it is proved that no game from these seeds fails. One that is found to fail is an error.
    pub fn no_seed_fails(&self, linear_step: &LinearStep, domains: &Domains) -> Result<bool, Abort> {
        let mut starts = Vec::new();
        for seeds in domains.all().take(if linear_step.may_fail { MAX_SEEDS } else { 0 }) {
            match self.live.start(self.question.model, &seeds, &self.resources.monitor) {
                Ok(Some(start)) => starts.push((seeds, start)),
                Ok(None) => {}
                Err(Abort::Cancelled | Abort::Declined(_)) => return Ok(false),
                Err(Abort::Error(error)) => return Err(error.into()),
            }
        }
        self.never_fails(linear_step, &starts, domains.count() <= MAX_SEEDS.into())
    }

    /// The same for some games, each with its seeds and its first state. There may be others, unless they `are_all`.
    /// A stop only leaves it unproved, so that the loops are still reported.
    pub fn never_fails(
        &self,
        linear_step: &LinearStep,
        starts: &[(Seeds, Vec<Int>)],
        are_all: bool,
    ) -> Result<bool, Abort> {
        Ok(unless_given_up(self.rule_out_failures(linear_step, starts, are_all))? == Some(true))
    }

    fn rule_out_failures(
        &self,
        linear_step: &LinearStep,
        starts: &[(Seeds, Vec<Int>)],
        are_all: bool,
    ) -> Result<bool, Abort> {
        if !linear_step.may_fail {
            return Ok(true);
        }
        let monitor = &self.resources.monitor;
        let Some((seeds, start)) = starts.first() else { return Ok(are_all) };
        let cost = self.live.step_cost(seeds);
        let mut game = self.live.game_at(start);
        for _ in 0..TRIAL_STEPS / cost {
            rests(&mut game, self.question.model, seeds, monitor)?;
        }

        let Some((failing, has_all_failing)) = self.failing_states(MAX_STEPPED_STATES / u128::from(cost)) else {
            return Ok(false);
        };
        for (seeds, start) in starts {
            for state in &failing {
                match linear_step.distance(start, state, monitor) {
                    Ok(Some(steps)) => return Err(self.replay(state, seeds, &steps)),
                    Ok(None) => {}
                    Err(_) => return Ok(false),
                }
            }
        }
        Ok(failing.is_empty() || has_all_failing && are_all)
    }

    /// Some states from which a step fails, and whether those are all. There is no answer if over `most` have to be
    /// tried.
    fn failing_states(&self, most: u128) -> Option<(Vec<Vec<Int>>, bool)> {
        let step = self.live.one_step();
        let mut code = Builder::resume(step.clone());
        code.rewrite_all(&step, |_, _| (), |_, exit| if *exit == Exit::Accept { Exit::Stop } else { exit.clone() });
        passes::simplify(&mut code.program);
        // Only the bits that can decide a failure are tried.
        let masks = live_masks(&code.program);
        let domains = Domains(step.inputs.iter().map(|input| vec![input.range]).collect());
        let space = Space::new(&code.program, &masks, &domains);
        if space.classes() > most {
            return None;
        }
        let entry = code.program.entry;
        let mut code = Builder::prepend(code.program);
        let inputs = std::mem::take(&mut code.program.inputs);
        let index = code.input(Interval::new(0, space.classes() - 1));
        space.decode(&mut code, &inputs, index.into());
        code.leave(Exit::Jump(entry));
        passes::simplify(&mut code.program);
        let sweep = self.resources.sweep(code.program);

        let mut failing = Vec::new();
        let worker = || {
            let mut sweeper = sweep.sweeper(&self.resources.monitor);
            move |indices| {
                let swept = sweeper.sweep(indices).ok().filter(|swept| swept.undecided.is_none())?;
                let load = swept.faulted.len();
                Some((swept.faulted, load))
            }
        };
        let end = in_chunks(0..space.classes(), sweep.min_chunk(), self.resources.threads, worker, |faulted, end| {
            self.resources.monitor.report(end as f64 / space.classes() as f64);
            failing.extend::<Vec<u64>>(faulted);
            if failing.len() > MAX_FAILING { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if end < space.classes() && failing.len() <= MAX_FAILING {
            return None;
        }
        let slots = &self.live.packing.slots;
        let has_every_bit = masks.iter().zip(slots).all(|(mask, slot)| slot.mask & !mask[0] == 0);
        let is_all = has_every_bit && failing.len() <= MAX_FAILING;
        failing.sort_unstable();
        Some((
            failing.into_iter().take(MAX_FAILING).map(|index| space.seeds(index).cells().collect()).collect(),
            is_all,
        ))
    }

    /// The error of the step from a failing state, which `seeds` come to after `steps` steps.
    fn replay(&self, state: &[Int], seeds: &Seeds, steps: &UBig) -> Abort {
        match rests(&mut self.live.game_at(state), self.question.model, seeds, &self.resources.monitor) {
            Err(Abort::Error(error)) => {
                let seeds = error.note.iter().map(|seeds| format!("{}, ", seeds.plain())).collect::<String>();
                Abort::Error(error.note(format!("{seeds}after {steps} steps")))
            }
            _ => Abort::Cancelled,
        }
    }
}
