//! How a report speaks of the solvers: which was used, what stopped the others, and what would help.

use std::collections::BTreeSet;

use luck_analysis::find::{self, Method, Remedy};
use luck_lang::{Message, Model, Setting, message};

use crate::report::{Obstacle, Solver};

pub(super) fn solver(method: &Method) -> Solver {
    match method {
        Method::Sweep => Solver::Sweep,
        Method::Solved(find::Solver::Lattice) => Solver::Lattice,
        Method::Solved(find::Solver::Binary) => Solver::Binary,
        Method::Solved(find::Solver::Inversion) => Solver::Inversion,
        Method::Solved(find::Solver::LowBits) => Solver::LowBits,
        Method::Solved(find::Solver::Independent) => Solver::Independent,
        Method::Solved(find::Solver::Sat) => Solver::Sat,
        Method::Refused => Solver::None,
        Method::Traced => Solver::Trace,
        Method::States { .. } => Solver::States,
        Method::Scan { .. } => Solver::Walk,
    }
}

/// A sentence on the method with a space before it, unless that goes without saying.
pub(super) fn how(method: &Method, model: &Model) -> &'static str {
    match method {
        Method::Solved(find::Solver::Lattice) => {
            " The RNG is affine, like an LCG, so it was solved by lattice reduction and then replayed."
        }
        Method::Solved(find::Solver::Binary) => {
            " The RNG is linear over GF(2), like an LFSR or xorshift, so it was solved by Gaussian elimination and then replayed."
        }
        Method::Solved(find::Solver::Inversion) => {
            " The RNG's output function was undone, which leaves only the bits that it hides to try."
        }
        Method::Solved(find::Solver::LowBits) => {
            " Part of each result depends only on the low bits of the seed, so those were settled first and the rest tried after."
        }
        Method::Solved(find::Solver::Independent) => {
            " Each generator was searched by itself, and the matches were replayed."
        }
        Method::Solved(find::Solver::Sat) => {
            " The RNG was given to a SAT solver as a circuit, and its solutions were replayed."
        }
        Method::Traced if model.seeds.is_empty() => {
            " The game matches if some choice of the unknown gaps and rolls gives the recording."
        }
        Method::Traced => " A seed counts if it matches for at least one choice of the unknown gaps and rolls.",
        _ => "",
    }
}

pub(super) fn obstacles(found: &[find::Obstacle]) -> Vec<Obstacle> {
    let obstacle = |found: &find::Obstacle| Obstacle {
        solver: solver(&Method::Solved(found.solver)),
        reason: found.reason.clone(),
        line: found.line,
    };
    found.iter().map(obstacle).collect()
}

/// Sentences on what would get round some obstacles. `outputs` is the game's word for them.
pub(super) fn remedies(obstacles: &[find::Obstacle], model: &Model, outputs: &str, is_anywhere: bool) -> Message {
    let remedies = BTreeSet::from_iter(obstacles.iter().filter_map(|obstacle| obstacle.remedy));
    let mut advice = message!("What would help: fewer seeds, with {}", Setting::Seed.with("NAME=A..B"));
    for remedy in remedies {
        let words = match remedy {
            Remedy::MoreOutputs => message!("more {outputs}"),
            Remedy::WiderOutputs => message!("{outputs} that show more of each RNG call"),
            Remedy::FewerCases => message!("exact gaps and fewer mistakes allowed"),
            Remedy::Memory => message!("more {}", Setting::Memory),
        };
        advice = message!("{}; {}", advice, words);
    }
    if is_anywhere || model.variables().len() == model.seeds.len() {
        return message!("{}.", advice);
    }
    message!(
        "{}. If the seed is scrambled on its way into the RNG, {} solves for the RNG's state instead.",
        advice,
        Setting::Anywhere
    )
}
