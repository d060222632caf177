//! The wall-clock times of a recurrence rule (RFC 5545, section 3.3.10) within a window.
//!
//! The libraries' iterators walk from a series' first day, and cannot be stopped while they search
//! for a date that never comes. This one jumps to the window, and counts its steps.

use std::ops::RangeInclusive;

use calcard::common::CalendarScale;
use calcard::icalendar::{
    ICalendarEntry, ICalendarFrequency as Frequency, ICalendarRecurrenceRule, ICalendarSkip,
    ICalendarValue,
};
use chrono::{Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Weekday};

use crate::limits::REPEATS_A_DAY_MAX;
use crate::messages::Flaw;

/// The work that may still be done for a series.
#[derive(Debug)]
pub(crate) struct Steps(pub(crate) usize);

impl Steps {
    pub(crate) fn take(&mut self, count: usize) -> Result<(), Flaw> {
        self.0 = self.0.checked_sub(count).ok_or(Flaw::EndlessRecurrence)?;
        Ok(())
    }
}

/// A valid rule, with what it leaves unsaid taken from its start. `UNTIL` needs a zone, so it is
/// the caller's to apply.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) parts: ICalendarRecurrenceRule,
    start: NaiveDateTime,
    months: Vec<u32>,
    weekdays: Vec<(Option<i16>, Weekday)>,
    week_start: Weekday,
}

impl Rule {
    pub(crate) fn new(entry: &ICalendarEntry, start: NaiveDateTime) -> Result<Self, Flaw> {
        let mut parts = match entry.values.first() {
            Some(ICalendarValue::RecurrenceRule(parts)) if is_valid(parts) => (**parts).clone(),
            _ => return Err(Flaw::BadRecurrence),
        };
        let mut months = Vec::from_iter(parts.bymonth.iter().map(|month| month.month().into()));
        let mut weekdays =
            Vec::from_iter(parts.byday.iter().map(|day| (day.ordwk, day.weekday.into())));
        if weekdays.is_empty() && parts.bymonthday.is_empty() && parts.byyearday.is_empty() {
            if parts.freq == Frequency::Weekly || !parts.byweekno.is_empty() {
                weekdays.push((None, start.weekday()));
            } else if parts.freq <= Frequency::Monthly {
                parts.bymonthday.push(start.day() as i8);
                if parts.freq == Frequency::Yearly && months.is_empty() {
                    months.push(start.month());
                }
            }
        }
        for list in [&mut parts.byhour, &mut parts.byminute, &mut parts.bysecond] {
            list.sort_unstable();
            list.dedup();
        }
        let week_start = parts.wkst.map_or(Weekday::Mon, Into::into);
        Ok(Self { parts, start, months, weekdays, week_start })
    }

    /// The times in the window that follow the start, in order. The start is always a series'
    /// first occurrence, whether or not the rule would give it.
    pub(crate) fn times(
        &self,
        window: RangeInclusive<NaiveDateTime>,
        steps: &mut Steps,
    ) -> Result<Vec<NaiveDateTime>, Flaw> {
        let mut found = Vec::new();
        let mut left = self.parts.count.map_or(u32::MAX, |count| count.saturating_sub(1));
        let interval = i64::from(self.parts.interval.unwrap_or(1));
        // Only a rule with a count needs to know what came before the window.
        let skipped = if self.parts.count.is_some() { 0 } else { self.period_of(*window.start()) };
        let mut period = skipped.max(0) / interval * interval;
        let (mut day, mut repeats) = (self.start.date(), 0);
        while let Some(begin) = self.period_begin(period).filter(|begin| begin <= window.end()) {
            for time in self.times_of_period(begin, steps)? {
                if left == 0 {
                    return Ok(found);
                } else if time <= self.start {
                    continue;
                }
                left -= 1;
                repeats = if time.date() == day { repeats + 1 } else { 1 };
                day = time.date();
                if repeats > REPEATS_A_DAY_MAX {
                    return Err(Flaw::TooFrequent);
                }
                found.extend(window.contains(&time).then_some(time));
            }
            period += interval;
        }
        Ok(found)
    }

    /// A period is a year, a month, a week and so on, by the frequency. Period 0 has the start.
    fn period_begin(&self, period: i64) -> Option<NaiveDateTime> {
        let date = self.start.date();
        let midnight = |date: NaiveDate| date.and_time(NaiveTime::MIN);
        match self.length() {
            Length::Months(months) => {
                let first = date.with_day(1)?.with_month0(date.month0() / months * months)?;
                let later = u32::try_from(period).ok()?.checked_mul(months)?;
                first.checked_add_months(Months::new(later)).map(midnight)
            }
            Length::Seconds(seconds) => {
                let first = match self.parts.freq {
                    Frequency::Weekly => date.week(self.week_start).checked_first_day()?,
                    _ => date,
                };
                let earlier = i64::from(self.start.num_seconds_from_midnight()) / seconds;
                let later = TimeDelta::try_seconds((earlier + period).checked_mul(seconds)?)?;
                midnight(first).checked_add_signed(later)
            }
        }
    }

    fn period_of(&self, time: NaiveDateTime) -> i64 {
        let first = self.period_begin(0).unwrap_or(self.start);
        let month = |time: NaiveDateTime| i64::from(time.year()) * 12 + i64::from(time.month());
        match self.length() {
            Length::Months(months) => (month(time) - month(first)) / i64::from(months),
            Length::Seconds(seconds) => (time - first).num_seconds() / seconds,
        }
    }

    fn length(&self) -> Length {
        match self.parts.freq {
            Frequency::Yearly => Length::Months(12),
            Frequency::Monthly => Length::Months(1),
            Frequency::Weekly => Length::Seconds(7 * 86_400),
            Frequency::Daily => Length::Seconds(86_400),
            Frequency::Hourly => Length::Seconds(3_600),
            Frequency::Minutely => Length::Seconds(60),
            Frequency::Secondly => Length::Seconds(1),
        }
    }

    fn times_of_period(
        &self,
        begin: NaiveDateTime,
        steps: &mut Steps,
    ) -> Result<Vec<NaiveDateTime>, Flaw> {
        let days = self.days_of_period(begin.date(), steps)?;
        if days.is_empty() {
            return Ok(Vec::new());
        }
        // A list narrows a unit that the period fixes, and multiplies a smaller one.
        let values = |unit, list: &[u8], of: fn(&NaiveDateTime) -> u32| {
            let list = Vec::from_iter(list.iter().map(|value| u32::from(*value)));
            match (self.parts.freq >= unit, list.is_empty()) {
                (true, is_free) if is_free || list.contains(&of(&begin)) => vec![of(&begin)],
                (true, _) => Vec::new(),
                (false, true) => vec![of(&self.start)],
                (false, false) => list,
            }
        };
        let hours = values(Frequency::Hourly, &self.parts.byhour, Timelike::hour);
        let minutes = values(Frequency::Minutely, &self.parts.byminute, Timelike::minute);
        let seconds = values(Frequency::Secondly, &self.parts.bysecond, Timelike::second);
        steps.take(days.len() * hours.len() * minutes.len() * seconds.len())?;

        let mut times = Vec::new();
        for day in days {
            for hour in &hours {
                for minute in &minutes {
                    times
                        .extend(seconds.iter().filter_map(|s| day.and_hms_opt(*hour, *minute, *s)));
                }
            }
        }
        let count = times.len() as u32;
        let chosen = (1..).zip(times).filter(|(nth, _)| has(&self.parts.bysetpos, *nth, count));
        Ok(chosen.map(|(_, time)| time).collect())
    }

    fn days_of_period(&self, first: NaiveDate, steps: &mut Steps) -> Result<Vec<NaiveDate>, Flaw> {
        let has_month =
            |day: &NaiveDate| self.months.is_empty() || self.months.contains(&day.month());
        let mut days: Vec<_> = match self.length() {
            Length::Months(months) => (0..months)
                .filter_map(|later| first.checked_add_months(Months::new(later)))
                .filter(has_month)
                .flat_map(|month| month.iter_days().take(month.num_days_in_month().into()))
                .collect(),
            Length::Seconds(seconds) => {
                first.iter_days().take((seconds as usize).div_ceil(86_400)).collect()
            }
        };
        steps.take(days.len().max(1))?;
        days.retain(|day| has_month(day) && self.has_day(*day));
        Ok(days)
    }

    fn has_day(&self, day: NaiveDate) -> bool {
        let year_of = |day: NaiveDate| (day.ordinal(), 365 + u32::from(day.leap_year()));
        let (in_month, in_year) = ((day.day(), day.num_days_in_month().into()), year_of(day));
        let has_weekday = |&(nth, weekday): &(Option<i16>, Weekday)| {
            let is_of_year = self.parts.freq == Frequency::Yearly && self.months.is_empty();
            weekday == day.weekday()
                && has_week(nth.as_slice(), if is_of_year { in_year } else { in_month })
        };
        // A week belongs to the year of its fourth day.
        let fourth =
            || day + TimeDelta::days(3 - i64::from(day.weekday().days_since(self.week_start)));
        has(&self.parts.bymonthday, in_month.0, in_month.1)
            && has(&self.parts.byyearday, in_year.0, in_year.1)
            && (self.weekdays.is_empty() || self.weekdays.iter().any(has_weekday))
            && (self.parts.byweekno.is_empty() || has_week(&self.parts.byweekno, year_of(fourth())))
    }
}

enum Length {
    Months(u32),
    Seconds(i64),
}

/// Whether a list is empty or names the `nth` of `count`, which -1 does for the last.
fn has<T: Copy + Into<i64>>(list: &[T], nth: u32, count: u32) -> bool {
    let names = [i64::from(nth), i64::from(nth) - i64::from(count) - 1];
    list.is_empty() || list.iter().any(|item| names.contains(&(*item).into()))
}

/// Like [`has`], for the `day` of `days` among those with its weekday.
fn has_week<T: Copy + Into<i64>>(list: &[T], (day, days): (u32, u32)) -> bool {
    let nth = day.div_ceil(7);
    has(list, nth, nth + (days - day) / 7)
}

fn is_valid(parts: &ICalendarRecurrenceRule) -> bool {
    // A list with more items than there are values would only make each step slow.
    fn within<T: Copy + Into<i64>>(list: &[T], max: i64) -> bool {
        list.len() as i64 <= 2 * max
            && list.iter().all(|item| (1..=max).contains(&(*item).into().abs()))
    }
    let below = |list: &[u8], limit| list.iter().all(|item| *item < limit);
    let nths = Vec::from_iter(parts.byday.iter().filter_map(|day| day.ordwk));
    let months = Vec::from_iter(parts.bymonth.iter().map(|month| month.month()));
    matches!(parts.rscale, None | Some(CalendarScale::Gregorian))
        && matches!(parts.skip, None | Some(ICalendarSkip::Omit))
        && parts.until.as_ref().is_none_or(|until| until.to_date_time().is_some())
        && (below(&parts.byhour, 24) && below(&parts.byminute, 60) && below(&parts.bysecond, 61))
        && (within(&months, 12) && !parts.bymonth.iter().any(|month| month.is_leap()))
        && (within(&parts.bymonthday, 31) && within(&parts.byyearday, 366))
        && (within(&parts.byweekno, 53) && within(&parts.bysetpos, 366))
        && (within(&nths, 53) && parts.byday.len() <= nths.len() + 14)
        && (nths.is_empty() || parts.freq <= Frequency::Monthly)
        && (parts.byweekno.is_empty() || parts.freq == Frequency::Yearly)
}
