//! `--explain` tells which methods were tried, and an error gives the true reason for which one declined.

use crate::support::Folder;

const LCG: &str = "output u8; seed x: u16;
    random fn rand() -> u8 { x = x * 25173 + 13849; return x >> 8; }
    event roll { emit rand(); }";
const SQUARES: &str = "output u8; seed x: u128; event roll { x = x ^ (x >> 64) * (x & 0xFFFF); x += 1; emit x & 255; }";
const WIDE_LCG: &str = "output u8; seed x: u96;
    event roll { x = x * 0x2545F4914F6CDD1D + 1; emit x >> 88; }";
const TWO_LCGS: &str = "output u8; seed a: u48; seed b: u48;
    event roll { a = a * 0x5DEECE66D + 11; b = b * 0x5DEECE66D + 13; emit a >> 40; emit b >> 40; }";
const NOISY: &str = "output u2; seed x: u8; random fn jitter() -> u1;
    event roll { x = x * 5 + 1 + jitter(); emit x >> 6; }";
const COUNTER: &str = "output u8; seed x: u8; event next { x += 1; emit x; }
    routine 6502 for next { entry 0x8000; bind x at 0x20; bind output in a; }";
const LISTING: &str = "8000  E6 20  inc $20\n8002  A5 20  lda $20\n8004  60     rts\n";
const ROOM: &str = "output u1; seed x: u32 = 1; tick { x = x * 69069 + 1; }
    event look { x ^= x >> 7; emit u1(x == 0xFFFF_FFFF); }";
const CHAOS: &str = "output u8; seed x: u16; event roll { x = x * x + (x >> 3) + 1; emit x >> 8; }";

fn folder() -> Folder {
    let models = [
        ("lcg.luck", LCG),
        ("squares.luck", SQUARES),
        ("wide.luck", WIDE_LCG),
        ("two.luck", TWO_LCGS),
        ("noisy.luck", NOISY),
        ("counter.luck", COUNTER),
        ("code.lst", LISTING),
        ("room.luck", ROOM),
        ("chaos.luck", CHAOS),
    ];
    models.into_iter().fold(Folder::new(), |folder, (name, text)| folder.with(name, text))
}

#[test]
fn each_method_is_named_with_its_reason() {
    let folder = folder();
    for (line, words) in [
        (
            "find lcg.luck 54,27",
            "Passed over: solving for the seeds, since there are too few seeds for it to save time.",
        ),
        ("find lcg.luck 54,27", "Used: trying every seed."),
        ("find noisy.luck 0,0,1", "Passed over: trying every seed, since the seeds alone do not decide the game."),
        ("find noisy.luck 0,0,1", "Used: following every state"),
        ("find lcg.luck 54,27 --anywhere --seed 0", "Used: scanning the outputs of one game."),
        ("find lcg.luck 54,27 --out all.csv", "Used: trying every seed."),
        ("find squares.luck 1,2,3 --anywhere", "Passed over: trying every value of the state, since 128 bits matter"),
        ("odds lcg.luck --ideal", "[ideal dice] Used: solving the Markov chain."),
        ("odds wide.luck -n 3", "the Markov chain, since there are too many states.\nUsed: sampling games."),
        ("odds wide.luck -n 3 --exact", "Passed over: trying every seed, since 96 bits matter,"),
        ("cycle lcg.luck", "Used: working out the periods by algebra."),
        ("cycle chaos.luck", "not found to be linear.\nUsed: walking the states.\nUsed: following every seed to its"),
        ("plan room.luck --pattern 0 --gap 0..9", "Used: trying every route, cheapest first."),
        (
            "plan room.luck --pattern 1 --gap 0..9 --memory 1M",
            "Gave up: trying every route, cheapest first, since it would exceed the memory",
        ),
        ("cycle chaos.luck --max-steps 2", "Passed over: following every seed to its loop, since it would take"),
        ("audit lcg.luck 54,27,3 --ideal", "[p-value] Used: the exact distribution of each statistic."),
        ("audit lcg.luck 54,27,3", "[seed search] Used: trying every seed."),
        ("verify counter.luck --code code.lst", "Used: making every call that a game can reach."),
        ("guess 11,14,17,20,23,26,29,32,35,38,41,44", "lagged generators, since a simpler generator explains the log."),
    ] {
        let (_, explained) = folder.ask(&format!("{line} --explain"));
        assert!(explained.contains(words), "{line}: {explained}");
        assert!(!folder.ask(line).1.contains(words), "{line}");
    }
}

#[test]
fn seeds_that_are_too_many_are_not_blamed_on_a_linear_generator() {
    let folder = folder();
    folder.assert_says("find wide.luck --pattern 7 -n 3", 2, "solved for, since there is no recording");
    folder.assert_says("find wide.luck 1,2,3 --out all.csv", 2, "only a sweep can be saved");
    folder.assert_says("find two.luck 1,2,3,4", 3, "it takes one seed value, and there are 2");
    folder.assert_says("find squares.luck 1,2,3", 3, "is not linear over GF(2)");
}
