//! The well-known congruential generators.

use super::bits::width;
use super::candidate::Candidate;
use super::generator::{Generator, StateView, Transition};
use super::lcg::Lcg;
use super::series::Series;

#[derive(Debug)]
pub(super) struct Known {
    pub name: &'static str,
    pub lcg: Lcg,
    /// The lowest bit of the state that its own output has, and how many it has.
    pub shift: u32,
    pub bits: u32,
    /// The standard module that has it, if one does.
    pub module: Option<Module>,
}

/// How a model takes a generator from a standard module, whose state is called `lcg`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Module {
    pub name: &'static str,
    pub bindings: &'static str,
    /// The function that takes one step.
    pub step: &'static str,
}

const fn known(name: &'static str, multiplier: u128, increment: u128, modulus: u128, shift: u32, bits: u32) -> Known {
    Known { name, lcg: Lcg { multiplier, increment, max_state: modulus - 1 }, shift, bits, module: None }
}

const MERSENNE: u128 = (1 << 31) - 1;
const KNUTH: u128 = 6_364_136_223_846_793_005;

/// The commonest come first, which is the order in which they get their share of the time.
pub(super) static KNOWN: [Known; 25] = [
    known("Microsoft's rand", 214_013, 2_531_011, 1 << 32, 16, 15).in_module("msvc", "", "rand"),
    known("The rand of ANSI C", 1_103_515_245, 12_345, 1 << 32, 16, 15),
    known("The rand of BSD, and glibc's TYPE_0", 1_103_515_245, 12_345, 1 << 31, 0, 31),
    known("The rand of Borland C", 22_695_477, 1, 1 << 32, 16, 15),
    known("The Random of Delphi and Turbo Pascal", 134_775_813, 1, 1 << 32, 0, 32),
    known("The quick generator of Numerical Recipes", 1_664_525, 1_013_904_223, 1 << 32, 0, 32),
    known("The generator of java.util.Random and drand48", 0x5_DEEC_E66D, 11, 1 << 48, 17, 31)
        .in_module("java", "", "next"),
    known("Park and Miller's minimal standard", 16_807, 0, MERSENNE, 0, 31).in_module(
        "minstd",
        "multiplier = 16807; ",
        "next",
    ),
    known("Park and Miller's revised minimal standard", 48_271, 0, MERSENNE, 0, 31).in_module("minstd", "", "next"),
    known("The ANSI C multiplier with 0x6073 added", 0x41C6_4E6D, 0x6073, 1 << 32, 16, 16),
    known("The rand of musl", KNUTH, 1, 1 << 64, 33, 31),
    known("The rand of newlib", KNUTH, 1, 1 << 64, 32, 31),
    known("The generator of Knuth's MMIX", KNUTH, 1_442_695_040_888_963_407, 1 << 64, 32, 32),
    known("Marsaglia's 69069", 69_069, 1, 1 << 32, 0, 32),
    known("The Rnd of Visual Basic", 0xFD_43FD, 0xC3_9EC3, 1 << 24, 0, 24),
    known("The generator that multiplies by 0x6C078965", 0x6C07_8965, 1, 1 << 32, 16, 16),
    known("The generator that multiplies by 0x5D588B65", 0x5D58_8B65, 1, 1 << 32, 16, 16),
    known("The 32-bit generator of the Nintendo DS", 0x5D58_8B65, 0x26_9EC3, 1 << 32, 16, 16),
    known("The 64-bit generator of the Nintendo DS", 0x5D58_8B65_6C07_8965, 0x26_9EC3, 1 << 64, 32, 32),
    known("The random stream of Unreal Engine", 196_314_165, 907_633_515, 1 << 32, 9, 23)
        .in_module("unreal", "", "next"),
    known("IBM's RANDU", 65_539, 0, 1 << 31, 0, 31),
    known("Park and Miller's third multiplier", 69_621, 0, MERSENNE, 0, 31),
    known("Grogono's generator", 25_173, 13_849, 1 << 16, 0, 16),
    known("The RND of Sinclair BASIC", 75, 74, 65_537, 0, 16),
    known("The portable generator with 9301 and 49297", 9301, 49_297, 233_280, 0, 18),
];

impl Known {
    const fn in_module(self, name: &'static str, bindings: &'static str, step: &'static str) -> Self {
        Self { module: Some(Module { name, bindings, step }), ..self }
    }

    pub fn generator(&self, view: StateView) -> Generator {
        Generator { rule: Transition::Lcg(self.lcg), view, name: Some(self.name) }
    }

    /// How many outputs it has, which is what a game divides by to scale one.
    pub fn values(&self) -> u128 {
        (self.lcg.max_state + 1).min(1 << self.bits)
    }

    /// How far a view is from its own output. Where several share their constants, the nearest gives the name.
    pub fn distance(&self, view: &StateView) -> u32 {
        2 * self.shift.abs_diff(view.shift) + self.bits.abs_diff(view.bits)
    }
}

/// Each of them, for a log of whole states or of their low bits. None is fitted on more than the value that it starts
/// from.
pub(super) fn in_full(series: &Series) -> Vec<Candidate> {
    // Any small generator has the low byte of somebody's constants.
    const MIN_BITS: u32 = 15;
    let last = series.len() - 1;
    let bits = series.width_from(series.len() / 2);
    let mut all = Vec::new();
    for known in &KNOWN {
        let widths = [width(known.lcg.max_state), bits, bits + 1].into_iter();
        let widths = widths.filter(|tried| (bits.max(MIN_BITS)..=width(known.lcg.max_state)).contains(tried));
        all.extend(widths.map(|bits| (known, StateView::new(0, bits).signed_at(series.signed))));
    }
    all.sort_by_key(|(known, view)| (view.bits != width(known.lcg.max_state), known.distance(view)));
    let candidate = |(known, view): (&Known, StateView)| {
        let generator = known.generator(view);
        if !generator.is_visible() {
            return None;
        }
        Some(Candidate { state: generator.state_of(series.values[last])?, generator, at: last, fitted: Vec::new() })
    };
    all.into_iter().filter_map(candidate).collect()
}
