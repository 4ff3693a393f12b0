//! `odds`.

mod compare;
mod figures;
mod words;

pub use compare::compare;
use luck_analysis::Automaton;
use luck_analysis::odds::{self, Outcome, Question, Resolve};
use luck_formats::{Recording, pattern};
use luck_lang::{Diagnostic, Dice, Model, Source};

use crate::report::{Method, Odds};
use crate::{Error, Game, Text, Work};

/// The most outputs in question, the most in which droughts are counted, and the longest drought.
const OUTPUTS: u64 = 1_000_000_000;
const DRY_OUTPUTS: u64 = 10_000_000;
const DROUGHT: u32 = 1_000_000;

/// What odds to work out, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OddsOptions {
    /// Ask about the first so many outputs, and not the long run.
    pub outputs: Option<u64>,
    /// Ask about a pattern, such as `[^I]{20}`.
    pub pattern: Option<String>,
    /// Count the runs without an output that have at least some length. This needs `outputs`.
    pub drought: Option<(String, u32)>,
    /// Ask about what follows a recording: one output, unless there is a number of them or a pattern.
    pub after: Option<Text>,
    /// The recording starts at a random point of the long run, and not at the start of a game.
    pub anywhere: bool,
    /// Run the real generator in place of ideal dice.
    pub real: bool,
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
        let most = if options.drought.is_some() { DRY_OUTPUTS } else { OUTPUTS };
        if let Some(outputs) = outputs.filter(|outputs| !(1..=most).contains(outputs)) {
            return Err(Diagnostic::new(format!("-n is {outputs}, and here it has to be in 1..{most}")));
        }
        let read_pattern = |text: &String| super::read_pattern(text, model).map(|(_, automaton)| automaton);
        let read_drought = |(output, length): &(String, u32)| match *length {
            _ if options.outputs.is_none() => {
                Err(Diagnostic::new("droughts are counted within a number of outputs").help("give it, as in `-n 500`"))
            }
            1..=DROUGHT => Ok(Automaton::drought(
                &pattern::read_sight(&Source::new("--drought", output).whole(), &model.output)?,
                *length,
            )),
            _ => Err(Diagnostic::new(format!("--at-least is {length}, and has to be in 1..{DROUGHT}"))),
        };
        Ok(Self {
            outputs,
            pattern: options.pattern.as_ref().map(read_pattern).transpose()?,
            drought: options.drought.as_ref().map(read_drought).transpose()?,
            after: options.after.as_ref().map(|text| super::short_recording(text, model)).transpose()?,
        })
    }
}

impl Game {
    /// The odds when nobody manipulates the game: exact if they can be, and else sampled.
    pub fn odds(&self, options: &OddsOptions, work: &Work) -> Result<Odds, Error> {
        self.work_out(options, true, work)
    }

    /// A game that stands `alone` also gets what nobody asked for.
    fn work_out(&self, options: &OddsOptions, is_alone: bool, work: &Work) -> Result<Odds, Error> {
        let (model, play) = self.prepare()?;
        let reading = Reading::new(options, &model)?;
        let question = Question {
            model: &model,
            play: &play,
            dice: if options.real { Dice::Real } else { Dice::Ideal },
            outputs: reading.outputs,
            after: reading.after.as_ref().map_or(&[], |recording| &recording.sights),
            is_anywhere: options.anywhere && reading.after.is_some(),
            pattern: reading.pattern.as_ref(),
            drought: reading.drought.as_ref(),
            is_survey: is_alone && reading.pattern.is_none(),
            resolve: if options.exact { Resolve::Exact } else { Resolve::Usual },
            sample_seed: options.sample_seed,
        };
        let report = |question: Question, found: &odds::Odds| {
            let mut report = Odds::blank(self.basis(&model, Method::Partial, words::over(question, found)), question);
            report.basis.notes.extend(words::notes(question, found, work));
            report.basis.notes.extend(reading.after.iter().flat_map(|recording| recording.notes.clone()));
            match &found.outcome {
                Outcome::Found(findings, method) => {
                    let is_sampled = matches!(method, odds::Method::Sampled(..));
                    report.basis.method = if is_sampled { Method::Sampled } else { Method::Exact };
                    report.sample_seed = is_sampled.then_some(options.sample_seed);
                    report.fill(&model, findings, options);
                }
                Outcome::Impossible(position) => {
                    report.basis.method = Method::Exact;
                    report.conflict =
                        reading.after.as_ref().map(|recording| super::conflict(recording, *position, None));
                }
                Outcome::Unmatched(_) | Outcome::Refused(_) | Outcome::Stopped => {}
            }
            report
        };
        let found = odds::odds(question, &work.0)?;
        let mut answer = report(question, &found);
        if is_alone && found.makeup.has_generator && matches!(found.outcome, Outcome::Found(..)) {
            let dice = if options.real { Dice::Ideal } else { Dice::Real };
            let other = Question { dice, is_survey: false, resolve: Resolve::Glance, ..question };
            // An error that only the other view can meet is for that view to report.
            let found = odds::odds(other, &work.0).ok().filter(|found| matches!(found.outcome, Outcome::Found(..)));
            answer.beside = found.map(|found| Box::new(report(other, &found)));
        }
        Ok(answer)
    }
}
