//! The checkpoint and the file of matches.
//!
//! Matches reach the disk before the checkpoint that counts them, and a checkpoint replaces the last
//! in one step. So after a kill the file of matches can only be too long, and is cut back.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use luck_analysis::find::Stretch;
use luck_lang::Diagnostic;

use super::record::{Listed, Part};
use super::{Asked, FindOptions, SearchFile};
use crate::Error;

/// The time between checkpoints: at least this, and at least so many times what the last one took.
const INTERVAL: Duration = Duration::from_millis(250);
const PATIENCE: u32 = 100;

fn holds_something(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() > 0 || file.is_dir())
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
}

/// What a checkpoint holds, if there is one. It has to be of the same question.
pub(super) fn resume(path: &Path, asked: &Asked, options: &FindOptions) -> Result<Option<Part>, Error> {
    if !holds_something(path) {
        return Ok(None);
    }
    let (question, part) = SearchFile::read(path)?;
    let shard = format!("shard {}", part.shard);
    let out = match (&part.out, options.out.as_deref()) {
        (Some(listed), out) if out.map(file_name).as_ref() != Some(&listed.name) => {
            Some(format!("--out {}", listed.name))
        }
        (None, Some(_)) => Some("no --out".to_owned()),
        _ => None,
    };
    match question.ask()?.difference(asked).or((part.shard != options.shard).then_some(&shard)).or(out.as_deref()) {
        Some(what) => {
            let error = Diagnostic::new(format!("{} is the checkpoint of a search with {what}", path.display()));
            Err(error.note("it has been left as it is").help("ask the same as then, or name another file").into())
        }
        None => Ok(part.check_masks(asked).map(|()| Some(part))?),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Keeps the files of a search up to date.
pub(super) struct Keeper<'a> {
    asked: &'a Asked,
    checkpoint: Option<&'a Path>,
    out: Option<(&'a Path, BufWriter<File>)>,
    due: Instant,
}

impl<'a> Keeper<'a> {
    pub fn open(asked: &'a Asked, part: &mut Part, options: &'a FindOptions) -> Result<Self, Diagnostic> {
        let mut keeper = Self { asked, checkpoint: options.checkpoint.as_deref(), out: None, due: Instant::now() };
        if let (Some(path), None) = (&options.out, &part.out) {
            if fs::metadata(path).is_ok_and(|file| !file.is_file()) {
                return Err(Diagnostic::new(format!("{} is not an ordinary file", path.display())));
            }
            let absolute = |path| std::path::absolute(path).ok();
            if holds_something(path) || keeper.checkpoint.and_then(absolute) == absolute(path) {
                let error = Diagnostic::new(format!("{} is already there, or is the checkpoint", path.display()));
                return Err(error.help("give --out a new file"));
            }
            part.out = Some(Listed { name: file_name(path), bytes: 0, checksum: 0 });
        }
        if let (Some(path), Some(listed)) = (&options.out, &part.out) {
            keeper.out = Some((path, BufWriter::new(reopen(path, listed)?)));
        }
        keeper.save(part)?;
        Ok(keeper)
    }

    /// Takes in a stretch, and saves if it is time to.
    pub fn keep(&mut self, part: &mut Part, stretch: &Stretch) -> Result<(), Diagnostic> {
        if let (Some((path, file)), Some(listed)) = (&mut self.out, &mut part.out) {
            file.write_all(stretch.matches.as_bytes())
                .and_then(|()| file.flush())
                .map_err(|error| cannot_write(path, &error))?;
            let mut checksum = crc32fast::Hasher::new_with_initial(listed.checksum);
            checksum.update(stretch.matches.as_bytes());
            (listed.bytes, listed.checksum) = (listed.bytes + stretch.matches.len() as u64, checksum.finalize());
        }
        if self.checkpoint.is_some() && Instant::now() >= self.due {
            (part.end, part.tally) = (stretch.end, stretch.tally.clone());
            self.save(part)?;
        }
        Ok(())
    }

    pub fn save(&mut self, part: &Part) -> Result<(), Diagnostic> {
        let (Some(checkpoint), began) = (self.checkpoint, Instant::now()) else { return Ok(()) };
        if let Some((path, file)) = &self.out {
            file.get_ref().sync_data().map_err(|error| cannot_write(path, &error))?;
        }
        let bytes = serde_json::to_vec_pretty(&SearchFile::new(self.asked, part)).expect("plain data serialises");
        replace(checkpoint, &bytes).map_err(|error| cannot_write(checkpoint, &error))?;
        self.due = Instant::now() + INTERVAL.max(PATIENCE * began.elapsed()).min(Duration::from_secs(60));
        Ok(())
    }
}

/// Opens the file of matches at the end of what has been counted.
fn reopen(path: &Path, listed: &Listed) -> Result<File, Diagnostic> {
    let changed = || {
        let error =
            Diagnostic::new(format!("{} does not hold the matches that the checkpoint has counted", path.display()));
        error.note("both have been left as they are").help("restore it, or start again with another checkpoint")
    };
    if listed.bytes > 0 && !path.exists() {
        return Err(changed());
    }
    let failed = |error| cannot_write(path, &error);
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(failed)?;
    // Some file systems have no locks, and there the search goes on without one.
    if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
        return Err(Diagnostic::new(format!("another search is writing {}", path.display())));
    }
    let (mut checksum, mut counted, mut buffer) =
        (crc32fast::Hasher::new(), (&file).take(listed.bytes), vec![0; 1 << 16]);
    while let length @ 1.. = counted.read(&mut buffer).map_err(failed)? {
        checksum.update(&buffer[..length]);
    }
    if counted.limit() > 0 || checksum.finalize() != listed.checksum {
        return Err(changed());
    }
    // What is cut off has to be matches, and not some other file that has the same name.
    let surplus = file.read(&mut buffer).map_err(failed)?;
    if !buffer[..surplus].iter().all(|byte| byte.is_ascii_hexdigit() || b"x,-\n\0".contains(byte)) {
        return Err(changed());
    } else if surplus > 0 {
        file.set_len(listed.bytes).and_then(|()| file.seek(SeekFrom::End(0))).map_err(failed)?;
    }
    Ok(file)
}

/// Writes beside a file and then renames, so that there is always a whole one.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if fs::metadata(path).is_ok_and(|file| !file.is_file()) {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let beside = path.with_file_name(format!(".{}.{}.tmp", file_name(path), std::process::id()));
    let write = || {
        let mut file = File::create(&beside)?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().and_then(|()| fs::rename(&beside, path)).inspect_err(|_| _ = fs::remove_file(&beside))
}
