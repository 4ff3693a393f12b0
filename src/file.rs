//! Writes the user's files so that nothing is lost.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use luck_lang::Diagnostic;

pub(crate) fn cannot_write(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {cause}", path.display()))
}

/// Writes beside a file and then renames, so that there is always a whole one. It keeps its permissions.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let old = replaceable(path)?;
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let beside =
        real.with_file_name(format!(".{}.{}.tmp", real.file_name().unwrap_or_default().display(), std::process::id()));
    let write = || {
        let mut file = File::create(&beside)?;
        // Not every file system has permissions.
        _ = old.map(|old| file.set_permissions(old.permissions()));
        file.write_all(bytes)?;
        file.sync_all()
    };
    let written = write().and_then(|()| fs::rename(&beside, &real));
    written.inspect_err(|_| _ = fs::remove_file(&beside)).map_err(|error| cannot_write(path, error))
}

/// The same, once a file with other bytes has been copied to the first free name of `NAME.1.bak` and so on.
pub(crate) fn replace_with_backup(path: &Path, bytes: &[u8]) -> Result<Option<PathBuf>, Diagnostic> {
    let back_up = |old: fs::Metadata| -> io::Result<_> {
        if old.len() == bytes.len() as u64 && fs::read(path)? == bytes {
            return Ok(None);
        }
        let mut names = (1..u32::MAX).map(|number| path.with_added_extension(format!("{number}.bak")));
        let copy = names.find(|name| fs::symlink_metadata(name).is_err()).ok_or(io::ErrorKind::AlreadyExists)?;
        fs::copy(path, &copy).inspect_err(|_| _ = fs::remove_file(&copy))?;
        Ok(Some(copy))
    };
    let copy = replaceable(path)?.map_or(Ok(None), back_up).map_err(|error| cannot_write(path, error))?;
    replace(path, bytes).inspect_err(|_| _ = copy.as_ref().map(fs::remove_file))?;
    Ok(copy)
}

/// The file that is there, if any. A rename would take no notice of what it is.
fn replaceable(path: &Path) -> Result<Option<fs::Metadata>, Diagnostic> {
    match fs::metadata(path).ok() {
        Some(old) if !old.is_file() => Err(cannot_write(path, "it is not an ordinary file")),
        Some(old) if old.permissions().readonly() => Err(cannot_write(path, "it is read-only")),
        old => Ok(old),
    }
}
