//! Sweeps the classes of seeds. Matches are counted as they come, and only a few are kept.

use std::ops::{ControlFlow, Range, RangeInclusive};
use std::sync::{Mutex, OnceLock};

use dashu_int::UBig;
use luck_engine::{Engine, Interpreter, Monitor, Pause, Sweep, Swept, in_chunks};
use luck_lang::ir::{Chance, Program};
use luck_lang::{Diagnostic, Dice, Setting, Sight, message, passes};

use super::forecast::Forecast;
use super::score::Scorer;
use super::solving::sharpened;
use super::{Faults, Found, Method, Obstacle, Question, Shortfall, Solver, Tally};
use crate::game::compiled::optimise;
use crate::game::matcher::{self, Goal};
use crate::game::player::{Halt, Player, Supply};
use crate::game::seeds::Domains;
use crate::game::space::{self, LiveMasks, Space};
use crate::math::integers::log2_count;
use crate::tuning::find::{MAX_FALLBACK_CLASSES, MIN_SOLVING_BITS, WAIT_LOOP_BITS};
use crate::{Output, Resources, Seeds};

/// With errors, at least this many matches are kept, so that the best of them can predict.
const MIN_KEPT: usize = 256;

/// A stretch of classes that has just been swept.
#[derive(Debug)]
pub struct Stretch<'s> {
    /// The tally up to its end.
    pub tally: &'s Tally,
    /// The class that follows it.
    pub end: u128,
    /// Its matches in no order, as [`Search::pick`] takes them.
    pub classes: &'s [u64],
    /// Its matches in order, if they were asked for.
    pub matches: &'s str,
}

/// Some game needs a draw or a wait, which is beyond a sweep. This says so to a user.
#[derive(Clone, Debug)]
pub struct Uncertain(pub Diagnostic);

/// All that a sweep accepts.
pub(super) struct Accepted {
    /// In order.
    pub classes: Vec<u64>,
    /// The most outputs that any class explains.
    pub furthest: usize,
}

/// A question, ready to be answered.
#[derive(Debug)]
pub struct Search<'a> {
    pub(super) question: Question<'a>,
    /// The whole game, optimised. Its inputs are the seeds.
    pub(super) game: Program,
    pub(super) domains: Domains,
    pub(super) space: Space,
    pub(super) resources: &'a Resources,
    /// What the recording tells from the start of a game, and from anywhere.
    pub(super) surprisals: [OnceLock<f64>; 2],
    /// The most work that a caller lets a solver do, as the bits of a sweep that would take as long.
    pub(super) solving_limit: f64,
    /// What stopped each solver, once they have been tried.
    pub(super) obstacles: OnceLock<Vec<Obstacle>>,
    /// All that a solver has found for a shorter recording.
    pub(super) picked_seeds: Option<(Solver, Vec<Seeds>)>,
    /// Whether only the lowest match is wanted.
    stops_at_first: bool,
}

/// Plays a matcher on the interpreter, and says whether it accepts.
pub(super) fn accepts(matcher: &mut Interpreter, seeds: &Seeds, monitor: &Monitor) -> Result<bool, Halt> {
    matcher.start(seeds.cells());
    loop {
        match matcher.resume() {
            Pause::Accept => return Ok(true),
            Pause::Stop => return Ok(false),
            Pause::Fault(failure) => return Err(Halt::Fault(failure)),
            Pause::Draw(draw) => match matcher.faces(draw).single() {
                Some(face) => matcher.supply(draw, face),
                None => return Err(Halt::Uncertain(Some(draw.chance))),
            },
            Pause::Wait { .. } => return Err(Halt::Uncertain(None)),
            Pause::Output | Pause::Rest | Pause::Busy => monitor.check().map_err(|_| Halt::Stopped)?,
        }
    }
}

impl<'a> Search<'a> {
    /// A search that goes on from an earlier one has to be given that one's masks.
    pub fn new(question: Question<'a>, masks: Option<LiveMasks>, resources: &'a Resources) -> Result<Self, Diagnostic> {
        let Question { model, play, .. } = question;
        let mut game = model.lower(play, Dice::Real)?;
        optimise(&mut game);
        Ok(Self::of_game(question, game, Domains::assuming_nothing(model, play), masks, resources))
    }

    pub(super) fn of_game(
        question: Question<'a>,
        mut game: Program,
        domains: Domains,
        masks: Option<LiveMasks>,
        resources: &'a Resources,
    ) -> Self {
        passes::emit_early(&mut game);
        let masks = masks.unwrap_or_else(|| sharpened(question, &game, &domains, space::live_masks(&game), resources));
        let space = Space::new(&game, &masks, &domains);
        Self {
            question,
            game,
            domains,
            space,
            resources,
            solving_limit: f64::INFINITY,
            obstacles: OnceLock::new(),
            picked_seeds: None,
            stops_at_first: false,
            surprisals: Default::default(),
        }
    }

    /// The logarithm of the number of classes.
    pub fn bits(&self) -> f64 {
        self.space.bits
    }

    /// The bits that are swept.
    pub fn masks(&self) -> LiveMasks {
        self.space.masks()
    }

    /// The number of classes, which stops at the greatest that it can be.
    pub fn classes(&self) -> u128 {
        self.space.classes()
    }

    /// Refuses classes that are too many to number.
    pub fn require_sweepable(&self) -> Result<(), Diagnostic> {
        if self.space.is_sweepable() {
            return Ok(());
        }
        let error = Diagnostic::new(format!("{:.0} bits of the seeds matter, which is too many to sweep", self.bits()));
        Err(error.help(message!("fix some of the seeds, or narrow them, with {}", Setting::Seed.with("NAME=A..B"))))
    }

    /// Leaves only some classes to be swept: the matches of a shorter recording, of which there has to be one.
    pub fn pick(&mut self, mut classes: Vec<u64>) {
        classes.sort_unstable();
        self.space.pick(classes);
    }

    /// The same for the matches that a solver has found.
    pub fn pick_seeds(&mut self, solver: Solver, seeds: Vec<Seeds>) {
        self.picked_seeds = Some((solver, seeds));
    }

    /// Makes the solvers give up once they have taken as long as a sweep of some bits would.
    pub fn limit_solving(&mut self, bits: f64) {
        self.solving_limit = self.solving_limit.min(bits);
    }

    /// The work of the plain sweep, in bits. It tries each count of an unknown wait along with each class.
    pub(super) fn sweep_work(&self) -> f64 {
        let bits = if self.space.is_sweepable() { (self.classes() as f64).log2() } else { self.bits() };
        let counts = self
            .question
            .play
            .steps
            .iter()
            .filter_map(|step| step.repeats)
            .map(|[least, most]| (most - least + 1) as f64);
        counts.map(f64::log2).reduce(|a, b| a + b).map_or(bits, |waits| bits + waits + WAIT_LOOP_BITS)
    }

    /// The work at which a solver gives up.
    pub(super) fn max_solving_bits(&self) -> f64 {
        if self.can_fall_back() {
            self.solving_limit.min(self.sweep_work().max(MIN_SOLVING_BITS))
        } else {
            self.solving_limit
        }
    }

    /// Whether a sweep takes over from a solver that has no whole answer.
    pub(super) fn can_fall_back(&self) -> bool {
        self.classes() <= MAX_FALLBACK_CLASSES
    }

    /// Makes a sweep end with its lowest match. The goal must not rank its matches.
    pub fn stop_at_first(&mut self) {
        self.stops_at_first = true;
        self.question.limit = 1;
    }

    /// For a search that stops at its first match: the answer as far as that, whichever method has found it.
    pub fn up_to_first(&self, found: Found) -> Found {
        let is_lowest_known = found.shortfall.is_none() || found.method == Method::Sweep && found.timeout.is_none();
        let first = found.matches.first().filter(|_| self.stops_at_first && is_lowest_known);
        let Some((seeds, count)) = first.and_then(|first| self.space.class_of(&first.seeds)) else { return found };
        let mut next = found.next;
        if self.can_predict() && found.method != Method::Traced {
            let Question { goal, predict, .. } = self.question;
            next = self.following(&mut self.player(), &seeds, goal.recording.len(), predict);
        }
        Found {
            shortfall: Some(Shortfall::FirstOnly),
            count,
            distinct: 1,
            next,
            likeliest: None,
            outlook: None,
            ..found
        }
    }

    /// The number of seeds in all the classes.
    pub fn all_seeds(&self) -> UBig {
        self.space.all_seeds()
    }

    /// Its logarithm.
    pub fn all_seed_bits(&self) -> f64 {
        self.domains.0.iter().flatten().map(|&range| log2_count(range)).sum()
    }

    /// The tally of nothing.
    pub fn blank(&self) -> Tally {
        Tally::of(&self.space, Default::default(), Vec::new())
    }

    /// The matches that a tally keeps.
    pub fn kept(&self) -> usize {
        if self.question.goal.errors > 0 { self.question.limit.max(MIN_KEPT) } else { self.question.limit }
    }

    /// Gives the first matches of a tally their ranks again, since those are not stored.
    pub fn rank(&self, tally: &mut Tally) -> Result<(), Diagnostic> {
        let scorer = Scorer::new(self)?;
        let unstopped = Monitor::default();
        let classes: Vec<_> = tally.first.iter().map(|&(_, class)| class).collect();
        tally.first = scorer
            .ranker(self, &unstopped)
            .best(&classes, self.kept())
            .map_err(|_| Diagnostic::new("a match cannot be played again"))?;
        Ok(())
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
    ) -> Result<Result<u128, Uncertain>, Diagnostic> {
        let sweep = self.sweep(&[])?;
        let scorer = Scorer::new(self)?;
        let monitor = &self.resources.monitor;
        let forecast = Forecast::new(self, tally.next.clone());
        let undecided = Mutex::new(None);
        let worker = || {
            let mut sweeper = sweep.sweeper(monitor);
            let mut player = self.player();
            let mut ranker = scorer.ranker(self, monitor);
            let forecast = &forecast;
            let undecided = &undecided;
            move |indices: RangeInclusive<u64>| {
                let mut swept = sweeper.sweep(indices.clone()).ok()?;
                if swept.undecided.is_some() {
                    *undecided.lock().expect("no thread has panicked") = swept.undecided;
                    return None;
                }
                if let Some(&lowest) = swept.accepted.iter().min().filter(|_| self.stops_at_first) {
                    swept.accepted = vec![lowest];
                    swept.faulted.retain(|&index| index < lowest);
                    swept.timeout.take_if(|index| *index > lowest);
                }
                let next = forecast.add(&mut player, indices, &swept.accepted).ok()?;
                let lines = list.map_or_else(String::new, |line| {
                    swept.accepted.sort_unstable();
                    swept.accepted.iter().map(|&index| line(&self.space.seeds(index))).collect()
                });
                let first = ranker.best(&swept.accepted, self.kept()).ok()?;
                let load = swept.accepted.len() + swept.faulted.len();
                let classes = swept.accepted.iter().map(|&index| self.space.own_index(index)).collect();
                Some(((Tally { next, ..Tally::of(&self.space, swept, first) }, classes, lines), load))
            }
        };
        let absorb = |(part, classes, lines): (Tally, Vec<u64>, String), end| {
            tally.absorb(part, self.kept());
            on_stretch(Stretch { tally, end, classes: &classes, matches: &lines })?;
            if self.stops_at_first && tally.classes > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let end = in_chunks(classes, sweep.min_chunk(), self.resources.threads, worker, absorb);
        if let Some(&(_, lowest)) = tally.first.first().filter(|_| self.stops_at_first) {
            return Ok(Ok(u128::from(lowest) + 1));
        }
        if let Some(index) = undecided.into_inner().expect("no thread has panicked") {
            if let Err(uncertain) = self.explain(&self.space.seeds(index))? {
                return Ok(Err(uncertain));
            }
            tally.timeout = tally.timeout.or(Some(index));
        }
        Ok(Ok(end))
    }

    /// The answer of one sweep of all the classes.
    pub fn sweep_all(&self) -> Result<Result<Found, Uncertain>, Diagnostic> {
        let mut tally = self.blank();
        match self.advance(&mut tally, 0..self.classes(), None, |_| ControlFlow::Continue(()))? {
            Ok(end) => self.conclude(&tally, end == self.classes()).map(Ok),
            Err(uncertain) => Ok(Err(uncertain)),
        }
    }

    /// Lists every class that a sweep accepts, unless they are over `most`.
    pub(super) fn accepted(&self, most: usize) -> Result<Result<Accepted, Shortfall>, Diagnostic> {
        let sweep = self.sweep(&[])?;
        let monitor = &self.resources.monitor;
        let all = self.classes();
        let mut classes = Vec::new();
        let mut furthest = 0;
        let mut expected = 0.0;
        let worker = || {
            let mut sweeper = sweep.sweeper(monitor);
            move |indices: RangeInclusive<u64>| {
                let swept = sweeper.sweep(indices).ok()?;
                let load = swept.accepted.len();
                (swept.undecided.is_none() && swept.timeout.is_none()).then_some((swept, load))
            }
        };
        let absorb = |swept: Swept, end| {
            monitor.report(end as f64 / all as f64);
            classes.extend(swept.accepted);
            furthest = furthest.max(swept.furthest as usize);
            expected = classes.len() as f64 / end as f64 * all as f64;
            let is_rate_known = classes.len() > most / 16 && end > all >> 16;
            let is_crowded = classes.len() > most || is_rate_known && expected > 16.0 * most as f64;
            if is_crowded { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let end = in_chunks(0..all, sweep.min_chunk(), self.resources.threads, worker, absorb);
        classes.sort_unstable();
        Ok(if end == all && classes.len() <= most {
            Ok(Accepted { classes, furthest })
        } else if expected > most as f64 && monitor.check().is_ok() {
            Err(Shortfall::Crowded(Some(expected.log2())))
        } else {
            Err(Shortfall::Unfinished)
        })
    }

    /// Puts a tally in the model's terms.
    pub fn conclude(&self, tally: &Tally, is_whole: bool) -> Result<Found, Diagnostic> {
        let explain = |index: Option<u64>| {
            let explained = index.map(|index| self.explain(&self.space.seeds(index))).transpose()?;
            Ok::<_, Diagnostic>(explained.and_then(Result::ok).flatten())
        };
        let mut first: Vec<_> = tally.first.iter().map(|&(rank, index)| (rank, self.space.seeds(index))).collect();
        first.sort();
        let is_whole = is_whole && tally.timeout.is_none();
        let mut found = Found {
            shortfall: (!is_whole).then_some(Shortfall::Unfinished),
            count: tally.count.clone(),
            distinct: tally.classes,
            known: self.space.known(&tally.agreement),
            next: if is_whole { tally.next.clone().unwrap_or_default() } else { Vec::new() },
            furthest: Some(tally.furthest as usize),
            faults: explain(tally.first_fault)?.map(|first| Faults {
                count: tally.faults.clone(),
                is_lower_bound: false,
                first,
            }),
            timeout: explain(tally.timeout)?,
            bits: self.space.bits,
            ..Found::default()
        };
        self.describe(&mut found, &first, &Vec::from_iter(tally.sample.iter().map(|&index| self.space.seeds(index))));
        self.require_scored(found)
    }

    /// Whether all matches go on from the same point of their games.
    pub(super) fn can_predict(&self) -> bool {
        let Goal { recording, errors, pattern, has_condition, best, .. } = self.question.goal;
        !recording.is_empty() && errors == 0 && pattern.is_none() && best.is_none() && !has_condition
    }

    /// The sweep for the goal, with some more outputs after its recording.
    pub(super) fn sweep(&self, more: &[Output]) -> Result<Sweep, Diagnostic> {
        let goal = self.question.goal;
        let sights: Vec<_> =
            goal.recording.iter().cloned().chain(more.iter().map(|output| Sight::exactly(output))).collect();
        let program = matcher::program(
            &self.game,
            &self.question.model.output,
            Some(&self.space),
            Goal { recording: &sights, ..goal },
        )?;
        Ok(self.resources.sweep(program))
    }

    /// The matcher whose inputs are the seeds.
    pub(super) fn matcher(&self) -> Result<Program, Diagnostic> {
        matcher::program(&self.game, &self.question.model.output, None, self.question.goal)
    }

    pub(super) fn player(&self) -> Player<'_> {
        Player::new(&self.game, Supply::nothing(), &self.resources.monitor)
    }

    /// Up to `count` outputs that some seeds deal after their first `skipped`, while they are certain.
    pub(super) fn following(&self, player: &mut Player, seeds: &Seeds, skipped: usize, count: usize) -> Vec<Output> {
        player.start(seeds);
        player.length = None;
        let play = self.question.play;
        if (0..skipped).any(|_| player.next().is_err()) {
            return Vec::new();
        }
        if play.is_series && skipped > 0 {
            player.length = play.length();
        }
        (0..count).map_while(|_| player.next().ok().map(<[_]>::to_vec)).collect()
    }

    /// The run-time error that some seeds meet, if any.
    fn explain(&self, seeds: &Seeds) -> Result<Result<Option<Diagnostic>, Uncertain>, Diagnostic> {
        // The error is part of what is known, so this goes on when the search has been stopped.
        Ok(match accepts(&mut Interpreter::new(&self.matcher()?), seeds, &Monitor::default()) {
            Err(Halt::Fault(failure)) => Ok(Some(seeds.blame(self.question.model, &failure))),
            Err(Halt::Uncertain(chance)) => Err(self.uncertainty(chance)),
            _ => Ok(None),
        })
    }

    pub(super) fn uncertainty(&self, chance: Option<Chance>) -> Uncertain {
        let why = message!(
            "{}, {}, {}, {} and {} follow only what the seeds decide",
            Setting::Best,
            Setting::Where,
            Setting::Out,
            Setting::Checkpoint,
            Setting::Shard
        );
        Uncertain(match chance {
            Some(Chance::Noise(span)) => {
                self.question.model.document().at(span).error("the game depends on this hardware noise").note(why)
            }
            _ => Diagnostic::new("the game depends on a gap that is not known exactly").note(why).help(message!(
                "give one number for each event, as in {}, or one for all with {}",
                Setting::Gaps.with("56,55,58"),
                Setting::Gap.code()
            )),
        })
    }
}
