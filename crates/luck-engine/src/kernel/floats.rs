//! Arithmetic on floats. What needs no float instruction is done on their bits.

use luck_lang::{Float, FloatOp, Int, Interval, Op};

use super::arithmetic::{Number, Shape};
use super::graph::Graph;
use super::node::Wide;
use super::{Logic, Node, RealOp, Shuffle, Value, WordOp};

/// A double for each lane, in two halves.
pub(super) type Doubles = [Value; 2];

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
            (FloatOp::FromInt, _) if a.range.fits(64) => return self.float_from(float, a),
            (FloatOp::ToInt, _) => return self.truncate(float, a, range, shape),
            (FloatOp::Resize, _) => {
                let doubles = self.as_doubles(float.other(), &a.wide);
                let wide = self.as_float(float, doubles);
                return self.with_standard_nan(float, Number { wide, range }, shape);
            }
            (FloatOp::Rem, _) if let Some(doubles) = self.remainder(float, a, b) => {
                let wide = self.as_float(float, doubles);
                return self.with_standard_nan(float, Number { wide, range }, shape);
            }
            (FloatOp::FromInt | FloatOp::Rem, _) => return self.per_lane(Op::Float(op, float), a, b, shape),
        };
        let wide = if float == Float::F32 {
            let [a, b] = [a, b].map(|operand| self.raw_words::<1>(&operand.wide)[0]);
            Wide { words: vec![self.single(real, a, b)], signed: false }
        } else {
            let [a, b] = [a, b].map(|operand| self.as_doubles(float, &operand.wide));
            let result = self.doubles(real, a, b);
            self.words_of(result)
        };
        self.with_standard_nan(float, Number { wide, range }, shape)
    }

    /// Makes every NaN the one that the interpreter gives.
    fn with_standard_nan(&mut self, float: Float, raw: Number, shape: Shape) -> Wide {
        let is_number = self.magnitude_of(float, &raw).1;
        let nan = self.literal(float.encode(f64::NAN).into());
        let standard = self.select_wide(is_number, &raw.wide, &nan.wide, shape);
        if standard.words.len() == raw.wide.words.len() {
            self.raw_floats.insert(standard.words.clone(), raw.wide.words);
        }
        standard
    }

    /// The words of a float for more arithmetic, in which any NaN does as well as the standard one.
    fn raw_words<const N: usize>(&mut self, bits: &Wide) -> [Value; N] {
        let words: [Value; N] = std::array::from_fn(|word| self.word_at(bits, word));
        self.raw_floats.get(&words[..]).map_or(words, |raw| std::array::from_fn(|word| raw[word]))
    }

    /// Floats of either format, exactly.
    pub fn as_doubles(&mut self, float: Float, bits: &Wide) -> Doubles {
        if float == Float::F64 {
            let words = self.raw_words::<2>(bits).to_vec();
            return self.doubles_of(&Wide { words, signed: false });
        }
        let [single] = self.raw_words(bits);
        if let Some(constant) = self.constant(single) {
            return self.double(f32::from_bits(constant).into());
        }
        [Shuffle::WidenFirstHalf, Shuffle::WidenSecondHalf].map(|half| self.node(Node::Shuffle(half, single, single)))
    }

    /// The nearest floats of a format.
    pub fn as_float(&mut self, float: Float, doubles @ [first, second]: Doubles) -> Wide {
        match float {
            Float::F32 => Wide { words: vec![self.node(Node::Shuffle(Shuffle::Narrow, first, second))], signed: false },
            Float::F64 => self.words_of(doubles),
        }
    }

    /// The quotient of two words, by way of doubles. If a / b is no integer, it is at least 1 / b from one, and
    /// its rounding error is below 2⁻²¹ / b. So truncating gives ⌊a / b⌋.
    pub fn divide_as_doubles(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|word| self.doubles_from(&Wide { words: vec![word], signed: false }));
        let quotient = self.doubles(RealOp::Div, a, b);
        self.integer_from(quotient).words[0]
    }

    pub fn single(&mut self, op: RealOp, a: Value, b: Value) -> Value {
        self.node(Node::Real(op, Float::F32, a, b))
    }

    pub fn double(&mut self, constant: f64) -> Doubles {
        [self.node(Node::Double(constant.to_bits())); 2]
    }

    pub fn constant_double(&self, [first, _]: Doubles) -> Option<f64> {
        if let Node::Double(bits) = *self.get(first) { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn doubles(&mut self, op: RealOp, a: Doubles, b: Doubles) -> Doubles {
        match self.constant_double(a).zip(self.constant_double(b)) {
            Some((a, b)) => self.double(op.on_doubles(a, b)),
            None => [0, 1].map(|half| self.node(Node::Real(op, Float::F64, a[half], b[half]))),
        }
    }

    pub fn doubles_by(&mut self, op: RealOp, a: Doubles, b: f64) -> Doubles {
        let b = self.double(b);
        self.doubles(op, a, b)
    }

    pub fn doubles_of(&mut self, bits: &Wide) -> Doubles {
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

    pub fn words_of(&mut self, doubles @ [first, second]: Doubles) -> Wide {
        if let Some(constant) = self.constant_double(doubles) {
            let bits = constant.to_bits();
            return Wide { words: vec![self.number(bits as u32), self.number((bits >> 32) as u32)], signed: false };
        }
        let words = [Shuffle::LowWords, Shuffle::HighWords].map(|word| self.node(Node::Shuffle(word, first, second)));
        Wide { words: words.to_vec(), signed: false }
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
