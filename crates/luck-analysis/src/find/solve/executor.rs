//! Symbolic execution of a game along a recording, which tells a [`Theory`] what each path requires of the seeds.
//!
//! At a branch that is not settled, the two sides are merged again if the recording cannot tell them apart and the
//! theory loses nothing by it. Otherwise the path forks, as it does for each value of an uncertain gap and for each
//! error in the recording. A path ends once the theory has enough. All that is left out, such as the outputs after
//! that, only lets more seeds through.

use luck_lang::ir::{Array, BlockId, Chance, Draw, Exit, Inst, Rvalue};
use luck_lang::passes::LiveBits;
use luck_lang::{Interval, Op, Span};

use super::Problem;
use super::narrowing::Narrowed;
use super::obstacle::{Cause, Hindrance, Unfollowed};
use super::path::{Path, Theory};
use super::state::State;
use super::terms::{Node, TERM_BYTES, Term, Terms};
use crate::tuning::find::{MAX_CONTROL_VALUES, RARE_BRANCH_BITS};

/// The most values of a gap that each get a path, once that has been too many for a wider one.
const FEW_GAP_VALUES: usize = 8;
/// The most branches within one another that are merged.
const MAX_MERGE_DEPTH: usize = 16;
/// The most terms of an index or a condition that counts as depending on a small seed alone.
const MAX_STEERING_TERMS: usize = 32;
/// The instructions that a fork counts as.
const FORK_INSTRUCTIONS: usize = 16;

/// The paths through a recording. Those on which the game fails or ends are left out.
pub(super) struct Explored<K> {
    pub paths: Vec<Path<K>>,
    pub unfollowed: Option<Unfollowed>,
}

pub(super) struct Executor<'a, T> {
    problem: Problem<'a>,
    pub terms: Terms,
    pub theory: T,
    live: LiveBits,
    instructions: usize,
    /// The cells of the seeds that are so small that each of their values can have a path, as an index into a state can.
    small: Vec<usize>,
    /// How many of the first of those have few values together. A branch is followed for each value of these alone.
    control: usize,
    /// A small cell on which a branch or an index has turned out to depend.
    steering: Option<usize>,
    max_gap_values: usize,
    has_forked_wide_gap: bool,
    latest_fork: Option<Span>,
    /// The conditions of the run-time checks that were taken to pass.
    pub guards: Vec<Term>,
    /// Whether some path has met a draw, so that the seeds alone do not decide it.
    pub has_drawn: bool,
}

/// The cells that have few values, the narrowest first, and how many of them have few together. Some wider cell has to
/// be left.
fn small_cells(terms: &Terms) -> (Vec<usize>, usize) {
    let counts = terms.seeds().into_iter().map(|seed| terms.range(seed).count().as_f64());
    let mut cells = Vec::from_iter(counts.enumerate().filter(|&(_, count)| count > 1.0));
    cells.sort_by(|a, b| a.1.total_cmp(&b.1));
    let widest = cells.last().map_or(0.0, |&(_, count)| count);
    cells.retain(|&(_, count)| count <= MAX_CONTROL_VALUES && count < widest);
    let mut values = 1.0;
    let are_few = |&&(_, count): &&(usize, f64)| {
        values *= count;
        values <= MAX_CONTROL_VALUES
    };
    let control = cells.iter().take_while(are_few).count();
    (cells.into_iter().map(|(cell, _)| cell).collect(), control)
}

impl<'a, T: Theory> Executor<'a, T> {
    pub fn new(problem: Problem<'a>, terms: Terms, theory: T) -> Self {
        let (small, control) = small_cells(&terms);
        Self {
            problem,
            small,
            control,
            terms,
            theory,
            live: LiveBits::of(problem.game, None),
            instructions: 0,
            steering: None,
            max_gap_values: problem.max_paths,
            has_forked_wide_gap: false,
            latest_fork: None,
            guards: Vec::new(),
            has_drawn: false,
        }
    }

    /// Follows every path. It starts again when it learns that a small seed steers the game, or that gaps fork too much.
    pub fn explore(&mut self, blank: &T::Knowledge) -> Result<Explored<T::Knowledge>, Hindrance> {
        let mut pinned = Vec::new();
        loop {
            self.instructions = 0;
            let starts = self.starts(blank, &pinned)?;
            let explored = self.follow(starts);
            if let Some(cell) = self.steering.take() {
                pinned.push(cell);
            } else if explored.is_err() && std::mem::take(&mut self.has_forked_wide_gap) {
                self.max_gap_values = FEW_GAP_VALUES;
            } else {
                return explored;
            }
        }
    }

    /// A path for each choice of values for the `pinned` cells.
    fn starts(&mut self, blank: &T::Knowledge, pinned: &[usize]) -> Result<Vec<Path<T::Knowledge>>, Hindrance> {
        let seeds = self.terms.seeds();
        let mut choices = vec![seeds.clone()];
        for &cell in pinned {
            let values = Vec::from_iter(self.terms.range(seeds[cell]).values().map(|value| self.terms.constant(value)));
            let with = |inputs: &[Term], value: Term| [&inputs[..cell], &[value], &inputs[cell + 1..]].concat();
            choices = choices.iter().flat_map(|inputs| values.iter().map(|&value| with(inputs, value))).collect();
            if choices.len() > self.problem.max_paths {
                let widest = pinned.iter().copied().max_by_key(|&cell| self.terms.range(seeds[cell]).count());
                return Err(Cause::TooManyCases { cell: widest.unwrap_or(cell) }.nowhere());
            }
        }
        let mut starts = Vec::new();
        for inputs in choices {
            let state = State::at_entry(self.problem.game, &mut self.terms, &inputs);
            let mut path = Path::new(state, self.problem.errors, blank.clone());
            let mut pin = |&cell: &usize| {
                let value = self.terms.range(inputs[cell]);
                path.observe(&self.terms, &mut self.theory, &[seeds[cell]], &[vec![value]]).is_some()
            };
            if pinned.iter().all(&mut pin) {
                starts.push(path);
            }
        }
        Ok(starts)
    }

    /// Paths that have taken a rare branch wait for the others, and are left out if there is no room for them.
    fn follow(&mut self, mut open: Vec<Path<T::Knowledge>>) -> Result<Explored<T::Knowledge>, Hindrance> {
        let mut paths = Vec::new();
        let mut waiting = Vec::<(Path<T::Knowledge>, Unfollowed)>::new();
        let mut unfollowed = None;
        // The number of paths that had ended when the first rare one was taken up, and its branch.
        let mut usual = None;
        loop {
            if paths.len() + open.len() > self.problem.max_paths || self.is_exhausted() {
                let (count, unfollowed) = usual.filter(|_| self.steering.is_none()).ok_or_else(|| self.hindrance())?;
                paths.truncate(count);
                return Ok(Explored { paths, unfollowed: Some(unfollowed) });
            }
            let Some(mut path) = open.pop() else {
                if usual.is_none() && !paths.iter().all(|path: &Path<_>| self.theory.is_promising(&path.knowledge)) {
                    unfollowed = unfollowed.or(waiting.first().map(|&(_, branch)| branch));
                }
                if unfollowed.is_some() && !paths.is_empty() {
                    break;
                }
                let Some((path, branch)) = waiting.pop() else { break };
                usual = usual.or((!paths.is_empty()).then_some((paths.len(), branch)));
                open.push(path);
                continue;
            };
            let is_due = |&mut (from, _): &mut (usize, _)| from <= path.position || path.has_enough;
            if let Some((_, branch)) = path.rare_branch.take_if(is_due) {
                waiting.push((path, branch));
                if waiting.len() > self.problem.max_paths {
                    unfollowed = Some(waiting.remove(0).1);
                }
            } else if path.has_enough || path.position + path.errors as usize >= self.problem.recording.len() {
                paths.push(path);
            } else {
                self.step(path, &mut open);
            }
        }
        Ok(Explored { paths, unfollowed })
    }

    fn is_out_of_memory(&self) -> bool {
        self.terms.len() * TERM_BYTES > self.problem.resources.memory
    }

    fn is_exhausted(&self) -> bool {
        self.instructions > self.problem.max_instructions
            || self.steering.is_some()
            || self.is_out_of_memory()
            || self.problem.resources.monitor.check().is_err()
    }

    fn hindrance(&self) -> Hindrance {
        match self.latest_fork {
            _ if self.is_out_of_memory() => Cause::Memory.nowhere(),
            None if self.instructions > self.problem.max_instructions => Cause::TooLong.nowhere(),
            place => Hindrance { cause: Cause::TooManyPaths, place },
        }
    }

    /// Takes a path a little further. It may end, or become several.
    fn step(&mut self, mut path: Path<T::Knowledge>, open: &mut Vec<Path<T::Knowledge>>) {
        if let Some(output) = path.state.outputs.pop_front() {
            return self.match_output(path, output, open);
        }
        if !path.has_run {
            self.run_block(&mut path.state, &path.narrowed);
            return open.push(Path { has_run: true, ..path });
        }
        path.has_run = false;
        match &self.problem.game[path.state.block].exit {
            // Nothing is known of the state after a wait, so the path has told all that it can.
            Exit::Wait { .. } => open.push(Path { has_run: true, has_enough: true, ..path }),
            Exit::Draw(draw) => self.fork_on_draw(&path, draw, open),
            Exit::Stop | Exit::Accept | Exit::Fault(_) => {}
            &Exit::Rest(block) => {
                path.state.block = block;
                open.push(path);
            }
            _ if self.leave_block(&mut path.state, &path.narrowed, path.position, 0).is_some() => open.push(path),
            Exit::Branch(..) if self.steering.is_some() => open.push(path),
            &Exit::Branch(condition, targets) => {
                let condition = path.state.value(&mut self.terms, condition);
                self.fork_on_branch(&path, condition, targets, open);
            }
            Exit::Jump(_) => unreachable!("a jump leaves its block"),
        }
    }

    /// The outputs that follow a path, up to `count` of them, as far as it goes on without a fork.
    pub fn coming(&mut self, path: &Path<T::Knowledge>, count: usize) -> Vec<Vec<Term>> {
        let mut state = path.state.clone();
        let recorded = self.problem.recording.len() - path.position;
        let mut has_run = path.has_run;
        self.instructions = 0;
        while state.outputs.len() < recorded + count && !self.is_exhausted() {
            if !has_run {
                self.run_block(&mut state, &path.narrowed);
            } else if let Exit::Rest(block) = self.problem.game[state.block].exit {
                state.block = block;
            } else if self.leave_block(&mut state, &path.narrowed, usize::MAX, 0).is_none() {
                break;
            }
            has_run = !has_run;
        }
        state.outputs.into_iter().skip(recorded).take(count).collect()
    }

    fn match_output(&mut self, mut path: Path<T::Knowledge>, output: Vec<Term>, open: &mut Vec<Path<T::Knowledge>>) {
        let position = path.position;
        if let Some(errors) = path.errors.checked_sub(1) {
            let missing = Path { errors, ..path.clone() };
            let wrong = Path { position: position + 1, ..missing.clone() };
            let mut extra = wrong.clone();
            extra.state.outputs.push_front(output.clone());
            self.instructions += FORK_INSTRUCTIONS;
            open.extend([wrong, missing, extra].into_iter().take(if self.problem.is_aligned { 1 } else { 3 }));
        }
        if path.observe(&self.terms, &mut self.theory, &output, self.problem.recording[position].choices()).is_some() {
            open.push(Path { position: position + 1, ..path });
        }
    }

    /// Notes it if a term that steers the game depends on nothing but the `narrowest` few of the small cells.
    fn check_steering(&mut self, term: Term, narrowest: usize) {
        let small = &self.small[..narrowest];
        if small.is_empty() {
            return;
        }
        let cone = self.terms.cone_above([term], MAX_STEERING_TERMS, |_| false);
        let leaves = cone.iter().filter_map(|&term| match self.terms.node(term) {
            Node::Seed(cell) => Some(Some(cell).filter(|cell| small.contains(cell))),
            Node::Unknown(_) => Some(None),
            _ => None,
        });
        if let Some(cells) = leaves.collect::<Option<Vec<_>>>().filter(|_| cone.len() < MAX_STEERING_TERMS) {
            self.steering = self.steering.or(cells.first().copied());
        }
    }

    fn run_block(&mut self, state: &mut State, narrowed: &Narrowed) {
        let game = self.problem.game;
        let insts = &game[state.block].insts;
        let terms_before = self.terms.len();
        state.retain_live(&self.live);
        for inst in insts {
            let mut indices = Interval::ALL;
            if let Inst::Set(_, Rvalue::Load(Array::Regs(..) | Array::Bank(_), index)) | Inst::Store(_, index, _) =
                *inst
            {
                let index = state.value(&mut self.terms, index);
                indices = narrowed.range(&self.terms, index);
                if indices.single().is_none() {
                    self.check_steering(index, self.small.len());
                }
            }
            if let Inst::Set(_, Rvalue::Op(Op::Rem, dividend, _)) = *inst
                && !self.theory.takes_remainders()
            {
                let dividend = state.value(&mut self.terms, dividend);
                self.check_steering(dividend, self.control);
            }
            state.step(game, &mut self.terms, inst, indices);
        }
        self.instructions += insts.len().max(self.terms.len() - terms_before) + 1;
    }

    /// Takes a state from the end of its block to the start of another. If a branch cannot be merged, it is left as it
    /// was. Its outputs are those of the recording from `position` on.
    fn leave_block(&mut self, state: &mut State, narrowed: &Narrowed, position: usize, depth: usize) -> Option<()> {
        let game = self.problem.game;
        let (condition, targets) = match game[state.block].exit {
            Exit::Jump(next) => {
                state.block = next;
                return Some(());
            }
            Exit::Branch(condition, targets) => (state.value(&mut self.terms, condition), targets),
            _ => return None,
        };
        let fails = |block: &BlockId| matches!(game[*block].exit, Exit::Fault(_)) && game[*block].insts.is_empty();
        if let Some(flag) = narrowed.range(&self.terms, condition).single() {
            state.block = targets[usize::from(flag == 0)];
        } else if let Some(failing) = targets.iter().position(fails) {
            self.guards.push(condition);
            state.block = targets[1 - failing];
        } else {
            self.check_steering(condition, self.control);
            *state = self.merge_sides(state, narrowed, position, (condition, targets), depth)?;
        }
        Some(())
    }

    /// The state in which the sides of a branch meet, unless they do not or are better kept apart.
    fn merge_sides(
        &mut self,
        state: &State,
        narrowed: &Narrowed,
        position: usize,
        (condition, targets): (Term, [BlockId; 2]),
        depth: usize,
    ) -> Option<State> {
        // Blocks are numbered in order, so the side that is behind catches up, unless it goes round a loop.
        let mut sides = targets.map(|block| {
            let mut side = state.clone();
            side.block = block;
            side
        });
        while sides[0].block != sides[1].block {
            let side = sides.iter_mut().min_by_key(|side| side.block)?;
            let from = side.block;
            if from <= state.block || depth >= MAX_MERGE_DEPTH || self.is_exhausted() {
                return None;
            }
            self.run_block(side, narrowed);
            self.leave_block(side, narrowed, position, depth + 1)?;
            if side.block <= from || self.contradicts_recording(side, position) {
                return None;
            }
        }
        for side in &mut sides {
            side.retain_live(&self.live);
        }
        self.terms.origin = self.terms.origin(condition);
        let [yes, no] = sides;
        yes.merged(&no, |yes, no| {
            let merged = self.terms.select(condition, yes, no);
            self.theory.may_merge(&self.terms, [yes, no], merged).then_some(merged)
        })
    }

    fn contradicts_recording(&self, state: &State, position: usize) -> bool {
        let may_fit = |output: &[Term], choice: &[Interval]| {
            output.iter().zip(choice).all(|(&cell, &allowed)| self.terms.range(cell).meet(allowed).is_some())
        };
        let mut pairs = state.outputs.iter().zip(self.problem.recording.iter().skip(position));
        pairs.any(|(output, sight)| !sight.choices().iter().any(|choice| may_fit(output, choice)))
    }

    fn fork_on_draw(&mut self, path: &Path<T::Knowledge>, draw: &Draw, open: &mut Vec<Path<T::Knowledge>>) {
        let [least, most] = draw.ends.map(|end| path.state.value(&mut self.terms, end));
        let faces = self.terms.range(least).hull(self.terms.range(most));
        let is_listed = draw.chance == Chance::Gap && faces.count() <= self.max_gap_values as i128;
        self.has_drawn = true;
        self.has_forked_wide_gap |= is_listed && faces.count() > FEW_GAP_VALUES as i128;
        let outcomes = if is_listed { faces.values().map(Interval::point).collect() } else { vec![faces] };
        for outcome in outcomes {
            let mut next = path.at(draw.next);
            next.state.set(draw.into, self.terms.unknown(outcome));
            self.instructions += FORK_INSTRUCTIONS;
            open.push(next);
        }
    }

    fn fork_on_branch(
        &mut self,
        path: &Path<T::Knowledge>,
        condition: Term,
        targets: [BlockId; 2],
        open: &mut Vec<Path<T::Knowledge>>,
    ) {
        let place = self.terms.origin(condition);
        self.latest_fork = place;
        self.instructions += FORK_INSTRUCTIONS;
        let mut sides = Vec::new();
        for (block, flag) in targets.into_iter().zip([1, 0]) {
            let mut side = path.at(block);
            let Some(bits) = side.observe_branch(&self.terms, &mut self.theory, condition, flag) else { continue };
            if bits >= RARE_BRANCH_BITS {
                // It goes on past its next output first, which often rules it out. After two in a row it waits at once.
                let waits_from = side.position + usize::from(side.rare_branch.is_none());
                side.rare_branch = Some((waits_from, Unfollowed::RareBranch { place, bits }));
            }
            sides.push((bits, side));
        }
        sides.sort_by(|a, b| a.0.total_cmp(&b.0));
        open.extend(sides.into_iter().map(|(_, side)| side));
    }
}
