//! Plays fair games of a given length: on the chain if there is one, and else on lanes or the interpreter.

use std::ops::{ControlFlow, RangeInclusive};

use indexmap::IndexSet;
use luck_engine::in_chunks;
use luck_lang::passes::LiveBits;
use luck_lang::{Interval, Model, Sight};
use rustc_hash::FxBuildHasher;

use super::Start;
use super::battery::{Battery, Contribution, Observed};
use super::null_model::{NullModel, SolvedChain};
use crate::Strategy;
use crate::game::Abort;
use crate::game::batch::{self, BatchGame};
use crate::game::player::{Halt, Player, Supply};
use crate::game::reach::has_few_outputs;
use crate::math::markov::{Label, Step};
use crate::math::splitmix::{SplitMix64, scramble};

/// In a game with no chain, a recording from anywhere starts after this many outputs, or up to twice as many.
pub(super) const WARM_UP: u64 = 256;
/// The most different outputs that a thread remembers.
const MAX_CACHED_OUTPUTS: usize = 1 << 16;
/// Outputs of up to this many bits are looked up without hashing.
const DIRECT_BITS: usize = 16;
/// The work of reading one narrow output, in instructions on lanes.
const READING_WORK: u64 = 80;
/// The same for each cell of a wide output.
const WIDE_READING_WORK: u64 = 600;
/// How many times as long an instruction takes on the interpreter.
const INTERPRETER_SLOWNESS: u64 = 20;

/// A game that was played.
pub(super) struct Played<'g> {
    pub observed: Observed,
    /// If it was played on a chain, the numbers of its outputs.
    pub outputs: &'g [u32],
}

/// A sample of games that is yet to be played.
#[derive(Clone, Copy)]
pub(super) struct Simulation<'a> {
    pub null_model: &'a NullModel<'a>,
    pub battery: &'a Battery,
    /// The model that says what the outputs are worth.
    pub worths_from: &'a Model,
    pub outputs: u64,
    pub games: u64,
    pub sample_seed: u64,
}

/// Works out the statistics of games whose outputs are packed into words.
struct PackedObserver<'a> {
    simulation: Simulation<'a>,
    packing: crate::game::packing::Packing,
    /// For each narrow output that has been met, 1 more than its number.
    direct: Vec<u32>,
    known: IndexSet<Box<[u32]>, FxBuildHasher>,
    contributions: Vec<Contribution>,
}

impl<'a> PackedObserver<'a> {
    fn new(simulation: Simulation<'a>) -> Self {
        let packing = batch::packing(&simulation.null_model.model.output);
        let direct = vec![0; if packing.bits <= DIRECT_BITS { 1 << packing.bits } else { 0 }];
        Self { simulation, packing, direct, known: IndexSet::default(), contributions: Vec::new() }
    }

    /// The number of an output's contribution.
    #[inline]
    fn number(&mut self, words: &[u32]) -> u32 {
        if let Some(&number @ 1..) = self.direct.get(words[0] as usize) {
            return number - 1;
        }
        if let Some(number) = self.known.get_index_of(words) {
            return number as u32;
        }
        let Simulation { worths_from, battery, .. } = self.simulation;
        self.contributions.push(battery.contribution(worths_from, &Sight::exactly(&self.packing.decode(words))));
        match self.direct.get_mut(words[0] as usize) {
            Some(number) => *number = self.contributions.len() as u32,
            None => _ = self.known.insert(words.into()),
        }
        self.contributions.len() as u32 - 1
    }

    /// There are none if the game ended too soon.
    fn observe(&mut self, words: &[u32], skipped: u64) -> Option<Played<'static>> {
        let Simulation { battery, outputs, .. } = self.simulation;
        let width = self.packing.words();
        let words = words.get(skipped as usize * width..(skipped + outputs) as usize * width)?;
        if self.known.len() > MAX_CACHED_OUTPUTS {
            self.known = IndexSet::default();
            self.contributions = Vec::new();
        }
        let numbers: Vec<_> = words.chunks_exact(width).map(|words| self.number(words)).collect();
        Some(Played { observed: battery.observe_played(&self.contributions, &numbers), outputs: &[] })
    }
}

impl NullModel<'_> {
    /// Roughly the instructions on lanes that one game of a sample is worth. It is the same on every machine.
    pub fn work_per_game(&self, outputs: u64) -> Result<u64, Abort> {
        const PILOT_OUTPUTS: u64 = 64;
        if self.solved.is_some() {
            return Ok(outputs * 2 * READING_WORK);
        }
        let live = LiveBits::of(&self.game, None);
        let mut player =
            Player::new(&self.game, Supply::random(SplitMix64(0), &self.game, &live), &self.resources.monitor);
        player.start_at_random(&self.domains, SplitMix64(0));
        // An error is for the games of the sample to report.
        _ = player.next();
        let opening = player.work;
        let dealt = (0..PILOT_OUTPUTS).take_while(|_| player.next().is_ok()).count() as u64;
        self.resources.monitor.check()?;
        let length = outputs + if self.start == Start::First { self.offset } else { WARM_UP };
        let playing = opening + (player.work - opening) / dealt.max(1) * length;
        let output = &self.model.output;
        let reading = if batch::packing(output).bits <= DIRECT_BITS {
            READING_WORK
        } else if has_few_outputs(&self.game, output) {
            2 * READING_WORK
        } else {
            WIDE_READING_WORK * (2 + output.cells() as u64)
        };
        Ok(playing * if self.waits() { INTERPRETER_SLOWNESS } else { 1 } + reading * outputs)
    }
}

impl<'a> Simulation<'a> {
    /// What each thread's `reader` makes of each game that lasts, in order.
    pub fn play<T: Send, R: FnMut(Played) -> T>(self, reader: impl Fn() -> R + Sync) -> Result<Vec<T>, Abort> {
        match &self.null_model.solved {
            Some(solved) => self.play_on_chain(solved, reader),
            None if self.null_model.waits() => self.play_on_interpreter(reader),
            None => self.play_in_batches(reader),
        }
    }

    fn play_on_chain<T: Send, R: FnMut(Played) -> T>(
        self,
        solved: &SolvedChain,
        reader: impl Fn() -> R + Sync,
    ) -> Result<Vec<T>, Abort> {
        let contribution = |output: &Vec<_>| self.battery.contribution(self.worths_from, &Sight::exactly(output));
        let contributions: Vec<_> = solved.outputs.iter().map(contribution).collect();
        let running = |sum: &mut f64, step: &Step<f64>| {
            *sum += step.weight;
            Some(*sum)
        };
        let bounds: Vec<Vec<_>> = solved.chain.0.iter().map(|row| row.iter().scan(0.0, running).collect()).collect();
        self.in_parallel(1, || {
            let mut read = reader();
            let mut outputs = Vec::new();
            let contributions = &contributions;
            let bounds = &bounds[..];
            move |games: RangeInclusive<u64>| {
                let play = |game| {
                    self.walk(solved, bounds, self.rng(game), &mut outputs)?;
                    let observed = self.battery.observe_played(contributions, &outputs);
                    Some(read(Played { observed, outputs: &outputs }))
                };
                Ok(games.filter_map(play).collect())
            }
        })
    }

    fn play_on_interpreter<T: Send, R: FnMut(Played) -> T>(
        self,
        reader: impl Fn() -> R + Sync,
    ) -> Result<Vec<T>, Abort> {
        let null_model = self.null_model;
        let monitor = &null_model.resources.monitor;
        let live = LiveBits::of(&null_model.game, None);
        self.in_parallel(1, || {
            let mut read = reader();
            let mut observer = PackedObserver::new(self);
            let mut player =
                Player::new(&null_model.game, Supply::random(SplitMix64(0), &null_model.game, &live), monitor);
            move |games: RangeInclusive<u64>| {
                let played = games.map(|game| self.interpret(game, &mut player, &mut observer));
                played.filter_map(Result::transpose).map(|played| played.map(&mut read)).collect()
            }
        })
    }

    fn play_in_batches<T: Send, R: FnMut(Played) -> T>(self, reader: impl Fn() -> R + Sync) -> Result<Vec<T>, Abort> {
        let null_model = self.null_model;
        let monitor = &null_model.resources.monitor;
        let origin = |game| null_model.domains.pick_by(&mut self.rng(game));
        let (batch_game, seeds) = BatchGame::seeded(
            &null_model.game,
            &null_model.domains,
            &null_model.model.output,
            origin,
            null_model.resources,
        );
        let batch_size = batch_game.runner(monitor).batch_size(self.outputs / 4 + WARM_UP).min(1024);
        self.in_parallel(batch_size as u128, || {
            let mut read = reader();
            let mut observer = PackedObserver::new(self);
            let mut runner = batch_game.runner(monitor);
            let seeds = &seeds;
            move |games: RangeInclusive<u64>| {
                let mut results = Vec::new();
                for games in Vec::from_iter(games).chunks(batch_size) {
                    for &game in games {
                        let start = seeds.encode(&Vec::from_iter(origin(game).cells()));
                        runner.add(&start, (self.skipped(game) + self.outputs) as u32, scramble(!self.rng(game).0));
                    }
                    let dealt = runner
                        .play()
                        .map_err(|error| Abort::of_batch(error, null_model.model, |game| origin(games[game])))?;
                    let played = dealt
                        .iter()
                        .zip(games)
                        .filter_map(|(words, &game)| observer.observe(words, self.skipped(game)));
                    results.extend(played.map(&mut read));
                }
                Ok(results)
            }
        })
    }

    fn rng(&self, game: u64) -> SplitMix64 {
        SplitMix64(scramble(scramble(self.sample_seed) ^ game))
    }

    /// The outputs of a game with no chain before the recording starts.
    fn skipped(&self, game: u64) -> u64 {
        let is_late = self.null_model.start == Start::Anywhere
            || self.null_model.start == Start::Either && game.is_multiple_of(2);
        if is_late {
            self.rng(!game).draw(Interval::new(WARM_UP, 2 * WARM_UP)).as_u64()
        } else {
            self.null_model.offset
        }
    }

    /// Samples a path by inverse transform. `bounds` has, for each step of the chain, the chance of it or an earlier
    /// one in its row.
    fn walk(
        &self,
        solved: &SolvedChain,
        bounds: &[Vec<f64>],
        mut rng: SplitMix64,
        outputs: &mut Vec<u32>,
    ) -> Option<()> {
        outputs.clear();
        (0..self.outputs).try_fold(0, |state, _| {
            let row = &solved.chain.0[state as usize];
            let drawn = rng.unit();
            let step = &row[bounds[state as usize].partition_point(|&bound| bound <= drawn).min(row.len() - 1)];
            let Label::Output(output) = step.label else { return None };
            outputs.push(output);
            Some(step.to)
        })?;
        Some(())
    }

    fn interpret(
        &self,
        game: u64,
        player: &mut Player,
        observer: &mut PackedObserver,
    ) -> Result<Option<Played<'static>>, Abort> {
        let seeds = player.start_at_random(&self.null_model.domains, self.rng(game));
        let mut words = Vec::new();
        for _ in 0..self.skipped(game) + self.outputs {
            match player.next() {
                Ok(output) => words.extend(observer.packing.encode(output)),
                Err(Halt::Over) => break,
                Err(halt) => return Err(halt.abort(self.null_model.model, &seeds)),
            }
        }
        Ok(observer.observe(&words, self.skipped(game)))
    }

    /// Shares the games among threads, at least `least` at a time, and joins the results in order.
    fn in_parallel<T: Send, W: FnMut(RangeInclusive<u64>) -> Result<Vec<T>, Abort>>(
        &self,
        least: u128,
        worker: impl Fn() -> W + Sync,
    ) -> Result<Vec<T>, Abort> {
        let resources = self.null_model.resources;
        self.null_model.log.used(Strategy::Sample);
        let mut results = Ok(Vec::new());
        let worker = || {
            let mut work = worker();
            move |games| Some((resources.monitor.check().map_err(Abort::from).and_then(|()| work(games)), 0))
        };
        in_chunks(0..self.games.into(), least, resources.threads, worker, |part: Result<Vec<T>, _>, end| {
            resources.monitor.report(end as f64 / self.games as f64);
            match (&mut results, part) {
                (Ok(results), Ok(part)) => results.extend(part),
                (_, part) => results = part,
            }
            if results.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        results
    }
}
