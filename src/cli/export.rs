//! The flags with which `plan` writes its route.

use std::path::PathBuf;

use clap::Args;
use lucksmith::RouteOptions;

#[derive(Debug, Args)]
#[command(next_help_heading = "Emulators")]
pub struct RouteArgs {
    /// Write the route as a TAS movie (.fm2 or .bk2), a .lua script or a .csv. Repeat the flag for more
    #[arg(long, value_name = "FILE")]
    export: Vec<PathBuf>,
    /// Start the exported movie with your own .fm2 or .bk2, and add the route to it
    #[arg(long, value_name = "FILE", requires = "export")]
    movie: Option<PathBuf>,
    /// The emulator's frame at which the route starts [default: the end of --movie, or the model's `begin`]
    #[arg(long, value_name = "N", requires = "export")]
    from_frame: Option<u64>,
}

impl RouteArgs {
    pub fn is_written(&self) -> bool {
        !self.export.is_empty()
    }

    pub fn options(&self) -> RouteOptions {
        let mut options = RouteOptions::default();
        options.files = self.export.clone();
        options.movie = self.movie.clone();
        options.from_frame = self.from_frame;
        options
    }
}
