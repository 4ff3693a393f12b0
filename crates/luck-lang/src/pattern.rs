//! A regular expression over outputs.

use crate::Sight;

/// A set of sequences of outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// One output.
    One(Sight),
    /// No output, at the place before the first.
    Start,
    /// Each in turn.
    Sequence(Vec<Pattern>),
    /// Any of them.
    Choice(Vec<Pattern>),
    /// At least so many times, and at most so many.
    Repeat(Box<Pattern>, u32, Option<u32>),
}

impl Pattern {
    /// The outputs that it names, in the order of the text.
    pub fn sights(&self) -> Vec<&Sight> {
        match self {
            Pattern::One(sight) => vec![sight],
            Pattern::Start => Vec::new(),
            Pattern::Sequence(parts) | Pattern::Choice(parts) => parts.iter().flat_map(Pattern::sights).collect(),
            Pattern::Repeat(part, ..) => part.sights(),
        }
    }
}
