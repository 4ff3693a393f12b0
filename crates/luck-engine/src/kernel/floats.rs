//! Floats. What needs no float arithmetic is done on their bits, and what is rare is done a lane at a time.

use luck_lang::{Float, FloatOp, Int, Interval, Op};

use super::arithmetic::{Number, Shape};
use super::graph::Graph;
use super::node::Wide;
use super::{Logic, Node, RealOp, Shuffle, Value, WordOp};

/// A double for each lane, in two halves.
type Doubles = [Value; 2];

/// From 2⁵² up, the low bits of a double are those of an integer.
const TWO_52: f64 = (1u64 << 52) as f64;

impl Graph {
    pub fn float(&mut self, op: FloatOp, float: Float, a: &Number, b: &Number, shape: Shape) -> Wide {
        let range = Op::Float(op, float).range(a.range, b.range);
        let real = match (op, float) {
            (FloatOp::Add, _) => RealOp::Add,
            (FloatOp::Sub, _) => RealOp::Sub,
            (FloatOp::Mul, _) => RealOp::Mul,
            (FloatOp::Div, _) => RealOp::Div,
            (FloatOp::Sqrt, _) => RealOp::Sqrt,
            (FloatOp::Floor, _) => RealOp::Floor,
            (FloatOp::Eq, _) => return self.compare_floats(Op::Eq, float, a, b),
            (FloatOp::Lt, _) => return self.compare_floats(Op::Lt, float, a, b),
            (FloatOp::Le, _) => return self.compare_floats(Op::Le, float, a, b),
            (FloatOp::FromInt, Float::F32) if a.range.fits(32) => return self.single_from(a),
            (FloatOp::FromInt, Float::F64) if a.range.fits(64) => {
                let whole = self.reshape(&a.wide, Shape::whole(a.range));
                let doubles = self.doubles_from(&whole);
                return self.words_of(doubles);
            }
            (FloatOp::ToInt, Float::F32) if Interval::signed(32).covers(range) => {
                let single = self.word_at(&a.wide, 0);
                return Wide { words: vec![self.single(RealOp::ToInt, single, single)], signed: true };
            }
            (FloatOp::ToInt, Float::F64) if Interval::signed(51).covers(range) => {
                let doubles = self.doubles_of(&a.wide);
                return self.integer_from(doubles);
            }
            _ => return self.per_lane(Op::Float(op, float), a, b, shape),
        };
        let wide = if float == Float::F32 {
            let a = self.word_at(&a.wide, 0);
            let b = self.word_at(&b.wide, 0);
            Wide { words: vec![self.single(real, a, b)], signed: false }
        } else {
            let a = self.doubles_of(&a.wide);
            let b = self.doubles_of(&b.wide);
            let result = self.doubles(real, a, b);
            self.words_of(result)
        };
        let result = Number { wide, range };
        let is_number = self.magnitude_of(float, &result).1;
        let nan = self.literal(float.encode(f64::NAN).into());
        self.select_wide(is_number, &result.wide, &nan.wide, shape)
    }

    /// The quotient of two words, by way of doubles. If a / b is no integer, it is at least 1 / b from one, and
    /// its rounding error is below 2⁻²¹ / b. So truncating gives ⌊a / b⌋.
    pub fn divide_as_doubles(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|word| self.doubles_from(&Wide { words: vec![word], signed: false }));
        let quotient = self.doubles(RealOp::Div, a, b);
        self.integer_from(quotient).words[0]
    }

    fn single(&mut self, op: RealOp, a: Value, b: Value) -> Value {
        self.node(Node::Real(op, Float::F32, a, b))
    }

    fn doubles(&mut self, op: RealOp, a: Doubles, b: Doubles) -> Doubles {
        [0, 1].map(|half| self.node(Node::Real(op, Float::F64, a[half], b[half])))
    }

    fn doubles_by(&mut self, op: RealOp, a: Doubles, b: f64) -> Doubles {
        let b = self.node(Node::Double(b.to_bits()));
        self.doubles(op, a, [b; 2])
    }

    fn doubles_of(&mut self, bits: &Wide) -> Doubles {
        let [low, high] = [0, 1].map(|word| self.word_at(bits, word));
        match (self.get(low), self.get(high)) {
            (&Node::Const(low), &Node::Const(high)) => {
                [self.node(Node::Double(u64::from(high) << 32 | u64::from(low))); 2]
            }
            (&Node::Shuffle(Shuffle::LowWords, first, second), other)
                if *other == Node::Shuffle(Shuffle::HighWords, first, second) =>
            {
                [first, second]
            }
            _ => [Shuffle::FirstHalf, Shuffle::SecondHalf].map(|half| self.node(Node::Shuffle(half, low, high))),
        }
    }

    fn words_of(&mut self, [first, second]: Doubles) -> Wide {
        let words = [Shuffle::LowWords, Shuffle::HighWords].map(|word| self.node(Node::Shuffle(word, first, second)));
        Wide { words: words.to_vec(), signed: false }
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
    fn doubles_from(&mut self, integer: &Wide) -> Doubles {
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
    fn integer_from(&mut self, doubles: Doubles) -> Wide {
        let whole = self.doubles(RealOp::Truncate, doubles, doubles);
        let bias = 1.5 * TWO_52;
        let biased = self.doubles_by(RealOp::Add, whole, bias);
        let words = self.words_of(biased).words;
        Wide {
            words: vec![words[0], self.word_const(WordOp::Sub, words[1], (bias.to_bits() >> 32) as u32)],
            signed: true,
        }
    }

    /// The bits of a float without its sign, and the mask of the lanes in which it is no NaN.
    fn magnitude_of(&mut self, float: Float, bits: &Number) -> (Number, Value) {
        let infinity = Int::from(float.encode(f64::INFINITY));
        if Interval::new(0, infinity).covers(bits.range) {
            return (bits.clone(), self.flag(true));
        }
        let range = Interval::unsigned(float.bits() - 1);
        let mask = self.literal(range.hi);
        let infinity = self.literal(infinity);
        let magnitude = Number { wide: self.operation(Op::And, bits, &mask, Shape::whole(range)), range };
        let is_number = self.compare(Op::Le, &magnitude, &infinity);
        (magnitude, is_number)
    }

    /// Floats are ordered as the integers that have their sign and their magnitude.
    fn compare_floats(&mut self, op: Op, float: Float, a: &Number, b: &Number) -> Wide {
        let mut holds = self.flag(true);
        let [a, b] = [a, b].map(|bits| {
            let (magnitude, is_number) = self.magnitude_of(float, bits);
            holds = self.logic(Logic::And, holds, is_number);
            if magnitude.range.covers(bits.range) {
                return magnitude;
            }
            let range = Interval::signed(float.bits());
            let top = self.word_at(&bits.wide, float.bits() as usize / 32 - 1);
            let sign = self.word_const(WordOp::Sar, top, 31);
            Number { wide: self.negate_if(&magnitude.wide, sign, Shape::whole(range)), range }
        });
        let ordered = self.compare(op, &a, &b);
        let holds = self.logic(Logic::And, holds, ordered);
        Wide { words: vec![self.bit(holds)], signed: false }
    }
}
