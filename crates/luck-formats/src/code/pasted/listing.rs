//! Lines that have an address and then bytes: the listings of assemblers and debuggers, and viewers' dumps.

use luck_lang::{Setting, message};
use rustc_hash::FxHashSet;

use super::byte_order::ByteOrder;
use super::field::{self, Field};
use super::rows::{ByteRow, CodeRows, DUMP, DUMP_BYTES, LISTING, Line, is_unbroken};
use super::start::{self, Start};
use super::words::{Word, is_data, is_instruction, is_near_hex, is_source, seems_code, words};
use crate::code::image::MAX_FILE_BYTES;
use crate::{Read, text};

/// The digits of an offset in `xxd` and in hex editors, which can also write it in decimal or in octal.
const OFFSET_DIGITS: usize = 8;

#[derive(Default)]
struct ListingReader<'a> {
    is_numbered: bool,
    /// Whether wide gaps part the bytes of a row.
    is_spread: bool,
    has_instructions: bool,
    rows: Vec<ByteRow<'a>>,
    order: ByteOrder<'a>,
    /// The other reading of the last row, which the next address may settle.
    doubt: Option<(usize, String)>,
    /// Whether the line before was a row, which this one may go on with.
    is_in_row: bool,
    /// A `*` that waits for the next address.
    star: Option<&'a Line<'a>>,
    /// The bytes that those have stood for.
    repeated: usize,
    /// Lines that seem to have code at an address, and show no bytes. Another line may show them.
    lacking: Vec<(usize, &'a Line<'a>)>,
    /// The first line that seems to have code, and has no address.
    stray: Option<&'a Line<'a>>,
}

/// Addresses are in hex, unless only another radix makes the rows of a dump follow one another.
pub fn read<'a>(lines: &'a [Line<'a>]) -> Read<CodeRows<'a>> {
    let hex = read_in(lines, 16);
    let is_whole = hex.as_ref().is_ok_and(|hex| is_unbroken(&hex.rows));
    // The length of a `*` depends on the radix.
    if is_whole && lines.iter().all(|line| line.text != "*") {
        return hex;
    }
    let size = |dump: &CodeRows| dump.rows.iter().map(|row| row.bytes.len()).sum::<usize>();
    for (radix, name) in [(10, "decimal"), (8, "octal")] {
        let Ok(other) = read_in(lines, radix) else { continue };
        let is_dump = other.format == DUMP && other.rows.len() > 1 && is_unbroken(&other.rows);
        if !is_dump || is_whole && hex.as_ref().is_ok_and(|hex| size(hex) == size(&other)) {
            continue;
        }
        let line = other.rows[1].line;
        if !is_whole && line.text.bytes().take_while(u8::is_ascii_digit).count() == OFFSET_DIGITS {
            return Ok(other);
        }
        let error = line.error(format!("cannot tell whether the addresses are in {name} or in hex")).help(DUMP_BYTES);
        let Ok(hex) = hex else { return Err(error) };
        return Ok(CodeRows {
            doubt: Some(error.note("with them in hex, the code does not do what the model does")),
            ..hex
        });
    }
    hex
}

fn read_in<'a>(lines: &'a [Line<'a>], radix: u32) -> Read<CodeRows<'a>> {
    let is_numbered = start::are_numbered(lines);
    let text = |line: &'a Line| start::number(&line.text).filter(|_| is_numbered).map_or(&*line.text, |(_, rest)| rest);
    let fields = || lines.iter().filter_map(|line| start::of(text(line))).filter(has_bytes).map(|start| start.words);
    // A comment that starts with an address is only a comment, unless the bytes are nowhere else.
    let start = if fields().next().is_some() { start::of } else { start::in_comment };
    let is_close = |words: Vec<Word>| !words[0].is_byte() || words.get(1).is_some_and(|next| next.gap == " ");
    let mut reader = ListingReader { is_numbered, is_spread: !fields().any(is_close), ..ListingReader::default() };
    for line in lines {
        match start(text(line)) {
            Some(mut start) => {
                start.address = usize::from_str_radix(&format!("{:x}", start.address), radix)
                    .map_err(|_| line.error(format!("this address is not in base {radix}")))?;
                reader.addressed(line, &start)?;
            }
            None => reader.unaddressed(line, &words(text(line)))?,
        }
    }
    reader.has_instructions |= fields().next().is_none();
    reader.finish()
}

pub fn has_bytes(start: &Start) -> bool {
    start.words.first().is_some_and(|word| word.group().is_some())
}

/// Whether the words number a viewer's columns.
fn is_ruler(words: &[Word]) -> bool {
    let number = |word: &Word| u8::from_str_radix(word.text.trim_start_matches(['+', 'x']), 16).ok();
    words.windows(8).take(4).any(|run| run.iter().map(number).eq((0..8).map(Some)))
}

impl<'a> ListingReader<'a> {
    fn addressed(&mut self, line: &'a Line<'a>, start: &Start) -> Read<()> {
        let &Start { bank, address, ref words, .. } = start;
        if let Some(star) = self.star.take()
            && let Some(row) = self.rows.last_mut()
        {
            row.repeat_until(address, star)?;
            self.repeated += row.bytes.len();
            if self.repeated > MAX_FILE_BYTES {
                return Err(text::too_large(&line.source.name, MAX_FILE_BYTES)
                    .note("that is its size with each `*` written out"));
            }
        }
        if start.has_depth && words.iter().take_while(|word| word.text.len() == 2).any(|word| word.text == "rr") {
            let error = line.error("this line has bytes that only the linker knows");
            return Err(error.help(message!("assemble it with `.org`, or give the linked file with {}", Setting::At)));
        }
        let field = field::read(line, words, self.is_spread)?;
        let rest = &words[field.words..];
        let next = address + field.bytes.len();
        // An assembler shows the value of a symbol where the bytes would be.
        let signs = if self.is_numbered { "equ .equ org .org =" } else { "equ .equ org .org" };
        let is_definition = rest.iter().take(2).any(|word| word.is_one_of(signs))
            && !is_instruction(rest)
            && !is_data(rest)
            && !field.has_column;
        if is_definition || field.bytes.is_empty() {
            let has_slip =
                words.first().is_some_and(is_near_hex) || words.get(1..).is_some_and(|rest| self.seems_code(rest));
            if !is_definition && (has_slip || self.seems_code(words)) {
                self.lacking.push((address, line));
            }
            self.is_in_row = false;
            return Ok(());
        }
        let is_run_on = |word: &Word| {
            let next = start::at_start(word.after).filter(|start| start.address == next && has_bytes(start));
            next.is_some_and(|start| start.words.iter().take(5).any(Word::is_mnemonic))
        };
        if is_instruction(rest) && self::words(&words[0].after.replace(';', " ")).iter().take(32).any(is_run_on) {
            return Err(line.error("this line has several instructions").help("give each a line of its own"));
        }
        self.has_instructions |= is_instruction(rest) && !field.has_column;
        self.order.add(line, words, &field);
        self.settle(Some(address))?;
        self.push(line, bank, address, field);
        Ok(())
    }

    fn unaddressed(&mut self, line: &'a Line<'a>, words: &[Word]) -> Read<()> {
        let was_in_row = std::mem::take(&mut self.is_in_row);
        let row = self.rows.last().filter(|_| was_in_row);
        let is_bytes = !words.is_empty() && words.iter().all(Word::is_byte);
        match row {
            Some(row) if line.text == "*" && row.bytes.len() >= 8 && !self.has_instructions => self.star = Some(line),
            // A table that is too long for its line, as Ghidra shows it.
            Some(row) if is_bytes && self.doubt.is_none() => {
                let bank = row.bank;
                let address = row.end();
                let mut field = field::read(line, words, self.is_spread)?;
                if words.len() == 1 || field.bytes.is_empty() {
                    field.doubt = Some((0, format!("cannot tell whether `{}` is a byte", words[0].text)));
                }
                self.push(line, bank, address, field);
            }
            _ if !is_ruler(words) && (self.seems_code(words) || is_bytes && words.len() > 1) => {
                self.stray.get_or_insert(line);
            }
            _ => {}
        }
        Ok(())
    }

    /// An assembler also lists source that makes no bytes, such as a macro's.
    fn seems_code(&self, words: &[Word]) -> bool {
        seems_code(words) && !(self.is_numbered && is_source(words))
    }

    fn push(&mut self, line: &'a Line<'a>, bank: Option<u32>, address: usize, field: Field) {
        self.rows.push(ByteRow { line, bank, address, bytes: field.bytes });
        self.doubt = field.doubt;
        self.is_in_row = true;
    }

    /// Takes the reading of the last row that ends where the next one starts.
    fn settle(&mut self, next: Option<usize>) -> Read<()> {
        let Some(((short, message), row)) = self.doubt.take().zip(self.rows.last_mut()) else { return Ok(()) };
        if next == Some(row.address + short) {
            row.bytes.truncate(short);
        } else if next != Some(row.end()) {
            return Err(row.line.error(message).help("put `;` before it if it is none, or write bytes as `$DB $05`"));
        }
        Ok(())
    }

    fn finish(mut self) -> Read<CodeRows<'a>> {
        self.settle(None)?;
        if !self.rows.is_empty() {
            let starts = FxHashSet::from_iter(self.rows.iter().map(|row| row.address));
            let lacking = self.lacking.iter().find(|(address, _)| !starts.contains(address));
            let faults = [
                lacking.map(|&(_, line)| (line, "this line has an address, and no bytes that can be read")),
                self.stray.map(|line| (line, "this line seems to have code, and no address that can be read")),
                self.star.map(|line| (line, "no address says where these rows end")),
            ];
            if let Some((line, message)) = faults.into_iter().flatten().min_by_key(|(line, _)| line.span.start) {
                return Err(line.unreadable(message));
            }
        }
        if self.has_instructions {
            return Ok(CodeRows { format: LISTING, rows: self.rows, doubt: None });
        }
        Ok(CodeRows { format: DUMP, rows: self.rows, doubt: self.order.doubt() })
    }
}
