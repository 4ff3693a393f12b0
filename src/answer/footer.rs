//! The end of a page: how sure the answer is, what it rests on, and what was left out.

use luck_lang::{Setting, message};

use super::Page;
use super::page::Tone::{Bad, Quiet};
use crate::report::wording::list;
use crate::report::{Basis, Method};

/// The most assumptions that are printed whole by default. More would outweigh most answers.
const MAX_WHOLE_ASSUMPTIONS: usize = 2;
/// The most letters of a capitalised word that a full stop may only abbreviate, as in `Mrs.`.
const MAX_ABBREVIATION_LETTERS: usize = 3;

impl Page {
    /// Ends the page with a blank line and its footer.
    pub(super) fn close(mut self, basis: &Basis) -> Self {
        self.blank();
        self.footer(basis)
    }

    /// How sure the answer is, and what it rests on.
    pub(super) fn footer(self, basis: &Basis) -> Self {
        self.basis_from(basis.method, &basis.over, &basis.notes, &basis.assumptions)
    }

    /// A footer from its parts.
    pub(super) fn basis_from(mut self, method: Method, over: &str, notes: &[String], assumptions: &[String]) -> Self {
        self.start_footer();
        let tone = if method == Method::Partial { Bad } else { Quiet };
        self.paragraph((tone, &format!("{:<9}", method.heading() + ":")), over);
        for note in notes {
            self.paragraph((Quiet, "Note:    "), note);
        }
        self.assumptions(assumptions);
        if !self.left_out.is_empty() {
            let parts = list(self.left_out.iter().map(|&part| part.to_owned()));
            let text = self.detail.spelling.sentence(&message!("{} adds {parts}.", Setting::Full));
            self.paragraph((Quiet, "Detail:  "), &text);
        }
        self
    }

    /// None is ever dropped. Of a long list, each is cut to its first sentence, with a mark where it goes on.
    fn assumptions(&mut self, assumptions: &[String]) {
        let is_long = assumptions.len() > MAX_WHOLE_ASSUMPTIONS
            && assumptions.iter().any(|assumption| first_sentence(assumption) != assumption);
        let is_whole = !is_long || self.shows_extra("the rest of each assumption");
        for assumption in assumptions {
            let shown = if is_whole { assumption } else { first_sentence(assumption) };
            let mark = if shown.len() < assumption.len() { " …" } else { "" };
            self.paragraph((Quiet, "Assumes: "), &format!("{shown}{mark}"));
        }
    }
}

fn first_sentence(text: &str) -> &str {
    let ends_sentence = |&stop: &usize| {
        let word = text[..stop].rsplit(' ').next().unwrap_or_default();
        let is_title = word.len() <= MAX_ABBREVIATION_LETTERS && word.starts_with(char::is_uppercase);
        !is_title && !word.contains('.') && text[stop + 2..].starts_with(char::is_uppercase)
    };
    let end = text.match_indices(". ").map(|(stop, _)| stop).find(ends_sentence);
    end.map_or(text, |stop| &text[..=stop])
}
