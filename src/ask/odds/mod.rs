//! `odds`.

mod check;
mod compare;
mod figures;
mod words;

pub use compare::compare;
use luck_analysis::Automaton;
use luck_analysis::odds::{self, Outcome, Question, Reason, Resolve};
use luck_formats::{Recording, pattern};
use luck_lang::{Diagnostic, Dice, Model, Setting, Source, message};
use serde::Deserialize;

use super::views::view;
use crate::report::{Method, Odds};
use crate::{Error, Game, Text, Work};

/// The most outputs in question.
const MAX_OUTPUTS: u64 = 1_000_000_000;
/// The most outputs in which droughts are counted.
const MAX_OUTPUTS_FOR_DROUGHTS: u64 = 10_000_000;
/// The longest drought, in outputs. Its automaton has a state for each.
const MAX_DROUGHT_LENGTH: u32 = 1_000_000;

/// The games of a table that each get a sample of the usual size. More share that many samples.
const SAMPLED_IN_FULL: usize = 8;

/// What odds to work out, and how.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OddsOptions {
    /// Ask about this many outputs from the start, and not the long run.
    #[serde(rename = "n")]
    pub outputs: Option<u64>,
    /// Ask about a pattern, such as `[^I]{20}`.
    pub pattern: Option<String>,
    /// An output and a length: count the runs without that output that are at least that long. This needs `outputs`.
    pub drought: Option<(String, u32)>,
    /// Ask about what follows a recording: one output, unless there is a number of them or a pattern.
    #[serde(skip)]
    pub after: Option<Text>,
    /// The recording starts at a random point of the long run, and not at the start of a game.
    pub anywhere: bool,
    /// Use only the real generator. By default, the odds are those of ideal dice where it agrees with them.
    pub real: bool,
    /// Use only ideal dice, whatever the real generator does.
    pub ideal: bool,
    /// Never sample, and work harder for fractions.
    pub exact: bool,
    /// Where the samples come from, if the game is too large to solve.
    pub sample_seed: u64,
}

/// The options, read in a model's terms.
struct Reading {
    outputs: Option<u64>,
    pattern: Option<Automaton>,
    drought: Option<Automaton>,
    after: Option<Recording>,
}

impl Reading {
    fn new(options: &OddsOptions, model: &Model) -> Result<Self, Diagnostic> {
        let outputs = options.outputs.or((options.after.is_some() && options.pattern.is_none()).then_some(1));
        let most = if options.drought.is_some() { MAX_OUTPUTS_FOR_DROUGHTS } else { MAX_OUTPUTS };
        if let Some(outputs) = outputs.filter(|outputs| !(1..=most).contains(outputs)) {
            return Err(Diagnostic::new(message!(
                "{} is {outputs}, and here it has to be in 1..{most}",
                Setting::Outputs
            )));
        }
        let read_pattern = |text: &String| super::read_pattern(text, model).map(|(_, automaton)| automaton);
        let read_drought = |(output, length): &(String, u32)| match *length {
            _ if options.outputs.is_none() => Err(Diagnostic::new("droughts are counted within a number of outputs")
                .help(message!("give it, as in {}", Setting::Outputs.with(500)))),
            1..=MAX_DROUGHT_LENGTH => Ok(Automaton::drought(
                &pattern::read_sight(&Source::of_setting(Setting::Drought, output).whole(), &model.output)?,
                *length,
            )),
            _ => Err(Diagnostic::new(message!(
                "{} is {length}, and has to be in 1..{MAX_DROUGHT_LENGTH}",
                Setting::AtLeast
            ))),
        };
        Ok(Self {
            outputs,
            pattern: options.pattern.as_ref().map(read_pattern).transpose()?,
            drought: options.drought.as_ref().map(read_drought).transpose()?,
            after: options.after.as_ref().map(|text| super::short_recording(text, model, &model.output)).transpose()?,
        })
    }
}

impl Game {
    /// The odds when nobody manipulates the game: exact if they can be, and else sampled.
    pub fn odds(&self, options: &OddsOptions, work: &Work) -> Result<Odds, Error> {
        self.work_out(options, 1, work)
    }

    /// For a game in a table of `games` rows. One that stands alone also gets the survey: pairs, gaps and what never comes.
    fn work_out(&self, options: &OddsOptions, games: usize, work: &Work) -> Result<Odds, Error> {
        let (model, play) = self.prepare()?;
        let view = view(options.real, options.ideal)?;
        let reading = Reading::new(options, &model)?;
        let question = Question {
            model: &model,
            play: &play,
            dice: Dice::Ideal,
            outputs: reading.outputs,
            after: reading.after.as_ref().map_or(&[], |recording| &recording.sights),
            is_anywhere: options.anywhere && reading.after.is_some(),
            pattern: reading.pattern.as_ref(),
            drought: reading.drought.as_ref(),
            is_survey: games == 1 && reading.pattern.is_none(),
            resolve: if options.exact { Resolve::Exact } else { Resolve::Usual },
            sample_size: (SAMPLED_IN_FULL as f64 / games as f64).min(1.0),
            sample_seed: options.sample_seed,
        };
        let is_from_power_on = !self.play.seeds.is_empty() || self.play.gap.is_some() || self.play.gaps.is_some();
        let answer = odds::answer(question, view, is_from_power_on, &work.resources)?;
        let has_generator = answer.reason != Reason::NoGenerator;
        if options.ideal && has_generator && words::ignores_a_chosen_seed(&answer.odds) {
            let error = Diagnostic::new(message!(
                "{} would do nothing here: ideal dice take no notice of a generator's seed",
                Setting::Seed
            ));
            return Err(error.help(message!("leave out {} or {}", Setting::Seed, Setting::Ideal)).into());
        }
        if let (Outcome::Impossible(_), Some(recording), 1) = (&answer.odds.outcome, &reading.after, games) {
            super::events::check_recording(&model, &play, recording, work)?;
        }

        let report = |found: &odds::Odds| {
            let question = Question { play: &found.play, dice: found.dice, outputs: found.outputs, ..question };
            let method = match found.sample() {
                _ if !found.is_whole() => Method::Partial,
                Some(_) => Method::Sampled,
                None => Method::Exact,
            };
            let has_dice = found.sources.has_dice || found.sources.has_noise;
            let is_real = if has_generator { found.dice != Dice::Ideal } else { !has_dice };
            let over = words::over(question, found, has_generator, &self.noun(&model));
            let basis = self.basis(&model, Some(&play), method, over, &work.spelling);
            let mut report = Odds::blank(basis, found.outputs, is_real);
            report.basis.notes.extend(words::notes(question, found, work));
            report.basis.notes.extend(reading.after.iter().flat_map(|recording| recording.notes.clone()));
            report.sample_seed = found.sample().map(|_| options.sample_seed);
            match &found.outcome {
                Outcome::Found(findings, _) => report.fill(&model, findings, options),
                Outcome::Impossible(position) => {
                    report.conflict =
                        reading.after.as_ref().map(|recording| super::conflict(recording, *position, None));
                }
                _ => {}
            }
            report
        };
        let mut odds = report(&answer.odds);
        odds.check = check::generator_check(&model, &answer);
        let is_alike = |other: &&odds::Odds| games == 1 && other.outputs == answer.odds.outputs;
        odds.beside = answer.beside.as_ref().filter(is_alike).map(|other| Box::new(report(other)));
        Ok(odds)
    }
}
