//! Recordings in files, through the command line. The forms themselves are tested in `luck-formats`.

use std::path::Path;

use serde_json::Value;

use crate::support::Folder;

const PIECES: &str = "enum Piece { T, J, Z, O, S, L, I } output Piece; seed x: u16;
    event e { x = x * 25173 + 13849; emit [T, J, Z, O, S, L, I][(x >> 8) % 7]; }";
const TABLE: &str = "My game;;\nNo.;Current;Next\n1;T;I\n2;I;J\n3;J;O\n";

fn seeds(folder: &Folder, line: &str) -> Value {
    let (status, text) = folder.ask(&format!("{line} --json"));
    assert_eq!(status, 0, "{line}: {text}");
    serde_json::from_str::<Value>(&text).unwrap()["seeds"].take()
}

#[test]
fn what_run_prints_reads_back() {
    let step = "seed x: u16; fn next() -> u8 { x = x * 25173 + 13849; return x >> 8; }";
    let numbers = format!("output i8; {step} event e {{ emit next(); }}");
    let records = format!(
        "output {{ position: u3, pair: [u2; 2], shiny: bool }}; {step}
        event e {{ emit {{ position: next() >> 5, pair: [next() >> 6, next() >> 6], shiny: next() > 99 }}; }}"
    );
    for model in [PIECES, &numbers, &records] {
        for format in ["csv", "json"] {
            let folder = Folder::new().with("game.luck", model);
            let (_, dealt) = folder.ask(&format!("run game.luck --seed 0x1234 -n 16 --{format}"));
            std::fs::write(folder.path().join("dealt"), dealt).unwrap();
            assert_eq!(seeds(&folder, "find game.luck dealt"), serde_json::json!([{ "x": "0x1234" }]));
        }
    }
}

/// A NestrisChamps game of version 1, in which T, I and J are dealt.
fn frames() -> Vec<u8> {
    let frame = |counts: [u8; 7]| [&[0x20][..], &[0; 12], &counts, &[0; 51]].concat();
    [[1, 0, 0, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 1], [1, 1, 0, 0, 0, 0, 1]].map(frame).concat()
}

#[test]
fn shards_hold_a_recording_of_any_form() {
    for recording in ["seen.csv --column current", "seen.ngf"] {
        let folder = Folder::new().with("game.luck", PIECES).with("seen.csv", TABLE).with("seen.ngf", frames());
        let question = format!("find game.luck {recording}");
        assert_eq!(seeds(&folder, &question), seeds(&folder, "find game.luck TIJ"));
        for shard in 1..=2 {
            assert_eq!(folder.ask(&format!("{question} --shard {shard}/2 --checkpoint {shard}.json")).0, 0);
        }
        assert_eq!(folder.ask("merge 1.json 2.json"), folder.ask(&question));
    }
}

#[test]
fn a_stored_search_of_a_column_still_opens() {
    let stored = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v3-shard.json")).unwrap();
    let folder = Folder::new().with("game.luck", PIECES).with("seen.csv", TABLE).with("1.json", stored);
    let question = "find game.luck seen.csv --column current";
    assert_eq!(folder.ask(&format!("{question} --shard 2/2 --checkpoint 2.json")).0, 0);
    assert_eq!(folder.ask("merge 1.json 2.json"), folder.ask(question));
    assert_eq!(folder.ask("find game.luck seen.csv --column next --shard 1/2 --checkpoint 1.json").0, 2);
}

#[test]
fn what_cannot_be_used_is_refused_with_its_cause() {
    let long = "T".repeat(500_001);
    let folder = Folder::new().with("game.luck", PIECES).with("seen.csv", TABLE).with("long", long);
    std::fs::File::create(folder.path().join("huge")).unwrap().set_len((256 << 20) + 1).unwrap();
    for (line, status, words) in [
        ("odds game.luck --after seen.csv --column C", 0, "Column 3, `Next`, of seen.csv was read."),
        ("find game.luck seen.csv --column C --follow", 0, "seeds"),
        ("find game.luck seen.csv", 2, "--column Current"),
        ("find game.luck T=3,I=5", 2, "needs the order"),
        ("find game.luck missing.xlsx", 2, "there is no file missing.xlsx"),
        ("find game.luck long", 2, "takes 500000 outputs"),
        ("odds game.luck --after long", 2, "takes 500000 outputs"),
        ("find game.luck huge", 2, "the limit is 256 MiB"),
        ("odds game.luck --column C", 2, "--after"),
    ] {
        let (got, text) = folder.ask(line);
        assert!(got == status && text.contains(words), "{line}: {got}: {text}");
    }
}
