//! The lines of a text, and the rows of bytes that each reader makes of them.

use std::sync::Arc;

use luck_lang::{Diagnostic, Message, Source, Span};

use crate::Read;
use crate::code::image::MAX_FILE_BYTES;

/// What messages call rows with instructions beside them.
pub const LISTING: &str = "a listing";

/// What they call rows without.
pub const DUMP: &str = "a hex dump";

/// The advice for a dump that cannot be read for certain.
pub const DUMP_BYTES: &str = "dump single bytes with hex offsets, as `xxd -g1` and `od -A x -t x1` do";

/// A line, without what a forum or a word processor adds.
pub struct Line<'a> {
    pub source: &'a Arc<Source>,
    pub span: Span,
    pub text: String,
}

impl Line<'_> {
    pub fn error(&self, message: impl Into<Message>) -> Diagnostic {
        self.source.at(self.span).error(message)
    }

    /// The error for a line that cannot be read, and might not be meant to be.
    pub fn unreadable(&self, message: impl Into<Message>) -> Diagnostic {
        self.error(message).help("mend it, or put `;` before what is not code")
    }
}

/// Bytes that follow one another. `None` is one that the text has a place for, and does not show.
pub struct ByteRow<'a> {
    pub line: &'a Line<'a>,
    pub bank: Option<u32>,
    pub address: usize,
    pub bytes: Vec<Option<u8>>,
}

impl ByteRow<'_> {
    pub fn end(&self) -> usize {
        self.address + self.bytes.len()
    }

    /// Does what a dump's `*` says: the same bytes again, up to the next offset.
    pub fn repeat_until(&mut self, end: usize, star: &Line) -> Read<()> {
        if end < self.end() || end > MAX_FILE_BYTES || !(end - self.address).is_multiple_of(self.bytes.len()) {
            return Err(star.unreadable("the rows that this stands for do not end where the next one starts"));
        }
        self.bytes = self.bytes.repeat((end - self.address) / self.bytes.len());
        Ok(())
    }
}

/// What a reader makes of a text.
pub struct CodeRows<'a> {
    pub format: &'static str,
    pub rows: Vec<ByteRow<'a>>,
    pub doubt: Option<Diagnostic>,
}

pub fn is_unbroken(rows: &[ByteRow]) -> bool {
    rows.is_sorted_by(|row, next| row.end() == next.address)
}
