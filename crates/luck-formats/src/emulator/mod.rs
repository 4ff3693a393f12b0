//! The files of emulators: movies, watches and scripts.

mod bk2;
mod fm2;
mod inputs;
pub mod lua;
pub mod wch;

use std::path::Path;

pub use inputs::Inputs;
use luck_lang::{Buttons, Diagnostic, Location, Span, System, limits};

use crate::{Read, Rom, text};

/// The bytes of a movie, unpacked.
const LIMIT: usize = 128 << 20;

/// What a new file says of its game.
#[derive(Clone, Copy, Debug)]
pub struct Cartridge<'a> {
    /// The game's own name.
    pub title: &'a str,
    /// Its console.
    pub system: System,
    /// Whether that runs at 50 frames a second.
    pub is_pal: bool,
    /// The user's copy.
    pub rom: Option<&'a Rom>,
}

/// A movie of either emulator, whose every frame has been checked.
#[derive(Debug)]
pub struct Movie(Kind);

#[derive(Debug)]
enum Kind {
    Fm2(fm2::Fm2),
    Bk2(bk2::Bk2),
}

impl Movie {
    /// An FCEUX movie with no frames.
    pub fn fm2(cartridge: Cartridge) -> Read<Self> {
        fm2::Fm2::new(cartridge).map(|movie| Self(Kind::Fm2(movie)))
    }

    /// A BizHawk movie with no frames.
    pub fn bk2(cartridge: Cartridge) -> Read<Self> {
        bk2::Bk2::new(cartridge).map(|movie| Self(Kind::Bk2(movie)))
    }

    /// Reads a movie of a system. Its format is told from its content.
    pub fn open(path: &Path, system: System) -> Read<Self> {
        let name = path.display().to_string();
        let bytes = text::whole_file(path, LIMIT)?;
        Self::read(&name, bytes, system)
    }

    /// Reads bytes as [`Movie::open`] reads a file.
    pub fn read(name: &str, bytes: Vec<u8>, system: System) -> Read<Self> {
        let kind = if bytes.starts_with(b"PK") {
            Kind::Bk2(bk2::Bk2::read(name, bytes, system)?)
        } else {
            Kind::Fm2(fm2::Fm2::read(name, bytes, system)?)
        };
        Ok(Self(kind))
    }

    /// The extension of its format.
    pub fn extension(&self) -> &'static str {
        match self.0 {
            Kind::Fm2(_) => "fm2",
            Kind::Bk2(_) => "bk2",
        }
    }

    /// Its length.
    pub fn frames(&self) -> u64 {
        match &self.0 {
            Kind::Fm2(movie) => movie.rows.len() as u64,
            Kind::Bk2(movie) => movie.rows.len() as u64,
        }
    }

    /// Whether it runs at 50 frames a second.
    pub fn is_pal(&self) -> bool {
        match &self.0 {
            Kind::Fm2(movie) => movie.is_pal(),
            Kind::Bk2(movie) => movie.is_pal(),
        }
    }

    /// Whether its header has the checksum of some other ROM.
    pub fn is_of_another(&self, rom: &Rom) -> bool {
        match &self.0 {
            Kind::Fm2(movie) => movie.is_of_another(rom),
            Kind::Bk2(movie) => movie.is_of_another(rom),
        }
    }

    /// The file of this movie with a route in it. It ends where the route does.
    pub fn with(&self, inputs: &Inputs) -> Read<Vec<u8>> {
        match &self.0 {
            Kind::Fm2(movie) => movie.with(inputs),
            Kind::Bk2(movie) => movie.with(inputs),
        }
    }
}

/// Text that can end no line and no cell.
fn one_line(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || "\u{2028}\u{2029}".contains(letter), " ").trim().to_owned()
}

/// Each line of a text that is not blank, without the space around it.
fn lines(whole: &Location) -> impl Iterator<Item = (Span, &str)> {
    let lines = whole.text().split_inclusive('\n').scan(0, |end, line| {
        let start = std::mem::replace(end, *end + line.len()) + line.len() - line.trim_start().len();
        Some((Span::new(start, start + line.trim().len()), line.trim()))
    });
    lines.filter(|(_, line)| !line.is_empty())
}

/// The key and the value of a line of a header.
fn setting(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t']).map_or((line, ""), |(key, value)| (key, value.trim()))
}

/// Adds a frame to a movie that is being read.
fn push_frame(rows: &mut Vec<Span>, row: Location) -> Read<()> {
    if rows.len() as u64 == limits::FRAMES {
        return Err(Diagnostic::new(format!("{} has more than {} frames", row.source.name, limits::FRAMES)));
    }
    rows.push(row.span);
    Ok(())
}

/// Refuses a movie that has grown too large while it is written.
fn within_limit(text: &str) -> Read<()> {
    if text.len() <= LIMIT { Ok(()) } else { Err(text::too_large("the new movie", LIMIT)) }
}

fn button(name: &str) -> Buttons {
    Buttons::named(name).unwrap_or_default()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}
