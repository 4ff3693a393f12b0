//! Splits rows into games: by a column that names them, by the lists of JSON, or where their numbers start again.

use indexmap::IndexMap;
use luck_lang::{Diagnostic, Location, Setting, message};

use super::order::Ordered;
use super::role::subject;
use super::{Arranger, KeyColumn, Role, RowIndex};
use crate::filter::{GAME_WORDS, GameSelection};
use crate::notes::{excerpt, list};
use crate::recording::Reader;
use crate::{Read, Recording};

/// From this many games on, short ones are more likely the bags or the pages of one game.
const MANY_GAMES: usize = 4;
/// Games are short if they have fewer outputs than this on average.
const FEW_OUTPUTS: usize = 16;

/// The games of a text, of which there is at least one.
pub(crate) struct Games {
    pub games: Vec<(String, Recording)>,
    /// Whether they are surely games, and not the parts of one.
    is_sure: bool,
    /// The tests of rows that pick the first, each as its column and its value.
    first: Vec<(String, String)>,
    /// Where the second starts.
    second: Location,
}

fn row_test(column: &str, value: &str) -> String {
    format!("{}={}", excerpt(column), excerpt(value))
}

impl Games {
    /// The one game, for a command that cannot take several.
    pub fn only_one(mut self) -> Read<Recording> {
        if self.games.len() == 1 {
            return Ok(self.games.remove(0).1);
        }
        let pick = Setting::Only.with_each(self.first.iter().map(|(column, value)| row_test(column, value)).collect());
        let join = Setting::Only.with_each(self.first.iter().map(|(column, _)| row_test(column, "any")).collect());
        let verb = if self.is_sure { "holds" } else { "may hold" };
        let error = format!("the recording {verb} {} games, and the second starts here", self.games.len());
        Err(self.second.error(error).help(message!("pick one, as in {}, or if it is all one game, add {}", pick, join)))
    }

    /// Each game after its name, unless they may be the parts of one.
    pub fn all(self) -> Read<Vec<(String, Recording)>> {
        if self.is_sure { Ok(self.games) } else { Ok(vec![(String::new(), self.only_one()?)]) }
    }
}

/// The rows that have one set of values in some columns.
struct Group<'a> {
    values: Vec<&'a str>,
    rows: Vec<usize>,
}

impl Group<'_> {
    fn is_unbroken(&self) -> bool {
        self.rows.windows(2).all(|pair| pair[0] + 1 == pair[1])
    }
}

/// Letter case makes no difference, and an empty cell repeats the one above it.
fn group_by<'a>(columns: &[&KeyColumn<'a>], count: usize) -> Vec<Group<'a>> {
    let first_value =
        |column: &&KeyColumn<'a>| column.cells.iter().copied().find(|cell| !cell.is_empty()).unwrap_or("");
    let mut values = Vec::from_iter(columns.iter().map(first_value));
    let mut groups = IndexMap::<String, Group>::new();
    for row in 0..count {
        for (value, column) in values.iter_mut().zip(columns).filter(|(_, column)| !column.cells[row].is_empty()) {
            *value = column.cells[row];
        }
        let key = values.join("\n").to_lowercase();
        groups.entry(key).or_insert_with(|| Group { values: values.clone(), rows: Vec::new() }).rows.push(row);
    }
    groups.into_values().collect()
}

impl RowIndex<'_> {
    /// The games of a recording, each in its order.
    pub fn arrange(&self, written: &Recording, reader: &mut Reader, pick: &GameSelection) -> Read<Games> {
        let rows = Arranger { whole: reader.whole, index: self, written };
        rows.refuse_mixed_streams()?;
        let columns = rows.game_columns();
        let Split { parts, is_sure, first } =
            if columns.is_empty() { rows.unnamed_games(pick)? } else { rows.named_games(&columns, pick)? };
        let second = parts.get(1).map_or(rows.whole.clone(), |(_, part)| rows.line(part.rows[0]));
        let is_joined = pick.unnamed.as_ref().is_some_and(|wanted| wanted.is_any());
        let mut games: Vec<(String, Recording)> = Vec::new();
        for (name, part) in parts {
            if !is_joined || games.is_empty() {
                games.push((name, Recording::new(rows.whole)));
            }
            let last = games.len() - 1;
            rows.append(&part, &mut games[last].1, reader)?;
        }
        games.retain(|(_, game)| !game.sights.is_empty());
        if games.is_empty() {
            return Err(Diagnostic::new(format!("{} holds no outputs", rows.whole.source.name)));
        }
        Ok(Games { games, is_sure, first, second })
    }
}

/// Games before their outputs are gathered. The fields are those of [`Games`].
struct Split {
    parts: Vec<(String, Ordered)>,
    is_sure: bool,
    first: Vec<(String, String)>,
}

impl<'r, 'a> Arranger<'r, 'a> {
    /// Rows of several banners or players may be one sequence or several, and only the user knows which.
    fn refuse_mixed_streams(&self) -> Read<()> {
        for column in self.index.columns.iter().filter(|column| column.role == Role::Stream) {
            let groups = group_by(&[column], self.index.entries.len());
            let [first, second, ..] = &groups[..] else { continue };
            let names = list(groups.iter().map(|group| format!("`{}`", excerpt(group.values[0]))));
            let error = format!("{} mixes {names}, which may not be one sequence", column.label);
            let [keep, join] =
                [first.values[0], "any"].map(|value| Setting::Only.with(row_test(column.heading, value)));
            let help = message!("keep some, as in {}, or join them all with {}", keep, join);
            return Err(self.line(second.rows[0]).error(error).help(help));
        }
        Ok(())
    }

    /// The columns that name several games.
    fn game_columns(&self) -> Vec<&'r KeyColumn<'a>> {
        let names_games = |column: &&KeyColumn| {
            if !matches!(column.role, Role::Game | Role::Attempt) {
                return false;
            }
            let count = group_by(&[column], self.index.entries.len()).len();
            let is_called_game = subject(column.heading).is_some_and(|word| word.eq_ignore_ascii_case("game"));
            // A value for each output is the id of a row.
            let is_id =
                count == self.written.sights.len() || column.role == Role::Attempt && self.numbers_outputs(column);
            count > 1 && (is_called_game || !is_id)
        };
        self.index.columns.iter().filter(names_games).collect()
    }

    fn are_short(&self, games: usize) -> bool {
        games >= MANY_GAMES && self.written.sights.len() < FEW_OUTPUTS * games
    }

    fn named_games(&self, columns: &[&KeyColumn], pick: &GameSelection) -> Read<Split> {
        let groups = group_by(columns, self.index.entries.len());
        let first = columns.iter().zip(&groups[0].values);
        let first = first.map(|(column, &value)| (column.heading.to_owned(), value.to_owned())).collect();
        // `Match` may say yes or no, and `Run` may be the length of a streak.
        let is_sure = pick.is_by_name
            || columns.iter().all(|column| column.role == Role::Game)
            || groups.iter().all(Group::is_unbroken) && !self.are_short(groups.len());
        let mut parts = Vec::new();
        for Group { values, rows } in groups {
            let mut ordered = self.order(rows)?;
            if let Some(second) = ordered.get(1).filter(|_| is_sure) {
                let error = format!("the numbers start again here, within one `{}`", excerpt(columns[0].heading));
                return Err(self.line(second.rows[0]).error(error).help("give each game a name of its own"));
            }
            parts.push((values.join(", "), ordered.swap_remove(0)));
        }
        Ok(Split { parts, is_sure, first })
    }

    fn unnamed_games(&self, pick: &GameSelection) -> Read<Split> {
        let rows = Vec::from_iter(0..self.index.entries.len());
        let list_of = |row: usize| if pick.joins_lists { 0 } else { self.index.entries[row].list };
        let lists = Vec::from_iter(rows.chunk_by(|&one, &next| list_of(one) == list_of(next)));
        let mut games = Vec::new();
        for list in &lists {
            games.extend(self.order(list.to_vec())?);
        }
        let is_numbered = lists.len() == 1 && games.iter().all(|game| game.by <= Some(Role::Attempt));
        let is_sure = pick.unnamed.is_some() || is_numbered && !self.are_short(games.len());
        let names = Vec::from_iter((1..=games.len()).map(|number| number.to_string()));
        let mut parts = Vec::from_iter(names.iter().cloned().zip(games));
        if let Some(wanted) = &pick.unnamed {
            parts.retain(|(name, _)| wanted.allows(name));
            if parts.is_empty() {
                return Err(wanted.unmet(names));
            }
        }
        let word = GAME_WORDS[usize::from(pick.has_game_column)];
        let first = parts.iter().take(1).map(|(name, _)| (word.to_owned(), name.clone())).collect();
        Ok(Split { parts, is_sure, first })
    }
}
