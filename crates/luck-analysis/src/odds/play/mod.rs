//! The odds from playing games: all that there are, or a sample.
//!
//! They are played on lanes, a `scanner` reads their outputs into a `tally`, and an `estimator` adds up
//! the tallies and gives the figures. A sample of the long run first waits for a `burn_in`, and one that
//! follows a recording comes from the `posterior`.

mod burn_in;
mod estimator;
mod every;
mod posterior;
mod sample;
mod scanner;
mod tally;

use std::ops::{ControlFlow, RangeInclusive};

use estimator::Estimator;
pub(crate) use estimator::{BATCHES, shares_in_batches};
use luck_engine::in_chunks;
use luck_lang::ir::Program;
use luck_lang::{Int, Interval};
pub use sample::Sample;

use super::{Findings, Question};
use crate::game::Abort;
use crate::game::compiled::Compiled;
use crate::game::player::{Halt, Player, Supply};
use crate::game::reach;
use crate::game::seeds::Domains;
use crate::math::splitmix::SplitMix64;
use crate::{Declined, Resources};

/// A question, with its game.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub question: Question<'a>,
    pub game: &'a Compiled,
    pub domains: &'a Domains,
    pub resources: &'a Resources,
}

/// What a few games were like. It is the same on every machine.
#[derive(Clone, Copy, Debug)]
struct Pilot {
    /// The instructions for one output, with those of reading it.
    work: u64,
    /// The outputs of a game, on average, if games ended.
    length: Option<u64>,
}

impl<'a> Context<'a> {
    fn program(&self) -> &'a Program {
        &self.game.program
    }

    fn player(&self) -> Player<'a> {
        Player::new(
            self.program(),
            Supply::random(SplitMix64(0), self.program(), &self.game.facts.live),
            &self.resources.monitor,
        )
    }

    /// Plays a few games for up to some `outputs`.
    fn pilot(&self, outputs: u64) -> Result<Pilot, Abort> {
        const GAMES: u64 = 4;
        const WORK: u64 = 4_000_000;
        let mut player = self.player();
        let mut dealt = 0;
        let mut ended = 0;
        for game in 0..GAMES {
            let seeds = player.start_at_random(self.domains, SplitMix64(game));
            for _ in 0..outputs {
                match player.next() {
                    Ok(_) => dealt += 1,
                    Err(Halt::Over) => ended += 1,
                    Err(halt) => return Err(halt.abort(self.question.model, &seeds)),
                }
                if player.is_over() || player.work > WORK * (game + 1) / GAMES {
                    break;
                }
            }
        }
        let work = player.work / dealt.max(1) + scanner::work(self.question.model, self.program());
        Ok(Pilot { work, length: (ended == GAMES).then_some(dealt / GAMES + 1) })
    }

    /// The threads for which there is memory, if each keeps the `outputs` of a game.
    fn threads_for(&self, outputs: u64) -> Result<usize, Declined> {
        const CELL_BYTES: u128 = 8;
        let need = CELL_BYTES * u128::from(outputs) * self.question.model.output.cells() as u128;
        let room = self.resources.memory as u128 / need.max(1);
        if room == 0 { Err(Declined::MEMORY) } else { Ok(room.min(self.resources.threads as u128) as usize) }
    }

    /// `warm_up` is that of a sample.
    fn findings(&self, estimator: &Estimator, warm_up: u64) -> Findings {
        let model = self.question.model;
        let worths = model.worth(&[Int::ZERO]).and_then(|_| {
            let outputs = reach::cells(self.program(), &model.output).swap_remove(0);
            outputs.into_iter().map(|outputs| reach::worths(model, outputs)).reduce(Interval::hull)
        });
        estimator.findings(self.question, worths, warm_up)
    }

    /// Shares some jobs among threads, and takes their results in order.
    fn in_parallel<T: Send, W: FnMut(RangeInclusive<u64>) -> Result<T, Abort>>(
        &self,
        jobs: u128,
        least: u128,
        threads: usize,
        worker: impl Fn() -> W + Sync,
        mut absorb: impl FnMut(T) + Send,
    ) -> Result<(), Abort> {
        let monitor = &self.resources.monitor;
        let mut abort = None;
        let worker = || {
            let mut work = worker();
            let mut has_failed = false;
            move |jobs| {
                if has_failed {
                    return None;
                }
                let result = work(jobs);
                has_failed = result.is_err();
                Some((result, 0))
            }
        };
        in_chunks(0..jobs, least, threads, worker, |result, end| {
            monitor.report(end as f64 / jobs as f64);
            abort = result.map(&mut absorb).err();
            if abort.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        abort.map_or(Ok(()), Err)
    }
}
