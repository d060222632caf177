//! What a schedule's phrases say about its days, as cron's day, month and weekday.

use super::WordsError::{self, *};
use super::vocabulary::Word::{self, Weeks, Years};
use crate::refusal::ensure;
use crate::time::CronField::{self, DayOfMonth, DayOfWeek, Month};
use crate::time::cron_field::Values;
use crate::time::cron_text::date_fields;

/// The dates that meet all that is set, such as "every Friday in June".
#[derive(Default)]
pub(super) struct Dates {
    pub(super) days: Option<Values>,
    pub(super) months: Option<Values>,
    pub(super) weekdays: Option<Values>,
    /// Whether the words made clear that the weekday narrows the days.
    pub(super) is_tied: bool,
}

impl Dates {
    pub(super) fn days(days: Values) -> Self {
        Self { days: Some(days), ..Self::default() }
    }

    pub(super) fn weekdays(weekdays: Values, is_tied: bool) -> Self {
        Self { weekdays: Some(weekdays), is_tied, ..Self::default() }
    }

    fn fields(&self) -> [&Option<Values>; 3] {
        [&self.days, &self.months, &self.weekdays]
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.fields()
            .iter()
            .zip(other.fields())
            .any(|(one, other)| one.is_some() && other.is_some())
    }
}

const FIELDS: [CronField; 3] = [DayOfMonth, Month, DayOfWeek];

#[derive(Default)]
pub(super) struct Calendar {
    /// A date in any of these is due.
    groups: Vec<Dates>,
    /// An "and" has come since the last dates, so the next ones add to them and do not narrow them.
    pub(super) is_adding: bool,
    pub(super) is_daily: bool,
    /// A unit and a count, as in "every 3 months".
    pub(super) period: Option<(Word, u32)>,
    pub(super) but_weekdays: Values,
    pub(super) but_months: Values,
}

impl Calendar {
    pub(super) fn is_named(&self) -> bool {
        self.is_daily || self.period.is_some() || !self.groups.is_empty()
    }

    pub(super) fn add(&mut self, dates: Dates) -> Result<(), WordsError> {
        // In "except Sundays in August", the month could narrow either side.
        ensure!(self.but_weekdays.is_empty() && self.but_months.is_empty(), WordsSeveral);
        match self.groups.last_mut().filter(|last| !self.is_adding && !last.overlaps(&dates)) {
            Some(last) => {
                last.days = last.days.take().or(dates.days);
                last.months = last.months.take().or(dates.months);
                last.weekdays = last.weekdays.take().or(dates.weekdays);
                last.is_tied |= dates.is_tied;
            }
            None => self.groups.push(dates),
        }
        self.is_adding = false;
        Ok(())
    }

    /// The last three fields. No day is chosen for a schedule whose times are a pattern.
    pub(super) fn cron(mut self, is_pattern: bool) -> Result<String, WordsError> {
        if self.groups.is_empty() {
            self.groups.push(Dates::default());
        }
        self.fill_period(is_pattern)?;
        let ([days, months, weekdays], either) = self.union()?;
        ensure!(!either || self.but_weekdays.is_empty(), WordsSeveral);
        let (months, weekdays) = (&months - &self.but_months, &weekdays - &self.but_weekdays);
        ensure!(!months.is_empty() && !weekdays.is_empty(), WordsWhichDay);
        date_fields([&days, &months, &weekdays], either).ok_or(WordsWeekdayOfMonth)
    }

    /// A week, a month or a year is due on its first day, unless another is named.
    fn fill_period(&mut self, is_pattern: bool) -> Result<(), WordsError> {
        let Some((unit, count)) = self.period else { return Ok(()) };
        let [has_days, has_months, has_weekdays] =
            [0, 1, 2].map(|at| self.groups.iter().any(|dates| dates.fields()[at].is_some()));
        let (has_own, has_other) =
            if unit == Weeks { (has_weekdays, has_days) } else { (has_days, has_weekdays) };
        let needs_day = !has_own && !self.is_daily;
        ensure!(!needs_day || !has_other && !is_pattern, WordsWhichDay);
        ensure!(count == 1 || !has_months, WordsSeveral);
        for dates in &mut self.groups {
            if needs_day {
                *if unit == Weeks { &mut dates.weekdays } else { &mut dates.days } =
                    Some([1].into());
            }
            if count > 1 {
                dates.months = Some(Month.all().step_by(count as usize).collect());
            } else if unit == Years && !has_months && !self.is_daily {
                dates.months = Some([1].into());
            }
        }
        Ok(())
    }

    /// The fields of all groups together, and whether either day is enough.
    fn union(&self) -> Result<([Values; 3], bool), WordsError> {
        let has_both = |dates: &Dates| dates.days.is_some() && dates.weekdays.is_some();
        ensure!(
            self.groups.iter().all(|dates| dates.is_tied || !has_both(dates)),
            WordsDayAndWeekday
        );
        let column = |at: usize| self.groups.iter().map(move |dates| dates.fields()[at]);
        let filled = |at: usize| {
            column(at).map(move |set| set.clone().unwrap_or_else(|| FIELDS[at].all().collect()))
        };
        let whole = [0, 1, 2].map(|at| filled(at).flatten().collect::<Values>());
        let differs = [0, 1, 2].map(|at| filled(at).any(|values| values != whole[at]));
        // Groups that differ in one field join in it. Others would gain dates that nobody named.
        if differs.iter().filter(|differs| **differs).count() <= 1 {
            return Ok((whole, false));
        }
        let has_one = |dates: &Dates| dates.days.is_some() != dates.weekdays.is_some();
        ensure!(!differs[1] && self.groups.iter().all(has_one), WordsSeveral);
        let [days, weekdays] = [0, 2].map(|at| column(at).flatten().flatten().copied().collect());
        let [_, months, _] = whole;
        Ok(([days, months, weekdays], true))
    }
}
