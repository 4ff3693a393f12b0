//! JSON and JSON Lines. Values stay slices of the text, which keeps their places and takes no memory.

mod rows;
mod shape;
mod walk;

use luck_lang::{Diagnostic, Location, Setting, Span, Type, did_you_mean, message};
use shape::{MAX_DEPTH, is_list};
use walk::{Items, inside};

use crate::grid::{CellKind, Column, SAMPLE_ROWS};
use crate::notes::{excerpt, list};
use crate::parsed::Parsed;
use crate::recording::Reader;
use crate::spelling::amount::Scale;
use crate::spelling::layout;
use crate::spelling::scan::{self, span_of};
use crate::tally::Tally;
use crate::{Read, ReadOptions, Recording};

/// `[1, 5]` is a set where it is typed, and JSON where it is all of a file. A line break in it keeps the two apart.
pub(crate) fn mark_as_file(mut text: String) -> String {
    let value = text.trim();
    if value.starts_with('[') && !value.contains(['"', '\n']) && walk::check(value).is_ok() {
        text.insert(span_of(value, &text).end - 1, '\n');
    }
    text
}

/// Reads JSON, unless the text is none, or is the sets and records of a plain recording.
pub(crate) fn read(whole: &Location, output: &Type, options: &ReadOptions) -> Read<Option<Parsed>> {
    let mut text = whole.text().trim();
    while text.starts_with('#') || text.starts_with("//") {
        text = text.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    let is_string = text.starts_with('"') && text.contains("\\n") && !text.contains('\n');
    if !text.starts_with(['[', '{']) && !is_string {
        return Ok(None);
    }
    let column = options.column.as_deref();
    let mut json = Json {
        reader: Reader::new(whole, output),
        probe: Reader::quiet(whole, output),
        options,
        column,
        has_rows: false,
    };
    let has_quotes = text.contains('"');
    let parsed = match walk::check(text) {
        Ok(1) if has_quotes || is_list(text, output) => json.value(text, 0)?,
        Ok(2..) if has_quotes && text.starts_with('{') => json.objects(Items::Lines(text))?,
        Ok(2..) if has_quotes => json.list(Items::Lines(text), 0)?,
        checked => match json.read_near_json(text, checked.err().filter(|_| has_quotes))? {
            Some(parsed) => parsed,
            None => return Ok(None),
        },
    };
    if !options.only.is_empty() && !json.has_rows {
        return Err(Diagnostic::new(format!("{} has no list of objects", whole.source.name))
            .help(message!("leave out {}", Setting::Only)));
    }
    Ok(Some(parsed))
}

struct Json<'a> {
    reader: Reader<'a>,
    probe: Reader<'a>,
    options: &'a ReadOptions,
    /// What is left of the path to the outputs.
    column: Option<&'a str>,
    /// Whether objects were read as the rows of a table.
    has_rows: bool,
}

impl<'a> Json<'a> {
    fn span(&self, part: &str) -> Span {
        span_of(part, &self.reader.whole.source.text)
    }

    fn place(&self, part: &str) -> Location {
        self.reader.whole.source.at(self.span(part))
    }

    /// What is not JSON may be a list as Python prints it, a plain recording, or JSON with a mistake.
    fn read_near_json(&mut self, text: &'a str, mistake: Option<(usize, String)>) -> Read<Option<Parsed>> {
        let whole = self.reader.whole;
        let output = self.reader.output;
        let is_flat = |inside: &&str| !inside.contains(['[', ']', '{', '^']) && !inside.contains("..");
        let flat = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(is_flat);
        if let Some(items) = flat.filter(|items| output.scalar().is_some() && items.contains(',')) {
            let is_list = is_list(text, output);
            let mut recording = Recording::list(&self.place(if is_list { items } else { text }), output)?;
            recording.notes.push(match is_list {
                true => "The brackets were read as a list, and not as one of several outputs.".to_owned(),
                false => format!("`{}` was read as one output. For a list, leave out the brackets.", excerpt(text)),
            });
            return Ok(Some(Parsed::Order(recording)));
        }
        let opens_as_json = text.trim_start_matches(['[', '{', ' ', '\t', '\n']).starts_with('"');
        match mistake.filter(|_| opens_as_json && Recording::list(whole, output).is_err()) {
            Some((at, cause)) => Err(self.place(&text[at..at]).error(format!("this is not valid JSON: {cause}"))),
            None => Ok(None),
        }
    }

    fn value(&mut self, value: &'a str, depth: usize) -> Read<Parsed> {
        if value.starts_with('{') {
            return self.object(value, depth);
        }
        let items = if value.starts_with('[') { Items::Array(value) } else { Items::Lines(value) };
        if items.first(SAMPLE_ROWS).iter().any(|item| item.starts_with('{')) {
            return self.objects(items);
        }
        match self.column {
            Some(column) => Err(self
                .place(value)
                .error(format!("this has no key `{column}`"))
                .help(message!("leave out {}", Setting::Column))),
            None => self.list(items, depth),
        }
    }

    fn list(&mut self, items: Items<'a>, depth: usize) -> Read<Parsed> {
        let mut recording = Recording::new(self.reader.whole);
        items.each(|item| self.item(item, &mut recording, true))?;
        if depth == 0 {
            recording.notes.push(format!("{} was read as a JSON list.", self.reader.whole.source.name));
        }
        recording.unless_empty().map(Parsed::Order)
    }

    fn item(&mut self, item: &'a str, recording: &mut Recording, may_nest: bool) -> Read<()> {
        if item == "null" {
            let sight = self.reader.unseen();
            return recording.push(&self.reader, sight, self.span(item));
        }
        if item.starts_with('[') {
            // Names may come in bags. Numbers in rows may be anything.
            if !may_nest || !item.contains('"') {
                let error = self.place(item).error("this is a list within the list of outputs");
                return Err(error.help("give one flat list, or a list of objects"));
            }
            return Items::Array(item).each(|item| self.item(item, recording, false));
        }
        let mut outputs = 0;
        for line in inside(item).split("\\n").flat_map(|line| line.split("\\r")).flat_map(|line| line.split("\\t")) {
            let span = self.span(line);
            outputs += recording.extend(&mut self.reader, span)?;
        }
        match outputs {
            0 => Err(self.place(item).error("this holds no output").help("one that was not seen is `null`")),
            2.. if scan::is_capitalised(inside(item)) => Err(self.place(item).error("this is a word, and no output")),
            _ => Ok(()),
        }
    }

    fn kind(&mut self, value: &str) -> CellKind {
        let span = self.span(inside(value));
        CellKind::of(&mut self.probe, span)
    }

    fn is_field(&self, key: &str) -> bool {
        matches!(self.reader.output, Type::Record(record) if record.fields.iter().any(|(name, _)| name.eq_ignore_ascii_case(key)))
    }

    /// Whether there are outputs near the start of a value.
    fn fits(&mut self, value: &'a str, depth: usize) -> bool {
        /// The items of each array or object that are looked at.
        const TRIED_ITEMS: usize = 16;
        match value.as_bytes()[0] {
            _ if depth > MAX_DEPTH => false,
            b'[' => Items::Array(value).first(TRIED_ITEMS).into_iter().any(|item| self.fits(item, depth + 1)),
            b'{' => walk::first_entries(value, TRIED_ITEMS)
                .into_iter()
                .any(|(key, value)| self.is_field(key) || self.is_count(key, value) || self.fits(value, depth + 1)),
            _ => self.kind(value).has_outputs(),
        }
    }

    fn is_count(&mut self, key: &str, value: &str) -> bool {
        inside(value).starts_with(|first: char| first.is_ascii_digit()) && self.kind(key) == CellKind::Output
    }

    /// An object is a tally, a record, or holds the outputs under one of its keys.
    fn object(&mut self, object: &'a str, depth: usize) -> Read<Parsed> {
        let entries = walk::first_entries(object, SAMPLE_ROWS);
        let called = |name: &str| entries.iter().copied().find(|(key, _)| key.to_lowercase() == name.to_lowercase());
        let is_nested = |value: &str| value.starts_with(['[', '{']);
        let mut named = self.column.and_then(called).inspect(|_| self.column = None);
        if let Some((key, rest)) = self.column.and_then(|path| path.split_once('.')) {
            named = called(key).inspect(|_| self.column = Some(rest));
        }
        let is_outputs = |&(key, value): &(&str, &str)| value.starts_with('[') && !self.is_field(key);
        let named = named.or_else(|| called("outputs").filter(is_outputs));
        if named.is_none() && entries.iter().any(|(key, _)| self.is_field(key)) {
            return self.objects(Items::Lines(object));
        }
        let counts = entries.iter().filter(|(key, value)| self.is_count(key, value)).count();
        if named.is_none() && counts > 0 && !entries.iter().any(|(_, value)| is_nested(value)) {
            return self.tally(object);
        }
        let (key, value) = named.map_or_else(|| self.only_fitting(object, &entries, depth), Ok)?;
        let mut parsed = self.value(value, depth + 1)?;
        let name = &self.reader.whole.source.name;
        let key = excerpt(key);
        parsed.prepend_notes(vec![format!("What {name} has under `{key}` was read.")]);
        Ok(parsed)
    }

    /// With none that fits, the longest shows why.
    fn only_fitting(&mut self, object: &str, entries: &[(&'a str, &'a str)], depth: usize) -> Read<(&'a str, &'a str)> {
        let is_position =
            |heading| Column { heading, kind: CellKind::Empty, cells: Vec::new(), is_full: false }.is_called_position();
        let held =
            || entries.iter().copied().filter(|&(key, value)| value.starts_with(['[', '{', '"']) && !is_position(key));
        let longest = held().max_by_key(|(_, value)| value.len()).filter(|_| depth < MAX_DEPTH);
        let longest = longest.ok_or_else(|| self.place(object).error("this object holds no outputs"))?;
        // A word beside a list may happen to spell outputs.
        let is_word = |value: &str| value.starts_with('"') && value.len() < longest.1.len() && value.len() < 16;
        let mut fitting: Vec<_> = held().filter(|(_, value)| !is_word(value) && self.fits(value, depth)).collect();
        if fitting.iter().any(|(_, value)| value.starts_with('[')) {
            fitting.retain(|(_, value)| value.starts_with('[') || value.len() == longest.1.len());
        }
        if fitting.len() < 2 {
            return Ok(fitting.pop().unwrap_or(longest));
        }
        let name = &self.reader.whole.source.name;
        let keys = list(fitting.iter().map(|(key, _)| format!("`{key}`")));
        let nearest = self.column.and_then(|column| did_you_mean(column, entries.iter().map(|(key, _)| *key)));
        let path = Vec::from_iter([fitting[0].0].into_iter().chain(self.column)).join(".");
        Err(Diagnostic::new(format!("several keys of {name} may hold the outputs: {keys}"))
            .or_help(nearest)
            .help(message!("pick one, as in {}", Setting::Column.with(path))))
    }

    fn tally(&mut self, object: &'a str) -> Read<Parsed> {
        let mut tally = Tally::new(self.reader.whole);
        let mut skipped = Vec::new();
        walk::entries(object, |key, value| {
            let name = self.span(key);
            let amounts = [(self.span(inside(value)), Scale::Count)];
            let is_text = value.starts_with('"') && self.kind(value) == CellKind::Text;
            match self.kind(key) {
                CellKind::Text if layout::is_total(key) || key.eq_ignore_ascii_case("n") => tally.add_total(&amounts),
                CellKind::Text if is_text && skipped.len() < SAMPLE_ROWS => {
                    skipped.push(format!("`{}`", excerpt(key)));
                    Ok(())
                }
                _ => tally.add(&mut self.reader, name, &amounts),
            }
        })?;
        let without = if skipped.is_empty() { String::new() } else { format!(", without {}", list(skipped)) };
        tally.notes.push(format!("The keys of {} were read as a tally{without}.", self.reader.whole.source.name));
        Ok(Parsed::Tally(tally))
    }
}
