//! The odds of a game that nobody manipulates.
//!
//! They are exact if the game's chain can be built (`solve`), or if all its seeds or loops can be played
//! (`play`). Otherwise they are sampled. In the long run, a game that stops is played again and again.

mod findings;
mod play;
pub(crate) mod programs;
mod solve;

pub use crate::sums::Spread;
use dashu_int::UBig;
pub use findings::{Entropy, Findings, Gaps, Matches, Rule, Shares};
use luck_lang::ir::Program;
use luck_lang::passes::{self, Facts};
use luck_lang::{Diagnostic, Dice, Model, Play, Sight};
pub use play::Sample;
pub(crate) use play::{BATCHES, shares_in_batches};
pub use programs::Makeup;
pub(crate) use solve::long_run;

use crate::chain::{Effort, Explorer, Limits, NoGraph};
use crate::seeds::Domains;
use crate::{Automaton, Resources};

/// What to work out.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// The game.
    pub model: &'a Model,
    /// How it is played.
    pub play: &'a Play,
    /// Whether its generators run, or ideal dice stand in for them.
    pub dice: Dice,
    /// The outputs in question, at least 1. With none, it is about the long run.
    pub outputs: Option<u64>,
    /// What was seen before those.
    pub after: &'a [Sight],
    /// Whether that began at a random point of the long run, and not at the start of a game.
    pub is_anywhere: bool,
    /// A pattern to look for.
    pub pattern: Option<&'a Automaton>,
    /// Droughts to count, if there is a number of outputs.
    pub drought: Option<&'a Automaton>,
    /// Whether to add gaps, entropy and impossible sequences to the long run.
    pub is_survey: bool,
    /// How hard to try.
    pub resolve: Resolve,
    /// Where samples come from.
    pub sample_seed: u64,
}

/// How hard to try for an exact answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolve {
    /// For a moment, and then give up.
    Glance,
    /// For a few seconds, and then sample.
    Usual,
    /// As far as the memory goes, and then give up.
    Exact,
}

/// Why a game has no chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It has too many states, which these variables tell apart.
    States(Vec<String>),
    /// Those would pass the memory budget.
    Memory(Vec<String>),
    /// The outputs in question are too many.
    Length,
    /// The loop of its tick is too long to walk, or the tick does more than change the state.
    Tick,
}

/// How the odds were found.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    /// By solving its chain.
    Chain,
    /// By playing every seed, of which so many begin as the recording does.
    Seeds(UBig),
    /// By playing each of so many loops, which have so many events in all.
    Loops(usize, UBig),
    /// By playing some games.
    Sampled(Obstacle, Sample),
}

/// What came of a question.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The odds.
    Found(Box<Findings>, Method),
    /// No game shows the recording as far as this position, counted from 0.
    Impossible(usize),
    /// No sampled game did, which proves nothing.
    Unmatched(usize),
    /// There is no chain, and sampling was not allowed or would take too long.
    Refused(Obstacle),
    /// The work was stopped.
    Stopped,
}

/// The answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds {
    /// What came of it.
    pub outcome: Outcome,
    /// What the game rests on.
    pub makeup: Makeup,
}

/// The seeds, as classes, from which a game that leaves nothing to chance is played sooner than explored.
const MANY_SEEDS: u128 = 1 << 17;
/// The bits of state from which a real generator is not worth a glance.
const GLANCE_BITS: u32 = 22;
/// The values of an output from which it is worth asking only what a pattern asks of it.
const WIDE_BITS: u32 = 12;

/// Works out the odds.
pub fn odds(question: Question, resources: &Resources) -> Result<Odds, Diagnostic> {
    let Question { model, play, dice, resolve, .. } = question;
    let (lowered, domains) = (model.lower(play, dice)?, Domains::from_power_on(model, play));
    let mut game = lowered.clone();
    passes::optimise(&mut game);
    let facts = Facts::of(&game);
    let makeup = Makeup::of(question, &lowered, &game, &facts.live);
    let table = play::Table { question, lowered: &lowered, game: &game, facts: &facts, domains: &domains, resources };

    let is_playable =
        makeup.is_certain && (dice == Dice::Real || resolve == Resolve::Exact) && resolve != Resolve::Glance;
    let is_hopeless = match resolve {
        Resolve::Glance => dice == Dice::Real && programs::state_bits(&game, &facts) > GLANCE_BITS,
        _ => is_playable && table.classes().is_none_or(|classes| classes > MANY_SEEDS),
    };
    let solved = match is_hopeless {
        true => Err(Obstacle::States(programs::variables(&game, &facts))),
        false => solve(question, Some(model), &game, &domains, resources)?,
    };
    let outcome = match solved {
        Ok(outcome) => outcome,
        Err(obstacle) if resolve == Resolve::Glance => Outcome::Refused(obstacle),
        Err(obstacle) => match is_playable.then(|| table.exhaust()).transpose()?.flatten() {
            Some(outcome) => outcome,
            None => match narrowed(question, &lowered, &domains, resources)? {
                Some(outcome) => outcome,
                None if resolve == Resolve::Exact || matches!(obstacle, Obstacle::Memory(_)) => {
                    Outcome::Refused(obstacle)
                }
                None => table.sample(obstacle)?,
            },
        },
    };
    let is_stopped = resources.monitor.check().is_err() && !matches!(outcome, Outcome::Found(..));
    let mut outcome = if is_stopped { Outcome::Stopped } else { outcome };
    if let Outcome::Found(findings, _) = &mut outcome {
        findings.settle(question)?;
    }
    Ok(Odds { outcome, makeup })
}

/// The pattern and the drought alone, from a game that shows only what those ask of an output.
fn narrowed(
    question: Question,
    lowered: &Program,
    domains: &Domains,
    resources: &Resources,
) -> Result<Option<Outcome>, Diagnostic> {
    let mut readers = [question.pattern, question.drought].map(Option::<&_>::cloned);
    let is_wide = question.model.output.ranges().map(|range| range.width()).sum::<u32>() > WIDE_BITS;
    if !is_wide || !question.after.is_empty() || readers.iter().all(Option::is_none) {
        return Ok(None);
    }
    let Some(game) = programs::showing_sights(lowered, &question.model.output, readers.iter_mut().flatten()) else {
        return Ok(None);
    };
    let [pattern, drought] = readers.each_ref().map(Option::as_ref);
    Ok(solve(Question { pattern, drought, ..question }, None, &game, domains, resources)?.ok())
}

/// `shown` is the model, if the game shows its outputs.
fn solve(
    question: Question,
    shown: Option<&Model>,
    game: &Program,
    domains: &Domains,
    resources: &Resources,
) -> Result<Result<Outcome, Obstacle>, Diagnostic> {
    let (program, seed_draws) = programs::with_seeds_drawn(game, domains);
    let (live, Resources { memory, monitor, .. }) = (Facts::of(&program).live, resources);
    let limits = |patience, plays| Limits { patience, memory: *memory, plays };
    let effort = |floats, fractions| Effort::new([floats, fractions], *memory, monitor);
    // Exploring stops at so many bytes or stretches of play. The arithmetic is in multiples of the usual.
    let (limits, effort) = match question.resolve {
        Resolve::Glance => (limits(96 << 20, 1 << 19), effort(0.1, 1.0)),
        Resolve::Usual => (limits(256 << 20, 1 << 24), effort(1.0, 1.0)),
        Resolve::Exact => (limits(usize::MAX, 1 << 28), effort(10.0, 200.0)),
    };
    let (mut explorer, task) =
        (Explorer::new(&program, &live, limits, monitor), solve::Task { question, model: shown, effort });
    Ok(Err(match task.solve(&mut explorer) {
        Ok(outcome) => return Ok(Ok(outcome)),
        Err(NoGraph::Fault(failure, draws)) => {
            return Err(programs::blame(question.model, domains, &seed_draws, &draws, &failure));
        }
        Err(NoGraph::TooLong) => Obstacle::Length,
        Err(NoGraph::NoOrbit) => Obstacle::Tick,
        Err(NoGraph::Memory) => Obstacle::Memory(explorer.variables()),
        Err(NoGraph::TooLarge) => Obstacle::States(explorer.variables()),
    }))
}
