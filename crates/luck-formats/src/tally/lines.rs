//! Tallies in running text: `I: 61`, `I=61, T=3`, `61 x I`, `L 9,57%` or `I 61 (10.8%)`.

use luck_lang::{Diagnostic, Location, Scalar, Span, Type, message};

use super::{Tally, named};
use crate::Read;
use crate::notes::NotedLines;
use crate::recording::Reader;
use crate::spelling::amount::Scale;
use crate::spelling::layout::{self, MAX_TITLE_LINES};
use crate::spelling::scan::{self, is_in_word, span_of};
use crate::spelling::thousands;

/// What joins a name to its number.
#[derive(Clone, Copy, PartialEq)]
enum Connector {
    /// Space, or what separates the cells of a table.
    Gap,
    Colon,
    /// Any sign that only a tally has.
    Sign,
    /// The star of a run, which a tally may have too.
    Star,
}

struct WrittenEntry<'a> {
    name: &'a str,
    connector: Connector,
    numbers: Vec<&'a str>,
}

impl WrittenEntry<'_> {
    fn is_total(&self) -> bool {
        layout::is_total(self.name) || self.name.eq_ignore_ascii_case("n")
    }
}

/// What is left of a line.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn skip(&mut self, marks: &str) -> &'a str {
        let rest = self.0.trim_start_matches(|next: char| next.is_whitespace() || marks.contains(next));
        self.take(self.0.len() - rest.len())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    fn eat(&mut self, signs: &[&str]) -> bool {
        let Some(sign) = signs.iter().find(|sign| self.0.starts_with(**sign)) else { return false };
        self.take(sign.len());
        true
    }

    /// A word, a record, or the words of `Total pieces`.
    fn name(&mut self) -> Option<&'a str> {
        let text = self.0;
        let word = text.strip_prefix('-').unwrap_or(text);
        let mut length = text.len() - word.trim_start_matches(is_in_word).len();
        if text.starts_with(['{', '[']) {
            length = text.find(if text.starts_with('{') { '}' } else { ']' })? + 1;
        } else if layout::is_total(&text[..length]) || text[..length].eq_ignore_ascii_case("grand") {
            let rest = text.trim_start_matches(|next: char| next.is_alphabetic() || next == ' ');
            length = text[..text.len() - rest.len()].trim_end().len();
        }
        (length > 0).then(|| self.take(length))
    }

    /// Digits, with their points and commas and any `%`. In `3=10,4=12` and `2C=1,3C=1` a comma ends the number.
    fn number(&mut self) -> Option<&'a str> {
        let text = self.0;
        let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
        let mut end = digits(0);
        if end == 0 {
            return None;
        }
        end = thousands::leading(text, false).map_or(end, str::len);
        while text[end..].starts_with(['.', ',', '\'']) && digits(end + 1) > end + 1 {
            let after = &text[digits(end + 1)..];
            let after_name = text[end + 1..].trim_start_matches(is_in_word);
            let is_name = after.trim_start().starts_with(['x', '×']) || after_name.trim_start().starts_with(['=', ':']);
            if is_name && text[end..].starts_with(',') {
                break;
            }
            end = digits(end + 1);
        }
        Some(self.take(text[end..].trim_start().strip_prefix('%').map_or(end, |rest| text.len() - rest.len())))
    }

    /// `61 x I`, or `9.57% L`. `0x10` is a number.
    fn number_first(&mut self) -> Option<WrittenEntry<'a>> {
        let number = self.number().filter(|&number| number != "0" || !self.0.starts_with('x'))?;
        self.skip("");
        let is_starred = self.0.starts_with('*');
        if !self.eat(&["x", "X ", "×", "*"]) && !number.ends_with('%') {
            return None;
        }
        self.skip("");
        // `5 * 3` is a run of three fives.
        let name = self.name().filter(|name| !is_starred || !name.bytes().all(|byte| byte.is_ascii_digit()))?;
        Some(WrittenEntry { name, connector: Connector::Sign, numbers: vec![number] })
    }

    fn name_first(&mut self) -> Option<WrittenEntry<'a>> {
        let name = self.name()?;
        let is_numeric = !name.starts_with(char::is_alphabetic);
        let is_cell = self.skip("\"',;|").contains([',', ';', '|', '\t']);
        let mut connector = if self.eat(&[":"]) {
            Connector::Colon
        } else if self.eat(&["=>", "=", "→"])
            || !is_numeric && !is_cell && self.eat(&["->", "-", "–", "—", "x", "×", "("])
        {
            Connector::Sign
        } else if self.eat(&["*"]) {
            Connector::Star
        } else {
            Connector::Gap
        };
        self.skip("\"");
        let mut numbers = vec![self.number()?];
        let mut ahead = *self;
        let is_bracketed = ahead.skip("(,;").contains('(');
        if let Some(second) = ahead.number().filter(|second| is_bracketed || second.ends_with('%')) {
            numbers.push(second);
            *self = ahead;
        }
        self.skip(")");
        self.eat(&["times", "time"]);
        if !is_cell && numbers.iter().any(|number| number.ends_with('%')) {
            connector = Connector::Sign;
        }
        Some(WrittenEntry { name, connector, numbers })
    }
}

/// The entries of a line, if it holds nothing else.
fn entries(line: &str) -> Option<Vec<WrittenEntry<'_>>> {
    let mut cursor = Cursor(line);
    let mut entries = Vec::new();
    cursor.eat(&["- ", "* ", "• "]);
    loop {
        cursor.skip("\"',;|.`");
        if cursor.0.is_empty() {
            return Some(entries);
        }
        let mut other = cursor;
        entries.push(cursor.number_first().or_else(|| other.name_first().inspect(|_| cursor = other))?);
        if entries.len() > super::MAX_TALLY_CELLS {
            return None;
        }
    }
}

fn is_output(reader: &mut Reader, text: &str) -> bool {
    named(reader, span_of(text, &reader.whole.source.text)).is_ok()
}

/// Whether a text is such a tally. A lone name and number on each line are left to be read as a table.
pub(crate) fn is_tally(whole: &Location, output: &Type) -> Read<bool> {
    let mut reader = Reader::quiet(whole, output);
    let mut lines = scan::lines(scan::opening(whole.text()));
    for (line, _) in lines.by_ref().zip(0..MAX_TITLE_LINES) {
        let found = entries(line);
        let Some(first) = found.as_ref().filter(|all| all.iter().any(|entry| is_output(&mut reader, entry.name)))
        else {
            if found.is_none() && !layout::is_title(line, output) {
                break;
            }
            continue;
        };
        let rest: Vec<_> = lines.map(entries).collect();
        let is_named = matches!(output.scalar(), Some(Scalar::Enum(_)));
        return match first[0].connector {
            _ if matches!(rest.first(), Some(None)) && layout::is_title(line, output) => Ok(false),
            Connector::Star => Ok(false),
            Connector::Gap => {
                Ok(is_named && first.iter().filter(|entry| is_output(&mut reader, entry.name)).count() > 1)
            }
            Connector::Colon if !is_named && output.scalar().is_some() => {
                let all = rest.iter().map(Option::as_ref).collect::<Option<Vec<_>>>();
                let all = all.map(|rest| Vec::from_iter(first.iter().chain(rest.into_iter().flatten())));
                all.map_or(Ok(false), |all| counts_numbers(&mut reader, &all))
            }
            _ => Ok(true),
        };
    }
    Ok(false)
}

/// Whether `1: 5` and the like are a tally of numbers, and not numbered lines or times of day.
fn counts_numbers(reader: &mut Reader, entries: &[&WrittenEntry]) -> Read<bool> {
    let (whole, Some(scalar)) = (reader.whole, reader.output.scalar()) else { return Ok(false) };
    let span = |text: &str| span_of(text, &whole.source.text);
    let is_time = |entry: &&WrittenEntry| span(entry.numbers[0]).start == span(entry.name).end + 1;
    let names = entries.iter().filter(|entry| !entry.is_total()).map(|entry| named(reader, span(entry.name)).ok());
    let Some(names) = names.collect::<Option<Vec<_>>>().filter(|_| !entries.iter().any(is_time)) else {
        return Ok(false);
    };
    let may_be_lines =
        names.is_sorted_by(|one, next| one < next) && entries.iter().all(|entry| is_output(reader, entry.numbers[0]));
    if may_be_lines && scalar.range().count().as_f64() <= 2.0 * names.len() as f64 {
        let error = whole.source.at(span(entries[0].name)).error("this may be a tally, or numbered lines");
        return Err(error.help("write a tally as `1=5`, and number a line as `1. 5`"));
    }
    Ok(!may_be_lines)
}

/// Reads a tally. A line that is spelt like the entries right below it is no title, but has a slip.
pub(crate) fn read(whole: &Location, output: &Type) -> Read<Tally> {
    let mut reader = Reader::new(whole, output);
    let mut tally = Tally::new(whole);
    let mut titles = NotedLines::default();
    let span = |text| span_of(text, &whole.source.text);
    let mut lines = scan::lines(whole.text()).map(|line| (line, entries(line))).peekable();
    while let Some((line, found)) = lines.next() {
        if tally.entries.is_empty()
            && titles.count < MAX_TITLE_LINES
            && let Some((next, below)) = lines.peek()
        {
            let is_entry = |entry: &WrittenEntry| {
                let is_near = reader.text(Span::new(span(line).end, span(next).start)).matches('\n').count() == 1;
                let is_alike = below.iter().flatten().any(|other| other.connector == entry.connector);
                entry.is_total() || is_near && is_alike || is_output(&mut reader, entry.name)
            };
            if !found.iter().flatten().any(is_entry) && layout::is_title(line, output) {
                titles.add(span(line));
                continue;
            }
        }
        let error = || whole.source.at(span(line)).error("expected an output and its count, as in `A=3`");
        for entry in found.ok_or_else(error)? {
            let amounts: Vec<_> = entry.numbers.iter().map(|number| (span(number), Scale::Count)).collect();
            if entry.is_total() && !is_output(&mut reader, entry.name) {
                tally.add_total(&amounts)?;
            } else {
                tally.add(&mut reader, span(entry.name), &amounts)?;
            }
        }
    }
    if tally.entries.is_empty() {
        return Err(
            Diagnostic::new(message!("{} holds no counts", whole.source.mention())).help("write them as in `A=3,B=9`")
        );
    }
    tally.notes = titles.notes(whole, NotedLines::TITLE);
    Ok(tally)
}
