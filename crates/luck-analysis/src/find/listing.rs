//! What is said of the matches of a search: their order, the bits that they share, their slips and what comes next.

use std::collections::BTreeMap;

use dashu_int::UBig;
use luck_engine::{Interpreter, Pause};
use luck_lang::{Diagnostic, Int};

use super::align::{align, compare};
use super::tally::{SAMPLE, agree};
use super::{Found, Match, Outlook, Search, score};
use crate::game::space::KnownBits;
use crate::{Output, Seeds};

/// A class that matches. The best are the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ranked {
    pub rank: Int,
    pub seeds: Seeds,
    /// The number of seeds in it.
    pub weight: UBig,
}

impl Search<'_> {
    /// Fills in an answer from all its matches, each with the number of seeds in its class.
    pub(super) fn with_matches(&self, found: Found, matches: BTreeMap<Seeds, UBig>) -> Result<Found, Diagnostic> {
        let ranks = self.ranks(matches.keys())?;
        let ranked = matches.into_iter().zip(ranks).map(|((seeds, weight), rank)| Ranked { rank, seeds, weight });
        let mut ranked: Vec<_> = ranked.collect();
        let mut found = self.with_ranked(found, &mut ranked);
        if self.can_predict() && found.shortfall.is_none() {
            found.next = self.agreed_outputs(&ranked);
        }
        let sample = Vec::from_iter(ranked.iter().step_by(ranked.len() / SAMPLE + 1).map(|class| class.seeds.clone()));
        self.describe(&mut found, &self.first_of(&ranked), &sample);
        self.require_scored(found)
    }

    /// Sorts all the matches, and fills in what can be said of them without playing any.
    pub(super) fn with_ranked(&self, mut found: Found, matches: &mut [Ranked]) -> Found {
        matches.sort_unstable();
        found.count = matches.iter().map(|class| &class.weight).sum();
        found.distinct = matches.len() as u128;
        found.bits = self.space.bits;
        found.known = self.known_bits(matches);
        found.matches = self.listed(&self.first_of(matches));
        found
    }

    fn first_of(&self, matches: &[Ranked]) -> Vec<(Int, Seeds)> {
        matches.iter().take(self.kept()).map(|class| (class.rank, class.seeds.clone())).collect()
    }

    fn ranks<'s>(&self, matches: impl Iterator<Item = &'s Seeds>) -> Result<Vec<Int>, Diagnostic> {
        let Some((program, packing)) = score::program(self, false)? else {
            return Ok(matches.map(|_| Int::ZERO).collect());
        };
        let mut game = Interpreter::new(&program);
        let rank = |seeds: &Seeds| {
            game.start(seeds.cells());
            while let Pause::Busy | Pause::Rest = game.resume() {}
            let mut words: Vec<_> = game.output().iter().map(|word| word.as_u32()).collect();
            words.resize(packing.words(), 0);
            packing.decode(&words)[0] * score::sign(self)
        };
        Ok(matches.map(rank).collect())
    }

    fn known_bits(&self, matches: &[Ranked]) -> Vec<Vec<KnownBits>> {
        let Some(first) = matches.first() else { return Vec::new() };
        let of_cell = |seed: usize, cell: usize, live: Int| {
            let value = first.seeds.0[seed][cell];
            let differing = matches.iter().fold(Int::ZERO, |bits, class| bits | (class.seeds.0[seed][cell] ^ value));
            let mask = live & !differing;
            KnownBits { live, mask, value: value & mask }
        };
        let of_seed = |(seed, masks): (usize, Vec<Int>)| {
            masks.into_iter().enumerate().map(|(cell, live)| of_cell(seed, cell, live)).collect()
        };
        self.masks().into_iter().enumerate().map(of_seed).collect()
    }

    /// The outputs after the recording on which all matches agree.
    fn agreed_outputs(&self, matches: &[Ranked]) -> Vec<Output> {
        let mut agreed = None;
        let mut player = self.player();
        let length = self.question.goal.recording.len();
        for class in matches {
            let wanted = agreed.as_ref().map_or(self.question.predict, Vec::len);
            if wanted == 0 {
                break;
            }
            agree(&mut agreed, &self.following(&mut player, &class.seeds, length, wanted));
        }
        agreed.unwrap_or_default()
    }

    fn listed(&self, first: &[(Int, Seeds)]) -> Vec<Match> {
        let is_scored = self.question.goal.errors > 0 || self.question.goal.best.is_some();
        let to_match = |(rank, seeds): &(Int, Seeds)| Match {
            seeds: seeds.clone(),
            score: is_scored.then(|| rank * score::sign(self)),
            ..Match::default()
        };
        first.iter().take(self.question.limit).map(to_match).collect()
    }

    /// Lists the `first` matches, each after its rank, and adds what those and a fair sample say of what comes next.
    pub(super) fn describe(&self, found: &mut Found, first: &[(Int, Seeds)], sample: &[Seeds]) {
        let goal = self.question.goal;
        found.matches = self.listed(first);
        if self.can_predict() && !goal.is_aligned && found.shortfall.is_none() && !sample.is_empty() {
            let (outlook, likeliest) = Outlook::of(self, sample, found.distinct);
            found.outlook = Some(outlook);
            if found.next.is_empty() {
                found.likeliest = likeliest;
            }
        }
        if goal.errors > 0 && goal.best.is_none() && !goal.has_condition {
            self.add_slips(found, first);
        }
    }

    /// Aligns the first matches with the recording, and predicts from those with the fewest errors.
    fn add_slips(&self, found: &mut Found, first: &[(Int, Seeds)]) {
        let goal = self.question.goal;
        let predict = self.question.predict;
        let fewest = first.first().map(|&(errors, _)| errors);
        let mut player = self.player();
        let mut next = None;
        for (place, (errors, seeds)) in first.iter().enumerate() {
            let outputs = self.following(&mut player, seeds, 0, goal.recording.len() + goal.errors as usize + predict);
            let align = if goal.is_aligned { compare } else { align };
            let Some(alignment) = align(&outputs, goal.recording, goal.errors) else { continue };
            if Some(*errors) == fewest {
                for end in alignment.ends {
                    agree(&mut next, &outputs[end..outputs.len().min(end + predict)]);
                }
            }
            if let Some(listed) = found.matches.get_mut(place) {
                listed.slips = alignment.slips;
            }
        }
        let has_all_the_best =
            first.len() as u128 == found.distinct || fewest < first.last().map(|&(errors, _)| errors);
        found.next = if found.shortfall.is_none() && has_all_the_best { next.unwrap_or_default() } else { Vec::new() };
    }
}
