//! The order of rows, the games among them, and the rows that are kept.

use luck_formats::{ReadOptions, Recording};
use luck_lang::Source;

use crate::{BYTE, DIE, PIECES, answer, assert_reads, assert_refused, games, notes, output, refusal};

/// Why a command that takes one game in its order refuses a text.
fn one_game(text: &str) -> String {
    refusal(Recording::read(&Source::new("seen", text), &output(PIECES), &ReadOptions::default()).unwrap_err())
}

const LETTERS: [&str; 7] = ["I", "Z", "S", "J", "L", "O", "T"];

/// A table whose rows are in some order, each with a key that is spelt from its true place.
fn table(heading: &str, order: &[usize], pieces: &[usize], key: fn(usize) -> String) -> String {
    let rows = order.iter().map(|&place| format!("{},{}\n", key(place), LETTERS[pieces[place]]));
    format!("{heading},piece\n{}", String::from_iter(rows))
}

#[test]
fn however_a_sheet_is_sorted_it_gives_the_true_order_or_is_refused() {
    type Key = fn(usize) -> String;
    let numbers: Key = |place| (place + 1).to_string();
    // Each with whether it has to be read when it is newest first or sorted by its outputs, and when it is shuffled.
    let keys: [(&str, Key, bool, bool); 20] = [
        ("Date", |place| format!("{}:05 {}/03/2024", place % 24, 13 + place / 24), true, false),
        ("Date", |place| format!("2024-03-{}_{:02}-05-00", 10 + place / 24, place % 24), true, false),
        ("Board", numbers, true, false),
        ("frame", |place| format!("0x{:04X}", 300 + 57 * place), true, false),
        ("createdAt", |place| (1_700_000_000 + 9 * place).to_string(), true, false),
        ("日時", |place| format!("2024年03月{}日 {}:05", 10 + place / 24, place % 24), true, false),
        ("Date", |place| format!("Sat Mar {} {:02}:05:00 2024", 10 + place / 24, place % 24), true, false),
        ("Date", |place| format!("202403{}_{:02}0500", 10 + place / 24, place % 24), true, false),
        ("n", numbers, true, true),
        ("No.", numbers, true, true),
        ("Attempt", numbers, true, true),
        ("番号", numbers, true, true),
        ("", |place| place.to_string(), true, true),
        ("frame", |place| (300 + 57 * place).to_string(), true, false),
        ("when", |place| format!("2024-03-{:02}T{:02}:00:00Z", 1 + place / 24, place % 24), true, false),
        ("date", |place| format!("{}.03.2024 {}:05", 10 + place / 24, place % 24), true, false),
        (
            "date",
            |place| format!("3/{}/2024 {}:05 {}", 13 + place / 24, (place + 11) % 12 + 1, ["AM", "PM"][place / 12 % 2]),
            true,
            false,
        ),
        ("date", |place| format!("{} Mar 2024", 1 + place / 10), false, false),
        ("timestamp", |place| format!("{}.5", 1_700_000_000 + 9 * place), true, false),
        ("time", |place| format!("{}:{:02}", place * 7 / 60, place * 7 % 60), false, false),
    ];
    let mut dice = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        let pieces = Vec::from_iter((0..dice.usize(30..90)).map(|_| dice.usize(..7)));
        let truth = Vec::from_iter(pieces.iter().map(usize::to_string)).join(" ");
        let written = Vec::from_iter(0..pieces.len());
        let newest_first = Vec::from_iter(written.iter().rev().copied());
        let mut by_piece = written.clone();
        by_piece.sort_by_key(|&place| pieces[place]);
        let mut shuffled = written.clone();
        dice.shuffle(&mut shuffled);
        for (heading, key, is_sorted_back, is_unshuffled) in keys {
            let mut orders = vec![(&written, true), (&newest_first, is_sorted_back), (&by_piece, is_sorted_back)];
            // Times in no order at all are taken for durations, and boards may be played in any.
            orders.extend((!["time", "Board"].contains(&heading)).then_some((&shuffled, is_unshuffled)));
            for (order, has_to_read) in orders {
                let text = table(heading, order, &pieces, key);
                let read = answer(PIECES, &text, None, None);
                assert!(read == truth || !has_to_read && read.contains("goes back here"), "{read}\n{text}");
            }
        }
    }
}

#[test]
fn numbers_give_the_order_in_every_form() {
    assert_reads(&[
        (PIECES, "3. J\n2. I\n1. T", "6 0 3"),
        (PIECES, "005: S Z\n001: T I J O\n009: L\n007: L L", "6 0 3 5 2 1 4 4 4"),
        (PIECES, "Bag,#,Piece\n2,2,J\n2,1,T\n1,2,I\n1,1,T", "6 0 6 3"),
        (PIECES, "Date,Time,Piece\n2/2/24,9:40,J\n1/2/24,9:30,T\n1/2/24,9:20,I\n1/2/24,9:10,T", "6 0 6 3"),
        (PIECES, "Piece,No\nT,2\nT,1\nI,3\nT,4", "6 6 0 6"),
        (PIECES, r#"[{"index": 1, "piece": "I"}, {"index": 0, "piece": "T"}]"#, "6 0"),
        (BYTE, "n,roll\n8,200\n7,13\n6,77\n5,4\n4,190\n3,21\n2,90\n1,55", "55 90 21 190 4 77 13 200"),
        (BYTE, "8,200\n7,13\n6,77\n5,4\n4,190\n3,21\n2,90\n1,55", "55 90 21 190 4 77 13 200"),
        (PIECES, ",n,piece\n0,3,I\n1,4,I\n2,1,T\n3,2,T\n4,5,T", "6 6 0 0 6"),
    ]);
    assert!(notes(PIECES, "No,Piece\n2,T\n1,T").contains("put in the order of column 1 (`No`)"));
}

#[test]
fn what_only_looks_like_an_order_is_left_alone() {
    assert_reads(&[
        (PIECES, "frames,piece\n56,T\n55,T\n58,I\n55,T\n51,T", "6 6 0 6 6"),
        (PIECES, "frame,piece\n180,T\n236,I\n36,T\n92,I\n150,T", "6 0 6 0 6"),
        (PIECES, "time,piece\n23:59:40,T\n23:59:55,I\n0:00:08,T\n0:00:20,I", "6 0 6 0"),
        (PIECES, "date,piece\n28/02/2024,T\n01/03/2024,I\n02/03/2024,T\n02/03/2024,I", "6 0 6 0"),
        (PIECES, "date,piece\n30 Mar,T\n31 Mar,I\n01 Apr,T\n02 Apr,I", "6 0 6 0"),
        (PIECES, "date,piece\n30.12,T\n31.12,I\n01.01,T\n02.01,I", "6 0 6 0"),
        (PIECES, "frame;piece\n912;T\n969;I\n1.026;T\n1.083;I", "6 0 6 0"),
        (PIECES, "frame,piece\n900,T\n957,I\n1014,T\n47,I\n104,T", "6 0 6 0 6"),
        (PIECES, "Lock frame,piece\n30,T\n12,I\n41,T\n9,I\n30,T", "6 0 6 0 6"),
        (PIECES, "time,piece\n22:59:40,T\n22:59:55,I\n1:00:08,T\n1:00:20,I", "6 0 6 0"),
        (PIECES, "Pity,Piece\n1,T\n2,T\n3,I\n1,T\n2,T\n3,I", "6 6 0 6 6 0"),
        (PIECES, "Bag,#,Piece\n1,1,T\n1,2,T\n1,3,I\n2,1,T\n2,2,I\n2,3,I", "6 6 0 6 0 0"),
        (PIECES, "Level,Piece\n0,T\n1,T\n2,I\n5,T\n6,I\n7,I", "6 6 0 6 0 0"),
        (PIECES, "id,Piece\n0,T\n1,T\n2,I\n5,T\n6,I\n7,I", "6 6 0 6 0 0"),
        (PIECES, "uid,Piece\nx7,T\nk2,T\nz9,I\na1,T", "6 6 0 6"),
        (PIECES, "Runner,Piece\nBob,T\nbob,T\nBob,I", "6 6 0"),
        (PIECES, "left,piece\n4,T\n3,I\n2,T\n1,I", "6 0 6 0"),
        (PIECES, "item_id,piece\n7,T\n1,I\n7,T\n4,J\n1,I\n7,T", "6 0 6 3 0 6"),
        (PIECES, "No,Piece,Pity\n1,T,1\n2,T,2\n3,I,3\n4,T,1\n5,T,2\n6,I,3", "6 6 0 6 6 0"),
        (PIECES, "turn,piece\n1,T\n1,I\n2,T\n2,I\n3,T\n3,I", "6 0 6 0 6 0"),
    ]);
}

#[test]
fn an_order_in_doubt_is_refused() {
    assert_refused(&[
        (
            PIECES,
            "No,Piece\n1,T\n2,I\n3,T\n40,I\n5,T\n6,I\n7,T\n8,I\n9,T",
            "6: column 1 (`No`) goes back here, and skips",
        ),
        (PIECES, "frame,piece\n500,T\n560,I\n610,T\n12,I\n80,T", "5: column 1 (`frame`) goes back here"),
        (PIECES, "time,piece\n0:40,T\n0:30,I\n0:20,T\n0:10,I", "may be out of order"),
        (PIECES, "No,date,piece\n1,2024-01-04,T\n2,2024-01-03,I\n3,2024-01-02,T\n4,2024-01-01,I", "different orders"),
        (PIECES, "No,Piece\n1,T\n2,I\n3,T\n200,I\n5,T\n6,I\n7,T\n8,I\n9,T", "goes back here, and skips"),
        (PIECES, "Date,Time,Piece\n1/2/24,9:30,T\n1/2/24,9:20,I\n1/2/24,9:10,T\n2/2/24,9:05,I", "goes back here"),
        (PIECES, "piece,place\nT,4\nI,3\nT,2\nI,1", "may number the rows"),
        (PIECES, "No,Piece\n1,T\n2,I\n3,T\n4,I\n50000,T", "the numbers skip 49995 rows"),
    ]);
}

#[test]
fn a_number_that_is_skipped_is_an_output_that_was_not_seen() {
    assert_reads(&[
        (PIECES, "n,piece\n1,T\n2,I\n3,T\n6,T\n7,I\n8,T", "6 0 6 0..6 0..6 6 0 6"),
        (PIECES, "1. T\n2. I\n4. J", "6 0 0..6 3"),
        (PIECES, "1: TI\n3: JO\n7: SZ", "6 0 3 5 0..6 0..6 2 1"),
        (PIECES, "1. TI\n2. JO\n4. SZ", "6 0 3 5 2 1"),
    ]);
    assert!(notes(PIECES, "1. TI\n2. JO\n4. SZ").contains("break step on line 3, where outputs may be missing"));
}

#[test]
fn games_are_told_apart() {
    for text in [
        "game,piece\n1,T\n1,I\n1,T\n2,J\n2,T",
        "Game No.;Piece\nMonday;T\n;I\n;T\nFriday;J\n;T",
        "gameId,piece\n1,T\n1,I\n1,T\n2,J\n2,T",
        "Run,Pieces\n1,TIT\n2,JT",
        "game,n,piece\n1,2,I\n2,1,J\n1,1,T\n1,3,T\n2,2,T",
        "game,n,piece\n1,1,T\n2,2,J\n1,3,I\n1,4,T\n2,5,T",
        "No,Piece\n1,T\n2,I\n3,T\n1,J\n2,T",
        "No,Piece\n1,T\n2,I\n3,T\n\nNo,Piece\n1,J\n2,T",
        "No,Piece\n2,T\n1,J\n3,T\n2,I\n1,T",
        "1. T\n2. I\n3. T\n1. J\n2. T",
    ] {
        assert_eq!(games(PIECES, text, None, &[]), "6 0 6 / 3 6", "{text}");
        assert!(one_game(text).contains("holds 2 games"), "{text}");
    }
    assert_eq!(games(DIE, "game,roll\n1,5\n1,3\n2,6\n2,1", Some("roll"), &[]), "5 3 / 6 1");
    assert!(games(PIECES, "player,piece\nann,T\nbo,I\nann,T", None, &[]).contains("3: column 1 (`player`) mixes"));
}

/// The advice of each refusal has to work.
#[test]
fn what_may_be_games_or_the_parts_of_one_is_refused() {
    for (text, column, first) in [
        ("No,Piece,Match\n1,T,yes\n2,I,no\n3,T,yes\n4,I,no\n5,T,no\n6,I,no\n7,T,no\n8,I,no", "Match", "yes"),
        ("No,Piece\n1,T\n2,I\n1,T\n2,I\n1,T\n2,I\n1,T\n2,I", "game", "1"),
        ("Game,turn,Piece\nTAP,1,T\nTAP,2,I\nTAP,3,T\nTAP,4,I\nTAP,1,T\nTAP,2,I\nTAP,3,T\nTAP,4,I", "part", "1"),
        (r#"[{"page": 1, "pieces": ["T", "I", "T", "I"]}, {"page": 2, "pieces": ["T", "I", "T", "I"]}]"#, "game", "1"),
    ] {
        let [pick, join] = [first, "any"].map(|value| format!("{column}={value}"));
        let refusal = games(PIECES, text, None, &[]);
        assert!(refusal.contains("may hold") && refusal.contains(&pick) && refusal.contains(&join), "{refusal}");
        assert!(games(PIECES, text, None, &[&pick]).starts_with("6 "), "{text}");
        assert_eq!(games(PIECES, text, None, &[&join]), "6 0 6 0 6 0 6 0", "{text}");
    }
    let table = "Game,No,Piece\n1,1,T\n1,2,I\n2,1,T\n2,2,T\n3,1,J";
    assert_eq!(games(PIECES, table, None, &["game=any"]), "6 0 6 6 3");
    assert_eq!(games(PIECES, table, None, &["game=1..2"]), "6 0 / 6 6");
}

#[test]
fn a_sheet_that_is_sorted_by_its_outputs_and_has_no_order_is_a_tally() {
    let table = format!("Piece,Points\n{}{}", "I,5\nI,70\n".repeat(6), "T,30\nT,9\n".repeat(4));
    assert_eq!(answer(PIECES, &table, None, None), "0=12 6=8 of 20");
    assert!(one_game(&table).contains("seems to be sorted by its outputs"));
    assert_eq!(answer(PIECES, &("I\n".repeat(12) + &"T\n".repeat(8)), None, None), "0=12 6=8 of 20");
    assert_eq!(answer(PIECES, "I * 12\nT * 8", None, Some(25)), "0=12 6=8 of 25");
    assert!(answer(PIECES, &("I".repeat(12) + &"T".repeat(8)), None, None).starts_with("0 0 0"));
}

#[test]
fn only_some_rows_may_be_kept() {
    let table = "n,Game,Banner,piece\n1,1,a,T\n2,1,b,Kiwi\n3,1,a,I\n4,1,a,T\n5,2,a,J\n6,2,c,T";
    assert_eq!(games(PIECES, table, None, &["banner=A"]), "6 0 6 / 3");
    assert_eq!(games(PIECES, table, None, &["banner=a,c", "game=any"]), "6 0 6 3 6");
    assert_eq!(games(PIECES, table, None, &["n=3..4"]), "0 6");
    assert!(games(PIECES, table, None, &["banner=z"]).contains("no row has `z` as its `banner`"));
    assert!(games(PIECES, table, None, &["baner=a"]).contains("did you mean `Banner`"));
    assert!(games(PIECES, table, None, &["banner"]).contains("does not say which rows"));
    for numbered in ["No,Piece\n1,T\n2,I\n1,J\n2,T", "1. T\n2. I\n1. J\n2. T"] {
        assert_eq!(games(PIECES, numbered, None, &["game=2"]), "3 6");
        assert_eq!(games(PIECES, numbered, None, &["game=any"]), "6 0 3 6");
        assert!(games(PIECES, numbered, None, &["game=3"]).contains("no row has `3`"));
    }
    let tallies = "runner,roll,count\nann,1,5\nann,2,7\nbo,1,9\nbo,2,4";
    assert_eq!(games("output 1..2;", tallies, None, &["runner=bo"]), "1=9 2=4 of 13");
    assert!(games(PIECES, "T I J", None, &["game=1"]).contains("not a table (leave out <Only>)"));
}
