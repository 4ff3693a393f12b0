//! What a fit is called, and what it takes for granted.

use super::bits::width;
use super::fit::Fit;
use super::generator::{Generator, Reduction, StateView, Transition};
use super::lagged::Lagged;
use super::xor::{Shape, Xor};

pub(super) const GENERAL_ASSUMPTION: &str =
    "The game keeps to the rule that was fitted to a log. Its code was not seen.";

/// As in `An 8-bit`.
fn sized(bits: u32) -> String {
    format!("{} {bits}-bit", if matches!(bits, 8 | 11 | 18 | 80..=89) { "An" } else { "A" })
}

fn of_xor(Xor { width, shape, repeats, is_swapped, .. }: &Xor) -> String {
    let noun = match shape {
        Shape::Fibonacci { .. } => "Fibonacci shift register",
        Shape::Galois { .. } => "Galois shift register",
        Shape::Xorshift(_) => "xorshift generator",
        Shape::Matrix { .. } => "XOR-linear map",
    };
    let pace = if *repeats > 1 { format!(", stepped {repeats} times for each value") } else { String::new() };
    format!("{} {noun}{pace}{}", sized(*width), if *is_swapped { ", with its bytes swapped" } else { "" })
}

fn of_view(view: &StateView, most: u128) -> String {
    let bits = match view.bits {
        1 => format!("bit {}", view.shift),
        bits => format!("bits {} to {}", view.shift, view.shift + bits - 1),
    };
    let base = if view.base == 0 { String::new() } else { format!(", plus {}", view.base) };
    match view.reduction {
        Reduction::Whole if view.shift == 0 && view.most() >= most => String::new(),
        Reduction::Whole => format!(": {bits} of its state"),
        Reduction::Remainder(bound) => format!(": its output modulo {bound}{base}"),
        Reduction::Scaled(bound, _) => format!(": its output scaled to {bound} values{base}"),
        Reduction::Sums(_) => ": sums of its bits".to_owned(),
        Reduction::Tempered => String::new(),
    }
}

impl Fit {
    /// What the generator is, as a title.
    pub fn title(&self) -> String {
        let Generator { rule, view, name } = &self.generator;
        let (title, most) = match rule {
            Transition::Counter { lcg, has_wrapped } => {
                let stride = lcg.stride();
                let counter =
                    format!("A counter that {} {}", if stride < 0 { "subtracts" } else { "adds" }, stride.abs());
                let range = self.generator.range();
                return if *has_wrapped { format!("{counter}, within {} to {}", range.lo, range.hi) } else { counter };
            }
            Transition::Lcg(lcg) => {
                let family = if lcg.increment == 0 { "multiplicative" } else { "linear" };
                let modulus =
                    if lcg.is_binary() { format!("2^{}", width(lcg.max_state)) } else { lcg.modulus().to_string() };
                let modulus = if self.has_unseen_wrap() {
                    format!(", perhaps modulo {modulus}")
                } else {
                    format!(" modulo {modulus}")
                };
                (format!("A {family} congruential generator (LCG){modulus}"), lcg.max_state)
            }
            Transition::Xor(xor) => (of_xor(xor), 1 << (xor.width - 1)),
            Transition::Lagged(Lagged::Subtractive) => (String::new(), 0),
            Transition::Lagged(_) => (String::new(), u32::MAX.into()),
        };
        let start = match rule {
            Transition::Lagged(Lagged::Additive(Some(seed))) => format!(", after srand({seed})"),
            _ => String::new(),
        };
        format!("{}{start}{}", name.unwrap_or(&title), of_view(view, most))
    }

    /// Sentences that say what the model has that the log does not show.
    pub fn assumptions(&self) -> Vec<String> {
        let Generator { rule, view, name } = &self.generator;
        let particular = match rule {
            Transition::Counter { has_wrapped: false, lcg } => {
                Some(format!("The log shows no wrap. The model's width of {} bits is a guess.", width(lcg.max_state)))
            }
            Transition::Counter { lcg, .. } if lcg.stride().abs() > 1 && !lcg.is_binary() => {
                Some(format!("The counter's least value is {}. The log shows only how far it wraps.", view.base))
            }
            Transition::Xor(Xor { shape: Shape::Matrix { open: open @ 1.., .. }, width, .. }) => Some(format!(
                "The log fixes the map on its particular states and all that follow them. On others it is a guess, as {open} of \
                 its {width} columns could be anything."
            )),
            Transition::Xor(_) if !self.generator.is_visible() => Some(
                "This register gives the same values as the real state, which may be laid out otherwise.".to_owned(),
            ),
            Transition::Lcg(lcg)
                if name.is_some() && lcg.increment == 0 && !lcg.is_binary() && view.reduction == Reduction::Whole =>
            {
                (view.most() < lcg.max_state)
                    .then(|| "The log has the lowest bits. With this modulus, any shift fits as well.".to_owned())
            }
            Transition::Lcg(lcg) if self.has_unseen_wrap() => {
                Some(format!("The log shows no wrap. The model's modulus of {} is a guess.", lcg.modulus()))
            }
            _ => self.before_unseen_word().map(|values| {
                format!(
                    "One word of the state was not seen, and is a guess. It first matters after {values} coming values."
                )
            }),
        };
        [GENERAL_ASSUMPTION.to_owned()].into_iter().chain(particular).collect()
    }
}
