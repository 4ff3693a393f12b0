//! Conversions, and the functions that every model has.

use super::convert::describe;
use super::operators::float_hint;
use super::{Checker, Expect, types};
use crate::hir::{Expr, Kind};
use crate::modules::PRELUDE_FUNCTIONS;
use crate::syntax::ast::{self, Binary, Name};
use crate::{Diagnostic, Float, FloatOp, Int, Interval, Op, Scalar, Span, Type, did_you_mean};

/// The first four take two arguments, and the others one.
const FUNCTIONS: [&str; 15] = [
    "min",
    "max",
    "rotl",
    "rotr",
    "abs",
    "len",
    "popcount",
    "bit_length",
    "floor",
    "ceil",
    "round",
    "sqrt",
    "to_bits",
    "f32_from_bits",
    "f64_from_bits",
];

impl Checker<'_> {
    pub(super) fn built_in(
        &mut self,
        name: &Name,
        arguments: &[ast::Expr],
        expected: Expect,
        span: Span,
    ) -> Option<Expr> {
        let text = name.text.as_str();
        let is_type = self.scope.type_names.contains_key(&*self.qualified(text, name.span))
            || self.frame.types.contains_key(text)
            || types::built_in(text).is_some();
        if !is_type && !FUNCTIONS.contains(&text) {
            return self.fail(self.no_function(name));
        }
        let takes_two = !is_type && FUNCTIONS[..4].contains(&text);
        match arguments {
            [value] if is_type => {
                let ty = self.named_type(text, name.span)?;
                self.conversion(value, &ty, span)
            }
            [value] if !takes_two => {
                let value = self.expr(value, float_hint(expected))?;
                self.unary_built_in(text, value, span)
            }
            [a, b] if takes_two => {
                let both = self.pair([a, b], float_hint(expected))?;
                if text.starts_with("rot") { self.rotate(text, both, span) } else { self.min_or_max(text, both, span) }
            }
            _ => self.fail(self.wrong_count(text, 1 + usize::from(takes_two), arguments.len(), span)),
        }
    }

    fn no_function(&self, name: &Name) -> Diagnostic {
        let text = name.text.as_str();
        let error = self.error(name.span, format!("there is no function `{text}`"));
        if self.scope.action_names.contains_key(text) {
            return error.note("an action is the player's choice, and cannot be called");
        }
        if self.file.unused.iter().any(|unused| unused == text) || PRELUDE_FUNCTIONS.contains(&text) {
            let error = self.error(name.span, format!("the model never calls `{text}`, so that was left out of it"));
            return error.help("add a function to the model that calls it, and call that");
        }
        let functions = self.scope.function_names.keys().chain(&self.file.unused).map(String::as_str);
        let Some((alias, bare)) = text.rsplit_once('.') else {
            let declared = functions.chain(self.scope.type_names.keys().map(String::as_str));
            return error.or_help(did_you_mean(text, declared.chain(FUNCTIONS).chain(PRELUDE_FUNCTIONS)));
        };
        let prefix = format!("{}.", self.qualified(alias, name.span));
        let mut own = Vec::from_iter(
            functions.filter_map(|function| function.strip_prefix(&prefix)).filter(|own| !own.contains('.')),
        );
        own.sort_unstable();
        let in_full = Vec::from_iter(own.iter().map(|own| format!("{alias}.{own}")));
        let nearest =
            did_you_mean(bare, own.iter().copied()).and(did_you_mean(text, in_full.iter().map(String::as_str)));
        error.note(format!("`{alias}` has {}", own.join(", "))).or_help(nearest)
    }

    pub(super) fn wrong_count(&self, name: &str, wanted: usize, given: usize, span: Span) -> Diagnostic {
        let plural = if wanted == 1 { "" } else { "s" };
        self.error(span, format!("`{name}` takes {wanted} argument{plural}, not {given}"))
    }

    fn conversion(&mut self, written: &ast::Expr, to: &Type, span: Span) -> Option<Expr> {
        let value = self.expr(written, Expect::Like(to))?;
        let unary = |op, float, value, ty: &Type| Expr::unary(Op::Float(op, float), value, ty.clone(), span);
        let converted = match (value.ty.scalar().cloned(), to.scalar()) {
            _ if value.ty == *to => value,
            (Some(Scalar::Float(_)), Some(&Scalar::Float(float))) => unary(FloatOp::Resize, float, value, to),
            (Some(_), Some(&Scalar::Float(float))) => unary(FloatOp::FromInt, float, value, to),
            (Some(Scalar::Float(float)), Some(Scalar::Sized { .. })) => {
                unary(FloatOp::ToInt, float, value, &Type::exact(Interval::ALL))
            }
            (Some(Scalar::Float(_)), Some(Scalar::Enum(_))) => self.require_integer(value)?,
            (Some(_), Some(Scalar::Sized { .. } | Scalar::Enum(_))) => value,
            _ => return self.coerce(value, to, false),
        };
        self.cast(Expr { span, ..converted }, to)
    }

    fn unary_built_in(&mut self, name: &str, value: Expr, span: Span) -> Option<Expr> {
        let ty = value.ty.clone();
        let wanted = match (name, &ty, ty.float()) {
            ("len", Type::Array(_, length), _) => return Some(Expr::int(*length as u64, span)),
            ("len", ..) => "an array",
            ("abs", _, Some(float)) => {
                return Some(Expr::operation(Op::And, value, Expr::int(float.magnitude_mask(), span), ty, span));
            }
            ("floor", _, Some(float)) => return Some(Expr::unary(Op::Float(FloatOp::Floor, float), value, ty, span)),
            ("ceil", _, Some(float)) => return Some(ceil(value, float)),
            ("round", _, Some(float)) => {
                return self.with_values([value], span, |_, [value]| Some(round(value, float)));
            }
            ("sqrt", _, Some(float)) => return Some(Expr::unary(Op::Float(FloatOp::Sqrt, float), value, ty, span)),
            ("to_bits", _, Some(float)) => {
                return self.cast(value, &Scalar::Sized { bits: float.bits(), signed: false }.into());
            }
            ("floor" | "ceil" | "round" | "sqrt" | "to_bits", ..) => "a float",
            _ if ty.integer().is_none() => "an integer",
            ("abs", ..) => {
                return self.with_values([value], span, |_, [value]| {
                    let negated = Expr::arithmetic(Op::Sub, Expr::int(0, span), value.clone(), span);
                    let range = Interval::new(0, value.range().hull(negated.range()).hi);
                    Some(Expr::operation(Op::Max, value, negated, Type::exact(range), span))
                });
            }
            ("popcount" | "bit_length", ..) if value.range().is_signed() => "an integer that cannot be negative",
            ("popcount", ..) => return Some(Expr::arithmetic(Op::Popcount, value, Expr::int(0, span), span)),
            ("bit_length", ..) => return self.bit_length(value, 1, span),
            ("f32_from_bits", ..) => return self.cast(value, &Scalar::Float(Float::F32).into()),
            _ => return self.cast(value, &Scalar::Float(Float::F64).into()),
        };
        self.fail(self.error(value.span, format!("`{name}` takes {wanted}, and this is {}", describe(&ty))))
    }

    /// Copies the highest set bit into all below it, `by` places at a time and then twice as many, and counts them.
    fn bit_length(&mut self, value: Expr, by: u32, span: Span) -> Option<Expr> {
        if by >= value.range().width() {
            return Some(Expr::arithmetic(Op::Popcount, value, Expr::int(0, span), span));
        }
        self.with_values([value], span, |checker, [value]| {
            let lowered = Expr::arithmetic(Op::Shr, value.clone(), Expr::int(by, span), span);
            checker.bit_length(Expr::arithmetic(Op::Or, value, lowered, span), 2 * by, span)
        })
    }

    /// `min` or `max`. Of two floats it is the first, unless the second is beyond it.
    fn min_or_max(&mut self, name: &str, [a, b]: [Expr; 2], span: Span) -> Option<Expr> {
        if a.ty.float().is_none() {
            let a = self.require_integer(a)?;
            let b = self.require_integer(b)?;
            return Some(Expr::arithmetic(if name == "min" { Op::Min } else { Op::Max }, a, b, span));
        }
        self.with_values([a, b], span, |checker, [a, b]| {
            let beyond =
                checker.combine(if name == "min" { Binary::Lt } else { Binary::Gt }, b.clone(), a.clone(), span)?;
            Some(match beyond.number() {
                Some(flag) if flag == 1 => b,
                Some(_) => a,
                None => Expr::new(Kind::If(vec![[beyond, b]], Box::new(a.clone())), a.ty, span),
            })
        })
    }

    fn rotate(&mut self, name: &str, [value, count]: [Expr; 2], span: Span) -> Option<Expr> {
        let Type::Scalar(Scalar::Sized { bits, signed: false }) = value.ty else {
            let error = self.error(value.span, format!("`{name}` needs to know how wide this is"));
            return self.fail(error.help(format!("give it an unsigned type, as in `{name}(u32(x), 7)`")));
        };
        let ty = value.ty.clone();
        let count = self.require_integer(count)?;
        let (first, second) = if name == "rotl" { (Op::Shl, Op::Shr) } else { (Op::Shr, Op::Shl) };
        let count = Expr::arithmetic(Op::Rem, count, Expr::int(bits, span), span);
        self.with_values([value, count], span, |checker, [value, count]| {
            let rest = Expr::arithmetic(Op::Sub, Expr::int(bits, span), count.clone(), span);
            let shifted = Expr::arithmetic(first, value.clone(), count, span);
            let wrapped_round = Expr::arithmetic(second, value, rest, span);
            checker.cast(Expr::arithmetic(Op::Or, shifted, wrapped_round, span), &ty)
        })
    }
}

/// An operation on a float's bits and a constant.
fn with_bits(op: Op, value: Expr, bits: impl Into<Int>) -> Expr {
    let ty = value.ty.clone();
    let span = value.span;
    Expr::operation(op, value, Expr::int(bits, span), ty, span)
}

/// −floor(−x).
fn ceil(value: Expr, float: Float) -> Expr {
    let negated = with_bits(Op::Xor, value, float.magnitude_mask() + 1);
    let floor = with_bits(Op::Float(FloatOp::Floor, float), negated, 0);
    with_bits(Op::Float(FloatOp::Mul, float), floor, float.encode(-1.0))
}

/// Rounds halves away from zero. Adding a half itself would round the float just below 0.5 up to 1.
fn round(value: Expr, float: Float) -> Expr {
    let magnitude = with_bits(Op::And, value.clone(), float.magnitude_mask());
    let raised = with_bits(Op::Float(FloatOp::Add, float), magnitude, float.encode(0.5) - 1);
    let whole = with_bits(Op::Float(FloatOp::Floor, float), raised, 0);
    let sign = with_bits(Op::And, value, float.magnitude_mask() + 1);
    let signed_one = with_bits(Op::Or, sign, float.encode(1.0));
    let ty = whole.ty.clone();
    let span = whole.span;
    Expr::operation(Op::Float(FloatOp::Mul, float), whole, signed_one, ty, span)
}
