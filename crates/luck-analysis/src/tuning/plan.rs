//! How `plan` shares its time among its searches. It alone goes by the clock, since its user gives it a time.

/// The share of the time that goes to Dijkstra's algorithm, which proves its answer. Beam searches get the rest.
pub const PROOF_SHARE: f64 = 0.5;
/// The states of each cost that the first beam keeps. So few give some route within moments.
pub const FIRST_BEAM_WIDTH: usize = 64;
/// The factor from each beam's width to the next's. All the earlier beams then take a third as long as the last.
pub const BEAM_GROWTH: u32 = 4;
/// The share of the time that has to be left for a wider beam to follow one that has lost its way.
pub const MIN_RETRY_SHARE: f64 = 1.0 / 16.0;
