//! Questions as plain data.

use lucksmith::{FindOptions, Game, Request, Spelling, Text, Work};
use serde_json::{Value, json};

use crate::support::program;

const DIE: &str = "game \"Die\"; output 1..6; seed x: u16; param step: u8 = 1; event roll { emit rand() % 6 + 1; }
    random fn rand() -> u8 { x = x * 25173 + 13848 + step; return x >> 8; }";

fn answer(request: Value) -> Result<Value, String> {
    let request: Request = serde_json::from_value(request).map_err(|error| error.to_string())?;
    let report = request.answer(&Work::default().spelling(Spelling::CommandLine)).map_err(|error| error.to_string())?;
    Ok(serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap())
}

fn die(choices: Value) -> Value {
    let mut game = choices;
    game["name"] = json!("die.luck");
    game["text"] = json!(DIE);
    game
}

#[test]
fn a_request_gets_what_the_command_prints() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("die.luck"), DIE).unwrap();
    let seeded = json!({ "seed": ["7"] });
    let cases = [
        ("run -n 5 --state --seed 7", json!({ "run": { "n": 5, "state": true } }), &seeded, None),
        (
            "odds --drought 6 --at-least 4 -n 9 --ideal",
            json!({ "odds": { "drought": ["6", 4], "n": 9, "ideal": true } }),
            &json!({}),
            None,
        ),
        ("odds --after 3 --ideal", json!({ "odds": { "ideal": true } }), &json!({}), Some("3")),
        (
            "odds --set step=1..2 --ideal",
            json!({ "compare": { "ideal": true } }),
            &json!({ "set": [["step", "1..2"]] }),
            None,
        ),
        ("find 3,1,4 --near 900 --seed 7", json!({ "find": { "near": 900 } }), &seeded, Some("3,1,4")),
        (
            "find --where x<9 -n 2 --limit 3",
            json!({ "find": { "where": "x<9", "n": 2, "limit": 3 } }),
            &json!({}),
            None,
        ),
        ("cycle --at 5 --seed 7", json!({ "cycle": { "at": "5" } }), &seeded, None),
        ("audit --total 40 -n 9 --ideal", json!({ "audit": { "total": 40, "n": 9, "ideal": true } }), &json!({}), None),
    ];
    for (command, question, choices, recording) in cases {
        let mut words = Vec::from_iter(command.split(' '));
        words.insert(1, "die.luck");
        let printed = program().args(words).arg("--json").current_dir(&folder).output().unwrap();
        let printed: Value = serde_json::from_slice(&printed.stdout).expect(command);
        let recording = recording.map(|text| json!({ "text": text }));
        let request = json!({ "question": question, "games": [die(choices.clone())], "recording": recording });
        assert_eq!(answer(request), Ok(printed), "{command}");
    }
}

#[test]
fn what_would_be_left_out_is_refused() {
    let game = die(json!({}));
    let cases = [
        (json!({ "question": { "odds": { "outputs": 3 } }, "games": [game] }), "unknown field `outputs`"),
        (json!({ "question": { "show": {} }, "games": [die(json!({ "seeds": ["7"] }))] }), "unknown field `seeds`"),
        (json!({ "question": { "odds": {} }, "games": [game, game] }), "takes one game"),
        (json!({ "question": { "compare": {} } }), "has no game"),
        (json!({ "question": { "run": {} }, "games": [game], "recording": { "text": "1" } }), "takes no recording"),
        (json!({ "question": { "guess": {} }, "games": [game], "recording": { "text": "1" } }), "takes no game"),
        (json!({ "question": { "plan": { "time": -1 } }, "games": [game] }), "a number of seconds"),
        (json!({ "question": { "find": { "near": u64::MAX } }, "games": [game] }), "`near` is"),
    ];
    for (request, words) in cases {
        let error = answer(request).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn near_implies_anywhere() {
    let game = Game::parse(&Text::new("die.luck", DIE)).unwrap().seed("7");
    let mut options = FindOptions::default();
    options.near = Some(900);
    let found = game.find(&Text::new("rolls", "3 1 4"), &options, &Work::default()).unwrap();
    assert!(found.anywhere && found.matches[0].miss.is_some());
}
