//! A question and all that it is about, as plain data.
//!
//! Every front ends in [`Question::answer`]. One that has no files deserialises a whole [`Request`]. One that has files
//! opens its own [`Inputs`]. No field that is deserialised is a path, so a request from outside can name no file.

mod followers;
mod question;
pub mod reply;

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use luck_lang::Diagnostic;
pub use question::{Inputs, Question};
use serde::{Deserialize, Deserializer, de};

use crate::report::Report;
use crate::{Choices, Error, Game, Text, Work};

/// The most games in a request. Each is parsed before any work can be stopped.
const MAX_GAMES: usize = 16;

/// A question with the text of its models and the bytes of its recording. Answering it touches no file.
///
/// ```
/// use lucksmith::report::Report;
/// use lucksmith::{Request, Work};
///
/// let request: Request = serde_json::from_value(serde_json::json!({
///     "question": { "run": { "n": 2 } },
///     "games": [{ "name": "count", "text": "output u8; seed x: u8; event go { x += 1; emit x; }", "seed": ["6"] }],
/// }))?;
/// let Report::Run(run) = request.answer(&Work::default())? else { unreachable!() };
/// assert_eq!(run.outputs[1].to_string(), "8");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// What is asked.
    pub question: Question,
    /// The games that it is about.
    #[serde(default)]
    pub games: Vec<GameText>,
    /// What was seen.
    pub recording: Option<RecordingData>,
    /// The command that asks the same, for the page of an audit to quote.
    #[serde(default)]
    pub command: String,
    /// The labels of the page's fields, by the keys of their settings. Its reply names settings by those.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
}

/// A model's text, and how it is played.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GameText {
    /// What messages call it. It is never opened.
    pub name: String,
    /// The model.
    pub text: String,
    /// How it is played.
    #[serde(flatten)]
    pub choices: Choices,
}

/// A recording as text, or as the bytes of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RecordingData {
    /// What messages call it. It is never opened.
    pub name: Option<String>,
    /// What was typed.
    pub text: String,
    /// Or a whole file. In JSON it is in base 64.
    #[serde(deserialize_with = "from_base_64")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub bytes: Option<Vec<u8>>,
    /// The column of a table that holds the outputs.
    pub column: Option<String>,
    /// Tests of a table's rows, each as `COLUMN=VALUES`.
    pub only: Vec<String>,
}

fn from_base_64<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Vec<u8>>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(field)?).map(Some).map_err(de::Error::custom)
}

impl Request {
    /// A request with no games and no recording yet.
    pub fn new(question: Question) -> Self {
        Self { question, games: Vec::new(), recording: None, command: String::new(), labels: BTreeMap::new() }
    }

    /// Parses the games and the recording, and answers the question.
    pub fn answer(&self, work: &Work) -> Result<Report, Error> {
        self.question.answer(&self.inputs()?, work)
    }

    fn inputs(&self) -> Result<Inputs, Error> {
        if self.games.len() > MAX_GAMES {
            return Err(Diagnostic::new("the request has too many games").into());
        }
        Ok(Inputs {
            games: self.games.iter().map(GameText::parse).collect::<Result<_, _>>()?,
            recording: self.recording.as_ref().map(RecordingData::read).transpose()?,
            code: None,
        })
    }
}

impl GameText {
    fn parse(&self) -> Result<Game, Error> {
        Ok(Game::parse(&Text::new(&self.name, &self.text))?.choose(&self.choices))
    }
}

impl RecordingData {
    fn read(&self) -> Result<Text, Error> {
        let name = self.name.as_deref().unwrap_or("the recording");
        let text = match &self.bytes {
            Some(bytes) => Text::read(name, bytes.as_slice())?,
            None => Text::new(name, &self.text),
        };
        Ok(text.pick(self.column.as_deref(), &self.only))
    }

    /// Its text, if it is only outputs that were typed.
    fn typed(&self) -> Option<&str> {
        let Self { name: None, text, bytes: None, column: None, only } = self else { return None };
        only.is_empty().then_some(text)
    }
}
