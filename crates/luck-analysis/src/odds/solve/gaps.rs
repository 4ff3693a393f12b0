//! The distance from an output to the next of its kind, in the long run.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Chain, Label, Step, Weights};
use crate::odds::findings::{FEW, Gaps, Shares};
use crate::{Amount, Output};

/// The longest gap that is looked for.
const MAX_GAP: u64 = 1 << 40;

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
        budget.spend(4 * lasting.edges())?;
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
        let longest = longest(&lasting, label, &after);
        let p99 = budget.lend(budget.work / 4, |budget| percentile(&lasting, label, after, budget)).ok().flatten();
        gaps.insert(output.clone(), Gaps { mean, p99, longest });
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

/// One more than the longest way without the output, from a state just after it. There is none if a way can loop.
fn longest(chain: &Chain<f64>, label: Label, after: &[f64]) -> Option<u64> {
    let others =
        |state: usize| chain.0[state].iter().filter(move |step| step.label != label).map(|step| step.to as usize);
    let starts = || (0..after.len()).filter(|&state| after[state] > 0.0);
    let mut ahead = Vec::from_iter(starts());
    let mut is_seen = vec![false; after.len()];
    let mut edges = Vec::new();
    while let Some(state) = ahead.pop() {
        if !std::mem::replace(&mut is_seen[state], true) {
            ahead.extend(others(state));
            edges.extend(others(state).map(|to| (state as u32, to as u32)));
        }
    }
    let mut lengths = vec![1; after.len()];
    for state in
        toposort(&DiGraph::<(), ()>::from_edges(edges), None).ok()?.into_iter().rev().map(|state| state.index())
    {
        lengths[state] = 1 + others(state).map(|to| lengths[to]).max().unwrap_or(0);
    }
    starts().map(|state| lengths[state]).max()
}

/// The fewest outputs within which 99% of the masses have seen the output. Strides double, and then halve.
fn percentile(
    chain: &Chain<f64>,
    label: Label,
    mut masses: Vec<f64>,
    budget: &mut Budget,
) -> Result<Option<u64>, Exhausted> {
    let matrix = chain.matrix(|other| other != label, budget)?;
    let rest = masses.iter().sum::<f64>() * (0.01 + 1e-12);
    let mut gap = 0;
    let mut stride = 1;
    let mut is_growing = true;
    while stride > 0 && gap < MAX_GAP {
        let mut further = masses.clone();
        matrix.advance(&mut further, stride, budget)?;
        let is_short = further.iter().sum::<f64>() > rest;
        if is_short {
            masses = further;
            gap += stride;
        }
        is_growing &= is_short;
        stride = if is_growing { 2 * stride } else { stride / 2 };
    }
    Ok((stride == 0).then_some(gap + 1))
}
