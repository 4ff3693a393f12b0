//! Chooses how loops are found. No other module does.
//!
//! A linear step has algebra. Any other is walked: first by a pilot, and then by the fastest census that suits.

use std::sync::Arc;

use dashu_int::UBig;
use luck_lang::{Diagnostic, Diagnostics, Model, Play, Source};

use super::census::{self, MIN_SPACING};
use super::context::WalkContext;
use super::machines::Machines;
use super::order::SeedOrder;
use super::pilot::Pilot;
use super::position::{Journey, fixed_seeds, position_of, read_state};
use super::trajectory::{Located, Trajectory};
use super::{Question, Shortfall, Survey, algebra, dead};
use crate::game::Abort;
use crate::game::linear_step::LinearStep;
use crate::game::machine::Machine;
use crate::game::seeds::Domains;
use crate::game::space::{Space, live_masks};
use crate::game::walker::Key;
use crate::tuning::cycle::{MIN_ORDERED_CLASSES, WalkLimits};
use crate::{Declined, Resources, Strategy};

/// Follows every seed.
pub fn survey(question: Question, resources: &Resources) -> Result<Survey, Diagnostics> {
    let machines = Machines::new(question, resources)?;
    let domains = machines.relevant(Domains::assuming_nothing(question.model, question.play));
    let mut survey = completed(solve_or_walk(&machines, &domains), &machines.live, domains.count())?;
    survey.loops.truncate(question.limit);
    dead::add_full_lengths(&machines, &mut survey.loops);
    Ok(survey)
}

/// Follows one game from its start, or `from` a state. Each state is some texts of the form `NAME=VALUE`.
pub fn journey(
    question: Question,
    from: &[Arc<Source>],
    to: &[Arc<Source>],
    at: Option<&UBig>,
    resources: &Resources,
) -> Result<Journey, Diagnostics> {
    let machines = Machines::new(question, resources)?;
    let given = read_state(&machines, from)?;
    let wanted = read_state(&machines, to)?;
    let seeds = fixed_seeds(&machines, &given, !from.is_empty())?;
    let wanted = (!to.is_empty()).then_some(wanted);
    let (survey, located) = match jump_or_walk(&Trajectory { machines: &machines, seeds: &seeds, given, wanted, at }) {
        Ok((survey, located)) => (Ok(survey), located),
        Err(abort) => (Err(abort), Located::default()),
    };
    let mut survey = completed(survey, &machines.live, UBig::ONE)?;
    if survey.loops.iter().any(|found| found.full_length.is_none()) && (from.is_empty() || !survey.is_algebra) {
        dead::add_full_lengths(&machines, &mut survey.loops);
    }
    let position = located.position.map(|snapshot| position_of(&machines, snapshot));
    Ok(Journey { survey, position, distance: located.distance })
}

/// The survey with what is known without any work. It has no more than that if the work was given up.
fn completed(survey: Result<Survey, Abort>, machine: &Machine, seeds: UBig) -> Result<Survey, Diagnostic> {
    let survey = match survey {
        Ok(survey) => survey,
        Err(abort) => Survey { shortfall: Some(Shortfall::of(abort)?), ..Survey::default() },
    };
    Ok(Survey { total: seeds, variables: machine.variables(), ..survey })
}

fn linear_step(machines: &Machines) -> Option<LinearStep> {
    let linear_step = LinearStep::of(&machines.live);
    match linear_step {
        Some(_) => machines.resources.log.used(Strategy::Algebra),
        None => machines.resources.log.declined(Strategy::Algebra, Declined::NotLinear),
    }
    linear_step
}

fn jump_or_walk(trajectory: &Trajectory) -> Result<(Survey, Located), Abort> {
    let machines = trajectory.machines;
    let Some(start) = trajectory.start(&machines.live)? else {
        return Err(Diagnostic::new("this game is over before its first event").into());
    };
    if let Some(linear_step) = linear_step(machines) {
        return trajectory.jump(&linear_step, &start);
    }
    machines.resources.log.used(Strategy::Walk);
    if machines.live.packing.words() <= 2 {
        trajectory.walk::<u64>(start)
    } else {
        trajectory.walk::<Box<[u32]>>(start)
    }
}

fn solve_or_walk(machines: &Machines, domains: &Domains) -> Result<Survey, Abort> {
    let Machines { question, resources, live: machine, .. } = machines;
    let limits = WalkLimits::new(question.max_steps);
    let walk = || walk(question.model, question.alone.unwrap_or(question.play), machine, domains, limits, resources);
    let Some(linear_step) = linear_step(machines) else { return walk() };
    let survey = algebra::survey(machines, &linear_step, domains)?;
    // If only a sample of the seeds could be placed, and the loops are short, walking places them all.
    let is_short = survey.loops.iter().all(|found| found.length <= limits.together.into());
    if survey.shortfall.is_none() || !is_short {
        return Ok(survey);
    }
    match walk() {
        Ok(walked) if resources.monitor.check().is_ok() || walked.followed > survey.followed => Ok(walked),
        Ok(_) | Err(Abort::Cancelled) => Ok(survey),
        Err(abort) => Err(abort),
    }
}

/// Follows every seed without algebra, so that each loop comes with its path.
pub(crate) fn walk(
    model: &Model,
    play: &Play,
    machine: &Machine,
    domains: &Domains,
    limits: WalkLimits,
    resources: &Resources,
) -> Result<Survey, Abort> {
    let limits = limits.scaled_down(machine.step_cost(&domains.least()));
    let context = WalkContext { model, play, machine, limits, resources };
    if machine.packing.words() <= 2 {
        pilot_and_census::<u64>(context, domains)
    } else {
        pilot_and_census::<Box<[u32]>>(context, domains)
    }
}

/// The pilot is the answer if it has every seed, or if there can be no census.
fn pilot_and_census<K: Key>(context: WalkContext, domains: &Domains) -> Result<Survey, Abort> {
    let log = &context.resources.log;
    let starts = context.sample(domains)?;
    let is_every_seed = domains.count() == starts.len().into();
    let pilot = context.run_pilot::<K>(starts).inspect_err(|abort| {
        if let Abort::Declined(reason) = abort {
            log.gave_up(Strategy::Walk, reason.clone());
        }
    })?;
    log.used(Strategy::Walk);
    if !is_every_seed && matches!(pilot.shortfall, Some(Shortfall::Steps(_) | Shortfall::Work)) {
        log.declined(Strategy::Census, Declined::Work);
    }
    if is_every_seed || pilot.shortfall.is_some() {
        return Ok(pilot.survey(pilot.shortfall.clone()));
    }
    let shortfall = match take_census(context, &pilot, domains) {
        Ok(survey) => return Ok(survey),
        Err(Abort::Declined(reason)) => {
            let shortfall = if matches!(reason, Declined::Memory(_)) { Shortfall::Memory } else { Shortfall::Seeds };
            log.declined(Strategy::Census, reason);
            shortfall
        }
        Err(abort) => Shortfall::of(abort)?,
    };
    Ok(pilot.survey(Some(shortfall)))
}

fn take_census<K: Key>(context: WalkContext, pilot: &Pilot<K>, domains: &Domains) -> Result<Survey, Abort> {
    let WalkContext { model, machine, limits, resources, .. } = context;
    let space = Space::new(&machine.game, &live_masks(&machine.game), domains);
    if !space.is_sweepable() {
        return Err(Declined::TooManySeeds(space.bits).into());
    }
    let classes = space.classes();
    let order = if classes >= MIN_ORDERED_CLASSES { SeedOrder::find(model, machine, &space) } else { None };
    if let Some(survey) = order.as_ref().and_then(|order| census::on_stream(context, pilot, &space, order)) {
        resources.log.used(Strategy::StreamCensus);
        return Ok(survey);
    }
    resources.monitor.check()?;
    let spacing = census::spacing(context, pilot, classes);
    if classes << spacing > limits.census {
        // Closer points would make it quick enough, if there were room for them.
        let lengths: u64 = pilot.table.cycles.iter().map(|cycle| cycle.length).sum();
        let is_cramped = (lengths >> spacing.saturating_sub(1)) as usize > context.room::<K>(4)
            && classes << MIN_SPACING <= limits.census;
        return Err(if is_cramped { Declined::MEMORY } else { Declined::TooManySeeds(space.bits) }.into());
    }
    resources.log.used(Strategy::Census);
    census::walk_every_class(context, pilot, &space, order, spacing)
}
