//! CSV: one table, with the facts about the whole answer as more columns of its first row.

use std::io::{self, Write};

use crate::report::wording::inert;
use crate::report::{Basis, Method};

#[derive(Debug)]
pub struct Sheet {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Sheet {
    pub fn new(headings: impl IntoIterator<Item = impl ToString>, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            headings: headings.into_iter().map(|heading| heading.to_string()).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    /// Adds a column with one value.
    pub fn fact(mut self, heading: &str, value: impl ToString) -> Self {
        if self.rows.is_empty() {
            self.rows.push(vec![String::new(); self.headings.len()]);
        }
        self.headings.push(heading.to_owned());
        self.rows[0].push(value.to_string());
        self
    }

    /// Adds how sure the answer is, and what it rests on.
    pub fn close(self, basis: &Basis) -> Self {
        self.basis_from(basis.method, &basis.over, &basis.notes, &basis.assumptions)
    }

    /// The same, from its parts.
    pub fn basis_from(self, method: Method, over: &str, notes: &[String], assumptions: &[String]) -> Self {
        self.fact("method", method.word())
            .fact("over", over)
            .fact("assumptions", assumptions.join(" "))
            .fact("notes", notes.join(" "))
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(Vec::new());
        for row in std::iter::once(&self.headings).chain(&self.rows) {
            table.write_record(
                (0..self.headings.len()).map(|column| inert(row.get(column).map_or("", String::as_str))),
            )?;
        }
        out.write_all(&table.into_inner().map_err(|error| error.into_error())?)
    }
}

/// A cell for a value that may be missing.
pub fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
