//! Follows every seed to its loop.

use std::ops::{ControlFlow, RangeInclusive};

use dashu::integer::UBig;
use luck_engine::{Spoilt, in_chunks};
use luck_lang::{Dice, Int, PlayText, Source};
use rustc_hash::FxHashSet;

use super::atlas::{Atlas, Fate};
use super::machine::keep;
use super::scout::{Ground, Scouting};
use super::survey::Count;
use super::walker::{Gait, Walker};
use super::{Key, Machine, Motion, Shortfall, Survey, Trouble};
use crate::linear::Map;
use crate::seeds::Domains;
use crate::space::{Space, live_masks};

/// The classes of seeds that are followed together.
const BATCH: usize = 1 << 13;
/// The classes from which it pays to look for an order, and the landmarks worth remembering with one.
const MANY: u128 = 1 << 18;
const NEARBY: usize = 1 << 13;
/// The closest spacing. Looking up a landmark costs about as much as these steps.
const CLOSEST: u32 = 3;

pub(super) fn take<K: Key>(ground: Ground, domains: &Domains) -> Result<Survey, Trouble> {
    let starts = ground.sample(domains)?;
    let is_everyone = domains.count() == starts.len().into();
    let scouting = ground.scout::<K>(starts)?;
    if is_everyone || scouting.shortfall.is_some() {
        return Ok(scouting.survey(scouting.shortfall.clone()));
    }
    let Ok(space) = Space::new(ground.model, &live_masks(&ground.machine.game), domains) else {
        return Ok(scouting.survey(Some(Shortfall::Seeds)));
    };
    let spacing = spacing(ground, &scouting, space.classes());
    if space.classes() << spacing > ground.effort.census {
        return Ok(scouting.survey(Some(Shortfall::Seeds)));
    }

    let (mut base, mut walker) = (Atlas::new(None, spacing), scouting.gait.walker(&ground.resources.monitor));
    for ring in &scouting.atlas.rings {
        base.add_ring(ring.refined(spacing, &mut walker)?);
    }
    let opening = Gait::opening(ground.machine, &space, ground.resources.engine);
    let order = (space.classes() >= MANY).then(|| generator(ground, &space)).flatten();
    let census = Census { ground, space: &space, gaits: [&opening, &scouting.gait], base: &base, order };
    let (mut count, mut trouble) = (Count::default(), None);
    let absorb = |part: Result<Count<K>, Trouble>, end: u128| {
        ground.resources.monitor.report(end as f64 / space.classes() as f64);
        trouble = part.map(|part| count.absorb(part)).err();
        if count.loops() > ground.room::<K>(16) {
            trouble = Some(Trouble::Short(Shortfall::Memory));
        }
        if trouble.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let worker = || {
        let mut clerk = Clerk::new(&census);
        let mut is_spoilt = false;
        move |places| {
            let part = (!is_spoilt).then(|| clerk.count(places))?;
            is_spoilt = part.is_err();
            let load = part.as_ref().map_or(0, Count::loops);
            Some((part, load))
        }
    };
    in_chunks(0..space.classes(), 8 * BATCH as u128, ground.resources.threads, worker, absorb);
    match trouble {
        Some(Trouble::Error(error)) => Err(error.into()),
        Some(Trouble::Short(shortfall)) => Ok(count.conclude(|index| space.seeds(index), Some(shortfall))),
        None => Ok(count.conclude(|index| space.seeds(index), None)),
    }
}

/// Each seed walks to its first landmark, so close ones are fast. Far ones save memory, and the work of
/// marking long loops and lead-ins for few seeds.
fn spacing<K: Key>(ground: Ground, scouting: &Scouting<K>, classes: u128) -> u32 {
    let lengths: u128 = scouting.atlas.rings.iter().map(|ring| u128::from(ring.length)).sum();
    let steps = |(_, fate): &(_, Fate)| {
        if let Fate::Joins { lead_in: steps, .. } | Fate::Ends(steps) = fate { *steps } else { 0 }
    };
    let lead_in = scouting.games.iter().map(steps).map(u128::from).sum::<u128>() / scouting.games.len() as u128;
    let needs = [lengths / ground.room::<K>(4).max(1) as u128, lengths / classes, lead_in >> 8];
    let spacing = needs.into_iter().fold(1, u128::max).next_power_of_two().ilog2();
    spacing.max(CLOSEST).min(scouting.atlas.spacing)
}

/// A `random fn` or tick of the model that steps through every class, or all but class 0, with the class that it starts from.
///
/// Games whose seeds follow each other in the generator's own order soon merge. Taken in that order, they
/// need only the latest landmarks, which stay in the cache.
fn generator(Ground { model, machine, .. }: Ground, space: &Space) -> Option<(Map, u64)> {
    let cells = machine.game.inputs.iter().zip(space.masks()).filter(|(_, masks)| masks.iter().any(|&mask| mask != 0));
    let [(seed, masks)] = &cells.collect::<Vec<_>>()[..] else { return None };
    let (reg, mask) = (seed.cells.regs(luck_lang::Interval::ALL).next()?, masks[0]);
    let names = model.document().generators().into_iter().map(|entry| entry.name).chain(["tick".to_owned()]);
    let mut plays =
        names.filter_map(|name| model.play(&PlayText { of: Some(Source::new("", name)), ..PlayText::default() }).ok());
    plays.find_map(|play| {
        let alone = Machine::new(model, keep(model.lower(&play, Dice::Real).ok()?, &vec![(reg, mask)], true)).ok()?;
        let Motion { parts, .. } = Motion::of(&alone).filter(|motion| motion.parts.len() == 1)?;
        let (periods, classes) = (&parts[0].1, UBig::from(space.classes()));
        let course = periods.course(Int::ONE);
        let skipped = u64::from(periods.map.apply(Int::ZERO) == 0);
        let is_whole = periods.map.size() == classes && course.lead_in == 0 && course.length + skipped == classes;
        (is_whole && periods.map.narrow().is_some()).then(|| (periods.map.clone(), skipped))
    })
}

struct Census<'a, K> {
    ground: Ground<'a>,
    space: &'a Space,
    /// For `start`, and for walking.
    gaits: [&'a Gait; 2],
    base: &'a Atlas<'a, K>,
    order: Option<(Map, u64)>,
}

/// One thread of a census.
struct Clerk<'a, K> {
    census: &'a Census<'a, K>,
    walkers: [Walker<'a>; 2],
    atlas: Atlas<'a, K>,
    told: FxHashSet<u32>,
}

impl<'a, K: Key> Clerk<'a, K> {
    fn new(census: &'a Census<'a, K>) -> Self {
        let walkers = census.gaits.map(|gait| gait.walker(&census.ground.resources.monitor));
        Self { census, walkers, atlas: Atlas::new(Some(census.base), census.base.spacing), told: FxHashSet::default() }
    }

    /// The classes at some places in the order.
    fn classes(&self, places: RangeInclusive<u64>) -> Vec<u64> {
        let Some((map, skipped)) = &self.census.order else { return places.collect() };
        let step = map.narrow().expect("an order is narrow");
        let first = map.power(&places.start().saturating_sub(*skipped).into()).apply(Int::ONE).as_u64();
        let stepped = std::iter::successors(Some(first), |&class| Some(step(class)));
        (*places.start()..*skipped).chain(stepped).take(places.count()).collect()
    }

    fn count(&mut self, places: RangeInclusive<u64>) -> Result<Count<K>, Trouble> {
        let (Census { ground, space, order, .. }, mut count) = (self.census, Count::default());
        let room = ground.room::<K>(2 * ground.resources.threads);
        for (weight, classes) in space.by_weight(self.classes(places)) {
            for classes in classes.chunks(BATCH.min(room / 16).max(1)) {
                let [on_rings, others] = self.atlas.size();
                if others > if order.is_some() { NEARBY } else { room / 2 } {
                    self.atlas.forget();
                }
                let fates = self.follow(classes, (room / 2).saturating_sub(on_rings))?;
                count.add(&self.atlas, fates.into_iter(), &weight, (&mut self.told, self.walkers[1].words));
            }
        }
        Ok(count)
    }

    /// Each fate, with the number of classes in a row that have it and the least of them.
    fn follow(&mut self, classes: &[u64], room: usize) -> Result<Vec<(Fate, u64, u64)>, Trouble> {
        let (Census { ground, space, .. }, [opener, walker]) = (self.census, &mut self.walkers);
        let blame = |spoilt, class: &dyn Fn(usize) -> u64| match spoilt {
            Spoilt::Fault(game, failure) => space.seeds(class(game)).blame(ground.model, &failure).into(),
            stopped => Trouble::from(stopped),
        };
        let arrivals = opener.open::<K>(classes).map_err(|spoilt| blame(spoilt, &|game| classes[game]))?;
        let (mut starts, mut runs, mut over) =
            (Vec::with_capacity(classes.len()), Vec::with_capacity(classes.len()), Vec::new());
        for (arrival, &class) in arrivals.into_iter().zip(classes) {
            match runs.last_mut() {
                _ if arrival.is_over() => over.push((Fate::Ends(0), 1, class)),
                Some((_, count, least)) if starts.last() == Some(&arrival.key) => {
                    (*count, *least) = (*count + 1, class.min(*least))
                }
                _ => {
                    starts.push(arrival.key);
                    runs.push((Fate::Open, 1, class));
                }
            }
        }
        let mut trip = self.atlas.set_out(starts);
        ground
            .finish(&mut self.atlas, &mut trip, walker, room)
            .map_err(|spoilt| blame(spoilt, &|game| runs[game].2))?;
        if !trip.is_finished() {
            return Err(Trouble::Short(if trip.nodes() > room { Shortfall::Memory } else { Shortfall::Work }));
        }
        runs.iter_mut().zip(self.atlas.conclude(trip, walker)?).for_each(|(run, fate)| run.0 = fate);
        runs.extend(over);
        Ok(runs)
    }
}
