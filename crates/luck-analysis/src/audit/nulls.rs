//! The ways in which a fair game may really run, each of which is a null hypothesis.
//!
//! Evidence is unusual only if it is so under all of them, so its p-value is the greatest of theirs. Ideal dice have
//! exact tails. They speak for the real generator, with or without stray draws, wherever a sample of its games passes
//! the tests on dice at the right rate.

use luck_lang::{Diagnostic, Dice, Gap, Play, StrayKind};

use super::Subject;
use super::battery::Battery;
use super::null_model::NullModel;
use super::sampled::{Sampled, Sampling, Size};
use super::strays::StrayModel;
use crate::Resources;
use crate::game::Abort;
use crate::game::generators::{Generators, View};
use crate::game::player::{FALLBACK_GAP, can_land, try_gaps};

/// A way in which a fair game may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Null {
    /// On ideal dice.
    Dice,
    /// Just as its model says.
    #[default]
    Modelled,
    /// With as many stray draws of this kind as fit the evidence best.
    Strays(StrayKind),
}

/// The null hypotheses that have to be tried beside the first.
pub(super) struct Nulls<'a> {
    /// The real generator as modelled, if the first null model rolls dice in its place.
    pub real: Option<NullModel<'a>>,
    pub stray_models: Vec<StrayModel<'a>>,
}

impl<'a> Nulls<'a> {
    /// `dice` are those of the first null model.
    pub fn new(
        subject: Subject<'a>,
        dice: Dice,
        generators: &Generators,
        resources: &'a Resources,
    ) -> Result<Self, Diagnostic> {
        let Subject { model, play, view, .. } = subject;
        let mut nulls = Self { real: None, stray_models: Vec::new() };
        if view != View::Default {
            return Ok(nulls);
        }
        if *generators != Generators::Absent {
            let play = landing_play(subject, resources)?;
            if dice == Dice::Ideal {
                nulls.real = Some(NullModel::unsolved(subject, &play, Dice::Genuine, resources)?);
            }
            nulls.stray_models.push(StrayModel::of_calls(subject, play));
        } else if model.usual_gap().is_some() && (play.gap != Gap::Any || !play.gaps.is_empty()) {
            nulls.stray_models.push(StrayModel::of_ticks(subject, dice));
        }
        if play.has_any_gap() && try_gaps(model, play, dice, &resources.monitor)?.is_some_and(|drawn| drawn.lead_in) {
            nulls.stray_models.push(StrayModel::of_short_gaps(subject, dice));
        }
        Ok(nulls)
    }

    pub fn is_empty(&self) -> bool {
        self.real.is_none() && self.stray_models.is_empty()
    }
}

/// The play in which the real generator can be sampled.
pub(super) fn landing_play(Subject { model, play, .. }: Subject, resources: &Resources) -> Result<Play, Diagnostic> {
    let can_land = can_land(model, play, Dice::Genuine, &resources.monitor)?;
    Ok(if can_land { play.clone() } else { play.replacing_any_gap(FALLBACK_GAP) })
}

/// Whether games of `null_model` fail the tests that are made for `tested` more often than those tests promise.
pub(super) fn is_miscalibrated(
    null_model: &NullModel,
    tested: &NullModel,
    battery: &Battery,
    sampling: Sampling,
    size: Size,
) -> Result<bool, Abort> {
    let reference = Sampled::new(tested, battery, sampling, size)?;
    let independent = Sampling { seed: !sampling.seed, ..sampling };
    Ok(reference.rejects_too_many(battery, &Sampled::new(null_model, battery, independent, size)?.games))
}
