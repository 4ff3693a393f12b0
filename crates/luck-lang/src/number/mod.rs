//! What the operations mean: on single values, and on ranges of them.

mod float;
mod interval;
mod op;

pub use float::{Float, FloatOp};
pub use interval::Interval;
pub use op::Op;

/// Every scalar of a running model. Bools are 0 and 1, and floats are their bit patterns.
///
/// Arithmetic on it wraps at 256 bits. That is the same as exact arithmetic, because the checker
/// refuses a model in which more than 128 bits of any value can matter.
pub type Int = ethnum::I256;

/// The number whose low `bits` bits are set.
pub(crate) fn low_mask(bits: u32) -> Int {
    if bits >= Int::BITS { Int::MINUS_ONE } else { (Int::ONE << bits).wrapping_sub(Int::ONE) }
}

/// Bits in `value`, not counting those that only repeat its sign.
pub(crate) fn magnitude_bits(value: Int) -> u32 {
    Int::BITS - if value < 0 { !value } else { value }.leading_zeros()
}
