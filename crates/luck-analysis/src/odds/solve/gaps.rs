//! The distance from an output to the next of its kind, in the long run.

use std::collections::BTreeMap;

use dashu_ratio::RBig;

use super::passage::Passage;
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Chain, Label, Step, Weights};
use crate::odds::findings::{FEW, Gaps, Shares};
use crate::odds::waits::MAX_LISTED_GAP;
use crate::{Amount, Output};

pub(super) fn all(
    chain: &Chain<f64>,
    long_run: &Weights<f64>,
    outputs: &[&Output],
    shares: &Shares,
    budget: &mut Budget,
) -> Result<BTreeMap<Output, Gaps>, Exhausted> {
    let mut gaps = BTreeMap::new();
    if shares.frequencies.len() > FEW {
        return Ok(gaps);
    }
    let lasting = lasting(chain, long_run, budget)?;
    for (&output, label) in outputs.iter().zip((0..).map(Label::Output)) {
        let Some(share) = shares.frequencies.get(output) else { continue };
        let mut after = vec![0.0; chain.0.len()];
        for (weight, row) in long_run.iter().zip(&chain.0).filter_map(|(weight, row)| Some(((*weight)?, row))) {
            for step in row.iter().filter(|step| step.label == label) {
                after[step.to as usize] += (weight * step.weight).max(f64::MIN_POSITIVE);
            }
        }

        // Gaps fill all the time of the games that settle where the output comes, which is usually all games.
        let comes = lasting.can_reach(|step| step.label == label);
        let time = |is_with: bool| {
            let weights = long_run.iter().zip(&comes).map(|(weight, &comes)| weight.filter(|_| comes == is_with));
            chain.flow(&weights.collect(), |step| step.label != Label::End).unwrap_or(0.0)
        };
        let mean = match &share.exact {
            Some(share) if time(false) == 0.0 => Amount::exactly(RBig::ONE / share),
            _ => Amount::float(time(true) / (time(true) + time(false)) / share.value),
        };
        let all: f64 = after.iter().sum();
        let masses = after.into_iter().map(|mass| mass / all).collect();
        let allowance = (budget.work / 4).max(4 * lasting.edges());
        let passage = budget.lend(allowance, |budget| Passage::new(&lasting, label, masses, 1.0, budget))?;
        let waits = passage.waits(MAX_LISTED_GAP);
        let p99 = waits.percentiles.get(&99).copied();
        gaps.insert(output.clone(), Gaps { mean, chances: waits.chances, p99, longest: waits.longest });
    }
    Ok(gaps)
}

/// The states of the long run alone, with each end of a game replaced by the first output of the next.
fn lasting(chain: &Chain<f64>, long_run: &Weights<f64>, budget: &mut Budget) -> Result<Chain<f64>, Exhausted> {
    let is_output = |step: &&Step<f64>| step.label != Label::End;
    let mut rows = vec![Vec::new(); chain.0.len()];
    for ((row, steps), _) in rows.iter_mut().zip(&chain.0).zip(long_run).filter(|(_, weight)| weight.is_some()) {
        row.extend(steps.iter().filter(is_output).cloned());
        for end in steps.iter().filter(|step| step.label == Label::End) {
            let firsts = || chain.0[end.to as usize].iter().filter(is_output);
            let scale = end.weight / firsts().map(|step| step.weight).sum::<f64>();
            row.extend(firsts().map(|step| Step { weight: step.weight * scale, ..step.clone() }));
        }
        budget.spend(row.len() as u64)?;
    }
    Ok(Chain(rows))
}
