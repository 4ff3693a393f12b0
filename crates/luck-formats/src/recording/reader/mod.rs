//! Reads one sight at a time, guided by the type of the outputs.

mod float;
mod value;

use std::sync::Arc;

use luck_lang::{Diagnostic, Enum, Int, Location, Message, Record, Scalar, Sight, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use value::{Choices, anything};

use crate::Read;
use crate::spelling::names::Names;
use crate::spelling::scan::{is_in_word, opening};
use crate::spelling::{amount, decimal, thousands};

/// The most single values whose sights are kept to be shared.
const MAX_INTERNED_VALUES: usize = 1 << 16;

/// A cursor in a text, which reads outputs of one type.
pub(crate) struct Reader<'a> {
    pub whole: &'a Location,
    pub output: &'a Type,
    at: usize,
    end: usize,
    /// The end of a word that is being read a letter at a time.
    letters_end: usize,
    names: FxHashMap<*const Enum, Names>,
    /// Equal sights share their memory.
    singles: FxHashMap<Int, Sight>,
    others: FxHashSet<Sight>,
    /// The ranges in all the sights that were made.
    pub ranges: usize,
    /// An error will not be shown, so no time goes on its advice.
    is_quiet: bool,
    /// In a pattern, a dot between outputs is a wildcard.
    has_wildcards: bool,
    /// Whether a comma within a number stands between its thousands.
    pub has_thousands: bool,
    /// Whether floats are written as `0,25`.
    has_decimal_commas: bool,
}

impl<'a> Reader<'a> {
    pub fn new(whole: &'a Location, output: &'a Type) -> Self {
        Self {
            whole,
            output,
            at: whole.span.start,
            end: whole.span.end,
            letters_end: 0,
            names: FxHashMap::default(),
            singles: FxHashMap::default(),
            others: FxHashSet::default(),
            ranges: 0,
            is_quiet: false,
            has_wildcards: false,
            has_thousands: false,
            has_decimal_commas: output.has_floats() && decimal::uses_comma(opening(whole.text())),
        }
    }

    /// One that only tries whether text reads.
    pub fn quiet(whole: &'a Location, output: &'a Type) -> Self {
        Self { is_quiet: true, ..Self::new(whole, output) }
    }

    pub fn of_pattern(whole: &'a Location, output: &'a Type) -> Self {
        Self { has_wildcards: true, ..Self::new(whole, output) }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn skip_to(&mut self, at: usize) {
        self.at = at;
    }

    /// Reads only this part of the text from now on.
    pub fn focus(&mut self, span: Span) {
        self.at = span.start;
        self.end = span.end;
        self.letters_end = 0;
    }

    /// The same for a cell, which may be one number with commas in it.
    pub fn focus_cell(&mut self, cell: Span) {
        self.focus(cell);
        self.has_thousands = thousands::uses_commas(self.text(cell), self.output);
        self.has_decimal_commas = self.has_thousands && self.output.has_floats();
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.whole.source.text[span.start..span.end]
    }

    /// Moves to the next sight, if there is one.
    pub fn has_more(&mut self) -> bool {
        self.skip_separators();
        self.at < self.end
    }

    pub fn sight(&mut self) -> Read<(Sight, Span)> {
        let start = self.at;
        self.skip_separators();
        let sight = match self.output {
            _ if self.is_at_empty_row() => {
                self.at += 2;
                self.unseen()
            }
            Type::Scalar(scalar) if !matches!(scalar, Scalar::Float(_)) && !self.rest().starts_with(['?', '[']) => {
                let value = self.range(scalar, false)?.lo;
                self.singles.get(&value).cloned().unwrap_or_else(|| {
                    let sight = Sight::exactly(&[value]);
                    if self.singles.len() < MAX_INTERNED_VALUES {
                        self.singles.insert(value, sight.clone());
                    }
                    self.ranges += 1;
                    sight
                })
            }
            output => {
                let choices = self.value(output, false)?;
                self.intern(&choices)
            }
        };
        Ok((sight, Span::new(start, self.at)))
    }

    /// The `* 76` that may follow the sight that has just been read.
    pub fn run_length(&mut self, sight: Span) -> Read<Option<usize>> {
        let Some(after) = self.rest().trim_start_matches(' ').strip_prefix('*') else { return Ok(None) };
        let after = after.trim_start_matches(' ');
        let digits = after.len() - after.trim_start_matches(|letter: char| letter.is_ascii_digit()).len();
        let count = thousands::leading(after, self.has_thousands).unwrap_or(&after[..digits]);
        self.at = self.end - after.len() + count.len();
        if self.whole.source.text[..sight.start].ends_with(char::is_alphabetic) {
            let error = self.error(sight.start, "this may repeat one output, or all those that run together");
            return Err(error.help("put a space before the one that is repeated"));
        }
        match amount::count(count).filter(|_| !self.rest().starts_with(|next| is_in_word(next) || next == '.')) {
            Some(count) => Ok(Some(count.try_into().unwrap_or(usize::MAX))),
            None => Err(self.error(sight.start, "expected the length of a run, as in `Miss * 76`")),
        }
    }

    /// An output that was not seen.
    pub fn unseen(&mut self) -> Sight {
        self.intern(&anything(self.output))
    }

    /// A record from cells, each after the number of its field.
    pub fn row(&mut self, record: &Record, cells: impl Iterator<Item = (usize, Span)>) -> Read<Sight> {
        let mut choices = anything(self.output);
        for (field, cell) in cells {
            self.focus_cell(cell);
            if self.has_more() {
                choices = self.field(&choices, record, field)?;
            }
            if self.has_more() {
                return Err(self.expected("the end of the cell"));
            }
            self.check_choices(&choices, cell.start)?;
        }
        Ok(self.intern(&choices))
    }

    fn intern(&mut self, choices: &Choices) -> Sight {
        let sight = Sight::new(choices.iter().map(|columns| columns.concat()).collect());
        self.others.get(&sight).cloned().unwrap_or_else(|| {
            self.ranges += sight.choices().iter().map(Vec::len).sum::<usize>();
            self.others.insert(sight.clone());
            sight
        })
    }

    pub fn rest(&self) -> &'a str {
        &self.whole.source.text[self.at..self.end]
    }

    fn names(&mut self, members: &Arc<Enum>) -> &Names {
        self.names.entry(Arc::as_ptr(members)).or_insert_with(|| Names::of(members))
    }

    /// A table of one column writes an empty cell as a line of two quotes.
    fn is_at_empty_row(&self) -> bool {
        let is_whole_line = self.rest().starts_with("\"\"\n") || self.rest() == "\"\"";
        is_whole_line && self.whole.source.text[..self.at].ends_with('\n')
    }

    pub fn skip_separators(&mut self) {
        let has_numbers = !matches!(self.output, Type::Scalar(Scalar::Enum(_)));
        while let Some(next) = self.rest().chars().next() {
            self.at += match next {
                _ if next.is_ascii_alphanumeric() => return,
                _ if next == '#' || self.rest().starts_with("//") => {
                    self.rest().find('\n').unwrap_or(self.rest().len())
                }
                _ if self.rest().starts_with("->") => 2,
                '"' if self.is_at_empty_row() => return,
                '-' | '–' if !has_numbers => next.len_utf8(),
                ',' | ';' | '`' | '"' | '\'' | '“' | '”' | '‘' | '’' | '→' | '\u{200B}' | '\u{FEFF}' => {
                    next.len_utf8()
                }
                _ if next.is_whitespace() => next.len_utf8(),
                _ => return,
            };
        }
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.skip_separators();
        let is_there = self.rest().starts_with(symbol);
        if is_there {
            self.at += symbol.len();
        }
        is_there
    }

    pub fn error(&self, start: usize, message: impl Into<Message>) -> Diagnostic {
        self.whole.source.at(Span::new(start, self.at)).error(message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let next = self.rest().chars().next();
        let place = self.whole.source.at(Span::new(self.at, self.at + next.map_or(0, char::len_utf8)));
        place.error(format!("expected {what}, but found {}", next.map_or("the end".into(), |next| format!("`{next}`"))))
    }

    fn expect(&mut self, symbol: &str) -> Read<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }
}
