//! Puts a search to the solvers, and judges whether what they offer is worth taking.

use luck_lang::ir::Program;
use luck_lang::{Int, Interval};

use super::solve::{self, Cause, Obstacle, Prepared, Problem, Solution, Solver};
use super::{Goal, Question, Search};
use crate::game::packing::Slot;
use crate::game::seeds::Domains;
use crate::game::space::LiveMasks;
use crate::tuning::find::{MAX_PATHS, MAX_SYMBOLIC_INSTRUCTIONS, MIN_SOLVED_BITS, SYMBOLIC_INSTRUCTION_BITS};
use crate::{Declined, Resources, Seeds};

/// When a solver is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effort {
    /// If it is sooner done than a sweep.
    IfQuicker,
    Always,
    /// Always, and no other than this.
    Only(Solver),
}

/// Why there is no solution to list.
pub(super) enum Unsolved {
    Declined(Declined),
    /// This cell of the seeds steers the game, and has too many values to solve for each.
    TooManyCases(usize),
}

fn slots(domains: &Domains, masks: &LiveMasks) -> Vec<Slot> {
    let cells = domains.0.iter().flatten().zip(masks.iter().flatten());
    cells.map(|(&range, &mask)| Slot::new(range, mask)).collect()
}

/// A problem with no recording and no limit on work.
fn blank_problem<'p>(game: &'p Program, slots: &'p [Slot], resources: &'p Resources) -> Problem<'p> {
    let bits = slots.iter().map(|slot| f64::from(slot.mask.count_ones())).sum();
    Problem {
        game,
        slots,
        bits,
        sweep_work: bits,
        recording: &[],
        told: 0.0,
        errors: 0,
        is_aligned: false,
        max_instructions: MAX_SYMBOLIC_INSTRUCTIONS,
        max_paths: MAX_PATHS,
        max_work: f64::INFINITY,
        only: None,
        resources,
    }
}

/// The live bits of seeds that are too many to sweep, where the passes cannot tell the cells of a large array apart.
pub(super) fn sharpened(
    question: Question,
    game: &Program,
    domains: &Domains,
    masks: LiveMasks,
    resources: &Resources,
) -> LiveMasks {
    let slots = slots(domains, &masks);
    let problem = blank_problem(game, &slots, resources);
    let is_plain = |slot: &Slot| slot.mask != 0 && slot.range == Interval::unsigned(slot.range.width());
    if problem.bits <= 64.0 || game.regs.iter().all(|reg| reg.bank.is_none()) {
        return masks;
    }
    let Some(sharper) = solve::live_masks(problem, question.model.output.cells()) else { return masks };
    let mut cells = sharper.into_iter().zip(&slots);
    let mut sharpen = |mask: Int| cells.next().filter(|(_, slot)| is_plain(slot)).map_or(mask, |(sharper, _)| sharper);
    masks.into_iter().map(|masks| masks.into_iter().map(&mut sharpen).collect()).collect()
}

impl<'a> Search<'a> {
    pub(super) fn slots(&self) -> Vec<Slot> {
        slots(&self.domains, &self.masks())
    }

    pub(super) fn seeds_of_cells(&self, cells: &[Int]) -> Seeds {
        let mut cells = cells.iter().copied();
        self.domains.pick(|_| cells.next().unwrap_or_default())
    }

    pub(super) fn problem<'p>(&'p self, slots: &'p [Slot], effort: Effort) -> Problem<'p> {
        let affordable =
            if effort == Effort::IfQuicker { self.sweep_work() - SYMBOLIC_INSTRUCTION_BITS } else { f64::INFINITY };
        Problem {
            bits: self.bits(),
            sweep_work: self.sweep_work(),
            recording: self.question.goal.recording,
            told: self.question.goal.recording.iter().map(|sight| sight.bits(&self.question.model.output)).sum(),
            errors: self.question.goal.errors,
            is_aligned: self.question.goal.is_aligned,
            max_instructions: MAX_SYMBOLIC_INSTRUCTIONS.min(affordable.exp2() as usize),
            max_work: self.max_solving_bits(),
            only: if let Effort::Only(solver) = effort { Some(solver) } else { None },
            ..blank_problem(&self.game, slots, self.resources)
        }
    }

    /// The same game with another goal, and no more work for its solvers.
    pub(super) fn with_goal<'g>(&self, goal: Goal<'g>) -> Search<'g>
    where
        'a: 'g,
    {
        let question = Question { goal, ..self.question };
        let mut search =
            Search::of_game(question, self.game.clone(), self.domains.clone(), Some(self.masks()), self.resources);
        search.limit_solving(self.solving_limit);
        search
    }

    /// What stopped each solver, or kept it from doing better, once they have been tried.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        self.obstacles.get().cloned().unwrap_or_default()
    }

    fn is_worth_taking(&self, solution: &Solution) -> bool {
        if solution.is_exact {
            true
        } else if self.space.is_sweepable() {
            let would_leave_games_out = solution.unfollowed.is_some() && self.can_fall_back();
            solution.work() < self.max_solving_bits().min(self.sweep_work()) && !would_leave_games_out
        } else {
            // Even if they cannot be listed, the solver can say how many are left.
            solution.candidates + 1.0 <= self.bits()
        }
    }

    /// What the quickest solver offers.
    pub(super) fn solution<'s>(&'s self, slots: &'s [Slot], effort: Effort) -> Result<Solution<'s>, Unsolved> {
        if let Some((solver, seeds)) = &self.picked_seeds {
            return Ok(Solution::listed(*solver, seeds.iter().map(|seeds| seeds.cells().collect()).collect()));
        } else if self.question.goal.recording.is_empty() {
            return Err(Unsolved::Declined(Declined::NoRecording));
        } else if effort == Effort::IfQuicker && self.sweep_work() < MIN_SOLVED_BITS {
            return Err(Unsolved::Declined(Declined::FewSeeds));
        }
        let Prepared { solution, hindrances } = solve::prepare(self.problem(slots, effort));
        let solution = solution.filter(|solution| effort != Effort::IfQuicker || self.is_worth_taking(solution));
        let steering = hindrances.iter().find_map(|(_, hindrance)| match hindrance.cause {
            Cause::TooManyCases { cell } => Some(cell),
            _ => None,
        });
        if let (None, Some(cell), false) = (&solution, steering, self.can_fall_back()) {
            return Err(Unsolved::TooManyCases(cell));
        }

        let document = self.question.model.document();
        let obstacles =
            Vec::from_iter(hindrances.into_iter().map(|(solver, hindrance)| hindrance.describe(solver, document)));
        let log = &self.resources.log;
        let chosen = solution.as_ref().map(|solution| solution.solver);
        for obstacle in obstacles.iter().filter(|obstacle| Some(obstacle.solver) != chosen) {
            log.declined(obstacle.solver.into(), Declined::Obstacle(obstacle.reason.clone()));
        }
        if let Some(solver) = chosen {
            log.used(solver.into());
        }
        _ = self.obstacles.set(obstacles);
        solution.ok_or(Unsolved::Declined(Declined::NoSolver))
    }

    pub(super) fn range_of_cell(&self, cell: usize) -> Interval {
        *self.domains.0.iter().flatten().nth(cell).expect("a cell of the seeds")
    }

    pub(super) fn name_of_cell(&self, cell: usize) -> &str {
        let inputs =
            self.game.inputs.iter().flat_map(|input| std::iter::repeat_n(input, self.game.length(&input.cells)));
        let reg = inputs.flat_map(|input| input.cells.regs(Interval::point(0))).nth(cell);
        reg.and_then(|reg| self.game[reg].name.as_deref()).unwrap_or("a seed")
    }

    /// The search among the seeds in which one cell has a value.
    pub(super) fn with_cell_fixed(&self, cell: usize, value: Int) -> Search<'a> {
        let mut domains = self.domains.clone();
        *domains.0.iter_mut().flatten().nth(cell).expect("a cell of the seeds") = Interval::point(value);
        let mut search = Search::of_game(self.question, self.game.clone(), domains, None, self.resources);
        search.limit_solving(self.solving_limit);
        search
    }

    /// For a linear generator: the first outputs of the recording after which the rest give no new equation.
    pub(crate) fn outputs_with_new_equations(&self) -> Option<usize> {
        let slots = self.slots();
        match solve::outputs_to_fix(self.problem(&slots, Effort::Always)) {
            Ok(outputs) => Some(outputs),
            Err(Cause::TooManyCases { cell }) => {
                self.with_cell_fixed(cell, self.range_of_cell(cell).hi).outputs_with_new_equations()
            }
            Err(_) => None,
        }
    }
}
