//! `use`, the standard modules, and the functions that they are written with.

use lucksmith::report::Outcome;
use lucksmith::{Game, GuessOptions, Text, Work};

use crate::support::{Folder, assert_refused, deal, game, odds};

const COUNTER: &str = "param by: u8 = 1; seed x: u8; start { x += 100; } fn next() -> u8 { x += by; return x; }";

fn outputs(model: &str, count: usize) -> String {
    deal(&game(model), count, 0).join(" ")
}

fn refuses(model: &str, words: &str) {
    assert_refused(Game::parse(&Text::new("model.luck", model)).and_then(|game| game.show()), words);
}

#[test]
fn every_standard_generator_passes_its_tests_and_is_in_the_manual() {
    let manual = std::fs::read_to_string("docs/modules.md").unwrap();
    for listing in lucksmith::games().unwrap().generators {
        assert!(game(&listing.name).check(&Work::default()).unwrap().passed, "{}", listing.name);
        assert!(manual.contains(&format!("`{}`", listing.name)), "{}", listing.name);
    }
}

/// The reference implementations give these from the state 1, 2, and so on.
#[test]
fn the_xoshiro_family_gives_its_published_outputs() {
    let cases = [
        ("xoshiro256", "StarStar", "1, 2, 3, 4", "11520 0 1509978240 1215971899390074240"),
        ("xoshiro256", "PlusPlus", "1, 2, 3, 4", "41943041 58720359 3588806011781223 3591011842654386"),
        ("xoshiro256", "Plus", "1, 2, 3, 4", "5 211106232532999 211106635186183 9223759065350669058"),
        ("xoshiro128", "StarStar", "1, 2, 3, 4", "11520 0 5927040 70819200"),
        ("xoshiro128", "PlusPlus", "1, 2, 3, 4", "641 1573767 3222811527 3517856514"),
        ("xoshiro128", "Plus", "1, 2, 3, 4", "5 12295 25178119 27286542"),
        ("xoroshiro128", "StarStar", "1, 2", "5760 97769243520 9706862127477703552"),
        ("xoroshiro128", "PlusPlus", "1, 2", "393217 669327710093319 1732421326133921491"),
        ("xoroshiro128", "Plus", "1, 2", "3 412333834243 2360170716294286339"),
    ];
    for (module, scrambler, words, expected) in cases {
        let model = format!(
            "use {module} as rng {{ scrambler = rng.{scrambler}; words = [{words}]; }} output u64; event e {{ emit rng.next(); }}"
        );
        assert_eq!(outputs(&model, expected.split(' ').count()), expected, "{module} {scrambler}");
    }
}

#[test]
fn each_use_is_an_instance_and_only_what_is_used_has_a_seed() {
    let model = format!(
        "use counter as a {{ x = 0; }} use counter as b {{ by = 10; x = key; }} use unity; use mt19937 as twister;
         seed key: u8 = 5; output u32; event e {{ emit a.next(); emit b.next(); emit twister.seeded(7)[0]; }}
         module counter {{ {COUNTER} }}"
    );
    assert_eq!(outputs(&model, 6), "101 115 7 102 125 7");
    assert_eq!(Vec::from_iter(game(&model).show().unwrap().seeds.into_iter().map(|seed| seed.name)), ["key"]);
}

#[test]
fn files_are_found_from_their_user_and_shown_with_it() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    folder.write("lib/counter.luck", COUNTER);
    folder
        .write("lib/dice.luck", "use \"counter.luck\" { x = 1; }\nfn roll() -> 0..5 {\n return counter.next() - 99; }");
    folder.write("game.luck", "use \"lib/dice.luck\"; output u8; event e { emit dice.roll(); }");
    assert_eq!(folder.json("run game.luck -n 3")["outputs"].to_string(), "[3,4,5]");
    folder.assert_says("run game.luck -n 4", 2, "dice.luck:3");
    let whole = folder.ask("show game.luck").1;
    assert_eq!(outputs(&whole, 3), "3 4 5");

    folder.write("lib/counter.luck", "use \"dice.luck\";");
    folder.assert_says("check game.luck", 2, "ends up using itself");
    refuses("use \"lib/dice.luck\";", "was given as text");
}

#[test]
fn mistakes_in_a_use_are_named() {
    refuses("use unitty;", "did you mean `unity`");
    refuses("use unity { kye = 1; }", "did you mean `key`");
    refuses("output u8; event e { emit unity.range(0, 5); }", "add a line such as `use unity;`");
    refuses("output bool; event e { emit chance(30.0); }", "a chance is from 0.0 to 1.0");
    refuses("use unity; use java as unity;", "`unity` is given twice");
    refuses("use unity; output u8; event e { emit unity.rnage(0, 5); }", "did you mean `unity.range`");
}

#[test]
fn a_checkpoint_holds_its_modules() {
    let folder = Folder::new().with("rng.luck", "use msvc; fn roll() -> u2 { return msvc.rand() >> 13; }");
    folder.write(
        "game.luck",
        "use \"rng.luck\"; output a: u2; output b: u1; event e { emit a: rng.roll(); emit b: rng.roll(); }",
    );
    let question = "find game.luck 1,0,1,1 --output b --seed 0..99999";
    let whole = folder.json(question);
    folder.write("1.json", include_str!("../stored/v5-shard.json"));
    assert_eq!(folder.ask(&format!("{question} --shard 2/2 --checkpoint 2.json")).0, 0);
    folder.write("rng.luck", "use msvc; fn roll() -> u2 { return msvc.rand() >> 12; }");
    folder.assert_says(&format!("{question} --shard 2/2 --checkpoint 2.json"), 2, "changed since");
    std::fs::remove_file(folder.path().join("rng.luck")).unwrap();
    let merged = folder.json("merge 1.json 2.json");
    assert_eq!([&merged["count"], &merged["seeds"]], [&whole["count"], &whole["seeds"]]);
    assert_ne!(whole["count"], 0);
}

#[test]
fn a_question_is_about_one_of_several_outputs() {
    let model = "output hit: bool; output damage: u8; state n: u8;
                 event attack { n += 1; emit hit: n % 2 == 0; emit damage: 10 * n; } event trap { emit damage: 7; }";
    assert_eq!(outputs(model, 2), "false true");
    assert_eq!(deal(&game(model).output("damage"), 2, 0), ["10", "20"]);
    assert_eq!(deal(&game(model).event("trap"), 1, 0), ["7"]);
    assert_refused(game(model).event("trap").output("hit").show(), "never emit `hit`");
    assert_refused(game(model).output("damge").show(), "did you mean `damage`");
}

#[test]
fn functions_and_params_take_arrays_of_any_length() {
    let model = "param table: [u8; _] = [1, 2]; fn last<T, N>(items: [T; N]) -> T { return items[N - 1]; }
                 output u8; event e { emit last(table); emit len(table); emit u1(last([false, true])); }";
    assert_eq!(outputs(model, 3), "2 2 1");
    assert_eq!(deal(&game(model).set("table", "[4, 5, 6]"), 2, 0), ["6", "3"]);
}

#[test]
fn rounding_and_bit_length_mean_what_the_manual_says() {
    let model = "output i8; state half: f64 = 2.5; state n: u8 = 9;
                 start { emit i8(round(half)); emit i8(round(-half)); emit i8(round(0.49999999999999994));
                         emit i8(ceil(half)); emit i8(ceil(-half)); emit bit_length(n); emit bit_length(n / 10); }";
    assert_eq!(outputs(model, 7), "3 -3 0 3 -2 4 0");
}

#[test]
fn chances_and_weights_have_exact_odds() {
    let share = |model: &str, output: &str| odds(&game(model), |_| ()).frequencies[output].exact.clone().unwrap();
    assert_eq!(share("output bool; event e { emit chance(0.006); }", "true"), "3/500");
    assert_eq!(share("output bool; event e { emit chance(1.0 / 3.0); }", "true"), "1/3");
    assert_eq!(share("output 0..2; event e { emit weighted([70, 25, 5]); }", "1"), "1/4");
    assert_eq!(share("output 0..2; event e { emit weighted([3, 0, 1]); }", "1"), "0");
}

#[test]
fn guess_finds_the_methods_of_modules_and_writes_models_that_use_them() {
    let cases = [
        ("v8", "unit", 10),
        ("v8:2025", "unit", 10),
        ("java", "unit", 6),
        ("luajit", "unit", 12),
        ("unreal", "single", 6),
        ("python", "between(1, 6)", 30),
    ];
    for (name, event, length) in cases {
        let source = match name {
            "python" => game(name).seed("4242"),
            "v8" | "v8:2025" => game(name).seed("used=58"),
            _ => game(name),
        };
        let values = deal(&source.event(event), length + 3, 1);
        let mut options = GuessOptions::default();
        options.predict = 3;
        let log = Text::new("log", &values[..length].join("\n"));
        let report = lucksmith::guess(&log, &options, &Work::default()).unwrap();
        assert_eq!(report.outcome, Outcome::Fits, "{name}: {}", report.verdict);
        let best = &report.generators[0];
        assert_eq!(Vec::from_iter(best.next.iter().map(ToString::to_string)), values[length..], "{name}");
        assert!(best.model.contains(&format!("use {}", name.split(':').next().unwrap())), "{}", best.model);
        assert!(game(&best.model).check(&Work::default()).unwrap().passed, "{}", best.model);
    }
}

#[test]
fn guess_takes_no_coarse_float_for_more_than_it_tells() {
    // Any two values of 15 bits fit some state of Microsoft's `rand`, however many digits they are printed with.
    let log = Text::new("log", &format!("{} {}", 12345.0 / 32767.0, 777.0 / 32767.0));
    assert_eq!(lucksmith::guess(&log, &GuessOptions::default(), &Work::default()).unwrap().outcome, Outcome::TooShort);
}

#[test]
fn guess_allows_for_one_unseen_word_and_predicts_only_what_is_known() {
    // The generator, the values, the unseen one, and how many coming values do not depend on it.
    let cases = [
        ("mt19937", 640, 500, 87),
        ("mt19937", 800, 500, 300),
        ("mt19937", 700, 20, 300),
        ("dotnet", 100, 50, 300),
        ("dotnet", 70, 10, 300),
    ];
    for (name, length, unseen, known) in cases {
        let mut values = deal(&game(name).seed("987654321"), length + 300, 0);
        values[unseen] = "?".to_owned();
        let mut options = GuessOptions::default();
        options.predict = 300;
        let report = lucksmith::guess(&Text::new("log", &values[..length].join("\n")), &options, &Work::default());
        let best = report.unwrap().generators.remove(0);
        assert_eq!(
            Vec::from_iter(best.next.iter().map(ToString::to_string)),
            values[length..][..known],
            "{name} {length}"
        );
        assert!(game(&best.model).check(&Work::default()).unwrap().passed);
    }
}

#[test]
fn a_use_may_come_last_and_its_errors_are_at_the_call() {
    let folder = Folder::new()
        .with("game.luck", "output u8;\nevent e { emit bucket(rng.below(9) + 5, [2, 3]); }\nuse unity as rng;");
    folder.assert_says("run game.luck", 2, "game.luck:2");
    folder.assert_says("find game.luck 0 --show rng.value()", 2, "never calls `rng.value`");
}

#[test]
fn a_float_that_can_be_one_is_not_called_impossible() {
    let model = game("use unity; output bool; event e { emit unity.value() >= 1.0; }");
    assert_eq!(odds(&model, |_| ()).frequencies["true"].exact.as_deref(), Some("1/8388608"));
}

#[test]
fn a_seeding_that_cannot_be_solved_for_is_swept() {
    Folder::new().assert_says("find python 0.639427 0.025011 --event unit --seed 0..0xFFFFFFFF --first", 0, "0x2A");
}
