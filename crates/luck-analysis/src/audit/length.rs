//! Whether a game that can end has lasted unusually long. Every other test takes it to have lasted.

use luck_lang::ir::Exit;

use super::battery::Battery;
use super::null_model::{Lifetime, NullModel};
use super::nulls::Nulls;
use super::sampled::{Sampling, Size, monte_carlo_p, play};
use super::{Family, FamilyPValue, Start};
use crate::Amount;
use crate::game::Abort;

/// The test's share of the significance level.
const SHARE: f64 = 0.2;

/// There is no test unless a game, seen from its start, may end before it has dealt the outputs in question.
pub(super) fn test(
    first: &NullModel,
    nulls: &Nulls,
    battery: &Battery,
    sampling: Sampling,
) -> Result<Option<FamilyPValue>, Abort> {
    if first.start != Start::First || !first.game.exits().any(|exit| matches!(exit, Exit::Stop)) {
        return Ok(None);
    }
    let sample = |null_model: &NullModel, size: Size| -> Result<(usize, usize), Abort> {
        let games = size.games(null_model, battery, sampling.outputs)?;
        Ok((play(null_model, battery, sampling, games)?.len(), games as usize))
    };
    let sampled_chance =
        |null_model: &NullModel| sample(null_model, Size::Large).map(|(lasting, games)| monte_carlo_p(lasting, games));
    let p = match &first.solved {
        Some(solved) => match solved.lifetime(sampling.outputs, &mut first.budget(u64::MAX))? {
            Lifetime { chance: Some(chance), can_end: true } => Amount::float(chance).possible(),
            _ => return Ok(None),
        },
        None => match sample(first, Size::Tiny)? {
            (lasting, games) if lasting == games => return Ok(None),
            (lasting, games) if lasting * 10 > games => monte_carlo_p(lasting, games),
            _ => sampled_chance(first)?,
        },
    };
    let mut length = FamilyPValue { family: Family::Length, tests: 1, p, share: SHARE };
    if length.is_significant() {
        let mut others = Vec::new();
        for stray_model in &nulls.stray_models {
            others.extend(stray_model.each_entry(first.resources)?);
        }
        for null_model in nulls.real.iter().chain(&others) {
            // An exact chance keeps its digits unless these games are seen to last more often.
            let (lasting, games) = sample(null_model, Size::Small)?;
            let sampled = monte_carlo_p(lasting, games);
            if lasting > 1 && sampled.interval.is_some_and(|[low, _]| low > length.p.value) {
                length.p = sampled;
            }
        }
    }
    Ok(Some(length))
}
