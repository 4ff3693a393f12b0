//! Text to tokens.

use logos::Logos;

use crate::Span;

/// The kind of a token. Keywords and punctuation are told apart by their text, since most keywords
/// are also free for use as names.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{FEFF}\u{200B}]+")]
pub(super) enum Kind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    /// Anything that starts with a digit. The parser explains those that are not numbers.
    #[regex(r"[0-9][0-9a-zA-Z_]*")]
    #[regex(r"[0-9][0-9_]*\.[0-9][0-9a-zA-Z_]*")]
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?[eE][+-][0-9]+")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    #[regex(r"//[^\n]*", allow_greedy = true)]
    Comment,
    #[token("/*", block_comment)]
    BlockComment,
    #[regex(r"[-+*/%&|^<>=!]=?|(<<|>>)=?|&&|\|\||->|\.\.[<=]?|[.,;:()\[\]{}]")]
    Mark,
    /// A character that starts no token.
    Stray,
    End,
}

fn block_comment(lexer: &mut logos::Lexer<Kind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 2));
    end.is_some()
}

pub(super) fn is_word(text: &str) -> bool {
    Kind::lexer(text).spanned().eq([(Ok(Kind::Word), 0..text.len())])
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    /// The `///` lines that stand before it, joined into one paragraph.
    pub doc: String,
}

/// The tokens of a `part` of `text`, without comments, ending in [`Kind::End`].
pub(super) fn tokens(text: &str, part: Span) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut doc: Vec<&str> = Vec::new();
    for (kind, range) in Kind::lexer(&text[part.start..part.end]).spanned() {
        let span = Span { start: part.start + range.start, end: part.start + range.end, ..part };
        let text = &text[span.start..span.end];
        match kind.unwrap_or(Kind::Stray) {
            Kind::Comment => doc.extend(text.strip_prefix("///").filter(|line| !line.starts_with('/')).map(str::trim)),
            Kind::BlockComment => {}
            kind => tokens.push(Token { kind, text, span, doc: std::mem::take(&mut doc).join(" ") }),
        }
    }
    let end = tokens.last().map_or(part.start, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: Span { start: end, end, ..part }, doc: String::new() });
    tokens
}
