//! How a question is worked on.

use std::num::NonZero;

use luck_analysis::Resources;
use luck_engine::Engine;

use crate::Error;

/// The threads and the engine for a question, and a way to watch it and stop it from another thread.
///
/// Neither threads nor engine change any answer. Clones share their progress, and stop together.
#[derive(Clone, Debug)]
pub struct Work(pub(crate) Resources);

impl Default for Work {
    /// Every core, and the fastest engine that this processor can run.
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self(Resources { threads, engine: Engine::default(), monitor: Default::default() })
    }
}

impl Work {
    /// Uses this many threads, up to 1,024.
    pub fn threads(mut self, threads: NonZero<usize>) -> Self {
        self.0.threads = threads.get().min(1024);
        self
    }

    /// Uses one of [`Work::engines`], or the fastest of a kind such as `lanes`.
    pub fn engine(mut self, name: &str) -> Result<Self, Error> {
        self.0.engine = Engine::named(name)?;
        Ok(self)
    }

    /// The engines that this processor can run, fastest first.
    pub fn engines() -> Vec<String> {
        Engine::available().map(|engine| engine.to_string()).collect()
    }

    /// How much is done, from 0 to 1. It stays at 0 while that cannot be told.
    pub fn progress(&self) -> f64 {
        self.0.monitor.progress()
    }

    /// Ends the work soon. Its report is then partial.
    pub fn stop(&self) {
        self.0.monitor.stop();
    }
}
