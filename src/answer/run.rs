//! What `run` shows.

use super::page::Column;
use super::page::Tone::{Plain, Quiet};
use super::sheet::cell;
use super::{Answer, Detail, Page, Sheet, Status};
use crate::report::wording::repeated;
use crate::report::{Run, Value};

/// The fewest repeats in a row that are folded. A shorter run is easier to read as it is.
const MIN_FOLDED_RUN: usize = 8;

/// The headings and the rows of the outputs: a column for the position, and one for each field.
fn columns(outputs: &[Value]) -> (Vec<&str>, impl Iterator<Item = Vec<String>>) {
    let fields = match outputs.first() {
        Some(Value::Record(fields)) => fields.keys().map(String::as_str).collect(),
        _ => vec!["output"],
    };
    let row = |(output, position): (&Value, usize)| {
        let cells = if let Value::Record(fields) = output { fields.values().collect() } else { vec![output] };
        std::iter::once(position.to_string()).chain(cells.into_iter().map(Value::to_string)).collect()
    };
    ([vec!["position"], fields].concat(), outputs.iter().zip(1..).map(row))
}

/// Outputs in words. Unless the page is full, a long run of one output is folded, and commas then keep the runs apart.
pub fn folded(page: &mut Page, outputs: &[Value]) -> Vec<String> {
    let written = Vec::from_iter(outputs.iter().map(|output| page.detail.narrowed(output).to_string()));
    let runs = Vec::from_iter(written.chunk_by(|a, b| a == b));
    if runs.iter().all(|run| run.len() < MIN_FOLDED_RUN) || page.shows_extra("the repeats that were folded") {
        return written;
    }
    let fold =
        |run: &[String]| if run.len() < MIN_FOLDED_RUN { run.to_vec() } else { vec![repeated(&run[0], run.len())] };
    let mut items = Vec::from_iter(runs.into_iter().flat_map(fold));
    for item in items.iter_mut().rev().skip(1) {
        item.push(',');
    }
    items
}

/// Outputs after a label: records as a table, and anything else as running text.
pub fn show_outputs(page: &mut Page, label: &str, outputs: &[Value]) {
    if let Some(Value::Record(_)) = outputs.first() {
        let outputs = Vec::from_iter(outputs.iter().map(|output| page.detail.narrowed(output)));
        let (headings, rows) = columns(&outputs);
        let columns = std::iter::once(Column::right(label.trim()).toned(Quiet))
            .chain(headings[1..].iter().map(|heading| Column::right(heading)));
        page.table(&columns.collect::<Vec<_>>(), &rows.collect::<Vec<_>>());
    } else {
        page.outputs((Quiet, label), outputs.iter().map(Value::to_string).collect());
    }
}

impl Answer for Run {
    fn status(&self) -> Status {
        Status::of(&self.basis, true)
    }

    fn page_with(&self, detail: &Detail) -> Page {
        let mut page = Page::about(&self.basis, detail);
        match &self.outputs[..] {
            [] => page.line(Plain, format!("The game gave no {}.", self.basis.noun.many)),
            records @ [Value::Record(_), ..] => show_outputs(&mut page, "", records),
            outputs => {
                let outputs = folded(&mut page, outputs);
                page.outputs((Quiet, ""), outputs);
            }
        }
        page.blank();
        if !self.seed.is_empty() {
            page.paragraph((Quiet, "Seed:    "), &self.basis.notation.seeds(&self.seed));
        }
        for (place, (name, value)) in self.state.iter().flatten().enumerate() {
            page.paragraph((Quiet, if place == 0 { "State:   " } else { "         " }), &format!("{name} = {value}"));
        }
        page.footer(&self.basis)
    }

    fn sheet(&self) -> Sheet {
        let (headings, rows) = columns(&self.outputs);
        let sheet = self
            .seed
            .iter()
            .fold(Sheet::new(headings, rows), |sheet, (name, value)| sheet.fact(&format!("seed.{name}"), value));
        let state = self.state.iter().flatten();
        let sheet = state.fold(sheet, |sheet, (name, value)| sheet.fact(&format!("state.{name}"), value));
        sheet.fact("sample_seed", cell(self.sample_seed)).close(&self.basis)
    }
}
