//! Which seeds deal a recording.
//!
//! Seeds that differ only in dead bits deal the same game, so one of each such *class* is played.
//! A `Space` numbers the classes, `matcher` turns the game into a test of one number, and the
//! engine sweeps the numbers. Matches are counted as they come, and only a few are kept.

mod estimate;
mod forecast;
pub(crate) mod matcher;
mod outlook;
mod tally;

use std::ops::{ControlFlow, Range, RangeInclusive};
use std::sync::Mutex;

use dashu::integer::UBig;
use forecast::Forecast;
use luck_engine::{Engine, Sweep, in_chunks};
use luck_lang::ir::{Chance, Program};
use luck_lang::passes;
use luck_lang::{Diagnostic, Dice, Int, Model, Play, Sight};
pub use outlook::Outlook;
pub use tally::Tally;

use crate::player::{Halt, Player, Supply};
use crate::seeds::Domains;
use crate::space::{self, Space};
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

/// What a tally says.
#[derive(Clone, Debug)]
pub struct Found {
    /// The first classes that match.
    pub seeds: Vec<Seeds>,
    /// For each cell of each seed, what is known of it.
    pub known: Vec<Vec<KnownBits>>,
    /// What more outputs would do, if anything matches and the tally is of all classes.
    pub outlook: Option<Outlook>,
    /// The seeds that failed.
    pub faults: Option<Faults>,
    /// A game that hit the limit on laps, so that nothing is proved of it.
    pub timeout: Option<Diagnostic>,
}

/// For each cell of each seed, the bits that are swept. They decide how the classes are numbered.
pub type LiveMasks = Vec<Vec<Int>>;

/// A stretch of classes that has just been swept.
#[derive(Debug)]
pub struct Stretch<'s> {
    /// The tally up to its end.
    pub tally: &'s Tally,
    /// The class that follows it.
    pub end: u128,
    /// Its matches in order, if they were asked for.
    pub matches: &'s str,
}

/// A question, ready to be swept in whole or in part.
#[derive(Debug)]
pub struct Search<'a> {
    question: Question<'a>,
    /// The whole game, optimised. Its inputs are the seeds.
    game: Program,
    space: Space,
    resources: &'a Resources,
}

impl<'a> Search<'a> {
    /// A search that goes on from an earlier one has to be given that one's masks.
    pub fn new(question: Question<'a>, masks: Option<LiveMasks>, resources: &'a Resources) -> Result<Self, Diagnostic> {
        let Question { model, play, .. } = question;
        let mut game = model.lower(play, Dice::Real)?;
        passes::optimise(&mut game);
        passes::emit_early(&mut game);
        let masks = masks.unwrap_or_else(|| space::live_masks(&game));
        let space = Space::new(model, &masks, &Domains::assuming_nothing(model, play))?;
        Ok(Self { question, game, space, resources })
    }

    /// The bits that are swept.
    pub fn masks(&self) -> LiveMasks {
        self.space.masks()
    }

    /// The number of classes.
    pub fn classes(&self) -> u128 {
        self.space.classes()
    }

    /// The number of seeds in all the classes.
    pub fn all_seeds(&self) -> UBig {
        self.space.all_seeds()
    }

    /// The tally of nothing.
    pub fn blank(&self) -> Tally {
        Tally::of(&self.space, Default::default(), 0)
    }

    /// The engine that sweeps it, which is the interpreter if the chosen one declines.
    pub fn engine(&self) -> Result<Engine, Diagnostic> {
        Ok(self.sweep(&[])?.engine())
    }

    /// Adds some classes to a tally of those before them, and gives the first that was not swept.
    ///
    /// `on_stretch` hears of each stretch in order, and may end the work. If there is a `list`, it
    /// writes a line for each match, on whichever thread found it.
    pub fn advance(
        &self,
        tally: &mut Tally,
        classes: Range<u128>,
        list: Option<&(dyn Fn(&Seeds) -> String + Sync)>,
        mut on_stretch: impl FnMut(Stretch) -> ControlFlow<()> + Send,
    ) -> Result<u128, Diagnostic> {
        let (sweep, forecast, undecided) =
            (self.sweep(&[])?, Forecast::new(self, tally.next.clone()), Mutex::new(None));
        let worker = || {
            let (mut sweeper, mut player) = (sweep.sweeper(&self.resources.monitor), self.player());
            let (forecast, undecided) = (&forecast, &undecided);
            move |indices: RangeInclusive<u64>| {
                let mut findings = sweeper.sweep(indices.clone()).ok()?;
                if findings.undecided.is_some() {
                    *undecided.lock().expect("no thread has panicked") = findings.undecided;
                    return None;
                }
                let next = forecast.learn(&mut player, indices, &findings.accepted).ok()?;
                let lines = list.map_or_else(String::new, |line| {
                    findings.accepted.sort_unstable();
                    findings.accepted.iter().map(|&index| line(&self.space.seeds(index))).collect()
                });
                let load = findings.accepted.len() + findings.faulted.len();
                Some(((Tally { next, ..Tally::of(&self.space, findings, self.question.limit) }, lines), load))
            }
        };
        let end = in_chunks(
            classes,
            sweep.least_chunk(),
            self.resources.threads,
            worker,
            |(part, lines): (Tally, String), end| {
                tally.absorb(part, self.question.limit);
                on_stretch(Stretch { tally, end, matches: &lines })
            },
        );
        if let Some(index) = undecided.into_inner().expect("no thread has panicked") {
            self.explain(index)?;
            tally.timeout = tally.timeout.or(Some(index));
        }
        Ok(end)
    }

    /// Puts a tally in the model's terms.
    pub fn conclude(&self, tally: &Tally, is_whole: bool) -> Result<Found, Diagnostic> {
        let explain = |index: Option<u64>| index.map_or(Ok(None), |index| self.explain(index));
        let mut seeds: Vec<_> = tally.first.iter().map(|&index| self.space.seeds(index)).collect();
        seeds.sort();
        Ok(Found {
            seeds,
            known: self.space.known(&tally.agreement),
            outlook: (is_whole && tally.classes > 0).then(|| Outlook::of(self, tally)),
            faults: explain(tally.first_fault)?.map(|first| Faults { count: tally.faults.clone(), first }),
            timeout: explain(tally.timeout)?,
        })
    }

    /// The sweep for the recording with some more outputs after it.
    fn sweep(&self, more: &[Output]) -> Result<Sweep, Diagnostic> {
        let sights = self.question.recording.iter().cloned().chain(more.iter().map(|output| Sight::exactly(output)));
        let program =
            matcher::program(&self.game, &self.question.model.output, &self.space, &sights.collect::<Vec<_>>())?;
        Ok(Sweep::new(program, self.resources.engine))
    }

    fn player(&self) -> Player<'_> {
        Player::new(&self.game, Supply::nothing(), &self.resources.monitor)
    }

    /// Plays a class through the length of the recording.
    fn replay(&self, player: &mut Player, index: u64) -> Result<(), Halt> {
        player.start(&self.space.seeds(index));
        player.length = None;
        self.question.recording.iter().try_for_each(|_| player.next().map(drop))
    }

    /// Up to `count` outputs that a matching class deals after the recording, while they are certain.
    fn following(&self, player: &mut Player, index: u64, count: usize) -> Vec<Output> {
        let (play, count) = (self.question.play, if self.replay(player, index).is_ok() { count } else { 0 });
        player.length = play.length().filter(|_| play.is_series);
        (0..count).map_while(|_| player.next().ok().map(<[Int]>::to_vec)).collect()
    }

    /// The run-time error of a class. One that needs a draw is beyond a sweep, which ends the search.
    fn explain(&self, index: u64) -> Result<Option<Diagnostic>, Diagnostic> {
        // The error is part of what is known, so this goes on when the search has been stopped.
        let (model, unstopped) = (self.question.model, Default::default());
        match self.replay(&mut Player::new(&self.game, Supply::nothing(), &unstopped), index) {
            Err(Halt::Fault(failure)) => Ok(Some(self.space.seeds(index).blame(model, &failure))),
            Err(Halt::Uncertain(Some(Chance::Noise(span)))) => {
                let error = model.document().source().at(span).error("the recording depends on this hardware noise");
                Err(error.note("`find` follows only what the seeds decide"))
            }
            Err(Halt::Uncertain(_)) => Err(Diagnostic::new("the recording depends on a gap that is not known exactly")
                .note("in this model, time passes before each event and changes what it deals")
                .help("give one number for each event of the recording, as in `--gaps 56,55,58`, or one for all with `--gap`")),
            _ => Ok(None),
        }
    }
}
