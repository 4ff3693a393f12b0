//! Recordings and tallies, in every form that is read.

mod arranging;
mod files;
mod floats;
mod json;
mod lists;
mod tables;
mod tallies;

use std::sync::Arc;

use luck_formats::{Counts, ReadOptions, Seen};
use luck_lang::{Diagnostic, Document, Interval, Setup, Sight, Source, Type};

const PIECES: &str = "enum Piece { I, Z, S, J, L, O, T } output Piece;";
const FRUIT: &str = "enum Fruit { Cherry, Apple, Banana } output Fruit;";
const DIE: &str = "output 1..6;";
const BYTE: &str = "output u8;";
const WORD: &str = "output u16;";
const RECORD: &str = "output { hp: u5, shiny: bool };";

fn output(model: &str) -> Type {
    let document = Document::parse(Source::new("model", format!("{model} start {{ }}"))).unwrap();
    document.check(&Setup::default()).unwrap().output.clone()
}

/// An error as its line, its message and its help.
fn refusal(error: Diagnostic) -> String {
    let line = error.location.map_or(String::new(), |place| format!("{}: ", place.line()));
    format!("{line}{} ({})", error.message.plain(), error.help.unwrap_or_default().plain())
}

fn spell_range(range: &Interval) -> String {
    range.single().map_or(range.to_string(), |only| only.to_string())
}

/// What was read, and its notes. A sight has `|` between its choices, and a tally ends in its total.
fn spell(seen: Seen) -> (String, String) {
    let choice = |cells: &Vec<Interval>| Vec::from_iter(cells.iter().map(spell_range)).join(",");
    let sight = |sight: &Sight| Vec::from_iter(sight.choices().iter().map(choice)).join("|");
    match seen {
        Seen::Order(order) => (Vec::from_iter(order.sights.iter().map(sight)).join(" "), order.notes.join(" ")),
        Seen::Counts(tally) => {
            let count =
                |(cells, count): &(Vec<_>, _)| format!("{}={} ", sight(&Sight::exactly(cells)), spell_range(count));
            (
                format!("{}of {}", String::from_iter(tally.counts.iter().map(count)), tally.outputs),
                tally.notes.join(" "),
            )
        }
    }
}

fn read(model: &str, text: &Arc<Source>, column: Option<&str>, total: Option<u64>) -> Result<(String, String), String> {
    let games =
        Seen::read(text, &output(model), &ReadOptions::default().with_column(column), total).map_err(refusal)?;
    if let [(_, Seen::Counts(Counts { missing_total: Some(error), .. }))] = &games[..] {
        return Err(refusal(error.clone()));
    }
    let (outputs, notes): (Vec<_>, Vec<_>) = games.into_iter().map(|(_, game)| spell(game)).unzip();
    Ok((outputs.join(" / "), notes.join(" ")))
}

/// The games that some tests of rows leave, with ` / ` between them, or why there are none.
fn games(model: &str, text: &str, column: Option<&str>, only: &[&str]) -> String {
    let only = only.iter().map(|&test| test.to_owned()).collect();
    let options = ReadOptions { only, ..ReadOptions::default().with_column(column) };
    match Seen::read(&Source::new("seen", text), &output(model), &options, None) {
        Ok(games) => Vec::from_iter(games.into_iter().map(|(_, game)| spell(game).0)).join(" / "),
        Err(error) => refusal(error),
    }
}

/// What was read, or why nothing was.
fn answer(model: &str, text: &str, column: Option<&str>, total: Option<u64>) -> String {
    read(model, &Source::new("seen", text), column, total).map_or_else(|error| error, |(outputs, _)| outputs)
}

fn notes(model: &str, text: &str) -> String {
    read(model, &Source::new("seen", text), None, None).unwrap().1
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str, &str)]) {
    let answers = cases.iter().map(|&(model, text, expected)| (text, answer(model, text, None, None), expected));
    let wrong: Vec<_> = answers.filter(|(_, got, expected)| got != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str, &str)]) {
    let answers = cases.iter().map(|&(model, text, words)| (text, answer(model, text, None, None), words));
    let wrong: Vec<_> = answers.filter(|(_, got, words)| !got.contains(words)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_mixture_of_forms_panics() {
    const PARTS: [&str; 48] = [
        "T", "I", "tij", "Piece", "Count", "Total", "hp", "shiny", "1", "2", "3", "61", "0.5", "%", "x", "é", "…", ",",
        ",", ";", "\t", "|", " ", " ", "  ", "\n", "\n", "\n", "\"", "[", "]", "{", "}", ":", "=", ".", "?", "#", "-",
        "*", "game", "000", "\u{A0}", "null", "sep=", "\u{1C}", "\"T\"", "\"hp\":",
    ];
    let mut dice = fastrand::Rng::with_seed(1);
    let outputs = [PIECES, DIE, RECORD, BYTE, WORD].map(output);
    for _ in 0..20_000 {
        let text =
            Source::new("seen", String::from_iter((0..dice.usize(..24)).map(|_| PARTS[dice.usize(..PARTS.len())])));
        let column = [None, None, Some("2"), Some("")][dice.usize(..4)];
        let total = dice.bool().then(|| dice.u64(..9));
        let output = &outputs[dice.usize(..outputs.len())];
        let options = ReadOptions::default().with_column(column);
        Counts::read(&text, output, &options, total).ok();
        if let Err(error) = Seen::read(&text, output, &options, total) {
            assert!(luck_lang::Diagnostics::from(error).to_string().starts_with("error"), "{text:?}");
        }
    }
}
