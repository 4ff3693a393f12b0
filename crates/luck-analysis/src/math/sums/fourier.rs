//! The distribution of a sum over many steps of a chain, by inverting its characteristic function.
//!
//! The moment generating function M(z) = E e^(z × sum) is the total mass after n steps of the chain in which each
//! step's weight is multiplied by e^(z × rise). Power iteration soon converges, so it costs little for any n.
//!
//! For real z, Chernoff's bound P(sum >= s) <= M(z) e^(-z s) gives a window of W sums that holds all but a trace. Then
//! P(sum = s) = (1 + 2 Re Σ M(2πik / W) e^(-2πiks / W)) / W over k = 1..W/2, and nearly all of those terms are negligible.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::{LISTED, kind};
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Convergence, TransitionMatrix};

/// The logarithm of a chance, or of a term of the transform, that counts as nothing. It is about 4e-18.
const LOG_NEGLIGIBLE: f64 = -40.0;
/// The error that is allowed for in each chance. Truncation adds under 2e-17. The rest is the tolerance of power
/// iteration, 1e-14 a period, with a margin that the tests below hold against direct convolution.
const ERROR: f64 = 1e-13;
/// The steps from which rounding errors add up past that, as a random walk does.
const STEPS_PER_ERROR: f64 = 1e4;
/// The steps from which frequencies are skipped.
const MIN_STEPS_TO_SKIP: u64 = 2000;
/// The steps for which a negligible term is then followed further, so that its size is known.
const STEPS_TO_CONVERGE: u64 = 160;
/// The frequencies that are likely to be needed at most, for an early guess at the work.
const USUAL_FREQUENCIES: u64 = 2000;
/// The most that the depth of a term is taken to change from one frequency to the next. See [`skippable`].
const MAX_DEPTH_SLOPE: f64 = 1.5;

/// The chances of the sums of rises that are not negligible.
pub(super) struct Window {
    first: u64,
    chances: Vec<f64>,
    /// A bound on the error of each.
    pub error: f64,
    /// The logarithm of the weight of all paths together, which the chances have been divided by.
    pub log_total: f64,
}

/// The sum of the first `n` rises, under exponential tilting.
struct TiltedSum<'a> {
    matrix: &'a TransitionMatrix<f64>,
    rises: &'a [u32],
    n: u64,
    tilt: f64,
    log_total: f64,
}

impl TiltedSum<'_> {
    fn log_mgf(&self, z: Complex64, budget: &mut Budget) -> Result<Complex64, Exhausted> {
        Ok(log_mgf(self.matrix, self.rises, self.n, z + self.tilt, budget)? - self.log_total)
    }

    fn greatest_rise(&self) -> f64 {
        f64::from(self.rises.iter().copied().max().unwrap_or(0).max(1))
    }

    /// By Chernoff's bound, a value that `sign` × sum passes with a negligible chance. It is at most `bound`.
    fn chernoff_bound(&self, sign: f64, mut bound: f64, budget: &mut Budget) -> f64 {
        // The bound falls and then rises again as the tilt is doubled.
        let mut last = f64::INFINITY;
        for tilt in tilts(self.greatest_rise(), self.n, 64.0) {
            let moment = budget.lend(budget.work / 128, |budget| self.log_mgf((sign * tilt).into(), budget));
            let next = moment.map_or(f64::INFINITY, |moment| (moment.re - LOG_NEGLIGIBLE) / tilt);
            if next >= last {
                break;
            }
            last = next;
            bound = bound.min(next);
        }
        bound
    }
}

/// The frequencies after one whose term has a logarithm, which are sure to be negligible too.
///
/// Over many steps, the characteristic function is large only near the frequencies at which nearly all rises are in phase,
/// and each such peak is as wide as that at 0. There log |M| = -d^2 / 2, with a depth of d = 2πσ |k - k0| / W. The window
/// has a width of at least 2σ sqrt(80), so d changes by at most 0.35 for each k. The slope that is allowed for is four times that.
fn skippable(log_term: f64) -> u64 {
    let depth = |log: f64| (-2.0 * log).max(0.0).sqrt();
    if log_term.is_finite() { ((depth(log_term) - depth(LOG_NEGLIGIBLE)) / MAX_DEPTH_SLOPE) as u64 } else { 0 }
}

impl Window {
    /// Each step's weight is multiplied by e^(`tilt` × its rise).
    pub fn new(
        matrix: &TransitionMatrix<f64>,
        rises: &[u32],
        n: u64,
        tilt: f64,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let log_total = budget.lend(budget.work / 256, |budget| log_mgf(matrix, rises, n, tilt.into(), budget))?.re;
        let sum = TiltedSum { matrix, rises, n, tilt, log_total };
        let first = (-sum.chernoff_bound(-1.0, 0.0, budget)).floor() as u64;
        let last = sum.chernoff_bound(1.0, sum.greatest_rise() * n as f64, budget).ceil() as u64;
        // An odd width has no frequency that is its own mirror image.
        let width = (last.saturating_sub(first) + 1) | 1;
        if width > LISTED as u64 {
            return Err(Exhausted::Work);
        }
        let root_of_unity = |power: u128| Complex64::cis(TAU * (power % u128::from(width)) as f64 / width as f64);
        let roots = Vec::from_iter((0..width.into()).map(root_of_unity));
        let mut half_sums = vec![0.5; width as usize];
        let budget_before = budget.work;
        let mut frequency = 1;
        while frequency <= width / 2 {
            let log_term = sum.log_mgf(Complex64::I * TAU * frequency as f64 / width as f64, budget)?;
            // A term that has not converged is as slow as the others will be.
            let projected =
                (budget_before - budget.work).saturating_mul((width / 2).min(USUAL_FREQUENCIES) / frequency);
            if (frequency == 1 || frequency == 16) && projected > budget.work {
                return Err(Exhausted::Work);
            }
            budget.monitor.report(2.0 * frequency as f64 / width as f64);
            if log_term.re > LOG_NEGLIGIBLE {
                budget.spend(width / 8)?;
                let term = log_term.exp() / root_of_unity(u128::from(frequency) * u128::from(first));
                for (half_sum, place) in half_sums.iter_mut().zip(0..) {
                    *half_sum += (term * roots[(frequency * place % width) as usize].conj()).re;
                }
            }
            frequency += 1 + if n > MIN_STEPS_TO_SKIP { skippable(log_term.re) } else { 0 };
        }
        let chances = half_sums.into_iter().map(|half| (2.0 * half / width as f64).max(0.0)).collect();
        Ok(Self { first, chances, error: ERROR * (n as f64 / STEPS_PER_ERROR).max(1.0).sqrt(), log_total })
    }

    /// Each sum, with its chance.
    pub fn chances(&self) -> impl Iterator<Item = (u64, f64)> {
        (self.first..).zip(self.chances.iter().copied())
    }
}

/// Ever steeper tilts for rises of up to `most`, as far as `steepest` over that. The gentle ones come first, since a
/// steeply tilted chain may take very long to converge.
pub(super) fn tilts(most: f64, n: u64, steepest: f64) -> impl Iterator<Item = f64> {
    let doublings = (steepest * (n as f64).sqrt()).log2() as i32;
    (0..=doublings).rev().map(move |left| steepest / most / 2f64.powi(left))
}

/// log M(z). For a complex z, it is minus infinity once it is sure to be negligible beside M(Re z).
pub(super) fn log_mgf(
    matrix: &TransitionMatrix<f64>,
    rises: &[u32],
    n: u64,
    z: Complex64,
    budget: &mut Budget,
) -> Result<Complex64, Exhausted> {
    let factors = Vec::from_iter(rises.iter().map(|&rise| (z * f64::from(rise)).exp()));
    let mut iteration = PowerIteration::new(matrix, &factors);
    let is_oscillating = z.im != 0.0;
    // The masses for Re z alone bound these. They are carried along, on the same scale, unless their total stays 1.
    let is_stochastic = matrix.rows.iter().all(|row| row.iter().map(|step| step.weight).sum::<f64>() > 1.0 - 1e-12);
    let mut majorant = (is_oscillating && (z.re != 0.0 || !is_stochastic)).then(|| matrix.start());
    let magnitudes = Vec::from_iter(factors.iter().map(|factor| factor.norm()));
    let steps_to_converge = if n > MIN_STEPS_TO_SKIP { STEPS_TO_CONVERGE } else { 0 };
    let mut convergence = Convergence::default();
    // The logarithm of the masses' true size when `convergence` last saved them, and what that has gained since.
    let mut log_scale = Complex64::ZERO;
    let mut log_growth = 0.0;
    let mut negligible_for = 0;
    let mut left = n;
    budget.spend(rises.len() as u64)?;
    while left > 0 {
        budget.spend(matrix.edges / 8 + 8)?;
        let size = iteration.step();
        left -= 1;
        log_growth += size.ln();
        let masses = &iteration.masses;
        let is_negligible = match &mut majorant {
            Some(majorant) => {
                let shrink = size.recip();
                for (mass, row) in std::mem::replace(majorant, vec![0.0; masses.len()]).into_iter().zip(&matrix.rows) {
                    for step in row {
                        majorant[step.to as usize] += mass * shrink * magnitudes[kind(step)] * step.weight;
                    }
                }
                masses.iter().zip(&*majorant).all(|(mass, bound)| mass.l1_norm() <= bound * LOG_NEGLIGIBLE.exp())
            }
            None => is_oscillating && log_scale.re + log_growth < LOG_NEGLIGIBLE,
        };
        negligible_for = if is_negligible { negligible_for + 1 } else { 0 };
        if size == 0.0 || negligible_for > steps_to_converge {
            return Ok(f64::NEG_INFINITY.into());
        }
        let slack = if is_oscillating { 1.0 } else { 1e-200 };
        if let Some((factor, period)) = convergence.repeat(masses, slack).filter(|&(_, period)| period <= left) {
            log_scale += (factor.ln() + log_growth) * (left / period) as f64;
            left %= period;
            convergence = Convergence::default();
        }
        if convergence.note(masses) {
            log_scale += std::mem::take(&mut log_growth);
        }
    }
    Ok(log_scale + log_growth + iteration.masses.into_iter().sum::<Complex64>().ln())
}

/// Masses that are stepped by a complex matrix, and kept at a size of 1.
struct PowerIteration {
    /// For each state, the states that follow and their weights.
    rows: Vec<Vec<(usize, Complex64)>>,
    masses: Vec<Complex64>,
    next: Vec<Complex64>,
}

impl PowerIteration {
    /// Each weight is multiplied by the factor of its step's kind.
    fn new(matrix: &TransitionMatrix<f64>, factors: &[Complex64]) -> Self {
        let rows =
            matrix.rows.iter().map(|row| row.iter().map(|step| (step.to as usize, factors[kind(step)] * step.weight)));
        Self {
            rows: rows.map(Vec::from_iter).collect(),
            masses: matrix.start().into_iter().map(Complex64::from).collect(),
            next: vec![Complex64::ZERO; matrix.rows.len()],
        }
    }

    /// Gives the size that the masses came to, before they were divided by it.
    fn step(&mut self) -> f64 {
        for (mass, row) in self.masses.iter_mut().map(std::mem::take).zip(&self.rows) {
            if mass != Complex64::ZERO {
                for &(to, weight) in row {
                    self.next[to] += mass * weight;
                }
            }
        }
        std::mem::swap(&mut self.masses, &mut self.next);
        let size: f64 = self.masses.iter().map(Complex64::l1_norm).sum();
        // Anything less would soon be a subnormal float, which is slow.
        let least = size * 1e-250;
        let shrink = size.recip();
        for mass in &mut self.masses {
            *mass = if mass.l1_norm() > least { *mass * shrink } else { Complex64::ZERO };
        }
        size
    }
}

#[cfg(test)]
mod tests {
    use luck_engine::Monitor;

    use super::*;
    use crate::math::markov::{Label, Step};

    /// Its chances are in 1,024ths, so that each row adds up to exactly 1.
    fn random_matrix(rng: &mut fastrand::Rng, kinds: usize, is_lopsided: bool) -> TransitionMatrix<f64> {
        let states = rng.u32(1..4);
        let mut row = || {
            let mut weights = Vec::from_iter((1..kinds).map(|_| f64::from(rng.u32(100..300)) / 1024.0));
            if is_lopsided {
                weights[0] = 1.0 / 1024.0;
            }
            weights.push(1.0 - weights.iter().sum::<f64>());
            let step = |(weight, kind)| Step { weight, label: Label::Output(kind), to: rng.u32(..states) };
            Vec::from_iter(weights.into_iter().zip(0..).map(step))
        };
        TransitionMatrix {
            rows: (0..states).map(|_| row()).collect(),
            unit: 1.0,
            edges: u64::from(states) * kinds as u64,
        }
    }

    /// The chance of each sum, by convolution. Each state keeps only the sums that matter.
    fn convolved(matrix: &TransitionMatrix<f64>, rises: &[u32], n: u64) -> Vec<f64> {
        let length = (n * u64::from(*rises.iter().max().unwrap()) + 1) as usize;
        let mut chances = vec![vec![0.0; length]; matrix.rows.len()];
        let mut next = chances.clone();
        chances[0][0] = 1.0;
        for _ in 0..n {
            for (sums, row) in chances.iter_mut().zip(&matrix.rows) {
                for (sum, chance) in
                    sums.iter_mut().map(std::mem::take).enumerate().filter(|&(_, chance)| chance > 1e-30)
                {
                    for step in row {
                        next[step.to as usize][sum + rises[kind(step)] as usize] += chance * step.weight;
                    }
                }
            }
            std::mem::swap(&mut chances, &mut next);
        }
        (0..length).map(|sum| chances.iter().map(|sums| sums[sum]).sum()).collect()
    }

    /// Rises that are nearly all multiples of one number have peaks far from 0, which skipping must not pass over.
    #[test]
    fn every_chance_is_within_its_bound_with_and_without_skipping() {
        let mut rng = fastrand::Rng::with_seed(1);
        let monitor = Monitor::default();
        for rises in [&[1, 0][..], &[1, 0, 7], &[3, 0, 5, 10], &[2, 1, 4]] {
            for (n, is_lopsided) in [(150, false), (150, true), (2500, false), (2500, true)] {
                let matrix = random_matrix(&mut rng, rises.len(), is_lopsided);
                let window = Window::new(&matrix, rises, n, 0.0, &mut Budget::of_work(1 << 40, &monitor)).unwrap();
                let mut errors = convolved(&matrix, rises, n);
                for (sum, chance) in window.chances() {
                    if let Some(error) = errors.get_mut(sum as usize) {
                        *error -= chance;
                    }
                }
                let worst = errors.into_iter().map(f64::abs).fold(0.0, f64::max);
                assert!(worst <= window.error, "{rises:?}, {n} steps: off by {worst:e} in {matrix:?}");
            }
        }
    }
}
