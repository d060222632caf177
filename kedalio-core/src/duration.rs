//! Durations as people write them, such as `5m` or `1h30m`.

use std::fmt;
use std::ops::Add;
use std::str::FromStr;
use std::time::Duration;

use chrono::TimeDelta;

use crate::limits::DURATION_MAX;
use crate::validate::quoted;
use crate::{InvalidInput, Refusal, Result, Timestamp, text_form};

const UNITS: [(char, u32); 4] = [('d', 86_400), ('h', 3_600), ('m', 60), ('s', 1)];

/// A length of time from one second to 30 days, written like `90s`, `5m`, `1h30m` or `7d`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DurationSpec {
    seconds: u32,
}

text_form!(DurationSpec as Span, "a duration from \"1s\" to \"30d\", in s, m, h or d", {
    "pattern": r"^\s*([0-9]+\s*[smhd]\s*)+$", "examples": ["1h30m"]
});

impl DurationSpec {
    /// That many minutes.
    pub const fn minutes(minutes: u32) -> Self {
        Self { seconds: minutes * 60 }
    }

    /// That many days.
    pub const fn days(days: u32) -> Self {
        Self::minutes(days * 24 * 60)
    }
}

impl FromStr for DurationSpec {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || InvalidInput::BadDuration { text: quoted(text) };
        let mut seconds = 0_u64;
        for part in text.trim().split_inclusive(char::is_alphabetic) {
            let (digits, unit) = UNITS
                .iter()
                .find_map(|&(suffix, unit)| Some((part.strip_suffix(suffix)?.trim(), unit)))
                .filter(|(digits, _)| digits.starts_with(|first: char| first.is_ascii_digit()))
                .ok_or_else(malformed)?;
            let count: u64 = digits.parse().map_err(|_| malformed())?;
            seconds = seconds.saturating_add(count.saturating_mul(unit.into()));
        }
        match u32::try_from(seconds) {
            Ok(0) => Err(InvalidInput::DurationTooShort { text: quoted(text) }.into()),
            Ok(seconds) if seconds <= DURATION_MAX.seconds => Ok(Self { seconds }),
            _ => Err(InvalidInput::DurationTooLong { text: quoted(text) }.into()),
        }
    }
}

/// Rounds down to the second.
impl TryFrom<Duration> for DurationSpec {
    type Error = Refusal;

    fn try_from(duration: Duration) -> Result<Self> {
        format!("{}s", duration.as_secs()).parse()
    }
}

impl From<DurationSpec> for Duration {
    fn from(spec: DurationSpec) -> Self {
        Self::from_secs(spec.seconds.into())
    }
}

impl fmt::Display for DurationSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut left = self.seconds;
        for (suffix, unit) in UNITS {
            if left >= unit {
                write!(formatter, "{}{suffix}", left / unit)?;
                left %= unit;
            }
        }
        Ok(())
    }
}

impl Add<DurationSpec> for Timestamp {
    type Output = Self;

    fn add(self, spec: DurationSpec) -> Self {
        self.checked_add_signed(TimeDelta::seconds(spec.seconds.into())).unwrap_or(Self::MAX_UTC)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_parse_and_print() {
        for (text, printed) in
            [("1s", "1s"), ("90m", "1h30m"), ("1h 30m", "1h30m"), ("720h", "30d")]
        {
            assert_eq!(text.parse::<DurationSpec>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn a_standard_duration_converts_within_the_same_limits() {
        let spec = DurationSpec::try_from(Duration::from_millis(90_500)).unwrap();
        assert_eq!(Duration::from(spec), Duration::from_secs(90));
        assert!(
            DurationSpec::try_from(Duration::ZERO).is_err()
                && DurationSpec::try_from(Duration::MAX).is_err()
        );
    }

    #[test]
    fn a_bad_duration_says_what_is_wrong() {
        let cases = [
            ("0s", "1s or more"),
            ("", "1s or more"),
            ("31d", "30 days"),
            ("30d1s", "30 days"),
            ("9999999999999999999d", "30 days"),
            ("5", "like 90s"),
            ("-1h", "like 90s"),
            ("1.5h", "like 90s"),
            ("500ms", "like 90s"),
        ];
        for (text, why) in cases {
            let error = text.parse::<DurationSpec>().unwrap_err().to_string();
            assert!(error.contains(why), "{text}: {error}");
        }
    }
}
