//! The entropy rate: the bits in an output, for somebody who has seen the whole game (Blackwell, 1957).
//!
//! What they know of the hidden state is a *belief*. If only few beliefs can come about, those are a
//! chain of their own, in which each output has a known chance.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Chain, Label, Step};
use crate::odds::findings::surprise;

/// Beliefs whose chances differ only in this many last bits are one. A small chance is compared as finely
/// as a large one, or a doubt that is fading would be taken to last for ever.
const IGNORED_BITS: u32 = 22;
/// A doubt that has faded this far is dropped.
const FADED: f64 = 1e-30;
/// The work that beliefs may take for each step of the chain.
const WORK_PER_STEP: u64 = 12;
/// The work that they may take beside that.
const BASE_WORK: u64 = 200_000;

pub(super) fn rate(chain: &Chain<f64>, budget: &mut Budget) -> Result<f64, Exhausted> {
    let beliefs = budget.lend(WORK_PER_STEP * chain.edges() + BASE_WORK, |budget| beliefs(chain, budget))?;
    let shares = beliefs.long_run(budget)?;
    let bits = beliefs
        .0
        .iter()
        .zip(&shares)
        .map(|(row, share)| share.unwrap_or(0.0) * row.iter().map(|step| surprise(step.weight)).sum::<f64>());
    Ok(bits.sum::<f64>() / beliefs.flow(&shares, |step| step.label != Label::End).ok_or(Exhausted::Precision)?)
}

fn beliefs(chain: &Chain<f64>, budget: &mut Budget) -> Result<Chain<f64>, Exhausted> {
    let mut beliefs = IndexMap::<_, _, FxBuildHasher>::from_iter([(Vec::new(), vec![(0, 1.0)])]);
    let mut rows = Vec::new();
    while let Some((_, belief)) = beliefs.get_index_mut(rows.len()) {
        let mut next = BTreeMap::<Label, BTreeMap<u32, f64>>::new();
        for (state, chance) in std::mem::take(belief) {
            budget.spend(chain.0[state as usize].len() as u64)?;
            for step in &chain.0[state as usize] {
                *next.entry(step.label).or_default().entry(step.to).or_default() += chance * step.weight;
            }
        }
        let step = |(label, states): (Label, BTreeMap<u32, f64>)| {
            let weight: f64 = states.values().sum();
            let belief: Vec<_> = states
                .into_iter()
                .map(|(state, chance)| (state, chance / weight))
                .filter(|&(_, chance)| chance > FADED)
                .collect();
            let entry = beliefs.entry(
                belief
                    .iter()
                    .map(|&(state, chance)| (state, (chance.to_bits() + (1 << (IGNORED_BITS - 1))) >> IGNORED_BITS))
                    .collect(),
            );
            let to = entry.index() as u32;
            entry.or_insert(belief);
            Step { weight, label, to }
        };
        rows.push(
            next.into_iter().filter(|(_, states)| states.values().any(|&chance| chance > 0.0)).map(step).collect(),
        );
    }
    Ok(Chain(rows))
}
