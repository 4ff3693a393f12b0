//! The odds from the game's chain.
//!
//! Each figure is worked out in floats, and again in fractions if that promises to be cheap. Most use a
//! [`View`]: the chain with only those outputs told apart that the figure is about.

mod after;
mod entropy;
mod fourier;
mod gaps;
mod matches;
mod never;
mod sums;
mod table;

use std::borrow::Cow;
use std::cell::OnceCell;

use dashu::rational::RBig;
use indexmap::IndexSet;
use luck_engine::Monitor;
use luck_lang::{Int, Model};

use super::findings::{Entropy, Findings, Matches, Spread};
use super::{Method, Outcome, Question};
use crate::chain::{Budget, Chain, Exhausted, Explorer, Graph, NoGraph, Number, Trap, lump};
use crate::{Amount, Automaton, Output};

/// How much arithmetic is worth while, in steps with floats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort<'m> {
    /// For floats.
    pub floats: u64,
    /// For fractions, and the work in floats beyond which those are not tried.
    pub fractions: u64,
    pub hope: u64,
    pub memory: usize,
    pub monitor: &'m Monitor,
}

impl<'m> Effort<'m> {
    /// So many times a few seconds for floats, and so many times a moment for fractions.
    pub fn new([floats, fractions]: [f64; 2], memory: usize, monitor: &'m Monitor) -> Self {
        let [floats, fractions, hope] = [60e6 * floats, 12e6 * fractions, 4e5 * fractions].map(|work| work as u64);
        Self { floats, fractions, hope, memory, monitor }
    }

    fn budget(self, left: u64) -> Budget<'m> {
        Budget { left, monitor: self.monitor }
    }
}

/// Why a figure is missing.
enum Snag {
    Exhausted,
    Trap(Trap),
}

impl From<Exhausted> for Snag {
    fn from(Exhausted: Exhausted) -> Self {
        Snag::Exhausted
    }
}

/// The nodes that a question starts from, with their chances.
type Opening = Vec<(u32, Amount)>;

/// A chain in floats, and what it takes to have the same in fractions.
struct View<'a> {
    graph: Cow<'a, Graph>,
    opening: Opening,
    reader: Option<&'a Automaton>,
    effort: Effort<'a>,
    floats: Chain<f64>,
    /// The node of each state after the first, if there is no reader.
    nodes: Vec<u32>,
    /// The work that it took.
    work: u64,
    fractions: OnceCell<Option<Chain<RBig>>>,
}

/// A function of a chain and a budget, written once for [`View::best`] to run in both kinds of number.
macro_rules! both {
    (|$chain:ident, $budget:ident| $body:expr) => {
        (|$chain: &Chain<f64>, $budget: &mut Budget| $body, |$chain: &Chain<RBig>, $budget: &mut Budget| $body)
    };
}

impl<'a> View<'a> {
    fn new(
        graph: Cow<'a, Graph>,
        opening: Opening,
        reader: Option<&'a Automaton>,
        effort: Effort<'a>,
    ) -> Result<Self, Snag> {
        let (floats, nodes, fractions) = (Chain(Vec::new()), Vec::new(), OnceCell::new());
        let (view, mut budget) =
            (Self { graph, opening, reader, effort, floats, nodes, work: 0, fractions }, effort.budget(effort.floats));
        let (floats, nodes) = view.build(&mut budget)?;
        Ok(Self { floats, nodes, work: effort.floats - budget.left, ..view })
    }

    fn build<N: Number>(&self, budget: &mut Budget) -> Result<(Chain<N>, Vec<u32>), Snag> {
        const STEP_BYTES: usize = 200;
        let opening = self.opening.iter().map(|(node, chance)| Some((*node, N::of(chance)?)));
        let opening: Vec<_> = opening.collect::<Option<_>>().ok_or(Exhausted)?;
        let (chain, nodes) = Chain::new(&self.graph, &opening, budget)?.map_err(Snag::Trap)?;
        let Some(reader) = self.reader else { return Ok((chain, nodes)) };
        Ok((chain.read_by(reader, self.effort.memory / STEP_BYTES, budget)?, nodes))
    }

    /// The view that tells only the kinds of output apart.
    fn of_kinds(&self, kinds: &[u32], reader: Option<&'a Automaton>) -> Result<Self, Snag> {
        let (graph, nodes) = lump(&self.graph, kinds);
        let opening = self.opening.iter().map(|(node, chance)| (nodes[*node as usize], chance.clone())).collect();
        Self::new(Cow::Owned(graph), opening, reader, self.effort)
    }

    fn read_by(&self, reader: &'a Automaton, outputs: &[&Output]) -> Result<Self, Snag> {
        self.of_kinds(&outputs.iter().map(|output| reader.kind(output)).collect::<Vec<_>>(), Some(reader))
    }

    /// A figure in floats, and then in fractions if there is hope. Over some `steps`, those grow with each.
    fn best<T>(
        &self,
        steps: u64,
        (floats, fractions): (
            impl FnOnce(&Chain<f64>, &mut Budget) -> Result<T, Exhausted>,
            impl FnOnce(&Chain<RBig>, &mut Budget) -> Result<T, Exhausted>,
        ),
    ) -> Result<T, Exhausted> {
        let mut budget = self.effort.budget(self.effort.floats);
        let rough = floats(&self.floats, &mut budget)?;
        Ok(self.exactly(self.effort.floats - budget.left, steps, fractions).unwrap_or(rough))
    }

    fn exactly<T>(
        &self,
        float_work: u64,
        steps: u64,
        figure: impl FnOnce(&Chain<RBig>, &mut Budget) -> Result<T, Exhausted>,
    ) -> Option<T> {
        let marching = (self.floats.edges() / 8 + 1).saturating_mul(steps.saturating_mul(steps));
        let budget = || self.effort.budget(self.effort.fractions);
        if (self.work + float_work).saturating_add(marching) > self.effort.hope {
            return None;
        }
        figure(self.fractions.get_or_init(|| Some(self.build(&mut budget()).ok()?.0)).as_ref()?, &mut budget()).ok()
    }

    /// The sum of the worths of the first outputs.
    fn sum(&self, worths: &[Int], outputs: u64) -> Result<Spread, Exhausted> {
        let mut spread = sums::in_floats(&self.floats, worths, outputs, self.effort)?;
        if let Some([mean, variance]) =
            self.exactly(0, outputs, |chain, budget| sums::moments(chain, worths, outputs, budget))
        {
            (spread.mean, spread.sd) = (mean.amount(), variance.amount().root());
        }
        let sizing = (spread.chances.len() as u64).saturating_mul(outputs * self.floats.edges());
        let listed =
            |chain: &Chain<RBig>, budget: &mut Budget| sums::listed(chain, worths, outputs, self.effort.memory, budget);
        if let Some(chances) = self.exactly(sizing / 4, outputs, listed).filter(|_| !spread.chances.is_empty()) {
            (spread.chances, spread.otherwise) = (chances, Amount::exactly(0));
        }
        Ok(spread)
    }

    /// The chance that a match ever comes, and the wait for it.
    fn first_match(&self) -> Result<(Amount, Option<Amount>), Exhausted> {
        self.best(0, both!(|chain, budget| matches::first(chain, budget)))
    }
}

/// What is solved.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub question: Question<'a>,
    /// The model, unless the program shows only what the pattern and the drought ask of an output.
    pub model: Option<&'a Model>,
    pub effort: Effort<'a>,
}

impl Task<'_> {
    pub fn solve(self, explorer: &mut Explorer) -> Result<Outcome, NoGraph> {
        let Question { outputs, after, is_anywhere, .. } = self.question;
        match outputs {
            Some(outputs) if !is_anywhere => explorer.explore_within(after, outputs)?,
            _ => explorer.explore()?,
        }
        let (mut outcome, opening) = match self.findings(explorer) {
            Ok(found) => found,
            Err(Snag::Trap(trap)) => return Err(explorer.explain(trap)),
            Err(Snag::Exhausted) => return Err(NoGraph::TooLarge),
        };
        if let Outcome::Found(findings, _) = &mut outcome
            && let Some(matches) = findings.pattern.as_mut().filter(|matches| matches.ever.is_none())
        {
            (matches.ever, matches.wait) =
                self.aside(explorer, opening).map_or((None, None), |(ever, wait)| (Some(ever), wait));
        }
        Ok(outcome)
    }

    /// The first match in a whole game, for a question about a part of one. It is not worth much work.
    fn aside(self, explorer: &mut Explorer, opening: Opening) -> Option<(Amount, Option<Amount>)> {
        (explorer.limits.patience, explorer.limits.plays) = (explorer.limits.patience / 4, explorer.limits.plays / 4);
        explorer.explore().ok()?;
        let (reader, effort) = (
            self.question.pattern?,
            Effort { floats: self.effort.floats / 4, hope: self.effort.hope / 40, ..self.effort },
        );
        let (graph, nodes) =
            lump(&explorer.graph, &explorer.outputs.iter().map(|output| reader.kind(output)).collect::<Vec<_>>());
        let opening = opening.into_iter().map(|(node, chance)| (nodes[node as usize], chance)).collect();
        View::new(Cow::Owned(graph), opening, Some(reader), effort).ok()?.first_match().ok()
    }

    fn findings(self, explorer: &Explorer) -> Result<(Outcome, Opening), Snag> {
        let Question { outputs: n, after, is_anywhere, pattern, drought, is_survey, .. } = self.question;
        let outputs: Vec<_> = explorer.outputs.iter().collect();
        let view = |opening| View::new(Cow::Borrowed(&explorer.graph), opening, None, self.effort);
        let mut whole = view(vec![(0, Amount::exactly(1))])?;
        if !after.is_empty() {
            let believe = both!(|chain, budget| after::believe(chain, &outputs, after, is_anywhere, budget));
            whole = match whole.best(after.len().isqrt() as u64, believe)? {
                Ok(belief) => {
                    view(belief.into_iter().map(|(state, chance)| (whole.nodes[state - 1], chance)).collect())?
                }
                Err(position) => return Ok((Outcome::Impossible(position), Vec::new())),
            };
        }

        let mut findings = Findings::default();
        if let Some(model) = self.model {
            let table = table::Table { model, outputs: &outputs };
            let long_run;
            (findings.shares, long_run) =
                whole.best(n.unwrap_or(0), both!(|chain, budget| table.of(chain, n, budget)))?;
            let worths: Option<Vec<_>> = outputs.iter().map(|output| model.worth(output)).collect();
            if let Some((worths, n)) = worths.filter(|_| model.worth(&[Int::ZERO]).is_some()).zip(n) {
                let mut distinct = IndexSet::new();
                let kinds: Vec<_> = worths.into_iter().map(|worth| distinct.insert_full(worth).0 as u32).collect();
                findings.total = Some(match distinct.iter().all(|&worth| worth == 0) {
                    true => sums::nothing(),
                    false => whole.of_kinds(&kinds, None)?.sum(&Vec::from_iter(distinct), n)?,
                });
            }
            if let Some(shares) = findings.shares.as_ref().filter(|_| is_survey && n.is_none()) {
                let budget = || self.effort.budget(self.effort.floats / 4);
                let after_all = entropy::rate(&whole.floats, &mut budget()).ok();
                findings.entropy = Entropy::of(shares).map(|entropy| Entropy { after_all, ..entropy });
                findings.gaps =
                    gaps::all(&whole.floats, &long_run, &outputs, shares, &mut budget()).unwrap_or_default();
                findings.never = never::rules(&whole.floats, &outputs, &mut budget());
            }
        }
        if let Some((drought, n)) = drought.zip(n) {
            findings.droughts = Some(whole.read_by(drought, &outputs)?.sum(&[Int::ZERO, Int::ONE], n)?);
        }
        if let Some(pattern) = pattern {
            let view = whole.read_by(pattern, &outputs)?;
            findings.pattern = Some(match n {
                Some(n) => view.best(n, both!(|chain, budget| matches::within(chain, n, budget)))?,
                None => {
                    let ((ever, wait), count) =
                        (view.first_match()?, view.best(0, both!(|chain, budget| matches::rate(chain, budget)))?);
                    Matches { chance: ever.clone(), count, ever: Some(ever), wait }
                }
            });
        }
        self.effort.monitor.check().map_err(|_| Exhausted)?;
        Ok((Outcome::Found(Box::new(findings), Method::Chain), whole.opening))
    }
}
