//! How far `cycle` walks, and how many seeds its algebra places one at a time.

/// How much walking is worth while, in steps of an ordinary game.
#[derive(Clone, Copy, Debug)]
pub struct WalkLimits {
    /// The games of a pilot.
    pub pilot_games: usize,
    /// For games that do not merge, all together.
    pub unmerged: u64,
    /// For games that do, all together.
    pub together: u64,
    /// For one game, whose steps cannot run side by side.
    pub alone: u64,
    /// For the first walk of every seed, all together.
    pub census: u128,
    /// Whether `alone` is the user's own bound, which holds however the loop was found.
    pub is_strict: bool,
}

/// A few seconds for each way of looking, and a minute for a census.
pub const USUAL_WALK: WalkLimits = WalkLimits {
    pilot_games: 4096,
    unmerged: 1 << 24,
    together: 1 << 30,
    alone: 5_000_000,
    census: 1 << 33,
    is_strict: false,
};
/// The fewest games of a pilot, however slow a step is: as many as fill the widest vector.
pub const MIN_PILOT_GAMES: usize = 16;
/// The classes from which it pays to look for an order in which one seed's game leads to the next's.
pub const MIN_ORDERED_CLASSES: u128 = 1 << 13;
/// The steps for which loops are walked lap after lap, if their dead bits are not affine.
pub const MAX_LAP_STEPS: u64 = 1 << 20;

/// The most seeds that are placed one at a time, since each may take a discrete logarithm.
pub const MAX_PLACED_SEEDS: u32 = 1024;
/// The seeds of a sample, where they are too many for that.
pub const SAMPLE_SEEDS: usize = 32;
/// The most states that are each given one step to see whether it fails, in an ordinary game: some seconds.
pub const MAX_STEPPED_STATES: u128 = 1 << 33;

impl WalkLimits {
    /// The usual limits, or those for the user's own bound.
    pub fn new(max_steps: Option<u64>) -> Self {
        match max_steps {
            Some(steps) => {
                Self { together: steps.max(USUAL_WALK.unmerged), alone: steps, is_strict: true, ..USUAL_WALK }
            }
            None => USUAL_WALK,
        }
    }

    /// The same time, for steps that cost `step_cost` times as much. The user's own bound stays.
    pub fn scaled_down(self, step_cost: u64) -> Self {
        let divisor = if self.is_strict { 1 } else { step_cost };
        Self {
            pilot_games: (self.pilot_games / step_cost as usize).max(MIN_PILOT_GAMES),
            unmerged: self.unmerged / step_cost,
            together: self.together / divisor,
            alone: self.alone / divisor,
            census: self.census / u128::from(step_cost),
            ..self
        }
    }
}
