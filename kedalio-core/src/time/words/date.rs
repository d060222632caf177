//! The grammar of one date, such as "tomorrow at 9" or "lun 4 gen, 08:00".

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::WordsError;
use super::phrases::{Time, skip, taken, time};
use super::vocabulary::Word::*;
use super::vocabulary::{Part, Sentence};
use crate::refusal::ensure;
use crate::time::DateError::{self, *};

/// From one 29 February to the next can be this many years.
const LEAP_YEARS_APART_MAX: i32 = 8;

#[derive(Clone, Copy)]
enum Day {
    Exact(NaiveDate),
    FromToday(i64),
    OfMonth { month: u32, day: u32 },
}

/// What the words say, each at most once.
#[derive(Default)]
struct Said {
    day: Option<Day>,
    year: Option<u32>,
    weekday: Option<u32>,
    time: Option<Time>,
    part: Option<Part>,
}

/// "In 2 hours" as the duration `2h`.
pub(in crate::time) fn read_delay(sentence: &Sentence) -> Option<String> {
    let [In | Between, Number(count), unit] = sentence.words[..] else { return None };
    let units = [(Seconds, 's'), (Minutes, 'm'), (Hours, 'h'), (Days, 'd')];
    units.iter().find(|(word, _)| *word == unit).map(|(_, letter)| format!("{count}{letter}"))
}

/// Whether it is meant as one date or as a schedule, if its words tell.
pub(in crate::time) fn is_date(sentence: &Sentence) -> Option<bool> {
    let words = &sentence.words;
    let is_once = words.iter().any(|word| matches!(word, Once | Next | InDays(_) | Date(_)));
    if words.contains(&Every) {
        Some(false)
    } else if is_once || read_delay(sentence).is_some() {
        Some(true)
    } else if let Some(said) = read(sentence) {
        Some(said.day.is_some() || said.weekday.is_none())
    } else {
        let recurs = |word: &_| matches!(word, Weekday(_) | Ordinal(_) | Days | Months | And | E);
        words.iter().any(recurs).then_some(false)
    }
}

/// Its date and time, when the clock has `shown`. With no date, it is the next such time.
pub(in crate::time) fn read_date(
    sentence: &Sentence,
    shown: NaiveDateTime,
) -> Result<(Option<NaiveDate>, NaiveTime), DateError> {
    if let Some(word) = sentence.unknown() {
        return Err(DateUnknownWord { word });
    }
    let said = read(sentence).ok_or(DateMalformed)?;
    let date = said.day.map(|day| date_of(day, said.year, shown.date())).transpose()?;
    let time = said.time.map(|time| time.within(said.part));
    let clock = time.map(Time::minutes).transpose().map_err(|error| DateUnclear { error })?;
    let clock = clock.map(|minutes| NaiveTime::MIN + TimeDelta::minutes(minutes.into()));
    let is_weekday = |date: &NaiveDate| {
        said.weekday.is_none_or(|weekday| weekday == date.weekday().num_days_from_sunday())
    };
    let date = match (date, said.weekday) {
        (Some(date), _) if !is_weekday(&date) => return Err(DateOtherWeekday { date }),
        (None, Some(_)) => {
            let is_later = clock > Some(shown.time()) && !sentence.words.contains(&Next);
            shown.date().iter_days().skip(usize::from(!is_later)).find(is_weekday)
        }
        _ => date,
    };
    let clock = clock.ok_or(date.map_or(DateMalformed, |date| DateLacksTime { date }))?;
    if date.is_some() && time.is_some_and(Time::is_after_midnight) {
        // Only "tonight at 2" is clear: it is the next 02:00.
        let error = WordsError::WordsWhichDayOfNight;
        ensure!(matches!(said.day, Some(Day::FromToday(0))), DateUnclear { error });
        return Ok((None, clock));
    }
    Ok((date, clock))
}

fn read(sentence: &Sentence) -> Option<Said> {
    fn set<T>(slot: &mut Option<T>, value: T) -> Option<()> {
        slot.replace(value).is_none().then_some(())
    }
    let mut said = Said::default();
    let mut words = &sentence.words[..];
    loop {
        let next = skip(words, &[Once, Next, The, Of, A, Comma, Dash]);
        let has_article = taken(words, next).ends_with(&[The]);
        words = match *next {
            [] => break,
            [Date(date), ref rest @ ..] => set(&mut said.day, Day::Exact(date)).map(|()| rest),
            [InDays(days), ref rest @ ..] => {
                set(&mut said.day, Day::FromToday(days)).map(|()| rest)
            }
            [In | Between, Number(days), Days, ref rest @ ..] => {
                set(&mut said.day, Day::FromToday(days.into())).map(|()| rest)
            }
            [Number(day) | Ordinal(day), Month(month), ref rest @ ..]
            | [Number(day) | Ordinal(day), Of, Month(month), ref rest @ ..]
            | [Month(month), Number(day) | Ordinal(day), ref rest @ ..] => {
                set(&mut said.day, Day::OfMonth { month, day }).map(|()| rest)
            }
            [Number(year @ 1000..=9999), ref rest @ ..] => set(&mut said.year, year).map(|()| rest),
            [Weekday(day), ref rest @ ..] => set(&mut said.weekday, day).map(|()| rest),
            [PartOfDay(part), ref rest @ ..] => set(&mut said.part, part).map(|()| rest),
            // With one time only, "alle 8 e 20" is 08:20.
            [At, Number(hour), E, Number(minute), ref rest @ ..] => {
                set(&mut said.time, Time { hour, minute, part: None }).map(|()| rest)
            }
            _ => {
                let (time, rest) = time(next)?;
                // "Lunedì 11" and "il 15.08" are more likely days than times.
                let is_bare = matches!(taken(next, rest), [Number(_)]) && said.day.is_none();
                set(&mut said.time, time).filter(|()| !is_bare && !has_article).map(|()| rest)
            }
        }?;
    }
    let is_named = said.day.is_some() || said.weekday.is_some();
    let has_stray_year = said.year.is_some() && !matches!(said.day, Some(Day::OfMonth { .. }));
    ((is_named || said.time.is_some()) && !has_stray_year).then_some(said)
}

/// With no year, a day of a month is the next one from `today` on.
fn date_of(day: Day, year: Option<u32>, today: NaiveDate) -> Result<NaiveDate, DateError> {
    let date = match (day, year) {
        (Day::Exact(date), _) => Some(date),
        (Day::FromToday(days), _) => today.checked_add_signed(TimeDelta::days(days)),
        (Day::OfMonth { month, day }, Some(year)) => {
            NaiveDate::from_ymd_opt(year as i32, month, day)
        }
        (Day::OfMonth { month, day }, None) => (today.year()..=today.year() + LEAP_YEARS_APART_MAX)
            .filter_map(|year| NaiveDate::from_ymd_opt(year, month, day))
            .find(|date| *date >= today),
    };
    date.filter(|date| date.year() <= crate::time::YEAR_MAX).ok_or(DateNotInCalendar)
}
