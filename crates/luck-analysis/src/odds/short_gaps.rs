//! Keeps the proofs of the odds true when `gap any` can end before the tick has reached its loop.
//!
//! The odds land on the loop, so a gap that ends in the lead-in has a chance of 0. But it is possible, as a shot during
//! a cooldown is. So "never" and "always" stand only where they also hold in the chain that has such gaps.

use std::collections::BTreeMap;

use super::{Findings, Matches, Outcome, Shares, Spread};
use crate::Amount;
use crate::game::Abort;
use crate::game::explore::PathFault;

/// The outcome for gaps that land on the loop, with the proofs that short gaps break taken out.
pub(super) fn reconcile(
    on_loop: Outcome,
    with_short_gaps: Result<Outcome, Abort<PathFault>>,
) -> Result<Outcome, Abort<PathFault>> {
    let Outcome::Found(mut findings, method) = on_loop else {
        // A recording that needs a short gap is evidence of one.
        return with_short_gaps;
    };
    let wider = match with_short_gaps {
        Ok(Outcome::Found(wider, _)) => Some(*wider),
        Err(fault @ Abort::Error(_)) => return Err(fault),
        _ => None,
    };
    weaken_findings(&mut findings, wider.unwrap_or_default());
    Ok(Outcome::Found(findings, method))
}

/// `wider` lacks whatever could not be worked out with short gaps.
fn weaken_findings(findings: &mut Findings, wider: Findings) {
    if let Some(shares) = &mut findings.shares {
        weaken_shares(shares, wider.shares.as_ref());
    }
    for (spread, wider) in [(&mut findings.total, &wider.total), (&mut findings.droughts, &wider.droughts)] {
        if let Some(spread) = spread {
            weaken_spread(spread, wider.as_ref());
        }
    }
    if let Some(Matches { chance, count, first, .. }) = &mut findings.pattern {
        let wider = wider.pattern.as_ref();
        weaken(chance, wider.map(|wider| &wider.chance));
        weaken(count, wider.map(|wider| &wider.count));
        if let Some(first) = first {
            let wider = wider.and_then(|wider| wider.first.as_ref());
            weaken(&mut first.ever, wider.map(|wider| &wider.ever));
            first.waits.longest = wider.and_then(|wider| wider.waits.longest);
        }
    }
    findings.gaps.retain(|output, gaps| wider.gaps.get(output).map(|wider| gaps.longest = wider.longest).is_some());
    findings.never = wider.never;
}

fn weaken_shares(shares: &mut Shares, wider: Option<&Shares>) {
    weaken_all(&mut shares.frequencies, wider.map(|wider| &wider.frequencies));
    weaken_all(&mut shares.pairs, wider.map(|wider| &wider.pairs));
    weaken_all(&mut shares.cells, wider.map(|wider| &wider.cells));
    weaken(&mut shares.otherwise, wider.map(|wider| &wider.otherwise));
    if let Some(repeat) = &mut shares.repeat {
        weaken(repeat, wider.and_then(|wider| wider.repeat.as_ref()));
    }
}

fn weaken_spread(spread: &mut Spread, wider: Option<&Spread>) {
    let mut chances = BTreeMap::from_iter(std::mem::take(&mut spread.chances));
    weaken_all(&mut chances, wider.map(|wider| BTreeMap::from_iter(wider.chances.clone())).as_ref());
    spread.chances = chances.into_iter().collect();
    weaken(&mut spread.otherwise, wider.map(|wider| &wider.otherwise));
    weaken(&mut spread.mean, wider.map(|wider| &wider.mean));
}

/// Also lists what only short gaps can give.
fn weaken_all<K: Ord + Clone>(chances: &mut BTreeMap<K, Amount>, wider: Option<&BTreeMap<K, Amount>>) {
    if wider.is_none_or(|wider| wider.len() != 1) {
        for chance in chances.values_mut() {
            weaken(chance, None);
        }
    }
    for key in wider.into_iter().flat_map(BTreeMap::keys) {
        chances.entry(key.clone()).or_insert(Amount::float(0.0));
    }
}

/// An exact 0 or 1 is a proof. It stays one only if short gaps leave it as it is.
fn weaken(amount: &mut Amount, wider: Option<&Amount>) {
    let is_proof = amount.exact.as_ref().is_some_and(|exact| exact.is_zero() || exact.is_one());
    if is_proof && wider.is_none_or(|wider| wider.exact != amount.exact) {
        amount.exact = None;
    }
}
