//! Series whose counts are unknown, or whose outputs are tied to their events, against playing every case.

use std::collections::BTreeMap;

use luck_analysis::find::{Found, Goal, Question, Search, Solver, Waits, find};
use luck_engine::Engine;
use luck_lang::{Model, Play, PlayText, Sight, Source};

use crate::find::play_all;
use crate::{cases, compile, resources};

const MODEL: &str = "output u2; seed x: u7; seed y: u3; tick { x = x * 13 + 5; }
    action wait cost 1 { tick(); }
    action roll cost 1 { y = y * 5 + 1; emit x >> 5 ^ y >> 2; }
    event spark { tick(); if x & 12 == 0 { emit y; } }";

fn series(model: &Model, events: &str) -> Play {
    model.play(&PlayText { events: Some(Source::new("events", events)), ..PlayText::default() }).unwrap()
}

fn times(step: &str, count: u64) -> String {
    format!("{step}, ").repeat(count as usize)
}

#[test]
fn the_waits_that_fit_are_those_that_playing_each_finds() {
    let (model, _) = compile(MODEL).unwrap();
    let resources = resources(Engine::default(), 1);
    for mut luck in cases(12).map(fastrand::Rng::with_seed) {
        let second = luck.choice(["wait", "spark"]).unwrap();
        let [least, most] = [luck.u64(..3), luck.u64(3..6)];
        let exactly = |[a, b]: [u64; 2]| {
            series(&model, &format!("{}roll, roll, {}roll, roll", times("wait", a), times(second, b)))
        };
        let dealt = play_all(&model, &exactly([least + 1, 2]), 4).swap_remove(luck.usize(..1024)).outputs;
        let recording = Vec::from_iter(dealt.iter().map(|output| Sight::exactly(output)));
        let mut expected = BTreeMap::<_, Waits>::new();
        for counts in (least..=most).flat_map(|a| (0..=3).map(move |b| [a, b])) {
            for game in play_all(&model, &exactly(counts), 4).into_iter().filter(|game| game.outputs == dealt) {
                let waits = expected.entry(game.seeds).or_default();
                waits.entry(0).or_default().insert(counts[0]);
                waits.entry(3).or_default().insert(counts[1]);
            }
        }

        let play = series(&model, &format!("wait * {least}..{most}, roll, roll, {second} * 0..3, roll, roll"));
        let goal = Goal { recording: &recording, ..Goal::default() };
        let question = Question { model: &model, play: &play, goal, limit: 1024, predict: 0 };
        let waits = |found: Found| BTreeMap::from_iter(found.matches.into_iter().map(|hit| (hit.seeds, hit.waits)));
        assert_eq!(waits(find(question, &resources).unwrap()), expected);
        let search = Search::new(question, None, &resources).unwrap();
        assert_eq!(waits(search.solve_by(Solver::Independent).unwrap().unwrap()), expected);
    }
}

#[test]
fn an_output_that_is_tied_to_its_event_can_only_be_wrong() {
    let (model, _) = compile(MODEL).unwrap();
    let play = series(&model, "wait, roll");
    let games = play_all(&model, &play, 6);
    let resources = resources(Engine::default(), 1);
    for mut luck in cases(8).map(fastrand::Rng::with_seed) {
        let recording = Vec::from_iter((0..6).map(|_| Sight::exactly(&[luck.u8(..4).into()])));
        let errors = luck.u32(1..4);
        let wrong =
            |outputs: &[Vec<_>]| recording.iter().zip(outputs).filter(|(sight, output)| !sight.allows(output)).count();
        let expected = games.iter().map(|game| (game.seeds.clone(), wrong(&game.outputs)));
        let expected = BTreeMap::from_iter(expected.filter(|&(_, wrong)| wrong <= errors as usize));
        let goal = Goal { recording: &recording, errors, is_aligned: true, ..Goal::default() };
        let found = find(Question { model: &model, play: &play, goal, limit: 1024, predict: 0 }, &resources).unwrap();
        assert_eq!(BTreeMap::from_iter(found.matches.into_iter().map(|hit| (hit.seeds, hit.slips.len()))), expected);
    }
}
