//! What is found out about loops. The surveys of some seeds add up to that of them all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use dashu_int::UBig;
use luck_lang::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Unsettled;
use super::points::{Fate, PointTable};
use crate::game::Abort;
use crate::game::walker::Key;
use crate::{Declined, Seeds};

/// One loop.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// Its steps, over the live bits.
    pub length: UBig,
    /// The steps until the dead bits have come round too, if that was cheap to get.
    pub full_length: Option<UBig>,
    /// The seeds that end in it.
    pub seeds: UBig,
    /// One of them, if any is known.
    pub example: Option<Seeds>,
    /// If it was walked: some of its states in order, each with the steps to the next.
    pub(crate) path: Vec<(Vec<u32>, u32)>,
}

/// Why a survey is not of every seed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// It was stopped.
    Stopped,
    /// The walk would pass the memory budget.
    Memory,
    /// There are too many seeds, so it is of a sample.
    Seeds,
    /// One game was followed as far as is allowed, or until the work was stopped, and did not come round.
    Steps(Unsettled),
    /// Some game had not come round when the work ran out, although another had.
    Work,
    /// The loops come from algebra, which could not rule out that a step meets a run-time error.
    MayFail,
}

impl Shortfall {
    /// What work that was given up leaves a survey short of. An error of the model's stays an error.
    pub(super) fn of(abort: Abort) -> Result<Self, Diagnostic> {
        match abort {
            Abort::Cancelled => Ok(Shortfall::Stopped),
            Abort::Declined(Declined::Memory(_)) => Ok(Shortfall::Memory),
            Abort::Declined(_) => Ok(Shortfall::Work),
            Abort::Error(error) => Err(error),
        }
    }
}

/// The games that end.
#[derive(Clone, Debug, Default)]
pub struct Ends {
    /// Their seeds.
    pub seeds: UBig,
    /// The most steps that one of them starts.
    pub most_steps: u64,
}

impl Ends {
    fn add(&mut self, other: Ends) {
        self.seeds += other.seeds;
        self.most_steps = self.most_steps.max(other.most_steps);
    }
}

/// The loops of a game.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The variables of the live state, each with its bits, the widest first.
    pub variables: Vec<(String, u32)>,
    /// The seeds in question.
    pub total: UBig,
    /// Those whose loop or end was found.
    pub followed: UBig,
    /// The number of loops.
    pub count: UBig,
    /// The longest of them.
    pub loops: Vec<Loop>,
    /// For each lead-in, the seeds that have it.
    pub lead_ins: BTreeMap<u64, UBig>,
    /// A seed with the longest lead-in.
    pub slowest: Option<Seeds>,
    /// The games that end, and so have no loop.
    pub ends: Ends,
    /// Whether it comes from algebra.
    pub is_algebra: bool,
    /// Why it is not the whole answer.
    pub shortfall: Option<Shortfall>,
}

impl Survey {
    /// Adds the survey of other seeds, none of which ends in one of these loops.
    pub(super) fn extend(&mut self, other: Survey) {
        if other.lead_ins.keys().next_back() > self.lead_ins.keys().next_back() {
            self.slowest = other.slowest;
        }
        for (lead_in, seeds) in other.lead_ins {
            *self.lead_ins.entry(lead_in).or_default() += seeds;
        }
        self.followed += other.followed;
        self.count += other.count;
        self.loops.extend(other.loops);
        self.ends.add(other.ends);
        self.sort();
    }

    pub(super) fn sort(&mut self) {
        self.loops.sort_by_cached_key(|found| {
            (Reverse(found.length.clone()), Reverse(found.seeds.clone()), found.example.clone())
        });
    }
}

/// Some numbered games that have the same fate.
#[derive(Clone, Copy, Debug)]
pub(super) struct FateGroup {
    pub fate: Fate,
    /// How many they are.
    pub games: u64,
    /// The least of their numbers.
    pub first: u64,
}

impl FateGroup {
    pub fn of_one(fate: Fate, game: u64) -> Self {
        Self { fate, games: 1, first: game }
    }
}

/// The survey of some numbered games that were walked.
#[derive(Debug, Default)]
pub(super) struct PartialSurvey<K> {
    /// By its least distinguished point: each loop, with the first game that ends in it.
    loops: BTreeMap<K, (Loop, u64)>,
    /// The longest lead-in, and the first game that has it.
    slowest: Option<(u64, Reverse<u64>)>,
    rest: Survey,
}

impl<K: Key> PartialSurvey<K> {
    pub fn loops(&self) -> usize {
        self.loops.len()
    }

    /// Whether a game has been counted that ends as this fate does: in the same loop, or in none.
    pub fn has_met(&self, table: &PointTable<K>, fate: Fate) -> bool {
        match fate.cycle() {
            Some(cycle) => self.loops.contains_key(&table.cycle(cycle).points[0].0),
            None => !self.rest.ends.seeds.is_zero(),
        }
    }

    /// Counts games that each stand for `weight` seeds, and whose states have `words` words. A loop's path is given
    /// only if the loop is not yet among those `with_path`.
    pub fn add(
        &mut self,
        table: &PointTable<K>,
        groups: impl IntoIterator<Item = FateGroup>,
        weight: &UBig,
        with_path: &mut FxHashSet<u32>,
        words: usize,
    ) {
        let mut cycles = FxHashMap::<u32, (u64, u64)>::default();
        let mut lead_ins = FxHashMap::<u64, u64>::default();
        let mut part = Self::default();
        for FateGroup { fate, games, first } in groups {
            let (cycle, lead_in) = match fate {
                Fate::On { cycle, .. } => (cycle, 0),
                Fate::Joins { cycle, lead_in } => (cycle, lead_in),
                Fate::Ends(steps) => {
                    part.rest.ends.add(Ends { seeds: weight * games, most_steps: steps });
                    continue;
                }
                Fate::Open => continue,
            };
            let (count, least) = cycles.entry(cycle).or_insert((0, first));
            *count += games;
            *least = first.min(*least);
            *lead_ins.entry(lead_in).or_default() += games;
            part.slowest = part.slowest.max(Some((lead_in, Reverse(first))));
        }
        part.rest.lead_ins.extend(lead_ins.into_iter().map(|(lead_in, games)| (lead_in, weight * games)));
        for (number, (games, first)) in cycles {
            let cycle = table.cycle(number);
            let path = if with_path.insert(number) { cycle.path(words) } else { Vec::new() };
            let found = Loop { length: cycle.length.into(), seeds: weight * games, path, ..Loop::default() };
            part.loops.insert(cycle.points[0].0.clone(), (found, first));
        }
        self.absorb(part);
    }

    pub fn absorb(&mut self, other: Self) {
        for (name, (more, its_first)) in other.loops {
            let (found, first) = self.loops.entry(name).or_insert((Loop::default(), its_first));
            found.length = more.length;
            found.seeds = &found.seeds + more.seeds;
            *first = its_first.min(*first);
            if found.path.is_empty() {
                found.path = more.path;
            }
        }
        for (lead_in, seeds) in other.rest.lead_ins {
            *self.rest.lead_ins.entry(lead_in).or_default() += seeds;
        }
        self.rest.ends.add(other.rest.ends);
        self.slowest = self.slowest.max(other.slowest);
    }

    pub fn conclude(self, seeds: impl Fn(u64) -> Seeds, shortfall: Option<Shortfall>) -> Survey {
        let mut survey = Survey {
            followed: self.rest.lead_ins.values().sum::<UBig>() + &self.rest.ends.seeds,
            count: self.loops.len().into(),
            loops: self
                .loops
                .into_values()
                .map(|(found, first)| Loop { example: Some(seeds(first)), ..found })
                .collect(),
            slowest: self.slowest.map(|(_, Reverse(game))| seeds(game)),
            shortfall,
            ..self.rest
        };
        survey.sort();
        survey
    }
}
