//! What `run` prints.

use lucksmith::report::{Run, Value};

use super::page::{Column, PLAIN, QUIET};
use super::sheet::cell;
use super::{Answer, Page, Sheet, Status};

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

/// Outputs after a label: records as a table, and anything else as running text.
pub fn show_outputs(page: &mut Page, label: &str, outputs: &[Value]) {
    if let Some(Value::Record(_)) = outputs.first() {
        let (headings, rows) = columns(outputs);
        let columns = std::iter::once(Column::right(label.trim()).styled(QUIET))
            .chain(headings[1..].iter().map(|heading| Column::right(heading)));
        page.table(&columns.collect::<Vec<_>>(), &rows.collect::<Vec<_>>());
    } else {
        page.outputs((QUIET, label), outputs);
    }
}

impl Answer for Run {
    fn status(&self) -> Status {
        Status::of(&self.basis, true)
    }

    fn page(&self) -> Page {
        let mut page = Page::about(&self.basis);
        match &self.outputs[..] {
            [] => page.line(PLAIN, "Nothing was dealt."),
            outputs => show_outputs(&mut page, "", outputs),
        }
        page.blank();
        if !self.seed.is_empty() {
            let seeds: Vec<_> = self.seed.iter().map(|(name, value)| format!("{name}={value}")).collect();
            page.paragraph((QUIET, "Seed:    "), &seeds.join(" "));
        }
        page.footer(&self.basis)
    }

    fn sheet(&self) -> Sheet {
        let (headings, rows) = columns(&self.outputs);
        let sheet = self
            .seed
            .iter()
            .fold(Sheet::new(headings, rows), |sheet, (name, value)| sheet.fact(&format!("seed.{name}"), value));
        sheet.fact("sample_seed", cell(self.sample_seed)).close(&self.basis)
    }
}
