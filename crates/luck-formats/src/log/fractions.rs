//! A log of decimals from 0 to 1, as `Math.random()` gives.

use std::sync::Arc;

use luck_lang::{Float, Scalar, Sight, Source, Type};

use super::Log;
use crate::{ReadOptions, Recording};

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
    pub fn read(text: &Arc<Source>, options: &ReadOptions) -> Option<Self> {
        let read = |float| {
            let mut recording = Recording::read(text, &Type::Scalar(Scalar::Float(float)), options).ok()?;
            recording.keep_last(Log::VALUES.min(recording.sights.len()));
            Some(recording)
        };
        let doubles = read(Float::F64)?;
        let words = Vec::from_iter((0..doubles.sights.len()).map(|at| doubles.word(at).replace(',', ".")));
        let is_plain = |word: &String| word.chars().all(|letter| letter.is_ascii_digit() || ".eE+-".contains(letter));
        let words = Vec::from_iter(words.into_iter().map(|word| if is_plain(&word) { word } else { "?".to_owned() }));
        if 2 * words.iter().filter(|word| word.contains('.')).count() <= words.len() {
            return None;
        }
        Some(Self { words, singles: read(Float::F32)?.sights, doubles: doubles.sights, notes: doubles.notes })
    }
}
