//! States that no sweep can reach, as a user meets them.

use lucksmith::report::{Find, Shortfall, Solver};
use lucksmith::{FindOptions, Game, Text, Work};

use crate::support::{Folder, deal, game as model};

const KEY: &str = "0x9E3779B97F4A7C11";
const WORDS: &str = "[0x9E3779B97F4A7C11, 0xD1B54A32D192ED03]";

const LINEAR_256: &str = "output u8; seed s: [u64; 4];
    event draw {
        emit s[1] >> 56;
        let t = u64(s[1] << 17);
        s[2] ^= s[0]; s[3] ^= s[1]; s[1] ^= s[2]; s[0] ^= s[3]; s[2] ^= t; s[3] = rotl(s[3], 45);
    }";
const LINEAR_256_SEED: &str = "[1234567890123, 0x9E3779B97F4A7C11, 0xD1B54A32D192ED03, 77]";

const TWISTER: &str =
    "use mt19937 { words = words; } output u32; seed words: [u32; 624]; event draw { emit mt19937.next(); }";

const SLIME: &str = "enum Chunk { Plain, Slime } output Chunk; use java { key = world; } seed world: u48;
    event look(x: i32, z: i32) {
        java.reseed(world + i32(x * x * 4987142) + i32(x * 5947611) + i32(z * z) * 4392871 + i32(z * 389711) ^ 987234911);
        emit if java.below(10) == 0 { Slime } else { Plain };
    }";

const TWO_STREAMS: &str = "output u4; seed a: u24; seed b: u24;
    tick { b = b * 0x4E6D + 0x3039; }
    action wait cost 1 { tick(); }
    action hit cost 1 { a = a * 0x43FD + 0x9EC3; emit a >> 20; tick(); if a >> 23 == 0 { emit b >> 20; } }";

fn outputs(game: Game, count: usize) -> Vec<String> {
    deal(&game, count, 0)
}

fn find_with(game: &Game, recording: &[String], work: &Work, change: impl FnOnce(&mut FindOptions)) -> Find {
    let mut options = FindOptions::default();
    options.predict = 3;
    options.hints = false;
    change(&mut options);
    game.find(&Text::new("recording", &recording.join("\n")), &options, work).unwrap()
}

fn find(game: &Game, recording: &[String]) -> Find {
    find_with(game, recording, &Work::default(), |_| ())
}

fn next(found: &Find) -> Vec<String> {
    found.next.iter().map(ToString::to_string).collect()
}

/// Holds that some first outputs fix the seed, and so the three that follow.
fn assert_solves(game: Game, seeds: &[&str], count: usize, solver: Solver) {
    let dealt = outputs(seeds.iter().fold(game.clone(), |game, seed| game.seed(seed)), count + 3);
    let found = find(&game, &dealt[..count]);
    assert_eq!((found.solver, found.shortfall, found.distinct.to_i128()), (solver, None, Some(1)));
    assert_eq!(next(&found), dealt[count..]);
}

#[test]
fn each_kind_of_generator_has_its_solver() {
    assert_solves(model(LINEAR_256), &[LINEAR_256_SEED], 40, Solver::Binary);
    assert_solves(model("spidermonkey"), &[WORDS], 4, Solver::Sat);
    assert_solves(model("xoshiro256"), &[KEY], 2, Solver::Inversion);
    assert_solves(model("splitmix64").event("unit"), &[KEY], 2, Solver::Inversion);
    let small_pcg = "output u24; seed x: u44;
        event draw { x = x * 0x5DEECE66D + 11; emit rotr(u24((x >> 11 ^ x) >> 16), x >> 40); }";
    assert_solves(model(small_pcg), &["0x9E3779B97F4"], 3, Solver::Inversion);
    let low_bits =
        "output 0..11; seed x: u40; event draw { x = x * x * 2 + x * 0x5DEECE66D + 11; emit (x >> 14) % 12; }";
    assert_solves(model(low_bits), &["0x9E3779B97F"], 20, Solver::LowBits);
    assert_solves(model(TWO_STREAMS).events("hit * 40"), &["a=0x123456", "b=0xABCDEF"], 34, Solver::Independent);
}

#[test]
fn a_scrambled_state_is_solved_from_floats_mid_game() {
    let game = model("xoshiro256").event("unit");
    let dealt = outputs(game.clone().seed(KEY), 33);
    let found = find_with(&game, &dealt[20..30], &Work::default(), |options| options.anywhere = true);
    assert_eq!((found.shortfall, next(&found)), (None, dealt[30..].to_vec()));
}

#[test]
fn the_twister_is_solved_but_for_its_dead_bits() {
    let dealt = outputs(model("mt19937").seed("5489"), 629);
    let found = find(&model(TWISTER), &dealt[..626]);
    assert_eq!((found.count.to_i128(), found.distinct.to_i128()), (Some(1 << 31), Some(1)));
    assert_eq!((next(&found), &found.total, found.total_bits), (dealt[626..].to_vec(), &None, 19968.0));

    let cramped = find_with(&model(TWISTER), &dealt[..626], &Work::default().memory(8 << 20), |_| ());
    assert_eq!((cramped.solver, cramped.shortfall), (Solver::None, Some(Shortfall::TooManyCases)));
    assert!(cramped.obstacles.iter().any(|obstacle| obstacle.reason.contains("memory")));
}

#[test]
fn python_is_predicted_from_its_floats_and_says_what_was_left_out() {
    let game = model("python").event("unit");
    let dealt = outputs(game.clone().seed(KEY), 733);
    let found = find_with(&game, &dealt[30..730], &Work::default(), |options| options.anywhere = true);
    assert_eq!((found.shortfall, next(&found)), (Some(Shortfall::CasesLeftOut), dealt[730..].to_vec()));
    assert!(found.basis.notes.iter().any(|note| note.contains("`twister.used` is not 624")), "{:?}", found.basis.notes);
}

#[test]
fn too_few_outputs_still_tell_what_is_free_and_what_is_certain() {
    let dealt = outputs(model(LINEAR_256).seed(LINEAR_256_SEED), 40);
    let found = find(&model(LINEAR_256), &dealt[..20]);
    assert_eq!((found.shortfall, found.free_bits, found.count.to_i128()), (None, Some(96.0), Some(1 << 96)));
    let more = found.outputs_to_settle.unwrap();
    assert_eq!(find(&model(LINEAR_256), &dealt[..20 + more]).distinct.to_i128(), Some(1));

    // Each word is the XOR of those 7 and 3 before it.
    let lagged = "output u32; seed words: [u32; 7]; state at: 0..6 = 0;
        event draw { emit words[at]; words[at] ^= words[(at + 4) % 7]; at = (at + 1) % 7; }";
    let recording = ["1", "2", "?", "?", "16", "32"].map(str::to_owned);
    let found = find_with(&model(lagged), &recording, &Work::default(), |options| options.predict = 4);
    let certain = Vec::from_iter(found.certain.iter().map(|certain| (certain.ahead, certain.output.to_string())));
    assert_eq!((found.free_bits, certain), (Some(96.0), vec![(2, "17".to_owned()), (3, "34".to_owned())]));
}

#[test]
fn a_long_recording_may_have_several_mistakes() {
    let mut dealt = outputs(model(LINEAR_256).seed(LINEAR_256_SEED), 124);
    dealt.remove(3);
    dealt[70] = if dealt[70] == "0" { "1" } else { "0" }.to_owned();
    let found = find_with(&model(LINEAR_256), &dealt[..120], &Work::default(), |options| options.errors = 2);
    assert_eq!((found.shortfall, found.matches[0].errors, next(&found)), (None, Some(2), dealt[120..].to_vec()));
}

#[test]
fn a_refusal_names_the_line_that_stopped_each_solver() {
    let game = model("output u8;\nseed x: u128;\nevent draw {\n    x = x * x + 12345;\n    emit x >> 120;\n}");
    let found = find(&game, &outputs(game.clone().seed(KEY), 30)[6..]);
    assert_eq!((found.solver, found.shortfall), (Solver::None, Some(Shortfall::TooManyCases)));
    let line = |solver| found.obstacles.iter().find(|obstacle| obstacle.solver == solver).unwrap().line;
    assert_eq!(
        [Solver::Lattice, Solver::Binary, Solver::LowBits, Solver::Sat].map(line),
        [Some(4), Some(4), Some(5), Some(4)]
    );
}

#[test]
fn a_solver_that_is_stopped_proves_nothing() {
    let work = Work::default();
    work.stop();
    for (game, seed) in [(model("pcg32"), KEY), (model("spidermonkey"), WORDS), (model(LINEAR_256), LINEAR_256_SEED)] {
        let found = find_with(&game, &outputs(game.clone().seed(seed), 40), &work, |_| ());
        assert_eq!((found.shortfall, found.count.to_i128()), (Some(Shortfall::Unfinished), Some(0)));
    }
}

#[test]
fn following_goes_on_from_what_a_solver_has_found() {
    let game = model("spidermonkey");
    let dealt = outputs(game.clone().seed(WORDS), 7);
    let mut follower = game.follow(&FindOptions::default()).unwrap();
    let answers = Vec::from_iter(
        dealt[..6].iter().map(|output| follower.push(&Text::new("line", output), &Work::default()).unwrap()),
    );
    assert_eq!(answers[0].free_bits.map(f64::round), Some(75.0));
    assert_eq!((answers[5].solver, &next(&answers[5])[0]), (Solver::Sat, &dealt[6]));
    assert_eq!(follower.push(&Text::new("line", "0.125"), &Work::default()).unwrap().count.to_i128(), Some(0));
}

#[test]
fn rows_carry_the_arguments_of_their_event() {
    let places = Vec::from_iter((-9..9).flat_map(|x| (-4..4).map(move |z| (x, z))));
    let calls = Vec::from_iter(places.iter().map(|(x, z)| format!("look({x}, {z})")));
    let chunks = outputs(model(SLIME).seed("54321").events(&calls.join(", ")), places.len());
    let rows = |row: fn(i32, i32, &str) -> String| {
        String::from_iter(places.iter().zip(&chunks).map(|(&(x, z), chunk)| row(x, z, chunk)))
    };
    let table = "z,Seen,X,note\n".to_owned() + &rows(|x, z, chunk| format!("{z},{chunk},{x},by the river\n"));
    let folder = Folder::new()
        .with("slime.luck", SLIME)
        .with("table.csv", &table)
        .with("list.txt", rows(|x, z, chunk| format!("{{x: {x}, z: {z}, output: {chunk}}}\n")))
        .with("rows.jsonl", rows(|x, z, chunk| format!("{{\"x\": {x}, \"z\": {z}, \"chunk\": \"{chunk}\"}}\n")))
        .with("slip.csv", table.replacen("Slime", "Plain", 1))
        .with("hole.csv", "x,z,chunk\n1,2,Slime\n3,,Slime\n")
        .with("skip.csv", "No,x,z,chunk\n1,1,2,Slime\n2,5,2,Slime\n3,7,1,Plain\n5,3,4,Slime\n")
        .with("two.csv", "x,z,a,b\n1,2,Slime,Plain\n3,4,Slime,Plain\n");
    for file in ["table.csv", "list.txt", "rows.jsonl"] {
        folder.assert_says(&format!("find slime.luck {file} --seed 0..99999"), 0, "0xD431");
    }
    folder.assert_says("find slime.luck slip.csv --seed 0..99999 --errors 1", 0, "was Slime");
    folder.assert_says("find slime.luck hole.csv", 2, "does not have one value for `z`");
    folder.assert_says("find slime.luck two.csv", 2, "several columns of two.csv may hold the outputs");
    folder.assert_says("find slime.luck two.csv --column b --seed 0..9", 0, "these 2 chunks");
    folder.assert_says("find slime.luck two.csv --column D --seed 0..9", 0, "these 2 chunks");
    folder.assert_says("find slime.luck skip.csv", 2, "a row is missing");
    folder.assert_says("find slime.luck Slime,Plain", 2, "a table with `x` and `z` among its headings");
    folder.assert_says("find slime.luck table.csv --anywhere", 2, "cannot place rows");
}

#[test]
fn unknown_waits_are_reported() {
    let played =
        model(TWO_STREAMS).seed("a=0x123456").seed("b=0xABCDEF").events("wait * 7, hit * 12, wait * 3, hit * 12");
    let game = model(TWO_STREAMS).seed("b=0xABCDEF").events("wait * 0..20, hit * 12, wait * 0..<10, hit * 12");
    let found = find(&game, &outputs(played, 32));
    let waits = Vec::from_iter(found.matches[0].waits.iter().map(|wait| (wait.step.as_str(), &wait.counts[..])));
    assert_eq!(
        (found.distinct.to_i128(), waits),
        (Some(1), vec![("wait * 0..20", &[7][..]), ("wait * 0..9", &[3][..])])
    );

    let folder = Folder::new().with("two.luck", TWO_STREAMS);
    folder.assert_says("find two.luck 1 --events wait*5..2,hit", 2, "the range 5..2 is empty");
    folder.assert_says("find two.luck 1 --events 0..2", 2, "such as `wait * 0..20`");
}

const XORSHIFT_64: &str =
    "output u8; seed s: u64; event draw { s ^= s << 13; s ^= s >> 7; s ^= s << 17; emit s >> 56; }";

#[test]
fn a_list_that_is_cut_short_starts_with_the_fewest_mistakes() {
    let recording = ["3701687786", "458299110", "?", "3633119408"].map(str::to_owned);
    let found = find_with(&model("xorshift128"), &recording, &Work::default(), |options| options.errors = 1);
    assert_eq!((found.shortfall, found.matches[0].errors), (Some(Shortfall::TooManyMatches), Some(0)));
}

#[test]
fn a_counter_of_the_game_does_not_hide_the_index_of_a_large_state() {
    let game = model(
        "use python; output u32; state turn: 0..2; event e { turn = (turn + 1) % 3; emit python.getrandbits(32) ^ turn; }",
    );
    let dealt = outputs(game.clone(), 803);
    let found = find_with(&game, &dealt[100..800], &Work::default(), |options| options.anywhere = true);
    assert_eq!(next(&found), dealt[800..]);
}

#[test]
fn each_value_of_a_small_seed_that_steers_a_large_state_is_solved() {
    let text = "output u32; seed s: [u32; 624]; seed mode: 0..4; state at: 0..623;
        event draw {
            let word = s[at];
            s[at] = s[(at + 5) % 624] ^ word >> 1 ^ word << 3;
            at = (at + 1) % 624;
            if mode == 2 { emit word; } else { emit word >> 1; }
        }";
    let dealt = outputs(model(text).seed("mode=2"), 703);
    let found = find(&model(text), &dealt[..700]);
    assert_eq!((found.shortfall, next(&found)), (None, dealt[700..].to_vec()));
}

#[test]
fn a_solver_does_not_claim_to_count_every_seed_that_fails() {
    let text =
        XORSHIFT_64.replace("emit", "var small: 0..2 = s & 3; emit (small >> 4) + ").replace("s >> 56", "(s >> 56)");
    let found = find(&model(&text), &["1", "2", "3", "4", "5", "6", "7"].map(str::to_owned));
    assert!(found.failed.unwrap().count_is_bound);
}
