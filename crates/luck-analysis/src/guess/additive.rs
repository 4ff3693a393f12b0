//! The additive lagged Fibonacci `rand` of glibc: r_i = r_(i-31) + r_(i-3) mod 2^32, with the lowest bit of each word
//! dropped.

use std::ops::ControlFlow;

use dashu_int::IBig;
use luck_engine::Monitor;
use luck_lang::{Int, Interval};

use super::bits::mask;
use super::candidate::Candidate;
use super::equations::Equations;
use super::generator::{Generator, StateView};
use super::lagged::{Lagged, State};
use super::series::Series;
use super::{MIN_PREDICTED_BITS, truncated};
use crate::math::budget::Budget;
use crate::math::lattice::Lattice;

/// The words of the state.
const WORDS: usize = 31;
/// How far after the first of the two terms the second is.
const SECOND: usize = 28;
/// The numbers of sums on which the hidden bits are tried, until one number fixes them.
const SUM_COUNTS: [usize; 9] = [40, 48, 56, 64, 80, 96, 128, 192, 320];
/// `srand` fills the words from a multiplicative generator with this multiplier.
const SRAND_MULTIPLIER: u64 = 16807;
/// The modulus of that generator, a prime.
const SRAND_MODULUS: u64 = 0x7FFF_FFFF;
/// The outputs that `srand` then drops.
const SRAND_DROPPED: usize = 341;
/// The seeds below this are tried with every view.
const SMALL_SEEDS: u32 = 1 << 14;
/// The first output of such a seed is looked for at this many places, since junk may come before it.
const MAX_JUNK: usize = 4;
/// The most branches of the lattice for any other seed.
const MAX_BRANCHES: u64 = 1 << 20;

/// What each output has beyond the sum of its terms, for as long as that is the carry of two hidden bits.
fn carries(words: &[u128], bits: u32) -> impl Iterator<Item = bool> {
    let excess = move |window: &[u128]| window[WORDS].wrapping_sub(window[0]).wrapping_sub(window[SECOND]) & mask(bits);
    words.windows(WORDS + 1).map(excess).take_while(|&excess| excess < 2).map(|excess| excess == 1)
}

/// Whether the end of a log follows the recurrence beyond doubt.
pub(super) fn is_followed(series: &Series) -> bool {
    let bits = series.width_from(series.len() / 2);
    let sums = (MIN_PREDICTED_BITS / f64::from(bits.max(2) - 1)).ceil() as usize;
    let tail = series.tail(WORDS + sums);
    bits > 1 && tail.iter().any(|&word| word != tail[0]) && carries(tail, bits).count() == sums
}

/// From anywhere in the sequence. The hidden bits are a shift register, and a carry shows that two of them are set.
pub(super) fn propose(series: &Series, start: usize) -> Option<Candidate> {
    let words = series.stretch(start);
    let bits = series.width_from(start);
    let carries = Vec::from_iter(carries(words, bits).take(SUM_COUNTS[SUM_COUNTS.len() - 1]));
    if !(2..32).contains(&bits) {
        return None;
    }
    // Each hidden bit, as a linear form in the first ones.
    let mut forms = Vec::from_iter((0..WORDS).map(|bit| 1u32 << bit));
    for at in 0..carries.len() {
        forms.push(forms[at] ^ forms[at + SECOND]);
    }
    let spare = carries.len().saturating_sub((MIN_PREDICTED_BITS / f64::from(bits)).ceil() as usize + 1);
    let (sums, hidden) = SUM_COUNTS.into_iter().map(|sums| sums.min(spare)).find_map(|sums| {
        let mut equations = Equations::default();
        let terms = (0..sums).filter(|&at| carries[at]).flat_map(|at| [forms[at], forms[at + SECOND]]);
        for form in terms {
            _ = equations.add(form.into(), 1);
        }
        let is_set = |hidden: u32, at: usize| (hidden & forms[at]).count_ones() & 1 == 1;
        let fits =
            |&hidden: &u32| (0..sums).all(|at| carries[at] == (is_set(hidden, at) && is_set(hidden, at + SECOND)));
        let mut fitting = equations.solutions(WORDS as u32).map(|hidden| hidden.as_u32()).filter(fits);
        let hidden = fitting.next()?;
        let is_unique = fitting.next().is_none();
        is_unique.then_some((sums, hidden))
    })?;
    let state = (0..WORDS).map(|at| words[at] << 1 | u128::from(hidden >> at & 1)).collect();
    let generator = Generator::lagged(Lagged::Additive(None), StateView::new(1, bits).signed_at(series.signed));
    Some(Candidate { generator, at: start, state, fitted: (start..start + WORDS + sums).collect() })
}

/// What `srand` fills the words with.
fn filled(seed: u32) -> [u32; WORDS] {
    let mut word = u64::from(seed);
    std::array::from_fn(|_| {
        let current = word as u32;
        word = word * SRAND_MULTIPLIER % SRAND_MODULUS;
        current
    })
}

/// The first words that are drawn, from those that were filled in.
fn warmed(mut ring: [u32; WORDS]) -> [u32; WORDS] {
    for _ in 0..SRAND_DROPPED / WORDS {
        for at in (3..WORDS).chain(0..3) {
            ring[at] = ring[at].wrapping_add(ring[(at + SECOND) % WORDS]);
        }
    }
    ring.rotate_left(3);
    ring
}

/// From the first outputs after `srand`, which take far fewer values.
pub(super) fn seeded(series: &Series, monitor: &Monitor) -> Vec<Candidate> {
    let candidate = |seed: u32, view: &StateView, at: usize, fitted: usize| Candidate {
        generator: Generator::lagged(Lagged::Additive(Some(seed)), view.clone()),
        at,
        state: State::from_iter(warmed(filled(seed)).map(u128::from)),
        fitted: (at..at + fitted).collect(),
    };
    let small = Vec::from_iter((1..SMALL_SEEDS).map(|seed| warmed(filled(seed))));
    let mut candidates = Vec::new();
    for view in truncated::views(series, 1, 1 << 31, 1..32) {
        let fitted = ((31.0 / view.rate()).ceil() as usize).min(WORDS);
        for at in (0..MAX_JUNK.min(series.len())).filter(|&at| series.stretch(at).len() > fitted) {
            let values = &series.values[at..at + fitted];
            let fits =
                |words: &[u32; WORDS]| values.iter().zip(words).all(|(&value, &word)| view.show(word.into()) == value);
            if let Some((seed, _)) = (1..).zip(&small).find(|(_, words)| fits(words)) {
                candidates.push(candidate(seed, &view, at, fitted));
            }
        }
        let is_usual =
            view.bits >= 8 && view.most() == mask(view.bits) && (view.shift == 1 || view.shift + view.bits == 32);
        let fitted = 60u32.div_ceil(view.bits) as usize;
        if is_usual && series.stretch(0).len() > fitted {
            let seeds = solve(&series.words[..fitted], &view, monitor);
            candidates.extend(seeds.into_iter().map(|seed| candidate(seed, &view, 0, fitted)));
        }
    }
    candidates
}

/// The filled words are multiples of the seed modulo a prime, and each output is a sum of them modulo a power of two.
/// Together they are a point of a lattice.
fn solve(fields: &[u128], view: &StateView, monitor: &Monitor) -> Vec<u32> {
    let weights = Vec::from_iter((0..WORDS).map(|unit| warmed(std::array::from_fn(|at| u32::from(at == unit)))));
    let row = |words: [u32; WORDS]| {
        let sum =
            |output: usize| words.iter().zip(&weights).map(|(&word, weight)| IBig::from(word) * weight[output]).sum();
        let sums = (0..fields.len()).map(sum).map(|sum: IBig| sum % (IBig::ONE << (view.shift + view.bits) as usize));
        Vec::from_iter(words.map(IBig::from).into_iter().chain(sums))
    };
    let size = WORDS + fields.len();
    let wraps = (WORDS..size)
        .map(|unit| Vec::from_iter((0..size).map(|at| IBig::from(at == unit) << (view.shift + view.bits) as usize)));
    let primes =
        (1..WORDS).map(|unit| row(std::array::from_fn(|at| if at == unit { SRAND_MODULUS as u32 } else { 0 })));
    let rows = wraps.chain([row(filled(1))]).chain(primes).collect();
    let side =
        |&field: &u128| Interval::new(Int::from(field) << view.shift, ((Int::from(field) + 1) << view.shift) - 1);
    let sides = Vec::from_iter([Interval::new(1, SRAND_MODULUS - 1); WORDS].into_iter().chain(fields.iter().map(side)));
    let lattice = Lattice::new(rows, vec![IBig::ZERO; size], &sides, monitor);
    let mut seeds = Vec::new();
    if let Some(lattice) = lattice {
        _ = lattice.list_likely(&mut Budget::of_work(MAX_BRANCHES, monitor), &mut |seed| {
            seeds.push(seed.as_u32());
            ControlFlow::Continue(())
        });
    }
    seeds
}
