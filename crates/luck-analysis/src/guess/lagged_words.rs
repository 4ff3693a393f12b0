//! Reads the state of a lagged generator straight from a log that shows its words in full. One of them may be unseen.

use luck_lang::Int;

use super::candidate::Candidate;
use super::equations::Equations;
use super::generator::{Generator, Reduction, StateView};
use super::lagged::{Lagged, PRIME, State, untemper};
use super::series::Series;

pub(super) fn propose(series: &Series, start: usize) -> Vec<Candidate> {
    let tempered = StateView { reduction: Reduction::Tempered, ..StateView::new(0, 32) };
    let all = [
        (Lagged::Subtractive, StateView::new(0, 31)),
        (Lagged::Xorshift, StateView::new(0, 32)),
        (Lagged::Twister, tempered),
    ];
    all.into_iter().filter_map(|(lagged, view)| candidate(series, start, lagged, view)).collect()
}

fn candidate(series: &Series, start: usize, lagged: Lagged, view: StateView) -> Option<Candidate> {
    let size = lagged.words();
    // Each entry of the log from the start on: its place in the series, unless it is unseen.
    let after = (start + 1..series.len()).flat_map(|at| std::iter::repeat_n(None, series.unseen[at]).chain([Some(at)]));
    let entries = Vec::from_iter([Some(start)].into_iter().chain(after).take(2 * size));
    if entries.len() <= size || entries[..=size].iter().flatten().any(|&at| series.words[at] > view.most()) {
        return None;
    }
    let hidden = |at: usize| match view.reduction {
        Reduction::Tempered => untemper(series.words[at] as u32).into(),
        _ => series.words[at],
    };
    let mut state = State::from_iter(entries[..size].iter().map(|entry| entry.map_or(0, hidden)));
    let mut fitted = Vec::from_iter(entries[..size].iter().flatten().copied());
    if fitted.len() + 1 < size {
        return None;
    }
    if let Some(hole) = entries[..size].iter().position(Option::is_none) {
        let mut uses = Vec::from_iter(lagged.first_uses(hole).into_iter().filter(|&place| place < entries.len()));
        uses.sort_unstable();
        uses.dedup();
        let seen: Vec<_> = uses.iter().map(|&place| Some((place, hidden(entries[place]?)))).collect::<Option<_>>()?;
        state[hole] = unseen_word(lagged, &state, hole, &seen);
        fitted.extend(uses.iter().filter_map(|&place| entries[place]));
    }
    let generator = Generator::lagged(lagged, view.signed_at(series.signed));
    Some(Candidate { generator, at: start, state, fitted })
}

/// The word that a state lacks, and has 0 for, from some later words with their places. What they leave open stays 0.
fn unseen_word(lagged: Lagged, state: &State, hole: usize, seen: &[(usize, u128)]) -> u128 {
    let size = lagged.words();
    let without = lagged.sequence(state.clone(), 2 * size);
    let of_bit = |bit: u32| lagged.sequence((0..size).map(|at| u128::from(at == hole) << bit).collect(), 2 * size);
    if lagged == Lagged::Subtractive {
        // The word is added to a later one or subtracted from it, so its factor there is its own inverse.
        let prime = u128::from(PRIME);
        return seen.first().map_or(0, |&(place, word)| (word + prime - without[place]) * of_bit(0)[place] % prime);
    }
    let effects = Vec::from_iter((0..32).map(of_bit));
    let mut equations = Equations::default();
    for &(place, word) in seen {
        for bit in 0..32 {
            let form = effects.iter().rev().fold(0, |form, effect| form << 1 | effect[place] >> bit & 1);
            equations.add(Int::from(form), (word ^ without[place]) >> bit & 1);
        }
    }
    equations.columns(32).into_iter().rev().fold(0, |word, bit| word << 1 | bit)
}
