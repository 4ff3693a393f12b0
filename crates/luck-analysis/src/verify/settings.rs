//! The values that the bound params take.

use std::collections::BTreeSet;

use luck_engine::Monitor;
use luck_lang::{Int, Interval, Routine, Scalar, Setup, Source};

use super::Question;
use super::harness::Harness;
use crate::math::splitmix::SplitMix64;
use crate::tuning::verify::MAX_SAMPLED_SETTINGS;

/// Each setting needs a model of its own. Making those may take the work divided by this.
const WORK_DIVISOR: u64 = 2;

/// The bound params that are one number, each with its name, its type and its value. Tables and floats stay as they are
/// set.
fn varied(routine: &Routine) -> impl Iterator<Item = (&str, &Scalar, Int)> {
    routine.params.iter().filter_map(|(binding, cells)| {
        Some((&*binding.name, binding.ty.scalar().filter(|ty| !matches!(ty, Scalar::Float(_)))?, cells[0]))
    })
}

pub(super) struct ParamSettings<'a> {
    setup: &'a Setup,
    routine: &'a Routine,
    /// For each param, the values that it has in any setting. Its type may depend on the others.
    ranges: Vec<Interval>,
    /// In ascending order, unless they are all taken.
    pub sample: Option<BTreeSet<Vec<Int>>>,
}

impl<'a> ParamSettings<'a> {
    pub fn new(question: Question<'a>, harness: &'a Harness, work: u64, monitor: &Monitor) -> Self {
        let routine = harness.routine();
        let most = (work / WORK_DIVISOR / harness.cost).max(1);
        let ranges = varied(routine).map(|(_, ty, _)| ty.range()).collect();
        let mut settings = Self { setup: question.setup, routine, ranges, sample: None };
        let mut checked = 0u64;
        while checked.saturating_add(settings.count()) <= most {
            checked += settings.count();
            let mut widest = settings.ranges.clone();
            let setups =
                settings.setups().flatten().take_while(|_| settings.ranges.len() > 1 && monitor.check().is_ok());
            for model in setups.filter_map(|setup| question.document.check(&setup).ok()) {
                let types = varied(&model.routines[question.routine]);
                for (range, (_, ty, _)) in widest.iter_mut().zip(types) {
                    *range = range.hull(ty.range());
                }
            }
            if widest == settings.ranges {
                return settings;
            }
            settings.ranges = widest;
        }
        let mut rng = SplitMix64(question.sample_seed);
        let mut sample = BTreeSet::from([varied(routine).map(|(.., value)| value).collect()]);
        sample.insert(settings.ranges.iter().map(|range| range.lo).collect());
        sample.insert(settings.ranges.iter().map(|range| range.hi).collect());
        sample.extend(
            (3..most.min(MAX_SAMPLED_SETTINGS)).map(|_| settings.ranges.iter().map(|&range| rng.draw(range)).collect()),
        );
        Self { sample: Some(sample), ..settings }
    }

    pub fn names(&self) -> Vec<String> {
        varied(self.routine).map(|(name, ..)| name.to_owned()).collect()
    }

    /// There may be more if it is `u64::MAX`.
    pub fn count(&self) -> u64 {
        let counts = self.ranges.iter().map(|range| range.count().try_into().unwrap_or(u64::MAX));
        self.sample.as_ref().map_or(counts.fold(1, u64::saturating_mul), |sample| sample.len() as u64)
    }

    /// Each in ascending order. That which the user set is `None`.
    pub fn setups(&self) -> impl Iterator<Item = Option<Setup>> {
        let all = 0..if self.sample.is_some() { 0 } else { self.count() };
        let all = all.map(|index| super::digits(index, self.ranges.iter().copied()));
        all.chain(self.sample.iter().flatten().cloned()).map(|values| {
            let mut setup = self.setup.clone();
            for ((name, ty, _), value) in varied(self.routine).zip(&values) {
                let text = match ty {
                    Scalar::Enum(members) => format!("{}({value})", members.name),
                    _ => ty.value(*value).to_string(),
                };
                setup.params.retain(|(other, _)| other != name);
                setup.params.push((name.to_owned(), Source::new(name, text)));
            }
            varied(self.routine).map(|(.., value)| value).ne(values).then_some(setup)
        })
    }
}
