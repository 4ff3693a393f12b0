//! Follows every way in which games at some nodes of a graph can meet a goal.
//!
//! A *step* is a node together with how far the goal has got. They are found forwards, and then those that
//! lead to the goal are marked backwards.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use luck_lang::passes::Facts;
use rustc_hash::FxBuildHasher;

use super::ending::known_values;
use super::outlook::likeliest;
use super::{Found, Match, Method, Search, Shortfall};
use crate::game::Abort;
use crate::game::explore::{Explorer, PathFault};
use crate::game::matcher::Goal;
use crate::math::markov::Label;
use crate::tuning::find::MAX_TRACED_PLAYS;

/// The memory of a step.
const STEP_BYTES: usize = 48;
/// The memory of a link between two.
const LINK_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub node: u32,
    /// The outputs of the goal that have been used up.
    pub position: u32,
    /// The errors so far, or the state of the pattern.
    pub mark: u32,
}

pub(super) struct Trace {
    /// The first are the starts, in order.
    pub steps: IndexSet<Step, FxBuildHasher>,
    /// For each step, the fewest errors in all of a way through it to the goal, if there is one.
    pub errors: Vec<Option<u32>>,
    /// The nodes at which the ways with the fewest errors of all end.
    pub ends: Vec<u32>,
}

impl Trace {
    pub fn new(
        explorer: &mut Explorer,
        starts: impl IntoIterator<Item = u32>,
        goal: Goal,
    ) -> Result<Self, Abort<PathFault>> {
        let mut steps: IndexSet<_, FxBuildHasher> =
            starts.into_iter().map(|node| Step { node, position: 0, mark: 0 }).collect();
        let mut links = Vec::<[u32; 2]>::new();
        let mut met = Vec::new();
        let mut done = 0;
        while let Some(&step @ Step { node, position, mark }) = steps.get_index(done) {
            let from = done as u32;
            done += 1;
            match goal.pattern {
                Some(pattern) if pattern.is_hit(mark) => met.push((0, from)),
                Some(_) if position == goal.outputs => {}
                None if position as usize == goal.recording.len() => met.push((mark, from)),
                _ => {
                    explorer.open(node)?;
                    let mut link = |node, position, mark| {
                        links.push([steps.insert_full(Step { node, position, mark }).0 as u32, from])
                    };
                    successors(explorer, step, goal, &mut link);
                }
            }
            // The graph takes as much again.
            explorer.budget.hold(2 * (steps.len() * STEP_BYTES + links.len() * LINK_BYTES))?;
            explorer.charge(0)?;
        }

        links.sort_unstable();
        met.sort_unstable();
        let mut errors = vec![None; steps.len()];
        for &(count, last) in &met {
            let mut behind = vec![last];
            while let Some(step) = behind.pop() {
                if errors[step as usize].is_none() {
                    errors[step as usize] = Some(count);
                    let sources =
                        links[links.partition_point(|&[to, _]| to < step)..].iter().take_while(|&&[to, _]| to == step);
                    behind.extend(sources.map(|&[_, from]| from));
                }
            }
        }
        let ends = met
            .iter()
            .take_while(|(count, _)| *count == met[0].0)
            .map(|&(_, step)| steps[step as usize].node)
            .collect();
        Ok(Self { steps, errors, ends })
    }

    /// The most outputs of the goal that any way uses up.
    pub fn furthest(&self) -> usize {
        self.steps.iter().map(|step| step.position as usize).max().unwrap_or(0)
    }
}

fn successors(
    explorer: &Explorer,
    Step { node, position, mark }: Step,
    goal: Goal,
    link: &mut impl FnMut(u32, u32, u32),
) {
    let may_slip = goal.pattern.is_none() && mark < goal.errors;
    let may_shift = may_slip && !goal.is_aligned;
    if may_shift {
        link(node, position + 1, mark + 1);
    }
    for step in &explorer.graph[node as usize] {
        let output = match step.label {
            Label::Output(output) if goal.shown_repeat(&explorer.outputs[output as usize]).is_none() => {
                &explorer.outputs[output as usize]
            }
            Label::Output(_) | Label::Silent => {
                link(step.to, position, mark);
                continue;
            }
            Label::End => continue,
        };
        match goal.pattern {
            Some(pattern) => link(step.to, position + 1, pattern.next(mark, pattern.kind(output))),
            None if goal.recording[position as usize].allows(output) => link(step.to, position + 1, mark),
            None if may_slip => link(step.to, position + 1, mark + 1),
            None => {}
        }
        if may_shift {
            link(step.to, position, mark + 1);
        }
    }
}

impl Search<'_> {
    /// The answer for a recording from anywhere, from the whole graph of the game, if that is within `max_bytes`.
    pub(super) fn trace_from_every_state(&self, max_bytes: usize) -> Found {
        let live = Facts::of(&self.game).live;
        let mut explorer = Explorer::new(&self.game, &live, self.resources.budget(MAX_TRACED_PLAYS));
        explorer.max_bytes = max_bytes;
        explorer.ends_on_fault = true;
        let mut follow = || -> Result<_, Abort<PathFault>> {
            for class in 0..self.classes() as u64 {
                explorer.start(self.space.seeds(class).cells())?;
            }
            explorer.explore()?;
            let nodes = explorer.graph.len() as u32;
            Ok((Trace::new(&mut explorer, 1..nodes, self.question.goal)?, nodes))
        };
        let (trace, nodes) = match follow() {
            Ok(followed) => followed,
            Err(abort) => return self.untraced(&mut explorer, abort),
        };
        let fewest_errors = trace.errors.iter().flatten().min().map(|&errors| errors.into());
        let score = if self.question.goal.errors > 0 { fewest_errors } else { None };
        let to_match = |&node: &u32| {
            let registers = explorer.registers(node).into_iter();
            let cells = registers.flat_map(|(reg, cells)| (0..).map(move |cell| (reg, cell)).zip(cells));
            Match { state: known_values(self.question.model, &self.game, &cells.collect()), score, ..Match::default() }
        };
        Found {
            matches: trace.ends.iter().take(self.question.limit).map(to_match).collect(),
            count: trace.ends.len().into(),
            distinct: trace.ends.len() as u128,
            bits: f64::from(nodes).log2(),
            ..self.traced(&mut explorer, &trace)
        }
    }

    /// What a trace says of the outputs to come. With too many states ahead, that is nothing.
    pub(super) fn traced(&self, explorer: &mut Explorer, trace: &Trace) -> Found {
        let mut found = Found { method: Method::Traced, furthest: Some(trace.furthest()), ..Found::default() };
        found.possible_fault = explorer.first_fault.as_ref().map(|failure| failure.diagnostic(self.question.model));
        if self.question.goal.pattern.is_some() || trace.ends.is_empty() {
            return found;
        }
        found.next = explorer.certain_outputs(trace.ends.clone(), self.question.predict).unwrap_or_default();
        if !found.next.is_empty() {
            return found;
        }
        let evenly = trace.ends.iter().map(|&node| (node, 1.0 / trace.ends.len() as f64)).collect();
        let mut shares = BTreeMap::<u32, f64>::new();
        for ((label, _), chance) in explorer.next_chances(evenly).unwrap_or_default() {
            if let Label::Output(output) = label {
                *shares.entry(output).or_default() += chance;
            }
        }
        found.likeliest =
            likeliest(shares, false).map(|(output, chance)| (explorer.outputs[output as usize].clone(), chance));
        found
    }

    /// The answer when there is no trace.
    pub(super) fn untraced(&self, explorer: &mut Explorer, abort: Abort<PathFault>) -> Found {
        let unfinished = Found::short(Method::Traced, Shortfall::Unfinished);
        match abort {
            // Any other error would only have ended its game.
            Abort::Error(timeout) => {
                Found { timeout: Some(timeout.failure.diagnostic(self.question.model)), ..unfinished }
            }
            Abort::Cancelled => unfinished,
            Abort::Declined(_) => Found::short(Method::Traced, Shortfall::TooManyStates(explorer.variables())),
        }
    }
}
