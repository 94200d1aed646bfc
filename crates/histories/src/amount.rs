//! Exact decimal amounts, and their conversion to whole chips.

use std::fmt;

use cutcard_rules::Chips;

use crate::excerpt::Excerpt;

/// The maximum number of decimal places in an amount.
const MAX_DECIMAL_PLACES: u32 = 8;

/// An exact amount of money or chips in a hand history: `units / 10^decimal_places`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    units: u64,
    decimal_places: u32,
}

/// The reason why text cannot be parsed as an [`Amount`].
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum AmountError {
    #[error("{0} is not an amount: write digits, as in 25 or 0.25")]
    Malformed(Excerpt),
    #[error("{0} has more than {MAX_DECIMAL_PLACES} decimal places")]
    TooManyDecimalPlaces(Excerpt),
    #[error("{0} is too large")]
    TooLarge(Excerpt),
}

impl Amount {
    /// Parses digits with an optional fraction and exponent: `25`, `0.25`, `1e6`.
    pub(crate) fn parse(text: &str) -> Result<Amount, AmountError> {
        if let Ok(units) = text.parse() {
            return Ok(Amount { units, decimal_places: 0 });
        }
        let malformed = || AmountError::Malformed(Excerpt::new(text));
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i8 = exponent.parse().map_err(|_| malformed())?;
        let (whole, fraction_text) =
            number.strip_prefix('+').unwrap_or(number).split_once('.').unwrap_or((number, ""));
        let fraction = fraction_text.trim_end_matches('0');
        let digits = || whole.bytes().chain(fraction.bytes());
        if whole.len() + fraction_text.len() == 0 || !digits().all(|digit| digit.is_ascii_digit()) {
            return Err(malformed());
        }
        // Two written decimal places mean that the hand is played in cents, even if they are `.00`.
        let min_decimals = if fraction_text.len() >= 2 && exponent == 0 { 2 } else { 0 };
        let required_decimals = fraction.len() as i64 - i64::from(exponent);
        let decimals = required_decimals.max(min_decimals);
        if decimals > MAX_DECIMAL_PLACES.into() {
            return Err(AmountError::TooManyDecimalPlaces(Excerpt::new(text)));
        }
        digits()
            .try_fold(0u64, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))
            .and_then(|units| {
                units.checked_mul(10u64.checked_pow((decimals - required_decimals) as u32)?)
            })
            .map(|units| Amount { units, decimal_places: decimals as u32 })
            .ok_or_else(|| AmountError::TooLarge(Excerpt::new(text)))
    }
}

impl fmt::Display for Amount {
    /// Writes an integer amount without a decimal point, and any other with all its decimal places.
    /// Both forms are JSON numbers.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = 10u64.pow(self.decimal_places);
        let width = self.decimal_places as usize;
        match (self.units / scale, self.units % scale) {
            (whole, 0) => whole.fmt(f),
            (whole, fraction) => f.pad(&format!("{whole}.{fraction:0width$}")),
        }
    }
}

/// The value of one chip in a hand: 1, 0.01, or less if an amount has more decimal places.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChipUnit {
    decimal_places: u32,
}

impl ChipUnit {
    pub(crate) const CENT: ChipUnit = ChipUnit { decimal_places: 2 };

    /// Reduces the unit until `amount` is a whole number of chips.
    pub(crate) fn extend_precision(&mut self, amount: Amount) {
        if amount.decimal_places > 0 {
            self.decimal_places =
                self.decimal_places.max(amount.decimal_places).max(ChipUnit::CENT.decimal_places);
        }
    }

    /// Converts an `amount` that was passed to `extend_precision`. An overflow saturates, so that
    /// the rules reject the amount as too large.
    pub(crate) fn to_chips(self, amount: Amount) -> Chips {
        amount
            .units
            .saturating_mul(10u64.pow(self.decimal_places.saturating_sub(amount.decimal_places)))
    }

    pub(crate) fn to_amount(self, chips: Chips) -> Amount {
        Amount { units: chips, decimal_places: self.decimal_places }
    }

    /// Returns a suffix for a message that counts in chips. It is empty if one chip is worth 1.
    pub(crate) fn format_unit_suffix(self) -> String {
        if self.decimal_places == 0 {
            String::new()
        } else {
            format!(" (counting in units of {})", self.to_amount(1))
        }
    }
}
