//! The longest drought within some outputs. The chance that it reaches a length is that of a drought of that length.

use luck_lang::{Int, Sight};

use super::matches;
use super::view::STEP_BYTES;
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::Chain;
use crate::math::sums::{self, Spread};
use crate::{Amount, Automaton};

/// The least chance of a length that is worked out. Each is the difference of two floats.
const PRECISION: f64 = 1e-13;

/// For a chain that shows 1 for what is `wanted`, and else 0.
pub(super) fn spread(chain: &Chain<f64>, wanted: &Sight, n: u64, budget: &mut Budget) -> Result<Spread, Exhausted> {
    // For each length from 0, the chance of a drought at least that long.
    let mut reached = vec![1.0];
    while reached[reached.len() - 1] > PRECISION {
        let drought = Automaton::drought(wanted, reached.len() as u32);
        let chance = matches::chance_within(&chain.product(&drought, budget.bytes / STEP_BYTES, budget)?, n, budget)?;
        if chance.is_zero() && reached.len() == 1 {
            return Ok(sums::nothing());
        }
        reached.push(chance.value);
    }
    let mean: f64 = reached[1..].iter().sum();
    let mut chances = Vec::from_iter((0u32..).zip(reached.windows(2).map(|pair| pair[0] - pair[1])));
    chances.retain(|&(_, chance)| chance > PRECISION);
    let variance = chances.iter().map(|&(length, chance)| chance * (f64::from(length) - mean).powi(2)).sum();
    Ok(Spread {
        mean: Amount::float(mean),
        sd: Amount::float(if chances.len() > 1 { variance } else { 0.0 }).root(),
        chances: chances.into_iter().map(|(length, chance)| (Int::from(length), Amount::float(chance))).collect(),
        otherwise: Amount::below(PRECISION),
    })
}
