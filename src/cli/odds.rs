//! What `odds` prints.

use lucksmith::report::{Odds, Quantity};

use super::page::{Column, MARK, PLAIN, QUIET, bar, counted, decimal, grouped, percent};
use super::sheet::cell;
use super::{Answer, Page, Sheet, Status};

/// The rows of a table that is too long to print whole.
const ROWS: usize = 64;
/// The longest fraction that fits the table.
const FRACTION: usize = 21;

impl Answer for Odds {
    fn status(&self) -> Status {
        Status::of(&self.basis, true)
    }

    fn page(&self) -> Page {
        let mut page = Page::about(&self.basis);
        if !self.frequencies.is_empty() {
            shares(&mut page, self);
            page.blank();
        }
        if let Some(repeat) = &self.repeat {
            let (even, share) = (self.bias.len(), figure(repeat, |share| percent(share, 3)));
            let against = if even > 1 {
                format!("; an even deal of {} gives {}", grouped(even), percent(1.0 / even as f64, 3))
            } else {
                String::new()
            };
            let share = if is_impossible(repeat) { "never".to_owned() } else { share };
            page.paragraph((QUIET, "Repeats: "), &format!("{share}{against}"));
        }
        if let Some(worth) = self.worth.as_ref().filter(|worth| worth.mean.value != 0.0 || worth.sd.value != 0.0) {
            let [mean, sd] = [&worth.mean, &worth.sd].map(|quantity| figure(quantity, decimal));
            page.paragraph((QUIET, "Worth:   "), &format!("mean {mean}; standard deviation {sd}"));
        }
        page.close(&self.basis)
    }

    fn sheet(&self) -> Sheet {
        let row = |figure: &str, output: &str, quantity: &Quantity| {
            let Quantity { value, exact, low, high, .. } = quantity;
            vec![
                figure.into(),
                output.into(),
                value.to_string(),
                cell(exact.as_ref()),
                cell(*low),
                cell(*high),
                cell(self.bias.get(output)),
            ]
        };
        let shares = self.frequencies.iter().map(|(output, share)| row("share", output, share));
        let worth =
            self.worth.iter().flat_map(|worth| [row("worth.mean", "", &worth.mean), row("worth.sd", "", &worth.sd)]);
        let rows = shares.chain(self.repeat.iter().map(|repeat| row("repeat", "", repeat))).chain(worth);
        Sheet::new(["figure", "output", "value", "exact", "low", "high", "bias"], rows).close(&self.basis)
    }
}

fn is_impossible(share: &Quantity) -> bool {
    share.exact.as_deref() == Some("0")
}

fn shares(page: &mut Page, odds: &Odds) {
    let mut shown: Vec<_> = odds.frequencies.iter().collect();
    if shown.len() > ROWS {
        shown.retain(|(output, _)| odds.bias.contains_key(*output));
    }
    if shown.len() > ROWS {
        shown.sort_by(|(_, a), (_, b)| b.value.total_cmp(&a.value));
        shown.truncate(20);
    }
    let fractions_fit =
        shown.iter().all(|(_, share)| share.exact.as_ref().is_some_and(|exact| exact.len() <= FRACTION));
    let most = shown.iter().map(|(_, share)| share.value).fold(0.0, f64::max);
    let decimals = if odds.bias.values().all(|bias| bias.abs() < 0.001) { 4 } else { 2 };
    let row = |&(output, share): &(&String, &Quantity)| {
        let Some(&bias) = odds.bias.get(output) else {
            let verdict = if is_impossible(share) { "never" } else { "not seen" };
            return [vec![output.clone(), verdict.to_owned()], vec![String::new(); 5]].concat();
        };
        let margin = margin(share).map(|margin| format!("± {}", percent(margin, 3)));
        let fraction = share.exact.as_ref().filter(|_| fractions_fit);
        let sign = if bias < 0.0 { '-' } else { '+' };
        let bias = match self::margin(share) {
            Some(margin) if margin * odds.bias.len() as f64 >= bias.abs() => "unclear".to_owned(),
            _ if bias.abs() < 1e-12 => "even".to_owned(),
            _ => format!("{sign}{}", percent(bias.abs(), decimals)),
        };
        let one_in = if share.value > 1e-9 {
            grouped(format!("{:.2}", 1.0 / share.value))
        } else {
            format!("{:.2e}", 1.0 / share.value)
        };
        vec![
            output.clone(),
            percent(share.value, 3),
            cell(margin),
            cell(fraction),
            one_in,
            bias,
            bar(share.value / most),
        ]
    };
    let numbers = ["Share", "95% sure", "Fraction", "1 in", "Bias"].map(Column::right);
    page.table(
        &[&[Column::left("")], &numbers[..], &[Column::left("").styled(MARK)]].concat(),
        &shown.iter().map(row).collect::<Vec<_>>(),
    );
    if shown.len() < odds.bias.len() {
        page.line(
            PLAIN,
            format!("These are the likeliest of {}. --csv lists them all.", counted(odds.bias.len(), "output")),
        );
    } else if !fractions_fit && shown.iter().all(|(_, share)| share.exact.is_some()) {
        page.line(QUIET, "The fractions are too long to show here. --json has them.");
    }
}

/// The wider side of an interval.
fn margin(quantity: &Quantity) -> Option<f64> {
    Some((quantity.high? - quantity.value).max(quantity.value - quantity.low?))
}

/// A quantity, with its fraction or its margin.
fn figure(quantity: &Quantity, show: impl Fn(f64) -> String) -> String {
    let fraction = quantity.exact.as_ref().filter(|exact| exact.contains('/') && exact.len() <= FRACTION);
    match (fraction, margin(quantity)) {
        (Some(fraction), _) => format!("{} ({fraction})", show(quantity.value)),
        (_, Some(margin)) => format!("{} ± {}", show(quantity.value), show(margin)),
        _ => show(quantity.value),
    }
}
