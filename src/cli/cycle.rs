//! The flags of `cycle`.

use clap::Args;
use lucksmith::CycleOptions;

#[derive(Debug, Args)]
pub struct CycleArgs {
    /// Advance only `tick`, or one function such as `rand`, instead of the whole game
    #[arg(long, value_name = "NAME")]
    of: Option<String>,
    /// Follow a game for at most this many steps [default: a few seconds' worth]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 50))]
    max_steps: Option<u64>,
    /// List up to this many loops. All are counted
    #[arg(long, value_name = "N", default_value_t = CycleOptions::default().limit)]
    limit: usize,
    /// Show the state after this many steps (RNG advances or frames)
    #[arg(long, value_name = "STEPS", help_heading = "Positions")]
    at: Option<String>,
    /// Count the steps (RNG advances or frames) to this state. Repeat the flag for each variable
    #[arg(long, value_name = "[NAME=]VALUE", allow_hyphen_values = true, help_heading = "Positions")]
    to: Vec<String>,
    /// Count from this state, and not from the start of the game
    #[arg(long, value_name = "[NAME=]VALUE", allow_hyphen_values = true, help_heading = "Positions")]
    from: Vec<String>,
}

impl CycleArgs {
    pub fn options(&self) -> CycleOptions {
        let mut options = CycleOptions::default();
        options.of = self.of.clone();
        options.max_steps = self.max_steps;
        options.limit = self.limit;
        options.at = self.at.clone();
        options.to = self.to.clone();
        options.from = self.from.clone();
        options
    }
}
