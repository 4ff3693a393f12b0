//! From the language's integers to unbounded ones.

use dashu::integer::{IBig, UBig};
use luck_lang::Int;

pub(crate) fn signed(value: Int) -> IBig {
    IBig::from_le_bytes(&value.to_le_bytes())
}

/// For a value that is not negative.
pub(crate) fn unsigned(value: Int) -> UBig {
    UBig::from_le_bytes(&value.to_le_bytes())
}
