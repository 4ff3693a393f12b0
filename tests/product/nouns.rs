//! A report calls outputs what their model does, where that is true and reads well.

use crate::support::Folder;

#[track_caller]
fn assert_called(model: &str, flags: &str, noun: &str) {
    let folder = Folder::new().with("game.luck", format!("random fn roll() -> u1; {model}"));
    folder.assert_says(format!("odds game.luck -n 3 {flags}").trim(), 0, &format!("Odds for the first 3 {noun}"));
}

#[test]
fn an_event_that_gives_one_output_names_it() {
    assert_called("output u1; event wish { if roll() == 0 { emit 0; } else { emit 1; } }", "", "wishes,");
    assert_called("output u1; fn give() { emit roll(); } event fruit { give(); }", "", "fruit,");
    assert_called("output u1; event pull { emit 0; } event kill { emit roll(); }", "--event kill", "kills,");
}

#[test]
fn an_event_that_may_give_more_or_fewer_does_not() {
    for body in [
        "emit roll(); emit roll();",
        "if roll() == 0 { emit 1; }",
        "if roll() == 0 { return; } emit 1;",
        "for i in 0..1 { emit roll(); }",
    ] {
        assert_called(&format!("output u1; event kill {{ {body} }}"), "", "outputs from `kill`");
    }
    assert_called("output u1; start { emit 0; } event kill { emit roll(); }", "", "outputs from `kill`");
}

#[test]
fn else_the_type_names_it_if_that_is_a_known_noun() {
    for (name, noun) in [("Card", "cards"), ("Enemy", "enemies"), ("Loot", "outputs"), ("Hit", "outputs")] {
        let body = "emit if roll() == 0 { A } else { B };";
        assert_called(&format!("enum {name} {{ A, B }} output {name}; event look {{ {body} }}"), "", noun);
    }
}

#[test]
fn a_search_counts_seeds_that_match_the_noun() {
    let line = "find tetris-tap TIJOSTZIJSLZ --seed 0x43B0..0x43BF";
    Folder::new().assert_says(line, 0, "1 of 16 seeds matches these 12 pieces.");
}
