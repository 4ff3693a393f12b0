//! The table of outputs, each with its share and its bias against equal odds for those that come.

use indexmap::IndexMap;
use luck_lang::{Setting, message};

use super::Page;
use super::figure::{FRACTION, interval, margin, one_in};
use super::page::Tone::{Plain, Quiet};
use super::page::{Column, bar};
use super::sheet::cell;
use crate::report::wording::{grouped, percent};
use crate::report::{Basis, Quantity};

/// The rows of a table that is too long to print whole.
pub const ROWS: usize = 64;

/// The rows that are printed of such a table: about a screenful.
const LIKELIEST_ROWS: usize = 20;
/// The most that the largest share is of the smallest, in a game that looks meant to have equal odds.
const NEARLY_EQUAL_RATIO: f64 = 2.0;

/// Whether a comparison with equal odds means something. For a drop table or a gacha it does not.
pub fn are_nearly_equal(frequencies: &IndexMap<String, Quantity>) -> bool {
    let shares = Vec::from_iter(frequencies.values().map(|share| share.value).filter(|&share| share > 0.0));
    let smallest = shares.iter().copied().fold(1.0, f64::min);
    shares.len() > 1 && shares.iter().all(|&share| share <= NEARLY_EQUAL_RATIO * smallest)
}

pub fn table(page: &mut Page, heading: &str, frequencies: &IndexMap<String, Quantity>, basis: &Basis) {
    let coming = || frequencies.values().filter(|share| share.value > 0.0);
    let count = coming().count();
    let bias = |share: &Quantity| share.value * count as f64 - 1.0;
    let mut shown: Vec<_> = frequencies.iter().collect();
    if shown.len() > ROWS {
        shown.retain(|(_, share)| share.value > 0.0);
    }
    if shown.len() > ROWS && !page.shows_extra("every outcome") {
        shown.sort_by(|(_, a), (_, b)| b.value.total_cmp(&a.value));
        shown.truncate(LIKELIEST_ROWS);
    }
    let fractions_fit =
        shown.iter().all(|(_, share)| share.exact.as_ref().is_some_and(|exact| exact.len() <= FRACTION));
    let most = shown.iter().map(|(_, share)| share.value).fold(0.0, f64::max);
    let decimals = if coming().all(|share| bias(share).abs() < 0.001) { 4 } else { 2 };
    let has_bias = are_nearly_equal(frequencies) || page.shows_extra("how far each share is from an even split");
    let row = |&(output, share): &(&String, &Quantity)| {
        let Some(bias) = Some(bias(share)).filter(|_| share.value > 0.0) else {
            let verdict = match share.high {
                _ if share.is_zero() => "never",
                Some(_) => "not seen",
                None => "0%",
            };
            return [vec![output.clone(), verdict.to_owned()], vec![String::new(); 5]].concat();
        };
        let sign = if bias < 0.0 { '-' } else { '+' };
        let bias = match margin(share) {
            Some(margin) if margin * count as f64 >= bias.abs() => "unclear".to_owned(),
            _ if bias.abs() < 1e-12 => "none".to_owned(),
            _ => format!("{sign}{}", percent(bias.abs(), decimals).trim_start_matches('>')),
        };
        let margin = interval(share, |value| percent(value, 3));
        let fraction = share.exact.as_ref().filter(|_| fractions_fit);
        vec![
            output.clone(),
            percent(share.value, 3),
            cell(margin),
            cell(fraction),
            one_in(share),
            cell(has_bias.then_some(bias)),
            bar(share.value / most),
        ]
    };
    let numbers = ["Share", "95% interval", "Fraction", "1 in", "Bias"].map(Column::right);
    page.table(
        &[&[Column::left(heading)], &numbers[..], &[Column::bars()]].concat(),
        &shown.iter().map(row).collect::<Vec<_>>(),
    );
    if shown.len() < count {
        let outputs = grouped(count);
        page.line(
            Plain,
            basis.spell(message!("These are the likeliest of {outputs} outcomes. {} lists them all.", Setting::Csv)),
        );
    } else if !fractions_fit && shown.iter().all(|(_, share)| share.exact.is_some()) && page.detail.is_full {
        page.line(Quiet, basis.spell(message!("The fractions are too long to show here. {} has them.", Setting::Json)));
    }
}
