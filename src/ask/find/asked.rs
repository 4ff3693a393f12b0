//! A question of `find`, read and checked.

use luck_analysis::Automaton;
use luck_analysis::find::{Best, Goal, LiveMasks, Question, Search};
use luck_formats::{Recording, pattern};
use luck_lang::{Diagnostic, Formula, Int, Message, Model, Play, Setting, Sight, Source, message};
use serde::{Deserialize, Serialize};

use super::FindOptions;
use super::arguments::OpenEvent;
use crate::ask::{at_most, read_pattern, short_recording};
use crate::{Error, Game, Text, Work};

/// The most numbers in all the seeds that are listed.
const MAX_LISTED_CELLS: usize = 200_000;
/// The most numbers in all the outputs that are predicted.
const MAX_PREDICTED_CELLS: usize = 100_000;
/// The most mistakes that may be allowed for in a recording.
pub(super) const MAX_ERRORS: usize = 15;

/// What is asked beside a recording, as it was written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Criteria {
    pub errors: u32,
    pub pattern: Option<String>,
    pub outputs: Option<u32>,
    pub condition: Option<String>,
    pub best: bool,
    pub drought: Option<String>,
    pub lowest: bool,
}

impl Criteria {
    pub fn of(options: &FindOptions) -> Self {
        let FindOptions { errors, pattern, outputs, condition, best, drought, lowest, .. } = options.clone();
        Self { errors, pattern, outputs, condition, best: best || drought.is_some() || lowest, drought, lowest }
    }

    /// Whether anything is about `outputs`. After a recording, a condition is about the end of that.
    pub fn uses_outputs(&self, has_recording: bool) -> bool {
        !has_recording || self.best
    }
}

pub(super) struct CheckedQuery {
    pub game: Game,
    pub text: Option<Text>,
    pub criteria: Criteria,
    pub limit: usize,
    pub predict: usize,
    pub model: Model,
    pub play: Play,
    pub recording: Option<Recording>,
    /// Whether its rows carry the arguments of their events.
    pub has_arguments: bool,
    /// The first outputs, as the recording or the pattern has them.
    pub sights: Vec<Sight>,
    /// The pattern, unless those say it all.
    automaton: Option<Automaton>,
    pub outputs: u32,
    drought: Option<Sight>,
    /// The expressions that are shown for each match, each after its text.
    pub shown: Vec<(String, Formula)>,
}

impl CheckedQuery {
    pub fn new(
        mut game: Game,
        text: Option<Text>,
        criteria: Criteria,
        limit: usize,
        predict: usize,
    ) -> Result<Self, Error> {
        game.play.condition =
            criteria.condition.as_ref().map(|condition| Source::of_setting(Setting::Where, condition));
        let open_event = if text.is_some() { OpenEvent::of(&game)? } else { None };
        let (model, play, recording) = if let Some((event, text)) = open_event.as_ref().zip(text.as_ref()) {
            let (model, play, recording) = event.read(&game, text)?;
            (model, play, Some(recording))
        } else {
            let (model, play) = game.prepare()?;
            let recording = text.as_ref().map(|text| short_recording(text, &model, &model.output)).transpose()?;
            (model, play, recording)
        };
        let usual = FindOptions::default();
        let seed_cells = model.seeds.iter().map(|seed| seed.ty.cells()).sum::<usize>();
        at_most(Setting::Limit, limit, (MAX_LISTED_CELLS / seed_cells.max(1)).max(usual.limit))?;
        at_most(Setting::Predict, predict, (MAX_PREDICTED_CELLS / model.output.cells().max(1)).max(usual.predict))?;

        let mut sights = recording.as_ref().map(|recording| recording.sights.clone()).unwrap_or_default();
        let mut automaton = None;
        let mut outputs = criteria.outputs;
        at_most(Setting::Errors, criteria.errors as usize, MAX_ERRORS)?;
        if let Some(text) = &criteria.pattern {
            let (pattern, reader) = read_pattern(text, &model)?;
            let opening = pattern.opening();
            outputs = outputs.or(opening.as_ref().and(pattern.longest()).and_then(|longest| longest.try_into().ok()));
            let (first, is_all) = opening.filter(|(first, _)| outputs >= Some(first.len() as u32)).unwrap_or_default();
            automaton = (!is_all || first.is_empty()).then_some(reader);
            sights = first;
        }
        let drought = criteria
            .drought
            .as_ref()
            .map(|text| pattern::read_sight(&Source::of_setting(Setting::Drought, text).whole(), &model.output))
            .transpose()?;
        let refusals = [
            (
                recording.is_some() && criteria.pattern.is_some(),
                message!("give a recording or a pattern, and not both"),
                message!("a recording is a pattern that starts with `^`"),
            ),
            (
                recording.is_none() && criteria.pattern.is_none() && criteria.condition.is_none() && !criteria.best,
                message!("there is nothing to look for"),
                message!("give a recording, {}, {} or {}", Setting::Pattern, Setting::Where, Setting::Best),
            ),
            (
                criteria.errors > 0
                    && criteria.errors as usize >= recording.as_ref().map_or(0, |recording| recording.sights.len()),
                message!("{} needs a recording with more outputs than that", Setting::Errors),
                message!("with as many mistakes as outputs, every seed would match"),
            ),
            (
                criteria.pattern.is_some() && outputs.is_none(),
                message!("a pattern is looked for within a number of outputs"),
                message!("give it, as in {}", Setting::Outputs.with(20)),
            ),
            (
                criteria.best && outputs.unwrap_or(0) == 0,
                message!("seeds are ranked over a number of outputs"),
                message!("give it, as in {}", Setting::Outputs.with(20)),
            ),
            (
                criteria.best && drought.is_none() && model.worth(&[Int::ZERO]).is_none(),
                message!("these outputs have no worth to add up"),
                message!("rank by a drought, as in {}", Setting::Drought.with("I")),
            ),
        ];
        if let Some((_, message, help)) = refusals.into_iter().find(|(holds, ..)| *holds) {
            return Err(Diagnostic::new(message).help(help).into());
        }
        Ok(Self {
            game,
            text,
            criteria,
            limit,
            predict,
            model,
            play,
            recording,
            has_arguments: open_event.is_some(),
            sights,
            automaton,
            outputs: outputs.unwrap_or(0),
            drought,
            shown: Vec::new(),
        })
    }

    /// The same, with some expressions to show for each match.
    pub fn showing(mut self, expressions: &[String]) -> Result<Self, Error> {
        for text in expressions {
            self.shown.push((text.clone(), self.model.formula(&Source::of_setting(Setting::Show, text))?));
        }
        Ok(self)
    }

    pub fn search<'a>(&'a self, masks: Option<LiveMasks>, work: &'a Work) -> Result<Search<'a>, Diagnostic> {
        let Self { model, play, limit, predict, criteria, .. } = self;
        let goal = Goal {
            recording: &self.sights,
            errors: criteria.errors,
            is_aligned: self.has_arguments,
            pattern: self.automaton.as_ref(),
            outputs: self.outputs,
            has_condition: play.has_condition(),
            best: criteria.best.then_some(Best { drought: self.drought.as_ref(), is_lowest: criteria.lowest }),
        };
        // Nothing says with which arguments the event is played next.
        let predict = if self.has_arguments { 0 } else { *predict };
        Search::new(Question { model, play, goal, limit: *limit, predict }, masks, &work.resources)
    }

    /// The first thing in which two questions differ. How each was spelt, and where its files were, is no difference.
    pub fn difference(&self, other: &Self) -> Option<Message> {
        let params = |asked: &Self| asked.model.params.iter().map(|param| param.value.to_string()).collect::<Vec<_>>();
        let steps =
            |asked: &Self| asked.play.steps.iter().map(|step| step.written().replace(' ', "")).collect::<Vec<_>>();
        let play = &self.play;
        let other_play = &other.play;
        let differences = [
            (
                self.game.document.text_with_all_modules() != other.game.document.text_with_all_modules(),
                message!("another model, or one that has been changed since"),
            ),
            (params(self) != params(other), message!("another variant or other params")),
            (
                self.criteria != other.criteria,
                message!(
                    "another {}, {}, {}, {} or {}",
                    Setting::Errors,
                    Setting::Pattern,
                    Setting::Outputs,
                    Setting::Where,
                    Setting::Best
                ),
            ),
            (self.game.setup.output != other.game.setup.output, message!("another {}", Setting::Output)),
            (self.sights != other.sights, message!("another recording")),
            (play.seeds != other_play.seeds, message!("another {}", Setting::Seed)),
            ((play.gap, &play.gaps) != (other_play.gap, &other_play.gaps), message!("other gaps")),
            ((steps(self), play.is_series) != (steps(other), other_play.is_series), message!("other events")),
            (self.limit != other.limit, message!("another {}", Setting::Limit)),
            (self.predict != other.predict, message!("another {}", Setting::Predict)),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}
