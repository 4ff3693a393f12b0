//! No input may panic, hang or fill the memory, and no engine may disagree with another. `fuzz/run` starts it.

#![no_main]

mod models;
mod readers;
mod samples;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

/// What is done with each input, and the inputs to start from.
type Target = (fn(&[u8]), fn() -> Vec<Vec<u8>>);

static TARGET: LazyLock<Target> = LazyLock::new(|| match env::var("FUZZ_TARGET").unwrap().as_str() {
    "model" => (models::model, samples::models),
    "engines" => (models::engines, samples::small_models),
    "checkpoint" => (models::checkpoint, samples::checkpoints),
    "pattern" => (readers::pattern, samples::patterns),
    "recording" => (readers::recording, samples::recordings),
    "listing" => (readers::listing, samples::listings),
    "movie" => (readers::movie, samples::movies),
    other => panic!("there is no target `{other}`"),
});

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| env::var_os("FUZZ_FOLDER").unwrap().into());

libfuzzer_sys::fuzz_target!(
    init: {
        for (number, sample) in TARGET.1().iter().enumerate() {
            fs::write(FOLDER.join(format!("corpus/sample-{number}")), sample).unwrap();
        }
    },
    |input: &[u8]| TARGET.0(input)
);
