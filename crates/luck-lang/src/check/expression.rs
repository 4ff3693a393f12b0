//! Names, calls, arrays, records and `if`.

use std::iter;
use std::sync::Arc;

use super::convert::describe;
use super::{Checker, Expect, TypeName, check_all};
use crate::hir::{Columns, Expr, Kind};
use crate::modules::PRELUDE_PREFIX;
use crate::syntax::ast::{self, ExprKind, FunctionKind, GlobalKind, Name};
use crate::{Float, Int, Record, Scalar, Span, Type, did_you_mean};

impl Checker<'_> {
    pub(super) fn expr(&mut self, written: &ast::Expr, expected: Expect) -> Option<Expr> {
        let value = self.nested(written.span, |checker| checker.unconverted(written, expected))?;
        match expected {
            Expect::Exactly(ty) => {
                let must_fit = self.frame.kind.is_none() || self.is_written_constant(written);
                self.coerce(value, ty, must_fit)
            }
            Expect::Anything | Expect::Like(_) if value.ty == Type::Unit => {
                self.fail(self.error(value.span, "this gives no value"))
            }
            _ => Some(value),
        }
    }

    /// Whether this is a literal or the name of a `const`, which nobody writes in order to wrap it.
    fn is_written_constant(&self, written: &ast::Expr) -> bool {
        match &written.kind {
            ExprKind::Name(name) => {
                let global = self.scope.value_names.get(&*self.qualified(name, written.span));
                global.is_some_and(|&at| self.file.globals[at].kind == GlobalKind::Const)
            }
            other => matches!(other, ExprKind::Int(_)),
        }
    }

    fn unconverted(&mut self, written: &ast::Expr, expected: Expect) -> Option<Expr> {
        let span = written.span;
        match &written.kind {
            ExprKind::Int(value) if self.frame.promotes_integers && expected.ty().and_then(Type::float).is_some() => {
                self.float_literal(&value.to_string(), expected, span)
            }
            ExprKind::Int(value) => Some(Expr::int(*value, span)),
            ExprKind::Bool(value) => Some(Expr::bool(*value, span)),
            ExprKind::Float(digits) => self.float_literal(digits, expected, span),
            ExprKind::Name(name) => self.name(name, expected, span),
            ExprKind::Negate(operand) => self.negate(operand, expected, span),
            ExprKind::Not(operand) => self.not(operand, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, [left, right], expected, span),
            ExprKind::InArray(item, array) => self.in_array(item, array, span),
            ExprKind::InRange(item, range) => self.in_range(item, range, span),
            ExprKind::Call(name, arguments) => self.call(name, arguments, expected, span),
            ExprKind::Index(array, index) => self.index(array, index, span),
            ExprKind::Field(record, name) => self.field(record, name, span),
            ExprKind::Array(elements) => self.array(elements, expected, span),
            ExprKind::Repeat(element, length) => self.repeat(element, length, expected, span),
            ExprKind::Record(None, fields) => self.record(fields, expected, span),
            ExprKind::Record(Some(name), fields) => {
                let ty = self.named_type(&name.text, name.span)?;
                let value = self.record(fields, Expect::Exactly(&ty), span)?;
                self.coerce(value, &ty, false)
            }
            ExprKind::If(arms, otherwise) => self.conditional(arms, otherwise.as_ref(), expected.as_hint(), span),
        }
    }

    fn float_literal(&mut self, digits: &str, expected: Expect, span: Span) -> Option<Expr> {
        let float = expected.ty().and_then(Type::float).unwrap_or(Float::F64);
        let value = if float == Float::F32 { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
        match value.ok().filter(|value| value.is_finite()) {
            Some(value) => Some(Expr::new(Kind::Number(float.encode(value).into()), Scalar::Float(float).into(), span)),
            None => self.fail(self.error(span, format!("this number does not fit `f{}`", float.bits()))),
        }
    }

    fn name(&mut self, name: &str, expected: Expect, span: Span) -> Option<Expr> {
        if let Some(binding) = self.binding(name) {
            let local = binding?;
            return Some(Expr::new(Kind::Local(local), self.frame.locals[local].ty.clone(), span));
        }
        if let Some(value) = self.frame.given.get(name) {
            return Some(Expr { span, ..value.clone() });
        }
        let qualified = self.qualified(name, span);
        let members = self.scope.members.get(&*qualified).cloned().unwrap_or_default();
        let is_wanted = |of: usize| match expected.ty() {
            Some(Type::Scalar(Scalar::Enum(wanted))) => Arc::ptr_eq(wanted, &self.scope.enums[of]),
            _ => false,
        };
        let wanted = members.iter().copied().find(|&(of, _)| is_wanted(of));
        if let Some(&index) = self.scope.value_names.get(&*qualified) {
            let global = self.global(index, span)?;
            if wanted.is_none() || expected.ty() == Some(&global.ty) {
                return Some(global);
            }
        }
        match (wanted, members.as_slice()) {
            (Some(member), _) | (None, &[member]) => Some(self.member(member, span)),
            (None, [(of, _), ..]) => {
                let error = self.error(span, format!("`{name}` is a member of more than one enum"));
                self.fail(error.help(format!("say which, as in `{}.{name}`", self.scope.enums[*of].name)))
            }
            (None, []) if name.starts_with(|first: char| first.is_ascii_digit()) => {
                self.fail(crate::syntax::not_a_number(self.at(span)))
            }
            (None, []) => {
                let locals = self.frame.bindings.iter().filter(|(_, stack)| !stack.is_empty()).map(|(name, _)| name);
                let known = locals.chain(self.scope.value_names.keys()).chain(self.scope.members.keys());
                let call = self
                    .scope
                    .function_names
                    .contains_key(&*qualified)
                    .then(|| format!("to call it, write `{name}()`"));
                let hex = Int::from_str_radix(name, 16).ok().map(|_| format!("hexadecimal is written `0x{name}`"));
                let error = self.error(span, format!("there is no `{name}` here")).or_help(call);
                let error = error.or_help(did_you_mean(name, known.map(String::as_str)));
                self.fail(error.or_help(hex.filter(|_| name.len() > 1)))
            }
        }
    }

    fn member(&self, (of, number): (usize, usize), span: Span) -> Expr {
        Expr::new(Kind::Number((number as u64).into()), Scalar::Enum(Arc::clone(&self.scope.enums[of])).into(), span)
    }

    fn call(&mut self, name: &Name, arguments: &[ast::Expr], expected: Expect, span: Span) -> Option<Expr> {
        let functions = &self.scope.function_names;
        let of_prelude = || functions.get(&format!("{PRELUDE_PREFIX}{}", name.text));
        let Some(&function) = functions.get(&*self.qualified(&name.text, name.span)).or_else(of_prelude) else {
            return self.built_in(name, arguments, expected, span);
        };
        if self.frame.kind.is_none() {
            let error = self.error(span, "this has to be a constant, so it cannot call a function");
            return self.fail(error.help("a `state` may be computed by one"));
        }
        if self.file.functions[function].kind == FunctionKind::Start {
            return self.fail(self.error(span, "`start` runs once, by itself, and cannot be called"));
        }
        if !self.file.functions[function].generics.is_empty() {
            return self.generic_call(function, arguments, span);
        }
        let (arguments, returns) = self.arguments(function, arguments, span)?;
        if self.file.functions[function].name.text.strip_prefix(PRELUDE_PREFIX) == Some("chance")
            && let Some(chance) = arguments[0].number().map(|bits| Float::F64.decode(bits.as_u64()))
            && !(0.0..=1.0).contains(&chance)
        {
            let error = self.error(arguments[0].span, format!("a chance is from 0.0 to 1.0, and this is {chance:?}"));
            return self.fail(error.help("30% is written `0.3`"));
        }
        Some(Expr::new(Kind::Call(function, arguments), returns, span))
    }

    /// The arguments of a call to one of the model's functions, and the type that it returns.
    pub(super) fn arguments(
        &mut self,
        function: usize,
        written: &[ast::Expr],
        span: Span,
    ) -> Option<(Vec<Expr>, Type)> {
        let declared = &self.file.functions[function];
        if !declared.generics.is_empty() {
            return self
                .fail(self.error(span, format!("`{}` is generic, so only a model can call it", declared.name.text)));
        }
        let signature = self.scope.signatures[function].clone()?;
        if written.len() != signature.params.len() {
            let params = declared.params.iter().zip(&signature.params);
            let params: Vec<_> = params.map(|((name, _), ty)| format!("{}: {ty}", name.text)).collect();
            let error = self.wrong_count(&declared.name.text, params.len(), written.len(), span);
            return self.fail(error.note(format!("it is `{}({})`", declared.name.text, params.join(", "))));
        }
        let arguments =
            check_all(written.iter().zip(&signature.params), |(value, ty)| self.expr(value, Expect::Exactly(ty)));
        Some((arguments?, signature.returns))
    }

    fn index(&mut self, array: &ast::Expr, index: &ast::Expr, span: Span) -> Option<Expr> {
        let array = self.expr(array, Expect::Anything);
        let index = self.expr(index, Expect::Anything);
        let array = array?;
        let index = self.require_integer(index?)?;
        let Type::Array(element, length) = array.ty.clone() else {
            return self.fail(self.error(array.span, format!("expected an array, found {}", describe(&array.ty))));
        };
        let element = Type::clone(&element);
        if let (Some(columns), Some(at)) = (array.columns(), index.number())
            && (0..length).contains(&usize::try_from(at).unwrap_or(length))
        {
            self.charge_cells(&element, span)?;
            let part =
                |cells: &Arc<[Int]>| cells[cells.len() / length * at.as_usize()..][..cells.len() / length].into();
            return Some(Expr::constant(columns.iter().map(part).collect(), element, span));
        }
        Some(Expr::new(Kind::Index(Box::new([array, index])), element, span))
    }

    fn field(&mut self, record: &ast::Expr, name: &Name, span: Span) -> Option<Expr> {
        if let ExprKind::Name(prefix) = &record.kind
            && let Some(&TypeName::Enum(of)) = self.scope.type_names.get(&*self.qualified(prefix, record.span))
            && self.binding(prefix).is_none()
        {
            let members = &self.scope.enums[of].members;
            let Some(number) = members.iter().position(|member| *member == name.text) else {
                let error = self.error(name.span, format!("`{prefix}` has no member `{}`", name.text));
                return self.fail(self.unknown(error, &name.text, members.iter().map(String::as_str)));
            };
            return Some(self.member((of, number), span));
        }
        let value = self.expr(record, Expect::Anything)?;
        let Type::Record(record) = value.ty.clone() else {
            return self.fail(self.error(value.span, format!("expected a record, found {}", describe(&value.ty))));
        };
        let index = self.find_field(&record, name)?;
        let ty = record.fields[index].1.clone();
        Some(match value.columns() {
            Some(columns) => Expr::constant(columns[record.columns_of(index)].to_vec(), ty, span),
            None => Expr::new(Kind::Field(Box::new(value), index), ty, span),
        })
    }

    fn find_field(&mut self, record: &Record, name: &Name) -> Option<usize> {
        record.find(&name.text).or_else(|| {
            let error = self.error(name.span, format!("there is no field `{}`", name.text));
            self.fail(self.unknown(error, &name.text, record.fields.iter().map(|(field, _)| field.as_str())))
        })
    }

    fn array(&mut self, written: &[ast::Expr], expected: Expect, span: Span) -> Option<Expr> {
        if written.is_empty() {
            return self.fail(self.error(span, "an array needs at least one element"));
        }
        if let Expect::Exactly(Type::Array(_, length)) = expected
            && *length != written.len()
        {
            return self.fail(self.error(span, format!("expected {length} elements, found {}", written.len())));
        }
        let elements = check_all(written, |element| self.expr(element, element_of(expected)))?;
        let (elements, element) = self.unify(elements)?;
        let ty = self.within_limits(Type::Array(Arc::new(element), written.len()), span)?;
        match elements.iter().map(Expr::columns).collect::<Option<Vec<_>>>() {
            Some(parts) => self.table(parts.iter(), ty, span),
            None => Some(Expr::new(Kind::Array(elements), ty, span)),
        }
    }

    fn repeat(&mut self, element: &ast::Expr, length: &ast::Expr, expected: Expect, span: Span) -> Option<Expr> {
        let element = self.expr(element, element_of(expected));
        let length = self.length(length);
        let element = element?;
        let length = length?;
        let ty = self.within_limits(Type::Array(Arc::new(element.ty.clone()), length), span)?;
        match element.columns() {
            Some(part) => self.table(iter::repeat_n(&part, length), ty, span),
            None => Some(Expr::new(Kind::Repeat(Box::new(element)), ty, span)),
        }
    }

    /// The constant array with these elements.
    fn table<'c>(&mut self, parts: impl Iterator<Item = &'c Columns> + Clone, ty: Type, span: Span) -> Option<Expr> {
        self.charge_cells(&ty, span)?;
        let column = |index: usize| parts.clone().flat_map(|part| part[index].iter().copied()).collect();
        Some(Expr::constant((0..ty.columns().len()).map(column).collect(), ty, span))
    }

    fn record(&mut self, written: &[(Name, ast::Expr)], expected: Expect, span: Span) -> Option<Expr> {
        self.distinct(written.iter().map(|(name, _)| (name, ())));
        let wanted = match expected.ty() {
            Some(Type::Record(record)) => Some(record),
            _ => None,
        };
        let values = check_all(written, |(name, value)| match wanted {
            Some(record) => {
                let index = self.find_field(record, name)?;
                self.expr(value, expected.part(Some(&record.fields[index].1)))
            }
            None => self.expr(value, Expect::Anything),
        })?;
        let fields = written.iter().zip(&values).map(|((name, _), value)| (name.text.clone(), value.ty.clone()));
        let record = Record { name: None, fields: fields.collect() };
        if let Some((name, _)) =
            wanted.and_then(|wanted| wanted.fields.iter().find(|(name, _)| record.find(name).is_none()))
        {
            return self.fail(self.error(span, format!("the field `{name}` is missing")));
        }
        if let Some(never) = values.iter().find(|value| value.ty == Type::Never) {
            return self.fail(self.error(never.span, "this gives no value"));
        }
        let ty = self.within_limits(Type::Record(Arc::new(record)), span)?;
        Some(match values.iter().map(Expr::columns).collect::<Option<Vec<_>>>() {
            Some(parts) => Expr::constant(parts.concat(), ty, span),
            None => Expr::new(Kind::Record(values), ty, span),
        })
    }

    fn conditional(
        &mut self,
        arms: &[(ast::Expr, ast::Block)],
        otherwise: Option<&ast::Block>,
        expected: Expect,
        span: Span,
    ) -> Option<Expr> {
        let expected = if otherwise.is_some() { expected } else { Expect::Nothing };
        let conditions = check_all(arms, |(condition, _)| self.expr(condition, Expect::Exactly(&Type::BOOL)));
        let mut bodies =
            check_all(arms.iter().map(|(_, body)| body).chain(otherwise), |body| self.block(body, expected))?;
        bodies.resize(arms.len() + 1, Expr::nothing(span));
        let conditions = conditions?;
        let (mut bodies, ty) = self.unify(bodies)?;
        let taken = conditions.iter().position(|condition| condition.number() != Some(Int::ZERO));
        let is_certain = taken.is_none_or(|arm| conditions[arm].number().is_some());
        if is_certain && bodies[taken.unwrap_or(arms.len())].columns().is_some() {
            return Some(Expr { span, ..bodies.swap_remove(taken.unwrap_or(arms.len())) });
        }
        let otherwise = Box::new(bodies.pop()?);
        Some(Expr::new(Kind::If(conditions.into_iter().zip(bodies).map(Into::into).collect(), otherwise), ty, span))
    }
}

fn element_of(expected: Expect) -> Expect {
    expected.part(match expected.ty() {
        Some(Type::Array(element, _)) => Some(element),
        _ => None,
    })
}
