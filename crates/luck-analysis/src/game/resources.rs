//! What an analysis may use.

use luck_engine::{Batch, Engine, Monitor, Sweep};
use luck_lang::ir::Program;

use super::strategy::{Declined, Log, Strategy};
use crate::math::budget::Budget;

/// What an analysis may use.
#[derive(Clone, Debug)]
pub struct Resources {
    /// At least 1.
    pub threads: usize,
    /// The engine for sweeps and batches.
    pub engine: Engine,
    /// The bytes that chains and walks may take.
    pub memory: usize,
    /// Shows progress, and stops the work.
    pub monitor: Monitor,
    /// Is told of each method that is used or passed over.
    pub log: Log,
}

impl Default for Resources {
    /// One thread, the fastest engine and 1 GiB.
    fn default() -> Self {
        Self {
            threads: 1,
            engine: Engine::default(),
            memory: 1 << 30,
            monitor: Monitor::default(),
            log: Log::default(),
        }
    }
}

impl Resources {
    /// The same, with the log of one part of a question.
    pub(crate) fn within(&self, part: &str) -> Self {
        Self { log: self.log.within(part), ..self.clone() }
    }

    /// Some work, with all of the memory.
    pub(crate) fn budget(&self, work: u64) -> Budget<'_> {
        Budget { work, bytes: self.memory, monitor: &self.monitor }
    }

    /// Compiles a sweep, and logs a fall back to the interpreter.
    pub(crate) fn sweep(&self, program: Program) -> Sweep {
        let sweep = Sweep::new(program, self.engine);
        self.log_engine(sweep.engine());
        sweep
    }

    /// The same for a batch, of which `samples` are some typical inputs.
    pub(crate) fn batch(&self, program: Program, samples: impl IntoIterator<Item = Vec<u32>>) -> Batch {
        let batch = Batch::new(program, samples, self.engine);
        self.log_engine(batch.engine());
        batch
    }

    fn log_engine(&self, engine: Engine) {
        if engine == Engine::Interpreter && self.engine != Engine::Interpreter {
            self.log.declined(Strategy::Engine(self.engine), Declined::Unsupported);
        }
    }
}

#[cfg(test)]
mod tests {
    use luck_lang::ir::{Builder, Exit, Operand};
    use luck_lang::{Interval, passes};

    use super::*;
    use crate::AttemptOutcome;

    /// Accepts a game by a cell of an array, which is written first.
    fn with_array(length: usize) -> Program {
        let mut code = Builder::default();
        let index = code.input(Interval::new(0, 1));
        let array = code.array(Interval::unsigned(1), length, None);
        code.store(&array, index.into(), Operand::int(1));
        let cell = code.load(&array, Operand::int(1));
        let rejected = code.block();
        code.guard(cell, rejected);
        code.leave(Exit::Accept);
        passes::simplify(&mut code.program);
        code.program
    }

    #[test]
    fn a_fall_back_to_the_interpreter_is_logged() {
        let resources = Resources::default();
        assert_eq!(resources.sweep(with_array(1 << 8)).engine(), resources.engine);
        assert_eq!(resources.log.attempts(), []);

        assert_eq!(resources.sweep(with_array(1 << 18)).engine(), Engine::Interpreter);
        let [attempt] = &resources.log.attempts()[..] else { panic!("one attempt is logged") };
        assert_eq!(attempt.strategy, Strategy::Engine(resources.engine));
        assert_eq!(attempt.outcome, AttemptOutcome::PassedOver(Declined::Unsupported));
    }
}
