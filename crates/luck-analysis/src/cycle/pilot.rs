//! A pilot run: follows a few games until they come round.
//!
//! One game is slow to follow, since each step waits for the last. So thousands of others set out with
//! it, from random seeds. If they fall into the same loop, each walks only up to the next one's start.

use dashu_int::UBig;
use indexmap::IndexSet;
use luck_engine::{BatchError, Monitor};
use luck_lang::Int;

use super::context::WalkContext;
use super::points::{Fate, PointTable, Trails};
use super::survey::{FateGroup, PartialSurvey};
use super::{Shortfall, Survey};
use crate::game::Abort;
use crate::game::seeds::Domains;
use crate::game::walker::{Key, WalkProgram, Walker};
use crate::math::splitmix::SplitMix64;
use crate::tuning::cycle::WalkLimits;
use crate::{Declined, Seeds};

/// What is known of a game that has not come round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsettled {
    /// Its seeds.
    pub seeds: Seeds,
    /// No state of it comes again within this many steps.
    pub steps: u64,
    /// The games that set out together, from different states.
    pub games: usize,
    /// The steps that those made, on average.
    pub steps_each: u64,
    /// Those of them that ran into the path of another.
    pub merged: usize,
}

/// Some seeds, and the value of each slot once `start` is over, unless their game is.
pub(super) type SeededStart = (Seeds, Option<Vec<Int>>);

/// What a pilot found.
#[derive(Debug)]
pub(super) struct Pilot<K: 'static> {
    pub walk_program: WalkProgram,
    pub table: PointTable<'static, K>,
    /// Each game that was asked about.
    pub games: Vec<(Seeds, Fate)>,
    pub shortfall: Option<Shortfall>,
}

/// What came of following some states.
struct Followed<K: 'static> {
    table: PointTable<'static, K>,
    fates: Vec<Fate>,
    /// What is known of the first, in case it did not come round.
    unsettled: Unsettled,
}

/// Why some states could not be followed.
enum FollowError {
    Walk(BatchError),
    OutOfMemory,
}

impl From<BatchError> for FollowError {
    fn from(error: BatchError) -> Self {
        FollowError::Walk(error)
    }
}

impl WalkContext<'_> {
    /// The first seed, and then as many others as make a sample.
    pub fn sample(&self, domains: &Domains) -> Result<Vec<SeededStart>, Abort> {
        let mut rng = SplitMix64(0);
        let others = (1..self.limits.pilot_games).map(|_| domains.pick(|range| rng.draw(range)));
        let seeds: IndexSet<_> = std::iter::once(domains.least()).chain(others).collect();
        let start =
            |seeds: Seeds| Ok((seeds.clone(), self.machine.start(self.model, &seeds, &self.resources.monitor)?));
        seeds.into_iter().map(start).collect()
    }

    /// Follows the games of `starts`, in the company of others if they are few.
    pub fn run_pilot<K: Key>(&self, starts: Vec<SeededStart>) -> Result<Pilot<K>, Abort> {
        let packed = |starts: &[SeededStart]| -> IndexSet<Vec<u32>> {
            starts.iter().filter_map(|(_, values)| Some(self.machine.packing.encode(values.as_ref()?))).collect()
        };
        let asked = packed(&starts);
        let mut all = asked.clone();
        if asked.len() < self.limits.pilot_games / 2 {
            // An error in a game that nobody asked about is no error.
            all.extend(packed(&self.sample(&Domains::declared(self.model)).unwrap_or_default()));
        }
        let all: Vec<_> = all.into_iter().collect();
        let walk_program = WalkProgram::new(self.machine, &all, self.resources);
        let mut followed = self.follow(&walk_program, &all, asked.len());
        if matches!(followed, Err(FollowError::Walk(BatchError::Fault { game, .. })) if game >= asked.len()) {
            followed = self.follow(&walk_program, &all[..asked.len()], asked.len());
        }
        let place = |(_, values): &SeededStart| asked.get_index_of(&self.machine.packing.encode(values.as_ref()?));
        let Followed { table, fates, unsettled: bound } = followed.map_err(|error| match error {
            FollowError::Walk(error) => Abort::of_batch(error, self.model, |game| {
                let (seeds, _) = starts.iter().find(|start| place(start) == Some(game)).expect("a game has seeds");
                seeds.clone()
            }),
            FollowError::OutOfMemory => Declined::MEMORY.into(),
        })?;

        let games: Vec<_> = starts
            .iter()
            .map(|start| (start.0.clone(), place(start).map_or(Fate::Ends(0), |game| fates[game])))
            .collect();
        let is_past_bound = |&&(_, fate): &&(Seeds, Fate)| match fate {
            Fate::On { cycle, .. } => self.limits.is_strict && table.cycle(cycle).length > self.limits.alone,
            Fate::Joins { cycle, lead_in } => {
                self.limits.is_strict && lead_in + table.cycle(cycle).length > self.limits.alone
            }
            Fate::Ends(_) => false,
            Fate::Open => fates[0] == Fate::Open,
        };
        let unsettled =
            |(seeds, _): &(Seeds, Fate)| Shortfall::Steps(Unsettled { seeds: seeds.clone(), ..bound.clone() });
        let is_open = games.iter().any(|(_, fate)| *fate == Fate::Open);
        let shortfall = if self.resources.monitor.check().is_ok() {
            games.iter().find(is_past_bound).map(unsettled).or(is_open.then_some(Shortfall::Work))
        } else {
            // The bound is about the first game that set out.
            let first = games.iter().zip(&starts).find(|(_, start)| place(start) == Some(0));
            let open = first.map(|(game, _)| game).filter(|(_, fate)| *fate == Fate::Open && bound.steps_each > 0);
            Some(open.map_or(Shortfall::Stopped, unsettled))
        };
        Ok(Pilot { walk_program, table, games, shortfall })
    }

    /// The first `asked` states have to come round. The others only help. If the work is stopped, the games
    /// that have come round by then keep their fates, and the rest are open.
    fn follow<K: Key>(
        &self,
        walk_program: &WalkProgram,
        states: &[Vec<u32>],
        asked: usize,
    ) -> Result<Followed<K>, FollowError> {
        let WalkLimits { unmerged, together, alone, .. } = self.limits;
        let room = self.room::<K>(2);
        let usual = (together >> 22).max(unmerged >> 18).max(1).ilog2();
        // Distinguished points come by chance, so they are meant to fill only half of the room.
        let spacing = together.div_ceil((room as u64 / 2).max(1)).next_power_of_two().ilog2().clamp(usual.min(12), 12);
        let mut table = PointTable::new(None, spacing);
        let mut walker = walk_program.walker(&self.resources.monitor);
        let mut trails = table.start_trails(states.iter().map(|words| K::of(words)).collect());

        // Each time that the steps double, enough games must have merged for a loop to be within reach.
        let mut check = unmerged / 2;
        let mut walking = trails.walking();
        let mut is_stopped = false;
        while !is_stopped && !trails.is_finished() && walker.steps < together {
            if trails.nodes() > room {
                return Err(FollowError::OutOfMemory);
            } else if walker.steps >= check {
                let merged = (walking - trails.walking()) as f64 / walking as f64;
                if check >= unmerged && merged * 4.0 < walker.steps as f64 / together as f64 {
                    break;
                }
                check = 2 * walker.steps;
                walking = trails.walking();
            }
            is_stopped = unless_stopped(table.advance(&mut trails, &mut walker))?.is_none();
        }
        let games = states.len();
        let merged = trails.meetings;
        let steps_each = walker.steps / games.max(1) as u64;
        let mut unsettled = Unsettled { seeds: Seeds::default(), steps: alone, games, steps_each, merged };

        // A repeat shows only at the distinguished point after it.
        let delay = 2 * u64::from(table.max_trail_length());
        if !is_stopped && !trails.is_finished() {
            let enough = alone.saturating_add(delay);
            let may_go_on = |age: u64, trails: &Trails<K>| {
                self.resources.monitor.report(age as f64 / enough as f64);
                age < enough && trails.nodes() <= room
            };
            let has_come_round = unless_stopped(table.follow_one(&mut trails, 0, &mut walker, may_go_on))?;
            self.resources.monitor.report(0.0);
            if has_come_round == Some(true) && asked > 1 {
                unless_stopped(self.finish(&mut table, &mut trails, &mut walker, room))?;
            }
            if trails.nodes() > room {
                return Err(FollowError::OutOfMemory);
            }
        }
        if let Some(age) = trails.open_age(0) {
            unsettled.steps = alone.min(age.saturating_sub(delay));
        }
        // This only retraces the walks that joined a loop. It is not stopped, since it is what makes them an answer.
        let unstoppable = Monitor::default();
        let fates = table.conclude(trails, &mut walk_program.walker(&unstoppable))?;
        Ok(Followed { table, fates, unsettled })
    }

    /// Walks all trails to their ends, unless the steps or the room run out.
    pub fn finish<K: Key>(
        &self,
        table: &mut PointTable<K>,
        trails: &mut Trails<K>,
        walker: &mut Walker,
        room: usize,
    ) -> Result<(), BatchError> {
        // A round of few games takes as long as one of a vector full.
        let mut left = self.limits.together.saturating_mul(2);
        while !trails.is_finished() && trails.nodes() <= room && left > 0 {
            let before = walker.steps;
            let idle = (64 / trails.walking() as u64).max(1);
            table.advance(trails, walker)?;
            left = left.saturating_sub((walker.steps - before) * idle);
        }
        Ok(())
    }
}

/// The outcome of a walk, or none if it was stopped.
fn unless_stopped<T>(walked: Result<T, BatchError>) -> Result<Option<T>, BatchError> {
    match walked {
        Err(BatchError::Cancelled) => Ok(None),
        other => other.map(Some),
    }
}

impl<K: Key> Pilot<K> {
    /// The survey of the games that were asked about.
    pub fn survey(&self, shortfall: Option<Shortfall>) -> Survey {
        self.survey_of(|_| true, shortfall)
    }

    /// The same, of only some fates.
    pub fn survey_of(&self, is_kept: impl Fn(Fate) -> bool, shortfall: Option<Shortfall>) -> Survey {
        let groups = self.games.iter().zip(0..).map(|(&(_, fate), game)| FateGroup::of_one(fate, game));
        let kept = groups.filter(|group| is_kept(group.fate));
        let mut partial = PartialSurvey::default();
        partial.add(&self.table, kept, &UBig::ONE, &mut Default::default(), self.walk_program.words);
        partial.conclude(|game| self.games[game as usize].0.clone(), shortfall)
    }
}
