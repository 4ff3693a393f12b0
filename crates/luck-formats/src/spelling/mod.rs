//! How people spell words, numbers and titles. It knows no form of recording, and the readers of all forms use it.

pub(crate) mod amount;
pub(crate) mod decimal;
pub(crate) mod layout;
pub(crate) mod names;
pub(crate) mod scan;
pub(crate) mod thousands;
pub(crate) mod untyped;
