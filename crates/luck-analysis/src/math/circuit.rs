//! A Boolean circuit of XOR and majority gates with free negation, in which equal gates are one.

use std::ops::Not;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::gf2::BitVector;

/// The memory of a gate, with what is worked out for it.
pub(crate) const GATE_BYTES: usize = 128;
/// The words of inputs whose coefficients are worked out in one pass over the gates.
const PASS_WORDS: usize = 8;

/// The output of a gate, or its negation. A gate comes after those that it reads in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    /// The wire that is true when this one has a value.
    pub fn equals(self, value: bool) -> Self {
        if value { self } else { !self }
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self <= Self::TRUE
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }
}

impl Not for Wire {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    False,
    Input(u32),
    /// A bit that the circuit does not work out. Each has a number of its own.
    Opaque(u32),
    Xor([Wire; 2]),
    Majority([Wire; 3]),
}

/// The worst kind of gate that a wire depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Linear,
    Nonlinear,
    Opaque,
}

impl Gate {
    fn operands(&self) -> &[Wire] {
        match self {
            Gate::Xor(wires) => wires,
            Gate::Majority(wires) => wires,
            Gate::False | Gate::Input(_) | Gate::Opaque(_) => &[],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Circuit(IndexMap<Gate, Kind, FxBuildHasher>);

impl Default for Circuit {
    fn default() -> Self {
        Self(IndexMap::from_iter([(Gate::False, Kind::Linear)]))
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn gate(&self, number: usize) -> Gate {
        *self.0.get_index(number).expect("a gate of this circuit").0
    }

    pub fn kind(&self, wire: Wire) -> Kind {
        self.0[wire.gate()]
    }

    fn add(&mut self, gate: Gate, kind: Kind) -> Wire {
        let kind = gate.operands().iter().map(|&wire| self.kind(wire)).fold(kind, Kind::max);
        Wire(2 * self.0.insert_full(gate, kind).0 as u32)
    }

    pub fn input(&mut self, number: usize) -> Wire {
        self.add(Gate::Input(number as u32), Kind::Linear)
    }

    pub fn opaque(&mut self) -> Wire {
        self.add(Gate::Opaque(self.len() as u32), Kind::Opaque)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let [low, high] = [a.min(b), a.max(b)].map(|wire| wire.equals(!wire.is_negated()));
        let sum = match low {
            _ if low == high => Wire::FALSE,
            Wire::FALSE => high,
            _ => self.add(Gate::Xor([low, high]), Kind::Linear),
        };
        sum.equals(a.is_negated() == b.is_negated())
    }

    /// What two of three wires are, which is also AND beside a 0, OR beside a 1, and a carry.
    pub fn majority(&mut self, mut wires: [Wire; 3]) -> Wire {
        wires.sort_unstable();
        let [a, b, c] = wires;
        if a == b || b == c {
            b
        } else if a == !b {
            c
        } else if b == !c {
            a
        } else {
            self.add(Gate::Majority(wires), Kind::Nonlinear)
        }
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.majority([a, b, Wire::FALSE])
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        self.majority([a, b, Wire::TRUE])
    }

    /// It is linear if the sides differ by a constant, as in `if x & 1 == 1 { x ^= TAPS }`.
    pub fn select(&mut self, condition: Wire, yes: Wire, no: Wire) -> Wire {
        let difference = self.xor(yes, no);
        let change = self.and(condition, difference);
        self.xor(no, change)
    }

    /// The sum of the three wires of a carry, if the circuit has that.
    pub fn sum_of(&self, [a, b, c]: [Wire; 3]) -> Option<Wire> {
        let xor = |a: Wire, b: Wire| {
            let gate = Gate::Xor([a.min(b), a.max(b)].map(|wire| wire.equals(!wire.is_negated())));
            Some(Wire(2 * self.0.get_index_of(&gate)? as u32).equals(a.is_negated() == b.is_negated()))
        };
        [[a, b, c], [a, c, b], [b, c, a]].into_iter().find_map(|[a, b, c]| xor(xor(a, b)?, c))
    }

    /// The numbers of the gates that some wires depend on, in order.
    pub fn cone(&self, wires: &[Wire]) -> Vec<usize> {
        let mut is_seen = vec![false; self.len()];
        let mut waiting = wires.to_vec();
        let mut cone = Vec::new();
        while let Some(wire) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[wire.gate()], true) {
                cone.push(wire.gate());
                waiting.extend(self.gate(wire.gate()).operands());
            }
        }
        cone.sort_unstable();
        cone
    }

    /// For linear wires: the inputs whose sum each is, and whether 1 is added to that.
    pub fn linear_forms(&self, wires: &[Wire], inputs: usize) -> Vec<(BitVector, bool)> {
        let cone = self.cone(wires);
        let places = FxHashMap::from_iter(cone.iter().copied().zip(0..));
        // No operand of an XOR is negated, so the only constants are on the wires themselves.
        let steps = cone.iter().map(|&gate| match self.gate(gate) {
            Gate::Xor(operands) => (None, Some(operands.map(|wire| places[&wire.gate()]))),
            Gate::Input(number) => (Some(number as usize), None),
            _ => (None, None),
        });
        let steps: Vec<(Option<usize>, Option<[usize; 2]>)> = steps.collect();
        let words = inputs.div_ceil(64);
        let mut rows = vec![Vec::with_capacity(words); wires.len()];
        let mut coefficients = vec![[0u64; PASS_WORDS]; cone.len()];
        for first in (0..words).step_by(PASS_WORDS) {
            for (place, &(input, operands)) in steps.iter().enumerate() {
                coefficients[place] = match operands {
                    Some([a, b]) => std::array::from_fn(|word| coefficients[a][word] ^ coefficients[b][word]),
                    None => std::array::from_fn(|word| {
                        input.filter(|input| input / 64 == first + word).map_or(0, |input| 1 << (input % 64))
                    }),
                };
            }
            for (row, wire) in rows.iter_mut().zip(wires) {
                row.extend(coefficients[places[&wire.gate()]].iter().take(words - first));
            }
        }
        rows.into_iter().zip(wires).map(|(row, wire)| (BitVector::from_words(row), wire.is_negated())).collect()
    }
}
