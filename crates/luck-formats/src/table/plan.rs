//! Picks the columns to read.

use luck_lang::{Diagnostic, Record, Scalar, Setting, Type, did_you_mean, message};
use rustc_hash::FxHashSet;

use crate::Read;
use crate::arrange::Role;
use crate::grid::{CellKind, Column};
use crate::notes::{excerpt, list};
use crate::spelling::amount::{self, Scale};
use crate::spelling::scan::is_one_of;
use crate::spelling::untyped::{self, is_log};

/// Words in a heading that mark a column of counts.
pub(super) const COUNTS: [&str; 13] = [
    "count",
    "counts",
    "n",
    "frequency",
    "freq",
    "times",
    "tally",
    "occurrences",
    "observed",
    "amount",
    "quantity",
    "qty",
    "anzahl",
];

/// The columns to read, and what they hold.
pub(crate) enum Plan {
    /// Outputs, from one column or from those that a list was wrapped over.
    Outputs(Vec<usize>),
    /// A record in each row: the number of each field, and its column.
    Fields(Vec<(usize, usize)>),
    /// A column of outputs, with one of counts, one of shares, or both.
    Tally(usize, Vec<(usize, Scale)>),
}

/// The columns of a table, or the keys of a list of objects.
pub(crate) struct Table<'a> {
    pub name: &'a str,
    pub output: &'a Type,
    pub columns: Vec<Column<'a>>,
    pub has_keys: bool,
    /// Whether only spaces set its cells apart, so that its headings may be the words of a title.
    pub is_spaced: bool,
}

/// The fields that some headings name, each with its column.
pub(super) fn fields(record: &Record, headings: &[&str]) -> Vec<(usize, usize)> {
    let column = |name: &str| {
        // The first column may be the position, under the name of a field.
        let order = || (1..headings.len()).chain(0..headings.len().min(1));
        let is_alike = |&at: &usize| headings[at].replace(' ', "_").eq_ignore_ascii_case(name);
        let is_other = |&at: &usize| record.fields.iter().any(|(field, _)| field == headings[at]);
        order().find(|&at| headings[at] == name).or_else(|| order().find(|at| is_alike(at) && !is_other(at)))
    };
    record.fields.iter().enumerate().filter_map(|(field, (name, _))| Some((field, column(name)?))).collect()
}

/// What the cells of a column or a row are, if they are amounts.
pub(super) fn scale(column: &Column) -> Option<Scale> {
    let numbers = column.numbers()?;
    let is_whole = column.cells.iter().all(|cell| amount::count(cell).is_some());
    let adds_up_to = |whole: f64| (numbers.iter().sum::<f64>() / whole - 1.0).abs() < 0.03;
    let is_percent = column.heading.contains('%') || column.is_called(&["percent", "percentage", "pct"]);
    // A spreadsheet shows 9.57%, and stores 0.0957.
    let is_unformatted = numbers.iter().all(|&number| number <= 1.0) && column.cells.iter().any(|cell| cell.len() > 5);
    if column.cells.iter().any(|cell| cell.ends_with('%')) {
        Some(Scale::Percent)
    } else if !is_whole && (adds_up_to(1.0) || is_percent && is_unformatted) {
        Some(Scale::Fraction)
    } else if is_percent || !is_whole && adds_up_to(100.0) {
        Some(Scale::Percent)
    } else if is_whole {
        Some(Scale::Count)
    } else {
        column.is_called(&["share", "fraction", "proportion"]).then_some(Scale::Fraction)
    }
}

impl<'a> Table<'a> {
    /// Gives the columns their headings. There may be more of those.
    pub fn name_columns(&mut self, headings: impl Iterator<Item = &'a str>) {
        for (at, heading) in headings.enumerate() {
            let empty = || Column { heading: "", kind: CellKind::Empty, cells: Vec::new(), is_full: false };
            self.columns.resize_with(self.columns.len().max(at + 1), empty);
            self.columns[at].heading = heading;
        }
    }

    /// Whether the outputs are the members of an enum.
    pub fn is_named(&self) -> bool {
        matches!(self.output.scalar(), Some(Scalar::Enum(_)))
    }

    /// Between spaces, `game` may be a word of a title, over counts or row numbers.
    pub fn names_games(&self, column: &Column) -> bool {
        let may_be_title = self.is_spaced && column.cells.windows(2).all(|pair| pair[0] != pair[1]);
        Role::of(column, false) == Some(Role::Game) && !may_be_title
    }

    pub fn columns_where(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| test(&self.columns[at])).collect()
    }

    /// As in ``2 (`Piece`)``.
    pub fn labels(&self, columns: impl IntoIterator<Item = usize>) -> String {
        list(columns.into_iter().map(|at| match excerpt(self.columns[at].heading) {
            heading if self.has_keys => format!("`{heading}`"),
            heading if heading.is_empty() => (at + 1).to_string(),
            heading => format!("{} (`{heading}`)", at + 1),
        }))
    }

    pub fn noun(&self) -> &str {
        if self.has_keys { "key" } else { "column" }
    }

    fn unclear(&self, what: &str, columns: &[usize]) -> Diagnostic {
        let noun = self.noun();
        let labels = self.labels(columns.iter().copied());
        let example = match self.columns[columns[0]].heading {
            word if !word.is_empty() && word.chars().all(char::is_alphanumeric) => word.to_owned(),
            _ => (columns[0] + 1).to_string(),
        };
        Diagnostic::new(format!("several {noun}s of {} may hold the {what}: {labels}", self.name))
            .help(message!("pick one, as in {}", Setting::Column.with(example)))
    }

    /// The column with a heading, a number or a spreadsheet's letters.
    pub fn find(&self, wanted: &str) -> Read<usize> {
        let wanted = wanted.trim();
        let mut called = self.columns_where(|column| column.heading == wanted);
        if called.is_empty() {
            called = self.columns_where(|column| column.heading.to_lowercase() == wanted.to_lowercase());
        }
        if called.len() > 1 {
            let error = Diagnostic::new(format!("columns {} have the same heading", self.labels(called)));
            return Err(error.help(message!("give {} the number of one", Setting::Column)));
        }
        called.pop().or(column_index(wanted).filter(|&at| at < self.columns.len())).ok_or_else(|| {
            let all = self.columns_where(|column| column.kind != CellKind::Empty || !column.heading.is_empty());
            Diagnostic::new(format!("{} has no {} `{wanted}`", self.name, self.noun()))
                .note(format!("it has {}", self.labels(all)))
                .or_help(did_you_mean(wanted, self.columns.iter().map(|column| column.heading)))
        })
    }

    /// The columns that may hold the outputs. Each preference applies if it leaves any.
    pub fn candidates(&self) -> Vec<usize> {
        let own_name = self.output.to_string();
        let is_called_so = |column: &Column| {
            is_one_of(column.heading, &["output", "outputs", &own_name])
                || is_log(self.output) && column.is_called(&untyped::HEADINGS) && column.is_varied()
        };
        // Bare hex is not read, but is no reason to take the column beside it.
        let is_hex = |column: &Column| {
            let is_hex = |cell: &&str| cell.len() <= 16 && cell.bytes().all(|byte| byte.is_ascii_hexdigit());
            let has_letters = column.numbers().is_none() && column.cells.iter().all(is_hex);
            !self.is_named() && column.is_full && has_letters && column.cells.iter().any(|cell| cell.len() > 1)
        };
        let preferences: [&dyn Fn(&Column) -> bool; 4] =
            [&|column| column.is_full, &is_called_so, &|column| column.kind != CellKind::Outputs, &|column| {
                !column.is_position()
            }];
        let is_candidate = |column: &Column| {
            let is_position = column.is_position() && (column.is_called_position() || column.counts_rows());
            let is_position = is_position || self.names_games(column);
            is_called_so(column) && column.is_full || !is_position && (column.kind.has_outputs() || is_hex(column))
        };
        preferences.iter().fold(self.columns_where(is_candidate), |all, is_preferred| {
            let preferred: Vec<_> = all.iter().copied().filter(|&at| is_preferred(&self.columns[at])).collect();
            if preferred.is_empty() { all } else { preferred }
        })
    }

    /// What to read, unless no column holds outputs.
    pub fn plan(&self, wanted: Option<&str>) -> Read<Option<Plan>> {
        let chosen = wanted.map(|wanted| self.find(wanted)).transpose()?;
        if let (Type::Record(record), None) = (self.output, chosen) {
            let fields = fields(record, &Vec::from_iter(self.columns.iter().map(|column| column.heading)));
            if !fields.is_empty() {
                return Ok(Some(Plan::Fields(fields)));
            }
        }
        if !is_log(self.output)
            && let Some(tally) = self.tally(chosen)?
        {
            return Ok(Some(tally));
        }
        match &chosen.map_or_else(|| self.candidates(), |chosen| vec![chosen])[..] {
            [] => Ok(None),
            several @ [_, _, ..] if !self.is_wrapped(several) => Err(self.unclear("outputs", several)),
            columns => Ok(Some(Plan::Outputs(columns.to_vec()))),
        }
    }

    /// Whether some columns, with no headings, are one list after the numbers of its lines.
    fn is_wrapped(&self, columns: &[usize]) -> bool {
        let numbers = self.columns[0].numbers().unwrap_or_default();
        let counts_outputs =
            numbers.len() > 1 && numbers.windows(2).all(|pair| pair[1] - pair[0] == columns.len() as f64);
        self.columns.iter().all(|column| column.heading.is_empty())
            && (counts_outputs || self.is_named() && columns.len() > 2 && !numbers.is_empty())
    }

    /// Whether a column's heading does not speak of counts, in a table that lists only some of the outputs.
    fn may_be_remarks(&self, column: usize, rows: usize) -> bool {
        let column = &self.columns[column];
        let kinds = self.output.ranges().map(|range| range.count().as_f64()).product::<f64>();
        let is_counted = column.heading.is_empty() || column.is_called(&["number", "total", "seen", "dealt", "value"]);
        self.is_named() && !self.is_spaced && !is_counted && (rows as f64) < 0.75 * kinds
    }

    /// Whether a column is headed as counts, or holds shares.
    fn is_plainly_amounts(&self, at: usize) -> bool {
        let column = &self.columns[at];
        column.is_called(&COUNTS) || scale(column).is_some_and(|scale| scale != Scale::Count)
    }

    /// The columns that may hold the amounts of the outputs in column `names`. With `has_repeats`, some are in it twice.
    fn possible_amounts(&self, names: usize, has_repeats: bool) -> Vec<usize> {
        // Counts may happen to go 1, 2, 3, but `n` may also head the numbers of the rows.
        let is_counted = |column: &Column| self.is_named() && column.is_called(&COUNTS) && column.heading.len() > 1;
        let mut amounts = self.columns_where(|column| {
            column.is_full && !column.is_called_position() && (!column.numbers_rows() || is_counted(column))
        });
        amounts.retain(|&at| at != names && (scale(&self.columns[at]).is_some() || self.is_plainly_amounts(at)));
        // Beside an output that repeats, or beside times, numbers may be those of the rows or the size of a stack.
        let is_timed = self.columns.iter().any(Column::is_called_time);
        amounts.retain(|&at| {
            let column = &self.columns[at];
            let is_numbering = has_repeats && column.rises(2);
            let is_stack = (has_repeats || is_timed) && column.is_all_ones();
            !is_numbering && !is_stack && !self.names_games(column)
        });
        amounts
    }

    /// A tally lists each output once, beside amounts. Unless a heading says so, only names are taken to be tallied.
    fn tally(&self, chosen: Option<usize>) -> Read<Option<Plan>> {
        let is_plain = |at: usize| self.is_plainly_amounts(at);
        let different =
            |column: &Column| FxHashSet::from_iter(column.cells.iter().map(|cell| cell.to_lowercase())).len();
        let lists = self.columns_where(|column| {
            let is_position = !self.is_named() && column.is_called_position();
            let is_amount = column.is_called(&COUNTS);
            column.kind == CellKind::Output && column.is_full && !is_position && !is_amount
        });
        let Some(&names) = lists.iter().find(|&&at| Some(at) == chosen && self.is_named()).or(lists.first()) else {
            return Ok(None);
        };
        let listed = different(&self.columns[names]);
        let rows = self.columns[names].cells.len();
        // A log of frames may have a variable called `count`.
        if listed * 4 < rows * 3 || self.columns[0].heading.eq_ignore_ascii_case("frame") && names > 0 {
            return Ok(None);
        }
        let mut amounts = self.possible_amounts(names, listed < rows);
        let is_numbered = self.columns.iter().any(|column| column.numbers_rows() || column.is_called_position());
        let is_alone = if self.is_named() { !is_numbered && lists.len() == 1 } else { self.candidates().is_empty() };
        match chosen.filter(|&at| at != names) {
            Some(at) if is_plain(at) || self.is_named() => amounts.retain(|&other| other == at),
            Some(_) => return Ok(None),
            None if amounts.iter().any(|&at| self.columns[at].is_called(&COUNTS)) => amounts.retain(|&at| is_plain(at)),
            None if listed < rows => return Ok(None),
            None if chosen.is_none() && is_alone => {}
            None => {
                amounts.retain(|&at| is_plain(at) && (self.is_named() || self.columns[at].kind != CellKind::Output))
            }
        }
        // A cell that is no number is refused in its place.
        let amounts = amounts.into_iter().map(|at| (at, scale(&self.columns[at]).unwrap_or(Scale::Count)));
        let (counts, mut shares): (Vec<_>, Vec<_>) = amounts.partition(|(_, scale)| *scale == Scale::Count);
        if shares.len() > 1 && !counts.is_empty() {
            shares.clear();
        }
        if let Some(several) = [&counts, &shares].into_iter().find(|columns| columns.len() > 1) {
            return Err(self.unclear("counts", &Vec::from_iter(several.iter().map(|(at, _)| *at))));
        }
        if let ([(at, _)], [], None) = (&counts[..], &shares[..], chosen)
            && !is_plain(*at)
            && (*at < names && self.columns[*at].rises(2) || self.may_be_remarks(*at, rows))
        {
            let error = format!("column {} of {} may hold counts, or something else", self.labels([*at]), self.name);
            let [tally, list] = [at + 1, names + 1].map(|column| Setting::Column.with(column));
            let help = message!("use {} for a tally, or {} for a list", tally, list);
            return Err(Diagnostic::new(error).help(help));
        }
        let amounts = [counts, shares].concat();
        Ok((!amounts.is_empty()).then_some(Plan::Tally(names, amounts)))
    }
}

/// The place of a column from 0, if it is named by its number or by a spreadsheet's letters.
pub fn column_index(name: &str) -> Option<usize> {
    let is_letters = name.len() <= 3 && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let letters = || name.bytes().fold(0, |number, letter| number * 26 + usize::from(letter & 31));
    name.parse().ok().or(is_letters.then(letters))?.checked_sub(1)
}
