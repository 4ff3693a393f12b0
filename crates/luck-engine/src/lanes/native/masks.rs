//! Picks the instructions for masks, which is where the two instruction sets differ.
//!
//! AVX-512 has registers for masks, every comparison, and can compare within a mask. AVX2 keeps
//! masks in vectors and has only "equal" and signed "greater", so there a mask may be held inverted.

use iced_x86::Code::*;

use super::listing::{Class, Instruction, Var};
use super::select::{ADD, AND, MIN, OR, Selector};
use crate::kernel::{Logic, Node, Test, Value, WordOp};

#[derive(Clone, Copy, Debug)]
pub(super) struct Mask {
    pub var: Var,
    pub is_inverted: bool,
}

impl Mask {
    fn inverted_if(self, invert: bool) -> Self {
        Self { is_inverted: self.is_inverted != invert, ..self }
    }
}

impl Selector<'_> {
    pub fn test(&mut self, test: Test, a: Value, b: Value) -> Mask {
        if self.is_avx512 {
            return self.compare(test, a, b, false, None);
        }
        let are_positive = (self.kernel.maybe_ones[a.0] | self.kernel.maybe_ones[b.0]).cast_signed() >= 0;
        let [a, b] = if test == Test::Le { [b, a] } else { [a, b] }.map(|value| self.var(value));
        let equal = |selector: &mut Self, a, b| selector.commuting([VEX_Vpcmpeqd_ymm_ymm_ymmm256; 2], a, b);
        let (var, is_inverted) = match test {
            Test::Eq | Test::Ne => (equal(self, a, b), false),
            _ if are_positive => (self.vector(Instruction::new(VEX_Vpcmpgtd_ymm_ymm_ymmm256, &[b, a])), false),
            _ => {
                let least = self.commuting(MIN, a, b);
                (equal(self, least, b), true)
            }
        };
        // "Not equal" and "at most" are the opposites of "equal" and of "less" the other way round.
        Mask { var, is_inverted }.inverted_if(matches!(test, Test::Ne | Test::Le))
    }

    /// On AVX-512: a test or its opposite, within a mask.
    fn compare(&mut self, test: Test, a: Value, b: Value, is_negated: bool, mask: Option<Var>) -> Mask {
        let instruction = match (test, self.get(a), self.get(b)) {
            (Test::Eq | Test::Ne, &Node::Word(WordOp::And, a, b), Node::Const(0)) => {
                let codes = [EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, EVEX_Vptestnmd_kr_k1_zmm_zmmm512b32];
                Instruction::new(codes[usize::from((test == Test::Eq) != is_negated)], &[self.var(a), self.var(b)])
            }
            _ => {
                // The third bit of a predicate negates it. A constant goes last, where it needs no register.
                let (predicate, sources) = match (test, self.get(a)) {
                    (Test::Eq, _) => (0, [a, b]),
                    (Test::Ne, _) => (4, [a, b]),
                    (Test::Lt, Node::Const(_)) => (6, [b, a]),
                    (Test::Le, Node::Const(_)) => (5, [b, a]),
                    (Test::Lt, _) => (1, [a, b]),
                    (Test::Le, _) => (2, [a, b]),
                };
                let sources = sources.map(|value| self.var(value));
                Instruction::new(EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, &sources)
                    .with_immediate(predicate ^ u8::from(is_negated) << 2)
            }
        };
        Mask { var: self.listing.compute(Class::Mask, Instruction { mask, ..instruction }), is_inverted: false }
    }

    pub fn logic(&mut self, logic: Logic, a: Value, b: Value) -> Mask {
        let first = self.results[a.0];
        let second = self.results[b.0];
        if !self.is_avx512 {
            let is_or = logic == Logic::Or;
            return self.both(first.inverted_if(is_or), second.inverted_if(logic != Logic::And)).inverted_if(is_or);
        }
        let (code, sources) = match (logic, self.get(b)) {
            (Logic::And | Logic::AndNot, &Node::Test(test, x, y)) => {
                return self.compare(test, x, y, logic == Logic::AndNot, Some(first.var));
            }
            (Logic::And, _) => (VEX_Kandw_kr_kr_kr, [first.var, second.var]),
            (Logic::AndNot, _) => (VEX_Kandnw_kr_kr_kr, [second.var, first.var]),
            (Logic::Or, _) => (VEX_Korw_kr_kr_kr, [first.var, second.var]),
        };
        Mask {
            var: self.listing.compute(Class::Mask, Instruction { memory: None, ..Instruction::new(code, &sources) }),
            is_inverted: false,
        }
    }

    /// On AVX2: the `and` of two masks or words, either of which may be inverted.
    fn both(&mut self, a: Mask, b: Mask) -> Mask {
        let var = match (a.is_inverted, b.is_inverted) {
            (false, false) => self.commuting(AND, a.var, b.var),
            (true, false) => self.vector(Instruction::new(VEX_Vpandn_ymm_ymm_ymmm256, &[a.var, b.var])),
            (false, true) => return self.both(b, a),
            (true, true) => self.commuting(OR, a.var, b.var),
        };
        Mask { var, is_inverted: a.is_inverted && b.is_inverted }
    }

    pub fn select(&mut self, mask: Value, yes: Value, no: Value) -> Var {
        match self.get(no) {
            Node::Const(0) if !self.is_avx512 => self.both(self.results[mask.0], self.results[yes.0]).var,
            // An addition can leave the other lanes as they are.
            _ if self.is_avx512
                && let Node::Word(WordOp::Add, a, b) = *self.get(yes)
                && (a == no || b == no) =>
            {
                let sum = Instruction::new(ADD[1], &[self.var(a), self.var(b)]);
                self.vector(Instruction { start: Some(self.var(no)), mask: Some(self.var(mask)), ..sum })
            }
            _ => self.blend(self.results[mask.0], self.var(yes), self.var(no)),
        }
    }

    pub fn blend(&mut self, mask: Mask, yes: Var, no: Var) -> Var {
        let [clear, set] = if mask.is_inverted { [yes, no] } else { [no, yes] };
        self.vector(match self.is_avx512 {
            true => Instruction {
                mask: Some(mask.var),
                ..Instruction::new(EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32, &[clear, set])
            },
            false => Instruction {
                memory: Some(1),
                ..Instruction::new(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &[clear, set, mask.var])
            },
        })
    }
}
