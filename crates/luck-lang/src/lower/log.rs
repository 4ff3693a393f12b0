//! A log of draws in place of a generator.

use super::Lowering;
use crate::hir::Function;
use crate::ir::{Array, FaultKind, Operand, Reg};
use crate::{DrawLog, Generator, Interval, Op, Span};

/// How far a game has read its log.
pub(super) struct LogCursor<'a> {
    generator: &'a Generator,
    draws: Array,
    /// How many have been taken.
    taken: Reg,
    /// Whether `start` is over. That may seed the generator, but from then on its state is unknown.
    pub is_under_way: bool,
}

impl<'a> Lowering<'a> {
    pub(super) fn open_log(&mut self, DrawLog { generator, draws }: &'a DrawLog) -> LogCursor<'a> {
        let taken = self.code.reg(Interval::new(0, draws.len() as u64));
        self.code.set(taken, Operand::int(0));
        LogCursor { generator, draws: Array::table(draws.clone()), taken, is_under_way: false }
    }

    /// The next draw, if the log stands in for this function.
    pub(super) fn logged(&mut self, function: &Function, call: Span) -> Option<Operand> {
        let is_logged = |cursor: &&LogCursor| std::ptr::eq(&self.model.functions[cursor.generator.function], function);
        let (draws, taken) = self.log.as_ref().filter(is_logged).map(|cursor| (cursor.draws.clone(), cursor.taken))?;
        let length = Operand::size(self.code.program.length(&draws));
        let has_more = self.code.op(Op::Lt, taken.into(), length);
        self.ensure(has_more, &FaultKind::OutOfDraws, length, call);
        let draw = self.code.load(&draws, taken.into());
        self.code.add(taken, 1);
        Some(draw)
    }

    /// Fails if a variable is one that the log leaves unknown.
    pub(super) fn require_known(&mut self, variable: usize, span: Span) {
        if self.log.as_ref().is_some_and(|cursor| cursor.is_under_way && cursor.generator.state.contains(&variable)) {
            let kind = FaultKind::OffTheLog(self.model.scope.variables[variable].name.clone());
            self.ensure(Operand::int(0), &kind, Operand::int(0), span);
        }
    }
}
