//! Whether some seed deals a recording outright, for a game that its seeds alone decide.

use dashu_base::BitTest;
use dashu_int::UBig;
use luck_lang::{Diagnostic, Sight};

use super::{Likelihood, Repair, Start, Subject};
use crate::find::{Question, Search, is_decided_by_seeds};
use crate::game::matcher::Goal;
use crate::tuning::audit::{BITS_PER_SLIP, MAX_SEARCHED_OUTPUTS, SearchLimits};
use crate::{Resources, Seeds};

/// What the seeds of the real generator make of a recording.
#[derive(Clone, Debug, PartialEq)]
pub enum Dealt {
    /// Some deal it.
    By(MatchingSeeds),
    /// None does, from this position on if that is known. With some slips, one may.
    Never(Option<usize>, Option<MatchingSeeds>),
}

/// The seeds that deal a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct MatchingSeeds {
    /// The first of them, unless the recording starts mid-game.
    pub seeds: Option<Seeds>,
    /// The logarithm of their share of all seeds.
    pub log_share: f64,
    /// Roughly, the chance that an unrelated recording would be dealt too.
    pub accident: f64,
    /// The slips that it takes.
    pub repair: Repair,
}

impl Dealt {
    /// The seeds that deal it, with slips if need be.
    pub fn matching(&self) -> Option<&MatchingSeeds> {
        match self {
            Dealt::By(matching) => Some(matching),
            Dealt::Never(_, matching) => matching.as_ref(),
        }
    }

    pub(super) fn likelihood(&self) -> Likelihood {
        match self {
            Dealt::By(MatchingSeeds { seeds: Some(_), log_share, .. }) => Likelihood::Exact(*log_share),
            Dealt::By(matching) => Likelihood::Sampled(matching.log_share, true),
            Dealt::Never(position, _) => Likelihood::Impossible(*position),
        }
    }
}

/// What one search for seeds came to.
enum SeedSearch {
    Found(MatchingSeeds),
    /// No seed deals the recording, from this position on if that is known.
    NoSeed(Option<usize>),
    OutOfReach,
}

/// There is no answer if chance has a part in the real game, or if its seeds are out of reach.
pub fn dealt(
    subject: Subject,
    recording: &[Sight],
    reach: SearchLimits,
    resources: &Resources,
) -> Result<Option<Dealt>, Diagnostic> {
    if recording.len() > MAX_SEARCHED_OUTPUTS || !is_decided_by_seeds(subject.model, subject.play)? {
        return Ok(None);
    }
    let resources = &resources.within("seed search");
    let search = |errors, is_anywhere| {
        search_once(subject, Goal { recording, errors, ..Goal::default() }, is_anywhere, reach, resources)
    };
    let mut conflict = None;
    for errors in (0..=reach.slips).take(recording.len()) {
        let is_as_written = errors == 0;
        match search(errors, subject.start == Start::Anywhere)? {
            SeedSearch::Found(matching) if is_as_written => return Ok(Some(Dealt::By(matching))),
            SeedSearch::Found(matching) => return Ok(Some(Dealt::Never(conflict, Some(matching)))),
            SeedSearch::NoSeed(position) if is_as_written => {
                conflict = position.map(|position| position.min(recording.len() - 1))
            }
            SeedSearch::NoSeed(_) => {}
            SeedSearch::OutOfReach if is_as_written => return Ok(None),
            SeedSearch::OutOfReach => break,
        }
        if is_as_written
            && subject.start == Start::Either
            && let SeedSearch::Found(matching) = search(0, true)?
        {
            return Ok(Some(Dealt::By(matching)));
        }
    }
    Ok(Some(Dealt::Never(conflict, None)))
}

/// Searches with one number of slips, either from the start of a game or from anywhere in it.
fn search_once(
    Subject { model, play, .. }: Subject,
    goal: Goal,
    is_anywhere: bool,
    reach: SearchLimits,
    resources: &Resources,
) -> Result<SeedSearch, Diagnostic> {
    let errors = goal.errors;
    let mut search = Search::new(Question { model, play, goal, limit: 1, predict: 0 }, None, resources)?;
    search.limit_solving(reach.bits);
    let is_cheap = search.cost_in_bits() + BITS_PER_SLIP * f64::from(errors + u32::from(is_anywhere)) <= reach.bits;
    let found = match is_anywhere {
        true => is_cheap.then(|| search.anywhere(None).ok()).flatten(),
        false => search.solve_or_sweep(is_cheap)?,
    };
    let Some(found) = found.filter(|found| found.shortfall.is_none()) else { return Ok(SeedSearch::OutOfReach) };
    let Some(first) = found.matches.first() else { return Ok(SeedSearch::NoSeed(found.furthest)) };
    let all = if is_anywhere { found.bits * std::f64::consts::LN_2 } else { log(&search.all_seeds()) };
    Ok(SeedSearch::Found(MatchingSeeds {
        seeds: (!is_anywhere).then(|| first.seeds.clone()),
        log_share: log(&found.count) - all,
        accident: search.coincidence(&found).accident,
        repair: Repair { errors, is_fewest: true, slips: first.slips.clone() },
    }))
}

/// The natural logarithm of a count that may be too large for a float.
fn log(count: &UBig) -> f64 {
    let dropped = count.bit_len().saturating_sub(64);
    (count >> dropped).to_f64().value().ln() + dropped as f64 * std::f64::consts::LN_2
}
