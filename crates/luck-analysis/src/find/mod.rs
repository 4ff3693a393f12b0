//! Which seeds deal a recording, or meet some other goal.
//!
//! Seeds that differ only in dead bits deal the same game, so one of each such *class* is played. A `matcher` turns
//! the game into a test of one class, and a [`Search`] sweeps them all. Where the generator allows, `solve` lists
//! the few `candidates` that are worth testing. Where gaps or noise are uncertain, `trace` follows every state that
//! could be. For a recording from anywhere, `states` sweeps states in place of seeds, and `scan` looks through one
//! game. `strategy` chooses among these.

mod align;
mod bitap;
mod candidates;
mod coincidence;
mod conflict;
mod ending;
mod forecast;
mod likelihood;
mod listing;
mod matched;
mod outlook;
mod reachable;
mod scan;
mod score;
mod search;
mod solve;
mod solving;
mod states;
mod strategy;
mod tally;
mod trace;
mod uncertain;
mod unsettled;
mod waits;

pub use align::{Slip, SlipKind};
pub use coincidence::Coincidence;
use dashu_int::UBig;
use luck_lang::{Diagnostic, Int, Model, Play, Values};
pub(crate) use matched::{Matched, is_decided_by_seeds, matched};
pub use outlook::Outlook;
pub use search::{Search, Stretch, Uncertain};
pub use solve::{Obstacle, Remedy, Solver};
pub use strategy::find;
pub use tally::Tally;
pub use waits::Waits;

pub use crate::game::matcher::{Best, Goal};
pub use crate::game::space::{KnownBits, LiveMasks};
use crate::{Output, Seeds};

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// The game.
    pub model: &'a Model,
    /// How it was played.
    pub play: &'a Play,
    /// What a game has to do.
    pub goal: Goal<'a>,
    /// The most matches to list.
    pub limit: usize,
    /// The most coming outputs to give.
    pub predict: usize,
}

/// Some seeds that met a run-time error while they still matched.
#[derive(Clone, Debug)]
pub struct Faults {
    /// How many.
    pub count: UBig,
    /// Whether there may be more. A solver passes over most seeds without playing them.
    pub is_lower_bound: bool,
    /// The error of the first.
    pub first: Diagnostic,
}

/// How the matches were found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// By playing every class of seeds.
    #[default]
    Sweep,
    /// By solving for them.
    Solved(Solver),
    /// Not at all: they are too many to sweep, and no solver applies.
    Refused,
    /// By following every state that a game could be in.
    Traced,
    /// By trying every value of some variables, with the others as the first outputs leave them.
    States {
        /// The variables that were swept.
        variables: Vec<String>,
        /// The outputs that settle the others.
        settling: usize,
        /// What solved for the variables, if they were not swept.
        solver: Option<Solver>,
    },
    /// By playing one game.
    Scan {
        /// The outputs within which a match could begin.
        outputs: u64,
        /// Whether those are all that the game has before it repeats or ends.
        is_whole_game: bool,
    },
}

/// Why an answer is not whole.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    /// The work was stopped, or some classes are yet to be swept.
    Unfinished,
    /// Only the lowest match was wanted, and has been found.
    FirstOnly,
    /// Too many seeds or states fit to list them: perhaps about two to this power.
    Crowded(Option<f64>),
    /// This many bits would have to be tried.
    Wide(f64),
    /// The states that a game could be in are too many, in these variables.
    TooManyStates(Vec<String>),
    /// Some states fit, and it is not known that any seed leads to one of them.
    Unreached,
    /// A solver has left some games out, and is whole for the others.
    Unfollowed,
}

/// A seed that matches, or a state.
#[derive(Clone, Debug, Default)]
pub struct Match {
    /// The seeds that stand for its class.
    pub seeds: Seeds,
    /// Its score, or its errors if those are allowed.
    pub score: Option<Int>,
    /// Those errors, if they are known.
    pub slips: Vec<Slip>,
    /// The counts that fit, of the steps that have a range of them.
    pub waits: Waits,
    /// For a recording from anywhere: the variables after the event that ends it.
    pub state: Values,
    /// If that is of one game: the outputs before it.
    pub position: Option<u64>,
}

/// The answer.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// How it was found.
    pub method: Method,
    /// Why it is not whole.
    pub shortfall: Option<Shortfall>,
    /// Whether the recording starts anywhere, so that the matches are states or positions.
    pub is_anywhere: bool,
    /// Whether they include states that no seed is known to lead to.
    pub is_upper_bound: bool,
    /// The seeds that match, dead bits included, or else the states.
    pub count: UBig,
    /// Their classes.
    pub distinct: u128,
    /// The first of those.
    pub matches: Vec<Match>,
    /// For each cell of each seed, what is known of it.
    pub known: Vec<Vec<KnownBits>>,
    /// The coming outputs on which all the best matches agree.
    pub next: Vec<Output>,
    /// Later ones on which they agree too, each after the number of coming outputs before it.
    pub certain: Vec<(usize, Output)>,
    /// If they part at once: the output that is likelier than any other, if one is, and roughly its chance.
    pub likeliest: Option<(Output, f64)>,
    /// What more outputs would do.
    pub outlook: Option<Outlook>,
    /// The most outputs that anything explains, if that is known.
    pub furthest: Option<usize>,
    /// The seeds that failed.
    pub faults: Option<Faults>,
    /// An error that some game met, where it is not known how many do.
    pub possible_fault: Option<Diagnostic>,
    /// A game that hit the limit on laps, so that nothing is proved of it.
    pub timeout: Option<Diagnostic>,
    /// The logarithm of the candidates, each of which might have matched by accident.
    pub bits: f64,
    /// If a solver leaves too many matches to list: roughly, the logarithm of their classes.
    pub free_bits: Option<f64>,
    /// A phrase for the games that a solver has left out.
    pub unfollowed: Option<String>,
    /// If there are too many cases: what stopped each solver.
    pub obstacles: Vec<Obstacle>,
}

impl Found {
    fn short(method: Method, shortfall: Shortfall) -> Self {
        Self { method, shortfall: Some(shortfall), ..Self::default() }
    }

    /// Makes it partial if a solver has left some games out. What comes next is still that of the matches.
    fn leaving_out(self, unfollowed: Option<String>) -> Self {
        let shortfall = self.shortfall.or(unfollowed.as_ref().map(|_| Shortfall::Unfollowed));
        Self { shortfall, unfollowed, ..self }
    }
}
