//! The parts of `odds` that have to be asked for: a pattern, droughts and a total.

use indexmap::IndexMap;

use crate::answer::Page;
use crate::answer::figure::{figure, full_chance, one_in, spread};
use crate::answer::page::Tone::{Bad, Quiet};
use crate::answer::page::{Column, Topic, bar};
use crate::report::wording::{decimal, grouped, percent};
use crate::report::{Bins, Droughts, Integer, Noun, Pattern, Total};

/// The most rows of a histogram.
const ROWS: u32 = 20;

pub fn pattern(page: &mut Page, pattern: &Pattern, n: Option<u64>, noun: &Noun) {
    let Pattern { text, within, chance, matches, ever, wait, .. } = pattern;
    let within = within.map_or("in a whole game".to_owned(), |n| format!("within {}", noun.counted(n)));
    page.paragraph((Quiet, "Pattern: "), text);
    page.set_topic(Topic::Pattern);
    if chance.is_zero() {
        page.paragraph((Bad, "Chance:  "), &format!("impossible {within}"));
    } else {
        let is_worked_out = chance.low.unwrap_or(chance.value) > 0.0 && chance.value < 0.5;
        let odds = if is_worked_out { format!(", or 1 in {}", one_in(chance)) } else { String::new() };
        page.paragraph((Quiet, "Chance:  "), &format!("{} {within}{odds}", full_chance(chance)));
        let per = if n.is_some() { "on average".to_owned() } else { format!("per {} in the long run", noun.one) };
        page.paragraph(
            (Quiet, "Matches: "),
            &format!("{} {per}, counting each {} that completes the pattern", figure(matches, decimal), noun.one),
        );
    }
    match (ever, wait) {
        (Some(ever), Some(wait)) => {
            let games = if ever.value == 1.0 {
                String::new()
            } else {
                format!(", in the {} of games that have one", crate::answer::figure::chance(ever))
            };
            page.paragraph(
                (Quiet, "Wait:    "),
                &format!(
                    "{} {} on average until the first match{games}",
                    figure(wait, decimal),
                    noun.after(&decimal(wait.value))
                ),
            );
        }
        (Some(ever), None) if ever.is_zero() && n.is_some() => {
            page.paragraph((Quiet, "Wait:    "), "it cannot come later either")
        }
        _ => {}
    }
    page.blank();
}

pub fn droughts(page: &mut Page, droughts: &Droughts, noun: &Noun) {
    let Droughts { output, at_least, mean, sd, quantiles, distribution, .. } = droughts;
    page.paragraph((Quiet, "Drought: "), &format!("{at_least} or more {} in a row without {output}", noun.many));
    page.paragraph(
        (Quiet, "Number:  "),
        &if mean.is_zero() { "none; a drought is impossible".to_owned() } else { spread(mean, sd) },
    );
    let chances = (0..).zip(distribution).map(|(count, chance)| (count, chance.value));
    histogram(page, "Droughts", "number of droughts", chances.collect(), quantiles);
}

pub fn total(page: &mut Page, Total { mean, sd, quantiles, distribution, .. }: &Total) {
    page.blank();
    page.paragraph((Quiet, "Total:   "), &spread(mean, sd));
    page.set_topic(Topic::Total);
    let chances = distribution.iter().filter_map(|(total, chance)| Some((total.parse().ok()?, chance.value)));
    histogram(page, "Total", "total", chances.collect(), quantiles);
    page.set_topic(Topic::Total);
}

/// `figure` is what the heading stands for, within a sentence.
fn histogram(
    page: &mut Page,
    heading: &str,
    figure: &str,
    chances: Vec<(i128, f64)>,
    quantiles: &IndexMap<String, Integer>,
) {
    page.blank();
    let Some(bins) = Bins::new(std::slice::from_ref(&chances), ROWS).filter(|_| chances.len() > 1) else { return };
    let heights = bins.chances(&chances);
    let most = heights.iter().copied().fold(0.0, f64::max);
    let row = |(bin, &height): (usize, &f64)| {
        let [first, last] = bins.ends(bin);
        let from_here = chances.iter().filter(|&&(value, _)| value >= first).map(|&(_, chance)| chance).sum::<f64>();
        let is_all = chances.iter().all(|&(value, chance)| value >= first || chance == 0.0) && from_here > 1.0 - 1e-12;
        let range = if first == last { grouped(first) } else { format!("{}..{}", grouped(first), grouped(last)) };
        let length = if height > 0.0 { bar(height / most) } else { String::new() };
        vec![
            range,
            percent(height, 3),
            percent(if is_all { 1.0 } else { from_here.min(1.0 - f64::EPSILON) }, 3),
            length,
        ]
    };
    let columns = [&[heading, "Chance", "Or more"].map(Column::right)[..], &[Column::bars()]].concat();
    page.table(&columns, &heights.iter().enumerate().map(row).collect::<Vec<_>>());
    page.blank();
    let names: Vec<_> = quantiles.keys().map(|name| format!("{}%", &name[1..])).collect();
    let columns: Vec<_> = [Column::left("Percentile").toned(Quiet)]
        .into_iter()
        .chain(names.iter().map(|name| Column::right(name)))
        .collect();
    page.table(&columns, &[[heading.to_owned()].into_iter().chain(quantiles.values().map(grouped)).collect()]);
    if quantiles.contains_key("p95") {
        page.line(Quiet, format!("The 95% column is the {figure} that 95% of games stay at or below."));
    }
    page.blank();
}
