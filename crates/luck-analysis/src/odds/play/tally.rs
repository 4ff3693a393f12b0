//! Counts from games, and the figures that follow. Each figure is one count over another.
//!
//! The outputs of a game are correlated, but batches of games are independent. So an interval comes from
//! how much a figure varies from batch to batch.

use std::collections::BTreeMap;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use luck_lang::Int;

use crate::odds::Question;
use crate::odds::findings::{Entropy, FEW, Findings, Gaps, Matches, Shares, quantile};
use crate::sums::Spread;
use crate::{Amount, Output};

/// The most cells of different outputs, and the most values of a sum, that are listed.
pub(super) const LISTED: usize = 1 << 16;
pub(crate) const BATCHES: u64 = 64;
/// Student's t for 95% on 63 degrees of freedom.
const T: f64 = 1.998;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sum {
    /// Of one output.
    Worth,
    /// Of a game.
    Total,
    Droughts,
}

/// What is counted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Games,
    /// Games that ended by themselves.
    Ended,
    Outputs,
    /// Outputs that have no count of their own.
    Unlisted,
    /// Tallies with too many different outputs to have all their pairs and gaps.
    Crowded,
    Count(Output),
    Cell((usize, Int)),
    Neighbours,
    Repeats,
    Pair([Output; 2]),
    /// For an output: its gaps, their lengths together, and those of one length.
    Gaps(Output),
    Span(Output),
    Gap(Output, u64),
    Power(Sum, usize),
    /// Games in which a sum has a value.
    Value(Sum, Int),
    /// Matches, games that have one, and the positions of their first ones together.
    Matches,
    Matched,
    Waits,
    /// Games that were cut off before their first match.
    Undecided,
    /// Nothing is ever counted under this.
    Nothing,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tally(BTreeMap<Key, IBig>);

impl Tally {
    pub fn add(&mut self, key: Key, count: impl Into<IBig>) {
        let count = count.into();
        if !count.is_zero() {
            *self.0.entry(key).or_default() += count;
        }
    }

    pub fn add_gaps(&mut self, output: &Output, length: u64, count: u64) {
        self.add(Key::Gaps(output.clone()), count);
        self.add(Key::Span(output.clone()), IBig::from(count) * length);
        self.add(Key::Gap(output.clone(), length), count);
    }

    pub fn get(&self, key: &Key) -> IBig {
        self.0.get(key).cloned().unwrap_or_default()
    }
}

/// All the tallies together.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// Each count in all, and for a sample in each batch.
    rows: BTreeMap<Key, (IBig, Vec<f64>)>,
    batches: usize,
    /// The cells of the outputs that are listed, under no sum, and the values of each sum.
    listed: BTreeMap<Option<Sum>, usize>,
}

impl Ledger {
    /// Adds games that each stand for `weight` of all.
    pub fn add_exactly(&mut self, tally: Tally, weight: &UBig) {
        self.add(tally, |(sum, _), count| *sum += count * weight);
    }

    pub fn add_batch(&mut self, tally: Tally) {
        let batch = self.batches;
        self.batches += 1;
        self.add(tally, |(sum, batches), count| {
            batches.resize(BATCHES as usize, 0.0);
            batches[batch] = count.to_f64().value();
            *sum += count;
        });
    }

    fn add(&mut self, tally: Tally, add: impl Fn(&mut (IBig, Vec<f64>), IBig)) {
        for (key, count) in tally.0 {
            let (list, size) = match &key {
                Key::Count(output) => (None, output.len()),
                Key::Unlisted => (None, LISTED + 1),
                Key::Value(sum, _) => (Some(*sum), 1),
                _ => (None, 0),
            };
            *self.listed.entry(list).or_default() += if self.rows.contains_key(&key) { 0 } else { size };
            let is_about_few = matches!(key, Key::Pair(_) | Key::Gaps(_) | Key::Span(_) | Key::Gap(..));
            if (size == 0 && !is_about_few) || self.is_listed(list) {
                add(self.rows.entry(key).or_default(), count);
            }
        }
    }

    fn is_listed(&self, list: Option<Sum>) -> bool {
        self.listed.get(&list).is_none_or(|&size| size <= LISTED)
    }

    pub fn total(&self, key: &Key) -> IBig {
        self.rows.get(key).map(|(sum, _)| sum.clone()).unwrap_or_default()
    }

    fn in_batch(&self, key: &Key) -> impl Fn(usize) -> f64 {
        let batches = self.rows.get(key).map_or(&[][..], |(_, batches)| batches);
        |batch| batches.get(batch).copied().unwrap_or(0.0)
    }

    /// A figure that is something over `bottom`. It varies as what each batch has beyond its share of that.
    fn estimate(&self, figure: RBig, top: impl Fn(usize) -> f64, bottom: &Key) -> Amount {
        let (value, whole, bottom) =
            (figure.to_f64().value(), self.total(bottom).to_f64().value(), self.in_batch(bottom));
        if self.batches == 0 {
            return Amount::exactly(figure);
        }
        let squares: f64 = (0..self.batches).map(|batch| (top(batch) - value * bottom(batch)).powi(2)).sum();
        let margin = T * (squares * self.batches as f64 / (self.batches - 1) as f64).sqrt() / whole;
        Amount { value, exact: None, interval: Some([value - margin, value + margin]) }
    }

    fn fraction(&self, top: &Key, bottom: &Key) -> Option<RBig> {
        Some(self.total(bottom))
            .filter(|bottom| !bottom.is_zero())
            .map(|bottom| RBig::from_parts_signed(self.total(top), bottom))
    }

    fn ratio(&self, top: &Key, bottom: &Key) -> Option<Amount> {
        Some(self.estimate(self.fraction(top, bottom)?, self.in_batch(top), bottom))
    }

    /// What never came may still have a rate of 3 in all the tries, so no interval is narrower.
    fn rate(&self, top: &Key, bottom: &Key, most: f64) -> Option<Amount> {
        let (amount, least) = (self.ratio(top, bottom)?, 3.0 / self.total(bottom).to_f64().value());
        let widen =
            |[low, high]: [f64; 2]| [low.min(amount.value - least).max(0.0), high.max(amount.value + least).min(most)];
        Some(Amount { interval: amount.interval.map(widen), ..amount })
    }

    fn chance(&self, top: &Key, bottom: &Key) -> Option<Amount> {
        self.rate(top, bottom, 1.0)
    }

    /// The chance of something that was never counted.
    fn unseen(&self, bottom: &Key) -> Option<Amount> {
        self.chance(&Key::Nothing, bottom)
    }

    /// For each key that `part` takes something from, that with the key's chance.
    fn chances<T>(&self, bottom: &Key, part: impl Fn(&Key) -> Option<T>) -> impl Iterator<Item = (T, Amount)> {
        self.rows.keys().filter_map(move |key| Some((part(key)?, self.chance(key, bottom)?)))
    }

    fn moments(&self, sum: Sum, bottom: &Key) -> Option<[Amount; 2]> {
        let [first, second] = [1, 2].map(|power| Key::Power(sum, power));
        let variance = self.fraction(&second, bottom)? - self.fraction(&first, bottom)?.sqr();
        let (mean, [sums, squares, counts]) =
            (self.ratio(&first, bottom)?, [&first, &second, bottom].map(|key| self.in_batch(key)));
        let centred = |batch| squares(batch) - 2.0 * mean.value * sums(batch) + mean.value.powi(2) * counts(batch);
        let sd = self.estimate(variance, centred, bottom).root();
        Some([mean, sd])
    }

    fn spread(&self, sum: Sum) -> Option<Spread> {
        let [mut mean, mut sd] = self.moments(sum, &Key::Games)?;
        // A sum that never varied may still be another in 3 of all the games.
        if let Some([_, rare]) = self.unseen(&Key::Games)?.interval.filter(|_| sd.value == 0.0) {
            let least = if sum == Sum::Droughts { 0.0 } else { f64::MIN };
            (mean.interval, sd.interval) =
                (Some([(mean.value - rare).max(least), mean.value + rare]), Some([0.0, rare.sqrt()]));
        }
        let value = |key: &Key| {
            if let Key::Value(own, value) = *key
                && own == sum
            {
                Some(value)
            } else {
                None
            }
        };
        let chances = self.chances(&Key::Games, value).filter(|_| self.is_listed(Some(sum))).collect();
        Some(Spread { mean, sd, chances, otherwise: self.unseen(&Key::Games)? })
    }

    fn has_few(&self, frequencies: &BTreeMap<Output, Amount>) -> bool {
        (1..=FEW).contains(&frequencies.len()) && !self.rows.contains_key(&Key::Crowded)
    }

    fn shares(&self, has_worth: bool) -> Option<Shares> {
        let counts =
            self.chances(&Key::Outputs, |key| if let Key::Count(output) = key { Some(output.clone()) } else { None });
        let frequencies: BTreeMap<_, _> = counts.filter(|_| self.is_listed(None)).collect();
        let pairs =
            self.chances(&Key::Neighbours, |key| if let Key::Pair(pair) = key { Some(pair.clone()) } else { None });
        Some(Shares {
            pairs: pairs.filter(|_| self.has_few(&frequencies)).collect(),
            frequencies,
            cells: self
                .chances(&Key::Outputs, |key| if let Key::Cell(cell) = key { Some(*cell) } else { None })
                .collect(),
            otherwise: self.unseen(&Key::Outputs)?,
            repeat: self.chance(&Key::Repeats, &Key::Neighbours),
            worth: self.moments(Sum::Worth, &Key::Outputs).filter(|_| has_worth),
            stops: self.rows.contains_key(&Key::Ended),
        })
    }

    fn gaps(&self, output: &Output) -> Option<Gaps> {
        let (all, [first, last]) =
            (Key::Gaps(output.clone()), [0, u64::MAX].map(|length| Key::Gap(output.clone(), length)));
        let share = |key: &Key| {
            if let Key::Gap(_, length) = key {
                Some((*length, self.fraction(key, &all)?.to_f64().value()))
            } else {
                None
            }
        };
        let lengths = || self.rows.range(&first..&last).filter_map(|(key, _)| share(key));
        let (p99, longest) = (quantile(lengths(), 0.99), lengths().next_back().map(|(length, _)| length));
        Some(Gaps { mean: self.ratio(&Key::Span(output.clone()), &all)?, p99, longest })
    }

    pub fn findings(&self, Question { model, outputs, pattern, drought, is_survey, .. }: Question) -> Findings {
        let (has_worth, per) =
            (model.worth(&[Int::ZERO]).is_some(), if outputs.is_some() { Key::Games } else { Key::Outputs });
        let matches = || {
            // The first matches that were seen are all there are only if no game was cut off without one.
            let is_whole = !self.rows.contains_key(&Key::Undecided);
            let (chance, wait) = (self.chance(&Key::Matched, &Key::Games)?, self.ratio(&Key::Waits, &Key::Matched));
            let count = self.rate(&Key::Matches, &per, f64::INFINITY)?;
            Some(Matches {
                within: outputs,
                ever: is_whole.then(|| chance.clone()),
                chance,
                count,
                wait: wait.filter(|_| is_whole),
            })
        };
        let shares = self.shares(has_worth);
        let surveyed = shares.as_ref().filter(|_| is_survey && outputs.is_none());
        let few = surveyed
            .into_iter()
            .filter(|shares| self.has_few(&shares.frequencies))
            .flat_map(|shares| shares.frequencies.keys());
        Findings {
            total: self.spread(Sum::Total).filter(|_| has_worth && outputs.is_some()),
            droughts: drought.and_then(|_| self.spread(Sum::Droughts)),
            pattern: pattern.and_then(|_| matches()),
            gaps: few.filter_map(|output| Some((output.clone(), self.gaps(output)?))).collect(),
            entropy: surveyed.and_then(Entropy::of),
            never: None,
            shares,
        }
    }
}

/// The shares of outputs, from how often each came in each of the [`BATCHES`].
pub(crate) fn shares_in_batches(batches: impl Iterator<Item: IntoIterator<Item = (Output, u64)>>) -> Option<Shares> {
    let mut ledger = Ledger::default();
    for counts in batches {
        let mut tally = Tally::default();
        for (output, count) in counts {
            tally.add(Key::Outputs, count);
            tally.add(Key::Count(output), count);
        }
        ledger.add_batch(tally);
    }
    ledger.shares(false)
}
