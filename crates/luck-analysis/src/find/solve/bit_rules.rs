//! Which bits of a term follow from those of its operands, and which bits of an operand follow from the term.
//!
//! A rule needs only to know *which* bits are at hand. So it serves both for bits that are known numbers, and for bits
//! that are a function of a guess.

use luck_lang::{Int, Op};
use smallvec::SmallVec;

use super::facts::Fact;
use super::terms::{Node, Term, Terms};
use crate::math::integers::{inverse_modulo_power_of_two, low_bits};

/// The most low bits that are divided out of a product. No more of a value can matter.
const MAX_QUOTIENT_BITS: u32 = luck_lang::limits::BITS;
/// The mask of a value that is wholly at hand.
pub(super) const WHOLE: Int = Int::MINUS_ONE;

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// The bits of a term that are at hand, with anything in its others.
    Bits(Term),
    Number(Int),
}

/// Under `mask`, the bits of `term` are those of `op` on two sources, times `factor`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deduction {
    pub term: Term,
    pub mask: Int,
    pub op: Op,
    pub sources: [Source; 2],
    pub factor: Int,
}

impl Deduction {
    fn new(term: Term, mask: Int, op: Op, first: Term, second: Source) -> Self {
        Self { term, mask, op, sources: [Source::Bits(first), second], factor: Int::ONE }
    }

    /// Its bits, from those that are at hand of each term.
    pub fn evaluate(self, at_hand: impl Fn(Term) -> Int) -> Int {
        let [a, b] = self.sources.map(|source| match source {
            Source::Bits(term) => at_hand(term),
            Source::Number(number) => number,
        });
        self.op.apply(a, b).wrapping_mul(self.factor)
    }

    fn copy(term: Term, mask: Int, from: Term) -> Self {
        Self::new(term, mask, Op::Or, from, Source::Number(Int::ZERO))
    }
}

/// The bits of a mask below the first that it lacks. Carries only move upwards, so arithmetic keeps those.
fn low_run(mask: Int) -> Int {
    mask & !mask.wrapping_add(Int::ONE)
}

/// A term with what is at hand of it.
#[derive(Clone, Copy)]
struct Side {
    term: Term,
    mask: Int,
    fact: Fact,
}

impl Side {
    fn shift_count(self) -> Option<u32> {
        u8::try_from(self.fact.range.single()?).ok().map(u32::from)
    }
}

/// All that follows at one term. `at_hand` gives a mask, which has to cover the known bits of the term's `fact`.
pub(super) fn deductions(
    terms: &Terms,
    term: Term,
    at_hand: impl Fn(Term) -> Int,
    fact: impl Fn(Term) -> Fact,
) -> SmallVec<[Deduction; 3]> {
    let side = |term| Side { term, mask: at_hand(term), fact: fact(term) };
    let result = side(term);
    match terms.node(term) {
        Node::Op(op, a, b) => {
            let [a, b] = [side(a), side(b)];
            // A sum of values that share no bit has no carry.
            let op = if op == Op::Add && !a.fact.zeros() & !b.fact.zeros() == 0 { Op::Or } else { op };
            let second = match op {
                Op::Sub => Some(Deduction::new(b.term, low_run(a.mask & result.mask), op, a.term, Source::Bits(term))),
                _ if op.commutes() => backward(op, result, b, a),
                _ => None,
            };
            [forward(op, term, a, b), backward(op, result, a, b), second].into_iter().flatten().collect()
        }
        Node::Select([condition, yes, no]) if let Some(flag) = fact(condition).range.single() => {
            let chosen = side(if flag == 0 { no } else { yes });
            [Deduction::copy(term, chosen.mask, chosen.term), Deduction::copy(chosen.term, result.mask, term)]
                .into_iter()
                .collect()
        }
        _ => SmallVec::new(),
    }
}

fn forward(op: Op, term: Term, a: Side, b: Side) -> Option<Deduction> {
    let both = a.mask & b.mask;
    let mask = match op {
        _ if both == WHOLE => WHOLE,
        Op::Xor => both,
        Op::And => both | a.fact.zeros() | b.fact.zeros(),
        Op::Or => both | a.fact.ones() | b.fact.ones(),
        Op::Add | Op::Sub => low_run(both),
        Op::Mul if let Some(by) = b.fact.range.single().filter(|&by| by != 0) => {
            low_run(a.mask) << by.trailing_zeros() | low_bits(by.trailing_zeros())
        }
        Op::Mul => low_run(both),
        Op::Shl => a.mask << b.shift_count()? | low_bits(b.shift_count()?),
        Op::Shr => a.mask >> b.shift_count()?,
        Op::Signed(_) => op.apply(a.mask, Int::ZERO),
        Op::Rem => return Some(Deduction::copy(term, a.mask & kept_by_remainder(b)?, a.term)),
        _ => return None,
    };
    Some(Deduction::new(term, mask, op, a.term, Source::Bits(b.term)))
}

/// A remainder keeps as many low bits as its divisor has factors of 2.
fn kept_by_remainder(divisor: Side) -> Option<Int> {
    divisor.fact.range.single().filter(|&by| by > 0).map(|by| low_bits(by.trailing_zeros()))
}

/// For the first operand.
fn backward(op: Op, result: Side, a: Side, b: Side) -> Option<Deduction> {
    let undo = |mask: Int, op: Op| Deduction::new(a.term, mask, op, result.term, Source::Bits(b.term));
    let copy = |mask: Int| Deduction::copy(a.term, mask, result.term);
    Some(match op {
        Op::Xor => undo(result.mask & b.mask, Op::Xor),
        Op::And => copy(result.mask & b.fact.ones() | result.fact.ones()),
        Op::Or => copy(result.mask & b.fact.zeros() | result.fact.zeros()),
        Op::Add => undo(low_run(result.mask & b.mask), Op::Sub),
        Op::Sub => undo(low_run(result.mask & b.mask), Op::Add),
        Op::Mul => {
            let by = b.fact.range.single().filter(|&by| by != 0)?;
            let twos = by.trailing_zeros();
            let bits = (!result.mask).trailing_zeros().saturating_sub(twos).min(MAX_QUOTIENT_BITS);
            let halved = Deduction::new(a.term, low_bits(bits), Op::Shr, result.term, Source::Number(twos.into()));
            Deduction { factor: inverse_modulo_power_of_two(by >> twos, bits), ..halved }
        }
        Op::Shl => undo(result.mask >> b.shift_count()? & low_bits(Int::BITS - 1 - b.shift_count()?), Op::Shr),
        Op::Shr => undo(result.mask << b.shift_count()?, Op::Shl),
        Op::Signed(bits) => copy(result.mask & low_bits(bits)),
        Op::Rem => copy(result.mask & kept_by_remainder(b)?),
        _ => return None,
    })
}
