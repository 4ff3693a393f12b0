//! Text to syntax tree. The parser is written by hand, for the sake of its messages.

pub(crate) mod ast;
pub(crate) mod console;
mod declaration;
mod expression;
mod lexer;
pub(crate) mod module;
mod parser;
pub(crate) mod routine;
mod statement;

pub(crate) use expression::not_a_number;
pub(crate) use parser::Parser;
