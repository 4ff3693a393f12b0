//! Sets a page for a terminal. Colours are always written, and stripped on the way to anything else.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_width::UnicodeWidthStr;

use super::page::{Block, Column, Label, Page, Tone};

/// The cells of the longest line of prose, however wide the terminal is.
const PROSE_WIDTH: usize = 80;
/// The cells of the widest table where there is no terminal to measure, as in a file or a notebook.
const USUAL_WIDTH: usize = 100;
/// The cells between two columns.
const GUTTER: usize = 2;
/// The fewest cells into which a column of text is wrapped. With less room, it moves to a table of its own.
const MIN_WRAPPED_WIDTH: usize = 16;

#[derive(Debug)]
pub struct Terminal {
    pub text: String,
    /// The cells of a line.
    width: usize,
}

impl Default for Terminal {
    fn default() -> Self {
        Self { text: String::new(), width: USUAL_WIDTH }
    }
}

/// A column of a table, by its index, and the cells that it is given.
#[derive(Clone, Copy)]
struct Placed {
    index: usize,
    width: usize,
}

/// Words in lines of up to `width` cells. A word that is wider has a line to itself.
fn wrapped(words: impl IntoIterator<Item = impl AsRef<str>>, width: usize) -> Vec<String> {
    let spaced = Vec::from_iter(words.into_iter().map(|word| format!("{} ", word.as_ref())));
    let words = Vec::from_iter(spaced.iter().map(|word| Word::from(word)));
    let lines = wrap_first_fit(&words, &[width as f64]);
    lines.iter().map(|line| Vec::from_iter(line.iter().map(|word| word.word)).join(" ")).collect()
}

/// The lines of a cell, each set in as far as the first.
fn cell_lines(cell: &str, width: usize) -> Vec<String> {
    if cell.width() <= width {
        return vec![cell.to_owned()];
    }
    let indent = cell.len() - cell.trim_start_matches(' ').len();
    let lines = wrapped(cell.split_whitespace(), width.saturating_sub(indent));
    lines.iter().map(|line| format!("{:indent$}{line}", "")).collect()
}

fn total_width(columns: &[Placed]) -> usize {
    columns.iter().map(|column| column.width + GUTTER).sum::<usize>().saturating_sub(GUTTER)
}

/// Fits a table into `width` cells: by leaving out its bars, then by wrapping a last column of text, and then by
/// splitting it into several tables that each start with the first column.
fn panels(columns: &[Column], rows: &[Vec<String>], width: usize) -> Vec<Vec<Placed>> {
    let widest =
        |index: usize| rows.iter().map(|row| row[index].width()).fold(columns[index].heading.width(), usize::max);
    let mut all = Vec::from_iter((0..columns.len()).map(|index| Placed { index, width: widest(index) }));
    if total_width(&all) > width {
        all.retain(|column| !columns[column.index].is_bar);
    }
    let Some((&first, rest)) = all.split_first() else { return Vec::new() };
    let mut panels = Vec::new();
    let mut panel = vec![first];
    for &column in rest {
        let room = |panel: &[Placed]| width.saturating_sub(total_width(panel) + GUTTER);
        let is_last_text = column.index + 1 == columns.len() && !columns[column.index].is_numeric;
        let needed = if is_last_text { column.width.min(MIN_WRAPPED_WIDTH) } else { column.width };
        if needed > room(&panel) && panel.len() > 1 {
            panels.push(std::mem::replace(&mut panel, vec![first]));
        }
        let width = column.width.min(room(&panel).max(MIN_WRAPPED_WIDTH));
        panel.push(Placed { width, ..column });
    }
    panels.push(panel);
    panels
}

impl Terminal {
    /// Adds text. Whatever in it could steer a terminal is made harmless.
    pub fn put(&mut self, tone: Tone, text: impl Display) {
        let style = match tone {
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Quiet => Style::new().dimmed(),
            Tone::Good => AnsiColor::Green.on_default().bold(),
            Tone::Bad => AnsiColor::Red.on_default().bold(),
            Tone::Mark => AnsiColor::Cyan.on_default(),
        };
        let text = text.to_string().replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{FFFD}");
        self.text += &format!("{style}{text}{style:#}");
    }

    fn pad(&mut self, cells: usize) {
        self.text.extend(std::iter::repeat_n(' ', cells));
    }

    /// Words after a label, wrapped, with their later lines set in as far as the label.
    fn words(&mut self, label: &Label, tone: Tone, words: impl IntoIterator<Item = impl AsRef<str>>) {
        self.put(label.tone, &label.text);
        let indent = label.text.width();
        let room = self.width.min(PROSE_WIDTH).saturating_sub(indent);
        for (number, line) in wrapped(words, room).iter().enumerate() {
            if number > 0 {
                self.text.push('\n');
                self.pad(indent);
            }
            self.put(tone, line);
        }
        self.text.push('\n');
    }

    /// Aligned columns, under their headings if they have any.
    fn table(&mut self, columns: &[Column], rows: &[Vec<String>]) {
        let headings = Vec::from_iter(columns.iter().map(|column| column.heading.clone()));
        for (number, panel) in panels(columns, rows, self.width).iter().enumerate() {
            if number > 0 {
                self.text.push('\n');
            }
            if headings.iter().any(|heading| !heading.is_empty()) {
                self.row(columns, panel, &headings, Some(Tone::Quiet));
            }
            for row in rows {
                self.row(columns, panel, row, None);
            }
        }
    }

    /// `tone` takes the place of each column's own. No line ends in spaces.
    fn row(&mut self, columns: &[Column], panel: &[Placed], row: &[String], tone: Option<Tone>) {
        let cells = Vec::from_iter(panel.iter().map(|column| cell_lines(&row[column.index], column.width)));
        let height = cells.iter().map(Vec::len).max().unwrap_or(0);
        for line in 0..height {
            let mut owed = 0;
            for (placed, lines) in panel.iter().zip(&cells) {
                let column = &columns[placed.index];
                let text = lines.get(line).map_or("", String::as_str);
                let spare = placed.width.saturating_sub(text.width());
                let before = if column.is_numeric { spare } else { 0 };
                owed += before;
                if !text.is_empty() {
                    self.pad(std::mem::take(&mut owed));
                    self.put(tone.unwrap_or(column.tone), text);
                }
                owed += spare - before + GUTTER;
            }
            self.text.push('\n');
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Line { label, tone, text, wraps: true, .. } => self.words(label, *tone, text.split_whitespace()),
            Block::Line { label, tone, text, wraps: false, .. } => self.words(label, *tone, [text]),
            // Single letters go in tens, which still reads back as a recording.
            Block::Outputs { label, outputs, .. }
                if outputs.iter().all(|output| output.len() == 1 && output.parse::<u8>().is_err()) =>
            {
                self.words(label, Tone::Plain, outputs.chunks(10).map(<[String]>::concat));
            }
            Block::Outputs { label, outputs, .. } => self.words(label, Tone::Plain, outputs),
            Block::Table { columns, rows } => self.table(columns, rows),
            Block::Model { text } => {
                for line in text.lines() {
                    self.put(if line.trim_start().starts_with("//") { Tone::Quiet } else { Tone::Plain }, line);
                    self.text.push('\n');
                }
            }
            Block::Blank if self.text.ends_with("\n\n") => {}
            Block::Blank => self.text.push('\n'),
        }
    }
}

impl Page {
    /// The whole page, with a terminal's colours.
    pub fn coloured(&self) -> String {
        self.coloured_within(USUAL_WIDTH)
    }

    /// The same for a terminal whose lines have so many cells. Only what is to be copied whole may be longer.
    pub fn coloured_within(&self, width: usize) -> String {
        let mut terminal = Terminal { text: String::new(), width };
        for block in &self.blocks {
            terminal.block(block);
        }
        terminal.text
    }

    /// The whole page, with no colours.
    pub fn text(&self) -> String {
        anstream::adapter::strip_str(&self.coloured()).to_string()
    }
}
