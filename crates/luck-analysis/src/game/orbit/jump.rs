//! Jump-ahead for the part of a tick that is linear.
//!
//! No period is worked out. The number of ticks is uniform over a range so much longer than any loop of the state
//! that the point reached is uniform on the loop, to within one part in 2^`SPARE_BITS`.

use luck_engine::Interpreter;
use luck_lang::ir::{BlockId, Builder, Exit, Inst, Operand, Program, Reg};
use luck_lang::passes::{self, LiveBits, Ranges};
use luck_lang::{Int, Interval, Op};

use super::{MAX_STATES, Wait};
use crate::game::packing::Slot;
use crate::game::state::Layout;
use crate::game::symbolic::{Forms, Part};
use crate::math::linear::Map;
use crate::math::splitmix::SplitMix64;

/// The bits by which the range of the ticks is wider than the longest loop that the state can have.
const SPARE_BITS: u32 = 24;

/// A number of ticks, as a function on the state of one part.
type Stride = Box<dyn Fn(Int) -> Int + Send + Sync>;

pub(super) struct Jump {
    /// The registers that the tick moves, other than banks.
    slots: Vec<(Reg, Slot)>,
    /// Each linear part of those, with its maps for 1, 2, 4 and more ticks.
    parts: Vec<(Part, Vec<Stride>)>,
    /// The number of those maps. The last is always taken, which gets past any lead-in.
    strides: usize,
    /// The cost of one jump, in instructions of the interpreter.
    pub work: u64,
}

impl std::fmt::Debug for Jump {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Jump").field("slots", &self.slots).finish_non_exhaustive()
    }
}

impl Jump {
    /// The jump of a wait, and the rest of the moving state, which has to be walked. There is none if all of the
    /// state is small enough to walk, if none of it is linear, or if the rest depends on the linear part.
    pub fn plan(program: &Program, wait: &Wait) -> Option<(Self, Layout)> {
        let ranges = Ranges::of(program);
        let slot = |&(reg, mask): &(Reg, Int)| {
            let declared = program[reg].declared;
            (reg, Slot::new(ranges.at(wait.tick, reg).meet(declared).unwrap_or(declared), mask))
        };
        let slots: Vec<_> = wait.moving.0.iter().filter(|(reg, _)| program[*reg].bank.is_none()).map(slot).collect();
        let bits: u32 = slots.iter().map(|(_, slot)| slot.mask.count_ones()).sum();
        if bits <= MAX_STATES.ilog2() {
            return None;
        }
        let bare_slots: Vec<_> = slots.iter().map(|&(_, slot)| slot).collect();
        let tick = one_tick(program, wait, &slots, &slots)?;
        let forms = Forms::of(&tick, &bare_slots)?;
        let parts = forms.parts(&bare_slots).unwrap_or_else(|| forms.closed_parts(&bare_slots));

        let linear: Vec<_> = parts.iter().flat_map(|part| &part.slots).map(|&(number, _)| slots[number].0).collect();
        let walked = Layout(wait.moving.0.iter().copied().filter(|(reg, _)| !linear.contains(reg)).collect());
        let others: Vec<_> = slots.iter().copied().filter(|(reg, _)| !linear.contains(reg)).collect();
        let has_bank = slots.len() < wait.moving.0.len();
        if linear.is_empty() || has_bank {
            return None;
        }
        if others.iter().any(|(_, slot)| slot.mask != 0) {
            let rest = one_tick(program, wait, &slots, &others)?;
            let live = LiveBits::of(&rest, None);
            let mut inputs = rest.inputs.iter().flat_map(|input| input.cells.regs(Interval::ALL)).zip(&slots);
            if inputs.any(|(input, (reg, _))| linear.contains(reg) && live.mask(rest.entry, input) != 0) {
                return None;
            }
        }

        let strides = (bits + SPARE_BITS) as usize + 1;
        let work = parts.iter().map(|part| stride_work(&part.map)).sum::<u64>() * strides as u64 / 2;
        let with_strides = |part: Part| {
            let doublings = std::iter::successors(Some(part.map.clone()), |map| Some(map.then(map)));
            let maps = doublings.take(strides).map(stride).collect();
            (part, maps)
        };
        Some((Self { slots, parts: parts.into_iter().map(with_strides).collect(), strides, work }, walked))
    }

    /// Moves the linear parts on by a random number of ticks, and gives that number's remainder by `modulus`.
    pub fn make(&self, game: &mut Interpreter, rng: &mut SplitMix64, modulus: usize) -> usize {
        let mut words: Vec<_> = (0..self.strides.div_ceil(64)).map(|_| rng.word()).collect();
        let highest = (self.strides - 1) % 64;
        if let Some(last) = words.last_mut() {
            *last = *last & ((1 << highest) - 1) | 1 << highest;
        }
        let mut values: Vec<_> = self.slots.iter().map(|&(reg, _)| game.cells(reg)[0]).collect();
        for (part, strides) in &self.parts {
            let mut state = part.read(&values);
            for (strides, mut bits) in strides.chunks(64).zip(words.iter().copied()) {
                while bits != 0 {
                    state = strides[bits.trailing_zeros() as usize](state);
                    bits &= bits - 1;
                }
            }
            part.write(state, &mut values);
            for &(number, _) in &part.slots {
                let (reg, slot) = self.slots[number];
                game.cells_mut(reg)[0] = slot.value(values[number]);
            }
        }
        words.iter().rfold(0, |high, &word| (high << 64 | u128::from(word)) % modulus as u128) as usize
    }
}

fn stride(map: Map) -> Stride {
    match map.narrow() {
        Some(narrow) => Box::new(move |state| narrow(state.as_u64()).into()),
        None => Box::new(move |state| map.apply(state)),
    }
}

/// The cost of one stride, in instructions of the interpreter.
fn stride_work(map: &Map) -> u64 {
    if map.narrow().is_some() { 1 } else { 24 }
}

/// The program that takes the `inputs`, runs one tick, emits the `shown` and accepts. There is none if the tick emits.
fn one_tick(program: &Program, wait: &Wait, inputs: &[(Reg, Slot)], shown: &[(Reg, Slot)]) -> Option<Program> {
    let mut code = Builder::prepend(Program { inputs: Vec::new(), ..program.clone() });
    for &(reg, slot) in inputs {
        let input = code.input(slot.range.hull(Interval::point(slot.value(Int::ZERO))));
        code.set(reg, input.into());
    }
    let after = code.block();
    code.exit(Exit::Jump(wait.tick), after);
    let cells = shown.iter().map(|&(reg, slot)| code.op_const(Op::And, Operand::Reg(reg), slot.mask)).collect();
    code.push(Inst::Emit(cells));
    code.leave(Exit::Accept);
    for block in &mut code.program.blocks {
        if let Exit::Wait { .. } = block.exit {
            block.exit = Exit::Jump(after);
        }
    }
    let emits = |id: BlockId| code.program[id].insts.iter().any(|inst| matches!(inst, Inst::Emit(_)));
    if code.program.reverse_postorder().into_iter().any(|id| id != after && emits(id)) {
        return None;
    }
    passes::simplify(&mut code.program);
    Some(code.program)
}
