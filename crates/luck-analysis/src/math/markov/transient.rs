//! The transient distribution of a chain: where it is after some steps, and its visits to each state on the way.
//!
//! In floats, power iteration soon converges to the dominant eigenvector: each period only multiplies all masses by one
//! factor f. The visits of k more periods are then those of the last times f (f^k - 1) / (f - 1), so the time does not
//! grow with the number of steps.

use luck_lang::Int;
use num_complex::ComplexFloat;

use super::{Chain, Label, Mass, Number, Step};
use crate::math::amount::{FLOOR, TINY};
use crate::math::budget::{Budget, Exhausted};

/// How closely masses agree once they have converged.
const TOLERANCE: f64 = 1e-14;
/// The fewest steps that count as a period, so that the error of its factor is spread over many.
const MIN_PERIOD: u64 = 32;

/// A chain whose weights are masses. What takes a step that ends the game is lost.
#[derive(Debug)]
pub(crate) struct TransitionMatrix<M> {
    pub rows: Vec<Vec<Step<M>>>,
    /// The mass that stands for 1. After `n` steps, its `n`th power does.
    pub unit: M,
    pub edges: u64,
}

/// For each state a chance, or an expected number, unless that is zero by structure.
pub(crate) type Weights<N> = Vec<Option<N>>;

impl<N: Number> Chain<N> {
    /// The steps that show an output, and that `keeps` allows.
    pub fn matrix(
        &self,
        keeps: impl Fn(Label) -> bool,
        budget: &mut Budget,
    ) -> Result<TransitionMatrix<N::Mass>, Exhausted> {
        let is_kept = |step: &&Step<N>| step.label != Label::End && keeps(step.label);
        let mut unit = N::Mass::whole(Int::ONE);
        for step in self.0.iter().flatten().filter(is_kept) {
            budget.spend(unit.cost())?;
            unit = step.weight.refine(unit);
        }
        let step = |&Step { ref weight, label, to }: &Step<N>| Step { weight: weight.mass(&unit), label, to };
        let rows: Vec<Vec<_>> = self.0.iter().map(|steps| steps.iter().filter(is_kept).map(step).collect()).collect();
        Ok(TransitionMatrix { edges: rows.iter().map(|row| row.len() as u64).sum(), rows, unit })
    }

    /// From the start, by the steps that `keeps` allows: the visits to each state before one of the first
    /// `steps`, and where the chain is after them.
    pub fn visits(
        &self,
        steps: u64,
        keeps: impl Fn(Label) -> bool,
        budget: &mut Budget,
    ) -> Result<[Weights<N>; 2], Exhausted> {
        let matrix = self.matrix(keeps, budget)?;
        let mut masses = matrix.start();
        let visits = matrix.advance(&mut masses, steps, budget)?;
        let unit = matrix.unit_after(steps);
        let last = N::ratio(N::Mass::whole(Int::ONE), &unit);
        budget.spend(last.cost() * 2 * visits.iter().filter(|mass| !mass.is_zero()).count() as u64)?;
        let weight = |mass: N::Mass| (!mass.is_zero()).then(|| N::ratio(mass, &unit));
        Ok([visits, masses].map(|masses| masses.into_iter().map(weight).collect()))
    }
}

impl<M: Mass> TransitionMatrix<M> {
    pub fn start(&self) -> Vec<M> {
        (0..self.rows.len()).map(|state| M::whole(Int::from(state == 0))).collect()
    }

    pub fn unit_after(&self, steps: u64) -> M {
        (0..u64::BITS).rev().fold(M::whole(Int::ONE), |power, bit| match steps >> bit & 1 {
            0 => power.times(&power),
            _ => power.times(&power).times(&self.unit),
        })
    }

    /// Pays for one step from some masses. Whole numbers never converge, so there must be enough for all that are `left`.
    pub fn spend(&self, masses: &[M], left: u64, budget: &mut Budget) -> Result<(), Exhausted> {
        let rows = masses.iter().zip(&self.rows).filter(|(mass, _)| !mass.is_zero());
        let width = self.unit.cost();
        match width {
            0 => budget.spend((self.edges + masses.len() as u64) / 64 + 1),
            _ if left * width > budget.work => Err(Exhausted::Work),
            _ => budget.spend(rows.map(|(mass, row)| mass.cost() * (width / 2) * (row.len() as u64 + 2)).sum()),
        }
    }

    /// Moves the masses on, and gives their sum before each step.
    pub fn advance(&self, masses: &mut Vec<M>, steps: u64, budget: &mut Budget) -> Result<Vec<M>, Exhausted> {
        let mut visits = vec![M::default(); masses.len()];
        let mut next = vec![M::default(); masses.len()];
        let mut convergence = Convergence::default();
        let mut earlier = vec![0.0; masses.len()];
        let mut left = steps;
        while left > 0 {
            self.spend(masses, left, budget)?;
            for ((mass, row), visits) in masses.iter_mut().zip(&self.rows).zip(&mut visits) {
                let mass = std::mem::take(mass);
                *visits = visits.times(&self.unit);
                if !mass.is_zero() {
                    visits.add_product(&mass, &self.unit);
                    for step in row {
                        next[step.to as usize].add_chance(&mass, &step.weight);
                    }
                }
            }
            std::mem::swap(masses, &mut next);
            left -= 1;
            // Here `visits` is the sum since the masses were last saved.
            let Some((masses, recent)) = M::floats(masses).zip(M::floats(&mut visits)) else { continue };
            if let Some((factor, period)) = convergence.repeat(masses, 0.0).filter(|&(_, period)| period <= left) {
                let times = (left / period) as f64;
                let log_factor = factor.min(1.0).ln();
                let series = if log_factor == 0.0 {
                    times
                } else {
                    factor * (log_factor * times).exp_m1() / log_factor.exp_m1()
                };
                for visits in recent.iter_mut() {
                    *visits *= 1.0 + series;
                }
                let last = (log_factor * times).exp();
                for mass in masses.iter_mut().filter(|mass| **mass > 0.0) {
                    *mass = (*mass * last).max(FLOOR);
                }
                left %= period;
                convergence = Convergence::default();
            } else if masses.iter().all(|&mass| mass == 0.0) {
                break;
            }
            if convergence.note(masses) {
                for (earlier, recent) in earlier.iter_mut().zip(recent) {
                    *earlier += std::mem::take(recent);
                }
            }
        }
        for (visits, earlier) in M::floats(&mut visits).into_iter().flatten().zip(earlier) {
            *visits += earlier;
        }
        Ok(visits)
    }
}

/// Watches for masses that are a multiple of earlier ones. Those are saved ever less often, as in Brent's cycle detection.
#[derive(Debug, Default)]
pub(crate) struct Convergence<T> {
    saved: Vec<T>,
    /// The place of the largest of those.
    pivot: usize,
    /// The steps since then.
    age: u64,
    /// The most that may pass.
    term: u64,
}

impl<T: ComplexFloat<Real = f64>> Convergence<T> {
    /// To be called after each step: the factor and the period, if the masses have converged. Each must agree
    /// to its own precision, or to that of a share `slack` of the largest.
    pub fn repeat(&mut self, masses: &[T], slack: f64) -> Option<(T, u64)> {
        self.age += 1;
        let factor = masses[self.pivot] / *self.saved.get(self.pivot).filter(|_| self.age >= MIN_PERIOD)?;
        let slack = slack * masses[self.pivot].l1_norm();
        let agrees = |(&now, &then): (&T, &T)| {
            let size = now.l1_norm();
            let earlier_size = then.l1_norm();
            let is_at_floor = size.max(earlier_size) < TINY;
            (slack > 0.0 || (size == 0.0) == (earlier_size == 0.0))
                && (is_at_floor || (now - then * factor).l1_norm() <= TOLERANCE * (size + slack))
        };
        (factor.is_finite() && masses.iter().zip(&self.saved).all(agrees)).then_some((factor, self.age))
    }

    /// To be called after that: it says whether it has saved the masses.
    pub fn note(&mut self, masses: &[T]) -> bool {
        let is_due = self.age >= self.term;
        if is_due {
            let pivot = (0..masses.len()).max_by(|&a, &b| masses[a].l1_norm().total_cmp(&masses[b].l1_norm()));
            let term = (self.term + self.term / 2).max(MIN_PERIOD + 8);
            *self = Self { saved: masses.to_vec(), pivot: pivot.unwrap_or(0), age: 0, term };
        }
        is_due
    }
}
