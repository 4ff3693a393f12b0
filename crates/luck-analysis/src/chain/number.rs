//! The two kinds of number in which a chain is solved: fractions, and floats where those grow too long.

use std::ops::{Add, Div, Mul, Sub};

use dashu::base::BitTest;
use dashu::rational::RBig;
use luck_lang::Int;

use crate::numbers::signed;

pub(crate) trait Number:
    Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn whole(value: Int) -> Self;
    /// The nearest number to a float, if this kind is not exact.
    fn rounded(value: f64) -> Option<Self>;
    fn float(&self) -> f64;
    fn fraction(&self) -> Option<&RBig>;
    /// The work of one step with it, in steps with floats.
    fn cost(&self) -> u64;

    fn one() -> Self {
        Self::whole(Int::ONE)
    }

    fn total(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().reduce(Add::add).unwrap_or_else(|| Self::whole(Int::ZERO))
    }

    /// Adds to a sum that may have no term yet. A sum without one is zero by structure, not by rounding.
    fn add_to(self, sum: &mut Option<Self>) {
        *sum = Some(match sum.take() {
            Some(earlier) => earlier + self,
            None => self,
        });
    }
}

impl Number for f64 {
    fn whole(value: Int) -> Self {
        value.as_f64()
    }

    fn rounded(value: f64) -> Option<Self> {
        Some(value)
    }

    fn float(&self) -> f64 {
        *self
    }

    fn fraction(&self) -> Option<&RBig> {
        None
    }

    fn cost(&self) -> u64 {
        1
    }
}

impl Number for RBig {
    fn whole(value: Int) -> Self {
        signed(value).into()
    }

    fn rounded(_: f64) -> Option<Self> {
        None
    }

    fn float(&self) -> f64 {
        self.to_f64().value()
    }

    fn fraction(&self) -> Option<&RBig> {
        Some(self)
    }

    /// Reducing a fraction takes time that grows as the square of its length.
    fn cost(&self) -> u64 {
        let words = self.denominator().bit_len() as u64 / 64;
        4 + 12 * words + words * words / 2
    }
}
