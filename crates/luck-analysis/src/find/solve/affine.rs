//! Steps that are affine modulo a number. The values of the generator at each output make a point of a
//! lattice, and the windows that the outputs allow make a box.

use std::ops::ControlFlow;

use dashu_int::IBig;
use indexmap::IndexSet;
use luck_lang::ir::{Inst, Operand, Rvalue};
use luck_lang::{Int, Interval, Op};

use super::executor::{Constraints, constraints_of_paths};
use super::traced::{Linear, Traced, Window};
use super::{Algebra, Problem, Sink, Solution};
use crate::game::packing::Slot;
use crate::game::symbolic::{Congruence, Residue};
use crate::math::budget::Budget;
use crate::math::integers::{bit_length, low_bits, signed, unsigned};
use crate::math::lattice::{Lattice, NODES_PER_POINT};

/// How many times as long as usual a node takes in a lattice whose work is far above its estimate.
const MAX_SLOWDOWN: f64 = 8.0;
/// The most sides of a box, each of which is a dimension of the lattice.
const MAX_SIDES: usize = 56;
/// The most windows from which those are chosen.
const MAX_WINDOWS: usize = 160;
/// The bits by which each side makes the ball around a box larger than the box.
const SIDE_BITS: f64 = 1.05;
/// The bits that the sides are to tell beyond that and the seed.
const SPARE_BITS: f64 = 4.0;
/// The most constants that are tried as what the seed is first scrambled with.
const MAX_SCRAMBLES: usize = 4;

impl Linear for Residue {
    fn is_base(&self, op: Op) -> bool {
        let is_wrap = matches!(op, Op::And | Op::Rem | Op::Signed(_));
        self.known().is_some_and(|form| !form.modulus.is_one() && (!is_wrap || is_reduced(form, form.range)))
    }
}

/// Whether no two values of a range have the same remainder.
fn is_reduced(form: &Congruence, range: Interval) -> bool {
    form.modulus.is_zero() || range.width() < Int::BITS - 2 && unsigned(range.count()) <= form.modulus
}

/// `times` × seed + `plus`, less any multiple of `modulus`, is within `values`.
#[derive(Clone, Debug)]
struct Side {
    times: IBig,
    plus: IBig,
    modulus: IBig,
    values: Interval,
    /// Less any multiple of a period, that value is also within these.
    within: Option<(Int, Interval)>,
}

impl Side {
    fn of(Window { base, period, values }: &Window<Residue>) -> Option<Self> {
        let form = base.0.known()?;
        let range = base.1;
        let side = Self {
            times: form.times.clone(),
            plus: form.plus.clone(),
            modulus: form.modulus.clone().into(),
            values: *values,
            within: None,
        };
        match *period {
            Some(period) if (&form.modulus % unsigned(period)).is_zero() => {
                Some(Self { modulus: signed(period), ..side })
            }
            _ if form.modulus.is_zero() || !is_reduced(form, range) => None,
            Some(period) => Some(Self { values: range, within: Some((period, *values)), ..side }),
            None => Some(side),
        }
    }

    /// What it tells of the seed.
    fn bits(&self) -> f64 {
        let bits = |whole: f64, values: Interval| (whole / values.count().as_f64()).log2();
        let by_modulus = bits(self.modulus.to_f64().value(), self.values);
        by_modulus + self.within.map_or(0.0, |(period, values)| bits(period.as_f64(), values))
    }

    fn dimensions(&self) -> usize {
        if self.within.is_some() { 2 } else { 1 }
    }
}

#[derive(Clone)]
struct Sides {
    all: Vec<Side>,
    seeds: Interval,
}

impl Sides {
    /// The sides that tell the most, until they tell enough, and whether they do.
    fn best(&self) -> (Vec<&Side>, bool) {
        let mut sides: Vec<_> = self.all.iter().collect();
        let rate = |side: &Side| side.bits() / side.dimensions() as f64;
        sides.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
        let mut wanted = self.seeds.count().as_f64().log2() + SPARE_BITS;
        let mut room = MAX_SIDES;
        sides.retain(|side| {
            let dimensions = side.dimensions();
            let is_wanted = wanted > 0.0 && dimensions <= room;
            if is_wanted {
                wanted = wanted - side.bits() + SIDE_BITS * dimensions as f64;
                room -= dimensions;
            }
            is_wanted
        });
        (sides, wanted <= 0.0)
    }

    /// The seed is the first coordinate.
    fn lattice(&self, problem: Problem) -> Option<Lattice> {
        let mut rows = vec![vec![IBig::ONE]];
        let mut offset = vec![IBig::ZERO];
        let mut sides = vec![self.seeds];
        for side in self.best().0 {
            let copies = side.dimensions();
            let moduli = [side.modulus.clone()].into_iter().chain(side.within.map(|(period, _)| signed(period)));
            let first = sides.len();
            let end = sides.len() + copies;
            rows[0].resize(end, side.times.clone());
            offset.resize(end, side.plus.clone());
            rows.extend(moduli.zip(first..).map(|(modulus, from)| {
                (0..end).map(|at| if at < from { IBig::ZERO } else { modulus.clone() }).collect()
            }));
            sides.extend([side.values].into_iter().chain(side.within.map(|(_, values)| values)));
        }
        for row in &mut rows {
            row.resize(sides.len(), IBig::ZERO);
        }
        Lattice::new(rows, offset, &sides, problem.monitor)
    }
}

impl Constraints<Residue> for Sides {
    fn learn(&mut self, values: &[&Traced<Residue>], choices: &[Vec<Interval>]) -> bool {
        let Some(windows) = Traced::windows(values, choices) else { return false };
        windows.iter().filter_map(Side::of).all(|side| {
            let is_same = |other: &&mut Side| {
                (&other.times, &other.plus, &other.modulus) == (&side.times, &side.plus, &side.modulus)
            };
            let may_meet = |other: &&mut Side| {
                other.within.is_none() && side.within.is_none() && !other.values.is_signed() && !side.values.is_signed()
            };
            match self.all.iter_mut().filter(is_same).find(may_meet) {
                Some(other) => other.values.meet(side.values).map(|values| other.values = values).is_some(),
                None => {
                    self.all.push(side);
                    true
                }
            }
        })
    }

    fn is_enough(&self) -> bool {
        self.all.len() >= MAX_WINDOWS || self.best().1
    }
}

pub(super) fn prepare(problem: Problem) -> Option<Solution> {
    let cells: Vec<_> = problem
        .domains
        .0
        .iter()
        .flatten()
        .zip(problem.masks.iter().flatten())
        .map(|(&range, &mask)| Slot::new(range, mask))
        .collect();
    let open: Vec<_> = (0..cells.len()).filter(|&cell| cells[cell].mask != 0).collect();
    let &[open] = &open[..] else { return None };
    let Slot { range, mask } = cells[open];
    let width = bit_length(cells[open].mask);
    let flips = problem.game.blocks.iter().flat_map(|block| &block.insts).filter_map(|inst| match *inst {
        Inst::Set(_, Rvalue::Op(Op::Xor, Operand::Const(bits), _) | Rvalue::Op(Op::Xor, _, Operand::Const(bits))) => {
            Some(bits)
        }
        _ => None,
    });
    let flips: IndexSet<_> =
        [Int::ZERO].into_iter().chain(flips).filter(|&bits| bits >= 0 && bit_length(bits) <= width).collect();
    let solve = |flip: Int| {
        // The dead bits at the top are taken to be zero.
        let seeds = if flip == 0 && width == range.width() { range } else { Interval::unsigned(width) };
        if flip != 0 && range.is_signed() && width >= range.width() {
            return None;
        }
        let unknown = Traced::flipped(Traced::base(Residue::input(0, Slot::whole(seeds)), seeds), flip, seeds);
        let value = |(cell, slot): (usize, &Slot)| {
            if cell == open { unknown.clone() } else { Traced::within(Interval::point(slot.value(Int::ZERO))) }
        };
        let paths = constraints_of_paths(
            problem,
            cells.iter().enumerate().map(value).collect(),
            Sides { all: Vec::new(), seeds },
        )
        .ok()?;
        let lattices: Vec<_> = paths.iter().map(|path| path.lattice(problem)).collect::<Option<_>>()?;
        let work = lattices.iter().map(|lattice| lattice.work).sum();
        let cells = cells.clone();
        let list = move |take: Sink| {
            let mut take = |found: Int| {
                let mut values = cells
                    .iter()
                    .enumerate()
                    .map(|(cell, slot)| if cell == open { found ^ flip } else { slot.value(Int::ZERO) });
                // Seeds that differ only in a dead bit are one class.
                let is_twin = seeds == Interval::unsigned(width) && (found ^ flip) & low_bits(width) & !mask != 0;
                if is_twin {
                    ControlFlow::Continue(())
                } else {
                    take(problem.domains.pick(|_| values.next().unwrap_or_default()))
                }
            };
            let nodes = (problem.max_work * NODES_PER_POINT / MAX_SLOWDOWN) as u64;
            let mut budget = Budget::of_work(nodes, problem.monitor);
            lattices.iter().try_for_each(|lattice| lattice.list(&mut budget, &mut take))
        };
        Some(Solution { algebra: Algebra::Lattice, work, list: Box::new(list) })
    };
    flips.into_iter().take(MAX_SCRAMBLES).filter_map(solve).min_by(|a, b| a.work.total_cmp(&b.work))
}
