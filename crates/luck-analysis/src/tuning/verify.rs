//! How long `verify` walks before it samples. A unit of work is a few nanoseconds.

/// The work for walks, over all the settings of the params: about ten seconds.
pub const WALK_WORK: u64 = 2_400_000_000;
/// The same if nothing may be sampled: about a day.
pub const EXACT_WALK_WORK: u64 = 1 << 44;
/// The work for samples, over all the settings: a second or two.
pub const SAMPLE_WORK: u64 = 400_000_000;
/// The work for probes with noise in the unbound registers, over all the settings.
pub const PROBE_WORK: u64 = 20_000_000;
/// The most settings in a sample of them. Each needs a model of its own.
pub const MAX_SAMPLED_SETTINGS: u64 = 256;
