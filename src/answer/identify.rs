//! What `identify` shows.

use super::page::Column;
use super::page::Tone::Strong;
use super::sheet::cell;
use super::{Answer, Detail, Page, Sheet, Status};
use crate::report::wording::factor;
use crate::report::{Identify, Method, Ranked};

impl Answer for Identify {
    fn status(&self) -> Status {
        match self.fits {
            _ if self.method == Method::Partial => Status::Stopped,
            Some(false) => Status::No,
            _ => Status::Answered,
        }
    }

    fn page_with(&self, detail: &Detail) -> Page {
        let row = |(place, game): (usize, &Ranked)| {
            let about = if game.method == Method::Sampled { "roughly " } else { "" };
            let standing = match game.log10_ratio {
                Some(_) if place == 0 => "the best".to_owned(),
                Some(log10) if log10 > -0.02 => format!("{about}as likely"),
                Some(log10) => format!("{about}{} times less likely", factor(-log10)),
                None if game.log10_likelihood.is_some() => "not ranked".to_owned(),
                None if game.method == Method::Exact => "cannot give it".to_owned(),
                None if game.reproduction.is_some() => "no seed was found".to_owned(),
                None => "not known".to_owned(),
            };
            let seed = game
                .reproduction
                .as_ref()
                .filter(|reproduction| reproduction.found)
                .map(|found| found.seeds().unwrap_or("mid-game".to_owned()));
            vec![
                game.label(),
                standing,
                seed.unwrap_or_default(),
                game.log10_likelihood.map(|log10| format!("{log10:.1}")).unwrap_or_default(),
            ]
        };
        let mut page = Page::new(detail);
        page.line(Strong, &self.verdict);
        page.blank();
        let [game, standing, seed] =
            ["game", if self.tied > 0 { "likelihood ratio" } else { "standing" }, "seed"].map(Column::left);
        let rows = Vec::from_iter(self.ranking.iter().enumerate().map(row));
        page.table(&[game, standing, seed, Column::right("log10 likelihood")], &rows);
        page.blank();
        page.basis_from(self.method, &self.over, &self.notes, &self.assumptions)
    }

    fn sheet(&self) -> Sheet {
        let row = |game: &Ranked| {
            vec![game.model.clone(), cell(game.variant.as_ref()), cell(game.log10_likelihood), cell(game.log10_ratio)]
        };
        Sheet::new(["model", "variant", "log10_likelihood", "log10_ratio"], self.ranking.iter().map(row))
            .fact("verdict", &self.verdict)
            .basis_from(self.method, &self.over, &self.notes, &self.assumptions)
    }
}
