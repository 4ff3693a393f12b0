//! A log of decimals from 0 to 1, as `Math.random()` gives.

use std::sync::Arc;

use luck_lang::{Float, Scalar, Sight, Source, Type};

use super::Log;
use crate::{Read, ReadOptions, Recording};

/// The floats that each value of a log stands for, in either format.
#[derive(Debug)]
pub struct Fractions {
    /// The values as they are written.
    pub words: Vec<String>,
    /// As `f32`s.
    pub singles: Vec<Sight>,
    /// As `f64`s.
    pub doubles: Vec<Sight>,
    /// Sentences that say what was read and what was skipped.
    pub notes: Vec<String>,
}

impl Fractions {
    /// Reads a text in any form that a recording may have, if most of its values have a fraction.
    pub fn read(text: &Arc<Source>, options: &ReadOptions) -> Read<Option<Self>> {
        let read = |float| {
            let mut recording = Recording::read(text, &Type::Scalar(Scalar::Float(float)), options)?;
            recording.keep_last(Log::VALUES.min(recording.sights.len()));
            Read::Ok(recording)
        };
        let doubles = read(Float::F64)?;
        let words = Vec::from_iter((0..doubles.sights.len()).map(|at| doubles.word(at).replace(',', ".")));
        let is_plain = |word: &String| word.chars().all(|letter| letter.is_ascii_digit() || ".eE+-".contains(letter));
        let words = Vec::from_iter(words.into_iter().map(|word| if is_plain(&word) { word } else { "?".to_owned() }));
        if 2 * words.iter().filter(|word| word.contains('.')).count() <= words.len() {
            return Ok(None);
        }
        if let Some(at) =
            words.iter().position(|word| word.parse().is_ok_and(|value: f64| !(0.0..=1.0).contains(&value)))
        {
            let error =
                doubles.location(at).error("a log of floats has to be from 0 to 1, as the generator gives them");
            return Err(error.help("for a range, write a model that uses a standard module, and find its seed"));
        }
        Ok(Some(Self { words, singles: read(Float::F32)?.sights, doubles: doubles.sights, notes: doubles.notes }))
    }
}
