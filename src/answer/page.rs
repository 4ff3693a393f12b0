//! An answer as sentences and tables, which each front sets in its own way.

use std::fmt::Display;

use indexmap::IndexSet;
use serde::{Serialize, Serializer};

use super::Detail;
use crate::report::Basis;

/// The cells of the longest bar.
const BAR_CELLS: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Strong,
    Quiet,
    Good,
    Bad,
    Mark,
}

/// What a block is about, for a front that places some blocks apart from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// The outputs that come next.
    Next,
    /// The pattern that was asked about.
    Pattern,
    /// The total worth. Its tables stand between two such lines.
    Total,
    /// How the real generator compares with dice, where a reader has to know that first.
    GeneratorCheck,
    /// What the odds in the other view cover: on dice if the answer is for the real generator, and the other way round.
    OtherView,
}

/// What stands before a sentence. Its text is padded for a terminal, as in `"Note:    "`.
#[derive(Clone, Debug)]
pub struct Label {
    pub tone: Tone,
    pub text: String,
}

impl Label {
    fn new((tone, text): (Tone, &str)) -> Self {
        Self { tone, text: text.to_owned() }
    }

    pub fn word(&self) -> &str {
        self.text.trim().trim_end_matches(':')
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.word().serialize(serializer)
    }
}

/// How the cells of a column are set.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Column {
    pub heading: String,
    pub is_numeric: bool,
    /// Its cells are drawn by [`bar`], which a front with charts has no use for.
    pub(super) is_bar: bool,
    #[serde(skip)]
    pub tone: Tone,
}

impl Column {
    pub fn left(heading: &str) -> Self {
        Self { heading: heading.to_owned(), is_numeric: false, is_bar: false, tone: Tone::Plain }
    }

    pub fn right(heading: &str) -> Self {
        Self { is_numeric: true, ..Self::left(heading) }
    }

    pub fn bars() -> Self {
        Self { is_bar: true, tone: Tone::Mark, ..Self::left("") }
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Block {
    Line {
        #[cfg_attr(feature = "schema", schemars(with = "String"))]
        label: Label,
        tone: Tone,
        text: String,
        topic: Option<Topic>,
        #[serde(skip)]
        wraps: bool,
    },
    Outputs {
        #[cfg_attr(feature = "schema", schemars(with = "String"))]
        label: Label,
        outputs: Vec<String>,
        topic: Option<Topic>,
    },
    Table {
        columns: Vec<Column>,
        rows: Vec<Vec<String>>,
    },
    Model {
        text: String,
    },
    Blank,
}

/// A title, a body and a footer.
#[derive(Debug, Default)]
pub struct Page {
    pub(super) blocks: Vec<Block>,
    /// The first block after the title, and the first of the footer.
    body: usize,
    footer: Option<usize>,
    pub(super) detail: Detail,
    /// In words, the parts that only a full page has.
    pub(super) left_out: IndexSet<&'static str>,
}

impl Page {
    /// The body alone, for a front that has its own title and footer.
    pub fn body(&self) -> impl Iterator<Item = &Block> {
        let body = &self.blocks[self.body..self.footer.unwrap_or(self.blocks.len())];
        body.iter().filter(|block| !matches!(block, Block::Blank))
    }

    pub(super) fn new(detail: &Detail) -> Self {
        Self { detail: detail.clone(), ..Self::default() }
    }

    pub(super) fn titled(titles: impl IntoIterator<Item = impl Display>, detail: &Detail) -> Self {
        let mut page = Self::new(detail);
        for title in titles {
            page.line(Tone::Strong, title);
        }
        page.blank();
        Self { body: page.blocks.len(), ..page }
    }

    /// A page that opens with the game's title, its variant and the params that were set.
    pub(super) fn about(basis: &Basis, detail: &Detail) -> Self {
        Self::titled([basis.heading()], detail)
    }

    /// Whether to show a part that only a full page has. If not, the footer names it.
    pub(super) fn shows_extra(&mut self, part: &'static str) -> bool {
        if !self.detail.is_full {
            self.left_out.insert(part);
        }
        self.detail.is_full
    }

    fn push_line(&mut self, label: (Tone, &str), tone: Tone, text: impl Display, wraps: bool) {
        self.blocks.push(Block::Line { label: Label::new(label), tone, text: text.to_string(), topic: None, wraps });
    }

    /// Text with no label.
    pub(super) fn line(&mut self, tone: Tone, text: impl Display) {
        self.push_line((Tone::Plain, ""), tone, text, true);
    }

    /// Text that is not wrapped, since it is to be copied or is laid out already.
    pub(super) fn unbroken(&mut self, label: (Tone, &str), text: &str) {
        self.push_line(label, Tone::Plain, text, false);
    }

    pub(super) fn paragraph(&mut self, label: (Tone, &str), text: &str) {
        self.push_line(label, Tone::Plain, text, true);
    }

    /// Says what the last block is about, unless it is a table.
    pub(super) fn set_topic(&mut self, about: Topic) {
        let last = self.blocks.iter_mut().rfind(|block| !matches!(block, Block::Blank));
        if let Some(Block::Line { topic, .. } | Block::Outputs { topic, .. }) = last {
            *topic = Some(about);
        }
    }

    /// Leaves one blank line, unless there is one.
    pub(super) fn blank(&mut self) {
        self.blocks.push(Block::Blank);
    }

    pub(super) fn outputs(&mut self, label: (Tone, &str), outputs: Vec<String>) {
        self.blocks.push(Block::Outputs { label: Label::new(label), outputs, topic: None });
    }

    pub(super) fn model(&mut self, text: &str) {
        self.blocks.push(Block::Model { text: text.to_owned() });
    }

    /// A column with nothing in it is left out, and so is a table with no rows.
    pub(super) fn table(&mut self, columns: &[Column], rows: &[Vec<String>]) {
        let used = Vec::from_iter((0..columns.len()).filter(|&at| rows.iter().any(|row| !row[at].is_empty())));
        let columns = used.iter().map(|&at| columns[at].clone()).collect();
        let rows = Vec::from_iter(rows.iter().map(|row| used.iter().map(|&at| row[at].clone()).collect()));
        if !rows.is_empty() {
            self.blocks.push(Block::Table { columns, rows });
        }
    }

    /// Makes what follows the footer.
    pub(super) fn start_footer(&mut self) {
        self.footer = Some(self.blocks.len());
    }
}

/// A bar in eighths of a cell.
pub fn bar(share: f64) -> String {
    let eighths = ((share * BAR_CELLS * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
