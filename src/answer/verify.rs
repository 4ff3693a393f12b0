//! What `verify` shows.

use indexmap::IndexMap;

use super::page::Column;
use super::page::Tone::{Bad, Good, Mark, Quiet, Strong};
use super::sheet::cell;
use super::{Answer, Detail, Page, Sheet, Status, shares};
use crate::report::wording::{counted, grouped};
use crate::report::{Call, Counterexample, FailureKind, Instruction, Quantity, Value, Variant, Verify};

/// The most instructions from each end of a call that are printed.
const ENDS: u64 = 24;

impl Answer for Verify {
    fn status(&self) -> Status {
        Status::of(&self.basis, self.equal == Some(true))
    }

    fn page_with(&self, detail: &Detail) -> Page {
        let mut page = Page::about(&self.basis, detail);
        let cases = counted(self.cases, "case");
        let all = if self.cases == 1 { "the one case".to_owned() } else { format!("all {cases}") };
        let (tone, verdict) = match (self.equal, &self.matches_variant) {
            (Some(true), _) if self.complete => {
                (Good, format!("Equal. The code does what `{}` does in {all}.", self.event))
            }
            (Some(true), _) => (Strong, format!("No difference in {cases}, but that is no proof: see the notes.")),
            (Some(false), Some(name)) if name == Variant::NONE => {
                (Bad, "Not equal. The code is the model with no variant.".into())
            }
            (Some(false), Some(name)) => (Bad, format!("Not equal. The code is the variant `{name}`.")),
            (Some(false), None) => (Bad, "Not equal.".to_owned()),
            (None, _) => (Strong, format!("Unfinished, with no difference in {cases}.")),
        };
        page.line(tone, &verdict);
        page.blank();
        if let Some(example) = &self.counterexample {
            counterexample(&mut page, example);
        }
        if !self.frequencies.is_empty() {
            shares::table(&mut page, "The code gives", &self.frequencies, &self.basis);
        }
        page.close(&self.basis)
    }

    fn sheet(&self) -> Sheet {
        let row = |(output, share): (&String, &Quantity)| {
            vec![output.clone(), share.value.to_string(), cell(share.exact.as_ref()), cell(share.low), cell(share.high)]
        };
        let example = self.counterexample.as_ref();
        Sheet::new(["output", "share", "exact", "low", "high"], self.frequencies.iter().map(row))
            .fact("equal", cell(self.equal))
            .fact("complete", self.complete)
            .fact("cases", self.cases)
            .fact("matches_variant", cell(self.matches_variant.as_ref()))
            .fact("counterexample", cell(example.map(case)))
            .fact("counterexample.model", cell(example.and_then(|example| example.model.as_ref()).map(call)))
            .fact("counterexample.code", cell(example.map(ending)))
            .close(&self.basis)
    }
}

fn settings(values: &IndexMap<String, Value>) -> impl Iterator<Item = String> {
    values.iter().map(|(name, value)| format!("{name} = {}", with_hex(value)))
}

/// A number is also given as the instructions show it.
fn with_hex(value: &Value) -> String {
    match value {
        Value::Integer(number) if let Some(number @ 10..) = number.to_i128() => format!("{number} (0x{number:02X})"),
        _ => value.to_string(),
    }
}

fn case(example: &Counterexample) -> String {
    let draws = example.draws.chunk_by(|a, b| a.name == b.name).map(|run| {
        let values: Vec<_> = run.iter().map(|draw| with_hex(&draw.value)).collect();
        format!("{}() = {}", run[0].name, values.join(" then "))
    });
    let unbound = example.unbound.iter().map(|(place, bits)| format!("{bits} set in {place}"));
    let parts: Vec<_> = [&example.params, &example.state, &example.arguments]
        .into_iter()
        .flat_map(settings)
        .chain(draws)
        .chain(unbound)
        .collect();
    if parts.is_empty() { "every call".to_owned() } else { parts.join(", ") }
}

fn call(Call { outputs, state, .. }: &Call) -> String {
    let outputs = Vec::from_iter(outputs.iter().map(Value::to_string)).join(" ");
    let state = Vec::from_iter(settings(state)).join(", ");
    match (outputs.is_empty(), state.is_empty()) {
        (true, true) => "gives nothing".to_owned(),
        (true, false) => format!("leaves {state}"),
        (false, true) => format!("gives {outputs}"),
        (false, false) => format!("gives {outputs}, and leaves {state}"),
    }
}

fn ending(example: &Counterexample) -> String {
    example.failure.as_ref().map_or_else(|| cell(example.code.as_ref().map(call)), |failure| failure.text.clone())
}

fn counterexample(page: &mut Page, example: &Counterexample) {
    page.paragraph((Quiet, if example.smallest { "First:   " } else { "Case:    " }), &case(example));
    if let Some(model) = &example.model {
        page.paragraph((Quiet, "Model:   "), &call(model));
    }
    page.paragraph((Quiet, "Code:    "), &ending(example));
    if !example.unbound.is_empty() {
        let text = "They agree while those bits are 0, and nothing is bound to them. `bind` them, or say what a register \
                    holds with a line such as `register b = 0;`. If it is the flags after a `call`, let that subroutine run.";
        page.paragraph((Quiet, "Unbound: "), text);
    }
    page.blank();

    let last = example.trace.last().map_or(0, |last| last.step);
    // The end of a loop that never ends says nothing that its first laps do not.
    let is_endless = example
        .failure
        .as_ref()
        .is_some_and(|failure| matches!(failure.kind, FailureKind::NeverReturns | FailureKind::TooLong));
    let [head, tail] = if is_endless { [ENDS * 2 / 3, ENDS / 4] } else { [ENDS; 2] };
    let mut rows = Vec::new();
    for Instruction { step, address, bytes, text, effect, .. } in &example.trace {
        if *step <= head || step + tail > last || last <= head + tail + 1 {
            rows.push(vec![address.trim_start_matches("0x").to_owned(), bytes.clone(), text.clone(), effect.clone()]);
        } else if *step == head + 1 {
            rows.push(vec![
                "...".into(),
                String::new(),
                format!("{} more", grouped(last - head - tail)),
                String::new(),
            ]);
        }
    }
    let [address, bytes, text, effect] = ["At", "Bytes", "Instruction", "Changes"].map(Column::left);
    page.table(&[address, bytes.toned(Quiet), text, effect.toned(Mark)], &rows);
    page.blank();
}
