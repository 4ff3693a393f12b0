//! Undoes an output function, and sweeps only the bits that it hides.
//!
//! This is guess-and-determine. The constraints fix some bits of a value, such as the top 37 of PCG's state. Its other
//! bits are guessed, and the seeds are then `determined` from it. Where the output is shifted by a
//! count that varies, each count is a case of its own.

use luck_lang::{Interval, Op};

use super::bit_rules::WHOLE;
use super::determined::Determined;
use super::facts::{Fact, Facts};
use super::gathered::{Case, Plan, checks};
use super::obstacle::{Cause, Hindrance};
use super::stages::{Stage, Stages};
use super::terms::{Node, Term, Terms};
use super::{Problem, Solver};
use crate::math::integers::log2_count;
use crate::math::splitmix::SplitMix64;

/// The most cases that the counts of shifts may make.
const MAX_CASES: usize = 128;
/// The most values that are tried as each guess.
const MAX_PIVOTS: usize = 24;
/// A check that so many random guesses all pass is one that the guesses were made to meet.
const TRIALS: usize = 64;

/// With one more guess: that which determines the most bits of the seeds beyond its own, if any does.
fn with_best_guess<'c>(
    terms: &Terms,
    case: &Case,
    facts: &Facts,
    determined: &Determined<'c>,
) -> Option<Determined<'c>> {
    let open_seed_bits =
        |determined: &Determined| terms.seeds().into_iter().map(|seed| determined.open_bits(terms, seed)).sum::<f64>();
    let open = open_seed_bits(determined);
    let cost = |term| facts.of(terms, term).entropy();
    let revealed = |term| Fact::of_term(terms, term).entropy() - cost(term);
    let mut pivots = case.region.terms.clone();
    pivots.retain(|&term| determined.mask(terms, term) != WHOLE && cost(term) < open && revealed(term) >= 1.0);
    pivots.sort_by(|&a, &b| revealed(b).total_cmp(&revealed(a)));
    let tried = pivots.into_iter().take(MAX_PIVOTS).map(|pivot| {
        let next = determined.with_guess(terms, pivot);
        (open - open_seed_bits(&next) - cost(pivot), next)
    });
    let best = tried.filter(|(gain, _)| *gain >= 1.0).reduce(|best, other| if other.0 > best.0 { other } else { best });
    best.map(|(_, next)| next)
}

/// Moves the first check to the end if all of some random guesses pass it.
fn demote_idle_check(terms: &Terms, guesses: &[Term], checks: &mut [Term]) {
    let Some(&first) = checks.first() else { return };
    let cone = terms.cone([first]);
    let mut rng = SplitMix64(0);
    let passes = |_| {
        let mut values = guesses.iter().map(|&guess| (guess, rng.draw(terms.range(guess)))).collect();
        terms.evaluate(&cone, &mut values);
        values[&first] == 1
    };
    if (0..TRIALS).all(passes) {
        checks.rotate_left(1);
    }
}

/// The sweep for one case, and the first value that it guesses if that is no mere seed.
fn search(terms: &mut Terms, case: &Case, facts: &Facts, solutions: f64) -> (Stages, Option<Term>) {
    let mut determined = Determined::new(&case.region, facts);
    while let Some(next) = with_best_guess(terms, case, facts, &determined) {
        determined = next;
    }
    let pivot = determined.pivots().first().copied();
    for seed in terms.seeds() {
        if determined.mask(terms, seed) != WHOLE {
            determined = determined.with_guess(terms, seed);
        }
    }
    let (guesses, mut replacements) = determined.write(terms);
    let mut checks = checks(terms, &case.constraints, &mut replacements);
    demote_idle_check(terms, &guesses, &mut checks);
    let guessed: f64 = guesses.iter().map(|&guess| log2_count(terms.range(guess))).sum();
    let seeds = terms.seeds().iter().map(|seed| replacements[seed]).collect();
    (Stages::new(terms, vec![Stage { guesses, checks, survivors: solutions.min(guessed) }], seeds), pivot)
}

/// The facts for each choice of the counts by which the most telling output is shifted.
fn cases(terms: &Terms, case: &Case) -> Vec<Facts> {
    let mut cases = vec![case.facts.clone()];
    for term in terms.cone(case.most_telling(terms).map(|constraint| constraint.term)) {
        let Node::Op(Op::Shl | Op::Shr, _, count) = terms.node(term) else { continue };
        let choices = |facts: &Facts| facts.of(terms, count).range;
        let total: f64 = cases.iter().map(|facts| log2_count(choices(facts)).exp2()).sum();
        if total > cases.len() as f64 && total <= MAX_CASES as f64 {
            let assume =
                |facts: &Facts, value| facts.assuming(terms, &case.region, count, Fact::within(Interval::point(value)));
            cases = cases
                .iter()
                .flat_map(|facts| choices(facts).values().filter_map(move |value| assume(facts, value)))
                .collect();
        }
    }
    cases
}

pub(super) fn plan(problem: Problem, terms: &mut Terms, case: &Case) -> Plan {
    let output = case.most_telling(terms).and_then(|constraint| terms.origin(constraint.term));
    let mut hindrance: Hindrance = Cause::NotInvertible.at(output);
    let mut searches = Vec::new();
    let cases = cases(terms, case);
    let solutions = (case.solutions - (cases.len() as f64).log2()).max(0.0);
    for facts in &cases {
        let (stages, pivot) = search(terms, case, facts, solutions);
        // Cases do not pay unless they let the output be undone.
        if pivot.is_none() && cases.len() > 1 && stages.work + (cases.len() as f64).log2() > problem.bits {
            searches = vec![search(terms, case, &case.facts, case.solutions).0];
            break;
        }
        if pivot.is_some() {
            hindrance = Cause::Hidden(stages.work + (cases.len() as f64).log2()).at(output);
        }
        searches.push(stages);
    }
    Plan { solver: Solver::Inversion, searches, hindrance }
}
