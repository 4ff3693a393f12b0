//! The distribution of a sum by direct convolution: each state carries the chance of each sum so far.

use std::collections::BTreeMap;

use luck_lang::Int;
use rustc_hash::FxHashMap;

use super::{Chances, LISTED, endless, kind};
use crate::Amount;
use crate::math::amount::FLOOR;
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Chain, Mass, Number, TransitionMatrix};

/// The chances that can be moved on for the price of one step of a budget.
const CELLS_PER_STEP: u64 = 16;
/// The memory for a cell of a dense row: a float in each of two rows, which grow by doubling.
const CELL_BYTES: usize = 32;
/// The memory for an entry of a sparse list.
const MASS_BYTES: usize = 256;

/// The chance of each sum of `rises`, with a dense row of chances for each state.
pub(super) fn convolve(
    matrix: &TransitionMatrix<f64>,
    rises: &[u32],
    n: u64,
    budget: &mut Budget,
) -> Result<Vec<(u64, Amount)>, Exhausted> {
    // Each row has the sum that its first cell stands for.
    let mut rows = vec![(0u64, Vec::new()); matrix.rows.len()];
    let mut next = vec![(0u64, Vec::<f64>::new()); matrix.rows.len()];
    rows[0].1.push(1.0);
    for done in 1..=n {
        let steps = || rows.iter().zip(&matrix.rows).filter(|((_, row), _)| !row.is_empty());
        let steps = || {
            steps().flat_map(|((first, row), steps)| {
                steps.iter().map(move |step| (first + u64::from(rises[kind(step)]), row, step))
            })
        };
        let mut ends = vec![[u64::MAX, 0]; rows.len()];
        let mut work = 0;
        for (first, row, step) in steps() {
            let [lo, end] = &mut ends[step.to as usize];
            *lo = first.min(*lo);
            *end = (first + row.len() as u64).max(*end);
            work += row.len() as u64 + 8;
        }
        let lengths = || ends.iter().map(|&[lo, end]| end.saturating_sub(lo));
        // Rows seldom shrink, so it gives up as soon as the steps that are left would cost too much.
        let is_hopeless =
            done.is_power_of_two() && done >= 16 && (work / CELLS_PER_STEP).saturating_mul(n - done) > 2 * budget.work;
        if is_hopeless || lengths().any(|length| length > LISTED as u64) {
            return Err(Exhausted::Work);
        }
        let cells: u64 = lengths().sum();
        budget.hold((cells as usize).saturating_mul(CELL_BYTES))?;
        budget.spend((work + cells) / CELLS_PER_STEP + 1)?;
        for (((first, row), &[lo, _]), length) in next.iter_mut().zip(&ends).zip(lengths()) {
            *first = lo;
            row.clear();
            row.resize(length as usize, 0.0);
        }
        for (first, row, step) in steps() {
            let (lo, sums) = &mut next[step.to as usize];
            // Raising a small chance first keeps its product at the floor, and out of the slow subnormal floats.
            let least = FLOOR / step.weight;
            for (sum, &chance) in sums[(first - *lo) as usize..].iter_mut().zip(row) {
                *sum += if chance > least || chance == 0.0 { chance } else { least } * step.weight;
            }
        }
        std::mem::swap(&mut rows, &mut next);
    }
    let mut chances = BTreeMap::<u64, f64>::new();
    let cells = rows.into_iter().filter(|(_, row)| !row.is_empty()).flat_map(|(first, row)| (first..).zip(row));
    for (sum, chance) in cells.filter(|&(_, chance)| chance > 0.0) {
        *chances.entry(sum).or_default() += chance;
    }
    Ok(chances.into_iter().map(|(sum, chance)| (sum, Amount::float(chance).possible())).collect())
}

/// The chance of each sum, with a sparse list of the sums that each state can have. Those may lie far apart.
pub(crate) fn listed<N: Number>(
    chain: &Chain<N>,
    worths: &[Int],
    n: u64,
    budget: &mut Budget,
) -> Result<Chances, Exhausted> {
    let (matrix, worths) = endless(chain, worths, budget)?;
    let mut masses = FxHashMap::from_iter([((0, Int::ZERO), N::Mass::whole(Int::ONE))]);
    for left in (0..n).rev() {
        for ((state, sum), mass) in std::mem::take(&mut masses) {
            let row = &matrix.rows[state as usize];
            budget.spend((mass.cost() + 4) * row.len() as u64)?;
            for step in row {
                let key = (if left > 0 { step.to } else { 0 }, sum + worths[kind(step)]);
                masses.entry(key).or_default().add_chance(&mass, &step.weight);
            }
            if masses.len() > LISTED {
                return Err(Exhausted::Work);
            }
            budget.hold(masses.len() * MASS_BYTES)?;
        }
    }
    let unit = matrix.unit_after(n);
    let mut chances = Chances::new();
    for ((_, sum), mass) in masses {
        let chance = N::ratio(mass, &unit);
        budget.spend(chance.cost())?;
        chances.push((sum, chance.amount().possible()));
    }
    chances.sort_unstable_by_key(|&(sum, _)| sum);
    Ok(chances)
}
