//! What stops a solver, and where in the model that is.

use luck_lang::{Document, Span};

use super::Solver;
use super::support::Support;

/// The most letters of an expression that are quoted.
const MAX_QUOTED_LETTERS: usize = 40;

/// What stopped a solver.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// The solver.
    pub solver: Solver,
    /// A clause that says why, with the part of the model that is to blame if one is.
    pub reason: String,
    /// The line of that part, in the model or in the module that the reason names.
    pub line: Option<usize>,
    /// What would help.
    pub remedy: Option<Remedy>,
}

/// What would let a solver go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// A longer recording.
    MoreOutputs,
    /// Outputs that show more of each draw.
    WiderOutputs,
    /// Exact gaps, and fewer mistakes allowed.
    FewerCases,
    /// More memory.
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// The paths fork too often.
    TooManyPaths,
    /// The values of this cell of the seeds would each take a path.
    TooManyCases {
        cell: usize,
    },
    TooLong,
    Memory,
    /// The recording leaves two to this power candidates.
    TooLittle(f64),
    /// The seeds have this many open cells.
    SeveralSeeds(usize),
    /// The seeds have this many cells in all.
    TooManyCells(usize),
    NotAffine,
    /// An output does not hold an affine value to a range.
    NoWindow,
    NotLinear,
    NotInvertible,
    /// This many bits of a value would have to be guessed.
    Hidden(f64),
    /// An operation brings high bits down.
    NotTriangular,
    OneGenerator,
    /// A value depends on this many bits of the seeds at once.
    Mixed(f64),
    /// An operation has no small circuit.
    Opaque,
    /// Each output tells too few bits for the carries to be guessed.
    NarrowOutputs,
    /// The SAT solver gave up after this many conflicts.
    Conflicts(u64),
}

/// An [`Obstacle`] as a solver meets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hindrance {
    pub cause: Cause,
    pub place: Option<Span>,
}

impl Cause {
    pub fn at(self, place: Option<Span>) -> Hindrance {
        Hindrance { cause: self, place }
    }

    pub fn nowhere(self) -> Hindrance {
        self.at(None)
    }
}

/// Some ways through a game that a solver has left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unfollowed {
    /// Those with a branch that is taken about once in two to the power of `bits`.
    RareBranch { place: Option<Span>, bits: f64 },
    /// Those on which the SAT solver gave up.
    HardCases,
}

/// An expression with its line.
fn quoted(document: &Document, place: Span) -> String {
    let location = document.at(place);
    let words = Vec::from_iter(location.text().split_whitespace()).join(" ");
    let text = match words.char_indices().nth(MAX_QUOTED_LETTERS) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words,
    };
    let is_own = location.source == *document.source();
    let module = if is_own { String::new() } else { format!(" of {}", location.source.name) };
    format!("`{text}` on line {}{module}", location.line())
}

impl Hindrance {
    pub fn describe(self, solver: Solver, document: &Document) -> Obstacle {
        let place = self.place.map(|place| quoted(document, place));
        let part = place.as_deref().unwrap_or("a value");
        let (reason, remedy) = match self.cause {
            Cause::TooManyPaths if place.is_some() => {
                (format!("the game forks too often, as at {part}"), Some(Remedy::WiderOutputs))
            }
            Cause::TooManyPaths => ("the gaps and mistakes make too many cases".to_owned(), Some(Remedy::FewerCases)),
            Cause::TooManyCases { .. } => ("a seed that steers the game has too many values".to_owned(), None),
            Cause::TooLong => ("it would take too long".to_owned(), None),
            Cause::Memory => ("it would exceed the memory budget".to_owned(), Some(Remedy::Memory)),
            Cause::TooLittle(bits) => {
                (format!("the recording leaves about 2^{bits:.0} seeds to try"), Some(Remedy::MoreOutputs))
            }
            Cause::SeveralSeeds(cells) => (format!("it takes one seed value, and there are {cells}"), None),
            Cause::TooManyCells(cells) => {
                (format!("it takes up to {} seed values, and there are {cells}", Support::CELLS), None)
            }
            Cause::NotAffine => (format!("{part} is not affine in the seed"), None),
            Cause::NoWindow => {
                (format!("{part} does not hold an affine value to a narrow range"), Some(Remedy::WiderOutputs))
            }
            Cause::NotLinear => (format!("{part} is not linear over GF(2)"), None),
            Cause::NotInvertible => {
                (format!("the seeds cannot be worked back from what is seen of {part}"), Some(Remedy::WiderOutputs))
            }
            Cause::Hidden(bits) => (format!("{bits:.0} bits stay hidden behind {part}"), Some(Remedy::WiderOutputs)),
            Cause::NotTriangular => (format!("{part} makes the outputs depend on the high bits"), None),
            Cause::OneGenerator => ("there is only one seed value".to_owned(), None),
            Cause::Mixed(bits) => (format!("{part} depends on {bits:.0} bits of the seeds at once"), None),
            Cause::Opaque => (format!("{part} is more than sums, shifts and logic"), None),
            Cause::NarrowOutputs => (format!("{part} shows too few bits of each value"), Some(Remedy::WiderOutputs)),
            Cause::Conflicts(count) => {
                (format!("it gave up on the carries after {count} conflicts"), Some(Remedy::WiderOutputs))
            }
        };
        Obstacle { solver, reason, line: self.place.map(|place| document.at(place).line()), remedy }
    }
}

impl Unfollowed {
    /// A phrase for the games that were not searched.
    pub fn describe(self, document: &Document) -> String {
        match self {
            Unfollowed::RareBranch { place, bits } => {
                let place = place.map_or("a branch".to_owned(), |place| quoted(document, place));
                format!("games that take the rare side of {place}, which comes about 1 time in 2^{bits:.0}")
            }
            Unfollowed::HardCases => "some cases on which the SAT solver gave up".to_owned(),
        }
    }
}
