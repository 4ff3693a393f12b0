//! Errors that point at the text that caused them.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Mention, Message};

/// A piece of text that a user wrote: a file, or the value of a setting.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call it: a path, or words such as "the recording".
    pub name: String,
    /// The setting whose value it is, if any. A front calls it by that.
    pub setting: Option<Mention>,
    /// The text itself.
    pub text: String,
}

impl Source {
    /// Wraps text so that locations can share it.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), setting: None, text: text.into() })
    }

    /// The value of a setting.
    pub fn of_setting(setting: impl Into<Mention>, text: &str) -> Arc<Self> {
        let mention = setting.into().bare();
        Arc::new(Self { name: Message::from(mention.clone()).plain(), setting: Some(mention), text: text.to_owned() })
    }

    /// Other text under the same name.
    pub fn with_text(&self, text: String) -> Arc<Self> {
        Arc::new(Self { name: self.name.clone(), setting: self.setting.clone(), text })
    }

    /// Its name or its setting, for a message about it.
    pub fn mention(&self) -> Message {
        self.setting.clone().map_or_else(|| self.name.as_str().into(), Message::from)
    }

    /// The place of `span` in this text.
    pub fn at(self: &Arc<Self>, span: Span) -> Location {
        Location { source: Arc::clone(self), span }
    }

    /// The whole text, as a place.
    pub fn whole(self: &Arc<Self>) -> Location {
        self.at(Span::new(0, self.text.len()))
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
    /// In a model, the number of the module that it is in. It is 0 for the model's own text, and for any other.
    pub module: usize,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end, module: 0 }
    }

    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.start), ..self }
    }
}

/// A span together with its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The text.
    pub source: Arc<Source>,
    /// The part of it that is meant.
    pub span: Span,
}

impl Location {
    /// The line on which the span starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source.text[..self.span.start].bytes().filter(|&byte| byte == b'\n').count() + 1
    }

    /// The text that the span covers.
    pub fn text(&self) -> &str {
        &self.source.text[self.span.start..self.span.end]
    }

    /// An error at this place.
    pub fn error(self, message: impl Into<Message>) -> Diagnostic {
        Diagnostic { location: Some(self), ..Diagnostic::new(message) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

/// One error: its cause, its place and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The cause, as a phrase without a full stop.
    pub message: Message,
    /// The text to underline.
    pub location: Option<Location>,
    /// A fact that bears on it.
    pub note: Option<Message>,
    /// What to do instead.
    pub help: Option<Message>,
}

impl Diagnostic {
    /// An error that has no place.
    pub fn new(message: impl Into<Message>) -> Self {
        Self { message: message.into(), location: None, note: None, help: None }
    }

    /// Adds a fact that bears on the error.
    pub fn note(mut self, note: impl Into<Message>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// Adds a fact, unless the error has one.
    pub fn or_note(mut self, note: impl Into<Message>) -> Self {
        self.note.get_or_insert(note.into());
        self
    }

    /// Adds advice, unless the error has some.
    pub fn help(mut self, help: impl Into<Message>) -> Self {
        self.help.get_or_insert(help.into());
        self
    }

    /// Adds advice if there is some, and the error has none yet.
    pub fn or_help(mut self, help: Option<String>) -> Self {
        self.help = self.help.or(help.map(Message::from));
        self
    }

    fn render(&self, renderer: &Renderer) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(shorten(&self.message)));
        if let Some(location @ Location { source, span }) = &self.location {
            // Whole lines only, and no more than a few: a span may cover a megabyte.
            let end = location.text().match_indices('\n').nth(2).map_or(span.end, |(at, _)| span.start + at);
            let from = source.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
            let to = source.text[end..].find('\n').map_or(source.text.len(), |at| end + at);
            let underline = AnnotationKind::Primary.span(span.start - from..end - from);
            let snippet = Snippet::source(&source.text[from..to]).line_start(location.line());
            group = group.element(snippet.path(&source.name).annotation(underline));
        }
        let note = self.note.as_ref().map(|note| Level::NOTE.message(shorten(note)));
        let help = self.help.as_ref().map(|help| Level::HELP.message(shorten(help)));
        renderer.render(&[group.elements(note).elements(help)])
    }
}

/// Messages quote the user's words, which may be endless or hold terminal escapes.
fn shorten(message: &Message) -> String {
    /// The characters that are kept at each end of a long text.
    const KEPT_CHARS: usize = 200;
    let shown: Vec<char> = message.plain().chars().map(|c| if c.is_control() { '\u{FFFD}' } else { c }).collect();
    if shown.len() <= 2 * KEPT_CHARS {
        return shown.into_iter().collect();
    }
    shown[..KEPT_CHARS].iter().chain(&['…']).chain(&shown[shown.len() - KEPT_CHARS..]).collect()
}

/// Every error of one run, in the order of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// Lays the errors out as rustc does, with or without terminal colours.
    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let errors: Vec<_> = self.0.iter().map(|error| error.render(&renderer)).collect();
        errors.join("\n\n")
    }

    /// The value if there are no errors, and else the errors in the order of the text.
    pub(crate) fn or<T>(mut errors: Vec<Diagnostic>, value: Option<T>) -> Result<T, Self> {
        errors.sort_by_key(|error| error.location.as_ref().map(|place| (place.source.name.clone(), place.span.start)));
        errors.dedup();
        value.filter(|_| errors.is_empty()).ok_or(Self(errors))
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}

/// "did you mean `x`?", if one of `known` is near `name`, or contains it. Near is an edit distance (optimal
/// string alignment) of about a third of its length.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    if name.len() > 64 {
        return None;
    }
    let typed = name.to_lowercase();
    let allowed = (typed.chars().count() + 1) / 3;
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let edits = strsim::osa_distance(&typed, &candidate);
        (edits <= allowed || typed.len() >= 3 && candidate.contains(&typed)).then_some(edits)
    };
    let scored = known.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    scored.min().map(|(_, nearest)| format!("did you mean `{nearest}`?"))
}
