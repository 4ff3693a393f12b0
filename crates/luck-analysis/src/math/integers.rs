//! The language's integers: their bits, and unbounded ones.

use dashu_base::Gcd;
use dashu_int::{IBig, UBig};
use luck_lang::{Int, Interval};

pub(crate) fn signed(value: Int) -> IBig {
    IBig::from_le_bytes(&value.to_le_bytes())
}

/// For a value that is not negative.
pub(crate) fn unsigned(value: Int) -> UBig {
    UBig::from_le_bytes(&value.to_le_bytes())
}

/// For a value below 2^255.
pub(crate) fn bounded(value: &UBig) -> Int {
    let mut bytes = [0; 32];
    for (to, from) in bytes.iter_mut().zip(value.to_le_bytes()) {
        *to = from;
    }
    Int::from_le_bytes(bytes)
}

/// The greatest common divisor, which is 0 for two zeros.
pub(crate) fn gcd(a: &UBig, b: &UBig) -> UBig {
    if a.is_zero() { b.clone() } else { a.gcd(b) }
}

pub(crate) fn lcm(a: &UBig, b: &UBig) -> UBig {
    a / gcd(a, b) * b
}

pub(crate) fn low_bits(count: u32) -> Int {
    Int::ONE.checked_shl(count).unwrap_or_default().wrapping_sub(Int::ONE)
}

/// The place of the highest set bit, plus 1.
pub(crate) fn bit_length(value: Int) -> u32 {
    Int::BITS - value.leading_zeros()
}

/// Each run of set bits in a mask: its place, its place once all are pushed together, and its own mask.
pub(crate) fn runs(mask: Int) -> impl Iterator<Item = (u32, u32, Int)> {
    let mut rest = mask;
    let mut packed = 0;
    std::iter::from_fn(move || {
        if rest == 0 {
            return None;
        }
        let place = rest.trailing_zeros();
        let length = (!(rest >> place)).trailing_zeros();
        rest &= !low_bits(place + length);
        packed += length;
        Some((place, packed - length, low_bits(length)))
    })
}

/// The bits of a value that are in a mask, pushed together, as `pext` does.
pub(crate) fn gather(value: Int, mask: Int) -> Int {
    runs(mask).map(|(place, packed, run)| (value >> place & run) << packed).sum()
}

/// Undoes [`gather`], as `pdep` does.
pub(crate) fn spread(pattern: Int, mask: Int) -> Int {
    runs(mask).map(|(place, packed, run)| (pattern >> packed & run) << place).sum()
}

/// The logarithm to base 2 of the number of values in a range.
pub(crate) fn log2_count(range: Interval) -> f64 {
    range.hi.checked_sub(range.lo).map_or(Int::BITS.into(), |span| (span.as_f64() + 1.0).log2())
}

/// The logarithm of the sum of some numbers that are given by their logarithms, all to base 2.
pub(crate) fn log2_sum(logarithms: impl IntoIterator<Item = f64>) -> f64 {
    let add = |a: f64, b: f64| {
        if a.min(b).is_finite() { a.max(b) + (1.0 + (-(a - b).abs()).exp2()).log2() } else { a.max(b) }
    };
    logarithms.into_iter().fold(f64::NEG_INFINITY, add)
}

/// For an odd number, modulo 2^`bits`. Each step of Newton's method doubles the bits that are right, from three.
pub(crate) fn inverse_modulo_power_of_two(odd: Int, bits: u32) -> Int {
    let step = |inverse: Int, _| inverse.wrapping_mul(Int::new(2).wrapping_sub(odd.wrapping_mul(inverse)));
    (0..bits.max(1).ilog2()).fold(odd, step) & low_bits(bits)
}
