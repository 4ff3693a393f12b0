//! Workbooks, NestrisChamps games and gzip.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use luck_formats::{file, text};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{BYTE, PIECES, read, refusal};

fn open(model: &str, bytes: &[u8], column: Option<&str>) -> Result<(String, String), String> {
    read(model, &file::read("file", bytes).map_err(refusal)?, column, None)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// A workbook from the cells of its sheets, as in `A1=No B1=Piece`.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const LINKS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: String| {
        archive.start_file(path, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let cell = |cell: &str| match cell.split_once('=').unwrap() {
        (at, formula) if formula.starts_with('=') => format!(r#"<row><c r="{at}"><f>{}</f></c></row>"#, &formula[1..]),
        (at, number) if number.parse::<f64>().is_ok() => format!(r#"<row><c r="{at}"><v>{number}</v></c></row>"#),
        (at, text) => format!(r#"<row><c r="{at}" t="inlineStr"><is><t>{text}</t></is></c></row>"#),
    };
    let mut names = String::new();
    let mut links = String::new();
    for (id, (name, cells)) in sheets.iter().enumerate() {
        let cells: String = cells.split_whitespace().map(cell).collect();
        let sheet = format!(r#"<worksheet><dimension ref="A1:XFD1048576"/><sheetData>{cells}</sheetData></worksheet>"#);
        add(&format!("xl/worksheets/{id}.xml"), sheet);
        names += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        links += &format!(r#"<Relationship Id="r{id}" Type="{LINKS}/worksheet" Target="worksheets/{id}.xml"/>"#);
    }
    let main = format!(r#"<Relationship Id="r" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>"#);
    add("_rels/.rels", format!("<Relationships>{main}</Relationships>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{LINKS}"><sheets>{names}</sheets></workbook>"#));
    archive.finish().unwrap().into_inner()
}

const GAME: &str = "A1=Monday B3=No C3=Piece B4=1 C4=T B5=2 C5=I B7=3 C7=J";

#[test]
fn a_workbook_is_read_as_its_rows_and_columns() {
    let one = |model, cells: &str, column| open(model, &workbook(&[("Sheet1", cells)]), column).map(|(read, _)| read);
    assert_eq!(one(PIECES, GAME, None).unwrap(), "6 0 3");
    assert_eq!(one(PIECES, GAME, Some("C")).unwrap(), "6 0 3");
    assert_eq!(one(PIECES, &format!("{GAME} XFD1048576=end"), None).unwrap(), "6 0 3");
    assert_eq!(one(BYTE, "A1=Roll A2=3.0 A3=2E1", None).unwrap(), "3 20");
    assert!(one(PIECES, &format!("{GAME} B9=4 C9=X"), None).unwrap_err().starts_with("9: `X`"));
    assert!(one(PIECES, &format!("{GAME} B9=4 C9==C7"), None).unwrap_err().starts_with("9: "));
    assert!(one("output u64;", "A1=12345678901234567890", None).unwrap_err().contains("not a whole number"));
    let values = file::read("file", &workbook(&[("Sheet1", "A1=1 B1=2.0 A2=3")])[..]).unwrap();
    assert_eq!(text::bare_cells(&values).text, "1\t2\n3");
}

#[test]
fn of_several_sheets_the_one_with_the_outputs_is_read() {
    let book =
        workbook(&[("About", "A1=Hello"), ("Sums", "A1=T B1=5 A2=I B2=3 A3=Total B3=8"), ("Empty", ""), ("Log", GAME)]);
    let (outputs, notes) = open(PIECES, &book, None).unwrap();
    assert_eq!(outputs, "6 0 3");
    assert!(notes.starts_with("`Log` of file was read, and not `About` and `Sums`."), "{notes}");
    assert_eq!(open(PIECES, &book, Some("sums!")).unwrap().0, "6=5 0=3 of 8");

    let two = workbook(&[("One", "A1=O A2=O"), ("Two", GAME)]);
    assert!(open(PIECES, &two, None).unwrap_err().contains("`Two` and `One` (pick one, as in <Column Two!>)"));
    assert_eq!(open(PIECES, &two, Some("Two!Piece")).unwrap().0, "6 0 3");
    let slip = workbook(&[("One", "A1=O"), ("Two", &format!("{GAME} B8=4 C8=X"))]);
    assert!(open(PIECES, &slip, None).unwrap_err().starts_with("8: `X`"));
}

/// The frames of a game, each with the counts of T, J, Z, O, S, L and I.
fn frames(version: usize, game: usize, counts: &[([usize; 7], usize)]) -> Vec<u8> {
    let frame = |counts: [usize; 7]| {
        let before = [(version, 3), (0, 5), (game, 16), (0, 28), (0, if version == 1 { 36 } else { 44 }), (0, 16)];
        let fields = before.into_iter().chain(counts.map(|count| (count, 7 + version)));
        let bits = fields.flat_map(|(value, width)| (0..width).rev().map(move |bit| (value >> bit & 1) as u8));
        let mut frame = vec![0; 70 + version];
        for (at, bit) in bits.enumerate() {
            frame[at / 8] |= bit << (7 - at % 8);
        }
        frame
    };
    counts.iter().flat_map(|&(counts, frames)| frame(counts).repeat(frames)).collect()
}

#[test]
fn a_captured_game_is_read_through_its_flicker() {
    let counts = [
        ([9, 9, 9, 9, 9, 9, 9], 2),
        ([1, 0, 0, 0, 0, 0, 0], 9),
        ([1, 8, 0, 0, 0, 0, 0], 1),
        ([1, 0, 0, 0, 0, 0, 0], 3),
        ([1, 0, 0, 0, 0, 0, 1], 9),
        ([usize::MAX; 7], 5),
        ([0, 0, 0, 0, 0, 0, 1], 1),
        ([1, 1, 0, 0, 0, 0, 1], 9),
        ([1, 1, 1, 0, 1, 0, 1], 9),
        ([1, 1, 1, 0, 1, 1, 1], 1),
        ([1, 1, 1, 8, 1, 1, 1], 1),
    ];
    for version in 1..=3 {
        let (pieces, notes) = open(PIECES, &gzip(&frames(version, 7, &counts)), None).unwrap();
        assert_eq!(pieces, "6 0 3 1..2 1..2 4");
        assert!(notes.contains("skipped: 10 in all") && notes.contains("The order of 2 pieces"), "{notes}");
    }
    let two = [frames(2, 7, &counts), frames(2, 8, &[([0, 0, 0, 1, 0, 0, 0], 5)])].concat();
    assert!(open(PIECES, &two, None).unwrap_err().contains("`Game 1` and `Game 2`"));
    assert_eq!(open(PIECES, &two, Some("Game 2!")).unwrap().0, "5");
    assert!(open(PIECES, &frames(3, 1, &[([usize::MAX; 7], 5)]), None).unwrap_err().contains("no piece counts"));
}

#[test]
fn text_is_not_taken_for_frames() {
    let wide: Vec<_> = format!("\u{FEFF}{}", "T".repeat(360)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(open(PIECES, &gzip(&wide), None).unwrap().0, vec!["6"; 360].join(" "));
}

#[test]
fn a_file_that_is_damaged_or_unpacks_to_too_much_is_refused() {
    let error = |bytes: &[u8]| open(PIECES, bytes, None).unwrap_err();
    let mut book = workbook(&[("Sheet1", GAME)]);
    assert!(error(&book[..book.len() / 2]).contains("damaged"));
    assert!(error(&gzip(b"T I J O")[..14]).contains("damaged"));
    assert!(error(b"\xD0\xCF\x11\xE0\0\0").contains("save it as .xlsx"));
    assert!(error(&gzip(&[b'T'; 1 << 20]).repeat(257)).contains("the limit is 256 MiB"));
    // The size that the first part claims to unpack to.
    let entry = book.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    book[entry + 27] = 0x20;
    assert!(error(&book).contains("the limit is 256 MiB"));
}

#[test]
fn too_many_sheets_games_or_changes_are_refused() {
    let error = |bytes: &[u8]| open(PIECES, bytes, None).unwrap_err();
    let names = Vec::from_iter((0..1001).map(|sheet| format!("S{sheet}")));
    assert!(error(&workbook(&Vec::from_iter(names.iter().map(|name| (&name[..], ""))))).contains("1000 sheets"));
    let games = (0..1001).flat_map(|game| frames(1, game, &[([1, 0, 0, 0, 0, 0, 0], 1)]));
    assert!(error(&Vec::from_iter(games)).contains("too long"));
    let flicker = frames(1, 0, &[([1, 0, 0, 0, 0, 0, 0], 1), ([1, 1, 0, 0, 0, 0, 0], 1)]);
    assert!(error(&flicker.repeat(100_001)).contains("too long"));
}
