//! Bounds a method's work by a count that is the same on every machine, and its memory.

use luck_engine::{Monitor, Stopped};

/// What a method may still use.
#[derive(Debug)]
pub(crate) struct Budget<'m> {
    /// The work that is left, in the method's own unit, such as operations on floats or nodes of a search.
    pub work: u64,
    /// The most bytes that it may hold at one time.
    pub bytes: usize,
    pub monitor: &'m Monitor,
}

/// What a method has run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exhausted {
    Work,
    Memory,
    /// Its numbers cannot hold the result.
    Precision,
    /// It was stopped from outside.
    Cancelled,
}

impl From<Stopped> for Exhausted {
    fn from(Stopped: Stopped) -> Self {
        Exhausted::Cancelled
    }
}

impl<'m> Budget<'m> {
    /// For a method that holds next to no memory.
    pub fn of_work(work: u64, monitor: &'m Monitor) -> Self {
        Self { work, bytes: usize::MAX, monitor }
    }

    /// Another budget with the same memory, which takes nothing from this one.
    pub fn with_work(&self, work: u64) -> Self {
        Self { work, ..*self }
    }

    /// Lets a part of the work have at most `most` of what is left.
    pub fn lend<T>(&mut self, most: u64, work: impl FnOnce(&mut Budget<'m>) -> T) -> T {
        let allowance = self.work.min(most);
        let mut part = self.with_work(allowance);
        let result = work(&mut part);
        self.work -= allowance - part.work;
        result
    }

    /// Takes some work, unless less is left or the monitor has been stopped.
    pub fn spend(&mut self, work: u64) -> Result<(), Exhausted> {
        self.monitor.check()?;
        self.work = self.work.checked_sub(work).ok_or(Exhausted::Work)?;
        Ok(())
    }

    /// Whether `bytes` may be held at one time.
    pub fn hold(&self, bytes: usize) -> Result<(), Exhausted> {
        if bytes <= self.bytes { Ok(()) } else { Err(Exhausted::Memory) }
    }
}
