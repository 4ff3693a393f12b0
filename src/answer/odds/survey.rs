//! The parts of `odds` that come unasked: shares, pairs, gaps and what never comes.

use indexmap::{IndexMap, IndexSet};
use luck_lang::{Setting, message};

use crate::answer::Page;
use crate::answer::figure::{brief, full_chance, spread};
use crate::answer::page::Column;
use crate::answer::page::Tone::Quiet;
use crate::answer::shares::{self, ROWS};
use crate::answer::sheet::cell;
use crate::report::wording::{counted, decimal, grouped, percent};
use crate::report::{Entropy, Gaps, Never, Odds, Quantity, Value};

/// The most outputs whose pairs and gaps are printed.
const MAX_PAIRED_OUTPUTS: usize = 12;
/// The most rules about what never comes that are printed.
const MAX_RULES: usize = 10;
/// The most sequences that are printed of each such rule.
const MAX_SEQUENCES: usize = 8;

pub fn shares(page: &mut Page, odds: &Odds) {
    if !odds.frequencies.is_empty() {
        shares::table(page, "", &odds.frequencies, &odds.basis);
        page.blank();
    }
    if odds.bias.is_empty() || odds.bias.len() > ROWS {
        fields(page, &odds.fields);
    }
    if let Some(repeat) = &odds.repeat {
        let even = (odds.bias.len() > 1).then_some(odds.bias.len());
        let against =
            even.map(|even| format!("; an even deal of {} gives {}", grouped(even), percent(1.0 / even as f64, 3)));
        page.paragraph((Quiet, "Repeats: "), &format!("{}{}", full_chance(repeat), cell(against)));
    }
    if let Some(worth) = odds.worth.as_ref().filter(|worth| worth.mean.value != 0.0 || worth.sd.value != 0.0) {
        page.paragraph((Quiet, "Worth:   "), &spread(&worth.mean, &worth.sd));
    }
    if let Some(Entropy { alone, after_one, after_all, .. }) = odds.entropy {
        let known = [(after_one, "the one before"), (after_all, "the whole game")];
        let known = known.into_iter().filter_map(|(bits, seen)| Some(format!("; {:.3} knowing {seen}", bits?)));
        page.paragraph((Quiet, "Entropy: "), &format!("{alone:.3} bits an output{}", known.collect::<String>()));
    }
}

fn fields(page: &mut Page, fields: &IndexMap<String, IndexMap<String, Quantity>>) {
    let row = |(field, shares): (&String, &IndexMap<String, Quantity>)| {
        let order = |(_, a): &(_, &Quantity), (_, b): &(_, &Quantity)| a.value.total_cmp(&b.value);
        let ends = [shares.iter().min_by(order), shares.iter().rev().max_by(order)].into_iter().flatten();
        let ends = ends.flat_map(|(value, share)| [value.clone(), crate::answer::figure::chance(share)]);
        [field.clone(), shares.len().to_string()].into_iter().chain(ends).collect()
    };
    let columns =
        [&[Column::left("Field")], &["Values", "Rarest", "Share", "Likeliest", "Share"].map(Column::right)[..]]
            .concat();
    if !fields.is_empty() {
        page.table(&columns, &fields.iter().map(row).collect::<Vec<_>>());
        page.blank();
    }
}

/// A heat map, shaded in letters so that it reads without colour too.
pub fn pairs(page: &mut Page, odds: &Odds) {
    let followers = odds.followers();
    if !(2..=MAX_PAIRED_OUTPUTS).contains(&followers.len()) {
        return;
    }
    let most = followers.values().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let row = |(&first, chances): (&&str, &Vec<f64>)| {
        let shade = |(&chance, &second): (&f64, &&str)| match odds.pairs[first][second].is_zero() {
            true => "never".to_owned(),
            false if chance > 0.0 && chance < 0.0005 => "<0.1 ·".to_owned(),
            false => {
                format!("{:.1} {}", chance * 100.0, ["·", "░", "▒", "▓", "█"][(chance / most * 4.0).round() as usize])
            }
        };
        [first.to_owned()].into_iter().chain(chances.iter().zip(followers.keys()).map(shade)).collect()
    };
    let room = (64 / followers.len()).saturating_sub(2).max(6);
    let mut headings: Vec<String> = followers.keys().map(|name| name.chars().take(room).collect()).collect();
    // Names that look alike once they are cut are numbered instead.
    let is_numbered = headings.iter().collect::<IndexSet<_>>().len() < headings.len();
    if is_numbered {
        headings = (1..=headings.len()).map(|number| format!("#{number}")).collect();
    }
    let columns = [Column::left("Next, in %")].into_iter().chain(headings.iter().map(|heading| Column::right(heading)));
    page.blank();
    let mut rows: Vec<Vec<_>> = followers.iter().map(row).collect();
    if is_numbered {
        for (row, number) in rows.iter_mut().zip(&headings) {
            row[0] = format!("{number} {}", row[0]);
        }
    }
    page.table(&columns.collect::<Vec<_>>(), &rows);
}

pub fn gaps(page: &mut Page, odds: &Odds) {
    let row = |(output, Gaps { mean, p99, longest, .. }): (&String, &Gaps)| {
        vec![
            output.clone(),
            brief(mean, decimal),
            cell(p99.map(grouped)),
            longest.map_or("unbounded".to_owned(), grouped),
        ]
    };
    let longest = if odds.sample_seed.is_some() { "Longest seen" } else { "Longest" };
    if (2..=MAX_PAIRED_OUTPUTS).contains(&odds.gaps.len()) {
        page.blank();
        let columns =
            [&[Column::left("Gap to next")], &["Mean", "99% within", longest].map(Column::right)[..]].concat();
        page.table(&columns, &odds.gaps.iter().map(row).collect::<Vec<_>>());
    }
}

pub fn never(page: &mut Page, odds: &Odds) {
    page.blank();
    let mut rules: Vec<_> = odds.never.iter().collect();
    rules.sort_by_key(|rule| (rule.sequences[0].len(), rule.again.is_empty()));
    // Longer sequences are many, and tell less.
    let shown = rules
        .iter()
        .take(MAX_RULES)
        .take_while(|rule| rules.len() <= MAX_RULES || rule.sequences[0].len() <= 2.max(rules[0].sequences[0].len()));
    let shown = shown.map(|rule| page.paragraph((Quiet, "Never:   "), &describe(rule))).count();
    if shown < rules.len() {
        let rest = counted(rules.len() - shown, "rule");
        let longest = odds.never_up_to;
        let text = odds.basis.spell(message!("{rest} more, of up to {longest} outputs. {} lists them.", Setting::Json));
        page.paragraph((Quiet, "Never:   "), &text);
    }
}

fn describe(Never { sequences, once, again, period, .. }: &Never) -> String {
    let is_letters = sequences.iter().flatten().all(|output| matches!(output, Value::Name(name) if name.len() == 1));
    let name = |sequence: &Vec<Value>| {
        sequence.iter().map(Value::to_string).collect::<Vec<_>>().join(if is_letters { "" } else { " " })
    };
    let more = sequences.len().checked_sub(MAX_SEQUENCES).filter(|&more| more > 0).map(|more| format!("{more} more"));
    let what = either(sequences.iter().take(MAX_SEQUENCES).map(name).chain(more));
    let length = sequences[0].len();
    let starts = [&once[..], again].concat();
    // Positions in a row are one stretch of outputs.
    let stretch = |run: &[usize]| match (run[0], run[run.len() - 1] + length - 1) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first} to {last}"),
    };
    let stretches = |starts: &[usize]| either(starts.chunk_by(|a, b| a + 1 == *b).map(stretch));
    let place = if starts.len() + length == 2 { "as output" } else { "within outputs" };
    match (&again[..], period) {
        ([], _) => format!("{what} {place} {}", stretches(once)),
        ([1], 1) => what,
        ([first], 1) if once.is_empty() => format!("{what} from output {first} on"),
        ([first], 1) => format!("{what} {place} {}, or from output {first} on", stretches(once)),
        _ => {
            // A stretch that runs from one period into the next is told whole, and its first part counts as opening.
            let wraps = again.last().is_some_and(|last| last + 1 == again[0] + period);
            let head = if wraps { again.chunk_by(|a, b| a + 1 == *b).next().map_or(0, <[_]>::len) } else { 0 };
            let again: Vec<_> =
                again[head..].iter().copied().chain(again[..head].iter().map(|start| start + period)).collect();
            let opening = &starts[..once.len() + head];
            let opening = if opening.is_empty() { String::new() } else { format!("{}, nor ", stretches(opening)) };
            let later: Vec<_> = again.iter().map(|start| start + period).collect();
            let is_one_stretch = later.windows(2).all(|pair| pair[0] + 1 == pair[1]);
            let later = if is_one_stretch { format!(", {}", stretches(&later)) } else { ",".to_owned() };
            format!("{what} {place} {}{}{later} and so on every {period} outputs", opening, stretches(&again))
        }
    }
}

/// `a`, `a or b`, or `a, b or c`.
fn either(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}
