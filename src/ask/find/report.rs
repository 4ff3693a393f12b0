//! The report on a search.

use luck_analysis::find::{KnownBits, Outlook, Search, Tally};
use luck_lang::{Diagnostic, Diagnostics, Int, Model, Play, Seed};

use super::Asked;
use crate::ask::{conflict, describe_gaps, describe_seed, list, output, seeds};
use crate::report::{Failed, Find, Integer, Known, Method, SeedValue};

impl Asked {
    /// For a tally of `swept` classes.
    pub fn report(&self, search: &Search, tally: &Tally, swept: u128) -> Result<Find, Diagnostic> {
        let (model, is_whole) = (&self.model, swept == search.classes() && tally.timeout.is_none());
        let found = search.conclude(tally, is_whole)?;
        let method = if is_whole { Method::Exact } else { Method::Partial };
        let mut basis = self.game.basis(model, method, searched_over(model, &self.play));
        basis.notes.extend(self.recording.skipped.iter().map(crate::ask::skipped));
        if let Some(timeout) = &found.timeout {
            let place = timeout.location.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            let seeds = timeout.note.as_ref().map(|seeds| format!(", {seeds}")).unwrap_or_default();
            basis.notes.push(format!("Some seeds could not be decided. {place}{}{seeds}.", timeout.message));
        }
        if found.outlook == Some(Outlook::Unknown) {
            let cause = "what follows depends on a gap or noise that is not known, or the game ends";
            basis.notes.push(format!("Nothing is predicted, because {cause}."));
        }
        let (outputs_to_settle, alike_for) = match found.outlook {
            Some(Outlook::Settled(outputs)) => (Some(outputs), None),
            Some(Outlook::Alike(outputs)) if tally.classes > 1 => (None, Some(outputs)),
            _ => (None, None),
        };
        let (has_match, render) = (tally.classes > 0, |error| Diagnostics::from(error).to_string());
        let last = self.recording.sights.len() - 1;
        Ok(Find {
            basis,
            n: self.recording.sights.len(),
            count: Integer(tally.count.clone().into()),
            distinct: Integer(tally.classes.into()),
            seeds: found.seeds.iter().map(|found| seeds(model, found)).collect(),
            known: model.seeds.iter().zip(&found.known).filter(|_| is_whole && has_match).map(known).collect(),
            next: tally.next.iter().flatten().filter(|_| is_whole).map(|cells| output(model, cells)).collect(),
            outputs_to_settle,
            alike_for,
            conflict: (is_whole && !has_match)
                .then(|| conflict(&self.recording, last.min(tally.furthest as usize), None)),
            failed: found
                .faults
                .map(|faults| Failed { count: Integer(faults.count.into()), first: render(faults.first) }),
            total: Integer(search.all_seeds().into()),
            searched: swept as f64 / search.classes() as f64,
            shard: None,
        })
    }
}

fn known((seed, cells): (&Seed, &Vec<KnownBits>)) -> (String, Known) {
    let part = |part: fn(&KnownBits) -> Int| SeedValue::new(seed, cells.iter().map(part));
    (
        seed.name.clone(),
        Known { live: part(|bits| bits.live), mask: part(|bits| bits.mask), value: part(|bits| bits.value) },
    )
}

fn searched_over(model: &Model, play: &Play) -> String {
    let seeds = model.seeds.iter().zip(&play.seeds).map(|(seed, choice)| describe_seed(seed, choice.as_ref(), None));
    // A search that met an uncertain gap would have been refused.
    let given = (!play.gaps.is_empty()).then(|| "the given gaps".to_owned());
    let gaps = if play.gap.is_known() { describe_gaps(play) } else { given };
    match list(seeds.chain(gaps)) {
        conditions if conditions.is_empty() => "A game from its start. This model has no seed.".to_owned(),
        conditions => format!("A game from its start, with {conditions}."),
    }
}
