//! When `audit` has a Markov chain, when its tails are exact, and how far it searches seeds.

/// The most classes of seeds with which a game that they alone decide is worth exploring. More are sooner sampled.
pub const MAX_EXPLORED_CLASSES: u128 = 1 << 17;
/// The most bits of state with which a game with stray draws is, since any state may then follow any other.
pub const MAX_STRAY_STATE_BITS: u32 = 10;
/// The bytes of a graph at which exploring gives way to sampling.
pub const MAX_GRAPH_BYTES: usize = 96 << 20;
/// The stretches of play after which it does: a second or two.
pub const MAX_EXPLORED_PLAYS: u64 = 1 << 22;
/// The operations on floats for making a chain of the graph: a few seconds.
pub const CHAIN_WORK: u64 = 60_000_000;

/// The operations on floats for the exact distribution of one statistic, and as many again for its far tail.
pub const STATISTIC_WORK: u64 = 200_000_000;
/// The operations for all exact tails together past which a small sample goes first, since it clears most runs.
pub const QUICK_EXACT_WORK: u64 = 120_000_000;
/// The most operations that all exact tails together may be known to take from the outset.
pub const MAX_EXACT_WORK: u64 = 1_000_000_000;
/// The most outputs for which a distribution is also worked out in fractions, whose digits grow with each output.
pub const MAX_FRACTION_OUTPUTS: u64 = 64;
/// The operations on fractions for one statistic.
pub const FRACTION_WORK: u64 = 400_000;
/// The most instructions, on lanes, of all the games of a sample together: some minutes.
pub const MAX_SAMPLE_WORK: u64 = 400_000_000_000;

/// The steps of a chain that the forward algorithm may take for a recording with slips.
pub const FORWARD_STEPS: u64 = 60_000_000;
/// The operations on floats for the likelihood of counts.
pub const COUNTS_WORK: u64 = 60_000_000;
/// The instructions, on the interpreter, of a particle filter that ranks games: about half a second.
pub const RANKING_WORK: u64 = 60_000_000;
/// The instructions of one that mainly looks for a game that deals the recording.
pub const SHOWING_WORK: u64 = 15_000_000;
/// The steps of a chain that may be followed to find some repair of an impossible recording.
pub const REPAIR_WORK: u64 = 640_000_000;
/// The steps that may then be followed to prove that no repair has fewer slips.
pub const REPAIR_PROOF_WORK: u64 = 40_000_000;

/// How far a search for seeds goes.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    /// The most bits that are swept, in a game of ordinary cost.
    pub bits: f64,
    /// The most slips that are tried.
    pub slips: u32,
}

/// How far seeds are searched unasked: about a second.
pub const CURSORY_SEARCH: SearchLimits = SearchLimits { bits: 28.0, slips: 1 };
/// How far when that may clear a run: a quarter of a minute.
pub const THOROUGH_SEARCH: SearchLimits = SearchLimits { bits: 32.0, slips: 1 };
/// How far when the seeds alone say whether a run is possible: about a minute.
pub const DECISIVE_SEARCH: SearchLimits = SearchLimits { bits: 34.0, slips: 3 };
/// Each slip that is allowed costs as much as this many more bits of seed.
pub const BITS_PER_SLIP: f64 = 2.0;
/// The outputs of the longest recording whose seeds are searched for, which is the longest that `find` takes.
pub const MAX_SEARCHED_OUTPUTS: usize = 500_000;

/// The most outputs on which a generator is held against dice, if the verdict does not hang on that.
pub const MAX_CURSORY_OUTPUTS: u64 = 512;
/// The most outputs into a game from which a stretch is tried as part of its opening.
pub const MAX_OPENING: u64 = 4096;

/// The outputs of the longest game for which the power against a cheat is tried, if both games have a chain.
pub const MAX_OUTPUTS_WITH_CHAIN: u64 = 1 << 17;
/// The same if one of them has none, and so has to be played.
pub const MAX_OUTPUTS_WITHOUT_CHAIN: u64 = 1 << 13;
