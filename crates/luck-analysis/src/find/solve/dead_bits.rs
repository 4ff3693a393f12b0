//! The live bits of each cell of a large array of seeds. The passes take such an array as one register, and so cannot
//! tell that the first step drops a part of one cell.

use luck_lang::passes::{LiveBits, operand_masks};
use luck_lang::{Int, Interval, Sight};
use rustc_hash::FxHashMap;

use super::Problem;
use super::bit_rules::WHOLE;
use super::executor::Executor;
use super::path::{Observation, Progress, Theory};
use super::terms::{Node, Term, Terms};
use crate::game::packing::Slot;

/// The outputs for which the game is followed.
const OUTPUTS: usize = 3;

/// Collects the outputs, up to the first fork.
struct Opening(Vec<Term>);

impl Theory for Opening {
    type Knowledge = ();

    fn learn(&mut self, _: &Terms, (): &mut (), seen: &Observation) -> Progress {
        self.0.extend(seen.values);
        if seen.is_branch { Progress::Enough } else { Progress::Open }
    }
}

/// For each cell, the bits that reach the first outputs or the state after them, if that can be told. The outputs have
/// this many cells, and the problem's own recording is not used.
pub(crate) fn live_masks(problem: Problem, output_cells: usize) -> Option<Vec<Int>> {
    let unseen = vec![Sight::new(vec![vec![Interval::ALL; output_cells]]); OUTPUTS];
    let problem = Problem { recording: &unseen, errors: 0, max_paths: 4, ..problem };
    let mut executor = Executor::new(problem, Terms::new(problem.slots), Opening(Vec::new()));
    let explored = executor.explore(&()).ok().filter(|explored| explored.unfollowed.is_none())?;
    let Executor { terms, theory: Opening(mut roots), guards, .. } = executor;
    roots.extend(guards);
    let live = LiveBits::of(problem.game, None);
    for mut path in explored.paths {
        if !path.has_run {
            path.state.retain_live(&live);
        }
        roots.extend(path.state.held());
    }
    if !roots.iter().all(|&root| terms.support(root).is_of_seeds_alone()) {
        return None;
    }

    let mut demanded = FxHashMap::from_iter(roots.iter().map(|&root| (root, WHOLE)));
    for term in terms.cone(roots).into_iter().rev() {
        let mask = demanded[&term];
        let masks = match terms.node(term) {
            Node::Op(op, a, b) => operand_masks(op, mask, terms.range(a), terms.range(b)).to_vec(),
            _ => vec![WHOLE; 3],
        };
        for (operand, mask) in terms.node(term).operands().into_iter().zip(masks) {
            *demanded.entry(operand).or_default() |= mask;
        }
    }
    let mask = |(seed, slot): (Term, &Slot)| {
        Slot::new(slot.range, demanded.get(&seed).copied().unwrap_or_default()).mask & slot.mask
    };
    Some(terms.seeds().into_iter().zip(problem.slots).map(mask).collect())
}
