//! The odds of several games, and of one game over a range of a param.

use std::num::NonZero;
use std::ops::{ControlFlow, RangeInclusive};

use indexmap::IndexSet;
use luck_engine::in_chunks;
use luck_lang::{Diagnostic, Source};

use super::OddsOptions;
use crate::report::{Comparison, Method, Odds};
use crate::{Error, Game, Work};

/// The most games, and the most of which each keeps its long lists.
const GAMES: usize = 1024;
const DETAILED: usize = 16;

/// The values of `A..B` or `A..<B`, each of which is a decimal or hex number.
fn range(text: &str) -> Option<RangeInclusive<i128>> {
    let number = |text: &str| {
        let text = text.trim().to_ascii_lowercase().replace('_', "");
        text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok())
    };
    let (first, last) = text.split_once("..")?;
    Some(number(first)?..=last.strip_prefix('<').map_or_else(|| number(last), |end| number(end)?.checked_sub(1))?)
}

impl Game {
    /// Whether a param is set to a range, as in `1..100`. Only [`compare`] takes such a game.
    pub fn is_sweep(&self) -> bool {
        self.setup.params.iter().any(|(_, value)| range(&value.text).is_some())
    }

    /// A game for each value of the ranges, with those values in words.
    fn sweep(&self) -> Result<Vec<(Game, Vec<String>)>, Diagnostic> {
        let mut games = vec![(self.clone(), Vec::new())];
        for (place, (name, source)) in self.setup.params.iter().enumerate() {
            let Some(values) = range(&source.text) else { continue };
            let with = |(game, settings): &(Game, Vec<String>), value: i128| {
                let mut game = game.clone();
                game.setup.params[place].1 = Source::new(&source.name, value.to_string());
                (game, [&settings[..], &[format!("{name}={value}")]].concat())
            };
            games = games
                .iter()
                .flat_map(|game| values.clone().map(move |value| with(game, value)))
                .take(GAMES + 1)
                .collect();
            if games.is_empty() {
                return Err(source.whole().error("this range is empty"));
            }
        }
        Ok(games)
    }
}

/// The odds of some games side by side. One whose param is set to a range stands for a game with each value.
pub fn compare(games: &[Game], options: &OddsOptions, work: &Work) -> Result<Comparison, Error> {
    let (mut all, mut labels) = (Vec::new(), Vec::new());
    for game in games {
        for (own, settings) in game.sweep()? {
            let name = (games.len() > 1 || settings.is_empty()).then(|| game.label());
            labels.push(name.into_iter().chain(settings).collect::<Vec<_>>().join(" "));
            all.push(own);
        }
        if all.len() > GAMES {
            return Err(Diagnostic::new(format!(
                "these are more than {GAMES} games, which is the limit for one table"
            ))
            .into());
        }
    }

    // With many games, each has a thread of its own.
    let threads = if all.len() > DETAILED { work.0.threads } else { 1 };
    let each = work.clone().threads(NonZero::new(work.0.threads / threads).unwrap_or(NonZero::<usize>::MIN));
    let work_out = |game: u64| {
        let mut odds =
            all[game as usize].work_out(options, false, &each).map_err(|error| error.about(&labels[game as usize]))?;
        if all.len() > DETAILED {
            odds.pairs.clear();
            odds.total.iter_mut().for_each(|total| total.distribution = Default::default());
        }
        Ok(odds)
    };
    let (mut reports, mut error) = (Vec::new(), None);
    let worker = || |games: RangeInclusive<u64>| Some((games.map(work_out).collect(), usize::MAX));
    in_chunks(0..all.len() as u128, 1, threads, worker, |part: Result<Vec<Odds>, Error>, end| {
        work.0.monitor.report(end as f64 / all.len() as f64);
        error = part.map(|part| reports.extend(part)).err();
        if error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let swept = games.iter().flat_map(|game| &game.setup.params).filter(|(_, value)| range(&value.text).is_some());
    let swept: IndexSet<_> = swept.map(|(name, _)| name.clone()).collect();
    error.map_or_else(|| Ok(Comparison::of(reports, labels, swept.into_iter().collect())), Err)
}

impl Comparison {
    fn of(games: Vec<Odds>, labels: Vec<String>, swept: Vec<String>) -> Self {
        // What does not hold for all the games names those that it holds for.
        let gather = |sentences: fn(&Odds) -> &[String]| -> Vec<String> {
            let attribute = |sentence: &String| {
                let own = labels.iter().zip(&games).filter(|(_, odds)| sentences(odds).contains(sentence));
                match own.map(|(label, _)| label.as_str()).collect::<Vec<_>>() {
                    own if own.len() == games.len() => sentence.clone(),
                    own if own.len() > 4 => format!("{} and {} more: {sentence}", own[0], own.len() - 1),
                    own => format!("{}: {sentence}", own.join(", ")),
                }
            };
            games.iter().flat_map(sentences).collect::<IndexSet<_>>().into_iter().map(attribute).collect()
        };
        let least_sure = [Method::Partial, Method::Sampled]
            .into_iter()
            .find(|&method| games.iter().any(|odds| odds.basis.method == method));
        Self {
            method: least_sure.unwrap_or(Method::Exact),
            over: gather(|odds| std::slice::from_ref(&odds.basis.over)).join(" "),
            assumptions: gather(|odds| &odds.basis.assumptions),
            notes: gather(|odds| &odds.basis.notes),
            swept,
            labels,
            games,
        }
    }
}
