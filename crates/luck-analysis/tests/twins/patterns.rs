//! Random patterns over four outputs, and a plain way to match them.

use std::collections::BTreeSet;

use luck_lang::{Interval, Pattern, Sight};

use crate::models::Writer;

pub fn random_sight(writer: &mut Writer) -> Sight {
    let first = writer.luck.u8(..4);
    Sight::new(vec![vec![Interval::new(first, writer.pick(&[first, first, 3]))]])
}

pub fn random_pattern(writer: &mut Writer, depth: usize) -> Pattern {
    let parts = |writer: &mut Writer| (0..writer.luck.u8(2..4)).map(|_| random_pattern(writer, depth - 1)).collect();
    match writer.luck.u8(if depth == 0 { 5 } else { 0 }..12) {
        0..3 => Pattern::Sequence(parts(writer)),
        3 => Pattern::Choice(parts(writer)),
        4 => Pattern::Repeat(
            Box::new(random_pattern(writer, depth - 1)),
            writer.luck.u32(..3),
            writer.pick(&[None, Some(2), Some(3)]),
        ),
        5 => Pattern::Start,
        _ => Pattern::One(random_sight(writer)),
    }
}

/// Where a match can end, if it starts at one of some places.
pub fn ends(pattern: &Pattern, game: &[u8], starts: BTreeSet<usize>) -> BTreeSet<usize> {
    match pattern {
        Pattern::One(sight) => starts
            .into_iter()
            .filter(|&at| at < game.len() && sight.allows(&[game[at].into()]))
            .map(|at| at + 1)
            .collect(),
        Pattern::Start => starts.into_iter().filter(|&at| at == 0).collect(),
        Pattern::Sequence(parts) => parts.iter().fold(starts, |starts, part| ends(part, game, starts)),
        Pattern::Choice(parts) => parts.iter().flat_map(|part| ends(part, game, starts.clone())).collect(),
        Pattern::Repeat(part, least, most) => {
            let rounds = std::iter::successors(Some(starts), |starts| Some(ends(part, game, starts.clone())));
            rounds.take(most.map_or(game.len() + 3, |most| most as usize) + 1).skip(*least as usize).flatten().collect()
        }
    }
}
