//! Plays all of a game that leaves nothing to chance: every seed for some outputs, or every loop once round.

use std::ops::RangeInclusive;

use dashu_int::UBig;
use luck_engine::Sweep;
use luck_lang::ir::Builder;

use super::Context;
use super::estimator::Estimator;
use super::sample::play_on;
use super::scanner::Scanner;
use super::tally::{Key, Tally};
use crate::Declined;
use crate::cycle::{self, Loop, Shortfall};
use crate::find::Matched;
use crate::game::Abort;
use crate::game::batch::{BatchGame, GameRunner, Opening, Until};
use crate::game::machine::Machine;
use crate::game::matcher::{self, Goal};
use crate::game::programs::state_bits;
use crate::game::space::{Space, live_masks};
use crate::math::integers::lcm;
use crate::odds::{Method, Outcome, Question, Resolve};
use crate::tuning::cycle::USUAL_WALK;
use crate::tuning::odds::{MAX_PLAYED_LOOPS, MAX_QUICK_LOOP_BITS};

/// How many times as long as lanes the interpreter takes.
const INTERPRETER_SLOWDOWN: u128 = 10;

impl Context<'_> {
    pub fn space(&self) -> Space {
        Space::new(self.program(), &live_masks(self.program()), self.domains)
    }

    /// Declines if playing some `outputs` on lanes would take too long.
    fn require_affordable(&self, outputs: u128) -> Result<(), Abort> {
        let Question { resolve, sample_size, .. } = self.question;
        let mut most = resolve.limits().instructions;
        if resolve == Resolve::Quick {
            most = (most as f64 * sample_size.min(1.0)) as u128;
        }
        let each = self.pilot(self.question.outputs.unwrap_or(64))?.work;
        if outputs.saturating_mul(each.into()) <= most { Ok(()) } else { Err(Declined::Work.into()) }
    }

    pub fn every_seed(&self, outputs: u64) -> Result<Outcome, Abort> {
        let Question { model, after, is_anywhere, .. } = self.question;
        if is_anywhere {
            return Err(Declined::Inapplicable.into());
        }
        let space = self.space();
        if !space.is_sweepable() {
            return Err(Declined::TooManySeeds(space.bits).into());
        }
        let length = after.len() as u64 + outputs;
        let threads = self.threads_for(length)?;
        // A recording rules most seeds out at once.
        let each = if after.is_empty() { outputs } else { 1 };
        self.require_affordable(space.classes() * u128::from(each))?;
        let sweep = if after.is_empty() {
            None
        } else {
            let goal = Goal { recording: after, ..Goal::default() };
            Some(self.resources.sweep(matcher::program(self.program(), &model.output, Some(&space), goal)?))
        };
        let mut code = Builder::prepend(self.program().clone());
        space.decode_words(&mut code);
        let words = |class: u64| [class as u32, (class >> 32) as u32];
        let samples = space.spread().take(32).map(|class| words(class).into()).collect();
        let opening = Opening { code, game: self.program(), first: self.program().entry, samples };
        let batch_game = BatchGame::new(opening, &model.output, Until::Outputs, self.resources);

        let worker = || {
            let monitor = &self.resources.monitor;
            let space = &space;
            let mut runner = batch_game.runner(monitor);
            let mut scanner = Scanner::new(self.question);
            let mut sweeper = sweep.as_ref().map(|sweep| sweep.sweeper(monitor));
            move |classes: RangeInclusive<u64>| {
                let (classes, reached) = match &mut sweeper {
                    // Playing a seed that has failed again gives its error.
                    Some(sweeper) => {
                        let found = sweeper.sweep(classes)?;
                        let mut classes = [found.accepted, found.faulted, Vec::from_iter(found.undecided)].concat();
                        classes.sort_unstable();
                        (classes, found.furthest as usize)
                    }
                    None => (classes.collect(), 0),
                };
                let mut tallies = Vec::new();
                for (weight, classes) in space.by_weight(classes) {
                    for classes in classes.chunks(runner.batch_size(length)) {
                        for &class in classes {
                            runner.add(&words(class), length as u32, 0);
                        }
                        let blame = |error| Abort::of_batch(error, model, |game| space.seeds(classes[game]));
                        let seen = after.len() * scanner.packing.words();
                        let whole = length as usize * scanner.packing.words();
                        for words in runner.play().map_err(blame)? {
                            scanner.game(&words[seen..], 0, words.len() < whole);
                        }
                    }
                    tallies.push((scanner.tally(), weight));
                }
                Ok((tallies, reached))
            }
        };
        let mut estimator = Estimator::default();
        let mut furthest = 0;
        let least = sweep.as_ref().map_or(((1 << 20) / length).clamp(1, 1 << 15).into(), Sweep::min_chunk);
        self.in_parallel(
            space.classes(),
            least,
            threads,
            worker,
            |(tallies, reached): (Vec<(Tally, UBig)>, usize)| {
                for (tally, weight) in tallies {
                    estimator.add_exactly(tally, &weight);
                }
                furthest = furthest.max(reached);
            },
        )?;
        Ok(match UBig::try_from(estimator.total(&Key::Games)) {
            Ok(seeds) if !seeds.is_zero() => {
                Outcome::Found(Box::new(self.findings(&estimator, 0)), Method::Seeds(seeds))
            }
            _ => Outcome::Impossible(furthest),
        })
    }

    /// What follows a recording, from a list of all that match it.
    pub fn every_match(&self, matched: &Matched) -> Result<Outcome, Abort> {
        let outputs = self.question.outputs.ok_or(Declined::Inapplicable)?;
        let mut estimator = Estimator::default();
        let mut scanner = Scanner::new(self.question);
        let seen = self.question.after.len() as u64;
        if matched.next.len() as u64 >= outputs {
            let words: Vec<_> = matched.next.iter().flat_map(|output| scanner.packing.encode(output)).collect();
            scanner.game(&words[..outputs as usize * scanner.packing.words()], 0, false);
            estimator.add_exactly(scanner.tally(), &UBig::ONE);
        } else if matched.seeds.is_empty() {
            return Err(Declined::Inapplicable.into());
        } else {
            self.threads_for(outputs)?;
            self.require_affordable(INTERPRETER_SLOWDOWN * matched.seeds.len() as u128 * u128::from(seen + outputs))?;
            let mut player = self.player();
            for (seeds, weight) in &matched.seeds {
                player.start(seeds);
                let replayed = (0..seen).try_for_each(|_| player.next().map(drop));
                let played = replayed.and_then(|()| play_on(&mut player, &mut scanner, 0, outputs));
                played.map_err(|halt| halt.abort(self.question.model, seeds))?;
                estimator.add_exactly(scanner.tally(), weight);
            }
        }
        Ok(Outcome::Found(Box::new(self.findings(&estimator, 0)), Method::Seeds(matched.count.clone())))
    }

    pub fn every_loop(&self) -> Result<Outcome, Abort> {
        let Question { model, play, is_anywhere, pattern, resolve, .. } = self.question;
        if is_anywhere || pattern.is_some() {
            return Err(Declined::Inapplicable.into());
        } else if resolve == Resolve::Quick && state_bits(self.program(), &self.game.facts) > MAX_QUICK_LOOP_BITS {
            return Err(Declined::Work.into());
        }
        let machine = Machine::new(model, self.game.lowered.clone()).map_err(|_| Declined::Inapplicable)?;
        let survey = cycle::walk(model, play, &machine, self.domains, USUAL_WALK, self.resources)?;
        match survey.shortfall {
            _ if !survey.ends.seeds.is_zero() => return Err(Declined::GameEnds.into()),
            None if survey.loops.len() <= MAX_PLAYED_LOOPS => {}
            Some(Shortfall::Stopped) => return Err(Abort::Cancelled),
            Some(Shortfall::Memory) => return Err(Declined::MEMORY.into()),
            _ => return Err(Declined::Work.into()),
        }
        let events: UBig = survey.loops.iter().map(|found| &found.length).sum();
        self.require_affordable(u128::try_from(&events).unwrap_or(u128::MAX))?;
        let samples = survey.loops.iter().flat_map(|found| &found.path).take(32).map(|(state, _)| state.clone());
        let opening = Opening::resumed(&machine, samples.collect());
        let batch_game = BatchGame::new(opening, &model.output, Until::Events, self.resources);
        let worker = || {
            let mut runner = batch_game.runner(&self.resources.monitor);
            let mut scanner = Scanner::new(self.question);
            let loops = &survey.loops;
            move |numbers: RangeInclusive<u64>| {
                numbers.map(|number| self.go_round(&loops[number as usize], &mut runner, &mut scanner)).collect()
            }
        };
        let mut tallies = Vec::new();
        self.in_parallel(survey.loops.len() as u128, 1, self.resources.threads, worker, |part: Vec<Tally>| {
            tallies.extend(part)
        })?;

        // Each seed gives its loop the same time, however long that is.
        let lengths: Vec<_> =
            tallies.iter().map(|tally| UBig::try_from(tally.get(&Key::Outputs)).unwrap_or_default()).collect();
        if lengths.iter().any(UBig::is_zero) {
            return Err(Declined::Inapplicable.into());
        }
        let time = lengths.iter().fold(UBig::ONE, |so_far, length| lcm(&so_far, length));
        let mut estimator = Estimator::default();
        for ((tally, length), found) in tallies.into_iter().zip(lengths).zip(&survey.loops) {
            estimator.add_exactly(tally, &(&found.seeds * &time / length));
        }
        Ok(Outcome::Found(Box::new(self.findings(&estimator, 0)), Method::Loops(survey.loops.len(), events)))
    }

    /// Twice round a loop, so that each output that is counted has all that came before it.
    fn go_round(&self, found: &Loop, runner: &mut GameRunner, scanner: &mut Scanner) -> Result<Tally, Abort> {
        let batch_size = runner.batch_size(found.path.iter().map(|&(_, steps)| steps).max().unwrap_or(0).into());
        scanner.forget();
        for read in [Scanner::read::<false>, Scanner::read::<true>] {
            for stretches in found.path.chunks(batch_size) {
                for (state, steps) in stretches {
                    runner.add(state, *steps, 0);
                }
                let blame =
                    |error| Abort::of_batch(error, self.question.model, |_| found.example.clone().unwrap_or_default());
                for words in runner.play().map_err(blame)? {
                    read(scanner, words);
                }
            }
        }
        Ok(scanner.tally())
    }
}
