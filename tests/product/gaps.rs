//! `gap any`: any number of ticks in a proof, and a uniform point of the tick's loop in odds.

use lucksmith::report::Method;
use lucksmith::{OddsOptions, RunOptions, Work};

use crate::support::{assert_refused, audit, deal, find, game, odds};

/// `Hot` comes only within 30 ticks of the last shot.
const COOLDOWN: &str = "enum Shot { Hot, Cold } output Shot; seed x: u8; state heat: 0..30;
    tick { x = x * 5 + 1; if heat > 0 { heat -= 1; } } gap any;
    event shot { emit if heat > 0 && x < 128 { Hot } else { Cold }; heat = 30; }";

#[test]
fn a_short_gap_is_a_gap_in_every_proof() {
    let game = game(COOLDOWN);
    assert_eq!(find(&game, "Cold Hot", |_| ()).count.to_i128(), Some(256));
    assert_eq!(find(&game, "Hot", |_| ()).count.to_i128(), Some(0));
    assert_eq!(audit(&game, &["Cold Hot".to_owned()], |_| ()).possible, Some(true));
    let hot = &odds(&game, |_| ()).frequencies["Hot"];
    assert!(hot.value == 0.0 && !hot.is_zero(), "{hot:?}");
}

#[test]
fn a_jump_lands_as_evenly_as_a_walk() {
    let ticks = ["x += 1;", "x = x * 1103515245 + 24691;", "x ^= x << 13; x ^= x >> 17; x ^= x << 5;"];
    for tick in ticks {
        let game = game(&format!("output u2; seed x: u32 = 1; tick {{ {tick} }} gap any; event e {{ emit x >> 30; }}"));
        let seen = deal(&game, 4000, 1);
        let pairs = Vec::from_iter(seen.chunks(2).map(|pair| pair.concat()));
        let count = |cell: u8| pairs.iter().filter(|&pair| *pair == format!("{}{}", cell / 4, cell % 4)).count();
        let chi_squared: f64 = (0..16).map(|cell| (count(cell) as f64 - 125.0).powi(2) / 125.0).sum();
        // The 99.9% point for 15 degrees of freedom.
        assert!(chi_squared < 37.7, "{tick}: {chi_squared}");
    }
}

#[test]
fn a_jump_keeps_to_the_loop_that_the_game_is_on() {
    let game = game("output u3; seed x: u32 = 1; tick { x *= 69069; } gap any; event e { emit x; x += x >> 31 << 3; }");
    let mut seen = deal(&game, 200, 1);
    seen.sort();
    seen.dedup();
    assert_eq!(seen, ["1", "5"]);
}

#[test]
fn a_slow_clock_is_sampled_all_round() {
    let game =
        game("output bool; seed clock: u21 = 0; tick { clock += 1; } gap any; event e { emit clock < 1 << 20; }");
    let found = odds(&game, |options| options.outputs = Some(20));
    assert_eq!(found.basis.method, Method::Sampled);
    assert!((found.frequencies["true"].value - 0.5).abs() < 0.01);
}

#[test]
fn a_loop_that_can_be_neither_walked_nor_jumped_asks_for_a_range() {
    let game = game("output u1; seed x: u40 = 1; tick { x += x * x | 5; } gap any; event e { emit x >> 39; }");
    assert_refused(game.odds(&OddsOptions::default(), &Work::default()), "`Game::gap(\"0..600\")`");
    assert_refused(game.run(&RunOptions::default(), &Work::default()), "`Game::gap(\"0..600\")`");
    assert_eq!(deal(&game.gap("0..99"), 5, 1).len(), 5);
}
