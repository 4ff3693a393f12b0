//! A route as CSV, with a row for each step.

use luck_lang::{Diagnostic, Press};

use crate::report::Step;
use crate::report::wording::inert;

const HEADINGS: [&str; 9] =
    ["frame", "emulator_frame", "seconds", "action", "gap", "times", "cost", "buttons", "outputs"];

/// `start` is the emulator's frame at which the route starts, if that is known.
pub(super) fn write(steps: &[(&Step, &[Press])], start: Option<u64>) -> Result<Vec<u8>, Diagnostic> {
    let failed = |error: &dyn std::error::Error| Diagnostic::new(format!("cannot write the route as CSV: {error}"));
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(HEADINGS).map_err(|error| failed(&error))?;
    for (step, presses) in steps {
        let row = [
            Some(step.frame.to_string()),
            start.map(|start| start.saturating_add(step.frame).to_string()),
            step.seconds.map(|seconds| format!("{seconds:.3}")),
            Some(step.action.clone()),
            step.gap.map(|gap| gap.to_string()),
            Some(step.times.to_string()),
            Some(step.cost.to_string()),
            Some(Vec::from_iter(presses.iter().filter_map(describe)).join("; ")),
            Some(Vec::from_iter(step.outputs.iter().map(ToString::to_string)).join(" ")),
        ];
        table.write_record(row.map(|cell| inert(&cell.unwrap_or_default()))).map_err(|error| failed(&error))?;
    }
    table.into_inner().map_err(|error| failed(&error))
}

fn describe(Press { buttons, frames }: &Press) -> Option<String> {
    Some(match frames.as_ref().map(|frames| (frames.start, frames.end - 1)) {
        None => format!("hold {buttons}"),
        Some((first, last)) if first > last => return None,
        Some((0, 0)) => buttons.to_string(),
        Some((first, last)) if first == last => format!("{buttons} at {first}"),
        Some((first, last)) => format!("{buttons} at {first}..{last}"),
    })
}
