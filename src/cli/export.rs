//! The flags with which `plan` writes its route.

use std::path::PathBuf;

use clap::Args;
use lucksmith::RouteOptions;

#[derive(Debug, Args)]
#[command(next_help_heading = "Emulators")]
pub struct RouteArgs {
    /// Write the route as an .fm2 or .bk2 movie, a .lua script or .csv. It may be repeated
    #[arg(long, value_name = "FILE")]
    export: Vec<PathBuf>,
    /// Continue your own .fm2 or .bk2, in the new file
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
