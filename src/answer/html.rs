//! Sets a page as HTML, for a report or a notebook.

use super::page::{Block, Column, Page, Tone};

/// Text that stays text within an element or a quoted attribute.
pub fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(|letter: char| letter.is_control() && !letter.is_whitespace(), "\u{FFFD}")
}

/// What stands between backticks is set as code.
fn prose(text: &str) -> String {
    let piece = |(number, piece): (usize, &str)| {
        if number % 2 == 1 { format!("<code>{piece}</code>") } else { piece.to_owned() }
    };
    escaped(text).split('`').enumerate().map(piece).collect()
}

fn table(columns: &[Column], rows: &[Vec<String>]) -> String {
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &String>| {
        let cell = |(text, column): (&String, &Column)| {
            format!("<{tag}{}>{}</{tag}>", if column.is_numeric { " class=\"number\"" } else { "" }, escaped(text))
        };
        format!("<tr>{}</tr>\n", cells.zip(columns).map(cell).collect::<String>())
    };
    let has_headings = columns.iter().any(|column| !column.heading.is_empty());
    let head = has_headings.then(|| row("th", &mut columns.iter().map(|column| &column.heading)));
    let rows: String = head.into_iter().chain(rows.iter().map(|cells| row("td", &mut cells.iter()))).collect();
    format!("<table>\n{rows}</table>\n")
}

fn block(block: &Block) -> String {
    let fact = |label: &str, body: String| match label {
        "" => format!("<p>{body}</p>\n"),
        _ => format!("<dt>{}</dt><dd>{body}</dd>\n", escaped(label)),
    };
    match block {
        Block::Line { tone: Tone::Strong | Tone::Good | Tone::Bad, text, .. } => {
            format!("<p class=\"strong\">{}</p>\n", prose(text))
        }
        Block::Line { label, text, .. } => fact(label.word(), prose(text)),
        Block::Outputs { label, outputs, .. } => {
            fact(label.word(), format!("<code>{}</code>", escaped(&outputs.join(" "))))
        }
        Block::Table { columns, rows } => table(columns, rows),
        Block::Model { text } => format!("<pre>{}</pre>\n", escaped(text)),
        Block::Blank => String::new(),
    }
}

/// Blocks with labels that follow each other make one list.
pub fn blocks<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> String {
    let blocks = Vec::from_iter(blocks);
    let run = |run: &[&Block]| {
        let html: String = run.iter().copied().map(block).collect();
        if is_fact(run[0]) { format!("<dl>\n{html}</dl>\n") } else { html }
    };
    blocks.chunk_by(|a, b| is_fact(a) == is_fact(b)).map(run).collect()
}

/// Whether a block is set as a term and its description.
fn is_fact(block: &Block) -> bool {
    match block {
        Block::Line { tone: Tone::Strong | Tone::Good | Tone::Bad, .. } => false,
        Block::Line { label, .. } | Block::Outputs { label, .. } => !label.word().is_empty(),
        Block::Table { .. } | Block::Model { .. } | Block::Blank => false,
    }
}

impl Page {
    /// The whole page, as a part of another's. Its classes are `strong` and `number`.
    pub fn html(&self) -> String {
        blocks(&self.blocks)
    }
}
