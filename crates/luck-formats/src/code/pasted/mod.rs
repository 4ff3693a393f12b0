//! Code as text: listings and hex dumps, as tools print them and people paste them.
//!
//! Each reader makes rows of bytes out of lines. Where a line can be read in two ways and nothing settles it, that is
//! an error, since a wrong byte would be blamed on the game. Where a whole dump can, it is read in the usual way, with
//! a doubt that takes the place of any difference from the model.

mod bare;
mod byte_order;
mod field;
mod intel;
mod listing;
mod od;
mod rows;
mod start;
mod words;

use std::sync::Arc;

use luck_lang::{Cpu, Diagnostic, Setting, Source, Span, message};
use rows::{ByteRow, CodeRows, DUMP_BYTES, LISTING, Line, is_unbroken};

use super::cartridge;
use super::image::{ADDRESS_SPACE, Code, Placing, has_own_addresses, raw};
use crate::{Read, notes};

/// Enough for all of memory as `0x00, 0x01`, on one line.
const MAX_LINE_BYTES: usize = 512 << 10;
/// The most lines that are not empty. It bounds memory.
const MAX_LINES: usize = 1 << 20;

/// The code in a text, if it has any.
pub fn read(source: &Arc<Source>, placing: &Placing) -> Read<Option<Code>> {
    let name = &source.name;
    let lines = lines(source)?;
    let CodeRows { format, mut rows, doubt } = if intel::is_one(&lines) {
        intel::read(&lines)?
    } else if od::is_one(&lines) {
        od::read(&lines)?
    } else if bare::is_one(&lines, placing) {
        let (bytes, doubt) = bare::read(&lines)?;
        if let Some(code) = cartridge::read(name, &bytes, placing) {
            return code.map(Some);
        }
        return Ok(Some(Code { doubt, ..raw(name, &bytes, "bare hex", placing)? }));
    } else {
        listing::read(&lines)?
    };
    let has_banks = placing.bank.is_some() && rows.iter().any(|row| row.bank == placing.bank);
    keep_one_bank(&mut rows, placing)?;
    let Some(first) = rows.first().map(|row| row.address) else { return Ok(None) };

    let is_unbroken = format != LISTING && is_unbroken(&rows);
    if is_unbroken
        && first == 0
        && let Some(bytes) = Option::<Vec<u8>>::from_iter(rows.iter().flat_map(|row| row.bytes.iter().copied()))
        && let Some(code) = cartridge::read(name, &bytes, placing)
    {
        return code.map(Some);
    }
    // A dump of a file has offsets for addresses, and so has a listing that is yet to be linked.
    let at = placing.at.map_or(first, usize::from);
    let is_listed = format == LISTING && at != first && rows.iter().any(|row| row.address == at);
    if placing.at.is_some() && (first != 0 && !is_unbroken || is_listed) {
        return Err(has_own_addresses(name, format));
    }
    for row in &mut rows {
        row.address = row.address + at - first;
    }
    let help = doubt.as_ref().map(|_| DUMP_BYTES.to_owned());
    let memory = memory(&rows).map_err(|error| error.or_help(help))?;
    Ok(Some(Code { memory, has_banks, doubt, ..Code::empty(name, format) }))
}

fn lines(source: &Arc<Source>) -> Read<Vec<Line<'_>>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for text in source.text.split('\n') {
        let span = Span::new(start, start + text.len());
        start = span.end + 1;
        if text.len() > MAX_LINE_BYTES {
            let error = source.at(Span::new(span.start, span.start)).error("this line is too long");
            return Err(error.note(format!("the limit is {} KiB", MAX_LINE_BYTES >> 10)));
        }
        let text = words::cleaned(text);
        if !text.is_empty() {
            lines.push(Line { source, span, text });
        }
        if lines.len() > MAX_LINES {
            return Err(Diagnostic::new(format!("{} is too long: the limit is {MAX_LINES} lines", source.name)));
        }
    }
    Ok(lines)
}

/// Where a listing shows several banks at the same addresses, leaves the one that is named.
fn keep_one_bank(rows: &mut Vec<ByteRow>, placing: &Placing) -> Read<()> {
    let windows: &[_] = if placing.cpu == Cpu::Sm83 { &[1] } else { &[2, 3] };
    for &window in windows {
        let bank = |row: &ByteRow| row.bank.filter(|_| row.address >> 14 == window);
        if placing.bank.is_some() && rows.iter().any(|row| bank(row) == placing.bank) {
            rows.retain(|row| bank(row).is_none() || bank(row) == placing.bank);
        }
        let mut banked = rows.iter().filter_map(|row| Some((bank(row)?, row.line)));
        if let Some((first, line)) = banked.next()
            && let Some((second, other)) = banked.find(|&(bank, _)| bank != first)
        {
            let line = line.source.at(line.span).line();
            let error = other.error(format!("this line is in bank {second}, and line {line} is in bank {first}"));
            return Err(error.help(message!("say which is switched in with {}", Setting::Bank)));
        }
    }
    Ok(())
}

fn memory(rows: &[ByteRow]) -> Read<Vec<Option<u8>>> {
    let mut cells: Vec<Option<(u8, &Line)>> = vec![None; ADDRESS_SPACE];
    for row in rows {
        let Some(place) = cells.get_mut(row.address..row.end()) else {
            let error = row.line.error("the bytes of this line lie beyond FFFF");
            return Err(error.help(message!(
                "if these are offsets in a file, give the address of the first byte with {}",
                Setting::At
            )));
        };
        for ((cell, &byte), address) in place.iter_mut().zip(&row.bytes).zip(row.address..) {
            match (*cell, byte) {
                (Some((old, line)), Some(new)) if old != new => {
                    let [first, second] = [line, row.line].map(|line| line.source.at(line.span).line());
                    let message = format!("{address:04X} is {old:02X} on line {first}, and {new:02X} on line {second}");
                    return Err(row
                        .line
                        .error(message)
                        .note(format!("line {first} is `{}`", notes::excerpt(&line.text))));
                }
                (None, Some(new)) => *cell = Some((new, row.line)),
                _ => {}
            }
        }
    }
    Ok(cells.into_iter().map(|cell| cell.map(|(byte, _)| byte)).collect())
}
