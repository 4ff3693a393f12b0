//! The cursor over tokens, and recovery after an error.

use std::sync::Arc;

use super::ast::{ExprKind, Name};
use super::lexer::{self, Kind, Token};
use crate::{Diagnostic, Diagnostics, Location, Message, Source, Span, limits};

/// Words that can never be names.
const RESERVED: [&str; 13] =
    ["let", "var", "if", "else", "while", "for", "in", "break", "continue", "return", "emit", "true", "false"];

/// A recursive-descent parser. A method that returns `None` has recorded why.
pub(crate) struct Parser<'a> {
    source: &'a Arc<Source>,
    tokens: Vec<Token<'a>>,
    pub(super) at: usize,
    nesting: usize,
    /// Links in the longest operator chain of the expression being read.
    pub(super) chain: usize,
    errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    /// Reads the whole of `source` with `rule`.
    pub fn parse<T>(source: &'a Arc<Source>, rule: impl FnOnce(&mut Self) -> Option<T>) -> Result<T, Diagnostics> {
        Self::parse_part(source, source.whole().span, rule)
    }

    /// The same for a part of it. Every span that is read is in the part's module.
    pub fn parse_part<T>(
        source: &'a Arc<Source>,
        part: Span,
        rule: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, Diagnostics> {
        if source.text.len() > limits::SOURCE_BYTES {
            return Err(Diagnostic::new(format!("{} is over the limit of 1 MiB", source.name)).into());
        }
        let tokens = lexer::tokens(&source.text, part);
        let mut parser = Self { source, tokens, at: 0, nesting: 0, chain: 0, errors: Vec::new() };
        let value = rule(&mut parser);
        if value.is_some() && !parser.is_done() {
            parser.expected::<()>("nothing more");
        }
        Diagnostics::or(parser.errors, value)
    }

    /// From the cursor on, reads `path.name` as one word.
    pub fn join_names_in(&mut self, path: &str) {
        for token in self.tokens.split_off(self.at) {
            if let [.., first, dot] = &mut self.tokens[self.at..]
                && token.kind == Kind::Word
                && first.text == path
                && dot.text == "."
                && token.span.start == first.span.end + 1
            {
                first.span = first.span.to(token.span);
                first.text = &self.source.text[first.span.start..first.span.end];
                self.tokens.pop();
            } else {
                self.tokens.push(token);
            }
        }
    }

    /// The tokens from `first` up to the cursor.
    pub(super) fn taken_since(&self, first: usize) -> &[Token<'a>] {
        &self.tokens[first..self.at]
    }

    pub(super) fn peek(&self, ahead: usize) -> &Token<'a> {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    pub(super) fn is_done(&self) -> bool {
        self.peek(0).kind == Kind::End
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0).clone();
        self.at += usize::from(!self.is_done());
        token
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.is(text) && self.advance().kind != Kind::End
    }

    /// From `start` to the last token taken.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    pub(super) fn expect(&mut self, text: &str) -> Option<()> {
        if self.eat(text) { Some(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// A semicolon forgotten at the end of a line is reported there, and parsing goes on.
    pub(super) fn semicolon(&mut self) -> Option<()> {
        if self.eat(";") {
            return Some(());
        }
        let last = self.tokens[self.at.saturating_sub(1)].span;
        let ends_line = self.source.text[last.end..self.peek(0).span.start].contains('\n');
        if !ends_line && !self.is("}") && !self.is_done() {
            return self.expected("`;`");
        }
        self.report(self.error(last, "expected `;` after this"));
        Some(())
    }

    pub(super) fn name(&mut self) -> Option<Name> {
        let token = self.peek(0);
        if token.kind != Kind::Word || RESERVED.contains(&token.text) {
            return self.expected("a name");
        }
        let token = self.advance();
        Some(Name { text: token.text.to_owned(), span: token.span })
    }

    /// A member of an enum may also start with a digit, as `2C` does, unless it reads as a number.
    pub(super) fn member(&mut self) -> Option<Name> {
        if self.peek(0).kind != Kind::Number {
            return self.name();
        }
        let Token { text, span, .. } = *self.peek(0);
        if let ExprKind::Name(text) = self.number()? {
            return Some(Name { text, span });
        }
        let error = self.error(span, format!("`{text}` is a number, and a member needs a name"));
        self.fail(error.help("add a letter, as in `2C` or `R2`"))
    }

    /// The text of a string, and the span between its quotes.
    pub(super) fn string(&mut self) -> Option<(String, Span)> {
        if self.peek(0).kind != Kind::Text {
            return self.expected("text in double quotes");
        }
        let Token { text, span, .. } = self.advance();
        let parts: Vec<_> = text[1..text.len() - 1].split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
        Some((parts.join("\\"), Span { start: span.start + 1, end: span.end - 1, ..span }))
    }

    /// Items between `open` and `close`, with commas between them and perhaps after the last.
    pub(super) fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.is(close) {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Some(items)
    }

    /// Runs a rule that may recur.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.nesting > limits::NESTING {
            return self.give_up(format!("this is nested more than {} deep", limits::NESTING));
        }
        self.nesting += 1;
        let value = rule(self);
        self.nesting -= 1;
        value
    }

    /// Reports an error after which nothing more is worth reading.
    pub(super) fn give_up<T>(&mut self, message: String) -> Option<T> {
        self.report(self.error(self.peek(0).span, message));
        self.at = self.tokens.len() - 1;
        self.errors.resize(limits::ERRORS, self.errors[self.errors.len() - 1].clone());
        None
    }

    pub(super) fn place(&self, span: Span) -> Location {
        self.source.at(Span { module: 0, ..span })
    }

    pub(super) fn error(&self, span: Span, message: impl Into<Message>) -> Diagnostic {
        self.place(span).error(message)
    }

    pub(super) fn report(&mut self, error: Diagnostic) {
        if self.errors.len() < limits::ERRORS {
            self.errors.push(error);
        }
    }

    pub(super) fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report(error);
        None
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Option<T> {
        let token = self.peek(0);
        let message = match token.kind {
            Kind::End => format!("expected {what}, but the text ends here"),
            Kind::Stray if token.text.starts_with('"') => "this text has no closing quote".to_owned(),
            Kind::Stray if token.text.starts_with("/*") => "this comment has no closing `*/`".to_owned(),
            _ => format!("expected {what}, found `{}`", token.text),
        };
        let help = match token.text {
            "~" => Some("flip bits with `^`, as in `x ^ 0xFF`"),
            "?" => Some("write `if test { a } else { b }`"),
            "#" => Some("a comment starts with `//`"),
            "$" => Some("hexadecimal starts with `0x`"),
            "'" | "“" | "”" => Some("text stands in plain double quotes"),
            "as" => Some("convert with the name of the type, as in `u8(x)`"),
            "..=" => Some("`a..b` already includes both ends"),
            ".." | "..<" => Some("a range stands only after `in`, or as a type"),
            "=" if what == "`{`" => Some("compare with `==`"),
            "+" | "-" if self.at > 0 && self.tokens[self.at - 1].text == token.text => Some("write `+= 1` or `-= 1`"),
            _ => None,
        };
        self.fail(self.error(token.span, message).or_help(help.map(str::to_owned)))
    }

    /// Panic-mode recovery. After an error in the item that began at token `start`, moves past that item: to the next
    /// `;` or the end of a block at the item's own level, but not out of the enclosing block.
    pub(super) fn recover(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut braces = 0;
        let mut brackets = 0;
        while !self.is_done() && (braces > 0 || !self.is("}")) {
            let text = self.advance().text;
            match text {
                "{" => braces += 1,
                "}" => braces -= 1,
                "[" => brackets += 1,
                "]" => brackets -= 1,
                _ => {}
            }
            let goes_on = ["else", ";", ",", ")", "]"].contains(&self.peek(0).text);
            let ends = text == ";" && brackets <= 0 || text == "}" && !goes_on;
            if ends && braces == 0 && self.at > failed_at {
                break;
            }
        }
        if self.errors.len() >= limits::ERRORS {
            self.at = self.tokens.len() - 1;
        }
    }
}
