//! Multi-precision arithmetic on 32-bit words.
//!
//! A result gets as many words as its range needs, or fewer if its high bits are dead. What is
//! left in dead bits is anything, so a range is trusted only for an operand that is wholly live:
//! those of a comparison or a division, and the count of a shift.

use luck_lang::{Int, Interval, Op};

use super::graph::Graph;
use super::node::{Wide, word_of};
use super::{Logic, Node, PerLane, Test, Value, WordOp};

/// A number, and the range that it has in the lanes that took the branches to here.
#[derive(Clone, Debug)]
pub(super) struct Number {
    pub wide: Wide,
    pub range: Interval,
}

/// How a number is held.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub words: usize,
    pub signed: bool,
}

impl Shape {
    pub fn of(range: Interval, live: Int) -> Self {
        let bits = range.width().min(Int::BITS - live.leading_zeros());
        Self { words: bits.div_ceil(32).max(1) as usize, signed: range.is_signed() }
    }

    pub fn whole(range: Interval) -> Self {
        Self::of(range, Int::MINUS_ONE)
    }

    /// The number whose words are made one by one.
    pub fn build(self, word: impl FnMut(usize) -> Value) -> Wide {
        Wide { words: (0..self.words).map(word).collect(), signed: self.signed }
    }
}

impl Graph {
    pub fn literal(&mut self, value: Int) -> Number {
        let range = Interval::point(value);
        Number { wide: Shape::whole(range).build(|word| self.number(word_of(value, word))), range }
    }

    /// One word of a number, which may lie above those that it holds.
    pub fn word_at(&mut self, wide: &Wide, word: usize) -> Value {
        wide.words.get(word).copied().unwrap_or_else(|| self.sign(wide))
    }

    /// All ones if the number is negative, and otherwise 0.
    pub fn sign(&mut self, wide: &Wide) -> Value {
        match wide.words.last() {
            Some(&top) if wide.signed => self.word_const(WordOp::Sar, top, 31),
            _ => self.number(0),
        }
    }

    pub fn reshape(&mut self, wide: &Wide, shape: Shape) -> Wide {
        shape.build(|word| self.word_at(wide, word))
    }

    pub fn select_wide(&mut self, mask: Value, yes: &Wide, no: &Wide, shape: Shape) -> Wide {
        self.zip(yes, no, shape, |graph, yes, no| graph.select(mask, yes, no))
    }

    /// Joins two numbers word by word, from the low one up.
    fn zip(
        &mut self,
        a: &Wide,
        b: &Wide,
        shape: Shape,
        mut join: impl FnMut(&mut Self, Value, Value) -> Value,
    ) -> Wide {
        shape.build(|word| {
            let a = self.word_at(a, word);
            let b = self.word_at(b, word);
            join(self, a, b)
        })
    }

    pub fn operation(&mut self, op: Op, a: &Number, b: &Number, shape: Shape) -> Wide {
        let mut bitwise = |op| self.zip(&a.wide, &b.wide, shape, |graph, a, b| graph.word(op, a, b));
        let word = match op {
            Op::And => return bitwise(WordOp::And),
            Op::Or => return bitwise(WordOp::Or),
            Op::Xor => return bitwise(WordOp::Xor),
            Op::Add => return self.add(WordOp::Add, &a.wide, &b.wide, shape),
            Op::Sub => return self.add(WordOp::Sub, &a.wide, &b.wide, shape),
            Op::Mul => return self.multiply(&a.wide, &b.wide, shape),
            Op::Div | Op::Rem => return self.divide(op, a, b, shape),
            Op::Shl | Op::Shr => return self.shift(op, &a.wide, b, shape),
            Op::Signed(bits) => return self.sign_extend(&a.wide, bits, shape),
            Op::Float(op, float) => return self.float(op, float, a, b, shape),
            Op::Min | Op::Max if Interval::unsigned(32).covers(a.range.hull(b.range)) => {
                return bitwise(if op == Op::Min { WordOp::Min } else { WordOp::Max });
            }
            Op::Min | Op::Max => {
                let is_first = if op == Op::Min { self.compare(Op::Lt, a, b) } else { self.compare(Op::Lt, b, a) };
                return self.select_wide(is_first, &a.wide, &b.wide, shape);
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Le => {
                let holds = self.compare(op, a, b);
                self.bit(holds)
            }
            Op::Has => {
                let set = self.word_at(&a.wide, 0);
                let item = self.saturated_word(b);
                let moved = self.word(WordOp::Shr, set, item);
                let member = self.word_const(WordOp::And, moved, 1);
                let holds = self.is(Test::Ne, member, 0);
                self.bit(holds)
            }
            Op::Popcount => (0..4).fold(self.number(0), |sum, word| {
                let word = self.word_at(&a.wide, word);
                let count = self.popcount(word);
                self.word(WordOp::Add, sum, count)
            }),
        };
        Wide { words: vec![word], signed: false }
    }

    /// An operation that has no vector form.
    pub fn per_lane(&mut self, op: Op, a: &Number, b: &Number, shape: Shape) -> Wide {
        let operands = [a.wide.clone(), b.wide.clone()];
        shape.build(|word| self.node(Node::PerLane(Box::new(PerLane { op, operands: operands.clone(), word }))))
    }

    /// A count or an index as one word. One that is negative or does not fit becomes a huge one.
    pub fn saturated_word(&mut self, number: &Number) -> Value {
        let low = self.word_at(&number.wide, 0);
        (1..Shape::whole(number.range).words).fold(low, |saturated, word| {
            let high = self.word_at(&number.wide, word);
            let huge = self.number(u32::MAX);
            let overflows = self.is(Test::Ne, high, 0);
            self.select(overflows, huge, saturated)
        })
    }

    /// Adds or subtracts, with a ripple carry. An unsigned sum has carried if it is less than an operand.
    pub fn add(&mut self, op: WordOp, a: &Wide, b: &Wide, shape: Shape) -> Wide {
        let mut carry = self.flag(false);
        self.zip(a, b, shape, |graph, a, b| {
            let carried = graph.bit(carry);
            let partial = graph.word(op, a, b);
            let total = graph.word(op, partial, carried);
            let [first, second] = [(a, partial), (partial, total)].map(|(before, after)| match op {
                WordOp::Add => graph.test(Test::Lt, after, before),
                _ => graph.test(Test::Lt, before, after),
            });
            carry = graph.logic(Logic::Or, first, second);
            total
        })
    }

    /// Schoolbook multiplication. The rows for words that are zero fold away.
    pub fn multiply(&mut self, a: &Wide, b: &Wide, shape: Shape) -> Wide {
        let a = self.reshape(a, shape);
        let b = self.reshape(b, shape);
        let zero = self.number(0);
        let mut product = Wide::default();
        for (offset, &factor) in b.words.iter().enumerate() {
            for (op, offset) in [(WordOp::Mul, offset), (WordOp::MulHigh, offset + 1)] {
                let row =
                    shape.build(|word| word.checked_sub(offset).map_or(zero, |at| self.word(op, a.words[at], factor)));
                product = self.add(WordOp::Add, &product, &row, shape);
            }
        }
        if let (&[word, high], &[factor, other]) = (&a.words[..], &b.words[..])
            && let Some(factor) = self.constant(factor)
            && high == zero
            && other == zero
        {
            self.products.insert(product.words.clone(), (word, factor));
        }
        product
    }

    /// A funnel shift. For a left shift by n, word i of the result is the `or` over j of
    /// a_j << (n − d) and a_j >> (d − n), where d = 32 (i − j). A right shift is the mirror image.
    /// A negative amount wraps to a huge one, which gives 0, so no choice is needed.
    pub fn shift(&mut self, op: Op, a: &Wide, count: &Number, shape: Shape) -> Wide {
        let most = i64::from(Int::BITS);
        let counts = count.range.meet(Interval::new(0, most)).filter(|&counts| counts == count.range);
        let mut count = self.saturated_word(count);
        if counts.is_none() {
            count = self.word_const(WordOp::Min, count, Int::BITS);
        }
        let counts = counts.unwrap_or(Interval::new(0, most));
        if op == Op::Shr
            && a.signed
            && let [only] = a.words[..]
        {
            let moved = Wide { words: vec![self.word(WordOp::Sar, only, count)], signed: true };
            return self.reshape(&moved, shape);
        }
        // A negative number moves right as its complement does, which has zeros above.
        let (flip, sources, [onward, back]) = match op {
            Op::Shl => (self.number(0), shape.words, [WordOp::Shl, WordOp::Shr]),
            _ => (self.sign(a), a.words.len(), [WordOp::Shr, WordOp::Shl]),
        };
        shape.build(|to| {
            let mut word = self.number(0);
            for from in 0..sources {
                let distance = 32 * if op == Op::Shl { to as i64 - from as i64 } else { from as i64 - to as i64 };
                let source = self.word_at(a, from);
                let source = self.word(WordOp::Xor, source, flip);
                let offset = self.number(distance as u32);
                for (shift, [ahead, behind], when) in [
                    (onward, [count, offset], Interval::new(distance, distance + 31)),
                    (back, [offset, count], Interval::new(distance - 31, distance - 1)),
                ] {
                    if counts.meet(when).is_some() {
                        let amount = self.word(WordOp::Sub, ahead, behind);
                        let part = self.word(shift, source, amount);
                        word = self.word(WordOp::Or, word, part);
                    }
                }
            }
            self.word(WordOp::Xor, word, flip)
        })
    }

    fn sign_extend(&mut self, a: &Wide, bits: u32, shape: Shape) -> Wide {
        let mut wide = self.reshape(a, Shape { words: bits.div_ceil(32) as usize, signed: true });
        let top = wide.words.len() - 1;
        let spare = bits.next_multiple_of(32) - bits;
        let raised = self.word_const(WordOp::Shl, wide.words[top], spare);
        wide.words[top] = self.word_const(WordOp::Sar, raised, spare);
        self.reshape(&wide, shape)
    }

    /// The mask of the lanes in which `Eq`, `Ne`, `Lt` or `Le` holds.
    pub fn compare(&mut self, op: Op, a: &Number, b: &Number) -> Value {
        let shape = Shape::whole(a.range.hull(b.range));
        let a = self.reshape(&a.wide, shape);
        let b = self.reshape(&b.wide, shape);
        let mut holds = self.flag(op == Op::Eq);
        for (word, (&a, &b)) in a.words.iter().zip(&b.words).enumerate() {
            holds = if let Op::Eq | Op::Ne = op {
                let (test, join) = if op == Op::Eq { (Test::Eq, Logic::And) } else { (Test::Ne, Logic::Or) };
                let here = self.test(test, a, b);
                self.logic(join, holds, here)
            } else {
                // Flipping the sign bit puts signed numbers in unsigned order.
                let flip = u32::from(shape.signed && word + 1 == shape.words) << 31;
                let [a, b] = [a, b].map(|side| self.word_const(WordOp::Xor, side, flip));
                let decides = self.test(if word == 0 && op == Op::Le { Test::Le } else { Test::Lt }, a, b);
                let ties = self.test(Test::Eq, a, b);
                let lower_decides = self.logic(Logic::And, ties, holds);
                self.logic(Logic::Or, decides, lower_decides)
            };
        }
        holds
    }

    /// The SWAR population count: adds neighbouring fields of 1, 2 and 4 bits, and then the four bytes.
    fn popcount(&mut self, word: Value) -> Value {
        let bytes =
            [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0F0F_0F0F)].into_iter().fold(word, |sums, (width, mask)| {
                let moved = self.word_const(WordOp::Shr, sums, width);
                let [low, high] = [sums, moved].map(|fields| self.word_const(WordOp::And, fields, mask));
                self.word(WordOp::Add, low, high)
            });
        let total = self.word_const(WordOp::Mul, bytes, 0x0101_0101);
        self.word_const(WordOp::Shr, total, 24)
    }
}
