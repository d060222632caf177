//! Parsing of each of the five fields of a cron expression into the set of its values.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use cron_parser::{ParseError, ParseErrorKind, parse_field};

use super::ScheduleError;
use crate::messages;
use crate::validate::quoted;

pub(super) type Values = BTreeSet<u32>;

messages! {
    /// One of the five fields of a cron expression.
    #[derive(Copy)]
    pub enum CronField {
        Minute => "minute";
        Hour => "hour";
        DayOfMonth => "day of the month";
        Month => "month";
        DayOfWeek => "day of the week";
    }

    /// What is wrong with a field whose values go from `min` to `max`.
    pub enum CronFieldError {
        CronOutOfRange { field: CronField, min: u32, max: u32 }
            => "is out of range; write {min} to {max}{}", field.name_range();
        CronZeroStep => "has a step of 0; write 1 or more";
        CronExtraComma => "has a comma too many; remove it";
        CronReversed { ranges: String }
            => "runs backwards; write it as two ranges, such as {ranges}";
        CronMalformed { field: CronField, min: u32, max: u32 } => "is not understood; write *, a \
            value from {min} to {max}{}, a range (1-5), a list (1,3) or a step (*/2)",
            field.name_range();
    }
}

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

impl CronField {
    /// The values that `text` names.
    pub(super) fn parse(self, text: &str) -> Result<Values, ScheduleError> {
        let mut values = Values::new();
        for item in text.split(',') {
            values.extend(self.parse_item(item).map_err(|error| {
                ScheduleError::ScheduleBadField {
                    field: self,
                    text: quoted(text),
                    error: self.explain(&error),
                }
            })?);
        }
        Ok(values)
    }

    /// Its values, with Sunday only as 0.
    pub(super) fn all(self) -> RangeInclusive<u32> {
        let (min, max, _) = self.domain();
        min..=max - u32::from(self == Self::DayOfWeek)
    }

    /// Its lowest and highest values, and their names from the lowest on.
    fn domain(self) -> (u32, u32, &'static [&'static str]) {
        match self {
            Self::Minute => (0, 59, &[]),
            Self::Hour => (0, 23, &[]),
            Self::DayOfMonth => (1, 31, &[]),
            Self::Month => (1, 12, &MONTHS),
            // Sunday is both 0 and 7.
            Self::DayOfWeek => (0, 7, &WEEKDAYS),
        }
    }

    fn name_range(self) -> String {
        let [first, .., last] = self.domain().2 else { return String::new() };
        format!(" or {first} to {last}")
    }

    fn parse_item(self, item: &str) -> Result<Values, ParseError> {
        let (min, max, names) = self.domain();
        let to_number = |word: &str| {
            let named = names.iter().zip(min..).find(|(name, _)| name.eq_ignore_ascii_case(word));
            named.map_or_else(|| word.to_owned(), |(_, number)| number.to_string())
        };
        let (range, step) = item.split_at(item.find('/').unwrap_or(item.len()));
        let range = range.split('-').map(to_number).collect::<Vec<_>>().join("-");
        match parse_field(&format!("{range}{step}"), min, max) {
            // To crontab, a step wider than the field leaves the range's first value.
            Err(error) if matches!(error.kind(), ParseErrorKind::StepOutOfRange { .. }) => {
                Ok(parse_field(&range, min, max)?.into_iter().take(1).collect())
            }
            parsed => parsed,
        }
    }

    fn explain(self, error: &ParseError) -> CronFieldError {
        let (field, (min, max, _)) = (self, self.domain());
        match error.kind() {
            ParseErrorKind::OutOfRange { .. } => CronFieldError::CronOutOfRange { field, min, max },
            ParseErrorKind::ZeroStep => CronFieldError::CronZeroStep,
            ParseErrorKind::EmptyListElement => CronFieldError::CronExtraComma,
            ParseErrorKind::ReversedRange => {
                let (from, to) = error.token().split_once('-').unwrap_or_default();
                let to = to.split('/').next().unwrap_or(to);
                CronFieldError::CronReversed { ranges: format!("{from}-{max},{min}-{to}") }
            }
            _ => CronFieldError::CronMalformed { field, min, max },
        }
    }
}

/// The stretches of consecutive values.
pub(super) fn ranges(values: &Values) -> Vec<RangeInclusive<u32>> {
    let values: Vec<_> = values.iter().copied().collect();
    values
        .chunk_by(|left, right| left + 1 == *right)
        .map(|range| range[0]..=range[range.len() - 1])
        .collect()
}
