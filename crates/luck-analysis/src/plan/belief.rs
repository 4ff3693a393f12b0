//! Routes for a player who may be early or late, as conformant planning: a search through belief states.
//!
//! A route is a timetable. Each of its steps, waiting aside, may come up to `window` ticks from its time, whatever
//! the others did. So a state here is a *belief state*: all the games that the timetable may have led to, each with its
//! *lead* over the clock. A move is allowed only if it is in every one of them, and the goal has to be met in all.
//! Games put off their waiting for as long as the next step could still come that early. An action whose cost
//! depends on its timing changes a game's lead, and no step can come, nor the route end, while a game is too late for
//! it.

use std::ops::Range;

use indexmap::IndexSet;
use luck_lang::{Diagnostic, Setting, message};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Edge, Edges, MoveResult, Mover, Question, Status};
use crate::game::Abort;

/// A game, by its place in [`BeliefMover::games`].
type GameId = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct BeliefState {
    /// The game of a player who is always on time. It sets the costs.
    punctual: GameId,
    /// Every game that may be, with its lead. They are in order, each once.
    others: Box<[(GameId, i32)]>,
}

/// Why a move leads to no belief state.
enum MoveError {
    /// It is ruled out or has failed, in some game.
    Blocked(MoveResult),
    EndsSearch(Abort),
}

/// A [`Mover`] on belief states, each of which is one word: its number.
pub(super) struct BeliefMover<'w> {
    question: &'w Question<'w>,
    mover: &'w mut dyn Mover,
    idle: usize,
    /// Each state that has come up, with how the game stood there.
    games: IndexSet<(Box<[u32]>, MoveResult), FxBuildHasher>,
    /// The moves that have been made, each with the game that it led to and its cost.
    moved: FxHashMap<(GameId, usize), Result<(GameId, u32), MoveResult>>,
    beliefs: IndexSet<BeliefState, FxBuildHasher>,
    bytes: usize,
    scratch: Edges,
}

/// What an item of a hash table takes beside its own words.
const ENTRY_BYTES: usize = 112;
/// The most by which an action's cost may change with its timing.
const MAX_OVERRUN: u32 = 1 << 16;

impl<'w> BeliefMover<'w> {
    pub fn new(question: &'w Question, mover: &'w mut dyn Mover) -> Result<Self, Diagnostic> {
        let idle = question.menu().idle.ok_or_else(|| {
            let error = Diagnostic::new("nobody can be early or late in a model that has no way to wait");
            error.help("it needs a `tick`, or else a first action such as `action wait cost 1 { ... }`")
        })?;
        let (start, result) = mover.start();
        let games = IndexSet::from_iter([(start.into(), result)]);
        let beliefs = IndexSet::from_iter([BeliefState { punctual: 0, others: [(0, 0)].into() }]);
        Ok(Self {
            question,
            mover,
            idle,
            games,
            moved: FxHashMap::default(),
            beliefs,
            bytes: 0,
            scratch: Edges::default(),
        })
    }

    /// The game after a move, and what that cost.
    fn step(&mut self, game: GameId, choice: usize) -> Result<(GameId, u32), MoveError> {
        if let Some(known) = self.moved.get(&(game, choice)) {
            return known.map_err(MoveError::Blocked);
        }
        let (state, before) = &self.games[game as usize];
        self.scratch.clear();
        if before.status == Status::Open {
            self.mover.apply(&mut (choice..choice + 1), state, &mut self.scratch).map_err(MoveError::EndsSearch)?;
        }
        self.bytes += 2 * ENTRY_BYTES + 4 * state.len();
        let after = match self.scratch.iter(state.len()).next().map(|(edge, _)| edge.result).unwrap_or_default() {
            result @ MoveResult { status: Status::Open | Status::Over, cost, .. } => {
                let game = (self.scratch.states[..].into(), MoveResult { cost: 0, ..result });
                Ok((self.games.insert_full(game).0 as GameId, cost))
            }
            result => Err(result),
        };
        self.moved.insert((game, choice), after);
        after.map_err(MoveError::Blocked)
    }

    fn wait(&mut self, game: GameId) -> Result<GameId, MoveError> {
        let (game, cost) = self.step(game, self.idle)?;
        let menu = self.question.menu();
        if menu.is_of_actions && cost != 1 {
            let error =
                Diagnostic::new(format!("`{}` cost {cost}, so it cannot stand for a tick", menu.moves[self.idle].text));
            let error = error.note(message!(
                "for {}, waiting is the first action that has no arguments, and has to cost 1",
                Setting::Window.code()
            ));
            return Err(MoveError::EndsSearch(error.into()));
        }
        Ok(game)
    }

    /// Waits until a game has a lead of at least `least`.
    fn catch_up(&mut self, (game, lead): (GameId, i32), least: i32) -> Result<(GameId, i32), MoveError> {
        Ok(((lead..least).try_fold(game, |game, _| self.wait(game))?, lead.max(least)))
    }

    /// How much longer an action takes than it does on time.
    fn overrun(&self, choice: usize, actual: u32, punctual: u32) -> Result<i32, MoveError> {
        if actual.abs_diff(punctual) > MAX_OVERRUN {
            let action = &self.question.menu().moves[choice].text;
            let error = Diagnostic::new(format!("`{action}` costs {punctual} on time, and {actual} early or late"));
            let error =
                error.note(message!("for {}, the two may differ by at most {MAX_OVERRUN}", Setting::Window.code()));
            return Err(MoveError::EndsSearch(error.into()));
        }
        Ok(actual.wrapping_sub(punctual) as i32)
    }

    /// The belief state after a move, and how it stands at worst.
    fn advance(&mut self, belief: &BeliefState, choice: usize) -> Result<(BeliefState, MoveResult), MoveError> {
        let window = self.question.window as i32;
        let is_of_actions = self.question.menu().is_of_actions;
        let (punctual, cost) = self.step(belief.punctual, choice)?;
        let mut at_goal_test = vec![punctual];
        let mut others = Vec::new();
        if choice == self.idle {
            // A route may end here, when the clock has to be caught up with.
            let may_end = is_of_actions || self.games[punctual as usize].1.status == Status::Over;
            for &(game, lead) in &belief.others {
                let (game, lead) = self.catch_up((game, lead - 1), -window)?;
                others.push((game, lead));
                if may_end {
                    at_goal_test.push(self.catch_up((game, lead), 0)?.0);
                }
            }
        } else {
            let all =
                belief.others.iter().map(|&other| self.catch_up(other, -window)).collect::<Result<Vec<_>, _>>()?;
            if all.iter().any(|&(_, lead)| lead > window) {
                return Err(MoveError::Blocked(MoveResult::default()));
            }
            let mut ready = Vec::new();
            for lead in -window..=window {
                ready = ready.into_iter().map(|game| self.wait(game)).collect::<Result<_, _>>()?;
                ready.extend(all.iter().filter(|other| other.1 == lead).map(|other| other.0));
                ready.sort_unstable();
                ready.dedup();
                for &game in &ready {
                    let (game, actual) = self.step(game, choice)?;
                    others.push((game, lead + if is_of_actions { self.overrun(choice, actual, cost)? } else { 0 }));
                }
            }
            at_goal_test.extend(others.iter().map(|other| other.0));
        }
        others.sort_unstable();
        others.dedup();
        let results = at_goal_test.into_iter().map(|game| self.games[game as usize].1);
        let worst = results.reduce(|a, b| MoveResult {
            distance: a.distance.max(b.distance),
            value: a.value.min(b.value),
            ..if a.status == Status::Over { a } else { b }
        });
        let worst = worst.unwrap_or_default();
        let is_overdue = others.iter().any(|&(_, lead)| lead > window);
        let result = MoveResult { cost, distance: worst.distance.max(is_overdue.into()), ..worst };
        Ok((BeliefState { punctual, others: others.into() }, result))
    }
}

impl Mover for BeliefMover<'_> {
    fn start(&self) -> (Vec<u32>, MoveResult) {
        (vec![0], self.games[0].1)
    }

    fn apply(&mut self, moves: &mut Range<usize>, states: &[u32], edges: &mut Edges) -> Result<(), Abort> {
        edges.clear();
        let Some(choice) = moves.next() else { return Ok(()) };
        for (&state, from) in states.iter().zip(0..) {
            let (number, result) = match self.advance(&self.beliefs[state as usize].clone(), choice) {
                Ok((next, result)) => {
                    let size = ENTRY_BYTES + size_of_val(&*next.others);
                    let (number, is_new) = self.beliefs.insert_full(next);
                    self.bytes += usize::from(is_new) * size;
                    (number as u32, result)
                }
                Err(MoveError::Blocked(MoveResult { status: Status::RuledOut, .. })) => continue,
                Err(MoveError::Blocked(result)) => (0, result),
                Err(MoveError::EndsSearch(end)) => return Err(end),
            };
            edges.push(Edge { from, choice: choice as u32, result }, &[number]);
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}
