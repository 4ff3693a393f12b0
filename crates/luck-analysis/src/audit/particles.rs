//! The chance of a recording in a game that has no chain, estimated by a particle filter.
//!
//! At each output, copies of the games so far are played on until enough of them fit. Some that do not are
//! kept too, with the weight of a slip. So the estimate is never zero, and one slip does not end it.

use luck_engine::Interpreter;
use luck_lang::{Diagnostic, Interval};

use super::law::{Law, Start};
use super::simulate::WARM_UP;
use super::tape::Tape;
use super::{Likelihood, values};
use crate::Seeds;
use crate::luck::Luck;
use crate::player::{Halt, Player, Supply};

/// The instructions for a whole recording, which is about a second, and the most for one output.
const WORK: u64 = 80_000_000;
const WORK_AN_OUTPUT: u64 = 2_000_000;
/// The most games that are kept, the fewest tries, and the most as a multiple of the usual.
const KEPT: usize = 1024;
const TRIES: u64 = 32;
const OVERRUN: u64 = 12;

struct Particle<'p> {
    game: Interpreter<'p>,
    origin: usize,
    /// Whether it has shown the recording as written.
    is_clean: bool,
}

/// Outputs are wrong at some `rate`.
pub(super) fn estimate(law: &Law, tape: &Tape, rate: f64, mut luck: Luck) -> Result<Likelihood, Diagnostic> {
    let mut player = Player::new(&law.game, Supply::luck(Luck(0), &law.game, &law.live), &law.resources.monitor);
    let (copying, usual) = (law.game.regs.len() as u64 / 2, (WORK / tape.letters.len() as u64).min(WORK_AN_OUTPUT));
    let room = KEPT.min(law.resources.memory / 1024 / (law.game.regs.len() + 1) + 8);
    let mut origins = Vec::<Seeds>::new();
    let settle = |halt, seeds: &Seeds| match halt {
        Halt::Fault(failure) => Err(seeds.blame(law.model, &failure)),
        _ => Ok(Likelihood::Unknown),
    };
    // Those that fitted the latest output and those that did not, and the chance of the first kind.
    let (mut pools, mut fitting) = ([Vec::new(), Vec::new()], 1.0);
    while pools[0].len() < room && player.work < WORK / 8 {
        origins.push(player.start_at_random(&law.domains, luck.fork()));
        let is_late = law.start == Start::Anywhere || law.start == Start::Either && origins.len().is_multiple_of(2);
        for _ in 0..if is_late { WARM_UP / 4 + luck.draw(Interval::new(0, WARM_UP / 4)).as_u64() } else { 0 } {
            match player.next() {
                Ok(_) => {}
                Err(Halt::Over) => origins.push(player.start_at_random(&law.domains, luck.fork())),
                Err(halt) => return settle(halt, &origins[origins.len() - 1]),
            }
        }
        pools[0].push(Particle { game: player.game().clone(), origin: origins.len() - 1, is_clean: true });
    }

    let (weights, mut log, mut spare) = ([1.0 - rate, rate / (values(law.model) - 1.0).max(1.0)], 0.0, 0);
    for sight in tape.iter() {
        let (before, mut counts, mut tries, began) = (std::mem::take(&mut pools), [0u64; 2], 0, player.work);
        // An output that is unlikely needs more tries, which the others have left over.
        spare += usual;
        let mut spent = 0;
        while tries < TRIES || spent < spare.min(OVERRUN * usual) && (spent < usual * 3 / 4 || counts[0] < tries / 24) {
            let pool = &before[usize::from(luck.unit() >= fitting)];
            let parent: &Particle = &pool[(luck.unit() * pool.len() as f64) as usize];
            player.resume(&parent.game, luck.fork());
            match player.next().map(|output| usize::from(!sight.allows(output))) {
                Ok(kind) => {
                    counts[kind] += 1;
                    if pools[kind].len() < [room, room / 16 + 1][kind] {
                        let is_clean = parent.is_clean && kind == 0;
                        pools[kind].push(Particle { game: player.game().clone(), is_clean, ..*parent });
                    }
                }
                Err(Halt::Over) => {}
                Err(halt) => return settle(halt, &origins[parent.origin]),
            }
            tries += 1;
            spent = player.work - began + tries * copying;
        }
        let masses = [0, 1].map(|kind| counts[kind] as f64 * weights[kind] / tries as f64);
        if counts == [0, 0] {
            return Ok(Likelihood::Unknown);
        }
        (log, fitting) = (log + (masses[0] + masses[1]).ln(), masses[0] / (masses[0] + masses[1]));
        spare = spare.saturating_sub(spent);
    }
    Ok(Likelihood::Sampled(log, pools[0].iter().any(|particle| particle.is_clean)))
}
