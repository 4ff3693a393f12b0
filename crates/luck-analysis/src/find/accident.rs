//! The chance that a recording which has nothing to do with a game would match all the same.

use std::collections::BTreeMap;

use luck_lang::ir::{Chance, Exit};
use luck_lang::passes::{self, Facts};
use luck_lang::{Dice, Sight};

use super::{Found, Question, Search};
use crate::chain::{Explorer, Label, Limits};
use crate::luck::Luck;
use crate::seeds::Domains;
use crate::space::live_masks;

/// The most outputs that are weighed on ideal dice. The others are taken to tell as much each.
const WEIGHED: usize = 64;
/// The games of a sample, and the times that it has to deal an output to tell its chance better than its type does.
const GAMES: usize = 32;
const HITS: usize = 4;

impl Search<'_> {
    /// A rough figure: the chance that any candidate deals the recording, if each plays on ideal dice.
    pub fn accident(&self, found: &Found) -> Option<f64> {
        let Question { model, goal, .. } = self.question;
        let plain = |sights: &[Sight]| sights.iter().map(|sight| sight.bits(&model.output)).sum::<f64>();
        let (weighed, bits) =
            self.weigh(found.bits).filter(|(weighed, _)| *weighed > 0).unwrap_or_else(|| self.weigh_by_sample());
        let rate = Some(bits / plain(&goal.recording[..weighed])).filter(|rate| rate.is_finite()).unwrap_or(1.0);
        let (bits, length) = (rate * plain(goal.recording), goal.recording.len() as f64);
        // Each error has about three ways to be at each position, and makes up for an output.
        let fewest = found.matches.first().and_then(|first| first.score).filter(|_| goal.errors > 0);
        let errors = fewest.map_or(goal.errors, |errors| errors.as_u32());
        let leeway: f64 = (1..=errors).map(|error| (3.0 * length / f64::from(error)).log2() + bits / length).sum();
        Some(-(-(found.bits + leeway - bits).max(-990.0).exp2()).exp_m1())
    }

    /// The same as [`Self::weigh`], for a game that has no dice: from how often a sample of games deals each output.
    fn weigh_by_sample(&self) -> (usize, f64) {
        let (mut player, mut luck, domains) = (self.player(), Luck(0), Domains::declared(self.question.model));
        let games = (0..GAMES).flat_map(|_| self.following(&mut player, &domains.pick_by(&mut luck), 0, WEIGHED));
        let (dealt, recording) = (Vec::from_iter(games), self.question.goal.recording);
        let bits = |sight: &Sight| match dealt.iter().filter(|output| sight.allows(output)).count() {
            0..HITS => sight.bits(&self.question.model.output),
            hits => (dealt.len() as f64 / hits as f64).log2(),
        };
        (recording.len().min(WEIGHED), recording.iter().take(WEIGHED).map(bits).sum())
    }

    /// Some first outputs of the recording, and the bits that they tell on ideal dice. It spends a small share of what a sweep does.
    fn weigh(&self, swept_bits: f64) -> Option<(usize, f64)> {
        let mut game = self.question.model.lower(self.question.play, Dice::Ideal).ok()?;
        game.exits().find(|exit| matches!(exit, Exit::Draw(draw) if matches!(draw.chance, Chance::Die(_))))?;
        passes::optimise(&mut game);
        Some(()).filter(|()| live_masks(&game).iter().flatten().all(|&mask| mask == 0))?;
        let (live, plays) = (Facts::of(&game).live, (swept_bits - 12.0).clamp(11.0, 17.0).exp2() as usize);
        let mut explorer = Explorer::new(&game, &live, Limits { plays, ..self.limits() }, &self.resources.monitor);
        explorer.forgives = true;
        let (mut chances, mut weighed, mut bits) = (BTreeMap::from([(0, 1.0)]), 0, 0.0);
        for sight in self.question.goal.recording.iter().take(WEIGHED) {
            let Ok(shown) = explorer.foresee(std::mem::take(&mut chances)) else { break };
            for ((label, node), chance) in shown {
                if matches!(label, Label::Output(output) if sight.allows(&explorer.outputs[output as usize])) {
                    *chances.entry(node).or_default() += chance;
                }
            }
            let Some(chance) = Some(chances.values().sum::<f64>()).filter(|&chance| chance > 0.0) else { break };
            chances.values_mut().for_each(|own| *own /= chance);
            (weighed, bits) = (weighed + 1, bits - chance.log2());
        }
        Some((weighed, bits))
    }
}
