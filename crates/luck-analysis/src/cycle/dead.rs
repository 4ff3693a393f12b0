//! The length of a loop with its dead bits too.
//!
//! Dead bits never steer a step. So where a variable is only added to and multiplied, a whole lap of the
//! loop is one affine map on its dead bits, and two games show which. Each stretch of the loop is
//! played for itself, and their maps are joined.

use dashu_int::{IBig, UBig};
use luck_engine::BatchError;
use luck_lang::Int;
use rustc_hash::FxHashMap;

use super::Loop;
use super::machines::Machines;
use super::taint::is_affine;
use crate::game::linear_step::LinearStep;
use crate::game::machine::Machine;
use crate::game::packing::Slot;
use crate::game::walker::{Key, WalkProgram, Walker};
use crate::math::integers::{lcm, signed, unsigned};
use crate::math::linear::{Map, Periods};
use crate::tuning::cycle::MAX_LAP_STEPS;

/// What a lap costs beside its steps, in steps, so that very short loops are bounded too.
const LAP_OVERHEAD: u64 = 16;

type PackedState = Box<[u32]>;

/// Sets each loop's `full_length`, where that is cheap to get.
pub(super) fn add_full_lengths(machines: &Machines, loops: &mut [Loop]) {
    let Some(whole) = &machines.whole else { return };
    let live = &machines.live;
    let live_slot: FxHashMap<_, _> = live.cells.iter().zip(0..).collect();
    let places: Vec<Option<usize>> = whole.cells.iter().map(|cell| live_slot.get(cell).copied()).collect();
    let live_mask = |place: &Option<usize>| place.map_or(Int::ZERO, |place| live.packing.slots[place].mask);
    let dead: Vec<_> =
        whole.packing.slots.iter().zip(&places).map(|(slot, place)| slot.mask & !live_mask(place)).collect();
    if dead.iter().all(|&mask| mask == 0) {
        for found in loops {
            found.full_length = Some(found.length.clone());
        }
        return;
    }
    if loops.iter().all(|found| found.path.is_empty()) {
        let Some(linear_step) = LinearStep::of(whole) else { return };
        for found in loops {
            let start = |seeds| whole.start(machines.question.model, seeds, &machines.resources.monitor).ok()?;
            found.full_length = found.example.as_ref().and_then(start).map(|state| linear_step.rho(&state).length);
        }
        return;
    }

    let widened = |words: &Vec<u32>| -> Vec<Int> {
        let values = live.packing.decode(words);
        let value = |(place, slot): (&Option<usize>, &Slot)| {
            place.map_or(Int::ZERO.clamp(slot.range.lo, slot.range.hi), |place| values[place])
        };
        places.iter().zip(&whole.packing.slots).map(value).collect()
    };
    let samples: Vec<_> = loops
        .iter()
        .flat_map(|found| &found.path)
        .take(64)
        .map(|(words, _)| whole.packing.encode(&widened(words)))
        .collect();
    let walk_program = WalkProgram::new(whole, &samples, machines.resources);
    let mut walker = walk_program.walker(&machines.resources.monitor);
    let is_affine = is_affine(whole, &dead);
    let mut left = MAX_LAP_STEPS;
    for found in loops.iter_mut().filter(|found| !found.path.is_empty()) {
        let (states, steps): (Vec<_>, Vec<_>) =
            found.path.iter().map(|(words, steps)| (widened(words), *steps)).unzip();
        let laps = match is_affine {
            true => laps_by_probing(whole, &dead, &states, &steps, &mut walker),
            false => laps_by_walking(
                PackedState::of(&whole.packing.encode(&states[0])),
                &found.length,
                &mut left,
                &mut walker,
            ),
        };
        let Ok(laps) = laps else { return };
        found.full_length = laps.map(|laps| laps * &found.length);
    }
}

/// The laps after which affine dead bits repeat. Each stretch is a map x -> a x + c on the dead bits of a slot, and
/// playing it from x = 0 and from x = 1 gives c and a + c. The laps are the least common multiple of the slots'
/// periods.
fn laps_by_probing(
    whole: &Machine,
    dead: &[Int],
    states: &[Vec<Int>],
    steps: &[u32],
    walker: &mut Walker,
) -> Result<Option<UBig>, BatchError> {
    let packing = &whole.packing;
    let mut ends = |is_nudged: bool| {
        let nudged = |(&value, &dead): (&Int, &Int)| if is_nudged { value | dead & -dead } else { value };
        let key = |state: &Vec<Int>| {
            PackedState::of(&packing.encode(&state.iter().zip(dead).map(nudged).collect::<Vec<_>>()))
        };
        let ends = walker.advance(&states.iter().map(key).collect::<Vec<_>>(), steps)?;
        Ok::<Vec<_>, BatchError>(ends.iter().map(|key| packing.decode(key)).collect())
    };
    let plain = ends(false)?;
    let nudged = ends(true)?;
    let laps = dead.iter().enumerate().filter(|(_, dead)| **dead != 0).map(|(slot, &dead)| {
        let lowest = dead.trailing_zeros();
        let mask = packing.slots[slot].mask;
        let stretch = |(plain, nudged): (&Vec<Int>, &Vec<Int>)| {
            let multiplier: IBig = signed(((nudged[slot] - plain[slot]) & mask) >> lowest);
            let increment = signed((plain[slot] & dead) >> lowest);
            Map::affine(&multiplier, &increment, unsigned((mask >> lowest) + 1))
        };
        let lap = plain.iter().zip(&nudged).map(stretch).reduce(|first, next| first.then(&next))?;
        Some(Periods::of(lap)?.rho(Int::ZERO).length)
    });
    Ok(laps.into_iter().try_fold(UBig::ONE, |all, laps| Some(lcm(&all, &laps?))))
}

/// The same by walking lap after lap until a state repeats, within the steps that are `left`.
fn laps_by_walking(
    mut state: PackedState,
    length: &UBig,
    left: &mut u64,
    walker: &mut Walker,
) -> Result<Option<UBig>, BatchError> {
    let mut seen = FxHashMap::default();
    while let Ok(length) = u32::try_from(length)
        && u64::from(length) + LAP_OVERHEAD <= *left
    {
        let lap = seen.len();
        if let Some(earlier) = seen.insert(state.clone(), lap) {
            return Ok(Some((lap - earlier).into()));
        }
        state = walker.advance(&[state], &[length])?.remove(0);
        *left = *left - u64::from(length) - LAP_OVERHEAD;
    }
    Ok(None)
}
