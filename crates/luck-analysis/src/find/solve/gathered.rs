//! Gathers the constraints of each path as they are, and then finds the cheapest way to meet those of each.

use luck_lang::Int;
use rustc_hash::FxHashMap;

use super::executor::Executor;
use super::facts::{Fact, Facts, Region};
use super::obstacle::{Cause, Hindrance, Unfollowed};
use super::path::{Constraint, Observation, Progress, Theory};
use super::stages::Stages;
use super::strategy::Prepared;
use super::support::Support;
use super::terms::{Node, TERM_BYTES, Term, Terms};
use super::{Listing, Problem, Sink, Solution, Solver, Unlisted, carries, independent, inversion, low_bits};
use crate::math::integers::log2_sum;
use crate::tuning::find::{
    LITTLE_WORK_BITS, MAX_SAT_BITS, MAX_STAGED_BITS, MIN_SAT_BITS, PLANNING_BITS, REPLAY_BITS, SAT_DISCOUNT_BITS,
};

pub(super) const SOLVERS: [Solver; 4] = [Solver::Inversion, Solver::LowBits, Solver::Independent, Solver::Sat];
/// The most constraints of a path.
const MAX_CONSTRAINTS: usize = 2048;
/// A path has enough once its constraints tell twice the bits that they depend on, and this many more.
const SPARE_BITS: f64 = 16.0;
/// A path that has not forked goes on for this many times as much, since only a part of each output may be linear.
const MAX_SURPLUS: f64 = 4.0;
/// A path with a rare branch has enough once it leaves this many bits. Each step more might fork again.
const RARE_PATH_BITS: f64 = 16.0;
/// What a constraint has to tell to be worth a check.
const MIN_CHECKED_BITS: f64 = 0.01;
/// The paths in a row on which the SAT solver may give up.
const MAX_SAT_FAILURES: usize = 3;

#[derive(Clone)]
struct Gathered {
    constraints: Vec<Constraint>,
    /// For each cell, the share that has been told of what it needs.
    told: Vec<f64>,
    /// The number of constraints with which all had that.
    enough: Option<usize>,
    has_forked: bool,
}

struct Gatherer {
    /// For each cell.
    bits: Vec<f64>,
}

impl Theory for Gatherer {
    type Knowledge = Gathered;

    fn learn(&mut self, terms: &Terms, gathered: &mut Gathered, seen: &Observation) -> Progress {
        for constraint in
            seen.constraints.iter().filter(|constraint| terms.support(constraint.term).is_of_seeds_alone())
        {
            let cells = || terms.support(constraint.term).cells();
            let needed = 2.0 * cells().map(|cell| self.bits[cell]).sum::<f64>() + SPARE_BITS;
            for cell in cells() {
                // A cell that is given whole needs no more.
                let is_given = terms.seeds()[cell] == constraint.term && constraint.hull().single().is_some();
                gathered.told[cell] += if is_given { MAX_SURPLUS } else { constraint.bits / needed };
            }
            gathered.constraints.push(constraint.clone());
        }
        let left = self.bits.iter().sum::<f64>() - told(&gathered.constraints);
        let least = gathered.told.iter().copied().fold(f64::INFINITY, f64::min);
        gathered.enough = gathered.enough.or((least >= 1.0).then_some(gathered.constraints.len()));
        gathered.has_forked |= seen.is_branch;
        let is_enough = least >= if gathered.has_forked { 1.0 } else { MAX_SURPLUS }
            || seen.is_rare && left <= RARE_PATH_BITS
            || gathered.constraints.len() >= MAX_CONSTRAINTS;
        if is_enough { Progress::Enough } else { Progress::Open }
    }
}

/// Roughly, the bits that some constraints tell.
pub(super) fn told<'c>(constraints: impl IntoIterator<Item = &'c Constraint>) -> f64 {
    constraints.into_iter().map(|constraint| constraint.bits).sum()
}

/// A flag for each constraint that is worth checking, with some terms replaced.
pub(super) fn checks<'c>(
    terms: &mut Terms,
    constraints: impl IntoIterator<Item = &'c Constraint>,
    replacements: &mut FxHashMap<Term, Term>,
) -> Vec<Term> {
    let check = |constraint: &Constraint| {
        let value = terms.substitute(constraint.term, replacements);
        terms.is_within(value, &constraint.allowed)
    };
    constraints.into_iter().filter(|constraint| constraint.bits >= MIN_CHECKED_BITS).map(check).collect()
}

/// The constraints of one path, and what follows from them.
pub(super) struct Case {
    /// Each depends on the seeds alone.
    pub constraints: Vec<Constraint>,
    /// Later ones, beyond what it takes to fix the seeds.
    pub surplus: Vec<Constraint>,
    /// All that the first depend on.
    pub region: Region,
    pub facts: Facts,
    /// Roughly, the logarithm of the classes that meet them.
    pub solutions: f64,
}

impl Case {
    fn new(problem: Problem, terms: &Terms, Gathered { mut constraints, enough, .. }: Gathered) -> Option<Self> {
        let surplus = constraints.split_off(enough.unwrap_or(constraints.len()));
        let region = Region::new(terms, terms.cone(constraints.iter().map(|constraint| constraint.term)));
        let facts = Facts::of_constraints(terms, &region, &constraints)?;
        Some(Self { solutions: (problem.bits - told(&constraints)).max(0.0), constraints, surplus, region, facts })
    }

    /// The constraint that tells the most, but for those that only give a seed. Of equals it is the first.
    pub fn most_telling(&self, terms: &Terms) -> Option<&Constraint> {
        let others = self.constraints.iter().filter(|constraint| !matches!(terms.node(constraint.term), Node::Seed(_)));
        others.rev().max_by(|a, b| a.bits.total_cmp(&b.bits))
    }
}

/// The sweeps by which a solver would meet a case.
pub(super) struct Plan {
    pub solver: Solver,
    /// Their candidates together hold all its solutions.
    pub searches: Vec<Stages>,
    /// What keeps it from being quicker.
    pub hindrance: Hindrance,
}

impl Plan {
    fn work(&self) -> f64 {
        log2_sum(self.searches.iter().map(|stages| stages.work))
    }
}

/// All that is to be listed, for all paths.
struct Searches<'a> {
    problem: Problem<'a>,
    terms: Terms,
    staged: Vec<Stages>,
    /// What the SAT solver has found.
    solved: Vec<Vec<Int>>,
    /// If it has found only some, roughly the logarithm of all.
    unsolved: Option<f64>,
}

impl Searches<'_> {
    fn work(&self) -> f64 {
        log2_sum(self.staged.iter().map(|stages| stages.work))
    }

    fn candidates(&self) -> f64 {
        let solved = [(self.solved.len() as f64).log2()].into_iter().chain(self.unsolved);
        log2_sum(self.staged.iter().map(Stages::candidates).chain(solved))
    }
}

impl Listing for Searches<'_> {
    fn list(&self, take: Sink) -> Result<(), Unlisted> {
        self.solved.list(take)?;
        if self.unsolved.is_some() {
            return Err(Unlisted::TooMany(self.candidates()));
        }
        let mut done = 0.0;
        let work = self.work();
        for stages in &self.staged {
            let share = (stages.work - work).exp2();
            let progress = |part: f64| self.problem.resources.monitor.report(done + share * part);
            stages.list(self.problem, &self.terms, &progress, take).map_err(|unlisted| match unlisted {
                Unlisted::TooMany(bits) => Unlisted::TooMany(bits.max(self.candidates())),
                Unlisted::Stopped => Unlisted::Stopped,
            })?;
            done += share;
        }
        Ok(())
    }
}

/// The plan of each solver that sweeps, the quickest first. It leaves the others out once one is quick.
fn plans(problem: Problem, terms: &mut Terms, case: &Case) -> Vec<Plan> {
    let mut plans = Vec::<Plan>::new();
    for planner in [inversion::plan, low_bits::plan, independent::plan] {
        if problem.only.is_some() || plans.iter().all(|plan| plan.work() > LITTLE_WORK_BITS + 2.0) {
            plans.push(planner(problem, terms, case));
        }
    }
    let is_other = |plan: &Plan| problem.only.is_some_and(|only| only != plan.solver);
    plans.sort_by(|a, b| is_other(a).cmp(&is_other(b)).then(a.work().total_cmp(&b.work())));
    plans
}

fn solution(problem: Problem) -> Result<Solution, Vec<(Solver, Hindrance)>> {
    let for_all = |hindrance: Hindrance| Vec::from(SOLVERS.map(|solver| (solver, hindrance)));
    if problem.slots.len() > Support::CELLS {
        return Err(for_all(Cause::TooManyCells(problem.slots.len()).nowhere()));
    }
    let terms = Terms::new(problem.slots);
    let bits = Vec::from_iter(terms.seeds().into_iter().map(|seed| Fact::of_term(&terms, seed).entropy()));
    let told = bits.iter().map(|&bits| if bits == 0.0 { MAX_SURPLUS } else { 0.0 }).collect();
    let blank = Gathered { constraints: Vec::new(), told, enough: None, has_forked: false };
    let affordable = if problem.only.is_some() {
        f64::INFINITY
    } else {
        (problem.max_work.min(problem.sweep_work) - PLANNING_BITS).exp2()
    };
    let max_paths = problem.max_paths.min(affordable.max(1.0) as usize);
    let mut executor = Executor::new(Problem { max_paths, ..problem }, terms, Gatherer { bits });
    let explored = executor.explore(&blank).map_err(for_all)?;

    let mut searches =
        Searches { problem, terms: executor.terms, staged: Vec::new(), solved: Vec::new(), unsolved: None };
    let mut unfollowed = explored.unfollowed;
    let mut solver = None;
    let mut failures = Vec::new();
    let share = (explored.paths.len() as f64).log2();
    let max_sweep = if problem.only.is_some() {
        MAX_STAGED_BITS
    } else {
        problem.max_work.min(MAX_STAGED_BITS).min(problem.sweep_work - 2.0)
    };
    for path in explored.paths {
        if problem.resources.monitor.check().is_err() || searches.terms.len() * TERM_BYTES > problem.resources.memory {
            return Err(for_all(Cause::Memory.nowhere()));
        }
        let Some(case) = Case::new(problem, &searches.terms, path.knowledge) else { continue };
        let mut plans = plans(problem, &mut searches.terms, &case);
        let mut hindrances = Vec::from_iter(plans.iter().map(|plan| (plan.solver, plan.hindrance)));
        let plan = plans.swap_remove(0);
        let sat_work =
            (plan.work().min(problem.max_work) - SAT_DISCOUNT_BITS).min(MAX_SAT_BITS - share).max(MIN_SAT_BITS);
        if problem.only.map_or(plan.work() > MIN_SAT_BITS + SAT_DISCOUNT_BITS, |only| only == Solver::Sat) {
            match carries::solve(problem, &mut searches.terms, &case, sat_work) {
                Ok(solved) => {
                    searches.solved.extend(solved.seeds);
                    searches.unsolved = searches.unsolved.or(solved.more);
                    solver.get_or_insert(Solver::Sat);
                    if searches.unsolved.is_some() {
                        break;
                    }
                    continue;
                }
                Err(hindrance) => hindrances.push((Solver::Sat, hindrance)),
            }
        }
        if log2_sum([searches.work(), plan.work()]) <= max_sweep {
            solver.get_or_insert(plan.solver);
            searches.staged.extend(plan.searches);
            continue;
        }
        let is_hard = hindrances.iter().any(|(_, hindrance)| matches!(hindrance.cause, Cause::Conflicts(_)));
        failures.push(hindrances);
        if !is_hard || solver.is_none() && failures.len() >= MAX_SAT_FAILURES {
            return Err(failures.swap_remove(failures.len() - 1));
        }
        unfollowed = unfollowed.or(Some(Unfollowed::HardCases));
    }
    if solver.is_none() && !failures.is_empty() {
        return Err(failures.swap_remove(0));
    }
    Ok(Solution {
        solver: solver.unwrap_or(Solver::Inversion),
        spent: PLANNING_BITS + share,
        search_work: searches.work().max(REPLAY_BITS),
        candidates: searches.candidates(),
        matches: None,
        is_exact: false,
        unfollowed,
        listing: Box::new(searches),
    })
}

pub(super) fn prepare<'a>(problem: Problem<'a>, prepared: &mut Prepared<'a>) {
    match solution(problem) {
        Ok(solution) => {
            prepared.hindrances.push((solution.solver, Cause::TooLittle(solution.candidates).nowhere()));
            prepared.offer(solution);
        }
        Err(mut hindrances) => {
            hindrances.sort_by_key(|&(solver, _)| SOLVERS.iter().position(|&other| other == solver));
            prepared.hindrances.extend(hindrances.into_iter().filter(|(solver, _)| SOLVERS.contains(solver)));
        }
    }
}
