//! One way through a game, and what a solver is told along it.

use luck_lang::Interval;
use luck_lang::ir::BlockId;

use super::narrowing::Narrowed;
use super::obstacle::Unfollowed;
use super::state::State;
use super::terms::{Term, Terms};
use crate::math::integers::log2_count;
use crate::tuning::find::RARE_BRANCH_BITS;

/// A term has to be in one of some ranges.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub term: Term,
    /// In ascending order.
    pub allowed: Vec<Interval>,
    /// Roughly, what it tells beyond those before it.
    pub bits: f64,
}

impl Constraint {
    pub fn hull(&self) -> Interval {
        self.allowed[0].hull(self.allowed[self.allowed.len() - 1])
    }
}

/// An output, or the condition of a branch.
pub(super) struct Observation<'a> {
    /// Its cells.
    pub values: &'a [Term],
    /// What they may be together.
    pub choices: &'a [Vec<Interval>],
    /// The same for each cell alone, where that narrows it.
    pub constraints: &'a [Constraint],
    pub narrowed: &'a Narrowed,
    pub is_branch: bool,
    /// Whether the path has ever taken a rare branch.
    pub is_rare: bool,
}

/// What an observation has done for a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Impossible,
    Open,
    /// More would not help.
    Enough,
}

/// What a solver makes of the paths through a game.
pub(super) trait Theory {
    /// What it has learnt along one.
    type Knowledge: Clone;

    fn learn(&mut self, terms: &Terms, knowledge: &mut Self::Knowledge, seen: &Observation) -> Progress;

    /// Whether a path that has ended leaves few enough seeds to list. If one does not, rare paths are not worth following.
    fn is_promising(&self, _: &Self::Knowledge) -> bool {
        true
    }

    /// Whether it can make use of a remainder. If not, one of a small seed is worked out for each value of that.
    fn takes_remainders(&self) -> bool {
        true
    }

    /// Whether a choice between two terms is as useful as each of them.
    fn may_merge(&mut self, _: &Terms, _sides: [Term; 2], _merged: Term) -> bool {
        true
    }
}

#[derive(Clone)]
pub(super) struct Path<K> {
    pub state: State,
    /// Whether the state is at the end of its block.
    pub has_run: bool,
    /// The outputs of the recording that are behind it.
    pub position: usize,
    /// The errors that it may still make.
    pub errors: u32,
    pub narrowed: Narrowed,
    pub knowledge: K,
    pub has_enough: bool,
    pub is_rare: bool,
    /// A rare branch for which it is yet to wait, after the position from which it does.
    pub rare_branch: Option<(usize, Unfollowed)>,
}

impl<K: Clone> Path<K> {
    pub fn new(state: State, errors: u32, knowledge: K) -> Self {
        Self {
            state,
            has_run: false,
            position: 0,
            errors,
            narrowed: Narrowed::default(),
            knowledge,
            has_enough: false,
            is_rare: false,
            rare_branch: None,
        }
    }

    pub fn at(&self, block: BlockId) -> Self {
        let mut path = self.clone();
        path.state.block = block;
        path
    }

    /// Adds that some values fit one of some choices, unless they cannot. It gives roughly the bits that this tells.
    pub fn observe(
        &mut self,
        terms: &Terms,
        theory: &mut impl Theory<Knowledge = K>,
        values: &[Term],
        choices: &[Vec<Interval>],
    ) -> Option<f64> {
        self.tell(terms, theory, values, choices, false)
    }

    pub fn observe_branch(
        &mut self,
        terms: &Terms,
        theory: &mut impl Theory<Knowledge = K>,
        condition: Term,
        flag: u8,
    ) -> Option<f64> {
        self.tell(terms, theory, &[condition], &[vec![Interval::point(flag)]], true)
    }

    fn tell(
        &mut self,
        terms: &Terms,
        theory: &mut impl Theory<Knowledge = K>,
        values: &[Term],
        choices: &[Vec<Interval>],
        is_branch: bool,
    ) -> Option<f64> {
        let ranges = Vec::from_iter(values.iter().map(|&value| self.narrowed.range(terms, value)));
        let fit =
            |choice: &Vec<Interval>| ranges.iter().zip(choice).map(|(range, &allowed)| range.meet(allowed)).collect();
        let choices: Vec<Vec<_>> = choices.iter().filter_map(fit).collect();
        if choices.is_empty() {
            return None;
        }
        let mut constraints = Vec::new();
        for (cell, &term) in values.iter().enumerate() {
            let allowed = Interval::union(choices.iter().map(|choice| choice[cell]).collect());
            if allowed != [ranges[cell]] {
                let mut constraint = Constraint { term, allowed, bits: 0.0 };
                let hull = constraint.hull();
                let share: f64 =
                    constraint.allowed.iter().map(|&range| (log2_count(range) - log2_count(hull)).exp2()).sum();
                constraint.bits = self.narrowed.narrow(terms, term, hull)? - share.log2();
                constraints.push(constraint);
            }
        }
        let bits = constraints.iter().map(|constraint| constraint.bits).sum();
        self.is_rare |= is_branch && bits >= RARE_BRANCH_BITS;
        let seen = Observation {
            values,
            choices: &choices,
            constraints: &constraints,
            narrowed: &self.narrowed,
            is_branch,
            is_rare: self.is_rare,
        };
        let progress = theory.learn(terms, &mut self.knowledge, &seen);
        self.has_enough |= progress == Progress::Enough;
        (progress != Progress::Impossible).then_some(bits)
    }
}
