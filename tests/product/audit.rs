//! Audits of simulated runs: fair games seldom get a verdict, and cheats get one as often as `power` says.

use lucksmith::report::{Audit, Finding};
use lucksmith::{AuditOptions, Game, IdentifyOptions, Text, Work, identify};

use crate::support::{audit, deal, game};

/// A die that avoids its last face, and a variant that does so less.
const STICKY: &str = "output 0..2; param odds: 1..8 = 2; variant loose { odds = 4; } state last: 0..2 = 0;
    random fn die() -> 0..2; random fn retry() -> u3;
    event e { var face: 0..2 = die(); if face == last && retry() >= odds { face = die(); } last = face; emit face; }";
/// Its 2^40 states have no chain.
const WIDE: &str = "output u2; seed x: u40; event e { x = x * 0x5DEECE66D + 11; x ^= x >> 17; emit x >> 38; }";

/// The share of some runs that get a verdict at 5%.
fn accused(runs: u64, audit: impl Fn(u64) -> Audit) -> f64 {
    (0..runs).filter(|&run| audit(run).finding != Finding::Consistent).count() as f64 / runs as f64
}

#[test]
fn fair_games_are_seldom_accused() {
    let games = [("mspacman-fruit", 100, 200), (STICKY, 150, 300), ("tetris-dx", 70, 40), (WIDE, 100, 40)];
    let accused = games.map(|(model, outputs, runs)| {
        let game = game(model);
        let share = accused(runs, |run| audit(&game, &deal(&game, outputs, run), |options| options.sample_seed = run));
        // Each game may pass 5% by two standard errors.
        assert!(share <= 0.05 + 2.0 * (0.05 * 0.95 / runs as f64).sqrt(), "{share} of the games of {model}");
        share * runs as f64
    });
    assert!(accused.iter().sum::<f64>() <= 0.05 * games.iter().map(|game| game.2 as f64).sum::<f64>(), "{accused:?}");
}

#[test]
fn the_corrections_make_up_for_picking() {
    let game = game(STICKY);
    let zeros = |outputs: &[String]| outputs.iter().filter(|output| *output == "0").count();
    let best_stretch = |run, set: fn(&mut AuditOptions)| {
        audit(&game, deal(&game, 3000, run).windows(70).max_by_key(|own| zeros(own)).unwrap(), set)
    };
    assert!(accused(40, |run| best_stretch(run, |options| options.anywhere = true)) > 0.1);
    assert!(accused(40, |run| best_stretch(run, |options| options.picked_from = Some(3000))) <= 0.05);
    let best_run = |run, out_of| {
        let best = (0..100).map(|own| deal(&game, 70, run * 100 + own)).max_by_key(|own| zeros(own)).unwrap();
        audit(&game, &best, |options| options.out_of = out_of)
    };
    assert!(accused(40, |run| best_run(run, Some(100))) <= 0.05);
    assert!(best_run(0, None).p.unwrap().value <= best_run(0, Some(100)).p.unwrap().value);
}

#[test]
fn cheats_are_caught_as_often_as_is_stated() {
    let fair = game(STICKY);
    let cheat = game(STICKY).variant("loose");
    let power = audit(&fair, &[], |options| (options.power, options.outputs) = (Some("loose".into()), Some(500)))
        .power
        .unwrap();
    let caught = |outputs| accused(200, |run| audit(&fair, &deal(&cheat, outputs, run), |_| ()));
    let stated = power.chance.unwrap().value;
    let found = caught(500);
    assert!(
        (0.2..0.8).contains(&stated) && (stated - found).abs() < 0.1,
        "{stated} was stated, and {found} were caught"
    );
    assert!((0.83..0.97).contains(&caught(power.outputs.unwrap() as usize)));
}

#[test]
fn a_few_slips_are_allowed_for_and_many_are_not() {
    let game = game("tetrio");
    let mut seen = deal(&game, 300, 1);
    seen.remove(100);
    seen[200] = seen[199].clone();
    let found = audit(&game, &seen, |_| ());
    assert_eq!((found.possible, found.min_errors, found.finding), (Some(false), Some(2), Finding::Consistent));
    let found = audit(&game, &deal(&self::game("tetris-dx"), 100, 1), |_| ());
    assert!(found.finding == Finding::Impossible && !found.allows_slips && found.p.unwrap().is_zero());
}

#[test]
fn a_slip_that_could_be_in_many_places_accuses_nobody() {
    let game = game(include_str!("../../docs/examples/banner.luck"));
    let mut seen = vec![[vec!["Miss".to_owned(); 75], vec!["Rare".to_owned()]].concat(); 4].concat();
    assert_eq!(audit(&game, &seen, |_| ()).finding, Finding::Consistent);
    seen[151] = "Miss".to_owned();
    let found = audit(&game, &seen, |_| ());
    assert_eq!((found.possible, found.min_errors, found.finding), (Some(false), Some(1), Finding::Consistent));
}

#[test]
fn a_cheat_is_named_and_a_page_keeps_text_as_text() {
    let text = "game \"<script>\"; output u1; param bias: u2 = 1; variant loaded { bias = 3; } random fn die() -> u2;
        assume \"</dd><img src=x>\"; event e { emit u1(die() < bias); }";
    let found = audit(&game(text), &deal(&game(text).variant("loaded"), 200, 1), |_| ());
    assert!(found.finding == Finding::VeryUnusual && found.verdict.contains("`loaded`"), "{}", found.verdict);
    let page = found.html("lucksmith <b>");
    assert!(page.contains("<svg") && page.contains("&lt;script&gt;"));
    assert!(["<script", "<img", "<b>"].iter().all(|tag| !page.contains(tag)));
}

#[test]
fn a_game_is_identified_mid_game_and_through_a_slip() {
    let identified = |seen: &[String], games: Vec<Game>| {
        let mut options = IdentifyOptions::default();
        options.games = games;
        identify(&Text::new("seen", &seen.join(" ")), &options, &Work::default()).unwrap()
    };
    let mut seen = deal(&game("tetris-ti"), 500, 1).split_off(100);
    seen.remove(50);
    let found = identified(&seen, Vec::new());
    assert_eq!((found.ranking[0].model.as_str(), found.fits), ("tetris-ti", Some(true)));

    let named = "enum Face { Ace, King, Queen } output Face; param twin: bool = false; variant other { twin = true; }
        random fn die() -> Face; event e { emit die(); }";
    let found = identified(&deal(&game(named), 100, 1), vec![game(named)]);
    assert!(found.tied == 2 && found.verdict.contains("cannot tell"), "{}", found.verdict);
    assert_eq!(identified(&vec!["Ace".to_owned(); 100], vec![game(named)]).fits, Some(false));
}

#[test]
fn a_cheat_that_only_changes_worths_is_caught_by_a_total_alone() {
    let fair = game(
        "enum Coin { Low worth 1 + more, High worth 2 + more } output Coin; param more: u1 = 0;
        variant rich { more = 1; } random fn die() -> Coin; event e { emit die(); }",
    );
    let chance = |total| {
        let found = audit(&fair, &[], |options| {
            options.power = Some("rich".into());
            options.outputs = Some(50);
            options.total = total;
            options.picked_from = total.is_none().then_some(60);
        });
        found.power.unwrap().chance.unwrap().value
    };
    assert!(chance(None) < 0.05 && chance(Some(75)) > 0.9);
}

#[test]
fn a_missed_start_or_missing_rows_are_not_called_tampering() {
    let (game, seen) = (game("tetrio"), deal(&game("tetrio"), 70, 1));
    assert!(audit(&game, &seen[3..], |_| ()).verdict.contains("can give it later on"));
    let rows = (1..).zip(&seen).filter(|(number, _)| !(40..43).contains(number));
    let table = String::from_iter(rows.map(|(number, piece)| format!("{number},{piece}\n")));
    let found = audit(&game, &[], |options| options.recording = Some(Text::new("table", &table)));
    assert_eq!((found.finding, found.n), (Finding::Consistent, Some(70)), "{}", found.verdict);
}

#[test]
fn a_stretch_of_a_lucky_opening_is_not_held_against_the_long_run_alone() {
    let game = game(
        "output u1; state age: 0..150 = 0; random fn die() -> u3;
         event e { emit u1(die() < (if age < 150 { 6 } else { 1 })); age = min(age + 1, 150); }",
    );
    let finding = |seen: &[String]| audit(&game, seen, |options| options.anywhere = true).finding;
    assert_eq!(finding(&deal(&game, 200, 1)[100..]), Finding::Consistent);
    assert_eq!(finding(&vec!["1".to_owned(); 100]), Finding::VeryUnusual);
}

#[test]
fn a_game_that_lasts_too_long_stands_out() {
    let game = game(
        "output bool; seed x: u32; random fn rand() -> u8 { x = x * 69069 + 1; return x >> 24; }
         event e { let wins = rand() >= 64; emit wins; if !wins { stop; } }",
    );
    let of_wins = |wins| audit(&game, &vec!["true".to_owned(); wins], |_| ());
    assert_eq!(of_wins(5).finding, Finding::Consistent);
    let streak = of_wins(100);
    assert_eq!(streak.finding, Finding::VeryUnusual);
    assert!((streak.families[0].p.value / 0.75f64.powi(99) - 1.0).abs() < 1e-9, "{:?}", streak.families);
}

#[test]
fn a_wide_type_is_tested_by_the_few_values_that_come() {
    let game = game(&WIDE.replace("output u2", "output u32").replace("emit x >> 38", "emit (x >> 38) + 1000"));
    let mut seen = deal(&game, 100, 1);
    let found = audit(&game, &seen, |_| ());
    assert_eq!(found.finding, Finding::Consistent);
    assert_eq!(audit(&game, &vec!["1001".to_owned(); 100], |_| ()).finding, Finding::VeryUnusual);
    seen[2] = "1004".to_owned();
    assert_eq!(audit(&game, &seen, |_| ()).possible, Some(false));
}
