//! Dijkstra's algorithm with a bucket queue: all the states of one cost are expanded together. As a beam search, it
//! keeps only the most promising of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use luck_lang::{Diagnostic, Verdict};

use super::choices::{Choices, MAX_FREE_MOVES};
use super::cost_table::{CostTable, hash, with_words};
use super::record::{Criteria, Incumbent, Limit, SearchRecord};
use super::{Edge, Edges, Status};
use crate::Declined;
use crate::game::Abort;
use crate::math::budget::Exhausted;

/// The moves in a row that cost nothing which are worth a warning.
const FREE_MOVES_WARNING: u32 = 64;
/// The most that a route may cost.
pub const MAX_COST: u32 = 4_000_000_000;
/// The states whose slots are read ahead together.
const PREFETCHED_STATES: usize = 256;
/// The parent of the first state.
const ROOT: u32 = u32::MAX;

/// Whether the search may go on, if it holds this many bytes. Its work is its time.
type Watch<'w> = dyn Fn(usize) -> Result<(), Exhausted> + 'w;

#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    /// The states that are kept of each cost.
    pub width: usize,
    /// The width of a bucket: costs within this count as one. No move should cost less, unless it is free.
    pub grain: u32,
}

#[derive(Debug)]
pub(super) struct PassOutcome {
    /// The limit that broke it off.
    pub ending: Option<Limit>,
    /// Unless the best route is proved, why not, and the cost below which it tried everything.
    pub unproved: Option<(Limit, u32)>,
    /// The least that a move has cost, if anything.
    pub least_step: u32,
}

/// How a state was reached: from which of the states that were expanded, and by which choice.
#[derive(Clone, Copy, Debug)]
struct BackPointer {
    parent: u32,
    choice: u32,
}

/// A state that waits to be expanded.
#[derive(Clone, Copy, Debug)]
struct Entry {
    back: BackPointer,
    cost: u32,
    distance: u32,
    value: i64,
}

/// States that wait to be expanded, with the words of each.
#[derive(Debug, Default)]
struct Bucket {
    entries: Vec<Entry>,
    states: Vec<u32>,
}

/// One search, from the start.
pub(super) struct Pass<'p> {
    criteria: &'p Criteria,
    record: &'p mut SearchRecord,
    words: usize,
    table: CostTable,
    /// By cost, in grains.
    buckets: BTreeMap<u32, Bucket>,
    /// The latest states that were reached, which are not yet in their bucket, and the cost that they share.
    arrivals: Bucket,
    arrivals_cost: u32,
    grain: u32,
    width: Option<usize>,
    least_step: u32,
    /// The states in all the buckets.
    waiting: usize,
    /// How each state that has been expanded was reached.
    closed: Vec<BackPointer>,
    /// The last step of the best route, if that is of this pass.
    last: Option<BackPointer>,
    /// Routes that cost this much or more are of no use.
    ceiling: u32,
    /// The least cost from which some routes could not be followed, and why.
    horizon: Option<(Limit, u32)>,
    /// Scratch space.
    hashes: Vec<u64>,
}

impl Bucket {
    /// Those that are nearest the goal, and then highest, with the cheapest first. Hashes break ties, so that no move
    /// is favoured.
    fn best(self, count: usize) -> Self {
        let states = self.states.chunks_exact(self.states.len() / self.entries.len());
        let mut all: Vec<_> =
            self.entries.iter().zip(states).map(|(entry, state)| (entry, state, hash(state))).collect();
        if all.len() > count {
            all.select_nth_unstable_by_key(count, |&(entry, _, hash)| {
                (entry.distance, Reverse(entry.value), entry.cost, hash)
            });
            all.truncate(count);
        }
        all.sort_by_key(|(entry, ..)| entry.cost);
        Self {
            entries: all.iter().map(|&(entry, ..)| *entry).collect(),
            states: all.iter().flat_map(|&(_, state, _)| state).copied().collect(),
        }
    }
}

impl<'p> Pass<'p> {
    pub fn new(criteria: &'p Criteria, record: &'p mut SearchRecord, words: usize, beam: Option<Beam>) -> Self {
        let known = if criteria.maximizes { None } else { record.best.as_ref().map(|best| best.cost) };
        let ceiling = known.or(criteria.budget.map(|budget| budget.saturating_add(1))).unwrap_or(u32::MAX);
        Self {
            criteria,
            record,
            words,
            table: CostTable::new(words),
            buckets: BTreeMap::new(),
            arrivals: Bucket::default(),
            arrivals_cost: 0,
            grain: beam.map_or(1, |beam| beam.grain),
            width: beam.map(|beam| beam.width),
            least_step: u32::MAX,
            waiting: 0,
            closed: Vec::new(),
            last: None,
            ceiling,
            horizon: None,
            hashes: Vec::new(),
        }
    }

    pub fn run(mut self, choices: &mut Choices, watch: &Watch) -> Result<PassOutcome, Diagnostic> {
        let (start, result) = choices.start();
        self.relax(&Edges { list: vec![Edge { from: 0, choice: 0, result }], states: start }, &[(ROOT, 0)], self.words);
        let mut ending = None;
        let mut latest = 0;
        let mut rounds = 0;
        while ending.is_none()
            && let Some((key, mut bucket)) = self.buckets.pop_first()
            && key * self.grain < self.ceiling
        {
            rounds = if std::mem::replace(&mut latest, key) == key { rounds + 1 } else { 0 };
            if rounds >= FREE_MOVES_WARNING {
                self.record.free = Some(bucket.entries[0].back.choice);
            }
            let size = bucket.entries.len();
            let cost = key * self.grain;
            if let Some(width) = self.width {
                bucket = bucket.best(width);
            }
            if bucket.entries.len() < size {
                self.give_up(Limit::Time, cost);
            }
            ending = if rounds >= MAX_FREE_MOVES {
                Some(Limit::Free)
            } else {
                match self.expand(&bucket, choices, watch) {
                    Ok(()) => None,
                    Err(Abort::Cancelled) => Some(Limit::Stopped),
                    Err(Abort::Declined(Declined::Memory(_))) => Some(Limit::Memory),
                    Err(Abort::Declined(_)) => Some(Limit::Time),
                    Err(Abort::Error(error)) => return Err(error),
                }
            };
            if let Some(limit) = ending {
                self.give_up(limit, cost);
            }
            self.waiting -= size;
        }
        self.keep_best();
        // What lay beyond the horizon matters only if it could have been better.
        let unproved = self.horizon.filter(|&(_, cost)| cost < self.ceiling);
        Ok(PassOutcome {
            ending,
            unproved: unproved.map(|(limit, cost)| (ending.unwrap_or(limit), cost)),
            least_step: self.least_step,
        })
    }

    /// Ends the search at a limit. The mover has `held` bytes.
    fn check(&mut self, watch: &Watch, held: usize) -> Result<(), Abort> {
        // This allows for the spare room in buckets.
        let waiting = self.waiting * (size_of::<Entry>() + 4 * self.words) * 3 / 2 + self.buckets.len() * 256;
        let rest =
            if self.closed.len() < 1 << 31 { held + size_of_val(&self.closed[..]) + waiting } else { usize::MAX };
        match watch(rest.saturating_add(self.table.bytes())) {
            // A beam can do without knowing where it has been.
            Err(Exhausted::Memory) if self.width.is_some() && self.table.bytes() > rest / 4 => {
                self.table = CostTable::new(self.words);
                Ok(())
            }
            watched => Ok(watched?),
        }
    }

    /// Notes that some routes from `cost` on were not followed.
    fn give_up(&mut self, limit: Limit, cost: u32) {
        if self.horizon.is_none_or(|(_, before)| cost < before) {
            self.horizon = Some((limit, cost));
        }
    }

    fn expand(&mut self, bucket: &Bucket, choices: &mut Choices, watch: &Watch) -> Result<(), Abort> {
        let batch = choices.batch();
        let words = self.words;
        for (entries, states) in bucket.entries.chunks(batch).zip(bucket.states.chunks(batch * words)) {
            let (parents, fresh) = with_words!(words, self.settle(entries, states, words));
            let Some(&(_, least)) = parents.first().filter(|(_, cost)| *cost < self.ceiling) else { continue };
            self.record.states += parents.len() as u64;
            choices.expand(&fresh, &mut |edges, held| {
                with_words!(words, self.relax(edges, &parents, words));
                self.check(watch, held).map(|()| self.ceiling.saturating_sub(least + 1))
            })?;
        }
        Ok(())
    }

    /// Puts states on the closed list, unless a cheaper path to them has been found. Gives their places there and their
    /// costs, and their words.
    #[inline(always)]
    fn settle(&mut self, entries: &[Entry], states: &[u32], words: usize) -> (Vec<(u32, u32)>, Vec<u32>) {
        let mut parents = Vec::with_capacity(entries.len());
        let mut fresh = Vec::with_capacity(states.len());
        for (entries, states) in entries.chunks(PREFETCHED_STATES).zip(states.chunks(PREFETCHED_STATES * words)) {
            self.table.prefetch(
                states,
                words,
                entries.iter().map(|entry| (entry.distance, entry.value)),
                &mut self.hashes,
            );
            for ((entry, state), &hash) in entries.iter().zip(states.chunks_exact(words)).zip(&self.hashes) {
                if self.table.cost(hash, state).is_none_or(|least| least >= entry.cost) {
                    parents.push((self.closed.len() as u32, entry.cost));
                    fresh.extend_from_slice(state);
                    self.closed.push(entry.back);
                }
            }
        }
        (parents, fresh)
    }

    /// Relaxes some edges. `parents` has the place in the closed list and the cost of each state that they come from.
    #[inline(always)]
    fn relax(&mut self, edges: &Edges, parents: &[(u32, u32)], words: usize) {
        let mut hashes = std::mem::take(&mut self.hashes);
        for (list, states) in edges.list.chunks(PREFETCHED_STATES).zip(edges.states.chunks(PREFETCHED_STATES * words)) {
            self.table.prefetch(
                states,
                words,
                list.iter().map(|edge| (edge.result.distance, edge.result.value)),
                &mut hashes,
            );
            for ((edge, state), &hash) in list.iter().zip(states.chunks_exact(words)).zip(&hashes) {
                let (parent, before) = parents[edge.from as usize];
                let result = edge.result;
                let back = BackPointer { parent, choice: edge.choice };
                let cost = before.saturating_add(result.cost).min(MAX_COST + 1);
                let entry = Entry { back, cost, distance: result.distance, value: result.value };
                let is_plain = result.status == Status::Open
                    && result.distance > 0
                    && result.value != Verdict::NO_VALUE
                    && cost <= MAX_COST;
                if cost >= self.ceiling || !is_plain && !self.note_special(entry, result.status) {
                    continue;
                }
                match self.table.lower(hash, state, cost) {
                    Ok(()) => {
                        if cost != self.arrivals_cost {
                            self.file_arrivals(cost);
                        }
                        self.arrivals.entries.push(entry);
                        self.arrivals.states.extend_from_slice(state);
                        self.least_step = self.least_step.min(result.cost.wrapping_sub(1).saturating_add(1));
                    }
                    Err(known) if result.cost == 0 && known == cost => self.record.free = Some(edge.choice),
                    Err(_) => {}
                }
            }
        }
        self.hashes = hashes;
        self.file_arrivals(0);
    }

    /// Moves the arrivals to their bucket, and makes room for some of another cost.
    fn file_arrivals(&mut self, next: u32) {
        let cost = std::mem::replace(&mut self.arrivals_cost, next);
        let Bucket { entries, states } = &mut self.arrivals;
        if !entries.is_empty() {
            let bucket = self.buckets.entry(cost / self.grain).or_default();
            self.waiting += entries.len();
            bucket.entries.append(entries);
            bucket.states.append(states);
        }
    }

    /// Deals with a move that has met the goal, failed, ended the game or led where the goal fails to run. Says whether
    /// to go on from there.
    fn note_special(&mut self, Entry { back, cost, distance, value }: Entry, status: Status) -> bool {
        if let Status::Failed(fault) = status {
            self.record.failures.entry(fault).or_insert((value, 0)).1 += 1;
            if self.criteria.out_of_draws[fault as usize] {
                self.give_up(Limit::Draws, cost);
            }
            return false;
        }
        if cost > MAX_COST {
            self.give_up(Limit::Cost, cost);
            return false;
        }
        let is_better = |best: &Incumbent| (value, Reverse(cost)) > (best.value, Reverse(best.cost));
        if value == Verdict::NO_VALUE {
            self.record.lacks_values = true;
        } else if distance == 0 && self.record.best.as_ref().is_none_or(is_better) {
            self.record.best = Some(Incumbent { cost, value, choices: Vec::new() });
            self.last = Some(back);
            if !self.criteria.maximizes {
                self.ceiling = cost;
            }
        }
        status == Status::Open && (self.criteria.maximizes || distance > 0)
    }

    /// Reads the best route back from the closed list.
    fn keep_best(&mut self) {
        let Some((last, best)) = self.last.zip(self.record.best.as_mut()) else { return };
        let backs = std::iter::successors(Some(last), |back| self.closed.get(back.parent as usize).copied());
        best.choices = backs.filter(|back| back.parent != ROOT).map(|back| back.choice).collect();
        best.choices.reverse();
    }
}
