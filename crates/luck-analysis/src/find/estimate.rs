//! How many matches a sweep will end with, judged from its start.

use luck_lang::Sight;

use super::{Search, Tally};

/// With this many matches, their own rate is the best guide.
const ENOUGH: u128 = 8;

impl Search<'_> {
    /// Roughly, the classes among `all` that match by chance, from a tally of `swept`.
    ///
    /// If none has matched yet, the furthest that any got tells how fast games drop out: about one
    /// in `swept` gets that far.
    pub fn expected_matches(&self, tally: &Tally, swept: u128, all: u128) -> f64 {
        if tally.classes >= ENOUGH || !self.can_predict() {
            return tally.classes as f64 / swept as f64 * all as f64;
        }
        let bits = |sights: &[Sight]| sights.iter().map(|sight| sight.bits(&self.question.model.output)).sum::<f64>();
        let (recording, reached) = (self.question.goal.recording, tally.furthest as usize);
        // The best game got past `reached` outputs, and on average halfway through the next.
        let passed = (bits(&recording[..reached]) + bits(&recording[..recording.len().min(reached + 1)])) / 2.0;
        all as f64 / (swept as f64).powf(bits(recording) / passed.max(f64::MIN_POSITIVE))
    }
}
