//! Recordings, as people write them.

use luck_formats::Recording;
use luck_lang::{Document, Interval, Setup, Sight, Source};

const PIECES: &str = "enum Piece { I, Z, S, J, L, O, T } output Piece;";
const FRUIT: &str = "enum Fruit { Cherry, Apple, Banana } output Fruit;";

/// Each sight as its choices, with `|` between them, after the lines that were skipped.
fn read(model: &str, text: &str) -> Result<String, String> {
    let model = Document::parse(Source::new("model", format!("{model} start {{ }}")))
        .unwrap()
        .check(&Setup::default())
        .unwrap();
    let recording =
        Recording::read(Source::new("seen", text).whole(), &model.output, true).map_err(|error| error.message)?;
    let range = |range: &Interval| range.single().map_or(range.to_string(), |only| only.to_string());
    let choice = |cells: &Vec<Interval>| cells.iter().map(range).collect::<Vec<_>>().join(",");
    let sights =
        recording.sights.iter().map(|sight: &Sight| sight.choices().iter().map(choice).collect::<Vec<_>>().join("|"));
    Ok(recording.skipped.iter().map(|line| format!("#{}", line.line())).chain(sights).collect::<Vec<_>>().join(" "))
}

#[test]
fn outputs_are_read_however_they_are_spelt() {
    let cases = [
        (PIECES, "TIJ", "6 0 3"),
        (PIECES, " t, i;\n\"j\" # my comment\n", "6 0 3"),
        (PIECES, "T-I -> J", "6 0 3"),
        (PIECES, "T?[SZ]i[i t][^I]", "6 0..6 1..2 0 0|6 1..6"),
        (PIECES, "Tetris DX, marathon\n\nList of pieces:\nTIJ\nO", "#1 #3 6 0 3 5"),
        (FRUIT, "Fruit\ncherry BANANA [Apple..Banana]", "#1 0 2 1..2"),
        ("enum Case { a, A } output Case;", "aA", "0 1"),
        ("output i8;", "Game 1\n-3,0x10 $7F [3..7] [1 5..<7]", "#1 -3 16 127 3..7 1|5..6"),
        ("output bool;", "TRUE 0", "1 0"),
        (
            "output { hp: u5, nature: 0..24 };",
            "{nature: 3..5, HP: [1 3]} {} ?",
            "1,3..5|3,3..5 0..31,0..24 0..31,0..24",
        ),
        ("output { a: [u2; 2] };", "{a: [1, ?]} {a: [[0 2], 3]}", "1,0..3 0,3|2,3"),
    ];
    for (model, text, expected) in cases {
        assert_eq!(read(model, text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn what_might_be_misread_is_refused() {
    let cases = [
        (PIECES, "TIJXO\nTIJ", "`X` is not an output"),
        (PIECES, "TIJ\nthe end", "`the` is not an output"),
        (PIECES, "TIJO (hold used here)\nSTZ", "expected an output"),
        (PIECES, "TIJOXQ\nSTZ", "`X` is not an output"),
        (PIECES, "List\nTIJO", "may be a title"),
        (PIECES, "[T-J]", "expected a space"),
        ("output i8;", "1-2", "expected a space"),
        ("output u8;", "roll value\n1 5\n2 6\n3 7", "several columns"),
        (PIECES, "T..I", "a range stands only inside"),
        (PIECES, "T[SZ", "never closed"),
        (PIECES, "T[]", "no output at all"),
        (PIECES, " \n# nothing\n", "holds no outputs"),
        (FRUIT, "Banan\nCherry", "`Banan` is not an output"),
        ("output u1;", "01", "`01` is not an output"),
        ("output u8;", "256\n3", "`256` is not an output"),
        ("output u8;", "1.5", "not a whole number"),
        ("output u8;", "frame,value\n1,7\n2,9", "several columns"),
        (PIECES, "No.;Piece\n1;Z\n2;T", "several columns"),
        ("output { hp: u5 };", "{hp: 1, hp: 2}", "twice"),
    ];
    for (model, text, words) in cases {
        let error = read(model, text).expect_err(text);
        assert!(error.contains(words), "{text}: {error}");
    }
    assert!(read(PIECES, &"T".repeat(Recording::OUTPUTS + 1)).unwrap_err().contains("too long"));
}
