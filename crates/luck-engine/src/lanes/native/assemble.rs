//! Writes the bytes of a kernel: its loop, its instructions, and the sequences that pack and gather.

use iced_x86::Code::{self, *};
use iced_x86::Register::{self, EAX, K1, K6, K7, R8, R9, R10, R11, RAX, RCX, RDI, RDX, RSI, XMM0, YMM0, ZMM0};
use iced_x86::{Encoder, MemoryOperand, OpKind};

use super::allocate::Allocator;
use super::listing::{Class, Half, Home, Instruction, Listing, Pool};
use super::select::{ADD, MAX};
use super::{LANE_NUMBERS, SLOT_BYTES, slot};
use crate::kernel::{ENTRY, Kernel, Plan};
use crate::lanes::Page;
use crate::lanes::vector::AVX2_ORDERS;

const NONE: Register = Register::None;
/// The registers that hold where the busiest exits write next.
const CURSORS: [Register; 3] = [R8, R9, R10];
/// If fewer lanes of a vector than this, for each of up to four columns, are expected to take an exit, it pays to test
/// whether any did before packing.
const RARE_EXIT_LANES: f64 = 0.08;

/// What the code is for: AVX-512, or else AVX2.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub is_avx512: bool,
    /// Whether to use as few registers as any instruction needs.
    pub has_few_registers: bool,
}

impl Target {
    pub fn lanes(self) -> usize {
        if self.is_avx512 { 16 } else { 8 }
    }

    /// The first two are kept for packing and gathering.
    fn vector(self, number: u32) -> Register {
        (if self.is_avx512 { ZMM0 } else { YMM0 }) + number
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Register(Register),
    Memory(Home),
    Address(MemoryOperand),
    Byte(u8),
    Number(i32),
}

use Operand::{Byte, Memory, Number, Register as In};

fn address(base: Register, index: Register, scale: u32, offset: usize) -> Operand {
    Operand::Address(MemoryOperand::with_base_index_scale_displ_size(base, index, scale, offset as i64, 1))
}

pub(super) struct Assembler<'k> {
    target: Target,
    plan: &'k Plan,
    kernel: &'k Kernel,
    pool: &'k mut Pool,
    encoder: Encoder,
    length: usize,
    /// Forward jumps: where each ends, and where it goes.
    jumps: Vec<(usize, usize)>,
    /// The exits, busiest first.
    by_share: Vec<usize>,
    slots: usize,
}

/// The code of a kernel, and the slots of frame that it needs.
pub(super) fn assemble(
    listing: &Listing,
    plan: &Plan,
    number: usize,
    target: Target,
    pool: &mut Pool,
) -> (Vec<u8>, usize) {
    let kernel = &plan.kernels[number];
    let mut by_share: Vec<_> = (0..kernel.exits.len()).collect();
    by_share.sort_by(|&a, &b| kernel.exits[b].share.total_cmp(&kernel.exits[a].share));
    let slots = slot::CURSORS + (kernel.exits.len() * size_of::<usize>()).div_ceil(SLOT_BYTES);
    let mut code = Assembler {
        target,
        plan,
        kernel,
        pool,
        encoder: Encoder::new(64),
        length: 0,
        jumps: Vec::new(),
        by_share,
        slots,
    };
    code.kernel_loop(listing, number == ENTRY);
    let mut bytes = code.encoder.take_buffer();
    for (end, to) in code.jumps {
        bytes[end - 4..end].copy_from_slice(&(to as i32 - end as i32).to_le_bytes());
    }
    (bytes, code.slots)
}

fn cursor_home(exit: usize) -> Operand {
    Memory(Home::Frame(slot::CURSORS * SLOT_BYTES + exit * size_of::<usize>()))
}

impl Assembler<'_> {
    /// The loop over vectors. The last one, if it is not full, runs the same body under the tail mask.
    fn kernel_loop(&mut self, listing: &Listing, is_entry: bool) {
        let lanes = self.target.lanes() as i32;
        let spare = In(self.target.vector(0));
        let cursors: Vec<_> = self.by_share.iter().map(|&exit| cursor_home(exit)).zip(CURSORS).collect();
        for &(home, register) in &cursors {
            self.emit(Mov_r64_rm64, &[In(register), home]);
        }
        let set_valid = |code: &mut Self, mask: Home| {
            let register = code.valid_register().map_or(spare, In);
            code.copy(register, Memory(mask));
            if !code.target.is_avx512 {
                code.copy(Memory(Home::slot(slot::VALID)), register);
            }
        };
        let all = self.pool.place(&[u32::MAX]);
        set_valid(self, all);
        let vectors = listing.vectors_to_interleave();
        let if_done = (vectors > 1).then(|| self.interleaved_loop(listing, vectors, is_entry));
        self.emit(Cmp_rm64_imm32, &[In(RDX), Number(lanes)]);
        let to_body = self.jump(Jge_rel32_64);

        let tail = self.length;
        set_valid(self, Home::slot(slot::TAIL));
        let body = self.length;
        self.round(listing, lanes, is_entry);
        let again = self.jump(Jge_rel32_64);
        self.emit(Test_rm64_r64, &[In(RDX), In(RDX)]);
        let once_more = self.jump(Jg_rel32_64);
        self.jumps.extend([(to_body, body), (again, body), (once_more, tail)]);
        self.jumps.extend(if_done.map(|end| (end, self.length)));

        for &(home, register) in &cursors {
            self.emit(Mov_rm64_r64, &[home, In(register)]);
        }
        self.emit(VEX_Vzeroupper, &[]);
        self.emit(Retnq, &[]);
    }

    /// A loop that takes some `vectors` at a time while there are that many. It ends in a jump that is taken if no lane is left.
    fn interleaved_loop(&mut self, listing: &Listing, vectors: usize, is_entry: bool) -> usize {
        let lanes = (vectors * self.target.lanes()) as i32;
        let listing = listing.interleaved(vectors, self.target, self.pool);
        self.emit(Cmp_rm64_imm32, &[In(RDX), Number(lanes)]);
        let if_few = self.jump(Jl_rel32_64);
        let body = self.length;
        self.round(&listing, lanes, is_entry);
        let again = self.jump(Jge_rel32_64);
        self.jumps.extend([(again, body), (if_few, self.length)]);
        self.emit(Test_rm64_r64, &[In(RDX), In(RDX)]);
        self.jump(Je_rel32_64)
    }

    /// Runs a listing on some lanes and moves past them. It then compares the lanes that are left with that many.
    fn round(&mut self, listing: &Listing, lanes: i32, is_entry: bool) {
        Allocator::run(listing, self);
        if is_entry {
            let spare = In(self.target.vector(0));
            let index = Memory(Home::slot(slot::INDEX));
            let step = Memory(self.pool.place(&[lanes as u32]));
            self.copy(spare, index);
            self.emit(ADD[usize::from(self.target.is_avx512)], &[spare, spare, step]);
            self.copy(index, spare);
        }
        self.emit(Add_rm64_imm32, &[In(RSI), Number(4 * lanes)]);
        self.emit(Sub_rm64_imm32, &[In(RDX), Number(lanes)]);
        self.emit(Cmp_rm64_imm32, &[In(RDX), Number(lanes)]);
    }

    pub fn reach(&mut self, count: Register) {
        let spare = In(self.target.vector(0));
        let furthest = Memory(Home::slot(slot::FURTHEST));
        self.emit(MAX[usize::from(self.target.is_avx512)], &[spare, In(count), furthest]);
        self.copy(furthest, spare);
    }

    /// The registers that variables may have. `k6` is kept for gathering, and `k7` for the valid lanes.
    pub fn registers(&self) -> impl Iterator<Item = (Register, Class)> + use<> {
        let target = self.target;
        let vectors = if target.has_few_registers { 4 } else { 2 * target.lanes() as u32 - 2 };
        let masks = if target.has_few_registers { 3 } else { 5 };
        let masks = (0..if target.is_avx512 { masks } else { 0 }).map(|number: u32| (K1 + number, Class::Mask));
        (0..vectors).map(move |number| (target.vector(2 + number), Class::Vector)).chain(masks)
    }

    pub fn valid_register(&self) -> Option<Register> {
        self.target.is_avx512.then_some(K7)
    }

    pub fn spill_slot(&mut self) -> Home {
        self.slots += 1;
        Home::slot(self.slots - 1)
    }

    pub fn copy(&mut self, to: Operand, from: Operand) {
        let is_mask = |register| (K1..=K7).contains(&register);
        let code = match (to, from, self.target.is_avx512) {
            (In(register), ..) if is_mask(register) => VEX_Kmovw_kr_km16,
            (_, In(register), _) if is_mask(register) => VEX_Kmovw_m16_kr,
            (In(_), _, true) => EVEX_Vmovdqu32_zmm_k1z_zmmm512,
            (In(_), _, false) => VEX_Vmovdqu_ymm_ymmm256,
            (.., true) => EVEX_Vmovdqu32_zmmm512_k1z_zmm,
            (.., false) => VEX_Vmovdqu_ymmm256_ymm,
        };
        self.emit(code, &[to, from]);
    }

    pub fn instruction(
        &mut self,
        instruction: &Instruction,
        result: Register,
        sources: &[Operand],
        mask: Option<Register>,
    ) {
        let mut operands: Vec<_> =
            std::iter::once(In(result)).chain(sources.iter().copied()).chain(instruction.immediate.map(Byte)).collect();
        if let Some(half) = instruction.half
            && let In(register) = &mut operands[usize::from(half == Half::Source)]
        {
            *register =
                (if self.target.is_avx512 { YMM0 } else { XMM0 }) + (*register as u32 - self.target.vector(0) as u32);
        }
        self.masked(instruction.code, &operands, mask.unwrap_or(NONE), false);
    }

    pub fn gather(&mut self, result: Register, table: Option<Home>, index: Register) {
        let words = match table {
            Some(Home::Pool(offset)) => address(RCX, index, 4, offset),
            _ => self.banks(index),
        };
        // The mask is used up. To clear the result first spares waiting for its old value.
        let all = Memory(self.pool.place(&[u32::MAX]));
        let zero = Memory(self.pool.place(&[0]));
        let mask = if self.target.is_avx512 { K6 } else { self.target.vector(0) };
        self.copy(In(mask), all);
        self.copy(In(result), zero);
        match self.target.is_avx512 {
            true => self.masked(EVEX_Vpgatherdd_zmm_k1_vm32z, &[In(result), words], mask, false),
            false => self.emit(VEX_Vpgatherdd_ymm_vm32y_ymm, &[In(result), words, In(mask)]),
        }
    }

    /// One store if the lanes write side by side, as those of a loop that fills a bank do.
    pub fn scatter(&mut self, index: Register, value: Register) {
        let words = self.banks(index);
        let spare = In(self.target.vector(0));
        let lanes = self.pool.place(&LANE_NUMBERS);
        let indices = slot::SCRATCH * SLOT_BYTES;
        let values = (slot::SCRATCH + 1) * SLOT_BYTES;
        self.copy(Memory(Home::Frame(indices)), In(index));
        self.emit(Mov_r32_rm32, &[In(EAX), Memory(Home::Frame(indices))]);
        let broadcast =
            [VEX_Vpbroadcastd_ymm_xmmm32, EVEX_Vpbroadcastd_zmm_k1z_xmmm32][usize::from(self.target.is_avx512)];
        self.emit(broadcast, &[spare, Memory(Home::Frame(indices))]);
        self.emit(ADD[usize::from(self.target.is_avx512)], &[spare, spare, Memory(lanes)]);
        if self.target.is_avx512 {
            self.emit(EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, &[In(K6), spare, In(index), Byte(4)]);
            self.emit(VEX_Kortestw_kr_kr, &[In(K6), In(K6)]);
        } else {
            self.emit(VEX_Vpxor_ymm_ymm_ymmm256, &[spare, spare, In(index)]);
            self.emit(VEX_Vptest_ymm_ymmm256, &[spare, spare]);
        }
        let if_apart = self.jump(Jne_rel32_64);
        self.copy(address(R11, RAX, 4, 0), In(value));
        let done = self.jump(Jmp_rel32_64);

        if self.target.is_avx512 {
            self.emit(VEX_Kxnorw_kr_kr_kr, &[In(K6); 3]);
            self.masked(EVEX_Vpscatterdd_vm32z_k1_zmm, &[words, In(value)], K6, false);
        } else {
            self.copy(Memory(Home::Frame(values)), In(value));
            for offset in (0..self.target.lanes()).map(|lane| 4 * lane) {
                self.emit(Mov_r32_rm32, &[In(EAX), Memory(Home::Frame(indices + offset))]);
                self.emit(VEX_Vmovd_xmm_rm32, &[In(XMM0), Memory(Home::Frame(values + offset))]);
                self.emit(VEX_Vmovd_rm32_xmm, &[address(R11, RAX, 4, 0), In(XMM0)]);
            }
        }
        self.jumps.extend([(if_apart, done), (done, self.length)]);
    }

    fn banks(&mut self, index: Register) -> Operand {
        self.emit(Mov_r64_rm64, &[In(R11), Memory(Home::slot(slot::MEMORY))]);
        address(R11, index, 4, 0)
    }

    /// Writes the chosen lanes of each value at the exit's cursor, as whole vectors, and moves it on by their number.
    pub fn pack(&mut self, exit: usize, mask: Register, is_inverted: bool, values: &[Operand]) {
        let taken = &self.kernel.exits[exit];
        let [packed, order] = [0, 1].map(|number| In(self.target.vector(number)));
        self.emit(if self.target.is_avx512 { VEX_Kmovw_r32_kr } else { VEX_Vmovmskps_r32_ymm }, &[In(EAX), In(mask)]);
        if is_inverted {
            self.emit(Xor_rm64_imm32, &[In(RAX), Number(0xFF)]);
        }
        let skip = (taken.share * (self.target.lanes() as f64) < RARE_EXIT_LANES * (values.len() as f64).min(4.0))
            .then(|| {
                self.emit(Test_rm32_r32, &[In(EAX), In(EAX)]);
                self.jump(Je_rel32_64)
            });
        if !self.target.is_avx512 {
            let Home::Pool(orders) = self.pool.place(AVX2_ORDERS.as_flattened()) else {
                unreachable!("it is in the pool")
            };
            self.emit(Lea_r64_m, &[In(R11), address(NONE, RAX, 4, 0)]);
            self.copy(order, address(RCX, R11, 8, orders));
        }
        let kept_cursor =
            self.by_share.iter().zip(CURSORS).find(|(busy, _)| **busy == exit).map(|(_, register)| register);
        let cursor = kept_cursor.unwrap_or(R11);
        if kept_cursor.is_none() {
            self.emit(Mov_r64_rm64, &[In(cursor), cursor_home(exit)]);
        }
        for (column, &value) in values.iter().enumerate() {
            match (self.target.is_avx512, value) {
                (false, _) => self.emit(VEX_Vpermd_ymm_ymm_ymmm256, &[packed, order, value]),
                (true, In(_)) => self.masked(EVEX_Vpcompressd_zmmm512_k1z_zmm, &[packed, value], mask, true),
                (true, _) => {
                    self.copy(packed, value);
                    self.masked(EVEX_Vpcompressd_zmmm512_k1z_zmm, &[packed, packed], mask, true);
                }
            }
            self.copy(
                address(cursor, NONE, 1, 4 * column * Page::stride(self.plan.kernels[taken.target].columns)),
                packed,
            );
        }
        self.emit(Popcnt_r32_rm32, &[In(EAX), In(EAX)]);
        self.emit(Lea_r64_m, &[In(cursor), address(cursor, RAX, 4, 0)]);
        if kept_cursor.is_none() {
            self.emit(Mov_rm64_r64, &[cursor_home(exit), In(cursor)]);
        }
        if let Some(end) = skip {
            self.jumps.push((end, self.length));
        }
    }

    /// Writes a jump that is yet to be aimed, and gives where it ends.
    fn jump(&mut self, code: Code) -> usize {
        self.encode(&iced_x86::Instruction::with_branch(code, 0).expect("it is a jump"));
        self.length
    }

    fn emit(&mut self, code: Code, operands: &[Operand]) {
        self.masked(code, operands, NONE, false);
    }

    fn masked(&mut self, code: Code, operands: &[Operand], mask: Register, is_zeroing: bool) {
        let mut instruction = iced_x86::Instruction::default();
        instruction.set_code(code);
        instruction.set_op_mask(mask);
        instruction.set_zeroing_masking(is_zeroing);
        for (&operand, place) in operands.iter().zip(0..) {
            let operand = match operand {
                Memory(Home::Pool(offset)) => address(RCX, NONE, 1, offset),
                Memory(Home::Queue(offset)) => address(RSI, NONE, 1, offset),
                Memory(Home::Frame(offset)) => address(RDI, NONE, 1, offset),
                _ => operand,
            };
            let kind = match operand {
                In(register) => {
                    instruction.set_op_register(place, register);
                    OpKind::Register
                }
                Operand::Address(memory) => {
                    instruction.set_memory_base(memory.base);
                    instruction.set_memory_index(memory.index);
                    instruction.set_memory_index_scale(memory.scale);
                    instruction.set_memory_displacement64(memory.displacement as u64);
                    instruction.set_memory_displ_size(if memory.base == NONE { 8 } else { 1 });
                    OpKind::Memory
                }
                Byte(byte) => {
                    instruction.set_immediate8(byte);
                    OpKind::Immediate8
                }
                Number(number) => {
                    instruction.set_immediate32(number.cast_unsigned());
                    OpKind::Immediate32to64
                }
                Memory(_) => unreachable!("it has become an address"),
            };
            instruction.set_op_kind(place, kind);
        }
        self.encode(&instruction);
    }

    fn encode(&mut self, instruction: &iced_x86::Instruction) {
        let length = self.encoder.encode(instruction, self.length as u64);
        self.length += length.unwrap_or_else(|error| panic!("{:?} cannot be encoded: {error}", instruction.code()));
    }
}
