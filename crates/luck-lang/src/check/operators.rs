//! Unary and binary operators, and their folding on constants.

use super::convert::describe;
use super::{Checker, Expect};
use crate::hir::{Expr, Kind};
use crate::syntax::ast::{self, Binary, ExprKind};
use crate::{FloatOp, Int, Interval, Op, Scalar, Span, Type};

impl Expr {
    /// An operation on integers, typed by the range of its exact result.
    pub(super) fn arithmetic(op: Op, a: Expr, b: Expr, span: Span) -> Expr {
        // A power of two takes bits apart, so the bits above or below it cannot matter.
        if let Some(divisor) = b.number().filter(|divisor| *divisor > 0 && divisor.count_ones() == 1)
            && !a.range().is_signed()
        {
            match op {
                Op::Rem => return Expr::arithmetic(Op::And, a, Expr::int(divisor - 1, b.span), span),
                Op::Div => return Expr::arithmetic(Op::Shr, a, Expr::int(divisor.trailing_zeros(), b.span), span),
                _ => {}
            }
        }
        let mut right = b.range();
        if matches!(op, Op::Shl | Op::Shr) {
            right = Interval::new(right.lo.max(Int::ZERO), right.hi.max(Int::ZERO));
        }
        let ty = Type::exact(op.range(a.range(), right));
        Expr::operation(op, a, b, ty, span)
    }

    /// An operation with a given type. It is folded unless it fails or overflows.
    pub(super) fn operation(op: Op, a: Expr, b: Expr, ty: Type, span: Span) -> Expr {
        let folded = a.number().zip(b.number()).and_then(|(x, y)| match op {
            Op::Div | Op::Rem if y == 0 => None,
            Op::Shl | Op::Shr if y < 0 => None,
            Op::Float(FloatOp::ToInt, float) if !float.decode(x.as_u64()).is_finite() => None,
            _ => op.range(a.range(), b.range()).single(),
        });
        Expr::new(folded.map_or_else(|| Kind::Op(op, Box::new([a, b])), Kind::Number), ty, span)
    }

    pub(super) fn unary(op: Op, operand: Expr, ty: Type, span: Span) -> Expr {
        Expr::operation(op, operand, Expr::int(0, span), ty, span)
    }

    fn negated(self, span: Span) -> Expr {
        match self.number() {
            Some(flag) => Expr::bool(flag == 0, span),
            None => Expr::new(Kind::Not(Box::new(self)), Type::BOOL, span),
        }
    }

    fn logical(op: Binary, a: Expr, b: Expr, span: Span) -> Expr {
        let kind = if op == Binary::And { Kind::And } else { Kind::Or };
        match a.number() {
            Some(flag) => Expr { span, ..if (flag == 1) == (op == Binary::And) { b } else { a } },
            None => Expr::new(kind(Box::new([a, b])), Type::BOOL, span),
        }
    }
}

impl Checker<'_> {
    pub(super) fn negate(&mut self, operand: &ast::Expr, expected: Expect, span: Span) -> Option<Expr> {
        let value = self.expr(operand, float_hint(expected))?;
        Some(match value.ty.float() {
            Some(float) => {
                let sign = Expr::int(float.magnitude_mask() + 1, span);
                Expr::operation(Op::Xor, value, sign, Scalar::Float(float).into(), span)
            }
            None => Expr::arithmetic(Op::Sub, Expr::int(0, span), self.require_integer(value)?, span),
        })
    }

    pub(super) fn not(&mut self, operand: &ast::Expr, span: Span) -> Option<Expr> {
        let value = self.expr(operand, Expect::Anything)?;
        if value.ty != Type::BOOL {
            let error = self.error(span, format!("`!` is for bools, and this is {}", describe(&value.ty)));
            return self.fail(error.help("test for zero with `x == 0`, or flip bits with `x ^ 0xFF`"));
        }
        Some(value.negated(span))
    }

    pub(super) fn binary(
        &mut self,
        op: Binary,
        written: [&ast::Expr; 2],
        expected: Expect,
        span: Span,
    ) -> Option<Expr> {
        if matches!(op, Binary::And | Binary::Or) {
            let [a, b] = written.map(|side| self.expr(side, Expect::Exactly(&Type::BOOL)));
            return Some(Expr::logical(op, a?, b?, span));
        }
        let [a, b] = self.pair(written, float_hint(expected))?;
        self.combine(op, a, b, span)
    }

    /// Two operands, the one whose type is open taking its hint from the other.
    pub(super) fn pair(&mut self, mut written: [&ast::Expr; 2], expected: Expect) -> Option<[Expr; 2]> {
        let swap = self.is_open(written[0]) && !self.is_open(written[1]);
        written.rotate_left(swap.into());
        let first = self.expr(written[0], expected);
        let second = self.expr(written[1], first.as_ref().map_or(expected, |first| Expect::Like(&first.ty)));
        let mut both = [first?, second?];
        both.rotate_left(swap.into());
        Some(both)
    }

    /// Whether the type of this expression depends on where it stands.
    fn is_open(&self, written: &ast::Expr) -> bool {
        match &written.kind {
            ExprKind::Float(_) => true,
            ExprKind::Negate(inner) => self.is_open(inner),
            ExprKind::Binary(_, left, right) => self.is_open(right) && self.is_open(left),
            ExprKind::Name(name) => {
                self.binding(name).is_none() && self.scope.members.contains_key(&*self.qualified(name, written.span))
            }
            ExprKind::Array(elements) => elements.iter().all(|element| self.is_open(element)),
            ExprKind::If(arms, _) => arms[0].1.tail.as_ref().is_some_and(|tail| self.is_open(tail)),
            _ => false,
        }
    }

    pub(super) fn combine(&mut self, op: Binary, a: Expr, b: Expr, span: Span) -> Option<Expr> {
        use Binary::*;
        match op {
            Ne => return self.combine(Eq, a, b, span).map(|equal| equal.negated(span)),
            Eq if a.ty.scalar().is_none() => return self.equal(a, b, span),
            // The operands still run left to right.
            Gt | Ge => {
                let flipped = if op == Gt { Lt } else { Le };
                return self.with_values([a, b], span, |checker, [a, b]| checker.combine(flipped, b, a, span));
            }
            _ => {}
        }
        let (int_op, float_op) = match op {
            Add => (Op::Add, Some(FloatOp::Add)),
            Sub => (Op::Sub, Some(FloatOp::Sub)),
            Mul => (Op::Mul, Some(FloatOp::Mul)),
            Div => (Op::Div, Some(FloatOp::Div)),
            Rem => (Op::Rem, Some(FloatOp::Rem)),
            Eq => (Op::Eq, Some(FloatOp::Eq)),
            Lt => (Op::Lt, Some(FloatOp::Lt)),
            Le => (Op::Le, Some(FloatOp::Le)),
            BitAnd => (Op::And, None),
            BitOr => (Op::Or, None),
            BitXor => (Op::Xor, None),
            Shl => (Op::Shl, None),
            Shr => (Op::Shr, None),
            Ne | Gt | Ge | And | Or => unreachable!("rewritten above, or short-circuited by the caller"),
        };
        let compares = matches!(op, Eq | Lt | Le);
        if let (Some(float), Some(float_op)) = (a.ty.float().or(b.ty.float()), float_op) {
            let ty = Type::from(Scalar::Float(float));
            let [a, b] = [a, b].map(|side| self.coerce(side, &ty, false));
            return Some(Expr::operation(
                Op::Float(float_op, float),
                a?,
                b?,
                if compares { Type::BOOL } else { ty },
                span,
            ));
        }
        if a.ty == Type::BOOL && b.ty == Type::BOOL && matches!(op, Eq | BitAnd | BitOr | BitXor) {
            return Some(Expr::operation(int_op, a, b, Type::BOOL, span));
        }
        let a = self.require_integer(a)?;
        let b = self.require_integer(b)?;
        Some(if compares {
            Expr::operation(int_op, a, b, Type::BOOL, span)
        } else {
            Expr::arithmetic(int_op, a, b, span)
        })
    }

    fn equal(&mut self, a: Expr, b: Expr, span: Span) -> Option<Expr> {
        let sides: [Expr; 2] = self.unify(vec![a, b])?.0.try_into().ok()?;
        let has_floats = sides[0].ty.has_floats();
        Some(match sides[0].columns().zip(sides[1].columns()) {
            Some((a, b)) if !has_floats => Expr::bool(a == b, span),
            _ => Expr::new(Kind::Equal(Box::new(sides)), Type::BOOL, span),
        })
    }

    pub(super) fn in_array(&mut self, item: &ast::Expr, array: &ast::Expr, span: Span) -> Option<Expr> {
        let (item, array) = if self.is_open(item) {
            let array = self.expr(array, Expect::Anything)?;
            let hint = if let Type::Array(element, _) = &array.ty { Expect::Like(element) } else { Expect::Anything };
            (self.expr(item, hint)?, array)
        } else {
            let item = self.expr(item, Expect::Anything)?;
            let array = self.expr(array, Expect::Like(&Type::Array(item.ty.clone().into(), 1)))?;
            (item, array)
        };
        let Type::Array(element, length) = array.ty.clone() else {
            let found = describe(&array.ty);
            return self.fail(self.error(array.span, format!("expected an array or a range, found {found}")));
        };
        if let (Some(number), Some(columns), Some(_)) =
            (item.number(), array.columns(), element.integer().and(item.ty.integer()))
        {
            return Some(Expr::bool(columns[0].contains(&number), span));
        }
        let (mut both, ty) = self.unify(vec![Expr::new(Kind::Current, Type::clone(&element), array.span), item])?;
        let array = self.cast(array, &Type::Array(ty.into(), length))?;
        Some(Expr::new(Kind::Contains(Box::new([both.pop()?, array])), Type::BOOL, span))
    }

    pub(super) fn in_range(&mut self, item: &ast::Expr, range: &ast::Range, span: Span) -> Option<Expr> {
        let item = self.expr(item, Expect::Anything)?;
        let [lo, hi] = [&range.lo, &range.hi].map(|end| self.expr(end, Expect::Like(&item.ty)));
        self.with_values([item, lo?, hi?], span, |checker, [item, lo, hi]| {
            let above = checker.combine(Binary::Le, lo, item.clone(), span)?;
            let below = checker.combine(if range.exclusive { Binary::Lt } else { Binary::Le }, item, hi, span)?;
            Some(Expr::logical(Binary::And, above, below, span))
        })
    }

    /// Works out `values` once, in order, and lets `build` use each in any order or more than once.
    pub(super) fn with_values<const N: usize>(
        &mut self,
        values: [Expr; N],
        span: Span,
        build: impl FnOnce(&mut Self, [Expr; N]) -> Option<Expr>,
    ) -> Option<Expr> {
        let mut steps = Vec::new();
        let held = values.map(|value| {
            if value.number().is_some() {
                return value;
            }
            let local = self.new_local("", value.ty.clone(), false);
            let ty = value.ty.clone();
            let span = value.span;
            steps.push(Expr::new(Kind::Let(local, Box::new(value)), Type::Unit, span));
            Expr::new(Kind::Local(local), ty, span)
        });
        let result = build(self, held)?;
        if steps.is_empty() {
            return Some(result);
        }
        let ty = result.ty.clone();
        steps.push(result);
        Some(Expr::new(Kind::Block(steps), ty, span))
    }
}

/// Of all hints, only a float's reaches through arithmetic to the operands.
pub(super) fn float_hint(expected: Expect) -> Expect {
    expected.ty().filter(|ty| ty.float().is_some()).map_or(Expect::Anything, Expect::Like)
}
