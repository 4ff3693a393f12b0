//! The spelling of a float, and of a range of floats.

use luck_lang::{Float, Int, Interval, Span};

use super::Reader;
use crate::Read;
use crate::spelling::decimal::{self, Decimal, Ordinals};
use crate::spelling::scan::is_in_word;

/// The two zeros are equal, so a range has both or neither.
fn with_minus_zero(first: Int) -> Int {
    if first == 0 { -Int::ONE } else { first }
}

impl Reader<'_> {
    /// The bit patterns that a decimal stands for. The ends of a range are not rounded: `[0..0.1]` ends at 0.1.
    pub(super) fn floats(&mut self, float: Float, is_nested: bool) -> Read<Vec<Interval>> {
        let ordinals = Ordinals(float);
        let start = self.at;
        let first = self.decimal()?;
        let too_large = |reader: &Self| reader.error(start, format!("this is too large for an `f{}`", float.bits()));
        let Some(is_open) = self.range_mark(start, is_nested)? else {
            // A pattern is a question and no reading of a screen, so its `1` is just that.
            let is_exact = self.has_wildcards && !self.text(Span::new(start, self.at)).contains(['.', 'e', 'E']);
            let exactly = || ordinals.nearest(&first.value()).map(|only| Interval::new(with_minus_zero(only), only));
            let floats = if is_exact { exactly() } else { ordinals.rounding_to(&first) };
            return Ok(ordinals.patterns(floats.ok_or_else(|| too_large(self))?));
        };
        let last = self.decimal()?;
        let [Some(lo), Some(hi)] = [first, last].map(|end| ordinals.nearest(&end.value())) else {
            return Err(too_large(self));
        };
        let range = Interval::new(with_minus_zero(lo), if is_open { with_minus_zero(hi) - 1 } else { hi });
        if range.is_empty() { Err(self.error(start, "this range is empty")) } else { Ok(ordinals.patterns(range)) }
    }

    fn decimal(&mut self) -> Read<Decimal> {
        let start = self.at;
        let word = decimal::leading(self.rest(), if self.has_decimal_commas { &[','] } else { &['.'] });
        if word.is_empty() {
            return Err(self.expected("a decimal number"));
        }
        self.at += word.len();
        // C# and Java write `0.5f`.
        self.at += usize::from(self.rest().starts_with('f'));
        let has_second_point = self.rest().strip_prefix('.').is_some_and(|after| after.starts_with(char::is_numeric));
        if self.rest().starts_with(|next| is_in_word(next) || next == '%') || has_second_point {
            return Err(self.expected("the end of the number"));
        }
        Decimal::parse(word).ok_or_else(|| self.error(start, "this has more digits than any float"))
    }
}
