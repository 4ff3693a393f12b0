//! A param's value from a file: as a model would write it, or in any form that a recording may have.

use std::sync::Arc;

use luck_formats::text;
use luck_lang::{Diagnostic, Model, Setting, Setup, Source, Type, message};

use crate::{Error, Game, Text};

impl Game {
    /// Sets a param.
    pub fn set(self, name: &str, value: &str) -> Self {
        self.set_from(name, &Text::of_setting(Setting::Set.with(name), value))
    }

    /// Sets a param to what a file holds.
    pub fn set_from(mut self, name: &str, value: &Text) -> Self {
        let forms = [Arc::clone(&value.source), text::bare_cells(&value.source)];
        let source = match forms.iter().find(|form| self.accepts(name, form)) {
            Some(form) => Arc::clone(form),
            None if value.is_file => {
                let read = self.read_as_recording(name, value);
                self.unread.extend(read.as_ref().err().map(|error| (Arc::clone(&forms[1]), error.clone())));
                read.ok().flatten().unwrap_or_else(|| Arc::clone(&forms[1]))
            }
            None => Arc::clone(&value.source),
        };
        self.setup.params.push((name.to_owned(), source));
        self
    }

    fn accepts(&self, name: &str, value: &Arc<Source>) -> bool {
        let mut setup = self.setup.clone();
        setup.params.push((name.to_owned(), Arc::clone(value)));
        self.document.check(&setup).is_ok()
    }

    /// The value as a model would write it, if the param is of a type that a recording can list.
    fn read_as_recording(&self, name: &str, file: &Text) -> Result<Option<Arc<Source>>, Diagnostic> {
        let plain = Setup { params: Vec::new(), ..self.setup.clone() };
        let Ok(model) = self.document.check(&plain) else { return Ok(None) };
        let Some(param) = model.params.iter().find(|param| param.name == name) else { return Ok(None) };
        // A decimal in a recording stands for many floats.
        if param.ty.has_floats() {
            return Ok(None);
        }
        let mut element = &param.ty;
        let mut lengths = Vec::new();
        while let Type::Array(inner, length) = element {
            element = inner;
            lengths.push(*length);
        }
        let recording = file.recording(element)?;
        let mut values = Vec::new();
        for (position, sight) in recording.sights.iter().enumerate() {
            let unknown =
                || recording.location(position).error(format!("each value of `{name}` has to be given exactly"));
            values.push(element.value(&sight.single().ok_or_else(unknown)?).to_string());
        }
        if lengths.is_empty() && values.len() > 1 {
            return Err(recording.location(1).error(format!("`{name}` is one value, and this is a second")));
        }
        // The outermost length may hang on another param, so the model checks that.
        for &length in lengths.iter().skip(1).rev() {
            values = values.chunks(length).map(|row| format!("[{}]", row.join(", "))).collect();
        }
        let value = if lengths.is_empty() { values.concat() } else { format!("[{}]", values.join(", ")) };
        Ok(Some(Source::new(&file.source.name, value)))
    }

    /// The model with its params set, and with the output that its events emit.
    pub(crate) fn model(&self) -> Result<Model, Error> {
        let model = self.checked(&self.setup)?;
        let play = (self.document.outputs().len() > 1).then(|| model.play(&self.play).ok()).flatten();
        let Some(emitted) = play.and_then(|play| model.output_of(&play)) else { return Ok(model) };
        if let Some(chosen) = &self.setup.output {
            let error = Diagnostic::new(format!("the events that are played never emit `{chosen}`"));
            return Err(error.help(message!("they emit `{emitted}`; {} plays another", Setting::Event)).into());
        }
        self.checked(&Setup { output: Some(emitted.to_owned()), ..self.setup.clone() })
    }

    /// Of a file that is no value, the error says why it is no recording either.
    fn checked(&self, setup: &Setup) -> Result<Model, Error> {
        self.document.check(setup).map_err(|errors| {
            let is_blamed = |source: &Arc<Source>| {
                errors.0.iter().flat_map(|error| &error.location).any(|place| Arc::ptr_eq(&place.source, source))
            };
            match self.unread.iter().find(|(source, _)| is_blamed(source)) {
                Some((_, error)) => error.clone().into(),
                None => errors.into(),
            }
        })
    }
}
