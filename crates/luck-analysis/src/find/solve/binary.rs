//! Steps that are linear over GF(2). Each bit that an output settles is an equation in the bits of the seeds.

use std::rc::Rc;

use luck_engine::Monitor;
use luck_lang::{Int, Op};
use rustc_hash::FxHashSet;

use super::affine_hull;
use super::blast::Blaster;
use super::executor::Executor;
use super::facts::{Fact, Facts, Region};
use super::obstacle::{Cause, Hindrance};
use super::outline::{Outline, outline};
use super::path::{Constraint, Observation, Path, Progress, Theory};
use super::strategy::Prepared;
use super::support::Support;
use super::terms::{Node, Term, Terms};
use super::{Listing, Problem, Sink, Solution, Solver, Unlisted};
use crate::game::packing::Slot;
use crate::math::circuit::{GATE_BYTES, Kind, Wire};
use crate::math::gf2::{AffineSpace, Echelon, Insertion};
use crate::math::integers::{bit_length, log2_sum};
use crate::tuning::find::MAX_PLANNED_SURVIVOR_BITS;

/// The most operations of an output function that are undone.
const MAX_UNDONE: usize = 128;
/// The observations in a row that may tell nothing new before a path ends, beside one for every four unknowns.
const MAX_IDLE: usize = 256;
/// From this many unknowns on, equations are added in batches of at least a sixteenth of that.
const MIN_BATCHED_UNKNOWNS: usize = 1024;
/// The bits by which the work of an elimination is below the cube of the unknowns.
const ELIMINATION_DISCOUNT_BITS: f64 = 11.0;
/// The most work for the eliminations of all paths together: some ten seconds.
const MAX_ELIMINATION_BITS: f64 = 34.0;
/// The most free bits that a listing goes through. It is never carried that far.
const MAX_LISTED_DIMENSION: usize = 64;

/// What is known on one path.
#[derive(Clone, Default)]
pub(super) struct Equations {
    /// Paths share it until one adds to it.
    pub system: Rc<Echelon>,
    /// Wires that have to be true and are yet to be added, each with the number of its output.
    pending: Vec<(Wire, usize)>,
    /// Whether some solution might not meet the constraints.
    is_relaxed: bool,
    /// Roughly, the bits that the constraints tell beyond their equations.
    unused: f64,
    outputs: usize,
    /// The number of the output that gave the latest independent equation.
    last_useful: usize,
    /// The observations since the rank last grew.
    idle: usize,
}

pub(super) struct Binary<'a> {
    pub blaster: Blaster,
    pub monitor: &'a Monitor,
    max_gates: usize,
    /// The first operation that kept an observation from being a set of equations.
    nonlinear: Option<Term>,
    /// Whether an output has been worked back through a product, all the way to the seeds.
    has_undone_all: bool,
}

impl<'a> Binary<'a> {
    fn new(problem: Problem<'a>, blaster: Blaster) -> Self {
        Self {
            blaster,
            monitor: &problem.resources.monitor,
            max_gates: problem.resources.memory / 2 / GATE_BYTES,
            nonlinear: None,
            has_undone_all: false,
        }
    }

    /// The output function of a term: its latest operations that are not linear.
    pub fn region(&mut self, terms: &Terms, root: Term) -> Region {
        self.blaster.blast(terms, root);
        Region::new(terms, terms.cone_above([root], MAX_UNDONE, |term| self.blaster.kind(term) == Kind::Linear))
    }

    /// Adds the equations that a constraint implies, along with some other facts, unless it cannot be met.
    fn add(
        &mut self,
        terms: &Terms,
        equations: &mut Equations,
        constraint: &Constraint,
        others: impl Iterator<Item = (Term, Fact)>,
    ) -> Option<()> {
        let root = constraint.term;
        let before = equations.pending.len();
        let region = self.region(terms, root);
        let given = others.filter(|&(term, _)| region.touches(term)).chain([(root, Fact::of_constraint(constraint))]);
        let facts = Facts::deduce(terms, &region, given)?;
        let mut touched = region.touched();
        touched.insert(root);

        let mut wires = FxHashSet::default();
        let mut settled = Vec::new();
        for term in touched {
            let fact = facts.of(terms, term);
            let mut mask = Int::ZERO;
            for (bit, wire) in self.blaster.bits_of_fact(term, fact) {
                if self.blaster.circuit.kind(wire) == Kind::Linear {
                    mask |= Int::ONE << bit;
                    if wire != Wire::TRUE && wires.insert(wire) {
                        equations.pending.push((wire, equations.outputs));
                    }
                }
            }
            settled.push((term, Fact::of_bits(mask, fact.value)));
        }
        if region.terms.iter().any(|&term| matches!(terms.node(term), Node::Op(Op::Mul, ..))) {
            let is_known = |seed: Term| facts.of(terms, seed).range.single().is_some();
            self.has_undone_all |= terms.seeds().into_iter().all(is_known);
            let wires = self.parities(terms, &region, &facts);
            equations.pending.extend(wires.into_iter().map(|wire| (wire, equations.outputs)));
        }
        let implied = Facts::deduce(terms, &region, settled)?.of(terms, root).range;
        if !constraint.allowed.iter().any(|allowed| allowed.covers(implied)) {
            equations.is_relaxed = true;
            equations.unused += (constraint.bits - (equations.pending.len() - before) as f64).max(0.0);
            self.nonlinear = self.nonlinear.or(region.terms.first().copied());
        }
        Some(())
    }

    /// If an output is a function of one linear word: wires for the sums of its bits that are settled.
    fn parities(&mut self, terms: &Terms, region: &Region, facts: &Facts) -> Vec<Wire> {
        let mut words = region.touched();
        words.retain(|&term| self.blaster.kind(term) == Kind::Linear && terms.value(term).is_none());
        let Some(word) = words.pop_first().filter(|_| words.is_empty()) else { return Vec::new() };
        let wires = self.blaster.word(word).clone();
        let wire = |(mask, is_odd): (Int, bool)| {
            let bits = (0..bit_length(mask)).filter(|&bit| mask >> bit & 1 == 1);
            bits.fold(Wire::FALSE, |sum, bit| self.blaster.circuit.xor(sum, wires.at(bit))).equals(is_odd)
        };
        affine_hull::parities(terms, region, facts, word).into_iter().map(wire).collect()
    }

    /// Eliminates the pending equations, unless they contradict the others. A stop leaves the rest out.
    fn flush(&self, equations: &mut Equations) -> Option<()> {
        let (wires, outputs): (Vec<_>, Vec<_>) = equations.pending.drain(..).unzip();
        let rows = self.blaster.circuit.linear_forms(&wires, self.blaster.inputs());
        for ((left, is_negated), output) in rows.into_iter().zip(outputs) {
            if self.monitor.check().is_err() {
                equations.is_relaxed = true;
                break;
            }
            match Rc::make_mut(&mut equations.system).insert(left, u128::from(!is_negated)) {
                Insertion::Inconsistent => return None,
                Insertion::Redundant => {}
                Insertion::Independent => {
                    equations.last_useful = output;
                    equations.idle = 0;
                }
            }
        }
        Some(())
    }

    fn progress(&mut self, terms: &Terms, equations: &mut Equations, seen: &Observation) -> Option<Progress> {
        equations.outputs += usize::from(!seen.is_branch);
        equations.idle += usize::from(!seen.constraints.is_empty());
        // The constraints are on each cell alone.
        equations.is_relaxed |= seen.choices.len() > 1 && seen.values.len() > 1;
        for constraint in seen.constraints {
            self.add(
                terms,
                equations,
                constraint,
                seen.narrowed.ranges().map(|(term, range)| (term, Fact::within(range))),
            )?;
        }
        let unknowns = self.blaster.inputs();
        let is_idle = |equations: &Equations| equations.idle > MAX_IDLE + unknowns / 4;
        let least_batch = match unknowns {
            ..MIN_BATCHED_UNKNOWNS => 1,
            // Most rare paths are dropped before they are worth an elimination of their own.
            _ if seen.is_rare => unknowns,
            _ => unknowns / 16,
        };
        if equations.pending.len() >= (unknowns - equations.system.rank()).max(least_batch) || is_idle(equations) {
            self.flush(equations)?;
        }
        let is_done = equations.system.rank() == unknowns || is_idle(equations) || self.is_out_of_memory();
        Some(if is_done { Progress::Enough } else { Progress::Open })
    }

    fn is_out_of_memory(&self) -> bool {
        self.blaster.circuit.len() > self.max_gates
    }
}

impl Theory for Binary<'_> {
    type Knowledge = Equations;

    fn learn(&mut self, terms: &Terms, equations: &mut Equations, seen: &Observation) -> Progress {
        self.progress(terms, equations, seen).unwrap_or(Progress::Impossible)
    }

    fn is_promising(&self, equations: &Equations) -> bool {
        (equations.system.rank() + equations.pending.len()) as f64 + MAX_PLANNED_SURVIVOR_BITS
            >= self.blaster.inputs() as f64
    }

    fn takes_remainders(&self) -> bool {
        false
    }

    fn may_merge(&mut self, terms: &Terms, sides: [Term; 2], merged: Term) -> bool {
        let mut is_linear = |term| terms.value(term).is_none() && self.blaster.blast(terms, term) == Kind::Linear;
        !sides.into_iter().all(&mut is_linear) || is_linear(merged)
    }
}

/// The equations of each path.
pub(super) struct Systems<'a> {
    pub executor: Executor<'a, Binary<'a>>,
    pub paths: Vec<Path<Equations>>,
}

impl Systems<'_> {
    fn dimension(&self) -> f64 {
        let unknowns = self.executor.theory.blaster.inputs();
        log2_sum(self.paths.iter().map(|path| (unknowns - path.knowledge.system.rank()) as f64))
    }
}

impl Listing for Systems<'_> {
    fn list(&self, take: Sink) -> Result<(), Unlisted> {
        let blaster = &self.executor.theory.blaster;
        for Equations { system, .. } in self.paths.iter().map(|path| &path.knowledge) {
            let basis = system.kernel(blaster.inputs()).take(MAX_LISTED_DIMENSION).collect();
            let space = AffineSpace { origin: system.solution(), basis };
            Unlisted::unless_continued(space.points().try_for_each(|point| take(&blaster.cells(&point))))?;
        }
        Ok(())
    }

    fn outline(&mut self, predict: usize, limit: usize) -> Option<Outline> {
        outline(self, predict, limit)
    }
}

fn solution(problem: Problem) -> Result<(Solution, Hindrance), Hindrance> {
    let (systems, unfollowed, spent) = systems(problem)?;
    let Executor { terms, theory, guards, .. } = &systems.executor;
    let candidates = systems.dimension();
    let is_exact = |path: &Path<Equations>| !path.knowledge.is_relaxed && path.position == problem.recording.len();
    let hindrance = match theory.nonlinear {
        _ if theory.is_out_of_memory() => Cause::Memory.nowhere(),
        Some(term) => Cause::NotLinear.at(terms.origin(term)),
        None => Cause::TooLittle(candidates).nowhere(),
    };
    // Otherwise some solutions lie outside the range of a seed.
    let is_cube = |slot: &Slot| slot.range.count() == Int::ONE << Fact::within(slot.range).hidden().count_ones();
    let is_certain = guards.is_empty() && !systems.executor.has_drawn && problem.errors == 0 && unfollowed.is_none();
    let solution = Solution {
        solver: if theory.has_undone_all { Solver::Inversion } else { Solver::Binary },
        spent,
        search_work: 0.0,
        candidates,
        matches: Some(candidates - systems.paths.iter().map(|path| path.knowledge.unused).fold(0.0, f64::max)),
        is_exact: matches!(&systems.paths[..], [path] if is_exact(path))
            && is_certain
            && problem.slots.iter().all(is_cube),
        unfollowed,
        listing: Box::new(systems),
    };
    Ok((solution, hindrance))
}

/// With the paths that were left out, and the work.
fn systems(problem: Problem) -> Result<(Systems, Option<super::Unfollowed>, f64), Hindrance> {
    let terms = Terms::new(problem.slots);
    let blaster = Blaster::new(&terms, |_| true);
    let unknowns = blaster.inputs().max(1);
    let work = 3.0 * (unknowns as f64).log2() - ELIMINATION_DISCOUNT_BITS;
    // A system, and the batch that is being added to it.
    let bytes = 2 * unknowns * (unknowns / 8 + size_of::<[Int; 4]>());
    if bytes > problem.resources.memory {
        return Err(Cause::Memory.nowhere());
    } else if work > problem.max_work {
        return Err(Cause::TooLong.nowhere());
    }
    let affordable = (MAX_ELIMINATION_BITS - work).exp2().max(1.0) as usize;
    let max_paths = problem.max_paths.min(affordable).min(problem.resources.memory / bytes);
    let mut executor = Executor::new(Problem { max_paths, ..problem }, terms, Binary::new(problem, blaster));
    let mut explored = executor.explore(&Equations::default())?;
    explored.paths.retain_mut(|path| executor.theory.flush(&mut path.knowledge).is_some());
    Ok((Systems { executor, paths: explored.paths }, explored.unfollowed, work))
}

pub(super) fn prepare<'a>(problem: Problem<'a>, prepared: &mut Prepared<'a>) {
    let hindrance = match solution(problem) {
        Ok((solution, hindrance)) => {
            prepared.offer(solution);
            hindrance
        }
        Err(hindrance) => hindrance,
    };
    prepared.hindrances.push((Solver::Binary, hindrance));
}

/// The first outputs of a recording after which the rest give no new equation.
pub(crate) fn outputs_to_fix(problem: Problem) -> Result<usize, Cause> {
    let (systems, ..) = systems(problem).map_err(|hindrance| hindrance.cause)?;
    Ok(systems.paths.iter().map(|path| path.knowledge.last_useful).max().unwrap_or(0))
}

/// The values of some cells that meet the linear part of some constraints, in terms of the blaster's inputs.
pub(super) fn space_of_cells(
    problem: Problem,
    terms: &Terms,
    cells: Support,
    constraints: &[&Constraint],
) -> (Blaster, Option<AffineSpace>) {
    let mut binary = Binary::new(problem, Blaster::new(terms, |cell| cells.covers(Support::of_cell(cell))));
    let mut equations = Equations::default();
    let added =
        constraints.iter().try_for_each(|constraint| binary.add(terms, &mut equations, constraint, std::iter::empty()));
    let space =
        added.and_then(|()| binary.flush(&mut equations)).map(|()| equations.system.solutions(binary.blaster.inputs()));
    (binary.blaster, space)
}
