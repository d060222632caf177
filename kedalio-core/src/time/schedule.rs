//! Five-field cron schedules with the meaning of crontab, in any time zone.

use std::fmt;
use std::iter::successors;
use std::str::FromStr;

use chrono::{
    Datelike, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone,
};

use super::cron_field::{CronField, CronFieldError, Values};
use super::words::{self, WordsError};
use super::{TimeOfDay, YEAR_MAX};
use crate::limits::SCHEDULE_BYTES_MAX;
use crate::refusal::ensure;
use crate::validate::quoted;
use crate::{InvalidInput, Refusal, Result, Timestamp, messages, text_form};

const MACROS: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

/// The calendar repeats after 400 years, weekdays included, so a search can stop there.
const CALENDAR_CYCLE_DAYS: usize = 146_097;
const LEAP_YEAR: i32 = 2000;

/// The times at which something recurs: a cron expression such as `0 8 * * 1-5`, or `@daily`.
///
/// It is also parsed from English or Italian, such as `every weekday at 8`, and then displays as
/// the cron expression that says the same.
///
/// A schedule whose minute and hour are both fixed keeps each of its times exactly once: one that
/// a clock change skips comes at the end of the gap, and one that repeats comes the first time.
/// With a `*` leading either field, it follows the clock.
#[derive(Clone, PartialEq, Eq)]
pub struct Schedule {
    text: String,
    pub(super) minutes: Values,
    pub(super) hours: Values,
    pub(super) days: Values,
    pub(super) months: Values,
    /// Sunday is 0.
    pub(super) weekdays: Values,
    /// With both day fields set, either is enough. A leading `*` in one asks for both.
    pub(super) either_day: bool,
    pub(super) follows_clock: bool,
}

text_form!(Schedule, "a schedule, such as \"every weekday at 8\" or \"0 8 * * 1-5\"", {
    "pattern": format!("[^{}]", crate::schema::BLANK),
    "maxLength": SCHEDULE_BYTES_MAX, "examples": ["0 8 * * 1-5", "every weekday at 8"]
});

messages! {
    /// What is wrong with a schedule.
    pub enum ScheduleError {
        ScheduleTooLong { max: usize } => "it is past the limit of {max} bytes";
        ScheduleBadShorthand { names: String }
            => "there is no such shorthand; write one of {names}";
        ScheduleFieldCount { count: usize } => "{}; write five (minute, hour, day of the month, \
            month, day of the week), such as \"0 8 * * 1-5\"", field_count(*count);
        ScheduleBadField { field: CronField, text: String, error: CronFieldError }
            => "its {field} {text} {error}";
        ScheduleImpossibleDay { day: u32 } => "it never comes, since none of its months has a day \
            {day}; name an earlier day or another month";
        ..Words(WordsError);
    }
}

/// A clock change that meets one of a schedule's fixed times, given as a local time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockChange {
    /// The clocks go forward over it, so the schedule fires right after the change.
    Skips(NaiveDateTime),
    /// The clocks go back over it, and the schedule fires the first time only.
    Repeats(NaiveDateTime),
}

impl Schedule {
    /// Every day at `time`.
    pub fn daily(time: TimeOfDay) -> Self {
        let text = format!("{} {} * * *", time.minute(), time.hour());
        text.parse().expect("a time of day is in range")
    }

    /// Its first time later than `after`. There is none if clock changes skip them all.
    pub fn next_after(&self, zone: &impl TimeZone, after: Timestamp) -> Option<Timestamp> {
        let shown = wall_clock(zone, after)?;
        // If the clock is about to go back, times that it has shown are still to come.
        let setback = zone.from_local_datetime(&shown).latest()?.to_utc() - after;
        let mut next = None;
        for wall in self.wall_times_after(shown.checked_sub_signed(setback)?) {
            let coming = self.instants_of(zone, wall).into_iter().flatten().find(|at| *at > after);
            next = next.into_iter().chain(coming).min();
            if coming.is_some() && wall > shown {
                break;
            }
        }
        next
    }

    /// Its times later than `after`, in order.
    pub fn times_after(
        &self,
        zone: &impl TimeZone,
        after: Timestamp,
    ) -> impl Iterator<Item = Timestamp> {
        successors(Some(after), move |last| self.next_after(zone, *last)).skip(1)
    }

    /// Like [`Schedule::next_after`], given what the owner's clock showed when it last fired.
    /// Moving west sets that clock back, and a fixed time must not come twice for that.
    pub fn next_unfired(
        &self,
        zone: &impl TimeZone,
        after: Timestamp,
        last_wall: Option<NaiveDateTime>,
    ) -> Option<Timestamp> {
        let is_new = |at: &Timestamp| self.follows_clock || wall_clock(zone, *at) > last_wall;
        self.times_after(zone, after).find(is_new)
    }

    /// The clock changes in the year from `after` that skip or repeat one of its fixed times.
    pub fn clock_changes(&self, zone: &impl TimeZone, after: Timestamp) -> Vec<ClockChange> {
        let Some(from) = wall_clock(zone, after).filter(|_| !self.follows_clock) else {
            return Vec::new();
        };
        let offset = |wall| zone.offset_from_utc_datetime(&wall).fix();
        let is_near_change = |date: &NaiveDate| {
            let midnight = date.and_time(NaiveTime::MIN);
            offset(midnight - TimeDelta::days(1)) != offset(midnight + TimeDelta::days(2))
        };
        let walls = self.wall_times_on(from.date().iter_days().take(366).filter(is_near_change));
        let is_affected = |wall: &_| zone.offset_from_local_datetime(wall).single().is_none();
        let mut affected: Vec<_> = walls.filter(|wall| *wall > from).filter(is_affected).collect();
        affected.dedup_by_key(|wall| wall.date());
        let change = |wall| match zone.offset_from_local_datetime(&wall) {
            MappedLocalTime::None => ClockChange::Skips(wall),
            _ => ClockChange::Repeats(wall),
        };
        affected.into_iter().map(change).collect()
    }

    fn wall_times_after(&self, after: NaiveDateTime) -> impl Iterator<Item = NaiveDateTime> {
        let dates = after.date().iter_days().take(CALENDAR_CYCLE_DAYS + 1);
        let walls = self.wall_times_on(dates.take_while(|date| date.year() <= YEAR_MAX));
        walls.skip_while(move |wall| *wall <= after)
    }

    fn wall_times_on(
        &self,
        dates: impl Iterator<Item = NaiveDate>,
    ) -> impl Iterator<Item = NaiveDateTime> {
        let dates = dates.filter(|date| self.has(*date));
        dates.flat_map(|date| self.times_of_day().map(move |time| date.and_time(time)))
    }

    pub(super) fn times_of_day(&self) -> impl Iterator<Item = NaiveTime> {
        self.hours.iter().flat_map(|&hour| {
            self.minutes.iter().filter_map(move |&minute| NaiveTime::from_hms_opt(hour, minute, 0))
        })
    }

    fn has(&self, date: NaiveDate) -> bool {
        let day = self.days.contains(&date.day());
        let weekday = self.weekdays.contains(&date.weekday().num_days_from_sunday());
        self.months.contains(&date.month())
            && if self.either_day { day || weekday } else { day && weekday }
    }

    fn instants_of(&self, zone: &impl TimeZone, wall: NaiveDateTime) -> [Option<Timestamp>; 2] {
        match zone.from_local_datetime(&wall).map(|at| at.to_utc()) {
            MappedLocalTime::Single(only) => [Some(only), None],
            MappedLocalTime::Ambiguous(first, second) => {
                [Some(first), self.follows_clock.then_some(second)]
            }
            MappedLocalTime::None if self.follows_clock => [None, None],
            MappedLocalTime::None => [end_of_gap(zone, wall), None],
        }
    }

    fn from_cron(text: &str, expanded: &str) -> Result<Self, ScheduleError> {
        let fields: Vec<_> = expanded.split_whitespace().collect();
        let [minute, hour, day, month, weekday] = fields[..] else {
            return Err(ScheduleError::ScheduleFieldCount { count: fields.len() });
        };
        let schedule = Self {
            text: text.to_owned(),
            minutes: CronField::Minute.parse(minute)?,
            hours: CronField::Hour.parse(hour)?,
            days: CronField::DayOfMonth.parse(day)?,
            months: CronField::Month.parse(month)?,
            weekdays: CronField::DayOfWeek.parse(weekday)?.into_iter().map(|day| day % 7).collect(),
            either_day: !day.starts_with('*') && !weekday.starts_with('*'),
            follows_clock: minute.starts_with('*') || hour.starts_with('*'),
        };
        let first_day = *schedule.days.first().expect("a field has a value");
        let has_it = |month: &u32| NaiveDate::from_ymd_opt(LEAP_YEAR, *month, first_day).is_some();
        let ever_comes = schedule.either_day || schedule.months.iter().any(has_it);
        ensure!(ever_comes, ScheduleError::ScheduleImpossibleDay { day: first_day });
        Ok(schedule)
    }
}

impl FromStr for Schedule {
    type Err = Refusal;

    fn from_str(typed: &str) -> Result<Self> {
        let bad = |error| Refusal::from(InvalidInput::BadSchedule { text: quoted(typed), error });
        let max = SCHEDULE_BYTES_MAX;
        ensure!(typed.len() <= max, bad(ScheduleError::ScheduleTooLong { max }));
        let text = typed.split_whitespace().collect::<Vec<_>>().join(" ");
        let expanded = match MACROS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text)) {
            Some((_, expanded)) => expanded,
            None if text.starts_with('@') => {
                let names = MACROS.map(|(name, _)| name).join(", ");
                return Err(bad(ScheduleError::ScheduleBadShorthand { names }));
            }
            None => text.as_str(),
        };
        let schedule =
            Self::from_cron(&text, expanded).or_else(|as_cron| match words::read_schedule(&text) {
                Ok(cron) => Self::from_cron(&cron, &cron),
                Err(_) if looks_like_cron(&text) => Err(as_cron),
                Err(as_words) => Err(as_words.into()),
            });
        schedule.map_err(bad)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

/// Whether it has a star, or starts as a minute and an hour would.
fn looks_like_cron(text: &str) -> bool {
    let is_numeric =
        |field: &str| !field.contains(|sign: char| sign.is_alphabetic() || sign == ':');
    text.contains('*') || text.split_whitespace().take(2).all(is_numeric)
}

fn field_count(count: usize) -> String {
    match count {
        0 => "it is empty".to_owned(),
        1 => "it has 1 field".to_owned(),
        2..=5 => format!("it has {count} fields"),
        _ => format!("it has {count} fields, and there is none for seconds, a year or a command"),
    }
}

/// What clocks in `zone` show at `instant`, unless that is beyond the calendar.
fn wall_clock(zone: &impl TimeZone, instant: Timestamp) -> Option<NaiveDateTime> {
    (0..=YEAR_MAX).contains(&instant.year()).then(|| instant.with_timezone(zone).naive_local())
}

fn end_of_gap(zone: &impl TimeZone, skipped: NaiveDateTime) -> Option<Timestamp> {
    let mut later = (1..=24 * 60).map(|minutes| skipped + TimeDelta::minutes(minutes));
    later.find_map(|wall| Some(zone.from_local_datetime(&wall).earliest()?.to_utc()))
}
