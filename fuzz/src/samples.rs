//! Inputs that work, for the fuzzer to start from.

#[path = "../../crates/luck-analysis/tests/twins/models.rs"]
mod random;

use std::fs;
use std::path::Path;

fn files(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some(extension.as_ref())).map(|path| fs::read(path).unwrap()).collect()
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|&text| text.into()).collect()
}

pub fn models() -> Vec<Vec<u8>> {
    let pages = String::from_utf8(files("docs", "md").concat()).unwrap();
    let blocks = pages.split("```luck\n").skip(1).filter_map(|block| block.split("```").next()).map(Vec::from);
    [files("games", "luck"), blocks.collect(), small_models()].concat()
}

pub fn small_models() -> Vec<Vec<u8>> {
    (0..200).map(|case| random::Writer::new(case).seeded_model().into()).collect()
}

pub fn checkpoints() -> Vec<Vec<u8>> {
    let search = |file: &Vec<u8>| {
        let json: serde_json::Value = serde_json::from_slice(file).unwrap();
        json.get("shard").unwrap_or(&json)["search"].to_string().into()
    };
    files("tests/stored", "json").iter().map(search).collect()
}

pub fn patterns() -> Vec<Vec<u8>> {
    texts(&[
        "^[^I]{20}",
        "(S|Z)+ T? .{2,5} [JL]*",
        "Gold 2C | Junk{3,}",
        "[-3..7] 0x1F $0C",
        "{hp: 3..5, loot: [Gold]}{2}",
    ])
}

pub fn recordings() -> Vec<Vec<u8>> {
    let written = texts(&[
        "Pieces: T I J ? [SZ] [^I]\n# a comment\ntijo\nTotal: 10\n",
        "1. Gold\n2) junk\n003: 2C Gold\n",
        "12 0x0C $0C 12.0 [3..7] -5",
        "{hp: 31, loot: Gold} {shiny: true}",
        "A title\n\nframe;piece;note\n1;T;\"a \"\"b\"\"\"\n2;;\n3;I;é\nTotal;2\n",
        "| hp | loot | shiny |\n| --- | --- | --- |\n| 3 | Gold | false |\n",
        "{\"outputs\": [\"T\", null, \"I\"], \"seed\": {\"x\": \"0x1\"}}",
        "{\"piece\": \"T\", \"at\": 1}\n{\"piece\": \"I\", \"at\": 2}\n",
        "I: 61\nT=3\n61 x L\nTotal: 282\n",
        "L 9,57 %\nI 90.43%\n",
        "I\tT\tL\n61\t3\t218\n",
    ]);
    [written, files("docs/examples", "csv"), files("docs/examples", "txt")].concat()
}

pub fn listings() -> Vec<Vec<u8>> {
    let written = texts(&[
        "00008000: 3e07 0601 8047 c900  >....G..\n",
        "00008000  3e 07 06 01 80 47 c9 00  |>....G..|\n*\n00008010\n",
        "0100000 076 007 006 001\n0100004\n",
        ":038000003E07C96F\n:00000001FF\n",
        "ROM1:4000 3E 07  ld a,7\n01:4002 C9  ret ; done\n",
        "3E 07 C9",
        "  1  8000 3E07  start: ld a,7\n  2  8002 C9 ret\n",
    ]);
    let cartridge = [&b"NES\x1A\x01"[..], &[0; 11 + (16 << 10)]].concat();
    [written, files("docs/examples", "lst"), vec![cartridge]].concat()
}

pub fn movies() -> Vec<Vec<u8>> {
    texts(&[
        "version 3\nlength 2\nfourscore 0\nport0 1\nport1 1\nport2 0\n|0|....T...|........||\n|1|R       |.......A||\n",
        "version 3\nfourscore 1\npalFlag 1\n|0|........|........|........|R.......||\n",
        "Platform GBA\nCore mGBA\n\0[Input]\nLogKey:#Tilt X|Power|A|Up|#P2 A|\n|  -12,P.U|A|\n[/Input]\n",
        "Platform NES\nPAL True\n\0[Input]\nLogKey:#Reset|Power|#P1 Up|P1 A|\n|..|U.|\n|r.|.A|\n[/Input]\n",
    ])
}
