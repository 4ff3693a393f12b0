//! Tallies: how often each output came, in counts or in percentages.

pub(crate) mod amount;
pub(crate) mod lines;

use amount::{Amount, MOST, Scale, Share};
use luck_lang::{Diagnostic, Int, Location, Span, Type};
use rustc_hash::FxHashSet;

use crate::Read;
use crate::recording::Reader;

/// The most cells in all the outputs of a tally.
const CELLS: usize = 1 << 19;

/// How often each output came.
#[derive(Clone, Debug)]
pub struct Counts {
    /// The cells of each output that is listed, and how often it came.
    pub counts: Vec<(Vec<Int>, u64)>,
    /// The total, which is at least their sum. The rest are of the outputs that are not listed.
    pub outputs: u64,
    /// Sentences that say what was read and what was skipped.
    pub notes: Vec<String>,
}

/// A tally as it was written.
pub(crate) struct Tally {
    pub notes: Vec<String>,
    whole: Location,
    entries: Vec<Entry>,
    listed: FxHashSet<Vec<Int>>,
    /// The total that it gives itself.
    stated: Option<(u64, Span)>,
}

struct Entry {
    cells: Vec<Int>,
    name: Span,
    count: Option<u64>,
    share: Option<(Share, Span)>,
}

/// The one output that a part of the text names.
fn named(reader: &mut Reader, name: Span) -> Read<Vec<Int>> {
    reader.focus(name);
    let (sight, _) = reader.sight()?;
    let cells = match sight.choices() {
        [only] if !reader.has_more() => only.iter().map(|range| range.single()).collect(),
        _ => None,
    };
    cells.ok_or_else(|| reader.whole.source.at(name).error("a tally counts single outputs, and this is not one"))
}

impl Tally {
    pub fn new(whole: &Location) -> Self {
        let (notes, entries, listed, stated) = Default::default();
        Self { whole: whole.clone(), notes, entries, listed, stated }
    }

    /// Where it starts.
    pub fn place(&self) -> Location {
        self.whole.source.at(self.entries.first().map_or(self.whole.span, |entry| entry.name))
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.whole.source.at(span).error(message)
    }

    fn amount(&self, span: Span, scale: Scale) -> Read<Amount> {
        let text = &self.whole.source.text[span.start..span.end];
        Amount::read(text, scale).ok_or_else(|| {
            self.error(span, format!("`{text}` is not a count or a percentage"))
                .help("write a count in plain digits, and a percentage with `%`")
        })
    }

    /// Adds an output with its count, its share or both.
    pub fn add(&mut self, reader: &mut Reader, name: Span, amounts: &[(Span, Scale)]) -> Read<()> {
        let mut entry = Entry { cells: named(reader, name)?, name, count: None, share: None };
        for &(span, scale) in amounts {
            match self.amount(span, scale)? {
                Amount::Count(count) if entry.count.is_none() => entry.count = Some(count),
                Amount::Share(share) if entry.share.is_none() => entry.share = Some((share, span)),
                _ => return Err(self.error(span, "this output already has its number")),
            }
        }
        let text = reader.text(name);
        if amounts.is_empty() {
            return Err(self.error(name, format!("`{text}` has no count")).help("write 0 if it never came"));
        }
        if !self.listed.insert(entry.cells.clone()) {
            return Err(self
                .error(name, format!("`{text}` is in this tally twice"))
                .help("if this is a list of outputs in a table, pick their column with --column"));
        }
        if self.listed.len() * entry.cells.len() > CELLS {
            let limit = format!("the limit is {CELLS} different outputs, and fewer of records");
            return Err(self.error(name, "the tally is too long from here on").note(limit));
        }
        self.entries.push(entry);
        Ok(())
    }

    /// Takes the numbers of a line such as `Total: 565`. `100%` says nothing.
    pub fn add_total(&mut self, amounts: &[(Span, Scale)]) -> Read<()> {
        for &(span, scale) in amounts {
            if scale == Scale::Count
                && !self.whole.source.text[..span.end].ends_with('%')
                && let Amount::Count(total) = self.amount(span, scale)?
                && self.stated.replace((total, span)).is_some_and(|(other, _)| other != total)
            {
                return Err(self.error(span, "this tally already has another total"));
            }
        }
        Ok(())
    }

    /// Whole counts, given the `total` that the user may have added.
    pub fn counts(mut self, output: &Type, total: Option<u64>) -> Read<Counts> {
        let stated = self.stated;
        let of_total = |message: String| match stated {
            Some((_, span)) => self.error(span, message),
            None => Diagnostic::new(message),
        };
        if let Some(((stated, _), given)) = stated.zip(total).filter(|((stated, _), given)| stated != given) {
            return Err(of_total(format!("the total is {stated} here, and {given} by -n")));
        }
        let total = total.or(stated.map(|(total, _)| total));
        let kinds = output.ranges().map(|range| range.count().as_f64()).product::<f64>();
        let is_full = self.entries.len() as f64 >= kinds;
        let (counts, doubt) = match self.entries.iter().map(|entry| entry.count).collect::<Option<Vec<_>>>() {
            Some(counts) => (counts, None),
            None => self.apportion(total, is_full)?,
        };
        let sum = counts.iter().fold(0u64, |sum, &count| sum.saturating_add(count));
        let outputs = total.unwrap_or(sum);
        if outputs < sum || outputs > sum && is_full {
            return Err(of_total(format!("the total is {outputs}, but the counts add up to {sum}")));
        }
        if !(1..=MOST).contains(&outputs) {
            return Err(of_total(format!("the tally has {outputs} outputs, and has to have 1 to {MOST}")));
        }
        for (entry, &count) in self.entries.iter().zip(&counts) {
            // A share beside a count only has to be near, since it may have been cut off and not rounded.
            let is_off =
                |(share, _): &(Share, _)| (count as f64 / outputs as f64 - share.value).abs() > share.unit + 1e-9;
            if let Some((_, span)) = entry.share.filter(is_off) {
                let error = self.error(span, format!("this percentage is not {count} in {outputs}"));
                return Err(error.help("if some outputs are not listed, give the total with -n"));
            }
        }
        self.notes.extend(doubt);
        let rest = outputs - sum;
        self.notes.extend((rest > 0).then(|| format!("Outputs that are not listed make up the other {rest}.")));
        self.notes.extend((total.is_none() && !is_full).then(|| {
            "Outputs that are not listed were taken never to have come. If they did, give the total with -n.".to_owned()
        }));
        let counts = self.entries.into_iter().map(|entry| entry.cells).zip(counts).collect();
        Ok(Counts { counts, outputs, notes: self.notes })
    }

    /// The counts behind percentages, and a note on how sure they are.
    fn apportion(&self, total: Option<u64>, is_full: bool) -> Read<(Vec<u64>, Option<String>)> {
        let shares = self.entries.iter().map(|entry| match (entry.share, entry.count) {
            (Some(share), _) => Ok(share),
            (None, Some(0)) => Ok((Share { value: 0.0, unit: 0.0 }, entry.name)),
            _ => Err(self.error(entry.name, "this has a count, where others have only a percentage")),
        });
        let shares = shares.collect::<Read<Vec<_>>>()?;
        let total = total.ok_or_else(|| {
            self.error(shares[0].1, "percentages need the number of outputs that they are of")
                .help("give it with -n, as in `-n 500`")
        })?;
        let (mut counts, mut bounds) = (Vec::new(), Vec::new());
        for &(share, span) in &shares {
            let (least, most) = share.counts(total);
            if least > most {
                let percent = |count: u64| format!("{count} is {:.3}%", 100.0 * count as f64 / total as f64);
                let error = self.error(span, format!("no whole count in {total} gives this percentage"));
                return Err(error.note(format!("{}, and {}", percent(most), percent(least))).help("check it, and -n"));
            }
            counts.push(((share.value * total as f64).round() as u64).clamp(least, most));
            bounds.push((least, most));
        }
        let add = |counts: &mut dyn Iterator<Item = u64>| counts.map(i128::from).sum::<i128>();
        let (least, most) = (add(&mut bounds.iter().map(|both| both.0)), add(&mut bounds.iter().map(|both| both.1)));
        let (whole, mut missing) = (i128::from(total), i128::from(total) - add(&mut counts.iter().copied()));
        if least > whole || is_full && most < whole {
            let sum = 100.0 * shares.iter().map(|(share, _)| share.value).sum::<f64>();
            return Err(self
                .place()
                .error(format!("these percentages add up to {sum:.2}%, and not to all {total} outputs")));
        }
        // If they may be all there is, those that rounding moved the most go back, until they are.
        let is_all = most >= whole;
        let moved = |at: usize| (counts[at] as f64 - shares[at].0.value * total as f64) * missing.signum() as f64;
        let mut order: Vec<_> = (0..counts.len()).filter(|_| is_all).collect();
        order.sort_by(|&one, &other| moved(one).total_cmp(&moved(other)));
        let strides = [missing.abs() / counts.len() as i128, 1, whole];
        for (stride, at) in strides.into_iter().flat_map(|stride| order.iter().map(move |&at| (stride, at))) {
            let (old, (least, most)) = (i128::from(counts[at]), bounds[at]);
            let new = (old + missing.clamp(-stride, stride)).clamp(least.into(), most.into());
            (counts[at], missing) = (new as u64, missing - (new - old));
        }
        let doubts = bounds.iter().map(|(least, most)| most - least).filter(|&doubt| doubt > 0);
        let is_forced = is_all && (least == whole || most == whole || doubts.clone().count() == 1);
        let note = match doubts.max().filter(|_| !is_forced) {
            None => format!("The percentages were turned into counts of {total}."),
            Some(doubt) => {
                format!("The percentages are rounded, so each count of {total} may be off by up to {doubt}.")
            }
        };
        Ok((counts, Some(note)))
    }
}
