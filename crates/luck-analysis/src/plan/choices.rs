//! Which moves may follow one another: any action at any time, or else a gap and then an event.

use std::collections::BTreeMap;
use std::ops::Range;

use luck_lang::{Diagnostic, Gap, Menu, Setting, message};

use super::{BATCH_GAMES, Edge, Edges, MoveResult, Mover, Question, Status};
use crate::game::Abort;

/// The most moves in a row that may cost nothing. After that, a search takes them to go on for ever.
pub(super) const MAX_FREE_MOVES: u32 = 100_000;
/// Among gaps, a choice is a number of ticks. With this flag no event follows them: the gap is `any`, or they end the
/// game.
const TICKS_ONLY: u32 = 1 << 31;

/// Takes the edges of a batch a part at a time, with the bytes that the mover holds. It gives the most that a further
/// edge may cost.
pub(super) type EdgeSink<'s> = dyn FnMut(&Edges, usize) -> Result<u32, Abort> + 's;

/// An event of the play, in its place.
#[derive(Clone, Copy, Debug)]
struct Turn {
    gap: Gap,
    event: usize,
    /// The turn that follows, unless the play ends.
    next: Option<u32>,
}

/// The successor function of the search, over the moves of a [`Mover`].
pub(super) struct Choices<'c> {
    menu: &'c Menu,
    kinds: Vec<Range<usize>>,
    mover: &'c mut dyn Mover,
    /// Among gaps, a state has one more word than the mover's, for its turn.
    turns: Vec<Turn>,
    /// The words of one of the mover's states.
    inner: usize,
    scratch: [Edges; 2],
}

impl<'c> Choices<'c> {
    pub fn new(question: &'c Question, mover: &'c mut dyn Mover) -> Self {
        let play = question.play;
        let menu = question.menu();
        let events: BTreeMap<_, _> = menu.moves.iter().map(|step| (&step.text, step.is_action)).zip(0..).collect();
        let given = play.gaps.len();
        let all = play.gaps.len() + play.steps.len();
        let turn = |turn: usize| Turn {
            gap: play.gaps.get(turn).copied().unwrap_or(play.gap),
            event: events[&(&play.steps[turn % play.steps.len()].text, false)],
            next: if turn + 1 == given && question.outputs.is_none() {
                None
            } else if turn + 1 < all {
                Some(turn as u32 + 1)
            } else {
                Some(given as u32)
            },
        };
        let turns = if menu.is_of_actions || play.steps.is_empty() { Vec::new() } else { (0..all).map(turn).collect() };
        Self { menu, kinds: menu.kinds(), inner: mover.start().0.len(), mover, turns, scratch: Default::default() }
    }

    /// The state at the start, and how the game stands there.
    pub fn start(&self) -> (Vec<u32>, MoveResult) {
        let (mut state, result) = self.mover.start();
        if !self.menu.is_of_actions {
            state.push(0);
        }
        (state, result)
    }

    /// See [`Mover::dense_bits`].
    pub fn dense_bits(&self) -> Option<Range<u32>> {
        self.mover.dense_bits()
    }

    /// The states that are best expanded at once.
    pub fn batch(&self) -> usize {
        (BATCH_GAMES / self.inner.div_ceil(8)).max(16)
    }

    /// Every edge from some states, but for those that the sink has no use for.
    pub fn expand(&mut self, states: &[u32], sink: &mut EdgeSink) -> Result<(), Abort> {
        if self.menu.is_of_actions {
            for mut kind in self.kinds.iter().cloned() {
                while !kind.is_empty() {
                    self.mover.apply(&mut kind, states, &mut self.scratch[0])?;
                    sink(&self.scratch[0], self.mover.bytes())?;
                }
            }
            return Ok(());
        }
        let mut groups = BTreeMap::<u32, (Vec<u32>, Vec<u32>)>::new();
        for (state, place) in states.chunks_exact(self.inner + 1).zip(0..) {
            let (places, states) = groups.entry(state[self.inner]).or_default();
            places.push(place);
            states.extend(&state[..self.inner]);
        }
        groups.retain(|&turn, _| (turn as usize) < self.turns.len());
        for (turn, (places, states)) in groups {
            self.fan_out(turn, places, states, sink)?;
        }
        Ok(())
    }

    /// Plays the event of a turn after each of its gaps. A gap with no end goes a tick at a time.
    fn fan_out(
        &mut self,
        turn: u32,
        mut places: Vec<u32>,
        mut states: Vec<u32>,
        sink: &mut EdgeSink,
    ) -> Result<(), Abort> {
        let Turn { gap, event, next } = self.turns[turn as usize];
        let [moved, out] = &mut self.scratch;
        let (least, most) = if let Gap::Ticks(least, most) = gap { (least as u32, most as u32) } else { (0, 0) };
        let push_edge = |out: &mut Edges, edge: Edge, state: &[u32], turn: u32| {
            out.push(edge, state);
            out.states.push(turn);
        };
        for ticks in 0..=most {
            out.clear();
            if ticks >= least {
                self.mover.apply(&mut (event..event + 1), &states, moved)?;
                for (edge, state) in moved.iter(self.inner) {
                    let status = if edge.result.status == Status::Open && next.is_none() {
                        Status::Over
                    } else {
                        edge.result.status
                    };
                    let result = MoveResult { cost: ticks, status, ..edge.result };
                    push_edge(
                        out,
                        Edge { from: places[edge.from as usize], choice: ticks, result },
                        state,
                        next.unwrap_or(0),
                    );
                }
            }
            if let Some(tick) = self.menu.idle
                && (ticks < most || gap == Gap::Any)
            {
                self.mover.apply(&mut (tick..tick + 1), &states, moved)?;
                let before = std::mem::take(&mut places);
                states.clear();
                for (edge, state) in moved.iter(self.inner) {
                    // While the game goes on, the goal is judged only after an event.
                    let distance = edge.result.distance.max((edge.result.status != Status::Over).into());
                    let result = MoveResult { cost: ticks + 1, distance, ..edge.result };
                    let from = before[edge.from as usize];
                    match result.status {
                        Status::Open if gap != Gap::Any => {
                            places.push(from);
                            states.extend(state);
                        }
                        _ => push_edge(out, Edge { from, choice: TICKS_ONLY | result.cost, result }, state, turn),
                    }
                }
            }
            if sink(out, self.mover.bytes())? <= ticks || places.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// The moves that some choices stand for, each with how often it is made in a row.
    pub fn to_moves(&self, choices: &[u32]) -> Vec<(usize, u64)> {
        let mut moves = Vec::<(usize, u64)>::new();
        let mut turn = 0;
        let mut add = |next: Option<usize>, times: u32| match (next, moves.last_mut()) {
            _ if times == 0 => {}
            (Some(next), Some((last, before))) if *last == next => *before += u64::from(times),
            (Some(next), _) => moves.push((next, times.into())),
            (None, _) => {}
        };
        for &choice in choices {
            match choice {
                _ if self.menu.is_of_actions => add(Some(choice as usize), 1),
                TICKS_ONLY.. => add(self.menu.idle, choice - TICKS_ONLY),
                ticks => {
                    add(self.menu.idle, ticks);
                    add(Some(self.turns[turn].event), 1);
                    turn = self.turns[turn].next.unwrap_or(0) as usize;
                }
            }
        }
        moves
    }

    /// The error for a move that can be made without end at no cost.
    pub fn free_loop(&self, free: usize) -> Diagnostic {
        let name = self.menu.moves[free].name();
        let is_action = self.menu.is_of_actions;
        let error =
            Diagnostic::new(format!("`{name}` is in a loop of free {}", if is_action { "actions" } else { "events" }));
        let error = error.note(format!("{MAX_FREE_MOVES} in a row cost nothing, and each led to a new state"));
        if is_action {
            error.help("give it a `cost`")
        } else {
            error.help(message!("let some time pass before it, as in {}", Setting::Gap.with("1..60")))
        }
    }
}
