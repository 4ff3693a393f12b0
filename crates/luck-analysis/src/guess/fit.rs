//! A generator that explains a stretch of a log: how convincing it is, and what it predicts.

use luck_lang::Int;

use super::MIN_PREDICTED_BITS;
use super::generator::{Generator, Kind, Transition};
use super::lagged::{Lagged, State};
use super::xor::Xor;

/// The bits from which a fit is worth mentioning. Of a thousand candidates, one gets ten by luck.
pub(super) const PROMISING_BITS: f64 = 20.0;
/// The bits that a generator with a few constants has to predict before its states come round again.
const FIRST_LAP_BITS: f64 = 8.0;

/// A generator, and the stretch of a log that it explains. Places are in the log, from 0.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The place of the first value that it explains.
    pub first: usize,
    /// The place of the first one after that which it does not, or the length of the log.
    pub end: usize,
    /// The values that fixed its constants and its state.
    pub fitted: usize,
    /// The other values, which it gets right.
    pub predicted: usize,
    /// What those are worth.
    pub bits: f64,
    /// The repeats that were taken for stalled frames.
    pub stalls: usize,
    /// The predicted values that came more than one step after the one before.
    pub leaps: usize,
    /// Whether the log comes round to a state that it had.
    pub has_looped: bool,
    /// Whether it holds to the end of the log.
    pub(super) reaches_end: bool,
    /// The bits that it predicts before the log comes round.
    pub(super) first_lap: f64,
    pub(super) generator: Generator,
    /// The state at the first value.
    pub(super) opening: State,
    /// The state at the last entry.
    pub(super) closing: State,
    /// Its first outputs, with `None` for those that the log lacks.
    pub(super) outputs: Vec<Option<Int>>,
}

impl Fit {
    /// Its family.
    pub fn kind(&self) -> Kind {
        self.generator.kind()
    }

    /// Whether it would be simpler with the bytes of the log in the other order.
    pub fn is_swapped(&self) -> bool {
        matches!(self.generator.rule, Transition::Xor(Xor { is_swapped: true, .. }))
    }

    /// Whether the model has a modulus that the log never reaches, and so is only a guess.
    pub(super) fn has_unseen_wrap(&self) -> bool {
        let mut stepped = self.outputs.iter().rev().skip(1).flatten();
        match &self.generator.rule {
            Transition::Counter { has_wrapped, .. } => !has_wrapped,
            Transition::Lcg(lcg) => self.generator.name.is_none() && !stepped.any(|&value| lcg.wraps(value)),
            _ => false,
        }
    }

    /// If a word of the state was not seen and is still not known: how many coming values do not depend on it.
    pub(super) fn before_unseen_word(&self) -> Option<usize> {
        let Transition::Lagged(lagged @ (Lagged::Subtractive | Lagged::Xorshift | Lagged::Twister)) =
            self.generator.rule
        else {
            return None;
        };
        let hole = self.outputs.iter().take(lagged.words()).position(Option::is_none)?;
        let entries = self.end - self.first - self.stalls;
        lagged.first_uses(hole).into_iter().filter_map(|place| place.checked_sub(entries)).min()
    }

    /// Up to `count` values that follow the log. They end before a wrap, if the log has shown none.
    pub fn predict(&self, count: usize) -> Vec<Int> {
        let mut values = self.next(count.min(self.before_unseen_word().unwrap_or(count)));
        if self.has_unseen_wrap() {
            let befores = [self.generator.show(&self.closing)].into_iter().chain(values.iter().copied());
            let wraps = |(before, &value): (Int, &Int)| match &self.generator.rule {
                Transition::Counter { lcg, .. } => value - before != lcg.stride(),
                Transition::Lcg(lcg) => lcg.wraps(before),
                _ => false,
            };
            let first_wrap = befores.zip(&values).position(wraps);
            values.truncate(first_wrap.unwrap_or(count));
        }
        values
    }

    /// The values that its model gives after the log.
    pub(super) fn next(&self, count: usize) -> Vec<Int> {
        let mut state = self.closing.clone();
        let next = |_| {
            self.generator.step(&mut state);
            self.generator.show(&state)
        };
        (0..count).map(next).collect()
    }

    /// A log that goes round a short loop predicts itself, whatever made the loop.
    pub(super) fn is_convincing(&self) -> bool {
        let in_first_lap = match self.kind() {
            Kind::Counter => f64::MIN,
            _ if self.generator.is_visible() && !self.generator.is_table() => FIRST_LAP_BITS,
            _ => MIN_PREDICTED_BITS,
        };
        self.bits >= MIN_PREDICTED_BITS && self.first_lap >= in_first_lap
    }

    pub(super) fn is_promising(&self) -> bool {
        !self.has_looped && self.bits >= PROMISING_BITS
    }

    /// More predictions are better, and leaps count for half. A short form is worth a few values more than a table.
    pub(super) fn score(&self) -> (isize, isize) {
        let clumsiness = if self.generator.is_table() { 8 } else { 0 };
        ((2 * self.predicted - self.leaps) as isize - clumsiness, -(self.fitted as isize))
    }
}
