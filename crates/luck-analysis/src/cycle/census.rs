//! Follows every seed to its loop.

use std::ops::{ControlFlow, RangeInclusive};

use luck_engine::in_chunks;
use rustc_hash::FxHashSet;

use super::context::WalkContext;
use super::order::SeedOrder;
use super::pilot::Pilot;
use super::points::{Fate, PointTable, retracing};
use super::survey::{FateGroup, PartialSurvey};
use super::{Shortfall, Survey, stream};
use crate::Declined;
use crate::game::Abort;
use crate::game::space::Space;
use crate::game::walker::{Key, WalkProgram, Walker};

/// The classes of seeds that are followed together.
const BATCH_CLASSES: usize = 1 << 16;
/// The points off the cycles that are worth remembering when the seeds come in order. So few stay in the cache.
const MAX_ORDERED_POINTS: usize = 1 << 13;
/// The least spacing of points, in bits. Looking one up costs about as much as 2^3 steps.
pub(super) const MIN_SPACING: u32 = 3;

/// Walks each class of seeds to a point of a known loop, or round a new one.
pub(super) fn walk_every_class<K: Key>(
    context: WalkContext,
    pilot: &Pilot<K>,
    space: &Space,
    order: Option<SeedOrder>,
    spacing: u32,
) -> Result<Survey, Abort> {
    let mut base = PointTable::new(None, spacing);
    let mut walker = pilot.walk_program.walker(&context.resources.monitor);
    for cycle in &pilot.table.cycles {
        // These steps have been made before, so only a stop can cut them short.
        let Ok(points) = cycle.refined(spacing, &mut walker) else {
            return Ok(pilot.survey(Some(Shortfall::Stopped)));
        };
        base.add_cycle(points);
    }
    let opening = WalkProgram::opening(context.machine, space, context.resources);

    let census = Census { context, space, opening: &opening, walk_program: &pilot.walk_program, base: &base, order };
    let mut partial = PartialSurvey::default();
    let mut early_end = None;
    let absorb = |part: Result<PartialSurvey<K>, Abort>, end: u128| {
        context.resources.monitor.report(end as f64 / space.classes() as f64);
        early_end = part.map(|part| partial.absorb(part)).err();
        if partial.loops() > context.room::<K>(16) {
            early_end = Some(Declined::MEMORY.into());
        }
        if early_end.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let worker = || {
        let mut worker = CensusWorker::new(&census);
        let mut has_failed = false;
        move |places| {
            let part = (!has_failed).then(|| worker.survey(places))?;
            has_failed = part.is_err();
            let load = part.as_ref().map_or(0, PartialSurvey::loops);
            Some((part, load))
        }
    };
    in_chunks(0..space.classes(), BATCH_CLASSES as u128, context.resources.threads, worker, absorb);
    match early_end {
        Some(abort) => {
            let shortfall = Shortfall::of(abort)?;
            // A pilot game that ends as no counted game does cannot have been counted itself.
            let missed = pilot.survey_of(|fate| !partial.has_met(&base, fate), None);
            let mut survey = partial.conclude(|index| space.seeds(index), Some(shortfall));
            survey.extend(missed);
            Ok(survey)
        }
        None => Ok(partial.conclude(|index| space.seeds(index), None)),
    }
}

/// Each seed walks to its first distinguished point, so close ones are fast. Far ones save memory, and the work of
/// placing points on long loops and lead-ins for few seeds.
pub(super) fn spacing<K: Key>(context: WalkContext, pilot: &Pilot<K>, classes: u128) -> u32 {
    let lengths: u128 = pilot.table.cycles.iter().map(|cycle| u128::from(cycle.length)).sum();
    let steps = |(_, fate): &(_, Fate)| {
        if let Fate::Joins { lead_in: steps, .. } | Fate::Ends(steps) = fate { *steps } else { 0 }
    };
    let lead_in = pilot.games.iter().map(steps).map(u128::from).sum::<u128>() / pilot.games.len() as u128;
    let needs = [lengths / context.room::<K>(4).max(1) as u128, lengths / classes, lead_in >> 8];
    let spacing = needs.into_iter().fold(1, u128::max).next_power_of_two().ilog2();
    spacing.max(MIN_SPACING).min(pilot.table.spacing)
}

/// The census on the generator's stream, if the game only reads that and the pilot found but one loop.
pub(super) fn on_stream<K: Key>(
    context: WalkContext,
    pilot: &Pilot<K>,
    space: &Space,
    order: &SeedOrder,
) -> Option<Survey> {
    // The first pilot game is class 0.
    let (apart, stepped) = pilot.games.split_at(order.skipped as usize);
    let weight = space.even_weight()?;
    let cycle = stepped.first()?.1.cycle()?;
    if !stepped.iter().all(|(_, fate)| fate.cycle() == Some(cycle)) {
        return None;
    }
    let mut groups: Vec<_> = apart.iter().map(|&(_, fate)| FateGroup::of_one(fate, 0)).collect();
    for ((games, first), lead_in) in stream::lead_ins(context, space, order)?.into_iter().zip(0..) {
        if games > 0 {
            groups.push(FateGroup { fate: Fate::Joins { cycle, lead_in }, games, first });
        }
    }
    let mut partial = PartialSurvey::default();
    partial.add(&pilot.table, groups, &weight, &mut FxHashSet::default(), pilot.walk_program.words);
    Some(partial.conclude(|index| space.seeds(index), None))
}

/// What the threads of a census share.
struct Census<'a, K> {
    context: WalkContext<'a>,
    space: &'a Space,
    /// For `start`.
    opening: &'a WalkProgram,
    /// For the steps after it.
    walk_program: &'a WalkProgram,
    /// The loops that the pilot found.
    base: &'a PointTable<'a, K>,
    order: Option<SeedOrder>,
}

/// One thread of a census.
struct CensusWorker<'a, K> {
    census: &'a Census<'a, K>,
    opener: Walker<'a>,
    walker: Walker<'a>,
    table: PointTable<'a, K>,
    /// The cycles whose path it has already reported.
    with_path: FxHashSet<u32>,
}

impl<'a, K: Key> CensusWorker<'a, K> {
    fn new(census: &'a Census<'a, K>) -> Self {
        let monitor = &census.context.resources.monitor;
        Self {
            census,
            opener: census.opening.walker(monitor),
            walker: census.walk_program.walker(monitor),
            table: PointTable::new(Some(census.base), census.base.spacing),
            with_path: FxHashSet::default(),
        }
    }

    fn survey(&mut self, places: RangeInclusive<u64>) -> Result<PartialSurvey<K>, Abort> {
        let Census { context, space, order, .. } = self.census;
        let mut partial = PartialSurvey::default();
        let room = context.room::<K>(2 * context.resources.threads);
        let classes = order.as_ref().map_or_else(|| places.clone().collect(), |order| order.classes(places.clone()));
        for (weight, classes) in space.by_weight(classes) {
            for classes in classes.chunks(BATCH_CLASSES.min(room / 16).max(1)) {
                if self.table.other_points() > if order.is_some() { MAX_ORDERED_POINTS } else { room / 2 } {
                    self.table.forget();
                }
                let groups = self.follow(classes, (room / 2).saturating_sub(self.table.cycle_points()))?;
                partial.add(&self.table, groups, &weight, &mut self.with_path, self.walker.words);
            }
        }
        Ok(partial)
    }

    /// The fates of `classes`. Those in a row that `start` leaves in the same state are one group.
    fn follow(&mut self, classes: &[u64], room: usize) -> Result<Vec<FateGroup>, Abort> {
        let Census { context, space, .. } = self.census;
        let Self { opener, walker, .. } = self;
        let blame = |error, class: &dyn Fn(usize) -> u64| {
            Abort::of_batch(error, context.model, |game| space.seeds(class(game)))
        };
        let arrivals = opener.open::<K>(classes).map_err(|error| blame(error, &|game| classes[game]))?;
        let mut starts = Vec::with_capacity(classes.len());
        let mut runs: Vec<FateGroup> = Vec::with_capacity(classes.len());
        let mut over = Vec::new();
        for (arrival, &class) in arrivals.into_iter().zip(classes) {
            match runs.last_mut() {
                _ if arrival.is_over() => over.push(FateGroup::of_one(Fate::Ends(0), class)),
                Some(run) if starts.last() == Some(&arrival.key) => {
                    run.games += 1;
                    run.first = run.first.min(class);
                }
                _ => {
                    starts.push(arrival.key);
                    runs.push(FateGroup::of_one(Fate::Open, class));
                }
            }
        }
        let mut trails = self.table.start_trails(starts);
        context
            .finish(&mut self.table, &mut trails, walker, room)
            .map_err(|error| blame(error, &|game| runs[game].first))?;
        if !trails.is_finished() {
            return Err(if trails.nodes() > room { Declined::MEMORY } else { Declined::Work }.into());
        }
        for (run, fate) in runs.iter_mut().zip(self.table.conclude(trails, walker).map_err(retracing)?) {
            run.fate = fate;
        }
        runs.extend(over);
        Ok(runs)
    }
}
