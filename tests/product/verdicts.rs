//! An answer says what it is about, and claims no more than was shown.

use lucksmith::report::{Finding, Method, Shortfall};
use lucksmith::{AuditOptions, FindOptions, Game, IdentifyOptions, Text, Work, identify};

use crate::support::{Folder, assert_refused, audit, find, game, odds};

const FOUR_FRUITS: &str = "Cherry=60,Orange=66,Apple=61,Banana=65,Total=252";

fn stopped() -> Work {
    let work = Work::default();
    work.stop();
    work
}

#[test]
fn a_variant_can_be_a_cheat_and_the_word_stays_free() {
    let text = "output u8; param cheat: u8 = 0; variant cheat { cheat = 1; }
        /// Loaded.
        cheat variant loaded { cheat = 2; } event e { emit cheat; }";
    let variants = game(text).show().unwrap().variants;
    let listed = Vec::from_iter(variants.iter().map(|own| (own.name.as_str(), own.about.as_str(), own.cheat)));
    assert_eq!(listed, [("cheat", "", false), ("loaded", "Loaded.", true)]);
    assert_refused(Game::parse(&Text::new("model.luck", "cheat loaded { }")), "expected `variant`");
}

#[test]
fn a_run_that_fits_a_cheat_is_never_called_fair() {
    for cheat in [game("mspacman-fruit:mask-06"), game("mspacman-fruit").set("mask", "6")] {
        let found = audit(&cheat, &[], |options| options.counts = Some(FOUR_FRUITS.into()));
        assert_eq!((found.finding, found.cheat.as_deref()), (Finding::FitsCheat, Some("mask-06")));
        assert!(found.verdict.starts_with("Consistent with the cheat `mspacman-fruit"), "{}", found.verdict);
        assert!(!found.html("").contains("fair game"), "{}", found.html(""));
    }
    let fair = audit(&game("mspacman-fruit").set("board", "9"), &[], |options| {
        options.counts = Some("Banana=31".into());
        options.outputs = Some(252);
    });
    assert_eq!((fair.finding, fair.cheat), (Finding::Consistent, None));
    assert!(fair.verdict.contains("a fair game of `mspacman-fruit` with board = 9"), "{}", fair.verdict);
}

#[test]
fn an_audit_that_is_stopped_has_no_verdict() {
    let mut options = AuditOptions::default();
    options.counts = Some(FOUR_FRUITS.into());
    let found = game("mspacman-fruit").audit(&options, &stopped()).unwrap();
    assert_eq!((found.finding, found.p), (Finding::Undecided, None));
    assert_eq!(found.verdict, "No verdict on `mspacman-fruit`: the work was stopped.");
}

#[test]
fn a_ranking_that_is_stopped_has_no_best() {
    let found = identify(&Text::new("seen", "TJZOSLITJZ"), &IdentifyOptions::default(), &stopped()).unwrap();
    assert_eq!((found.method, found.tied, found.fits), (Method::Partial, 0, None));
    assert!(found.verdict.starts_with("No verdict") && found.ranking.iter().all(|own| own.log10_ratio.is_none()));
}

#[test]
fn a_search_that_falls_short_never_says_that_nothing_matches() {
    let folder = Folder::new();
    folder.assert_says("find tetris-tap LOTZJ --anywhere", 3, "Not settled: too many states may fit");
    let crowded = find(&game("tetris-tap"), "LOTZJ", |options| options.anywhere = true);
    assert_eq!(crowded.shortfall, Some(Shortfall::TooManyMatches));
    let cut = game("tetris-tap").find(&Text::new("seen", "TIJ"), &FindOptions::default(), &stopped()).unwrap();
    assert_eq!(cut.shortfall, Some(Shortfall::Unfinished));
    folder.assert_says("find mspacman-fruit Cherry Apple", 0, "This game has no seed to find. It can give these 2");
    folder.assert_says("find mspacman-fruit Cherry Junior", 1, "No game can give these 2 fruit.");
}

#[test]
fn a_plot_says_all_that_it_rests_on() {
    let assumption = "Nobody has looked at the coin, ".repeat(8) + "so it may be bent.";
    let text = format!(
        "game \"Tetris (NES)\"; assume \"{assumption}\"; output bool; param odds: u8 = 128;
        random fn r() -> u8; event e {{ emit r() < odds; }}"
    );
    let folder = Folder::new();
    odds(&game(&text).set("odds", "3"), |_| ()).plot(folder.path().join("odds.svg")).unwrap();
    let svg = folder.read("odds.svg");
    let words = Vec::from_iter(svg.lines().filter(|line| !line.starts_with('<'))).join(" ");
    let model = "Model: model.luck with odds = 3, which is not from Lucksmith";
    for part in ["Tetris (NES) [odds = 3]", model, "Exact: ", &format!("Assumes: {assumption}")] {
        assert!(words.contains(part), "expected `{part}` in: {words}");
    }
    folder.assert_says("odds mspacman-fruit mspacman-fruit:mask-06 --set board=9 --plot both.svg", 0, "");
    assert!(folder.read("both.svg").contains("Model: mspacman-fruit:mask-06 with board = 9, from Lucksmith"));
}

#[test]
fn no_seed_is_hedged_only_if_some_were_left_out() {
    let model = "enum Size { Few, Many } output Size; seed size: Size; event go { emit size; }";
    let folder = Folder::new().with("game.luck", model);
    folder.assert_says("find game.luck Few --seed Many", 1, "among the seeds that were given");
    folder.assert_says("find game.luck Few,Many --seed any", 1, "No seed matches these 2 outputs.");
}
