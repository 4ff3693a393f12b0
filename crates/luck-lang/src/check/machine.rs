//! What a model says of the machine that the game runs on, and of what is not known about it.

use super::{Checker, Want, every};
use crate::syntax::ast::{self, FunctionKind, GlobalKind};
use crate::{Interval, Param, Placement, RomTable, Type};

impl Checker<'_> {
    /// The ticks in a second.
    pub(super) fn rate(&mut self, written: &ast::Expr) -> Option<f64> {
        let value = self.constant(written, Want::Anything)?;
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
            Some(self.constant(written, Want::Exactly(&Type::exact(Interval::unsigned(32))))?.number()?.as_u64())
        };
        let (address, stride) = (bytes(&written.address)?, every(&written.stride, bytes)?.pop());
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
        self.distinct(file.roms.iter().map(|rom| (&rom.param, ())));
        every(&file.roms, |rom| {
            let Some(param) = params.iter().position(|param| param.name == rom.param.text) else {
                let error = self.error(rom.param.span, format!("there is no param `{}`", rom.param.text));
                return self.fail(self.unknown(error, &rom.param.text, params.iter().map(|param| &*param.name)));
            };
            let placement = self.placement(&rom.placement, &params[param].ty)?;
            let holds = every(&rom.condition, |holds| self.constant(holds, Want::Exactly(&Type::BOOL))?.number())?;
            let unmet = rom.condition.as_ref().filter(|_| holds == [0]).map(|holds| self.source.at(holds.span));
            Some(RomTable { param, placement, unmet })
        })
    }

    pub(super) fn check_assumptions(&mut self) {
        let file = self.file;
        let params = file.globals.iter().filter(|global| global.kind == GlobalKind::Param).map(|param| &param.name);
        let generators = file.functions.iter().filter(|function| function.kind == FunctionKind::Random);
        let known: Vec<_> = params.chain(generators.map(|function| &function.name)).map(|name| &*name.text).collect();
        for name in file.assumptions.iter().flat_map(|assumption| &assumption.about) {
            if !known.contains(&&*name.text) {
                let error = self.error(name.span, format!("there is no param or `random fn` `{}`", name.text));
                self.report(self.unknown(error, &name.text, known.iter().copied()));
            }
        }
    }
}
