//! Holds the odds on the real generator against those on ideal dice.
//!
//! A figure differs if the two are over 1% apart, and sampling cannot explain that. The test allows for the number of
//! figures by Bonferroni's bound.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use luck_lang::Int;

use super::{Findings, Odds, Question, Shares, Spread};
use crate::math::stats::{Z, divergence, effective_trials, surprise_of_two};
use crate::{Amount, Output};

/// The relative difference up to which two figures agree.
const TOLERANCE: f64 = 0.01;
/// The chance that sampling alone makes any figure seem to differ.
const FALSE_ALARM: f64 = 1e-4;
/// The same, for a difference that is only worth a larger sample.
const FALSE_SUSPICION: f64 = 0.1;
/// The least chance of one total, or of one number of droughts, that is compared. Floats lose the far tails.
const MIN_CHANCE_OF_SUM: f64 = 1e-9;
/// The chances of a match by a milestone at which that is compared: the body of the wait's distribution.
const COMPARED_MILESTONES: Range<f64> = 0.1..0.99;

/// One figure of the odds. Those that tell a player the most come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    /// The chance of the pattern.
    Chance,
    /// The mean number of its matches.
    Matches,
    /// The mean wait for the first.
    Wait,
    /// The chance that the first ends within this many outputs.
    MatchedBy(u64),
    /// The mean number of droughts.
    Droughts,
    /// The mean length of the longest.
    Longest,
    /// The share of an output.
    Share(Output),
    /// The share of a value in a cell of a record.
    Cell(usize, Int),
    /// The chance that two neighbours are the same.
    Repeat,
    /// The chance that they are these.
    Pair([Output; 2]),
    /// The mean worth of an output.
    Worth,
    /// The standard deviation of the total.
    TotalSd,
    /// The standard deviation of the number of droughts.
    DroughtsSd,
    /// The standard deviation of the longest drought.
    LongestSd,
    /// The chance of this total.
    Total(Int),
    /// The chance of this number of droughts.
    DroughtCount(Int),
    /// The chance that the longest drought has this length.
    LongestLength(Int),
    /// The share of outputs at which the pattern or the drought is this many outputs on its way to a match.
    Progress(usize),
}

impl Figure {
    /// Whether it is a chance, and not a mean or a deviation.
    pub fn is_chance(&self) -> bool {
        use Figure::*;
        !matches!(self, Matches | Wait | Droughts | Longest | Worth | TotalSd | DroughtsSd | LongestSd)
    }

    /// Whether a report leads with it.
    fn is_headline(&self) -> bool {
        use Figure::*;
        matches!(self, Chance | Matches | Droughts | Longest | Share(_) | Cell(..))
    }
}

/// A figure in both views.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The figure.
    pub figure: Figure,
    /// On the real generator.
    pub real: Amount,
    /// On ideal dice.
    pub ideal: Amount,
}

/// Which figures are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// Those that were asked for.
    Asked,
    /// Those that a pattern or a drought is made of: shares, pairs, and its pair shorter parts.
    Parts,
}

/// What a comparison has shown.
#[derive(Clone, Debug)]
pub(super) struct Comparison {
    /// The most telling figure that differs.
    pub difference: Option<Difference>,
    /// Whether a larger sample might well show one.
    pub is_suspect: bool,
    /// The relative distance from each ideal headline figure within which the real one lies, with 95% confidence.
    pub closeness: f64,
}

/// There is no comparison unless both views have odds.
pub(super) fn compare(real: &Odds, ideal: &Odds, question: Question, scope: Scope) -> Option<Comparison> {
    let findings = [real.findings()?, ideal.findings()?];
    let is_asked = question.pattern.or(question.drought).is_some();
    let figures = match scope {
        Scope::Asked if is_asked => [of_patterns(findings), of_droughts(findings, question)].concat(),
        Scope::Asked => [of_shares(findings), of_totals(findings)].concat(),
        Scope::Parts => [of_shares(findings), of_progress(findings)].concat(),
    };
    let sampled = [real, ideal].map(|odds| odds.sample().is_some());
    let threshold = |false_alarm: f64| (figures.len() as f64 / false_alarm).ln();
    let apart = || figures.iter().filter(|figure| figure.distance() > TOLERANCE);
    let differing: Vec<_> =
        apart().filter(|figure| figure.log_significance(sampled) > threshold(FALSE_ALARM)).collect();
    let first_kind = differing.first().map(|first| std::mem::discriminant(&first.figure));
    let of_first_kind = differing.into_iter().filter(|pair| Some(std::mem::discriminant(&pair.figure)) == first_kind);
    let gap = |pair: &Difference| (pair.real.value - pair.ideal.value).abs();
    let headlines = figures.iter().filter(|pair| pair.figure.is_headline() && !pair.ideal.is_zero());
    Some(Comparison {
        difference: of_first_kind.rev().max_by(|a, b| gap(a).total_cmp(&gap(b))).cloned(),
        is_suspect: apart().any(|figure| figure.log_significance(sampled) > threshold(FALSE_SUSPICION)),
        closeness: headlines.map(Difference::closeness).fold(0.0, f64::max),
    })
}

impl Difference {
    fn distance(&self) -> f64 {
        let [real, ideal] = [self.real.value, self.ideal.value];
        if (real - ideal).abs() < 1e-9 * ideal.abs() + f64::MIN_POSITIVE { 0.0 } else { (real / ideal - 1.0).abs() }
    }

    fn closeness(&self) -> f64 {
        let ends = self.real.interval.unwrap_or([self.real.value; 2]);
        let gaps = ends.map(|end| (end - self.ideal.value).abs());
        if gaps == [0.0; 2] { 0.0 } else { gaps[0].max(gaps[1]) / self.ideal.value }
    }

    /// Minus the logarithm of a Chernoff bound on the p-value of the difference, for the views that are `sampled`.
    fn log_significance(&self, sampled: [bool; 2]) -> f64 {
        let [real, ideal] = [self.real.value, self.ideal.value];
        let real_interval = self.real.interval.filter(|_| sampled[0]);
        let ideal_interval = self.ideal.interval.filter(|_| sampled[1]);
        if !self.figure.is_chance() {
            // Each standard error is taken on the side that faces the other figure.
            let error = |interval: Option<[f64; 2]>, value: f64, other: f64| {
                interval.map_or(0.0, |ends| (ends[usize::from(other > value)] - value) / Z)
            };
            let variance = error(real_interval, real, ideal).powi(2) + error(ideal_interval, ideal, real).powi(2);
            return (real - ideal).powi(2) / variance / 2.0;
        }
        let real_trials = real_interval.map(|interval| effective_trials(real, interval));
        let ideal_trials = ideal_interval.map(|interval| effective_trials(ideal, interval));
        match (real_trials, ideal_trials) {
            (None, None) => f64::INFINITY,
            (Some(trials), None) => trials * divergence(real, ideal),
            (None, Some(trials)) => trials * divergence(ideal, real),
            (Some(real_trials), Some(ideal_trials)) => {
                // A sample with no hit cannot tell how hits cluster. If the two are alike, the other one can.
                let shared = if real == 0.0 { ideal_trials } else { real_trials };
                let trials = if real * ideal == 0.0 { [shared; 2] } else { [real_trials, ideal_trials] };
                surprise_of_two([(real, trials[0]), (ideal, trials[1])])
            }
        }
    }
}

fn one(figure: Figure, amounts: [Option<&Amount>; 2]) -> Option<Difference> {
    Some(Difference { figure, real: amounts[0]?.clone(), ideal: amounts[1]?.clone() })
}

/// Each key of either view's list. A list that is empty was not worked out.
fn each<K: Ord>(figure: impl Fn(&K) -> Figure, lists: [(&BTreeMap<K, Amount>, &Amount); 2]) -> Vec<Difference> {
    if lists.iter().any(|(list, _)| list.is_empty()) {
        return Vec::new();
    }
    let keys: BTreeSet<_> = lists.iter().flat_map(|(list, _)| list.keys()).collect();
    let difference = |key| one(figure(key), lists.map(|(list, otherwise)| list.get(key).or(Some(otherwise))));
    keys.into_iter().filter_map(difference).collect()
}

fn both_shares(findings: [&Findings; 2]) -> Option<[&Shares; 2]> {
    Some([findings[0].shares.as_ref()?, findings[1].shares.as_ref()?])
}

fn of_shares(findings: [&Findings; 2]) -> Vec<Difference> {
    let Some(shares) = both_shares(findings) else { return Vec::new() };
    let mut all = each(|output| Figure::Share(output.clone()), shares.map(|view| (&view.frequencies, &view.otherwise)));
    all.extend(each(|&(cell, value)| Figure::Cell(cell, value), shares.map(|view| (&view.cells, &view.otherwise))));
    all.extend(one(Figure::Repeat, shares.map(|view| view.repeat.as_ref())));
    all.extend(each(|pair| Figure::Pair(pair.clone()), shares.map(|view| (&view.pairs, &view.otherwise))));
    all.extend(one(Figure::Worth, shares.map(|view| view.worth.as_ref().map(|[mean, _]| mean))));
    all
}

fn of_progress(findings: [&Findings; 2]) -> Vec<Difference> {
    let Some(shares) = both_shares(findings) else { return Vec::new() };
    each(|&steps| Figure::Progress(steps), [0, 1].map(|view| (&findings[view].progress, &shares[view].otherwise)))
}

fn of_totals(findings: [&Findings; 2]) -> Vec<Difference> {
    of_spreads(Figure::TotalSd, Figure::Total, findings.map(|view| view.total.as_ref()))
}

fn of_patterns(findings: [&Findings; 2]) -> Vec<Difference> {
    let patterns = findings.map(|view| view.pattern.as_ref());
    let [real_span, ideal_span] = patterns.map(|view| view.map(|found| found.within));
    let chance = one(Figure::Chance, patterns.map(|view| view.map(|found| &found.chance)));
    let mut all = Vec::from_iter(chance.filter(|_| real_span == ideal_span));
    all.extend(one(Figure::Matches, patterns.map(|view| view.map(|found| &found.count))));
    all.extend(one(Figure::Wait, patterns.map(|view| view.and_then(|found| found.first.as_ref()?.wait.as_ref()))));
    let milestones = patterns[1].into_iter().flat_map(|ideal| &ideal.milestones);
    for (&wait, _) in milestones.filter(|(_, chance)| COMPARED_MILESTONES.contains(&chance.value)) {
        all.extend(one(Figure::MatchedBy(wait), patterns.map(|view| view?.milestones.get(&wait))));
    }
    all
}

fn of_droughts(findings: [&Findings; 2], question: Question) -> Vec<Difference> {
    let droughts = findings.map(|view| view.droughts.as_ref());
    let (mean, spread) = if question.is_longest {
        (Figure::Longest, of_spreads(Figure::LongestSd, Figure::LongestLength, droughts))
    } else {
        (Figure::Droughts, of_spreads(Figure::DroughtsSd, Figure::DroughtCount, droughts))
    };
    one(mean, droughts.map(|view| view.map(|found| &found.mean))).into_iter().chain(spread).collect()
}

fn of_spreads(sd: Figure, chance: fn(Int) -> Figure, spreads: [Option<&Spread>; 2]) -> Vec<Difference> {
    let [Some(real), Some(ideal)] = spreads else { return Vec::new() };
    let [real_chances, ideal_chances] = [real, ideal].map(|spread| BTreeMap::from_iter(spread.chances.clone()));
    let mut all = each(|&sum| chance(sum), [(&real_chances, &real.otherwise), (&ideal_chances, &ideal.otherwise)]);
    all.retain(|pair| pair.real.value.max(pair.ideal.value) > MIN_CHANCE_OF_SUM);
    one(sd, [Some(&real.sd), Some(&ideal.sd)]).into_iter().chain(all).collect()
}
