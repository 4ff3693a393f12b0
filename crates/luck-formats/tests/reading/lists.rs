//! Lists of outputs, as people write them.

use luck_formats::Recording;

use crate::{BYTE, DIE, FRUIT, PIECES, WORD, answer, assert_reads, assert_refused, notes};

#[test]
fn outputs_are_read_however_they_are_spelt() {
    let cases = [
        (PIECES, "TIJ", "6 0 3"),
        (PIECES, " t, i;\n\"j\" # my comment\n", "6 0 3"),
        (PIECES, "T-I -> J", "6 0 3"),
        (PIECES, "T?[SZ]i[i t][^I]", "6 0..6 1..2 0 0|6 1..6"),
        (PIECES, "Tetris DX, marathon\n\nList of pieces:\nTIJ\nO", "6 0 3 5"),
        (FRUIT, "Fruit\ncherry BANANA [Apple..Banana]", "0 2 1..2"),
        ("enum Case { a, A } output Case;", "aA", "0 1"),
        ("output i8;", "Game 1\n-3,0x10 $7F [3..7] [1 5..<7]", "-3 16 127 3..7 1|5..6"),
        ("output bool;", "TRUE 0", "1 0"),
        (
            "output { hp: u5, nature: 0..24 };",
            "{nature: 3..5, HP: [1 3]} {} ?",
            "1,3..5|3,3..5 0..31,0..24 0..31,0..24",
        ),
        ("output { a: [u2; 2] };", "{a: [1, ?]} {a: [[0 2], 3]}", "1,0..3 0,3|2,3"),
    ];
    assert_reads(&cases);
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
        (PIECES, "T..I", "a range stands only inside"),
        (PIECES, "T[SZ", "never closed"),
        (PIECES, "T[]", "no output at all"),
        (PIECES, " \n# nothing\n", "holds no outputs"),
        (FRUIT, "Banan\nCherry", "`Banan` is not an output"),
        ("output u1;", "01", "`01` is not an output"),
        ("output u8;", "256\n3", "`256` is not an output"),
        ("output u8;", "1.5", "not a whole number"),
        ("output { hp: u5 };", "{hp: 1, hp: 2}", "twice"),
    ];
    assert_refused(&cases);
    assert_refused(&[(PIECES, &"T".repeat(Recording::MAX_OUTPUTS + 1), "too long")]);
}

#[test]
fn the_numbers_of_lines_and_a_total_are_not_outputs() {
    assert_reads(&[
        (PIECES, "1. T\n2. I\n3. J", "6 0 3"),
        (PIECES, "My game\n1) T, I\n2) J, O", "6 0 3 5"),
        (PIECES, "001: T I J O\n005: S Z", "6 0 3 5 2 1"),
        (PIECES, "1-4: TIJO\n5-6: SZ", "6 0 3 5 2 1"),
        (PIECES, "1. TIJO\nSZ", "6 0 3 5 2 1"),
        (PIECES, "1. T 2. I 3. J", "6 0 3"),
        (PIECES, "1 T I J\n2 O S Z\n3 L", "6 0 3 5 2 1 4"),
        (FRUIT, "* Apple\n* Cherry\n- Banana", "1 0 2"),
        (PIECES, "Pieces: T I J O", "6 0 3 5"),
        (PIECES, "TIJ\nO\nTotal: 4 pieces\n", "6 0 3 5"),
        (PIECES, "```text\nTIJ\n```", "6 0 3"),
        (DIE, "1. 5\n2. 6\n3. 5", "5 6 5"),
        (BYTE, "1: 5\n2: 6\n3: 7", "5 6 7"),
        (BYTE, "0x300: 5 6\n0x302: 7 8", "5 6 7 8"),
        (BYTE, "3.0 4.00", "3 4"),
    ]);
    assert_refused(&[
        (PIECES, "1. T\n2. X\n3. J", "2: `X` is not an output"),
        (PIECES, "1. X\n2. T\n3. J", "1: `X` is not an output"),
        (PIECES, "TIJ\nTotal: 4", "2: this total is wrong"),
        (PIECES, "LOST LIST\nTIJOSZ", "may be a title"),
        (PIECES, "LIST\nT\nI\nJ", "may be a title"),
        (FRUIT, "Cherry\nApple\nBanan", "3: `Banan` is not an output of this game (did you mean `Banana`?)"),
        (BYTE, "1.000", "not a whole number"),
    ]);
    assert!(notes(PIECES, "1. T\n2. I\n4. J").contains("break step on line 3"));
}

#[test]
fn a_grid_of_outputs_is_a_wrapped_list() {
    assert_reads(&[
        (PIECES, "T,I,J\nO,S,Z\nL,,", "6 0 3 5 2 1 4"),
        (PIECES, "Tetris DX, marathon\nT,I,J\nO,S,Z", "6 0 3 5 2 1"),
        (PIECES, "My game;monday;\nT;I;J\nO;S;Z", "6 0 3 5 2 1"),
        (PIECES, "tij\ttij\nI\tI\nJ\tO", "6 0 3 6 0 3 0 0 3 5"),
        (PIECES, "T I # 12\nJ O # 13", "6 0 3 5"),
        (BYTE, "Game 1\n5 6\n3 4\n9 9", "5 6 3 4 9 9"),
        (BYTE, "3, [1, 5]\n4, [2, 6]", "3 1|5 4 2|6"),
    ]);
    assert_refused(&[
        (PIECES, "T,X\nI,J", "1: `X` is not"),
        (FRUIT, "Cherry,Banan", "`Banan` is not"),
        (DIE, "5 9", "`9` is not"),
    ]);
}

#[test]
fn thousands_are_one_number() {
    let texts = [
        "10,589\n835\n6,249",
        "rng\n10,589\n835\n6,249",
        "My log, from Monday\n10,589 835 6,249",
        "10,589, 835, 6,249",
        "\"10,589\"\n835\n\"6,249\"",
        "10\u{A0}589 835 6\u{202F}249",
        "10'589\n835\n6'249",
        "No,rng\n1,\"10,589\"\n2,835\n3,\"6,249\"",
        "No;rng\n1;10,589\n2;835\n3;6,249.00",
        "No rng\n1 10\u{A0}589\n2 835\n3 6\u{A0}249",
        "1. 10,589\n2. 835\n3. 6,249",
        r#"["10,589", 835, "6,249"]"#,
    ];
    assert_reads(&texts.map(|text| (WORD, text, "10589 835 6249")));
    assert_reads(&[
        (WORD, "\"1,100\"\n\"2,200\"\n\"3,300\"", "1100 2200 3300"),
        (WORD, "41,467,334", "41 467 334"),
        (WORD, "10,589,12,7", "10 589 12 7"),
        (WORD, "1,100\n2,250\n3,731", "100 250 731"),
        (WORD, "frame,value\n10,589\n35,834", "589 834"),
        (BYTE, "10,200\n7\u{A0}100", "10 200 7 100"),
        ("output i16;", "-1,200 1,200", "-1200 1200"),
        ("output { hp: u16 };", "hp;note\n1,200;a\n7;b", "1200 7"),
    ]);
    assert_refused(&[(WORD, "10,589\n6,249\n70,000", "3: `70000` is not an output")]);
}

#[test]
fn a_run_repeats_its_output() {
    assert_reads(&[
        (FRUIT, "Apple * 3 Cherry Banana*2", "1 1 1 0 2 2"),
        (FRUIT, "Apple * 2\nCherry\nApple * 0\nBanana * 1", "1 1 0 2"),
        (FRUIT, "Apple * 2, Cherry * 1\nApple * 1, Cherry * 2", "1 1 0 1 0 0"),
        (FRUIT, "No,Fruit\n1,Apple * 2\n2,Cherry\n3,Banana", "1 1 0 2"),
        (FRUIT, r#"["Apple * 2", "Cherry"]"#, "1 1 0"),
        (DIE, "5 * 3\n2 * 2\n5", "5 5 5 2 2 5"),
        (PIECES, "? * 2 [SZ] * 2", "0..6 0..6 1..2 1..2"),
    ]);
    assert_eq!(answer(FRUIT, "Banana\nCherry * 1,000\nApple", None, None), format!("2 {}1", "0 ".repeat(1000)));
    assert_refused(&[
        (PIECES, "TIJ * 2", "may repeat one output, or all"),
        (FRUIT, "Apple * many", "expected the length of a run"),
        (FRUIT, "Apple * 2.5", "expected the length of a run"),
        (FRUIT, "Apple * 99999999999", "too long"),
    ]);
}

#[test]
fn a_sentence_is_a_title_even_if_it_opens_with_an_output() {
    assert_reads(&[
        (PIECES, "I played this on Monday\nT I J", "6 0 3"),
        (PIECES, "I'm not sure of these\nTIJ", "6 0 3"),
        (PIECES, "I played this on Monday\nNo,Piece\n1,T\n2,I\n3,J", "6 0 3"),
        ("enum Rank { A, B } output Rank;", "A good run\nB A", "1 0"),
    ]);
    assert_refused(&[(PIECES, "I lost\nT I J", "may be a title"), (PIECES, "I T X\nT I J", "1: `X` is not")]);
}

#[test]
fn only_what_was_skipped_gets_a_note() {
    assert_eq!(notes(PIECES, "T I J # first\nO"), "");
    assert_eq!(notes(PIECES, "\nMy game\nTIJ"), "Line 2 of the recording was skipped as a title: \"My game\".");
}
