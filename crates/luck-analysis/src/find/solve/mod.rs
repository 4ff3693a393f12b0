//! Solves for seeds, in place of sweeping them.
//!
//! `executor` plays the game on `terms` along the recording, and each `path` puts constraints on the seeds. `facts`
//! works those back through the output function. The solvers are:
//!
//! | Module | For | By |
//! | --- | --- | --- |
//! | `affine` | An affine step | Lattice reduction |
//! | `binary` | A step that is linear over GF(2) | Gaussian elimination |
//! | `inversion` | An output function that can be undone | A sweep of the bits that it hides |
//! | `low_bits` | Outputs that depend in part on low bits alone | Sweeps from the lowest bits up |
//! | `independent` | Generators that do not mix | A sweep of each |
//! | `carries` | Sums of linear values | A SAT solver |
//!
//! The three that sweep give `stages` to run. `strategy` chooses among them all. What a solver lists holds every seed
//! that matches, and perhaps others, so the caller replays each.

mod affine;
mod affine_hull;
mod binary;
mod bit_rules;
mod blast;
mod carries;
mod dead_bits;
mod determined;
mod executor;
mod facts;
mod gathered;
mod independent;
mod inversion;
mod low_bits;
mod narrowing;
mod obstacle;
mod outline;
mod path;
mod stages;
mod state;
mod strategy;
mod support;
mod terms;
mod traced;

use std::ops::ControlFlow;

pub(super) use binary::outputs_to_fix;
pub(super) use dead_bits::live_masks;
use luck_lang::ir::Program;
use luck_lang::{Int, Sight};
pub(super) use obstacle::{Cause, Unfollowed};
pub use obstacle::{Obstacle, Remedy};
pub(super) use outline::Outline;
pub(super) use strategy::{Prepared, prepare};

use crate::game::packing::Slot;
use crate::math::integers::log2_sum;
use crate::tuning::find::{MAX_REPLAYED_BITS, REPLAY_BITS};
use crate::{Resources, Strategy};

/// A way to solve for seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    /// Lattice reduction, for a step that is affine modulo a number.
    Lattice,
    /// Gaussian elimination, for a step that is linear over GF(2).
    Binary,
    /// Undoing the output function, and sweeping the bits that it hides.
    Inversion,
    /// Sweeping the low bits first, and extending those that fit.
    LowBits,
    /// Searching each generator by itself.
    Independent,
    /// A SAT solver, for the carries of sums.
    Sat,
}

impl From<Solver> for Strategy {
    fn from(solver: Solver) -> Self {
        match solver {
            Solver::Lattice => Strategy::Lattice,
            Solver::Binary => Strategy::Elimination,
            Solver::Inversion => Strategy::Inversion,
            Solver::LowBits => Strategy::LowBits,
            Solver::Independent => Strategy::Independent,
            Solver::Sat => Strategy::Sat,
        }
    }
}

/// A game, and some first outputs of it. All work is given as the bits of a sweep that would take as long.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub game: &'a Program,
    /// The range and the live bits of each cell of the seeds.
    pub slots: &'a [Slot],
    /// The logarithm of the classes of seeds.
    pub bits: f64,
    /// The work of the plain sweep.
    pub sweep_work: f64,
    pub recording: &'a [Sight],
    /// At most the bits that it tells.
    pub told: f64,
    /// The most of its outputs that may be wrong, missing or extra.
    pub errors: u32,
    /// Whether they can only be wrong.
    pub is_aligned: bool,
    /// The most instructions that are worth playing on terms.
    pub max_instructions: usize,
    /// The most paths, each of which is a system to solve.
    pub max_paths: usize,
    /// The work at which a solver gives up. Its estimate can be far too low.
    pub max_work: f64,
    /// The solver to use, whether or not another would be quicker.
    pub only: Option<Solver>,
    pub resources: &'a Resources,
}

/// Takes the cells of seeds whose live bits may match. Their dead bits mean nothing, and they may lie outside their range.
pub(super) type Sink<'t> = &'t mut dyn FnMut(&[Int]) -> ControlFlow<()>;

/// Why a listing is not whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unlisted {
    /// The sink broke off, or the work was too much or was stopped.
    Stopped,
    /// The candidates are too many to hold: about two to this power.
    TooMany(f64),
}

impl Unlisted {
    fn unless_continued(flow: ControlFlow<()>) -> Result<(), Self> {
        flow.continue_value().ok_or(Unlisted::Stopped)
    }
}

pub(super) trait Listing {
    fn list(&self, take: Sink) -> Result<(), Unlisted>;

    /// What holds of all the candidates and of their next `predict` outputs, if that can be told without listing them.
    fn outline(&mut self, _predict: usize, _limit: usize) -> Option<Outline> {
        None
    }
}

impl Listing for Vec<Vec<Int>> {
    fn list(&self, take: Sink) -> Result<(), Unlisted> {
        Unlisted::unless_continued(self.iter().try_for_each(|cells| take(cells)))
    }
}

/// A problem, ready to be solved.
pub(super) struct Solution<'a> {
    pub solver: Solver,
    /// Roughly, the work that it has taken so far.
    pub spent: f64,
    /// Roughly, the work that is left in finding the candidates.
    pub search_work: f64,
    /// Roughly, the logarithm of their number.
    pub candidates: f64,
    /// Roughly, the logarithm of the matches among them, if that can be told without trying any.
    pub matches: Option<f64>,
    /// Whether it is proved that every one of them matches.
    pub is_exact: bool,
    /// The ways through the game that were left out. With none, the candidates hold every match.
    pub unfollowed: Option<Unfollowed>,
    pub listing: Box<dyn Listing + 'a>,
}

impl Solution<'_> {
    /// For candidates that are at hand.
    pub fn listed(solver: Solver, candidates: Vec<Vec<Int>>) -> Self {
        Self {
            solver,
            spent: 0.0,
            search_work: 0.0,
            candidates: (candidates.len() as f64).log2(),
            matches: None,
            is_exact: false,
            unfollowed: None,
            listing: Box::new(candidates),
        }
    }

    /// Whether its candidates are more than would ever be replayed.
    pub fn is_hopeless(&self) -> bool {
        self.candidates > MAX_REPLAYED_BITS
    }

    /// The work of finding the candidates and replaying them.
    pub fn work(&self) -> f64 {
        log2_sum([self.search_work, self.candidates + REPLAY_BITS])
    }
}
