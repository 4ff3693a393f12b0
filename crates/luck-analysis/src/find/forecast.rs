//! The coming outputs on which every match agrees.
//!
//! The first match proposes them, and each later one can only cut them short. Usually they are
//! soon cut to nothing, and then there is no more to do.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard};

use luck_engine::Sweep;
use rustc_hash::FxHashSet;

use super::Search;
use crate::Output;
use crate::player::Player;

/// The matches of a chunk that are played one by one before the engine is asked about the rest.
const FEW: usize = 32;

#[derive(Debug)]
pub(super) struct Forecast<'s> {
    search: &'s Search<'s>,
    agreed: Mutex<Agreed>,
}

#[derive(Debug, Default)]
struct Agreed {
    outputs: Option<Vec<Output>>,
    /// The sweep for the recording with those outputs after it.
    sweep: Option<Arc<Sweep>>,
}

impl<'s> Forecast<'s> {
    pub fn new(search: &'s Search<'s>) -> Self {
        Self { search, agreed: Mutex::default() }
    }

    pub fn into_outputs(self) -> Vec<Output> {
        self.lock().outputs.take().unwrap_or_default()
    }

    fn lock(&self) -> MutexGuard<'_, Agreed> {
        self.agreed.lock().expect("no thread has panicked")
    }

    fn length(&self) -> usize {
        self.lock().outputs.as_ref().map_or(self.search.question.predict, Vec::len)
    }

    /// Takes in the matches among some indices.
    pub fn learn(&self, player: &mut Player, indices: RangeInclusive<u64>, matches: &[u64]) {
        let mut doubtful = matches;
        let mut dissenters;
        while self.length() > 0 {
            let (few, rest) = doubtful.split_at(doubtful.len().min(FEW));
            few.iter().for_each(|&index| self.hear(player, index));
            if rest.is_empty() || self.length() == 0 {
                return;
            }
            let Some(findings) =
                self.sweep().and_then(|sweep| sweep.sweeper(self.search.monitor).sweep(indices.clone()).ok())
            else {
                return rest.iter().for_each(|&index| self.hear(player, index));
            };
            let agreeing: FxHashSet<_> = findings.accepted.into_iter().collect();
            dissenters = rest.iter().copied().filter(|index| !agreeing.contains(index)).collect::<Vec<_>>();
            doubtful = &dissenters;
        }
    }

    fn hear(&self, player: &mut Player, index: u64) {
        let length = self.length();
        let own = if length > 0 { self.search.following(player, index, length) } else { Vec::new() };
        let agreed = &mut *self.lock();
        let outputs = agreed.outputs.get_or_insert_with(|| own.clone());
        let shared = outputs.iter().zip(&own).take_while(|(agreed, own)| agreed == own).count();
        if shared < outputs.len() {
            outputs.truncate(shared);
            agreed.sweep = None;
        }
    }

    fn sweep(&self) -> Option<Arc<Sweep>> {
        let agreed = &mut *self.lock();
        if agreed.sweep.is_none() {
            agreed.sweep = self.search.sweep(agreed.outputs.as_deref()?).ok().map(Arc::new);
        }
        agreed.sweep.clone()
    }
}
