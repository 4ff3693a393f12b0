//! runs, odds and seed searches
