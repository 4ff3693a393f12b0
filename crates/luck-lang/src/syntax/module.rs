//! `use` and `module`, and what linking needs to know of every other declaration.

use std::fmt;

use super::Parser;
use super::ast::{Expr, Name};
use super::lexer::{Kind, Token};
use crate::{Span, limits};

/// What a `use` asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ModuleName {
    Standard(String),
    /// A path, with `/` between its parts.
    File(String),
}

impl fmt::Display for ModuleName {
    /// As a model writes it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ModuleName::Standard(name) => f.write_str(name),
            ModuleName::File(path) => write!(f, "\"{}\"", path.replace('"', "\\\"")),
        }
    }
}

/// `use MODULE [as ALIAS] [{ NAME = VALUE; ... }]`.
#[derive(Debug)]
pub(crate) struct Use {
    pub module: ModuleName,
    pub span: Span,
    pub alias: Name,
    pub bindings: Vec<Binding>,
}

/// `NAME = VALUE` in a `use`.
#[derive(Debug)]
pub(crate) struct Binding {
    pub name: Name,
    pub value: Expr,
    /// The words of the value.
    pub outline: Outline,
}

/// A declaration as words.
#[derive(Debug)]
pub(crate) struct Outline {
    pub keyword: String,
    /// Its first word after the keywords, which for most kinds is its name.
    pub name: String,
    /// Its words, but for its arguments and its locals. Any of them may refer to another declaration.
    pub words: Vec<String>,
    /// Those that stand before a `(`.
    pub calls: Vec<String>,
}

impl Outline {
    pub(super) fn of(tokens: &[Token]) -> Self {
        let mut opening = tokens.iter().filter(|token| token.kind == Kind::Word).map(|word| word.text.to_owned());
        let keyword = opening.next().unwrap_or_default();
        let name = opening.nth(usize::from(keyword == "random")).unwrap_or_default();
        let calls = tokens.array_windows().filter(|[_, next]| next.text == "(").map(|[word, _]| word.text.to_owned());
        let calls = Vec::from_iter(calls);
        let words = free_words(tokens).into_iter().map(str::to_owned).chain(calls.clone()).collect();
        Self { keyword, name, words, calls }
    }
}

/// The words that no argument, `let` or `var` shadows.
fn free_words<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    let is_function = tokens.iter().take(2).any(|token| token.text == "fn");
    let mut free = Vec::new();
    // Each name has the depth of brackets at which it is declared. It is in scope from the end of its statement.
    let mut declared = Vec::new();
    let mut in_scope = Vec::<(&str, usize)>::new();
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind != Kind::Text) {
        let is_argument = is_function && depth == 0 && tokens.get(at + 1).is_some_and(|next| next.text == ":");
        match token.text {
            "{" | "[" => depth += 1,
            "}" | "]" => {
                depth = usize::saturating_sub(depth, 1);
                in_scope.retain(|&(_, level)| level <= depth);
            }
            ";" => in_scope.extend(declared.extract_if(.., |&mut (_, level)| level == depth)),
            _ if token.kind != Kind::Word => {}
            word if is_argument => in_scope.push((word, depth)),
            word if at > 0 && ["let", "var"].contains(&tokens[at - 1].text) => declared.push((word, depth)),
            word if in_scope.iter().all(|&(local, _)| local != word) => free.push(word),
            _ => {}
        }
    }
    free
}

fn stem(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".luck")
}

impl Parser<'_> {
    /// Reads `alias.name` as one word, for the alias of each `use` in the file.
    pub(super) fn join_names_of_modules(&mut self) {
        let mut aliases = Vec::new();
        let mut depth = 0;
        for ahead in (0..).take_while(|&ahead| self.peek(ahead).kind != Kind::End) {
            let [first, module, next, alias] = [0, 1, 2, 3].map(|more| self.peek(ahead + more).text);
            depth += i32::from(first == "{") - i32::from(first == "}");
            if first == "use" && depth == 0 && aliases.len() <= limits::MODULES {
                aliases.push(if next == "as" { alias } else { stem(module.trim_matches('"')) });
            }
        }
        for alias in aliases {
            self.join_names_in(alias);
        }
    }

    fn module_name(&mut self) -> Option<(ModuleName, Span)> {
        match self.peek(0).kind {
            Kind::Text => self.string().map(|(path, span)| (ModuleName::File(path.replace('\\', "/")), span)),
            Kind::Word => self.name().map(|name| (ModuleName::Standard(name.text), name.span)),
            _ => self.expected("the name of a module, or the path of a file in double quotes"),
        }
    }

    pub(super) fn use_declaration(&mut self) -> Option<Use> {
        let (module, span) = self.module_name()?;
        let alias = match &module {
            _ if self.eat("as") => self.name()?,
            ModuleName::Standard(name) => Name { text: name.clone(), span },
            ModuleName::File(path) => {
                let stem = stem(path);
                if !super::lexer::is_word(stem) {
                    let error = self.error(span, "this file needs a name to be known by");
                    return self.fail(error.help("add one, as in `as rng`"));
                }
                Name { text: stem.to_owned(), span }
            }
        };
        let mut bindings = Vec::new();
        if self.eat("{") {
            while !self.eat("}") {
                bindings.push(self.binding()?);
            }
        } else {
            self.semicolon()?;
        }
        Some(Use { module, span, alias, bindings })
    }

    /// The name may be that of a module within the module, as in `core.words`.
    fn binding(&mut self) -> Option<Binding> {
        let mut name = self.name()?;
        while self.eat(".") {
            let part = self.name()?;
            name = Name { text: format!("{}.{}", name.text, part.text), span: name.span.to(part.span) };
        }
        let first = self.at;
        let value = self.assigned()?;
        let outline = Outline::of(self.taken_since(first));
        self.semicolon()?;
        Some(Binding { name, value, outline })
    }

    /// `module NAME { TEXT }`. The text is read where it is used.
    pub(super) fn inline_module(&mut self) -> Option<(ModuleName, Span)> {
        let (name, _) = self.module_name()?;
        let open = self.peek(0).span;
        self.expect("{")?;
        let mut depth = 1;
        loop {
            if self.is_done() {
                return self.fail(self.error(open, "this `{` is never closed"));
            }
            let token = self.advance();
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            if depth == 0 {
                return Some((name, Span { start: open.end, end: token.span.start, ..open }));
            }
        }
    }
}
