//! Plays a sample of games.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering};

use luck_engine::Interpreter;
use luck_lang::ir::Exit;
use luck_lang::{Diagnostic, Interval};

use super::scanner::Scanner;
use super::tally::{BATCHES, Ledger, Tally};
use super::{Table, Upset};
use crate::Seeds;
use crate::dealer::{Dealer, Deck};
use crate::luck::{Luck, scramble};
use crate::odds::{Method, Obstacle, Outcome};
use crate::packing::Packing;
use crate::player::{Halt, Player};

/// The instructions of all games together, on lanes and on the interpreter. Each is a second or two.
const ON_LANES: u64 = 2_000_000_000;
const INTERPRETED: u64 = 200_000_000;
/// The most times that much which a sample may take, since it cannot do with fewer games than batches.
const OVERRUN: u64 = 200;
/// For the long run, the outputs that are counted in each game: the most, and the fewest however slow the model is.
const COUNTED: RangeInclusive<u64> = 8..=2048;
/// The work of setting a game up.
const SETTING_UP: u64 = 1000;
/// The games of a batch that are kept in step with a recording, and the tries that each may take at one output.
const PARTICLES: RangeInclusive<u64> = 32..=1024;
const TRIES: usize = 200;
/// The most outputs between two tries at a recording that starts anywhere.
const STRIDE: u64 = 16;

/// What was played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The games.
    pub games: u64,
    /// The most outputs that were counted in each.
    pub outputs: u64,
    /// The outputs that were left out before those, since an opening is not the long run.
    pub warm_up: u64,
    /// Whether the games are so alike that each counted a later stretch than the one before it.
    pub is_staggered: bool,
    /// Whether a short gap stood in for `gap any`.
    pub stand_in: bool,
}

impl Sample {
    fn warm_up(&self, game: u64) -> u64 {
        self.warm_up + if self.is_staggered { game * self.outputs } else { 0 }
    }

    fn length(&self, game: u64) -> u64 {
        self.warm_up(game) + self.outputs
    }

    fn batch(&self, batch: u64) -> Range<u64> {
        batch * (self.games / BATCHES)..(batch + 1) * (self.games / BATCHES)
    }
}

impl<'a> Table<'a> {
    pub fn sample(&self, obstacle: Obstacle) -> Result<Outcome, Diagnostic> {
        self.try_sample(obstacle).or_else(Upset::settle)
    }

    fn try_sample(&self, obstacle: Obstacle) -> Result<Outcome, Upset> {
        let has_exit = |is_it: fn(&Exit) -> bool| self.game.exits().any(is_it);
        let is_interpreted = has_exit(|exit| matches!(exit, Exit::Wait { .. })) || !self.question.after.is_empty();
        let pilot = self.pilot(self.question.outputs.unwrap_or(*COUNTED.end()))?;
        let budget = if is_interpreted { INTERPRETED } else { ON_LANES };
        let is_staggered = self.question.outputs.is_none()
            && !has_exit(|exit| matches!(exit, Exit::Draw(_) | Exit::Wait { .. } | Exit::Stop))
            && self.classes().is_some_and(|classes| classes < u128::from(BATCHES));
        let outputs = self.question.outputs.unwrap_or_else(|| match is_staggered {
            true => (INTERPRETED / pilot.work / BATCHES.pow(2) * 8).max(*COUNTED.start()),
            false => (budget / pilot.work / BATCHES / 4).clamp(*COUNTED.start(), *COUNTED.end()),
        });
        let has_opening =
            self.question.outputs.is_none() && !has_exit(|exit| *exit == Exit::Stop) && self.question.after.is_empty();
        let each = pilot.length.unwrap_or(outputs) * pilot.work + SETTING_UP;
        let games = if is_staggered { BATCHES } else { (budget / each / BATCHES).max(1) * BATCHES };
        let sample = Sample {
            games,
            outputs,
            warm_up: if has_opening { outputs / 8 } else { 0 },
            is_staggered,
            stand_in: false,
        };
        let memory =
            8 * pilot.length.unwrap_or(outputs) as usize * self.question.model.output.cells() * self.resources.threads;
        if self.question.outputs.is_some() && (each * BATCHES > budget * OVERRUN || memory > self.resources.memory) {
            return Ok(Outcome::Refused(obstacle));
        }

        let (mut ledger, stand_in) = (Ledger::default(), AtomicBool::new(false));
        let absorb = |tallies: Vec<Tally>| tallies.into_iter().for_each(|tally| ledger.add_batch(tally));
        if is_interpreted {
            let particles = INTERPRETED
                / BATCHES
                / (self.question.after.len() as u64 + 1)
                / (4 * pilot.work + self.game.regs.len() as u64);
            let particles = particles.min((self.resources.memory / 64 / 100 / (self.game.regs.len() + 1)) as u64);
            let particles = particles.clamp(*PARTICLES.start(), *PARTICLES.end()) as usize;
            let worker = || {
                let (mut player, mut scanner, stand_in) = (self.player(), Scanner::new(self.question), &stand_in);
                move |batches: RangeInclusive<u64>| {
                    let tallies = batches
                        .map(|batch| self.interpret(&sample, batch, particles, &mut player, &mut scanner))
                        .collect();
                    stand_in.fetch_or(player.drawn.stand_in, Ordering::Relaxed);
                    tallies
                }
            };
            self.share(BATCHES.into(), 1, worker, absorb)?;
        } else {
            let (output, seeds) = (&self.question.model.output, |game| self.origin(game).0);
            let (deck, packing) = Deck::seeded(self.game, self.domains, output, seeds, self.resources.engine);
            let worker = || {
                let (mut dealer, mut scanner, packing) =
                    (deck.dealer(&self.resources.monitor), Scanner::new(self.question), &packing);
                move |batches| self.deal(&sample, batches, packing, &mut dealer, &mut scanner)
            };
            self.share(BATCHES.into(), (1024 * BATCHES / games).clamp(1, BATCHES / 2).into(), worker, absorb)?;
        }
        let sample = Sample { stand_in: stand_in.into_inner(), ..sample };
        let mut findings = ledger.findings(self.question);
        if let Some(matches) = findings.pattern.as_mut().filter(|matches| matches.ever.is_none()) {
            matches.within = Some(sample.length(games - 1));
        }
        Ok(Outcome::Found(Box::new(findings), Method::Sampled(obstacle, sample)))
    }

    fn luck(&self, game: u64) -> Luck {
        Luck(scramble(scramble(self.question.sample_seed) ^ game))
    }

    /// The seeds of a game, and the key to its dice.
    fn origin(&self, game: u64) -> (Seeds, u64) {
        let mut luck = self.luck(game);
        (self.domains.pick_by(&mut luck), luck.draw(Interval::unsigned(64)).as_u64())
    }

    fn deal(
        &self,
        sample: &Sample,
        batches: RangeInclusive<u64>,
        packing: &Packing,
        dealer: &mut Dealer,
        scanner: &mut Scanner,
    ) -> Result<Vec<Tally>, Upset> {
        let (all, mut tallies) = (sample.batch(*batches.start()).start..sample.batch(*batches.end()).end, Vec::new());
        let hands = dealer.hands(sample.length(all.end));
        for first in all.clone().step_by(hands) {
            for game in (first..all.end).take(hands) {
                let (seeds, luck) = self.origin(game);
                dealer.add(&packing.encode(&Vec::from_iter(seeds.cells())), sample.length(game) as u32, luck);
            }
            let blame =
                |spoilt| Upset::of_harvest(spoilt, self.question.model, |game| self.origin(first + game as u64).0);
            for (words, game) in dealer.deal().map_err(blame)?.iter().zip(first..) {
                let has_ended = words.len() < sample.length(game) as usize * scanner.packing.words();
                scanner.game(words, sample.warm_up(game) as usize, has_ended);
                tallies.extend(((game + 1) % sample.batch(0).end == 0).then(|| scanner.tally()));
            }
        }
        Ok(tallies)
    }

    /// One batch on the interpreter, which can wait for `gap any`, and can go on from a copy of a game.
    fn interpret(
        &self,
        sample: &Sample,
        batch: u64,
        particles: usize,
        player: &mut Player<'a>,
        scanner: &mut Scanner,
    ) -> Result<Tally, Upset> {
        let survivors = self.filter(self.luck(!batch), particles, player)?;
        let mut words = Vec::new();
        for game in sample.batch(batch) {
            let seeds = match survivors.get(game as usize % survivors.len().max(1)) {
                Some((seeds, state)) => {
                    player.resume(state, self.luck(game));
                    seeds.clone()
                }
                None => player.start_at_random(self.domains, self.luck(game)),
            };
            words.clear();
            for _ in 0..sample.length(game) {
                match player.next() {
                    Ok(output) => words.extend(scanner.packing.encode(output)),
                    Err(Halt::Over) => break,
                    Err(halt) => return Err(Upset::of_player(halt, self.question.model, &seeds)),
                }
            }
            scanner.game(&words, sample.warm_up(game) as usize, player.is_over());
        }
        Ok(scanner.tally())
    }

    /// Some games that have just shown the recording, if there is one. This is a particle filter: at each
    /// output, copies of the games so far are played on until enough of them fit.
    fn filter(
        &self,
        mut luck: Luck,
        particles: usize,
        player: &mut Player<'a>,
    ) -> Result<Vec<(Seeds, Interpreter<'a>)>, Upset> {
        let (mut survivors, mut wanderer) = (Vec::<(Seeds, _)>::new(), None);
        for (position, sight) in self.question.after.iter().enumerate() {
            let before = std::mem::take(&mut survivors);
            for _ in 0..particles * TRIES {
                let own = luck.fork();
                let seeds = match position {
                    0 if self.question.is_anywhere => self.wander(&mut wanderer, own, player)?,
                    0 => player.start_at_random(self.domains, own),
                    _ => {
                        let (seeds, state) = &before[luck.draw(Interval::new(0, before.len() as u64 - 1)).as_usize()];
                        player.resume(state, own);
                        seeds.clone()
                    }
                };
                match player.next().map(|output| sight.allows(output)) {
                    Ok(true) => survivors.push((seeds, player.game().clone())),
                    Ok(false) | Err(Halt::Over) => {}
                    Err(halt) => return Err(Upset::of_player(halt, self.question.model, &seeds)),
                }
                if survivors.len() == particles {
                    break;
                }
            }
            if survivors.is_empty() {
                return Err(Upset::Outcome(Outcome::Unmatched(position)));
            }
        }
        Ok(survivors)
    }

    /// Puts the player at a later point of a game that goes on and on, and that starts again if it ends.
    fn wander(
        &self,
        wanderer: &mut Option<(Seeds, Interpreter<'a>)>,
        mut luck: Luck,
        player: &mut Player<'a>,
    ) -> Result<Seeds, Upset> {
        let (skipped, mut seeds) = match wanderer.take() {
            Some((seeds, state)) => {
                player.resume(&state, luck.fork());
                (1..=STRIDE, seeds)
            }
            None => (COUNTED.end() / 8..=*COUNTED.end(), player.start_at_random(self.domains, luck.fork())),
        };
        for _ in 0..luck.draw(Interval::new(*skipped.start(), *skipped.end())).as_u64() {
            match player.next() {
                Ok(_) => {}
                Err(Halt::Over) => seeds = player.start_at_random(self.domains, luck.fork()),
                Err(halt) => return Err(Upset::of_player(halt, self.question.model, &seeds)),
            }
        }
        *wanderer = Some((seeds.clone(), player.game().clone()));
        Ok(seeds)
    }
}
