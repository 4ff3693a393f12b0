//! Answers that are known from elsewhere, or that can be worked out on paper.

use luck_lang::{Document, Source};
use lucksmith::report::{Find, Method, Odds};
use lucksmith::{FindOptions, Game, OddsOptions, RunOptions, Text, Work};

use crate::support::{Folder, game};

fn odds(game: &Game) -> Odds {
    game.odds(&OddsOptions::default(), &Work::default()).unwrap()
}

fn fractions(game: &Game) -> Vec<String> {
    odds(game).frequencies.into_values().map(|share| share.exact.unwrap()).collect()
}

fn find(game: &Game, recording: &str) -> Find {
    game.find(&Text::new("seen", recording), &FindOptions::default(), &Work::default()).unwrap()
}

#[test]
fn every_game_of_the_library_has_evidence_that_holds() {
    for listing in lucksmith::games().unwrap().games {
        let check = Game::open(&listing.name).unwrap().check(&Work::default()).unwrap();
        assert!(check.passed && !check.tests.is_empty(), "{check:?}");
    }
}

/// A test whose name starts with "as the" was worked out from a description, and confirms nothing.
#[test]
fn every_event_of_the_library_has_a_test_with_outside_evidence_or_an_assume() {
    let mut unconfirmed = Vec::new();
    for listing in lucksmith::games().unwrap().games {
        let text = game(&listing.name).show().unwrap().text;
        let document = Document::parse(Source::new(&listing.name, text)).unwrap();
        let tests = document.tests().map(Result::unwrap).filter(|test| !test.name.starts_with("as the "));
        let played = Vec::from_iter(tests.flat_map(|test| test.play.steps));
        let assumptions = game(&listing.name).show().unwrap().basis.assumptions.concat();
        for event in document.events() {
            let is_tested = played.iter().any(|step| step.name() == event.name);
            if !is_tested && !assumptions.contains(&format!("`{}`", event.name)) {
                unconfirmed.push(format!("{}: {}", listing.name, event.name));
            }
        }
    }
    assert!(unconfirmed.is_empty(), "no test plays these, and no `assume` names them: {unconfirmed:?}");
}

#[test]
fn games_start_only_from_the_seeds_that_they_have() {
    let power_on = |name| game(name).show().unwrap().seeds[0].value.as_ref().unwrap().to_string();
    assert_eq!([power_on("pokemon-gen3"), power_on("pokemon-gen3:ruby-sapphire")], ["0", "1440"]);
    let folder = Folder::new();
    folder.assert_says("run tetris-gym --seed 0x0001FF", 2, "511");
    folder.assert_says("run tetris-gym --seed 0x000200", 0, "TetrisGYM");
}

/// Mark Spaeth's figures, from 2002.
#[test]
fn fruit_and_its_cheats_have_their_published_means() {
    for (variant, mean) in [("", 1234.375), (":mask-3f", 1337.5), (":mask-06", 1650.0), (":junior", 1812.5)] {
        let game = Game::open(&format!("mspacman-fruit{variant}")).unwrap().set("board", "9");
        assert_eq!(odds(&game).worth.unwrap().mean.value, mean);
    }
}

#[test]
fn a_perfect_game_ends_after_its_last_board() {
    let mut options = RunOptions::default();
    options.outputs = Some(200);
    let run = Game::open("mspacman-perfect").unwrap().set("mask", "0").run(&options, &Work::default()).unwrap();
    let scores: Vec<u32> = run.outputs.iter().map(|score| score.to_string().parse().unwrap()).collect();
    assert_eq!((scores.len(), scores[..133].iter().sum()), (141, 563_280 + 252 * 100));
}

#[test]
fn chains_may_be_periodic_split_or_retrying() {
    assert_eq!(
        fractions(&game("output 0..2; state n: u2 = 0; event e { n += 1; emit min(n, 2); }")),
        ["1/4", "1/4", "1/2"]
    );
    assert_eq!(fractions(&game("output u1; seed x: 0..4; event e { emit u1(x > 1); }")), ["2/5", "3/5"]);
    let retry =
        "output u2; random fn die() -> u64; event e { var r: u2 = 3; while r == 3 { r = die() >> 7; } emit r; }";
    assert_eq!(fractions(&game(retry)), ["1/3", "1/3", "1/3", "0"]);
    let uneven =
        "output u1; random fn coin() -> bool; event e { if coin() { emit 0; } else { emit 1; emit 1; emit 1; } }";
    assert_eq!(fractions(&game(uneven)), ["1/4", "3/4"]);
}

#[test]
fn a_huge_die_is_bisected() {
    let game = game("output bool; random fn unit() -> f64; event e { emit unit() * 8.0 < 3.0; }");
    assert_eq!(fractions(&game), ["5/8", "3/8"]);
}

#[test]
fn a_game_that_stops_has_no_repeat_across_its_end() {
    let odds = odds(&game("output u1; start { emit 0; emit 1; emit 0; }"));
    assert_eq!(odds.frequencies["0"].exact.as_deref(), Some("2/3"));
    assert_eq!(odds.repeat.unwrap().exact.as_deref(), Some("0"));
}

#[test]
fn odds_name_an_error_that_can_happen() {
    let error = |text| game(text).odds(&OddsOptions::default(), &Work::default()).unwrap_err().to_string();
    assert!(error("output u8; seed x: u8; event e { emit 9 / (x - 200); }").contains("x = 0xC8"));
    assert!(
        error("output u1; random fn die() -> u4; event e { while die() % 2 * 2 != 1 { } emit 0; }")
            .contains("never ends")
    );
    assert!(
        error("output u1; state n: u2 = 0; random fn die() -> u1; event e { n |= die(); if n == 0 { emit 0; } }")
            .contains("never emits")
    );
}

#[test]
fn a_chain_that_is_too_large_is_sampled_and_says_so() {
    let game = game("output 0..2; seed x: u32; event e { x = x * 69069 + 1; emit x >> 31; }");
    let odds = odds(&game);
    assert_eq!(odds.basis.method, Method::Sampled);
    let [half, unseen] = ["0", "2"].map(|output| &odds.frequencies[output]);
    assert!(half.low < Some(0.5) && half.high > Some(0.5) && half.high < Some(0.51), "{half:?}");
    assert!(unseen.exact.is_none() && unseen.high > Some(0.0), "{unseen:?}");
}

#[test]
fn dead_bits_are_counted_but_not_swept() {
    let wide =
        game("output u4; seed wide: u128; seed unused: [u64; 100]; event e { wide += 1 << 100; emit wide >> 100; }");
    assert_eq!(find(&wide, "3").free_bits.map(f64::round), Some(100.0));
    let found = find(&game("output u4; seed wide: u128; seed unused: [u1; 100]; event e { emit wide >> 100; }"), "3");
    assert_eq!(found.seeds[0]["wide"].to_string(), format!("0x3{}", "0".repeat(25)));
    assert_eq!(found.count.to_string(), "26959946667150639794667015087019630673637144422540572481103610249216");
}

#[test]
fn arrays_can_be_seeds_and_records_can_be_seen_in_part() {
    let game = game(
        "output { sum: u5, low: bool }; seed s: [u4; 2]; event e { s = [s[1], s[0] + s[1]]; emit { sum: s[0] + s[1], low: s[0] < 4 }; }",
    );
    let found = find(&game, "{sum: 5, LOW: true} {sum: 7..8} {sum: 13}");
    assert_eq!(found.seeds.iter().map(|seeds| seeds["s"].to_string()).collect::<Vec<_>>(), ["[0x1, 0x2]"]);
    assert_eq!(found.next[0].to_string(), "{sum: 21, low: false}");
}

#[test]
fn a_search_that_is_stopped_proves_nothing() {
    let work = Work::default();
    work.stop();
    let found =
        Game::open("tetris-tap").unwrap().find(&Text::new("seen", "SSS"), &FindOptions::default(), &work).unwrap();
    assert_eq!((found.basis.method, found.conflict, found.searched), (Method::Partial, None, 0.0));
}

#[test]
fn draws_that_are_named_first_and_used_later_are_still_exact() {
    let game = game("output 0..2; random fn r() -> u32; event e { let a = r(); let b = r(); emit a % 2 + b % 2; }");
    assert_eq!(fractions(&game), ["1/4", "1/2", "1/4"]);
}

#[test]
fn impossible_records_are_listed() {
    assert_eq!(
        fractions(&game("output { a: u1, b: bool }; event e { emit { a: 1, b: false }; }")),
        ["0", "0", "1", "0"]
    );
}

#[test]
fn a_search_says_which_gaps_it_assumed() {
    let game = game("output u4; seed x: u4; tick { x += 1; } gap 3; event e { emit x; }").gaps("1");
    assert!(find(&game, "1 4").basis.over.contains("then 3 ticks before each later event"));
}

#[test]
fn allowing_a_mistake_makes_a_coincidence_no_rarer() {
    let game = game("tetris-tap");
    let whole = find(&game, "TIJOSTZIJSLZIJSLTOZJSLTO");
    let miscopied = crate::support::find(&game, "TIJOSTZIJSLZJSLTOZJSLTO", |options| options.errors = 1);
    assert!(miscopied.accident > whole.accident, "{:?} {:?}", miscopied.accident, whole.accident);
}

#[test]
fn the_first_match_is_the_lowest_and_predicts_alone() {
    let folder = Folder::new();
    let all = folder.json("find tetris-tap TIJOSTZIJS");
    for threads in [1, 3] {
        let first = folder.json(&format!("find tetris-tap TIJOSTZIJS --first --threads {threads}"));
        assert_eq!(first["seeds"].as_array().unwrap()[..], all["seeds"].as_array().unwrap()[..1]);
        assert_eq!((&first["method"], &first["shortfall"]), (&"partial".into(), &"first-only".into()));
        let seed = first["seeds"][0]["lcg"].as_str().unwrap();
        let played = folder.json(&format!("run tetris-tap --seed {seed} -n 20"));
        assert_eq!(first["next"].as_array().unwrap()[..], played["outputs"].as_array().unwrap()[10..]);
    }
    folder.assert_says(
        "find tetris-tap TIJOSTZIJS --first",
        0,
        "This is the lowest seed that matches these 10 pieces.",
    );
    folder.assert_says("find tetris-tap SS --first", 1, "No seed matches");
    folder.assert_says("find tetris-tap TIJ --first --errors 1", 2, "--first stops at one match");
}
