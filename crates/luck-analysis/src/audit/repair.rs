//! The fewest slips that make a recording possible: its edit distance from a chain, by a Viterbi search with a beam.

use std::rc::Rc;

use luck_lang::{Sight, Type};

use super::null_model::SolvedChain;
use super::recording::{InternedRecording, SightMatcher};
use crate::Resources;
use crate::find::{Slip, SlipKind};
use crate::math::budget::{Budget, Exhausted};
use crate::math::markov::Label;
use crate::tuning::audit::{REPAIR_PROOF_WORK, REPAIR_WORK};

/// The most slips that are listed.
const MAX_LISTED_SLIPS: u32 = 1000;
/// The outputs for each slip from which copying is taken to account for the slips.
const MIN_OUTPUTS_PER_SLIP: usize = 50;

/// The slips that would explain a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    /// How many.
    pub errors: u32,
    /// Whether it is proved that no fewer would.
    pub is_fewest: bool,
    /// One way to place them, unless they are very many.
    pub slips: Vec<Slip>,
}

impl Repair {
    /// Whether copying may well account for them, in a recording of `outputs` outputs.
    pub fn is_slight(&self, outputs: usize) -> bool {
        self.slips.len() == self.errors as usize && self.slips.len() * MIN_OUTPUTS_PER_SLIP <= outputs
    }

    /// The recording with nothing seen wherever an output was wrong or missing, and without those that were extra.
    pub(super) fn apply(&self, recording: &InternedRecording, output: &Type) -> InternedRecording {
        let unseen = Sight::new(vec![output.ranges().collect()]);
        let mut slips = self.slips.iter().peekable();
        let mut sights = Vec::new();
        for (position, sight) in recording.iter().enumerate() {
            let mut kept = Some(sight);
            while let Some(slip) = slips.next_if(|slip| slip.position == position) {
                match slip.kind {
                    SlipKind::Missing(_) => sights.push(&unseen),
                    SlipKind::Wrong(_) => kept = Some(&unseen),
                    SlipKind::Extra => kept = None,
                }
            }
            sights.extend(kept);
        }
        sights.into_iter().collect()
    }
}

/// A slip, in the chain's terms.
#[derive(Clone, Copy)]
struct Edit {
    position: u32,
    /// What the chain dealt. It is silent for an extra output.
    dealt: Label,
    /// Whether the recording has something for it.
    is_written: bool,
}

/// The edits of a path, from the last back. Paths share their beginnings.
struct EditList {
    edit: Edit,
    earlier: Option<Rc<EditList>>,
}

/// The cheapest path to a state.
#[derive(Clone, Default)]
struct EditPath {
    errors: u32,
    last: Option<Rc<EditList>>,
}

/// The cheapest path to each state that has one within a cap.
struct Frontier {
    /// For each state, its index in `paths`. As in a sparse set, an index counts only if that entry names the state
    /// back, so that emptying `paths` empties the whole.
    index_of: Vec<usize>,
    paths: Vec<(u32, EditPath)>,
    /// The most errors of a path that is kept.
    cap: u32,
}

impl Frontier {
    fn offer(&mut self, state: u32, from: &EditPath, edit: Option<Edit>) {
        let errors = from.errors + u32::from(edit.is_some());
        let index = self.index_of[state as usize];
        let held = self.paths.get_mut(index).filter(|(reached, _)| *reached == state);
        if errors > self.cap || held.as_ref().is_some_and(|(_, path)| path.errors <= errors) {
            return;
        }
        let last = match edit {
            Some(edit) if errors <= MAX_LISTED_SLIPS => Some(Rc::new(EditList { edit, earlier: from.last.clone() })),
            _ => from.last.clone(),
        };
        let path = EditPath { errors, last };
        match held {
            Some((_, held)) => *held = path,
            None => {
                self.index_of[state as usize] = self.paths.len();
                self.paths.push((state, path));
            }
        }
    }
}

/// For a recording that is impossible as written. A first pass follows only the paths that are within one slip of the
/// best so far. A second follows every path that could end cheaper than that, and so proves the fewest if it finishes.
pub(super) fn repair(
    solved: &SolvedChain,
    recording: &InternedRecording,
    resources: &Resources,
) -> Result<Repair, Exhausted> {
    let matchers = SightMatcher::all(solved, &recording.sights);
    let search = |cap: &dyn Fn(u32) -> u32, work| {
        cheapest(solved, &matchers, &recording.symbols, cap, &mut resources.budget(work))
    };
    let first = search(&|best| best + 1, REPAIR_WORK)?.ok_or(Exhausted::Work)?;
    // The first pass drops no path with one slip, and there is none with no slip. So up to two are the fewest.
    let second = if first.errors <= 2 { Ok(None) } else { search(&|_| first.errors - 1, REPAIR_PROOF_WORK) };
    let is_fewest = second.is_ok();
    let path = second.ok().flatten().unwrap_or(first);
    let slip = |list: &EditList| {
        let Edit { position, dealt, is_written } = list.edit;
        let kind = match dealt {
            Label::Output(output) if is_written => SlipKind::Wrong(solved.outputs[output as usize].clone()),
            Label::Output(output) => SlipKind::Missing(solved.outputs[output as usize].clone()),
            _ => SlipKind::Extra,
        };
        Slip { position: position as usize, kind }
    };
    let last = if path.errors <= MAX_LISTED_SLIPS { path.last.as_deref() } else { None };
    let mut slips: Vec<_> = std::iter::successors(last, |list| list.earlier.as_deref()).map(slip).collect();
    slips.reverse();
    Ok(Repair { errors: path.errors, is_fewest, slips })
}

/// `cap` gives the most errors that are followed, from the fewest so far.
fn cheapest(
    solved: &SolvedChain,
    matchers: &[SightMatcher],
    symbols: &[u32],
    cap: &dyn Fn(u32) -> u32,
    budget: &mut Budget,
) -> Result<Option<EditPath>, Exhausted> {
    let shown = |state: u32| solved.chain.0[state as usize].iter().filter(|step| step.label != Label::End);
    let mut frontier =
        Frontier { index_of: vec![0; solved.chain.0.len()], paths: vec![(0, EditPath::default())], cap: 0 };
    for (&symbol, position) in symbols.iter().zip(0..) {
        let errors = || frontier.paths.iter().map(|(_, path)| path.errors);
        let Some(best) = errors().min() else { return Ok(None) };
        frontier.cap = cap(best);
        // Outputs that are missing here, level by level, so that each state is left by its cheapest path.
        for level in best..frontier.cap {
            let paths: Vec<_> = frontier.paths.iter().filter(|(_, path)| path.errors == level).cloned().collect();
            budget.spend(frontier.paths.len() as u64 / 8)?;
            for (state, path) in &paths {
                for step in shown(*state) {
                    frontier.offer(step.to, path, Some(Edit { position, dealt: step.label, is_written: false }));
                }
            }
            if frontier.paths.iter().all(|(_, path)| path.errors <= level) {
                break;
            }
        }
        let matcher = &matchers[symbol as usize];
        let paths = std::mem::take(&mut frontier.paths);
        for (state, path) in &paths {
            for step in matcher.steps(solved, *state) {
                frontier.offer(step.to, path, None);
            }
        }
        for (state, path) in paths.iter().filter(|(_, path)| path.errors < cap(best)) {
            budget.spend(solved.chain.0[*state as usize].len() as u64)?;
            for step in shown(*state) {
                frontier.offer(step.to, path, Some(Edit { position, dealt: step.label, is_written: true }));
            }
            frontier.offer(*state, path, Some(Edit { position, dealt: Label::Silent, is_written: true }));
        }
        budget.spend(paths.len() as u64)?;
    }
    Ok(frontier.paths.into_iter().map(|(_, path)| path).min_by_key(|path| path.errors))
}
