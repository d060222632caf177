//! The small parts of the grammar. Each reads the start of some words, and returns what is left.

use super::WordsError;
use super::vocabulary::Part;
use super::vocabulary::Word::{self, *};

pub(super) type Read<'a, T> = Option<(T, &'a [Word])>;

/// One value, or the two ends of a range.
pub(super) type Range<T> = (T, Option<T>);

/// Before this hour, a night belongs to two days.
const NIGHT_END: u32 = 6;

/// A time of day as it was said.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Time {
    pub(super) hour: u32,
    pub(super) minute: u32,
    pub(super) part: Option<Part>,
}

impl Time {
    /// The same, in `part` of the day unless it names its own.
    pub(super) fn within(self, part: Option<Part>) -> Self {
        Self { part: self.part.or(part), ..self }
    }

    /// The minutes since midnight.
    pub(super) fn minutes(self) -> Result<u32, WordsError> {
        use Part::{Afternoon, Am, Evening, Morning, Night, Pm};
        let hour = match (self.part, self.hour) {
            (Some(Am | Night), 12) => Some(0),
            (Some(Pm), 1..12) | (Some(Afternoon), 1..8) => Some(self.hour + 12),
            (Some(Evening), 4..12) | (Some(Night), NIGHT_END..12) => Some(self.hour + 12),
            (None, ..24) | (Some(Am | Morning), ..12) | (Some(Night), ..NIGHT_END) => {
                Some(self.hour)
            }
            (Some(Pm | Afternoon), 12..24) | (Some(Evening | Night), 16..24) => Some(self.hour),
            _ => None,
        };
        let minutes = hour.filter(|_| self.minute < 60).map(|hour| hour * 60 + self.minute);
        let time = || format!("{}:{:02}", self.hour, self.minute);
        minutes.ok_or_else(|| WordsError::WordsBadTime { time: time() })
    }

    /// Whether it is in the part of a night that is on the next day.
    pub(super) fn is_after_midnight(self) -> bool {
        self.part == Some(Part::Night) && self.minutes().is_ok_and(|time| time < NIGHT_END * 60)
    }
}

pub(super) fn skip<'a>(words: &'a [Word], skipped: &[Word]) -> &'a [Word] {
    &words[words.iter().take_while(|word| skipped.contains(word)).count()..]
}

/// Items with "and" or a comma between them. Names need nothing between them, but numbers do.
pub(super) fn list<'a, T>(
    words: &'a [Word],
    item: impl Fn(&'a [Word]) -> Read<'a, T>,
) -> Read<'a, Vec<T>> {
    let (first, mut rest) = item(words)?;
    let mut items = vec![first];
    loop {
        let next = skip(rest, &[And, E, Comma]);
        let Some((value, after)) =
            item(next).filter(|_| !matches!(rest, [Number(_) | Ordinal(_), ..]))
        else {
            return Some((items, rest));
        };
        items.push(value);
        rest = after;
    }
}

/// A value, or `1-5`, `from 1 to 5`, `between 1 and 5`.
pub(super) fn range<'a, T>(
    words: &'a [Word],
    value: impl Fn(&'a [Word]) -> Read<'a, T>,
) -> Read<'a, Range<T>> {
    let (is_opened, joiners, words): (_, &[_], _) = match words {
        [Between, rest @ ..] => (true, &[And, E, Dash], rest),
        [From, rest @ ..] => (true, &[To, A, Dash], rest),
        _ => (false, &[To, A, Dash], words),
    };
    let (first, rest) = value(words)?;
    let joined = rest.split_first().filter(|(joiner, _)| joiners.contains(joiner));
    match joined.and_then(|(_, rest)| value(rest)) {
        Some((last, rest)) => Some(((first, Some(last)), rest)),
        None => (!is_opened).then_some(((first, None), rest)),
    }
}

/// Weekdays or months, as in `Mon-Wed, Fri`.
pub(super) fn names(words: &[Word], pick: fn(Word) -> Option<u32>) -> Read<'_, Vec<Range<u32>>> {
    let name = |words| {
        let (word, rest) = skip(words, &[The]).split_first()?;
        Some((pick(*word)?, rest))
    };
    list(words, |words| range(skip(words, &[Or, Every, Of, In, A]), name))
}

pub(super) fn weekday(word: Word) -> Option<u32> {
    if let Weekday(number) = word { Some(number) } else { None }
}

pub(super) fn month(word: Word) -> Option<u32> {
    if let Month(number) = word { Some(number) } else { None }
}

/// A number that can be a day of the month.
pub(super) fn day(words: &[Word]) -> Read<'_, u32> {
    match skip(words, &[The]) {
        [Number(_), PartOfDay(_) | Plus(_) | Past | Minutes | Hours, ..] => None,
        [Number(day) | Ordinal(day), rest @ ..] => Some((*day, rest)),
        _ => None,
    }
}

/// Whether these words make a day of the number before them.
pub(super) fn starts_with_month(words: &[Word]) -> bool {
    matches!(skip(words, &[Of, Every, The]), [Month(_) | Months, ..])
}

/// Such as `at 9`, `9:30 pm`, `half past 9` or `9 e mezza di sera`.
pub(super) fn time(words: &[Word]) -> Read<'_, Time> {
    let (hour, minute, rest) = match skip(words, &[At, Hours]) {
        [Number(minute), Past, Number(hour), rest @ ..] => (hour, minute, rest),
        [Number(hour), E | Comma, Number(minute @ 24..), rest @ ..] if !starts_with_month(rest) => {
            (hour, minute, rest)
        }
        [Number(hour) | Clock(hour, 0), Plus(minute), rest @ ..] => (hour, minute, rest),
        [Clock(hour, minute), rest @ ..] => (hour, minute, rest),
        [Number(hour), rest @ ..] => (hour, &0, rest),
        _ => return None,
    };
    let (part, rest) = match skip(rest, &[Of, In, At, The]) {
        [PartOfDay(part), rest @ ..] => (Some(*part), rest),
        _ => (None, rest),
    };
    Some((Time { hour: *hour, minute: *minute, part }, rest))
}

/// The words that were read from `words` to leave `rest`.
pub(super) fn taken<'a>(words: &'a [Word], rest: &[Word]) -> &'a [Word] {
    &words[..words.len() - rest.len()]
}
