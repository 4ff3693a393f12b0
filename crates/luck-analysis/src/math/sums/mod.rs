//! The sum of what a chain's first outputs are worth.
//!
//! Its distribution comes from `convolution` while that is cheap, which keeps the far tails precise. Past that, `fourier`
//! has it to a fixed precision in a time that hardly grows with the steps. `tail` has the far tails in either case.

mod convolution;
mod fourier;
mod moments;
mod tail;

use convolution::convolve;
pub(crate) use convolution::listed;
use luck_lang::Int;
pub(crate) use moments::moments;
pub(crate) use tail::Sum;

use super::budget::{Budget, Exhausted};
use super::integers::{bounded, gcd, signed, unsigned};
use super::markov::{Chain, Label, Number, Step, TransitionMatrix};
use crate::Amount;

/// The most values that are listed.
const LISTED: usize = 1 << 20;

type Chances = Vec<(Int, Amount)>;

/// The distribution of a sum.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// Its mean.
    pub mean: Amount,
    /// Its standard deviation.
    pub sd: Amount,
    /// The chance of each value, in ascending order. It is empty if they are too many.
    pub chances: Vec<(Int, Amount)>,
    /// The chance of any one value that is not listed.
    pub otherwise: Amount,
}

/// Worths as an arithmetic progression: each is `least` + `spacing` × its *rise*.
struct Progression {
    least: Int,
    spacing: Int,
    rises: Vec<u32>,
}

impl Progression {
    fn of(worths: &[Int]) -> Option<Self> {
        let least = worths.iter().copied().min().unwrap_or_default();
        let spacing = bounded(&worths.iter().fold(0u8.into(), |so_far, &worth| gcd(&so_far, &unsigned(worth - least))));
        let spacing = spacing.max(Int::ONE);
        let rises = worths.iter().map(|&worth| u32::try_from((worth - least) / spacing).ok()).collect::<Option<_>>()?;
        Some(Self { least, spacing, rises })
    }

    /// The sum of `n` worths whose rises add up to `rise`.
    fn sum(&self, rise: u64, n: u64) -> Int {
        self.least * Int::from(n) + self.spacing * Int::from(rise)
    }

    /// The other way round, rounded down, and whether nothing was lost in that.
    fn rise(&self, sum: Int, n: u64) -> (Int, bool) {
        let above = sum - self.sum(0, n);
        (above.div_euclid(self.spacing), above.rem_euclid(self.spacing) == 0)
    }
}

/// The sum of outputs that are worth nothing.
pub(crate) fn nothing() -> Spread {
    let [zero, one] = [0, 1].map(Amount::exactly);
    Spread { mean: zero.clone(), sd: zero.clone(), chances: vec![(Int::ZERO, one)], otherwise: zero }
}

/// The chain as a stochastic matrix, and each worth. A game that ends goes on with outputs worth 0.
fn endless<N: Number>(
    chain: &Chain<N>,
    worths: &[Int],
    budget: &mut Budget,
) -> Result<(TransitionMatrix<N::Mass>, Vec<Int>), Exhausted> {
    let mut chain = chain.clone();
    let mut worths = worths.to_vec();
    let over = Step { weight: N::one(), label: Label::Output(worths.len() as u32), to: chain.0.len() as u32 };
    let mut can_end = false;
    for step in chain.0.iter_mut().flatten().filter(|step| step.label == Label::End) {
        step.label = over.label;
        step.to = over.to;
        can_end = true;
    }
    if can_end {
        chain.0.push(vec![over]);
        worths.push(Int::ZERO);
    }
    Ok((chain.matrix(|_| true, budget)?, worths))
}

fn kind<W>(step: &Step<W>) -> usize {
    let Label::Output(kind) = step.label else { unreachable!("each step of a transition matrix shows an output") };
    kind as usize
}

/// The distribution in floats, with its moments. Each of those has the whole `allowance`.
pub(crate) fn in_floats(chain: &Chain<f64>, worths: &[Int], n: u64, allowance: &Budget) -> Result<Spread, Exhausted> {
    let fresh = || allowance.with_work(allowance.work);
    let mut budget = fresh();
    let (matrix, all_worths) = endless(chain, worths, &mut budget)?;
    let (chances, otherwise) = match on_progression(&matrix, &all_worths, n, allowance.work, &mut budget) {
        Some(found) => found,
        None => (listed(chain, worths, n, &mut budget).unwrap_or_default(), Amount::exactly(0)),
    };
    let [visits, _] = chain.visits(n, |_| true, &mut fresh())?;
    let gain =
        |step: &Step<f64>| if step.label == Label::End { 0.0 } else { step.weight * worths[kind(step)].as_f64() };
    let gains =
        visits.iter().zip(&chain.0).map(|(visits, row)| visits.unwrap_or(0.0) * row.iter().map(gain).sum::<f64>());
    let mean: f64 = gains.sum();
    let variance = match &chances[..] {
        [] => moments::variance(&matrix, &all_worths, n, mean, &mut fresh())?,
        [(only, _)] if otherwise.exact.is_some() => {
            let mean = Amount::exactly(signed(*only));
            return Ok(Spread { mean, chances: vec![(*only, Amount::exactly(1))], ..nothing() });
        }
        _ => variance_of(&chances),
    };
    Ok(Spread { mean: Amount::float(mean), sd: Amount::float(variance).root(), chances, otherwise })
}

/// The chances of the sums, and that of any other one, if the worths lie on a short progression.
fn on_progression(
    matrix: &TransitionMatrix<f64>,
    worths: &[Int],
    n: u64,
    allowed_work: u64,
    budget: &mut Budget,
) -> Option<(Chances, Amount)> {
    let progression = Progression::of(worths)?;
    let rises = &progression.rises;
    let to_sum = |(rise, chance)| (progression.sum(rise, n), chance);
    if let Ok(chances) = budget.lend(allowed_work / 2, |budget| convolve(matrix, rises, n, budget)) {
        return Some((chances.into_iter().map(to_sum).collect(), Amount::exactly(0)));
    }
    let window = fourier::Window::new(matrix, rises, n, 0.0, &mut budget.with_work(allowed_work * 64)).ok()?;
    let telling = window.chances().filter(|&(_, chance)| chance > window.error);
    let chances = telling.map(|(rise, chance)| to_sum((rise, Amount::float(chance)))).collect();
    Some((chances, Amount { value: 0.0, ..Amount::below(2.0 * window.error) }))
}

/// It is taken about a central value, so that nothing cancels.
fn variance_of(chances: &Chances) -> f64 {
    let centre = chances[chances.len() / 2].0;
    let moment = |about: f64, power| {
        chances.iter().map(|(sum, chance)| ((*sum - centre).as_f64() - about).powi(power) * chance.value).sum::<f64>()
    };
    moment(moment(0.0, 1) / moment(0.0, 0), 2)
}
