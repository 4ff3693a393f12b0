//! Tells titles and tables from lists of outputs. In doubt, a line is not skipped.

use luck_lang::{Diagnostic, Location, Scalar, Type, did_you_mean};

use super::names::{Names, is_in_word, literal};

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// Like `List`, which may be four pieces, but is more likely a word.
fn is_capitalised(word: &str) -> bool {
    word.len() > 2 && word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase)
}

/// Whether a line that could not be read is a title, rather than outputs with a slip or a remark in them.
pub(super) fn is_title(line: &str, output: &Type) -> bool {
    let Some(scalar) = output.scalar() else { return !line.trim_start().starts_with(['{', '[']) };
    let names = if let Scalar::Enum(members) = scalar { Some((Names::of(members), members)) } else { None };
    let is_output = |word: &str| match &names {
        Some((names, members)) => {
            let is_misspelt =
                word.len() > 3 && did_you_mean(word, members.members.iter().map(String::as_str)).is_some();
            let opens_well = word.len() > 4 && word.get(..4).is_some_and(|start| names.letters(start) == 4);
            let is_letters = !is_capitalised(word) && (opens_well || names.letters(word) * 4 >= word.len() * 3);
            names.find(word).is_some() || is_letters || is_misspelt
        }
        None => literal(word, scalar).is_ok() || word.starts_with(|letter: char| letter.is_ascii_digit()),
    };
    let outputs = words(line).filter(|word| is_output(word)).count();
    !words(line).next().is_some_and(is_output) && outputs * 2 <= words(line).count()
}

/// Refuses a first line that reads as outputs run together, but is spelt like a word where the rest is not.
pub(super) fn doubt_first_line(line: &Location, rest: &str, output: &Type) -> Result<(), Diagnostic> {
    let Some(Scalar::Enum(members)) = output.scalar() else { return Ok(()) };
    let is_word = |word: &str| is_capitalised(word) && Names::of(members).find(word).is_none();
    if words(line.text()).next().is_some_and(is_word) && words(rest).next().is_some_and(|next| !is_capitalised(next)) {
        let error = line.clone().error("this line may be a title, or outputs run together");
        return Err(error.help("put `#` before a title, or write outputs in one letter case"));
    }
    Ok(())
}

/// Refuses a table, whose columns would be mixed if it were read as a list. It shows by a heading
/// with as many columns as the row below it, or by rows that are numbered.
pub(super) fn refuse_table(heading: Option<&Location>, row: &Location) -> Result<(), Diagnostic> {
    let columns =
        |line: &Location, separator| line.text().split(separator).filter(|cell| !cell.trim().is_empty()).count();
    let heads = |heading: &&Location| {
        let fits =
            |separator| columns(heading, separator) > 1 && columns(heading, separator) == columns(row, separator);
        heading.span.end + 1 == row.span.start && [',', ';', '\t'].into_iter().any(fits)
    };
    let number = |line: &str| words(line).next()?.parse::<u64>().ok().filter(|_| words(line).count() > 1);
    let numbers: Vec<_> = row.source.text[row.span.start..].lines().take(3).map_while(number).collect();
    match heading.filter(heads).or(Some(row).filter(|_| matches!(numbers[..], [0, 1, 2] | [1, 2, 3]))) {
        Some(line) => {
            Err(line.clone().error("this is a table with several columns").help("keep only the column of outputs"))
        }
        None => Ok(()),
    }
}
