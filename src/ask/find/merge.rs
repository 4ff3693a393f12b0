//! `merge`.

use std::collections::BTreeMap;
use std::path::Path;

use luck_lang::{Diagnostic, Diagnostics, limits, message};

use super::record::{Part, StoredQuestion};
use super::{CheckedQuery, SearchFile};
use crate::ask::list;
use crate::report::Find;
use crate::{Error, Work};

/// What some files hold.
struct ShardFiles {
    /// Each different question, as it is stored and as it is asked.
    questions: Vec<(StoredQuestion, CheckedQuery)>,
    /// Each shard, after the index of its question.
    parts: Vec<(usize, Part)>,
    /// One for each file that could not be read.
    errors: Vec<Diagnostic>,
}

impl ShardFiles {
    fn read(files: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let mut questions = Vec::new();
        let mut parts = Vec::new();
        let mut errors = Vec::new();
        for file in files {
            match SearchFile::read(file.as_ref()) {
                Ok((question, part)) => {
                    let known = questions.iter().position(|(known, _)| *known == question).unwrap_or(questions.len());
                    if known == questions.len() {
                        let asked = question.ask()?;
                        questions.push((question, asked));
                    }
                    parts.push((known, part));
                }
                Err(error) => errors.push(error),
            }
        }
        Ok(Self { questions, parts, errors })
    }
}

/// Joins the shards of a search into the report that one run would give.
///
/// Each file is the checkpoint of a shard, or its report as JSON. Shards that are missing or
/// unfinished make the report partial, and are named in it. Any that is repeated, damaged or of
/// another search is an error.
pub fn merge(files: &[impl AsRef<Path>], work: &Work) -> Result<Find, Error> {
    let ShardFiles { questions, parts, mut errors } = ShardFiles::read(files)?;
    // The search that is meant is the one with the most shards, and the first of them speaks for it.
    let search_of = |(question, part): &(usize, Part)| (*question, part.shard.count);
    let mut sizes = BTreeMap::<_, usize>::new();
    for part in &parts {
        *sizes.entry(search_of(part)).or_default() += 1;
    }
    let Some((question, leader)) = parts.iter().rev().max_by_key(|part| sizes[&search_of(part)]).cloned() else {
        return Err(refusal(errors).unwrap_or_else(|| {
            Diagnostic::new("there are no shards to merge").note("of a folder, only the .json files are read").into()
        }));
    };
    let asked = &questions[question].1;
    leader.check_masks(asked)?;
    let search = asked.search(Some(leader.masks.clone()), work)?;
    search.require_sweepable()?;

    let mut shards = BTreeMap::<_, Part>::new();
    for (question, part) in parts {
        let split = (part.shard.count != leader.shard.count).then(|| "another number of shards".into());
        let numbering = (part.masks != leader.masks).then(|| "another release's numbering of seeds".into());
        let file = part.file.clone();
        let shard = part.shard;
        if let Some(what) = questions[question].1.difference(asked).or(split).or(numbering) {
            errors.push(
                Diagnostic::new(message!("{file} is foreign: it is of a search with {}", what))
                    .note(format!("that is, other than {}", leader.file)),
            );
        } else if let Some(earlier) = shards.get(&shard.number) {
            errors.push(Diagnostic::new(format!("shard {shard} is repeated, in {} and {file}", earlier.file)));
        } else {
            match part.checked(asked, &search) {
                Ok(part) => _ = shards.insert(shard.number, part),
                Err(error) => errors.push(error),
            }
        }
    }
    let missing =
        named((1..=leader.shard.count).filter(|number| !shards.contains_key(number)), leader.shard.count, "missing");
    if !errors.is_empty() {
        return Err(
            refusal(errors.into_iter().chain(missing.map(Diagnostic::new)).collect()).expect("there are errors")
        );
    }
    let is_unfinished = |part: &&Part| part.end < part.shard.of(search.classes()).end;
    let unfinished =
        named(shards.values().filter(is_unfinished).map(|part| part.shard.number), leader.shard.count, "unfinished");

    let mut tally = search.blank();
    let mut swept = 0;
    for part in shards.into_values() {
        swept += part.end - part.shard.of(search.classes()).start;
        tally.absorb(part.tally, search.kept());
    }
    let mut report = asked.report_tally(&search, &tally, swept, work)?;
    report.hints = asked.hints(&report, search.bits(), work);
    // A shard that is missing may have had no seeds to search.
    if swept < search.classes() {
        report
            .basis
            .notes
            .extend(missing.into_iter().chain(unfinished).map(|shards| format!("Of the shards, {shards}.")));
    }
    Ok(report)
}

fn refusal(mut errors: Vec<Diagnostic>) -> Option<Error> {
    errors.truncate(limits::ERRORS);
    (!errors.is_empty()).then(|| Diagnostics(errors).into())
}

/// Such as `2 and 5..7 of 8 are missing`.
fn named(numbers: impl Iterator<Item = u32>, count: u32, state: &str) -> Option<String> {
    let numbers: Vec<_> = numbers.collect();
    let run = |run: &[u32]| if let [first, .., last] = run { format!("{first}..{last}") } else { run[0].to_string() };
    let runs = list(numbers.chunk_by(|a, b| a + 1 == *b).map(run));
    let verb = if numbers.len() == 1 { "is" } else { "are" };
    (!numbers.is_empty()).then(|| format!("{runs} of {count} {verb} {state}"))
}
