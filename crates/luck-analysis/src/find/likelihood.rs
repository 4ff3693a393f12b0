//! The chance that a game deals a recording, as the bits that the recording tells. It is an estimate.
//!
//! Each output is weighed on ideal dice, which is exact however long the game's memory is. Real games from random seeds
//! then check that on as many first outputs as enough of them match. If the two differ, or the game has no dice, the
//! outputs are weighed by their shares in real games, and scaled to the rate at which those games drop out.

use std::collections::BTreeMap;

use luck_lang::ir::{Chance, Exit};
use luck_lang::passes::Facts;
use luck_lang::{Dice, Interval, Scalar, Sight};
use rustc_hash::FxHashMap;

use super::Search;
use crate::Output;
use crate::game::compiled::optimise;
use crate::game::explore::Explorer;
use crate::game::player::Player;
use crate::game::seeds::Domains;
use crate::game::space::live_masks;
use crate::math::grid::Grid;
use crate::math::markov::Label;
use crate::math::splitmix::SplitMix64;

/// The most outputs that are weighed on ideal dice. The others are taken to tell as much for their shares.
const MAX_WEIGHED: usize = 256;
/// The instructions of each sample for each class of seeds, so that it costs little beside a sweep.
const WORK_PER_CLASS: f64 = 1.0 / 512.0;
/// The least and the most that this may come to.
const WORK: std::ops::RangeInclusive<f64> = 100_000.0..=20_000_000.0;
/// The most outputs in the sample of shares.
const MAX_POOL: usize = 1 << 15;
/// The most of them that come from one game.
const POOL_PER_GAME: usize = 64;
/// The most cells of different sights whose shares are looked up. Other sights tell as much as those do on average.
const MAX_CELLS: usize = 256;
/// The times that something has to come in a sample for its share to be taken from there.
const MIN_HITS: usize = 12;
/// The games that have to match some first outputs for their rate to be trusted.
const MIN_SURVIVORS: f64 = 32.0;
/// The standard errors by which real games have to differ from an estimate to overrule it.
const MISFIT: f64 = 4.0;
/// For a recording from anywhere, the outputs that a game deals first, at least and at most.
const SKIPPED: [u64; 2] = [8, 15];

impl Search<'_> {
    /// Minus the logarithm to base 2 of the chance of the recording.
    pub(super) fn surprisal(&self, is_anywhere: bool) -> f64 {
        let recording = self.question.goal.recording;
        let work = (self.space.bits.exp2() * WORK_PER_CLASS).clamp(*WORK.start(), *WORK.end()) as u64;
        let survival = self.survival(work, is_anywhere);
        let on_dice = self.bits_on_dice().filter(|bits| survival.misfit(bits).is_none());
        let weighed = on_dice.as_ref().map_or(0, Vec::len);
        if weighed == recording.len() {
            return on_dice.into_iter().flatten().sum();
        }
        let by_share = self.bits_by_share(work, is_anywhere);
        let on_dice = on_dice.unwrap_or_default();
        // The first output has nothing before it to depend on, so it is no guide to the rest.
        let later = |bits: &[f64]| bits.iter().take(weighed).skip(1).sum::<f64>();
        if later(&by_share) > 1.0 {
            let rate = later(&on_dice) / later(&by_share);
            return on_dice.iter().sum::<f64>() + rate * by_share[weighed..].iter().sum::<f64>();
        }
        survival.misfit(&by_share).unwrap_or_else(|| by_share.iter().sum())
    }

    /// Starts a real game from random seeds, at the place where the recording starts.
    fn start_somewhere(&self, player: &mut Player, domains: &Domains, rng: &mut SplitMix64, is_anywhere: bool) {
        player.start(&domains.pick_by(rng));
        player.work += 10 * self.domains.0.iter().flatten().count() as u64 + 10;
        if is_anywhere {
            let skipped = rng.draw(Interval::new(SKIPPED[0], SKIPPED[1])).as_u64();
            _ = (0..skipped).try_for_each(|_| player.next().map(drop));
        }
    }

    fn survival(&self, work: u64, is_anywhere: bool) -> Survival {
        let recording = self.question.goal.recording;
        let domains = Domains::declared(self.question.model);
        // More games than seeds would only show the seed that dealt the recording again and again.
        let most_games = u64::try_from(domains.count()).unwrap_or(u64::MAX);
        let mut player = self.player();
        player.is_hasty = true;
        let mut rng = SplitMix64(0);
        let mut survivors = vec![0.0; recording.len().min(MAX_WEIGHED) + 1];
        while player.work < work && (survivors[0] as u64) < most_games && self.resources.monitor.check().is_ok() {
            self.start_somewhere(&mut player, &domains, &mut rng, is_anywhere);
            survivors[0] += 1.0;
            for (sight, count) in recording.iter().zip(&mut survivors[1..]) {
                if !player.next().is_ok_and(|output| sight.allows(output)) {
                    break;
                }
                *count += 1.0;
            }
        }
        Survival(survivors)
    }

    /// What each output tells, going by how often real games deal it anywhere.
    fn bits_by_share(&self, work: u64, is_anywhere: bool) -> Vec<f64> {
        let recording = self.question.goal.recording;
        let domains = Domains::declared(self.question.model);
        let mut player = self.player();
        player.is_hasty = true;
        let mut rng = SplitMix64(1);
        let mut pool = Vec::new();
        // Even a small search needs enough outputs to tell a share.
        while player.work < 10 * work && pool.len() < MAX_POOL && self.resources.monitor.check().is_ok() {
            self.start_somewhere(&mut player, &domains, &mut rng, is_anywhere);
            let length = if is_anywhere { POOL_PER_GAME } else { recording.len().min(POOL_PER_GAME) };
            pool.extend((0..length).map_while(|_| player.next().ok().map(<[_]>::to_vec)));
        }
        let output = &self.question.model.output;
        if pool.is_empty() {
            return recording.iter().map(|sight| sight.bits(output)).collect();
        }
        let scalars = Vec::from_iter(output.scalars());
        let mut known = FxHashMap::<&Sight, f64>::default();
        for sight in recording {
            if known.len() * output.cells() < MAX_CELLS {
                let share = || sight.choices().iter().map(|cells| share(&pool, cells, &scalars)).sum::<f64>();
                known.entry(sight).or_insert_with(|| -share().clamp(f64::MIN_POSITIVE, 1.0).log2());
            }
        }
        let mean = known.values().sum::<f64>() / known.len() as f64;
        recording.iter().map(|sight| known.get(sight).copied().unwrap_or(mean.min(sight.bits(output)))).collect()
    }

    /// What each of some first outputs tells on ideal dice. It spends a small share of what a sweep does.
    fn bits_on_dice(&self) -> Option<Vec<f64>> {
        let mut game = self.question.model.lower(self.question.play, Dice::Ideal).ok()?;
        game.exits().find(|exit| matches!(exit, Exit::Draw(draw) if matches!(draw.chance, Chance::Die(_))))?;
        optimise(&mut game);
        if live_masks(&game).iter().flatten().any(|&mask| mask != 0) {
            return None;
        }
        let live = Facts::of(&game).live;
        let plays = (self.space.bits - 12.0).clamp(11.0, 17.0).exp2() as u64;
        let mut explorer = Explorer::new(&game, &live, self.resources.budget(plays));
        explorer.ends_on_fault = true;
        let mut chances = BTreeMap::from([(0, 1.0)]);
        let mut bits = Vec::new();
        for sight in self.question.goal.recording.iter().take(MAX_WEIGHED) {
            let Ok(shown) = explorer.next_chances(std::mem::take(&mut chances)) else { break };
            let fits =
                |label| matches!(label, Label::Output(output) if sight.allows(&explorer.outputs[output as usize]));
            // An output that cannot come here is a slip, or is from later in a game. It is taken as unseen.
            let is_possible = shown.keys().any(|&(label, _)| fits(label));
            for ((label, node), chance) in shown {
                if fits(label) || !is_possible && label != Label::End {
                    *chances.entry(node).or_default() += chance;
                }
            }
            let chance: f64 = chances.values().sum();
            if chance == 0.0 {
                break;
            }
            for conditional in chances.values_mut() {
                *conditional /= chance;
            }
            bits.push(if is_possible { -chance.log2() } else { sight.bits(&self.question.model.output) });
        }
        Some(bits)
    }
}

/// For each number of first outputs of a recording, from 0: the real games of a sample that match them.
struct Survival(Vec<f64>);

impl Survival {
    /// If the games do not drop out as some bits for the first outputs say: all those bits, scaled to what the games do.
    fn misfit(&self, bits: &[f64]) -> Option<f64> {
        let Self(survivors) = self;
        let length = survivors.iter().take(bits.len() + 1).rposition(|&count| count >= MIN_SURVIVORS)?;
        let told = |first: usize| (survivors[first] / survivors[length]).log2();
        let expected = |first: usize| bits[first..length].iter().sum::<f64>();
        let error = (1.0 / survivors[length] - 1.0 / survivors[0]).sqrt() / std::f64::consts::LN_2;
        if (told(0) - expected(0)).abs() <= MISFIT * error + 1e-9 {
            return None;
        }
        // The first output has nothing before it to depend on, and an opening that all games share is no guide to what
        // follows it. So the rate is taken without those where that can be done.
        let opening = survivors.iter().take(length + 1).rposition(|&count| count == survivors[0]).unwrap_or(0);
        let first = opening.max(1).min(length);
        let rate = if expected(first) > 1.0 {
            told(first) / expected(first)
        } else if opening + 1 == survivors.len() {
            0.0
        } else if opening == 0 && expected(0) > 0.0 {
            told(0) / expected(0)
        } else {
            1.0
        };
        Some(told(0) + rate * bits[length..].iter().sum::<f64>())
    }
}

/// The share of the outputs whose cells lie in some ranges, by the chain rule. Each cell is taken given as many of
/// those before it as leave enough outputs to count, since the fields of a record may depend on each other.
fn share(pool: &[Output], cells: &[Interval], scalars: &[Scalar]) -> f64 {
    let mut given: Vec<_> = pool.iter().collect();
    let mut share = 1.0;
    for (cell, range) in cells.iter().enumerate() {
        let fits = |output: &&Output| range.contains(output[cell]);
        let hits: Vec<_> = given.iter().copied().filter(fits).collect();
        if hits.len() >= MIN_HITS {
            share *= hits.len() as f64 / given.len() as f64;
            given = hits;
            continue;
        }
        let hits: Vec<_> = pool.iter().filter(fits).collect();
        if hits.len() >= MIN_HITS {
            share *= hits.len() as f64 / pool.len() as f64;
            given = hits;
            continue;
        }
        // The cell has too many values to count each, or this one is rare.
        let seen = pool.iter().map(|output| Interval::point(output[cell])).reduce(Interval::hull).unwrap_or(*range);
        let even = match scalars[cell] {
            Scalar::Float(float) => {
                let grid = Grid::of(pool.iter().map(|output| float.decode(output[cell].as_u64())));
                grid.map_or(1.0, |grid| grid.share(float.span(*range)))
            }
            _ => range.meet(seen).map_or(1.0, |both| both.count().as_f64()) / seen.count().as_f64(),
        };
        share *= even.min((hits.len() + 1) as f64 / pool.len() as f64);
    }
    share
}
