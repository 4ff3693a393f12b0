//! Division. Vectors cannot divide, so a constant divisor becomes a multiplication.

use luck_lang::{Int, Interval, Op};

use super::arithmetic::{Number, Shape};
use super::graph::Graph;
use super::node::Wide;
use super::{Test, Value, WordOp};

impl Graph {
    /// `Div` or `Rem`: on the magnitudes, with the sign put back afterwards.
    pub fn divide(&mut self, op: Op, a: &Number, b: &Number, shape: Shape) -> Wide {
        if !a.range.fits(Int::BITS - 32) || !b.range.fits(32) {
            return self.per_lane(op, a, b, shape);
        }
        let (dividend, dividend_sign) = self.magnitude(a);
        let (divisor, divisor_sign) = self.magnitude(b);
        let by = divisor.wide.words[0];
        let [quotient, remainder] = match (&dividend.wide.words[..], self.constant(by)) {
            (_, Some(0)) => return Wide::default(),
            (&[word], constant) => {
                let mut quotient = match constant {
                    Some(by) => self.divide_word(word, dividend.range.hi.as_u32(), by),
                    None => self.divide_as_doubles(word, by),
                };
                let multiple = self.word(WordOp::Mul, quotient, by);
                let mut remainder = self.word(WordOp::Sub, word, multiple);
                if b.range.contains(Int::ZERO) {
                    let divides = self.is(Test::Ne, by, 0);
                    quotient = self.select(divides, quotient, by);
                    remainder = self.select(divides, remainder, by);
                }
                [vec![quotient], vec![remainder]]
            }
            (words, Some(by @ ..0x8000_0000))
                if let (Op::Rem, Some(&(word, factor))) = (op, self.products.get(words)) =>
            {
                [Vec::new(), vec![self.multiply_modulo(word, factor, by)]]
            }
            (_, Some(by)) => self.divide_long(&dividend, by),
            (_, None) => return self.per_lane(op, a, b, shape),
        };
        let (words, sign) = match op {
            Op::Div => (quotient, self.word(WordOp::Xor, dividend_sign, divisor_sign)),
            _ => (remainder, dividend_sign),
        };
        self.negate_if(&Wide { words, signed: false }, sign, shape)
    }

    /// The absolute value, and a word of ones where the number is negative.
    fn magnitude(&mut self, number: &Number) -> (Number, Value) {
        let range = Interval::new(0, number.range.lo.abs().max(number.range.hi.abs()));
        let sign = if number.range.is_signed() { self.sign(&number.wide) } else { self.number(0) };
        (Number { wide: self.negate_if(&number.wide, sign, Shape::whole(range)), range }, sign)
    }

    /// (x ^ sign) − sign, which is −x where `sign` is all ones, and x where it is 0.
    pub fn negate_if(&mut self, wide: &Wide, sign: Value, shape: Shape) -> Wide {
        let flipped = shape.build(|word| {
            let word = self.word_at(wide, word);
            self.word(WordOp::Xor, word, sign)
        });
        self.add(WordOp::Sub, &flipped, &shape.build(|_| sign), shape)
    }

    /// For m = ⌈2^s / by⌉, ⌊x m / 2^s⌋ is ⌊x / by⌋ as long as x (m by − 2^s) < 2^s. The least such s
    /// gives the narrowest product (Granlund and Montgomery, 1994).
    fn divide_word(&mut self, word: Value, most: u32, by: u32) -> Value {
        let most = u128::from(most);
        let by = u128::from(by);
        let factor = |shift: u32| (1u128 << shift).div_ceil(by);
        let is_exact = |&shift: &u32| most * (factor(shift) * by - (1 << shift)) < 1 << shift;
        let shift = (0..=64).find(is_exact).expect("the error is below 2^32, and so is the dividend");
        if most * factor(shift) < 1 << 32 {
            let product = self.word_const(WordOp::Mul, word, factor(shift) as u32);
            return self.word_const(WordOp::Shr, product, shift);
        }
        let shift = shift.max(32);
        let high = self.word_const(WordOp::MulHigh, word, factor(shift) as u32);
        if factor(shift) < 1 << 32 {
            return self.word_const(WordOp::Shr, high, shift - 32);
        }
        // The factor has 33 bits. Its top bit adds the dividend, which is halved so as not to overflow.
        let difference = self.word(WordOp::Sub, word, high);
        let half = self.word_const(WordOp::Shr, difference, 1);
        let sum = self.word(WordOp::Add, half, high);
        self.word_const(WordOp::Shr, sum, shift - 33)
    }

    /// x c mod m by Shoup's multiplication, for m < 2^31. With c' = ⌊c 2^32 / m⌋ worked out beforehand,
    /// q = ⌊x c' / 2^32⌋ is ⌊x c / m⌋ or one less. So x c − q m is below 2 m, and needs only low words.
    fn multiply_modulo(&mut self, word: Value, factor: u32, modulus: u32) -> Value {
        // (x c mod m) d mod m = x (c d mod m) mod m, which does not wait for the inner residue.
        let (word, earlier) = self.residues.get(&(word, modulus)).copied().unwrap_or((word, 1));
        let factor = (u64::from(factor) * u64::from(earlier) % u64::from(modulus)) as u32;
        let quotient = self.word_const(WordOp::MulHigh, word, ((u64::from(factor) << 32) / u64::from(modulus)) as u32);
        let product = self.word_const(WordOp::Mul, word, factor);
        let multiple = self.word_const(WordOp::Mul, quotient, modulus);
        let remainder = self.word(WordOp::Sub, product, multiple);
        let less = self.word_const(WordOp::Sub, remainder, modulus);
        let least = self.word(WordOp::Min, remainder, less);
        self.residues.insert((least, modulus), (word, factor));
        self.bounded(least, modulus - 1)
    }

    /// The quotient and the remainder of a long division by one word (Möller and Granlund, 2011). The divisor d is
    /// normalised to have its top bit set. Its reciprocal ⌊(2^64 − 1) / d⌋ − 2^32 then gives each word of the quotient
    /// to within two corrections.
    fn divide_long(&mut self, dividend: &Number, by: u32) -> [Vec<Value>; 2] {
        let normalising_shift = by.leading_zeros();
        let by = by << normalising_shift;
        let most = dividend.range.hi << normalising_shift;
        let count = self.literal(normalising_shift.into());
        let mut words = self.shift(Op::Shl, &dividend.wide, &count, Shape::whole(Interval::new(0, most))).words;
        let top_is_below = most >> (32 * (words.len() as u32 - 1)) < Int::from(by);
        let mut remainder = words.pop_if(|_| top_is_below).unwrap_or_else(|| self.number(0));
        let reciprocal = (u64::MAX / u64::from(by)) as u32;
        for word in words.iter_mut().rev() {
            let pair = Shape { words: 2, signed: false };
            let product =
                pair.build(|half| self.word_const([WordOp::Mul, WordOp::MulHigh][half], remainder, reciprocal));
            let estimate = self.add(WordOp::Add, &product, &pair.build(|half| [*word, remainder][half]), pair).words;
            let mut quotient = self.word_const(WordOp::Add, estimate[1], 1);
            let multiple = self.word_const(WordOp::Mul, quotient, by);
            remainder = self.word(WordOp::Sub, *word, multiple);
            let divisor = self.number(by);
            for (test, bound, step) in [(Test::Lt, estimate[0], u32::MAX), (Test::Le, divisor, 1)] {
                let is_off = self.test(test, bound, remainder);
                let corrected = [
                    self.word_const(WordOp::Add, quotient, step),
                    self.word_const(WordOp::Sub, remainder, by.wrapping_mul(step)),
                ];
                quotient = self.select(is_off, corrected[0], quotient);
                remainder = self.select(is_off, corrected[1], remainder);
            }
            *word = quotient;
        }
        [words, vec![self.word_const(WordOp::Shr, remainder, normalising_shift)]]
    }
}
