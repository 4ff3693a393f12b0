//! Seeds that are text, and values that are computed from seeds.

use crate::support::{Folder, assert_refused, deal, game};

const MODEL: &str = r#"output u8; seed code: [u8; 3] of "ABC123"; state at: 0..2;
    fn sum() -> u16 { return code[0] + code[1] + code[2]; }
    event e { emit code[at]; at = (at + 1) % 3; }
    test "bytes" { seed code = "A1C"; expect "65 49 67"; }"#;

#[test]
fn a_text_seed_is_typed_and_shown_as_text() {
    assert_eq!(deal(&game(MODEL).seed("123"), 3, 0), ["49", "50", "51"]);
    assert_eq!(deal(&game(MODEL).seed("code=ab3"), 3, 0), ["65", "66", "51"]);
    assert_refused(game(MODEL).seed("ABZ").run(&Default::default(), &Default::default()), "`Z` is not a letter");
    assert_refused(game(MODEL).seed("AB").run(&Default::default(), &Default::default()), "has 3 letters");

    let folder = Folder::new().with("game.luck", MODEL);
    folder.assert_says("check game.luck", 0, "holds");
    let found = folder.json("find game.luck 66,?,49");
    assert_eq!(found["count"], 6);
    assert_eq!(found["seeds"][0]["code"], "BA1");
    assert_eq!(found["known"]["code"]["text"], "B?1");
    assert_eq!(folder.json("find game.luck 66 --seed ??2")["count"], 6);
    folder.assert_says("find game.luck 66,67,49 --out all", 0, "BC1");
    assert_eq!(folder.read("all"), "\"BC1\"\n");
}

#[test]
fn find_shows_values_that_are_computed_from_each_seed() {
    let folder = Folder::new().with("game.luck", MODEL);
    let found = folder.json("find game.luck 65,65,[65..66] --show sum() --show code[2]==66");
    assert_eq!(found["matches"][1]["shown"].to_string(), r#"{"sum()":196,"code[2]==66":true}"#);
    folder.assert_says("find game.luck 65 --show cdoe", 2, "did you mean `code`");
    folder.assert_says("find game.luck 65 --show at --anywhere", 2, "finds states");
}
