//! The times that a calendar writes, and the zones that turn them into instants.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use calcard::common::PartialDateTime;
use calcard::common::timezone::Tz;
use calcard::icalendar::{
    ICalendar, ICalendarComponent, ICalendarComponentType, ICalendarEntry, ICalendarParameterName,
    ICalendarPeriod, ICalendarProperty as Property, ICalendarValue,
};
use chrono::{Datelike, NaiveDate, NaiveDateTime, Offset, TimeDelta, TimeZone};
use kedalio_core::Timestamp;
use kedalio_core::time::Zone;

use crate::messages::Flaw;
use crate::recurrence::{Rule, Steps};

/// No wall clock is this far from UTC.
pub(crate) const DAY: TimeDelta = TimeDelta::days(1);

/// A time as it is written.
#[derive(Clone, Debug)]
pub(crate) struct Moment {
    pub(crate) wall: NaiveDateTime,
    pub(crate) clock: Clock,
}

/// Whose wall clock a time is on.
#[derive(Clone, Debug)]
pub(crate) enum Clock {
    /// A date with no time, which begins at the owner's midnight.
    Date,
    /// The owner's, wherever that is.
    Floating,
    /// This far ahead of UTC.
    Fixed(TimeDelta),
    Named(Zone),
    Defined(Rc<DefinedZone>),
    /// It is an error only once an instant is needed, so that old events raise no notice.
    Unknown(Rc<str>),
}

impl Clock {
    /// As RFC 5545 has it, a time that comes twice is the first, and one that a clock change skips
    /// keeps the offset from before the change.
    pub(crate) fn instant(
        &self,
        wall: NaiveDateTime,
        owner: &Zone,
        steps: &mut Steps,
    ) -> Result<Timestamp, Flaw> {
        let in_zone = |zone: &Zone| {
            let offset = zone.offset_from_local_datetime(&wall).earliest();
            let offset = offset.unwrap_or_else(|| zone.offset_from_utc_datetime(&(wall - DAY)));
            TimeDelta::seconds(offset.fix().local_minus_utc().into())
        };
        let ahead = match self {
            Self::Date | Self::Floating => in_zone(owner),
            Self::Fixed(ahead) => *ahead,
            Self::Named(zone) => in_zone(zone),
            Self::Defined(zone) => zone.ahead(wall, steps)?,
            Self::Unknown(name) => return Err(Flaw::UnknownZone(Rc::clone(name))),
        };
        Ok((wall - ahead).and_utc())
    }

    pub(crate) fn is_same_zone(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Date | Self::Floating, Self::Date | Self::Floating) => true,
            (Self::Named(one), Self::Named(other)) => one == other,
            (Self::Defined(one), Self::Defined(other)) => Rc::ptr_eq(one, other),
            _ => false,
        }
    }
}

impl Moment {
    /// Reads a time that names no zone.
    pub(crate) fn plain(time: &PartialDateTime) -> Result<Self, Flaw> {
        let read = time.to_date_time().ok_or(Flaw::BadTime)?;
        let clock = match read.offset {
            _ if time.hour.is_none() => Clock::Date,
            Some(offset) => Clock::Fixed(TimeDelta::seconds(offset.local_minus_utc().into())),
            None => Clock::Floating,
        };
        Ok(Self { wall: read.date_time, clock })
    }

    fn of_value(value: &ICalendarValue) -> Result<Self, Flaw> {
        match value {
            ICalendarValue::PartialDateTime(time) => Self::plain(time),
            ICalendarValue::Period(
                ICalendarPeriod::Range { start, .. } | ICalendarPeriod::Duration { start, .. },
            ) => Self::plain(start),
            _ => Err(Flaw::BadTime),
        }
    }
}

/// The zones of one document. Two documents can give one name different rules.
#[derive(Debug)]
pub(crate) struct Zones<'a> {
    document: &'a ICalendar,
    definitions: HashMap<&'a str, &'a ICalendarComponent>,
    found: RefCell<HashMap<&'a str, Clock>>,
}

impl<'a> Zones<'a> {
    pub(crate) fn of(document: &'a ICalendar) -> Self {
        let definitions = (document.components.iter())
            .filter(|part| part.component_type == ICalendarComponentType::VTimezone)
            .filter_map(|part| Some((text(part, &Property::Tzid)?.trim(), part)));
        Self { document, definitions: definitions.collect(), found: RefCell::default() }
    }

    /// The times of a property.
    pub(crate) fn moments(
        &self,
        entry: &'a ICalendarEntry,
    ) -> impl Iterator<Item = Result<Moment, Flaw>> {
        let name = entry.parameter(&ICalendarParameterName::Tzid).and_then(|name| name.as_text());
        let zone = name.map(|name| {
            self.found.borrow_mut().entry(name).or_insert_with(|| self.find(name.trim())).clone()
        });
        entry.values.iter().map(move |value| match (Moment::of_value(value)?, &zone) {
            (Moment { wall, clock: Clock::Floating }, Some(zone)) => {
                Ok(Moment { wall, clock: zone.clone() })
            }
            (moment, _) => Ok(moment),
        })
    }

    /// A name such as `Europe/Rome` has the built-in rules, as a feed's copy may be old or partial.
    /// Any other name means what the feed says, and failing that what Windows means by it.
    fn find(&self, name: &str) -> Clock {
        let named = |name: &str| name.parse().ok().map(Clock::Named);
        let defined = || DefinedZone::new(self.document, self.definitions.get(name)?);
        let windows = || {
            // From a leading "(UTC+05:30)" the library would guess a fixed offset of whole hours.
            let bare = name.strip_prefix('(').and_then(|rest| rest.split_once(')'));
            let bare = bare.map_or(name, |(_, rest)| rest.trim());
            named(&bare.parse::<Tz>().ok().filter(|_| !bare.starts_with('('))?.name()?)
        };
        (name.contains('/').then(|| named(name)).flatten())
            .or_else(|| defined().map(|zone| Clock::Defined(Rc::new(zone))))
            .or_else(windows)
            .or_else(|| named(name))
            .unwrap_or_else(|| Clock::Unknown(name.into()))
    }
}

/// The text of a component's property.
pub(crate) fn text<'a>(component: &'a ICalendarComponent, name: &Property) -> Option<&'a str> {
    component.property(name)?.values.first()?.as_text()
}

/// A zone that a `VTIMEZONE` defines.
#[derive(Debug)]
pub(crate) struct DefinedZone {
    observances: Vec<Observance>,
}

/// A `STANDARD` or a `DAYLIGHT`: when the clocks change from one offset to another.
#[derive(Debug)]
struct Observance {
    from: TimeDelta,
    to: TimeDelta,
    start: NaiveDateTime,
    /// The start and the further dates, in order.
    dates: Vec<NaiveDateTime>,
    rule: Option<Rule>,
    until: NaiveDateTime,
    onsets_by_year: RefCell<HashMap<i32, Vec<NaiveDateTime>>>,
}

impl DefinedZone {
    fn new(document: &ICalendar, definition: &ICalendarComponent) -> Option<Self> {
        let parts = definition.component_ids.iter().filter_map(|id| document.component_by_id(*id));
        let observances: Vec<_> = parts.map(Observance::new).collect::<Option<_>>()?;
        (!observances.is_empty()).then_some(Self { observances })
    }

    fn ahead(&self, wall: NaiveDateTime, steps: &mut Steps) -> Result<TimeDelta, Flaw> {
        let mut changes = Vec::new();
        for observance in &self.observances {
            changes.extend(observance.last_onset(wall, steps)?.map(|at| (at, observance.to)));
        }
        let first = || self.observances.iter().map(|it| (it.start, it.from)).min();
        Ok(changes.into_iter().max().or_else(first).map(|(_, ahead)| ahead).unwrap_or_default())
    }
}

impl Observance {
    fn new(part: &ICalendarComponent) -> Option<Self> {
        let offset = |name| {
            let offset = part.property(&name)?.values.first()?.as_partial_date_time()?;
            let minutes =
                i64::from(offset.tz_hour?) * 60 + i64::from(offset.tz_minute.unwrap_or(0));
            let ahead = TimeDelta::minutes(if offset.tz_minus { -minutes } else { minutes });
            (ahead.abs() < DAY).then_some(ahead)
        };
        let (from, to) = (offset(Property::Tzoffsetfrom)?, offset(Property::Tzoffsetto)?);
        let wall = |moment: Moment| match moment.clock {
            Clock::Fixed(ahead) => moment.wall - ahead + from,
            _ => moment.wall,
        };
        let read = |value| Moment::of_value(value).ok().map(wall);
        let start = read(part.property(&Property::Dtstart)?.values.first()?)?;
        let dates = part.properties(&Property::Rdate).flat_map(|entry| &entry.values).map(read);
        let mut dates: Vec<_> = dates.chain([Some(start)]).collect::<Option<_>>()?;
        dates.sort_unstable();
        let rule = part.property(&Property::Rrule).map(|entry| Rule::new(entry, start));
        let rule = rule.transpose().ok()?;
        let until = match rule.as_ref().and_then(|rule| rule.parts.until.as_ref()) {
            Some(until) => wall(Moment::plain(until).ok()?),
            None => NaiveDateTime::MAX,
        };
        Some(Self { from, to, start, dates, rule, until, onsets_by_year: RefCell::default() })
    }

    /// The last change that has taken effect by this time. A gap still has the old offset.
    fn last_onset(
        &self,
        wall: NaiveDateTime,
        steps: &mut Steps,
    ) -> Result<Option<NaiveDateTime>, Flaw> {
        steps.take(1)?;
        let limit = wall - (self.to - self.from).max(TimeDelta::zero());
        let last = |onsets: &[NaiveDateTime], limit| {
            onsets[..onsets.partition_point(|onset| *onset <= limit)].last().copied()
        };
        let listed = last(&self.dates, limit);
        let Some(rule) = &self.rule else { return Ok(listed) };
        let (limit, mut years) = (limit.min(self.until), self.onsets_by_year.borrow_mut());
        for year in (self.start.year()..=limit.year()).rev() {
            if let Entry::Vacant(slot) = years.entry(year) {
                let first = NaiveDate::from_yo_opt(year, 1).ok_or(Flaw::BadTime)?.into();
                slot.insert(rule.times(first..=first + DAY * 366, steps)?);
            }
            if let Some(onset) = last(&years[&year], limit) {
                return Ok(listed.max(Some(onset)));
            }
            steps.take(1)?;
        }
        Ok(listed)
    }
}
