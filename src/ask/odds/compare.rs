//! The odds of several games, and of one game over a range of a param.

use std::num::NonZero;
use std::ops::{ControlFlow, RangeInclusive};

use luck_engine::in_chunks;

use super::OddsOptions;
use crate::ask::sweep::{Common, Sweep};
use crate::report::{Comparison, GeneratorFinding, Odds};
use crate::{Error, Game, Work};

/// The most games of which each keeps its long lists.
const MAX_DETAILED_GAMES: usize = 16;

/// The odds of some games side by side. One whose param is set to a range stands for a game with each value.
pub fn compare(games: &[Game], options: &OddsOptions, work: &Work) -> Result<Comparison, Error> {
    let sweep = Sweep::of(games)?;
    let all = &sweep.games;
    let labels = &sweep.labels;

    // With many games, each has a thread of its own.
    let threads = if all.len() > MAX_DETAILED_GAMES { work.resources.threads } else { 1 };
    let each = work.clone().threads(NonZero::new(work.resources.threads / threads).unwrap_or(NonZero::<usize>::MIN));
    let work_out = |game: u64| {
        let mut odds = all[game as usize]
            .work_out(options, all.len().max(2), &each)
            .map_err(|error| error.about(&labels[game as usize]))?;
        if all.len() > MAX_DETAILED_GAMES {
            odds.pairs.clear();
            for pattern in odds.pattern.iter_mut() {
                pattern.wait_distribution = Default::default();
            }
            for total in odds.total.iter_mut() {
                total.distribution = Default::default();
            }
        }
        Ok(odds)
    };
    let mut reports = Vec::new();
    let mut error = None;
    let worker = || |games: RangeInclusive<u64>| Some((games.map(work_out).collect(), usize::MAX));
    in_chunks(0..all.len() as u128, 1, threads, worker, |part: Result<Vec<Odds>, Error>, end| {
        work.resources.monitor.report(end as f64 / all.len() as f64);
        error = part.map(|part| reports.extend(part)).err();
        if error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    error.map_or(Ok(()), Err)?;
    // A row is too narrow for the words of its check, and those of each row would be too many.
    for odds in &mut reports {
        odds.basis.notes.extend(odds.check.as_ref().map(|check| in_brief(check.finding).to_owned()));
    }
    let Common { method, over, assumptions, notes } = sweep.common(reports.iter().map(|odds| &odds.basis));
    Ok(Comparison { method, over, assumptions, notes, swept: sweep.swept, labels: sweep.labels, games: reports })
}

fn in_brief(finding: GeneratorFinding) -> &'static str {
    match finding {
        GeneratorFinding::Agrees => "The real generator was checked, and agrees with these odds.",
        GeneratorFinding::Differs => "The game's RNG is not like ideal dice, so these are its real odds.",
        GeneratorFinding::NoDice => "Ideal dice cannot stand in for the game's RNG.",
        GeneratorFinding::Unchecked => "These are the odds on ideal dice, unchecked against the real generator.",
        GeneratorFinding::SeedsMatch => "These odds come from the seeds that match the recording.",
        GeneratorFinding::FewSeeds => {
            "Too few seeds match the recording to go by, so these are the odds on ideal dice."
        }
        GeneratorFinding::NoSeed => "No seed matches the recording, so these are the odds on ideal dice.",
    }
}
