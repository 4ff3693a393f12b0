//! Lists the states of a congruential generator that give some values, without trying them all.

use std::ops::ControlFlow;

use dashu_int::{IBig, UBig};
use luck_engine::Monitor;
use luck_lang::{Int, Interval};

use super::bits::{mask, width};
use super::generator::{Reduction, StateView};
use super::lcg::Lcg;
use crate::math::budget::Budget;
use crate::math::integers::{bounded, signed};
use crate::math::lattice::Lattice;
use crate::math::modular::quotient;

/// The most states that are listed.
const MAX_STATES: usize = 256;
/// The fewest high bits that a bit-sliced sweep takes at once: as many as keep its sets in the cache.
const MIN_HIGH_BITS: u32 = 12;
/// The most, for a view that needs more.
const MAX_HIGH_BITS: u32 = 16;

/// How the states are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Solver {
    /// For a small modulus.
    Sweep,
    /// For single bits and for odd remainders, which tell a lattice too little.
    BitSliced,
    /// For a remainder by this bound, if that is even or the output is wide.
    Sieve(u64),
    /// For any other view: a truncated LCG is a closest vector problem, which lattice reduction solves.
    Lattice,
}

impl Solver {
    /// Where the modulus is a power of two, the view has to end at its top.
    pub fn of(lcg: Lcg, view: &StateView) -> Self {
        match view.reduction {
            _ if width(lcg.max_state) <= if lcg.is_binary() { MIN_HIGH_BITS } else { 18 } => Self::Sweep,
            _ if !lcg.is_binary() => Self::Lattice,
            Reduction::Remainder(bound) if view.bits > MAX_HIGH_BITS || bound % 2 == 0 => Self::Sieve(bound),
            Reduction::Remainder(_) => Self::BitSliced,
            _ if view.bits == 1 => Self::BitSliced,
            _ => Self::Lattice,
        }
    }

    /// Roughly, in microseconds.
    pub fn cost(self, lcg: Lcg, view: &StateView, observations: usize) -> f64 {
        let states = lcg.max_state as f64;
        let observations = observations as f64;
        match self {
            Self::Sweep => states / 100.0,
            Self::BitSliced => {
                states / 30_000.0 + f64::from(view.bits.max(MIN_HIGH_BITS)).exp2() * observations / 100.0
            }
            Self::Sieve(bound) => {
                let sieved = f64::from(bound.trailing_zeros()) * (observations - 1.0);
                let lows = f64::from(view.shift).exp2();
                (lows + (states / sieved.exp2()).max(states / lows / 16.0) / bound as f64) / 150.0
            }
            Self::Lattice => 30.0 + observations.powi(3) / 3.0 + (observations * 0.72).exp2() / 10.0,
        }
    }
}

/// A value before its sign and its base, and the steps since the one before it.
#[derive(Clone, Copy)]
pub(super) struct Observation {
    pub value: u128,
    pub steps: usize,
}

/// The high bits that one observation allows, for a bit-sliced sweep.
struct AllowedHighs {
    /// The map from the first state to that of the observation, and the inverse of its multiplier.
    multiplier: u64,
    increment: u64,
    inverse: u64,
    /// The set of bits, three times over. A copy for each place in a byte makes every rotation a slice.
    copies: [Vec<u8>; 8],
}

/// A generator with known constants, and some values that it gave.
pub(super) struct StateRecovery<'a> {
    lcg: Lcg,
    view: StateView,
    /// For each observation, the map from the state at the first one to its own, and its value.
    observations: Vec<(Lcg, u128)>,
    monitor: &'a Monitor,
}

impl<'a> StateRecovery<'a> {
    pub fn new(lcg: Lcg, view: &StateView, observations: &[Observation], monitor: &'a Monitor) -> Self {
        let linear = Lcg { increment: 0, ..lcg };
        let mut jump = Lcg { multiplier: 1, increment: 0, ..lcg };
        let jumped = observations.iter().enumerate().map(|(at, observation)| {
            for _ in 0..if at == 0 { 0 } else { observation.steps } {
                jump.multiplier = linear.step(jump.multiplier);
                jump.increment = lcg.step(jump.increment);
            }
            (jump, observation.value)
        });
        Self {
            lcg,
            view: StateView { base: Int::ZERO, signed: None, ..view.clone() },
            observations: jumped.collect(),
            monitor,
        }
    }

    /// The states at the first observation. Only a lattice takes from the budget, and gives up when it is spent.
    pub fn solve(&self, solver: Solver, budget: &mut Budget) -> Vec<u128> {
        match solver {
            Solver::Sweep => {
                let opening = (0..=self.lcg.max_state).filter(|&state| self.shows(state, self.observations[0].1));
                opening.filter(|&state| self.fits(state)).take(MAX_STATES).collect()
            }
            Solver::BitSliced => self.bit_sliced().unwrap_or_default(),
            Solver::Sieve(bound) => self.sieve(bound),
            Solver::Lattice => self.lattice(budget).unwrap_or_default(),
        }
    }

    fn shows(&self, state: u128, value: u128) -> bool {
        self.view.show(state).as_u128() == value
    }

    fn fits(&self, state: u128) -> bool {
        self.observations.iter().all(|&(jump, value)| self.shows(jump.step(state), value))
    }

    /// The high bits of a later state are A × high + c, where only c depends on the low bits. That is A × (high + c /
    /// A). So the highs that an observation allows are one set of bits, rotated by c / A, and a vector instruction
    /// tests a hundred.
    fn bit_sliced(&self) -> Option<Vec<u128>> {
        let high_bits = self.view.bits.max(MIN_HIGH_BITS);
        let low_bits = width(self.lcg.max_state) - high_bits;
        let highs = 1usize << high_bits;
        let mut sets = Vec::new();
        for &(jump, value) in &self.observations {
            let allows = |high: usize| self.shows(jump.multiplier.wrapping_mul((high as u128) << low_bits), value);
            let byte = |at: usize| (0..8).fold(0, |byte, bit| byte | u8::from(allows(8 * at + bit)) << bit);
            let bytes = Vec::from_iter((0..highs / 8).map(byte)).repeat(3);
            let copy = |by: usize| {
                Vec::from_iter(bytes.windows(2).map(|pair| (u16::from_le_bytes([pair[0], pair[1]]) >> by) as u8))
            };
            sets.push(AllowedHighs {
                multiplier: jump.multiplier as u64,
                increment: jump.increment as u64,
                inverse: jump.inverse()?.multiplier as u64,
                copies: std::array::from_fn(copy),
            });
        }
        let opening = &sets[0].copies[0][..highs / 8];
        let first = opening.iter().position(|&byte| byte != 0)?;
        let last = opening.iter().rposition(|&byte| byte != 0)?;
        let enough = (f64::from(high_bits) / self.view.rate()) as usize;
        let mut alive = vec![0; last + 1 - first];
        let mut states = Vec::new();
        for low in (0..1u64 << low_bits).take_while(|_| self.monitor.check().is_ok()) {
            alive.copy_from_slice(&opening[first..=last]);
            let is_alive =
                sets.iter().enumerate().skip(1).all(|(at, AllowedHighs { multiplier, increment, inverse, copies })| {
                    let carried = low.wrapping_mul(*multiplier).wrapping_add(*increment) >> low_bits;
                    let by = carried.wrapping_mul(*inverse) as usize & (highs - 1);
                    for (byte, allowed) in alive.iter_mut().zip(&copies[by % 8][first + by / 8..]) {
                        *byte &= allowed;
                    }
                    at < enough || alive.iter().fold(0, |any, byte| any | byte) != 0
                });
            if is_alive {
                let highs = (0..8 * alive.len()).filter(|at| alive[at / 8] >> (at % 8) & 1 == 1);
                states.extend(highs.map(|at| ((8 * first + at) as u128) << low_bits | u128::from(low)));
            }
            if states.len() >= MAX_STATES {
                break;
            }
        }
        states.truncate(MAX_STATES);
        Some(states)
    }

    /// An even bound passes on some bits as they are, which rules out nearly every value of the bits below the output.
    fn sieve(&self, bound: u64) -> Vec<u128> {
        const MAX_SWEPT_STATES: u64 = 1 << 27;
        let shift = self.view.shift;
        let most = mask(self.view.bits) as u64;
        let passed = (1u64 << bound.trailing_zeros()) - 1;
        let tests = self.observations[1..]
            .iter()
            .map(|&(jump, value)| [jump.multiplier, jump.increment, value].map(|word| word as u64));
        let tests = Vec::from_iter(tests);
        let first = self.observations[0].1 as u64;
        let output = |state: u64, multiplier: u64, increment: u64| {
            state.wrapping_mul(multiplier).wrapping_add(increment) >> shift & most
        };
        let lows = (0..1u64 << shift).filter(|low| {
            tests.iter().all(|&[multiplier, increment, value]| {
                (output(first << shift | low, multiplier, increment) ^ value) & passed == 0
            })
        });
        // Many lows pass only if the low bits of the log hardly change, and each of them is a long sweep.
        let lows = lows
            .take(if passed > 0 { (MAX_SWEPT_STATES / (most / bound)).max(4) as usize } else { usize::MAX })
            .take_while(|_| self.monitor.check().is_ok());
        let fits = |&state: &u64| {
            tests.iter().all(|&[multiplier, increment, value]| {
                output(state, multiplier, increment) as u32 % bound as u32 == value as u32
            })
        };
        let states = lows.flat_map(|low| {
            (first..most + 1).step_by(bound as usize).map(move |high| high << shift | low).filter(fits)
        });
        states.take(MAX_STATES).map(u128::from).collect()
    }

    /// Each observation confines its state to a range. With an odd modulus, x = v + n × q has x / n = v / n + q, which
    /// is in one too.
    fn lattice(&self, budget: &mut Budget) -> Option<Vec<u128>> {
        let &StateView { shift, ref reduction, .. } = &self.view;
        let lcg = self.lcg;
        let modulus = lcg.modulus();
        let size = self.observations.len();
        let divisor =
            if lcg.is_binary() || matches!(reduction, Reduction::Scaled(..)) { 1 } else { self.view.most() + 1 };
        let reciprocal = quotient(&UBig::ONE, &divisor.into(), &modulus)?;
        let divided = |value: u128| &reciprocal * value % &modulus;
        let side = |&(_, value): &(Lcg, u128)| match *reduction {
            Reduction::Scaled(bound, whole) => {
                let edge = |value: u128| Int::from((value * whole).div_ceil(bound.into()) << shift);
                Some(Interval::new(edge(value), edge(value + 1) - 1))
            }
            _ if lcg.is_binary() => Some(Interval::new(value << shift, ((value + 1) << shift) - 1)),
            _ => Some(Interval::new(
                bounded(&divided(value)),
                bounded(&(divided(value) + lcg.max_state.checked_sub(value)? / divisor)),
            )),
        };
        let sides = self.observations.iter().map(side).collect::<Option<Vec<_>>>()?;
        let wrap = |unit: usize| Vec::from_iter((0..size).map(|at| IBig::from(at == unit) * &modulus));
        let multiples = self.observations.iter().map(|(jump, _)| jump.multiplier.into()).collect();
        let offset = self.observations.iter().map(|(jump, _)| divided(jump.increment).into()).collect();
        let lattice =
            Lattice::new([multiples].into_iter().chain((1..size).map(wrap)).collect(), offset, &sides, self.monitor)?;
        let mut states = Vec::new();
        _ = lattice.list_likely(budget, &mut |first| {
            states.extend(u128::try_from(signed(first) * divisor % &modulus));
            if states.len() < MAX_STATES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        Some(states)
    }
}
