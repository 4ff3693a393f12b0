//! What holds of all the solutions of some linear equations, when they are too many to list.

use luck_lang::Int;

use super::binary::{Binary, Systems};
use super::facts::{Fact, Facts};
use super::terms::{Term, Terms};
use crate::Output;
use crate::math::circuit::Kind;
use crate::math::gf2::{AffineSpace, BitVector};
use crate::math::splitmix::SplitMix64;

/// The most paths that are outlined together.
const MAX_PATHS: usize = 128;
/// The coming outputs that share a pass over the circuit.
const BATCH: usize = 256;
/// The solutions in a sample.
const SAMPLE: usize = 128;

/// Seeds are given by their cells.
pub(crate) struct Outline {
    /// The free bits of the first path.
    pub dimension: usize,
    /// For each coming output in turn, what it is if all the solutions agree on it.
    pub coming: Vec<Option<Output>>,
    /// For each cell, the bits in which some two solutions differ.
    pub free: Vec<Int>,
    /// The lowest solutions of the first path, in order.
    pub lowest: Vec<Vec<Int>>,
    /// Some of its solutions, drawn evenly.
    pub sample: Vec<Vec<Int>>,
}

/// The value of each term, if the bits on which all the points of a space agree settle it.
fn certain_values(terms: &Terms, binary: &mut Binary, space: &AffineSpace, roots: &[Term]) -> Vec<Option<Int>> {
    let regions = Vec::from_iter(roots.iter().map(|&root| binary.region(terms, root)));
    let blaster = &binary.blaster;
    let mut bits = Vec::new();
    for (number, (&root, region)) in roots.iter().zip(&regions).enumerate() {
        let mut touched = region.touched();
        touched.insert(root);
        for term in touched {
            let wires = blaster.word(term).wires().iter().zip(0u32..);
            let linear = wires.filter(|&(&wire, _)| !wire.is_constant() && blaster.circuit.kind(wire) == Kind::Linear);
            bits.extend(linear.map(|(&wire, bit)| (wire, (number, term, Int::ONE << bit))));
        }
    }
    let (wires, places): (Vec<_>, Vec<_>) = bits.into_iter().unzip();
    let forms = blaster.circuit.linear_forms(&wires, blaster.inputs());
    let mut given = vec![Vec::new(); roots.len()];
    for ((form, is_negated), (number, term, mask)) in forms.into_iter().zip(places) {
        if space.basis.iter().all(|change| !form.dot(change)) {
            let value = if form.dot(&space.origin) == is_negated { Int::ZERO } else { mask };
            given[number].push((term, Fact::of_bits(mask, value)));
        }
    }
    let value = |((&root, region), given)| Facts::deduce(terms, region, given)?.of(terms, root).range.single();
    roots.iter().zip(&regions).zip(given).map(value).collect()
}

/// The point that has some of the last vectors of the basis. Those are the least significant.
fn point(space: &AffineSpace, is_chosen: impl FnMut(&usize) -> bool) -> BitVector {
    let mut point = space.origin.clone();
    for place in (0..space.basis.len()).filter(is_chosen) {
        point ^= &space.basis[space.basis.len() - 1 - place];
    }
    point
}

pub(super) fn outline(Systems { executor, paths }: &mut Systems, predict: usize, limit: usize) -> Option<Outline> {
    if paths.len() > MAX_PATHS {
        return None;
    }
    let monitor = executor.theory.monitor;
    let mut outline = None::<Outline>;
    for path in paths.iter() {
        let system = &path.knowledge.system;
        let basis = system.kernel(executor.theory.blaster.inputs()).map(|change| monitor.check().ok().map(|()| change));
        let space = AffineSpace { origin: system.solution(), basis: basis.collect::<Option<_>>()? };
        let mut coming = Vec::new();
        for outputs in executor.coming(path, predict).chunks(BATCH) {
            monitor.check().ok()?;
            let values = certain_values(&executor.terms, &mut executor.theory, &space, &outputs.concat());
            coming.extend(values.chunks(outputs[0].len()).map(|cells| cells.iter().copied().collect::<Option<_>>()));
        }

        let blaster = &executor.theory.blaster;
        let origin = blaster.cells(&space.origin);
        let whole = outline.get_or_insert_with(|| {
            let nth = |number: usize| {
                point(&space, |&place| number.checked_shr(place as u32).is_some_and(|high| high & 1 == 1))
            };
            let count = 1usize.checked_shl(space.dimension() as u32).unwrap_or(usize::MAX).min(limit.max(1));
            let mut rng = SplitMix64(0);
            Outline {
                dimension: space.dimension(),
                coming: coming.clone(),
                free: vec![Int::ZERO; origin.len()],
                lowest: (0..count).map(|number| blaster.cells(&nth(number))).collect(),
                sample: (0..SAMPLE).map(|_| blaster.cells(&point(&space, |_| rng.word() & 1 == 1))).collect(),
            }
        });
        whole.coming.truncate(coming.len());
        for (agreed, own) in whole.coming.iter_mut().zip(coming) {
            agreed.take_if(|agreed| own.as_ref() != Some(agreed));
        }
        let changed = space.basis.iter().fold(BitVector::default(), BitVector::union);
        for (cell, changed) in blaster.cell_masks(&changed).into_iter().enumerate() {
            whole.free[cell] |= changed | (origin[cell] ^ whole.lowest[0][cell]);
        }
    }
    outline
}
