//! What `export` shows.

use super::page::Tone::Mark;
use super::{Answer, Detail, Page, Sheet, Status};
use crate::report::{Export, Exported};

impl Answer for Export {
    fn status(&self) -> Status {
        Status::Answered
    }

    fn page_with(&self, detail: &Detail) -> Page {
        let mut page = Page::about(&self.basis, detail);
        for Exported { path, about, .. } in &self.files {
            page.paragraph((Mark, "Wrote    "), &format!("{path}: {about}."));
        }
        page.close(&self.basis)
    }

    fn sheet(&self) -> Sheet {
        let row = |file: &Exported| vec![file.path.clone(), file.format.clone(), file.about.clone()];
        Sheet::new(["path", "format", "about"], self.files.iter().map(row)).close(&self.basis)
    }
}
