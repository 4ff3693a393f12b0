//! Steps that are affine modulo a number. The values of the generator at each output make a point of a
//! lattice, and the windows that the outputs allow make a box.

use std::ops::ControlFlow;
use std::rc::Rc;

use dashu_int::IBig;
use indexmap::IndexSet;
use luck_lang::ir::{Inst, Operand, Rvalue};
use luck_lang::{Int, Interval, Op};
use rustc_hash::FxHashMap;

use super::executor::Executor;
use super::obstacle::{Cause, Hindrance};
use super::path::{Constraint, Observation, Progress, Theory};
use super::strategy::Prepared;
use super::terms::{Node, Term, Terms};
use super::traced::{Traced, Window, is_reduced};
use super::{Listing, Problem, Sink, Solution, Solver, Unlisted};
use crate::game::packing::Slot;
use crate::game::symbolic::Residue;
use crate::math::budget::Budget;
use crate::math::integers::{bit_length, log2_count, log2_sum, low_bits, signed, unsigned};
use crate::math::lattice::{Lattice, NODES_PER_POINT};
use crate::tuning::find::{LITTLE_WORK_BITS, MAX_REPLAYED_BITS, REPLAY_BITS};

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
/// The observations in a row that may give no window before a path is given up.
const MAX_BARREN: usize = 24;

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
    fn of(Window { base, period, values }: &Window) -> Option<Self> {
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
    /// The observations since the latest window.
    barren: usize,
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
        Lattice::new(rows, offset, &sides, &problem.resources.monitor)
    }

    /// Adds a side, and says whether the box still holds anything.
    fn add(&mut self, side: Side) -> bool {
        let is_same =
            |other: &&mut Side| (&other.times, &other.plus, &other.modulus) == (&side.times, &side.plus, &side.modulus);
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
    }
}

/// Reads terms as affine forms of one cell of the seeds, once some of its bits are flipped.
struct Affine {
    cell: usize,
    slot: Slot,
    flip: Int,
    /// The values of the cell with those bits flipped.
    seeds: Interval,
    traced: FxHashMap<Term, Rc<Traced>>,
    /// What kept an observation from giving a window.
    hindrance: Option<Hindrance>,
}

impl Affine {
    /// One for each constant that the cell may be scrambled with, and first one for none.
    fn all(problem: Problem, cell: usize) -> impl Iterator<Item = Self> {
        let slot = problem.slots[cell];
        let width = bit_length(slot.mask);
        let flips = problem.game.blocks.iter().flat_map(|block| &block.insts).filter_map(|inst| match *inst {
            Inst::Set(
                _,
                Rvalue::Op(Op::Xor, Operand::Const(bits), _) | Rvalue::Op(Op::Xor, _, Operand::Const(bits)),
            ) => Some(bits),
            _ => None,
        });
        let can_flip = !slot.range.is_signed() || width < slot.range.width();
        let flips = flips.filter(|&bits| can_flip && bits >= 0 && bit_length(bits) <= width);
        let flips = IndexSet::<_>::from_iter([Int::ZERO].into_iter().chain(flips));
        flips.into_iter().take(MAX_SCRAMBLES).map(move |flip| {
            // The dead bits at the top are taken to be zero.
            let seeds = if flip == 0 && width == slot.range.width() { slot.range } else { Interval::unsigned(width) };
            Self { cell, slot, flip, seeds, traced: FxHashMap::default(), hindrance: None }
        })
    }

    fn blank(&self) -> Sides {
        Sides { all: Vec::new(), seeds: self.seeds, barren: 0 }
    }

    fn trace(&mut self, terms: &Terms, root: Term) -> Rc<Traced> {
        for term in terms.cone_above([root], usize::MAX, |term| self.traced.contains_key(&term)) {
            let of = |operand: Term| &*self.traced[&operand];
            let traced = match terms.node(term) {
                Node::Seed(cell) if cell == self.cell => {
                    let unknown = Traced::base(Residue::input(0, Slot::whole(self.seeds)), self.seeds);
                    Traced::flipped(unknown, self.flip, self.seeds)
                }
                Node::Const(_) | Node::Seed(_) | Node::Unknown(_) => Traced::within(terms.range(term)),
                Node::Op(op, a, b) => Traced::operation(op, of(a), of(b)),
                Node::Select([condition, yes, no]) => Traced::select(of(condition), of(yes), of(no)),
                Node::Load(table, index) => Traced::lookup(terms.table(table), of(index)),
            };
            self.traced.insert(term, Rc::new(traced));
        }
        Rc::clone(&self.traced[&root])
    }

    fn bound(&mut self, terms: &Terms, sides: &mut Sides, values: &[Term], choices: &[Vec<Interval>]) -> Progress {
        let traced = Vec::from_iter(values.iter().map(|&value| self.trace(terms, value)));
        let Some(windows) = Traced::windows(&Vec::from_iter(traced.iter().map(Rc::as_ref)), choices) else {
            return Progress::Impossible;
        };
        let new = Vec::from_iter(windows.iter().filter_map(Side::of));
        sides.barren = if new.is_empty() { sides.barren + 1 } else { 0 };
        let is_explained = self.hindrance.is_some_and(|hindrance| hindrance.cause == Cause::NotAffine);
        if !is_explained && new.iter().map(Side::bits).sum::<f64>() < SIDE_BITS {
            let lost = terms.cone(values.iter().copied()).into_iter().find(|term| self.traced[term].is_lost());
            self.hindrance = Some(match lost {
                Some(lost) => Cause::NotAffine.at(terms.origin(lost)),
                None => Cause::NoWindow.at(terms.origin(values[0])),
            });
        }
        if !new.into_iter().all(|side| sides.add(side)) {
            Progress::Impossible
        } else if sides.all.len() >= MAX_WINDOWS || sides.barren > MAX_BARREN || sides.best().1 {
            Progress::Enough
        } else {
            Progress::Open
        }
    }

    fn lattices<'a>(&self, problem: Problem<'a>, paths: impl Iterator<Item = Sides>) -> Option<Lattices<'a>> {
        let all = paths.map(|sides| sides.lattice(problem)).collect::<Option<_>>()?;
        let has_twins = self.seeds == Interval::unsigned(bit_length(self.slot.mask));
        let dead = if has_twins { low_bits(bit_length(self.slot.mask)) & !self.slot.mask } else { Int::ZERO };
        Some(Lattices { problem, all, cell: self.cell, flip: self.flip, dead })
    }
}

impl Theory for Affine {
    type Knowledge = Sides;

    fn learn(&mut self, terms: &Terms, sides: &mut Sides, seen: &Observation) -> Progress {
        if seen.constraints.is_empty() { Progress::Open } else { self.bound(terms, sides, seen.values, seen.choices) }
    }

    fn is_promising(&self, sides: &Sides) -> bool {
        let told: f64 =
            sides.best().0.iter().map(|side| side.bits() - SIDE_BITS * side.dimensions() as f64 / 2.0).sum();
        log2_count(self.seeds) - told <= MAX_REPLAYED_BITS
    }

    fn may_merge(&mut self, terms: &Terms, sides: [Term; 2], merged: Term) -> bool {
        !sides.iter().all(|&side| self.trace(terms, side).is_linear()) || self.trace(terms, merged).is_linear()
    }
}

/// The lattice of each path.
struct Lattices<'a> {
    problem: Problem<'a>,
    all: Vec<Lattice>,
    cell: usize,
    flip: Int,
    /// Seeds that differ only in these bits are one class, so those that have any are left out.
    dead: Int,
}

impl Lattices<'_> {
    /// The logarithm of the candidates, with the work of finding them counted as more.
    fn candidates(&self) -> f64 {
        log2_sum(self.all.iter().map(|lattice| lattice.work.log2()))
    }
}

impl Listing for Lattices<'_> {
    fn list(&self, take: Sink) -> Result<(), Unlisted> {
        let mut cells = Vec::from_iter(self.problem.slots.iter().map(|slot| slot.value(Int::ZERO)));
        let mut take = |found: Int| {
            cells[self.cell] = found ^ self.flip;
            if cells[self.cell] & self.dead == 0 { take(&cells) } else { ControlFlow::Continue(()) }
        };
        let nodes = ((self.problem.max_work - REPLAY_BITS).exp2() * NODES_PER_POINT / MAX_SLOWDOWN) as u64;
        let mut budget = Budget::of_work(nodes, &self.problem.resources.monitor);
        Unlisted::unless_continued(self.all.iter().try_for_each(|lattice| lattice.list(&mut budget, &mut take)))
    }
}

fn solution(problem: Problem, affine: Affine) -> Result<(Solution, Hindrance), Hindrance> {
    let blank = affine.blank();
    let mut executor = Executor::new(problem, Terms::new(problem.slots), affine);
    let explored = executor.explore(&blank)?;
    let paths = explored.paths.into_iter().map(|path| path.knowledge);
    let lattices = executor.theory.lattices(problem, paths).ok_or(Cause::TooLong.nowhere())?;
    let candidates = lattices.candidates();
    let solution = Solution {
        solver: Solver::Lattice,
        spent: 0.0,
        search_work: 0.0,
        candidates,
        matches: None,
        is_exact: false,
        unfollowed: explored.unfollowed,
        listing: Box::new(lattices),
    };
    Ok((solution, executor.theory.hindrance.unwrap_or(Cause::TooLittle(candidates).nowhere())))
}

pub(super) fn prepare<'a>(problem: Problem<'a>, prepared: &mut Prepared<'a>) {
    let open = Vec::from_iter((0..problem.slots.len()).filter(|&cell| problem.slots[cell].mask != 0));
    let &[cell] = &open[..] else {
        return prepared.hindrances.push((Solver::Lattice, Cause::SeveralSeeds(open.len()).nowhere()));
    };
    // The hindrance is that of the reading which gets furthest.
    let mut best = (f64::INFINITY, None);
    for affine in Affine::all(problem, cell) {
        let (work, hindrance) = match solution(problem, affine) {
            Ok((solution, hindrance)) => {
                let work = solution.work();
                prepared.offer(solution);
                (work, hindrance)
            }
            Err(hindrance) => (f64::INFINITY, hindrance),
        };
        if best.1.is_none() || work < best.0 {
            best = (work, Some(hindrance));
        }
        if work <= LITTLE_WORK_BITS {
            break;
        }
    }
    prepared.hindrances.extend(best.1.map(|hindrance| (Solver::Lattice, hindrance)));
}

/// The values of one cell that may meet some constraints, if a lattice leaves under 2^`max_bits` of them.
pub(super) fn values_of_cell(
    problem: Problem,
    terms: &Terms,
    cell: usize,
    constraints: &[&Constraint],
    max_bits: f64,
) -> Option<Vec<Int>> {
    let solve = |mut affine: Affine| {
        let mut sides = affine.blank();
        for Constraint { term, allowed, .. } in constraints {
            let choices = Vec::from_iter(allowed.iter().map(|&range| vec![range]));
            match affine.bound(terms, &mut sides, &[*term], &choices) {
                Progress::Impossible => return Some(Vec::new()),
                Progress::Open => {}
                Progress::Enough => break,
            }
        }
        let lattices =
            affine.lattices(problem, [sides].into_iter()).filter(|lattices| lattices.candidates() < max_bits)?;
        let mut values = Vec::new();
        let mut take = |cells: &[Int]| {
            values.push(cells[cell]);
            if values.len() as f64 > max_bits.exp2() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        lattices.list(&mut take).ok().map(|()| values)
    };
    Affine::all(problem, cell).find_map(solve)
}
