//! Machine code, in every form that is read. The routines and the ROMs were written for these tests.

mod dumps;
mod flags;
mod listings;
mod roms;
mod sets;

use std::io::{Cursor, Write};

use luck_formats::code::{Code, Placing};
use luck_lang::{Cpu, Diagnostic};
use zip::write::{SimpleFileOptions, ZipWriter};

const Z80: Placing = Placing { cpu: Cpu::Z80, at: None, bank: None, entry: 0x8000 };
const AT: Placing = Placing { at: Some(0x8000), ..Z80 };

/// An error as its line, its message and its note.
fn refusal(error: Diagnostic) -> String {
    let line = error.location.map_or(String::new(), |place| format!("line {}: ", place.line()));
    format!(
        "{line}{}{}",
        error.message.plain(),
        error.note.map_or(String::new(), |note| format!(" ({})", note.plain()))
    )
}

/// Each unbroken stretch, as `8000=3E07`.
fn stretches(code: &Code) -> String {
    let cells = Vec::from_iter(code.memory.iter().enumerate());
    let stretches = cells.split(|(_, byte)| byte.is_none()).filter(|stretch| !stretch.is_empty()).map(|stretch| {
        let bytes = stretch.iter().filter_map(|(_, byte)| byte.map(|byte| format!("{byte:02X}")));
        format!("{:04X}={}", stretch[0].0, String::from_iter(bytes))
    });
    Vec::from_iter(stretches).join(" ")
}

/// What was read, or why nothing was.
fn answer(file: impl AsRef<[u8]>, placing: &Placing) -> String {
    Code::read("file", file.as_ref(), placing).map_or_else(refusal, |code| stretches(&code))
}

#[track_caller]
fn assert_reads(placing: &Placing, cases: &[(&str, &str)]) {
    let answers = cases.iter().map(|&(text, expected)| (text, answer(text, placing), expected));
    let wrong = Vec::from_iter(answers.filter(|(_, got, expected)| got != expected));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn assert_all_read(placing: &Placing, texts: &[&str], expected: &str) {
    assert_reads(placing, &Vec::from_iter(texts.iter().map(|&text| (text, expected))));
}

fn zipped(files: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
