//! Patterns, as people write them.

use luck_formats::pattern;
use luck_lang::{Document, Pattern, Setup, Source};

const PIECES: &str = "enum Piece { I, T, Z, Long } output Piece; event e { emit I; }";
const NUMBERS: &str = "output i8; event e { emit 0; }";
const RECORDS: &str = "output { hp: u5, shiny: bool }; event e { emit { hp: 0, shiny: false }; }";

fn read(model: &str, text: &str) -> Result<Pattern, String> {
    let model = Document::parse(Source::new("model", model)).unwrap().check(&Setup::default()).unwrap();
    pattern::read(&Source::new("pattern", text).whole(), &model.output).map_err(|error| error.message.plain())
}

#[test]
fn spellings_of_one_pattern_are_read_alike() {
    for (model, text, same) in [
        (PIECES, "it+z", "I (T){1,} Z"),
        (PIECES, "I..T", "I . . T"),
        (PIECES, "[^I]{2}", "[TZ long]{2,2}"),
        (PIECES, "^I?|Long*", "(^ I{,1}) | long{0,}"),
        (NUMBERS, "3..5", "3 . . 5"),
        (NUMBERS, "1.2", "1 . 2"),
        (NUMBERS, "-1 [3..5]{ 2 } $10", "-1, [3 4 5]{2}, 16"),
        (RECORDS, "{hp: 31}{2}{shiny: true}", "{hp: 31..31, shiny: ?}{2} {SHINY: 1}"),
    ] {
        assert_eq!(read(model, text).unwrap(), read(model, same).unwrap(), "{text}");
    }
}

#[test]
fn a_mistake_is_named() {
    for (text, says) in [
        ("", "expected an output"),
        ("I||T", "expected an output"),
        ("(IT", "never closed"),
        ("IT)", "closes nothing"),
        ("?I", "nothing here to repeat"),
        ("I+*", "nothing here to repeat"),
        ("I{3", "never closed"),
        ("I{3,2}", "ends before it starts"),
        ("I{2..3}", "not a count"),
        ("I{999999}", "more than 100000"),
        ("IT$", "pinned to the end"),
        ("Lung", "not an output"),
        (&"(".repeat(5000), "nest"),
    ] {
        assert!(read(PIECES, text).unwrap_err().contains(says), "{text}");
    }
}
