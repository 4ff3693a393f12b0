//! How a quantity is written.

use crate::report::wording::{decimal, grouped, percent, rough};
use crate::report::{Odds, Quantity};

/// The longest fraction that is shown.
pub const FRACTION: usize = 21;
/// The margin, as a share of the figure, from which an interval is so lopsided that both its ends are shown.
const LOPSIDED_MARGIN: f64 = 0.2;

/// A figure that stands for a whole answer.
pub struct Headline<'a> {
    /// Its place in the JSON, and its name in a table.
    pub key: &'static str,
    pub name: &'static str,
    pub is_chance: bool,
    pub quantity: &'a Quantity,
}

/// A headline's key, its name, whether it is a chance, and its figure if the odds have one.
type Candidate<'a> = (&'static str, &'static str, bool, Option<&'a Quantity>);

fn present<'a>(candidates: &[Candidate<'a>]) -> Vec<Headline<'a>> {
    let headline = |&(key, name, is_chance, quantity): &Candidate<'a>| {
        Some(Headline { key, name, is_chance, quantity: quantity? })
    };
    candidates.iter().filter_map(headline).collect()
}

pub fn headlines(odds: &Odds) -> Vec<Headline<'_>> {
    let worth = odds.worth.as_ref();
    let total = odds.total.as_ref();
    let mut all = present(&[
        ("repeat", "Same twice", true, odds.repeat.as_ref()),
        ("worth.mean", "Worth", false, worth.map(|worth| &worth.mean)),
        ("worth.sd", "Worth sd", false, worth.map(|worth| &worth.sd)),
        ("total.mean", "Total", false, total.map(|total| &total.mean)),
        ("total.sd", "Total sd", false, total.map(|total| &total.sd)),
    ]);
    all.extend(asked_headlines(odds));
    all
}

/// Only those of a pattern or of droughts.
pub fn asked_headlines(odds: &Odds) -> Vec<Headline<'_>> {
    let pattern = odds.pattern.as_ref();
    let droughts = odds.droughts.as_ref();
    present(&[
        ("pattern.chance", "Chance", true, pattern.map(|pattern| &pattern.chance)),
        ("pattern.matches", "Matches", false, pattern.map(|pattern| &pattern.matches)),
        ("pattern.wait", "Wait", false, pattern.and_then(|pattern| pattern.wait.as_ref())),
        ("droughts.mean", "Droughts", false, droughts.map(|droughts| &droughts.mean)),
        ("droughts.sd", "Droughts sd", false, droughts.map(|droughts| &droughts.sd)),
        ("longest.mean", "Longest drought", false, odds.longest.as_ref().map(|longest| &longest.mean)),
    ])
}

/// The wider side of an interval.
pub fn margin(quantity: &Quantity) -> Option<f64> {
    Some((quantity.high? - quantity.value).max(quantity.value - quantity.low?))
}

/// A quantity, with its fraction or its margin.
pub fn figure(quantity: &Quantity, show: impl Fn(f64) -> String) -> String {
    let fraction = quantity.exact.as_ref().filter(|exact| exact.contains('/') && exact.len() <= FRACTION);
    fraction.map_or_else(|| brief(quantity, &show), |fraction| format!("{} ({fraction})", show(quantity.value)))
}

/// The ends of an interval that is too wide to be written as a margin.
fn wide_ends(quantity: &Quantity) -> Option<[f64; 2]> {
    let ends = [quantity.low?, quantity.high?];
    (ends[0] >= 0.0 && margin(quantity)? > LOPSIDED_MARGIN * quantity.value).then_some(ends)
}

/// An interval, as `± 0.3` or as `2 to 9`.
pub fn interval(quantity: &Quantity, show: impl Fn(f64) -> String) -> Option<String> {
    match wide_ends(quantity) {
        Some([low, high]) => Some(format!("{} to {}", show(low), show(high))),
        None => Some(format!("± {}", show(margin(quantity)?))),
    }
}

/// A quantity with its interval.
pub fn brief(quantity: &Quantity, show: impl Fn(f64) -> String) -> String {
    match (wide_ends(quantity), interval(quantity, &show)) {
        (Some([0.0, high]), _) if quantity.value < high / 1e6 => format!("under {}", show(high)),
        (Some(_), Some(interval)) => format!("{} ({interval})", show(quantity.value)),
        (_, Some(margin)) => format!("{} {margin}", show(quantity.value)),
        _ => show(quantity.value),
    }
}

/// A chance in per cent, which is all or nothing only by proof.
pub fn chance(quantity: &Quantity) -> String {
    let is_certain = quantity.exact.as_deref() == Some("1") || quantity.low.is_some();
    match quantity.is_zero() {
        true => "never".to_owned(),
        false => brief(quantity, |value| percent(if is_certain { value } else { value.min(1.0 - f64::EPSILON) }, 3)),
    }
}

/// The same, with its fraction.
pub fn full_chance(quantity: &Quantity) -> String {
    let has_fraction = quantity.exact.as_ref().is_some_and(|exact| exact.contains('/'));
    if has_fraction { figure(quantity, |value| percent(value.min(1.0 - f64::EPSILON), 3)) } else { chance(quantity) }
}

/// How many tries it takes, on average, down to the first digit that a sample leaves in doubt. A chance from a
/// few hits gives a range.
pub fn one_in(chance: &Quantity) -> String {
    match wide_ends(chance) {
        Some([0.0, high]) => return format!("{} or more", rough(1.0 / high)),
        Some([low, high]) => return format!("{} to {}", rough(1.0 / high), rough(1.0 / low)),
        None => {}
    }
    let tries = 1.0 / chance.value;
    let doubt = margin(chance).map_or(0.0, |margin| (margin * tries * tries).min(tries));
    let place = doubt.log10().floor().max(-2.0);
    let unit = 10f64.powf(place);
    let decimals = -place as usize;
    if tries < 1e9 { grouped(format!("{:.decimals$}", (tries / unit).round() * unit)) } else { format!("{tries:.2e}") }
}

pub fn spread(mean: &Quantity, sd: &Quantity) -> String {
    format!("mean {}; standard deviation {}", figure(mean, decimal), figure(sd, decimal))
}
