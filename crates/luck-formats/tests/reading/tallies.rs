//! Counts and percentages.

use luck_formats::{Counts, ReadOptions, Recording};
use luck_lang::Source;

use crate::{BYTE, DIE, FRUIT, PIECES, answer, assert_reads, assert_refused, output, read, refusal};

#[test]
fn a_tally_is_read_however_it_is_laid_out() {
    let tallies = [
        "I: 61\nT: 3",
        "My game\n\nI 61\nT 3\nTotal 64",
        "Level 18\n\nI 61\nT 3",
        "i=61, t=3",
        "I 61, T 3",
        "I - 61\nT - 3\nTotal pieces: 64",
        "61 x I\n3 × T",
        "     61 I\n      3 T",
        "I,61\nT,3",
        "Piece;Count\nI;61\nT;3\nTotal;64",
        "No,Piece,Count\n1,I,61\n2,T,3",
        "Count,Piece\n61,I\n3,T",
        "Piece,Count,Percent\nI,61,95.3\nT,3,4.7\nTotal,64,100",
        "Piece\tSeen\tShare\nI\t61\t0.953125\nT\t3\t0.046875",
        "Piece;Count;%\nI;61;95,3\nT;3;4,7",
        "I: 61 (95,3%)\nT: 3 (4,7%)",
        "I 61 95%\nT 3 5%",
        "I,T\n61,3",
        "Piece,I,T,Total\nCount,61,3,64\nShare,95%,5%,100%",
        "{\"I\": 61, \"T\": 3}",
        "{\"n\": 64, \"counts\": {\"I\": 61, \"T\": 3}}",
        "[{\"piece\": \"I\", \"count\": 61}, {\"piece\": \"T\", \"count\": 3}]",
        "I: 95.3%\nT: 4.7%\nn = 64",
    ];
    for tally in tallies {
        assert_eq!(answer(PIECES, tally, None, Some(64)), "0=61 6=3 of 64", "{tally}");
    }
    assert_reads(&[
        (FRUIT, "Banana: 3\nTotal: 56", "2=3 of 56"),
        (FRUIT, "Cherry 1, Apple 0, Banana 3", "0=1 1=0 2=3 of 4"),
    ]);
    for (model, tally, expected) in [
        (PIECES, "I: 1,234\nT: 0", "0=1234 6=0 of 1234"),
        (PIECES, "I: 1\u{A0}234\nT: 0", "0=1234 6=0 of 1234"),
        (PIECES, "Piece,Count\nT,1\nI,2\nJ,3", "6=1 0=2 3=3 of 6"),
        (FRUIT, "Banana 3", "2=3 of 3"),
        (DIE, "3=10,4=12", "3=10 4=12 of 22"),
        (DIE, "1: 10\n2: 12\n3: 9", "1=10 2=12 3=9 of 31"),
        (DIE, "1,10\n2,12\n3,9", "1=10 2=12 3=9 of 31"),
        (BYTE, "Face,Count\n1,10\n2,12", "1=10 2=12 of 22"),
        (BYTE, "Face,1,2\nCount,10,12", "1=10 2=12 of 22"),
    ] {
        let total = expected.rsplit(' ').next().unwrap();
        assert_eq!(answer(model, tally, None, total.parse().ok()), expected, "{tally}");
        let unclear = answer(model, tally, None, None);
        assert!(unclear.contains("give no total") && unclear.contains(&format!("<Outputs {total}>")), "{unclear}");
    }
    assert_eq!(answer(PIECES, "Piece,Monday,Friday\nI,5,7\nT,3,1", Some("friday"), Some(8)), "0=7 6=1 of 8");
}

#[test]
fn a_tally_that_does_not_hold_together_is_refused() {
    assert_refused(&[
        (FRUIT, "Banan: 3\nApple: 4", "1: `Banan` is not an output of this game (did you mean `Banana`?)"),
        (FRUIT, "Kiwi: 3\nApple: 4", "1: `Kiwi`"),
        (FRUIT, "Kiwi 3\nApple 4\nCherry 1", "1: `Kiwi`"),
        (FRUIT, "Apple: 3\napple: 4", "2: `apple` is in this tally twice"),
        (FRUIT, "Apple: 3\nCherry: 4\nTotal: 6", "3: the total is 6, but the counts add up to 7"),
        (FRUIT, "Apple 3\nCherry 4\nBanana 1\nTotal 9", "4: the total is 9"),
        (FRUIT, "Apple: 3.5", "not a count"),
        (FRUIT, "Apple: 0, Cherry: 0, Banana: 0", "has 0 outputs"),
        (FRUIT, "Apple: 3 (5.4%)\nTotal: 3", "not 3 in 3"),
        (
            FRUIT,
            "Apple 25%\nCherry 75%",
            "percentages need the number of outputs that they are of (give it with <Outputs>",
        ),
        (PIECES, "Piece,Monday,Friday\nI,5,7\nT,3,1", "may hold the counts"),
        (PIECES, "I,T\n61,3\n50,4", "3: a row of outputs has one row of counts"),
        (PIECES, "10 T\n25 I\n31 J", "may hold counts, or something else"),
        (DIE, "1: 5\n2: 6\n3: 1", "may be a tally, or numbered lines"),
    ]);
    let error = Recording::read(&Source::new("seen", "I: 3"), &output(PIECES), &ReadOptions::default()).unwrap_err();
    assert!(error.message.plain().contains("needs the order"));
}

#[test]
fn percentages_stand_for_the_counts_that_round_to_them() {
    for (text, total, expected) in [
        ("Cherry 9.57%\nApple 17.38%\nBanana 73.05%", 282, "0=27 1=49 2=206 of 282"),
        ("Fruit;%\nCherry;9,57\nApple;17,38\nBanana;73,05", 282, "0=27 1=49 2=206 of 282"),
        ("Fruit\tPercent\nCherry\t0.0957", 282, "0=27 of 282"),
        ("Banana;25\u{A0}%\nApple;50,0\u{A0}%", 8, "2=2 1=4 of 8"),
        ("Banana 5,4 %", 56, "2=3 of 56"),
        ("Cherry 33%, Apple 33%, Banana 33%", 1000, "0=330..335 1=330..335 2=330..335 of 1000"),
        ("Cherry 88%, Apple 12%, Banana 0%", 10_000, "0=8750..8850 1=1150..1250 2=0..50 of 10000"),
        ("Cherry 9.57%\nApple 17.38%", 280, "1: no whole count in 280 gives this percentage (check it, and <Outputs>)"),
        (
            "Cherry 20%, Apple 20%, Banana 20%",
            10,
            "1: these percentages add up to 60.00%, and not to all 10 outputs ()",
        ),
    ] {
        assert_eq!(answer(FRUIT, text, None, Some(total)), expected, "{text}");
    }
    let notes = |text| read(FRUIT, &Source::new("seen", text), None, Some(1000)).unwrap().1;
    assert!(notes("Cherry 33%").contains("a range of up to 11 counts"));
    assert!(notes("Cherry 33.1%").starts_with("The percentages were turned into counts of 1000."));
}

#[test]
fn what_is_known_to_be_a_tally_needs_no_signs() {
    let counts = |model, text, total| {
        let counts = Counts::read(&Source::new("counts", text), &output(model), &ReadOptions::default(), total)
            .map_err(refusal)?;
        Ok::<_, String>((
            Vec::from_iter(counts.counts.iter().map(|(cells, n)| (cells[0].as_i32(), n.lo.as_u64()))),
            counts.outputs,
        ))
    };
    assert_eq!(counts(BYTE, "3=10,100=12", Some(22)), Ok((vec![(3, 10), (100, 12)], 22)));
    assert_eq!(counts(DIE, "1:5,2:6", Some(11)), Ok((vec![(1, 5), (2, 6)], 11)));
    assert_eq!(counts("output i8;", "-1=5,-2=6", Some(11)), Ok((vec![(-1, 5), (-2, 6)], 11)));
    assert_eq!(counts(FRUIT, "Banana=3", Some(56)), Ok((vec![(2, 3)], 56)));
    assert!(counts(FRUIT, "Banana=3", Some(2)).unwrap_err().contains("add up to 3"));
    assert!(counts(FRUIT, "Banan=3", None).unwrap_err().contains("did you mean `Banana`"));
    assert!(counts(FRUIT, "Banana", None).unwrap_err().contains("expected an output and its count"));
}
