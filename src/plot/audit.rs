//! The charts of an audit.

use super::{MAX_BARS, Panel, Series, draw};
use crate::report::{Audit, Bins, Tail};

/// Each as the text of an SVG.
pub(crate) fn charts(audit: &Audit) -> Vec<String> {
    let panels = [counts(audit), total(audit), variants(audit)];
    panels.into_iter().flatten().filter_map(|panel| draw(None, &[panel]).ok()).collect()
}

fn bars(title: &str, columns: Vec<String>, series: Vec<Series>, unit: &'static str) -> Option<Panel<'static>> {
    (1..=MAX_BARS).contains(&columns.len()).then(|| Panel::Chart {
        title: title.to_owned(),
        columns,
        series,
        unit,
        has_lines: false,
    })
}

fn counts(audit: &Audit) -> Option<Panel<'static>> {
    let series = |name: &str, value: fn(&Tail) -> f64| (name.to_owned(), audit.tails.values().map(value).collect());
    let expected = series("expected", |tail| tail.expected.as_ref().map_or(0.0, |mean| mean.value));
    let series = vec![expected, series("seen", |tail| tail.observed.to_f64())];
    bars(&format!("How often each {} came", audit.basis.noun.one), audit.tails.keys().cloned().collect(), series, "")
}

fn total(audit: &Audit) -> Option<Panel<'static>> {
    let observed = audit.total.as_ref()?.observed.to_i128()?;
    let bins = Bins::new(&[audit.totals.clone(), vec![(observed, 1.0)]], 50)?;
    let fair: Vec<_> = bins.chances(&audit.totals).into_iter().map(|chance| chance * 100.0).collect();
    let mark = bins.chances(&[(observed, fair.iter().copied().fold(0.0, f64::max))]);
    let columns = (0..bins.count).map(|bin| bins.ends(bin)[0].to_string()).collect();
    let game = if audit.cheat.is_some() { "cheated game" } else { "fair game" };
    let series = vec![(format!("{game}s"), fair), ("where this run falls".to_owned(), mark)];
    bars(&format!("The total worth of a {game}, and of this run"), columns, series, "%")
}

fn variants(audit: &Audit) -> Option<Panel<'static>> {
    let ratios = audit.variants.iter().filter_map(|(name, variant)| Some((name.clone(), variant.allowing_slips()?)));
    let (columns, values) = ratios.unzip();
    bars(
        "Each variant's likelihood ratio, in powers of ten: above 0 it fits better",
        columns,
        vec![(String::new(), values)],
        "",
    )
}
