//! A particle filter: games that have just shown a recording, and an estimate of its likelihood.
//!
//! At each output, copies of the games so far are played on. The filter spends a set amount of work, and then goes on
//! until enough of them fit. If it had to go on, the last hit is left out of the count. That stopping rule
//! keeps the estimate of the likelihood unbiased (Girshick, Mosteller and Savage, 1946), and so runs of the filter
//! can be pooled, each weighted by its estimate.

use std::ops::Range;

use luck_engine::Monitor;
use luck_lang::ir::{BlockId, Builder, Inst, Program};
use luck_lang::passes::LiveBits;
use luck_lang::{Interval, Sight};

use super::player::{Halt, Player, Supply};
use super::seeds::Domains;
use crate::Seeds;
use crate::math::splitmix::SplitMix64;

/// The most outputs between two starts that are taken from one game, for a recording from anywhere.
const MAX_STRIDE: u64 = 16;
/// The most games that may end while one start from anywhere is looked for.
const MAX_EMPTY_GAMES: u32 = 1 << 20;
/// What a try costs beside the instructions of the game.
const TRY_WORK: u64 = 20;

/// Where in a game a recording starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// At its first output.
    First,
    /// At a random point of the long run, or now and then on the way to that.
    Anywhere,
    /// At one or the other, with even chances.
    Either,
}

/// A game whose every output ends its block, so that the state after an output is what is live in the next block.
#[derive(Debug)]
pub(crate) struct Resumable {
    program: Program,
    live: LiveBits,
}

impl Resumable {
    pub fn new(game: &Program) -> Self {
        let mut code = Builder::resume(game.clone());
        let emit = |code: &mut Builder, cells: &[_]| {
            code.push(Inst::Emit(cells.to_vec()));
            let next = code.block();
            code.enter(next);
        };
        code.rewrite_all(game, emit, |_, exit| exit.clone());
        Self { live: LiveBits::of(&code.program, None), program: code.program }
    }
}

/// How a filter runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub start: Start,
    /// For a start from anywhere, the fewest outputs that a game has dealt before it.
    pub warm_up: u64,
    /// The instructions that are spent on each output in any case.
    pub work_per_output: u64,
    /// The hits for which it goes on after that.
    pub wanted_hits: u64,
    /// The instructions that going on may take, for all outputs together.
    pub spare_work: u64,
    /// The memory for the games after one output.
    pub bytes: usize,
    /// The weight of an output that was recorded wrongly, against 1 for a right one. With 0, those games are dropped.
    pub slip_weight: f64,
}

#[derive(Clone, Debug)]
struct Particle {
    block: BlockId,
    state: Range<usize>,
    /// What its seeds were drawn from.
    origin: SplitMix64,
}

/// Some games, each just after an output.
#[derive(Debug, Default)]
pub(crate) struct Population {
    particles: Vec<Particle>,
    states: Vec<u8>,
}

impl Population {
    fn bytes(&self) -> usize {
        self.states.len() + size_of_val(&self.particles[..])
    }
}

/// What a run of the filter came to.
#[derive(Debug)]
pub(crate) enum Filtered {
    /// Some games showed all of the recording.
    Shown {
        population: Population,
        log_likelihood: f64,
        /// The fewest hits at any output, which bounds how much the games can know.
        bottleneck: u64,
    },
    /// None showed the output at this position. That estimates the likelihood as 0, and proves nothing.
    Lost(usize),
}

/// A game that could not go on, with its seeds.
pub(crate) struct Halted {
    pub halt: Box<Halt>,
    pub seeds: Seeds,
}

pub(crate) struct Filter<'p> {
    pub player: Player<'p>,
    live: &'p LiveBits,
    domains: &'p Domains,
    /// What the seeds of the game that is being played were drawn from.
    origin: SplitMix64,
    source: Source,
}

/// For a start from anywhere: the game that the starts are taken from.
#[derive(Default)]
struct Source {
    game: Population,
    /// How many more it is to give.
    starts_left: u64,
}

impl<'p> Filter<'p> {
    pub fn new(game: &'p Resumable, domains: &'p Domains, monitor: &'p Monitor) -> Self {
        let player = Player::new(&game.program, Supply::random(SplitMix64(0), &game.program, &game.live), monitor);
        Self { player, live: &game.live, domains, origin: SplitMix64(0), source: Source::default() }
    }

    /// The recording has at least one output.
    pub fn run<'s>(
        &mut self,
        recording: impl Iterator<Item = &'s Sight>,
        settings: Settings,
        mut rng: SplitMix64,
    ) -> Result<Filtered, Halted> {
        self.source = Source::default();
        // The games that fitted the latest output and those that slipped, and the share of the weight of the first.
        let mut fitted = Population::default();
        let mut slipped = Population::default();
        let mut fitted_share = 1.0;
        let mut spare_work = settings.spare_work;
        let mut log_likelihood = 0.0;
        let mut bottleneck = u64::MAX;
        for (position, sight) in recording.enumerate() {
            let parents = [std::mem::take(&mut fitted), std::mem::take(&mut slipped)];
            let usual_end = self.player.work + settings.work_per_output;
            let mut tries = 0u64;
            let mut hits = 0u64;
            let mut misses = 0u64;
            while self.player.work < usual_end + if hits < settings.wanted_hits { spare_work } else { 0 } {
                let is_extra = self.player.work >= usual_end;
                match position {
                    0 => self.begin(settings, &mut rng)?,
                    _ => self.resume_one_of(&parents[usize::from(rng.unit() >= fitted_share)], &mut rng),
                }
                self.player.work += TRY_WORK;
                tries += 1;
                let mut fits = self.player.next().map(|output| sight.allows(output));
                // In the long run, the end of one game is the start of the next.
                if position == 0 && settings.start != Start::First && matches!(fits, Err(Halt::Over)) {
                    self.start_game(&mut rng);
                    fits = self.player.next().map(|output| sight.allows(output));
                }
                match fits {
                    Ok(true) if is_extra && hits + 1 == settings.wanted_hits => {
                        tries -= 1;
                        break;
                    }
                    Ok(true) => {
                        hits += 1;
                        self.keep(&mut fitted, settings.bytes);
                    }
                    Ok(false) if settings.slip_weight > 0.0 => {
                        misses += 1;
                        self.keep(&mut slipped, (settings.bytes / 16).min(fitted.bytes() / 16 + 1024));
                    }
                    Ok(false) | Err(Halt::Over) => {}
                    Err(halt) => return Err(self.halted(halt)),
                }
            }
            spare_work = spare_work.saturating_sub(self.player.work.saturating_sub(usual_end));
            let weight = hits as f64 + misses as f64 * settings.slip_weight;
            if weight == 0.0 {
                return Ok(Filtered::Lost(position));
            }
            log_likelihood += (weight / tries as f64).ln();
            fitted_share = hits as f64 / weight;
            bottleneck = bottleneck.min(hits);
        }
        Ok(Filtered::Shown { population: fitted, log_likelihood, bottleneck })
    }

    /// Puts the player where a random one of some games is, with a new source of chance.
    pub fn resume_one_of(&mut self, population: &Population, rng: &mut SplitMix64) {
        let particle = &population.particles[(rng.unit() * population.particles.len() as f64) as usize];
        self.player.resume(self.live, particle.block, &population.states[particle.state.clone()], rng.fork());
        self.origin = particle.origin.clone();
    }

    /// A halt of the game that is being played.
    pub fn halted(&self, halt: Halt) -> Halted {
        Halted { halt: Box::new(halt), seeds: self.domains.pick_by(&mut self.origin.clone()) }
    }

    /// Tries are alike, so those that there is room for are a fair sample of all.
    fn keep(&self, population: &mut Population, bytes: usize) {
        if population.particles.is_empty() || population.bytes() < bytes {
            let first = population.states.len();
            let block = self.player.save(self.live, &mut population.states);
            let state = first..population.states.len();
            population.particles.push(Particle { block, state, origin: self.origin.clone() });
        }
    }

    fn start_game(&mut self, rng: &mut SplitMix64) {
        self.origin = rng.fork();
        self.player.start_at_random(self.domains, self.origin.clone());
    }

    /// Puts the player where the recording may start.
    fn begin(&mut self, settings: Settings, rng: &mut SplitMix64) -> Result<(), Halted> {
        if settings.start == Start::First || settings.start == Start::Either && rng.unit() < 0.5 {
            self.start_game(rng);
            return Ok(());
        }
        // A game gives starts for about as long as it took to warm up. One that ends is followed by another.
        let Source { game: source, starts_left: mut left } = std::mem::take(&mut self.source);
        let skipped = if left == 0 {
            self.start_game(rng);
            left = settings.warm_up.div_ceil(MAX_STRIDE / 2).max(1);
            Interval::new(settings.warm_up.max(1), 2 * settings.warm_up.max(1))
        } else {
            self.resume_one_of(&source, rng);
            Interval::new(1, MAX_STRIDE)
        };
        let mut skipped = rng.draw(skipped).as_u64();
        let mut empty_games = 0;
        while skipped > 0 {
            match self.player.next() {
                Ok(_) => skipped -= 1,
                Err(Halt::Over) if empty_games < MAX_EMPTY_GAMES => {
                    empty_games += 1;
                    self.start_game(rng);
                }
                Err(halt) => return Err(self.halted(halt)),
            }
        }
        let mut source = Population::default();
        self.keep(&mut source, 0);
        self.source = Source { game: source, starts_left: left - 1 };
        Ok(())
    }
}
