//! Reads the options of `odds` in a model's terms.

use luck_analysis::Automaton;
use luck_formats::{Recording, pattern};
use luck_lang::{Diagnostic, Model, Setting, Source, message};

use super::OddsOptions;
use crate::ask::{read_pattern, short_recording};

/// The most outputs in question.
const MAX_OUTPUTS: u64 = 1_000_000_000;
/// The most outputs in which droughts are counted or measured.
const MAX_OUTPUTS_FOR_DROUGHTS: u64 = 10_000_000;
/// The longest drought, in outputs. Its automaton has a state for each.
const MAX_DROUGHT_LENGTH: u32 = 1_000_000;
/// The most matches that are waited for.
const MAX_TIMES: u32 = 10_000;

pub(super) struct Reading {
    pub outputs: Option<u64>,
    /// The pattern or the collection.
    pub pattern: Option<Automaton>,
    pub drought: Option<Automaton>,
    pub after: Option<Recording>,
}

impl Reading {
    pub fn new(options: &OddsOptions, model: &Model) -> Result<Self, Diagnostic> {
        let pattern = wanted(options, model)?;
        let drought = drought(options, model)?;
        let outputs = options.outputs.or((options.after.is_some() && pattern.is_none()).then_some(1));
        if let Some(outputs) = outputs {
            let most = if drought.is_some() { MAX_OUTPUTS_FOR_DROUGHTS } else { MAX_OUTPUTS };
            require_within(Setting::Outputs, outputs, most)?;
        }
        let after = options.after.as_ref().map(|text| short_recording(text, model, &model.output)).transpose()?;
        Ok(Self { outputs, pattern, drought, after })
    }
}

fn require_within(setting: Setting, value: u64, most: u64) -> Result<(), Diagnostic> {
    if (1..=most).contains(&value) {
        return Ok(());
    }
    Err(Diagnostic::new(message!("{} is {value}, and here it has to be in 1..{most}", setting)))
}

fn both_given(first: Setting, second: Setting) -> Diagnostic {
    Diagnostic::new(message!("{} and {} cannot be asked about together", first, second))
}

fn wanted(options: &OddsOptions, model: &Model) -> Result<Option<Automaton>, Diagnostic> {
    let times = options.times.unwrap_or(1);
    require_within(Setting::Times, times.into(), MAX_TIMES.into())?;
    match (&options.pattern, &options.collect) {
        (Some(_), Some(_)) => Err(both_given(Setting::Pattern, Setting::Collect)),
        (Some(text), None) => read_pattern(text, model)?.1.every(times).map(Some),
        (None, Some(text)) => {
            let whole = Source::of_setting(Setting::Collect, text).whole();
            let mut items = pattern::read_collection(&whole, &model.output)?;
            for (_, copies) in &mut items {
                *copies = copies.saturating_mul(times);
            }
            let automaton = Automaton::collection(&items, &model.output);
            automaton.map(Some).map_err(|error| Diagnostic { location: Some(whole), ..error })
        }
        (None, None) if options.times.is_some() => {
            Err(Diagnostic::new(message!("{} needs {} or {}", Setting::Times, Setting::Pattern, Setting::Collect)))
        }
        (None, None) => Ok(None),
    }
}

fn drought(options: &OddsOptions, model: &Model) -> Result<Option<Automaton>, Diagnostic> {
    let (setting, output, length) = match (&options.drought, &options.longest) {
        (Some(_), Some(_)) => return Err(both_given(Setting::Drought, Setting::Longest)),
        (Some((output, length)), None) => (Setting::Drought, output, *length),
        (None, Some(output)) => (Setting::Longest, output, 1),
        (None, None) => return Ok(None),
    };
    if options.outputs.is_none() {
        let error = Diagnostic::new("droughts are counted within a number of outputs");
        return Err(error.help(message!("give it, as in {}", Setting::Outputs.with(500))));
    }
    require_within(Setting::AtLeast, length.into(), MAX_DROUGHT_LENGTH.into())?;
    let wanted = pattern::read_sight(&Source::of_setting(setting, output).whole(), &model.output)?;
    Ok(Some(Automaton::drought(&wanted, length)))
}
