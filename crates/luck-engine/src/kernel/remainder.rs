//! The remainder of floats, as `fmod` gives it: x − trunc(x / y) y, with no rounding and with the sign of x.

use luck_lang::Float;

use super::arithmetic::Number;
use super::floats::Doubles;
use super::graph::{Graph, SIGN};
use super::node::Wide;
use super::{Logic, RealOp, Test, Value, WordOp};

/// One step of the exponent, in the high word of a double.
const EXPONENT_UNIT: u32 = 1 << 20;
/// The greatest power of two in a quotient, so that its rounding is less than 1.
const MAX_QUOTIENT_BITS: u32 = 51;
/// The greatest power of two by which a divisor is above or below 1, so that no product overflows or underflows.
const MAX_DIVISOR_SCALE: u32 = 400;

impl Graph {
    /// There is none if some operands would have to be left out, and lanes cannot be handed back.
    pub fn remainder(&mut self, float: Float, a: &Number, b: &Number) -> Option<Doubles> {
        let [x, y] = [a, b].map(|operand| {
            let doubles = self.as_doubles(float, &operand.wide);
            self.words_of(doubles).words
        });
        let sign = self.word_const(WordOp::And, x[1], SIGN);
        let [x, y] = [x, y].map(|words| [words[0], self.word_const(WordOp::And, words[1], !SIGN)]);
        let [dividend, divisor] = [x, y].map(|words| self.doubles_of(&Wide { words: words.into(), signed: false }));
        let is_power_of_two = |by: f64| by.to_bits() << 12 == 0 && (1.0..f64::INFINITY).contains(&by);
        let is_exact = self.constant_double(divisor).is_some_and(is_power_of_two);
        if !is_exact && !self.can_hand_back {
            return None;
        }

        let quotient = match self.constant_double(divisor) {
            Some(by) if is_exact => self.doubles_by(RealOp::Mul, dividend, by.recip()),
            _ => self.doubles(RealOp::Div, dividend, divisor),
        };
        let whole = self.doubles(RealOp::Truncate, quotient, quotient);
        let product = self.doubles(RealOp::Mul, whole, divisor);
        let mut rest = self.doubles(RealOp::Sub, dividend, product);
        if !is_exact {
            self.left_out = Some(self.is_extreme(x[1], y[1]));
            let error = self.product_error(whole, divisor, product);
            rest = self.doubles(RealOp::Sub, rest, error);
            rest = self.add_if_negative(rest, y);
        }
        let mut words = self.words_of(rest);
        words.words[1] = self.word(WordOp::Or, words.words[1], sign);
        Some(self.doubles_of(&words))
    }

    /// From the high words of the magnitudes. It includes every infinity, NaN and division by 0.
    fn is_extreme(&mut self, dividend: Value, divisor: Value) -> Value {
        let one = (1f64.to_bits() >> 32) as u32;
        let above_least = self.word_const(WordOp::Sub, divisor, one - MAX_DIVISOR_SCALE * EXPONENT_UNIT);
        let is_ordinary = self.is(Test::Lt, above_least, 2 * MAX_DIVISOR_SCALE * EXPONENT_UNIT);
        let bound = self.word_const(WordOp::Add, divisor, MAX_QUOTIENT_BITS * EXPONENT_UNIT);
        let is_near = self.test(Test::Lt, dividend, bound);
        let both = self.logic(Logic::And, is_ordinary, is_near);
        self.not(both)
    }

    /// a b − `product`, where that is a b rounded. It is exact, by Dekker's algorithm (1971).
    fn product_error(&mut self, a: Doubles, b: Doubles, product: Doubles) -> Doubles {
        let [a_high, a_low] = self.split(a);
        let [b_high, b_low] = self.split(b);
        let highs = self.doubles(RealOp::Mul, a_high, b_high);
        let mut error = self.doubles(RealOp::Sub, highs, product);
        for (first, second) in [(a_high, b_low), (a_low, b_high), (a_low, b_low)] {
            let term = self.doubles(RealOp::Mul, first, second);
            error = self.doubles(RealOp::Add, error, term);
        }
        error
    }

    /// Veltkamp's split, into two doubles of 26 bits each that add up to it.
    fn split(&mut self, whole: Doubles) -> [Doubles; 2] {
        let scaled = self.doubles_by(RealOp::Mul, whole, f64::from((1 << 27) + 1));
        let excess = self.doubles(RealOp::Sub, scaled, whole);
        let high = self.doubles(RealOp::Sub, scaled, excess);
        [high, self.doubles(RealOp::Sub, whole, high)]
    }

    /// A quotient that was rounded up to an integer has taken one divisor too many.
    fn add_if_negative(&mut self, rest: Doubles, divisor: [Value; 2]) -> Doubles {
        let high = self.words_of(rest).words[1];
        let sign = self.word_const(WordOp::Sar, high, 31);
        let words = divisor.map(|word| self.word(WordOp::And, word, sign)).into();
        let correction = self.doubles_of(&Wide { words, signed: false });
        self.doubles(RealOp::Add, rest, correction)
    }
}
