//! The report of `identify`.

use serde::Serialize;

use super::{Method, Quantity, Reproduction};

/// Which game gave a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Identify {
    /// How sure the ranking is.
    pub method: Method,
    /// In words, what the likelihoods are of.
    pub over: String,
    /// What the best model says that nobody has confirmed.
    pub assumptions: Vec<String>,
    /// Whatever else a reader should know.
    pub notes: Vec<String>,
    /// The answer, in plain words.
    pub verdict: String,
    /// The outputs.
    pub n: u64,
    /// The games that have such outputs, best first. If the work was stopped, they are in order of their names.
    pub ranking: Vec<Ranked>,
    /// How many of the first cannot be told from the best, which is among them. It is 0 if there is no best.
    pub tied: usize,
    /// Whether the best explains the recording, by an audit of it.
    pub fits: Option<bool>,
    /// That audit's overall chance.
    pub p: Option<Quantity>,
    /// Where the samples came from, if any were drawn.
    pub sample_seed: Option<u64>,
}

/// A game, and how well it explains a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Ranked {
    /// The library name or the path.
    pub model: String,
    /// The variant, if it is one.
    pub variant: Option<String>,
    /// The game's own name.
    pub title: String,
    /// Whether the variant is a cheat.
    pub cheat: bool,
    /// The logarithm of the recording's chance, unless that is zero or not known.
    pub log10_likelihood: Option<f64>,
    /// The same, less that of the best, if there is one.
    pub log10_ratio: Option<f64>,
    /// `partial` if the chance is not known.
    pub method: Method,
    /// What the seeds of the real generator make of it, if they were tried.
    pub reproduction: Option<Reproduction>,
}

impl Ranked {
    /// Its name and its variant, as a command takes them.
    pub fn label(&self) -> String {
        self.variant.as_ref().map_or_else(|| self.model.clone(), |variant| format!("{}:{variant}", self.model))
    }
}
