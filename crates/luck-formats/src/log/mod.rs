//! Logs: the numbers of a generator that has no model yet, so that nothing says how wide they are or in what base.
//!
//! The readers of recordings find the words. Their base is settled afterwards, for all of them at once.

mod fractions;
mod printed;

use std::sync::Arc;

pub use fractions::Fractions;
use luck_lang::{Diagnostic, Int, Interval, Location, Message, Setting, Source, Type, message};

use crate::notes::{NotedLines, excerpt};
use crate::spelling::untyped::{self, Word, may_be_number};
use crate::{Read, ReadOptions, Recording};

/// The most columns that one state may be split over.
const MAX_PARTS: usize = 16;

/// One way to read a log.
#[derive(Clone, Debug)]
pub struct Reading {
    /// `None` for one that was not seen.
    pub values: Vec<Option<Int>>,
    /// 2, 10 or 16.
    pub base: u32,
    /// The width of the values, if their spelling shows one.
    pub bits: Option<u32>,
    /// Sentences that say what had to be assumed.
    pub notes: Vec<String>,
}

/// Numbers in their order.
#[derive(Debug)]
pub struct Log {
    /// Each way to read them, the likeliest first. There is at least one.
    pub readings: Vec<Reading>,
    /// Sentences that say what was read and what was skipped.
    pub notes: Vec<Message>,
    first_column: Recording,
}

impl Log {
    /// The most values that are kept, which are the last.
    pub const VALUES: usize = 100_000;

    /// Reads a text in any form that a recording may have. `column` may name the parts of a state, as in `high,low`.
    pub fn read(text: &Arc<Source>, options: &ReadOptions, base: Option<u32>) -> Read<Self> {
        let column = options.column.as_deref();
        let (mut columns, mut notes) = match printed::bare(text, column) {
            Some((bare, note)) => (columns(&bare, &options.with_column(None))?, vec![Message::from(note)]),
            None => (columns(text, options)?, Vec::new()),
        };
        if column.is_none() {
            notes.extend(note_on_columns(&columns[0]));
        }
        for note in columns.iter().flat_map(|column| &column.notes) {
            let note = Message::from(note.as_str());
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        let words = || columns.iter().flat_map(|column| words(column).flatten());
        let bases = base.map_or_else(|| bases(words()), |base| vec![base]);
        let is_bare = words().any(|word| !word.is_marked);
        let mut readings = Vec::new();
        for (rank, &radix) in bases.iter().enumerate() {
            match columns.iter().map(|column| values(column, radix)).collect::<Read<Vec<_>>>() {
                Ok(parts) => {
                    let note = (base.is_none() && is_bare && radix != 10).then(|| note_on_base(radix, &columns[0]));
                    readings.extend(joined(parts, radix, Vec::from_iter(note))?);
                }
                Err(error) if rank == 0 => return Err(error),
                Err(_) => {}
            }
        }
        Ok(Self { readings, notes, first_column: columns.swap_remove(0) })
    }

    /// Where a value was written, counted from 0.
    pub fn location(&self, position: usize) -> Location {
        self.first_column.location(position)
    }
}

/// The column that is asked for, or else each of those that it lists.
fn columns(text: &Arc<Source>, options: &ReadOptions) -> Read<Vec<Recording>> {
    let error = match one_column(text, options) {
        Ok(only) => return Ok(vec![only]),
        Err(error) => error,
    };
    let Some(listed) = options.column.as_ref().filter(|listed| listed.contains([',', '+'])) else { return Err(error) };
    let (sheet, names) = listed.split_at(listed.rfind('!').map_or(0, |end| end + 1));
    let names: Vec<_> = names.split([',', '+']).map(|name| format!("{sheet}{name}")).collect();
    if names.len() > MAX_PARTS {
        let count = names.len();
        return Err(Diagnostic::new(message!(
            "{} lists {count} columns, and the limit is {MAX_PARTS}",
            Setting::Column
        )));
    }
    let parts =
        names.iter().map(|name| one_column(text, &options.with_column(Some(name)))).collect::<Read<Vec<_>>>()?;
    match parts.iter().position(|part| part.sights.len() != parts[0].sights.len()) {
        Some(odd) => Err(Diagnostic::new(format!("`{}` and `{}` differ in length", names[0], names[odd]))
            .help("the parts of a state need a value in every row")),
        None => Ok(parts),
    }
}

fn one_column(text: &Arc<Source>, options: &ReadOptions) -> Read<Recording> {
    let mut recording = Recording::read(text, &Type::Scalar(untyped::number()), options)?;
    // Over decimal numbers, a word such as `acc` or `C0` is a heading.
    let first = Word::new(recording.word(0));
    let is_heading = may_be_number(recording.word(0))
        && !first.is_marked
        && !first.is_in(10)
        && recording.sights.len() > 8
        && words(&recording).skip(1).flatten().all(|word| word.is_marked || word.is_in(10));
    if is_heading {
        let mut title = NotedLines::default();
        let place = recording.location(0);
        title.add(place.span);
        recording.notes.extend(title.notes(&place, NotedLines::TITLE));
        recording.keep_last(recording.sights.len() - 1);
    }
    if recording.sights.len() > Log::VALUES {
        recording.notes.push(format!("Only the last {} of {} values were used.", Log::VALUES, recording.sights.len()));
        recording.keep_last(Log::VALUES);
    }
    Ok(recording)
}

/// For a text whose first lines have as many values each, as a table does.
fn note_on_columns(list: &Recording) -> Option<Message> {
    let lines = Vec::from_iter((0..list.sights.len().min(40)).map(|at| list.location(at).line()));
    let rows = Vec::from_iter(lines.chunk_by(|a, b| a == b).map(<[_]>::len));
    let (_, rows) = rows.split_last().filter(|(_, rows)| rows.len() >= 4 && rows.iter().all(|&row| row == rows[0]))?;
    let width = rows[0];
    (width > 1).then(|| {
        message!(
            "Each line has {width} values, which were read as one list. If they are columns, pick one as in {}, or \
             join the parts of a state as in {}.",
            Setting::Column.with(2),
            Setting::Column.with("1,2")
        )
    })
}

/// The word of each value, or `None` for one that was not seen.
fn words(column: &Recording) -> impl Iterator<Item = Option<Word<'_>>> {
    (0..column.sights.len()).map(|at| column.word(at)).map(|word| may_be_number(word).then(|| Word::new(word)))
}

/// The bases in which all the words are numbers, the likeliest first.
fn bases<'a>(words: impl Iterator<Item = Word<'a>>) -> Vec<u32> {
    let bare: Vec<_> = words.filter(|word| !word.is_marked).collect();
    let are_in = |base| bare.iter().all(|word| word.is_in(base));
    let longest = bare.iter().map(|word| word.digits.len()).max().unwrap_or(0);
    let is_padded = bare.iter().any(|word| word.digits.len() > 1 && word.digits.starts_with('0'));
    match longest {
        0 => vec![16],
        4.. if are_in(2) => vec![2, 10, 16],
        _ if !are_in(10) => vec![16],
        _ if bare.iter().any(|word| word.digits.contains(',')) => vec![10],
        1 => vec![10],
        2 | 4 | 8 | 16 if is_padded && bare.iter().all(|word| word.digits.len() == longest) => vec![16, 10],
        _ => vec![10, 16],
    }
}

fn note_on_base(base: u32, column: &Recording) -> String {
    let lettered = words(column).position(|word| word.is_some_and(|word| !word.is_marked && !word.is_in(10)));
    match lettered.map(|at| column.location(at)) {
        _ if base == 2 => "The values were read as binary.".to_owned(),
        Some(place) => format!("The values were read as hex, as `{}` on line {} is.", place.text(), place.line()),
        None => "The values were read as hex.".to_owned(),
    }
}

/// The values of a column, and the width that all are padded to.
struct Part {
    values: Vec<Option<Int>>,
    bits: Option<u32>,
}

impl Part {
    fn width(&self) -> u32 {
        let range = self.values.iter().flatten().map(|&value| Interval::point(value)).reduce(Interval::hull);
        range.map_or(0, |range| range.width())
    }
}

fn values(column: &Recording, base: u32) -> Read<Part> {
    let value = |(at, word): (usize, Option<Word>)| {
        let refuse = |word: Word| {
            let is_number = word.is_marked || word.is_in(base);
            let fault = if is_number { "has more than 128 bits".to_owned() } else { format!("is not in base {base}") };
            column.location(at).error(format!("`{}` {fault}", excerpt(column.word(at))))
        };
        word.map(|word| word.value(base).ok_or_else(|| refuse(word))).transpose()
    };
    let mut lengths = words(column).flatten().map(|word| word.digits(base).count() as u32);
    let length = lengths.next().filter(|&first| base != 10 && first <= 128 && lengths.all(|length| length == first));
    let bits = length.map(|length| (length * base.ilog2()).min(128));
    let part = Part { values: words(column).enumerate().map(value).collect::<Read<_>>()?, bits };
    if part.width() > 128 {
        let name = &column.location(0).source.name;
        return Err(Diagnostic::new(format!("the values of {name} take more than 128 bits, with their signs")));
    }
    Ok(part)
}

/// The parts side by side, the first as the highest and then as the lowest. Each takes whole bytes.
fn joined(mut parts: Vec<Part>, base: u32, notes: Vec<String>) -> Read<Vec<Reading>> {
    if let [Part { values, bits }] = &mut parts[..] {
        return Ok(vec![Reading { values: std::mem::take(values), base, bits: *bits, notes }]);
    }
    let mut parts: Vec<_> =
        parts.into_iter().map(|part| (part.width().max(8).next_power_of_two(), part.values)).collect();
    let bits = parts.iter().map(|(width, _)| width).sum();
    if bits > 128 {
        return Err(Diagnostic::new(format!("the columns make a state of {bits} bits, and the limit is 128")));
    }
    let readings = ["highest", "lowest"].map(|first| {
        let row = |at: usize| {
            parts
                .iter()
                .try_fold(Int::ZERO, |high, (width, part)| Some(high << width | part[at]? & ((Int::ONE << width) - 1)))
        };
        let values = (0..parts[0].1.len()).map(row).collect();
        let note = format!("The columns were joined into {bits} bits, with the first as the {first}.");
        parts.reverse();
        Reading { values, base, bits: Some(bits), notes: notes.iter().cloned().chain([note]).collect() }
    });
    Ok(readings.into())
}
