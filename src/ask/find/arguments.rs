//! Recordings whose rows carry the arguments of their event, as a table of x, z and "slime" does.

use std::sync::Arc;

use luck_formats::{Recording, column_index};
use luck_lang::{Diagnostic, Model, Play, PlayText, Record, Setting, Sight, Source, Type, message};

use crate::ask::short_recording;
use crate::report::wording::list;
use crate::{Error, Game, Text};

/// What a row calls its output, unless a table has another heading for that.
const OUTPUT_FIELD: &str = "output";

/// An event that is played with no arguments, though it takes some.
pub(super) struct OpenEvent {
    name: String,
    arguments: Vec<(String, Type)>,
}

fn record(fields: Vec<(String, Type)>) -> Type {
    Type::Record(Arc::new(Record { name: None, fields }))
}

impl OpenEvent {
    pub fn of(game: &Game) -> Result<Option<Self>, Error> {
        let name = match (&game.play.events, &game.play.event) {
            (Some(_), _) => None,
            (None, Some(event)) => Some(event.text.trim().to_owned()),
            (None, None) => game.document.events().into_iter().next().map(|event| event.name),
        };
        let Some(name) = name else { return Ok(None) };
        let arguments = game.model()?.arguments_of(&name);
        Ok((!arguments.is_empty()).then_some(Self { name, arguments }))
    }

    /// The game with any one call of the event, which settles the output that it shows.
    pub fn called(&self, game: &Game) -> Game {
        let least = |(_, ty): &(String, Type)| ty.value(&Vec::from_iter(ty.ranges().map(|range| range.lo))).to_string();
        game.clone().event(&format!("{}({})", self.name, Vec::from_iter(self.arguments.iter().map(least)).join(", ")))
    }

    /// The arguments, and then the output under a heading. An output that is a record has its own.
    pub fn row_type(&self, output: &Type, heading: Option<&str>) -> Type {
        let outputs = match output {
            Type::Record(record) if heading.is_none() => record.fields.clone(),
            _ => vec![(heading.unwrap_or(OUTPUT_FIELD).to_owned(), output.clone())],
        };
        record([self.arguments.clone(), outputs].concat())
    }

    fn names(&self) -> String {
        list(self.arguments.iter().map(|(name, _)| format!("`{name}`")))
    }

    fn needs_arguments(&self) -> Diagnostic {
        let example = Setting::Event.with(format!("{}({})", self.name, vec!["1"; self.arguments.len()].join(", ")));
        Diagnostic::new(format!("the event `{}` takes arguments", self.name)).help(message!(
            "give them, as in {}, or make the recording a table with {} among its headings",
            example,
            self.names()
        ))
    }

    /// The heading of the outputs, if the text is a table and they are no records.
    fn output_heading(&self, text: &Text, model: &Model) -> Result<Option<String>, Diagnostic> {
        let whole = Text { options: text.options.with_column(None), ..text.clone() };
        let Ok(Recording { headings, .. }) = whole.recording(&record(self.arguments.clone())) else { return Ok(None) };
        let is_among = |heading: &str, names: &[&str]| {
            names.iter().any(|name| name.eq_ignore_ascii_case(&heading.replace(' ', "_")))
        };
        if let Some(wanted) = &text.options.column {
            let numbered = column_index(wanted).and_then(|index| headings.get(index));
            let found = headings.iter().find(|heading| heading.eq_ignore_ascii_case(wanted)).or(numbered);
            return found
                .cloned()
                .map(Some)
                .ok_or_else(|| Diagnostic::new(format!("{} has no column `{wanted}`", text.source.name)));
        } else if headings.is_empty() || matches!(model.output, Type::Record(_)) {
            return Ok(None);
        }
        let arguments = Vec::from_iter(self.arguments.iter().map(|(name, _)| name.as_str()));
        let mut others =
            Vec::from_iter(headings.iter().filter(|heading| !heading.is_empty() && !is_among(heading, &arguments)));
        let usual = [OUTPUT_FIELD, "result", &self.name, &model.output.to_string()];
        if others.iter().any(|heading| is_among(heading, &usual)) {
            others.retain(|heading| is_among(heading, &usual));
        } else if others.len() > 1 {
            others.retain(|heading| whole.recording(&self.row_type(&model.output, Some(heading))).is_ok());
        }
        match others[..] {
            [only] => Ok(Some(only.clone())),
            [] => Err(Diagnostic::new(format!(
                "no column of {} holds the outputs, beside {}",
                text.source.name,
                self.names()
            ))
            .help(format!("add one that is headed `{OUTPUT_FIELD}`"))),
            [first, ..] => {
                let headings = list(others.iter().map(|heading| format!("`{heading}`")));
                Err(Diagnostic::new(format!(
                    "several columns of {} may hold the outputs: {headings}",
                    text.source.name
                ))
                .help(message!("pick one, as in {}", Setting::Column.with(first))))
            }
        }
    }

    /// The model, the series of the rows' calls, and their outputs.
    pub fn read(&self, game: &Game, text: &Text) -> Result<(Model, Play, Recording), Error> {
        let model = self.called(game).prepare()?.0;
        let heading = self.output_heading(text, &model)?;
        if heading.is_none()
            && text
                .recording(&model.output)
                .is_ok_and(|plain| plain.headings.is_empty() && model.output.scalar().is_some())
        {
            return Err(self.needs_arguments().into());
        } else if !model.emits_once_per(&self.name) {
            let error = format!(
                "a row is one call of `{}`, so that has to emit exactly once, and nothing else may emit",
                self.name
            );
            return Err(Diagnostic::new(error).help(message!("give the calls with {}", Setting::Events.code())).into());
        }
        let whole = Text { options: text.options.with_column(None), ..text.clone() };
        let row_type = self.row_type(&model.output, heading.as_deref());
        let mut recording = short_recording(&whole, &model, &row_type)?;
        let mut calls = Vec::new();
        for row in 0..recording.sights.len() {
            let (call, output) = self.split(&recording.sights[row]).map_err(|name| {
                let is_missing = recording.sights[row].choices() == [Vec::from_iter(row_type.ranges())];
                let error = recording.location(row).error(if is_missing {
                    "a row is missing or empty here, so its arguments are not known".to_owned()
                } else {
                    format!("this row does not have one value for `{name}`")
                });
                error.help(format!("`{}` takes {}", self.name, self.names()))
            })?;
            calls.push(call);
            recording.sights[row] = output;
        }
        let events = Some(Source::of_setting(Setting::Events, &calls.join(", ")));
        let play = model.play(&PlayText { event: None, events, ..game.play.clone() })?;
        Ok((model, play, recording))
    }

    /// The call of a row and what was seen of its output, or else the name of an argument that it lacks.
    fn split(&self, row: &Sight) -> Result<(String, Sight), &str> {
        let mut values = Vec::new();
        let mut first = 0;
        for (name, ty) in &self.arguments {
            let cells = first..first + ty.cells();
            let own = &row.choices()[0][cells.clone()];
            let is_one = row.choices().iter().all(|choice| choice[cells.clone()] == *own);
            let exact = Sight::new(vec![own.to_vec()]).single().filter(|_| is_one).ok_or(name.as_str())?;
            values.push(ty.value(&exact).to_string());
            first = cells.end;
        }
        let output = Sight::new(row.choices().iter().map(|choice| choice[first..].to_vec()).collect());
        Ok((format!("{}({})", self.name, values.join(", ")), output))
    }
}
