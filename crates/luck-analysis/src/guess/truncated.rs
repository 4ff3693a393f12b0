//! Finds the hidden state of a well-known generator from the last values of a log, in each view that may give them.

use std::ops::Range;

use luck_engine::parallel_map;
use luck_lang::Int;
use rustc_hash::FxHashSet;

use super::MIN_PREDICTED_BITS;
use super::bits::{mask, width};
use super::candidate::Candidate;
use super::generator::{Reduction, StateView};
use super::hidden::{Observation, Solver, StateRecovery};
use super::known::{KNOWN, Known};
use super::lagged::State;
use super::lcg::Lcg;
use super::series::Series;
use crate::math::budget::Budget;
use crate::tuning::guess::{MAX_VIEW_SHARE, SLOW_MICROSECONDS, VERY_SLOW_MICROSECONDS};

/// Roughly, the speed at which the points of a lattice are enumerated.
const BRANCHES_PER_MICROSECOND: f64 = 7.0;
/// How many times its estimated cost a lattice may take.
const MAX_OVERRUN: f64 = 2.0;

/// A generator, and a view of it.
#[derive(Clone, Debug)]
pub(super) struct Hypothesis {
    known: &'static Known,
    view: StateView,
}

/// The views that may give a log, of a generator whose own output is one of `values` values from bit `shift` on, and
/// whose state has the bits `all`.
pub(super) fn views(series: &Series, shift: u32, values: u128, all: Range<u32>) -> Vec<StateView> {
    let bits = width(values - 1);
    let most = |count: usize| series.tail(count).iter().copied().max().unwrap_or(0);
    // The fewest values that could convince may all lack the top bit, and more of them may hold junk.
    let count = (3..64).find(|&count| count as u32 * width(most(count)) >= 60).unwrap_or(64);
    let least = width(most(count));
    let wide = width(most(256));
    let mut widths = vec![least, wide, bits];
    if count.min(series.len()) < 10 {
        widths.push(least + 1);
    }
    widths.retain(|field_bits| (least..least + 4).contains(field_bits));
    widths.sort_unstable();
    widths.dedup();
    let fields = widths.iter().flat_map(|&field_bits| {
        all.clone().filter(move |at| at + field_bits <= all.end).map(move |at| (at, field_bits))
    });
    let mut views =
        Vec::from_iter(fields.map(|(at, field_bits)| StateView::new(at, field_bits).signed_at(series.signed)));

    // A bound is seldom far above the greatest value, unless it is round. Dice count from 1.
    let count = (series.len() * 3 / 4).clamp(count, 4096);
    let Some(most) = u64::try_from(most(count)).ok().filter(|&most| most >> bits.min(32) == 0) else { return views };
    for base in 0..=u64::from(!series.tail(count).contains(&0)) {
        let round = (0..10).map(|power| (most + 1 - base).next_multiple_of(10u64.pow(power)));
        let round = (most + 1 - base..most + 8 - base).filter(|&bound| bound < most + 3 || bound % 2 == 0).chain(round);
        let is_likely = |&bound: &u64| ((most + 1) as f64 / bound as f64).powi(count as i32) > 1e-3;
        let is_round = |&bound: &u64| bound <= 1000 || bound.is_multiple_of(10u64.pow(bound.ilog10()));
        let mut bounds = Vec::from_iter(
            round.filter(|&bound| bound > 1 && bound >> (bits - 1) == 0).filter(is_round).filter(is_likely),
        );
        bounds.sort_unstable();
        bounds.dedup();
        for bound in bounds.into_iter().filter(|bound| base == 1 || !bound.is_power_of_two()) {
            let view = |reduction| StateView { reduction, base: base.into(), ..StateView::new(shift, bits) };
            views.extend([Reduction::Remainder(bound), Reduction::Scaled(bound, values)].map(view));
        }
    }
    views
}

/// Every view of every generator, in batches. The cheap ones come first, and among those the usual ones.
pub(super) fn batches(series: &Series) -> Vec<Vec<Hypothesis>> {
    let mut all = Vec::new();
    for known in &KNOWN {
        let views = views(series, known.shift, known.values(), 0..width(known.lcg.max_state));
        all.extend(
            views
                .into_iter()
                .map(|view| Hypothesis { known, view })
                .filter(|hypothesis| hypothesis.is_worth_trying(series)),
        );
    }
    all.sort_by_key(|hypothesis| hypothesis.known.distance(&hypothesis.view));
    let mut different = FxHashSet::default();
    all.retain(|hypothesis| different.insert((hypothesis.live(), hypothesis.view.clone())));
    let stage = |hypothesis: &Hypothesis| match (hypothesis.cost(), hypothesis.is_usual()) {
        (..SLOW_MICROSECONDS, is_usual) => (u8::from(!is_usual), hypothesis.view.reduction != Reduction::Whole),
        (..VERY_SLOW_MICROSECONDS, _) | (_, true) => (2, hypothesis.view.reduction != Reduction::Whole),
        _ => (3, false),
    };
    all.sort_by_key(|hypothesis| {
        (
            stage(hypothesis),
            KNOWN.iter().position(|known| std::ptr::eq(known, hypothesis.known)),
            !hypothesis.is_usual(),
        )
    });
    let stages = all.chunk_by(|one, next| stage(one) == stage(next));
    stages
        .flat_map(|stage| stage.chunks(if stage[0].cost() >= SLOW_MICROSECONDS { 4 } else { 128 }))
        .map(<[_]>::to_vec)
        .collect()
}

/// An estimated time as work, whose unit is a branch of a lattice.
pub(super) fn work(microseconds: f64) -> u64 {
    (microseconds * BRANCHES_PER_MICROSECOND) as u64
}

/// What came of a batch of views.
pub(super) struct Proposed {
    pub candidates: Vec<Candidate>,
    /// The views that were left out or cut short, as too slow.
    pub untried: usize,
}

/// Each view is paid for by its estimate before it is solved, and for any overrun afterwards.
pub(super) fn propose(series: &Series, batch: Vec<Hypothesis>, budget: &mut Budget, threads: usize) -> Proposed {
    let mut proposed = Proposed { candidates: Vec::new(), untried: batch.len() };
    let mut afforded = Vec::new();
    for hypothesis in batch {
        let estimate = work(hypothesis.cost());
        if estimate as f64 <= budget.work as f64 * MAX_VIEW_SHARE {
            budget.work -= estimate;
            afforded.push(hypothesis);
        }
    }
    let allowance = |hypothesis: &Hypothesis| work(hypothesis.cost() * MAX_OVERRUN + SLOW_MICROSECONDS);
    let solved = parallel_map(&afforded, threads, |hypothesis| {
        let mut part = budget.with_work(allowance(hypothesis));
        (hypothesis.candidates(series, &mut part), part.work)
    });
    for (hypothesis, (candidates, unspent)) in afforded.iter().zip(solved) {
        let overrun = (allowance(hypothesis) - unspent).saturating_sub(work(hypothesis.cost()));
        budget.work = budget.work.saturating_sub(overrun);
        proposed.untried -= usize::from(unspent > 0);
        proposed.candidates.extend(candidates.into_iter().flatten());
    }
    proposed
}

impl Hypothesis {
    /// The generator without the bits above the view, where those never reach it.
    fn live(&self) -> Lcg {
        let lcg = self.known.lcg;
        let max_state = mask(self.view.shift + self.view.bits);
        if lcg.is_binary() {
            Lcg { multiplier: lcg.multiplier & max_state, increment: lcg.increment & max_state, max_state }
        } else {
            lcg
        }
    }

    /// The values that tell as much as the state holds.
    fn fitted(&self) -> usize {
        (f64::from(width(self.live().max_state)) / self.view.rate()).ceil() as usize
    }

    fn solver(&self) -> Solver {
        Solver::of(self.live(), &self.view)
    }

    /// The values that are solved for. A sweep may as well be pruned by those that a fit has to predict anyway.
    fn observations(&self) -> usize {
        self.fitted()
            + if self.solver() == Solver::Lattice { 0 } else { (MIN_PREDICTED_BITS / self.view.rate()) as usize }
    }

    /// Modulo 2^n − 1, doubling a state rotates its bits, so that any shift gives the same sequences as none does.
    fn is_worth_trying(&self, series: &Series) -> bool {
        let is_rotation = self.view.shift > 0 && !self.known.lcg.is_binary() && self.solver() == Solver::Lattice;
        !is_rotation
            && !self.known.generator(self.view.clone()).is_visible()
            && series.len() >= self.observations().max(self.fitted() + 1)
    }

    /// Whether it shows the low end or the high end of the generator's own output, or the top of its state.
    fn is_usual(&self) -> bool {
        let Self { known, view } = self;
        let top = self.view.shift + self.view.bits;
        view.shift == known.shift || top == known.shift + known.bits || top == width(known.lcg.max_state)
    }

    /// Roughly, in microseconds.
    fn cost(&self) -> f64 {
        self.solver().cost(self.live(), &self.view, self.observations())
    }

    fn candidates(&self, series: &Series, budget: &mut Budget) -> Option<Vec<Candidate>> {
        budget.monitor.check().ok()?;
        let at = series.len() - self.observations();
        let observation = |index: usize| {
            let value = u128::try_from(Int::from(series.words[index]) - self.view.base).ok();
            Some(Observation {
                value: value.filter(|&value| value <= self.view.most())?,
                steps: series.unseen[index] + 1,
            })
        };
        let observations = (at..series.len()).map(observation).collect::<Option<Vec<_>>>()?;
        let states =
            StateRecovery::new(self.live(), &self.view, &observations, budget.monitor).solve(self.solver(), budget);
        let candidate = |state| Candidate {
            generator: self.known.generator(self.view.clone()),
            at,
            state: State::from([state]),
            fitted: (at..at + self.fitted()).collect(),
        };
        Some(states.into_iter().map(candidate).collect())
    }
}
