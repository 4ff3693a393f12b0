//! What a report calls a game's outputs.

use std::fmt::Display;

use super::wording::grouped;

/// Everyday nouns that can be counted, and whose plural adds an s.
///
/// It is a list and not a rule, since a model's names may be verbs (`look`), mass nouns (`Loot`) or abbreviations (`Mon`).
/// It lacks the words that name only one outcome (`Hit`), and those that reports use for something else (`frame`, `draw`).
const REGULAR: &str = "attack barter battle block bullet byte card character chest chunk coin colour color customer drop \
    egg encounter flip gem item kill level monster number offer piece prize pull question reward roll room shape shot spawn \
    spell spin starter summon symbol tag throw tile trade turn value wave weapon word";
/// The same for other plurals.
const IRREGULAR: [(&str, &str); 9] = [
    ("boss", "bosses"),
    ("box", "boxes"),
    ("catch", "catches"),
    ("die", "dice"),
    ("enemy", "enemies"),
    ("fish", "fish"),
    ("fruit", "fruit"),
    ("toss", "tosses"),
    ("wish", "wishes"),
];

/// A noun in the singular and the plural.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Noun {
    pub one: String,
    pub many: String,
}

impl Default for Noun {
    fn default() -> Self {
        Self { one: "output".to_owned(), many: "outputs".to_owned() }
    }
}

impl Noun {
    /// The noun that a model's name spells, if it is known to read well.
    pub fn named(name: &str) -> Option<Self> {
        let one = name.to_lowercase();
        if REGULAR.split_whitespace().any(|noun| noun == one) {
            return Some(Self { many: format!("{one}s"), one });
        }
        let (_, many) = IRREGULAR.iter().find(|(noun, _)| *noun == one)?;
        Some(Self { one, many: (*many).to_owned() })
    }

    /// The form that follows a number, as it is written.
    pub fn after(&self, number: &str) -> &str {
        if number == "1" { &self.one } else { &self.many }
    }

    /// `1 piece`, `1,024 pieces`.
    pub fn counted(&self, number: impl Display) -> String {
        let number = grouped(number);
        format!("{number} {}", self.after(&number))
    }

    /// The same after `the first` or `the next`, where one is not counted: `piece`, `24 pieces`.
    pub fn some(&self, number: impl Display) -> String {
        if number.to_string() == "1" { self.one.clone() } else { self.counted(number) }
    }

    /// `Piece 12`, to start a sentence.
    pub fn numbered(&self, position: usize) -> String {
        let (first, rest) = self.one.split_at(1);
        format!("{}{rest} {}", first.to_uppercase(), grouped(position))
    }
}
