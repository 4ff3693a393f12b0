//! Numbers the classes of seeds.
//!
//! An index is a number in a mixed radix, with a digit for the `patterns` of each cell. The first seed has the highest.

mod patterns;

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::UBig;
use luck_lang::ir::{Array, Builder, Input, Operand, Program};
use luck_lang::passes::Facts;
use luck_lang::{Int, Interval, Op};
use patterns::Patterns;
use rustc_hash::FxHashMap;

use super::seeds::Domains;
use crate::Seeds;
use crate::math::integers::{gather, spread, unsigned};
use crate::math::splitmix::scramble;

/// For each cell of each seed, the bits that are swept. They decide how the classes are numbered.
pub type LiveMasks = Vec<Vec<Int>>;

/// The bits of a cell on which all matches agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that can affect the game.
    pub live: Int,
    /// Those of them that are known.
    pub mask: Int,
    /// What they are.
    pub value: Int,
}

/// The classes of all the seeds of a model.
#[derive(Debug)]
pub(crate) struct Space {
    /// For each cell of each seed: its patterns, and the place value of its digit in the index.
    cells: Vec<Vec<(Arc<Patterns>, u128)>>,
    /// The cells that have several patterns, lowest digit first.
    digits: Vec<Arc<Patterns>>,
    /// How many seeds the other cells make of each class.
    common_weight: UBig,
    classes: u128,
    /// The logarithm of the classes, which may be too many to number.
    pub bits: f64,
    picked: Option<Vec<u64>>,
}

/// For each digit, the bits that are set in any of some patterns, and those that are clear in any.
pub type Agreement = Vec<[u128; 2]>;

/// The bits of each seed that can affect a game.
pub(crate) fn live_masks(game: &Program) -> LiveMasks {
    let live = Facts::of(game).live;
    let of = |cells: &Array| {
        let mask = |cell| cells.regs(Interval::point(cell as u64)).map(|reg| live.mask(game.entry, reg)).sum();
        (0..game.length(cells)).map(mask).collect()
    };
    game.inputs.iter().map(|input| of(&input.cells)).collect()
}

impl Space {
    /// For the inputs of a game.
    pub fn new(game: &Program, masks: &LiveMasks, domains: &Domains) -> Self {
        let mut shared = FxHashMap::default();
        let mut space = Self {
            cells: Vec::new(),
            digits: Vec::new(),
            common_weight: UBig::ONE,
            classes: 1,
            bits: 0.0,
            picked: None,
        };
        for ((input, masks), ranges) in game.inputs.iter().zip(masks).zip(&domains.0).rev() {
            let mut cells = Vec::new();
            let ty = input.cells.regs(Interval::ALL).next().map_or(input.range, |reg| game[reg].declared);
            for (&range, &mask) in ranges.iter().zip(masks).rev() {
                let patterns = Arc::clone(
                    shared.entry((ty, range, mask)).or_insert_with(|| Arc::new(Patterns::new(ty, range, mask))),
                );
                cells.push((Arc::clone(&patterns), space.classes));
                space.bits += patterns.count.as_f64().log2();
                space.classes = space.classes.saturating_mul(patterns.count.try_into().unwrap_or(u128::MAX));
                if patterns.count == 1 {
                    space.common_weight *= unsigned(patterns.spans[0].weight);
                } else {
                    space.digits.push(patterns);
                }
            }
            cells.reverse();
            space.cells.insert(0, cells);
        }
        space
    }

    /// Only such a space has indices.
    pub fn is_sweepable(&self) -> bool {
        self.classes <= 1 << 64
    }

    /// Numbers only some classes from now on, of which there has to be one.
    pub fn pick(&mut self, classes: Vec<u64>) {
        self.classes = classes.len() as u128;
        self.picked = Some(classes);
    }

    /// The number that a class had before any were picked.
    pub fn own_index(&self, index: u64) -> u64 {
        self.picked.as_ref().map_or(index, |classes| classes[index as usize])
    }

    pub fn classes(&self) -> u128 {
        self.classes
    }

    /// The seeds that stand for the class with the same live bits as some others, and the number of seeds in it, if it has any.
    pub fn class_of(&self, seeds: &Seeds) -> Option<(Seeds, UBig)> {
        let mut weight = UBig::ONE;
        let mut value = |((patterns, _), &cell): (&(Arc<Patterns>, u128), &Int)| {
            let pattern = gather(cell + patterns.raise, patterns.live);
            weight *= unsigned(patterns.spans.iter().find(|span| span.patterns.contains(pattern))?.weight);
            Some(patterns.value(pattern))
        };
        let seeds =
            self.cells.iter().zip(&seeds.0).map(|(cells, values)| cells.iter().zip(values).map(&mut value).collect());
        Some((Seeds(seeds.collect::<Option<_>>()?), weight))
    }

    pub fn masks(&self) -> LiveMasks {
        self.cells.iter().map(|cells| cells.iter().map(|(patterns, _)| patterns.live).collect()).collect()
    }

    pub fn all_seeds(&self) -> UBig {
        self.cells.iter().flatten().map(|(patterns, _)| unsigned(patterns.range.count())).product()
    }

    /// The seeds in a class, on average.
    pub fn seeds_per_class(&self) -> f64 {
        let bits: f64 = self.cells.iter().flatten().map(|(patterns, _)| patterns.range.count().as_f64().log2()).sum();
        (bits - self.bits).exp2()
    }

    /// Writes the code that sets the seeds from an index.
    pub fn decode(&self, code: &mut Builder, seeds: &[Input], index: Operand) {
        let index = match &self.picked {
            Some(classes) => code.load(&Array::table(Vec::from_iter(classes.iter().copied().map(Int::from))), index),
            None => index,
        };
        for (input, cells) in seeds.iter().zip(&self.cells) {
            for (cell, (patterns, place_value)) in
                cells.iter().enumerate().filter(|(_, (patterns, _))| patterns.live != 0)
            {
                let digit = code.op(
                    Op::Div,
                    if patterns.count == 1 { Operand::int(0) } else { index },
                    Operand::int(*place_value),
                );
                let digit = code.op(Op::Rem, digit, Operand::Const(patterns.count));
                let value = patterns.decode(code, digit);
                code.store(&input.cells, Operand::size(cell), value);
            }
        }
    }

    /// The same, from an index that comes in two words. These replace the seeds as the program's inputs.
    pub fn decode_words(&self, code: &mut Builder) {
        let seeds = std::mem::take(&mut code.program.inputs);
        let last = self.classes - 1;
        let [low, high] = [last.min(u32::MAX.into()), last >> 32].map(|most| code.input(Interval::new(0, most)));
        let high = code.op_const(Op::Shl, high.into(), 32);
        let index = code.op(Op::Or, high, low.into());
        let index = code.op_const(Op::Min, index, last);
        self.decode(code, &seeds, index);
    }

    /// Endless indices, spread evenly.
    pub fn spread(&self) -> impl Iterator<Item = u64> + use<> {
        let classes = self.classes;
        (0..).map(move |number| ((u128::from(scramble(number)) * classes) >> 64) as u64)
    }

    /// The number of seeds that a class stands for, if that is the same for all.
    pub fn even_weight(&self) -> Option<UBig> {
        let weight = |patterns: &Arc<Patterns>| {
            if let [only] = &patterns.spans[..] { Some(unsigned(only.weight)) } else { None }
        };
        Some(self.digits.iter().map(weight).product::<Option<UBig>>()? * &self.common_weight)
    }

    /// Sorts classes by the number of seeds that each stands for.
    pub fn by_weight(&self, indices: Vec<u64>) -> Vec<(UBig, Vec<u64>)> {
        if let Some(weight) = self.even_weight() {
            return vec![(weight, indices)];
        }
        let mut kinds = BTreeMap::<Vec<Int>, Vec<u64>>::new();
        let weights = |index: u64| {
            let weight = |rest: &mut u128, patterns: &Arc<Patterns>| {
                let digit = std::mem::replace(rest, *rest / patterns.count.as_u128()) % patterns.count.as_u128();
                Some(patterns.span(digit.into()).weight)
            };
            self.digits.iter().scan(index.into(), weight).collect()
        };
        for index in indices {
            kinds.entry(weights(index)).or_default().push(index);
        }
        let whole = |weights: Vec<Int>| weights.into_iter().map(unsigned).product::<UBig>() * &self.common_weight;
        kinds.into_iter().map(|(weights, indices)| (whole(weights), indices)).collect()
    }

    /// The seeds that stand for a class.
    pub fn seeds(&self, index: u64) -> Seeds {
        let value = |(patterns, place_value): &(Arc<Patterns>, u128)| {
            patterns
                .value(patterns.pattern(Int::from(u128::from(self.own_index(index)) / place_value) % patterns.count))
        };
        Seeds(self.cells.iter().map(|cells| cells.iter().map(value).collect()).collect())
    }

    /// The number of seeds in some classes, and the bits on which their patterns agree.
    pub fn survey(&self, indices: &[u64]) -> (UBig, Agreement) {
        // This runs for every match, so it is done in machine words, a digit at a time.
        let mut rests: Vec<_> = indices.iter().map(|&index| (self.own_index(index), 0u64)).collect();
        let mut agreement = Vec::new();
        for (place, patterns) in self.digits.iter().enumerate() {
            let spans: Vec<_> =
                patterns.spans.iter().map(|span| (span.first_digit.as_u64(), span.patterns.lo.as_u128())).collect();
            let is_highest = place + 1 == self.digits.len();
            let count = patterns.count.as_u64();
            let mut seen = [0; 2];
            for (rest, kind) in &mut rests {
                let digit = if is_highest { *rest } else { std::mem::replace(rest, *rest / count) % count };
                let span = spans.partition_point(|&(first, _)| first <= digit) - 1;
                let pattern = spans[span].1 + u128::from(digit - spans[span].0);
                *kind = *kind * spans.len() as u64 + span as u64;
                seen = [seen[0] | pattern, seen[1] | !pattern];
            }
            agreement.push(seen);
        }
        let mut kinds = FxHashMap::<u64, usize>::default();
        for run in rests.chunk_by(|a, b| a.1 == b.1) {
            *kinds.entry(run[0].1).or_default() += run.len();
        }
        let weigh = |(mut kind, classes): (u64, usize)| {
            let weights = self.digits.iter().rev().map(|patterns| {
                let spans = patterns.spans.len() as u64;
                let span = kind % spans;
                kind /= spans;
                unsigned(patterns.spans[span as usize].weight)
            });
            weights.product::<UBig>() * classes
        };
        (kinds.into_iter().map(weigh).sum::<UBig>() * &self.common_weight, agreement)
    }

    pub fn known(&self, agreement: &Agreement) -> Vec<Vec<KnownBits>> {
        let mut digits = agreement.iter().rev().map(|seen| seen.map(Int::from));
        let mut known = |(patterns, _): &(Arc<Patterns>, u128)| {
            let only = patterns.spans[0].patterns.lo;
            let [set, clear] = if patterns.count == 1 { [only, !only] } else { digits.next().unwrap_or_default() };
            let mask = spread(set ^ clear, patterns.live);
            KnownBits { live: patterns.live, mask, value: (spread(set, patterns.live) ^ patterns.raise) & mask }
        };
        self.cells.iter().map(|cells| cells.iter().map(&mut known).collect()).collect()
    }
}
