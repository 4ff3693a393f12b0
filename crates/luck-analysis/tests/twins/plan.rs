//! Plans against trying every route, each of which is played as `run` plays a series.

use std::time::Duration;

use fastrand::Rng;
use luck_analysis::plan::{Found, Question, plan};
use luck_analysis::run::{Ending, run};
use luck_analysis::{Automaton, Output, Resources};
use luck_engine::{Engine, Monitor};
use luck_lang::{Document, Model, Pattern, PlayText, Setup, Sight, Source, Values};

use crate::models::Writer;
use crate::{cases, resources};

/// The actions of every model, with what each costs.
const ACTIONS: [(&str, u32); 5] = [("wait", 1), ("take", 2), ("jump(1)", 3), ("jump(2)", 4), ("jump(3)", 5)];

/// A small game, and a question about it.
struct Case {
    text: String,
    model: Model,
    /// `total` has to reach this.
    until: Option<i128>,
    /// These outputs have to come in a row.
    wanted: Vec<Output>,
    outputs: Option<u32>,
    maximizes: bool,
    budget: u32,
}

impl Case {
    fn new(case: u64, budget: u32) -> Option<Self> {
        let mut writer = Writer::new(case);
        writer.names = vec!["x".into(), "y".into()];
        writer.assignable = 2;
        let [first, second] = [(); 2].map(|()| writer.pick(&["u3", "u8", "i8", "u33", "u64"]));
        let text = format!(
            "output u2; seed x: {first} = 5; state y: {second} = 3; state total: u8 = 0;
            tick {{ x = x * 13 + 7; }}
            event deal {{ {} let face = u2(x >> 1 ^ y); total += face; emit face; if {} {{ emit u2(x); }} }}
            action wait cost 1 {{ tick(); }}
            action take cost 1 {{ deal(); spend 1; }}
            action jump(far: 1..3) cost 2 + far {{ require {}; x = {}; y += 1; }}",
            writer.statements(1),
            writer.condition(0),
            writer.condition(0),
            writer.pick(&["far", "x + far * 3", "y ^ far"]),
        );
        let model = Document::parse(Source::new("random.luck", &text)).unwrap().check(&Setup::default()).ok()?;
        let luck: &mut Rng = &mut writer.luck;
        let wanted = (0..luck.usize(..3)).map(|_| vec![luck.u8(..4).into()]).collect();
        let until = luck.bool().then(|| luck.i128(1..7));
        let outputs = (luck.u8(..3) == 0).then(|| luck.u32(..5));
        Some(Self { text, model, until, wanted, outputs, maximizes: luck.u8(..3) == 0, budget })
    }

    fn plan(&self, gap: Option<&str>, window: u32, resources: &Resources) -> Option<Found> {
        let text = PlayText {
            gap: gap.map(|gap| Source::new("gap", gap)),
            condition: self.until.map(|least| Source::new("until", format!("total >= {least}"))),
            objective: self.maximizes.then(|| Source::new("maximize", "total - 3")),
            without: Some(Vec::new()),
            ..PlayText::default()
        };
        let pattern = Pattern::Sequence(self.wanted.iter().map(|own| Pattern::One(Sight::exactly(own))).collect());
        let automaton = (!self.wanted.is_empty()).then(|| Automaton::pattern(&pattern, &self.model.output).unwrap());
        let question = Question {
            model: &self.model,
            play: &self.model.play(&text).unwrap(),
            pattern: automaton.as_ref(),
            outputs: self.outputs,
            maximizes: self.maximizes,
            budget: Some(self.budget),
            window,
            time: Duration::from_secs(3600),
        };
        // A loop that never ends is an error of the whole plan.
        plan(&question, resources)
            .inspect_err(|error| assert!(error.message.plain().contains("never"), "{error:?}\n{}", self.text))
            .ok()
    }

    /// What a series deals and the variables after it, unless it fails or the game ends before its last step.
    fn play(&self, steps: &[&str]) -> Option<(Vec<Output>, Values)> {
        let events = Some(Source::new("events", [steps, &["wait"]].concat().join(",")));
        let play =
            self.model.play(&PlayText { events, gap: Some(Source::new("gap", "0")), ..PlayText::default() }).unwrap();
        let played = |steps| run(&self.model, &play, usize::MAX, Some(steps), 0, &Monitor::default()).ok();
        played(steps.len())
            .filter(|own| own.ending == Ending::Over && own.steps == steps.len())
            .map(|own| (own.outputs, own.state))
    }

    /// The objective, if a series meets the goal. `None` stands for one that cannot be played.
    fn judge(&self, steps: &[&str]) -> Option<Option<i64>> {
        let (outputs, state) = self.play(steps)?;
        let total = state[&2][0];
        let most = self.outputs.map_or(usize::MAX, |most| most as usize);
        let deals_well = match self.wanted.len() {
            0 => outputs.len() <= most,
            length => outputs[..outputs.len().min(most)].windows(length).any(|own| own == self.wanted),
        };
        let value = if self.maximizes { total.as_i64() - 3 } else { 0 };
        Some((deals_well && self.until.is_none_or(|least| total >= least)).then_some(value))
    }

    /// The best value, and the least cost for it, of the routes that go on from `route` by some `moves`.
    fn best<M: Clone>(
        &self,
        route: &mut Vec<M>,
        cost: u32,
        moves: &[(M, u32)],
        judge: &impl Fn(&[M]) -> Option<Option<i64>>,
    ) -> Option<(i64, i64)> {
        let mut best = judge(route)?.map(|value| (value, -i64::from(cost)));
        for (next, more) in moves.iter().filter(|(_, more)| cost + more <= self.budget) {
            route.push(next.clone());
            best = best.max(self.best(route, cost + more, moves, judge));
            route.pop();
        }
        best
    }

    /// The worst that comes of some steps if each but waiting is up to a tick off its time.
    fn judge_loosely(&self, steps: &[&str]) -> Option<Option<i64>> {
        let deeds: Vec<_> = (0..steps.len()).filter(|&step| steps[step] != "wait").collect();
        let mut worst = Some(i64::MAX);
        'timing: for timing in 0..3usize.pow(deeds.len() as u32) {
            let mut series = Vec::new();
            let mut lead = 0;
            let mut done = 0;
            for (&deed, place) in deeds.iter().zip(0..) {
                let next = (timing / 3usize.pow(place) % 3) as isize - 1;
                let Some(waits) = (deed - done).checked_add_signed(next - lead) else { continue 'timing };
                series.extend(std::iter::repeat_n("wait", waits).chain([steps[deed]]));
                lead = next;
                done = deed + 1;
            }
            let waits = if done < steps.len() { (steps.len() - done).saturating_add_signed(-lead) } else { 0 };
            series.extend(std::iter::repeat_n("wait", waits));
            worst = worst.min(self.judge(&series)?);
        }
        Some(worst)
    }

    fn assert_agrees(&self, found: Option<Found>, expected: Option<(i64, i64)>) -> bool {
        let Some(found) = found else { return false };
        assert_eq!(found.limit, None);
        assert_eq!(found.route.map(|route| (route.value, -(route.cost as i64))), expected, "{}", self.text);
        expected.is_some_and(|(_, cost)| cost < 0)
    }
}

/// A gap and an event, as steps of a series.
fn spelt(gaps: &[u32]) -> Vec<&'static str> {
    gaps.iter().flat_map(|&gap| std::iter::repeat_n("wait", gap as usize).chain(["deal"])).collect()
}

#[test]
fn routes_of_actions_are_the_best_on_every_engine() {
    let mut routes = 0;
    for case in cases(60).filter_map(|case| Case::new(case, 8)) {
        let expected = case.best(&mut Vec::new(), 0, &ACTIONS, &|steps| case.judge(steps));
        for engine in Engine::available() {
            routes += usize::from(case.assert_agrees(case.plan(None, 0, &resources(engine, 1)), expected));
        }
    }
    assert!(routes > 15 * Engine::available().count(), "{routes}");
}

#[test]
fn routes_of_gaps_are_the_best() {
    let mut routes = 0;
    for case in cases(60).filter_map(|case| Case::new(case + 1000, 9)) {
        let expected = case.best(&mut Vec::new(), 0, &[(1, 1), (2, 2), (3, 3)], &|gaps| case.judge(&spelt(gaps)));
        routes +=
            usize::from(case.assert_agrees(case.plan(Some("1..3"), 0, &resources(Engine::default(), 1)), expected));
    }
    assert!(routes > 15, "{routes}");
}

#[test]
fn routes_with_a_window_survive_every_timing() {
    let mut routes = 0;
    for case in cases(60).filter_map(|case| Case::new(case + 2000, 6)) {
        let resources = resources(Engine::default(), 1);
        let expected = case.best(&mut Vec::new(), 0, &ACTIONS, &|steps| case.judge_loosely(steps));
        routes += usize::from(case.assert_agrees(case.plan(None, 1, &resources), expected));
        let expected = case.best(&mut Vec::new(), 0, &[(2, 2), (3, 3)], &|gaps| case.judge_loosely(&spelt(gaps)));
        routes += usize::from(case.assert_agrees(case.plan(Some("2..3"), 1, &resources), expected));
    }
    assert!(routes > 15, "{routes}");
}

#[test]
fn a_beam_never_overstates() {
    let mut beams = 0;
    for case in cases(40).filter_map(|case| Case::new(case + 3000, 16)) {
        let plenty = resources(Engine::default(), 1);
        let [exact, short] =
            [plenty.memory, 60_000].map(|memory| case.plan(None, 0, &Resources { memory, ..plenty.clone() }));
        let Some((exact, short)) = exact.zip(short) else { continue };
        let merit = |found: &Found| found.route.as_ref().map(|route| (route.value, -(route.cost as i64)));
        let Some((_, bound)) = short.limit else {
            assert_eq!(merit(&short), merit(&exact), "{}", case.text);
            continue;
        };
        beams += usize::from(short.beam.is_some());
        assert!(merit(&short) <= merit(&exact), "{}", case.text);
        assert!(merit(&short) == merit(&exact) || exact.route.unwrap().cost >= bound.into(), "{}", case.text);
    }
    assert!(beams > 2, "{beams}");
}
