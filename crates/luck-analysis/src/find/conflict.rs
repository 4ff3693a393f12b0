//! For a recording that a solver finds no seed for: the most outputs of it that any seed deals.

use super::candidates::Wanted;
use super::solving::Effort;
use super::{Goal, Search};
use crate::Seeds;
use crate::game::compiled::is_deterministic;
use crate::tuning::find::{MAX_CONFLICT_SEARCH_BITS, MIN_SOLVING_BITS};

/// A start of the recording with fewer matches than this has them all followed, which ends the bisection.
const FEW_MATCHES: usize = 16;

impl Search<'_> {
    /// By bisection, unless that is too much for a solver that took `work` on the whole recording.
    pub(super) fn longest_solved_prefix(&self, work: f64) -> Option<usize> {
        let recording = self.question.goal.recording;
        let rounds = (recording.len() as f64).log2().max(1.0);
        if !self.can_predict() || !is_deterministic(&self.game) || work + rounds.log2() > MAX_CONFLICT_SEARCH_BITS {
            return None;
        }
        let mut dealt = 0;
        let mut not_dealt = recording.len();
        while dealt + 1 < not_dealt {
            let middle = dealt.midpoint(not_dealt);
            let mut search = self.with_goal(Goal { recording: &recording[..middle], ..Goal::default() });
            search.limit_solving(MIN_SOLVING_BITS.max(work + 2.0));
            let replayed = search.replay_candidates(Effort::Always, Wanted::Seeds(FEW_MATCHES)).ok()?;
            match (replayed.matches.len(), replayed.is_whole()) {
                (0, true) => not_dealt = middle,
                (0, false) => return None,
                (_, true) => return replayed.matches.keys().map(|seeds| self.dealt_by(seeds)).max(),
                (_, false) => dealt = middle,
            }
        }
        Some(dealt)
    }

    /// The first outputs of the recording that some seeds deal.
    fn dealt_by(&self, seeds: &Seeds) -> usize {
        let recording = self.question.goal.recording;
        let outputs = self.following(&mut self.player(), seeds, 0, recording.len());
        recording.iter().zip(&outputs).take_while(|(sight, output)| sight.allows(output)).count()
    }
}
