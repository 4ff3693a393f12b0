//! Tables, from spreadsheets, loggers and Markdown.

use luck_formats::{Log, ReadOptions};
use luck_lang::Source;

use crate::{BYTE, DIE, FRUIT, PIECES, RECORD, answer, assert_reads, assert_refused, notes};

#[test]
fn the_column_of_outputs_is_found() {
    let tables = [
        "My game;;\n;;\nNo.;Piece;Note\n1;T ;\n2;I ;lost, again\n;;\n3;j ;\n",
        "sep=;\nPiece;Note\nT;a, b\nI;\nJ;",
        "\"No\",\"Piece\",\"Note\"\n\"1\",\"T\",\"two\nlines, \"\"T\"\"\"\n\"2\",\"I\",\"\"\n\"3\",\"J\",\"\"",
        "Note, Piece\n\"a, b\", T\n, I\n\"c, d\", J",
        "#\tPiece\n1\tT\n2\tI\n3\tJ\nTotal\t3",
        "| No | Piece |\n|---:|:--|\n| 1 | T |\n| 2 | I |\n| 3 | J |",
        "Frame no   Piece   Note\n       9   T       so so\n      56   I\n     103   J",
        "frame piece\n9 T\n56 I\n103 J",
        "1,T\n2,I\n3,J",
        "1 T\n2 I\n3 J",
        "Game one\n1 T\n2 I\n3 J",
        "T,1\nI,2\nJ,3",
        "10:00:01,T\n10:00:02,I\n10:00:04,J",
        "T,hold\nI,\nJ,",
        "Piece,Next,Note\nT,I,\nI,J,\nJ,O,",
        "Slot,List\n1,T\n2,I\n3,J",
        "t,dealt,note\n0.5,T,lol\n1.5,I,\n2.5,J,",
        "Exported,2024-01-02\nPlayer,J\n\nNo,Piece\n1,T\n2,I\nNo,Piece\n3,J\n4,\n5,",
        "frame,piece\n1,\n2,T\n3,\n4,I\n5,\n6,\n7,J",
        "No,Piece\n#REF!,T\n2,I\n3,J",
        "T,-5\nI,3\nJ,-5",
        "Bag,Pieces\n1,TI\n2,J",
        "No,Piece\n1,T\n2,I\n3,J\nMost common,T",
    ];
    assert_reads(&tables.map(|table| (PIECES, table, "6 0 3")));
    assert_reads(&[
        (PIECES, "No,Piece\n1,T\n2,\n3,J", "6 0..6 3"),
        (BYTE, "roll value\n1 5\n2 6\n3 7", "5 6 7"),
        (BYTE, "frame,value\n-,-\nNaN,7\n20,9\n30,4", "7 9 4"),
        (BYTE, "frame,value\n1,7\n2,9", "7 9"),
        (BYTE, "frame,value\n\n10,0x07\n25,9.0\nTotal,16", "7 9"),
        (BYTE, "Rows,3\n\nn,roll\n1,5\n2,3\n3,9", "5 3 9"),
        (BYTE, "frame,count\n10,5\n20,3\n35,9", "5 3 9"),
        (BYTE, "position,output,seed.x,method\n1,5,0x3,exact\n2,6,,", "5 6"),
        (BYTE, "1 9 8\n3 7 6\n5 5 4", "1 9 8 3 7 6 5 5 4"),
        (DIE, "100,5\n230,1\n360,5", "5 1 5"),
        ("output bool;", "try;hit\n1;TRUE\n2;FALSE\n3;TRUE", "1 0 1"),
        (RECORD, "Eggs\nNo;Shiny;HP\n1;true;31\n2;;3..5", "31,1 3..5,0..1"),
        ("output { a: [u2; 2] };", "position,a\n1,\"[1, 2]\"\n2,\"[3, 0]\"", "1,2 3,0"),
        (RECORD, "hp\n4\n5", "4,0..1 5,0..1"),
        (RECORD, "hp, shiny\n{hp: 4}", "4,0..1"),
    ]);
}

#[test]
fn a_slip_in_a_table_gets_its_line() {
    assert_refused(&[
        (FRUIT, "No,Fruit\n1,Banan\n2,Apple\n3,Apple", "2: `Banan` is not an output of this game (did you mean"),
        (FRUIT, "Fruit,Note\nBanan,hm\nApple,\nApple,", "2: `Banan`"),
        (FRUIT, "Fruit\nKiwi\nApple", "2: `Kiwi`"),
        (PIECES, "Piece,Note\nT,\nI,\n,Level 100\nT,", "4: this row has only a remark"),
        (PIECES, "1,X\n2,T\n3,I", "1: `X`"),
        (PIECES, "No,Piece\n1,T\n2,lost\n3,I", "3: this cell reads as several"),
        (PIECES, "No,Piece\n1,T\n2,I\n3;J\n4,O", "4: this row is not cut"),
        (PIECES, "No,Piece,Note\n1,T,\n2,I,\n3,J,\"oh\n4,O,\n5,O,", "4: this quote is never closed"),
        (PIECES, "No,Fruit\n1,Apple\n2,Apple", "2: `Apple`"),
        (BYTE, "No,Roll\n1,7\n2,256\n3,9", "3: `256`"),
        (BYTE, "No,Roll\n1,7\n2,1,200\n3,9", "3: this row does not have"),
        (RECORD, "hp,shiny\n3,true\n32,true", "3: `32`"),
    ]);
}

#[test]
fn an_unclear_column_has_to_be_picked() {
    let table = "No,Current,Next\n1,T,I\n2,I,J\n3,J,O";
    assert_refused(&[
        (PIECES, table, "2 (`Current`) and 3 (`Next`) (pick one, as in <Column Current>)"),
        (BYTE, "frame,rng,level\n1,7,0\n2,9,0", "2 (`rng`) and 3 (`level`)"),
        ("output u16;", "frame,rng,mode\n1,44C4,0\n2,8988,0\n3,A0C1,0", "2 (`rng`) and 3 (`mode`)"),
    ]);
    for column in ["Next", "NEXT", "3", "c"] {
        assert_eq!(answer(PIECES, table, Some(column), None), "0 3 5");
    }
    assert!(answer(PIECES, table, Some("Nest"), None).contains("no column `Nest` (did you mean `Next`?)"));
    assert_eq!(answer(PIECES, "T,I\nJ,O", Some("2"), None), "0 5");
    assert_eq!(answer(PIECES, "Piece\nT\nI", Some("piece"), None), "6 0");
    assert_eq!(answer(BYTE, "frame,rng,level\n1,7,0\n2,9,0", Some("frame"), None), "1 2");
}

#[test]
fn the_notes_say_what_was_read_and_what_was_not() {
    assert_eq!(
        notes(PIECES, "My game,\nNo,Piece\n1,T\n2,\n3,J\nTotal,3"),
        "Column 2, `Piece`, of seen was read. Line 1 of the recording was skipped as a title: \"My game,\". \
         Line 6 of the recording was skipped, having no output: \"Total,3\". \
         Line 4 of the recording was taken for an output that was not seen: \"2,\"."
    );
}

#[test]
fn rows_past_those_that_were_judged_are_read_alike() {
    let rows: String = (1..=20_000).map(|row| format!("{row:<5} {}\n", ["T", "I"][row % 2])).collect();
    assert_eq!(answer(PIECES, &rows, None, None), vec!["0 6"; 10_000].join(" "));
    assert!(answer(PIECES, &(rows + "20001 X"), None, None).starts_with("20001: `X`"));
}

#[test]
fn a_short_list_beside_numbers_is_no_tally() {
    assert_refused(&[(PIECES, "Piece,Points\nT,100\nI,5000\nS,2000", "may hold counts")]);
}

#[test]
fn an_empty_cell_in_a_row_with_other_data_was_not_seen() {
    assert_reads(&[
        (PIECES, "date,piece,note\n2024-03-01,T,a\n2024-03-02,,b\n2024-03-03,J,c", "6 0..6 3"),
        (PIECES, "piece,where\nT,cave\n,field\nJ,cave\n,cave", "6 0..6 3 0..6"),
        (PIECES, "piece,where\n,field\nT,cave\nJ,cave", "0..6 6 3"),
        (PIECES, "No,Piece\n101,T\n102,\n103,J\n104,I", "6 0..6 3 0"),
        (PIECES, "No,Piece\n1,T\n2,\n3,\n4,\n5,J\n6,\n7,", "6 0..6 0..6 0..6 3"),
        (PIECES, "No,Piece\n9,\n8,T\n7,T\n6,I\n5,T\n4,T\n3,I\n2,J\n1,", "0..6 3 0 6 6 0 6 6"),
        (PIECES, "frame,piece\n10,T\n66,\n120,J\n190,I", "6 0..6 3 0"),
        (PIECES, "No,Piece,Note\n1,T,\n,,lunch break\n2,J,\n3,I,", "6 3 0"),
        (PIECES, r#"[{"n": 1, "piece": "T"}, {"n": 2, "piece": ""}, {"n": 3, "piece": "T"}]"#, "6 0..6 6"),
    ]);
}

#[test]
fn headings_that_read_as_hex_are_headings() {
    let logged = |text: &str, column| {
        let options = ReadOptions::default().with_column(Some(column));
        let log = Log::read(&Source::new("log", text), &options, None).unwrap();
        Vec::from_iter(log.readings[0].values.iter().map(|value| value.unwrap().as_i32()))
    };
    assert_eq!(logged("frame,C0,C1\n0,0,7\n1,1,30\n2,2,9", "C1"), [7, 30, 9]);
    assert_eq!(logged("frame,C0,C1\n0,00,0A\n1,01,1E\n2,02,09", "C1"), [10, 30, 9]);
    assert_eq!(logged("a,b,c,d\n1,2,3,4\n9,7,5,3", "b"), [2, 7]);
    assert_eq!(logged("a,b\n1F,2A\n9C,07\n11,FF", "b"), [42, 7, 255]);
    assert_eq!(logged("0x17,0x2A\n1,2\n9,7\n4,4\n8,1", "0x2A"), [2, 7, 4, 1]);
    assert_eq!(logged("C0,C1,C2\n1F,2A,00\n9C,07,31\n11,FF,E2", "C1"), [42, 7, 255]);
    assert_eq!(logged("C0,1A\n1F,2A\n9C,07\n11,FF", "2"), [26, 42, 7, 255]);
}
