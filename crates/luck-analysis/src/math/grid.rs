//! How finely a sample of numbers is spaced. `rand() / 32767.0` is a double, and yet tells only 15 bits.

/// The closest gaps whose common divisor is taken.
const GAPS: usize = 8;
/// The finest spacing that is told, as a share of the whole span. Rounding errors would swamp a finer one.
const FINEST: f64 = 1.0 / (1u64 << 40) as f64;

/// Evenly spaced numbers.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub low: f64,
    pub high: f64,
    pub step: f64,
}

impl Grid {
    /// The coarsest that has all of a sample, by Euclid's algorithm on its closest gaps. It takes two different values.
    pub fn of(sample: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values = Vec::from_iter(sample.filter(|value| value.is_finite()));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let &[low, .., high] = &values[..] else { return None };
        let mut gaps = Vec::from_iter(values.array_windows().map(|[one, next]| next - one));
        gaps.sort_by(f64::total_cmp);
        let finest = (high - low) * FINEST;
        let divisor = |mut large: f64, mut small: f64| {
            while small > finest {
                (large, small) = (small, (large - small * (large / small).round()).abs());
            }
            large
        };
        let step = gaps.into_iter().take(GAPS).reduce(|step, gap| divisor(gap, step))?;
        Some(Self { low, high, step: step.max(finest) })
    }

    /// The share of its points that a range may hold, which is at least one of them.
    pub fn share(&self, [low, high]: [f64; 2]) -> f64 {
        let width = (high.min(self.high) - low.max(self.low)).max(0.0);
        (width + self.step) / (self.high - self.low + self.step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::splitmix::SplitMix64;

    #[test]
    fn a_sample_tells_the_bits_of_its_generator() {
        for bits in [3, 15, 24, 31, 53] {
            let most = (1u64 << bits) - 1;
            let mut rng = SplitMix64(bits);
            let grid = Grid::of((0..4096).map(|_| (rng.word() & most) as f64 / most as f64)).unwrap();
            let told = -grid.share([0.5, 0.5]).log2();
            assert!((told - bits.min(40) as f64).abs() < 3.5 && told < bits as f64 + 0.01, "{bits}: {told}");
        }
    }
}
