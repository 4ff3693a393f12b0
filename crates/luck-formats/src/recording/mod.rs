//! Recordings: the outputs that somebody saw, as they wrote them down.

mod layout;
mod names;
mod reader;

use std::collections::HashSet;

use luck_lang::{Diagnostic, Location, Sight, Span, Type};
pub(crate) use reader::Reader;

/// What was seen of a game, an output at a time.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The outputs.
    pub sights: Vec<Sight>,
    /// The lines before the first output that were taken for a title.
    pub skipped: Vec<Location>,
    whole: Location,
    spans: Vec<Span>,
}

impl Recording {
    /// The most bytes of text.
    pub const BYTES: usize = 16 << 20;
    /// The most outputs.
    pub const OUTPUTS: usize = 500_000;
    /// The most ranges that the different sights of one recording may hold together.
    const RANGES: usize = 1 << 19;
    /// The most lines of title.
    const TITLE_LINES: usize = 100;

    /// Reads outputs of a type. If `may_have_title`, leading lines that are plainly something else are skipped.
    pub fn read(whole: Location, output: &Type, may_have_title: bool) -> Result<Self, Diagnostic> {
        let mut reader = Reader::new(&whole, output);
        let mut recording = Self { sights: Vec::new(), skipped: Vec::new(), spans: Vec::new(), whole: whole.clone() };
        let (mut distinct, mut ranges) = (HashSet::<Sight>::new(), 0);
        let (mut first_line, mut last_error) = (None, None);
        while let Some(line) = reader.next_line() {
            let line = first_line.get_or_insert(line).clone();
            match reader.sight() {
                Ok((sight, span)) => {
                    if distinct.insert(sight.clone()) {
                        ranges += sight.choices().iter().map(Vec::len).sum::<usize>();
                    }
                    if recording.sights.len() == Self::OUTPUTS || ranges > Self::RANGES {
                        let error = whole.source.at(span).error("the recording is too long from here on");
                        return Err(
                            error.note(format!("the limit is {} outputs, and fewer of large records", Self::OUTPUTS))
                        );
                    }
                    recording.sights.extend(distinct.get(&sight).cloned());
                    recording.spans.push(span);
                }
                Err(error) => {
                    let is_on_first_line = reader.position() <= line.span.end;
                    if !may_have_title
                        || !is_on_first_line
                        || recording.skipped.len() == Self::TITLE_LINES
                        || !layout::is_title(line.text(), output)
                    {
                        return layout::refuse_table(recording.skipped.last(), &line).and(Err(error));
                    }
                    if line.text().starts_with(|first: char| first.is_ascii_digit()) {
                        layout::refuse_table(recording.skipped.last(), &line)?;
                    }
                    reader.skip_to(line.span.end);
                    recording.sights.clear();
                    recording.spans.clear();
                    recording.skipped.extend(first_line.take());
                    last_error = Some(error);
                }
            }
        }
        let Some(first_line) = first_line else {
            let empty = || Diagnostic::new(format!("{} holds no outputs", whole.source.name));
            return Err(last_error.unwrap_or_else(empty));
        };
        if may_have_title {
            layout::refuse_table(recording.skipped.last(), &first_line)?;
            layout::doubt_first_line(&first_line, &whole.source.text[first_line.span.end..], output)?;
        }
        Ok(recording)
    }

    /// Where an output was written, counted from 0.
    pub fn location(&self, position: usize) -> Location {
        self.whole.source.at(self.spans[position])
    }
}
