//! The solvers of `find` against its sweep, on small generators.

use luck_analysis::Seeds;
use luck_analysis::find::{Found, Goal, Method, Question, Search, Shortfall, Solver, find};
use luck_engine::{Engine, Interpreter, Pause};
use luck_lang::{Dice, Int, Interval, Model, Play, Sight};

use crate::models::Writer;
use crate::{cases, compile, resources, swept};

const SOLVERS: [Solver; 6] =
    [Solver::Lattice, Solver::Binary, Solver::Inversion, Solver::LowBits, Solver::Independent, Solver::Sat];

/// How a model turns its state `s`, of 14 bits, into an output.
const USES: [&str; 12] = [
    "emit s >> 11;",
    "emit s * 5 >> 14;",
    "emit (s >> 4) % 6;",
    "emit (s >> 3) % 7;",
    "emit s >> 6 & 7;",
    "emit s & 1;",
    "if s < 3000 { emit 1; } else if s < 9000 { emit 2; } else { emit 0; }",
    "emit u1(f32(s) / 16384.0 <= 0.3);",
    "emit [3, 3, 1, 0, 0, 7, 2, 2][s >> 11];",
    "while s >= 16000 { step(); } emit s / 2000;",
    "emit s >> 12; step(); step();",
    "if s >> 13 == 1 { step(); } emit s >> 11;",
];

/// The first outputs of a random game, with the least value for each draw.
fn deal(model: &Model, play: &Play, length: usize, luck: &mut fastrand::Rng) -> Vec<Vec<Int>> {
    let program = model.lower(play, Dice::Real).unwrap();
    let mut cell = |range: Interval| Int::from(luck.i128(range.lo.as_i128()..=range.hi.as_i128()));
    let seeds =
        Seeds(model.seeds.iter().map(|seed| (0..seed.ty.cells()).map(|_| cell(seed.domain)).collect()).collect());
    let mut game = Interpreter::new(&program);
    game.start(seeds.0.concat());
    let mut outputs = Vec::new();
    while outputs.len() < length {
        match game.resume() {
            Pause::Output => outputs.push(game.output().to_vec()),
            Pause::Draw(draw) => game.supply(draw, game.faces(draw).lo),
            Pause::Stop | Pause::Fault(_) => break,
            _ => {}
        }
    }
    outputs
}

/// Up to `longest` outputs of a game, of which a few are unseen, seen in part or wrong.
fn record(model: &Model, play: &Play, longest: usize, luck: &mut fastrand::Rng) -> Vec<Sight> {
    let whole = Vec::from_iter(model.output.ranges());
    let dealt = deal(model, play, luck.usize(1..=longest), luck);
    let sight = |output: &Vec<Int>| {
        let exactly = Vec::from_iter(output.iter().map(|&cell| Interval::point(cell)));
        let other =
            Vec::from_iter(whole.iter().map(|range| Interval::point((range.lo + luck.i128(0..3)).min(range.hi))));
        let below = Vec::from_iter(whole.iter().zip(output).map(|(range, &cell)| Interval::new(range.lo, cell)));
        Sight::new(match luck.usize(..4 * longest.max(6)) {
            0 | 1 => vec![whole.clone()],
            2 => vec![exactly, other],
            3 => vec![below],
            4 => vec![other],
            _ => vec![exactly],
        })
    };
    dealt.iter().map(sight).collect()
}

fn assert_agrees(solved: &Found, expected: &Found) {
    let facts = |found: &Found| {
        let matches: Vec<_> = found.matches.iter().map(|own| (own.seeds.clone(), own.score)).collect();
        // Traced matches are listed in no order.
        let is_ordered = found.distinct <= 50 || expected.method == Method::Sweep;
        (
            found.count.clone(),
            found.distinct,
            (found.distinct > 0).then(|| found.known.clone()),
            is_ordered.then_some(matches),
        )
    };
    if solved.shortfall == Some(Shortfall::Unfollowed) {
        return assert!(solved.count <= expected.count);
    }
    assert_eq!(solved.shortfall, expected.shortfall);
    assert_eq!(facts(solved), facts(expected));
    // A space that is counted and not listed has only the outputs that its equations settle.
    let length = if solved.free_bits.is_some() { solved.next.len() } else { expected.next.len() };
    assert_eq!(Some(&solved.next[..]), expected.next.get(..length));
    assert!(solved.furthest.is_none() || solved.furthest == expected.furthest);
}

/// It gives the answer, if the solver had one.
fn check(text: &str, longest: usize, solver: Solver, luck: &mut fastrand::Rng) -> Option<Found> {
    println!("{solver:?}: {text}");
    let (model, play) = compile(text)?;
    let recording = record(&model, &play, longest, luck);
    let errors = u32::from(recording.len() > 3 && luck.u8(..4) == 0);
    let goal = Goal { recording: &recording, errors, is_aligned: luck.u8(..4) == 0, ..Goal::default() };
    println!("{goal:?}");
    let resources = resources(Engine::default(), 1);
    let question = Question { model: &model, play: &play, goal, limit: 50, predict: 4 };
    let search = Search::new(question, None, &resources).unwrap();
    let solved = search.solve_by(solver).unwrap()?;
    let expected = swept(&search);
    assert_agrees(&solved, &expected);
    assert_agrees(&find(question, &resources).unwrap(), &expected);
    Some(solved).filter(|solved| solved.method == Method::Solved(solver))
}

/// Holds a solver to the sweep on many models, of which it has to solve most.
fn check_all(count: u64, longest: usize, solver: Solver, write: impl Fn(&mut Writer) -> String) -> Vec<Found> {
    let solved = cases(count)
        .map(Writer::new)
        .filter_map(|mut writer| check(&write(&mut writer), longest, solver, &mut writer.luck));
    let solved = Vec::from_iter(solved);
    assert!(solved.len() * 2 > cases(count).count(), "only {} were solved", solved.len());
    solved
}

/// A model whose state `s`, of 14 bits, is made from its seed.
fn with_step(writer: &mut Writer, step: &str, output: &str, uses: &str) -> String {
    let seeds =
        [("u14", "x"), ("u14", "x"), ("u14 in 700..9000", "x"), ("u14", "x ^ 0x2A5B"), ("i15", "x"), ("i14", "x")];
    let (seed, start) = writer.pick(&seeds);
    let gap = writer.pick(&["0", "0", "0", "2", "0..1"]);
    format!(
        "output {output}; seed x: {seed}; state s: u14 = {start}; fn step() {{ {step} }} tick {{ step(); }} gap {gap};
         event e {{ step(); {uses} }}"
    )
}

fn lcg(writer: &mut Writer) -> String {
    let [times, plus] = [4, 2].map(|by| by * writer.luck.u32(100..4000) + 1);
    format!("s = s * {times} + {plus};")
}

const LINEAR_STEPS: [&str; 4] = [
    "s ^= s << 3; s ^= s >> 5; s ^= s << 6;",
    "for i in 1..3 { if s & 1 == 1 { s = s >> 1 ^ 0x3802; } else { s = s >> 1; } }",
    "for i in 1..4 { s = s << 1 | u1(s >> 13 ^ s >> 4 ^ s >> 2 ^ s); }",
    "for i in 1..3 { s = s << 1 | popcount(s & 0x3802) % 2; }",
];

#[test]
fn lattices_find_what_a_sweep_does() {
    check_all(60, 8, Solver::Lattice, |writer| {
        let [times, plus] = [4, 2].map(|by| by * writer.luck.u32(100..4000) + 1);
        let steps = [lcg(writer), format!("s = (s * {times} + {plus}) % 16381;"), format!("s = s * {times} % 15991;")];
        let step = writer.pick(&steps);
        let uses = writer.pick(&USES);
        with_step(writer, &step, "u3", uses)
    });
}

#[test]
fn equations_find_what_a_sweep_does() {
    let solved = check_all(80, 8, Solver::Binary, |writer| {
        let step = writer.pick(&LINEAR_STEPS);
        let uses = writer.pick(&USES);
        with_step(writer, step, "u3", uses)
    });
    assert!(solved.iter().any(|found| found.free_bits.is_some()), "some spaces are counted and not listed");
}

#[test]
fn equations_come_from_a_scrambled_word_with_hidden_bits() {
    check_all(20, 4, Solver::Binary, |writer| {
        let hidden = writer.luck.u8(1..5);
        let uses = format!("emit u14(rotl(u14(s * 5), {}) * 9) >> {hidden};", writer.luck.u8(..14));
        with_step(writer, LINEAR_STEPS[0], "u13", &uses)
    });
}

/// The state is a bank, the index into it may be unknown, and the output may be scrambled.
#[test]
fn equations_go_through_arrays() {
    check_all(30, 12, Solver::Binary, |writer| {
        let index = writer.pick(&["state at: 0..69 = 0;", "state at: 0..69 = 66;", "seed at: 0..69 in 65..69;"]);
        let output = writer.pick(&["y", "y >> 1", "y * 5", "rotl(u3(y * 3), 1) + 2", "y ^ y >> 1"]);
        let lag = writer.luck.u8(2..69);
        format!(
            "output u3; seed first: [u3; 4]; {index} state words: [u3; 70];
             start {{ for i in 0..69 {{ words[i] = first[i % 4] ^ first[i % 3] >> 1 ^ i; }} }}
             event e {{
                 let y = u3(words[at] ^ words[(at + {lag}) % 70] << 1 ^ (words[(at + 1) % 70] & 1) * 5);
                 words[at] = y; at = (at + 1) % 70; emit {output};
             }}"
        )
    });
}

#[test]
fn inversion_finds_what_a_sweep_does() {
    let outputs = [
        ("u8", "emit rotr(u8((s >> 4 ^ s) >> 3), s >> 11);"),
        ("u8", "emit (s >> 5 ^ s) >> 2 + (s >> 12);"),
        ("u7", "let z = u14((s ^ s >> 6) * 0x1DB5); emit u14((z ^ z >> 5) * 0x2E93) >> 7;"),
        ("u14", "let z = u14((s ^ s >> 1) * 0x1DB5); emit z ^ z >> 7;"),
        ("i9", "emit rotl(u14(s * 5), 7) * 12 - 77;"),
        ("f32", "emit f32(u14(s * 0x2E93) >> 6) / 256.0;"),
        ("0..99", "emit u14(s * 0x2E93 ^ 0x155) * 100 >> 14;"),
        ("{ high: u3, low: u4 }", "emit { high: s >> 11, low: 9 - (s ^ s >> 7) };"),
    ];
    check_all(60, 4, Solver::Inversion, |writer| {
        let steps = [lcg(writer), lcg(writer), "s += 0x278D;".to_owned(), LINEAR_STEPS[0].to_owned()];
        let step = writer.pick(&steps);
        let (output, uses) = writer.pick(&outputs);
        with_step(writer, &step, output, uses)
    });
}

#[test]
fn low_bits_first_finds_what_a_sweep_does() {
    let uses = [
        "emit (s >> 4) % 6;",
        "emit s >> 3 & 3;",
        "emit u1((s >> 2) % 10 == 0);",
        "while s >> 4 >= 1020 { s = s * 5 + 1; } emit (s >> 4) % 12;",
        "while s == 77 { s = s * 5 + 1; } emit (s >> 5) % 6;",
        "emit i14(s) % 4 + 4;",
    ];
    check_all(30, 10, Solver::LowBits, |writer| {
        let [times, plus] = [4, 2].map(|by| by * writer.luck.u32(100..4000) + 1);
        let steps = [
            lcg(writer),
            format!("at += 1; s = (x + at * at * {plus} ^ 0x1234) * {times} + 11;"),
            format!("s = s + (s * s | 5) ^ {plus} << 3;"),
        ];
        let step = writer.pick(&steps);
        let uses = writer.pick(&uses);
        with_step(writer, &step, "u4", uses) + " state at: u8 = 0;"
    });
}

#[test]
fn independent_generators_are_found_as_by_a_sweep() {
    let events = [
        "emit a() >> 4; emit b() >> 4;",
        "if a() < 100 { emit b() % 5; } else { emit 5 + b() % 3; }",
        "let kind = a() >> 7; emit kind; if kind == 2 { emit b() >> 4; }",
        "let hit = a() % 4; hp = max(hp - hit, 0) + (b() >> 6); emit hit; emit b() % 3; if hp == 0 { stop; }",
        "emit a() % 7; emit (a() + b()) % 8;",
        "let i = a() >> 7; emit bag[i]; bag[i] = b() >> 4;",
        "var roll: u3 = a() >> 6; while roll >= 7 { roll = a() >> 6; } emit roll; emit b() >> 5;",
    ];
    check_all(50, 10, Solver::Independent, |writer| {
        let first = writer.pick(&["x = x * 141 + 3;", "x ^= x << 3; x ^= x >> 4; x ^= x << 2; x ^= 1;"]);
        let second = writer.pick(&["u7", "u7 in 9..99", "i7"]);
        format!(
            "output u3; seed x: u9; seed y: {second}; state hp: u8 = 6; state bag: [u3; 4] = [1, 2, 3, 4];
             fn a() -> u9 {{ {first} return x; }} fn b() -> u7 {{ y = y * 37 + 11; return y; }} event e {{ {} }}",
            writer.pick(&events)
        )
    });
}

#[test]
fn the_sat_solver_finds_what_a_sweep_does() {
    let outputs = [
        ("u6", "a + b"),
        ("u5", "u7(a + b) >> 2"),
        ("u7", "rotl(u7(a + b), 3) + a"),
        ("u7", "rotl(u7(a * 5), 2) * 9"),
        ("i7", "a - b"),
        ("f64", "f64(u7(a + b) >> 1) / 64.0"),
        ("u7", "if a < b { min(a, 50) } else { a + b }"),
    ];
    check_all(50, 5, Solver::Sat, |writer| {
        let (output, value) = writer.pick(&outputs);
        let [left, right, last] = [(); 3].map(|()| writer.luck.u8(1..6));
        let range = writer.pick(&["", "", " in 5..100"]);
        format!(
            "output {output}; seed a: u7{range}; seed b: u7;
             event e {{ let t = u7(a ^ a << {left}); a = b; b = t ^ a ^ t >> {right} ^ a >> {last}; emit {value}; }}"
        )
    });
}

/// Whatever a model does, a solver may decline it but never miss a seed.
#[test]
fn no_solver_misses_a_seed_of_a_random_model() {
    let solved = cases(120).filter_map(|case| {
        let mut writer = Writer::new(case);
        check(&writer.seeded_model(), 5, SOLVERS[case as usize % SOLVERS.len()], &mut writer.luck)
    });
    assert!(solved.count() * 4 > cases(120).count());
}
