//! Searches that other analyses make unasked, and so only where they are cheap.

use dashu_int::UBig;
use luck_lang::{Diagnostic, Dice, Model, Play, Sight};

use super::{Question, Search};
use crate::game::compiled::is_deterministic;
use crate::game::matcher::Goal;
use crate::tuning::find::{MAX_STATE_BITS, MAX_UNASKED_BITS};
use crate::{Output, Resources, Seeds};

/// The instructions in which an ordinary game deals the two outputs that rule most seeds out.
const ORDINARY_WORK: f64 = 300.0;
/// What a start from anywhere adds to the bits of a sweep.
const ANYWHERE_BITS: f64 = 2.0;
/// The most matches that are listed. A recording that is expected to have more is not searched for.
const MAX_LISTED: usize = 4096;
/// The most coming outputs that are predicted of a recording from anywhere.
const MAX_PREDICTED: u64 = 100_000;

/// All that matches a recording.
#[derive(Clone, Debug)]
pub(crate) struct Matched {
    /// The classes of seeds, or for a recording from anywhere the states.
    pub classes: u128,
    /// The same, dead bits included.
    pub count: UBig,
    /// Roughly, the chance of a match by accident.
    pub accident: f64,
    /// One seed of each class, with the number of seeds in it, unless they are too many or the matches are states.
    pub seeds: Vec<(Seeds, UBig)>,
    /// If the matches are states: the coming outputs, if they agree on all that are wanted.
    pub next: Vec<Output>,
}

/// There is no answer if chance has a part in the real game, or if the matches are very many or out of reach.
pub(crate) fn matched(
    model: &Model,
    play: &Play,
    recording: &[Sight],
    is_anywhere: bool,
    outputs: u64,
    resources: &Resources,
) -> Result<Option<Matched>, Diagnostic> {
    if !is_decided_by_seeds(model, play)? {
        return Ok(None);
    }
    let goal = Goal { recording, ..Goal::default() };
    let predict = if is_anywhere { outputs.min(MAX_PREDICTED) as usize } else { 0 };
    let mut search = Search::new(Question { model, play, goal, limit: MAX_LISTED, predict }, None, resources)?;
    search.limit_solving(MAX_UNASKED_BITS);
    if search.expected(search.bits(), 0, is_anywhere) > MAX_LISTED as f64 {
        return Ok(None);
    }
    let found = if !is_anywhere {
        search.solve_or_sweep(search.cost_in_bits() <= MAX_UNASKED_BITS)?
    } else if search.cost_in_bits() + ANYWHERE_BITS <= MAX_UNASKED_BITS || search.bits() >= MAX_STATE_BITS {
        // So wide a state is either solved for or given up at once.
        search.anywhere(None).ok()
    } else {
        None
    };
    let Some(found) = found.filter(|found| found.shortfall.is_none()) else { return Ok(None) };
    let is_listed = !is_anywhere && found.matches.len() as u128 == found.distinct;
    let listed = if is_listed { &found.matches[..] } else { &[] };
    let seeds = listed.iter().filter_map(|listed| search.space.class_of(&listed.seeds));
    Ok(Some(Matched {
        classes: found.distinct,
        accident: search.coincidence(&found).accident,
        seeds: seeds.collect(),
        next: if found.next.len() as u64 == outputs { found.next } else { Vec::new() },
        count: found.count,
    }))
}

/// Whether a game has no noise, no uncertain gap and no generator that is only a stand-in.
pub(crate) fn is_decided_by_seeds(model: &Model, play: &Play) -> Result<bool, Diagnostic> {
    Ok(is_deterministic(&model.lower(play, Dice::Genuine)?))
}

impl Search<'_> {
    /// The bits of seed for which an ordinary game would take as long to sweep as this one does.
    pub(crate) fn cost_in_bits(&self) -> f64 {
        let mut player = self.player();
        player.is_hasty = true;
        player.start(&self.domains.least());
        _ = player.next().is_ok() && player.next().is_ok();
        self.space.bits + (player.work as f64 / ORDINARY_WORK).max(1.0).log2()
    }
}
