//! Well-known generators that keep their last words, and make the next from a few of those.

use std::collections::VecDeque;

/// The most words in a state.
pub(super) const MAX_WORDS: usize = 624;

/// The modulus of the subtractive generator.
pub(super) const PRIME: u32 = 0x7FFF_FFFF;

/// One word, or the coming words of a lagged generator. The first is the one that shows.
pub(super) type State = VecDeque<u128>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lagged {
    /// The sum of the words 31 and 3 back. It has the argument of `srand`, if the log starts there.
    Additive(Option<u32>),
    /// The word 55 back less the word 34 back, modulo 2^31 − 1.
    Subtractive,
    Xorshift,
    Twister,
}

impl Lagged {
    pub fn words(self) -> usize {
        match self {
            Self::Additive(_) => 31,
            Self::Subtractive => 55,
            Self::Xorshift => 4,
            Self::Twister => MAX_WORDS,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Additive(_) => "The additive rand of glibc",
            Self::Subtractive => "The subtractive System.Random of .NET",
            Self::Xorshift => "Marsaglia's xorshift128",
            Self::Twister => "The Mersenne Twister, MT19937",
        }
    }

    pub fn step(self, state: &mut State) {
        let word = |at: usize| state[at] as u32;
        let next = match self {
            Self::Additive(_) => word(0).wrapping_add(word(28)),
            Self::Subtractive => (word(0) + PRIME - word(21)) % PRIME,
            Self::Xorshift => {
                let mixed = word(0) ^ word(0) << 11;
                word(3) ^ word(3) >> 19 ^ mixed ^ mixed >> 8
            }
            Self::Twister => {
                let joined = word(0) & 0x8000_0000 | word(1) & 0x7FFF_FFFF;
                word(397) ^ joined >> 1 ^ ((joined & 1) * 0x9908_B0DF)
            }
        };
        state.pop_front();
        state.push_back(next.into());
    }

    /// The words from a state on, and so many of them.
    pub fn sequence(self, mut state: State, length: usize) -> Vec<u128> {
        let next = |_| {
            let word = state[0];
            self.step(&mut state);
            word
        };
        (0..length).map(next).collect()
    }

    /// For one word of the state: where the first later words are that depend on its lowest and on its highest bit.
    pub fn first_uses(self, place: usize) -> [usize; 2] {
        let size = self.words();
        let highest = if self == Self::Subtractive { 30 } else { 31 };
        [0, highest].map(|bit| {
            let state = (0..size).map(|at| u128::from(at == place) << bit).collect();
            self.sequence(state, 2 * size).iter().skip(size).position(|&word| word != 0).map_or(0, |at| size + at)
        })
    }

    /// Undoes a step. The Twister has no such inverse, since its step drops 31 bits.
    pub fn step_back(self, state: &mut State) {
        let last = state.pop_back().unwrap_or_default() as u32;
        let word = |at: usize| state[at] as u32;
        let first = match self {
            Self::Additive(_) => last.wrapping_sub(word(27)),
            Self::Subtractive => (last + word(20)) % PRIME,
            Self::Xorshift => {
                let shifted = last ^ word(2) ^ word(2) >> 19;
                let mixed = shifted ^ shifted >> 8 ^ shifted >> 16 ^ shifted >> 24;
                mixed ^ mixed << 11 ^ mixed << 22
            }
            Self::Twister => unreachable!("the Twister is never stepped back"),
        };
        state.push_front(first.into());
    }

    /// The words that its standard module holds at a state. The Twister's has the coming ones, and the others the last.
    pub fn held_words(self, mut state: State) -> State {
        if self != Self::Twister {
            for _ in 0..self.words() {
                self.step_back(&mut state);
            }
        }
        state
    }
}

/// Each is a shift, to the right if negative, and the bits that it may flip.
const TEMPERING: [(i32, u32); 4] = [(-11, u32::MAX), (7, 0x9D2C_5680), (15, 0xEFC6_0000), (-18, u32::MAX)];

fn flips(word: u32, (by, bits): (i32, u32)) -> u32 {
    bits & if by < 0 { word >> -by } else { word << by }
}

pub(super) fn temper(word: u32) -> u32 {
    TEMPERING.into_iter().fold(word, |word, stage| word ^ flips(word, stage))
}

/// Each round gets as many more bits right as the stage shifts by.
pub(super) fn untemper(word: u32) -> u32 {
    TEMPERING.into_iter().rfold(word, |word, stage| (0..5).fold(word, |guess, _| word ^ flips(guess, stage)))
}
