//! A value as an affine form of the seed, or else as a function of one such form.
//!
//! After `x = 5 * x + 1`, the value of `x` is linear in the seed, and is a *base*. `(x >> 8) % 7` is not linear, but it
//! is an expression in that base. Seeing it to be 3 holds the base to a *window*: 768..1023, modulo 1792.

use std::rc::Rc;
use std::sync::Arc;

use luck_lang::ir::Table;
use luck_lang::{Int, Interval, Op};

use super::narrowing::hull_of;
use super::terms::table_range;
use crate::game::symbolic::{Congruence, Domain, Residue};
use crate::math::integers::{bit_length, bounded, lcm, unsigned};

/// The most operations in an expression.
const MAX_SIZE: usize = 256;

/// A period of this many bits is longer than any range of values.
const MAX_PERIOD_BITS: u32 = 200;

/// Whether a form says all about the value that `op` has just made.
fn is_base(form: &Residue, op: Op) -> bool {
    let is_wrap = matches!(op, Op::And | Op::Rem | Op::Signed(_));
    form.known().is_some_and(|form| !form.modulus.is_one() && (!is_wrap || is_reduced(form, form.range)))
}

/// Whether no two values of a range have the same remainder.
pub(super) fn is_reduced(form: &Congruence, range: Interval) -> bool {
    form.modulus.is_zero() || range.width() < Int::BITS - 2 && unsigned(range.count()) <= form.modulus
}

#[derive(Clone, Debug)]
pub(super) struct Traced {
    pub form: Residue,
    pub range: Interval,
    /// The value in terms of a base, which is a linear value with its range.
    expr: Option<(Rc<Expr>, Base)>,
    /// If it is a multiple of another base, and so a base itself: the factor, and the value in terms of that other.
    multiple: Option<(Int, Rc<Traced>)>,
    /// If it is the seed with some bits flipped, those bits and the form that it has without them.
    flipped: Option<(Int, Rc<Traced>)>,
}

pub(super) type Base = Rc<(Residue, Interval)>;

/// A function of one base.
#[derive(Debug)]
enum Expr {
    Base,
    Const(Int),
    /// A value that depends on something else, and of which only the range is known.
    Within(Interval),
    Op(Op, Rc<Expr>, Rc<Expr>),
    Select([Rc<Expr>; 3]),
    Load(Arc<Table>, Rc<Expr>),
}

/// What a base has to be: within some values, or if there is a period, within them modulo that.
#[derive(Clone, Debug)]
pub(super) struct Window {
    pub base: Base,
    pub period: Option<Int>,
    pub values: Interval,
}

impl Traced {
    pub fn base(form: Residue, range: Interval) -> Self {
        Self { expr: Some((Rc::new(Expr::Base), Rc::new((form.clone(), range)))), form, ..Self::within(range) }
    }

    pub fn within(range: Interval) -> Self {
        Self {
            form: range.single().map_or(Residue::unknown(), Residue::literal),
            range,
            expr: None,
            multiple: None,
            flipped: None,
        }
    }

    /// A value that becomes `base` once these bits are flipped.
    pub fn flipped(base: Self, bits: Int, range: Interval) -> Self {
        if bits == 0 { base } else { Self { flipped: Some((bits, Rc::new(base))), ..Self::within(range) } }
    }

    /// The expressions of some values, if all that are not constant have one base.
    fn exprs<const N: usize>(values: [&Self; N]) -> Option<([Rc<Expr>; N], Base)> {
        let base = Rc::clone(&values.iter().find_map(|value| value.expr.as_ref())?.1);
        let expr = |value: &Self| match (&value.expr, value.range.single()) {
            (_, Some(constant)) => Some(Rc::new(Expr::Const(constant))),
            (Some((expr, its_base)), _) if *its_base == base => Some(Rc::clone(expr)),
            _ => None,
        };
        let exprs: Vec<_> = values.into_iter().map(expr).collect::<Option<_>>()?;
        if exprs.iter().any(|expr| expr.size() >= MAX_SIZE) {
            return None;
        }
        Some((exprs.try_into().ok()?, base))
    }

    /// A sum of two bases, such as `(high << 27) + low`, in terms of the one that mostly decides it.
    fn leading_term(op: Op, a: &Self, b: &Self) -> Option<(Expr, Base)> {
        let (large, small) = if a.range.width() > b.range.width() { (a, b) } else { (b, a) };
        let large = large.multiple.as_ref().map_or(large, |(_, product)| product);
        let (expr, base) = large.expr.clone().filter(|(expr, _)| op == Op::Add && expr.size() < MAX_SIZE)?;
        Some((Expr::Op(op, expr, Rc::new(Expr::Within(small.range))), base))
    }

    fn of(form: Residue, range: Interval, expr: Option<(Expr, Base)>) -> Self {
        match range.single().or(form.constant()) {
            Some(constant) => Self::within(Interval::point(constant)),
            None => Self { form, expr: expr.map(|(expr, base)| (Rc::new(expr), base)), ..Self::within(range) },
        }
    }

    pub fn operation(op: Op, a: &Self, b: &Self) -> Self {
        let (a, b) = if op.commutes() && a.range.single().is_some() { (b, a) } else { (a, b) };
        let range = op.range(a.range, b.range);
        match (op, &a.flipped, b.range.single()) {
            (_, _, Some(by)) if let Some(value) = a.range.single() => {
                return Self::within(Interval::point(op.apply(value, by)));
            }
            (Op::Xor, Some((bits, base)), Some(by)) => return Self::flipped((**base).clone(), bits ^ by, range),
            (Op::And, Some(_), Some(by)) if by & (by + 1) == 0 && Interval::new(0, by).covers(a.range) => {
                return a.clone();
            }
            _ => {}
        }
        let derived = |form, a| {
            let expr = Self::exprs([a, b]).map(|([a, b], base)| (Expr::Op(op, a, b), base));
            Self::of(form, range, expr.or_else(|| Self::leading_term(op, a, b)))
        };
        match Residue::apply(op, &a.form, &b.form) {
            form if is_base(&form, op) && range.single().or(form.constant()).is_none() => {
                let is_multiple = matches!(op, Op::Mul | Op::Shl) && a.is_linear();
                let factor = b.range.single().filter(|_| is_multiple).map(|by| op.apply(Int::ONE, by));
                Self { multiple: factor.map(|by| (by, Rc::new(derived(form.clone(), a)))), ..Self::base(form, range) }
            }
            // What `x * n >> width` keeps of the product is only where `x` lies in its range.
            form => match &a.multiple {
                Some((factor, product)) if matches!(op, Op::Shr | Op::Div) && range.count() <= *factor => {
                    derived(form, product)
                }
                _ => derived(form, a),
            },
        }
    }

    pub fn lookup(table: &Arc<Table>, index: &Self) -> Self {
        let expr = Self::exprs([index]).map(|([index], base)| (Expr::Load(table.clone(), index), base));
        Self::of(Residue::unknown(), table_range(table, index.range), expr)
    }

    pub fn select(condition: &Self, yes: &Self, no: &Self) -> Self {
        let range = yes.range.hull(no.range);
        if yes.form == no.form && is_base(&yes.form, Op::Xor) && yes.form.constant().is_none() {
            return Self::base(yes.form.clone(), range);
        }
        let expr = Self::exprs([condition, yes, no]).map(|(exprs, base)| (Expr::Select(exprs), base));
        Self::of(Residue::unknown(), range, expr)
    }

    /// Whether nothing is known of it but its range.
    pub fn is_lost(&self) -> bool {
        self.expr.is_none() && self.flipped.is_none() && self.range.single().is_none()
    }

    pub fn is_linear(&self) -> bool {
        self.expr.as_ref().is_some_and(|(expr, _)| matches!(**expr, Expr::Base))
    }

    /// For each base of some values, what it has to be if they are to fit one of some choices. There is nothing if they cannot.
    pub fn windows(values: &[&Self], choices: &[Vec<Interval>]) -> Option<Vec<Window>> {
        let fits = |choice: &&Vec<Interval>| {
            values.iter().zip(*choice).all(|(value, allowed)| value.range.meet(*allowed).is_some())
        };
        let choices: Vec<_> = choices.iter().filter(fits).collect();
        if choices.is_empty() {
            return None;
        }
        let narrowed =
            (0..values.len()).filter(|&cell| !choices.iter().all(|choice| choice[cell].covers(values[cell].range)));
        let mut exprs: Vec<_> = narrowed.filter_map(|cell| Some((cell, values[cell].expr.as_ref()?))).collect();
        let mut windows = Vec::new();
        while let Some(&(_, (_, base))) = exprs.first() {
            let of_base: Vec<_> =
                exprs.extract_if(.., |(_, (_, other))| other == base).map(|(cell, (expr, _))| (cell, expr)).collect();
            let period =
                of_base.iter().try_fold(Int::ONE, |period, (_, expr)| common_period(period, expr.period(base.1)?));
            let period = period.filter(|&period| period < base.1.count());
            let may_fit = |range| {
                let ranges: Vec<_> = of_base.iter().map(|&(cell, expr)| (cell, expr.range(range))).collect();
                choices.iter().any(|choice| ranges.iter().all(|&(cell, range)| range.meet(choice[cell]).is_some()))
            };
            let whole = period.map_or(base.1, |period| Interval::new(0, period - 1));
            let values = hull_of(whole, may_fit)?;
            windows.extend((values != whole).then(|| Window { base: Rc::clone(base), period, values }));
        }
        Some(windows)
    }
}

/// A period of two functions together, unless it is huge.
fn common_period(a: Int, b: Int) -> Option<Int> {
    let period = lcm(&unsigned(a), &unsigned(b));
    (period < unsigned(Int::ONE << MAX_PERIOD_BITS)).then(|| bounded(&period))
}

impl Expr {
    fn parts(&self) -> Vec<&Expr> {
        match self {
            Expr::Base | Expr::Const(_) | Expr::Within(_) => Vec::new(),
            Expr::Op(_, a, b) => vec![a, b],
            Expr::Select(parts) => parts.iter().map(Rc::as_ref).collect(),
            Expr::Load(_, index) => vec![index],
        }
    }

    fn size(&self) -> usize {
        1 + self.parts().into_iter().map(Expr::size).sum::<usize>()
    }

    fn range(&self, base: Interval) -> Interval {
        match self {
            Expr::Base => base,
            Expr::Const(value) => Interval::point(*value),
            Expr::Within(range) => *range,
            Expr::Op(op, a, b) => op.range(a.range(base), b.range(base)),
            Expr::Select([condition, yes, no]) => match condition.range(base).single() {
                Some(holds) => if holds == 1 { yes } else { no }.range(base),
                None => yes.range(base).hull(no.range(base)),
            },
            Expr::Load(table, index) => table_range(table, index.range(base)),
        }
    }

    /// What the base has to grow by for this to grow by 1, if it is the base divided and rounded down.
    fn scale(&self, base: Interval) -> Option<Int> {
        match self {
            Expr::Base => Some(Int::ONE),
            Expr::Op(op, inner, by) if let Expr::Const(by) = **by => match op {
                Op::Shr if Interval::new(0, 128).contains(by) => {
                    inner.scale(base)?.checked_mul(Int::ONE << by.as_u32())
                }
                Op::Div if by > 0 && !base.is_signed() => inner.scale(base)?.checked_mul(by),
                _ => None,
            },
            _ => None,
        }
    }

    /// What the base can grow by without changing this.
    fn period(&self, base: Interval) -> Option<Int> {
        match self {
            Expr::Base => None,
            Expr::Op(op, inner, by) if let (Some(scale), &Expr::Const(by)) = (inner.scale(base), &**by) => match op {
                Op::And if by >= 0 => scale.checked_mul(Int::ONE << bit_length(by).min(MAX_PERIOD_BITS)),
                Op::Signed(bits) => scale.checked_mul(Int::ONE << *bits),
                Op::Rem if by > 0 && !base.is_signed() => scale.checked_mul(by),
                _ => None,
            },
            _ => self.parts().into_iter().try_fold(Int::ONE, |period, part| common_period(period, part.period(base)?)),
        }
    }
}
