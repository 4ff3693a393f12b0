//! Conversions between integers and floats.

use luck_lang::{Float, Int, Interval, Op};

use super::arithmetic::{Number, Shape};
use super::floats::Doubles;
use super::graph::Graph;
use super::node::Wide;
use super::{RealOp, Test, WordOp};

/// From 2⁵² up, the low bits of a double are those of an integer.
const TWO_52: f64 = (1u64 << 52) as f64;

impl Graph {
    /// The nearest floats to integers of up to 64 bits.
    pub fn float_from(&mut self, float: Float, integer: &Number) -> Wide {
        if float == Float::F32 && integer.range.fits(32) {
            return self.single_from(integer);
        }
        let mut whole = self.reshape(&integer.wide, Shape::whole(integer.range));
        if float == Float::F32 && !integer.range.fits(f64::MANTISSA_DIGITS) {
            self.round_to_odd(&mut whole);
        }
        let doubles = self.doubles_from(&whole);
        self.as_float(float, doubles)
    }

    /// Makes an integer of two words fit a double, without changing its nearest single. If it is over 2⁵³ in
    /// magnitude, its low 11 bits are dropped, and the next is set if any of them was (Boldo and Melquiond, 2008).
    fn round_to_odd(&mut self, integer: &mut Wide) {
        const DROPPED: u32 = (1 << 11) - 1;
        let [low, high] = [integer.words[0], integer.words[1]];
        let dropped = self.word_const(WordOp::And, low, DROPPED);
        let carried = self.word_const(WordOp::Add, dropped, DROPPED);
        let sticky = self.word(WordOp::Or, low, carried);
        let rounded = self.word_const(WordOp::And, sticky, !DROPPED);
        let offset = u32::from(integer.signed) << 21;
        let raised = self.word_const(WordOp::Add, high, offset);
        let fits = self.is(Test::Lt, raised, (1 << 21) + offset);
        integer.words[0] = self.select(fits, low, rounded);
    }

    /// The integer parts of floats, which are within `range`.
    pub fn truncate(&mut self, float: Float, bits: &Number, range: Interval, shape: Shape) -> Wide {
        if float == Float::F32 && Interval::signed(32).covers(range) {
            let single = self.word_at(&bits.wide, 0);
            return Wide { words: vec![self.single(RealOp::ToInt, single, single)], signed: true };
        }
        if Interval::signed(51).covers(range) {
            let doubles = self.as_doubles(float, &bits.wide);
            return self.integer_from(doubles);
        }
        self.truncate_any(float, bits, shape)
    }

    /// A float is ±significand × 2^power. The significand is shifted each way, and a negative count gives 0.
    fn truncate_any(&mut self, float: Float, bits: &Number, shape: Shape) -> Wide {
        let fraction_bits = float.precision() - 1;
        let hidden_bit = Int::ONE << fraction_bits;
        let infinite_exponent = (1u32 << (float.bits() - 1 - fraction_bits)) - 1;
        let bias = infinite_exponent / 2 + fraction_bits;

        let fraction = self.exactly(Op::And, bits, hidden_bit - 1);
        let significand = self.exactly(Op::Or, &fraction, hidden_bit);
        let top = self.word_at(&bits.wide, float.bits() as usize / 32 - 1);
        let moved = self.word_const(WordOp::Shr, top, fraction_bits % 32);
        let exponent = self.word_const(WordOp::And, moved, infinite_exponent);
        let bias = self.number(bias);
        let [raised, lowered] = [(Op::Shl, exponent, bias), (Op::Shr, bias, exponent)].map(|(op, greater, less)| {
            let words = vec![self.word(WordOp::Sub, greater, less)];
            let count = Number { wide: Wide { words, signed: false }, range: Interval::unsigned(32) };
            self.shift(op, &significand.wide, &count, shape)
        });
        let is_finite = self.is(Test::Ne, exponent, infinite_exponent);
        let zero = self.number(0);
        let magnitude = shape.build(|word| {
            let either = self.word(WordOp::Or, raised.words[word], lowered.words[word]);
            self.select(is_finite, either, zero)
        });
        let sign = self.word_const(WordOp::Sar, top, 31);
        self.negate_if(&magnitude, sign, shape)
    }

    /// An operation with a constant, in as many words as its result can need.
    fn exactly(&mut self, op: Op, a: &Number, constant: Int) -> Number {
        let b = self.literal(constant);
        let range = op.range(a.range, b.range);
        Number { wide: self.operation(op, a, &b, Shape::whole(range)), range }
    }

    /// An unsigned word is converted as two exact halves, so that their sum is the only rounding.
    fn single_from(&mut self, integer: &Number) -> Wide {
        let word = self.word_at(&integer.wide, 0);
        let single = if Interval::signed(32).covers(integer.range) {
            self.single(RealOp::FromInt, word, word)
        } else {
            let halves = [self.word_const(WordOp::And, word, 0xFFFF), self.word_const(WordOp::Shr, word, 16)];
            let [low, high] = halves.map(|half| self.single(RealOp::FromInt, half, half));
            let scale = self.number(65536f32.to_bits());
            let high = self.single(RealOp::Mul, high, scale);
            self.single(RealOp::Add, high, low)
        };
        Wide { words: vec![single], signed: false }
    }

    /// Each word is put into the low bits of 2⁵², which is then taken off again.
    pub fn doubles_from(&mut self, integer: &Wide) -> Doubles {
        let mut sum = None;
        for (index, &word) in integer.words.iter().enumerate().rev() {
            let bias = u32::from(integer.signed && index + 1 == integer.words.len()) << 31;
            let words = vec![self.word_const(WordOp::Xor, word, bias), self.number((TWO_52.to_bits() >> 32) as u32)];
            let biased = self.doubles_of(&Wide { words, signed: false });
            let limb = self.doubles_by(RealOp::Sub, biased, TWO_52 + f64::from(bias));
            sum = Some(sum.map_or(limb, |higher| {
                let scaled = self.doubles_by(RealOp::Mul, higher, 2f64.powi(32));
                self.doubles(RealOp::Add, scaled, limb)
            }));
        }
        sum.expect("a number has a word")
    }

    /// Truncates doubles of less than 2⁵¹ in magnitude. Adding 1.5 · 2⁵² leaves the integer in the low bits.
    pub fn integer_from(&mut self, doubles: Doubles) -> Wide {
        let whole = self.doubles(RealOp::Truncate, doubles, doubles);
        let bias = 1.5 * TWO_52;
        let biased = self.doubles_by(RealOp::Add, whole, bias);
        let words = self.words_of(biased).words;
        Wide {
            words: vec![words[0], self.word_const(WordOp::Sub, words[1], (bias.to_bits() >> 32) as u32)],
            signed: true,
        }
    }
}
