//! The ranges that one path has narrowed some terms to. They settle later branches, and tell how rare the path is.

use std::collections::VecDeque;

use luck_lang::{FloatOp, Int, Interval, Op};

use super::terms::{Node, Term, Terms};
use crate::math::integers::log2_count;

/// The most ranges that are kept. Branches are seldom about older terms.
const MAX_KEPT: usize = 64;
/// How many operations deep a range is worked out again, or a narrower one is passed on.
const DEPTH: u32 = 7;
/// The most ranges that are tried in bisecting for one end of a preimage.
const MAX_TRIES: usize = 512;

/// A bound on the values that may fit, from below or from above, unless none may.
fn end(whole: Interval, is_upper: bool, may_fit: &impl Fn(Interval) -> bool) -> Option<Int> {
    let mut ahead = vec![whole];
    for tries in 0.. {
        let range = ahead.pop()?;
        if !may_fit(range) {
            continue;
        }
        if range.single().is_some() || tries > MAX_TRIES || range.width() > Int::BITS - 4 {
            return Some(if is_upper { range.hi } else { range.lo });
        }
        let middle = range.lo + (range.hi - range.lo) / 2;
        let halves = [Interval::new(range.lo, middle), Interval::new(middle + 1, range.hi)];
        ahead.extend(if is_upper { halves } else { [halves[1], halves[0]] });
    }
    None
}

/// The least range within `whole` that holds every value which may fit, by bisection, unless none may.
pub(super) fn hull_of(whole: Interval, may_fit: impl Fn(Interval) -> bool) -> Option<Interval> {
    Some(Interval::new(end(whole, false, &may_fit)?, end(whole, true, &may_fit)?))
}

/// What an operand of a node has to be within, for that to be within `wanted`.
pub(super) fn preimage(
    terms: &Terms,
    node: Node,
    operand: Term,
    wanted: Interval,
    range: impl Fn(Term) -> Interval,
) -> Option<Interval> {
    let operands = node.operands();
    let ranges = Vec::from_iter(operands.iter().map(|&operand| (operand, range(operand))));
    let may_fit = |part: Interval| {
        let of =
            |term| ranges.iter().find(|&&(other, _)| other == term && term != operand).map_or(part, |other| other.1);
        terms.range_of(node, of).meet(wanted).is_some()
    };
    hull_of(range(operand), may_fit)
}

/// Whether a range of results says little of the range of the operands, since the operation wraps or works bit by bit.
pub(super) fn scatters(node: Node) -> bool {
    matches!(node, Node::Op(Op::And | Op::Or | Op::Xor | Op::Rem | Op::Signed(_) | Op::Popcount | Op::Has, ..))
}

#[derive(Clone, Default)]
pub(super) struct Narrowed(VecDeque<(Term, Interval)>);

impl Narrowed {
    /// The latest come first.
    pub fn ranges(&self) -> impl Iterator<Item = (Term, Interval)> {
        self.0.iter().copied()
    }

    pub fn range(&self, terms: &Terms, term: Term) -> Interval {
        let oldest = self.ranges().map(|(term, _)| term).min();
        oldest.map_or(terms.range(term), |oldest| self.range_to_depth(terms, term, oldest, DEPTH))
    }

    fn range_to_depth(&self, terms: &Terms, term: Term, oldest: Term, depth: u32) -> Interval {
        let own = terms.range(term);
        if term < oldest || own.single().is_some() {
            return own;
        }
        let kept = self.ranges().find(|&(other, _)| other == term).map_or(own, |(_, range)| range);
        // An XOR of words is as wide as they are, whatever their ranges.
        if depth == 0 || matches!(terms.node(term), Node::Op(Op::Xor, ..)) && own != Interval::BOOL {
            return kept;
        }
        let derived =
            terms.range_of(terms.node(term), |operand| self.range_to_depth(terms, operand, oldest, depth - 1));
        kept.meet(derived).unwrap_or(kept)
    }

    /// Holds a term to a range, unless it cannot be in that. It gives roughly the bits that this tells.
    pub fn narrow(&mut self, terms: &Terms, term: Term, range: Interval) -> Option<f64> {
        self.narrow_to_depth(terms, term, range, DEPTH)
    }

    fn narrow_to_depth(&mut self, terms: &Terms, term: Term, range: Interval, depth: u32) -> Option<f64> {
        let before = self.range(terms, term);
        let after = before.meet(range)?;
        if after == before {
            return Some(0.0);
        }
        let own_bits = log2_count(before) - log2_count(after);
        let bits = match terms.node(term) {
            _ if depth == 0 => own_bits,
            Node::Select([condition, yes, no]) => match [yes, no].map(|side| self.range(terms, side).meet(after)) {
                [Some(_), Some(_)] => own_bits,
                [fitting, _] => {
                    let (flag, side) = if fitting.is_some() { (1, yes) } else { (0, no) };
                    self.narrow_to_depth(terms, condition, Interval::point(flag), depth - 1)?
                        + self.narrow_to_depth(terms, side, after, depth - 1)?
                }
            },
            node => self.narrow_operand(terms, node, after, own_bits, depth - 1)?,
        };
        self.0.push_front((term, after));
        self.0.truncate(MAX_KEPT);
        Some(bits)
    }

    /// Passes the new range of a node on to its operand, if only one varies.
    fn narrow_operand(
        &mut self,
        terms: &Terms,
        node: Node,
        wanted: Interval,
        own_bits: f64,
        depth: u32,
    ) -> Option<f64> {
        let mut varying = node.operands();
        varying.retain(|operand| self.range(terms, *operand).single().is_none());
        let [operand] = varying[..] else { return Some(own_bits) };
        let before = self.range(terms, operand);
        let is_flag = before == Interval::BOOL;
        if scatters(node) && !is_flag {
            return Some(own_bits);
        }
        let after = preimage(terms, node, operand, wanted, |term| self.range(terms, term))?;
        let bits = self.narrow_to_depth(terms, operand, after, depth)?;
        Some(match node {
            _ if is_flag => bits,
            // To differ from one value tells a little, though it seldom narrows a range.
            Node::Op(Op::Eq | Op::Ne | Op::Float(FloatOp::Eq, _), ..) => {
                bits.max(-(1.0 - (-log2_count(before)).exp2()).log2())
            }
            // The two results of a comparison are not as likely, and nor are the bit patterns of floats.
            Node::Op(Op::Lt | Op::Le | Op::Float(..), ..) => bits,
            _ => bits.max(own_bits),
        })
    }
}
