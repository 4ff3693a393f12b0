//! Embeds every module in `std/`, so that to add a module is to add a file.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=std");
    let mut names = Vec::new();
    for entry in fs::read_dir("std")? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".luck").map(str::to_owned));
    }
    names.sort();
    let row = |name: &String| {
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/std/{name}.luck\"))),")
    };
    let rows: String = names.iter().map(row).collect();
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("std.rs"), format!("&[{rows}]"))
}
