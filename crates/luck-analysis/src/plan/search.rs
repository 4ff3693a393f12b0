//! Dijkstra's search, with all the states of one cost expanded together. Where that takes too long, the same search
//! runs as a beam, which keeps only the most promising states of each cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use luck_lang::Verdict;

use super::choices::Choices;
use super::table::{Table, hash};
use super::{Edge, Edges, Fate, Halt};
use crate::Resources;

/// The most moves in a row that may cost nothing, and how many are worth a warning.
pub(super) const FREE_ROUNDS: u32 = 100_000;
const FREE_CHAIN: u32 = 64;
/// The most that a route may cost.
const DEAREST: u32 = u32::MAX - 2;
/// The first beam's width, and the factor from each to the next.
const NARROWEST: usize = 64;
const WIDER: u32 = 4;
/// The states whose slots are read ahead together.
const AHEAD: usize = 256;
/// The parent of the first state.
const ROOT: u32 = u32::MAX;

/// What kept a search from being complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Its time.
    Time,
    /// Its memory.
    Memory,
    /// It was stopped from outside.
    Stopped,
    /// A log of draws ran out.
    Draws,
    /// Too many moves in a row cost nothing.
    Free,
    /// Costs grew past 32 bits.
    Cost,
}

#[derive(Debug)]
pub(super) struct Aim {
    pub maximizes: bool,
    pub budget: Option<u32>,
    /// For each fault, whether it only says that the draws ran out.
    pub out_of_draws: Vec<bool>,
}

#[derive(Debug)]
pub(super) struct Best {
    pub cost: u32,
    pub value: i64,
    pub choices: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Findings {
    pub best: Option<Best>,
    pub states: u64,
    pub beam: Option<usize>,
    /// For each fault that was met, the first value at fault and how often.
    pub failures: BTreeMap<u32, (i64, u64)>,
    pub lacks_values: bool,
    pub free: Option<u32>,
}

/// How a state was reached: from which of the states that were expanded, and by which choice.
#[derive(Clone, Copy, Debug)]
struct Way {
    parent: u32,
    choice: u32,
}

/// A state that waits to be expanded.
#[derive(Clone, Copy, Debug)]
struct Entry {
    way: Way,
    cost: u32,
    distance: u32,
    value: i64,
}

#[derive(Debug, Default)]
struct Bucket {
    entries: Vec<Entry>,
    states: Vec<u32>,
}

pub(super) struct Search<'s, 'c> {
    choices: &'s mut Choices<'c>,
    aim: Aim,
    resources: &'s Resources,
    began: Instant,
    time: Duration,
    /// The least that a move has cost, if anything. A beam takes costs that differ by less as one.
    grain: u32,
    pub findings: Findings,
}

/// One search, from the start.
struct Pass<'p> {
    aim: &'p Aim,
    findings: &'p mut Findings,
    words: usize,
    table: Table,
    /// By cost, in grains.
    buckets: BTreeMap<u32, Bucket>,
    grain: u32,
    least_step: u32,
    waiting: usize,
    trail: Vec<Way>,
    /// The last step of the best route, if that is of this pass.
    last: Option<Way>,
    /// Routes that cost this much or more are of no use.
    ceiling: u32,
    /// The least cost from which some routes could not be followed, and why.
    horizon: Option<(Limit, u32)>,
    hashes: Vec<u64>,
}

impl<'s, 'c> Search<'s, 'c> {
    pub fn new(
        choices: &'s mut Choices<'c>,
        aim: Aim,
        resources: &'s Resources,
        began: Instant,
        time: Duration,
    ) -> Self {
        Self { choices, aim, resources, began, time, grain: u32::MAX, findings: Findings::default() }
    }

    /// Unless the findings are proved, gives what ended the search and the cost below which it tried everything.
    pub fn run(&mut self) -> Result<Option<(Limit, u32)>, Halt> {
        let (mut limit, mut bound) = match self.pass(None, self.time / 2)?.1 {
            Some((limit @ (Limit::Time | Limit::Memory), bound)) => (limit, bound),
            end => return Ok(end),
        };
        for width in std::iter::successors(Some(NARROWEST), |width| width.checked_mul(WIDER as usize)) {
            // A beam that has lost its way has to leave time for a wider one.
            let (start, left) = (self.began.elapsed(), self.time.saturating_sub(self.began.elapsed()));
            let is_hopeful = self.findings.beam.is_some() && self.findings.best.is_some();
            let (ending, end) = self.pass(Some(width), start + if is_hopeful { left } else { left / 2 })?;
            let Some((_, reached)) = end else { return Ok(None) };
            bound = bound.max(reached);
            let (took, left) = (self.began.elapsed() - start, self.time.saturating_sub(self.began.elapsed()));
            match ending {
                None => self.findings.beam = Some(width),
                Some(Limit::Time) if !is_hopeful && left > self.time / 16 => continue,
                Some(last @ (Limit::Stopped | Limit::Free)) => limit = last,
                Some(_) => {}
            }
            if ending.is_some() || self.findings.best.is_some() && took * WIDER > left {
                break;
            }
        }
        let is_met = !self.aim.maximizes && self.findings.best.as_ref().is_some_and(|best| best.cost <= bound);
        Ok(Some((limit, bound)).filter(|_| !is_met))
    }

    /// Gives the limit that broke it off, and what it leaves unproved.
    fn pass(
        &mut self,
        width: Option<usize>,
        deadline: Duration,
    ) -> Result<(Option<Limit>, Option<(Limit, u32)>), Halt> {
        let ((start, landing), choices) = (self.choices.start(), &mut *self.choices);
        let grain = if width.is_some() && self.grain < u32::MAX { self.grain } else { 1 };
        let mut pass = Pass::new(&self.aim, &mut self.findings, start.len(), grain);
        pass.take(&Edges { list: vec![Edge { from: 0, choice: 0, landing }], states: start }, &[(ROOT, 0)]);

        let (monitor, memory) = (&self.resources.monitor, self.resources.memory);
        let check = |pass: &mut Pass, held: usize| {
            let elapsed = self.began.elapsed();
            monitor.report((elapsed.as_secs_f64() / self.time.as_secs_f64()).min(1.0));
            // A beam can do without knowing where it has been.
            if width.is_some() && pass.bytes() + held > memory && pass.table.bytes() > memory / 4 {
                pass.table = Table::new(pass.words);
            }
            let is_full = pass.bytes() + held > memory || pass.trail.len() > 1 << 31;
            let limits = [
                (monitor.check().is_err(), Limit::Stopped),
                (is_full, Limit::Memory),
                (elapsed > deadline, Limit::Time),
            ];
            limits.into_iter().find(|(is_reached, _)| *is_reached).map_or(Ok(()), |(_, limit)| Err(Halt::At(limit)))
        };
        let (mut ending, mut latest, mut rounds) = (None, 0, 0);
        while let Some((key, mut bucket)) = pass.buckets.pop_first().filter(|(key, _)| key * grain < pass.ceiling) {
            rounds = if std::mem::replace(&mut latest, key) == key { rounds + 1 } else { 0 };
            if rounds >= FREE_CHAIN {
                pass.findings.free = Some(bucket.entries[0].way.choice);
            }
            let size = bucket.entries.len();
            if let Some(width) = width.filter(|&width| size > width) {
                bucket = bucket.best(width);
                pass.give_up(Limit::Time, key * grain);
            }
            let expanded =
                if rounds < FREE_ROUNDS { pass.expand(&bucket, choices, &check) } else { Err(Halt::At(Limit::Free)) };
            pass.waiting -= size;
            match expanded {
                Ok(()) => {}
                Err(Halt::At(limit)) => {
                    pass.give_up(limit, key * grain);
                    ending = Some(limit);
                    break;
                }
                Err(halt) => return Err(halt),
            }
        }
        self.grain = self.grain.min(pass.least_step);
        // Whatever lay beyond the horizon matters only if it could have been better.
        let unproved = pass.horizon.filter(|&(_, cost)| cost < pass.ceiling);
        pass.keep_best();
        Ok((ending, unproved.map(|(limit, cost)| (ending.unwrap_or(limit), cost))))
    }
}

impl Bucket {
    /// Those that are nearest the goal, and then highest. Hashes break ties, so that no move is favoured.
    fn best(self, count: usize) -> Self {
        let states = self.states.chunks_exact(self.states.len() / self.entries.len());
        let mut all: Vec<_> =
            self.entries.iter().zip(states).map(|(entry, state)| (entry, state, hash(state))).collect();
        all.select_nth_unstable_by_key(count, |&(entry, _, hash)| {
            (entry.distance, Reverse(entry.value), entry.cost, hash)
        });
        let kept = all[..count].iter();
        Self {
            entries: kept.clone().map(|own| *own.0).collect(),
            states: kept.flat_map(|own| own.1).copied().collect(),
        }
    }
}

impl<'p> Pass<'p> {
    fn new(aim: &'p Aim, findings: &'p mut Findings, words: usize, grain: u32) -> Self {
        let known = findings.best.as_ref().filter(|_| !aim.maximizes).map(|best| best.cost);
        let ceiling = known.or(aim.budget.map(|budget| budget.saturating_add(1))).unwrap_or(u32::MAX);
        let (buckets, waiting, trail, last, horizon, hashes) = Default::default();
        let (table, least_step) = (Table::new(words), u32::MAX);
        Self { aim, findings, words, table, buckets, grain, least_step, waiting, trail, last, ceiling, horizon, hashes }
    }

    /// With an allowance for the spare room in buckets.
    fn bytes(&self) -> usize {
        let waiting = self.waiting * (size_of::<Entry>() + 4 * self.words) * 3 / 2 + self.buckets.len() * 256;
        self.table.bytes() + size_of_val(&self.trail[..]) + waiting
    }

    fn give_up(&mut self, limit: Limit, cost: u32) {
        self.horizon = self.horizon.filter(|&(_, before)| before <= cost).or(Some((limit, cost)));
    }

    /// Expands those of a bucket that have not been reached more cheaply since.
    fn expand(
        &mut self,
        bucket: &Bucket,
        choices: &mut Choices,
        check: &impl Fn(&mut Self, usize) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (batch, words) = (choices.batch(), self.words);
        for (entries, states) in bucket.entries.chunks(batch).zip(bucket.states.chunks(batch * words)) {
            let (mut parents, mut fresh) = (Vec::with_capacity(entries.len()), Vec::with_capacity(states.len()));
            for (entries, states) in entries.chunks(AHEAD).zip(states.chunks(AHEAD * words)) {
                self.table.warm(states, &mut self.hashes);
                for ((entry, state), &hash) in entries.iter().zip(states.chunks_exact(words)).zip(&self.hashes) {
                    if self.table.cost(hash, state).is_none_or(|least| least >= entry.cost) {
                        parents.push((self.trail.len() as u32, entry.cost));
                        fresh.extend(state.iter().copied());
                        self.trail.push(entry.way);
                    }
                }
            }
            let Some(least) = parents.iter().map(|&(_, cost)| cost).min().filter(|&cost| cost < self.ceiling) else {
                continue;
            };
            self.findings.states += parents.len() as u64;
            choices.expand(&fresh, &mut |edges, held| {
                self.take(edges, &parents);
                check(self, held).map(|()| self.ceiling.saturating_sub(least + 1))
            })?;
        }
        Ok(())
    }

    /// Follows some edges. `parents` has the place in the trail and the cost of each state that they come from.
    fn take(&mut self, edges: &Edges, parents: &[(u32, u32)]) {
        let mut hashes = std::mem::take(&mut self.hashes);
        for (list, states) in edges.list.chunks(AHEAD).zip(edges.states.chunks(AHEAD * self.words)) {
            self.table.warm(states, &mut hashes);
            for ((edge, state), &hash) in list.iter().zip(states.chunks_exact(self.words)).zip(&hashes) {
                let ((parent, before), landing) = (parents[edge.from as usize], edge.landing);
                let (way, cost) =
                    (Way { parent, choice: edge.choice }, before.saturating_add(landing.cost).min(DEAREST + 1));
                let entry = Entry { way, cost, distance: landing.distance, value: landing.value };
                let is_plain = landing.fate == Fate::Open && landing.distance > 0 && cost <= DEAREST;
                if cost >= self.ceiling || !is_plain && !self.arrive(entry, landing.fate) {
                    continue;
                }
                match self.table.lower(hash, state, cost) {
                    Ok(()) => {
                        let bucket =
                            self.buckets.entry(if self.grain == 1 { cost } else { cost / self.grain }).or_default();
                        bucket.entries.push(entry);
                        bucket.states.extend(state.iter().copied());
                        self.waiting += 1;
                        self.least_step = self.least_step.min(landing.cost.wrapping_sub(1).saturating_add(1));
                    }
                    Err(known) if landing.cost == 0 && known == cost => self.findings.free = Some(edge.choice),
                    Err(_) => {}
                }
            }
        }
        self.hashes = hashes;
    }

    /// Deals with a move that has met the goal, failed or ended the game. Says whether to go on from there.
    fn arrive(&mut self, Entry { way, cost, distance, value }: Entry, fate: Fate) -> bool {
        if let Fate::Failed(fault) = fate {
            self.findings.failures.entry(fault).or_insert((value, 0)).1 += 1;
            if self.aim.out_of_draws[fault as usize] {
                self.give_up(Limit::Draws, cost);
            }
            return false;
        }
        if cost > DEAREST {
            self.give_up(Limit::Cost, cost);
            return false;
        }
        let is_better = |best: &Best| (value, Reverse(cost)) > (best.value, Reverse(best.cost));
        if distance == 0 && value == Verdict::NO_VALUE {
            self.findings.lacks_values = true;
        } else if distance == 0 && self.findings.best.as_ref().is_none_or(is_better) {
            (self.findings.best, self.last) = (Some(Best { cost, value, choices: Vec::new() }), Some(way));
            if !self.aim.maximizes {
                self.ceiling = cost;
            }
        }
        fate == Fate::Open && self.aim.maximizes
    }

    /// Reads the best route back from the trail.
    fn keep_best(self) {
        let Some((last, best)) = self.last.zip(self.findings.best.as_mut()) else { return };
        let ways = std::iter::successors(Some(last), |way| self.trail.get(way.parent as usize).copied());
        best.choices = ways.filter(|way| way.parent != ROOT).map(|way| way.choice).collect();
        best.choices.reverse();
    }
}
