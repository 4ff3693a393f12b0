//! The operations of a kernel.
//!
//! A value is a *word* or a *mask*, whose lanes are all ones or all zeros. Every operation is
//! total, because it also runs on lanes that took another branch or that hold no game at all.

use std::sync::Arc;

use luck_lang::{Float, Int, Op};

/// The result of a node, by its place in the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub usize);

/// One vector operation, in static single assignment form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Const(u32),
    /// A constant double: see [`Shuffle`].
    Double(u64),
    /// A constant mask.
    Flag(bool),
    /// The mask of the lanes that hold a game.
    Valid,
    /// The low word of each lane's index, in the entry kernel.
    Index,
    /// The high word of the index, which all lanes share.
    IndexHigh,
    /// A column of the kernel's queue.
    Column(usize),
    Word(WordOp, Value, Value),
    Test(Test, Value, Value),
    Logic(Logic, Value, Value),
    /// Arithmetic on singles, which are words, or on doubles. It may give any NaN.
    Real(RealOp, Float, Value, Value),
    Shuffle(Shuffle, Value, Value),
    /// A mask, the word where it is set, and the word where it is clear.
    Select(Value, Value, Value),
    /// A cell of a table, or anything if the index is outside it.
    Lookup(Arc<[u32]>, Value),
    PerLane(Box<PerLane>),
    /// A word of [`Memory`](super::Memory), or anything if the address is outside it.
    Gather(Value),
    /// Writes `value` to `count` words of a lane's memory, from `address` on, where `mask` is set.
    Scatter {
        mask: Value,
        address: Value,
        value: Value,
        count: usize,
    },
    /// Notes the greatest lane of a word as how far a game has got.
    Reach(Value),
}

/// Unsigned arithmetic modulo 2³². A shift by 32 or more shifts everything out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WordOp {
    Add,
    Sub,
    Mul,
    /// The high word of the product.
    MulHigh,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// Shifts right, copying the sign.
    Sar,
    Min,
    Max,
}

/// An operation on floats. One that needs a single operand ignores the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RealOp {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    Floor,
    Truncate,
    /// From a signed word to a single.
    FromInt,
    /// From a single to a signed word, or to anything if it does not fit.
    ToInt,
}

/// Between words and doubles. A vector of doubles has room for half the lanes: the first two of
/// every four, or the last two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shuffle {
    /// From the low words and the high words, to one half of the doubles.
    FirstHalf,
    SecondHalf,
    /// From the two halves of the doubles, to one of their words.
    LowWords,
    HighWords,
    /// From singles, to one half of the doubles that are equal to them.
    WidenFirstHalf,
    WidenSecondHalf,
    /// From the two halves of the doubles, to the nearest singles.
    Narrow,
}

/// An unsigned comparison of words, which gives a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Eq,
    Ne,
    Lt,
    Le,
}

/// An operation on masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Logic {
    And,
    /// The first and not the second.
    AndNot,
    Or,
}

/// A number of any width, low word first. Above its words come zeros, or copies of its sign.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Wide {
    pub words: Vec<Value>,
    pub signed: bool,
}

/// One word of an operation that has no vector form, and is worked out a lane at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PerLane {
    pub op: Op,
    pub operands: [Wide; 2],
    pub word: usize,
}

impl Node {
    pub fn inputs_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Node::Const(_) | Node::Double(_) | Node::Flag(_) => vec![],
            Node::Valid | Node::Index | Node::IndexHigh | Node::Column(_) => vec![],
            Node::Lookup(_, a) | Node::Gather(a) | Node::Reach(a) => vec![a],
            Node::Word(_, a, b) | Node::Test(_, a, b) | Node::Logic(_, a, b) => vec![a, b],
            Node::Real(_, _, a, b) | Node::Shuffle(_, a, b) => vec![a, b],
            Node::Select(a, b, c) | Node::Scatter { mask: a, address: b, value: c, .. } => vec![a, b, c],
            Node::PerLane(per_lane) => per_lane.operands.iter_mut().flat_map(|operand| &mut operand.words).collect(),
        }
    }

    pub fn inputs(&self) -> Vec<Value> {
        self.clone().inputs_mut().into_iter().map(|value| *value).collect()
    }

    /// Whether it has to run even if nothing uses its value.
    pub fn has_effect(&self) -> bool {
        matches!(self, Node::Scatter { .. } | Node::Reach(_))
    }
}

impl WordOp {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            WordOp::Add => a.wrapping_add(b),
            WordOp::Sub => a.wrapping_sub(b),
            WordOp::Mul => a.wrapping_mul(b),
            WordOp::MulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            WordOp::And => a & b,
            WordOp::Or => a | b,
            WordOp::Xor => a ^ b,
            WordOp::Shl => a.unbounded_shl(b),
            WordOp::Shr => a.unbounded_shr(b),
            WordOp::Sar => (a.cast_signed() >> b.min(31)).cast_unsigned(),
            WordOp::Min => a.min(b),
            WordOp::Max => a.max(b),
        }
    }

    pub fn commutes(self) -> bool {
        use WordOp::*;
        matches!(self, Add | Mul | MulHigh | And | Or | Xor | Min | Max)
    }
}

impl RealOp {
    /// Singles go through doubles, which are wide enough that rounding twice does no harm.
    #[inline(always)]
    pub fn on_doubles(self, a: f64, b: f64) -> f64 {
        match self {
            RealOp::Add => a + b,
            RealOp::Sub => a - b,
            RealOp::Mul => a * b,
            RealOp::Div => a / b,
            RealOp::Sqrt => a.sqrt(),
            RealOp::Floor => a.floor(),
            RealOp::Truncate | RealOp::FromInt | RealOp::ToInt => a.trunc(),
        }
    }

    #[inline(always)]
    pub fn on_singles(self, a: u32, b: u32) -> u32 {
        match self {
            RealOp::FromInt => (a.cast_signed() as f32).to_bits(),
            RealOp::ToInt => (f32::from_bits(a) as i32).cast_unsigned(),
            _ => (self.on_doubles(f32::from_bits(a).into(), f32::from_bits(b).into()) as f32).to_bits(),
        }
    }
}

impl Shuffle {
    #[inline(always)]
    pub fn apply(self, a: [u32; 4], b: [u32; 4]) -> [u32; 4] {
        let widen = |single: u32| f64::from(f32::from_bits(single)).to_bits();
        let words =
            |first: u64, second: u64| [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32];
        let narrow = |low: u32, high: u32| (f64::from_bits(u64::from(high) << 32 | u64::from(low)) as f32).to_bits();
        match self {
            Shuffle::WidenFirstHalf => words(widen(a[0]), widen(a[1])),
            Shuffle::WidenSecondHalf => words(widen(a[2]), widen(a[3])),
            Shuffle::Narrow => [narrow(a[0], a[1]), narrow(a[2], a[3]), narrow(b[0], b[1]), narrow(b[2], b[3])],
            Shuffle::FirstHalf => [a[0], b[0], a[1], b[1]],
            Shuffle::SecondHalf => [a[2], b[2], a[3], b[3]],
            Shuffle::LowWords => [a[0], a[2], b[0], b[2]],
            Shuffle::HighWords => [a[1], a[3], b[1], b[3]],
        }
    }
}

impl Test {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> bool {
        match self {
            Test::Eq => a == b,
            Test::Ne => a != b,
            Test::Lt => a < b,
            Test::Le => a <= b,
        }
    }
}

impl Logic {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Logic::And => a & b,
            Logic::AndNot => a & !b,
            Logic::Or => a | b,
        }
    }
}

impl PerLane {
    /// The result for one lane, given how to read that lane of a word.
    pub fn apply(&self, read: impl Fn(Value) -> u32) -> u32 {
        let number = |wide: &Wide| {
            let is_negative = wide.signed && wide.words.last().is_some_and(|&top| read(top).cast_signed() < 0);
            wide.words.iter().rfold(-Int::from(is_negative), |high, &word| high << 32 | Int::from(read(word)))
        };
        word_of(self.op.apply(number(&self.operands[0]), number(&self.operands[1])), self.word)
    }
}

/// One word of a number in two's complement.
pub(super) fn word_of(number: Int, word: usize) -> u32 {
    (number >> (32 * word as u32)).as_u32()
}
