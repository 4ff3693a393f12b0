//! Writes the user's files so that nothing is lost.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes beside a file and then renames, so that there is always a whole one.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if fs::metadata(path).is_ok_and(|file| !file.is_file()) {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let beside =
        path.with_file_name(format!(".{}.{}.tmp", path.file_name().unwrap_or_default().display(), std::process::id()));
    let write = || {
        let mut file = File::create(&beside)?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().and_then(|()| fs::rename(&beside, path)).inspect_err(|_| _ = fs::remove_file(&beside))
}

/// Copies a file to the first free name of `NAME.1.bak` and so on, unless there is none or it already holds `bytes`.
pub(crate) fn back_up(path: &Path, bytes: &[u8]) -> io::Result<Option<PathBuf>> {
    let Some(old) = fs::metadata(path).ok().filter(|old| old.is_file()) else { return Ok(None) };
    if old.len() == bytes.len() as u64 && fs::read(path)? == bytes {
        return Ok(None);
    }
    let mut names = (1..u32::MAX).map(|number| path.with_added_extension(format!("{number}.bak")));
    let copy = names.find(|name| fs::symlink_metadata(name).is_err()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::copy(path, &copy).inspect_err(|_| _ = fs::remove_file(&copy))?;
    Ok(Some(copy))
}
