//! Which of several games dealt some evidence: model selection by maximum likelihood.
//!
//! 1. Each game gets the likelihood of the evidence, with each output misrecorded at some rate.
//! 2. The seeds of the leaders are searched, since a real generator may explain a recording far better than dice do.
//! 3. The best game is audited, as a test of goodness of fit: the likeliest of some wrong games is still wrong.

use std::f64::consts::LOG10_E;

use luck_engine::parallel_map;
use luck_lang::Diagnostic;

use crate::audit::{self, Dealt, Evidence, Likelihood, Selection, Subject};
use crate::tuning::identify::{
    CONTENDER_LOG10_RATIO, CONTENDER_SEARCH, DECISIVE_SEARCH, MAX_CONTENDERS, MAX_WEIGHED_OUTPUTS,
};
use crate::{Amount, Resources};

/// The log10 likelihood ratio within which two games count as tied: 20 to 1.
const TIE_LOG10_RATIO: f64 = 1.3;
/// Roughly the ways in which one output can be misrecorded. A particular slip has the slip rate over this as its chance.
const WAYS_TO_SLIP: f64 = 10.0;
/// The p-value at or below which the best game does not fit either.
const MISFIT_P_VALUE: f64 = 1e-6;
/// The chance of an accidental match below which a seed that deals a recording counts as its source.
pub const TELLING_ACCIDENT: f64 = 1e-3;

/// A game that may have dealt the evidence.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// The game.
    pub subject: Subject<'a>,
    /// The evidence, in the values of that game's output.
    pub evidence: Evidence<'a>,
}

/// What to rank.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// At least one. Their evidence has the same number of outputs, or their likelihoods could not be compared.
    pub candidates: &'a [Candidate<'a>],
    /// The chance that an output is misrecorded.
    pub slip_rate: f64,
    /// Where samples come from.
    pub sample_seed: u64,
}

/// How well one candidate explains the evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// Its index among the candidates.
    pub candidate: usize,
    /// The chance of the evidence. It is unknown if the work was stopped first.
    pub likelihood: Likelihood,
    /// What the seeds of its real generator make of a recording, if they were searched.
    pub dealt: Option<Dealt>,
    is_generator_weak: bool,
}

impl Score {
    /// The likelihood's logarithm to base 10. It is minus infinity if that is zero or not known.
    pub fn log10_likelihood(&self) -> f64 {
        self.likelihood.log().map_or(f64::NEG_INFINITY, |log| log * LOG10_E)
    }

    /// Whether a seed deals the recording, and hardly by accident.
    pub fn is_settled_by_seed(&self) -> bool {
        self.dealt.as_ref().and_then(Dealt::matching).is_some_and(|matching| matching.accident < TELLING_ACCIDENT)
    }
}

/// Whether the best game explains the evidence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// `None` if that could not be told.
    pub fits: Option<bool>,
    /// The p-value of its audit, if that is what told it.
    pub p: Option<Amount>,
}

/// The answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// One for each candidate, the likeliest first. Equals stay in the order of the candidates.
    pub scores: Vec<Score>,
    /// How many of the first cannot be told from the best, which is among them. It is 0 if no likelihood is above zero.
    pub tied: usize,
    /// Whether the first explains the evidence.
    pub fit: Fit,
    /// How many outputs were weighed, from the first on.
    pub weighed_outputs: u64,
}

/// An error in one of the games.
#[derive(Clone, Debug, PartialEq)]
pub struct CandidateError {
    /// Its index among the candidates.
    pub candidate: usize,
    /// The error.
    pub error: Diagnostic,
}

/// Ranks games by the likelihood of the evidence. If the work is stopped, any game that was not reached may be the best.
pub fn identify(question: Question, resources: &Resources) -> Result<Ranking, CandidateError> {
    let candidates = Vec::from_iter(question.candidates.iter().map(Candidate::truncated));
    let question = Question { candidates: &candidates, ..question };

    let mut scores = weigh_all(question, resources)?;
    sort_by_likelihood(&mut scores);
    search_seeds(question, &mut scores, resources);
    sort_by_likelihood(&mut scores);

    let best = &scores[0];
    let fit =
        test_fit(question, best, resources).map_err(|error| CandidateError { candidate: best.candidate, error })?;
    let is_tied = |score: &&Score| score.log10_likelihood() - best.log10_likelihood() > -TIE_LOG10_RATIO;
    let tied = scores.iter().filter(is_tied).count();
    let weighed_outputs = candidates[best.candidate].evidence.outputs().unwrap_or(0);
    Ok(Ranking { scores, tied, fit, weighed_outputs })
}

impl Candidate<'_> {
    /// With no more of a recording than is weighed.
    fn truncated(&self) -> Self {
        match self.evidence {
            Evidence::Order(sights) if sights.len() > MAX_WEIGHED_OUTPUTS => {
                Self { evidence: Evidence::Order(&sights[..MAX_WEIGHED_OUTPUTS]), ..*self }
            }
            _ => *self,
        }
    }
}

fn sort_by_likelihood(scores: &mut [Score]) {
    scores.sort_by(|a, b| b.log10_likelihood().total_cmp(&a.log10_likelihood()));
}

/// The same resources, with the game named in the log.
fn for_game(resources: &Resources, subject: Subject) -> Resources {
    resources.within(&subject.model.document().source().name)
}

/// Each game gets one thread, and its share of the memory.
fn weigh_all(question: Question, resources: &Resources) -> Result<Vec<Score>, CandidateError> {
    let Question { candidates, slip_rate, sample_seed } = question;
    let memory = resources.memory / resources.threads.min(candidates.len());
    let share = Resources { threads: 1, memory, ..resources.clone() };
    let weigh = |&Candidate { subject, evidence }: &Candidate| {
        let weighed = audit::weigh(subject, evidence, slip_rate, sample_seed, &for_game(&share, subject))?;
        // One that was cut short may lack the view that suits the game best.
        Ok(resources.monitor.check().is_ok().then_some(weighed))
    };
    let mut scores = Vec::new();
    for (candidate, weighed) in parallel_map(candidates, resources.threads, weigh).into_iter().enumerate() {
        let weighed = weighed.map_err(|error| CandidateError { candidate, error })?;
        scores.push(Score {
            candidate,
            likelihood: weighed.map_or(Likelihood::Unknown, |weighed| weighed.likelihood),
            dealt: None,
            is_generator_weak: weighed.is_some_and(|weighed| weighed.is_generator_weak),
        });
    }
    Ok(scores)
}

/// Looks for seeds that deal the recording, in the games where that may change the ranking. `scores` are sorted.
///
/// The real generator is one more way for a game to have dealt it, so the game keeps the larger likelihood:
/// L = max(L, (matching seeds / all seeds) * (slip_rate / WAYS_TO_SLIP)^slips).
fn search_seeds(question: Question, scores: &mut [Score], resources: &Resources) {
    let contending = scores[0].log10_likelihood() - CONTENDER_LOG10_RATIO;
    for (rank, score) in scores.iter_mut().enumerate() {
        let Candidate { subject, evidence: Evidence::Order(sights) } = question.candidates[score.candidate] else {
            continue;
        };
        let reach = if score.likelihood == Likelihood::Unknown || score.is_generator_weak {
            DECISIVE_SEARCH
        } else if rank < MAX_CONTENDERS && score.log10_likelihood() > contending {
            CONTENDER_SEARCH
        } else {
            continue;
        };
        // A game whose seeds cannot be searched keeps the likelihood that it has.
        let Ok(Some(dealt)) = audit::dealt(subject, sights, reach, &for_game(resources, subject)) else { continue };
        if let Some(matching) = dealt.matching() {
            let log = matching.log_share + f64::from(matching.repair.errors) * (question.slip_rate / WAYS_TO_SLIP).ln();
            if score.likelihood.log().is_none_or(|before| log > before) {
                score.likelihood = Likelihood::Exact(log);
            }
        }
        score.dealt = Some(dealt);
    }
}

fn test_fit(question: Question, best: &Score, resources: &Resources) -> Result<Fit, Diagnostic> {
    if best.is_settled_by_seed() {
        return Ok(Fit { fits: Some(true), p: None });
    }
    if best.likelihood == Likelihood::Unknown {
        return Ok(Fit::default());
    }
    let Candidate { subject, evidence } = question.candidates[best.candidate];
    let audited = audit::Question {
        subject,
        rivals: &[],
        evidence,
        selection: Selection::default(),
        cheat: None,
        sample_seed: question.sample_seed,
    };
    let findings = audit::audit(audited, &for_game(resources, subject))?;
    if findings.is_impossible() && findings.repaired.is_none() {
        // It still fits if it takes no more than two slips above three times those that are expected.
        let allowed_slips = 2.0 + 3.0 * question.slip_rate * evidence.outputs().unwrap_or(0) as f64;
        let fits = findings.repair.is_some_and(|repair| f64::from(repair.errors) <= allowed_slips);
        return Ok(Fit { fits: Some(fits), p: None });
    }
    let p = findings.p();
    // A p-value whose interval starts at 0 is only an upper bound: no sampled game was as extreme.
    let fits = p.as_ref().map(|p| p.value > MISFIT_P_VALUE && p.interval.is_none_or(|[low, _]| low != 0.0));
    Ok(Fit { fits, p })
}
