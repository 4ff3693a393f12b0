//! `cycle`.

use dashu_int::UBig;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use luck_analysis::Amount;
use luck_analysis::cycle::{self, Journey, Question, Shortfall, Survey};
use luck_lang::{Diagnostic, Model, Play, PlayText, Setting, Source, message};
use serde::Deserialize;

use super::{at_most, describe_gaps, describe_seed, describe_steps, list, seeds, state};
use crate::report::{Bound, Cycle, Distance, Ends, Integer, LeadIn, LeadIns, Loop, Method, Position, Quantity};
use crate::{Error, Game, Work};

/// The most loops that can be listed.
const MAX_LISTED_LOOPS: usize = 1_000_000;
/// About the most rows in the histogram of lead-ins. Longer lead-ins share rows.
const MAX_HISTOGRAM_ROWS: u64 = 1000;
/// The most steps for which a game is followed, whatever is asked: far more than can be played, and far from overflow.
const MAX_STEPS: u64 = 1 << 50;

/// What to ask about a game's loops.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CycleOptions {
    /// `tick`, or a function such as `rand` or `below(7)`, to step in place of the game.
    pub of: Option<String>,
    /// The most steps for which a game is followed. With none, that is as many as take a few seconds.
    pub max_steps: Option<u64>,
    /// The most loops to list. All are counted.
    pub limit: usize,
    /// A state to start from in place of the seeds, as `[NAME=]VALUE` for each variable.
    pub from: Vec<String>,
    /// A state to count the steps to, in the same form.
    pub to: Vec<String>,
    /// A number of steps, in decimal or hex, after which to give the state.
    pub at: Option<String>,
}

impl Default for CycleOptions {
    fn default() -> Self {
        Self { of: None, max_steps: None, limit: 1000, from: Vec::new(), to: Vec::new(), at: None }
    }
}

impl CycleOptions {
    fn is_of_one_game(&self) -> bool {
        self.at.is_some() || !self.from.is_empty() || !self.to.is_empty()
    }
}

impl Game {
    /// The loops that the game falls into, and how soon. With `from`, `to` or `at`, it is of one game.
    pub fn cycle(&self, options: &CycleOptions, work: &Work) -> Result<Cycle, Error> {
        let model = self.model()?;
        let alone =
            |of: &String| model.play(&PlayText { of: Some(Source::of_setting(Setting::Of, of)), ..self.play.clone() });
        let alone = options.of.as_ref().map(alone).transpose()?;
        // A function can be stepped even if the model cannot be played without more settings.
        let play = model.play(&self.play).or_else(|errors| alone.clone().ok_or(errors))?;
        let limit = at_most(Setting::Limit, options.limit, MAX_LISTED_LOOPS)?;
        let max_steps = options.max_steps.map(|steps| steps.clamp(1, MAX_STEPS));
        let question = Question { model: &model, play: &play, alone: alone.as_ref(), max_steps, limit };

        let at = options.at.as_deref().map(steps).transpose()?;
        let Journey { survey, position, distance } = if options.is_of_one_game() {
            let texts = |setting: Setting, texts: &[String]| {
                Vec::from_iter(texts.iter().map(|text| Source::of_setting(setting, text)))
            };
            cycle::journey(
                question,
                &texts(Setting::From, &options.from),
                &texts(Setting::To, &options.to),
                at.as_ref(),
                &work.resources,
            )?
        } else {
            Journey { survey: cycle::survey(question, &work.resources)?, position: None, distance: None }
        };

        let step = match options.of.as_deref().map(str::trim) {
            None => "event",
            Some("tick") => "tick",
            Some(_) => "call",
        };
        let method = if survey.shortfall.is_some() { Method::Partial } else { Method::Exact };
        let over = covered(&model, alone.as_ref().unwrap_or(&play), options, &survey);
        let mut basis = self.basis(&model, alone.is_none().then_some(&play), method, over, &work.spelling);
        basis.notes.extend(notes(&survey, work));
        if position.as_ref().is_some_and(|position| !position.is_whole) {
            basis.notes.push("The dead bits of the state are not known, and are shown as zero.".to_owned());
        }
        let report_loop = |found: &cycle::Loop| Loop {
            length: Integer::new(found.length.clone()),
            full_length: found.full_length.clone().map(Integer::new),
            seeds: Integer::new(found.seeds.clone()),
            example: found.example.as_ref().filter(|_| options.from.is_empty()).map(|example| seeds(&model, example)),
        };
        let mut lead_in = lead_in(&model, &survey);
        if let Some(lead_in) = &mut lead_in
            && !options.from.is_empty()
        {
            lead_in.slowest = None;
        }
        Ok(Cycle {
            basis,
            step: step.to_owned(),
            live_bits: survey.variables.iter().cloned().collect(),
            loops: survey.loops.iter().map(report_loop).collect(),
            lead_in,
            ends: (!survey.ends.seeds.is_zero())
                .then(|| Ends { seeds: Integer::new(survey.ends.seeds), max: survey.ends.most_steps }),
            bound: match survey.shortfall {
                Some(Shortfall::Steps(cycle::Unsettled { seeds: unsettled, steps, games, steps_each, merged })) => {
                    Some(Bound { seed: seeds(&model, &unsettled), steps, games, steps_each, merged })
                }
                _ => None,
            },
            at: at.zip(position).map(|(steps, position)| Position {
                steps: Integer::new(steps),
                state: state(&model, &position.values),
            }),
            to: distance.map(|way| Distance {
                steps: way.steps.map(Integer::new),
                full_steps: way.full_steps.map(Integer::new),
                with_dead_bits: way.has_dead_bits,
            }),
            total: Integer::new(survey.total),
            followed: Integer::new(survey.followed),
            count: Integer::new(survey.count),
        })
    }
}

fn steps(text: &str) -> Result<UBig, Diagnostic> {
    let digits = text.trim().replace([',', '_'], "");
    if digits.len() <= 100
        && let Ok((number, _)) = UBig::from_str_with_radix_prefix(&digits)
    {
        return Ok(number);
    }
    Err(Source::of_setting(Setting::At, text).whole().error("expected a number of steps, of at most 100 digits"))
}

fn lead_in(model: &Model, survey: &Survey) -> Option<LeadIn> {
    let (&max, _) = survey.lead_ins.last_key_value()?;
    let width = max / MAX_HISTOGRAM_ROWS + 1;
    let mut rows = IndexMap::<u64, UBig>::new();
    for (steps, seeds) in &survey.lead_ins {
        *rows.entry(steps.div_ceil(width)).or_default() += seeds;
    }
    let row = |(row, seeds): (u64, UBig)| LeadIns {
        from: (row * width).saturating_sub(width - 1),
        to: max.min(row * width),
        seeds: Integer::new(seeds),
    };
    let steps: UBig = survey.lead_ins.iter().map(|(&steps, seeds)| seeds * steps).sum();
    Some(LeadIn {
        max,
        mean: Quantity::new(&Amount::exactly(RBig::from_parts(steps.into(), survey.lead_ins.values().sum()))),
        zero: Integer::new(survey.lead_ins.get(&0).cloned().unwrap_or_default()),
        slowest: survey.slowest.as_ref().map(|slowest| seeds(model, slowest)),
        histogram: rows.into_iter().map(row).collect(),
    })
}

fn covered(model: &Model, play: &Play, options: &CycleOptions, survey: &Survey) -> String {
    let is_one = options.is_of_one_game();
    let seeds = model.seeds.iter().zip(&play.seeds).filter(|(seed, _)| {
        let is_state = survey.variables.iter().any(|(name, _)| *name == seed.name);
        options.from.is_empty() && (options.of.is_none() || is_state)
    });
    let seeds =
        seeds.map(|(seed, choice)| describe_seed(seed, choice.as_ref(), seed.power_on.as_deref().filter(|_| is_one)));
    let given = (!options.from.is_empty()).then(|| "the given state".to_owned());
    let steps = describe_steps(play);
    let alone = if play.is_alone { " by itself" } else { "" };
    let how = if survey.is_algebra { " The step is linear, so this comes from algebra." } else { "" };
    match list(given.into_iter().chain(seeds).chain(describe_gaps(play))) {
        conditions if conditions.is_empty() => format!("{steps}{alone} on its real generator.{how}"),
        conditions => format!("{steps}{alone} on its real generator, with {conditions}.{how}"),
    }
}

fn notes(survey: &Survey, work: &Work) -> Vec<String> {
    let widest = survey.variables.iter().take(6).map(|(name, bits)| format!("`{name}` ({bits} bits)"));
    let stopped = "The work was stopped. This is what was found by then.";
    let shortfall = survey.shortfall.as_ref().map(|shortfall| match shortfall {
        Shortfall::Stopped => stopped.into(),
        _ if work.resources.monitor.check().is_err() => stopped.into(),
        Shortfall::Memory => work.out_of_memory("walk", &list(widest)).into(),
        Shortfall::Seeds => message!(
            "There are too many seeds to follow them all, so these figures are from a sample, and there may be \
             other loops. {} narrows them.",
            Setting::Seed.with("A..B")
        ),
        Shortfall::Steps(_) if !survey.loops.is_empty() => message!(
            "The loop is longer than {}. It was pieced together from the paths of other games, and the work \
             stopped there.",
            Setting::MaxSteps.code()
        ),
        Shortfall::Steps(_) => message!("{} sets how far a game is followed.", Setting::MaxSteps.code()),
        Shortfall::Work if survey.is_algebra => "The distance is too far to work out, if there is one.".into(),
        Shortfall::MayFail => {
            "A run-time error could not be ruled out. A game that meets one never reaches a loop.".into()
        }
        Shortfall::Work => {
            message!(
                "Some games had not reached a loop when the steps ran out. {} allows more.",
                Setting::MaxSteps.code()
            )
        }
    });
    Vec::from_iter(shortfall.map(|note| work.spell(note)))
}
