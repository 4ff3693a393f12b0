//! Loop unrolling, by polyvariant specialisation: each block gets a copy for each value of the counters that are live in it.
//!
//! The instructions are copied unchanged. What makes it pay is that the ranges then find each
//! counter to be a constant, and with it all that follows from it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{KnownRanges, LiveBits};
use crate::ir::{BlockId, Exit, Form, Program, Reg};
use crate::{Int, Interval};

/// The values of the counters. `None` is the plain copy of the program, where nothing is followed.
type Context = Option<Vec<(Reg, Int)>>;

/// Unrolls on every register marked as a counter, and clears the marks. A path goes on in a plain
/// copy of the program once `budget` operations have been written, or when `follow` declines a
/// counter's value.
pub fn unroll(program: &mut Program, budget: usize, follow: impl Fn(Reg, Int) -> bool) {
    let live = LiveBits::of(program, None);
    let mut known = KnownRanges::new(program);
    let first: (BlockId, Context) = (program.entry, Some(Vec::new()));
    let mut copies = FxHashMap::from_iter([(first.clone(), BlockId(0))]);
    let mut worklist = VecDeque::from([first]);
    let mut blocks = Vec::new();
    let mut written = 0;
    while let Some((id, context)) = worklist.pop_front() {
        let mut block = program[id].clone();
        known.clear();
        for &(reg, value) in context.iter().flatten() {
            known.set(reg, Interval::point(value));
        }
        for inst in &block.insts {
            known.step(inst);
        }
        if let Exit::Branch(condition, [yes, no]) = block.exit
            && let Some(flag) = known.of(condition).single()
        {
            block.exit = Exit::Jump(if flag == 1 { yes } else { no });
        }
        block.exit.retarget(|target| {
            let counters = live.at(target).iter().map(|&(reg, _)| reg).filter(|&reg| program[reg].is_counter);
            let values: Vec<_> = counters.filter_map(|reg| Some((reg, known.of(reg).single()?))).collect();
            let is_followed = context.is_some() && values.iter().all(|&(reg, value)| follow(reg, value));
            let mut key = (target, is_followed.then_some(values));
            if written > budget && !copies.contains_key(&key) {
                key.1 = None;
            }
            let next = BlockId(copies.len());
            *copies.entry(key).or_insert_with_key(|key| {
                written += program[target].insts.len() + 1;
                worklist.push_back(key.clone());
                next
            })
        });
        blocks.push(block);
    }
    program.blocks = blocks;
    program.entry = BlockId(0);
    for register in &mut program.regs {
        register.is_counter = false;
    }
    program.debug_verify(Form::Valid, "after unrolling");
}
