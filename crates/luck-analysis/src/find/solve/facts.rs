//! Constraint propagation over terms, on known bits and intervals together.
//!
//! It goes both ways through each operation. So it undoes whatever of an output function can be undone: a float's
//! scaling, a rotation, a product with an odd number, or an XOR with a shift of itself.

use std::collections::BTreeSet;

use luck_lang::{Int, Interval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bit_rules::{Deduction, WHOLE, deductions};
use super::narrowing::{preimage, scatters};
use super::path::Constraint;
use super::terms::{Node, Term, Terms};
use crate::math::integers::{bit_length, log2_count, low_bits};

/// The times that each term of a region is revised, on average, before what is known so far has to do.
const MAX_REVISIONS: usize = 64;
/// The bits by which a range has to shrink for that to be passed on. Bounds would otherwise creep for long.
const MIN_NARROWING_BITS: f64 = 0.05;

fn is_narrower(range: Interval, before: Interval) -> bool {
    log2_count(before) - log2_count(range) >= MIN_NARROWING_BITS
}

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    pub range: Interval,
    /// The bits that are known. It is negative if the sign is.
    pub mask: Int,
    /// What they are, with the others zero.
    pub value: Int,
}

impl Fact {
    /// All the values of a range agree above the highest bit in which its ends differ.
    pub fn within(range: Interval) -> Self {
        let differing = range.lo ^ range.hi;
        let mask = if differing < 0 { Int::ZERO } else { !low_bits(bit_length(differing)) };
        Self { range, mask, value: range.lo & mask }
    }

    pub fn of_bits(mask: Int, value: Int) -> Self {
        Self { range: Interval::ALL, mask, value: value & mask }
    }

    /// What all the values that a constraint allows have in common.
    pub fn of_constraint(constraint: &Constraint) -> Self {
        let first = constraint.allowed[0].lo;
        let shared = |mask: Int, &range: &Interval| mask & Self::within(range).mask & !(range.lo ^ first);
        Self { range: constraint.hull(), ..Self::of_bits(constraint.allowed.iter().fold(WHOLE, shared), first) }
    }

    /// What a term is by its own make.
    pub fn of_term(terms: &Terms, term: Term) -> Self {
        let fact = Self::within(terms.range(term));
        let Node::Seed(cell) = terms.node(term) else { return fact };
        let dead = low_bits(fact.range.width()) & !terms.slot(cell).mask;
        Self { mask: fact.mask | dead, ..fact }
    }

    pub fn ones(self) -> Int {
        self.value
    }

    pub fn zeros(self) -> Int {
        self.mask & !self.value
    }

    /// The bits within its width that are not known.
    pub fn hidden(self) -> Int {
        !self.mask & low_bits(self.range.width().min(Int::BITS - 1))
    }

    /// The logarithm of a bound on the values that it allows.
    pub fn entropy(self) -> f64 {
        log2_count(self.range).min(self.hidden().count_ones().into())
    }

    /// Both together, unless no value has both.
    pub fn meet(self, other: Self) -> Option<Self> {
        let mut range = self.range.meet(other.range)?;
        let mut ones = self.ones() | other.ones();
        let mut zeros = self.zeros() | other.zeros();
        // Every bit above a sign is that sign.
        let sign = !low_bits(range.width() - u32::from(range.is_signed()));
        for bits in [&mut ones, &mut zeros] {
            if *bits & sign != 0 {
                *bits |= sign;
            }
        }
        let prefix = Self::within(range);
        if (ones | zeros | prefix.mask) < 0 {
            range = range.meet(Interval::new(ones | prefix.ones(), !(zeros | prefix.zeros())))?;
        }
        let prefix = Self::within(range);
        ones |= prefix.ones();
        zeros |= prefix.zeros();
        (ones & zeros == 0).then_some(Self { range, mask: ones | zeros, value: ones })
    }
}

/// The terms that propagation goes through.
pub(super) struct Region {
    /// In order.
    pub terms: Vec<Term>,
    users: FxHashMap<Term, SmallVec<[Term; 2]>>,
}

impl Region {
    pub fn new(graph: &Terms, terms: Vec<Term>) -> Self {
        let mut users = FxHashMap::<_, SmallVec<_>>::default();
        for &term in &terms {
            users.entry(term).or_default().push(term);
            for operand in graph.node(term).operands() {
                users.entry(operand).or_default().push(term);
            }
        }
        Self { terms, users }
    }

    pub fn touches(&self, term: Term) -> bool {
        self.users.contains_key(&term)
    }

    /// Its terms and their operands, in order.
    pub fn touched(&self) -> BTreeSet<Term> {
        self.users.keys().copied().collect()
    }

    /// Revises the terms next to those that have `changed`, until nothing does. A revision adds what it changes to a
    /// list, and gives nothing if it meets a contradiction.
    pub fn settle(
        &self,
        mut changed: Vec<Term>,
        mut revise: impl FnMut(Term, &mut Vec<Term>) -> Option<()>,
    ) -> Option<()> {
        let mut worklist = BTreeSet::new();
        for _ in 0..MAX_REVISIONS * self.terms.len() {
            worklist.extend(changed.drain(..).filter_map(|term| self.users.get(&term)).flatten());
            let Some(term) = worklist.pop_last() else { break };
            revise(term, &mut changed)?;
        }
        Some(())
    }
}

#[derive(Clone, Default)]
pub(super) struct Facts(FxHashMap<Term, Fact>);

impl Facts {
    /// All that follows within a region from some facts, unless they contradict each other.
    pub fn deduce(terms: &Terms, region: &Region, given: impl IntoIterator<Item = (Term, Fact)>) -> Option<Self> {
        let mut facts = Self::default();
        let mut changed = region.terms.clone();
        for (term, fact) in given {
            facts.add(terms, term, fact, &mut changed)?;
        }
        region.settle(changed, |term, changed| facts.revise(terms, term, changed))?;
        Some(facts)
    }

    pub fn of_constraints(terms: &Terms, region: &Region, constraints: &[Constraint]) -> Option<Self> {
        Self::deduce(
            terms,
            region,
            constraints.iter().map(|constraint| (constraint.term, Fact::of_constraint(constraint))),
        )
    }

    /// The same, with one more.
    pub fn assuming(&self, terms: &Terms, region: &Region, term: Term, fact: Fact) -> Option<Self> {
        let mut facts = self.clone();
        let mut changed = Vec::new();
        facts.add(terms, term, fact, &mut changed)?;
        region.settle(changed, |term, changed| facts.revise(terms, term, changed))?;
        Some(facts)
    }

    pub fn of(&self, terms: &Terms, term: Term) -> Fact {
        self.0.get(&term).copied().unwrap_or_else(|| Fact::of_term(terms, term))
    }

    fn add(&mut self, terms: &Terms, term: Term, fact: Fact, changed: &mut Vec<Term>) -> Option<()> {
        let old = self.of(terms, term);
        let new = old.meet(fact)?;
        if new != old {
            self.0.insert(term, new);
        }
        if new.mask != old.mask || is_narrower(new.range, old.range) {
            changed.push(term);
        }
        Some(())
    }

    fn revise(&mut self, terms: &Terms, term: Term, changed: &mut Vec<Term>) -> Option<()> {
        let fact = |term| self.of(terms, term);
        let bits = deductions(terms, term, |term| fact(term).mask, fact);
        let evaluate =
            |found: Deduction| (found.term, Fact::of_bits(found.mask, found.evaluate(|term| fact(term).value)));
        let bits: SmallVec<[_; 3]> = bits.into_iter().map(evaluate).collect();
        for (term, fact) in bits {
            self.add(terms, term, fact, changed)?;
        }

        let node = terms.node(term);
        let derived = terms.range_of(node, |operand| self.of(terms, operand).range);
        self.add(terms, term, Fact::within(derived), changed)?;
        let wanted = self.of(terms, term).range;
        if !is_narrower(wanted, derived) || scatters(node) {
            return Some(());
        }
        for operand in node.operands() {
            if self.of(terms, operand).range.single().is_none() {
                let range = preimage(terms, node, operand, wanted, |operand| self.of(terms, operand).range)?;
                self.add(terms, operand, Fact::within(range), changed)?;
            }
        }
        Some(())
    }
}
