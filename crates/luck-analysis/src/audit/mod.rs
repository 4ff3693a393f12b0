//! Whether a game could have dealt what somebody saw, and how unusual that would be.
//!
//! A `law` is the game as a source of outputs. The likelihood of a recording comes from its chain (`forward`), from its
//! `seeds` or from `particles`, and that of counts from `tally`. An impossible recording gets a `repair`. A `judge` holds a
//! `battery` of statistics against their distributions, which are `exact` or `sampled`, and makes one chance of them.

mod battery;
mod exact;
mod forward;
mod judge;
mod law;
mod particles;
mod power;
mod repair;
mod sampled;
mod seeds;
mod simulate;
mod tally;
mod tape;
mod weigh;

pub use battery::Statistic;
use battery::{Battery, Observed, has_worth};
use judge::Judge;
pub use judge::{Family, Selection, Standing, overall};
use law::Law;
pub use law::Start;
use luck_lang::{Diagnostic, Dice, Int, Interval, Model, Play, Sight};
pub use power::{ENOUGH, Power};
pub use repair::Repair;
pub use seeds::{Dealer, Dealt, dealt};
use tape::Tape;
pub use weigh::{Likelihood, weigh};

use crate::chain::Exhausted;
use crate::space::live_masks;
use crate::{Amount, Output, Resources};

/// The chance below which a game counts as unusual.
pub const LEVEL: f64 = 0.05;
/// For a game that its seeds alone decide: the bits of them that are swept, and the slips that are tried.
const SWEPT: (f64, u32) = (34.0, 3);
/// The work of a repair that is worth a proof.
const REPAIRING: u64 = 40_000_000;

/// A game that may have dealt the evidence.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The game.
    pub model: &'a Model,
    /// How it is played. Seeds that it leaves open may have any value.
    pub play: &'a Play,
    /// Whether its generators run, or ideal dice stand in for them.
    pub dice: Dice,
    /// Where the evidence starts.
    pub start: Start,
}

/// What is known of some outputs, of which there is at least one.
#[derive(Clone, Copy, Debug)]
pub enum Evidence<'a> {
    /// Each, in order.
    Order(&'a [Sight]),
    /// How often some came, of so many. The rest were others.
    Counts(&'a [(Output, u64)], u64),
    /// The total worth of so many.
    Total(Int, u64),
    /// Nothing yet, but it would be each in order, and perhaps so many.
    Planned(Option<u64>),
}

impl Evidence<'_> {
    /// The number of outputs.
    pub fn outputs(&self) -> Option<u64> {
        match *self {
            Evidence::Order(sights) => Some(sights.len() as u64),
            Evidence::Counts(_, outputs) | Evidence::Total(_, outputs) => Some(outputs),
            Evidence::Planned(outputs) => outputs,
        }
    }
}

/// What to audit.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// The fair game.
    pub subject: Subject<'a>,
    /// Its variants.
    pub rivals: &'a [Subject<'a>],
    /// What was seen.
    pub evidence: Evidence<'a>,
    /// How it came to be looked at.
    pub selection: Selection,
    /// The variant whose chance of being caught is wanted.
    pub cheat: Option<usize>,
    /// Where samples come from.
    pub sample_seed: u64,
}

/// A statistic, held against a fair game.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// The statistic.
    pub statistic: Statistic,
    /// Its value, or the range of those that what was seen allows.
    pub observed: Interval,
    /// Its mean and its standard deviation.
    pub moments: Option<[Amount; 2]>,
    /// The chance of no more.
    pub at_most: Amount,
    /// The chance of no less.
    pub at_least: Amount,
    /// The chance of that very value.
    pub likelihood: Likelihood,
}

impl Test {
    /// The tail that the value is in.
    pub fn smaller_tail(&self) -> &Amount {
        if self.at_least.value < self.at_most.value { &self.at_least } else { &self.at_most }
    }
}

/// The answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// The sets of outputs that the statistics are about, each with how many surely were of it as written.
    pub classes: Vec<(Sight, u64)>,
    /// The chance of the evidence in the game, and then in each variant.
    pub likelihoods: Vec<Likelihood>,
    /// For an impossible recording, the slips that would explain it.
    pub repair: Option<Repair>,
    /// If those are slight, the likelihoods with them allowed for. The tests then allow for them too.
    pub mended: Option<Vec<Likelihood>>,
    /// What the game could have dealt at the first output that is impossible.
    pub instead: Option<Vec<Output>>,
    /// Whether a recording that cannot open a game can come later in one.
    pub fits_later: bool,
    /// The tests.
    pub tests: Vec<Test>,
    /// The families. There are none if the work was stopped or is too much, or if no game lasts so long.
    pub standings: Vec<Standing>,
    /// The chance of each total.
    pub totals: Vec<(f64, f64)>,
    /// The fair games that were played, if the tests are sampled.
    pub games: usize,
    /// Whether every game is over before it has dealt as many outputs as there are.
    pub is_too_long: bool,
    /// Whether the seeds alone decide the game.
    pub is_certain: bool,
    /// For each seed, whether it can affect the game.
    pub seed_matters: Vec<bool>,
    /// How well the cheat can be caught.
    pub power: Option<Power>,
}

/// Why some work has no result.
enum Setback {
    /// It would take too long, or was stopped.
    Exhausted,
    Error(Diagnostic),
}

impl From<Exhausted> for Setback {
    fn from(Exhausted: Exhausted) -> Self {
        Setback::Exhausted
    }
}

/// Only an error of the model's is an error.
fn attempt<T>(result: Result<T, Setback>) -> Result<Option<T>, Diagnostic> {
    match result {
        Err(Setback::Error(error)) => Err(error),
        other => Ok(other.ok()),
    }
}

/// How many values an output has.
fn values(model: &Model) -> f64 {
    model.output.ranges().map(|range| range.count().as_f64()).product::<f64>().min(1e100)
}

/// For each cell of an output, what it can be in any of some games, as the fewest ranges in ascending order.
fn reach<'l>(laws: impl Iterator<Item = &'l Law<'l>>) -> Vec<Vec<Interval>> {
    let join =
        |all: Vec<Vec<_>>, own: Vec<Vec<_>>| all.into_iter().zip(own).map(|(all, own)| [all, own].concat()).collect();
    laws.map(Law::reach).reduce(join).unwrap_or_default().into_iter().map(Interval::union).collect()
}

/// A game, its variants, and the tests that suit the evidence.
struct Court<'a> {
    question: Question<'a>,
    law: Law<'a>,
    rivals: Vec<Law<'a>>,
    battery: Battery,
    /// Whether a game can deal as many outputs as there are.
    lasts: bool,
}

/// Audits the evidence.
pub fn audit(question: Question, resources: &Resources) -> Result<Findings, Diagnostic> {
    let court = Court::new(question, resources)?;
    let seed_matters = live_masks(&court.law.game).iter().map(|masks| masks.iter().any(|&mask| mask != 0)).collect();
    let mut findings =
        Findings { is_too_long: !court.lasts, is_certain: court.law.is_certain, seed_matters, ..Findings::default() };
    attempt(court.hear(&mut findings))?;
    if let Some(cheat) = question.cheat {
        findings.power = attempt(court.power(&court.rivals[cheat], question.evidence.outputs()))?;
    }
    Ok(findings)
}

impl<'a> Court<'a> {
    fn new(question: Question<'a>, resources: &'a Resources) -> Result<Self, Diagnostic> {
        let (model, n) = (question.subject.model, question.evidence.outputs().unwrap_or(1));
        // A repair may put outputs in, and a trial may be of any length.
        let horizon = (n + n / 16 + 16).max(if question.cheat.is_some() { Self::TRIED } else { 0 });
        let subjects: Vec<_> = [&question.subject].into_iter().chain(question.rivals).collect();
        let laws =
            luck_engine::side_by_side(&subjects, resources.threads, |&&subject| Law::new(subject, horizon, resources));
        let mut rivals = laws.into_iter().collect::<Result<Vec<_>, _>>()?;
        let law = rivals.remove(0);
        let lasting = law.solved.as_ref().and_then(|solved| solved.lasting(n, &mut law.budget(u64::MAX)).ok());
        let (lasts, can_end) = lasting.map_or((true, false), |(chance, can_end)| (chance.is_some(), can_end));
        let battery = match question.evidence {
            Evidence::Order(_) | Evidence::Planned(_) => {
                Battery::of_recording(model, &reach([&law].into_iter().chain(&rivals)), can_end)
            }
            Evidence::Counts(counts, outputs) => Battery::of_counts(model, counts, outputs).0,
            Evidence::Total(..) if has_worth(model) => Battery::new(Vec::new(), [false, false, true]),
            Evidence::Total(..) => {
                let error = Diagnostic::new("the outputs of this game have no worth to add up");
                return Err(error.help("give a recording, or counts as in `--counts A=3,B=9`"));
            }
        };
        Ok(Self { question, law, rivals, battery, lasts })
    }

    fn laws(&self) -> impl Iterator<Item = &Law<'a>> {
        [&self.law].into_iter().chain(&self.rivals)
    }

    /// Fills the findings in, for as long as the work goes on.
    fn hear(&self, findings: &mut Findings) -> Result<(), Setback> {
        let (observed, n, is_weighed) = match self.question.evidence {
            Evidence::Planned(_) => return Ok(()),
            Evidence::Order(sights) => {
                let tape = self.read(sights, findings)?;
                (self.observe(&tape), tape.letters.len() as u64, true)
            }
            Evidence::Counts(counts, n) => {
                let observed = Battery::of_counts(self.law.model, counts, n).1;
                findings.classes = self.classes(&observed);
                (observed, n, !self.independent_shares().is_empty())
            }
            Evidence::Total(total, n) => (vec![Interval::point(total)], n, false),
        };
        if findings.likelihoods.is_empty() {
            let weigh = |law: &Law| law.weigh_sums(&self.battery, &observed, n, self.question.sample_seed);
            findings.likelihoods = self.laws().map(weigh).collect::<Result<_, _>>()?;
        }
        let likelihoods = findings.mended.as_ref().unwrap_or(&findings.likelihoods);
        let ratios = if is_weighed { likelihoods[0].exact_ratios(&likelihoods[1..]) } else { Vec::new() };
        if self.lasts || findings.mended.is_some() {
            let examine = |judge: &mut Judge| {
                Ok((judge.examine(&observed, &ratios, |_| true)?, judge.totals()?, judge.games().len()))
            };
            ((findings.tests, findings.standings), findings.totals, findings.games) =
                Judge::with((&self.law, &self.battery), (n, self.question.sample_seed, true), examine)?;
        }
        let is_ruled_out = |test: &Test| test.likelihood.is_impossible() || test.smaller_tail().is_zero();
        if !findings.likelihoods[0].is_impossible() && (!self.lasts || findings.tests.iter().any(is_ruled_out)) {
            findings.likelihoods[0] = Likelihood::Impossible(None);
        }
        Ok(())
    }

    /// Weighs a recording, repairs it if need be, and gives the one that the tests are to take.
    fn read(&self, sights: &[Sight], findings: &mut Findings) -> Result<Tape, Setback> {
        let (tape, sample_seed) = (Tape::from_iter(sights), self.question.sample_seed);
        findings.classes = self.classes(&self.observe(&tape));
        let subjects = || [&self.question.subject].into_iter().chain(self.question.rivals).zip(self.laws());
        for (number, (&subject, law)) in subjects().enumerate() {
            let is_searched = law.is_certain && law.solved.is_none();
            let dealt = is_searched.then(|| dealt(subject, sights, SWEPT, law.resources)).transpose()?.flatten();
            findings
                .likelihoods
                .push(dealt.as_ref().map_or_else(|| law.weigh_order(&tape, sample_seed), |own| Ok(own.likelihood()))?);
            if let (0, Some(Dealt::Never(_, Some(dealer)))) = (number, dealt) {
                findings.repair = Some(dealer.repair).filter(|_| dealer.accident < LEVEL);
            }
        }
        if let (Likelihood::Impossible(Some(position)), Some(solved)) = (findings.likelihoods[0], &self.law.solved) {
            findings.instead = Some(forward::next_outputs(solved, &tape, position));
            if self.law.start == Start::First {
                let late =
                    Law::new(Subject { start: Start::Anywhere, ..self.question.subject }, 0, self.law.resources)?;
                let weighed = late.solved.as_ref().map(|_| late.weigh_order(&tape, sample_seed)).transpose()?;
                findings.fits_later = weighed.and_then(Likelihood::is_possible) == Some(true);
            }
            findings.repair = repair::repair(solved, &tape, &mut self.law.budget(REPAIRING)).ok();
        }
        let Some(repair) = findings.repair.as_ref().filter(|repair| repair.is_slight(sights.len())) else {
            return Ok(tape);
        };
        let mended = repair.mend(&tape, &self.law.model.output);
        findings.mended = Some(self.laws().map(|law| law.weigh_order(&mended, sample_seed)).collect::<Result<_, _>>()?);
        Ok(mended)
    }

    fn observe(&self, tape: &Tape) -> Observed {
        let letters: Vec<_> = tape.sights.iter().map(|sight| self.battery.letter(self.law.model, sight)).collect();
        self.battery.observe(tape.letters.iter().map(|&letter| &letters[letter as usize]))
    }

    fn classes(&self, observed: &Observed) -> Vec<(Sight, u64)> {
        self.battery.classes.iter().cloned().zip(observed.iter().map(|count| count.lo.as_u64())).collect()
    }

    /// For counts, if the outputs are independent in the game and in every variant: the shares in each.
    fn independent_shares(&self) -> Vec<Vec<f64>> {
        let shares = |law: &Law| tally::independent(&law.classed(&self.battery)?, self.battery.classes.len() + 1);
        let is_counted = matches!(self.question.evidence, Evidence::Counts(..));
        self.laws().filter(|_| is_counted).map(shares).collect::<Option<_>>().unwrap_or_default()
    }
}
