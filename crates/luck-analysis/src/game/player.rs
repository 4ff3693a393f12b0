//! Plays a game on the interpreter, an output at a time.

use luck_engine::{Failure, Interpreter, Monitor, Pause};
use luck_lang::ir::{BlockId, Chance, Draw, Exit, Program};
use luck_lang::passes::LiveBits;
use luck_lang::{Diagnostic, Dice, Gap, Int, Interval, Model, Play, Setting, message};

use super::Abort;
use super::compiled::Compiled;
use super::orbit::Lander;
use super::seeds::Domains;
use super::state;
use crate::Seeds;
use crate::math::splitmix::SplitMix64;

/// The gaps with which a generator is played if `gap any` [cannot land](can_land) on its loop.
pub(crate) const FALLBACK_GAP: Gap = Gap::Ticks(0, 63);

/// Why a game has no next output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// It is over, or has played all its events.
    Over,
    Fault(Box<Failure>),
    /// It needs a draw that nobody supplied, or else it waits for `gap any`.
    Uncertain(Option<Chance>),
    /// The noise that was supplied is not one of these values.
    Misfit(Int, Interval),
    /// It waits for `gap any`, and there is no way to land on the tick's loop.
    NoLanding,
    /// The work was stopped, or the game took too long for a hasty player.
    Stopped,
}

impl Halt {
    /// The error, if it is one, in the game that some seeds started.
    pub fn error(&self, model: &Model, seeds: &Seeds) -> Option<Diagnostic> {
        match self {
            Halt::Fault(failure) => Some(seeds.blame(model, failure)),
            Halt::NoLanding => Some(
                Diagnostic::new("`gap any` needs a random point of the tick's loop, and this tick cannot give one")
                    .note("the tick has to be linear or to repeat within 2^20 states, and must not emit or read noise")
                    .help(message!("give a range of ticks instead, as in {}", Setting::Gap.with("0..600"))),
            ),
            _ => None,
        }
    }

    /// The same, for work that cannot go on without the output.
    pub fn abort(&self, model: &Model, seeds: &Seeds) -> Abort {
        self.error(model, seeds).map_or(Abort::Cancelled, Abort::Error)
    }
}

/// Where the values that the program does not fix come from.
#[derive(Clone, Debug)]
pub(crate) enum Supply<'p> {
    /// Only the values of noise are known.
    Script(std::slice::Iter<'p, Int>),
    /// Everything is drawn at random.
    Random(SplitMix64, Box<Lander<'p>>),
}

impl<'p> Supply<'p> {
    pub fn nothing() -> Self {
        Supply::Script([].iter())
    }

    pub fn random(rng: SplitMix64, program: &'p Program, live: &'p LiveBits) -> Self {
        Supply::Random(rng, Box::new(Lander::new(program, live)))
    }
}

/// What a player has drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// A seed.
    pub seeds: bool,
    /// A gap.
    pub gaps: bool,
    /// Hardware noise.
    pub noise: bool,
    /// `gap any`, from a state that was yet to reach the tick's loop.
    pub lead_in: bool,
}

/// Whether `gap any` can land on the loop of a game's tick, as far as a few outputs show.
pub(crate) fn can_land(model: &Model, play: &Play, dice: Dice, monitor: &Monitor) -> Result<bool, Diagnostic> {
    Ok(!play.has_any_gap() || try_gaps(model, play, dice, monitor)?.is_some())
}

/// What the first outputs of a few games draw, unless `gap any` cannot land.
pub(crate) fn try_gaps(model: &Model, play: &Play, dice: Dice, monitor: &Monitor) -> Result<Option<Drawn>, Diagnostic> {
    const GAMES: u64 = 8;
    const OUTPUTS: usize = 64;
    let Compiled { program, facts, .. } = Compiled::new(model, play, dice)?;
    let domains = Domains::assuming_nothing(model, play);
    let mut player = Player::new(&program, Supply::random(SplitMix64(0), &program, &facts.live), monitor);
    player.is_hasty = true;
    for number in 0..GAMES {
        player.start_at_random(&domains, SplitMix64(number));
        if (0..OUTPUTS).try_for_each(|_| player.next().map(drop)) == Err(Halt::NoLanding) {
            return Ok(None);
        }
    }
    Ok(Some(player.drawn))
}

#[derive(Clone, Debug)]
pub(crate) struct Player<'p> {
    program: &'p Program,
    game: Interpreter<'p>,
    pub supply: Supply<'p>,
    monitor: &'p Monitor,
    /// The events after which the game ends.
    pub length: Option<usize>,
    /// Whether to give up on an output that is long in coming.
    pub is_hasty: bool,
    pub drawn: Drawn,
    /// Roughly its instructions so far: a measure of time that is the same on every machine.
    pub work: u64,
    /// The events that it has begun.
    pub events: usize,
    is_over: bool,
}

impl<'p> Player<'p> {
    pub fn new(program: &'p Program, supply: Supply<'p>, monitor: &'p Monitor) -> Self {
        Self {
            program,
            game: Interpreter::new(program),
            supply,
            monitor,
            length: None,
            is_hasty: false,
            drawn: Drawn::default(),
            work: 0,
            events: 0,
            is_over: false,
        }
    }

    pub fn start(&mut self, seeds: &Seeds) {
        self.game.start(seeds.cells());
        self.events = 0;
        self.is_over = false;
    }

    /// Draws the seeds, and all else from then on, from a new source of chance.
    pub fn start_at_random(&mut self, domains: &Domains, mut rng: SplitMix64) -> Seeds {
        let seeds = domains.pick_by(&mut rng);
        self.start(&seeds);
        self.reseed(rng);
        seeds
    }

    /// Appends the live state of a game that has just shown an output, and gives the block in which it goes on.
    /// The program has to be one whose [outputs end their blocks](crate::game::filter::Resumable).
    pub fn save(&self, live: &LiveBits, bytes: &mut Vec<u8>) -> BlockId {
        let Exit::Jump(next) = self.program[self.game.block()].exit else { unreachable!("an output ends its block") };
        state::save(live.at(next), &self.game, bytes);
        next
    }

    /// Goes on from what [`Player::save`] gave, with a new source of chance.
    pub fn resume(&mut self, live: &LiveBits, block: BlockId, bytes: &[u8], rng: SplitMix64) {
        state::load(live.at(block), &mut self.game, bytes);
        self.game.restart_at(block);
        self.work += bytes.len() as u64;
        self.is_over = false;
        self.reseed(rng);
    }

    fn reseed(&mut self, rng: SplitMix64) {
        if let Supply::Random(current, _) = &mut self.supply {
            *current = rng;
        }
    }

    pub fn game(&self) -> &Interpreter<'p> {
        &self.game
    }

    pub fn game_mut(&mut self) -> &mut Interpreter<'p> {
        &mut self.game
    }

    /// Whether the game has stopped by itself.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn next(&mut self) -> Result<&[Int], Halt> {
        loop {
            self.monitor.check().map_err(|_| Halt::Stopped)?;
            let mut pass = |block: BlockId| self.work += 2 + self.program[block].insts.len() as u64;
            let pause = self.game.trace(|block, _| pass(block));
            pass(self.game.block());
            match pause {
                Pause::Output => return Ok(self.game.output()),
                Pause::Draw(draw) => self.draw(draw)?,
                Pause::Wait { next, .. } => {
                    self.wait()?;
                    self.game.jump(next);
                }
                Pause::Rest if self.length.is_some_and(|length| self.events >= length) => return Err(Halt::Over),
                Pause::Rest => self.events += 1,
                Pause::Busy if self.is_hasty => return Err(Halt::Stopped),
                Pause::Busy => {}
                Pause::Stop | Pause::Accept => {
                    self.is_over = true;
                    return Err(Halt::Over);
                }
                Pause::Fault(failure) => return Err(Halt::Fault(failure)),
            }
        }
    }

    fn draw(&mut self, draw: &Draw) -> Result<(), Halt> {
        let faces = self.game.faces(draw);
        let is_noise = matches!(draw.chance, Chance::Noise(_));
        let value = match &mut self.supply {
            Supply::Random(rng, _) => {
                self.drawn.noise |= is_noise;
                self.drawn.gaps |= draw.chance == Chance::Gap;
                rng.draw(faces)
            }
            Supply::Script(noise) => {
                let scripted = if is_noise { noise.next().copied() } else { None };
                scripted.or(faces.single()).ok_or(Halt::Uncertain(Some(draw.chance)))?
            }
        };
        self.game.supply(draw, value);
        if faces.contains(value) { Ok(()) } else { Err(Halt::Misfit(value, faces)) }
    }

    /// Lets `gap any` pass.
    fn wait(&mut self) -> Result<(), Halt> {
        let Supply::Random(rng, lander) = &mut self.supply else { return Err(Halt::Uncertain(None)) };
        let landing = lander.land(&mut self.game, rng, self.monitor).map_err(|error| match error {
            Abort::Error(failure) => Halt::Fault(failure),
            Abort::Cancelled => Halt::Stopped,
            Abort::Declined(_) => Halt::NoLanding,
        })?;
        self.drawn.gaps = true;
        self.drawn.lead_in |= landing.had_lead_in;
        self.work += landing.work;
        Ok(())
    }
}
