//! The edges of the search's graph, a batch at a time.

/// The flag of a code for a game that has ended. The rest of the code is then a distance, as it is without a flag.
pub(super) const IS_OVER: u32 = 1 << 30;
/// The flag for a run-time error. The rest of the code is then the number of the fault.
pub(super) const HAS_FAILED: u32 = 1 << 31;
/// The code of a move that is ruled out.
pub(super) const RULED_OUT: u32 = u32::MAX;

/// What comes of a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct MoveResult {
    pub cost: u32,
    /// Roughly, how far off the goal is. It is 0 just if the goal is met.
    pub distance: u32,
    /// The objective, or else the value at fault.
    pub value: i64,
    pub status: Status,
}

/// Whether a game can go on after a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Status {
    /// The move is not allowed, or leads where the goal can no longer be met.
    #[default]
    RuledOut,
    /// It can go on.
    Open,
    /// The game has ended, with the goal met.
    Over,
    /// A run-time error, by its place in [`Stepper::faults`](super::Stepper::faults).
    Failed(u32),
}

/// A way on from one of a batch of states.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// The state's place in the batch.
    pub from: u32,
    /// The move. [`Choices`](super::Choices) may number them in its own way.
    pub choice: u32,
    pub result: MoveResult,
}

/// A column for each part of an [`Edge`], which is how a batch gives them. Some may be ruled out.
#[derive(Debug, Default)]
pub(super) struct Edges {
    pub from: Vec<u32>,
    pub choices: Vec<u32>,
    pub costs: Vec<u32>,
    /// The status and the distance.
    pub codes: Vec<u32>,
    pub values: Vec<i64>,
    /// The words of the state that each leads to.
    pub states: Vec<u32>,
}

impl Edges {
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn clear(&mut self) {
        for column in [&mut self.from, &mut self.choices, &mut self.costs, &mut self.codes, &mut self.states] {
            column.clear();
        }
        self.values.clear();
    }

    pub fn push(&mut self, Edge { from, choice, result }: Edge, state: &[u32]) {
        self.from.push(from);
        self.choices.push(choice);
        self.costs.push(result.cost);
        self.codes.push(match result.status {
            Status::RuledOut => RULED_OUT,
            Status::Open => result.distance,
            Status::Over => IS_OVER | result.distance,
            Status::Failed(fault) => HAS_FAILED | fault,
        });
        self.values.push(result.value);
        self.states.extend_from_slice(state);
    }

    pub fn get(&self, place: usize) -> Edge {
        let code = self.codes[place];
        let status = match code {
            RULED_OUT => Status::RuledOut,
            HAS_FAILED.. => Status::Failed(code - HAS_FAILED),
            IS_OVER.. => Status::Over,
            _ => Status::Open,
        };
        let result =
            MoveResult { cost: self.costs[place], distance: code % IS_OVER, value: self.values[place], status };
        Edge { from: self.from[place], choice: self.choices[place], result }
    }

    /// Those that are not ruled out, each with its state of so many `words`.
    pub fn iter(&self, words: usize) -> impl Iterator<Item = (Edge, &[u32])> {
        let all = (0..self.len()).map(|place| self.get(place)).zip(self.states.chunks_exact(words));
        all.filter(|(edge, _)| edge.result.status != Status::RuledOut)
    }
}
