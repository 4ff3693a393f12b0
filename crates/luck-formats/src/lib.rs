//! readers for the files that users bring
