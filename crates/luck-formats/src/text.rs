//! Text in the encodings that editors and shells save it in.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use luck_lang::{Diagnostic, Source};

use crate::sheets;

/// Reads a file of at most `limit` bytes of text, counted as UTF-8.
pub fn open(path: &Path, limit: usize) -> Result<Arc<Source>, Diagnostic> {
    let name = &path.display().to_string();
    // UTF-16 takes up to twice the room, and so does CRLF.
    let bytes = file_bytes(path, 4 * limit + 2)?.ok_or_else(|| too_large(name, limit))?;
    let text = decode(name, bytes)?;
    if text.len() <= limit { Ok(Source::new(name, text)) } else { Err(too_large(name, limit)) }
}

/// All of a file, which is refused if it has more than `limit` bytes.
pub(crate) fn whole_file(path: &Path, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    file_bytes(path, limit)?.ok_or_else(|| too_large(&path.display().to_string(), limit))
}

/// All of a file, unless it has more than `most` bytes.
fn file_bytes(path: &Path, most: usize) -> Result<Option<Vec<u8>>, Diagnostic> {
    let name = path.display().to_string();
    if path.is_dir() {
        return Err(Diagnostic::new(format!("{name} is a folder, not a file")));
    }
    let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
    // A pipe does not know its length.
    if file.metadata().is_ok_and(|file| file.len() > most as u64) { Ok(None) } else { bytes(&name, file, most) }
}

/// All of a stream, unless it has more than `most` bytes.
pub(crate) fn bytes(name: &str, stream: impl Read, most: usize) -> Result<Option<Vec<u8>>, Diagnostic> {
    let mut bytes = Vec::new();
    stream.take(most as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
    Ok((bytes.len() <= most).then_some(bytes))
}

/// All of a stream, which is refused if it has more than `limit` bytes.
pub(crate) fn all(name: &str, stream: impl Read, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    bytes(name, stream, limit)?.ok_or_else(|| too_large(name, limit))
}

pub(crate) fn too_large(name: &str, limit: usize) -> Diagnostic {
    Diagnostic::new(format!("{name} is too large: the limit is {} MiB", limit >> 20))
}

/// The cells of a sheet without what a spreadsheet adds: quotes, and separators at the ends of rows.
/// Of a workbook, it is the first sheet.
pub fn bare_cells(text: &Arc<Source>) -> Arc<Source> {
    let sheet = sheets::split(text).first().map_or_else(|| Arc::clone(text), |first| first.source());
    let is_padding = |letter: char| letter == ',' || letter == ';' || letter.is_whitespace();
    let rows: Vec<_> =
        sheet.text.lines().map(|row| row.replace('"', " ").trim_end_matches(is_padding).to_owned()).collect();
    // A comma within quotes is a part of its number.
    let has_grouped = sheet.text.split('"').skip(1).step_by(2).any(|quoted| quoted.contains(','));
    if has_grouped || sheet.text.contains(['[', '{']) { sheet } else { Source::new(&sheet.name, rows.join("\n")) }
}

/// Whether a file's name ends in `extension`, in any letter case.
pub(crate) fn ends_in(name: &str, extension: &str) -> bool {
    name.to_ascii_lowercase().ends_with(extension)
}

pub(crate) fn unreadable(name: &str, error: &std::io::Error) -> Diagnostic {
    match error.kind() {
        std::io::ErrorKind::NotFound => Diagnostic::new(format!("there is no file {name}")),
        _ => Diagnostic::new(format!("cannot read {name}: {error}")),
    }
}

/// Text in whatever encoding a browser would take it to have. Lines end in `\n`.
pub(crate) fn decode(name: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    let (text, encoding, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(&bytes);
    if text.contains('\0') {
        return Err(Diagnostic::new(format!("{name} is not a text file")).help("save it as plain text, in UTF-8"));
    }
    if is_damaged {
        return Err(Diagnostic::new(format!("{name} is damaged: it is not valid {}", encoding.name())));
    }
    // DOS tools end a file with Ctrl-Z.
    let text = text.trim_end_matches('\x1A').replace("\r\n", "\n");
    drop(bytes);
    Ok(if text.contains('\r') { text.replace('\r', "\n") } else { text })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(bytes: &[u8]) -> Result<String, String> {
        decode("file", bytes.into()).map_err(|error| error.message.plain())
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let marked = || "\u{FEFF}café\r\nT\r\n".encode_utf16();
        let files: [Vec<u8>; 6] = [
            "café\nT\n".into(),
            "\u{FEFF}café\r\nT\r\n".into(),
            "café\rT\r".into(),
            b"caf\xE9\r\nT\r\n\x1A".into(),
            marked().flat_map(u16::to_le_bytes).collect(),
            marked().flat_map(u16::to_be_bytes).collect(),
        ];
        for file in files {
            assert_eq!(text(&file).as_deref(), Ok("café\nT\n"), "{file:?}");
        }
    }

    #[test]
    fn what_excel_saves_in_a_code_page_keeps_its_letters() {
        assert_eq!(text(b"\x94\xD4\x8D\x86,\x83\x7C\x83\x50\x83\x82\x83\x93\r\n1,T").unwrap(), "番号,ポケモン\n1,T");
        assert_eq!(text(b"rng\r\n10\xA0589\r\n6\xA0249").unwrap(), "rng\n10\u{A0}589\n6\u{A0}249");
        assert_eq!(text(b"Nr.;St\xFCck\r\n1;T").unwrap(), "Nr.;Stück\n1;T");
    }

    #[test]
    fn what_is_not_text_is_refused() {
        assert_eq!(text(b"PK\x03\x04\0\0\0\0").unwrap_err(), "file is not a text file");
        assert_eq!(text(b"\xFF\xFEa\0b").unwrap_err(), "file is damaged: it is not valid UTF-16LE");
    }

    #[test]
    fn an_endless_stream_is_refused() {
        let error = all("pipe", std::io::repeat(b'T'), 1 << 20).unwrap_err();
        assert_eq!(error.message.plain(), "pipe is too large: the limit is 1 MiB");
    }
}
