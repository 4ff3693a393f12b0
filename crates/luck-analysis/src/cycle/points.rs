//! Where states end up: on which loop, and after how many steps.
//!
//! This is the method of distinguished points, as in van Oorschot and Wiener's parallel collision search. A state is
//! distinguished by its hash, one in 2^spacing, and a trail is walked from each such point to the next. So the points
//! form a functional graph, whose cycles are the game's loops. What is known of the points off those cycles only saves
//! work, and may be forgotten at any time.

use std::collections::hash_map::Entry;

use luck_engine::BatchError;
use rustc_hash::FxHashMap;

use crate::game::Abort;
use crate::game::walker::{Key, Walker};

/// Where a state ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// It is on a loop, `before` steps before one of its distinguished points.
    On { cycle: u32, point: u32, before: u32 },
    /// It is on a loop after some steps.
    Joins { cycle: u32, lead_in: u64 },
    /// The game ends within this step, counted from 1.
    Ends(u64),
    /// It was not followed far enough to tell.
    Open,
}

impl Fate {
    pub fn cycle(self) -> Option<u32> {
        if let Fate::On { cycle, .. } | Fate::Joins { cycle, .. } = self { Some(cycle) } else { None }
    }
}

/// A loop of the game, as a cycle of distinguished points.
#[derive(Clone, Debug)]
pub(super) struct Cycle<K> {
    /// Each point, with the steps from there to the next.
    pub points: Vec<(K, u32)>,
    pub length: u64,
}

/// The distinguished points that have been met, with their fates.
#[derive(Debug)]
pub(super) struct PointTable<'b, K> {
    /// Loops that are known already. They are numbered first.
    base: Option<&'b PointTable<'b, K>>,
    /// One state in 2^spacing is distinguished.
    pub spacing: u32,
    pub cycles: Vec<Cycle<K>>,
    /// For each point on a cycle, the number of the cycle and its place there.
    on_cycles: FxHashMap<K, (u32, u32)>,
    /// The other distinguished points, by their place in `fates`.
    others: FxHashMap<K, u32>,
    fates: Vec<Fate>,
}

/// Where the trail from a node leads.
#[derive(Clone, Copy, Debug)]
enum Link {
    Unwalked,
    Node(u32),
    Known(Fate),
}

/// Some games that are being followed. Their starts are the first nodes, and new distinguished points the others.
#[derive(Debug)]
pub(super) struct Trails<K> {
    starts: usize,
    keys: Vec<K>,
    /// The steps to the next node, or before a node is walked the most that it may take. A distinguished point of the
    /// base has 0.
    steps: Vec<u32>,
    links: Vec<Link>,
    /// The start from which each was first reached.
    roots: Vec<u32>,
    /// The nodes before this have been walked.
    walked: usize,
    /// The walks that have come to a distinguished point which was known.
    pub meetings: usize,
}

impl<K> Trails<K> {
    pub fn is_finished(&self) -> bool {
        self.walked == self.keys.len()
    }

    /// The games that are still being walked.
    pub fn walking(&self) -> usize {
        self.keys.len() - self.walked
    }

    pub fn nodes(&self) -> usize {
        self.keys.len()
    }

    /// The steps for which a game has been followed, unless it has come round or ended.
    pub fn open_age(&self, start: usize) -> Option<u64> {
        let mut node = start;
        let mut age = 0;
        // A path of more links than there are nodes has come round.
        for _ in 0..self.links.len() {
            match self.links[node] {
                Link::Unwalked => return Some(age),
                Link::Known(_) => return None,
                Link::Node(next) => {
                    age += u64::from(self.steps[node]);
                    node = next as usize;
                }
            }
        }
        None
    }
}

impl<'b, K: Key> PointTable<'b, K> {
    pub fn new(base: Option<&'b Self>, spacing: u32) -> Self {
        Self {
            base,
            spacing,
            cycles: Vec::new(),
            on_cycles: FxHashMap::default(),
            others: FxHashMap::default(),
            fates: Vec::new(),
        }
    }

    /// The memory that a distinguished point takes, with the slack of its table.
    pub fn node_bytes(words: usize) -> usize {
        3 * K::bytes(words) + 48
    }

    /// The room that its own cycles take, counted in points.
    pub fn cycle_points(&self) -> usize {
        self.on_cycles.len() + 3 * self.cycles.len()
    }

    /// The points that are on no cycle.
    pub fn other_points(&self) -> usize {
        self.others.len()
    }

    pub fn forget(&mut self) {
        self.others.clear();
        self.fates.clear();
    }

    /// The steps after which a walk that has met no distinguished point goes on one step at a time, with each state as
    /// a distinguished point. That finds the loops which have none.
    pub fn max_trail_length(&self) -> u32 {
        16 << self.spacing
    }

    pub fn cycle(&self, number: u32) -> &Cycle<K> {
        let shared = self.base.map_or(&[][..], |base| &base.cycles);
        shared.get(number as usize).unwrap_or_else(|| &self.cycles[number as usize - shared.len()])
    }

    pub fn start_trails(&self, starts: Vec<K>) -> Trails<K> {
        let count = starts.len();
        let steps = vec![self.max_trail_length(); starts.len()];
        let links = vec![Link::Unwalked; count];
        let roots = (0..count as u32).collect();
        Trails { starts: count, keys: starts, steps, links, roots, walked: 0, meetings: 0 }
    }

    /// Walks on from every node that has not been walked. An error names the start that led to it.
    pub fn advance(&mut self, trails: &mut Trails<K>, walker: &mut Walker) -> Result<(), BatchError> {
        let nodes = std::mem::replace(&mut trails.walked, trails.keys.len())..trails.keys.len();
        self.walk(trails, nodes, walker)
    }

    fn walk(
        &mut self,
        trails: &mut Trails<K>,
        nodes: std::ops::Range<usize>,
        walker: &mut Walker,
    ) -> Result<(), BatchError> {
        let arrivals = walker.walk(&trails.keys[nodes.clone()], &trails.steps[nodes.clone()], Some(self.spacing));
        let arrivals = arrivals.map_err(|error| match error {
            BatchError::Fault { game, failure } => {
                BatchError::Fault { game: trails.roots[nodes.start + game] as usize, failure }
            }
            stopped => stopped,
        })?;
        let settled = self.fates.len();
        let max_trail_length = self.max_trail_length();
        let first_new = trails.keys.len();
        for (node, arrival) in nodes.zip(arrivals) {
            if trails.steps[node] == 0 {
                continue;
            }
            trails.steps[node] = arrival.steps(trails.steps[node]);
            walker.steps += u64::from(trails.steps[node]);
            let is_over = arrival.is_over();
            let is_distinguished = arrival.is_distinguished();
            trails.meetings += usize::from(!is_over);
            trails.links[node] = match self.on_cycles.get(&arrival.key) {
                _ if is_over => Link::Known(Fate::Ends(0)),
                Some(&(cycle, point)) => Link::Known(Fate::On { cycle, point, before: 0 }),
                None => match self.others.entry(arrival.key) {
                    Entry::Occupied(known) => match (*known.get() as usize).checked_sub(settled) {
                        Some(new) => Link::Node((trails.starts + new) as u32),
                        None => Link::Known(self.fates[*known.get() as usize]),
                    },
                    Entry::Vacant(place) => {
                        let new = trails.keys.len();
                        trails.keys.push(place.key().clone());
                        trails.steps.push(if is_distinguished { max_trail_length } else { 1 });
                        trails.roots.push(trails.roots[node]);
                        trails.meetings -= 1;
                        place.insert((settled + new - trails.starts) as u32);
                        Link::Node(new as u32)
                    }
                },
            };
        }
        // The base is too large for the cache. So it is asked once for each distinguished point, in a loop whose misses
        // overlap.
        trails.links.resize(trails.keys.len(), Link::Unwalked);
        for (node, key) in (first_new..).zip(&trails.keys[first_new..]) {
            if let Some(&(cycle, point)) = self.base.and_then(|base| base.on_cycles.get(key)) {
                trails.links[node] = Link::Known(Fate::On { cycle, point, before: 0 });
                trails.steps[node] = 0;
            }
        }
        Ok(())
    }

    /// Follows one game alone, for as long as `may_go_on` allows for the steps that it has behind it.
    /// It says whether the game came round or ended.
    pub fn follow_one(
        &mut self,
        trails: &mut Trails<K>,
        start: usize,
        walker: &mut Walker,
        mut may_go_on: impl FnMut(u64, &Trails<K>) -> bool,
    ) -> Result<bool, BatchError> {
        let mut node = start;
        let mut age = 0;
        let mut seen = rustc_hash::FxHashSet::default();
        while seen.insert(node as u32) {
            match trails.links[node] {
                Link::Unwalked if !may_go_on(age, trails) => return Ok(false),
                Link::Unwalked => self.walk(trails, node..node + 1, walker)?,
                _ => {}
            }
            let Link::Node(next) = trails.links[node] else { break };
            age += u64::from(trails.steps[node]);
            node = next as usize;
        }
        Ok(true)
    }

    /// The fate of each start.
    pub fn conclude(&mut self, trails: Trails<K>, walker: &mut Walker) -> Result<Vec<Fate>, BatchError> {
        let mut fates = self.find_cycles(&trails);
        // A walk that ends on a loop may have joined it anywhere on the way, or have been on it all along.
        let mut is_fresh = true;
        while is_fresh {
            let on_cycle = |node: usize| match (trails.links[node], fates[node]) {
                (Link::Known(end @ Fate::On { .. }), None) => Some((node, end)),
                (Link::Node(next), None) if let Some(end @ Fate::On { .. }) = fates[next as usize] => Some((node, end)),
                _ => None,
            };
            let joining: Vec<_> = (0..fates.len()).filter_map(on_cycle).collect();
            is_fresh = false;
            for (&(node, _), fate) in joining.iter().zip(self.join(&trails, &joining, walker)?) {
                is_fresh |= node >= trails.starts && matches!(fate, Fate::On { .. });
                fates[node] = Some(fate);
            }
        }
        let mut behind = Vec::new();
        for mut node in (0..fates.len()).rev() {
            let mut fate = loop {
                if let Some(fate) = fates[node] {
                    break fate;
                }
                behind.push(node);
                match trails.links[node] {
                    Link::Node(next) => node = next as usize,
                    Link::Known(fate) => break fate,
                    Link::Unwalked => break Fate::Open,
                }
            };
            while let Some(node) = behind.pop() {
                if let Fate::Joins { lead_in: steps, .. } | Fate::Ends(steps) = &mut fate {
                    *steps += u64::from(trails.steps[node]);
                }
                fates[node] = Some(fate);
            }
        }
        let mut fates = fates.into_iter().map(|fate| fate.unwrap_or(Fate::Open));
        let of_starts = fates.by_ref().take(trails.starts).collect();
        self.fates.extend(fates);
        Ok(of_starts)
    }

    /// Finds the new loops, and gives the fates of their distinguished points.
    fn find_cycles(&mut self, trails: &Trails<K>) -> Vec<Option<Fate>> {
        let on_base =
            |(link, &steps): (&Link, &u32)| if let (Link::Known(fate), 0) = (link, steps) { Some(*fate) } else { None };
        let mut fates: Vec<_> = trails.links.iter().zip(&trails.steps).map(on_base).collect();
        // A walk that comes back to a node which it was the first to visit has closed a cycle.
        let mut first_visitor = vec![0; trails.keys.len()];
        let next = |node: usize| if let Link::Node(next) = trails.links[node] { Some(next as usize) } else { None };
        for first in trails.starts..trails.keys.len() {
            let mut at = Some(first);
            while let Some(node) = at.filter(|&node| first_visitor[node] == 0) {
                first_visitor[node] = first as u32;
                at = next(node);
            }
            let Some(entry) = at.filter(|&node| first_visitor[node] == first as u32) else { continue };
            let nodes: Vec<_> =
                std::iter::successors(Some(entry), |&node| next(node).filter(|&node| node != entry)).collect();
            let points = nodes.iter().map(|&node| (trails.keys[node].clone(), trails.steps[node])).collect();
            let (cycle, rotation) = self.add_cycle(points);
            for (&node, point) in nodes[rotation..].iter().chain(&nodes[..rotation]).zip(0..) {
                fates[node] = Some(Fate::On { cycle, point, before: 0 });
            }
        }
        fates
    }

    /// Rotates a cycle so that its least point, which names it, is the first. It gives its number and the rotation.
    pub fn add_cycle(&mut self, mut points: Vec<(K, u32)>) -> (u32, usize) {
        let cycle = (self.base.map_or(0, |base| base.cycles.len()) + self.cycles.len()) as u32;
        let rotation = (0..points.len()).min_by_key(|&point| &points[point].0).unwrap_or(0);
        points.rotate_left(rotation);
        self.on_cycles.extend(points.iter().zip(0..).map(|((key, _), point)| (key.clone(), (cycle, point))));
        self.cycles.push(Cycle { length: points.iter().map(|&(_, steps)| u64::from(steps)).sum(), points });
        (cycle, rotation)
    }

    /// The exact lead-in of each node whose trail ends on a cycle. Its twin is the state of the cycle that comes to the
    /// same end in as many steps. If the two differ, a bisection finds the step at which they merge.
    fn join(
        &self,
        trails: &Trails<K>,
        joining: &[(usize, Fate)],
        walker: &mut Walker,
    ) -> Result<Vec<Fate>, BatchError> {
        // Each twin is `lag` steps after a point of its cycle.
        let mut origins = Vec::new();
        let mut lags = Vec::new();
        let mut fates = Vec::new();
        for &(node, end) in joining {
            let Fate::On { cycle, point, before } = end else { unreachable!("its walk ends on a loop") };
            let (next, before) = self.cycle(cycle).rewind(point as usize, u64::from(before + trails.steps[node]));
            let points = &self.cycle(cycle).points;
            let (origin, stretch) = &points[next.checked_sub(1).unwrap_or(points.len() - 1)];
            origins.push(origin.clone());
            lags.push(stretch - before);
            fates.push(Fate::On { cycle, point: next as u32, before });
        }

        // Each pair of states differs after `apart` steps, and is equal after `merged` steps.
        let mut keys = Vec::new();
        let mut pairs = Vec::new();
        for (place, (twin, &(node, _))) in walker.advance(&origins, &lags)?.into_iter().zip(joining).enumerate() {
            if twin != trails.keys[node] {
                keys.extend([twin, trails.keys[node].clone()]);
                pairs.push((place, 0, trails.steps[node]));
            }
        }
        while !pairs.is_empty() {
            let halves: Vec<_> = pairs.iter().flat_map(|&(_, apart, merged)| [(merged - apart) / 2; 2]).collect();
            let moved = walker.advance(&keys, &halves)?;
            let mut kept = 0;
            for (pair, moved) in moved.chunks_exact(2).enumerate() {
                let (place, mut apart, mut merged) = pairs[pair];
                if moved[0] == moved[1] {
                    merged = apart + halves[2 * pair];
                } else {
                    apart += halves[2 * pair];
                    keys[2 * pair..][..2].clone_from_slice(moved);
                }
                if let (1, Fate::On { cycle, .. }) = (merged - apart, fates[place]) {
                    fates[place] = Fate::Joins { cycle, lead_in: merged.into() };
                    continue;
                }
                for side in 0..2 {
                    keys.swap(2 * kept + side, 2 * pair + side);
                }
                pairs[kept] = (place, apart, merged);
                kept += 1;
            }
            pairs.truncate(kept);
            keys.truncate(2 * kept);
        }
        Ok(fates)
    }
}

impl<K: Key> Cycle<K> {
    /// For the state that is `before` steps before the point `next`: the nearest point from it on, and the steps to
    /// that.
    fn rewind(&self, mut next: usize, mut before: u64) -> (usize, u32) {
        let Self { points, length } = self;
        if before > *length {
            before %= length;
        }
        let earlier = |point: usize| point.checked_sub(1).unwrap_or(points.len() - 1);
        while before > points[earlier(next)].1.into() {
            next = earlier(next);
            before -= u64::from(points[next].1);
        }
        (next, before as u32)
    }

    /// Its points, with those of a finer spacing among them.
    pub fn refined(&self, spacing: u32, walker: &mut Walker) -> Result<Vec<(K, u32)>, BatchError> {
        let mut stretches: Vec<_> = self.points.iter().map(|_| Vec::new()).collect();
        let mut ahead: Vec<_> =
            self.points.iter().enumerate().map(|(point, (key, steps))| (point, key.clone(), *steps)).collect();
        while !ahead.is_empty() {
            let (keys, allowed): (Vec<_>, Vec<_>) = ahead.iter().map(|(_, key, left)| (key.clone(), *left)).unzip();
            let arrivals = walker.walk(&keys, &allowed, Some(spacing))?;
            for ((point, key, left), arrival) in ahead.iter_mut().zip(arrivals) {
                let steps = arrival.steps(*left);
                stretches[*point].push((std::mem::replace(key, arrival.key), steps));
                *left -= steps;
            }
            ahead.retain(|(.., left)| *left > 0);
        }
        Ok(stretches.concat())
    }

    /// The loop in a few thousand stretches at most.
    pub fn path(&self, words: usize) -> Vec<(Vec<u32>, u32)> {
        let least = (self.length >> 12).clamp(64, 1 << 28) as u32;
        let mut path = Vec::<(Vec<u32>, u32)>::new();
        for (key, steps) in &self.points {
            match path.last_mut() {
                Some((_, so_far)) if *so_far < least => *so_far += steps,
                _ => path.push((key.words(words), *steps)),
            }
        }
        path
    }
}

/// The end of a batch of steps that have been made before. Those cannot fail, so it was cancelled.
pub(super) fn retracing(_: BatchError) -> Abort {
    Abort::Cancelled
}
