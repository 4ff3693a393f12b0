//! What can be said when a recording is too short to fix the seeds: how many bits are free, which coming outputs are
//! certain all the same, and how many more to record.

use dashu_int::UBig;
use luck_lang::{Int, Sight};

use super::solve::{self, Outline, Problem, Solution};
use super::solving::Effort;
use super::{Found, KnownBits, Outlook, Question, Search, Shortfall};
use crate::Seeds;

/// How many times as many outputs as the rate so far suggests are looked through for the equations that are missing.
const LOOK_AHEAD: f64 = 8.0;
/// The most outputs that are.
const MAX_LOOK_AHEAD: usize = 1 << 15;

/// What a solver can say of candidates that are not listed.
pub(super) struct Remainder {
    pub outline: Outline,
    /// The further outputs that would give all the equations which are missing.
    outputs_to_fix: Option<usize>,
}

impl Search<'_> {
    pub(super) fn remainder(&self, solution: &mut Solution) -> Option<Remainder> {
        let Question { predict, limit, .. } = self.question;
        let outline = self.can_predict().then(|| solution.listing.outline(predict, limit))??;
        Some(Remainder { outputs_to_fix: self.outputs_to_fix(&outline), outline })
    }

    /// Fills in an answer from an outline of its matches, which are a whole linear space.
    pub(super) fn with_whole_space(&self, mut found: Found, outline: &Outline) -> Found {
        let classes = |all: &[Vec<Int>]| -> Vec<(Seeds, UBig)> {
            all.iter().filter_map(|cells| self.space.class_of(&self.seeds_of_cells(cells))).collect()
        };
        let lowest = classes(&outline.lowest);
        let (first, weight) = &lowest[0];
        found.distinct = 1 << outline.dimension;
        found.count = weight << outline.dimension;
        found.bits = self.bits();
        found.free_bits = Some(outline.dimension as f64);
        let mut cells = first.cells().zip(&outline.free);
        let mut known = |live: Int| {
            let (value, free) = cells.next().expect("a cell for each mask");
            KnownBits { live, mask: live & !free, value: value & live & !free }
        };
        found.known = self.masks().into_iter().map(|masks| masks.into_iter().map(&mut known).collect()).collect();
        found.next = outline.coming.iter().map_while(Clone::clone).collect();
        let lowest = Vec::from_iter(lowest.iter().map(|(seeds, _)| (Int::ZERO, seeds.clone())));
        self.describe(
            &mut found,
            &lowest,
            &Vec::from_iter(classes(&outline.sample).into_iter().map(|(seeds, _)| seeds)),
        );
        found
    }

    /// Adds what is left to learn to an answer from a solver, if its matches were not all listed.
    pub(super) fn with_what_is_left(&self, mut found: Found, remainder: Option<&Remainder>) -> Found {
        match found.shortfall {
            Some(Shortfall::Crowded(bits)) => found.free_bits = bits,
            Some(Shortfall::Wide(_)) => found.obstacles = self.obstacles(),
            _ => {}
        }
        if let Some(Remainder { outline, .. }) = remainder {
            found.next = outline.coming.iter().map_while(Clone::clone).collect();
            let later = outline.coming.iter().enumerate().skip(found.next.len());
            found.certain = later.filter_map(|(ahead, output)| Some((ahead, output.clone()?))).collect();
        }
        let by_equations = remainder.and_then(|remainder| remainder.outputs_to_fix);
        let by_rate = || {
            let bits_each = self.cached_surprisal(false) / self.question.goal.recording.len() as f64;
            let free_bits = found.free_bits.filter(|_| found.shortfall.is_some() && bits_each > 0.0)?;
            Some((free_bits / bits_each).ceil() as usize)
        };
        if let Some(outputs) = by_equations.or_else(by_rate) {
            found.outlook = Some(Outlook::Settled(outputs));
        }
        found
    }

    /// It is found in the game of one of the candidates.
    fn outputs_to_fix(&self, outline: &Outline) -> Option<usize> {
        let recording = self.question.goal.recording;
        let rate = (self.bits() - outline.dimension as f64).max(1.0) / recording.len() as f64;
        let ahead = ((LOOK_AHEAD * outline.dimension as f64 / rate) as usize + 64).min(MAX_LOOK_AHEAD);
        let seeds = self.seeds_of_cells(&outline.sample[0]);
        let outputs = self.following(&mut self.player(), &seeds, 0, recording.len() + ahead);
        // What was seen only in part stays so.
        let sight = |(position, output): (usize, &Vec<Int>)| {
            recording
                .get(position)
                .filter(|sight| sight.allows(output))
                .cloned()
                .unwrap_or_else(|| Sight::exactly(output))
        };
        let longer = Vec::from_iter(outputs.iter().enumerate().map(sight));
        let slots = self.slots();
        let problem = Problem { recording: &longer, ..self.problem(&slots, Effort::Always) };
        let needed = solve::outputs_to_fix(problem).ok()?;
        needed.checked_sub(recording.len()).filter(|&more| more > 0)
    }
}
