//! The order of an audit: whether the evidence is possible, and then its p-value under each null hypothesis.

use luck_lang::{Diagnostic, Dice, Play};

use super::exact::Precision;
use super::hypotheses::{Hypotheses, Statistics};
use super::multiple_test::MultipleTest;
use super::null_model::NullModel;
use super::nulls::{Null, Nulls, is_miscalibrated};
use super::sampled::{Sampling, Size};
use super::seeds::{Dealt, dealt};
use super::strays::StrayModel;
use super::{
    Evidence, Family, FamilyPValue, Findings, Likelihood, Question, SIGNIFICANCE_LEVEL, Start, Subject, Test, Tested,
    length,
};
use crate::game::generators::{self, Generators, View};
use crate::game::space::live_masks;
use crate::game::strategy::{Abort, unless_given_up};
use crate::tuning::audit::{
    CURSORY_SEARCH, DECISIVE_SEARCH, MAX_CURSORY_OUTPUTS, MAX_OPENING, SearchLimits, THOROUGH_SEARCH,
};
use crate::{Resources, Strategy};

/// The real generator is taken to have rare seeds, which deal what dice hardly ever do, if the evidence's p-value on it
/// is more than this many times that on dice.
const RARE_SEED_RATIO: f64 = 10.0;
/// In that comparison, a p-value on dice counts as at least this, which is below what a sample of games resolves.
const RARE_SEED_MIN_P: f64 = 1e-5;

/// Audits the evidence.
pub fn audit(question: Question, resources: &Resources) -> Result<Findings, Diagnostic> {
    let Subject { model, play, view, .. } = question.subject;
    let generators = generators::assess(model, play, &resources.monitor)?;
    let dice = view.first_dice(&generators);
    let findings = audit_with(question, dice, &generators, resources)?;
    // A float generator may return what a die never does, such as 1.0.
    let is_refuted = findings.is_impossible() && matches!(findings.dealt, Some(Dealt::By(_)));
    if is_refuted && view == View::Default {
        return audit_with(question, Dice::Genuine, &generators, resources);
    }
    Ok(findings)
}

fn audit_with(
    question: Question,
    dice: Dice,
    generators: &Generators,
    resources: &Resources,
) -> Result<Findings, Diagnostic> {
    let hypotheses = Hypotheses::new(question, dice, resources)?;
    let nulls = Nulls::new(question.subject, dice, generators, resources)?;
    let seed_matters =
        live_masks(&hypotheses.null_model.game).iter().map(|masks| masks.iter().any(|&mask| mask != 0)).collect();
    let counts_seeds = question.subject.view != View::Ideal;
    let is_on_dice = dice == Dice::Ideal && *generators != Generators::Absent;
    let tested = Tested { null: if is_on_dice { Null::Dice } else { Null::Modelled }, ..Tested::default() };
    let mut findings =
        Findings { tested, generators: generators.clone(), counts_seeds, seed_matters, ..Findings::default() };
    let auditor = Auditor { hypotheses: &hypotheses, nulls: &nulls, resources };
    unless_given_up(auditor.run(&mut findings))?;
    if !findings.tested.families.is_empty() {
        let method = if findings.tested.games == 0 { Strategy::ExactTails } else { Strategy::MonteCarlo };
        resources.log.within("p-value").used(method);
    }
    if let Some(cheat) = question.cheat {
        findings.power = unless_given_up(hypotheses.power(cheat, &nulls))?;
    }
    Ok(findings)
}

/// Takes the evidence through the null hypotheses, from the cheapest to test.
struct Auditor<'h, 'a> {
    hypotheses: &'h Hypotheses<'a>,
    nulls: &'h Nulls<'a>,
    resources: &'a Resources,
}

impl Auditor<'_, '_> {
    /// Fills the findings in, for as long as the work goes on.
    fn run(&self, findings: &mut Findings) -> Result<(), Abort> {
        let blank = findings.clone();
        let reach = if self.nulls.stray_models.is_empty() { DECISIVE_SEARCH } else { CURSORY_SEARCH };
        let Some(statistics) = self.hypotheses.likelihoods_and_statistics(reach, findings)? else { return Ok(()) };
        if !self.hypotheses.null_model.is_deterministic || self.hypotheses.null_model.solved.is_some() {
            self.search_seeds(CURSORY_SEARCH, findings);
        }
        // Dice can roll all that a generator returns after any stray draws. With no dice, those have to be tried.
        let has_dice = self.nulls.real.is_some();
        if let Some(stray_model) = self.nulls.stray_models.first()
            && !has_dice
            && !findings.is_known_possible()
        {
            *findings = Findings { dealt: findings.dealt.take(), needs_strays: findings.is_impossible(), ..blank };
            return self.run_with_strays(stray_model, reach, findings);
        }
        let tester = EvidenceTester { hypotheses: self.hypotheses, statistics: &statistics, has_strays: false };
        self.test(&tester, &self.hypotheses.null_model, findings)
    }

    /// For evidence that the game is not known to deal as modelled: weighs it again, in games that make any number of
    /// stray draws.
    fn run_with_strays(&self, strays: &StrayModel, reach: SearchLimits, findings: &mut Findings) -> Result<(), Abort> {
        let question = self.hypotheses.question;
        let modelled = || [&question.subject].into_iter().chain(question.rivals);
        let plays: Vec<Play> = modelled().map(|subject| strays.with_any_strays(subject.play)).collect();
        let subjects: Vec<_> = modelled().zip(&plays).map(|(&subject, play)| Subject { play, ..subject }).collect();
        let question = Question { subject: subjects[0], rivals: &subjects[1..], cheat: None, ..question };
        let hypotheses = Hypotheses::new(question, self.hypotheses.dice, self.resources)?;
        let Some(statistics) = hypotheses.likelihoods_and_statistics(reach, findings)? else { return Ok(()) };
        // The ratios are those of a game with very many stray draws, which no test is made for.
        let statistics = Statistics { ratios: Vec::new(), ..statistics };
        let tester = EvidenceTester { hypotheses: &hypotheses, statistics: &statistics, has_strays: true };
        // The chain of the first null model has only the outputs that come without stray draws.
        self.test(&tester, &self.hypotheses.null_model.without_chain(), findings)
    }

    /// Looks for a seed that deals the recording, unless that is settled.
    fn search_seeds(&self, reach: SearchLimits, findings: &mut Findings) {
        let Question { subject, evidence, .. } = self.hypotheses.question;
        let is_wanted = findings.dealt.is_none() && findings.generators != Generators::Absent;
        if is_wanted && let Evidence::Order(sights) = evidence {
            // An error that only the real generator meets is for the tests of that to report.
            findings.dealt = dealt(subject, sights, reach, self.resources).ok().flatten();
        }
    }

    /// Tests the evidence under the `first` null hypothesis, and then under the others.
    fn test(&self, tester: &EvidenceTester, first: &NullModel, findings: &mut Findings) -> Result<(), Abort> {
        // Every game ends too soon, and no slip accounts for the outputs that are left over.
        if !tester.hypotheses.can_last && findings.repaired.is_none() {
            findings.rule_out();
            return Ok(());
        }
        let length = self.test_length(tester, first)?;
        let is_too_long = length.as_ref().is_some_and(FamilyPValue::is_significant);
        let null = findings.tested.null;
        let tested = match tester.test(first, null, &tester.statistics.ratios) {
            Err(Abort::Declined(_)) if is_too_long => Tested { null, ..Tested::default() },
            tested => tested?,
        };
        if !tester.has_strays && tested.tests.iter().any(Test::proves_impossible) {
            findings.rule_out();
        }
        if findings.is_impossible() && findings.repaired.is_none() {
            findings.tested = tested;
            return Ok(());
        }
        findings.tested = if is_too_long {
            // Too few games last for the other tests to be held to the other null hypotheses.
            Tested { families: Vec::new(), ..tested }
        } else {
            self.allow_for_other_nulls(tester, first, tested, &mut findings.is_generator_weak)?
        };
        if let Some(length) = length {
            findings.tested.add_family(length);
        }
        self.search_seeds_that_may_clear(findings);
        Ok(())
    }

    /// The p-value of a recording's length, if the game can end.
    fn test_length(&self, tester: &EvidenceTester, first: &NullModel) -> Result<Option<FamilyPValue>, Abort> {
        match self.hypotheses.question.evidence {
            Evidence::Order(_) => length::test(first, self.nulls, &tester.hypotheses.battery, tester.sampling()),
            _ => Ok(None),
        }
    }

    /// Searches further if no game is known to deal the recording, or if a seed that does could raise a significant
    /// p-value.
    fn search_seeds_that_may_clear(&self, findings: &mut Findings) {
        if !findings.is_known_possible() && !findings.is_decided_by_seeds {
            self.search_seeds(THOROUGH_SEARCH, findings);
        } else if findings.tested.is_significant() && findings.counts_seeds {
            self.search_seeds(SearchLimits { slips: 0, ..THOROUGH_SEARCH }, findings);
        }
    }

    /// The tests under the null hypothesis with the greatest p-value. Others are tried only while that is significant.
    fn allow_for_other_nulls(
        &self,
        tester: &EvidenceTester,
        first: &NullModel,
        mut best: Tested,
        is_weak: &mut bool,
    ) -> Result<Tested, Abort> {
        if let Some(real) = &self.nulls.real {
            (best, *is_weak) = tester.allow_for_real_generator(real, first, best)?;
        }
        if first.start != Start::First {
            best = tester.allow_for_an_opening(first, best)?;
            if *is_weak && let Some(real) = &self.nulls.real {
                best = tester.allow_for_an_opening(real, best)?;
            }
        }
        self.allow_for_strays(tester, first, best, *is_weak)
    }

    /// Tests against stray draws that are fitted to the evidence, wherever those make a difference to the tests.
    fn allow_for_strays(
        &self,
        tester: &EvidenceTester,
        first: &NullModel,
        mut best: Tested,
        is_weak: bool,
    ) -> Result<Tested, Abort> {
        let battery = &tester.hypotheses.battery;
        let sampling = tester.sampling();
        let observed = tester.midpoints();
        for stray_model in &self.nulls.stray_models {
            if !best.is_significant() {
                break;
            }
            // Stray draws that make a game fail say nothing about the games that did not.
            let differs = is_miscalibrated(&stray_model.survey(self.resources)?, first, battery, sampling, Size::Large);
            if !is_weak && matches!(differs, Ok(false)) {
                continue;
            }
            for null_model in stray_model.fit(battery, &observed, sampling, self.resources)? {
                if best.is_significant() {
                    best = best.or_better(tester.test(&null_model, Null::Strays(stray_model.kind), &[])?);
                }
            }
        }
        Ok(best)
    }
}

/// The evidence, to be tested under one null hypothesis after another.
struct EvidenceTester<'t> {
    hypotheses: &'t Hypotheses<'t>,
    statistics: &'t Statistics,
    /// Whether it was weighed with stray draws, so that being impossible without them rules nothing out.
    has_strays: bool,
}

impl EvidenceTester<'_> {
    /// Unless exact tails are quick, a small sample goes first, and more is spent only if something stands out in that.
    fn test(&self, null_model: &NullModel, null: Null, ratios: &[f64]) -> Result<Tested, Abort> {
        let observed = &self.statistics.observed;
        let battery = &self.hypotheses.battery;
        let sampling = self.sampling();
        let examine = |multiple_test: &mut MultipleTest| {
            let (tests, families) = multiple_test.examine(observed, ratios, |_| true)?;
            Ok(Tested { null, tests, families, totals: multiple_test.totals()?, games: multiple_test.games().len() })
        };
        let tested = MultipleTest::with(null_model, battery, sampling, Precision::Every(Size::Small), examine)?;
        let p = tested.p();
        let least_p = p.interval.map_or(p.value, |[low, _]| low);
        if tested.games == 0 || least_p >= SIGNIFICANCE_LEVEL {
            return Ok(tested);
        }
        MultipleTest::with(null_model, battery, sampling, Precision::Every(Size::Large), examine)
    }

    /// Tests on the `real` generator too, if `dice` do not speak for it. It also gives whether the generator is weak.
    fn allow_for_real_generator(
        &self,
        real: &NullModel,
        dice: &NullModel,
        mut best: Tested,
    ) -> Result<(Tested, bool), Abort> {
        let battery = &self.hypotheses.battery;
        let sampling = self.sampling();
        if !best.is_significant() {
            let cursory = Sampling { outputs: sampling.outputs.min(MAX_CURSORY_OUTPUTS), ..sampling };
            let is_weak = unless_given_up(is_miscalibrated(real, dice, battery, cursory, Size::Small))? == Some(true);
            if is_weak && let Some(modelled) = unless_given_up(self.test(real, Null::Modelled, &[]))? {
                best = best.or_better(modelled);
            }
            return Ok((best, is_weak));
        }
        let modelled = self.test(real, Null::Modelled, &[])?;
        let rare_seed_p = RARE_SEED_RATIO * best.p().value.max(RARE_SEED_MIN_P);
        let has_rare_seeds = modelled.p().interval.is_some_and(|[low, _]| low > rare_seed_p)
            && best.tests_only_p() < modelled.p().value / RARE_SEED_RATIO;
        let is_weak = is_miscalibrated(real, dice, battery, sampling, Size::Large)?;
        if is_weak || has_rare_seeds {
            best = best.or_better(modelled);
        }
        Ok((best, is_weak))
    }

    /// A stretch from anywhere may be from early in a game, where the odds need not be those of the long run. Ever
    /// later starts are tried, until games from there pass the tests of the long run.
    fn allow_for_an_opening(&self, null_model: &NullModel, mut best: Tested) -> Result<Tested, Abort> {
        let n = self.statistics.n;
        let sampling = self.sampling();
        let mut offset = 0;
        while best.is_significant() && offset <= MAX_OPENING {
            let early = null_model.at_offset(offset);
            if unless_given_up(is_miscalibrated(&early, null_model, &self.hypotheses.battery, sampling, Size::Small))?
                != Some(true)
            {
                break;
            }
            let tested = self.test(&early, best.null, &[])?;
            best = best.or_better(tested);
            offset += (n / 8).max(offset / 4).max(1);
        }
        Ok(best)
    }

    fn sampling(&self) -> Sampling {
        Sampling { outputs: self.statistics.n, seed: self.hypotheses.question.sample_seed }
    }

    fn midpoints(&self) -> Vec<f64> {
        self.statistics.observed.iter().map(|range| range.lo.as_f64().midpoint(range.hi.as_f64())).collect()
    }
}

impl Tested {
    fn is_significant(&self) -> bool {
        self.p().value < SIGNIFICANCE_LEVEL
    }

    /// The p-value without the variants' ratios, which only dice have.
    fn tests_only_p(&self) -> f64 {
        let families = self.families.iter().filter(|family| family.family != Family::Variants);
        families.map(FamilyPValue::adjusted).fold(1.0, f64::min)
    }

    /// Adds a family, whose share of the significance level the others give up in proportion.
    fn add_family(&mut self, added: FamilyPValue) {
        for family in &mut self.families {
            family.share *= 1.0 - added.share;
        }
        self.families.push(added);
    }

    fn or_better(self, other: Self) -> Self {
        if other.p().value >= self.p().value { other } else { self }
    }
}

impl Test {
    /// Whether the statistic has a value that no fair game gives it.
    fn proves_impossible(&self) -> bool {
        self.likelihood.is_impossible() || self.smaller_tail().is_zero()
    }
}

impl Findings {
    fn rule_out(&mut self) {
        if !self.is_impossible() {
            self.likelihoods[0] = Likelihood::Impossible(None);
        }
    }
}
