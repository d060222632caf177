//! What a schedule's phrases say about the times of a day, as cron's minute and hour.
//! A time is counted here in minutes since midnight.

use super::WordsError::{self, *};
use super::phrases::Time;
use super::vocabulary::Part;
use crate::refusal::ensure;
use crate::time::cron_field::Values;
use crate::time::cron_text::{leads_with_star, time_fields};

const DAY: u32 = 24 * 60;
const NOON: u32 = 12 * 60;

#[derive(Default)]
pub(super) struct DayPlan {
    pub(super) times: Option<Vec<Time>>,
    /// In minutes.
    pub(super) interval: Option<u32>,
    /// The minutes of each hour.
    pub(super) minutes: Option<Values>,
    pub(super) spans: Option<Vec<(Time, Time)>>,
    /// As in "every evening".
    pub(super) part: Option<Part>,
    pub(super) follows_clock: Option<bool>,
}

impl DayPlan {
    pub(super) fn is_named(&self) -> bool {
        self.is_pattern() || self.times.is_some() || self.part.is_some()
    }

    /// Whether it repeats through the day, and does not list its times.
    pub(super) fn is_pattern(&self) -> bool {
        self.interval.is_some() || self.minutes.is_some()
    }

    /// The first two fields. Past midnight is clear only in a schedule that `is_daily`.
    pub(super) fn cron(&self, is_daily: bool) -> Result<String, WordsError> {
        let times = if self.is_pattern() { self.pattern(is_daily) } else { self.listed(is_daily) }?;
        let (minutes, hours) = grid(&times).ok_or(WordsUnevenTimes)?;
        let is_usual = self.is_pattern() && leads_with_star(&minutes, &hours);
        time_fields(&minutes, &hours, self.follows_clock.unwrap_or(is_usual))
            .ok_or(WordsCannotFollowClock)
    }

    fn listed(&self, is_daily: bool) -> Result<Values, WordsError> {
        ensure!(self.spans.is_none(), WordsNoFrequency);
        let Some(times) = &self.times else { return Ok([usual_hour(self.part) * 60].into()) };
        let times: Vec<_> = times.iter().map(|time| time.within(self.part)).collect();
        ensure!(
            is_daily || !times.iter().any(|time| time.is_after_midnight()),
            WordsWhichDayOfNight
        );
        times.windows(2).try_for_each(|pair| refuse_shared_half(pair[0], pair[1]))?;
        times.into_iter().map(Time::minutes).collect()
    }

    fn pattern(&self, is_daily: bool) -> Result<Values, WordsError> {
        ensure!(self.times.is_none() && self.part.is_none(), WordsIntervalAndTime);
        let step = self.interval.unwrap_or(60);
        ensure!((1..DAY).contains(&step), WordsUnevenInterval);
        ensure!(self.minutes.is_none() || step.is_multiple_of(60), WordsIntervalAndTime);
        let Some(spans) = &self.spans else {
            let times = self.within(0, DAY - 1, step);
            ensure!(DAY.is_multiple_of(step) && grid(&times).is_some(), WordsUnevenInterval);
            return Ok(times);
        };
        let mut times = Values::new();
        for &(from, to) in spans {
            let (first, last) = ends(from, to)?;
            ensure!(is_daily || last < DAY, WordsWhichDayOfNight);
            let span = self.within(first, last, step);
            ensure!(grid(&span).is_some(), self.uneven_span(first, last, step));
            times.extend(span);
        }
        Ok(times)
    }

    /// Its times from `first` to `last`, which can be on the next day.
    fn within(&self, first: u32, last: u32, step: u32) -> Values {
        let is_due = |time: &u32| match &self.minutes {
            Some(minutes) => {
                minutes.contains(&(time % 60)) && (time / 60 - first / 60).is_multiple_of(step / 60)
            }
            None => (time - first).is_multiple_of(step),
        };
        (first..=last).filter(is_due).map(|time| time % DAY).collect()
    }

    /// "Every 15 minutes from 9 to 17" has 17:00 and not 17:15, so it names the nearest ends.
    fn uneven_span(&self, first: u32, last: u32, step: u32) -> WordsError {
        let hour = last - last % 60;
        let end = |end: u32| {
            let times = self.within(first, end, step);
            grid(&times)?;
            (first..=end).rfind(|time| times.contains(&(time % DAY))).map(clock)
        };
        match (hour.checked_sub(1).and_then(end), end(hour + 59)) {
            (Some(earlier), Some(later)) => WordsUnevenEnd { earlier, later },
            _ if self.minutes.is_some() || 60_u32.is_multiple_of(step) => WordsUnevenTimes,
            _ => WordsUnevenInterval,
        }
    }
}

/// The hour of a schedule that names none.
fn usual_hour(part: Option<Part>) -> u32 {
    match part {
        None | Some(Part::Am | Part::Morning) => 9,
        Some(Part::Pm | Part::Afternoon) => 15,
        Some(Part::Evening) => 19,
        Some(Part::Night) => 23,
    }
}

/// The two ends of a span, with the last on the next day if it runs through midnight.
fn ends(from: Time, to: Time) -> Result<(u32, u32), WordsError> {
    refuse_shared_half(from, to)?;
    let (first, last) = (from.minutes()?, to.minutes()?);
    if first <= last {
        return Ok((first, last));
    }
    // "From 9 to 5" more likely ends in the afternoon.
    let could_be_late = to.part.is_none() && (60..NOON).contains(&last) && first < NOON + 60;
    ensure!(!could_be_late, half_of_day(last));
    Ok((first, last + DAY))
}

/// In "6 and 8 pm", the "pm" may be meant for both.
fn refuse_shared_half(one: Time, next: Time) -> Result<(), WordsError> {
    let (early, late) = (one.minutes()?, next.minutes()?);
    let could_share = one.part.is_none() && next.hour < 12 && one.hour > 0 && early + NOON < late;
    ensure!(!could_share, half_of_day(early));
    Ok(())
}

fn half_of_day(early: u32) -> WordsError {
    WordsHalfOfDay { early: clock(early), late: clock(early + NOON) }
}

fn clock(time: u32) -> String {
    format!("{:02}:{:02}", time % DAY / 60, time % 60)
}

/// Their minutes and their hours, if there are some and each of those hours has each minute.
fn grid(times: &Values) -> Option<(Values, Values)> {
    let minutes: Values = times.iter().map(|time| time % 60).collect();
    let hours: Values = times.iter().map(|time| time / 60).collect();
    (!times.is_empty() && minutes.len() * hours.len() == times.len()).then_some((minutes, hours))
}
