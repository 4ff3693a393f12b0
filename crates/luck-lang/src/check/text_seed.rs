//! Seeds that are text. The variable holds the place of each letter in an alphabet, and reads as the letters' bytes.

use std::sync::Arc;

use super::{Checker, Expect};
use crate::hir::{Expr, Kind};
use crate::syntax::ast::{self, Name};
use crate::{Diagnostic, Enum, Int, Interval, Location, Model, Scalar, Seed, SeedChoice, Source, Span, Type, limits};

const BYTE: Type = Type::Scalar(Scalar::Sized { bits: 8, signed: false });

impl Checker<'_> {
    /// Declares the variable, and gives what the seed reads as.
    pub(super) fn text_seed(&mut self, name: &Name, ty: &Type, (alphabet, span): &(String, Span)) -> Option<Expr> {
        let length = match ty {
            Type::Array(element, length @ ..=limits::TEXT_SEED) if **element == BYTE => *length,
            _ => {
                let error = self.error(name.span, format!("a seed that is text cannot be of type `{ty}`"));
                return self.fail(error.help(format!("make it `[u8; N]`, with up to {} letters", limits::TEXT_SEED)));
            }
        };
        let is_usable = |(place, letter): (usize, char)| {
            (letter.is_ascii_graphic() || letter == ' ') && letter != '?' && alphabet.find(letter) == Some(place)
        };
        if alphabet.is_empty() || !alphabet.char_indices().all(is_usable) {
            let error = self.error(*span, "an alphabet lists each of its letters once");
            return self.fail(
                error.note("they are printable ASCII, and not `?`, which stands for a letter that is not known"),
            );
        }
        let members = alphabet.chars().map(String::from).collect();
        let letter = Type::from(Scalar::Enum(Arc::new(Enum { name: "letter".to_owned(), members })));
        let places = self.new_variable(name, Type::Array(Arc::new(letter.clone()), length));
        let bytes = vec![alphabet.bytes().map(Int::from).collect()];
        let bytes = Expr::constant(bytes, Type::Array(Arc::new(BYTE), alphabet.len()), name.span);
        let index = |array: &Expr, at, ty| Expr::new(Kind::Index(Box::new([array.clone(), at])), ty, name.span);
        let byte = |at: usize| index(&bytes, index(&places, Expr::int(at as u64, name.span), letter.clone()), BYTE);
        Some(Expr::new(Kind::Array((0..length).map(byte).collect()), ty.clone(), name.span))
    }

    /// The cells of a text that a model writes in quotes.
    pub(super) fn text_cells(&mut self, written: &ast::Expr, seed: &Seed) -> Option<Vec<Int>> {
        let ty = Type::Array(Arc::new(BYTE), seed.ty.cells());
        let bytes = self.constant(written, Expect::Exactly(&ty))?.columns()?.concat();
        let place = |byte: Int| place_of(seed, byte.as_u8().into(), self.at(written.span));
        let cells: Result<Vec<_>, _> = bytes.into_iter().map(place).collect();
        cells.map_err(|error| self.report(error)).ok()
    }
}

/// A letter that the alphabet has only in the other case is read as that.
fn place_of(seed: &Seed, letter: char, written: Location) -> Result<Int, Diagnostic> {
    let alphabet = seed.alphabet.as_deref().unwrap_or_default();
    let place = alphabet.find(letter).or_else(|| alphabet.find(|other: char| other.eq_ignore_ascii_case(&letter)));
    place.map(|place| Int::from(place as u64)).ok_or_else(|| {
        written
            .error(format!("`{letter}` is not a letter of seed `{}`", seed.name))
            .note(format!("they are {alphabet}"))
    })
}

/// If a setting is for a seed that is text: that seed's place, and what it says. Such a value is no expression, so it
/// needs no quotes.
pub(super) fn read_setting(model: &Model, setting: &Arc<Source>) -> Option<(usize, Result<SeedChoice, Diagnostic>)> {
    let named = setting
        .text
        .split_once('=')
        .and_then(|(name, value)| Some((model.seeds.iter().position(|seed| seed.name == name.trim())?, value)));
    let (index, value) = named.or((model.seeds.len() == 1).then_some((0, &setting.text)))?;
    let seed = &model.seeds[index];
    if seed.alphabet.is_none() || value == "any" {
        return None;
    }
    let text = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
    Some((index, choice_of(seed, text, setting.whole())))
}

fn choice_of(seed: &Seed, text: &str, written: Location) -> Result<SeedChoice, Diagnostic> {
    let length = text.chars().count();
    if length != seed.ty.cells() {
        let error =
            written.error(format!("seed `{}` has {} letters, and this has {length}", seed.name, seed.ty.cells()));
        return Err(error.help("write `?` for a letter that is not known"));
    }
    let range = |letter| {
        if letter == '?' { Ok(seed.domain) } else { place_of(seed, letter, written.clone()).map(Interval::point) }
    };
    let ranges: Vec<_> = text.chars().map(range).collect::<Result<_, _>>()?;
    let cells: Option<Vec<_>> = ranges.iter().map(|range| range.single()).collect();
    Ok(cells.map_or(SeedChoice::Each(ranges), SeedChoice::Exactly))
}
