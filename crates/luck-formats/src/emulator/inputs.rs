//! A route as the buttons of each frame.

use std::ops::Range;

use luck_lang::{Buttons, Diagnostic, Setting, limits, message};

use crate::Read;

/// The buttons of each frame of a movie, up to the end of a route.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inputs {
    /// The frame at which the route starts. Before it, buttons are added to those that a movie has.
    pub start: usize,
    /// From the movie's first frame.
    pub frames: Vec<Buttons>,
}

impl Inputs {
    /// Lays out presses, whose frames count from the route's start. The route lasts `length` frames, or until its last press.
    pub fn new(start: u64, length: u64, mut presses: Vec<(Range<i64>, Buttons)>) -> Read<Self> {
        presses.retain(|(frames, _)| !frames.is_empty());
        presses.sort_unstable_by_key(|(frames, _)| frames.start);
        let length = presses.iter().map(|(frames, _)| frames.end.max(0) as u64).fold(length, u64::max);
        let end = Self::within_limit(start.saturating_add(length))?;
        if let Some((first, buttons)) = presses.first().filter(|(frames, _)| frames.start < -(start as i64)) {
            let message =
                format!("the route presses {buttons} on frame {}, before the movie begins", first.start + start as i64);
            return Err(Diagnostic::new(message)
                .help(message!("start it later, with {} or with `begin` in the model's console", Setting::FromFrame)));
        }
        let mut frames = vec![Buttons::NONE; end];
        for (button, _) in presses.iter().fold(Buttons::NONE, |all, (_, buttons)| all | *buttons).each() {
            let mut filled = 0;
            for (held, _) in presses.iter().filter(|(_, buttons)| buttons.meets(button)) {
                let [from, to] = [held.start, held.end].map(|frame| ((frame + start as i64) as usize).max(filled));
                for frame in &mut frames[from..to] {
                    *frame |= button;
                }
                filled = to;
            }
        }
        Ok(Self { start: start as usize, frames })
    }

    /// Refuses a number of frames that no movie may have.
    pub fn within_limit(frames: u64) -> Read<usize> {
        if frames <= limits::FRAMES {
            return Ok(frames as usize);
        }
        Err(Diagnostic::new(format!("this would take {frames} frames, and the limit of a movie is {}", limits::FRAMES)))
    }

    /// Every button that is ever down.
    pub fn buttons(&self) -> Buttons {
        self.frames.iter().fold(Buttons::NONE, |all, &buttons| all | buttons)
    }
}
