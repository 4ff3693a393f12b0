//! Numbers the values that one cell of a seed can have, with those that differ only in dead bits counted as one.
//!
//! The live bits of a value, pushed together, are its *pattern*. A signed cell is raised by half its range first, so
//! that patterns are in the order of values.

use luck_lang::ir::{Builder, Operand};
use luck_lang::{Int, Interval, Op};

use crate::math::integers::{gather, low_bits, runs, spread};

/// The patterns that one cell of a seed can have.
#[derive(Debug)]
pub struct Patterns {
    pub range: Interval,
    /// What is added to a value first.
    pub raise: Int,
    pub live: Int,
    /// The raised range, as blocks that each start at a multiple of their size, with its logarithm.
    blocks: Vec<(Int, u32)>,
    pub spans: Vec<PatternSpan>,
    pub count: Int,
}

/// Patterns in a row, each of which stands for the same number of values.
#[derive(Debug)]
pub struct PatternSpan {
    pub first_digit: Int,
    pub patterns: Interval,
    pub weight: Int,
}

impl Patterns {
    pub fn new(ty: Interval, range: Interval, live: Int) -> Self {
        let raise = if ty.is_signed() { Int::ONE << (ty.width() - 1) } else { Int::ZERO };
        // Every bit above a sign is that sign.
        let live = live & low_bits(ty.width()) | if live >> ty.width() != 0 { raise } else { Int::ZERO };
        let mut patterns = Self { range, raise, live, blocks: Vec::new(), spans: Vec::new(), count: Int::ZERO };
        let mut first = range.lo + raise;
        let end = range.hi + raise + 1;
        while first < end {
            let size = first.trailing_zeros().min(Int::BITS - 1 - (end - first).leading_zeros());
            patterns.blocks.push((first, size));
            first += Int::ONE << size;
        }

        // A block's patterns are in a row, and share its values equally. The rows of blocks may overlap.
        let row = |&(first, size): &(Int, u32)| {
            let start = gather(first, live);
            let varying = (live & low_bits(size)).count_ones();
            (Interval::new(start, start + low_bits(varying)), Int::ONE << (size - varying))
        };
        let rows: Vec<_> = patterns.blocks.iter().map(row).collect();
        let mut cuts: Vec<_> = rows.iter().flat_map(|(row, _)| [row.lo, row.hi + 1]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        for piece in cuts.windows(2).map(|ends| Interval::new(ends[0], ends[1] - 1)) {
            let weight = rows.iter().filter(|(row, _)| row.covers(piece)).map(|(_, weight)| *weight).sum();
            match patterns.spans.last_mut() {
                _ if weight == 0 => continue,
                Some(last) if last.weight == weight && last.patterns.hi + 1 == piece.lo => last.patterns.hi = piece.hi,
                _ => patterns.spans.push(PatternSpan { first_digit: patterns.count, patterns: piece, weight }),
            }
            patterns.count += piece.count();
        }
        patterns
    }

    pub fn span(&self, digit: Int) -> &PatternSpan {
        &self.spans[self.spans.partition_point(|span| span.first_digit <= digit) - 1]
    }

    pub fn pattern(&self, digit: Int) -> Int {
        let span = self.span(digit);
        span.patterns.lo + digit - span.first_digit
    }

    /// The value with a pattern whose dead bits are zero, or if that is out of range, the least that is not.
    pub fn value(&self, pattern: Int) -> Int {
        let raised = spread(pattern, self.live);
        let in_block = |&(first, size): &(Int, u32)| {
            ((first & self.live) >> size == raised >> size).then(|| (first | raised & low_bits(size)) - self.raise)
        };
        let plain = raised - (self.raise & self.live);
        if self.range.contains(plain) {
            return plain;
        }
        self.blocks.iter().find_map(in_block).expect("every pattern comes from a block")
    }

    /// The code for a digit's value, with its dead bits zero.
    pub fn decode(&self, code: &mut Builder, digit: Operand) -> Operand {
        let mut pattern = code.op(Op::Add, digit, Operand::Const(self.spans[0].patterns.lo));
        for [before, span] in self.spans.array_windows() {
            let is_past = code.op(Op::Le, Operand::Const(span.first_digit), digit);
            let skipped = code.op(Op::Mul, is_past, Operand::Const(span.patterns.lo - before.patterns.hi - 1));
            pattern = code.op(Op::Add, pattern, skipped);
        }
        let mut value = Operand::Const(-(self.raise & self.live));
        for (place, packed, mask) in runs(self.live) {
            let lowered = code.op_const(Op::Shr, pattern, packed);
            let bits = code.op_const(Op::And, lowered, mask);
            let run = code.op_const(Op::Shl, bits, place);
            value = code.op(Op::Add, run, value);
        }
        value
    }
}
