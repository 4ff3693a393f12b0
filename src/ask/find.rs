//! `find`.

use luck_analysis::find::{KnownBits, Outlook, Question, find};
use luck_formats::Recording;
use luck_lang::{Diagnostics, Int, Location, Model, Play, Seed};

use super::{at_most, describe_gaps, describe_seed, list};
use crate::report::{Failed, Find, Integer, Known, Method, SeedValue};
use crate::{Error, Game, Text, Work};

/// The most numbers in all the seeds that are listed, and in all the outputs that are predicted.
const LISTED_CELLS: usize = 200_000;
const PREDICTED_CELLS: usize = 100_000;

/// How much to report of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FindOptions {
    /// The most seeds to list. All are counted.
    pub limit: usize,
    /// The most coming outputs to give.
    pub predict: usize,
}

impl Default for FindOptions {
    fn default() -> Self {
        Self { limit: 20, predict: 10 }
    }
}

impl Game {
    /// The seeds that deal a recording from the start of a game, and what comes next.
    pub fn find(&self, recording: &Text, options: &FindOptions, work: &Work) -> Result<Find, Error> {
        let (model, play) = self.prepare()?;
        let recording = Recording::read(recording.0.whole(), &model.output, true)?;
        let (usual, seed_cells) =
            (FindOptions::default(), model.seeds.iter().map(|seed| seed.ty.cells()).sum::<usize>());
        let limit = at_most("--limit", options.limit, (LISTED_CELLS / seed_cells.max(1)).max(usual.limit))?;
        let predict =
            at_most("--predict", options.predict, (PREDICTED_CELLS / model.output.cells().max(1)).max(usual.predict))?;
        let found =
            find(Question { model: &model, play: &play, recording: &recording.sights, limit, predict }, &work.0)?;

        let is_whole = found.swept == found.all_classes && found.timeout.is_none();
        let mut basis =
            self.basis(&model, if is_whole { Method::Exact } else { Method::Partial }, searched_over(&model, &play));
        basis.notes.extend(recording.skipped.iter().map(skipped));
        if let Some(timeout) = &found.timeout {
            let place = timeout.location.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            let seeds = timeout.note.as_ref().map(|seeds| format!(", {seeds}")).unwrap_or_default();
            basis.notes.push(format!("Some seeds could not be decided. {place}{}{seeds}.", timeout.message));
        }
        if is_whole && found.outlook == Some(Outlook::Unknown) {
            basis.notes.push("Nothing is predicted, because what follows depends on a gap or noise that is not known, or the game ends.".to_owned());
        }
        let (has_match, render) = (found.classes > 0, |error| Diagnostics::from(error).to_string());
        Ok(Find {
            basis,
            n: recording.sights.len(),
            count: Integer(found.count.into()),
            distinct: Integer(found.classes.into()),
            seeds: found.seeds.iter().map(|seeds| super::seeds(&model, seeds)).collect(),
            known: model.seeds.iter().zip(&found.known).filter(|_| is_whole && has_match).map(known).collect(),
            next: found.next.iter().filter(|_| is_whole).map(|cells| super::output(&model, cells)).collect(),
            outputs_to_settle: if let Some(Outlook::Settled(outputs)) = found.outlook { Some(outputs) } else { None },
            alike_for: if let (Some(Outlook::Alike(outputs)), 2..) = (found.outlook, found.classes) {
                Some(outputs)
            } else {
                None
            },
            conflict: (is_whole && !has_match).then(|| super::conflict(&recording, found.explained, None)),
            failed: found
                .faults
                .map(|faults| Failed { count: Integer(faults.count.into()), first: render(faults.first) }),
            total: Integer(found.all_seeds.into()),
            searched: found.swept as f64 / found.all_classes as f64,
            engine: found.engine.to_string(),
        })
    }
}

fn known((seed, cells): (&Seed, &Vec<KnownBits>)) -> (String, Known) {
    let part = |part: fn(&KnownBits) -> Int| SeedValue::new(seed, cells.iter().map(part));
    (
        seed.name.clone(),
        Known { live: part(|bits| bits.live), mask: part(|bits| bits.mask), value: part(|bits| bits.value) },
    )
}

fn searched_over(model: &Model, play: &Play) -> String {
    let seeds = model.seeds.iter().zip(&play.seeds).map(|(seed, choice)| describe_seed(seed, choice.as_ref(), None));
    // A search that met an uncertain gap would have been refused.
    let given = (!play.gaps.is_empty()).then(|| "the given gaps".to_owned());
    let gaps = if play.gap.is_known() { describe_gaps(play) } else { given };
    match list(seeds.chain(gaps)) {
        conditions if conditions.is_empty() => "A game from its start. This model has no seed.".to_owned(),
        conditions => format!("A game from its start, with {conditions}."),
    }
}

fn skipped(line: &Location) -> String {
    let start: String = line.text().trim().chars().take(60).collect();
    format!("Line {} of the recording was skipped as a title: \"{start}\".", line.line())
}
