//! Settles the low bits of the seeds first, and extends those that fit.
//!
//! Sums, products and bitwise operations are T-functions: no bit of the result depends on a higher bit of an operand.
//! A shift to the right makes a value lag behind. So a known bit of such a value tests the low bits of the seeds alone.

use luck_lang::{Int, Interval, Op};
use rustc_hash::FxHashMap;

use super::determined::trimmed;
use super::facts::{Fact, Facts};
use super::gathered::{Case, Plan, checks};
use super::obstacle::Cause;
use super::stages::{Stage, Stages};
use super::terms::{Node, Term, Terms};
use super::{Problem, Solver};
use crate::math::integers::{bit_length, log2_sum, low_bits};
use crate::tuning::find::{MAX_PLANNED_SURVIVOR_BITS, STAGE_OVERHEAD_BITS};

/// Some known bits of a value, whose lowest j bits depend on the lowest j + `lag` bits of the seeds.
struct Test {
    term: Term,
    lag: i32,
    mask: Int,
    value: Int,
}

impl Test {
    /// Those of its bits that the lowest `width` bits of the seeds decide.
    fn decided(&self, width: u32) -> Int {
        self.mask & low_bits(width.saturating_add_signed(-self.lag))
    }
}

/// The lag of each term that has one.
fn lags(terms: &Terms, cone: &[Term]) -> FxHashMap<Term, i32> {
    /// That of a constant, which no shift makes up for.
    const NO_LAG: i32 = -(1 << 20);
    let mut lags = FxHashMap::<Term, i32>::default();
    for &term in cone {
        let of = |operand: Term| lags.get(&operand).copied();
        let count = |operand: Term| terms.value(operand).and_then(|count| u8::try_from(count).ok()).map(i32::from);
        let lag = || match terms.node(term) {
            Node::Const(_) => Some(NO_LAG),
            Node::Seed(_) => Some(0),
            Node::Op(Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Signed(_), a, b) => {
                Some(of(a)?.max(of(b)?))
            }
            Node::Op(Op::Shl, a, by) => Some(of(a)? - count(by)?),
            Node::Op(Op::Shr, a, by) => Some(of(a)? + count(by)?),
            _ => None,
        };
        if let Some(lag) = lag() {
            lags.insert(term, lag);
        }
    }
    lags
}

/// A test for each last value with a lag on the way to a constraint. Those before it would only tell the same.
fn tests(terms: &Terms, case: &Case, lags: &FxHashMap<Term, i32>) -> Vec<Test> {
    let others = case.region.terms.iter().filter(|term| !lags.contains_key(term));
    let mut last = Vec::from_iter(others.flat_map(|&term| terms.node(term).operands()));
    last.extend(case.constraints.iter().map(|constraint| constraint.term));
    last.sort_unstable();
    last.dedup();
    let always = Facts::deduce(terms, &case.region, []).unwrap_or_default();
    let test = |term: Term| {
        let fact = case.facts.of(terms, term);
        let mask = fact.mask & always.of(terms, term).hidden();
        (mask != 0).then_some(Test { term, lag: *lags.get(&term)?, mask, value: fact.value })
    };
    last.into_iter().filter_map(test).collect()
}

/// The widths after which a stage ends, up to the last, for the least work. It is a shortest path among the widths.
fn cuts(last: u32, guessed: impl Fn(u32) -> f64, survivors: impl Fn(u32) -> f64, overhead: f64) -> Vec<u32> {
    let mut best = vec![(0, f64::NEG_INFINITY, Vec::new())];
    for width in (1..=last).filter(|&width| width == last || survivors(width) <= MAX_PLANNED_SURVIVOR_BITS) {
        let extended = best.iter().map(|(from, work, cuts): &(u32, f64, Vec<u32>)| {
            (log2_sum([*work, survivors(*from) + guessed(width) - guessed(*from), overhead]), cuts)
        });
        let (work, cuts) = extended.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is always a start");
        best.push((width, work, [&cuts[..], &[width]].concat()));
    }
    best.pop().map(|(_, _, cuts)| cuts).unwrap_or_default()
}

pub(super) fn plan(problem: Problem, terms: &mut Terms, case: &Case) -> Plan {
    let lags = lags(terms, &case.region.terms);
    let tests = tests(terms, case, &lags);
    let seeds = Vec::from_iter(terms.seeds().into_iter().map(|seed| (seed, Fact::of_term(terms, seed))));
    let last = seeds.iter().map(|(_, fact)| bit_length(fact.hidden())).max().unwrap_or(0).max(1);
    let count = |masks: &mut dyn Iterator<Item = Int>| f64::from(masks.map(Int::count_ones).sum::<u32>());
    let guessed = |width: u32| count(&mut seeds.iter().map(|(_, fact)| fact.hidden() & low_bits(width)));
    let tested = |width: u32| count(&mut tests.iter().map(|test| test.decided(width)));
    let survivors = Vec::from_iter((0..=last).map(|width| (guessed(width) - tested(width)).max(0.0)));
    // A test of this solver wants stages even where they do not pay.
    let overhead = if problem.only.is_some() { 0.0 } else { STAGE_OVERHEAD_BITS };

    let mut values = Vec::from_iter(seeds.iter().map(|(_, fact)| terms.constant(fact.value)));
    let mut stages = Vec::new();
    let mut from = 0;
    for width in cuts(last, guessed, |width| survivors[width as usize], overhead) {
        let mut guesses = Vec::new();
        for ((_, fact), value) in seeds.iter().zip(&mut values) {
            let mask = fact.hidden() & low_bits(width) & !low_bits(from);
            if mask != 0 {
                let guess = terms.unknown(Interval::unsigned(mask.count_ones()));
                let bits = terms.spread(guess, mask);
                let extended = terms.op(Op::Or, bits, *value);
                *value = trimmed(terms, extended, fact.range);
                guesses.push(guess);
            }
        }
        let mut replacements = FxHashMap::from_iter(seeds.iter().map(|&(seed, _)| seed).zip(values.iter().copied()));
        stages.push(if width == last {
            Stage { guesses, checks: checks(terms, &case.constraints, &mut replacements), survivors: case.solutions }
        } else {
            let check = |test: &Test| {
                let mask = test.decided(width) & !test.decided(from);
                let value = terms.substitute(test.term, &mut replacements);
                let bits = terms.op_const(Op::And, value, mask);
                terms.op_const(Op::Eq, bits, test.value & mask)
            };
            Stage { guesses, checks: tests.iter().map(check).collect(), survivors: survivors[width as usize] }
        });
        from = width;
    }

    let is_late = |term: &&Term| terms.origin(**term).is_some() && lags.get(term).is_none_or(|&lag| lag > 0);
    let place = case.region.terms.iter().find(is_late).and_then(|&term| terms.origin(term));
    Plan {
        solver: Solver::LowBits,
        searches: vec![Stages::new(terms, stages, values)],
        hindrance: Cause::NotTriangular.at(place),
    }
}
