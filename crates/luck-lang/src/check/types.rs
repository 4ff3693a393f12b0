//! Written types to types.

use std::sync::Arc;

use super::{Checker, Expect, Frame, Resolution, TypeName, check_all};
use crate::hir::Expr;
use crate::syntax::ast::{self, TypeKind};
use crate::{Float, Interval, Op, Record, Scalar, Span, Type, did_you_mean, limits};

/// The built-in type of this name.
pub(super) fn built_in(name: &str) -> Option<Scalar> {
    match name {
        "bool" => return Some(Scalar::Bool),
        "f32" => return Some(Scalar::Float(Float::F32)),
        "f64" => return Some(Scalar::Float(Float::F64)),
        _ => {}
    }
    let (bits, signed) = sized(name)?;
    (1 + u32::from(signed)..=limits::BITS).contains(&bits).then_some(Scalar::Sized { bits, signed })
}

/// The width and the signedness in a name such as `u8`.
fn sized(name: &str) -> Option<(u32, bool)> {
    Some((name.strip_prefix(['u', 'i'])?.parse().ok()?, name.starts_with('i')))
}

impl Checker<'_> {
    pub(super) fn ty(&mut self, written: &ast::Type) -> Option<Type> {
        let ty = match &written.kind {
            TypeKind::Named(name) => return self.named_type(name, written.span),
            TypeKind::Range(range) => Type::exact(self.constant_range(range)?),
            TypeKind::Array(element, length) => {
                let element = self.ty(element);
                let length = self.length(length);
                Type::Array(Arc::new(element?), length?)
            }
            TypeKind::Record(fields) => {
                self.distinct(fields.iter().map(|(name, _)| (name, ())));
                let fields = check_all(fields, |(name, ty)| Some((name.text.clone(), self.ty(ty)?)))?;
                Type::Record(Arc::new(Record { name: None, fields }))
            }
        };
        self.within_limits(ty, written.span)
    }

    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Option<Type> {
        let message = if ty.columns().is_empty() {
            "a record needs at least one field".to_owned()
        } else if ty.columns().len() > limits::FIELDS {
            format!("this has more than {} fields", limits::FIELDS)
        } else if ty.cells() > limits::CELLS {
            format!("this is too large: the limit is {} numbers in a value, and 64 KiB of state", limits::CELLS)
        } else if ty.depth() > limits::NESTING {
            format!("this type is nested more than {} deep", limits::NESTING)
        } else {
            return Some(ty);
        };
        self.fail(self.error(span, message))
    }

    pub(super) fn named_type(&mut self, name: &str, span: Span) -> Option<Type> {
        if let Some(ty) = self.frame.types.get(name) {
            return Some(ty.clone());
        }
        match self.scope.type_names.get(&*self.qualified(name, span)) {
            Some(&TypeName::Enum(index)) => Some(Scalar::Enum(Arc::clone(&self.scope.enums[index])).into()),
            Some(&TypeName::Struct(index)) => self.structure(index, span),
            None => built_in(name).map(Type::from).or_else(|| {
                let similar = did_you_mean(name, self.scope.type_names.keys().map(String::as_str).chain(["bool"]));
                let error = self.error(span, format!("there is no type `{name}`")).or_help(similar);
                self.fail(error.help("the number types are `u1` to `u128`, `i2` to `i128`, `f32`, `f64` and ranges"))
            }),
        }
    }

    pub(super) fn structure(&mut self, index: usize, used: Span) -> Option<Type> {
        let (name, written) = &self.file.structs[index];
        if matches!(self.scope.structs[index], Resolution::Pending) {
            self.scope.structs[index] = Resolution::InProgress;
            let resolve = |checker: &mut Self| match checker.ty(written)? {
                Type::Record(record) => Some(Type::Record(Arc::new(Record {
                    name: Some(name.text.clone()),
                    fields: record.fields.clone(),
                }))),
                _ => None,
            };
            let ty = self.nested(used, |checker| checker.in_frame(checker.model_source, Frame::default(), resolve));
            self.scope.structs[index] = Resolution::Done(ty);
        }
        match &self.scope.structs[index] {
            Resolution::Done(ty) => ty.clone(),
            _ => self.fail(self.error(used, format!("`{}` contains itself", name.text))),
        }
    }

    /// The length of an array. One that is far too large is cut to one that the limits refuse.
    pub(super) fn length(&mut self, written: &ast::Expr) -> Option<usize> {
        let value = self.constant(written, Expect::Anything)?;
        let length = self.require_integer(value)?.number()?;
        if length < 1 {
            return self.fail(self.error(written.span, format!("an array cannot have {length} elements")));
        }
        Some(length.min((limits::CELLS as u64 + 1).into()).as_usize())
    }

    /// The first and the last value of a range.
    pub(super) fn ends(&mut self, written: &ast::Range, expected: Expect) -> Option<[Expr; 2]> {
        let [lo, hi] = [&written.lo, &written.hi].map(|end| {
            let value = self.expr(end, expected)?;
            self.require_integer(value)
        });
        let lo = lo?;
        let hi = hi?;
        let span = written.hi.span;
        Some([lo, if written.exclusive { Expr::arithmetic(Op::Sub, hi, Expr::int(1, span), span) } else { hi }])
    }

    pub(super) fn constant_range(&mut self, written: &ast::Range) -> Option<Interval> {
        let [lo, hi] = self.ends(written, Expect::Anything)?.map(|end| self.require_constant(end));
        self.usable_range(Interval::new(lo?.number()?, hi?.number()?), written.span())
    }

    fn usable_range(&mut self, range: Interval, span: Span) -> Option<Interval> {
        if range.is_empty() {
            return self.fail(self.error(span, format!("the range {range} is empty")));
        }
        if !range.fits(limits::BITS) {
            return self.fail(self.error(span, format!("this range needs more than {} bits", limits::BITS)));
        }
        Some(range)
    }

    /// A return type, which alone may have ends that are only known at run time.
    pub(super) fn return_type(&mut self, written: &ast::Type) -> Option<(Type, Option<[Expr; 2]>)> {
        let TypeKind::Range(range) = &written.kind else { return Some((self.ty(written)?, None)) };
        let ends = self.ends(range, Expect::Anything)?;
        let widest = self.usable_range(Interval::new(ends[0].range().lo, ends[1].range().hi), written.span)?;
        let varies = ends.iter().any(|end| end.number().is_none());
        Some((Type::exact(widest), varies.then_some(ends)))
    }
}
