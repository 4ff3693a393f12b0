//! Would more outputs tell the matches apart?

use super::{Search, Tally};

/// The outputs for which a sample of the matches is followed.
const HORIZON: usize = 200;

/// What a longer recording would do for a search. It is judged from a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// About this many more outputs would leave only seeds that deal alike.
    Settled(usize),
    /// The matches deal alike for this many more outputs, which is as far as they were followed.
    Alike(usize),
    /// What comes next is not decided by the seeds.
    Unknown,
}

impl Outlook {
    pub(super) fn of(search: &Search, tally: &Tally) -> Self {
        let mut player = search.player();
        player.is_hasty = true;
        let mut futures: Vec<_> =
            tally.sample.iter().map(|&index| search.following(&mut player, index, HORIZON)).collect();
        futures.sort();
        futures.dedup();
        if let [only] = &futures[..] {
            return if only.is_empty() { Outlook::Unknown } else { Outlook::Alike(only.len()) };
        }
        // In sorted order, the future that is hardest to tell from another is its neighbour.
        let parting: Vec<_> =
            futures.array_windows().map(|[a, b]| 1 + a.iter().zip(b).take_while(|(a, b)| a == b).count()).collect();
        let alone = |at: usize| parting[at.saturating_sub(1)].max(parting[at.min(parting.len() - 1)]);
        let mut depths: Vec<_> = (0..futures.len()).map(alone).collect();
        depths.sort_unstable();
        // Each output rules out a share of the rest, so the outputs needed grow as the logarithm.
        // If the sample had many twins, it has already met most of the futures that there are.
        let is_varied = futures.len() * 2 > tally.sample.len();
        let scale = if is_varied { (tally.classes as f64).ln() / (tally.sample.len() as f64).ln() } else { 1.0 };
        Outlook::Settled((depths[depths.len() * 3 / 4] as f64 * scale).ceil() as usize)
    }
}
