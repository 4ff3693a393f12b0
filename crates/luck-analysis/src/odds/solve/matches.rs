//! A pattern, on a chain that shows 1 where a match ends and else 0.

use std::collections::BTreeMap;

use crate::Amount;
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Chain, Label, Number, Step, Weights};
use crate::odds::findings::Matches;

pub(super) const HIT: Label = Label::Output(1);

/// The chance of one of two things that exclude each other, given that either happens.
fn chance<N: Number>(hit: Option<N>, miss: Option<N>) -> Amount {
    match miss {
        Some(miss) => N::share(hit.clone(), &N::total(hit.into_iter().chain([miss]))),
        None => Amount::exactly(u8::from(hit.is_some())),
    }
}

/// The chance of a match within `n` outputs.
pub(super) fn chance_within<N: Number>(chain: &Chain<N>, n: u64, budget: &mut Budget) -> Result<Amount, Exhausted> {
    let [unmatched, last] = chain.visits(n, |label| label != HIT, budget)?;
    let miss =
        last.into_iter().flatten().chain(chain.flow(&unmatched, |step| step.label == Label::End)).reduce(|a, b| a + b);
    Ok(chance(chain.flow(&unmatched, |step| step.label == HIT), miss))
}

pub(super) fn within<N: Number>(chain: &Chain<N>, n: u64, budget: &mut Budget) -> Result<Matches, Exhausted> {
    let chance = chance_within(chain, n, budget)?;
    let [visits, _] = chain.visits(n, |_| true, budget)?;
    let count = N::share(chain.flow(&visits, |step| step.label == HIT), &N::one());
    Ok(Matches { within: Some(n), chance, count, first: None, milestones: BTreeMap::new() })
}

/// The matches per output in the long run.
pub(super) fn rate<N: Number>(chain: &Chain<N>, budget: &mut Budget) -> Result<Amount, Exhausted> {
    let shares = chain.long_run(budget)?;
    let [hit, miss] = [HIT, Label::Output(0)].map(|label| chain.flow(&shares, |step| step.label == label));
    Ok(chance(hit, miss))
}

/// The chance that a game has a match, and if so the expected wait for it.
///
/// A chain that starts again as soon as it has matched, or no longer can, spends its time in each state
/// as one game does. Of that time, the part in games that will match is the chance of a match when
/// starting from a random point of it.
pub(super) fn first<N: Number>(chain: &Chain<N>, budget: &mut Budget) -> Result<(Amount, Option<Amount>), Exhausted> {
    let can_match = chain.can_reach(|step| step.label == HIT);
    let is_miss = |step: &Step<N>| step.label == Label::End || step.label != HIT && !can_match[step.to as usize];
    let mut attempt = |starts: Vec<(u32, N)>| -> Result<_, Exhausted> {
        let step = |step: &Step<N>| Step {
            to: if step.label == HIT || is_miss(step) { 0 } else { step.to + 1 },
            ..step.clone()
        };
        let starts = starts.into_iter().map(|(state, weight)| Step { weight, label: Label::Silent, to: state + 1 });
        let rows = std::iter::once(starts.collect()).chain(chain.0.iter().map(|row| row.iter().map(step).collect()));
        let visits: Weights<N> = Chain(rows.collect()).long_run(budget)?.split_off(1);
        Ok((chain.flow(&visits, |step| step.label == HIT), chain.flow(&visits, is_miss), visits))
    };
    let (Some(hit), miss, visits) = attempt(vec![(0, N::one())])? else { return Ok((Amount::exactly(0), None)) };
    let time = N::total(visits.iter().flatten().cloned());
    let mut wait = time.clone() / hit.clone();
    if miss.is_some() {
        let starts = visits.into_iter().zip(0..).filter_map(|(visits, state)| Some((state, visits? / time.clone())));
        let (hit, miss, _) = attempt(starts.collect())?;
        wait = wait * N::total(hit.clone()) / N::total(hit.into_iter().chain(miss));
    }
    Ok((chance(Some(hit), miss), Some(wait.amount()).filter(|wait| wait.value.is_finite())))
}
