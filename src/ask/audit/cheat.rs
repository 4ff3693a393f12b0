//! Whether the game that is audited is one of its model's cheats.

use luck_lang::{Model, Setup};

use crate::Game;

impl Game {
    /// The cheat that was picked as the variant, or else one whose changes the params of `model` all have.
    pub(in crate::ask) fn cheat(&self, model: &Model) -> Option<String> {
        let picked = self.setup.variant.clone().filter(|name| self.document.is_cheat(name));
        if picked.is_some() || self.setup.params.is_empty() {
            return picked;
        }
        let params_in = |variant| Some(self.document.check(&Setup { variant, ..Setup::default() }).ok()?.params);
        let defaults = params_in(None)?;
        let has_changes_of = |name: &String| {
            let params = params_in(Some(name.clone())).unwrap_or_default();
            let changes: Vec<_> = (0..params.len()).filter(|&at| params[at].value != defaults[at].value).collect();
            !changes.is_empty() && changes.iter().all(|&at| model.params[at].value == params[at].value)
        };
        let names = self.document.variants().into_iter().map(|variant| variant.name);
        names.filter(|name| self.document.is_cheat(name)).find(has_changes_of)
    }
}
