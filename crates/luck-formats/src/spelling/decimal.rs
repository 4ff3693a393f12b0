//! Floats as they are printed. A decimal stands for every float that rounds to it at the digits given.

use dashu_int::IBig;
use dashu_ratio::RBig;
use luck_lang::{Float, Int, Interval};

/// The longest decimal, and the largest exponent. A double can be written out in full within both.
const MAX_DIGITS: usize = 1100;

/// `digits` × 10^`exponent`.
#[derive(Debug)]
pub(crate) struct Decimal {
    digits: IBig,
    exponent: i32,
}

/// The length of the digits that open a text.
fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The number that opens a text, such as `-0.25`, `.5` or `1E-05`. It may be empty. One of `points` may be in it.
pub(crate) fn leading<'t>(text: &'t str, points: &[char]) -> &'t str {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let mut rest = &unsigned[digits(unsigned)..];
    if let Some(fraction) = rest.strip_prefix(points).filter(|fraction| digits(fraction) > 0) {
        rest = &fraction[digits(fraction)..];
    }
    if rest.len() == unsigned.len() {
        return "";
    }
    let power = rest.strip_prefix(['e', 'E']).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
    if let Some(power) = power.filter(|power| digits(power) > 0) {
        rest = &power[digits(power)..];
    }
    &text[..text.len() - rest.len()]
}

/// Whether a text writes its fractions as `0,25`, as programs do in much of Europe.
pub(crate) fn uses_comma(text: &str) -> bool {
    let words = super::scan::lines(text).flat_map(|line| line.split([' ', '\t', ';', '|']));
    let words = words.map(|word| word.trim_end_matches(',').trim_matches('"'));
    let mut numbers = words.filter(|word| !leading(word, &['.']).is_empty() && word.contains([',', '.'])).peekable();
    numbers.peek().is_some() && numbers.all(|word| leading(word, &[',']) == word)
}

/// The floats of a format, numbered in ascending order. Zero is 0, and minus zero is -1.
#[derive(Clone, Copy)]
pub(crate) struct Ordinals(pub Float);

impl Ordinals {
    fn sign(self) -> Int {
        Int::ONE << (self.0.bits() - 1)
    }

    fn pattern(self, ordinal: Int) -> Int {
        if ordinal < 0 { self.sign() - 1 - ordinal } else { ordinal }
    }

    /// `None` if it is infinite.
    fn value(self, ordinal: Int) -> Option<RBig> {
        RBig::try_from(self.0.decode(self.pattern(ordinal).as_u64())).ok()
    }

    /// The float that is nearest to a number, unless that is infinite.
    pub fn nearest(self, number: &RBig) -> Option<Int> {
        let pattern = match self.0 {
            Float::F32 => Int::from(number.to_f32().value().to_bits()),
            Float::F64 => Int::from(number.to_f64().value().to_bits()),
        };
        let ordinal = if pattern >= self.sign() { self.sign() - 1 - pattern } else { pattern };
        self.value(ordinal).map(|_| ordinal)
    }

    /// The floats that round to a decimal. The nearest one is always among them, even if the decimal has more digits
    /// than the format.
    pub fn rounding_to(self, decimal: &Decimal) -> Option<Interval> {
        let nearest = self.nearest(&decimal.value())?;
        let half_unit = decimal.unit() / RBig::from(2);
        let low = decimal.value() - &half_unit;
        let high = decimal.value() + &half_unit;
        let first = self.nearest(&low).map_or(nearest, |first| first + Int::from(self.value(first) < Some(low)));
        let last = self.nearest(&high).map_or(nearest, |last| last - Int::from(self.value(last) > Some(high)));
        Some(Interval::new(first.min(nearest), last.max(nearest)))
    }

    /// The bit patterns of some floats. Those of the negative ones are a range of their own.
    pub fn patterns(self, ordinals: Interval) -> Vec<Interval> {
        let positive = Interval::new(ordinals.lo.max(Int::ZERO), ordinals.hi);
        let negative = Interval::new(self.pattern(ordinals.hi.min(-Int::ONE)), self.sign() - 1 - ordinals.lo);
        [positive, negative].into_iter().filter(|range| !range.is_empty()).collect()
    }
}

impl Decimal {
    /// Reads what [`leading`] has found.
    pub fn parse(word: &str) -> Option<Self> {
        let (mantissa, power) = word.split_once(['e', 'E']).unwrap_or((word, "0"));
        let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
        let power: i32 = power.parse().ok()?;
        if word.len() > MAX_DIGITS || power.unsigned_abs() as usize > MAX_DIGITS {
            return None;
        }
        Some(Self { digits: format!("{whole}{fraction}").parse().ok()?, exponent: power - fraction.len() as i32 })
    }

    /// What its last digit counts.
    fn unit(&self) -> RBig {
        let power = RBig::from(IBig::from(10).pow(self.exponent.unsigned_abs() as usize));
        if self.exponent < 0 { RBig::ONE / power } else { power }
    }

    pub fn value(&self) -> RBig {
        self.unit() * &self.digits
    }
}
