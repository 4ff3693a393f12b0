//! Holds evidence against the outputs that the events which are played can deal at all.

use luck_analysis::audit::{self, Start, Subject};
use luck_analysis::generators::View;
use luck_formats::{Counts, Recording, Seen};
use luck_lang::{Diagnostic, Interval, Model, Play, PlayText, Setting, Sight, Source, message};

use super::describe_steps;
use crate::Work;

/// The most other events that are tried.
const MAX_EVENTS: usize = 32;

fn possible_outputs(model: &Model, play: &Play, work: &Work) -> Option<Vec<Vec<Interval>>> {
    audit::possible_outputs(Subject { model, play, view: View::Default, start: Start::First }, &work.resources).ok()
}

/// Refuses a tally with no total, unless it lists every output that the game can give.
pub(super) fn check_total(model: &Model, play: &Play, seen: &Seen, work: &Work) -> Result<(), Diagnostic> {
    let Seen::Counts(Counts { counts, missing_total: Some(error), .. }) = seen else { return Ok(()) };
    let is_listed = |value| counts.iter().any(|(cells, _)| cells[..] == [value]);
    match possible_outputs(model, play, work).as_deref() {
        Some([ranges]) if ranges.iter().flat_map(|range| range.values()).all(is_listed) => Ok(()),
        _ => Err(error.clone()),
    }
}

fn may_come(sight: &Sight, reach: &[Vec<Interval>]) -> bool {
    let meets = |(seen, ranges): (&Interval, &Vec<Interval>)| ranges.iter().any(|range| range.meet(*seen).is_some());
    sight.choices().iter().any(|cells| cells.iter().zip(reach).all(meets))
}

/// For outputs that the game cannot give: the place of the first that is of another event, and that event.
fn first_of_other_event<'s>(
    model: &Model,
    play: &Play,
    sights: impl IntoIterator<Item = &'s Sight>,
    work: &Work,
) -> Option<(usize, String)> {
    let mut others = Vec::from_iter(model.document().events().into_iter().map(|event| event.name));
    others.retain(|name| play.steps.iter().all(|step| step.name() != name));
    others.truncate(MAX_EVENTS);
    if others.is_empty() {
        return None;
    }
    let reach = |play: &Play| possible_outputs(model, play, work);
    let possible = reach(play)?;
    let (position, stray) = sights.into_iter().enumerate().find(|(_, sight)| !may_come(sight, &possible))?;
    let deals_it = |name: &String| {
        let play =
            model.play(&PlayText { event: Some(Source::of_setting(Setting::Event, name)), ..PlayText::default() });
        play.ok().and_then(|play| reach(&play)).is_some_and(|reach| may_come(stray, &reach))
    };
    Some((position, others.into_iter().find(deals_it)?))
}

fn refusal(output: &str, event: &str, play: &Play) -> Diagnostic {
    let played = describe_steps(play);
    let played = if played.is_empty() { "the start of a game".to_owned() } else { played };
    Diagnostic::new(format!("`{output}` is an output of the event `{event}`, and not of {played}")).help(message!(
        "pick that with {}, or give the events in their order with {}",
        Setting::Event.with(event),
        Setting::Events
    ))
}

/// Refuses an impossible recording if it is of another event.
pub(super) fn check_recording(
    model: &Model,
    play: &Play,
    recording: &Recording,
    work: &Work,
) -> Result<(), Diagnostic> {
    let Some((position, event)) = first_of_other_event(model, play, &recording.sights, work) else { return Ok(()) };
    Err(Diagnostic { location: Some(recording.location(position)), ..refusal(recording.word(position), &event, play) })
}

/// The same for a tally.
pub(super) fn check_counts(model: &Model, play: &Play, tally: &Counts, work: &Work) -> Result<(), Diagnostic> {
    let seen = Vec::from_iter(tally.counts.iter().filter(|(_, count)| count.lo > 0).map(|(cells, _)| cells));
    let sights = Vec::from_iter(seen.iter().map(|cells| Sight::exactly(cells)));
    let Some((position, event)) = first_of_other_event(model, play, &sights, work) else { return Ok(()) };
    Err(refusal(&model.output.value(seen[position]).to_string(), &event, play))
}
