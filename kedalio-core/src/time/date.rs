//! Parsing of dates and times of day, as people type them.

use std::fmt;
use std::str::FromStr;

use chrono::{
    FixedOffset, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeZone, Timelike,
};

use super::LOCAL_TIME_FORMAT;
use super::words::{self, Sentence, WordsError};
use crate::limits::SCHEDULE_BYTES_MAX;
use crate::refusal::ensure;
use crate::validate::quoted;
use crate::{DurationSpec, InvalidInput, Refusal, Result, Timestamp, messages, text_form};

const DATE_SEPARATORS: [char; 3] = ['-', '/', '.'];
const AFTER_DATE: [char; 5] = ['t', ',', ' ', '\t', '\u{a0}'];
const TIME_FORMATS: [&str; 4] = ["%H:%M", "%H.%M", "%H:%M:%S%.f", "%I:%M %p"];

messages! {
    /// What is wrong with a date that a person typed.
    pub enum DateError {
        DateMalformed => "is not understood; write it like 2026-11-03T09:00, 09:00 or +2h";
        DateLacksTime { date: NaiveDate } => "has no time of day; write it like {date}T09:00";
        DateBadTime { date: NaiveDate }
            => "has no time from 00:00 to 23:59; write it like {date}T09:00";
        DateBadOffset => "has an offset that is not understood; write Z or one like +01:00";
        DateNotInCalendar => "is not in the calendar; write year-month-day, like 2026-11-03";
        DateYearLast { date: NaiveDate }
            => "has its year last; write the year first, as {date}T09:00";
        DateOrderUnknown => "is ambiguous; write year-month-day, like 2026-11-03T09:00";
        DateDayOrMonth { one: NaiveDate, other: NaiveDate } => "is ambiguous: it could be {} or \
            {}; write the year first, as {one}T09:00 or {other}T09:00",
            one.format("%-d %B"), other.format("%B %-d");
        DatePast { now: String } => "is in the past: it is now {now}; name a later one";
        DateRepeated { first: String, second: String } => "is ambiguous: the clocks go back, so \
            that time comes twice; write {first} for the first or {second} for the second";
        DateSkipped { time: String } => "does not exist: the clocks go forward and skip {time}; \
            name an earlier or later time";
        DateUnknownWord { word: String } => "has the unknown word {word}; write it like tomorrow \
            at 9, 2026-11-03T09:00, 09:00 or +2h";
        DateUnclear { error: WordsError } => "is not understood: {error}";
        DateOtherWeekday { date: NaiveDate }
            => "names a day of the week that {date} is not; leave that out, or correct the date";
    }
}

/// An hour and a minute on the owner's clock, such as `07:00`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeOfDay(NaiveTime);

text_form!(TimeOfDay, "a time of day, such as \"07:00\"", { "examples": ["07:00"] });

impl TimeOfDay {
    /// The time, if there is one such.
    pub fn new(hour: u32, minute: u32) -> Option<Self> {
        NaiveTime::from_hms_opt(hour, minute, 0).map(Self)
    }

    /// From 0 to 23.
    pub fn hour(self) -> u32 {
        self.0.hour()
    }

    /// From 0 to 59.
    pub fn minute(self) -> u32 {
        self.0.minute()
    }
}

/// Also takes a bare hour.
impl FromStr for TimeOfDay {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        let bare_hour = || Self::new(text.trim().parse().ok()?, 0);
        let time = time_of(text).and_then(|time| Self::new(time.hour(), time.minute()));
        time.or_else(bare_hour)
            .ok_or_else(|| InvalidInput::BadTimeOfDay { text: quoted(text) }.into())
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format("%H:%M").fmt(formatter)
    }
}

/// Reads a date that lies after `now`: `2026-11-03T09:00`, `09:00` for the next one, `+1h30m`, or
/// words such as `tomorrow at 9` and `lun 4 gen, 08:00`.
///
/// A space can stand for the `T`, and an offset such as `Z` or `+01:00` overrides `zone`. Whatever
/// could mean two instants, or none, is refused.
pub fn parse_date(typed: &str, now: Timestamp, zone: &impl TimeZone) -> Result<Timestamp> {
    let bad = |error| Refusal::from(InvalidInput::BadDate { text: quoted(typed), error });
    let text = typed.trim().to_lowercase();
    ensure!(text.len() <= SCHEDULE_BYTES_MAX, bad(DateError::DateMalformed));
    let delay = text.strip_prefix('+').map(str::to_owned);
    if let Some(delay) = delay.or_else(|| words::read_delay(&Sentence::new(&text))) {
        return Ok(now + delay.parse::<DurationSpec>()?);
    }
    let instant = match split(&text) {
        Ok((date, time, Some(offset))) => resolve(date, time, now, &offset),
        Ok((date, time, None)) => resolve(date, time, now, zone),
        Err(in_digits) => {
            let in_words = match split_offset(&text) {
                (text, Some(offset)) => resolve_words(text, now, &offset),
                (text, None) => resolve_words(text, now, zone),
            };
            in_words.map_err(|error| match (&in_digits, &error) {
                (DateError::DateMalformed, _) => error,
                (_, DateError::DatePast { .. })
                | (_, DateError::DateRepeated { .. } | DateError::DateSkipped { .. }) => error,
                _ => in_digits,
            })
        }
    };
    instant.map_err(bad)
}

/// Whether `typed` is meant as a date, and not as a schedule. A day of the week with no date, as in
/// `Monday at 9`, counts as a schedule.
pub fn looks_like_date(typed: &str) -> bool {
    let text = typed.trim().to_lowercase();
    if text.len() > SCHEDULE_BYTES_MAX || text.contains(['*', '@']) {
        return false;
    }
    text.starts_with('+')
        || words::is_date(&Sentence::new(split_offset(&text).0)).unwrap_or_else(|| {
            let has_date = text.split(AFTER_DATE).next().and_then(date_parts).is_some();
            let has_signs = text.contains(':') || time_of(&text).is_some();
            // A field such as 10-20/5 looks like a date too, but no date in digits has five words.
            (has_date || has_signs) && text.split_whitespace().count() < 5
        })
}

/// Takes off a last word that is an offset.
fn split_offset(text: &str) -> (&str, Option<FixedOffset>) {
    let split = text.rsplit_once(' ').and_then(|(rest, last)| Some((rest, offset_of(last).ok()?)));
    split.map_or((text, None), |(rest, offset)| (rest, Some(offset)))
}

fn resolve_words(text: &str, now: Timestamp, zone: &impl TimeZone) -> Result<Timestamp, DateError> {
    let shown = now.with_timezone(zone).naive_local();
    let (date, time) = words::read_date(&Sentence::new(text), shown)?;
    resolve(date, time, now, zone)
}

fn split(text: &str) -> Result<(Option<NaiveDate>, NaiveTime, Option<FixedOffset>), DateError> {
    let (head, tail) = text.split_once(AFTER_DATE).unwrap_or((text, ""));
    let (date, rest) = match date_parts(head) {
        Some(parts) => (Some(date_of(parts)?), tail.trim()),
        None => (None, text),
    };
    if let (Some(date), "") = (date, rest) {
        return Err(DateError::DateLacksTime { date });
    }
    let (time, offset) = rest.split_at(rest.find(['+', '-', 'z', 'u']).unwrap_or(rest.len()));
    let malformed = date.map_or(DateError::DateMalformed, |date| DateError::DateBadTime { date });
    let time = time_of(time).ok_or(malformed)?;
    Ok((date, time, (!offset.is_empty()).then(|| offset_of(offset)).transpose()?))
}

fn date_parts(word: &str) -> Option<[&str; 3]> {
    let parts: [&str; 3] = word.split(DATE_SEPARATORS).collect::<Vec<_>>().try_into().ok()?;
    let is_number =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    parts.iter().all(is_number).then_some(parts)
}

fn date_of([first, second, third]: [&str; 3]) -> Result<NaiveDate, DateError> {
    let date = |year: &str, month: &str, day: &str| {
        let year = Some(year).filter(|digits| digits.len() == 4)?;
        NaiveDate::from_ymd_opt(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
    };
    if first.len() == 4 {
        return date(first, second, third).ok_or(DateError::DateNotInCalendar);
    }
    Err(match (date(third, second, first), date(third, first, second)) {
        (Some(one), Some(other)) if one != other => DateError::DateDayOrMonth { one, other },
        (Some(date), _) | (_, Some(date)) => DateError::DateYearLast { date },
        (None, None) => DateError::DateOrderUnknown,
    })
}

fn time_of(text: &str) -> Option<NaiveTime> {
    let text = text.trim();
    // chrono wants the minutes of "9 pm" too.
    let text =
        match text.find(|letter: char| !letter.is_ascii_digit()).map(|end| text.split_at(end)) {
            Some((hour, half)) if !half.starts_with([':', '.']) => format!("{hour}:00{half}"),
            _ => text.to_owned(),
        };
    TIME_FORMATS.iter().find_map(|format| NaiveTime::parse_from_str(&text, format).ok())
}

fn offset_of(text: &str) -> Result<FixedOffset, DateError> {
    let offset = match text.strip_prefix("utc").unwrap_or(text) {
        "" | "z" => "+00:00".to_owned(),
        hours if hours.len() == "+01".len() => format!("{hours}:00"),
        offset => offset.to_owned(),
    };
    // chrono would pass over whatever follows an offset.
    let parsed = offset.parse().ok().filter(|parsed: &FixedOffset| {
        parsed.to_string().replace(':', "") == offset.replace(':', "").replace("-0000", "+0000")
    });
    parsed.ok_or(DateError::DateBadOffset)
}

fn resolve(
    date: Option<NaiveDate>,
    time: NaiveTime,
    now: Timestamp,
    zone: &impl TimeZone,
) -> Result<Timestamp, DateError> {
    let shown = now.with_timezone(zone).naive_local();
    let is_past = |wall: &NaiveDateTime| match zone.from_local_datetime(wall).latest() {
        Some(instant) => instant <= now,
        None => *wall <= shown,
    };
    let wall = match date {
        Some(date) => Some(date.and_time(time)).filter(|wall| !is_past(wall)),
        None => shown.date().iter_days().map(|day| day.and_time(time)).find(|wall| !is_past(wall)),
    };
    let wall = wall
        .ok_or_else(|| DateError::DatePast { now: shown.format(LOCAL_TIME_FORMAT).to_string() })?;
    let written = wall.format("%Y-%m-%dT%H:%M");
    match zone.from_local_datetime(&wall) {
        MappedLocalTime::Single(instant) => Ok(instant.to_utc()),
        MappedLocalTime::Ambiguous(first, second) => {
            let [first, second] =
                [first, second].map(|at| format!("{written}{}", at.offset().fix()));
            Err(DateError::DateRepeated { first, second })
        }
        MappedLocalTime::None => Err(DateError::DateSkipped { time: written.to_string() }),
    }
}
