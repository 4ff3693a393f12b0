//! The numbers and values within reports.

use std::fmt;

use dashu_int::IBig;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use luck_analysis::Amount;
use luck_lang::{Int, Scalar, Seed};
use serde::{Serialize, Serializer};

use super::Seeds;

/// A whole number of any size. In JSON it is a number, however long.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Integer(#[cfg_attr(feature = "schema", schemars(schema_with = "any_integer"))] pub(crate) IBig);

#[cfg(feature = "schema")]
fn any_integer(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": "integer" })
}

impl Integer {
    /// The number, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        (&self.0).try_into().ok()
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// The nearest float to its share of another.
    pub fn share_of(&self, whole: &Integer) -> f64 {
        if whole.0.is_zero() { 0.0 } else { (RBig::from(self.0.clone()) / &whole.0).to_f64().value() }
    }

    pub(crate) fn of(number: Int) -> Self {
        Self(IBig::from_le_bytes(&number.to_le_bytes()))
    }

    pub(crate) fn new(number: impl Into<IBig>) -> Self {
        Self(number.into())
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Integer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match i64::try_from(&self.0) {
            Ok(small) => small.serialize(serializer),
            Err(_) => serde_json::value::RawValue::from_string(self.to_string())
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
        }
    }
}

/// An output, or the value of a param. It displays as it would be written in a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A member of an enum.
    Name(String),
    /// An integer.
    Integer(Integer),
    /// A float. In JSON, one that is not finite is `null`.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
    /// An array.
    List(Vec<Value>),
    /// A record.
    Record(IndexMap<String, Value>),
}

#[doc(hidden)]
impl From<luck_lang::Value> for Value {
    fn from(value: luck_lang::Value) -> Self {
        use luck_lang::Value::*;
        match value {
            Member(name) => Value::Name(name),
            Int(number) => Value::Integer(Integer::of(number)),
            Float(number) => Value::Float(number),
            Bool(flag) => Value::Bool(flag),
            Array(elements) => Value::List(elements.into_iter().map(Value::from).collect()),
            Record(fields) => Value::Record(fields.into_iter().map(|(name, value)| (name, value.into())).collect()),
        }
    }
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [char; 2],
    items: impl Iterator<Item = String>,
) -> fmt::Result {
    write!(f, "{open}{}{close}", items.collect::<Vec<_>>().join(", "))
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Name(name) => f.write_str(name),
            Value::Integer(number) => number.fmt(f),
            Value::Float(number) => write!(f, "{number:?}"),
            Value::Bool(flag) => flag.fmt(f),
            Value::List(elements) => write_list(f, ['[', ']'], elements.iter().map(Value::to_string)),
            Value::Record(fields) => {
                write_list(f, ['{', '}'], fields.iter().map(|(name, value)| format!("{name}: {value}")))
            }
        }
    }
}

/// A seed in hex, or as its text. It displays as [`Game::seed`](crate::Game::seed) takes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum SeedValue {
    /// A single number, such as `0x43B7`, or a text.
    One(String),
    /// The cells of an array.
    Many(Vec<String>),
}

impl SeedValue {
    pub(crate) fn new(seed: &Seed, cells: impl IntoIterator<Item = Int>) -> Self {
        let cells = Vec::from_iter(cells);
        seed.spell(cells.iter().copied().map(Some)).map_or_else(|| Self::in_hex(seed, cells), SeedValue::One)
    }

    pub(crate) fn in_hex(seed: &Seed, cells: impl IntoIterator<Item = Int>) -> Self {
        let mut cells = cells.into_iter().map(luck_analysis::Seeds::hex);
        if seed.ty.scalar().is_some() {
            SeedValue::One(cells.next().unwrap_or_default())
        } else {
            SeedValue::Many(cells.collect())
        }
    }
}

impl fmt::Display for SeedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SeedValue::One(cell) => f.write_str(cell),
            SeedValue::Many(cells) => write_list(f, ['[', ']'], cells.iter().cloned()),
        }
    }
}

/// How players write a game's seeds: in decimal where the type is a range, such as the number of a deal, and else in hex.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Notation {
    decimal: Vec<String>,
}

impl Notation {
    pub(crate) fn of(seeds: &[Seed]) -> Self {
        let ranged = seeds.iter().filter(|seed| matches!(seed.ty.scalar(), Some(Scalar::Range(_))));
        Self { decimal: ranged.map(|seed| seed.name.clone()).collect() }
    }

    pub(crate) fn seed(&self, name: &str, value: &SeedValue) -> String {
        let text = value.to_string();
        let is_decimal = self.decimal.iter().any(|decimal| decimal == name);
        let number = IBig::from_str_with_radix_prefix(&text).ok().filter(|_| is_decimal);
        number.map_or(text, |(number, _)| number.to_string())
    }

    /// As a user would give each.
    pub(crate) fn seeds(&self, seeds: &Seeds) -> String {
        Vec::from_iter(seeds.iter().map(|(name, value)| format!("{name}={}", self.seed(name, value)))).join(" ")
    }
}

/// A number, and how well it is known.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Quantity {
    /// The number.
    pub value: f64,
    /// The fraction, such as `5/32`, if it was cheap to get. `0` is a proof that it never happens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<String>,
    /// If it was sampled, the low end of its 95% confidence interval. A chance that is too small to work
    /// out has bounds here too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low: Option<f64>,
    /// The high end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high: Option<f64>,
}

impl Quantity {
    /// Whether it is proved to be 0.
    pub fn is_zero(&self) -> bool {
        self.exact.as_deref() == Some("0")
    }

    pub(crate) fn new(amount: &Amount) -> Self {
        let [low, high] = [0, 1].map(|end| amount.interval.map(|ends| ends[end]));
        Self { value: amount.value, exact: amount.exact.as_ref().map(ToString::to_string), low, high }
    }
}
