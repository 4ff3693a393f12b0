//! What `find` prints.

use lucksmith::report::{Find, Known, Method, SeedValue, Value};

use super::page::{BAD, Column, MARK, PLAIN, QUIET, STRONG, counted, grouped, percent};
use super::run::show_outputs;
use super::sheet::cell;
use super::{Answer, Page, Sheet, Status};

impl Answer for Find {
    fn status(&self) -> Status {
        let is_finished_shard = self.shard.as_ref().is_some_and(|shard| shard.finished);
        if is_finished_shard { Status::Answered } else { Status::of(&self.basis, self.conflict.is_none()) }
    }

    fn page(&self) -> Page {
        let mut page = Page::about(&self.basis);
        verdict(&mut page, self);
        if self.seeds.first().is_some_and(|seeds| !seeds.is_empty()) {
            page.blank();
            page.table(&names(self).map(|name| Column::right(name).styled(MARK)).collect::<Vec<_>>(), &rows(self));
            if self.distinct.to_string() != self.seeds.len().to_string() {
                page.line(QUIET, format!("These are the first {}. --limit lists more.", grouped(self.seeds.len())));
            }
        }
        page.blank();
        if !self.next.is_empty() {
            show_outputs(&mut page, "Next:    ", &self.next);
        }
        if self.distinct.to_i128() != Some(1) {
            for (name, known) in &self.known {
                page.paragraph((QUIET, "Known:   "), &known_bits(name, known));
            }
        }
        if let Some(outputs) = self.outputs_to_settle {
            page.paragraph(
                (QUIET, "More:    "),
                &format!("About {} would likely settle it.", counted(outputs, "more output")),
            );
        } else if let Some(outputs) = self.alike_for {
            let text = format!(
                "Those that were followed deal the same for the next {}, so these will not tell them apart.",
                counted(outputs, "output")
            );
            page.paragraph((QUIET, "More:    "), &text);
        }
        if let Some(failed) = &self.failed {
            page.blank();
            page.line(BAD, format!("{} met an error while still matching. The first:", counted(&failed.count, "seed")));
            page.line(PLAIN, &failed.first);
        }
        page.close(&self.basis)
    }

    fn sheet(&self) -> Sheet {
        let next: Vec<_> = self.next.iter().map(Value::to_string).collect();
        let mut sheet = Sheet::new(names(self), rows(self)).fact("count", &self.count).fact("distinct", &self.distinct);
        for (name, known) in &self.known {
            sheet = sheet
                .fact(&format!("known.{name}.mask"), &known.mask)
                .fact(&format!("known.{name}.value"), &known.value);
        }
        sheet
            .fact("next", next.join(" "))
            .fact("outputs_to_settle", cell(self.outputs_to_settle))
            .fact("conflict.position", cell(self.conflict.as_ref().map(|conflict| conflict.position)))
            .fact("failed.count", cell(self.failed.as_ref().map(|failed| &failed.count)))
            .fact("searched", self.searched)
            .close(&self.basis)
    }
}

fn names(found: &Find) -> impl Iterator<Item = &String> {
    found.seeds.first().into_iter().flat_map(|seeds| seeds.keys())
}

fn rows(found: &Find) -> Vec<Vec<String>> {
    found.seeds.iter().map(|seeds| seeds.values().map(SeedValue::to_string).collect()).collect()
}

fn verdict(page: &mut Page, found: &Find) {
    let outputs = if found.n == 1 { "this output".to_owned() } else { format!("these {} outputs", grouped(found.n)) };
    if let Some(conflict) = &found.conflict {
        page.line(STRONG, format!("No seed deals {outputs}."));
        let line = if conflict.line > 1 { format!(" on line {}", conflict.line) } else { String::new() };
        let (position, written) = (grouped(conflict.position), &conflict.written);
        let text = match conflict.position {
            1 => format!("No game opens with {written}. Does the recording start where the game does?"),
            _ => format!(
                "Output {position}, the {written}{line}, is the first that no seed explains. The slip is there or before it."
            ),
        };
        return page.paragraph((PLAIN, ""), &text);
    }
    let (seeds, verb) =
        (counted(&found.count, "seed"), if found.count.to_i128() == Some(1) { "deals" } else { "deal" });
    if found.shard.as_ref().is_some_and(|shard| shard.finished) {
        page.line(STRONG, format!("This shard is finished. In it, {seeds} {verb} {outputs}."));
    } else if found.basis.method == Method::Partial {
        page.line(STRONG, format!("So far, {seeds} {verb} {outputs}."));
        page.line(PLAIN, format!("The search got through {} of the seeds.", percent(found.searched, 1)));
    } else {
        page.line(STRONG, format!("{seeds} of {} {verb} {outputs}.", grouped(&found.total)));
    }
    if found.count != found.distinct {
        let live =
            found.known.iter().map(|(name, known)| format!("{name} & {}", known.live)).collect::<Vec<_>>().join(", ");
        let bits = if live.is_empty() || live.len() > 80 { String::new() } else { format!(" ({live})") };
        let text = format!(
            "Only some bits affect the game{bits}. Seeds that agree on those are listed once, which leaves {}.",
            grouped(&found.distinct)
        );
        page.paragraph((PLAIN, ""), &text);
    }
}

fn known_bits(name: &str, known: &Known) -> String {
    match &known.mask {
        SeedValue::One(mask) if mask == "0x0" => format!("no bit of {name}"),
        mask => format!("{name} & {mask} = {}", known.value),
    }
}
