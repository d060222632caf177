//! The `Usd` type: exact amounts of money, with their parsing and printing.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div};
use std::str::FromStr;

use crate::refusal::ensure;
use crate::validate::quoted;
use crate::{AmountKind, InvalidInput, Refusal, Result, text_form};

const DECIMALS: usize = 9;
const NANOS_PER_DOLLAR: u128 = 1_000_000_000;

/// A non-negative amount in whole nanodollars. Its text and JSON form is a decimal string of
/// dollars, such as `"10.50"`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Usd(u128);

text_form!(Usd, "an amount of dollars as a decimal string, such as \"10.50\"", {
    "pattern": format!("^[0-9]+{}$", crate::schema::DECIMALS)
});

impl Usd {
    /// No money.
    pub const ZERO: Self = Self(0);
    /// The most that one budget or ledger entry can be. Sums may pass it, and cannot overflow.
    pub const MAX: Self = Self::dollars(1_000_000_000);

    /// Whole dollars.
    pub const fn dollars(dollars: u64) -> Self {
        Self(dollars as u128 * NANOS_PER_DOLLAR)
    }

    /// Billionths of a dollar.
    pub const fn nanos(nanos: u64) -> Self {
        Self(nanos as u128)
    }

    /// The amount in billionths of a dollar.
    pub const fn as_nanos(self) -> u128 {
        self.0
    }

    /// What is left after taking `other` away, or nothing.
    pub const fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// Reads an amount as a person types it: `10`, `10.50`, `$10`, `10 $` or `10,50`.
    pub fn from_typed(typed: &str) -> Result<Self> {
        let bare = typed.trim();
        let bare = bare.strip_prefix('$').or(bare.strip_suffix('$')).unwrap_or(bare).trim();
        if let Some((whole, fraction)) = bare.split_once(',')
            && fraction.len() == 3
            && !whole.trim_start_matches('0').is_empty()
            && bare.bytes().all(|byte| byte == b',' || byte.is_ascii_digit())
        {
            let (text, whole, fraction) = (quoted(typed), whole.into(), fraction.into());
            return Err(InvalidInput::AmountAmbiguous { text, whole, fraction }.into());
        }
        let zero = if bare.starts_with(['.', ',']) { "0" } else { "" };
        parse(&format!("{zero}{}", bare.replacen(',', ".", 1)), typed)
    }

    pub(crate) fn within_max(self, what: AmountKind) -> Result<Self> {
        ensure!(self <= Self::MAX, InvalidInput::AmountTooLarge { what, max: Self::MAX });
        Ok(self)
    }
}

fn parse(text: &str, shown: &str) -> Result<Usd> {
    ensure!(!text.starts_with('-'), InvalidInput::AmountNegative { text: quoted(shown) });
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain = is_digits(whole) && is_digits(fraction);
    ensure!(is_plain, InvalidInput::AmountNotDigits { text: quoted(shown) });
    let fraction = fraction.trim_end_matches('0');
    ensure!(fraction.len() <= DECIMALS, InvalidInput::AmountTooPrecise { text: quoted(shown) });
    let whole = whole.parse().map_err(|_| InvalidInput::AmountOverflows { text: quoted(shown) })?;
    let nanos: u64 = format!("{fraction:0<DECIMALS$}").parse().expect("nine digits fit");
    Ok(Usd::dollars(whole) + Usd::nanos(nanos))
}

impl FromStr for Usd {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        parse(text, text)
    }
}

impl fmt::Display for Usd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = format!("{:0DECIMALS$}", self.0 % NANOS_PER_DOLLAR);
        write!(formatter, "{}.{:0<2}", self.0 / NANOS_PER_DOLLAR, fraction.trim_end_matches('0'))
    }
}

impl Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Usd {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Rounds down, so that equal shares never add up to more than the whole.
impl Div<u32> for Usd {
    type Output = Self;

    fn div(self, parts: u32) -> Self {
        Self(self.0 / u128::from(parts))
    }
}

impl Sum for Usd {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_print_exactly_with_at_least_cents() {
        for text in ["0.00", "10.00", "10.50", "0.0025", "0.000000001", "123456789.123456789"] {
            assert_eq!(text.parse::<Usd>().unwrap().to_string(), text);
        }
        assert_eq!("007.1000000000000".parse::<Usd>().unwrap().to_string(), "7.10");
    }

    #[test]
    fn amounts_are_understood_as_people_type_them() {
        let cases = [
            ("10", "10.00"),
            ("10.50", "10.50"),
            ("$10", "10.00"),
            ("10,50", "10.50"),
            (" 10,5 $", "10.50"),
            ("0,125", "0.125"),
            ("$.50", "0.50"),
        ];
        for (typed, amount) in cases {
            assert_eq!(Usd::from_typed(typed).unwrap().to_string(), amount);
        }
    }

    #[test]
    fn a_bad_amount_says_what_is_wrong() {
        let cases = [
            ("-1", "cannot be negative"),
            ("1e400", "plain digits"),
            ("NaN", "plain digits"),
            ("", "plain digits"),
            ("+1", "plain digits"),
            ("1,000.50", "plain digits"),
            ("1,000", "write 1000 or 1.000"),
            ("0.0000000001", "nine decimals"),
            ("99999999999999999999999", "too large"),
        ];
        for (typed, why) in cases {
            let error = Usd::from_typed(typed).unwrap_err().to_string();
            assert!(error.contains(why), "{typed}: {error}");
        }
    }

    #[test]
    fn one_amount_can_reach_the_maximum_and_only_a_sum_can_pass_it() {
        let mut sum = Usd::MAX.within_max(AmountKind::SpentCost).unwrap();
        sum += Usd::nanos(1);
        assert_eq!(sum.to_string(), "1000000000.000000001");
        assert!(sum.within_max(AmountKind::SpentCost).is_err());
    }

    #[test]
    fn a_json_number_is_no_amount() {
        let error = serde_json::from_str::<Usd>("10.5").unwrap_err().to_string();
        assert!(error.contains("decimal string"), "{error}");
    }
}
