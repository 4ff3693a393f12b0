//! Guess-and-determine: which bits of which terms follow once the hidden bits of some are guessed, and how.

use luck_lang::{Int, Interval, Op};
use rustc_hash::FxHashMap;

use super::bit_rules::{Deduction, Source, WHOLE, deductions};
use super::facts::{Fact, Facts, Region};
use super::terms::{Term, Terms};
use crate::math::integers::{log2_count, low_bits};

/// A guess of all that a fact leaves open, and the value in terms of it.
pub(super) fn guess(terms: &mut Terms, fact: Fact) -> (Term, Term) {
    let hidden = fact.hidden();
    let (guess, value) = if log2_count(fact.range) + 1.0 <= hidden.count_ones().into() {
        let guess = terms.unknown(Interval::new(0, fact.range.hi - fact.range.lo));
        (guess, terms.op_const(Op::Add, guess, fact.range.lo))
    } else {
        let guess = terms.unknown(Interval::unsigned(hidden.count_ones()));
        let bits = terms.spread(guess, hidden);
        (guess, terms.op_const(Op::Or, bits, fact.value))
    };
    (guess, trimmed(terms, value, fact.range))
}

/// A value of a range, from a term that has its low bits.
pub(super) fn trimmed(terms: &mut Terms, bits: Term, range: Interval) -> Term {
    let (op, operand) = Op::wrap(range.width(), range.is_signed());
    terms.op_const(op, bits, operand)
}

/// The bits of each term that some guesses determine, beside those that are known.
#[derive(Clone)]
pub(super) struct Determined<'c> {
    region: &'c Region,
    facts: &'c Facts,
    masks: FxHashMap<Term, Int>,
    /// How each came to be, in order. With no deduction, the term was guessed.
    steps: Vec<(Term, Option<Deduction>)>,
}

impl<'c> Determined<'c> {
    pub fn new(region: &'c Region, facts: &'c Facts) -> Self {
        Self { region, facts, masks: FxHashMap::default(), steps: Vec::new() }
    }

    pub fn mask(&self, terms: &Terms, term: Term) -> Int {
        self.masks.get(&term).copied().unwrap_or_else(|| self.facts.of(terms, term).mask)
    }

    /// The bits of a term that are neither known nor determined.
    pub fn open_bits(&self, terms: &Terms, term: Term) -> f64 {
        let fact = self.facts.of(terms, term);
        fact.entropy().min((fact.hidden() & !self.mask(terms, term)).count_ones().into())
    }

    pub fn with_guess(&self, terms: &Terms, pivot: Term) -> Self {
        let mut next = self.clone();
        next.masks.insert(pivot, WHOLE);
        next.steps.push((pivot, None));
        self.region.settle(vec![pivot], |term, changed| {
            for deduction in deductions(terms, term, |term| next.mask(terms, term), |term| self.facts.of(terms, term)) {
                let hidden = self.facts.of(terms, deduction.term).hidden();
                let old = next.mask(terms, deduction.term);
                if deduction.mask & hidden & !old != 0 {
                    let mask = old | deduction.mask;
                    next.masks.insert(deduction.term, if hidden & !mask == 0 { WHOLE } else { mask });
                    next.steps.push((deduction.term, Some(deduction)));
                    changed.push(deduction.term);
                }
            }
            Some(())
        });
        next
    }

    pub fn pivots(&self) -> Vec<Term> {
        self.steps.iter().filter(|(_, deduction)| deduction.is_none()).map(|&(term, _)| term).collect()
    }

    /// The determined bits of a term, if the one guess has a value.
    pub fn evaluate(&self, terms: &Terms, guessed: Int, wanted: Term) -> Int {
        let mut values = FxHashMap::<Term, Int>::default();
        for &(term, deduction) in &self.steps {
            let at_hand = |term| values.get(&term).copied().unwrap_or_else(|| self.facts.of(terms, term).value);
            let value = deduction.map_or(guessed, |deduction| {
                deduction.evaluate(at_hand) & deduction.mask | at_hand(term) & !deduction.mask
            });
            let range = self.facts.of(terms, term).range;
            let (op, operand) = Op::wrap(range.width(), range.is_signed());
            values.insert(term, op.apply(value, operand));
        }
        values.get(&wanted).copied().unwrap_or_default() & self.mask(terms, wanted)
    }

    /// Writes the steps as terms. It gives the guesses, and the seeds and all else behind the pivots in terms of those.
    pub fn write(&self, terms: &mut Terms) -> (Vec<Term>, FxHashMap<Term, Term>) {
        let mut guesses = Vec::new();
        // Each has anything in the bits outside its mask.
        let mut partial = FxHashMap::<Term, (Int, Term)>::default();
        let at_hand = |terms: &mut Terms, partial: &FxHashMap<_, _>, term: Term| {
            let fact = self.facts.of(terms, term);
            partial.get(&term).copied().unwrap_or_else(|| (fact.mask, terms.constant(fact.value)))
        };
        for &(term, deduction) in &self.steps {
            let fact = self.facts.of(terms, term);
            let Some(Deduction { mask, op, sources, factor, .. }) = deduction else {
                let (guess, value) = guess(terms, fact);
                guesses.push(guess);
                partial.insert(term, (WHOLE, value));
                continue;
            };
            let [a, b] = sources.map(|source| match source {
                Source::Bits(term) => at_hand(terms, &partial, term).1,
                Source::Number(number) => terms.constant(number),
            });
            let result = terms.op(op, a, b);
            let result = terms.op_const(Op::Mul, result, factor);
            let (old_mask, old) = at_hand(terms, &partial, term);
            let width = low_bits(fact.range.width());
            let new = terms.op_const(Op::And, result, mask & width);
            let kept = terms.op_const(Op::And, old, old_mask & !mask & width);
            let merged = terms.op(Op::Or, new, kept);
            let mask = old_mask | mask;
            let entry = if fact.hidden() & !mask == 0 {
                (WHOLE, trimmed(terms, merged, fact.range))
            } else {
                (mask, terms.op_const(Op::Or, merged, fact.value & !width))
            };
            partial.insert(term, entry);
        }
        let mut replacements = FxHashMap::default();
        for term in terms.cone(self.pivots()) {
            replacements.extend(partial.get(&term).filter(|(mask, _)| *mask == WHOLE).map(|&(_, value)| (term, value)));
        }
        for seed in terms.seeds() {
            replacements.insert(seed, at_hand(terms, &partial, seed).1);
        }
        (guesses, replacements)
    }
}
