//! Symbolic execution of a game along a recording, which gathers the constraints that each path puts on the seeds.
//!
//! At a branch that is not settled, the two sides are merged again if that loses nothing linear. Otherwise the path
//! forks, as it does for each value of an uncertain gap and for each error in the recording. A path ends once its
//! constraints are enough. All that is left out, such as the outputs after that, only lets more seeds through.

use std::collections::VecDeque;
use std::rc::Rc;

use luck_lang::Interval;
use luck_lang::ir::{Array, BlockId, Chance, Draw, Exit, Inst, Operand};
use luck_lang::passes::LiveBits;

use super::Problem;
use super::traced::{Linear, Traced};
use crate::Declined;
use crate::game::symbolic::Registers;

/// The most paths, each of which is a system to solve.
const MAX_PATHS: usize = 2048;
/// The most values of a gap that each get a path. Of a wider gap, only the range is known.
const MAX_GAP_VALUES: i128 = 8;
/// The most branches within one another that are merged.
const MAX_MERGE_DEPTH: usize = 16;

/// What is required of the seeds so far.
pub(super) trait Constraints<F>: Clone {
    /// Adds that some values fit one of some choices, and says whether they can.
    fn learn(&mut self, values: &[&Traced<F>], choices: &[Vec<Interval>]) -> bool;
    fn is_enough(&self) -> bool;
}

type Value<F> = Rc<Traced<F>>;

/// A game at the start or the end of a block.
#[derive(Clone)]
struct State<F> {
    block: BlockId,
    registers: Registers<Traced<F>>,
    /// The outputs that have not been held to the recording yet.
    outputs: VecDeque<Vec<Value<F>>>,
}

#[derive(Clone)]
struct Path<F, C> {
    state: State<F>,
    /// Whether the state is at the end of its block.
    has_run: bool,
    /// The outputs of the recording that are behind it.
    position: usize,
    /// The errors that it may still make.
    errors: u32,
    constraints: C,
}

impl<F: Clone, C: Clone> Path<F, C> {
    fn at(&self, block: BlockId) -> Self {
        let mut path = self.clone();
        path.state.block = block;
        path
    }
}

struct Executor<'a> {
    problem: Problem<'a>,
    live: LiveBits,
    instructions: usize,
}

/// What each path requires, unless they are too many. Those on which the game fails or ends are left out.
pub(super) fn constraints_of_paths<F: Linear, C: Constraints<F>>(
    problem: Problem,
    seeds: Vec<Traced<F>>,
    blank: C,
) -> Result<Vec<C>, Declined> {
    let game = problem.game;
    if !game.inputs.iter().all(|input| matches!(input.cells, Array::Regs(..))) {
        return Err(Declined::NoEquations);
    }
    let state = State { block: game.entry, registers: Registers::at_entry(game, seeds), outputs: VecDeque::new() };
    let mut executor = Executor { problem, live: LiveBits::of(game, None), instructions: 0 };
    let mut open = vec![Path { state, has_run: false, position: 0, errors: problem.errors, constraints: blank }];
    let mut ended = Vec::new();
    while let Some(path) = open.pop() {
        if ended.len() + open.len() > MAX_PATHS || executor.is_exhausted() {
            return Err(Declined::TooManyPaths);
        }
        if path.position + path.errors as usize >= problem.recording.len() || path.constraints.is_enough() {
            ended.push(path.constraints);
        } else {
            executor.step(path, &mut open);
        }
    }
    Ok(ended)
}

impl Executor<'_> {
    fn is_exhausted(&self) -> bool {
        self.instructions > self.problem.max_instructions || self.problem.monitor.check().is_err()
    }

    /// Takes a path a little further. It may end, or become several.
    fn step<F: Linear, C: Constraints<F>>(&mut self, mut path: Path<F, C>, open: &mut Vec<Path<F, C>>) {
        if let Some(output) = path.state.outputs.pop_front() {
            return self.match_output(path, output, open);
        }
        if !path.has_run {
            self.run_block(&mut path.state);
            return open.push(Path { has_run: true, ..path });
        }
        path.has_run = false;
        match &self.problem.game[path.state.block].exit {
            // Nothing is known of the state after a wait, so the path has told all that it can.
            Exit::Wait { .. } => open.push(Path { position: self.problem.recording.len(), ..path }),
            Exit::Draw(draw) => fork_on_draw(&path, draw, open),
            Exit::Stop | Exit::Accept | Exit::Fault(_) => {}
            &Exit::Rest(block) => open.push(Path { state: State { block, ..path.state }, ..path }),
            _ if self.leave_block(&mut path.state, 0).is_some() => open.push(path),
            Exit::Branch(condition, targets) => fork_on_branch(&path, *condition, *targets, open),
            Exit::Jump(_) => unreachable!("a jump leaves its block"),
        }
    }

    fn match_output<F: Linear, C: Constraints<F>>(
        &self,
        mut path: Path<F, C>,
        output: Vec<Value<F>>,
        open: &mut Vec<Path<F, C>>,
    ) {
        let position = path.position;
        if let Some(errors) = path.errors.checked_sub(1) {
            let missing = Path { errors, ..path.clone() };
            let wrong = Path { position: position + 1, ..missing.clone() };
            let mut extra = wrong.clone();
            extra.state.outputs.push_front(output.clone());
            open.extend([missing, wrong, extra]);
        }
        let values = Vec::from_iter(output.iter().map(Rc::as_ref));
        if path.constraints.learn(&values, self.problem.recording[position].choices()) {
            open.push(Path { position: position + 1, ..path });
        }
    }

    fn run_block<F: Linear>(&mut self, state: &mut State<F>) {
        let insts = &self.problem.game[state.block].insts;
        self.instructions += insts.len() + 1;
        state.registers.retain_live(&self.live, state.block);
        for inst in insts {
            match inst {
                Inst::Emit(cells) => state.outputs.push_back(state.registers.values(cells)),
                _ => state.registers.step(inst),
            }
        }
    }

    /// Takes a state from the end of its block to the start of another. If a branch cannot be merged, it is left as it was.
    fn leave_block<F: Linear>(&mut self, state: &mut State<F>, depth: usize) -> Option<()> {
        let game = self.problem.game;
        let fails = |block: BlockId| matches!(game[block].exit, Exit::Fault(_)) && game[block].insts.is_empty();
        state.block = match game[state.block].exit {
            Exit::Jump(next) => next,
            Exit::Branch(_, [only, other] | [other, only]) if fails(other) => only,
            Exit::Branch(condition, targets) => {
                let condition = state.registers.value(condition);
                let Some(flag) = condition.range.single() else {
                    *state = self.merge_sides(state, &condition, targets, depth)?;
                    return Some(());
                };
                targets[usize::from(flag == 0)]
            }
            _ => return None,
        };
        Some(())
    }

    /// The state in which the sides of a branch meet, unless they do not or a linear value would be lost.
    fn merge_sides<F: Linear>(
        &mut self,
        state: &State<F>,
        condition: &Traced<F>,
        targets: [BlockId; 2],
        depth: usize,
    ) -> Option<State<F>> {
        // Blocks are numbered in order, so the side that is behind catches up, unless it goes round a loop.
        let mut sides = targets.map(|block| State { block, ..state.clone() });
        while sides[0].block != sides[1].block {
            let side = sides.iter_mut().min_by_key(|side| side.block)?;
            let from = side.block;
            if from <= state.block || depth >= MAX_MERGE_DEPTH || self.is_exhausted() {
                return None;
            }
            self.run_block(side);
            self.leave_block(side, depth + 1)?;
            if side.block <= from {
                return None;
            }
        }
        let [mut yes, no] = sides;
        if yes.outputs.len() != no.outputs.len() {
            return None;
        }
        yes.registers.retain_live(&self.live, yes.block);
        yes.registers.0.retain(|reg, _| no.registers.0.contains_key(reg));
        let registers = yes.registers.0.iter_mut().map(|(reg, value)| (value, &no.registers.0[reg]));
        let outputs = yes.outputs.iter_mut().flatten().zip(no.outputs.iter().flatten());
        for (value, other) in registers.chain(outputs).filter(|(value, other)| !Rc::ptr_eq(value, other)) {
            let merged = Traced::select(condition, value, other);
            if value.is_linear() && other.is_linear() && !merged.is_linear() {
                return None;
            }
            *value = Rc::new(merged);
        }
        Some(yes)
    }
}

fn fork_on_draw<F: Linear, C: Clone>(path: &Path<F, C>, draw: &Draw, open: &mut Vec<Path<F, C>>) {
    let [least, most] = draw.ends.map(|end| path.state.registers.value(end).range);
    let faces = least.hull(most);
    let is_listed = draw.chance == Chance::Gap && faces.count() <= MAX_GAP_VALUES;
    let outcomes = if is_listed { faces.values().map(Interval::point).collect() } else { vec![faces] };
    for outcome in outcomes {
        let mut next = path.at(draw.next);
        next.state.registers.0.insert(draw.into, Rc::new(Traced::within(outcome)));
        open.push(next);
    }
}

fn fork_on_branch<F: Linear, C: Constraints<F>>(
    path: &Path<F, C>,
    condition: Operand,
    targets: [BlockId; 2],
    open: &mut Vec<Path<F, C>>,
) {
    let condition = path.state.registers.value(condition);
    for (block, flag) in targets.into_iter().zip([1, 0]) {
        let mut side = path.at(block);
        if side.constraints.learn(&[&condition], &[vec![Interval::point(flag)]]) {
            open.push(side);
        }
    }
}
