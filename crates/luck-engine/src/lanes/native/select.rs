//! Instruction selection for the nodes that give words.
//!
//! Each node gets instructions of its own. A node may also take in one that feeds it, and whatever
//! is then unused is pruned.

use iced_x86::Code::{self, *};
use luck_lang::Float;

use super::listing::{Class, Half, Home, Instruction, Listing, Pool, Step, Var};
use super::masks::Mask;
use super::{LANE_NUMBERS, slot};
use crate::kernel::{Kernel, Memory, Node, RealOp, Shuffle, Value, WordOp};
use crate::lanes::Page;

/// The variable that is the mask of the lanes that hold a game.
pub(super) const VALID: Var = Var(0);

/// An instruction for AVX2, and for AVX-512.
type Codes = [Code; 2];

pub(super) const AND: Codes = [VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32];
pub(super) const OR: Codes = [VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32];
pub(super) const MIN: Codes = [VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32];
pub(super) const ADD: Codes = [VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32];
const SUB: Codes = [VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32];
const PERMUTE: Codes = [VEX_Vpermd_ymm_ymm_ymmm256, EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32];
pub(super) const MAX: Codes = [VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32];

pub(super) struct Selector<'a> {
    pub is_avx512: bool,
    pub kernel: &'a Kernel,
    pub listing: Listing,
    pool: &'a mut Pool,
    /// For each node so far, its variable. That of a mask may hold its opposite.
    pub results: Vec<Mask>,
}

/// `None` if some node has no instruction.
pub(super) fn select(kernel: &Kernel, memory: Memory, is_avx512: bool, pool: &mut Pool) -> Option<Listing> {
    let mut selector = Selector { is_avx512, kernel, listing: Listing::default(), pool, results: Vec::new() };
    selector.listing.var(selector.mask_class(), Some(Home::slot(slot::VALID)));
    for (index, node) in kernel.nodes.iter().enumerate() {
        let result = selector.node(node, memory)?;
        selector.results.push(result);
        // An exit is taken as soon as it can be, which frees its registers.
        for (exit, taken) in
            kernel.exits.iter().enumerate().filter(|(_, exit)| exit.inputs().max() == Some(Value(index)))
        {
            let Mask { var: mask, is_inverted } = selector.results[taken.mask.0];
            let values = taken.values.iter().map(|&value| selector.var(value)).collect();
            selector.listing.steps.push(Step::Pack { exit, mask, is_inverted, values });
        }
    }
    selector.listing.prune();
    Some(selector.listing)
}

impl Selector<'_> {
    pub fn var(&self, value: Value) -> Var {
        self.results[value.0].var
    }

    pub fn get(&self, value: Value) -> &Node {
        &self.kernel.nodes[value.0]
    }

    pub fn mask_class(&self) -> Class {
        if self.is_avx512 { Class::Mask } else { Class::Vector }
    }

    fn constant(&mut self, words: &[u32]) -> Var {
        let home = self.pool.place(words);
        self.listing.var(Class::Vector, Some(home))
    }

    fn instruction(&self, codes: Codes, sources: &[Var]) -> Instruction {
        Instruction::new(codes[usize::from(self.is_avx512)], sources)
    }

    pub fn vector(&mut self, instruction: Instruction) -> Var {
        self.listing.compute(Class::Vector, instruction)
    }

    pub fn commuting(&mut self, codes: Codes, a: Var, b: Var) -> Var {
        self.vector(Instruction { commutes: true, ..self.instruction(codes, &[a, b]) })
    }

    fn node(&mut self, node: &Node, memory: Memory) -> Option<Mask> {
        let var = match *node {
            Node::Const(word) => self.constant(&[word]),
            Node::Double(bits) => self.constant(&[bits as u32, (bits >> 32) as u32]),
            Node::Flag(holds) => {
                let home = self.pool.place(&[u32::from(holds).wrapping_neg()]);
                self.listing.var(self.mask_class(), Some(home))
            }
            Node::Valid => VALID,
            Node::Index => self.listing.var(Class::Vector, Some(Home::slot(slot::INDEX))),
            Node::IndexHigh => self.listing.var(Class::Vector, Some(Home::slot(slot::INDEX_HIGH))),
            Node::Column(column) => {
                let home = Home::Queue(column * Page::stride(self.kernel.columns) * size_of::<u32>());
                self.listing.var(Class::Vector, Some(home))
            }
            Node::Test(test, a, b) => return Some(self.test(test, a, b)),
            Node::Logic(logic, a, b) => return Some(self.logic(logic, a, b)),
            Node::Select(mask, yes, no) => self.select(mask, yes, no),
            Node::Word(op, a, b) => {
                self.fused(op, a, b).or_else(|| self.fused(op, b, a)).unwrap_or_else(|| self.word(op, a, b))
            }
            Node::Real(op, float, a, b) => self.real(op, float, a, b),
            Node::Shuffle(shuffle, a, b) => self.shuffle(shuffle, a, b),
            Node::Lookup(ref table, at) => self.look_up(table, at),
            Node::Gather(address) => self.gather(None, address, memory.spare()),
            Node::Scatter { mask, address, value, count: 1 } => {
                let index = self.at_most(address, memory.spare());
                let spare = self.constant(&[memory.spare() as u32]);
                let index = self.blend(self.results[mask.0], index, spare);
                let value = self.var(value);
                self.listing.steps.push(Step::Scatter { index, value });
                value
            }
            Node::Reach(count) => {
                self.listing.steps.push(Step::Reach(self.var(count)));
                self.var(count)
            }
            Node::Scatter { .. } | Node::PerLane(_) => return None,
        };
        Some(Mask { var, is_inverted: false })
    }

    /// One instruction for an operation and the one that makes its operand `b`.
    fn fused(&mut self, op: WordOp, a: Value, b: Value) -> Option<Var> {
        use WordOp::*;
        Some(match (op, self.get(b), self.is_avx512) {
            (Add, &Node::Select(mask, step, zero), _) if *self.get(zero) == Node::Const(0) => {
                let a = self.var(a);
                let mask = self.results[mask.0];
                match self.is_avx512 {
                    true => self.vector(Instruction {
                        start: Some(a),
                        mask: Some(mask.var),
                        ..self.instruction(ADD, &[a, self.var(step)])
                    }),
                    // A mask is -1 where it is set.
                    false if *self.get(step) == Node::Const(1) && !mask.is_inverted => {
                        self.vector(self.instruction(SUB, &[a, mask.var]))
                    }
                    false => return None,
                }
            }
            (Or | Xor, &Node::Word(Shl, word, left), true) if let Node::Word(Shr, same, right) = *self.get(a) => {
                let (&Node::Const(left @ 1..32), &Node::Const(right)) = (self.get(left), self.get(right)) else {
                    return None;
                };
                let rotation =
                    Instruction::new(EVEX_Vprold_zmm_k1z_zmmm512b32_imm8, &[self.var(word)]).with_immediate(left as u8);
                (word == same && right == 32 - left).then(|| self.vector(rotation))?
            }
            (And | Or | Xor, &Node::Word(inner @ (And | Or | Xor), first, second), true) => {
                let truth_table = op.apply(inner.apply(0xF0, 0xCC), 0xAA) as u8;
                let rest =
                    Instruction::new(EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8, &[self.var(second), self.var(a)]);
                self.vector(Instruction { start: Some(self.var(first)), ..rest.with_immediate(truth_table) })
            }
            _ => return None,
        })
    }

    fn word(&mut self, op: WordOp, a: Value, b: Value) -> Var {
        let are_short = (self.kernel.maybe_ones[a.0] | self.kernel.maybe_ones[b.0]) >> 15 == 0;
        let codes = match op {
            WordOp::Add => ADD,
            WordOp::Sub => SUB,
            // Half the work of a full multiplication.
            WordOp::Mul if are_short => [VEX_Vpmaddwd_ymm_ymm_ymmm256, EVEX_Vpmaddwd_zmm_k1z_zmm_zmmm512],
            WordOp::Mul => [VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32],
            WordOp::MulHigh => return self.multiply_high(a, b),
            WordOp::And => AND,
            WordOp::Or => OR,
            WordOp::Xor => [VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32],
            WordOp::Shl => [VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32],
            WordOp::Shr => [VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32],
            WordOp::Sar => [VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32],
            WordOp::Min => MIN,
            WordOp::Max => MAX,
        };
        let by_immediate = match op {
            WordOp::Shl => Some([VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8]),
            WordOp::Shr => Some([VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8]),
            WordOp::Sar => Some([VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8]),
            _ => None,
        };
        self.vector(match (by_immediate, self.get(b)) {
            (Some(codes), &Node::Const(count)) => Instruction {
                memory: None,
                ..self.instruction(codes, &[self.var(a)]).with_immediate(count.min(32) as u8)
            },
            _ => Instruction { commutes: op.commutes(), ..self.instruction(codes, &[self.var(a), self.var(b)]) },
        })
    }

    /// The processor multiplies the even lanes in full, so the odd ones are moved down for a second go.
    fn multiply_high(&mut self, a: Value, b: Value) -> Var {
        const MULTIPLY: Codes = [VEX_Vpmuludq_ymm_ymm_ymmm256, EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64];
        let odd_lanes = |selector: &mut Self, var| {
            let codes = [VEX_Vpshufd_ymm_ymmm256_imm8, EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8];
            selector.vector(selector.instruction(codes, &[var]).with_immediate(0b11_11_01_01))
        };
        let even = self.commuting(MULTIPLY, self.var(a), self.var(b));
        let [a, b] = [a, b].map(|value| {
            if let Node::Const(_) = self.get(value) { self.var(value) } else { odd_lanes(self, self.var(value)) }
        });
        let odd = self.commuting(MULTIPLY, a, b);
        if self.is_avx512 {
            let order =
                self.constant(&std::array::from_fn::<_, 16, _>(|lane| (lane | 1) as u32 + 16 * (lane as u32 & 1)));
            return self.vector(Instruction {
                start: Some(even),
                ..Instruction::new(EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, &[order, odd])
            });
        }
        let even = odd_lanes(self, even);
        self.vector(Instruction::new(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, &[even, odd]).with_immediate(0b1010_1010))
    }

    fn real(&mut self, op: RealOp, float: Float, a: Value, b: Value) -> Var {
        let [singles, doubles] = match op {
            RealOp::Add => [
                [VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er],
            ],
            RealOp::Sub => [
                [VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er],
            ],
            RealOp::Mul => [
                [VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er],
            ],
            RealOp::Div => [
                [VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er],
            ],
            RealOp::Sqrt => [
                [VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er],
                [VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er],
            ],
            RealOp::Floor | RealOp::Truncate => [
                [VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae],
                [VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae],
            ],
            RealOp::FromInt => [[VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er]; 2],
            RealOp::ToInt => [[VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae]; 2],
        };
        let codes = if float == Float::F32 { singles } else { doubles };
        let a = self.var(a);
        let b = self.var(b);
        self.vector(match op {
            RealOp::Add | RealOp::Sub | RealOp::Mul | RealOp::Div => self.instruction(codes, &[a, b]),
            RealOp::Floor => self.instruction(codes, &[a]).with_immediate(0b1001),
            RealOp::Truncate => self.instruction(codes, &[a]).with_immediate(0b1011),
            RealOp::Sqrt | RealOp::FromInt | RealOp::ToInt => self.instruction(codes, &[a]),
        })
    }

    fn shuffle(&mut self, shuffle: Shuffle, a: Value, b: Value) -> Var {
        const PICK: Codes = [VEX_Vshufps_ymm_ymm_ymmm256_imm8, EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8];
        let (codes, immediate) = match shuffle {
            Shuffle::FirstHalf => ([VEX_Vpunpckldq_ymm_ymm_ymmm256, EVEX_Vpunpckldq_zmm_k1z_zmm_zmmm512b32], None),
            Shuffle::SecondHalf => ([VEX_Vpunpckhdq_ymm_ymm_ymmm256, EVEX_Vpunpckhdq_zmm_k1z_zmm_zmmm512b32], None),
            Shuffle::LowWords => (PICK, Some(0b10_00_10_00)),
            Shuffle::HighWords => (PICK, Some(0b11_01_11_01)),
            Shuffle::WidenFirstHalf => return self.widen(a, 0),
            Shuffle::WidenSecondHalf => return self.widen(a, 2),
            Shuffle::Narrow => {
                let halves = [a, b].map(|doubles| self.narrow(doubles));
                return self.vector(self.instruction(PICK, &halves).with_immediate(0b01_00_01_00));
            }
        };
        self.vector(Instruction { immediate, ..self.instruction(codes, &[self.var(a), self.var(b)]) })
    }

    /// The processor widens the low half of a vector, so two lanes of every four, from `first` on, are moved there.
    fn widen(&mut self, singles: Value, first: u32) -> Var {
        let order = self.constant(&LANE_NUMBERS.map(|lane| lane / 2 * 4 + first + lane % 2));
        let moved = self.vector(self.instruction(PERMUTE, &[order, self.var(singles)]));
        let codes = [VEX_Vcvtps2pd_ymm_xmmm128, EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae];
        self.vector(Instruction { half: Some(Half::Source), ..self.instruction(codes, &[moved]) })
    }

    /// Gives the singles in the first two lanes of every four.
    fn narrow(&mut self, doubles: Value) -> Var {
        let codes = [VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er];
        let singles =
            self.vector(Instruction { half: Some(Half::Result), ..self.instruction(codes, &[self.var(doubles)]) });
        let order = self.constant(&LANE_NUMBERS.map(|lane| lane / 4 * 2 + lane % 2));
        self.vector(self.instruction(PERMUTE, &[order, singles]))
    }

    /// A table that fits a register or two is a permutation.
    fn look_up(&mut self, table: &[u32], at: Value) -> Var {
        // A permutation reads only the low bits of its index, so it needs no mask for a table that repeats.
        let index = match *self.get(at) {
            Node::Word(WordOp::And, bits, mask)
                if table.len().is_power_of_two() && *self.get(mask) == Node::Const(table.len() as u32 - 1) =>
            {
                self.var(bits)
            }
            _ => self.var(at),
        };
        match (table.len(), self.is_avx512) {
            (..=8, false) | (..=16, true) => {
                let table = self.constant(table);
                self.vector(self.instruction(PERMUTE, &[index, table]))
            }
            (..=16, false) => {
                let [low, high] = [&table[..8], &table[8..]].map(|half| {
                    let half = self.constant(half);
                    self.vector(self.instruction(PERMUTE, &[index, half]))
                });
                // A blend goes by the top bit of each lane.
                let raise = Instruction { memory: None, ..Instruction::new(VEX_Vpslld_ymm_ymm_imm8, &[index]) };
                let var = self.vector(raise.with_immediate(31 - 3));
                self.blend(Mask { var, is_inverted: false }, high, low)
            }
            (..=32, true) => {
                let start = Some(self.constant(&table[..16]));
                let rest = self.constant(&table[16..]);
                self.vector(Instruction {
                    start,
                    ..Instruction::new(EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, &[index, rest])
                })
            }
            _ => {
                let home = self.pool.place(table);
                self.gather(Some(home), at, table.len() - 1)
            }
        }
    }

    fn gather(&mut self, table: Option<Home>, at: Value, last: usize) -> Var {
        let index = self.at_most(at, last);
        let result = self.listing.var(Class::Vector, None);
        self.listing.steps.push(Step::Gather { result, table, index });
        result
    }

    /// Every index into memory goes through here, so that no lane can reach outside, whatever it holds.
    fn at_most(&mut self, index: Value, last: usize) -> Var {
        let last = self.constant(&[last as u32]);
        self.commuting(MIN, self.var(index), last)
    }
}
