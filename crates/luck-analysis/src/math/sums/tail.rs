//! The chance that a sum comes out as high or as low as it did, with its digits however small it is.
//!
//! The bulk of the distribution is known to a fixed precision. A value far from it is reached by exponential
//! tilting to the saddle point: with each step's weight multiplied by e^(t × rise), that value is the typical one, and
//! P(s) = M(t) e^(-t s) P_t(s). A game that can end is taken to have lasted.

use dashu_ratio::RBig;
use luck_lang::Int;

use super::convolution::convolve;
use super::fourier::{Window, log_mgf, tilts};
use super::{Progression, kind};
use crate::Amount;
use crate::math::amount::TINY;
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Chain, TransitionMatrix};

/// The work up to which convolution goes first, some milliseconds.
const QUICK_CONVOLUTION: u64 = 1 << 20;
/// The most memory that it may take.
const CONVOLUTION_BYTES: usize = 64 << 20;
/// A tail below this is worked out again with a tilt.
const FAR_TAIL: f64 = 1e-4;
/// The greatest tilt, times the greatest rise.
const STEEPEST: f64 = 200.0;

/// How a value of a sum stands.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tails {
    pub at_most: Amount,
    pub at_least: Amount,
    /// The logarithm of the chance of that very value, if it can be told. Minus infinity is a proof.
    pub log_chance: Option<f64>,
}

/// The sum of the worths of a chain's first outputs.
pub(crate) struct Sum {
    matrix: TransitionMatrix<f64>,
    progression: Progression,
    n: u64,
    /// The chance of each sum of rises, in ascending order.
    bulk: Vec<(u64, Amount)>,
    /// It is there if that leaves some sums out.
    window: Option<Truncation>,
}

#[derive(Clone, Copy)]
struct Truncation {
    /// That of each chance.
    error: f64,
    /// The logarithm of the chance of lasting, which the chances have been divided by.
    log_total: f64,
}

impl Sum {
    /// The chain has to be able to last for `n` outputs.
    pub fn new(chain: &Chain<f64>, worths: &[Int], n: u64, budget: &mut Budget) -> Result<Self, Exhausted> {
        let matrix = chain.matrix(|_| true, budget)?;
        let progression = Progression::of(worths).ok_or(Exhausted::Precision)?;
        let whole = |budget: &mut Budget| {
            let mut bulk = budget.lend(budget.work, |part| {
                part.bytes = part.bytes.min(CONVOLUTION_BYTES);
                convolve(&matrix, &progression.rises, n, part)
            })?;
            let total: f64 = bulk.iter().map(|(_, chance)| chance.value).sum();
            // Chances that were raised to the floor would then count.
            if total <= 1e-10 {
                return Err(Exhausted::Precision);
            }
            for (_, chance) in &mut bulk {
                chance.value /= total;
            }
            Ok::<_, Exhausted>((bulk, None))
        };
        let windowed = |budget: &mut Budget| {
            let window = Window::new(&matrix, &progression.rises, n, 0.0, budget)?;
            let bulk = window.chances().map(|(rise, chance)| (rise, Amount::float(chance))).collect();
            Ok::<_, Exhausted>((bulk, Some(Truncation { error: window.error, log_total: window.log_total })))
        };
        let quick = budget.lend(QUICK_CONVOLUTION, whole).or_else(|_| budget.lend(budget.work / 2, windowed));
        let (bulk, window) = quick.or_else(|_| whole(budget))?;
        Ok(Self { matrix, progression, n, bulk, window })
    }

    /// Takes the same distribution in fractions.
    pub fn refine(&mut self, chances: Vec<(Int, Amount)>) {
        let rise = |sum| self.progression.rise(sum, self.n).0.as_u64();
        self.bulk = chances.into_iter().map(|(sum, chance)| (rise(sum), chance)).collect();
        self.window = None;
    }

    /// Each sum that is not negligible, with its chance.
    pub fn chances(&self) -> impl Iterator<Item = (Int, f64)> {
        self.bulk.iter().map(|(rise, chance)| (self.progression.sum(*rise, self.n), chance.value))
    }

    /// The mean and the standard deviation.
    pub fn moments(&self) -> [f64; 2] {
        let centre = self.bulk.iter().max_by(|a, b| a.1.value.total_cmp(&b.1.value)).map_or(0, |&(rise, _)| rise);
        let moment = |about: f64, power| {
            let each =
                |(rise, chance): &(u64, Amount)| (*rise as f64 - centre as f64 - about).powi(power) * chance.value;
            self.bulk.iter().map(each).sum::<f64>()
        };
        let off = moment(0.0, 1);
        let spacing = self.progression.spacing.as_f64();
        [self.progression.sum(centre, self.n).as_f64() + off * spacing, moment(off, 2).max(0.0).sqrt() * spacing]
    }

    /// Unless it `is_precise`, a far tail may be off by about 1e-13.
    pub fn tails(&self, sum: Int, is_precise: bool, budget: &mut Budget) -> Tails {
        let (rise, is_on_progression) = self.progression.rise(sum, self.n);
        let below = self.bulk.partition_point(|&(listed, _)| Int::from(listed) <= rise);
        let exact = self.bulk[..below].last().filter(|&&(listed, _)| is_on_progression && Int::from(listed) == rise);
        let parts = [&self.bulk[..below], &self.bulk[below - usize::from(exact.is_some())..]];
        let [mut at_most, mut at_least] = parts.map(|part| self.total(part));
        let least = self.window.map_or(TINY, |window| window.error / FAR_TAIL);
        let mut log_chance = match exact {
            Some((_, chance)) => (chance.value > least).then(|| chance.value.ln()),
            None => (self.window.is_none() || !is_on_progression).then_some(f64::NEG_INFINITY),
        };

        let is_high = at_least.value < at_most.value;
        let tail = if is_high { &mut at_least } else { &mut at_most };
        if is_precise && tail.value < FAR_TAIL && (self.window.is_some() || log_chance.is_none()) {
            let edge = rise + Int::from(is_high && !is_on_progression);
            let (far, log_at_edge) =
                self.far(edge, is_high, budget).unwrap_or((Amount::below(tail.value + least), None));
            if self.window.is_some() {
                *tail = far;
            }
            log_chance = log_at_edge.filter(|_| is_on_progression).or(log_chance);
        }
        Tails { at_most, at_least, log_chance }
    }

    fn total(&self, part: &[(u64, Amount)]) -> Amount {
        let fractions: Option<Vec<_>> = part.iter().map(|(_, chance)| chance.exact.clone()).collect();
        match fractions.filter(|_| self.window.is_none()) {
            Some(fractions) => Amount::exactly(fractions.into_iter().fold(RBig::ZERO, |sum, chance| sum + chance)),
            None if self.window.is_none() && part.len() == self.bulk.len() => Amount::exactly(1),
            None => Amount::float(part.iter().map(|(_, chance)| chance.value).sum::<f64>().min(1.0)).possible(),
        }
    }

    /// The chance of a sum of rises from `edge` on, upwards or downwards, and the logarithm of that of `edge` itself.
    fn far(&self, edge: Int, is_high: bool, budget: &mut Budget) -> Result<(Amount, Option<f64>), Exhausted> {
        let rises = &self.progression.rises;
        let sign = if is_high { 1.0 } else { -1.0 };
        let nothing = (Amount::exactly(0), Some(f64::NEG_INFINITY));
        let edge = edge.as_f64();
        let most = f64::from(rises.iter().copied().max().unwrap_or(0));
        if edge < 0.0 && !is_high || edge > most * self.n as f64 && is_high {
            return Ok(nothing);
        }
        // Chernoff's bound is convex in the tilt, and least where the edge is the mean.
        let mut bound = |tilt: f64| Ok(log_mgf(&self.matrix, rises, self.n, tilt.into(), budget)?.re - tilt * edge);
        let tilt = sign * least_at(tilts(most.max(1.0), self.n, STEEPEST), |size| bound(sign * size))?;
        let window = Window::new(&self.matrix, rises, self.n, tilt, budget)?;
        let scale = window.log_total - tilt * edge - self.window.map_or(0.0, |window| window.log_total);
        let beyond = || window.chances().filter(|&(rise, _)| sign * (rise as f64 - edge) >= 0.0);
        let share: f64 = beyond().map(|(rise, chance)| chance * (-tilt * (rise as f64 - edge)).exp()).sum();
        let least = window.error / FAR_TAIL;
        if share > least {
            let at_edge = beyond().find(|&(rise, chance)| rise as f64 == edge && chance > least);
            let tail = Amount::float((scale + share.ln()).exp()).possible();
            return Ok((tail, at_edge.map(|(_, chance)| scale + chance.ln())));
        }
        let is_out_of_reach = self.furthest(sign, budget).is_ok_and(|furthest| furthest < sign * edge);
        Ok(if is_out_of_reach { nothing } else { (Amount::below(2.0 * least * scale.exp()), None) })
    }

    /// The greatest sum of rises, each taken with a sign.
    fn furthest(&self, sign: f64, budget: &mut Budget) -> Result<f64, Exhausted> {
        budget.spend(self.n.saturating_mul(self.matrix.edges) / 16)?;
        let mut best = vec![0.0; self.matrix.rows.len()];
        for _ in 0..self.n {
            let onward = |step| sign * f64::from(self.progression.rises[kind(step)]) + best[step.to as usize];
            best =
                self.matrix.rows.iter().map(|row| row.iter().map(onward).fold(f64::NEG_INFINITY, f64::max)).collect();
        }
        Ok(best[0])
    }
}

/// Where a convex function is least: between 0 and the first of some `ends` at which it has risen again, by golden-section search.
fn least_at(
    ends: impl Iterator<Item = f64>,
    mut value: impl FnMut(f64) -> Result<f64, Exhausted>,
) -> Result<f64, Exhausted> {
    const SECTION: f64 = 0.381_966_011_250_105;
    let mut end = 0.0;
    let mut last = f64::INFINITY;
    for next in ends {
        end = next;
        let at_end = value(end)?;
        if at_end > last {
            break;
        }
        last = at_end;
    }
    // The middle point lies nearer to `near` than to `far`.
    let mut near = 0.0;
    let mut far = end;
    let mut middle = SECTION * end;
    let mut least = value(middle)?;
    for _ in 0..22 {
        let probe = middle + SECTION * (far - middle);
        let at_probe = value(probe)?;
        if at_probe < least {
            near = middle;
            middle = probe;
            least = at_probe;
        } else {
            far = near;
            near = probe;
        }
    }
    Ok(middle)
}
