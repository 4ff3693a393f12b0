//! What `export` prints, and the flags with which `plan` writes its route.

use std::path::PathBuf;

use clap::Args;
use lucksmith::report::{Export, Exported, Plan};
use lucksmith::{Error, Game, PlanOptions, RouteOptions, RouteWriter};

use super::page::MARK;
use super::{Answer, Page, Sheet, Status};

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
    pub fn writer(&self, game: &Game, plan: &PlanOptions) -> Result<Option<RouteWriter>, Error> {
        let mut options = RouteOptions::default();
        (options.files, options.movie, options.from_frame) = (self.export.clone(), self.movie.clone(), self.from_frame);
        (!self.export.is_empty()).then(|| game.route_writer(plan, &options)).transpose()
    }
}

/// Writes a route, and says so in the plan's notes.
pub fn write_route(writer: &RouteWriter, plan: &mut Plan) -> Result<(), Error> {
    let Export { basis, files, .. } = writer.write(plan)?;
    plan.basis.notes = basis.notes;
    plan.basis.notes.extend(files.iter().map(|file| format!("Wrote {}: {}.", file.path, file.about)));
    let cause = if plan.interrupted { "As the search was stopped" } else { "With no route" };
    plan.basis.notes.extend(files.is_empty().then(|| format!("{cause}, no file was written.")));
    Ok(())
}

impl Answer for Export {
    fn status(&self) -> Status {
        Status::Answered
    }

    fn page(&self) -> Page {
        let mut page = Page::about(&self.basis);
        for Exported { path, about, .. } in &self.files {
            page.paragraph((MARK, "Wrote    "), &format!("{path}: {about}."));
        }
        page.close(&self.basis)
    }

    fn sheet(&self) -> Sheet {
        let row = |file: &Exported| vec![file.path.clone(), file.format.clone(), file.about.clone()];
        Sheet::new(["path", "format", "about"], self.files.iter().map(row)).close(&self.basis)
    }
}
