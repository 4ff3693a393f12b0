//! Linear algebra over GF(2), at any width: Gaussian elimination a row at a time, and the listing of all solutions.

use std::collections::BTreeMap;
use std::ops::{BitXor, BitXorAssign};

use luck_lang::Int;
use smallvec::SmallVec;

/// The words of free bits for which back substitution is done in one pass.
const SLICE_WORDS: usize = 8;

/// A vector over GF(2), lowest bit first. Its last word is never zero, so it has no width of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BitVector(SmallVec<[u64; 4]>);

impl BitVector {
    pub fn from_words(words: impl IntoIterator<Item = u64>) -> Self {
        let mut vector = Self(words.into_iter().collect());
        vector.trim();
        vector
    }

    fn trim(&mut self) {
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }

    /// The vector with one bit set.
    pub fn unit(bit: usize) -> Self {
        Self::from_words(std::iter::repeat_n(0, bit / 64).chain([1 << (bit % 64)]))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    fn highest_bit(&self) -> Option<usize> {
        Some(64 * (self.0.len().checked_sub(1)?) + self.0.last()?.ilog2() as usize)
    }

    /// The places of its set bits, in ascending order.
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(place, &word)| {
            let without_lowest = |&word: &u64| Some(word & word.wrapping_sub(1));
            let rests = std::iter::successors(Some(word), without_lowest).take_while(|&rest| rest != 0);
            rests.map(move |rest| 64 * place + rest.trailing_zeros() as usize)
        })
    }

    /// The bits that either has.
    pub fn union(mut self, other: &Self) -> Self {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (word, other) in self.0.iter_mut().zip(&other.0) {
            *word |= other;
        }
        self
    }

    fn flip(&mut self, bit: usize) {
        if self.0.len() <= bit / 64 {
            self.0.resize(bit / 64 + 1, 0);
        }
        self.0[bit / 64] ^= 1 << (bit % 64);
        self.trim();
    }

    /// The inner product.
    pub fn dot(&self, other: &Self) -> bool {
        let products = self.0.iter().zip(&other.0).fold(0, |sum, (one, other)| sum ^ (one & other));
        products.count_ones() % 2 == 1
    }

    /// Its lowest 256 bits.
    pub fn to_int(&self) -> Int {
        self.0.iter().take(4).rfold(Int::ZERO, |high, &word| high << 64 | Int::from(word))
    }
}

impl FromIterator<bool> for BitVector {
    fn from_iter<I: IntoIterator<Item = bool>>(bits: I) -> Self {
        let mut vector = Self::default();
        for (bit, _) in bits.into_iter().enumerate().filter(|&(_, is_set)| is_set) {
            vector.flip(bit);
        }
        vector
    }
}

impl From<Int> for BitVector {
    fn from(bits: Int) -> Self {
        Self::from_words([0u32, 64, 128, 192].map(|shift| (bits >> shift).as_u64()))
    }
}

impl From<u128> for BitVector {
    fn from(bits: u128) -> Self {
        Self::from_words([bits as u64, (bits >> 64) as u64])
    }
}

impl BitXorAssign<&Self> for BitVector {
    fn bitxor_assign(&mut self, other: &Self) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        for (word, other) in self.0.iter_mut().zip(&other.0) {
            *word ^= other;
        }
        self.trim();
    }
}

/// The product of a matrix, given by its columns, and a vector that fits a machine integer.
pub(crate) fn product<W>(columns: &[W], mut vector: u128) -> W
where
    W: Copy + Default + BitXor<Output = W>,
{
    let mut sum = W::default();
    while vector != 0 {
        sum = sum ^ columns[vector.trailing_zeros() as usize];
        vector &= vector - 1;
    }
    sum
}

/// A row of an augmented matrix.
#[derive(Clone, Debug)]
struct Row {
    left: BitVector,
    right: BitVector,
}

/// What came of adding a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Insertion {
    /// The rank has grown.
    Independent,
    /// It is a sum of earlier rows.
    Redundant,
    /// Its left side is such a sum, but its right side is not theirs. It was left out.
    Inconsistent,
}

/// An augmented matrix in row echelon form. Each row is kept under its pivot, the highest bit of its left side.
///
/// It serves as a system of equations, whose right sides are single bits, and as a linear map that is known on some vectors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Echelon(BTreeMap<usize, Row>);

impl Echelon {
    /// The span of some vectors. The right side of each is its own number, so [`Echelon::image`] tells which add up to another.
    pub fn spanning(vectors: impl IntoIterator<Item = impl Into<BitVector>>) -> Self {
        let mut span = Self::default();
        for (number, vector) in vectors.into_iter().enumerate() {
            span.insert(vector, BitVector::unit(number));
        }
        span
    }

    pub fn rank(&self) -> usize {
        self.0.len()
    }

    /// Adds rows to one until its highest bit is no pivot.
    fn reduce(&self, row: &mut Row) {
        while let Some(pivot_row) = row.left.highest_bit().and_then(|bit| self.0.get(&bit)) {
            row.left ^= &pivot_row.left;
            row.right ^= &pivot_row.right;
        }
    }

    pub fn insert(&mut self, left: impl Into<BitVector>, right: impl Into<BitVector>) -> Insertion {
        let mut row = Row { left: left.into(), right: right.into() };
        self.reduce(&mut row);
        match row.left.highest_bit() {
            Some(pivot) => {
                self.0.insert(pivot, row);
                Insertion::Independent
            }
            None if row.right.is_zero() => Insertion::Redundant,
            None => Insertion::Inconsistent,
        }
    }

    /// The right side that goes with a left one, if that is a sum of the rows.
    pub fn image(&self, left: impl Into<BitVector>) -> Option<BitVector> {
        let mut row = Row { left: left.into(), right: BitVector::default() };
        self.reduce(&mut row);
        row.left.is_zero().then_some(row.right)
    }

    /// Every x of `width` bits for which each row has left · x = 1 if its right side is not zero, and else 0.
    pub fn solutions(&self, width: usize) -> AffineSpace {
        AffineSpace { origin: self.solution(), basis: self.kernel(width).collect() }
    }

    /// The solution whose free bits are all 0. Back substitution sets the pivots, from the lowest up.
    pub fn solution(&self) -> BitVector {
        let mut solution = BitVector::default();
        for (&pivot, row) in &self.0 {
            if row.left.dot(&solution) == row.right.is_zero() {
                solution.flip(pivot);
            }
        }
        solution
    }

    /// For each free bit in turn: how a solution changes with it. That is in the bit itself, and in higher pivots.
    pub fn kernel(&self, width: usize) -> impl Iterator<Item = BitVector> {
        let free = Vec::from_iter((0..width).filter(|bit| !self.0.contains_key(bit)));
        let starts = (0..free.len()).step_by(64 * SLICE_WORDS);
        starts.flat_map(move |start| self.changes(&free[start..free.len().min(start + 64 * SLICE_WORDS)], width))
    }

    /// The same for some free bits together. Each has its own place in a slice, and each variable has a slice.
    fn changes(&self, free: &[usize], width: usize) -> Vec<BitVector> {
        let mut slices = vec![[0u64; SLICE_WORDS]; width];
        for (place, &bit) in free.iter().enumerate() {
            slices[bit][place / 64] = 1 << (place % 64);
        }
        for (&pivot, row) in self.0.range(..width) {
            let add = |sum: [u64; SLICE_WORDS], bit: usize| std::array::from_fn(|word| sum[word] ^ slices[bit][word]);
            slices[pivot] = row.left.ones().fold([0; SLICE_WORDS], add);
        }
        let mut changes = vec![BitVector::default(); free.len()];
        for (bit, slice) in slices.into_iter().enumerate() {
            for place in BitVector::from_words(slice).ones() {
                changes[place].flip(bit);
            }
        }
        changes
    }
}

/// `origin` plus any sum of the `basis`.
#[derive(Clone, Debug)]
pub(crate) struct AffineSpace {
    pub origin: BitVector,
    pub basis: Vec<BitVector>,
}

impl AffineSpace {
    pub fn dimension(&self) -> usize {
        self.basis.len()
    }

    /// Each point, in the order of a Gray code, so that each is one addition from the last.
    pub fn points(&self) -> impl Iterator<Item = BitVector> + use<> {
        let basis = self.basis.clone();
        let mut count = 0u128;
        std::iter::successors(Some(self.origin.clone()), move |point| {
            count += 1;
            let mut next = point.clone();
            next ^= basis.get(count.trailing_zeros() as usize)?;
            Some(next)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_vector(rng: &mut fastrand::Rng, width: usize) -> BitVector {
        let word = |word: usize| rng.u64(..) >> (64 * (word + 1)).saturating_sub(width);
        BitVector::from_words((0..width.div_ceil(64)).map(word))
    }

    #[test]
    fn the_solutions_are_those_that_trying_every_vector_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let width = rng.usize(1..9);
            let equations = Vec::from_iter((0..rng.usize(..11)).map(|_| (rng.u128(..1 << width), rng.u128(..2))));
            let holds =
                |x: &u128| equations.iter().all(|(left, right)| u128::from((left & x).count_ones() % 2) == *right);
            let expected = Vec::from_iter((0..1 << width).filter(holds).map(Int::from));

            let mut system = Echelon::default();
            let is_consistent =
                equations.iter().all(|&(left, right)| system.insert(left, right) != Insertion::Inconsistent);
            assert_eq!(is_consistent, !expected.is_empty(), "{equations:?}");
            if is_consistent {
                let mut found = Vec::from_iter(system.solutions(width).points().map(|point| point.to_int()));
                found.sort();
                assert_eq!(found, expected, "{equations:?}");
            }
        }
    }

    #[test]
    fn a_hidden_vector_is_recovered_at_any_width() {
        let mut rng = fastrand::Rng::with_seed(2);
        for width in [63, 64, 65, 255, 256, 257, 2000] {
            let hidden = random_vector(&mut rng, width);
            let mut system = Echelon::default();
            while system.rank() < width - 3 {
                let left = random_vector(&mut rng, width);
                let right = u128::from(left.dot(&hidden));
                assert_ne!(system.insert(left, right), Insertion::Inconsistent);
            }
            let solutions = system.solutions(width);
            assert_eq!(solutions.dimension(), 3);
            assert_eq!(solutions.points().filter(|point| *point == hidden).count(), 1, "{width}");
        }
    }

    #[test]
    fn a_span_tells_which_vectors_add_up_to_another() {
        let mut rng = fastrand::Rng::with_seed(3);
        let vectors = Vec::from_iter((0..100).map(|_| rng.u128(..) >> 1));
        let span = Echelon::spanning(vectors.iter().copied());
        assert_eq!(span.rank(), 100);
        for _ in 0..50 {
            let chosen = rng.u128(..1 << 100);
            assert_eq!(span.image(product(&vectors, chosen)), Some(chosen.into()));
        }
        assert_eq!(span.image(1u128 << 127), None);
    }
}
