//! Floats as outputs.

use crate::support::{audit, deal, find, game, odds};

const THOUSANDTHS: &str = "output f32; seed x: 0..999; event e { emit f32(x) / 1000.0 - 0.5; }";

#[test]
fn a_decimal_stands_for_every_float_that_rounds_to_it() {
    let count = |recording: &str| find(&game(THOUSANDTHS), recording, |_| ()).count.to_i128().unwrap();
    let floats = || (0..1000).map(|x| x as f32 / 1000.0 - 0.5);
    for digits in 1..=9 {
        for value in [-0.437f32, -0.001, 0.033, 0.2, 0.499] {
            let written = format!("{value:.digits$}");
            let number: f64 = written.parse().unwrap();
            let is_near = |float: &f32| (f64::from(*float) - number).abs() <= 0.5 / 10f64.powi(digits as i32);
            let is_nearest = |float: &f32| *float == number as f32;
            let expected = floats().filter(|float| is_near(float) || is_nearest(float)).count();
            assert_eq!(count(&written), expected as i128, "{written}");
        }
    }
    assert_eq!(count("[-0.25..<0.25]"), 500);
    assert_eq!(count("[^0..0.5]"), 500);
}

#[test]
fn what_run_prints_reads_back() {
    for model in ["unity", "luajit"] {
        let values = deal(&game(model).seed("77"), 4, 0);
        let found = find(&game(model).seed("0..999"), &values[..3].join(" "), |_| ());
        assert_eq!((found.count.to_i128(), found.next[0].to_string()), (Some(1), values[3].clone()), "{model}");
    }
}

#[test]
fn a_pattern_of_floats_has_odds() {
    let model = game("output f64; random fn die() -> 0..7; event e { emit f64(die()) / 8.0; }");
    let report = odds(&model, |options| {
        options.pattern = Some("^[0..<0.25] 0.875".to_owned());
        options.outputs = Some(2);
    });
    assert_eq!(serde_json::to_value(report.pattern).unwrap()["chance"]["exact"], "1/32");
}

#[test]
fn a_coarse_float_is_no_stronger_evidence_than_its_draw() {
    let floats = deal(&game("msvc").seed("5").event("unit"), 2, 0).join(" ");
    let found = find(&game("msvc").event("unit"), &floats, |_| ());
    assert!(found.accident.unwrap() > 0.5, "{:?}", found.accident);
}

#[test]
fn an_audit_counts_floats_by_their_size() {
    let model = game("use unity; output f32; event e { emit unity.value() - 0.25; }");
    let fair = deal(&model, 300, 1);
    let low = Vec::from_iter(fair.iter().map(|value| format!("{:.6}", value.parse::<f64>().unwrap() * 0.5)));
    assert!(audit(&model, &fair, |_| ()).p.unwrap().value > 0.01);
    assert!(audit(&model, &low, |_| ()).p.unwrap().value < 0.001);
}

#[test]
fn a_whole_number_in_a_pattern_is_exact() {
    let model = game("output f64; event e { emit if chance(0.25) { 1.5 } else { 1.0 }; }");
    let report = odds(&model, |options| {
        options.pattern = Some("1".to_owned());
        options.outputs = Some(1);
    });
    assert_eq!(serde_json::to_value(report.pattern).unwrap()["chance"]["exact"], "3/4");
}
