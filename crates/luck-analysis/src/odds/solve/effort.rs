//! Hands out the budgets for the figures of one chain. Each figure gets a whole budget of its own.

use crate::Resources;
use crate::math::budget::Budget;
use crate::tuning::odds::{ChainWork, USUAL_CHAIN_WORK};

#[derive(Clone, Copy, Debug)]
pub(in crate::odds) struct Effort<'r> {
    pub work: ChainWork,
    pub resources: &'r Resources,
}

impl<'r> Effort<'r> {
    pub fn floats(self) -> Budget<'r> {
        self.resources.budget(self.work.floats)
    }

    pub fn fractions(self) -> Budget<'r> {
        self.resources.budget(self.work.fractions)
    }

    /// With no more for fractions than a share of the usual.
    pub fn with_fractions(self, share: f64) -> Self {
        let capped = |work: u64, usual: u64| work.min((usual as f64 * share) as u64);
        let work = ChainWork {
            floats: self.work.floats,
            fractions: capped(self.work.fractions, USUAL_CHAIN_WORK.fractions),
            max_floats_before_fractions: capped(
                self.work.max_floats_before_fractions,
                USUAL_CHAIN_WORK.max_floats_before_fractions,
            ),
        };
        Self { work, ..self }
    }

    /// For a figure that was not asked for.
    pub fn aside(self) -> Self {
        let mut effort = self.with_fractions(0.01);
        effort.work.floats /= 4;
        effort
    }
}
