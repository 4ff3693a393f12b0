//! What a model says of the machine that the game runs on, and of what is not known about it.

use super::{Checker, Expect, Frame, check_all};
use crate::hir::Expr;
use crate::syntax::ast::{self, GlobalKind};
use crate::{Int, Interval, Param, Placement, RomTable, Type, Unmet, limits};

impl Checker<'_> {
    /// The ticks in a second.
    pub(super) fn rate(&mut self, written: &ast::Expr) -> Option<f64> {
        let value = self.constant(written, Expect::Anything)?;
        let rate = match value.ty.float() {
            Some(float) => float.decode(value.number()?.as_u64()),
            None => self.require_integer(value)?.number()?.as_f64(),
        };
        if !(1e-6..=1e12).contains(&rate) {
            return self.fail(self.error(written.span, "a rate is the ticks in a second, from 1e-6 to 1e12"));
        }
        Some(rate)
    }

    pub(super) fn placement(&mut self, written: &ast::Placement, ty: &Type) -> Option<Placement> {
        let mut bytes = |written: &ast::Expr| {
            Some(self.constant(written, Expect::Exactly(&Type::exact(Interval::unsigned(32))))?.number()?.as_u64())
        };
        let address = bytes(&written.address)?;
        let stride = check_all(&written.stride, bytes)?.pop();
        if let Some((stride, ast::Expr { span, .. })) = stride.zip(written.stride.as_ref()) {
            let Type::Array(element, _) = ty else {
                return self.fail(self.error(*span, format!("`every` is for an array, and this is a `{ty}`")));
            };
            if stride < element.bytes() {
                let message = format!("the elements would overlap: each takes {} bytes", element.bytes());
                return self.fail(self.error(*span, message));
            }
        }
        Some(Placement { address, stride, is_big: written.is_big })
    }

    pub(super) fn roms(&mut self, params: &[Param]) -> Option<Vec<RomTable>> {
        let file = self.file;
        let mut budget = limits::CONDITIONS;
        self.distinct(file.roms.iter().map(|rom| (&rom.param, ())));
        check_all(&file.roms, |rom| {
            let Some(param) = params.iter().position(|param| param.name == rom.param.text) else {
                let error = self.error(rom.param.span, format!("there is no param `{}`", rom.param.text));
                return self.fail(self.unknown(error, &rom.param.text, params.iter().map(|param| &*param.name)));
            };
            let placement = self.placement(&rom.placement, &params[param].ty)?;
            let unmet = check_all(&rom.conditions, |condition| self.unmet(condition, &mut budget))?;
            Some(RomTable { param, placement, unmet: unmet.into_iter().flatten().next() })
        })
    }

    /// The first case in which a condition does not hold. Each case takes the length of its text from the budget.
    fn unmet(&mut self, written: &ast::Condition, budget: &mut usize) -> Option<Option<Unmet>> {
        let span = written.holds.span;
        let mut unmet = None;
        let cases =
            check_all(&written.each, |(_, range)| self.constant_range(range))?.pop().unwrap_or(Interval::point(0));
        let work = cases.count() * Int::from((span.end - span.start) as u64);
        if work > Int::from(*budget as u64) {
            return self.fail(self.error(span, format!("this is too much to check {} times", cases.count())));
        }
        *budget -= work.as_usize();
        for value in (0..cases.count().as_u64()).map(|step| cases.lo + Int::from(step)) {
            let case = written.each.as_ref().map(|(name, _)| (name.text.clone(), value));
            let given = case.iter().map(|(name, _)| (name.clone(), Expr::int(value, span))).collect();
            let holds = self.in_frame(self.model_source, Frame { given, ..Frame::default() }, |checker| {
                checker.constant(&written.holds, Expect::Exactly(&Type::BOOL))?.number()
            })?;
            if holds == 0 && unmet.is_none() {
                unmet = Some(Unmet { location: self.source.at(span), case });
            }
        }
        Some(unmet)
    }

    pub(super) fn check_assumptions(&mut self) {
        let file = self.file;
        let params = file.globals.iter().filter(|global| global.kind == GlobalKind::Param).map(|param| &param.name);
        let functions = file.functions.iter().map(|function| &function.name);
        let known: Vec<_> = params.chain(functions).map(|name| &*name.text).collect();
        for name in file.assumptions.iter().flat_map(|assumption| &assumption.about) {
            if !known.contains(&&*name.text) {
                let error =
                    self.error(name.span, format!("there is no param, function, event or action `{}`", name.text));
                self.report(self.unknown(error, &name.text, known.iter().copied()));
            }
        }
    }
}
