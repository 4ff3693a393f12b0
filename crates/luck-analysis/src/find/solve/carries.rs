//! Generators that are linear but for the carries of a few sums, such as xorshift128+. A SAT solver guesses the carries
//! and propagates them.

use luck_lang::Int;

use super::Problem;
use super::blast::Blaster;
use super::facts::Fact;
use super::gathered::{Case, told};
use super::obstacle::{Cause, Hindrance};
use super::terms::Terms;
use crate::math::budget::Exhausted;
use crate::math::circuit::Kind;
use crate::math::sat;
use crate::tuning::find::{CONFLICT_BITS, MIN_SAT_BITS};

/// The logarithm of the most solutions that are listed.
const MAX_SOLUTION_BITS: f64 = 12.0;
/// Those that are listed where there are sure to be more.
const FEW_SOLUTIONS: usize = 32;
/// The share of what the constraints tell that the circuit has to hold.
const MIN_HELD_SHARE: f64 = 0.5;
/// The bits that the most telling constraint has to tell for a long try to be worth while.
const MIN_TELLING_BITS: f64 = 8.0;

pub(super) struct Solved {
    /// The cells of each solution.
    pub seeds: Vec<Vec<Int>>,
    /// If there are more, roughly the logarithm of all.
    pub more: Option<f64>,
}

pub(super) fn solve(problem: Problem, terms: &mut Terms, case: &Case, work: f64) -> Result<Solved, Hindrance> {
    let mut blaster = Blaster::new(terms, |_| true);
    let roots = || case.constraints.iter().map(|constraint| constraint.term);
    for root in roots() {
        blaster.blast(terms, root);
    }
    // Behind an operation that has no circuit, such as one on floats, the facts stand in for the constraint.
    let opaque = terms.cone_above(roots(), usize::MAX, |term| blaster.kind(term) != Kind::Opaque);
    let mut behind = Vec::from_iter(opaque.iter().flat_map(|&term| terms.node(term).operands()));
    behind.retain(|&term| blaster.kind(term) != Kind::Opaque);
    behind.sort_unstable();
    behind.dedup();
    let whole =
        Vec::from_iter(case.constraints.iter().filter(|constraint| blaster.kind(constraint.term) != Kind::Opaque));
    let revealed = |&term| Fact::of_term(terms, term).entropy() - case.facts.of(terms, term).entropy();
    let held = told(whole.iter().copied()) + behind.iter().map(revealed).sum::<f64>();
    if held < (MIN_HELD_SHARE * told(&case.constraints)).min(problem.bits)
        || held < told(&case.constraints).min(problem.bits) - MAX_SOLUTION_BITS
    {
        return Err(Cause::Opaque.at(opaque.first().and_then(|&term| terms.origin(term))));
    }

    let telling = case.most_telling(terms);
    let is_promising = telling.is_some_and(|constraint| constraint.bits >= MIN_TELLING_BITS);
    let narrow = Cause::NarrowOutputs.at(telling.and_then(|constraint| terms.origin(constraint.term)));
    let is_crowded = case.solutions > MAX_SOLUTION_BITS + 2.0;
    // To say how many bits are free would promise that more such outputs could be solved.
    if is_crowded && !is_promising {
        return Err(narrow);
    }

    let mut required = Vec::new();
    let mut ranges = Vec::from_iter(whole.iter().map(|constraint| (constraint.term, constraint.allowed.clone())));
    for term in behind.into_iter().chain(terms.seeds()) {
        let fact = case.facts.of(terms, term);
        blaster.blast(terms, term);
        required.extend(blaster.bits_of_fact(term, fact).map(|(_, wire)| wire));
        ranges.push((term, vec![fact.range]));
    }
    for (term, allowed) in ranges {
        let holds = terms.is_within(term, &allowed);
        blaster.blast(terms, holds);
        required.push(blaster.word(holds).at(0));
    }

    let conflicts = (if is_promising { work } else { MIN_SAT_BITS } - CONFLICT_BITS).exp2() as u64;
    let most = if is_crowded { FEW_SOLUTIONS } else { MAX_SOLUTION_BITS.exp2() as usize };
    let mut budget = problem.resources.budget(conflicts + most as u64);
    match sat::solutions(&blaster.circuit, &required, blaster.inputs(), most, &mut budget) {
        Ok(solutions) => Ok(Solved {
            more: (solutions.len() == most).then_some(case.solutions.max(MAX_SOLUTION_BITS)),
            seeds: solutions.iter().map(|inputs| blaster.cells(inputs)).collect(),
        }),
        Err(Exhausted::Memory) => Err(Cause::Memory.nowhere()),
        Err(_) if !is_promising => Err(narrow),
        Err(_) => Err(Cause::Conflicts(conflicts).nowhere()),
    }
}
