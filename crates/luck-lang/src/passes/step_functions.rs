//! Replaces float arithmetic that only sorts an integer into a few cases.
//!
//! `u8(f64(t) / M * 7.0)` is a step function of `t`. Bisecting on ranges finds exactly where each
//! step is, roundings included, and the result is then a sum of comparisons.

use rustc_hash::FxHashMap;

use super::{KnownRanges, Ranges};
use crate::ir::{Builder, Inst, Operand, Program, Reg, Rvalue};
use crate::{FloatOp, Int, Interval, Op};

/// The most steps for which comparisons beat floats.
const MAX_STEPS: usize = 16;
/// The most operations in a chain. It bounds the work of each bisection.
const MAX_LINKS: usize = 16;

/// A function of one integer: a chain of operations, each with a constant for its other operand.
#[derive(Clone)]
struct Chain {
    /// A register that keeps the integer.
    root: Reg,
    range: Interval,
    /// Each operation, with its operands: `None` for the value so far.
    links: Vec<(Op, [Option<Int>; 2])>,
}

/// Says whether anything was replaced.
pub(super) fn replace(program: &mut Program) -> bool {
    if !program.blocks.iter().flat_map(|block| &block.insts).any(converts_to_float) {
        return false;
    }
    let ranges = Ranges::of(program);
    let mut known = KnownRanges::new(program);
    let mut code = Builder::resume(program.clone());
    let mut solved = FxHashMap::default();
    let mut has_replaced = false;
    for id in program.reverse_postorder() {
        ranges.enter(id, &mut known);
        code.rewrite(id);
        let mut chains = FxHashMap::<Reg, Chain>::default();
        for inst in &program[id].insts {
            let chain = chain_of(inst, &chains, &known, &mut code);
            known.step(inst);
            for reg in inst.writes() {
                chains.remove(&reg);
            }
            let (Some(chain), &Inst::Set(reg, _)) = (chain, inst) else {
                code.push(inst.clone());
                continue;
            };
            // The range of a float whose sign varies says nothing, so a conversion is always worth a try.
            let is_small = matches!(chain.links[..], [.., (Op::Float(FloatOp::ToInt, _), _)])
                || known.of(reg).fits(32) && known.of(reg).count() <= MAX_STEPS as i128;
            if is_small
                && chain.has_floats()
                && let Some(steps) = solved.entry((chain.range, chain.links.clone())).or_insert_with(|| chain.steps())
            {
                let value = sum_of_comparisons(&mut code, chain.root, steps);
                code.set(reg, value);
                has_replaced = true;
            } else {
                code.push(inst.clone());
                chains.insert(reg, chain);
            }
        }
    }
    if has_replaced {
        *program = code.program;
    }
    has_replaced
}

fn converts_to_float(inst: &Inst) -> bool {
    matches!(inst, Inst::Set(_, Rvalue::Op(Op::Float(FloatOp::FromInt, _), ..)))
}

/// The chain that an instruction copies, continues or starts, given the `chains` that registers hold before it.
fn chain_of(inst: &Inst, chains: &FxHashMap<Reg, Chain>, known: &KnownRanges, code: &mut Builder) -> Option<Chain> {
    let (op, from, constants) = match *inst {
        Inst::Set(_, Rvalue::Copy(Operand::Reg(from))) => return chains.get(&from).cloned(),
        Inst::Set(_, Rvalue::Op(op, Operand::Reg(from), Operand::Const(b))) => (op, from, [None, Some(b)]),
        Inst::Set(_, Rvalue::Op(op, Operand::Const(a), Operand::Reg(from))) => (op, from, [Some(a), None]),
        _ => return None,
    };
    // A chain starts at a conversion, or at an offset that may lead to one.
    let mut fresh = None;
    if converts_to_float(inst) || matches!(op, Op::Add | Op::Sub) {
        let root = code.reg(Interval::ALL);
        code.set(root, from.into());
        fresh = Some(Chain { root, range: known.of(from), links: Vec::new() });
    }
    let can_continue =
        |chain: &&Chain| chain.links.len() < MAX_LINKS && (chain.has_floats() || converts_to_float(inst));
    let mut chain = chains.get(&from).filter(can_continue).cloned().or(fresh)?;
    chain.links.push((op, constants));
    Some(chain)
}

/// v_0 + Σ (v_i − v_(i−1)) [t_i ≤ root], for steps (t_i, v_i).
fn sum_of_comparisons(code: &mut Builder, root: Reg, steps: &[(Int, Int)]) -> Operand {
    steps.array_windows().fold(Operand::Const(steps[0].1), |sum, [(_, before), (first, value)]| {
        let is_past = code.op(Op::Le, Operand::Const(*first), root.into());
        let rise = code.op(Op::Mul, is_past, Operand::Const(value - before));
        code.op(Op::Add, sum, rise)
    })
}

impl Chain {
    fn has_floats(&self) -> bool {
        self.links.iter().any(|(op, _)| matches!(op, Op::Float(..)))
    }

    /// The first integer of each step, with its value.
    fn steps(&self) -> Option<Vec<(Int, Int)>> {
        let result = |integers| {
            let apply = |range, &(op, sides): &(Op, [Option<Int>; 2])| {
                let [a, b] = sides.map(|side| side.map_or(range, Interval::point));
                op.range(a, b)
            };
            self.links.iter().fold(integers, apply).single()
        };
        let mut steps = Vec::<(Int, Int)>::new();
        if !self.range.fits(64) {
            return None;
        }
        let mut ahead = vec![self.range];
        // A step costs two tries for each bit.
        for _ in 0..MAX_STEPS * 2 * 64 {
            let Some(integers) = ahead.pop() else { return Some(steps) };
            let middle = (integers.lo + integers.hi) >> 1u32;
            match result(integers) {
                Some(value) if steps.last().is_some_and(|&(_, last)| last == value) => {}
                Some(_) if steps.len() == MAX_STEPS => break,
                Some(value) => steps.push((integers.lo, value)),
                None => {
                    ahead.extend([Interval::new(middle + Int::ONE, integers.hi), Interval::new(integers.lo, middle)])
                }
            }
        }
        None
    }
}
