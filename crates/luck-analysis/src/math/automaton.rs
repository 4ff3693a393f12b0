//! A pattern or a drought, as a deterministic finite automaton. Its alphabet is the *kinds* of output that it tells apart.

use std::collections::{BTreeSet, VecDeque};

use indexmap::IndexSet;
use luck_lang::{Diagnostic, Int, Pattern, Sight, Type};
use regex_automata::MatchKind;
use regex_automata::dfa::{Automaton as _, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, Look, Repetition};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The most kinds of output that a pattern may tell apart, since each becomes a byte for `regex-automata`.
const MAX_KINDS: usize = 256;
/// The most comparisons in finding them, a fraction of a second.
const MAX_COMPARISONS: usize = 1 << 24;
/// The most bytes at each stage of building. That allows some tens of thousands of states.
const MAX_BYTES: usize = 4 << 20;

/// The most transitions of an automaton that counts matches, or the items of a collection.
const MAX_COUNTING_TRANSITIONS: usize = 1 << 21;

/// Reads outputs, and says where a match ends. It starts in state 0.
#[derive(Clone, Debug)]
pub struct Automaton {
    /// The sets of outputs that it asks about.
    pub(crate) sights: Vec<Sight>,
    /// For each kind of output, the sights that allow it.
    pub(crate) kinds: IndexSet<Vec<bool>, FxBuildHasher>,
    /// For each state and kind, the next state.
    pub(crate) next: Vec<u32>,
    is_hit: Vec<bool>,
}

impl Automaton {
    /// A match may start anywhere, and may overlap others.
    pub fn pattern(pattern: &Pattern, output: &Type) -> Result<Self, Diagnostic> {
        let sights: IndexSet<_, FxBuildHasher> = pattern.sights().into_iter().cloned().collect();
        let kinds = kinds(&Vec::from_iter(&sights), output)
            .ok_or_else(|| Diagnostic::new(format!("the pattern tells more than {MAX_KINDS} kinds of output apart")))?;
        let class = |sight: &Sight| {
            let number = sights.get_index_of(sight).expect("a sight of the pattern");
            let bytes = (0..=u8::MAX).zip(&kinds).filter(|(_, kind)| kind[number]);
            ClassBytes::new(bytes.map(|(byte, _)| ClassBytesRange::new(byte, byte)))
        };
        let (next, is_hit) = determinise(&expression(pattern, &class), kinds.len()).ok_or_else(|| {
            Diagnostic::new("the pattern needs too large an automaton")
                .note("one such as `A.{20}B` has to remember each of the last 20 outputs")
                .help("lower its counts, or pin it to the start with `^`")
        })?;
        Ok(Self { sights: sights.into_iter().collect(), kinds, next, is_hit })
    }

    /// The same, in which only every `times`th match counts.
    pub fn every(self, times: u32) -> Result<Self, Diagnostic> {
        if times > 1 && self.is_hit(0) {
            return Err(Diagnostic::new(
                "the pattern matches before any output has come, so its matches have no count",
            ));
        } else if self.next.len().saturating_mul(times as usize) > MAX_COUNTING_TRANSITIONS.max(self.next.len()) {
            let most = (MAX_COUNTING_TRANSITIONS / self.next.len()).max(1);
            return Err(Diagnostic::new(format!("the matches of this pattern can be counted only up to {most}")));
        }
        let states = self.is_hit.len() as u32;
        let step = |count: u32, to: u32| (count + u32::from(self.is_hit(to))) % times * states + to;
        let next = (0..times).flat_map(|count| self.next.iter().map(move |&to| step(count, to))).collect();
        let is_hit = (0..times * states).map(|state| state < states && self.is_hit(state)).collect();
        Ok(Self { next, is_hit, ..self })
    }

    /// A match ends once each item has come as often as it is wanted, and then the collection starts again.
    /// An output counts for every item that it fits.
    pub fn collection(items: &[(Sight, u32)], output: &Type) -> Result<Self, Diagnostic> {
        let sights = Vec::from_iter(items.iter().map(|(sight, _)| sight));
        let states = items.iter().fold(1usize, |states, &(_, wanted)| states.saturating_mul(wanted as usize + 1));
        let kinds =
            kinds(&sights, output).filter(|kinds| states.saturating_mul(kinds.len()) <= MAX_COUNTING_TRANSITIONS);
        let kinds = kinds.ok_or_else(|| {
            Diagnostic::new("the collection can be partly complete in too many ways")
                .help("it may have up to 16 items, or fewer if several copies are wanted")
        })?;
        // A state has a digit for each item, which counts its copies.
        let step = |state: u32, kind: &[bool]| {
            let mut next = state;
            let mut place = 1;
            for (&(_, wanted), &fits) in items.iter().zip(kind) {
                if fits && state / place % (wanted + 1) < wanted {
                    next += place;
                }
                place *= wanted + 1;
            }
            next
        };
        let full = states as u32 - 1;
        let next = (0..=full).flat_map(|state| kinds.iter().map(move |kind| step(state % full, kind))).collect();
        let is_hit = (0..=full).map(|state| state == full).collect();
        Ok(Self { sights: sights.into_iter().cloned().collect(), kinds, next, is_hit })
    }

    /// A match ends each time that a run of outputs without `wanted` grows to a length.
    pub fn drought(wanted: &Sight, length: u32) -> Self {
        let next = (0..=length + 1).flat_map(|run| [(run + 1).min(length + 1), 0]).collect();
        let kinds = [vec![false], vec![true]];
        let is_hit = (0..=length + 1).map(|run| run == length).collect();
        Self { sights: vec![wanted.clone()], kinds: kinds.into_iter().collect(), next, is_hit }
    }

    /// For a chain whose outputs are the numbers below `kinds`: a match ends wherever two neighbours are a pair that `is_hit` allows.
    pub(crate) fn neighbours(kinds: u32, is_hit: &dyn Fn(u32, u32) -> bool) -> Self {
        // After the start, a state is the latest kind and whether it ended a match.
        let latest = || [None].into_iter().chain((0..2 * kinds).map(|state| Some(state / 2)));
        let row = |latest: Option<u32>| {
            (0..kinds).map(move |kind| 1 + 2 * kind + u32::from(latest.is_some_and(|latest| is_hit(latest, kind))))
        };
        let next = latest().flat_map(row).collect();
        let is_hit = (0..=2 * kinds).map(|state| state > 0 && state % 2 == 0).collect();
        let kinds = (0..kinds).map(|sight| (0..kinds).map(|kind| kind == sight).collect()).collect();
        Self { sights: Vec::new(), kinds, next, is_hit }
    }

    pub(crate) fn kind(&self, output: &[Int]) -> u32 {
        let allowed: Vec<_> = self.sights.iter().map(|sight| sight.allows(output)).collect();
        self.kinds.get_index_of(&allowed).expect("every output is of a kind") as u32
    }

    #[inline(always)]
    pub(crate) fn next(&self, state: u32, kind: u32) -> u32 {
        self.next[state as usize * self.kinds.len() + kind as usize]
    }

    /// For each state, the fewest outputs after which a match ends, or else [`u32::MAX`].
    pub(crate) fn distances(&self) -> Vec<u32> {
        let mut sources = vec![Vec::new(); self.is_hit.len()];
        for (step, &to) in self.next.iter().enumerate() {
            sources[to as usize].push(step / self.kinds.len());
        }
        let mut distances = vec![u32::MAX; sources.len()];
        let mut queue: VecDeque<_> =
            (0..sources.len()).filter(|&state| self.is_hit[state]).map(|state| (state, 0)).collect();
        while let Some((state, distance)) = queue.pop_front() {
            distances[state] = distances[state].min(distance);
            queue.extend(sources[state].drain(..).map(|source| (source, distance + 1)));
        }
        distances
    }

    /// Whether a match has just ended. In state 0 that is a match of no outputs.
    #[inline(always)]
    pub fn is_hit(&self, state: u32) -> bool {
        self.is_hit[state as usize]
    }
}

/// The ways in which an output can fit some sights and not others. The outputs are cut a cell at a time.
fn kinds(sights: &[&Sight], output: &Type) -> Option<IndexSet<Vec<bool>, FxBuildHasher>> {
    let numbered = sights.iter().enumerate();
    let choices =
        Vec::from_iter(numbered.flat_map(|(number, sight)| sight.choices().iter().map(move |cells| (number, cells))));
    let mut comparisons = 0;
    let mut fitting = BTreeSet::from([Vec::from_iter(0..choices.len())]);
    for (cell, whole) in output.ranges().enumerate() {
        for before in std::mem::take(&mut fitting) {
            let ends = before.iter().flat_map(|&choice| [choices[choice].1[cell].lo, choices[choice].1[cell].hi + 1]);
            for value in BTreeSet::from_iter(ends.chain([whole.lo]).filter(|&value| whole.contains(value))) {
                comparisons += before.len() + 16;
                if comparisons >= MAX_COMPARISONS {
                    return None;
                }
                fitting
                    .insert(before.iter().copied().filter(|&choice| choices[choice].1[cell].contains(value)).collect());
            }
        }
    }
    let mut kinds = IndexSet::default();
    for fits in fitting {
        let mut kind = vec![false; sights.len()];
        for choice in fits {
            kind[choices[choice].0] = true;
        }
        kinds.insert(kind);
        if kinds.len() > MAX_KINDS {
            return None;
        }
    }
    Some(kinds)
}

/// The pattern over bytes, each of which is a kind.
fn expression(pattern: &Pattern, class: &impl Fn(&Sight) -> ClassBytes) -> Hir {
    let each = |parts: &[Pattern]| parts.iter().map(|part| expression(part, class)).collect();
    match pattern {
        Pattern::One(sight) => Hir::class(Class::Bytes(class(sight))),
        Pattern::Start => Hir::look(Look::Start),
        Pattern::Sequence(parts) => Hir::concat(each(parts)),
        Pattern::Choice(parts) => Hir::alternation(each(parts)),
        &Pattern::Repeat(ref part, min, max) => {
            Hir::repetition(Repetition { min, max, greedy: true, sub: Box::new(expression(part, class)) })
        }
    }
}

/// The subset construction: the transitions, and the states in which a match has ended.
fn determinise(expression: &Hir, kinds: usize) -> Option<(Vec<u32>, Vec<bool>)> {
    let plain = thompson::Config::new().utf8(false).which_captures(thompson::WhichCaptures::None);
    let nfa =
        thompson::Compiler::new().configure(plain.nfa_size_limit(Some(MAX_BYTES))).build_from_hir(expression).ok()?;
    let every_match =
        dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Unanchored).accelerate(false);
    let limited = every_match.dfa_size_limit(Some(MAX_BYTES)).determinize_size_limit(Some(MAX_BYTES));
    let dfa = dense::Builder::new().configure(limited).build_from_nfa(&nfa).ok()?;

    // That automaton tells of a match one byte late. States that differ only in that are one state here.
    let row = |state| {
        let next: Vec<_> = (0..=u8::MAX).take(kinds).map(|kind| dfa.next_state(state, kind)).collect();
        (next, dfa.is_match_state(dfa.next_eoi_state(state)))
    };
    let mut rows = IndexSet::<_, FxBuildHasher>::from_iter([row(dfa.start_state(&start::Config::new()).ok()?)]);
    let mut numbers = FxHashMap::default();
    let mut next = Vec::new();
    while let Some((targets, _)) = rows.get_index(next.len() / kinds).cloned() {
        next.extend(
            targets.into_iter().map(|to| *numbers.entry(to).or_insert_with(|| rows.insert_full(row(to)).0 as u32)),
        );
    }
    Some((next, rows.into_iter().map(|(_, is_hit)| is_hit).collect()))
}
