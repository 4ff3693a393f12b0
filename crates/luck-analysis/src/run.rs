//! What a seed deals. This runs the model as it was written, with no pass in between.

use luck_engine::{Interpreter, Monitor};
use luck_lang::ir::Chance;
use luck_lang::passes::LiveBits;
use luck_lang::{Diagnostic, Dice, Formula, Interval, Model, Play, Sight, Test, Values};

use crate::game::jump_ahead::accelerate_loops;
pub use crate::game::player::Drawn;
use crate::game::player::{Halt, Player, Supply};
use crate::game::seeds::Domains;
use crate::math::splitmix::SplitMix64;
use crate::{Output, Seeds};

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It has as many outputs as were asked for.
    Enough,
    /// The game stopped, or its events were all played.
    Over,
    /// It was stopped from outside.
    Stopped,
}

/// One game.
#[derive(Clone, Debug)]
pub struct Run {
    /// What it started from.
    pub seeds: Seeds,
    /// What it dealt.
    pub outputs: Vec<Output>,
    /// What was drawn from the sample seed.
    pub drawn: Drawn,
    /// How it ended.
    pub ending: Ending,
    /// The events and actions that it had begun by then.
    pub steps: usize,
    /// Its variables by then.
    pub state: Values,
}

/// Plays up to `outputs` outputs and `events` events, drawing whatever is open from `sample_seed`.
pub fn run(
    model: &Model,
    play: &Play,
    outputs: usize,
    events: Option<usize>,
    sample_seed: u64,
    monitor: &Monitor,
) -> Result<Run, Diagnostic> {
    let mut program = model.lower(play, Dice::Real)?;
    let columns = model.variables().into_iter().flat_map(|variable| variable.columns);
    accelerate_loops(&mut program, &Vec::from_iter(columns.flat_map(|column| column.regs(Interval::ALL))));
    let live = LiveBits::of(&program, None);
    let domains = Domains::from_power_on(model, play);
    let mut rng = SplitMix64(sample_seed);
    let seeds = domains.pick(|range| rng.draw(range));
    let mut player = Player::new(&program, Supply::random(rng, &program, &live), monitor);
    player.length = events;
    player.drawn.seeds = domains.first_open().is_some();
    player.start(&seeds);
    let mut dealt = Vec::new();
    let ending = loop {
        if dealt.len() == outputs {
            break Ending::Enough;
        }
        match player.next() {
            Ok(output) => dealt.push(output.to_vec()),
            Err(halt) if let Some(error) = halt.error(model, &seeds) => return Err(error),
            Err(Halt::Stopped) => break Ending::Stopped,
            Err(_) => break Ending::Over,
        }
        if events.is_none() {
            monitor.report(dealt.len() as f64 / outputs as f64);
        }
    };
    Ok(Run {
        seeds,
        outputs: dealt,
        drawn: player.drawn,
        ending,
        steps: player.events,
        state: variables(model, play, player.game()),
    })
}

/// The variables of a game that is played as it was lowered, but for those that a log of draws leaves unknown.
pub(crate) fn variables(model: &Model, play: &Play, game: &Interpreter) -> Values {
    let cells = |variable: luck_lang::Variable| {
        let regs = variable.columns.into_iter().flat_map(|column| column.regs(Interval::ALL));
        regs.flat_map(|reg| game.cells(reg)).copied().collect()
    };
    let all = model.variables().into_iter().map(cells).enumerate();
    all.filter(|(number, _)| play.log.as_ref().is_none_or(|log| !log.generator.state.contains(number))).collect()
}

/// What came of a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replay {
    /// The model deals what it expects.
    Holds,
    /// It does not.
    Differs {
        /// The first of the expected outputs that differs, counted from 0.
        position: usize,
        /// What came instead, unless the game was over.
        got: Option<Output>,
    },
    /// It was stopped from outside.
    Stopped,
}

/// The value of a formula for some seeds, unless it meets a run-time error.
pub fn evaluate(formula: &Formula, seeds: &Seeds, monitor: &Monitor) -> Option<Output> {
    let mut player = Player::new(&formula.program, Supply::nothing(), monitor);
    player.start(seeds);
    player.next().ok().map(<[_]>::to_vec)
}

/// Replays a test, which has to leave nothing to chance.
pub fn replay(test: &Test, expected: &[Sight], monitor: &Monitor) -> Result<Replay, Diagnostic> {
    let model = &test.model;
    let domains = Domains::from_power_on(&test.model, &test.play);
    let open = |what: &str, line: &str| {
        test.location
            .clone()
            .error(format!("this test leaves {what} to chance"))
            .help(format!("give it a line such as `{line};`"))
    };
    if let Some(seed) = domains.first_open().map(|seed| &model.seeds[seed]) {
        return Err(open(&format!("the seed `{}`", seed.name), &format!("seed {} = {}", seed.name, seed.domain.lo)));
    }
    let program = model.lower(&test.play, Dice::Real)?;
    let seeds = domains.pick(|range| range.lo);
    let mut player = Player::new(&program, Supply::Script(test.noise.iter()), monitor);
    player.start(&seeds);
    for (dealt, sight) in std::iter::repeat_n(None, test.skipped).chain(expected.iter().map(Some)).enumerate() {
        let got = match player.next() {
            Ok(output) if sight.is_none_or(|sight| sight.allows(output)) => continue,
            Ok(output) => Some(output.to_vec()),
            Err(Halt::Over) => None,
            Err(Halt::Stopped) => return Ok(Replay::Stopped),
            Err(Halt::Fault(failure)) => return Err(seeds.blame(model, &failure)),
            Err(Halt::Misfit(value, faces)) => {
                return Err(test
                    .location
                    .clone()
                    .error(format!("this test has noise of {value} where the model draws {faces}")));
            }
            Err(Halt::NoLanding) => unreachable!("a script leaves no gap to chance"),
            Err(Halt::Uncertain(chance)) => {
                let (what, line) = if let Some(Chance::Noise(_)) = chance {
                    ("noise", "noise [3, 1]")
                } else {
                    ("a gap", "gaps [56, 55]")
                };
                return Err(open(&format!("{what} before output {}", dealt + 1), line));
            }
        };
        return Ok(Replay::Differs { position: dealt.saturating_sub(test.skipped), got });
    }
    Ok(Replay::Holds)
}
