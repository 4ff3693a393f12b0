//! `find --follow`: a line in, a line out.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use lucksmith::answer::{Answer, Status, in_brief};
use lucksmith::report::Find;
use lucksmith::{Error, FindOptions, Game, Text, Work};

use super::args::Cli;
use super::{complain, show_error, unless_unwritten};

/// The most bytes of a line.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Its status is that of the last answer. A line that cannot be read is skipped, and if it was piped, makes that 2.
pub fn follow(
    game: &Game,
    first: Option<Text>,
    options: &FindOptions,
    cli: &Cli,
    work: &Work,
) -> Result<Status, Error> {
    let mut follower = game.follow(options)?;
    let is_typed = io::stdin().is_terminal();
    let mut status = Status::Answered;
    let mut was_bad = false;
    if let Some(first) = first
        && let failure @ Err(_) = show(Some(follower.push(&first, work)?), cli, &mut status)
    {
        return Ok(unless_unwritten(status, failure));
    }
    if is_typed {
        complain("Type each output and press Enter. `undo` takes the last one back, and `quit` ends.");
    }
    for line in std::iter::from_fn(|| read_line().transpose()) {
        let text = match line {
            Ok(text) => text,
            Err(error) => {
                complain(&format!("error: cannot read standard input: {error}"));
                return Ok(Status::BadInput);
            }
        };
        // An output of the game comes before a command of the same name.
        let answer = match (follower.push(&Text::new("the line", &text), work), text.to_lowercase().as_str()) {
            (Ok(report), _) => Ok(Some(report)),
            (_, "undo") => follower.undo(work),
            (_, "quit") => break,
            (_, word) if word.is_empty() || word.starts_with(['#', '/']) => continue,
            (Err(error), _) => Err(error),
        };
        match answer.map(|report| show(report, cli, &mut status)) {
            Ok(Ok(())) => (),
            Ok(failure) => return Ok(unless_unwritten(status, failure)),
            Err(error) => {
                show_error(error);
                was_bad = true;
            }
        }
    }
    Ok(if was_bad && !is_typed { Status::BadInput } else { status })
}

fn read_line() -> io::Result<Option<String>> {
    let mut line = Vec::new();
    match io::stdin().lock().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? as u64 {
        0 => Ok(None),
        1..=MAX_LINE_BYTES => Ok(Some(String::from_utf8_lossy(&line).trim().trim_start_matches('\u{FEFF}').to_owned())),
        _ => Err(io::Error::other(format!("a line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20))),
    }
}

fn show(report: Option<Find>, cli: &Cli, status: &mut Status) -> io::Result<()> {
    *status = report.as_ref().map_or(Status::Answered, Answer::status);
    let text = if cli.json { serde_json::to_string(&report)? + "\n" } else { in_brief(report.as_ref(), &cli.detail()) };
    let mut out = anstream::stdout();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}
