//! How much of a recording `identify` weighs, and whose seeds it searches.

use super::audit::SearchLimits;

/// The most outputs of a recording that are weighed. It bounds the time that each game takes.
pub const MAX_WEIGHED_OUTPUTS: usize = 10_000;
/// The log10 likelihood ratio within which a game is close enough to the best for its seeds to be searched.
pub const CONTENDER_LOG10_RATIO: f64 = 6.0;
/// The most such games whose seeds are searched. Each search may take seconds.
pub const MAX_CONTENDERS: usize = 4;
/// How far the seeds of a contender are searched: under ten seconds.
pub const CONTENDER_SEARCH: SearchLimits = SearchLimits { bits: 31.0, slips: 1 };
/// The same for a game that only its seeds can place, or whose generator is so weak that dice misjudge it.
pub const DECISIVE_SEARCH: SearchLimits = SearchLimits { bits: 32.0, slips: 3 };
