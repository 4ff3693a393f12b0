//! Text for a user that may mention a setting, which each front then spells in its own way.

use std::cell::RefCell;
use std::fmt;

use crate::Setting;

/// Builds a [`Message`] as `format!` builds a string. Each `{}` takes a [`Setting`], a [`Mention`], a message or a string.
///
/// ```
/// use luck_lang::{Setting, message};
///
/// let name = "lcg";
/// let help = message!("give `{name}`, as in {}", Setting::Seed.with("1"));
/// assert_eq!(help.plain(), "give `lcg`, as in <Seed 1>");
/// ```
#[macro_export]
macro_rules! message {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        let builder = $crate::MessageBuilder::default();
        builder.write(format_args!($template $(, builder.argument($argument.into()))*));
        builder.finish()
    }};
}

/// Words, with mentions of settings among them.
///
/// It has no `Display`, so that `format!` cannot turn its mentions into text before a front has spelt them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<MessagePart>);

/// A stretch of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MessagePart {
    /// It is the same for every front.
    Text(String),
    /// Each front has its own spelling of it.
    Mention(Mention),
}

/// A setting as a message names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The setting.
    pub setting: Setting,
    /// What to give it, as a user would type that. A setting that may be repeated may have several.
    pub values: Vec<String>,
    /// Whether it is set off from the sentence as code.
    pub is_code: bool,
    /// The question that it belongs to, if that is not the one that was asked.
    pub question: Option<&'static str>,
}

impl Setting {
    /// A mention that is set off as code.
    pub fn code(self) -> Mention {
        self.with_each(Vec::new())
    }

    /// The same with a value.
    pub fn with(self, value: impl ToString) -> Mention {
        self.with_each(vec![value.to_string()])
    }

    /// The same, repeated for each of some values.
    pub fn with_each(self, values: Vec<String>) -> Mention {
        Mention { setting: self, values, is_code: true, question: None }
    }

    /// A mention of it as a setting of another question, such as `find`.
    pub fn of(self, question: &'static str) -> Mention {
        Mention { question: Some(question), ..self.code() }
    }
}

impl Mention {
    /// The same, without being set off as code.
    pub fn bare(self) -> Self {
        Self { is_code: false, ..self }
    }
}

impl From<Setting> for Mention {
    fn from(setting: Setting) -> Self {
        setting.code().bare()
    }
}

impl Message {
    /// Its text and its mentions, in order.
    pub fn parts(&self) -> &[MessagePart] {
        &self.0
    }

    /// Its text where there is no front to spell it, as in a test. A mention comes out as `<Seed>` or `<Seed 1>`.
    pub fn plain(&self) -> String {
        let text = |part: &MessagePart| match part {
            MessagePart::Text(text) => text.clone(),
            MessagePart::Mention(Mention { setting, values, .. }) if values.is_empty() => format!("<{setting:?}>"),
            MessagePart::Mention(Mention { setting, values, .. }) => format!("<{setting:?} {}>", values.join(" ")),
        };
        self.0.iter().map(text).collect()
    }

    /// Joins text that follows text, so that equal messages have equal parts.
    fn push(&mut self, part: MessagePart) {
        match (self.0.last_mut(), part) {
            (Some(MessagePart::Text(last)), MessagePart::Text(text)) => last.push_str(&text),
            (_, part) => self.0.push(part),
        }
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![MessagePart::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Mention> for Message {
    fn from(mention: Mention) -> Self {
        Self(vec![MessagePart::Mention(mention)])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Mention::from(setting).into()
    }
}

/// What [`message!`] formats into. An argument writes no text, and adds its own parts when its turn comes.
#[doc(hidden)]
#[derive(Default)]
pub struct MessageBuilder(RefCell<Message>);

impl MessageBuilder {
    pub fn argument(&self, message: Message) -> impl fmt::Display {
        fmt::from_fn(move |_| {
            for part in message.parts() {
                self.0.borrow_mut().push(part.clone());
            }
            Ok(())
        })
    }

    pub fn write(&self, arguments: fmt::Arguments) {
        fmt::write(&mut &*self, arguments).expect("writing to memory cannot fail");
    }

    pub fn finish(self) -> Message {
        self.0.into_inner()
    }
}

impl fmt::Write for &MessageBuilder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().push(MessagePart::Text(text.to_owned()));
        Ok(())
    }
}
