//! A game on ideal dice, as a Markov chain over its live state.
//!
//! [`explore`] plays the game from every state that it can reach, on every draw, and gives a
//! [`Graph`] with whole-number weights. A [`Chain`] is that graph with the silent steps solved
//! away, so that each step is one output.

mod dice;
mod elimination;
mod explore;
mod landing;
mod long_run;
mod number;

use elimination::Flow;
pub(crate) use explore::{Explorer, NoGraph};
use indexmap::IndexSet;
use luck_engine::Monitor;
use luck_lang::Int;
pub(crate) use number::Number;
use rustc_hash::FxBuildHasher;

/// What a step shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Label {
    Silent,
    /// The output with this number.
    Output(u32),
    /// The game is over, and the step leads to the start of another.
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Step<W> {
    pub weight: W,
    pub label: Label,
    pub to: u32,
}

/// The points at which a game draws or waits, and what each draw leads to. Node 0 is the start.
pub(crate) type Graph = Vec<Vec<Step<Int>>>;

/// The states that a game can be in just after an output. State 0 is the start, and weights are chances.
#[derive(Debug)]
pub(crate) struct Chain<N>(pub Vec<Vec<Step<N>>>);

/// The arithmetic that may still be done.
#[derive(Debug)]
pub(crate) struct Budget<'m> {
    pub left: u64,
    pub monitor: &'m Monitor,
}

/// The budget ran out, or the work was stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exhausted;

impl Budget<'_> {
    fn spend(&mut self, work: u64) -> Result<(), Exhausted> {
        self.left = self.left.checked_sub(work).filter(|_| self.monitor.check().is_ok()).ok_or(Exhausted)?;
        Ok(())
    }
}

/// From this node of a graph, nothing is ever emitted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trap(pub u32);

impl<N: Number> Chain<N> {
    pub fn new(graph: &Graph, budget: &mut Budget) -> Result<Result<Self, Trap>, Exhausted> {
        // After the graph's own nodes, the flow has an end for each way to emit, then a source for each state.
        let loud = graph.iter().flatten().filter(|step| step.label != Label::Silent);
        let ends: IndexSet<_, FxBuildHasher> = loud.map(|step| (step.label, step.to)).collect();
        let states: IndexSet<_, FxBuildHasher> = std::iter::once(0).chain(ends.iter().map(|&(_, to)| to)).collect();
        let (first_end, first_source) = (graph.len() as u32, (graph.len() + ends.len()) as u32);

        let mut flow = Flow::new(first_source as usize + states.len());
        for (steps, from) in graph.iter().zip(0..) {
            budget.spend(steps.len() as u64 * N::one().cost())?;
            let total = N::whole(steps.iter().map(|step| step.weight).sum());
            for step in steps {
                let to = ends.get_index_of(&(step.label, step.to)).map_or(step.to, |end| first_end + end as u32);
                flow.add(from, to, N::whole(step.weight) / total.clone());
            }
        }
        states.iter().zip(first_source..).for_each(|(&node, source)| flow.add(source, node, N::one()));
        if let Some(&node) = flow.eliminate(0..first_end, budget, |_, _| ())?.first() {
            return Ok(Err(Trap(node)));
        }

        let step = |(end, weight): (u32, N)| {
            let (label, node) = ends[(end - first_end) as usize];
            Step { weight, label, to: states.get_index_of(&node).expect("every end leads to a state") as u32 }
        };
        Ok(Ok(Self(
            (first_source..).take(states.len()).map(|source| flow.take_row(source).map(step).collect()).collect(),
        )))
    }
}
