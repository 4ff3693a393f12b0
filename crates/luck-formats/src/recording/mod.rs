//! Recordings: the outputs that somebody saw, in their order.

mod reader;

use std::sync::Arc;

use indexmap::IndexMap;
use luck_lang::{Diagnostic, Location, Sight, Source, Span, Type};
pub(crate) use reader::Reader;

use crate::Read;

/// What was seen of a game, an output at a time.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The outputs.
    pub sights: Vec<Sight>,
    /// Sentences that say what was read and what was skipped. A plain list has none.
    pub notes: Vec<String>,
    /// If it was read from a table: the heading or the key of each column, which is empty if it has none.
    pub headings: Vec<String>,
    /// The first line whose number does not follow from those before it.
    pub broken: Option<usize>,
    /// Whether it is a column with no order of its own, whose equal outputs all stand together.
    pub(crate) may_be_sorted: bool,
    source: Arc<Source>,
    /// The first byte of each output and the one past its last. The limit on the text keeps them within 32 bits.
    spans: Vec<(u32, u32)>,
}

impl Recording {
    /// The most bytes of a file, unpacked.
    pub const MAX_BYTES: usize = 256 << 20;
    /// The most outputs.
    pub const MAX_OUTPUTS: usize = 10_000_000;
    /// The most ranges that the different sights of one recording may hold together.
    const MAX_RANGES: usize = 1 << 21;

    /// Reads a list of outputs that has nothing else in it but comments.
    pub fn list(whole: &Location, output: &Type) -> Read<Self> {
        let mut recording = Self::new(whole);
        recording.extend(&mut Reader::new(whole, output), whole.span)?;
        recording.unless_empty()
    }

    /// Where an output was written, counted from 0.
    pub fn location(&self, position: usize) -> Location {
        let (start, end) = self.spans[position];
        self.source.at(Span::new(start as usize, end as usize))
    }

    /// An output as it was written, or `?` if nothing was.
    pub fn word(&self, position: usize) -> &str {
        let (start, end) = self.spans[position];
        if start == end { "?" } else { &self.source.text[start as usize..end as usize] }
    }

    pub(crate) fn new(whole: &Location) -> Self {
        Self {
            sights: Vec::new(),
            notes: Vec::new(),
            headings: Vec::new(),
            broken: None,
            may_be_sorted: false,
            source: Arc::clone(&whole.source),
            spans: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, reader: &Reader, sight: Sight, span: Span) -> Read<()> {
        if self.sights.len() == Self::MAX_OUTPUTS || reader.ranges > Self::MAX_RANGES || span.end > u32::MAX as usize {
            let limit = format!("the limit is {} outputs, and fewer if most are different", Self::MAX_OUTPUTS);
            return Err(self.source.at(span).error("the recording is too long from here on").note(limit));
        }
        self.sights.push(sight);
        self.spans.push((span.start as u32, span.end as u32));
        Ok(())
    }

    /// Adds an output of another recording of the same text.
    pub(crate) fn push_from(&mut self, reader: &Reader, other: &Self, position: usize) -> Read<()> {
        let (start, end) = other.spans[position];
        self.push(reader, other.sights[position].clone(), Span::new(start as usize, end as usize))
    }

    /// Adds the next output of a reader, as often as it is repeated.
    pub(crate) fn push_run(&mut self, reader: &mut Reader) -> Read<()> {
        let (sight, span) = reader.sight()?;
        let length = reader.run_length(span)?.unwrap_or(1);
        (0..length).try_for_each(|_| self.push(reader, sight.clone(), span))
    }

    /// Adds the outputs in a cell, and counts them. A run counts as one.
    pub(crate) fn extend(&mut self, reader: &mut Reader, cell: Span) -> Read<usize> {
        let mut runs = 0;
        reader.focus_cell(cell);
        while reader.has_more() {
            self.push_run(reader)?;
            runs += 1;
        }
        Ok(runs)
    }

    /// If equal outputs all stand together among those at some positions: the size of each group.
    pub(crate) fn groups(&self, positions: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
        let mut sizes = IndexMap::<&str, usize>::new();
        for word in positions.map(|position| self.word(position)) {
            let entry = sizes.entry(word);
            let place = entry.index();
            *entry.or_default() += 1;
            if place + 1 < sizes.len() {
                return None;
            }
        }
        Some(sizes.into_values().collect())
    }

    /// Whether its outputs are grouped as only sorting would group them. Two groups of five among 20 do so by chance
    /// less than once in 7,000.
    pub(crate) fn looks_sorted(&self) -> bool {
        const LEAST_OUTPUTS: usize = 20;
        const LEAST_GROUP: usize = 5;
        let Some(groups) = self.groups(0..self.sights.len()) else { return false };
        let large = groups.iter().filter(|&&size| size >= LEAST_GROUP).count();
        self.sights.len() >= LEAST_OUTPUTS && large > 1 && self.sights.iter().all(|sight| sight.single().is_some())
    }

    /// The number of outputs that start before a byte of the text.
    pub(crate) fn outputs_before(&self, offset: usize) -> usize {
        self.spans.partition_point(|&(start, _)| (start as usize) < offset)
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.sights.truncate(length);
        self.spans.truncate(length);
    }

    pub(crate) fn keep_last(&mut self, length: usize) {
        let first = self.sights.len() - length;
        self.sights = self.sights.split_off(first);
        self.spans = self.spans.split_off(first);
    }

    pub(crate) fn unless_empty(self) -> Read<Self> {
        if self.sights.is_empty() {
            return Err(Diagnostic::new(format!("{} holds no outputs", self.source.name)));
        }
        Ok(self)
    }
}
