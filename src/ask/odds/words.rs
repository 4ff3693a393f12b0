//! What some odds average over, and what else their reader should know.

use luck_analysis::Declined;
use luck_analysis::odds::{Findings, Method, Odds, Outcome, Question, Resolve, Sample};
use luck_lang::{Dice, Gap, SeedChoice, Setting, message};

use crate::Work;
use crate::ask::{describe_gaps, describe_seed, describe_steps, list};
use crate::report::wording;

fn counted(count: u64, noun: &str) -> String {
    if count == 1 { noun.to_owned() } else { format!("{count} {noun}s") }
}

fn names(variables: &[String]) -> String {
    list(variables.iter().take(12).map(|name| format!("`{name}`")))
}

pub(super) fn over(
    Question { model, play, dice, outputs, after, is_anywhere, .. }: Question,
    Odds { outcome, sources, .. }: &Odds,
    has_generator: bool,
) -> String {
    let seeds = model.seeds.iter().zip(&play.seeds).zip(&sources.seed_matters).filter(|(_, matters)| **matters);
    let seeds = seeds.map(|((seed, choice), _)| describe_seed(seed, choice.as_ref(), seed.power_on.as_deref()));
    let gaps = describe_gaps(play).filter(|_| play.gap != Gap::Any || sources.waits);
    let sources = [
        (has_generator && dice != Dice::Ideal, "the real generator"),
        (has_generator && dice == Dice::Ideal, "ideal dice in place of the generator"),
        (sources.has_dice && (!has_generator || dice != Dice::Ideal), "ideal dice for the generator that is not known"),
        (sources.has_noise, "even hardware noise"),
    ];
    let sources = sources.into_iter().filter(|(is_used, _)| *is_used).map(|(_, kind)| kind.to_owned());
    let stretch = match (outcome, outputs) {
        (Outcome::Found(_, Method::Sampled(_, Sample { games, outputs, is_staggered: true, .. })), _) => {
            format!("{} stretches of {}", wording::grouped(games), counted(*outputs, "output"))
        }
        (Outcome::Found(_, Method::Sampled(_, Sample { games, outputs, warm_up, .. })), _) => {
            let next = if after.is_empty() { "" } else { " more" };
            let games = wording::grouped(games);
            match outputs {
                1 => format!("One{next} output of {games} games"),
                _ if *warm_up > 0 => {
                    format!("{outputs} outputs of each of {games} games, after a warm-up of {warm_up} or more")
                }
                _ if after.is_empty() => format!("Outputs 1 to {outputs} of {games} games"),
                _ => format!("{outputs}{next} outputs of {games} games"),
            }
        }
        (_, Some(outputs)) => {
            format!("The {} {}", if after.is_empty() { "first" } else { "next" }, counted(outputs, "output"))
        }
        (_, None) => "The long run".to_owned(),
    };
    let steps = describe_steps(play);
    let game = if steps.is_empty() { stretch } else { format!("{stretch} of {steps}") };
    let game = match after.len() {
        0 => game,
        seen => format!(
            "{game}, after the {} recorded {}",
            counted(seen as u64, "output"),
            if is_anywhere { "somewhere in the long run" } else { "from the start" }
        ),
    };
    match list(sources.chain(seeds).chain(gaps)) {
        conditions if conditions.is_empty() => format!("{game}, in which nothing is left to chance."),
        conditions => format!("{game}, with {conditions}."),
    }
}

pub(super) fn notes(question: Question, Odds { outcome, .. }: &Odds, work: &Work) -> Vec<String> {
    match outcome {
        Outcome::Found(findings, method) => {
            how(question, method, work).into_iter().chain(caveats(question, findings, work)).collect()
        }
        Outcome::Impossible(_) => Vec::new(),
        Outcome::Unmatched(position) => vec![format!(
            "The game is too large to solve, and no sampled game showed output {} of the recording. That does not make it impossible.",
            position + 1
        )],
        Outcome::Degenerate => vec![
            "The game is too large to solve, and too few sampled games showed the recording to give odds. A shorter \
             recording may do."
                .to_owned(),
        ],
        Outcome::Refused(Declined::Memory(variables)) => vec![work.out_of_memory("chain", &names(variables))],
        Outcome::Refused(obstacle) if question.resolve == Resolve::Exact => {
            vec![work.spell(message!("{}, and {} rules out sampling.", cause(obstacle), Setting::Exact.code()))]
        }
        Outcome::Refused(obstacle) => vec![format!("{}, and games this long are too much to sample.", cause(obstacle))],
        Outcome::Stopped => vec!["The work was stopped before any odds were known.".to_owned()],
    }
}

/// Whether the user has given a seed that cannot affect the game as it was played.
pub(super) fn ignores_a_chosen_seed(odds: &Odds) -> bool {
    let mut seeds = odds.play.seeds.iter().zip(&odds.sources.seed_matters);
    seeds.any(|(choice, matters)| matches!(choice, Some(SeedChoice::Exactly(_))) && !matters)
}

/// Why a game has no chain.
fn cause(reason: &Declined) -> String {
    match reason {
        Declined::TooManyOutputs => "There are too many outputs in question to work through".to_owned(),
        Declined::Tick => "The tick's loop cannot be walked".to_owned(),
        Declined::TooManyStates(variables) | Declined::Memory(variables) if !variables.is_empty() => {
            format!("The game has too many states to solve, in {}", names(variables))
        }
        _ => "The game has too many cases to solve".to_owned(),
    }
}

fn how(question: Question, method: &Method, work: &Work) -> Option<String> {
    let (obstacle, sample) = match method {
        Method::Chain => return None,
        Method::Seeds(_) if question.after.is_empty() => return None,
        Method::Seeds(_) if question.is_anywhere => return None,
        Method::Seeds(seeds) => return Some(format!("The recording matches {}.", wording::counted(seeds, "seed"))),
        Method::Loops(1, events) => {
            return Some(format!("Every seed ends in one loop of {events} events, and these are its odds."));
        }
        Method::Loops(loops, _) => {
            return Some(format!("The seeds end in {loops} loops, each of which counts as much as its seeds."));
        }
        Method::Sampled(obstacle, sample) => (obstacle, sample),
    };
    let drift = sample.drift.as_ref().map(|variables| {
        let cause =
            if variables.is_empty() { String::new() } else { format!(": {} still had a trend", names(variables)) };
        work.spell(message!(
            " It had not settled in the outputs that could be played{cause}. So its long run is not known, and may be \
             far from these figures. {} asks about the first so many outputs.",
            Setting::Outputs
        ))
    });
    Some(format!("{}.{}", cause(obstacle), drift.unwrap_or_default()))
}

fn caveats(
    question: Question,
    Findings { shares, total, droughts, pattern, .. }: &Findings,
    work: &Work,
) -> Vec<String> {
    let stops = shares.as_ref().is_some_and(|shares| shares.stops);
    let is_long_run = question.outputs.is_none();
    let is_wait_unknown = pattern.as_ref().is_some_and(|matches| matches.ever.is_none());
    let sums = || total.iter().chain(droughts);
    let is_rough = sums().any(|sum| sum.otherwise.interval.is_some() && sum.mean.interval.is_none());
    let chances = shares.iter().flat_map(|shares| shares.frequencies.values().chain(shares.pairs.values()));
    let mut chances = chances.chain(pattern.iter().map(|matches| &matches.chance));
    let needs_short_gap =
        chances.any(|chance| chance.value == 0.0 && chance.exact.is_none() && chance.interval.is_none());
    let short_gap = work.spell(message!(
        "A chance of 0 that is not called impossible takes a gap so short that the tick has not reached its loop. \
         {} gives the odds for such gaps.",
        Setting::Gap.with("A..B")
    ));
    let no_wait = work.spell(message!(
        "The wait for a match is about whole games, and was not worked out. Leave out {} to ask for it.",
        Setting::Outputs
    ));
    let caveats = [
        (
            shares.as_ref().is_some_and(|shares| shares.frequencies.is_empty()),
            "There are too many different outputs to list their shares.",
        ),
        (shares.is_none() && pattern.is_none() && droughts.is_none(), "The game is over by then."),
        (stops && is_long_run, "This game ends, so the long run is of one game after another."),
        (stops && !is_long_run, "The game can end sooner. Shares are of the outputs that it deals."),
        (sums().any(|sum| sum.chances.is_empty()), "The sum has too many values to work out the chance of each."),
        (
            total.is_none() && !is_long_run && shares.as_ref().is_some_and(|shares| shares.worth.is_some()),
            "These are too many outputs to work out their total.",
        ),
        (
            shares.as_ref().is_some_and(|shares| !shares.cells.is_empty() && shares.otherwise.interval.is_some()),
            "Among the many values of a field, some stand out by chance.",
        ),
        (needs_short_gap, &short_gap),
        (is_rough, "Over so many outputs, the far tails of the distribution are too small to work out."),
        (!is_long_run && is_wait_unknown, &no_wait),
        (is_long_run && is_wait_unknown, "Some sampled games had no match yet, so the wait is not known."),
        (question.pattern.is_some_and(|pattern| pattern.is_hit(0)), "The pattern matches before any output has come."),
    ];
    caveats.into_iter().filter(|(holds, _)| *holds).map(|(_, caveat)| caveat.to_owned()).collect()
}
