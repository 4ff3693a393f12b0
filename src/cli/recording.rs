//! The flags that say how a recording or a log of draws is read.

use std::path::Path;

use clap::Args;
use lucksmith::{Draws, Error, Game, Inputs, Text};

#[derive(Debug, Args)]
pub struct DrawsArgs {
    /// Take the RNG's values from a log of the real game. Name the generator if the model has several
    #[arg(long, value_name = "[NAME=]FILE")]
    draws: Option<String>,
    /// The column of that log: its heading, number or letter
    #[arg(long, value_name = "COLUMN", requires = "draws")]
    column: Option<String>,
    /// Keep only some rows of that log, as in game=2
    #[arg(long, value_name = "COLUMN=VALUES", requires = "draws")]
    only: Vec<String>,
}

impl DrawsArgs {
    pub fn inputs(&self, game: Game) -> Result<Inputs, Error> {
        let mut inputs = Inputs::new(vec![game], None);
        inputs.draws = self.open()?;
        Ok(inputs)
    }

    fn open(&self) -> Result<Option<Draws>, Error> {
        let Some(given) = &self.draws else { return Ok(None) };
        let named = given.split_once('=').filter(|_| !Path::new(given).exists());
        let log = open(named.map_or(given.as_str(), |(_, path)| path))?;
        let draws = Draws::new(log.pick(self.column.as_deref(), &self.only));
        Ok(Some(match named {
            Some((generator, _)) => draws.of(generator),
            None => draws,
        }))
    }
}

/// How a recording is read.
#[derive(Debug, Args)]
pub struct RecordingArgs {
    /// The column of a table that holds the outputs: its heading, number or letter. In a workbook, write SHEET!COLUMN
    #[arg(long, value_name = "COLUMN")]
    column: Option<String>,
    /// Keep only some rows of a table, as in banner=301,400 or n=1..500. Repeat the flag for more columns
    #[arg(long, value_name = "COLUMN=VALUES")]
    only: Vec<String>,
}

impl RecordingArgs {
    /// The text that the words of a command line stand for, if there are any.
    pub fn text(&self, words: &[String]) -> Result<Option<Text>, Error> {
        let text = match words {
            [] => return Ok(None),
            [word] if word == "-" => open(word)?,
            [word] => Text::typed_or_named("the recording", word)?,
            _ => Text::new("the recording", &words.join(" ")),
        };
        Ok(Some(text.pick(self.column.as_deref(), &self.only)))
    }
}

/// A file, or standard input for `-`.
fn open(path: &str) -> Result<Text, Error> {
    if path == "-" { Text::read("standard input", std::io::stdin().lock()) } else { Text::open(path) }
}
