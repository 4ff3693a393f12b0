//! The native engine: each kernel as a loop of AVX-512 or AVX2 instructions.
//!
//! [`select`] picks instructions over any number of variables, [`interleave`] hides their latency, [`allocate`] fits
//! them into registers, and [`assemble`] writes the bytes. A kernel with a node that has no instruction is
//! left to the portable engine.
//!
//! A kernel is a System V function on every system. Rust translates at the call, so on Windows the
//! registers that its convention preserves are saved there. It uses no stack, calls nothing, and
//! changes only registers that are its to change:
//!
//! | Register | Holds |
//! | --- | --- |
//! | `rdi` | The [`Frame`]: what is passed in and out, and spilled values |
//! | `rsi` | The next vector of the queue's first column |
//! | `rdx` | The lanes that are left |
//! | `rcx` | The pool of constants |
//! | `r8` to `r10` | Where the three busiest exits write next |
//! | `rax`, `r11` | Whatever one step needs |

mod allocate;
mod assemble;
#[allow(unsafe_code)]
mod code;
mod interleave;
mod listing;
mod masks;
mod select;

pub(super) use code::{Code, Frame};

/// The bytes of a slot in the frame or the pool.
const SLOT_BYTES: usize = 64;

/// The vector that holds the number of each lane.
const LANE_NUMBERS: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The slots of the frame.
mod slot {
    /// The mask of the lanes that hold a game.
    pub const VALID: usize = 0;
    /// The same for the last vector.
    pub const TAIL: usize = 1;
    /// The low word of each lane's index, in the entry kernel.
    pub const INDEX: usize = 2;
    /// The high word of the index.
    pub const INDEX_HIGH: usize = 3;
    /// For each lane, the greatest progress that it has noted.
    pub const FURTHEST: usize = 4;
    /// The address of the banks.
    pub const MEMORY: usize = 5;
    /// Two slots for one step to use.
    pub const SCRATCH: usize = 6;
    /// From here: for each exit, the address at which it writes next. Spills follow those.
    pub const CURSORS: usize = 8;
}
