//! A memory image: the bytes that a file supplies, at their addresses.

use std::ops::Range;

use luck_lang::{Cpu, Diagnostic, Setting, message};

use crate::Read;

/// The most bytes of a file of code. The largest Game Boy ROM is half as large.
pub(super) const MAX_FILE_BYTES: usize = 16 << 20;

/// How many addresses a processor has.
pub(super) const ADDRESS_SPACE: usize = 1 << 16;

/// What to do with a cartridge whose banks cannot be laid out.
pub(super) const DUMP_MEMORY: &str =
    "give a dump of the processor's memory, saved in a debugger while the routine runs";

/// What a file supplies of a processor's memory.
#[derive(Clone, Debug)]
pub struct Code {
    /// What messages call the file.
    pub name: String,
    /// What it was read as, such as "a listing" or "an iNES ROM".
    pub format: String,
    /// 65,536 cells, of which `None` was never supplied.
    pub memory: Vec<Option<u8>>,
    /// Whether the game cannot write to these bytes.
    pub is_rom: bool,
    /// Whether the file has banks for [`Placing::bank`] to choose among. A listing has to show the one that is named.
    pub has_banks: bool,
    /// The addresses at which a cartridge switches banks.
    pub(super) switchable: Range<usize>,
    /// Why the file may have been read in the wrong way. Only code that agrees with its model settles that.
    pub(super) doubt: Option<Diagnostic>,
}

/// All that a file may need to be told about where its bytes go.
#[derive(Clone, Copy, Debug)]
pub struct Placing {
    /// What runs the code.
    pub cpu: Cpu,
    /// The address of a dump's first byte.
    pub at: Option<u16>,
    /// The switchable bank that is switched in.
    pub bank: Option<u32>,
    /// The routine's first instruction.
    pub entry: u16,
}

impl Code {
    /// Refuses to blame the game for a difference from its model, if the way that the file was read may be the cause.
    /// `missing` is the address that the code read and that was not supplied, if that is the difference.
    pub fn check_difference(&self, missing: Option<u16>) -> Read<()> {
        if let Some(address) = missing.filter(|&address| self.switchable.contains(&address.into())) {
            let message = format!("the routine reads {address:04X}, which is in a switchable bank of {}", self.name);
            let error = Diagnostic::new(message).note(format!("it was read as {}", self.format));
            return Err(error.help(message!("{} switches in one bank: for more, {DUMP_MEMORY}", Setting::Bank)));
        }
        self.doubt.clone().map_or(Ok(()), Err)
    }

    pub(super) fn empty(name: &str, format: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            format: format.into(),
            memory: vec![None; ADDRESS_SPACE],
            is_rom: false,
            has_banks: false,
            switchable: 0..0,
            doubt: None,
        }
    }

    /// An empty ROM, if it is for the model's processor and nothing is to move it.
    pub(super) fn rom(name: &str, format: &str, cpu: Cpu, placing: &Placing) -> Read<Self> {
        if cpu.name() != placing.cpu.name() {
            let error = Diagnostic::new(format!("{name} is {format}, and the routine is for the {}", placing.cpu));
            return Err(error.note(format!("its code is for the {cpu}")));
        }
        if placing.at.is_some() {
            return Err(has_own_addresses(name, format));
        }
        Ok(Self { is_rom: true, ..Self::empty(name, format) })
    }

    pub(super) fn put(&mut self, address: usize, bytes: &[u8]) {
        for (cell, &byte) in self.memory.iter_mut().skip(address).zip(bytes) {
            *cell = Some(byte);
        }
    }
}

/// Bytes that have no addresses of their own.
pub(super) fn raw(name: &str, bytes: &[u8], format: &str, placing: &Placing) -> Read<Code> {
    let size = bytes.len();
    let at = match placing.at {
        _ if size == 0 => return Err(Diagnostic::new(format!("{name} is empty"))),
        _ if size > ADDRESS_SPACE => {
            let error =
                Diagnostic::new(format!("{name} has {size} bytes, and the {} can see {ADDRESS_SPACE}", placing.cpu));
            let error = error.note("it has no header of an iNES or a Game Boy ROM");
            return Err(error
                .help(message!("cut out the part that has the routine, and give its address with {}", Setting::At)));
        }
        Some(at) => usize::from(at),
        None if size == ADDRESS_SPACE => 0,
        None => {
            let error = Diagnostic::new(format!("{name} is {format}, which does not say where its {size} bytes go"));
            let example = Setting::At.with(format!("{:04X}", placing.entry)).bare();
            let help = message!("give the address of its first byte: if that starts the routine, it is {}", example);
            return Err(error.help(help));
        }
    };
    if at + size > ADDRESS_SPACE {
        return Err(Diagnostic::new(format!("the {size} bytes of {name} run past FFFF if they start at {at:04X}")));
    }
    let mut code = Code::empty(name, format);
    code.put(at, bytes);
    Ok(code)
}

pub(super) fn has_own_addresses(name: &str, format: &str) -> Diagnostic {
    Diagnostic::new(format!("{name} is {format}, which says where its bytes go"))
        .help(message!("leave out {}", Setting::At))
}
