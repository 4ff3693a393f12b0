//! The first values of a model's seeds.

use dashu_int::UBig;
use luck_engine::Failure;
use luck_lang::{Diagnostic, Int, Interval, Model, Play, Seed, SeedChoice};

use crate::math::integers::unsigned;
use crate::math::splitmix::SplitMix64;

/// The cells of each seed.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seeds(pub Vec<Vec<Int>>);

impl Seeds {
    /// A cell in hex, as it can be given back.
    pub fn hex(cell: Int) -> String {
        format!("{}0x{:X}", if cell < 0 { "-" } else { "" }, cell.unsigned_abs())
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = Int> {
        self.0.iter().flatten().copied()
    }

    /// A run-time error in the game that these seeds start.
    pub fn blame(&self, model: &Model, failure: &Failure) -> Diagnostic {
        let describe = |(seed, cells): (&Seed, &Vec<Int>)| {
            if let Some(text) = seed.spell(cells.iter().copied().map(Some)) {
                return format!("{} = {text}", seed.name);
            }
            let cells: Vec<_> = cells.iter().map(|&cell| Self::hex(cell)).collect();
            match seed.ty.scalar() {
                Some(_) => format!("{} = {}", seed.name, cells[0]),
                None => format!("{} = [{}]", seed.name, cells.join(", ")),
            }
        };
        let error = failure.diagnostic(model);
        let seeds = model.seeds.iter().zip(&self.0).map(describe);
        let seeds: Vec<_> = seeds.collect();
        if seeds.is_empty() { error } else { error.note(format!("with seed {}", seeds.join(", "))) }
    }
}

/// For each cell of each seed, the values that it may start with.
#[derive(Clone, Debug)]
pub(crate) struct Domains(pub Vec<Vec<Interval>>);

impl Domains {
    /// What the user chose, and otherwise the power-on value, and otherwise any.
    pub fn from_power_on(model: &Model, play: &Play) -> Self {
        Self::new(model, play, |seed| seed.power_on.as_deref())
    }

    /// Whatever the model allows.
    pub fn declared(model: &Model) -> Self {
        Self(model.seeds.iter().map(|seed| vec![seed.domain; seed.ty.cells()]).collect())
    }

    /// What the user chose, and otherwise any value.
    pub fn assuming_nothing(model: &Model, play: &Play) -> Self {
        Self::new(model, play, |_| None)
    }

    fn new(model: &Model, play: &Play, usual: impl Fn(&Seed) -> Option<&[Int]>) -> Self {
        let points = |cells: &[Int]| cells.iter().map(|&cell| Interval::point(cell)).collect();
        let domain = |(seed, choice): (&Seed, &Option<SeedChoice>)| match choice {
            Some(SeedChoice::Exactly(cells)) => points(cells),
            Some(SeedChoice::Within(range)) => vec![*range; seed.ty.cells()],
            Some(SeedChoice::Each(ranges)) => ranges.clone(),
            None => usual(seed).map_or_else(|| vec![seed.domain; seed.ty.cells()], points),
        };
        Self(model.seeds.iter().zip(&play.seeds).map(domain).collect())
    }

    /// A value for each cell.
    pub fn pick(&self, mut pick: impl FnMut(Interval) -> Int) -> Seeds {
        Seeds(self.0.iter().map(|cells| cells.iter().map(|&range| pick(range)).collect()).collect())
    }

    /// A random value for each cell.
    pub fn pick_by(&self, rng: &mut SplitMix64) -> Seeds {
        self.pick(|range| rng.draw(range))
    }

    /// The least value of each cell.
    pub fn least(&self) -> Seeds {
        self.pick(|range| range.lo)
    }

    /// Every way to pick, in ascending order.
    pub fn all(&self) -> impl Iterator<Item = Seeds> {
        std::iter::successors(Some(self.least()), |seeds| {
            let mut next = seeds.clone();
            let mut cells = next.0.iter_mut().flatten().rev().zip(self.0.iter().flatten().rev());
            let has_next = cells.any(|(cell, range)| {
                *cell = if *cell == range.hi { range.lo } else { *cell + 1 };
                *cell != range.lo
            });
            has_next.then_some(next)
        })
    }

    /// The number of ways to pick.
    pub fn count(&self) -> UBig {
        self.0.iter().flatten().map(|range| unsigned(range.count())).product()
    }

    /// The first seed that has more than one value.
    pub fn first_open(&self) -> Option<usize> {
        self.0.iter().position(|cells| cells.iter().any(|range| range.single().is_none()))
    }
}
