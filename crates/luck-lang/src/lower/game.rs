//! The game's own loop: first values, `start`, then a gap and an event, again and again.

use super::storage::Part;
use super::{Lowered, Lowering};
use crate::ir::{Array, BlockId, Chance, Exit, Input, Inst, Lap, Operand};
use crate::syntax::ast::FunctionKind;
use crate::{Gap, Int, Interval, Op, Play, Step};

/// In a table of gaps, the number of ticks that stands for `any`.
const ANY: i64 = -1;

fn ends(gap: Gap) -> [Int; 2] {
    match gap {
        Gap::Ticks(least, most) => [least.into(), most.into()],
        Gap::Any => [ANY.into(); 2],
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn game(&mut self, play: &'a Play) -> Lowered {
        let model = self.model;
        for variable in &model.scope.variables {
            let parts = self.allocate(&variable.ty, Some(&variable.name));
            self.globals.push(parts);
        }
        // The seeds are inputs, and the initialisers set all the rest: no bank needs clearing.
        self.code.program[self.code.current].insts.clear();
        for seed in &model.seeds {
            let Part::Cells { array, .. } = &self.globals[seed.variable][0] else {
                unreachable!("a variable has cells")
            };
            self.code.program.inputs.push(Input { cells: array.clone(), range: seed.domain });
        }
        for initialiser in &model.initialisers {
            self.inline(initialiser, Vec::new(), initialiser.span)?;
        }
        if !play.is_alone {
            self.call_first(FunctionKind::Start)?;
        }
        if play.steps.is_empty() { self.judge(play) } else { self.steps(play) }
    }

    /// Emits the verdict on the play's condition, if it has one.
    fn judge(&mut self, play: &'a Play) -> Lowered {
        let Some((function, source)) = play.condition.as_deref() else { return Ok(()) };
        let (holds, [judged, first]) = (self.code.reg(Interval::BOOL), [(); 2].map(|()| self.code.block()));
        self.code.set(holds, Operand::int(0));
        self.code.enter(first);
        let value = self.inline(function, Vec::new(), function.span)?[0].get(&mut self.code, Operand::int(0));
        self.code.set(holds, value);
        self.code.enter(judged);
        let columns = self.model.variables().into_iter().flat_map(|variable| variable.columns);
        let variables = columns.flat_map(|column| column.regs(Interval::ALL)).count();
        let is_deed = |inst: &Inst| {
            matches!(inst, Inst::Emit(_) | Inst::Lap(Lap::Loop(_))) || inst.writes().any(|reg| reg.0 < variables)
        };
        for block in &mut self.code.program.blocks[first.0..] {
            if block.insts.iter().any(is_deed) || matches!(block.exit, Exit::Draw(_)) {
                return Err(source
                    .whole()
                    .error("a condition may only read the state")
                    .note("it cannot change a variable, draw, emit or loop"));
            } else if let Exit::Fault(_) = block.exit {
                block.exit = Exit::Jump(judged);
            }
        }
        let blanks = std::iter::repeat_n(Operand::int(0), self.model.output.cells());
        self.code.push(Inst::Emit([holds.into()].into_iter().chain(blanks).collect()));
        Ok(())
    }

    fn call_first(&mut self, kind: FunctionKind) -> Lowered {
        let Some(index) = self.model.document.first(kind) else { return Ok(()) };
        let function = &self.model.functions[index];
        self.inline(function, Vec::new(), function.span).map(drop)
    }

    /// Lists of steps and gaps become tables, so that the code does not grow with them.
    fn steps(&mut self, play: &'a Play) -> Lowered {
        let opening = play.opening();
        let [step, played] =
            [play.steps.len(), opening.len()].map(|count| self.code.reg(Interval::new(0, count as u64)));
        self.code.set(step, Operand::int(0));
        self.code.set(played, Operand::int(0));
        let [rest, gap, dispatch, next] = [(); 4].map(|()| self.code.block());
        self.code.enter(rest);
        self.judge(play)?;
        self.code.exit(Exit::Rest(gap), gap);
        let row = if play.steps.len() > 1 { step.into() } else { Operand::int(0) };

        let mut ticks = ends(play.gap).map(Operand::Const);
        if !opening.is_empty() {
            ticks = [0, 1].map(|end| {
                let column: Vec<_> = opening.iter().chain([&play.gap]).map(|&gap| ends(gap)[end]).collect();
                self.code.load(&Array::table(column), played.into())
            });
            let more = self.code.op(Op::Add, played.into(), Operand::int(1));
            let more = self.code.op(Op::Min, more, Operand::size(opening.len()));
            self.code.set(played, more);
        }
        let is_event = self.by_step(play, row, |step| (!step.is_action).into());
        self.code.guard(is_event, dispatch);
        self.pass(&[opening, vec![play.gap]].concat(), ticks, dispatch)?;

        let mut functions: Vec<_> = play.steps.iter().map(|step| step.function).collect();
        functions.sort_unstable();
        functions.dedup();
        let chosen = self.by_step(play, row, |step| (step.function as u64).into());
        for function in functions {
            let (is_this, other) = (self.code.op(Op::Eq, chosen, Operand::size(function)), self.code.block());
            self.code.guard(is_this, other);
            self.play_step(play, row, function)?;
            self.code.exit(Exit::Jump(next), other);
        }
        self.code.current = next;
        if play.steps.len() > 1 {
            let following = self.code.op(Op::Add, row, Operand::int(1));
            let following = self.code.op(Op::Rem, following, Operand::size(play.steps.len()));
            self.code.set(step, following);
        }
        self.code.leave(Exit::Jump(rest));
        Ok(())
    }

    fn by_step(&mut self, play: &Play, row: Operand, cell: impl Fn(&Step) -> Int) -> Operand {
        self.code.load(&Array::table(play.steps.iter().map(cell).collect::<Vec<_>>()), row)
    }

    /// Lets one of `gaps` pass, the one between `least` and `most` ticks, and goes on in `then`.
    fn pass(&mut self, gaps: &[Gap], [least, most]: [Operand; 2], then: BlockId) -> Lowered {
        if gaps.contains(&Gap::Any) {
            let [wait, tick, counted] = [(); 3].map(|()| self.code.block());
            let is_any = self.code.op(Op::Eq, least, Operand::int(ANY));
            self.code.branch(is_any, [wait, counted]);
            self.code.exit(Exit::Wait { tick, next: then }, tick);
            self.call_first(FunctionKind::Tick)?;
            self.code.exit(Exit::Jump(wait), counted);
        }
        if gaps.iter().any(|gap| matches!(gap, Gap::Ticks(_, 1..))) {
            let (left, head) = (self.code.reg(Interval::new(ANY, crate::limits::GAP)), self.code.block());
            self.code.set(left, least);
            if gaps.iter().any(|gap| *gap != Gap::Any && !gap.is_known()) {
                let is_range = self.code.op(Op::Lt, least, most);
                self.code.guard(is_range, head);
                let drawn = self.code.draw([least, most], Chance::Gap);
                self.code.set(left, drawn);
            }
            self.code.enter(head);
            let more = self.code.op(Op::Lt, Operand::int(0), left.into());
            self.code.guard(more, then);
            self.code.push(Inst::Lap(Lap::Chore));
            self.call_first(FunctionKind::Tick)?;
            self.code.add(left, -1);
            self.code.exit(Exit::Jump(head), then);
        } else {
            self.code.enter(then);
        }
        Ok(())
    }

    /// Plays the step in `row`, which is known to be one of `function`.
    fn play_step(&mut self, play: &Play, row: Operand, function: usize) -> Lowered {
        let own = || play.steps.iter().filter(|step| step.function == function);
        let earlier = play.steps.iter().scan(0u64, |count, step| {
            Some(std::mem::replace(count, *count + u64::from(step.function == function)).into())
        });
        let turn = self.code.load(&Array::table(earlier.collect::<Vec<Int>>()), row);
        let function = &self.model.functions[function];
        let arguments = (0..function.arity).map(|index| {
            let values: Vec<_> = own().filter_map(|step| step.arguments[index].columns()).collect();
            let column = |column: usize| {
                let cells = values.iter().flat_map(|columns| columns[column].iter().copied()).collect();
                self.table(&cells).element(&mut self.code, turn, values.len())
            };
            (0..values[0].len()).map(column).collect()
        });
        let arguments = arguments.collect();
        self.code.push(Inst::Lap(Lap::Event(function.span)));
        self.inline(function, arguments, function.span).map(drop)
    }
}
