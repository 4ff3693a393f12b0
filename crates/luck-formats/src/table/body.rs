//! Reads the rows of a table, one at a time.

use luck_lang::{Diagnostic, Location, Span, Type};

use super::plan::{Plan, Table};
use super::rows::Row;
use super::survey::{Column, Kind, is_numeric};
use crate::notes::{Lines, excerpt, list};
use crate::recording::Reader;
use crate::recording::layout::{self, is_one_of};
use crate::seen::Found;
use crate::tally::Tally;
use crate::{Read, Recording};

pub(crate) struct Body<'a> {
    table: &'a Table<'a>,
    plan: &'a Plan,
    /// The columns that outputs come from.
    columns: Vec<usize>,
    /// A column that has a number in every row that belongs to the table.
    position: Option<usize>,
    /// Whether that numbers the outputs, so that an empty cell is one that was not seen.
    is_numbered: bool,
    /// If it counts the rows, the number that the next should have.
    next_number: Option<u64>,
    reader: Reader<'a>,
    recording: Recording,
    tally: Tally,
    skipped: Lines,
    unseen: Lines,
    /// The numbered rows since the last output. They stand for outputs only if another follows.
    blanks: Vec<Span>,
}

/// Whether a cell labels a row that sums up the others.
pub(super) fn is_summary(cell: &str) -> bool {
    const LABELS: [&str; 9] = ["subtotal", "average", "avg", "mean", "median", "min", "max", "count", "n"];
    cell.starts_with(char::is_alphabetic) && (layout::is_total(cell) || is_one_of(cell.trim_end_matches(':'), &LABELS))
}

impl<'a> Body<'a> {
    /// `rows` is the number that the table was judged by.
    pub fn new(whole: &'a Location, table: &'a Table, plan: &'a Plan, rows: usize) -> Self {
        let columns = match plan {
            Plan::Outputs(columns) => columns.clone(),
            Plan::Fields(fields) => fields.iter().map(|&(_, column)| column).collect(),
            Plan::Tally(names, _) => vec![*names],
        };
        let is_position = |column: &Column| column.is_full && column.is_position();
        let position = table.those(is_position).into_iter().find(|at| !columns.contains(at));
        let is_numbered = position.map(|at| &table.columns[at]).is_some_and(|column| {
            let starts_low = column.numbers().is_some_and(|numbers| numbers[0] <= 2.0);
            starts_low && !column.is_called_time() && table.columns[columns[0]].cells.len() * 2 > rows
        });
        let (reader, recording, tally) = (Reader::new(whole, table.output), Recording::new(whole), Tally::new(whole));
        let (skipped, unseen, blanks) = Default::default();
        let counter =
            position.map(|at| &table.columns[at]).filter(|column| column.counts_rows() && !column.is_called_time());
        let next_number = counter.and_then(|column| column.cells[0].parse().ok());
        Self {
            table,
            plan,
            columns,
            position,
            is_numbered,
            next_number,
            reader,
            recording,
            tally,
            skipped,
            unseen,
            blanks,
        }
    }

    fn error(&self, span: Span, message: &str) -> Diagnostic {
        self.reader.whole.source.at(span).error(message)
    }

    pub fn read(&mut self, row: &Row) -> Read<()> {
        if let Plan::Tally(names, amounts) = self.plan {
            let amounts = amounts.iter().map(|&(column, scale)| (row.cell(column), scale));
            let amounts: Vec<_> = amounts.filter(|(cell, _)| cell.start < cell.end).collect();
            let (name, is_output) = (row.cell(*names), Kind::of(&mut self.reader, row.cell(*names)) == Kind::Output);
            let is_total = row.cells.iter().any(|&cell| layout::is_total(self.reader.text(cell)));
            if is_total && !is_output {
                return self.tally.add_total(&amounts);
            }
            let is_remark = amounts.is_empty() && layout::is_title(self.reader.text(name), self.table.output);
            if !is_output && (is_remark || is_summary(self.reader.text(name))) {
                self.skipped.add(row.line);
                return Ok(());
            }
            return self.tally.add(&mut self.reader, name, &amounts);
        }
        let position = self.position.map(|column| self.reader.text(row.cell(column)));
        let is_placed = position.is_some_and(is_numeric);
        if let Some((number, next)) = position.and_then(|cell| cell.parse::<u64>().ok()).zip(self.next_number) {
            self.next_number = number.checked_add(1).filter(|_| number == next);
            self.recording.broken = (number != next).then(|| self.reader.whole.source.at(row.line).line());
        }
        let is_record = self.table.has_keys && matches!(self.plan, Plan::Fields(_));
        if !is_record && self.columns.iter().all(|&column| self.reader.text(row.cell(column)).is_empty()) {
            return self.read_blank(row, is_placed);
        }
        let is_labelled = position.is_some_and(|cell| {
            let is_number =
                cell.contains(char::is_numeric) || is_one_of(cell, &["nan", "inf", "infinity", "n/a", "na"]);
            cell.starts_with(char::is_alphabetic) && (!is_number || is_summary(cell))
        });
        let has_summary = |body: &Self| row.cells.iter().any(|&cell| is_summary(body.reader.text(cell)));
        // A sum of numbers would pass for an output.
        let may_be_sum = !is_placed && !self.table.is_named() && self.table.output.scalar().is_some();
        if !self.table.has_keys && (is_labelled || may_be_sum && has_summary(self)) {
            self.skipped.add(row.line);
            return Ok(());
        }
        for line in std::mem::take(&mut self.blanks) {
            let sight = self.reader.unseen();
            self.recording.push(&self.reader, sight, line)?;
            self.unseen.add(line);
        }
        let before = self.recording.sights.len();
        self.read_outputs(row).or_else(|error| {
            let is_heading = |&at: &usize| self.reader.text(row.cell(at)) == self.table.columns[at].heading;
            if self.table.has_keys || is_placed || !has_summary(self) && !self.columns.iter().all(is_heading) {
                return Err(error);
            }
            self.recording.truncate(before);
            self.skipped.add(row.line);
            Ok(())
        })
    }

    fn read_blank(&mut self, row: &Row, is_placed: bool) -> Read<()> {
        let first = self.reader.text(row.cell(0));
        let is_uncut = row.cells.len() == 1 && is_numeric(first) && layout::words(first).nth(1).is_some();
        if !self.table.has_keys
            && (is_uncut
                || row.cells.len() == 1 && !is_placed && Kind::of(&mut self.reader, row.cell(0)) == Kind::Output)
        {
            return Err(self.error(row.line, "this row is not cut into cells as those above it are"));
        }
        if is_placed && self.is_numbered && self.blanks.len() < Recording::OUTPUTS {
            self.blanks.push(row.line);
        } else {
            self.skipped.add(row.line);
        }
        Ok(())
    }

    fn read_outputs(&mut self, row: &Row) -> Read<()> {
        let has_keys = self.table.has_keys;
        let is_null = move |reader: &Reader, cell: Span| has_keys && reader.text(cell) == "null";
        if let (Plan::Fields(fields), Type::Record(record)) = (self.plan, self.table.output) {
            let cells = fields.iter().map(|&(field, column)| (field, row.cell(column)));
            let cells: Vec<_> = cells.filter(|&(_, cell)| !is_null(&self.reader, cell)).collect();
            let sight = self.reader.row(record, cells.into_iter())?;
            return self.recording.push(&self.reader, sight, row.line);
        }
        for &column in &self.columns {
            let cell = row.cell(column);
            if is_null(&self.reader, cell) {
                let sight = self.reader.unseen();
                self.recording.push(&self.reader, sight, cell)?;
                continue;
            }
            match self.recording.extend(&mut self.reader, cell)? {
                0 if cell.start < cell.end => {
                    return Err(self.error(cell, "this cell holds no output").help("one that was not seen is `?`"));
                }
                2.. if self.table.columns[column].kind != Kind::Outputs => {
                    let error = self.error(cell, "this cell reads as several outputs, in a column of single ones");
                    return Err(
                        error.or_help((!self.table.is_named()).then(|| "write a number in plain digits".into()))
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What was read, with `titles` as the first of its notes.
    pub fn finish(mut self, titles: Vec<String>) -> Read<Found> {
        let (table, whole) = (self.table, self.reader.whole);
        let (noun, name) = (if table.has_keys { "Key" } else { "Column" }, table.name);
        let what = match (self.plan, &self.columns[..]) {
            (Plan::Tally(names, amounts), _) => {
                let labels = table.labels(std::iter::once(*names).chain(amounts.iter().map(|&(column, _)| column)));
                format!("{noun}s {labels} of {name} were read as a tally.")
            }
            (_, &[at]) if !table.has_keys && !table.columns[at].heading.is_empty() => {
                format!("Column {}, `{}`, of {name} was read.", at + 1, excerpt(table.columns[at].heading))
            }
            (_, &[at]) => format!("{noun} {} of {name} was read.", table.labels([at])),
            (_, columns) => format!("{noun}s {} of {name} were read.", table.labels(columns.iter().copied())),
        };
        let mut notes = [vec![what], titles].concat();
        if let (Plan::Fields(fields), Type::Record(record)) = (self.plan, table.output) {
            let missing =
                record.fields.iter().enumerate().filter(|(at, _)| fields.iter().all(|(field, _)| field != at));
            let missing = list(missing.map(|(_, (name, _))| format!("`{name}`")));
            let note = || format!("No {} is called {missing}, so that was not seen.", table.noun());
            notes.extend((!missing.is_empty()).then(note));
        }
        notes.extend(
            self.recording.broken.map(|line| {
                format!("The numbers of the rows break step on line {line}, where outputs may be missing.")
            }),
        );
        self.blanks.iter().for_each(|&line| self.skipped.add(line));
        notes.extend(self.unseen.notes(whole, "taken for an output that was not seen"));
        notes.extend(self.skipped.notes(whole, "skipped, having no output"));
        let mut found = match self.plan {
            Plan::Tally(..) => Found::Tally(self.tally),
            _ => Found::Order(self.recording.unless_empty()?),
        };
        *found.notes() = notes;
        Ok(found)
    }
}
