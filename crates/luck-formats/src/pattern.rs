//! Patterns: regular expressions whose atoms are spelt as in a recording.

use luck_lang::{Diagnostic, Location, Pattern, Sight, Span, Type};

use crate::Read;
use crate::recording::Reader;

/// The most bytes of a pattern.
const MAX_BYTES: usize = 1 << 16;
/// The most groups within one another. The parser recurses for each.
const MAX_NESTING: usize = 32;
/// The greatest count of a repeat. Each round becomes states of an automaton.
const MAX_REPEATS: u32 = 100_000;

/// Reads a pattern over outputs of a type.
pub fn read(whole: &Location, output: &Type) -> Read<Pattern> {
    if whole.text().len() > MAX_BYTES {
        return Err(Diagnostic::new(format!("the pattern is longer than the limit of {MAX_BYTES} bytes")));
    }
    let is_anchor =
        |&(at, _): &(usize, &str)| !whole.text()[at + 1..].starts_with(|next: char| next.is_ascii_hexdigit());
    if let Some((at, _)) = whole.text().match_indices('$').find(is_anchor) {
        let place = whole.source.at(Span::new(whole.span.start + at, whole.span.start + at + 1));
        return Err(place.error("a pattern cannot be pinned to the end").help("count from the start, as in `^.{9}I`"));
    }
    let mut parser =
        Parser { reader: Reader::of_pattern(whole, output), anything: Sight::new(vec![output.ranges().collect()]) };
    let pattern = parser.choice(0)?;
    let start = parser.reader.position();
    if parser.reader.eat(")") { Err(parser.reader.error(start, "this `)` closes nothing")) } else { Ok(pattern) }
}

/// Reads one output, or one set of them.
pub fn read_sight(whole: &Location, output: &Type) -> Read<Sight> {
    match read(whole, output)? {
        Pattern::One(sight) => Ok(sight),
        _ => Err(whole
            .clone()
            .error("this is not one output")
            .help("for any of several, list them in brackets, as in `[SZ]`")),
    }
}

/// Reads the items of a collection, each with the number of copies that is wanted: `Helm, Ring{2}`.
pub fn read_collection(whole: &Location, output: &Type) -> Read<Vec<(Sight, u32)>> {
    let parts = match read(whole, output)? {
        Pattern::Sequence(parts) => parts,
        only => vec![only],
    };
    let mut items = Vec::<(Sight, u32)>::new();
    for part in parts {
        let (part, copies) = match part {
            Pattern::Repeat(part, least @ 1.., most) if most == Some(least) => (*part, least),
            part => (part, 1),
        };
        let Pattern::One(sight) = part else {
            let error = whole.clone().error("this is not a list of outputs");
            return Err(error.help("write it as in `A, B, C`, with `A{2}` for two copies and `[A B]` for either"));
        };
        match items.iter_mut().find(|(item, _)| *item == sight) {
            Some((_, wanted)) => *wanted += copies,
            None => items.push((sight, copies)),
        }
    }
    Ok(items)
}

/// A recursive-descent parser.
struct Parser<'a> {
    reader: Reader<'a>,
    anything: Sight,
}

impl Parser<'_> {
    fn choice(&mut self, depth: usize) -> Read<Pattern> {
        let mut parts = vec![self.sequence(depth)?];
        while self.reader.eat("|") {
            parts.push(self.sequence(depth)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Pattern::Choice(parts) })
    }

    fn sequence(&mut self, depth: usize) -> Read<Pattern> {
        let mut parts = Vec::new();
        self.reader.skip_separators();
        while !self.reader.rest().is_empty() && !self.reader.rest().starts_with(['|', ')']) {
            let atom = self.atom(depth)?;
            parts.push(match self.repeats()? {
                Some((least, most)) => Pattern::Repeat(Box::new(atom), least, most),
                None => atom,
            });
            self.reader.skip_separators();
        }
        match parts.len() {
            0 => Err(self.reader.expected("an output")),
            1 => Ok(parts.remove(0)),
            _ => Ok(Pattern::Sequence(parts)),
        }
    }

    fn atom(&mut self, depth: usize) -> Read<Pattern> {
        let start = self.reader.position();
        if self.repeats()?.is_some() {
            let error = self.reader.error(start, "there is nothing here to repeat");
            Err(error.help("any one output is `.`, and a repeat is repeated in brackets, as in `(A+){2}`"))
        } else if self.reader.eat(".") {
            Ok(Pattern::One(self.anything.clone()))
        } else if self.reader.eat("^") {
            Ok(Pattern::Start)
        } else if !self.reader.eat("(") {
            Ok(Pattern::One(self.reader.sight()?.0))
        } else if depth == MAX_NESTING {
            Err(self.reader.error(start, format!("groups nest more than {MAX_NESTING} deep here")))
        } else {
            let unclosed = self.reader.error(start, "this `(` is never closed");
            let group = self.choice(depth + 1)?;
            if self.reader.eat(")") { Ok(group) } else { Err(unclosed) }
        }
    }

    /// The least and the most times, if a repeat follows.
    fn repeats(&mut self) -> Read<Option<(u32, Option<u32>)>> {
        let symbols = [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))];
        if let Some((_, times)) = symbols.into_iter().find(|(symbol, _)| self.reader.eat(symbol)) {
            return Ok(Some(times));
        }
        // A record starts with a name, and a count does not.
        let is_count =
            |inside: &&str| inside.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == ',');
        let Some(rest) = self.reader.rest().strip_prefix('{').filter(is_count) else { return Ok(None) };
        let start = self.reader.position();
        let inside = rest.split_once('}').map(|(inside, _)| inside);
        self.reader.skip_to(start + 1 + inside.map_or(0, |inside| inside.len() + 1));
        let inside = inside.ok_or_else(|| self.reader.error(start, "this `{` is never closed"))?;
        let number = |text: &str| match text.trim().parse::<u128>() {
            _ if text.trim().is_empty() => Ok(None),
            Ok(number) if number <= u128::from(MAX_REPEATS) => Ok(Some(number as u32)),
            Ok(_) => Err(self.reader.error(start, format!("this repeats more than {MAX_REPEATS} times"))),
            Err(_) => Err(self.reader.error(start, "this is not a count").help("write it as `{3}`, `{3,5}` or `{3,}`")),
        };
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        match (number(least)?.unwrap_or(0), number(most)?) {
            (least, Some(most)) if most < least => Err(self.reader.error(start, "this count ends before it starts")),
            times => Ok(Some(times)),
        }
    }
}
