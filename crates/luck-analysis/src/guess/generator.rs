//! A generator: the rule by which its state steps, and the view of that state which is logged.

use std::collections::VecDeque;

use luck_lang::{Int, Interval, Op};

use super::congruential::Lcg;
use super::lagged::{self, Lagged};
use super::xor::{Shape, Xor, product};

/// The family of a generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It adds a constant, and wraps.
    Counter,
    /// It is linear modulo a number.
    Lcg,
    /// It is linear over GF(2).
    XorLinear,
}

/// One word, or the coming words of a lagged generator. The first is the one that shows.
pub(super) type State = VecDeque<u128>;
pub(super) type Step<'a> = dyn Fn(&mut State) + 'a;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Rule {
    /// It counts from the base of its view.
    Counter {
        lcg: Lcg,
        has_wrapped: bool,
    },
    Lcg(Lcg),
    Xor(Xor),
    Lagged(Lagged),
}

/// What is made of the bits that a view picks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cut {
    Whole,
    /// `bits % n`.
    Remainder(u64),
    /// `bits * n / whole`.
    Scaled(u64, u128),
    /// The sum over GF(2) of the column of each set bit.
    Sums(Vec<u128>),
    /// As the Mersenne Twister scrambles a word.
    Tempered,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct View {
    pub shift: u32,
    pub bits: u32,
    pub cut: Cut,
    /// What is added last.
    pub base: Int,
    /// The width at which the result is read as two's complement.
    pub signed: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Generator {
    pub rule: Rule,
    pub view: View,
    /// What it was published as.
    pub name: Option<&'static str>,
}

/// For 1 to 128 bits.
pub(super) fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

/// The bits that hold a word, and at least 1.
pub(super) fn width(word: u128) -> u32 {
    (128 - word.leading_zeros()).max(1)
}

impl View {
    pub fn new(shift: u32, bits: u32) -> Self {
        Self { shift, bits, cut: Cut::Whole, base: Int::ZERO, signed: None }
    }

    pub fn show(&self, word: u128) -> Int {
        let field = word >> self.shift & mask(self.bits);
        let value = Int::from(match &self.cut {
            Cut::Whole => field,
            Cut::Remainder(bound) => field % u128::from(*bound),
            Cut::Scaled(bound, whole) => field * u128::from(*bound) / whole,
            Cut::Sums(columns) => product(columns, field),
            Cut::Tempered => lagged::temper(field as u32).into(),
        });
        self.signed.map_or(value, |bits| Op::Signed(bits).apply(value, Int::ZERO)) + self.base
    }

    /// The greatest result, before its sign and its base.
    pub fn most(&self) -> u128 {
        match &self.cut {
            Cut::Whole | Cut::Tempered => mask(self.bits),
            Cut::Remainder(bound) | Cut::Scaled(bound, _) => u128::from(bound - 1),
            Cut::Sums(columns) => mask(width(columns.iter().fold(0, |all, column| all | column))),
        }
    }

    /// What one result tells, in bits.
    pub fn rate(&self) -> f64 {
        (self.most() as f64 + 1.0).log2()
    }

    /// The same for a log whose values are two's complement of some width, if the results reach its sign.
    pub fn signed_at(self, bits: Option<u32>) -> Self {
        Self { signed: bits.filter(|&bits| width(self.most()) == bits), ..self }
    }
}

impl Generator {
    pub fn step(&self, state: &mut State) {
        match &self.rule {
            Rule::Counter { lcg, .. } | Rule::Lcg(lcg) => state[0] = lcg.step(state[0]),
            Rule::Xor(xor) => state[0] = xor.step(state[0]),
            Rule::Lagged(lagged) => lagged.step(state),
        }
    }

    /// The step backwards, for those that have one and do not start from a seed.
    pub fn reverse(&self) -> Option<Box<Step<'static>>> {
        match &self.rule {
            Rule::Lcg(lcg) => {
                let inverse = lcg.inverse()?;
                Some(Box::new(move |state| state[0] = inverse.step(state[0])))
            }
            Rule::Lagged(Lagged::Additive(None)) => Some(Box::new(lagged::subtract)),
            _ => None,
        }
    }

    /// As much of a state as tells it from the others, without the bits that never reach the view.
    pub fn mark(&self, state: &State) -> [u128; 2] {
        match &self.rule {
            Rule::Lcg(lcg) if lcg.is_binary() => [state[0] & mask(self.view.shift + self.view.bits), 0],
            _ => [state[0], state[state.len() - 1]],
        }
    }

    pub fn show(&self, state: &State) -> Int {
        self.view.show(state[0])
    }

    /// Whether one value fixes all that follow.
    pub fn is_visible(&self) -> bool {
        let View { shift: 0, bits, cut: Cut::Whole, .. } = self.view else { return false };
        match &self.rule {
            Rule::Counter { .. } => true,
            Rule::Lcg(lcg) => lcg.is_binary() || bits >= width(lcg.last),
            Rule::Xor(xor) => bits >= xor.width,
            Rule::Lagged(_) => false,
        }
    }

    /// The state that shows a value, for a generator that is visible.
    pub fn state_of(&self, value: Int) -> Option<State> {
        let word = (value - self.view.base).as_u128() & mask(self.view.bits);
        (word <= self.most() && self.view.show(word) == value).then(|| State::from([word]))
    }

    /// The greatest value, before its sign and its base.
    pub fn most(&self) -> u128 {
        match &self.rule {
            Rule::Counter { lcg, .. } | Rule::Lcg(lcg) => self.view.most().min(lcg.last >> self.view.shift),
            _ => self.view.most(),
        }
    }

    pub fn range(&self) -> Interval {
        let View { base, signed, .. } = self.view;
        signed.map_or(Interval::new(base, base + Int::from(self.most())), Interval::signed)
    }

    /// Whether it has a constant for each bit of its state, so that it can mimic any short sequence.
    pub fn is_table(&self) -> bool {
        matches!(&self.rule, Rule::Xor(xor) if matches!(xor.shape, Shape::Matrix { .. }) || !self.is_visible())
    }

    pub fn kind(&self) -> Kind {
        match self.rule {
            Rule::Counter { .. } => Kind::Counter,
            Rule::Xor(_) | Rule::Lagged(Lagged::Xorshift | Lagged::Twister) => Kind::XorLinear,
            Rule::Lcg(_) | Rule::Lagged(_) => Kind::Lcg,
        }
    }
}
