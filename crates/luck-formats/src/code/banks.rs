//! What the cartridges of all consoles share: the choice of a bank, and a size that the header claims.

use luck_lang::{Diagnostic, Setting, message};

use super::image::Placing;
use crate::Read;

/// The bank that is named, out of `banks` of one size. None need be if the routine starts outside them.
pub(super) fn chosen_bank<'a>(
    name: &str,
    banks: &[&'a [u8]],
    is_needed: bool,
    placing: &Placing,
) -> Read<Option<&'a [u8]>> {
    let count = banks.len();
    let size = banks.first().map_or(0, |bank| bank.len() >> 10);
    let note = match count {
        1 => format!("it has one bank of {size} KiB, which is bank 0"),
        _ => format!("it has {count} banks of {size} KiB, from 0 to {}", count.saturating_sub(1)),
    };
    match placing.bank.map(|bank| (bank, banks.get(bank as usize))) {
        Some((_, Some(bytes))) => Ok(Some(bytes)),
        Some((bank, None)) => Err(Diagnostic::new(format!("{name} has no bank {bank}")).note(note)),
        None if is_needed => {
            let error = Diagnostic::new(format!("{:04X} is in a switchable bank of {name}", placing.entry));
            Err(error.note(note).help(message!("say which with {}", Setting::Bank)))
        }
        None => Ok(None),
    }
}

pub(super) fn cut_short(name: &str, has: usize, claims: usize) -> Diagnostic {
    Diagnostic::new(format!("{name} is cut short"))
        .note(format!("it has {has} bytes, and its header asks for {claims}"))
}
