//! Which seeds deal a recording.
//!
//! Seeds that differ only in dead bits deal the same game, so one of each such *class* is played.
//! `space` numbers the classes, `matcher` turns the game into a test of one number, and the
//! engine sweeps the numbers. Matches are counted as they come, and only a few are kept.

mod forecast;
mod matcher;
mod outlook;
mod space;
mod tally;

use std::ops::ControlFlow;
use std::sync::Mutex;

use dashu::integer::UBig;
use forecast::Forecast;
use luck_engine::{Engine, Failure, Monitor, Sweep, Verdict, in_chunks};
use luck_lang::ir::{Chance, Program};
use luck_lang::{Diagnostic, Dice, Int, Model, Play, Sight, passes};
pub use outlook::Outlook;
use space::Space;
use tally::Tally;

use crate::player::{Player, Supply};
use crate::seeds::Domains;
use crate::{Output, Resources, Seeds};

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// The game.
    pub model: &'a Model,
    /// How it was played.
    pub play: &'a Play,
    /// Its first outputs: at least one.
    pub recording: &'a [Sight],
    /// The most seeds to list.
    pub limit: usize,
    /// The most coming outputs to give.
    pub predict: usize,
}

/// The bits of a cell on which all matches agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that can affect the game.
    pub live: Int,
    /// Those of them that are known.
    pub mask: Int,
    /// What they are.
    pub value: Int,
}

/// Some seeds that met a run-time error while they still matched.
#[derive(Clone, Debug)]
pub struct Faults {
    /// How many.
    pub count: UBig,
    /// The error of the first.
    pub first: Diagnostic,
}

/// The answer, for the classes that were swept.
#[derive(Clone, Debug)]
pub struct Found {
    /// The seeds that match, dead bits included.
    pub count: UBig,
    /// The classes that match.
    pub classes: u128,
    /// The first of them.
    pub seeds: Vec<Seeds>,
    /// For each cell of each seed, what is known of it.
    pub known: Vec<Vec<KnownBits>>,
    /// The coming outputs on which all matches agree.
    pub next: Vec<Output>,
    /// What more outputs would do, if anything matches.
    pub outlook: Option<Outlook>,
    /// The most outputs that any seed explains.
    pub explained: usize,
    /// The seeds that failed.
    pub faults: Option<Faults>,
    /// A game that hit the limit on laps, so that nothing is proved of it.
    pub timeout: Option<Diagnostic>,
    /// All the seeds in question.
    pub all_seeds: UBig,
    /// All the classes.
    pub all_classes: u128,
    /// The classes that were swept.
    pub swept: u128,
    /// The engine that swept them.
    pub engine: Engine,
}

/// What the parts of a search share.
#[derive(Debug)]
struct Search<'a> {
    question: Question<'a>,
    /// The whole game, optimised. Its inputs are the seeds.
    game: Program,
    space: Space,
    engine: Engine,
    monitor: &'a Monitor,
}

/// Sweeps every seed in question.
pub fn find(question: Question, resources: &Resources) -> Result<Found, Diagnostic> {
    let Question { model, play, .. } = question;
    let mut game = model.lower(play, Dice::Real)?;
    passes::optimise(&mut game);
    passes::emit_early(&mut game);
    let space = Space::new(model, &game, &Domains::assuming_nothing(model, play))?;
    let search = Search { question, game, space, engine: resources.engine, monitor: &resources.monitor };
    let (sweep, forecast) = (search.sweep(&[])?, Forecast::new(&search));

    let (mut tally, undecided) = (Tally::new(&search.space), Mutex::new(None));
    let worker = || {
        let (mut sweeper, mut player) = (sweep.sweeper(search.monitor), search.player());
        let (search, forecast, undecided) = (&search, &forecast, &undecided);
        move |indices: std::ops::RangeInclusive<u64>| {
            let Ok(findings) = sweeper.sweep(indices.clone()) else { return ControlFlow::Break(()) };
            if findings.undecided.is_some() {
                *undecided.lock().expect("no thread has panicked") = findings.undecided;
                return ControlFlow::Break(());
            }
            forecast.learn(&mut player, indices, &findings.accepted);
            ControlFlow::Continue(Tally::of(&search.space, findings, question.limit))
        }
    };
    let classes = search.space.classes();
    let swept = in_chunks(0..classes, resources.threads, worker, |part, end| {
        tally.absorb(part, question.limit);
        search.monitor.report(end as f64 / classes as f64);
    });

    let undecided = undecided.into_inner().expect("no thread has panicked");
    let explain =
        |index: Option<u64>| index.map(|index| search.explain(&sweep, index)).transpose().map(Option::flatten);
    let (timeout, fault) = (explain(undecided.or(tally.timeout))?, explain(tally.first_fault)?);
    let is_whole = swept == classes && search.monitor.check().is_ok();
    let mut seeds: Vec<_> = tally.first.iter().map(|&index| search.space.seeds(index)).collect();
    seeds.sort();
    Ok(Found {
        known: search.space.known(&tally.agreement),
        next: if is_whole { forecast.into_outputs() } else { Vec::new() },
        outlook: (is_whole && tally.classes > 0).then(|| Outlook::of(&search, &tally)),
        faults: fault.map(|first| Faults { count: tally.faults, first }),
        count: tally.count,
        classes: tally.classes,
        explained: tally.furthest as usize,
        all_seeds: search.space.all_seeds(),
        all_classes: classes,
        engine: sweep.engine(),
        seeds,
        timeout,
        swept,
    })
}

impl Search<'_> {
    /// The sweep for the recording with some more outputs after it.
    fn sweep(&self, more: &[Output]) -> Result<Sweep, Diagnostic> {
        let sights = self.question.recording.iter().cloned().chain(more.iter().map(|output| Sight::exactly(output)));
        let program =
            matcher::program(&self.game, &self.question.model.output, &self.space, &sights.collect::<Vec<_>>())?;
        Ok(Sweep::new(program, self.engine))
    }

    fn player(&self) -> Player<'_> {
        Player::new(&self.game, Supply::nothing(), self.monitor)
    }

    /// Up to `count` outputs that a matching class deals after the recording, while they are certain.
    fn following(&self, player: &mut Player, index: u64, count: usize) -> Vec<Output> {
        let (play, seen) = (self.question.play, self.question.recording.len());
        player.start(&self.space.seeds(index));
        player.length = None;
        if !(0..seen).all(|_| player.next().is_ok()) {
            return Vec::new();
        }
        player.length = play.length().filter(|_| play.is_series);
        (0..count).map_while(|_| player.next().ok().map(<[Int]>::to_vec)).collect()
    }

    /// The run-time error of a class. One that needs a draw is beyond a sweep, which ends the search.
    fn explain(&self, sweep: &Sweep, index: u64) -> Result<Option<Diagnostic>, Diagnostic> {
        let blame = |failure: &Failure| self.space.seeds(index).blame(self.question.model, failure);
        match sweep.sweeper(&Monitor::default()).verdict(index) {
            Ok(Verdict::Fault(failure)) => Ok(Some(blame(&failure))),
            Ok(Verdict::Uncertain(Some(Chance::Noise(span)))) => {
                let place = self.question.model.document().source().at(span);
                Err(place
                    .error("the recording depends on this hardware noise")
                    .note("`find` follows only what the seeds decide"))
            }
            Ok(Verdict::Uncertain(_)) => Err(Diagnostic::new(
                "the recording depends on a gap that is not known exactly",
            )
            .note("in this model, time passes before each event and changes what it deals")
            .help(
                "give one number for each event of the recording, as in `--gaps 56,55,58`, or one for all with `--gap`",
            )),
            _ => Ok(None),
        }
    }
}
