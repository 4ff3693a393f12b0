//! What a request is about, as text and bytes. Each has a name for messages, which is never opened.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, de};

use crate::{Choices, Draws, Error, Game, Text};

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
    /// The name of each param whose value is in a file, and that file. These are set after the `choices`.
    #[serde(default)]
    pub set_from: Vec<(String, FileData)>,
    /// The user's copy of the game, or a zip of it.
    pub rom: Option<FileData>,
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
    #[serde(deserialize_with = "some_from_base_64")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub bytes: Option<Vec<u8>>,
    /// The column of a table that holds the outputs.
    pub column: Option<String>,
    /// Tests of a table's rows, each as `COLUMN=VALUES`.
    pub only: Vec<String>,
}

/// A log of what a generator returned, which stands in for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DrawsData {
    /// The draws, in any form that a recording may have.
    pub log: RecordingData,
    /// The `random fn` that made them, if the model has several.
    pub generator: Option<String>,
}

/// A whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FileData {
    /// What messages call it. It is never opened.
    pub name: String,
    /// In JSON they are in base 64.
    #[serde(deserialize_with = "from_base_64")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub bytes: Vec<u8>,
}

fn from_base_64<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(field)?).map_err(de::Error::custom)
}

fn some_from_base_64<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Vec<u8>>, D::Error> {
    from_base_64(field).map(Some)
}

impl FileData {
    /// The bytes of a file, and what messages call it.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

impl GameText {
    /// A model that is played as it is written. Its other fields can then be set.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), ..Self::default() }
    }

    pub(super) fn parse(&self) -> Result<Game, Error> {
        let mut game = Game::parse(&Text::new(&self.name, &self.text))?.choose(&self.choices);
        for (param, file) in &self.set_from {
            game = game.set_from(param, &Text::read(&file.name, file.bytes.as_slice())?);
        }
        match &self.rom {
            Some(rom) => game.rom_bytes(&rom.name, rom.bytes.clone()),
            None => Ok(game),
        }
    }
}

impl DrawsData {
    pub(super) fn read(&self) -> Result<Draws, Error> {
        let draws = Draws::new(self.log.read("the draws")?);
        Ok(match &self.generator {
            Some(generator) => draws.of(generator),
            None => draws,
        })
    }
}

impl RecordingData {
    pub(super) fn read(&self, default_name: &str) -> Result<Text, Error> {
        let name = self.name.as_deref().unwrap_or(default_name);
        let text = match &self.bytes {
            Some(bytes) => Text::read(name, bytes.as_slice())?,
            None => Text::new(name, &self.text),
        };
        Ok(text.pick(self.column.as_deref(), &self.only))
    }

    /// Its text, if it is only outputs that were typed.
    pub(super) fn typed(&self) -> Option<&str> {
        let Self { name: None, text, bytes: None, column: None, only } = self else { return None };
        only.is_empty().then_some(text)
    }
}
