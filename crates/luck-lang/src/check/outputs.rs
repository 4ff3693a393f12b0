//! A model's outputs, of which a game shows one.

use std::sync::Arc;

use super::{Checker, Expect, check_all};
use crate::hir::Kind;
use crate::syntax::ast::{self, Name};
use crate::{Diagnostic, Int, Interval, Scalar, Span, Type, limits};

impl Checker<'_> {
    pub(super) fn declare_outputs(&mut self) {
        let outputs = &self.file.outputs;
        self.distinct(outputs.iter().filter_map(|(name, _)| Some((name.as_ref()?, ()))));
        self.outputs = check_all(outputs, |(_, ty)| self.output_type(ty));
    }

    fn output_type(&mut self, written: &ast::Type) -> Option<Type> {
        let ty = self.ty(written)?;
        if matches!(ty, Type::Array(..)) || ty.cells() > limits::FIELDS {
            let error = self.error(written.span, format!("`{ty}` cannot be an output"));
            return self.fail(error.help("an output is an enum, a number, a bool, or a small record of those"));
        }
        Some(ty)
    }

    /// The type of the one that is shown. It is [`Type::Unit`] if the model declares none.
    pub(super) fn output(&self) -> Option<Type> {
        Some(self.outputs.as_ref()?.get(self.shown_output).cloned().unwrap_or(Type::Unit))
    }

    /// `span` is where the name stands, unless a user has chosen it.
    pub(super) fn output_named(&mut self, name: &str, span: Option<Span>) -> Option<usize> {
        let names = self.document.outputs();
        names.iter().position(|&known| known == name).or_else(|| {
            let message = format!("there is no output `{name}`");
            let error = Diagnostic { location: span.map(|span| self.at(span)), ..Diagnostic::new(message) };
            let error = if names.is_empty() { error.note("this model's outputs have no names") } else { error };
            self.fail(self.unknown(error, name, names.iter().copied()))
        })
    }

    pub(super) fn emit(&mut self, name: Option<&Name>, value: &ast::Expr, span: Span) -> Option<Kind> {
        let place = name.map_or(Some(0), |name| self.output_named(&name.text, Some(name.span)))?;
        let Some(ty) = self.outputs.as_ref()?.get(place).cloned() else {
            self.outputs = None;
            let error = self.error(span, "this model declares no output");
            return self.fail(error.help("say what it emits, with a line such as `output u8;`"));
        };
        Some(Kind::Emit(place, Box::new(self.expr(value, Expect::Exactly(&ty))?)))
    }

    /// The worth of each member of the output that is shown, if that is an enum. Those of every enum are checked.
    pub(super) fn worths(&mut self) -> Option<Vec<Int>> {
        let worths = check_all(&self.file.enums, |of| check_all(&of.members, |(_, worth)| self.worth(worth.as_ref())))?;
        let output = self.output()?;
        let shown = self.scope.enums.iter().position(|of| output == Scalar::Enum(Arc::clone(of)).into());
        Some(shown.map(|of| worths[of].clone()).unwrap_or_default())
    }

    fn worth(&mut self, written: Option<&ast::Expr>) -> Option<Int> {
        let ty = Type::exact(Interval::signed(limits::BITS));
        written.map_or(Some(Int::ZERO), |worth| self.constant(worth, Expect::Exactly(&ty))?.number())
    }
}
