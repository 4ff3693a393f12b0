//! Short sequences that cannot come: anywhere, or at certain positions.
//!
//! The set of states that a game can be in before its first, second and later outputs soon repeats. A
//! sequence can start at a position if it can be shown from one of that position's states. No chance is
//! worked out, so each rule is a proof.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::Output;
use crate::math::budget::Budget;
use crate::math::markov::{Chain, Label};
use crate::odds::findings::{FEW, Rule};

/// The longest sequences.
const MAX_LENGTH: usize = 6;
/// The most sequences of one length.
const MAX_SEQUENCES: usize = 4096;
/// The most positions before the sets repeat.
const MAX_POSITIONS: usize = 1024;

/// A bit for each state.
type States = Vec<u64>;

fn has(states: &States, state: u32) -> bool {
    states[state as usize / 64] >> (state % 64) & 1 == 1
}

fn insert(states: &mut States, state: u32) {
    states[state as usize / 64] |= 1 << (state % 64);
}

/// The rules, and the length up to which they are complete.
pub(super) fn rules(chain: &Chain<f64>, outputs: &[&Output], budget: &mut Budget) -> Option<(Vec<Rule>, usize)> {
    if outputs.len() > FEW {
        return None;
    }
    let mut order: Vec<_> = (0..outputs.len()).collect();
    order.sort_by_key(|&output| outputs[output]);
    // For each output in order, the steps that show it.
    let steps = |&output: &usize| {
        let steps =
            chain.0.iter().zip(0..).flat_map(|(row, from)| row.iter().map(move |step| (step.label, [from, step.to])));
        steps.filter(|&(label, _)| label == Label::Output(output as u32)).map(|(_, ends)| ends).collect()
    };
    let steps: Vec<Vec<[u32; 2]>> = order.iter().map(steps).collect();
    let (positions, cycle) = positions(&steps, chain.0.len(), budget)?;

    // For each sequence of one length, in order: the states that can show it, and the positions at which it can start.
    let starts = |states: &States| {
        positions.iter().map(|reached| reached.iter().zip(states).any(|(a, b)| a & b != 0)).collect::<Vec<_>>()
    };
    let mut live = vec![0; positions[0].len()];
    for &[from, _] in steps.iter().flatten() {
        insert(&mut live, from);
    }
    let mut shorter = vec![(vec![u64::MAX; live.len()], starts(&live))];
    let mut length = 0;
    let mut found = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    while length < MAX_LENGTH && shorter.len() * steps.len() <= MAX_SEQUENCES {
        let work =
            shorter.len() * (steps.iter().map(Vec::len).sum::<usize>() + steps.len() * positions.len() * live.len());
        if budget.spend(work as u64 / 8).is_err() {
            break;
        }
        let mut longer = Vec::new();
        for (showing, (rest, rest_starts)) in
            steps.iter().flat_map(|showing| shorter.iter().map(move |rest| (showing, rest)))
        {
            let mut states = vec![0; live.len()];
            for &[from, _] in showing.iter().filter(|&&[_, to]| has(rest, to)) {
                insert(&mut states, from);
            }
            let can_start = starts(&states);
            let number = longer.len();
            let following = |position: usize| if position + 1 < positions.len() { position + 1 } else { cycle };
            let parts_can = |position: usize| {
                shorter[number / steps.len()].1[position] && (length == 0 || rest_starts[following(position)])
            };
            if (0..positions.len()).any(|position| !can_start[position] && parts_can(position)) {
                let digits = (0..=length as u32).rev().map(|place| number / steps.len().pow(place) % steps.len());
                let sequence = digits.map(|digit| outputs[order[digit]].clone()).collect();
                // A sequence that comes nowhere is one rule, whatever its parts do.
                let is_nowhere = !can_start.contains(&true);
                let barred =
                    (0..positions.len()).map(|position| is_nowhere || !can_start[position] && parts_can(position));
                found.entry((length, simplest(barred.collect(), cycle))).or_default().push(sequence);
            }
            longer.push((states, can_start));
        }
        shorter = longer;
        length += 1;
    }
    let rule = |((_, (barred, cycle)), sequences): ((_, (Vec<bool>, usize)), _)| {
        let (once, again) =
            (1..=barred.len()).filter(|position| barred[position - 1]).partition(|&position| position <= cycle);
        Rule { sequences, once, again, period: barred.len() - cycle }
    };
    (length > 0).then(|| (found.into_iter().map(rule).collect(), length))
}

/// The states before each output, up to where they repeat, and the place from which they do.
fn positions(steps: &[Vec<[u32; 2]>], states: usize, budget: &mut Budget) -> Option<(Vec<States>, usize)> {
    let mut positions = IndexSet::<_, FxBuildHasher>::default();
    let mut next = vec![0; states.div_ceil(64)];
    insert(&mut next, 0);
    while positions.len() < MAX_POSITIONS {
        let (place, is_new) = positions.insert_full(std::mem::replace(&mut next, vec![0; states.div_ceil(64)]));
        if !is_new {
            return Some((positions.into_iter().collect(), place));
        }
        budget.spend(steps.iter().map(Vec::len).sum::<usize>() as u64 / 8).ok()?;
        for &[_, to] in steps.iter().flatten().filter(|&&[from, _]| has(&positions[place], from)) {
            insert(&mut next, to);
        }
    }
    None
}

/// Flags that repeat from `cycle` on, with the shortest period and then the shortest lead-in.
fn simplest(mut flags: Vec<bool>, mut cycle: usize) -> (Vec<bool>, usize) {
    let round = &flags[cycle..];
    let repeats =
        |&period: &usize| round.len().is_multiple_of(period) && round[period..] == round[..round.len() - period];
    flags.truncate(cycle + (1..round.len()).find(repeats).unwrap_or(round.len()));
    while cycle > 0 && flags.last() == flags.get(cycle - 1) {
        flags.pop();
        cycle -= 1;
    }
    (flags, cycle)
}
