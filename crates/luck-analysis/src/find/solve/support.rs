//! The cells of the seeds that a term depends on.

use std::ops::{BitOr, Sub};

/// A set of cells. All from [`Support::CELLS`] on count as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Support(u128);

impl Support {
    /// The cells that are told apart.
    pub const CELLS: usize = 126;
    pub const NONE: Self = Self(0);
    /// Something that is no seed.
    pub const UNKNOWN: Self = Self(1 << 127);

    pub fn of_cell(cell: usize) -> Self {
        Self(1 << cell.min(Self::CELLS))
    }

    pub fn covers(self, other: Self) -> bool {
        other - self == Self::NONE
    }

    pub fn is_of_seeds_alone(self) -> bool {
        !self.covers(Self::UNKNOWN)
    }

    pub fn cells(self) -> impl Iterator<Item = usize> {
        (0..=Self::CELLS).filter(move |&cell| self.covers(Self::of_cell(cell)))
    }
}

impl BitOr for Support {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Support {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Self> for Support {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}
