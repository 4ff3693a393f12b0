//! `find`, and what a long one needs: an estimate, checkpoints, shards and a list of all matches.

mod files;
mod merge;
mod record;
mod report;
mod shard;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use files::Keeper;
use luck_analysis::Seeds;
use luck_analysis::find::{LiveMasks, Question, Search, Stretch};
use luck_formats::Recording;
use luck_lang::{Diagnostic, Model, Play};
pub use merge::merge;
use record::Part;
pub(crate) use record::SearchFile;
pub use shard::Shard;

use super::at_most;
use crate::report::{Find, ShardResult};
use crate::{Error, Estimate, Game, Text, Work};

/// The most numbers in all the seeds that are listed, and in all the outputs that are predicted.
const LISTED_CELLS: usize = 200_000;
const PREDICTED_CELLS: usize = 100_000;
/// How long a search runs before its pace is trusted, and the seconds past which it is hopeless.
const TRIAL: Duration = Duration::from_millis(500);
const LONGEST_TRIAL: Duration = Duration::from_secs(30);
const HOPELESS: f64 = 24.0 * 3600.0;

/// How much to report of a search, and how to carry out a long one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FindOptions {
    /// The most seeds to list. All are counted.
    pub limit: usize,
    /// The most coming outputs to give.
    pub predict: usize,
    /// A file in which progress is saved, and from which the search goes on if it is there.
    pub checkpoint: Option<PathBuf>,
    /// A new file that gets a line for every match.
    pub out: Option<PathBuf>,
    /// The part of the search to do, if not all of it.
    pub shard: Option<Shard>,
    /// Whether to go on with a search that would take over a day.
    pub force: bool,
}

impl Default for FindOptions {
    fn default() -> Self {
        Self { limit: 20, predict: 10, checkpoint: None, out: None, shard: None, force: false }
    }
}

/// A question that has been read and checked.
struct Asked {
    game: Game,
    text: Text,
    limit: usize,
    predict: usize,
    model: Model,
    play: Play,
    recording: Recording,
}

impl Game {
    /// The seeds that deal a recording from the start of a game, and what comes next.
    pub fn find(&self, recording: &Text, options: &FindOptions, work: &Work) -> Result<Find, Error> {
        let asked = Asked::new(self.clone(), recording.clone(), options.limit, options.predict)?;
        let earlier =
            options.checkpoint.as_deref().map(|path| files::resume(path, &asked, options)).transpose()?.flatten();
        let search = asked.search(earlier.as_ref().map(|part| part.masks.clone()), work)?;
        let mut part = match earlier {
            Some(part) => part.checked(&asked, &search)?,
            None => Part::new(&search, options.shard.unwrap_or(Shard::WHOLE)),
        };
        let mut keeper = Keeper::open(&asked, &mut part, options)?;

        let own = part.shard.of(search.classes());
        let (first, mut tally, mut estimate, mut trouble) = (part.end, part.tally.clone(), None, None);
        let (mut stretches, mut first_heard) = (0, None);
        let on_stretch = |stretch: Stretch| {
            let (swept, left) = (stretch.end - first, own.end - stretch.end);
            work.0.monitor.report(swept as f64 / (swept + left) as f64);
            stretches += 1;
            // The pace is taken from the first stretch on, which leaves out compiling.
            let (began, from) = *first_heard.get_or_insert((Instant::now(), stretch.end));
            // Until each thread has been heard from a few times, the pace is that of fewer threads.
            if estimate.is_none()
                && began.elapsed() > if stretches > 3 * work.0.threads { TRIAL } else { LONGEST_TRIAL }
            {
                let matches = search.expected_matches(stretch.tally, stretch.end - own.start, own.end - own.start);
                let seconds = began.elapsed().as_secs_f64() * left as f64 / (stretch.end - from).max(1) as f64;
                estimate = Some(Estimate { seeds: own.end - first, seconds, matches });
                work.1.lock().into_iter().for_each(|mut shared| shared.clone_from(&estimate));
            }
            trouble = keeper.keep(&mut part, &stretch).err();
            if trouble.is_some() || is_hopeless(estimate.as_ref(), options) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let list = options.out.as_ref().map(|_| &line as &(dyn Fn(&Seeds) -> String + Sync));
        let end = search.advance(&mut tally, first..own.end, list, on_stretch)?;
        trouble.map_or(Ok(()), Err)?;
        (part.end, part.tally) = (end, tally);
        keeper.save(&part)?;
        if end == own.end {
            keeper.check_finished()?;
        }

        let mut report = asked.report(&search, &part.tally, end - own.start)?;
        if options.shard.is_some() {
            report.shard = Some(ShardResult { finished: end == own.end, file: SearchFile::new(&asked, &part) });
            report
                .basis
                .notes
                .push(format!("This is shard {}. `lucksmith merge` joins the shards into the answer.", part.shard));
        }
        if let Some(estimate) = estimate.filter(|estimate| end < own.end && is_hopeless(Some(estimate), options)) {
            keeper.give_up()?;
            let advice = "Narrow the seeds with --seed, split the work with --shard, or go on anyway with --force.";
            report.basis.notes.push(format!("The search was given up. {estimate} {advice}"));
        } else if let Some(checkpoint) = options.checkpoint.as_ref().filter(|_| end < own.end) {
            report.basis.notes.push(format!("The same command goes on from {}.", checkpoint.display()));
        }
        Ok(report)
    }
}

fn is_hopeless(estimate: Option<&Estimate>, options: &FindOptions) -> bool {
    !options.force && estimate.is_some_and(|estimate| estimate.seconds > HOPELESS)
}

/// A match as a row of CSV: each cell of each seed.
fn line(seeds: &Seeds) -> String {
    seeds.0.iter().flatten().map(|&cell| Seeds::hex(cell)).collect::<Vec<_>>().join(",") + "\n"
}

impl Asked {
    fn new(game: Game, text: Text, limit: usize, predict: usize) -> Result<Self, Error> {
        let (model, play) = game.prepare()?;
        let recording = Recording::read(text.0.whole(), &model.output, true)?;
        let (usual, seed_cells) =
            (FindOptions::default(), model.seeds.iter().map(|seed| seed.ty.cells()).sum::<usize>());
        at_most("--limit", limit, (LISTED_CELLS / seed_cells.max(1)).max(usual.limit))?;
        at_most("--predict", predict, (PREDICTED_CELLS / model.output.cells().max(1)).max(usual.predict))?;
        Ok(Self { game, text, limit, predict, model, play, recording })
    }

    fn search<'a>(&'a self, masks: Option<LiveMasks>, work: &'a Work) -> Result<Search<'a>, Diagnostic> {
        let Self { model, play, limit, predict, .. } = self;
        Search::new(
            Question { model, play, recording: &self.recording.sights, limit: *limit, predict: *predict },
            masks,
            &work.0,
        )
    }

    /// The first thing in which two questions differ. How each was spelt, and where its files were, is no difference.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let params = |asked: &Self| asked.model.params.iter().map(|param| param.value.to_string()).collect::<Vec<_>>();
        let steps = |asked: &Self| asked.play.steps.iter().map(|step| step.text.replace(' ', "")).collect::<Vec<_>>();
        let (own, others) = (&self.play, &other.play);
        let differences = [
            (
                self.game.document.source().text != other.game.document.source().text,
                "another model, or one that has been changed since",
            ),
            (params(self) != params(other), "another variant or other params"),
            (self.recording.sights != other.recording.sights, "another recording"),
            (own.seeds != others.seeds, "another --seed"),
            ((own.gap, &own.gaps) != (others.gap, &others.gaps), "other gaps"),
            ((steps(self), own.is_series) != (steps(other), others.is_series), "other events"),
            (self.limit != other.limit, "another --limit"),
            (self.predict != other.predict, "another --predict"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}
