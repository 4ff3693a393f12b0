//! The sentences that say what was read and what was skipped.

use luck_lang::{Location, Span};

/// The start of a user's text, fit to be shown.
pub(crate) fn excerpt(text: &str) -> String {
    text.trim().chars().take(60).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

/// `a`, `a and b`, or `a, b and c`. A long list is cut.
pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let mut items: Vec<_> = items.into_iter().collect();
    let more = items.len().saturating_sub(SHOWN);
    items.truncate(SHOWN);
    let last = if more > 0 { format!("{more} more") } else { items.pop().unwrap_or_default() };
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// Lines that met one fate. The first few are named, and the rest are counted.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    first: Vec<Span>,
    pub count: usize,
}

impl Lines {
    pub const TITLE: &str = "skipped as a title";
    const NAMED: usize = 4;

    pub fn add(&mut self, line: Span) {
        self.first.extend((self.count < Self::NAMED).then_some(line));
        self.count += 1;
    }

    /// `fate` follows "was", as in "skipped as a title".
    pub fn notes(&self, whole: &Location, fate: &str) -> Vec<String> {
        let named = self.first.iter().map(|&line| whole.source.at(line));
        let named = named
            .map(|line| format!("Line {} of the recording was {fate}: \"{}\".", line.line(), excerpt(line.text())));
        let more = self.count - self.first.len();
        named.chain((more > 0).then(|| format!("The same goes for {more} more."))).collect()
    }
}
