//! Numbers with a mark between their thousands, as spreadsheets show them.

use luck_lang::{Int, Interval, Scalar, Type};

use super::{decimal, scan};

/// The marks that never stand between two outputs of three digits: no-break and thin spaces, and apostrophes.
const SURE_MARKS: [char; 5] = ['\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];
/// The lines from which a first group that always rises is a column of its own. By chance that is 1 in 8!.
const RISING_LINES: usize = 8;

pub(crate) fn is_mark(letter: char) -> bool {
    letter == ',' || SURE_MARKS.contains(&letter)
}

pub(crate) fn reaches_thousands(range: Interval) -> bool {
    range.hi >= 1000 || range.lo <= -1000
}

/// The grouped number that opens a text, if one does. Commas count only with `allows_commas`.
pub(crate) fn leading(text: &str, allows_commas: bool) -> Option<&str> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut rest = unsigned.trim_start_matches(is_digit);
    let mark = rest.chars().next().filter(|&mark| SURE_MARKS.contains(&mark) || mark == ',' && allows_commas)?;
    let first_group = unsigned.len() - rest.len();
    if !(1..=3).contains(&first_group) || unsigned.starts_with('0') {
        return None;
    }
    let mut groups = 1;
    while let Some(group) = rest.strip_prefix(mark).filter(|group| group.starts_with(is_digit)) {
        rest = group.trim_start_matches(is_digit);
        groups += 1;
        if group.len() - rest.len() != 3 {
            return None;
        }
    }
    rest = rest.strip_prefix(".00").unwrap_or(rest);
    let is_ended = !rest.starts_with(char::is_alphanumeric);
    (groups > 1 && is_ended).then(|| &text[..text.len() - rest.len()])
}

/// Whether the commas of a text stand within numbers, and not between outputs or cells.
pub(crate) fn uses_commas(text: &str, output: &Type) -> bool {
    if !text.contains(',') {
        return false;
    }
    if output.has_floats() {
        return decimal::uses_comma(text);
    }
    if !output.ranges().any(reaches_thousands) {
        // The length of a run may still be large.
        let is_grouped = |after: &str| leading(after.trim_start(), true).is_some_and(|length| length.contains(','));
        return output.scalar().is_some_and(|scalar| matches!(scalar, Scalar::Enum(_)))
            && text.split('*').skip(1).any(is_grouped);
    }
    let mut first_groups = Vec::new();
    let mut in_range = 0;
    for line in scan::lines(text) {
        // Headings over two columns, as against a title with a comma in it.
        let is_heading = line.contains(',') && line.split(',').all(|cell| !cell.trim().contains(' '));
        if is_heading && !line.contains(char::is_numeric) {
            return false;
        }
        let words = line.split([' ', '\t', ';', '|']).map(|word| word.trim_end_matches(',').trim_matches('"'));
        for word in words.filter(|word| word.contains(',')) {
            if leading(word, true) != Some(word) {
                return false;
            }
            let value = word.trim_end_matches(".00").replace(',', "").parse::<i128>().map(Int::from);
            in_range += usize::from(value.is_ok_and(|value| output.ranges().any(|range| range.contains(value))));
            first_groups.extend(word.split(',').next().and_then(|group| group.parse::<i32>().ok()));
        }
    }
    let counts_rows = first_groups.len() > 2 && first_groups.windows(2).all(|pair| pair[1] == pair[0] + 1);
    let rises = first_groups.len() >= RISING_LINES && first_groups.is_sorted_by(|one, next| one < next);
    let may_be_columns = (counts_rows || rises) && !text.contains('"');
    in_range * 2 > first_groups.len() && !may_be_columns
}
