//! What models mean, and what is said of those that mean nothing.

use lucksmith::{Game, RunOptions, Text, Work};

use crate::support::assert_refused;

fn deal_with(text: &str, outputs: usize, choose: impl FnOnce(Game) -> Game) -> Result<String, String> {
    let mut options = RunOptions::default();
    options.outputs = Some(outputs);
    let run = Game::parse(&Text::new("model.luck", text)).and_then(|game| choose(game).run(&options, &Work::default()));
    run.map(|run| run.outputs.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
        .map_err(|error| error.to_string())
}

/// The outputs of a `start` block, after some declarations.
fn start(declarations: &str, body: &str) -> Result<String, String> {
    deal_with(&format!("output i128;\n{declarations}\nstart {{ {body} }}"), 100, |game| game)
}

#[test]
fn expressions_mean_the_same_as_constants_and_at_run_time() {
    let cases = [
        ("a * a >> 8", "156"),
        ("(a + a) >> 8", "1"),
        ("u8(a + a)", "144"),
        ("i8(a)", "-56"),
        ("n / 2", "-3"),
        ("n % 2", "-1"),
        ("n >> 1", "-4"),
        ("n & 0xFF", "249"),
        ("a >> 300", "0"),
        ("1 + a << 1 & 7 | 8", "10"),
        ("u1(a in 0..200) + 2 * u1(a in 0..<200)", "1"),
        ("u1(a in [1, 200] && !(n in 2..1))", "1"),
        ("u128(a << 120) >> 120", "200"),
        ("u128(u128(-a) * u128(n)) >> 3", "175"),
        ("min(a, n) + max(a, 3) + abs(n) + popcount(a)", "203"),
        ("rotl(a, 3) * 1000 + rotr(a, 11)", "70025"),
        ("i32(f64(n) / 2.0)", "-3"),
        ("i32(floor(f64(n) / 2.0))", "-4"),
        ("u8(f32(a) * 1.5)", "44"),
        ("u1(f32(a) / 2000.0 == 0.1) + 2 * u1(f64(f32(a) / 2000.0) == 0.1)", "1"),
        ("to_bits(sqrt(f32(a + 56)))", "1098907648"),
        ("if n > 0 { 1 } else if a > 0 { 2 } else { 3 }", "2"),
    ];
    for (expression, expected) in cases {
        for kind in ["const", "state"] {
            let dealt = start(&format!("{kind} a: u8 = 200; {kind} n: i8 = -7;"), &format!("emit {expression};"));
            assert_eq!(dealt.as_deref(), Ok(expected), "{kind}: {expression}");
        }
    }
}

#[test]
fn statements_run_left_to_right_and_once() {
    let counter = "state x: u8 = 1; fn f() -> u8 { x *= 2; return x; }";
    let cases = [
        ("x += f(); emit x;", "3"),
        ("emit x + f() * 10 + x * 100;", "221"),
        ("if x == 0 && f() > 0 || f() == 2 || f() > 0 { emit x; }", "2"),
        ("let r = { b: f(), a: f() }; emit r.a; emit r.b;", "4 2"),
        ("var v: [u8; 5] = [0; 5]; v[f()] += f(); emit v[2]; emit x;", "4 4"),
        ("var v: [u8; 2] = [1, 2]; let w = v; v = [v[1], v[0]]; emit v[0]; emit v[1]; emit w[0];", "2 1 1"),
        ("for i in reverse 1..<f() + 2 { emit i; }", "3 2 1"),
        ("for i in 0..9 { if i == 1 { continue; } if i == 3 { break; } emit i; }", "0 2"),
        ("let x = 7; emit x; stop; emit 8;", "7"),
        ("while f() < 9 { emit x; }", "2 4 8"),
    ];
    for (body, expected) in cases {
        assert_eq!(start(counter, body).as_deref(), Ok(expected), "{body}");
    }
}

#[test]
fn declarations_come_in_any_order_and_their_keywords_are_names() {
    let declarations =
        "state tick: u8 = seed + LATER; seed seed: u4 = 3; const LATER = len(gap); const gap: [u8; min] = [1; min];
        param min: 1..9 = 4; enum A { Same, Other } enum B { First, Same }";
    assert_eq!(start(declarations, "emit tick; emit A.Same; emit B.Same; emit Other;").as_deref(), Ok("7 0 1 1"));
}

#[test]
fn variants_params_gaps_and_events_shape_a_game() {
    let model = "output u16; param step: u8 = 1; param table: [u8; 2] = [0, 0]; variant by-2.5 { step = 2; }
        state t: u16 = 0; tick { t += step; } gap 1;
        event now { emit t + table[1]; } event look(n: u8) { emit t + n; }
        action skip(n: 1..5) cost n { require t < 9; for i in 1..n { tick(); } }";
    let deal = |choose: fn(Game) -> Game| deal_with(model, 3, choose);
    assert_eq!(deal(|game| game).as_deref(), Ok("1 2 3"));
    assert_eq!(deal(|game| game.variant("by-2.5").gap("5")).as_deref(), Ok("10 20 30"));
    assert_eq!(
        deal(|game| game.variant("by-2.5").set("step", "0x10").set("table", "\"1\",\n,,\n\"100\",")).as_deref(),
        Ok("116 132 148")
    );
    assert_eq!(deal(|game| game.gaps("10,20")).as_deref(), Ok("10 30 31"));
    assert_eq!(deal(|game| game.events("look(100), skip(5), now")).as_deref(), Ok("101 7 108"));
    assert_refused(deal(|game| game.gap("9").events("now, skip(1)")), "requirement is not met");
    assert_refused(deal(|game| game.variant("by-2")), "did you mean `by-2.5`");
    assert_refused(deal(|game| game.set("stpe", "1")), "did you mean `step`");
    assert_refused(deal(|game| game.set("step", "256")), "256");
    assert_refused(deal(|game| game.event("look")), "takes 1 argument");
    assert_refused(deal(|game| game.seed("1")), "no seed");
}

#[test]
fn run_time_errors_name_the_line_and_the_seed() {
    let cases = [
        ("emit 1 / (x - 5);", "division by zero"),
        ("emit [1, 2][x];", "index 5 is out of bounds"),
        ("var small: 0..4 = x;", "5 is outside the range 0..4"),
        ("emit E(x);", "5 is not a member of `E`"),
        ("emit 1 >> 4 - x;", "negative count"),
        ("emit u8(sqrt(f32(4 - x)));", "NaN"),
        ("emit below(x);", "outside the range that this call has to return"),
        ("while true { for i in 0..3 { x += 1; } }", "this loop never ends"),
        ("x += 2;", "never emits"),
    ];
    for (body, words) in cases {
        let model = format!(
            "output u8; seed x: u8 = 5; enum E {{ A }}\nrandom fn below(n: u8) -> 0..<n {{ return n; }}\nevent e {{ {body} }}"
        );
        for words in [words, "model.luck:3:", "x = 0x5"] {
            assert_refused(deal_with(&model, 1, |game| game), words);
        }
    }
}

#[test]
fn mistakes_are_explained() {
    let cases = [
        ("const N: u8 = 256;", "", "256"),
        ("state count: u8 = 0;", "emit cuont;", "did you mean `count`?"),
        ("fn f() -> u8 { return g(); } fn g() -> u8 { return f(); }", "", "recursion"),
        ("const A = B; const B = A;", "", "itself"),
        ("state x: u128 = 0;", "emit x * x >> 128;", "the limit is 128"),
        ("state x: u8 = 0;", "emit x + 1.5;", "as in `f64(x)`"),
        ("state x: u8 = 0;", "if x { }", "bool"),
        ("", "let x = 1; x = 2;", "let"),
        ("fn f(x: u8) -> u8 { if x > 0 { return 1; } }", "", "return"),
        ("state x: u8 = 0; state x: u8 = 1;", "", "twice"),
        ("const T = [1, 2];", "for t in T { }", "0..<len(array)"),
        ("", "break;", "loop"),
        ("", "emit 1", "`;`"),
    ];
    for (declarations, body, words) in cases {
        assert_refused(start(declarations, body), words);
    }
    let errors = start("state a: u9000 = 0;", "emit b; emit c;").unwrap_err();
    assert_eq!(errors.matches("error:").count(), 3, "{errors}");
}

#[test]
fn members_may_start_with_a_digit_and_strings_are_bytes() {
    let body = "emit 2C; emit Card.10H; emit u1(Card(1) == 10H); emit len(WORD); emit WORD[1];";
    assert_eq!(start("enum Card { 2C, 10H } const WORD = \"aé\";", body).as_deref(), Ok("0 1 1 3 195"));
    assert_refused(start("enum Rank { 2, 3 }", ""), "a member needs a name");
    assert_refused(start("", "emit 2C;"), "as in `0x2C`");
    assert_refused(start("", "emit 5u8;"), "no suffix");
}

#[test]
fn a_test_may_skip_outputs() {
    let passes = |lines: &str| {
        let model = format!(
            "output u8; state x: u8; event e {{ x += 1; emit x; if x == 9 {{ stop; }} }} test \"t\" {{ {lines} }}"
        );
        Game::parse(&Text::new("model", &model)).unwrap().check(&Work::default()).unwrap().passed
    };
    assert_eq!(
        ["skip 3; expect \"4 5\";", "skip 3; expect \"3\";", "skip 20; expect \"?\";"].map(passes),
        [true, false, false]
    );
}

#[test]
fn a_model_at_the_limits_runs() {
    assert_eq!(
        start("state big: [u8; 65536];", &format!("emit {}big[9]{};", "(".repeat(100), ")".repeat(100))).as_deref(),
        Ok("0")
    );
}

/// Whatever is done to a model's text, the answer is a run or an error.
#[test]
fn damaged_models_never_panic() {
    let mut refused = 0;
    for listing in lucksmith::games().unwrap().games {
        let text = Game::open(&listing.name).unwrap().show().unwrap().text;
        let words: Vec<_> = text
            .split_inclusive(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.trim().is_empty())
            .collect();
        let code = words.iter().position(|word| word.starts_with("output")).unwrap();
        for at in (code..words.len()).step_by(7) {
            let mut damaged = text.clone();
            let start = words[at].as_ptr().addr() - text.as_ptr().addr();
            damaged.replace_range(
                start..start + words[at].len(),
                ["", words[code + at * 31 % (words.len() - code)]][at % 2],
            );
            refused += usize::from(Game::parse(&Text::new("model", &damaged)).and_then(|game| game.show()).is_err());
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn text_has_two_escapes() {
    assert_eq!(start(r#"const T = "\\\"";"#, "emit T[0]; emit T[1];").unwrap(), "92 34");
    assert_refused(start(r#"const T = "a\n";"#, ""), "the only escapes");
}
