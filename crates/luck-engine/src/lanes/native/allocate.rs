//! Fits a listing's variables into registers, and has it assembled.
//!
//! A kernel has no branches, so the best variable to spill is simply the one that is needed
//! furthest ahead (Belady's rule). Constants and columns already have a home, and are never spilled.

use iced_x86::Register;

use super::assemble::{Assembler, Operand};
use super::listing::{Class, Home, Instruction, Listing, Step, Var};
use super::select::VALID;

pub(super) struct Allocator<'a, 'k> {
    listing: &'a Listing,
    code: &'a mut Assembler<'k>,
    /// The registers, each with its class and what it holds.
    registers: Vec<(Register, Class, Option<Var>)>,
    /// For each variable, its register.
    held: Vec<Option<Register>>,
    /// For each variable, its place in memory.
    homes: Vec<Option<Home>>,
    /// For each variable, the steps that have yet to use it, last first.
    uses: Vec<Vec<usize>>,
    free_spills: Vec<Home>,
}

impl<'a, 'k> Allocator<'a, 'k> {
    pub fn run(listing: &'a Listing, code: &'a mut Assembler<'k>) {
        let mut uses = vec![Vec::new(); listing.vars.len()];
        for (index, step) in listing.steps.iter().enumerate().rev() {
            for input in step.inputs() {
                uses[input.0].push(index);
            }
        }
        let registers = code.registers().map(|(register, class)| (register, class, None)).collect();
        let mut held = vec![None; uses.len()];
        let homes = listing.vars.iter().map(|(_, home)| *home).collect();
        held[VALID.0] = code.valid_register();
        let mut allocator = Self { listing, code, registers, held, homes, uses, free_spills: Vec::new() };
        for step in &listing.steps {
            allocator.step(step);
        }
    }

    /// The inputs of the step at hand are those that are needed soonest, so none is spilled for another.
    fn step(&mut self, step: &Step) {
        match *step {
            Step::Compute(result, ref instruction) => return self.compute(result, instruction, &step.inputs()),
            Step::Gather { result, table, index } => {
                let index = self.load(index);
                let register = self.allocate(result);
                self.code.gather(register, table, index);
            }
            Step::Scatter { index, value } => {
                let [index, value] = [index, value].map(|var| self.load(var));
                self.code.scatter(index, value);
            }
            Step::Reach(count) => {
                let register = self.load(count);
                self.code.reach(register);
            }
            Step::Pack { exit, mask, is_inverted, ref values } => {
                let mask = self.load(mask);
                let values: Vec<_> = values.iter().map(|&value| self.place(value)).collect();
                self.code.pack(exit, mask, is_inverted, &values);
            }
        }
        self.release(&step.inputs());
    }

    fn compute(&mut self, result: Var, instruction: &Instruction, inputs: &[Var]) {
        let mut sources = instruction.sources.clone();
        if instruction.commutes && self.held[sources[0].0].is_none() {
            sources.reverse();
        }
        for (index, &source) in sources.iter().enumerate() {
            // A column that will be needed again is worth a register.
            let is_busy_column = matches!(self.homes[source.0], Some(Home::Queue(_))) && self.uses[source.0].len() > 1;
            if instruction.memory != Some(index) || is_busy_column {
                self.load(source);
            }
        }
        let mask = instruction.mask.map(|mask| self.load(mask));
        let is_last_use = |var: Var| self.uses[var.0].first() == self.uses[var.0].last();
        let register;
        let operands;
        match instruction.start {
            Some(start)
                if is_last_use(start)
                    && let Some(reused) = self.held[start.0] =>
            {
                operands = self.places(&sources);
                self.release(inputs);
                register = self.assign(reused, result);
            }
            Some(start) => {
                register = self.allocate(result);
                operands = self.places(&sources);
                self.code.copy(Operand::Register(register), self.place(start));
                self.release(inputs);
            }
            None if inputs.iter().any(|&input| is_last_use(input) && self.has_register_for(input, result)) => {
                operands = self.places(&sources);
                self.release(inputs);
                register = self.allocate(result);
            }
            None => {
                register = self.allocate(result);
                operands = self.places(&sources);
                self.release(inputs);
            }
        }
        self.code.instruction(instruction, register, &operands, mask);
    }

    fn has_register_for(&self, var: Var, other: Var) -> bool {
        self.registers.iter().any(|&(_, class, held)| held == Some(var) && class == self.listing.vars[other.0].0)
    }

    fn place(&self, var: Var) -> Operand {
        let in_memory = || self.homes[var.0].map(Operand::Memory);
        self.held[var.0].map(Operand::Register).or_else(in_memory).expect("a variable is set before it is used")
    }

    fn places(&self, vars: &[Var]) -> Vec<Operand> {
        vars.iter().map(|&var| self.place(var)).collect()
    }

    fn load(&mut self, var: Var) -> Register {
        self.held[var.0].unwrap_or_else(|| {
            let home = self.place(var);
            let register = self.allocate(var);
            self.code.copy(Operand::Register(register), home);
            register
        })
    }

    /// Finds a register for a variable, spilling another if it must.
    fn allocate(&mut self, var: Var) -> Register {
        let next_use =
            |held: Option<Var>| held.and_then(|held| self.uses[held.0].last().copied()).unwrap_or(usize::MAX);
        let of_class = self.registers.iter().filter(|(_, class, _)| *class == self.listing.vars[var.0].0);
        let &(register, _, held) = of_class.max_by_key(|(.., held)| next_use(*held)).expect("the class has registers");
        if let Some(evicted) = held {
            self.held[evicted.0] = None;
            if self.homes[evicted.0].is_none() {
                let home = self.free_spills.pop().unwrap_or_else(|| self.code.spill_slot());
                self.homes[evicted.0] = Some(home);
                self.code.copy(Operand::Memory(home), Operand::Register(register));
            }
        }
        self.assign(register, var)
    }

    fn assign(&mut self, register: Register, var: Var) -> Register {
        for (.., held) in self.registers.iter_mut().filter(|(other, ..)| *other == register) {
            *held = Some(var);
        }
        self.held[var.0] = Some(register);
        register
    }

    /// Moves past one use of each variable, and frees what has no more.
    fn release(&mut self, vars: &[Var]) {
        for &var in vars {
            self.uses[var.0].pop();
            if self.uses[var.0].is_empty() {
                for (.., held) in &mut self.registers {
                    if *held == Some(var) {
                        *held = None;
                    }
                }
                if let Some(spill_slot) = self.homes[var.0]
                    && self.listing.vars[var.0].1.is_none()
                {
                    self.free_spills.push(spill_slot);
                }
            }
        }
    }
}
