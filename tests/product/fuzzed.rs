//! Inputs on which `fuzz/run` found a panic, a hang or a disagreement, each cut down.

use crate::support::Folder;

#[test]
fn live_bits_settle_where_shifts_feed_each_other() {
    let model = "output u2; seed a: u48; event e { var x: u5 = a; while u1(x) == 0 { x = x >> 2; } emit 1; }";
    Folder::new().with("game.luck", model).assert_says("run game.luck -n 1 --seed 1", 0, "a=0x1");
}

#[test]
fn a_listing_may_have_an_address_within_a_comment() {
    let model = "output u8; event e { emit 7; } routine z80 for e { entry 0x7000; bind output in a; }";
    let folder = Folder::new().with("game.luck", model).with("code", "/*M1:7000 3E 00 3t");
    folder.assert_says("verify game.luck --code code", 2, "error");
}
