//! IEEE 754 arithmetic on bit patterns.

use super::{Int, Interval, low_mask};

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    /// Single precision.
    F32,
    /// Double precision.
    F64,
}

/// An operation on floats of one format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the plain arithmetic ones say it all")]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Eq,
    Lt,
    Le,
    Sqrt,
    Floor,
    /// The nearest float to an integer of at most 128 bits.
    FromInt,
    /// Truncates. An infinity or a NaN gives 0.
    ToInt,
    /// The nearest float to one of the other format.
    Resize,
}

impl Float {
    /// The width of the bit pattern.
    pub fn bits(self) -> u32 {
        match self {
            Float::F32 => 32,
            Float::F64 => 64,
        }
    }

    /// Bits of precision, the hidden one included.
    pub fn precision(self) -> u32 {
        match self {
            Float::F32 => f32::MANTISSA_DIGITS,
            Float::F64 => f64::MANTISSA_DIGITS,
        }
    }

    /// The format that [`FloatOp::Resize`] converts from.
    pub fn other(self) -> Float {
        match self {
            Float::F32 => Float::F64,
            Float::F64 => Float::F32,
        }
    }

    /// The pattern of the nearest float. Processors disagree on the bits of a NaN that they
    /// compute, so every NaN becomes the same one.
    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Float::F32 if value.is_nan() => 0x7FC0_0000,
            Float::F64 if value.is_nan() => 0x7FF8_0000_0000_0000,
            Float::F32 => (value as f32).to_bits().into(),
            Float::F64 => value.to_bits(),
        }
    }

    /// The float with this pattern.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Float::F32 => f32::from_bits(bits as u32).into(),
            Float::F64 => f64::from_bits(bits),
        }
    }

    /// The double that prints as this float does: with the fewest digits that tell it from the others of its format.
    pub fn shortest(self, bits: u64) -> f64 {
        match self {
            Float::F32 => f32::from_bits(bits as u32).to_string().parse().expect("a float reads back"),
            Float::F64 => f64::from_bits(bits),
        }
    }

    /// The lowest and the highest number that these patterns may be.
    pub fn span(self, patterns: Interval) -> [f64; 2] {
        self.ends(patterns).map_or([f64::NEG_INFINITY, f64::INFINITY], |[one, other]| [one.min(other), one.max(other)])
    }

    /// Every bit of the pattern but the sign.
    pub(crate) fn magnitude_mask(self) -> Int {
        low_mask(self.bits() - 1)
    }

    /// The lowest and the highest of the floats with these patterns, if they are finite and of one
    /// sign. Among those, patterns are ordered as magnitudes are.
    fn ends(self, patterns: Interval) -> Option<[f64; 2]> {
        let ends = [patterns.lo, patterns.hi].map(|bits| self.decode(bits.as_u64()));
        let usable = Interval::unsigned(self.bits()).covers(patterns)
            && ends.iter().all(|end| end.is_finite())
            && ends[0].is_sign_negative() == ends[1].is_sign_negative();
        usable.then_some(ends)
    }
}

impl FloatOp {
    /// The result for operations from floats to a float or a bool.
    ///
    /// Single precision goes through double precision, which is wide enough that rounding twice
    /// gives the same as rounding once for each of these operations.
    #[inline(always)]
    pub fn on_patterns(self, float: Float, a: u64, b: u64) -> u64 {
        let x = float.decode(a);
        let y = float.decode(b);
        match self {
            FloatOp::Add => float.encode(x + y),
            FloatOp::Sub => float.encode(x - y),
            FloatOp::Mul => float.encode(x * y),
            FloatOp::Div => float.encode(x / y),
            FloatOp::Rem => float.encode(x % y),
            FloatOp::Eq => (x == y).into(),
            FloatOp::Lt => (x < y).into(),
            FloatOp::Le => (x <= y).into(),
            FloatOp::Sqrt => float.encode(x.sqrt()),
            FloatOp::Floor => float.encode(x.floor()),
            FloatOp::Resize => float.encode(float.other().decode(a)),
            FloatOp::FromInt | FloatOp::ToInt => unreachable!("these take or give an integer"),
        }
    }

    pub(super) fn apply(self, float: Float, a: Int, b: Int) -> Int {
        match (self, float) {
            (FloatOp::FromInt, Float::F32) if a < 0 => (a.as_i128() as f32).to_bits().into(),
            (FloatOp::FromInt, Float::F32) => (a.as_u128() as f32).to_bits().into(),
            (FloatOp::FromInt, Float::F64) if a < 0 => (a.as_i128() as f64).to_bits().into(),
            (FloatOp::FromInt, Float::F64) => (a.as_u128() as f64).to_bits().into(),
            (FloatOp::ToInt, _) => truncate(float.decode(a.as_u64())),
            _ => self.on_patterns(float, a.as_u64(), b.as_u64()).into(),
        }
    }

    /// A range that holds every result. Rounding is monotone, so the corners bound it.
    pub(super) fn range(self, float: Float, a: Interval, b: Interval) -> Interval {
        use FloatOp::*;
        let whole = match self {
            Eq | Lt | Le => Interval::BOOL,
            ToInt => Interval::ALL,
            _ => Interval::unsigned(float.bits()),
        };
        let x = float.ends(a);
        let y = float.ends(b);
        if self == Rem
            && let (Some([least, _]), Some(divisors)) = (x, y)
            && least.is_sign_positive()
            && !divisors.contains(&0.0)
        {
            return Interval::new(0, a.hi.min(b.hi & float.magnitude_mask()));
        }
        let monotone = match self {
            Add | Sub | Mul | Lt | Le => x.is_some() && y.is_some(),
            Div => x.is_some() && y.is_some_and(|ends| !ends.contains(&0.0)),
            Sqrt => x.is_some_and(|ends| ends[0].is_sign_positive()),
            Floor => x.is_some(),
            Resize => float.other().ends(a).is_some(),
            FromInt => a.fits(128),
            ToInt => x.is_some_and(|ends| ends.iter().all(|end| end.abs() < 1e70)),
            Eq | Rem => false,
        };
        if !monotone {
            return whole;
        }
        let corners = a.corners(b, |a, b| self.apply(float, a, b));
        let one_sign = corners.lo >> (float.bits() - 1) == corners.hi >> (float.bits() - 1);
        if one_sign || self == ToInt { corners } else { whole }
    }
}

fn truncate(value: f64) -> Int {
    if value.abs() < 2f64.powi(63) {
        return (value as i64).into();
    }
    // A float this large is a whole number: its 53 bits of precision, shifted left.
    let bits = value.to_bits();
    let shift = (bits >> 52 & 0x7FF) as u32 - 1075;
    let precise = Int::from(bits & ((1 << 52) - 1) | 1 << 52);
    let magnitude = if shift < Int::BITS { precise << shift } else { Int::ZERO };
    if value < 0.0 { magnitude.wrapping_neg() } else { magnitude }
}
