//! Linear equations from an output that hides a few bits of a scrambled word, as a float from xoshiro256** does.
//!
//! Each value of the hidden bits gives one value of the word, and no single bit of that need be the same for all. But
//! those values are few, so they lie in a small affine space over GF(2), whose equations hold whichever is right.

use luck_lang::{Int, Interval};

use super::bit_rules::WHOLE;
use super::determined::Determined;
use super::facts::{Facts, Region};
use super::terms::{Term, Terms};
use crate::math::gf2::Echelon;
use crate::math::integers::{gather, spread};

/// The most hidden bits, each value of which is tried.
const MAX_HIDDEN_BITS: u32 = 12;
/// The most values that are considered for the guess.
const MAX_PIVOTS: usize = 4;

/// Masks of the bits of a `word`, each with the parity that those bits must have.
pub(super) fn parities(terms: &Terms, region: &Region, facts: &Facts, word: Term) -> Vec<(Int, bool)> {
    let nothing = Determined::new(region, facts);
    let hidden = |term| facts.of(terms, term).hidden();
    let pivots = region.terms.iter().rev().filter(|&&term| nothing.mask(terms, term) != WHOLE);
    let pivots = pivots.filter(|&&term| hidden(term).count_ones() <= MAX_HIDDEN_BITS && !terms.range(term).is_signed());
    let guesses = pivots.take(MAX_PIVOTS).map(|&pivot| {
        let determined = nothing.with_guess(terms, pivot);
        let mask = determined.mask(terms, word) & hidden(word);
        (pivot, determined, mask)
    });
    let mut useful = guesses.filter(|(pivot, _, mask)| mask.count_ones() > hidden(*pivot).count_ones());
    let Some((pivot, determined, mask)) = useful.next() else { return Vec::new() };

    let fact = facts.of(terms, pivot);
    let guessed =
        Interval::unsigned(fact.hidden().count_ones()).values().map(|bits| fact.value | spread(bits, fact.hidden()));
    let mut points = guessed
        .filter(|&value| fact.range.contains(value))
        .map(|value| gather(determined.evaluate(terms, value, word), mask));
    let Some(origin) = points.next() else { return Vec::new() };
    let width = mask.count_ones() as usize;
    let mut directions = Echelon::default();
    for point in points {
        directions.insert(point ^ origin, 0u128);
        if directions.rank() == width {
            break;
        }
    }
    let normals = directions.kernel(width).map(|normal| normal.to_int());
    normals.map(|normal| (spread(normal, mask), (normal & origin).count_ones() % 2 == 1)).collect()
}
