//! Reads the files that users bring, as they saved them.
//!
//! This crate is internal to Lucksmith and makes no promise of stability.

pub mod pattern;
mod recording;
pub mod text;

pub use recording::Recording;
