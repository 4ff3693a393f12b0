//! The forward algorithm of a hidden Markov model: the chance that a chain deals a recording.
//!
//! alpha_{t+1}(j) = sum_i alpha_t(i) P(i -> j, with an output that sight t allows). Alpha is scaled to a sum of 1 after
//! each output, and the likelihood is the product of those sums.

use std::collections::BTreeSet;

use super::Likelihood;
use super::null_model::SolvedChain;
use super::recording::{InternedRecording, SightMatcher};
use crate::Output;
use crate::math::amount::FLOOR;
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Label, Step};

/// With slips, a state with less than this share of the whole is dropped.
const NEGLIGIBLE: f64 = 1e-13;

/// The product of scales is moved into the logarithm once it is below this, so that it cannot underflow.
const MIN_PRODUCT: f64 = 1e-7;

/// The chance of being in each state.
struct Belief {
    chances: Vec<f64>,
    /// Those whose chance is not zero.
    states: Vec<u32>,
}

impl Belief {
    #[inline]
    fn add(&mut self, state: u32, chance: f64) {
        let held = &mut self.chances[state as usize];
        if *held == 0.0 {
            self.states.push(state);
        }
        *held += chance.max(FLOOR);
    }

    /// Empties it into a list whose chances add up to 1, and gives what they added up to.
    fn take(&mut self, list: &mut Vec<(u32, f64)>) -> f64 {
        list.clear();
        list.extend(self.states.drain(..).map(|state| (state, std::mem::take(&mut self.chances[state as usize]))));
        let total = list.iter().map(|(_, chance)| chance).sum();
        for (_, chance) in list {
            *chance /= total;
        }
        total
    }
}

/// Reads recordings that have the same sights.
pub(super) struct Forward<'a> {
    solved: &'a SolvedChain,
    matchers: Vec<SightMatcher<'a>>,
    next: Belief,
}

impl<'a> Forward<'a> {
    pub fn new(solved: &'a SolvedChain, matchers: Vec<SightMatcher<'a>>) -> Self {
        Self { solved, matchers, next: Belief { chances: vec![0.0; solved.chain.0.len()], states: Vec::new() } }
    }

    /// The chance of the recording as it is written.
    pub fn as_written(&mut self, symbols: &[u32], budget: &mut Budget) -> Result<Likelihood, Exhausted> {
        let mut belief = vec![(0, 1.0)];
        let mut log = 0.0;
        let mut product = 1.0;
        for (position, &symbol) in symbols.iter().enumerate() {
            budget.spend(belief.len() as u64 / 16)?;
            for &(state, chance) in &belief {
                let steps = self.matchers[symbol as usize].steps(self.solved, state);
                for step in steps {
                    self.next.add(step.to, chance * step.weight);
                }
            }
            if self.next.states.is_empty() {
                return Ok(Likelihood::Impossible(Some(position)));
            }
            product *= self.next.take(&mut belief);
            if product < MIN_PRODUCT {
                log += std::mem::replace(&mut product, 1.0).ln();
            }
        }
        Ok(Likelihood::Exact(log + product.ln()))
    }

    /// The same if outputs are misrecorded at some `rate`: wrong, missing or extra, in equal shares. A wrong or
    /// extra one is any of `values` outputs. Only the likeliest states are kept, which may lower the result a little.
    pub fn with_slips(
        &mut self,
        symbols: &[u32],
        rate: f64,
        values: f64,
        budget: &mut Budget,
    ) -> Result<f64, Exhausted> {
        let right = 1.0 - rate;
        let wrong = rate / 3.0 / (values - 1.0).max(1.0);
        let missing = rate / 3.0;
        let extra = rate / 3.0 / values;
        let rows = &self.solved.chain.0;
        let mut belief = vec![(0, 1.0)];
        let mut log = 0.0;
        let shown = |state: u32| rows[state as usize].iter().filter(|step| step.label != Label::End);
        let width = self.solved.chain.edges() / rows.len() as u64 + 1;
        let kept = (budget.work / 4 / width / symbols.len() as u64).max(64) as usize;
        let mut skipped = Vec::new();
        for &symbol in symbols {
            budget.spend(0)?;
            let matcher = &self.matchers[symbol as usize];
            for &(state, chance) in &belief {
                for step in shown(state) {
                    self.next.add(step.to, chance * step.weight);
                }
            }
            let scale = self.next.take(&mut skipped) * missing;
            for &(state, chance) in &skipped {
                for step in matcher.steps(self.solved, state) {
                    self.next.add(step.to, scale * chance * step.weight);
                }
            }
            for &(state, chance) in &belief {
                self.next.add(state, chance * extra);
                for step in shown(state) {
                    let seen = if matcher.allows(self.solved, step.label) { right } else { wrong };
                    self.next.add(step.to, chance * step.weight * seen);
                }
            }
            log += self.next.take(&mut belief).ln();
            belief.retain(|&(_, chance)| chance > NEGLIGIBLE);
            if belief.len() > kept {
                belief.select_nth_unstable_by(kept, |a, b| b.1.total_cmp(&a.1));
                belief.truncate(kept);
            }
        }
        Ok(log)
    }
}

/// The outputs that can follow the first `position` ones of a recording.
pub(super) fn next_outputs(solved: &SolvedChain, recording: &InternedRecording, position: usize) -> Vec<Output> {
    let matchers = SightMatcher::all(solved, &recording.sights);
    let mut states = BTreeSet::from([0]);
    for &symbol in &recording.symbols[..position] {
        states = states
            .iter()
            .flat_map(|&state| matchers[symbol as usize].steps(solved, state))
            .map(|step| step.to)
            .collect();
    }
    let shown = |step: &Step<f64>| {
        if let Label::Output(number) = step.label { Some(&solved.outputs[number as usize]) } else { None }
    };
    let outputs: BTreeSet<_> =
        states.iter().flat_map(|&state| &solved.chain.0[state as usize]).filter_map(shown).collect();
    outputs.into_iter().cloned().collect()
}
