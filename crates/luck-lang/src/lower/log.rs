//! A log of draws in place of a generator.

use super::Lowering;
use crate::hir::Function;
use crate::ir::{Array, FaultKind, Operand, Reg};
use crate::{Generator, Interval, Log, Op, Span};

pub(super) struct Stream<'a> {
    generator: &'a Generator,
    draws: Array,
    /// How many have been taken.
    taken: Reg,
    /// Whether `start` is over. That may seed the generator, but from then on its state is unknown.
    pub is_under_way: bool,
}

impl<'a> Lowering<'a> {
    pub(super) fn open_log(&mut self, Log { generator, draws }: &'a Log) -> Stream<'a> {
        let taken = self.code.reg(Interval::new(0, draws.len() as u64));
        self.code.set(taken, Operand::int(0));
        Stream { generator, draws: Array::table(draws.clone()), taken, is_under_way: false }
    }

    /// The next draw, if the log stands in for this function.
    pub(super) fn logged(&mut self, function: &Function, call: Span) -> Option<Operand> {
        let is_own = |stream: &&Stream| std::ptr::eq(&self.model.functions[stream.generator.function], function);
        let (draws, taken) = self.stream.as_ref().filter(is_own).map(|stream| (stream.draws.clone(), stream.taken))?;
        let length = Operand::size(self.code.program.length(&draws));
        let has_more = self.code.op(Op::Lt, taken.into(), length);
        self.ensure(has_more, &FaultKind::OutOfDraws, length, call);
        let draw = self.code.load(&draws, taken.into());
        self.code.add(taken, 1);
        Some(draw)
    }

    /// Fails if a variable is one that the log leaves unknown.
    pub(super) fn touch(&mut self, variable: usize, span: Span) {
        if self.stream.as_ref().is_some_and(|own| own.is_under_way && own.generator.state.contains(&variable)) {
            let kind = FaultKind::OffTheLog(self.model.scope.variables[variable].name.clone());
            self.ensure(Operand::int(0), &kind, Operand::int(0), span);
        }
    }
}
