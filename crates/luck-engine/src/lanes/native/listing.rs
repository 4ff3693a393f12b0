//! A kernel as machine instructions, over virtual registers, which are called variables here.

use iced_x86::Code;
use rustc_hash::FxHashMap;

use super::SLOT_BYTES;

/// A value that needs a register while it is used. Each is set once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Var(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Vector,
    /// The mask registers of AVX-512.
    Mask,
}

/// A place in memory, as bytes from a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Pool(usize),
    Queue(usize),
    Frame(usize),
}

impl Home {
    pub const fn slot(slot: usize) -> Self {
        Home::Frame(slot * SLOT_BYTES)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub code: Code,
    pub sources: Vec<Var>,
    /// The source that may be in memory.
    pub memory: Option<usize>,
    /// Whether its two sources may change places.
    pub commutes: bool,
    /// What the result's register has to hold beforehand.
    pub start: Option<Var>,
    /// The lanes that are written.
    pub mask: Option<Var>,
    pub immediate: Option<u8>,
    /// The operand that is only the low half of its register.
    pub half: Option<Half>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Half {
    Source,
    Result,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Compute(Var, Instruction),
    /// Reads a word for each lane from a table in the pool, or else from the banks.
    Gather {
        result: Var,
        table: Option<Home>,
        index: Var,
    },
    /// Writes words to the banks.
    Scatter {
        index: Var,
        value: Var,
    },
    /// Notes the greatest lane as progress.
    Reach(Var),
    /// Packs the lanes that take an exit: those where the mask is set, or else those where it is clear.
    Pack {
        exit: usize,
        mask: Var,
        is_inverted: bool,
        values: Vec<Var>,
    },
}

#[derive(Debug, Default)]
pub(super) struct Listing {
    /// For each variable, its class, and its place if it is in memory from the start.
    pub vars: Vec<(Class, Option<Home>)>,
    pub steps: Vec<Step>,
}

impl Instruction {
    /// One whose last source may be in memory.
    pub fn new(code: Code, sources: &[Var]) -> Self {
        let memory = sources.len().checked_sub(1);
        Self {
            code,
            sources: sources.to_vec(),
            memory,
            commutes: false,
            start: None,
            mask: None,
            immediate: None,
            half: None,
        }
    }

    pub fn with_immediate(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }
}

impl Step {
    pub fn result(&self) -> Option<Var> {
        match *self {
            Step::Compute(result, _) | Step::Gather { result, .. } => Some(result),
            _ => None,
        }
    }

    pub fn inputs(&self) -> Vec<Var> {
        self.clone().inputs_mut().into_iter().map(|input| *input).collect()
    }

    pub fn inputs_mut(&mut self) -> Vec<&mut Var> {
        match self {
            Step::Compute(_, it) => it.sources.iter_mut().chain(&mut it.start).chain(&mut it.mask).collect(),
            Step::Gather { index: only, .. } | Step::Reach(only) => vec![only],
            Step::Scatter { index, value } => vec![index, value],
            Step::Pack { mask, values, .. } => values.iter_mut().chain([mask]).collect(),
        }
    }
}

impl Listing {
    pub fn var(&mut self, class: Class, home: Option<Home>) -> Var {
        self.vars.push((class, home));
        Var(self.vars.len() - 1)
    }

    pub fn compute(&mut self, class: Class, instruction: Instruction) -> Var {
        let result = self.var(class, None);
        self.steps.push(Step::Compute(result, instruction));
        result
    }

    /// Dead-code elimination: drops the steps that were folded into others.
    pub fn prune(&mut self) {
        let mut is_needed = vec![false; self.vars.len()];
        self.steps.reverse();
        self.steps.retain(|step| {
            let stays = step.result().is_none_or(|result| is_needed[result.0]);
            for input in step.inputs() {
                is_needed[input.0] |= stays;
            }
            stays
        });
        self.steps.reverse();
    }
}

/// The constants of all kernels.
#[derive(Debug, Default)]
pub(super) struct Pool {
    pub words: Vec<u32>,
    places: FxHashMap<Vec<u32>, usize>,
}

impl Pool {
    /// The place of some words, which are repeated to fill whole slots.
    pub fn place(&mut self, words: &[u32]) -> Home {
        if let Some(&place) = self.places.get(words) {
            return Home::Pool(place);
        }
        let place = size_of_val(&self.words[..]);
        self.words.extend(words.iter().cycle().take(words.len().next_multiple_of(SLOT_BYTES / size_of::<u32>())));
        self.places.insert(words.to_vec(), place);
        Home::Pool(place)
    }
}
