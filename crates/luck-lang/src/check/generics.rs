//! Generic functions, by monomorphisation: each is checked anew for the types and lengths that a call settles.

use std::sync::Arc;

use super::{Checker, Expect, Frame, Signature, check_all};
use crate::hir::{Expr, Function, Kind};
use crate::syntax::ast::{self, ExprKind, TypeKind};
use crate::{Span, Type, limits};

/// What one of the names between `<` and `>` stands for.
#[derive(Clone, Debug, PartialEq)]
enum Argument {
    Type(Type),
    Length(usize),
}

/// A generic function, for one choice of its arguments.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    declaration: usize,
    arguments: Vec<Argument>,
    signature: Signature,
}

/// The place of a name among those of a function.
fn place_of(function: &ast::Function, name: &str) -> Option<usize> {
    function.generics.iter().position(|generic| generic.text == name)
}

/// Calls `settle` for each generic name in a written type, with the part of `found` that stands in its place.
fn unify(
    function: &ast::Function,
    written: &ast::Type,
    found: Option<&Type>,
    settle: &mut impl FnMut(usize, Option<Argument>),
) {
    match &written.kind {
        TypeKind::Named(name) if let Some(place) = place_of(function, name) => {
            settle(place, found.cloned().map(Argument::Type));
        }
        TypeKind::Array(element, length) => {
            let array = if let Some(Type::Array(element, length)) = found { Some((&**element, *length)) } else { None };
            if let ExprKind::Name(name) = &length.kind
                && let Some(place) = place_of(function, name)
            {
                settle(place, array.map(|(_, length)| Argument::Length(length)));
            }
            unify(function, element, array.map(|(element, _)| element), settle);
        }
        _ => {}
    }
}

/// Whether a written type has a generic name where a call can settle it.
fn is_generic(function: &ast::Function, written: &ast::Type) -> bool {
    let mut is_generic = false;
    unify(function, written, None, &mut |_, _| is_generic = true);
    is_generic
}

impl Checker<'_> {
    /// Checks that a call can settle each generic name. The declaration itself has no code: only its instances do.
    pub(super) fn generic_declaration(&mut self, written: &ast::Function) -> Option<Function> {
        self.distinct(written.generics.iter().map(|name| (name, ())));
        let mut is_settled = vec![false; written.generics.len()];
        for (_, ty) in &written.params {
            unify(written, ty, None, &mut |place, _| is_settled[place] = true);
        }
        if let Some((name, _)) = written.generics.iter().zip(is_settled).find(|(_, is_settled)| !is_settled) {
            let error = self.error(name.span, format!("no argument says what `{}` is", name.text));
            return self.fail(error.help("use it as a type or as the length of an array, as in `items: [T; N]`"));
        }
        let span = written.name.span;
        let body = Some(Expr::nothing(span));
        Some(Function {
            kind: written.kind,
            span,
            arity: 0,
            locals: Vec::new(),
            returns: Type::Unit,
            bounds: None,
            body,
        })
    }

    pub(super) fn generic_call(&mut self, declaration: usize, written: &[ast::Expr], span: Span) -> Option<Expr> {
        let function = &self.file.functions[declaration];
        if written.len() != function.params.len() {
            return self.fail(self.wrong_count(&function.name.text, function.params.len(), written.len(), span));
        }
        let mut arguments = vec![None; function.generics.len()];
        let values = check_all(written.iter().zip(&function.params), |(value, (_, ty))| {
            if !is_generic(function, ty) {
                return Some(None);
            }
            let hint = self.element_hint(function, ty);
            let value = self.expr(value, hint.as_ref().map_or(Expect::Anything, Expect::Like))?;
            let mut fits = value.ty != Type::Never;
            unify(function, ty, Some(&value.ty), &mut |place, argument| {
                fits &= argument.is_some();
                arguments[place] = arguments[place].take().or(argument);
            });
            if !fits {
                let expected = self.document.at(ty.span);
                return self
                    .fail(self.error(value.span, format!("expected `{}`, found `{}`", expected.text(), value.ty)));
            }
            Some(Some(value))
        })?;
        let instance = self.instance(declaration, arguments.into_iter().collect::<Option<_>>()?, span)?;
        let Signature { params, returns } = self.scope.instances[instance].signature.clone();
        let values = check_all(values.into_iter().zip(written).zip(&params), |((value, written), ty)| match value {
            Some(value) => self.coerce(value, ty, true),
            None => self.expr(written, Expect::Exactly(ty)),
        })?;
        Some(Expr::new(Kind::Call(self.file.functions.len() + instance, values), returns, span))
    }

    /// For an array whose length alone is generic, a type that settles the literals in it.
    fn element_hint(&mut self, function: &ast::Function, written: &ast::Type) -> Option<Type> {
        match &written.kind {
            TypeKind::Array(element, _)
                if matches!(element.kind, TypeKind::Named(_)) && !is_generic(function, element) =>
            {
                let element = self.in_frame(self.model_source, Frame::default(), |checker| checker.ty(element))?;
                Some(Type::Array(Arc::new(element), 1))
            }
            _ => None,
        }
    }

    /// The place of an instance, which is checked if it is new.
    fn instance(&mut self, declaration: usize, arguments: Vec<Argument>, call: Span) -> Option<usize> {
        let instances = &self.scope.instances;
        let known = instances.iter().position(|known| known.declaration == declaration && known.arguments == arguments);
        if known.is_some() {
            return known;
        }
        let place = instances.len();
        let function = &self.file.functions[declaration];
        if self.instantiated.is_none() {
            let error = self.error(call, format!("the model never calls `{}` with such arguments", function.name.text));
            return self.fail(error.help("add a function to the model that does, and call that"));
        }
        if place == limits::INSTANCES {
            return self.fail(self.error(call, format!("generic functions are called in more than {place} ways")));
        }
        let mut frame = Frame::default();
        let mut settled = Vec::new();
        for (name, argument) in function.generics.iter().map(|name| &name.text).zip(&arguments) {
            match argument {
                Argument::Type(ty) => {
                    frame.types.insert(name.clone(), ty.clone());
                    settled.push(format!("{name} is `{ty}`"));
                }
                Argument::Length(length) => {
                    frame.given.insert(name.clone(), Expr::int(*length as u64, call));
                    settled.push(format!("{name} is {length}"));
                }
            }
        }
        let earlier_errors = self.errors.len();
        let checked = self.nested(call, |checker| {
            let head = checker.head(function, frame)?;
            checker.scope.instances.push(Instance { declaration, arguments, signature: Signature::of(&head.0) });
            checker.instantiated.as_mut()?.push(None);
            let body = checker.body(function, head)?;
            checker.instantiated.as_mut()?[place] = Some(body);
            Some(place)
        });
        let note = format!("in the call at {}, {}", self.at(call), settled.join(" and "));
        for error in &mut self.errors[earlier_errors..] {
            error.note.get_or_insert(note.as_str().into());
        }
        checked
    }
}
