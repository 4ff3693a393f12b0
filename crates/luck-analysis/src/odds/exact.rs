//! The long-run table, from the chain.

use dashu::base::{SquareRootRem, UnsignedAbs};
use dashu::rational::RBig;
use luck_engine::Monitor;
use luck_lang::{Int, Model};
use rustc_hash::FxHashMap;

use super::{Amount, Shares};
use crate::chain::{Budget, Chain, Exhausted, Explorer, Graph, Label, NoGraph, Number, Trap};

/// The work that floats may take, which is a few seconds.
const FLOAT_WORK: u64 = 60_000_000;
/// The work that fractions may take, and the work in floats beyond which they are not tried.
const FRACTION_WORK: u64 = 12_000_000;
const FRACTION_HOPE: u64 = 400_000;

/// The table, unless nothing is ever emitted.
pub(super) fn solve(model: &Model, explorer: &mut Explorer, monitor: &Monitor) -> Result<Option<Shares>, NoGraph> {
    let graph = explorer.explore()?;
    let mut budget = Budget { left: FLOAT_WORK, monitor };
    let in_floats = match table::<f64>(model, explorer, &graph, &mut budget) {
        Ok(Ok(table)) => table,
        Ok(Err(trap)) => return Err(explorer.explain(trap)),
        Err(Exhausted) => return Err(NoGraph::TooLarge),
    };
    let mut budget = Budget { left: if FLOAT_WORK - budget.left < FRACTION_HOPE { FRACTION_WORK } else { 0 }, monitor };
    Ok(table::<RBig>(model, explorer, &graph, &mut budget).ok().and_then(Result::ok).unwrap_or(in_floats))
}

type Solved = Result<Result<Option<Shares>, Trap>, Exhausted>;

fn table<N: Number>(model: &Model, explorer: &Explorer, graph: &Graph, budget: &mut Budget) -> Solved {
    let chain = match Chain::<N>::new(graph, budget)? {
        Ok(chain) => chain,
        Err(trap) => return Ok(Err(trap)),
    };
    let shares = chain.long_run(budget)?;

    // For each state: the chance that the next step is each output, and that it is any.
    let mut next = FxHashMap::<(u32, Label), Option<N>>::default();
    let mut any_next = vec![None; chain.0.len()];
    let outputs = |state: usize| chain.0[state].iter().filter(|step| step.label != Label::End);
    let lasting = || shares.iter().enumerate().filter_map(|(state, share)| Some((state, share.as_ref()?)));
    for (state, _) in lasting() {
        for step in outputs(state) {
            step.weight.clone().add_to(next.entry((state as u32, step.label)).or_default());
            step.weight.clone().add_to(&mut any_next[state]);
        }
    }

    let (mut rates, mut repeats, mut pairs) = (vec![None; explorer.outputs.len()], None, None);
    for (state, share) in lasting() {
        for step in outputs(state) {
            let (Label::Output(output), rate) = (step.label, share.clone() * step.weight.clone()) else { continue };
            for (then, sum) in [
                (next.get(&(step.to, step.label)).and_then(Option::as_ref), &mut repeats),
                (any_next[step.to as usize].as_ref(), &mut pairs),
            ] {
                then.into_iter().for_each(|then| (rate.clone() * then.clone()).add_to(sum));
            }
            rate.add_to(&mut rates[output as usize]);
        }
    }

    let total = N::total(rates.iter().flatten().cloned());
    let frequencies: Vec<_> =
        explorer.outputs.iter().zip(rates).filter_map(|(output, rate)| Some((output, rate? / total.clone()))).collect();
    let worths: Option<Vec<_>> =
        frequencies.iter().map(|(output, share)| Some((N::whole(model.worth(output)?), share))).collect();
    let table = Shares {
        frequencies: frequencies.iter().map(|(output, share)| (output.to_vec(), amount(share))).collect(),
        otherwise: Amount::whole(Int::ZERO),
        repeat: pairs.map(|pairs| repeats.map_or(Amount::whole(Int::ZERO), |repeats| amount(&(repeats / pairs)))),
        worth: worths.map(|worths| moments(&worths)),
        stops: chain.0.iter().flatten().any(|step| step.label == Label::End),
    };
    Ok(Ok(Some(table).filter(|_| !frequencies.is_empty())))
}

fn amount<N: Number>(number: &N) -> Amount {
    Amount { value: number.float(), exact: number.fraction().cloned(), interval: None }
}

/// The mean and the standard deviation of worths with their shares.
fn moments<N: Number>(worths: &[(N, &N)]) -> [Amount; 2] {
    let mean = N::total(worths.iter().map(|(worth, share)| worth.clone() * (*share).clone()));
    let square = |(worth, share): &(N, &N)| {
        let distance = worth.clone() - mean.clone();
        distance.clone() * distance * (*share).clone()
    };
    let variance = N::total(worths.iter().map(square));
    let root = variance.fraction().and_then(|variance| {
        let [(top, top_left), (bottom, bottom_left)] =
            [variance.numerator().unsigned_abs().sqrt_rem(), variance.denominator().sqrt_rem()];
        (top_left.is_zero() && bottom_left.is_zero()).then(|| RBig::from_parts(top.into(), bottom))
    });
    [amount(&mean), Amount { value: variance.float().sqrt(), exact: root, interval: None }]
}
