//! The limit on packed data, and its errors.

use std::io;

use luck_lang::Diagnostic;

use crate::{Read, Recording, text};

/// The most bytes of a file, before and after it is unpacked.
pub(super) const MAX_UNPACKED_BYTES: usize = Recording::MAX_BYTES;

/// The size of packed data, found without keeping it, since it may lie about itself.
pub(super) fn measure(name: &str, unpacked: impl io::Read, room: usize) -> Read<usize> {
    let size = io::copy(&mut unpacked.take(room as u64 + 1), &mut io::sink()).map_err(|error| damaged(name, error))?;
    if size <= room as u64 { Ok(size as usize) } else { Err(too_large(name)) }
}

pub(super) fn too_large(name: &str) -> Diagnostic {
    text::too_large(name, MAX_UNPACKED_BYTES).note("that is its size when it is unpacked")
}

pub(super) fn damaged(name: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("{name} is damaged: {cause}"))
}
