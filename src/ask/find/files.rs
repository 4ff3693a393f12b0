//! The checkpoint and the file of matches.
//!
//! Matches reach the disk before the checkpoint that counts them, and a checkpoint replaces the last
//! in one step. So after a kill the file of matches can only be ahead. It is never cut back: the search
//! finds the same matches again, and checks them off against what is there.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use luck_analysis::find::Stretch;
use luck_lang::Diagnostic;

use super::record::{Listed, Part};
use super::{Asked, FindOptions, SearchFile, Shard};
use crate::Error;
use crate::file::{self, cannot_write};

/// The time between checkpoints: at least this, and at least so many times what the last one took.
const INTERVAL: Duration = Duration::from_millis(250);
const PATIENCE: u32 = 100;

fn holds_something(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() > 0 || file.is_dir())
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
    match question
        .ask()?
        .difference(asked)
        .or((part.shard != options.shard.unwrap_or(Shard::WHOLE)).then_some(&shard))
        .or(out.as_deref())
    {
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
    out: Option<MatchFile<'a>>,
    due: Instant,
}

impl<'a> Keeper<'a> {
    pub fn open(asked: &'a Asked, part: &mut Part, options: &'a FindOptions) -> Result<Self, Diagnostic> {
        let mut keeper = Self { asked, checkpoint: options.checkpoint.as_deref(), out: None, due: Instant::now() };
        if let Some(path) = options.out.as_deref() {
            let refuse = |cause| {
                Err(Diagnostic::new(format!("{} {cause}", path.display())).help("give --out the name of a new file"))
            };
            if path == "-" || fs::metadata(path).is_ok_and(|file| !file.is_file()) {
                return refuse("is not an ordinary file");
            } else if part.out.is_none() && holds_something(path) {
                return refuse("is already there");
            }
            keeper.out = Some(MatchFile::open(
                path,
                part.out.get_or_insert(Listed { name: file_name(path), bytes: 0, checksum: 0 }),
            )?);
            if keeper
                .checkpoint
                .is_some_and(|checkpoint| fs::canonicalize(checkpoint).ok() == fs::canonicalize(path).ok())
            {
                return refuse("is also the checkpoint");
            }
        }
        keeper.save(part)?;
        Ok(keeper)
    }

    /// Takes in a stretch, and saves if it is time to.
    pub fn keep(&mut self, part: &mut Part, stretch: &Stretch) -> Result<(), Diagnostic> {
        if let (Some(file), Some(listed)) = (&mut self.out, &mut part.out) {
            file.append(stretch.matches.as_bytes(), listed)?;
        }
        if self.checkpoint.is_some() && Instant::now() >= self.due {
            (part.end, part.tally) = (stretch.end, stretch.tally.clone());
            self.save(part)?;
        }
        Ok(())
    }

    /// Refuses a file of matches that holds more than a finished search has found.
    pub fn check_finished(&self) -> Result<(), Diagnostic> {
        self.out.iter().find(|file| file.ahead > 0).map_or(Ok(()), |file| Err(changed(file.path)))
    }

    /// Empties the file of matches, unless a checkpoint counts on it, so that the search can be asked for again.
    pub fn give_up(&self) -> Result<(), Diagnostic> {
        let mut own = self.out.iter().filter(|_| self.checkpoint.is_none());
        own.try_for_each(|MatchFile { path, file, .. }| file.set_len(0).map_err(|error| cannot_write(path, error)))
    }

    pub fn save(&mut self, part: &Part) -> Result<(), Diagnostic> {
        let (Some(checkpoint), began) = (self.checkpoint, Instant::now()) else { return Ok(()) };
        if let Some(MatchFile { path, file, .. }) = &self.out {
            file.sync_data().map_err(|error| cannot_write(path, error))?;
        }
        let bytes = serde_json::to_vec_pretty(&SearchFile::new(self.asked, part)).expect("plain data serialises");
        file::replace(checkpoint, &bytes)?;
        self.due = Instant::now() + INTERVAL.max(PATIENCE * began.elapsed()).min(Duration::from_secs(60));
        Ok(())
    }
}

struct MatchFile<'a> {
    path: &'a Path,
    /// It stands at the end of what has been counted.
    file: File,
    /// The bytes that it holds past there.
    ahead: u64,
}

fn changed(path: &Path) -> Diagnostic {
    let error = Diagnostic::new(format!("{} does not hold the matches of the checkpoint's search", path.display()));
    error.note("it has been left as it is").help("each search, and each shard, needs an --out file of its own")
}

impl<'a> MatchFile<'a> {
    fn open(path: &'a Path, listed: &Listed) -> Result<Self, Diagnostic> {
        if listed.bytes > 0 && !path.exists() {
            return Err(changed(path));
        }
        let failed = |error| cannot_write(path, error);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(failed)?;
        // Some file systems have no locks, and there the search goes on without one.
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Diagnostic::new(format!("another search is writing {}", path.display())));
        }
        let (mut checksum, mut counted, mut buffer) =
            (crc32fast::Hasher::new(), (&file).take(listed.bytes), vec![0; 1 << 16]);
        while let length @ 1.. = counted.read(&mut buffer).map_err(failed)? {
            checksum.update(&buffer[..length]);
        }
        let ahead = file.metadata().map_err(failed)?.len().checked_sub(listed.bytes);
        ahead
            .filter(|_| checksum.finalize() == listed.checksum)
            .map(|ahead| Self { path, file, ahead })
            .ok_or_else(|| changed(path))
    }

    fn append(&mut self, matches: &[u8], listed: &mut Listed) -> Result<(), Diagnostic> {
        let failed = |error| cannot_write(self.path, error);
        if self.ahead > 0 {
            let mut there = vec![0; self.ahead.min(matches.len() as u64) as usize];
            self.file
                .read_exact(&mut there)
                .and_then(|()| self.file.seek(SeekFrom::Start(listed.bytes)))
                .map_err(failed)?;
            // A power cut may leave zeros where the last matches were to go.
            if there.iter().zip(matches).any(|(&there, &own)| there != own && there != 0) {
                return Err(changed(self.path));
            }
            self.ahead -= there.len() as u64;
        }
        self.file.write_all(matches).map_err(failed)?;
        let mut checksum = crc32fast::Hasher::new_with_initial(listed.checksum);
        checksum.update(matches);
        (listed.bytes, listed.checksum) = (listed.bytes + matches.len() as u64, checksum.finalize());
        Ok(())
    }
}
