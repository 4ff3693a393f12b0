//! `audit` against a list of every way that a game can start, and against closed forms in the far tails.

use std::collections::BTreeMap;

use luck_analysis::Amount;
use luck_analysis::audit::{
    Evidence, Findings, Likelihood, Question, Selection, Start, Statistic, Subject, audit, weigh,
};
use luck_analysis::generators::View;
use luck_engine::Engine;
use luck_lang::{Dice, Int, Interval, Model, Play, Sight};

use crate::matrix::{Matrix, random_model};
use crate::models::Writer;
use crate::patterns::random_sight;
use crate::{cases, compile, resources};

const LENGTH: usize = 5;

type Games = BTreeMap<Vec<u8>, f64>;

fn subject((model, play): &(Model, Play)) -> Subject<'_> {
    Subject { model, play, view: View::Ideal, start: Start::First }
}

fn audited(game: &(Model, Play), evidence: Evidence) -> Option<Findings> {
    let rivals = &[];
    let selection = Selection::default();
    let question = Question { subject: subject(game), rivals, evidence, selection, cheat: None, sample_seed: 0 };
    audit(question, &resources(Engine::default(), 1)).ok()
}

fn for_models(count: u64, check: impl Fn(&mut Writer, &(Model, Play), &Matrix)) {
    let checked = cases(count).filter_map(|case| {
        let mut writer = Writer::new(case);
        let text = random_model(&mut writer, true);
        let game = compile(&text)?;
        println!("case {case}:\n{text}");
        audited(&game, Evidence::Total(Int::ZERO, 1))?;
        check(&mut writer, &game, &Matrix::of(&game.0.lower(&game.1, Dice::Ideal).unwrap()));
        Some(())
    });
    assert!(checked.count() * 2 > cases(count).count(), "most random models compile");
}

fn chance(games: &Games, holds: impl Fn(&[u8]) -> bool) -> f64 {
    games.iter().filter(|(game, _)| game.len() == LENGTH && holds(game)).map(|(_, chance)| chance).sum()
}

/// To nine digits, however small. A zero has to be a proof, and nothing else may be one.
#[track_caller]
fn assert_chance(found: &Amount, expected: f64) {
    assert!(
        (found.value - expected).abs() <= 1e-9 * expected && found.is_zero() == (expected == 0.0),
        "{found:?} is not {expected}"
    );
}

#[track_caller]
fn assert_likelihood(found: Likelihood, expected: f64) {
    match found {
        Likelihood::Exact(log) => assert!((log - expected.ln()).abs() < 1e-9, "{} is not {expected}", log.exp()),
        _ => assert!(found.is_impossible() && expected == 0.0, "{found:?} is not {expected}"),
    }
}

/// One that a game deals, or else any.
fn random_game(writer: &mut Writer, games: &Games) -> Vec<u8> {
    let dealt = writer.pick(&Vec::from_iter(games.keys())).clone();
    if dealt.len() == LENGTH && writer.luck.u8(..4) > 0 {
        dealt
    } else {
        (0..LENGTH).map(|_| writer.luck.u8(..4)).collect()
    }
}

fn sights(game: &[u8]) -> Vec<Sight> {
    game.iter().map(|&output| Sight::exactly(&[output.into()])).collect()
}

fn value(statistic: Statistic, game: &[u8]) -> usize {
    let pairs = |holds: &dyn Fn(usize, usize) -> bool| {
        game.windows(2).filter(|pair| holds(pair[0].into(), pair[1].into())).count()
    };
    match statistic {
        Statistic::Count(class) => game.iter().filter(|&&output| usize::from(output) == class).count(),
        Statistic::Pair(first, second) => pairs(&|a, b| (a, b) == (first, second)),
        Statistic::Repeats => pairs(&|a, b| a == b),
        Statistic::Drought(class) => game.split(|&output| usize::from(output) == class).map(<[u8]>::len).max().unwrap(),
        Statistic::Total => game.iter().map(|&output| usize::from(output)).sum(),
    }
}

/// The fewest edits that make a recording a start of some outputs.
fn distance(recording: &[Sight], outputs: &[u8]) -> usize {
    let mut row: Vec<_> = (0..=outputs.len()).collect();
    for sight in recording {
        let before = row.clone();
        row[0] += 1;
        for (at, &output) in outputs.iter().enumerate() {
            row[at + 1] =
                (before[at] + usize::from(!sight.allows(&[output.into()]))).min(before[at + 1] + 1).min(row[at] + 1);
        }
    }
    row.into_iter().min().unwrap()
}

#[test]
fn a_recording_gets_the_chances_of_every_game() {
    for_models(100, |writer, game, matrix| {
        let games = matrix.games(LENGTH);
        let mut recording = sights(&random_game(writer, &games));
        if writer.luck.bool() {
            recording[writer.luck.usize(..LENGTH)] = random_sight(writer);
        }
        let fitting = |game: &[u8]| {
            game.iter().zip(&recording).take_while(|(own, sight)| sight.allows(&[(**own).into()])).count()
        };
        let found = audited(game, Evidence::Order(&recording)).unwrap();
        assert_likelihood(found.likelihoods[0], chance(&games, |game| fitting(game) == LENGTH));
        if let Likelihood::Impossible(position) = found.likelihoods[0] {
            assert_eq!(position, games.keys().map(|game| fitting(game)).max());
            let repair = found.repair.unwrap();
            let longer = matrix.games(LENGTH + 2);
            let fewest = longer.keys().map(|game| distance(&recording, game)).min().unwrap();
            assert!(repair.is_fewest && repair.slips.len() == repair.errors as usize);
            assert!(
                repair.errors as usize == fewest || (3..fewest).contains(&(repair.errors as usize)),
                "{repair:?} for {fewest}"
            );
        }
        for test in found.tested.tests {
            let [lo, hi] = [test.observed.lo, test.observed.hi].map(|end| end.as_usize());
            let own = |game: &[u8]| value(test.statistic, game);
            assert_eq!(
                chance(&games, |game| fitting(game) == LENGTH && !(lo..=hi).contains(&own(game))),
                0.0,
                "{test:?}"
            );
            assert_chance(&test.at_most, chance(&games, |game| own(game) <= hi) / chance(&games, |_| true));
            assert_chance(&test.at_least, chance(&games, |game| own(game) >= lo) / chance(&games, |_| true));
        }
    });
}

#[test]
fn rough_counts_get_the_tails_of_the_ends_that_favour_the_game() {
    for_models(40, |writer, game, matrix| {
        let games = matrix.games(LENGTH);
        let count = |game: &[u8]| value(Statistic::Count(0), game);
        let seen = count(&random_game(writer, &games));
        let least = seen.saturating_sub(1);
        let most = (seen + 1).min(LENGTH);
        let counts = [(vec![Int::ZERO], Interval::new(least as u64, most as u64))];
        let found = audited(game, Evidence::Counts(&counts, LENGTH as u64)).unwrap();
        if found.is_impossible() {
            assert_eq!(chance(&games, |game| (least..=most).contains(&count(game))), 0.0);
            return;
        }
        let test = &found.tested.tests[0];
        assert_chance(&test.at_most, chance(&games, |game| count(game) <= most) / chance(&games, |_| true));
        assert_chance(&test.at_least, chance(&games, |game| count(game) >= least) / chance(&games, |_| true));
    });
}

#[test]
fn counts_get_the_chance_of_all_their_orders() {
    for_models(60, |writer, game, matrix| {
        let games = matrix.games(LENGTH);
        let seen = random_game(writer, &games);
        let named = 0..writer.pick(&[1, 2, 4]);
        let count = |class: usize, game: &[u8]| value(Statistic::Count(class), game);
        let counts: Vec<_> = named
            .clone()
            .map(|class| (vec![Int::from(class as u64)], Interval::point(count(class, &seen) as u64)))
            .collect();
        let found = audited(game, Evidence::Counts(&counts, LENGTH as u64)).unwrap();
        assert_likelihood(
            found.likelihoods[0],
            chance(&games, |game| named.clone().all(|class| count(class, game) == count(class, &seen))),
        );
    });
}

#[test]
fn with_slips_the_chances_of_all_recordings_add_up() {
    let game = compile(
        "output 0..2; state x: 0..2 = 0; random fn die() -> u1; event e { x = (x + 1 + die() * x) % 3; emit x; }",
    )
    .unwrap();
    let chance = |number: u8| {
        let recording = sights(&[number % 3, number / 3 % 3, number / 9]);
        weigh(subject(&game), Evidence::Order(&recording), 0.1, 0, &resources(Engine::default(), 1))
            .unwrap()
            .likelihood
            .log()
            .unwrap()
            .exp()
    };
    assert!(((0..27).map(chance).sum::<f64>() - 1.0).abs() < 1e-12);
}

/// The second game hides the same coin behind a state, and may end.
#[test]
fn far_tails_keep_their_digits() {
    let coin = "output u1; random fn die() -> 0..9; state x: u2 = 0;";
    let plain = format!("{coin} event e {{ emit u1(die() < 3); }}");
    let hidden = format!(
        "{coin} random fn end() -> u20; event e {{ x += 1; emit u1((die() + x) % 10 < 3); if end() == 0 {{ stop; }} }}"
    );
    for (text, n, count) in
        [(&plain, 20_000, 7500), (&plain, 20_000, 4600), (&plain, 1_000_000, 310_000), (&hidden, 9000, 3500)]
    {
        let found = audited(&compile(text).unwrap(), Evidence::Total(Int::from(count), n)).unwrap();
        let ways = |ones: u64| {
            libm::lgamma(n as f64 + 1.0) - libm::lgamma(ones as f64 + 1.0) - libm::lgamma((n - ones) as f64 + 1.0)
        };
        let term = |ones: u64| (ways(ones) + ones as f64 * 0.3f64.ln() + (n - ones) as f64 * 0.7f64.ln()).exp();
        let expected: f64 = if count * 10 > n * 3 { count..=n } else { 0..=count }.map(term).sum();
        let tail = found.tested.tests[0].smaller_tail().value;
        assert!(expected < 1e-70 && (tail / expected - 1.0).abs() < 1e-6, "{tail} is not {expected}");
    }
}
