//! The five fields of a cron expression, each read into the set of its values.

use std::collections::BTreeSet;

use cron_parser::{ParseError, ParseErrorKind, parse_field};

use crate::text_form::quoted;

pub(super) type Values = BTreeSet<u32>;

pub(super) struct Field {
    name: &'static str,
    min: u32,
    max: u32,
    /// The names of its values, from `min` on.
    names: &'static [&'static str],
}

pub(super) const MINUTE: Field = Field { name: "minute", min: 0, max: 59, names: &[] };
pub(super) const HOUR: Field = Field { name: "hour", min: 0, max: 23, names: &[] };
pub(super) const DAY: Field = Field { name: "day of the month", min: 1, max: 31, names: &[] };
pub(super) const MONTH: Field = Field {
    name: "month",
    min: 1,
    max: 12,
    names: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
/// Sunday is both 0 and 7.
pub(super) const WEEKDAY: Field = Field {
    name: "day of the week",
    min: 0,
    max: 7,
    names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
};

impl Field {
    /// The values that `text` names, or what is wrong with it.
    pub(super) fn parse(&self, text: &str) -> Result<Values, String> {
        let mut values = Values::new();
        for item in text.split(',') {
            values.extend(self.parse_item(item).map_err(|error| {
                format!("its {} {} {}", self.name, quoted(text), self.explain(&error))
            })?);
        }
        Ok(values)
    }

    fn parse_item(&self, item: &str) -> Result<Values, ParseError> {
        let (range, step) = item.split_at(item.find('/').unwrap_or(item.len()));
        let range = range.split('-').map(|it| self.numbered(it)).collect::<Vec<_>>().join("-");
        match parse_field(&format!("{range}{step}"), self.min, self.max) {
            // To crontab, a step wider than the field leaves the range's first value.
            Err(error) if matches!(error.kind(), ParseErrorKind::StepOutOfRange { .. }) => {
                Ok(parse_field(&range, self.min, self.max)?.into_iter().take(1).collect())
            }
            parsed => parsed,
        }
    }

    fn numbered(&self, word: &str) -> String {
        let named = self.names.iter().zip(self.min..).find(|it| it.0.eq_ignore_ascii_case(word));
        named.map_or_else(|| word.to_owned(), |(_, number)| number.to_string())
    }

    fn explain(&self, error: &ParseError) -> String {
        let Self { min, max, names, .. } = self;
        let values = match names {
            [first, .., last] => format!("{min} to {max} or {first} to {last}"),
            _ => format!("{min} to {max}"),
        };
        match error.kind() {
            ParseErrorKind::OutOfRange { .. } => format!("is out of range; write {values}"),
            ParseErrorKind::ZeroStep => "has a step of 0; write 1 or more".to_owned(),
            ParseErrorKind::EmptyListElement => "has a comma too many; remove it".to_owned(),
            ParseErrorKind::ReversedRange => {
                let (from, to) = error.token().split_once('-').unwrap_or_default();
                let to = to.split('/').next().unwrap_or(to);
                format!("runs backwards; write it as two ranges, such as {from}-{max},{min}-{to}")
            }
            _ => format!(
                "is not understood; write *, a value from {values}, a range (1-5), a list (1,3) \
                 or a step (*/2)"
            ),
        }
    }
}
