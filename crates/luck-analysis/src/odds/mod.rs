//! The long-run odds of a game that nobody manipulates: every `random fn` is an ideal die.
//!
//! They are exact if the game's chain can be built and solved, and otherwise sampled. A game that
//! stops is taken to be played again and again.

mod exact;
mod sampled;

use std::collections::{BTreeMap, BTreeSet};

use dashu::rational::RBig;
use luck_lang::ir::{Array, Builder, Chance, Exit, Inst, Operand, Program, Reg};
use luck_lang::passes::{self, Facts, LiveBits};
use luck_lang::{Diagnostic, Dice, Int, Interval, Model, Play};
pub use sampled::Sample;

use crate::chain::{Explorer, NoGraph};
use crate::seeds::Domains;
use crate::{Output, Resources};

/// A number, and how well it is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    /// The nearest float.
    pub value: f64,
    /// The fraction, if it is known.
    pub exact: Option<RBig>,
    /// A 95% confidence interval, if it was sampled.
    pub interval: Option<[f64; 2]>,
}

/// The long-run table.
#[derive(Clone, Debug, PartialEq)]
pub struct Shares {
    /// The share of each output that comes. It is empty if they are too many to list.
    pub frequencies: BTreeMap<Output, Amount>,
    /// The share of any other output.
    pub otherwise: Amount,
    /// The chance that two neighbours are the same, if a game has neighbours.
    pub repeat: Option<Amount>,
    /// The mean and the standard deviation of an output's worth, if outputs have one.
    pub worth: Option<[Amount; 2]>,
    /// Whether the game can stop.
    pub stops: bool,
}

/// Why a game was sampled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It has too many states, which are made of these variables.
    States(Vec<String>),
    /// The loop of its tick is too long to walk, or the tick does more than change the state.
    Tick,
}

/// How the odds were found.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    /// By solving its chain.
    Exact,
    /// By playing.
    Sampled(Obstacle, Sample),
}

/// The answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds {
    /// The table and how it was found, unless the work was stopped.
    pub shares: Option<(Shares, Method)>,
    /// For each seed, whether it can affect the game on ideal dice.
    pub seed_matters: Vec<bool>,
    /// Whether the game rolls an ideal die.
    pub has_dice: bool,
    /// The variables that a skipped `random fn` would change, and that the rest of the game reads.
    pub frozen: Vec<String>,
    /// Whether it reads hardware noise.
    pub has_noise: bool,
    /// Whether `gap any` has any effect.
    pub waits: bool,
}

/// Works out the odds. `sample_seed` serves only if they have to be sampled.
pub fn odds(model: &Model, play: &Play, sample_seed: u64, resources: &Resources) -> Result<Odds, Diagnostic> {
    let (mut game, domains) = (model.lower(play, Dice::Ideal)?, Domains::from_power_on(model, play));
    let frozen = model.lower(play, Dice::Real).map(|real| frozen(&game, &real)).unwrap_or_default();
    passes::optimise(&mut game);
    let game_live = Facts::of(&game).live;
    let (program, seed_draws) = with_seeds_drawn(&game, &domains);
    let live = Facts::of(&program).live;

    let mut explorer = Explorer::new(&program, &live, &resources.monitor);
    let shares = match exact::solve(model, &mut explorer, &resources.monitor) {
        Ok(shares) => Some((shares.ok_or_else(|| silent(model))?, Method::Exact)),
        Err(NoGraph::Fault(failure, draws)) => {
            let drawn = |reg: &Option<Reg>| draws.iter().find(|(into, _)| Some(*into) == *reg).map(|&(_, face)| face);
            let mut faces = seed_draws.iter().map(drawn);
            return Err(domains.pick(|range| faces.next().flatten().unwrap_or(range.lo)).blame(model, &failure));
        }
        Err(trouble) => {
            let obstacle =
                if let NoGraph::NoOrbit = trouble { Obstacle::Tick } else { Obstacle::States(explorer.variables()) };
            drop(explorer);
            let table = sampled::Table { model, game: &game, live: &game_live, domains: &domains, sample_seed };
            table.play(resources)?.map(|(shares, sample)| (shares, Method::Sampled(obstacle, sample)))
        }
    };

    let has_exit = |is_it: fn(&Exit) -> bool| game.blocks.iter().any(|block| is_it(&block.exit));
    let matters = |cells: &Array| cells.regs(Interval::ALL).any(|reg| game_live.mask(game.entry, reg) != 0);
    Ok(Odds {
        shares,
        frozen,
        seed_matters: game.inputs.iter().map(|input| matters(&input.cells)).collect(),
        has_dice: has_exit(|exit| matches!(exit, Exit::Draw(draw) if matches!(draw.chance, Chance::Die(_)))),
        has_noise: has_exit(|exit| matches!(exit, Exit::Draw(draw) if matches!(draw.chance, Chance::Noise(_)))),
        waits: has_exit(|exit| matches!(exit, Exit::Wait { .. })),
    })
}

fn frozen(ideal: &Program, real: &Program) -> Vec<String> {
    let writes = |program: &Program| {
        let mut counts = vec![0; program.regs.len()];
        program.blocks.iter().flat_map(|block| &block.insts).flat_map(Inst::writes).for_each(|reg| counts[reg.0] += 1);
        counts
    };
    // The model's own variables are the first registers of both programs.
    let shared = ideal.regs.iter().zip(&real.regs).take_while(|(a, b)| a.name.is_some() && a.name == b.name).count();
    let (live, ideal_writes, real_writes) = (LiveBits::of(ideal, None), writes(ideal), writes(real));
    let read = ideal.order().into_iter().flat_map(|block| live.at(block)).map(|(reg, _)| reg.0);
    let frozen: BTreeSet<_> = read
        .filter(|&reg| reg < shared && real_writes[reg] > ideal_writes[reg])
        .filter_map(|reg| ideal.regs[reg].name.as_deref())
        .collect();
    frozen.into_iter().map(str::to_owned).collect()
}

fn silent(model: &Model) -> Diagnostic {
    Diagnostic::new(format!("{} ends without ever emitting, so it has no odds", model.document().source().name))
}

/// The game with its seeds drawn in place of being given, and for each cell the register of its draw.
fn with_seeds_drawn(game: &Program, domains: &Domains) -> (Program, Vec<Option<Reg>>) {
    let (mut code, mut draws) = (Builder::prepend(game.clone()), Vec::new());
    for (input, ranges) in std::mem::take(&mut code.program.inputs).into_iter().zip(&domains.0) {
        for (cell, range) in ranges.iter().enumerate() {
            let ends = [range.lo, range.hi].map(Operand::Const);
            let value = if range.single().is_some() { ends[0] } else { code.draw(ends, Chance::Seed) };
            code.store(&input.cells, Operand::size(cell), value);
            draws.push(if let Operand::Reg(reg) = value { Some(reg) } else { None });
        }
    }
    code.leave(Exit::Jump(game.entry));
    passes::simplify(&mut code.program);
    (code.program, draws)
}

impl Amount {
    /// A fraction.
    pub fn exactly(fraction: RBig) -> Self {
        Self { value: fraction.to_f64().value(), exact: Some(fraction), interval: None }
    }

    fn whole(value: Int) -> Self {
        Self { value: value.as_f64(), exact: Some(crate::numbers::signed(value).into()), interval: None }
    }
}
