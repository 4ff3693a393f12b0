//! Chooses a solver. They are tried from the quickest to prepare, until one has little left to do.

use std::ops::ControlFlow;

use luck_lang::{Interval, Sight};

use super::obstacle::Hindrance;
use super::{Problem, Solution, Solver, affine, binary, gathered};
use crate::tuning::find::LITTLE_WORK_BITS;

/// The logarithm of the most candidates that a piece of a recording may leave.
const MAX_PIECE_BITS: f64 = 12.0;
/// The bits that each piece has to tell beyond those of the seeds.
const SPARE_BITS: f64 = 4.0;

pub(crate) struct Prepared<'a> {
    /// The one that takes the least work.
    pub solution: Option<Solution<'a>>,
    /// For each solver that was tried: what stopped it, or kept it from doing better.
    pub hindrances: Vec<(Solver, Hindrance)>,
}

impl<'a> Prepared<'a> {
    pub(super) fn offer(&mut self, solution: Solution<'a>) {
        // One that leaves some games out is the last resort.
        let rank = |solution: &Solution| (solution.unfollowed.is_some() || solution.is_hopeless(), solution.work());
        if self.solution.as_ref().is_none_or(|best| rank(&solution) < rank(best)) {
            self.solution = Some(solution);
        }
    }

    fn is_settled(&self) -> bool {
        self.solution.as_ref().is_some_and(|best| best.is_exact || best.work() <= LITTLE_WORK_BITS)
    }
}

pub(crate) fn prepare(problem: Problem) -> Prepared {
    // Each error multiplies the paths by the length of the recording, and the pieces only by a few.
    let has_long_pieces =
        problem.errors > 0 && problem.told / f64::from(problem.errors + 1) >= problem.bits + SPARE_BITS;
    let mut prepared = Prepared { solution: None, hindrances: Vec::new() };
    if has_long_pieces {
        prepared.solution = by_pieces(problem, &mut prepared.hindrances);
    }
    if prepared.solution.is_some() || !prepared.hindrances.is_empty() {
        return prepared;
    }
    let is_wanted = |solvers: &[Solver]| problem.only.is_none_or(|only| solvers.contains(&only));
    if is_wanted(&[Solver::Lattice]) {
        affine::prepare(problem, &mut prepared);
    }
    if !prepared.is_settled() && is_wanted(&[Solver::Binary]) {
        binary::prepare(problem, &mut prepared);
    }
    if !prepared.is_settled() && is_wanted(&gathered::SOLVERS) {
        gathered::prepare(problem, &mut prepared);
    }
    prepared
}

/// By the pigeonhole principle: of k + 1 pieces of a recording with k errors one has none, and it lies within k outputs
/// of where it is written. Each piece has to be long enough to solve from. If no solver takes one, it tells what `stopped` them.
fn by_pieces(problem: Problem, stopped: &mut Vec<(Solver, Hindrance)>) -> Option<Solution<'static>> {
    let errors = problem.errors as usize;
    let length = problem.recording.len() / (errors + 1);
    let anything = Sight::new(vec![vec![Interval::ALL; problem.recording[0].choices()[0].len()]]);
    let mut candidates = Vec::new();
    let mut whole = None;
    for (number, piece) in problem.recording.chunks_exact(length).take(errors + 1).enumerate() {
        let written = number * length;
        let leeway = if number == 0 || problem.is_aligned { 0 } else { errors };
        for start in written.saturating_sub(leeway)..=written + leeway {
            let recording = [&vec![anything.clone(); start], piece].concat();
            let Prepared { solution, hindrances } = prepare(Problem { recording: &recording, errors: 0, ..problem });
            if solution.is_none() {
                *stopped = hindrances;
            }
            let solution = solution.filter(|solution| solution.candidates <= MAX_PIECE_BITS)?;
            let mut take = |cells: &[_]| {
                candidates.push(cells.to_vec());
                ControlFlow::Continue(())
            };
            solution.listing.list(&mut take).ok()?;
            let (_, unfollowed) = whole.get_or_insert((solution.solver, None));
            *unfollowed = unfollowed.or(solution.unfollowed);
        }
    }
    whole.map(|(solver, unfollowed)| Solution { unfollowed, ..Solution::listed(solver, candidates) })
}
