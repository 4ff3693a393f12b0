//! Runs programs: one game at a time on the [`Interpreter`], or millions in a [`Sweep`] or a [`Batch`].
//!
//! This crate is internal to Lucksmith and makes no promise of stability.
//!
//! The interpreter defines what a program means. The other engines may decline a program, or hand
//! a seed back to the interpreter, but they never disagree with it.

mod batch;
mod engine;
mod interpreter;
mod kernel;
mod lanes;
mod monitor;
mod sweep;
mod threads;
mod watchdog;

pub use batch::{Batch, BatchError, BatchIo, BatchRunner, OutputColumns};
pub use engine::{Engine, Isa};
pub use interpreter::{Failure, Interpreter, Pause};
pub use monitor::{Monitor, Stopped};
pub use sweep::{Sweep, Sweeper, Swept};
pub use threads::{in_chunks, parallel_map};
