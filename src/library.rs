//! The games and the generators that come with Lucksmith.

use std::path::Path;
use std::sync::Arc;

use luck_lang::{Document, Source, standard_module, standard_modules};

use crate::Error;
use crate::report::{Games, Listing, Variant};

/// The name and the text of each file in `games/`.
const MODELS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/games.rs"));

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    MODELS.iter().map(|(name, _)| *name)
}

/// The name as the library spells it, and the text.
pub(crate) fn find(name: &str) -> Option<(&'static str, &'static str)> {
    MODELS.iter().copied().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

/// The text of a game or of a standard generator.
#[doc(hidden)]
pub fn library_text(name: &str) -> Option<&'static str> {
    find(name).or_else(|| standard_modules().find(|&(known, _)| known == name)).map(|(_, text)| text)
}

pub(crate) fn generator_names() -> impl Iterator<Item = &'static str> {
    standard_modules().map(|(name, _)| name)
}

/// A standard generator, as a model. A file of that name comes first.
pub(crate) fn generator(name: &str) -> Option<Arc<Source>> {
    let is_file = Path::new(name).is_file() || Path::new(&format!("{name}.luck")).is_file();
    standard_module(name).filter(|_| !is_file)
}

/// Lists the library.
pub fn games() -> Result<Games, Error> {
    let listing = |(name, text): (&str, &str)| {
        let document = Document::parse(Source::new(name, text))?;
        let title = document.title().to_owned();
        let about = document.doc().to_owned();
        Ok(Listing { name: name.to_owned(), title, about, variants: Variant::all(&document) })
    };
    Ok(Games {
        games: MODELS.iter().copied().map(listing).collect::<Result<_, Error>>()?,
        generators: standard_modules().map(listing).collect::<Result<_, Error>>()?,
    })
}

/// Whether a name, with or without `:variant`, is that of a game of the library, and so of no file.
#[doc(hidden)]
pub fn is_in_library(name: &str) -> bool {
    let name = name.split(':').next().unwrap_or(name);
    find(name).is_some() || generator(name).is_some()
}
