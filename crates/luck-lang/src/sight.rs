//! What somebody saw of one output.

use std::sync::Arc;

use crate::{Int, Interval};

/// A set of outputs: one, one of several, or any at all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sight(Arc<[Vec<Interval>]>);

impl Sight {
    /// The outputs that fit one of the choices, each of which has a range for every cell.
    pub fn new(choices: Vec<Vec<Interval>>) -> Self {
        Self(choices.into())
    }

    /// Just this output.
    pub fn exactly(output: &[Int]) -> Self {
        Self::new(vec![output.iter().map(|&cell| Interval::point(cell)).collect()])
    }

    /// The choices.
    pub fn choices(&self) -> &[Vec<Interval>] {
        &self.0
    }

    /// Whether an output fits.
    pub fn allows(&self, output: &[Int]) -> bool {
        self.0.iter().any(|choice| choice.iter().zip(output).all(|(range, &cell)| range.contains(cell)))
    }
}
