//! First-passage times: the steps of a chain up to the first that has some label.
//!
//! The chain is stepped until nearly every wait is over, or until its masses only shrink by one factor in each period.
//! From there the tail is geometric, so a wait of billions takes no longer to work out than one of hundreds.

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use crate::Amount;
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::{Chain, Convergence, Label, Mass, Step};
use crate::odds::Waits;

/// The share of the waits that is left unlisted, unless there is a longest.
const FAR_TAIL: f64 = 1e-4;
/// The most steps that are taken one by one.
const MAX_STEPS: usize = 1 << 21;
/// The longest wait that a geometric tail is trusted for.
const MAX_WAIT: u64 = 1 << 40;

pub(super) struct Passage {
    /// The chance of each wait, from 0.
    chances: Vec<f64>,
    /// Their running sum.
    sums: Vec<f64>,
    /// The chance that the wait ends at all.
    ever: f64,
    /// The period of the geometric tail, if there is one.
    period: Option<usize>,
    longest: Option<u64>,
}

impl Passage {
    /// From the `masses` of the states, within one game. If the budget runs out, the waits so far stand.
    pub fn new(
        chain: &Chain<f64>,
        label: Label,
        mut masses: Vec<f64>,
        ever: f64,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        budget.spend(4 * chain.edges())?;
        let can_end = chain.can_reach(|step| step.label == label);
        let goes_on = |step: &&Step<f64>| step.label != label && step.label != Label::End && can_end[step.to as usize];
        let onward = Chain(chain.0.iter().map(|row| row.iter().filter(goes_on).cloned().collect()).collect());
        let rate = |row: &Vec<Step<f64>>| row.iter().filter(|step| step.label == label).map(|step| step.weight).sum();
        let rates: Vec<f64> = chain.0.iter().map(rate).collect();
        let work = (onward.edges() + 4 * masses.len() as u64) / 64 + 1;

        let longest = longest(&onward, &masses);
        let mut passage = Self { chances: vec![0.0], sums: vec![0.0], ever, period: None, longest };
        let mut convergence = Convergence::default();
        let mut next = vec![0.0; masses.len()];
        while !passage.has_enough() && budget.spend(work).is_ok() {
            let mut chance = 0.0;
            for ((mass, row), rate) in masses.iter_mut().zip(&onward.0).zip(&rates) {
                let mass = std::mem::take(mass);
                if mass > 0.0 {
                    chance += mass * rate;
                    for step in row {
                        next[step.to as usize].add_chance(&mass, &step.weight);
                    }
                }
            }
            std::mem::swap(&mut masses, &mut next);
            passage.chances.push(chance);
            passage.sums.push(passage.so_far() + chance);
            passage.period = convergence.repeat(&masses, 0.0).map(|(_, period)| period as usize);
            convergence.note(&masses);
        }
        Ok(passage)
    }

    fn steps(&self) -> usize {
        self.chances.len() - 1
    }

    fn so_far(&self) -> f64 {
        self.sums[self.sums.len() - 1]
    }

    fn is_far_tail(&self, sum: f64) -> bool {
        self.longest.is_none() && sum >= self.ever * (1.0 - FAR_TAIL)
    }

    fn has_enough(&self) -> bool {
        self.period.is_some()
            || self.longest == Some(self.steps() as u64)
            || self.is_far_tail(self.so_far())
            || self.steps() == MAX_STEPS
    }

    /// The longest wait whose chance is known.
    pub fn horizon(&self) -> u64 {
        if self.period.is_some() { MAX_WAIT } else { self.steps() as u64 }
    }

    /// The chance of a wait up to the horizon, and that of no longer a one.
    fn at(&self, wait: u64) -> [f64; 2] {
        let Some(period) = self.period.filter(|_| wait > self.steps() as u64) else {
            return [self.chances[wait as usize], self.sums[wait as usize]];
        };
        let last_period = self.steps() - period;
        let ended = self.so_far() - self.sums[last_period];
        let left = (self.ever - self.so_far()).max(0.0);
        // The share that ends in a period is known to its last digits however small it is, which the factor is not.
        let log_factor = -(ended / left).ln_1p();
        let periods = (wait - last_period as u64 - 1) / period as u64;
        let alike = (wait - periods * period as u64) as usize;
        let log_scale = log_factor * periods as f64;
        let before = self.sums[last_period] - (left + ended) * log_scale.exp_m1();
        let scale = log_scale.exp();
        [self.chances[alike] * scale, before + (self.sums[alike] - self.sums[last_period]) * scale]
    }

    /// The chance that the wait is over by then.
    pub fn cumulative(&self, wait: u64) -> f64 {
        self.at(wait)[1]
    }

    /// With the chance of each wait up to `most_listed`.
    pub fn waits(&self, most_listed: u64) -> Waits {
        let listed =
            (1..=self.horizon().min(most_listed)).take_while(|&wait| !self.is_far_tail(self.cumulative(wait - 1)));
        let chances = listed.map(|wait| (wait, self.at(wait)[0])).filter(|&(_, chance)| chance > 0.0);
        Waits {
            chances: chances.map(|(wait, chance)| (wait, Amount::float(chance).possible())).collect(),
            longest: self.longest,
            ..Waits::summarised(|wait| self.cumulative(wait), self.horizon(), self.ever)
        }
    }
}

/// One more than the longest path from a state that has mass. There is none if a path can loop.
fn longest(chain: &Chain<f64>, masses: &[f64]) -> Option<u64> {
    let targets = |state: usize| chain.0[state].iter().map(|step| step.to as usize);
    let starts = || (0..masses.len()).filter(|&state| masses[state] > 0.0);
    let mut ahead = Vec::from_iter(starts());
    let mut is_seen = vec![false; masses.len()];
    let mut edges = Vec::new();
    while let Some(state) = ahead.pop() {
        if !std::mem::replace(&mut is_seen[state], true) {
            ahead.extend(targets(state));
            edges.extend(targets(state).map(|to| (state as u32, to as u32)));
        }
    }
    let order = toposort(&DiGraph::<(), ()>::from_edges(edges), None).ok()?;
    let mut lengths = vec![1; masses.len()];
    for state in order.into_iter().rev().map(|state| state.index()) {
        lengths[state] = 1 + targets(state).map(|to| lengths[to]).max().unwrap_or(0);
    }
    starts().map(|state| lengths[state]).max()
}
