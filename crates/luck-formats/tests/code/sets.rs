//! MAME's sets of Ms. Pac-Man, with chips that hold none of it.

use std::fs;
use std::path::Path;

use luck_formats::code::CodeFiles;

use super::*;

type Files = Vec<(String, Vec<u8>)>;

fn plain(folder: &str) -> Files {
    (1..=6).map(|chip| (format!("{folder}boot{chip}"), vec![chip; 0x1000])).collect()
}

fn scrambled() -> Files {
    let chips = [("U5", 0), ("u6", 0), ("u7", 0), ("pacman.6e", 1), ("pacman.6f", 2), ("pacman.6h", 3), ("5e", 9)];
    chips.map(|(chip, byte)| (chip.to_owned(), vec![byte; if chip == "U5" { 0x800 } else { 0x1000 }])).to_vec()
}

fn read(name: &str, files: &Files) -> Result<Code, String> {
    Code::read(name, &zipped(files), &Z80).map_err(refusal)
}

/// The first byte of each 4 KiB of memory.
fn chips(code: &Code) -> String {
    code.memory.iter().step_by(0x1000).map(|byte| byte.map_or("-".to_owned(), |byte| byte.to_string())).collect()
}

#[test]
fn a_plain_set_is_read_from_a_zip_or_a_folder() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plain-set");
    fs::create_dir_all(&folder).unwrap();
    for (name, bytes) in &plain("") {
        fs::write(folder.join(name), bytes).unwrap();
    }
    let zips = ["", "mspacmab/"].map(|folder| read("set.zip", &plain(folder)).unwrap());
    for code in zips.iter().chain([&CodeFiles::open(&folder).unwrap().place(&Z80).unwrap()]) {
        assert_eq!(
            (&*chips(code), &*code.format, code.is_rom),
            ("1234----56------", "MAME's plain Ms. Pac-Man set", true)
        );
    }
    let error = CodeFiles::open(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap().place(&Z80).unwrap_err();
    assert!(error.message.plain().ends_with("is a folder, and not a MAME set of Ms. Pac-Man"));
}

#[test]
fn a_scrambled_set_is_unscrambled() {
    // A chip, an offset in it and the byte there, and then where the processor finds what.
    let cases: [(usize, usize, u8, &[usize], u8); 7] = [
        (0, 0x4FF, 0x01, &[0x875F], 0x80),
        (0, 0x010, 0x10, &[0x0410, 0x8008], 0x40),
        (0, 0x417, 0x80, &[0x810F], 0x10),
        (0, 0x40F, 0x0E, &[0x2B37, 0x8117], 0x07),
        (1, 0x400, 0x20, &[0x9008], 0x20),
        (1, 0xA00, 0x40, &[0x8880], 0x08),
        (2, 0x840, 0xFF, &[0x3900], 0xFF),
    ];
    let blank = read("set.zip", &scrambled()).unwrap();
    assert_eq!(chips(&blank), "1030----00------");
    for (chip, offset, byte, addresses, seen) in cases {
        let mut files = scrambled();
        files[chip].1[offset] = byte;
        let code = read("set.zip", &files).unwrap();
        let changed = Vec::from_iter((0..1 << 16).filter(|&at| code.memory[at] != blank.memory[at]));
        assert_eq!((&changed[..], code.memory[addresses[0]]), (addresses, Some(seen)), "{offset:X}");
    }
}

#[test]
fn a_merged_zip_is_its_parent_unless_it_is_named_for_the_clone() {
    let is_plain = |name, folder| read(name, &[plain(folder), scrambled()].concat()).unwrap().format.contains("plain");
    assert!(!is_plain("mspacman.zip", "mspacmab/") && !is_plain("mspacman.zip", "") && is_plain("mspacmab.zip", ""));
    assert_eq!(
        read("set.zip", &[plain("a/"), plain("b/")].concat()).unwrap_err(),
        "set.zip has sets in both a/ and b/"
    );
}

#[test]
fn a_chip_that_is_lacking_or_cut_is_named() {
    let mut files = plain("");
    files[2].1.pop();
    assert_eq!(read("set.zip", &files).unwrap_err(), "boot3 in set.zip has 4095 bytes, and should have 4096");
    files.remove(2);
    assert!(read("set.zip", &files).unwrap_err().starts_with("set.zip has no boot3"));
    let error = answer(zipped(&plain("")), &Placing { cpu: Cpu::Sm83, ..Z80 });
    assert!(error.contains("and the routine is for the SM83"), "{error}");
}
