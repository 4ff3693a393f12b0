//! What some odds average over, and what else their reader should know.

use luck_analysis::odds::{Findings, Method, Obstacle, Odds, Outcome, Question, Resolve, Sample};
use luck_analysis::run::STAND_IN_GAP;
use luck_lang::{Dice, Gap, SeedChoice};

use crate::Work;
use crate::ask::{describe_gaps, describe_seed, describe_steps, list};

fn counted(count: u64, noun: &str) -> String {
    if count == 1 { noun.to_owned() } else { format!("{count} {noun}s") }
}

fn names(variables: &[String]) -> String {
    list(variables.iter().take(12).map(|name| format!("`{name}`")))
}

pub(super) fn over(
    Question { model, play, dice, outputs, after, is_anywhere, .. }: Question,
    Odds { outcome, makeup }: &Odds,
) -> String {
    let seeds = model.seeds.iter().zip(&play.seeds).zip(&makeup.seed_matters).filter(|(_, matters)| **matters);
    let seeds = seeds.map(|((seed, choice), _)| describe_seed(seed, choice.as_ref(), seed.power_on.as_deref()));
    let gaps = describe_gaps(play).filter(|_| play.gap != Gap::Any || makeup.waits);
    let sources = [
        (makeup.has_dice || !makeup.frozen.is_empty(), "ideal dice in place of the generator"),
        (dice == Dice::Real && makeup.has_generator, "the real generator"),
        (makeup.has_noise, "even hardware noise"),
    ];
    let sources = sources.into_iter().filter(|(is_used, _)| *is_used).map(|(_, kind)| kind.to_owned());
    let stretch = match (outcome, outputs) {
        (Outcome::Found(_, Method::Sampled(_, Sample { games, outputs, is_staggered: true, .. })), _) => {
            format!("{games} stretches of {}", counted(*outputs, "output"))
        }
        (Outcome::Found(_, Method::Sampled(_, Sample { games, outputs, warm_up, .. })), _) => {
            let next = if after.is_empty() { "" } else { " more" };
            match outputs {
                1 => format!("One{next} output of {games} games"),
                _ if after.is_empty() => format!("Outputs {} to {} of {games} games", warm_up + 1, warm_up + outputs),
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

pub(super) fn notes(question: Question, Odds { outcome, makeup }: &Odds, work: &Work) -> Vec<String> {
    let mut notes = match outcome {
        Outcome::Found(findings, method) => {
            how(question, method).into_iter().chain(caveats(question, findings)).collect()
        }
        Outcome::Impossible(_) => Vec::new(),
        Outcome::Unmatched(position) => vec![format!(
            "The game is too large to solve, and no sampled game showed output {} of the recording. That does not make it impossible.",
            position + 1
        )],
        Outcome::Refused(Obstacle::Memory(variables)) => vec![work.out_of_memory("chain", &names(variables))],
        Outcome::Refused(obstacle) if question.resolve == Resolve::Exact => {
            vec![format!("{}, and `--exact` rules out sampling.", cause(obstacle))]
        }
        Outcome::Refused(obstacle) => vec![format!("{}, and games this long are too much to sample.", cause(obstacle))],
        Outcome::Stopped => vec!["The work was stopped before any odds were known.".to_owned()],
    };
    let is_chosen = |choice: &Option<SeedChoice>| matches!(choice, Some(SeedChoice::Exactly(_)));
    let mut seeds = question.play.seeds.iter().zip(&makeup.seed_matters);
    if makeup.has_dice && seeds.any(|(choice, matters)| is_chosen(choice) && !matters) {
        notes.push("Ideal dice take no notice of the generator's seed. `--real` plays the generator itself.".into());
    }
    if !makeup.frozen.is_empty() {
        notes.push(format!(
            "A `random fn` changes {}, which the rest of the model also reads. Its body is skipped here, \
             so these may not be the game's odds. If the game reads that state directly, make it a plain `fn`.",
            names(&makeup.frozen)
        ));
    }
    notes
}

fn cause(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Length => "There are too many outputs in question to work through".to_owned(),
        Obstacle::Tick => "The tick's loop cannot be walked".to_owned(),
        Obstacle::States(variables) | Obstacle::Memory(variables) => match names(variables) {
            names if names.is_empty() => "The game has too many cases to solve".to_owned(),
            names => format!("The game has too many states to solve, in {names}"),
        },
    }
}

fn how(question: Question, method: &Method) -> Option<String> {
    let (obstacle, sample) = match method {
        Method::Chain => return None,
        Method::Seeds(_) if question.after.is_empty() => return None,
        Method::Seeds(seeds) => return Some(format!("The seeds that deal the recording number {seeds}.")),
        Method::Loops(1, events) => {
            return Some(format!("Every seed ends in one loop of {events} events, and these are its odds."));
        }
        Method::Loops(loops, _) => {
            return Some(format!("The seeds end in {loops} loops, each of which counts as much as its seeds."));
        }
        Method::Sampled(obstacle, sample) => (obstacle, sample),
    };
    let gaps = format!("Each unknown gap was drawn from 0..<{STAND_IN_GAP} ticks.");
    let sentences = [
        (question.outputs.is_none(), "These are the long-run odds only if the game has settled by then."),
        (
            question.is_anywhere,
            "The recording was looked for from a few hundred outputs into each game, which is the long run only if it has settled by then.",
        ),
        (sample.stand_in, &gaps),
        (
            question.after.len() > 1,
            "The hidden state was inferred from a sample too, which the intervals may not fully allow for.",
        ),
    ];
    let sentences = sentences.into_iter().filter(|(holds, _)| *holds).map(|(_, sentence)| sentence);
    Some(sentences.fold(format!("{}.", cause(obstacle)), |text, sentence| format!("{text} {sentence}")))
}

fn caveats(question: Question, Findings { shares, total, droughts, pattern, .. }: &Findings) -> Vec<String> {
    let (stops, is_long_run) = (shares.as_ref().is_some_and(|shares| shares.stops), question.outputs.is_none());
    let is_wait_unknown = pattern.as_ref().is_some_and(|matches| matches.ever.is_none());
    let sums = || total.iter().chain(droughts);
    let is_rough = sums().any(|sum| sum.otherwise.exact.is_none() && sum.mean.interval.is_none());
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
            shares.as_ref().is_some_and(|shares| !shares.cells.is_empty() && shares.otherwise.exact.is_none()),
            "Among the many values of a field, some stand out by chance.",
        ),
        (is_rough, "Over so many outputs, the far tails of the distribution are too small to work out."),
        (
            !is_long_run && is_wait_unknown,
            "The wait for a match is about whole games, and was not worked out. Leave out -n to ask for it.",
        ),
        (is_long_run && is_wait_unknown, "Some sampled games had no match yet, so the wait is not known."),
        (question.pattern.is_some_and(|pattern| pattern.is_hit(0)), "The pattern matches before any output has come."),
    ];
    caveats.into_iter().filter(|(holds, _)| *holds).map(|(_, caveat)| caveat.to_owned()).collect()
}
