//! `odds`.

use std::collections::BTreeSet;

use luck_analysis::odds::{self, Obstacle, Sample, Shares};
use luck_analysis::run::STAND_IN_GAP;
use luck_lang::{Gap, Int, Interval, Model, Play, Type};

use super::{describe_gaps, describe_seed, list};
use crate::report::{Method, Odds, Quantity, Worth};
use crate::{Error, Game, Work};

/// The most values of an output type for which those that never come are listed.
const LISTED: i128 = 4096;

/// How to work out odds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OddsOptions {
    /// Where the samples come from, if the game is too large to solve.
    pub sample_seed: u64,
}

impl Game {
    /// The long-run odds when nobody manipulates the game: exact if they can be, and else sampled.
    pub fn odds(&self, options: &OddsOptions, work: &Work) -> Result<Odds, Error> {
        let (model, play) = self.prepare()?;
        let found = odds::odds(&model, &play, options.sample_seed, &work.0)?;
        let basis = self.basis(&model, Method::Partial, averaged_over(&model, &play, &found));
        let (frequencies, bias) = Default::default();
        let mut report = Odds { basis, frequencies, bias, repeat: None, worth: None, sample_seed: None };
        if !found.frozen.is_empty() {
            let names = list(found.frozen.iter().map(|name| format!("`{name}`")));
            report.basis.notes.push(format!(
                "A `random fn` changes {names}, which the rest of the model also reads. Its body is skipped here, \
                 so these may not be the game's odds. If the game reads that state directly, make it a plain `fn`."
            ));
        }
        let Some((shares, method)) = &found.shares else {
            report.basis.notes.push("The work was stopped before any odds were known.".to_owned());
            return Ok(report);
        };
        report.fill(&model, shares);
        report.basis.method = Method::Exact;
        if let odds::Method::Sampled(obstacle, sample) = method {
            (report.basis.method, report.sample_seed) = (Method::Sampled, Some(options.sample_seed));
            report.basis.notes.insert(0, why_sampled(obstacle, sample));
        }
        Ok(report)
    }
}

impl Odds {
    fn fill(&mut self, model: &Model, shares: &Shares) {
        let every = every_output(&model.output).into_iter();
        for output in every.chain(shares.frequencies.keys().cloned()).collect::<BTreeSet<_>>() {
            let (name, share) = (super::output(model, &output).to_string(), shares.frequencies.get(&output));
            self.bias.extend(share.map(|share| (name.clone(), share.value * shares.frequencies.len() as f64 - 1.0)));
            self.frequencies.insert(name, Quantity::new(share.unwrap_or(&shares.otherwise)));
        }
        self.repeat = shares.repeat.as_ref().map(Quantity::new);
        self.worth = shares.worth.as_ref().map(|[mean, sd]| Worth { mean: Quantity::new(mean), sd: Quantity::new(sd) });
        if shares.frequencies.is_empty() {
            self.basis.notes.push("There are too many different outputs to list their shares.".to_owned());
        }
        if shares.stops {
            self.basis.notes.push("This game ends, so the long run is of one game after another.".to_owned());
        }
    }
}

/// All the values of a type, or none if they are too many.
fn every_output(ty: &Type) -> Vec<Vec<Int>> {
    let extend = |starts: Vec<Vec<Int>>, range: Interval| {
        let extended = starts.iter().flat_map(|start| range.values().map(move |value| [&start[..], &[value]].concat()));
        (range.count() * starts.len() as i128 <= LISTED).then(|| extended.collect())
    };
    ty.ranges().try_fold(vec![Vec::new()], extend).unwrap_or_default()
}

fn averaged_over(model: &Model, play: &Play, found: &odds::Odds) -> String {
    let seeds = model.seeds.iter().zip(&play.seeds).zip(&found.seed_matters).filter(|(_, matters)| **matters);
    let seeds = seeds.map(|((seed, choice), _)| describe_seed(seed, choice.as_ref(), seed.power_on.as_deref()));
    let gaps = describe_gaps(play).filter(|_| play.gap != Gap::Any || found.waits);
    let dice = [
        (found.has_dice || !found.frozen.is_empty(), "ideal dice in place of the generator"),
        (found.has_noise, "even hardware noise"),
    ];
    let dice = dice.into_iter().filter(|(is_used, _)| *is_used).map(|(_, kind)| kind.to_owned());
    let steps = list(
        play.steps
            .iter()
            .take(8)
            .map(|step| format!("`{}`", step.text))
            .chain((play.steps.len() > 8).then(|| "the rest".to_owned())),
    );
    let stretch = match &found.shares {
        Some((_, odds::Method::Sampled(_, Sample { games, outputs, warm_up, .. }))) => {
            format!("Outputs {} to {} of {games} games", warm_up + 1, warm_up + outputs)
        }
        _ => "The long run".to_owned(),
    };
    let game = if steps.is_empty() { stretch } else { format!("{stretch} of {steps}") };
    match list(dice.chain(seeds).chain(gaps)) {
        conditions if conditions.is_empty() => format!("{game}, in which nothing is left to chance."),
        conditions => format!("{game}, with {conditions}."),
    }
}

fn why_sampled(obstacle: &Obstacle, sample: &Sample) -> String {
    let cause = match obstacle {
        Obstacle::States(variables) if variables.is_empty() => "The game has too many cases to solve".to_owned(),
        Obstacle::States(variables) => {
            format!(
                "The game has too many states to solve, in {}",
                list(variables.iter().take(12).map(|name| format!("`{name}`")))
            )
        }
        Obstacle::Tick => "The tick's loop cannot be walked".to_owned(),
    };
    let gaps = if sample.stand_in {
        format!(" Each unknown gap was drawn from 0..<{STAND_IN_GAP} ticks.")
    } else {
        String::new()
    };
    format!("{cause}. These are the long-run odds only if the game has settled by then.{gaps}")
}
