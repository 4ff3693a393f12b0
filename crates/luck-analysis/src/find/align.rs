//! The fewest errors by which some outputs explain a recording: their edit distance, in a band (Ukkonen, 1985).
//!
//! D(i, j) is the distance from the first i recorded outputs to the first j dealt ones:
//!
//! ```text
//! D(i, j) = min(D(i-1, j-1) + [they differ], D(i, j-1) + 1, D(i-1, j) + 1)
//! ```
//!
//! With at most k errors, only the cells with |i - j| <= k can matter.

use luck_lang::Sight;

use crate::Output;

/// The distance of a cell that has no outputs to stand for. Adding to it cannot overflow.
const FAR: u32 = u32::MAX / 2;

/// An error in a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slip {
    /// Counted from 0: the output of the recording that is at fault, or before which one is missing.
    pub position: usize,
    /// What happened.
    pub kind: SlipKind,
}

/// What happened at a slip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlipKind {
    /// The game dealt this instead.
    Wrong(Output),
    /// The game dealt this too.
    Missing(Output),
    /// The game dealt nothing there.
    Extra,
}

pub(super) struct Alignment {
    /// One way to explain it with the fewest.
    pub slips: Vec<Slip>,
    /// For each such way, the outputs that it uses up.
    pub ends: Vec<usize>,
}

/// The last step of a way to a cell.
#[derive(Clone, Copy)]
struct Edit {
    /// The cell that it comes from.
    seen: usize,
    dealt: usize,
    is_error: bool,
}

struct Band<'a> {
    outputs: &'a [Output],
    recording: &'a [Sight],
    radius: usize,
    /// D(i, j) is at `rows[i][j + radius - i]`.
    rows: Vec<Vec<u32>>,
}

impl Band<'_> {
    fn distance(&self, seen: usize, dealt: usize) -> Option<u32> {
        self.rows[seen].get((dealt + self.radius).checked_sub(seen)?).copied()
    }

    /// The cheapest edit into a cell, and the distance that it makes. The first cell has none.
    fn best_edit(&self, seen: usize, dealt: usize) -> Option<(Edit, u32)> {
        let paired = (seen > 0 && dealt > 0).then(|| {
            let is_error = !self.recording[seen - 1].allows(&self.outputs[dealt - 1]);
            Edit { seen: seen - 1, dealt: dealt - 1, is_error }
        });
        let missing = (dealt > 0).then(|| Edit { seen, dealt: dealt - 1, is_error: true });
        let extra = (seen > 0).then(|| Edit { seen: seen - 1, dealt, is_error: true });
        let priced = |edit: Edit| Some((edit, self.distance(edit.seen, edit.dealt)? + u32::from(edit.is_error)));
        [paired, missing, extra].into_iter().flatten().filter_map(priced).min_by_key(|&(_, distance)| distance)
    }

    fn add_row(&mut self) -> &[u32] {
        let seen = self.rows.len();
        self.rows.push(Vec::new());
        for shifted in seen..=seen + 2 * self.radius {
            let distance = match shifted.checked_sub(self.radius) {
                Some(0) if seen == 0 => 0,
                Some(dealt) if dealt <= self.outputs.len() => {
                    self.best_edit(seen, dealt).map_or(FAR, |(_, distance)| distance)
                }
                _ => FAR,
            };
            self.rows[seen].push(distance);
        }
        &self.rows[seen]
    }

    /// The errors of a cheapest way to a cell.
    fn slips(&self, mut seen: usize, mut dealt: usize) -> Vec<Slip> {
        let mut slips = Vec::new();
        while let Some((edit, _)) = self.best_edit(seen, dealt) {
            if edit.is_error {
                let kind = if edit.dealt == dealt {
                    SlipKind::Extra
                } else if edit.seen == seen {
                    SlipKind::Missing(self.outputs[edit.dealt].clone())
                } else {
                    SlipKind::Wrong(self.outputs[edit.dealt].clone())
                };
                slips.push(Slip { position: edit.seen, kind });
            }
            seen = edit.seen;
            dealt = edit.dealt;
        }
        slips.reverse();
        slips
    }
}

/// The outputs are from the start of the recording on, and may go past its end.
pub(super) fn align(outputs: &[Output], recording: &[Sight], max_errors: u32) -> Option<Alignment> {
    let radius = max_errors as usize;
    let mut band = Band { outputs, recording, radius, rows: Vec::new() };
    for _ in 0..=recording.len() {
        if band.add_row().iter().all(|&distance| distance > max_errors) {
            return None;
        }
    }
    let length = recording.len();
    let fewest = band.rows[length].iter().min().copied();
    let ends = length.saturating_sub(radius)..=length + radius;
    let ends: Vec<_> = ends.filter(|&dealt| band.distance(length, dealt) == fewest).collect();
    let nearest = *ends.iter().min_by_key(|dealt| dealt.abs_diff(length))?;
    Some(Alignment { slips: band.slips(length, nearest), ends })
}

/// The same where no output can be missing or extra.
pub(super) fn compare(outputs: &[Output], recording: &[Sight], max_errors: u32) -> Option<Alignment> {
    let pairs = outputs.get(..recording.len())?.iter().zip(recording).enumerate();
    let wrong = pairs.filter(|(_, (output, sight))| !sight.allows(output));
    let slips =
        Vec::from_iter(wrong.map(|(position, (output, _))| Slip { position, kind: SlipKind::Wrong(output.clone()) }));
    (slips.len() <= max_errors as usize).then(|| Alignment { slips, ends: vec![recording.len()] })
}
