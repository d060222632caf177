//! The starts of the events that share a UID: a series, less its exclusions, with its exceptions.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use calcard::icalendar::ICalendarProperty as Property;
use chrono::{NaiveDateTime, NaiveTime, TimeDelta};
use kedalio_core::Timestamp;
use kedalio_core::time::Zone;

use crate::clock::{Clock, DAY, Moment};
use crate::event::Event;
use crate::messages::Flaw;
use crate::recurrence::{Rule, Steps};

/// Where an occurrence stood in its series before any move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Original {
    /// An event that does not repeat keeps no trace of its first time.
    Only,
    /// On the owner's clock, so that it stays the same when their zone changes.
    Wall(NaiveDateTime),
    Instant(Timestamp),
}

/// One occurrence, and the event that describes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start<'a> {
    pub(crate) at: Timestamp,
    pub(crate) is_all_day: bool,
    pub(crate) original: Original,
    pub(crate) event: Event<'a>,
}

/// The events of one UID.
#[derive(Debug, Default)]
pub(crate) struct Series<'a> {
    pub(crate) main: Option<Event<'a>>,
    pub(crate) exceptions: Vec<Event<'a>>,
    /// Other events that claim the UID, and are no older versions of the main one.
    pub(crate) rivals: Vec<Event<'a>>,
}

impl<'a> Series<'a> {
    pub(crate) fn add(&mut self, event: Event<'a>) {
        match self.main {
            _ if event.is_exception() => self.exceptions.push(event),
            Some(main) if main.revision > event.revision => {}
            Some(main) if main.revision == event.revision => {
                self.rivals.extend((main.component != event.component).then_some(event));
            }
            _ => self.main = Some(event),
        }
    }
}

/// A search for the starts from `from` to `to`, both included.
#[derive(Debug)]
pub(crate) struct Search<'z> {
    pub(crate) owner: &'z Zone,
    pub(crate) from: Timestamp,
    pub(crate) to: Timestamp,
    pub(crate) steps: Steps,
}

impl Search<'_> {
    /// The starts that `is_wanted` events describe. An exception whose start cannot be read is
    /// added to `flawed`, and leaves the rest of its series alone.
    pub(crate) fn starts<'a>(
        &mut self,
        series: &Series<'a>,
        is_wanted: impl Fn(Event<'a>) -> bool,
        flawed: &mut Vec<(Event<'a>, Flaw)>,
    ) -> Result<Vec<Start<'a>>, Flaw> {
        let first = series.main.map(|main| main.moment(&Property::Dtstart)).transpose()?;
        let mut plain = Vec::new();
        if let (Some(main), Some(first)) = (series.main.filter(|main| is_wanted(*main)), &first) {
            plain = self.moments(main, first, TimeDelta::zero())?;
        }
        let may_be_near = |event: &Event<'a>| {
            let start = event.moment(&Property::Dtstart);
            event.is_onward() || start.map_or(true, |start| self.is_near(start.wall))
        };
        if plain.is_empty() && !series.exceptions.iter().any(may_be_near) {
            return Ok(Vec::new());
        }

        let exceptions = self.exceptions(series, first.as_ref())?;
        let mut excluded = BTreeSet::new();
        for moment in
            series.main.map(|main| main.moments(&Property::Exdate)).transpose()?.iter().flatten()
        {
            excluded.insert(self.original(moment, first.as_ref())?);
        }

        let mut starts = Vec::new();
        for (&original, &event) in exceptions.iter().filter(|(_, event)| is_wanted(**event)) {
            let start =
                exception_start(event).and_then(|start| self.start(&start, original, event));
            match start {
                Ok(start) => starts.extend(start),
                Err(flaw) => flawed.push((event, flaw)),
            }
        }
        if let (Some(main), Some(first)) = (series.main, &first) {
            let mut onward = exceptions.clone();
            onward.retain(|_, event| event.is_onward());
            let mut stretches = vec![(None, main, TimeDelta::zero(), plain)];
            for (&since, &event) in onward.iter().filter(|(_, event)| is_wanted(**event)) {
                let shift = self.shift(event)?;
                stretches.push((Some(since), event, shift, self.moments(main, first, shift)?));
            }
            for (since, event, shift, moments) in stretches {
                for moment in moments {
                    let original = self.original(&moment, Some(first))?;
                    let ruling = onward.range(..=original).next_back();
                    if ruling.map(|(since, _)| *since) == since
                        && !exceptions.contains_key(&original)
                    {
                        let moved = Moment { wall: moment.wall + shift, ..moment };
                        starts.extend(self.start(&moved, original, event)?);
                    }
                }
            }
        }
        starts.retain(|start| !excluded.contains(&start.original));
        if series.main.is_some_and(|main| !main.is_recurring()) && exceptions.is_empty() {
            starts.iter_mut().for_each(|start| start.original = Original::Only);
        }
        Ok(starts)
    }

    /// The latest version of each exception.
    fn exceptions<'a>(
        &mut self,
        series: &Series<'a>,
        first: Option<&Moment>,
    ) -> Result<BTreeMap<Original, Event<'a>>, Flaw> {
        let mut latest = BTreeMap::new();
        for &event in &series.exceptions {
            let original = self.original(&event.moment(&Property::RecurrenceId)?, first)?;
            let known = latest.entry(original).or_insert(event);
            if event.revision >= known.revision {
                *known = event;
            }
        }
        Ok(latest)
    }

    /// The wall times that could be in the window, in whatever zone.
    fn walls(&self) -> RangeInclusive<NaiveDateTime> {
        self.from.naive_utc() - DAY..=self.to.naive_utc() + DAY
    }

    pub(crate) fn is_near(&self, wall: NaiveDateTime) -> bool {
        self.walls().contains(&wall)
    }

    /// The times of a series that are near the window once they are moved by `shift`.
    fn moments(
        &mut self,
        main: Event<'_>,
        first: &Moment,
        shift: TimeDelta,
    ) -> Result<Vec<Moment>, Flaw> {
        let (from, to) = self.walls().into_inner();
        let (from, to) = (from - shift, to - shift);
        let mut moments = main.moments(&Property::Rdate)?;
        self.steps.take(moments.len() + main.component.entries.len() / 16)?;
        for added in &mut moments {
            *added = self.like(added, first)?;
        }
        moments.push(first.clone());
        moments.retain(|moment| (from..=to).contains(&moment.wall));
        if first.wall > to {
            return Ok(moments);
        } else if main.component.has_property(&Property::Exrule) {
            return Err(Flaw::BadRecurrence);
        }
        for entry in main.component.properties(&Property::Rrule) {
            let rule = Rule::new(entry, first.wall)?;
            let until = rule.parts.until.as_ref().map(Moment::plain).transpose()?;
            let (last, last_instant) = match until {
                None => (to, None),
                Some(until) => match (&until.clock, &first.clock) {
                    (Clock::Date, _) => (until.wall + DAY - TimeDelta::seconds(1), None),
                    (Clock::Fixed(_), Clock::Date) => (self.like(&until, first)?.wall, None),
                    (Clock::Fixed(_), _) => (until.wall + DAY, Some(self.instant(&until)?)),
                    _ => (until.wall, None),
                },
            };
            if last < from {
                continue;
            }
            for wall in rule.times(from..=to.min(last), &mut self.steps)? {
                let moment = Moment { wall, clock: first.clock.clone() };
                let is_late = match last_instant {
                    Some(instant) if wall + DAY > instant.naive_utc() => {
                        self.instant(&moment)? > instant
                    }
                    _ => false,
                };
                moments.extend((!is_late).then_some(moment));
            }
        }
        Ok(moments)
    }

    /// A time that refers to an occurrence, in the form of the series' `first`. Programs mix the
    /// forms: a date for a timed series, or a midnight for an all-day one.
    fn like(&mut self, moment: &Moment, first: &Moment) -> Result<Moment, Flaw> {
        let owner = self.owner;
        let on_owners_clock = |instant: Timestamp| instant.with_timezone(owner).naive_local();
        let wall = match (&moment.clock, &first.clock) {
            (Clock::Fixed(_), Clock::Date) => {
                let local = on_owners_clock(self.instant(moment)?);
                (if local.time() == NaiveTime::MIN { local } else { moment.wall }).date().into()
            }
            (Clock::Date, _) | (_, Clock::Date) => moment.wall.date().and_time(first.wall.time()),
            (Clock::Floating, _) => moment.wall,
            (_, Clock::Floating) => on_owners_clock(self.instant(moment)?),
            _ => return Ok(moment.clone()),
        };
        Ok(Moment { wall, clock: first.clock.clone() })
    }

    fn original(&mut self, moment: &Moment, first: Option<&Moment>) -> Result<Original, Flaw> {
        let moment = self.like(moment, first.unwrap_or(moment))?;
        match moment.clock {
            Clock::Date | Clock::Floating => Ok(Original::Wall(moment.wall)),
            _ => self.instant(&moment).map(Original::Instant),
        }
    }

    /// How far an exception moves the occurrences after it, on the wall clock.
    fn shift(&mut self, event: Event<'_>) -> Result<TimeDelta, Flaw> {
        let (old, new) = (event.moment(&Property::RecurrenceId)?, exception_start(event)?);
        if old.clock.is_same_zone(&new.clock) {
            return Ok(new.wall - old.wall);
        }
        Ok(self.instant(&new)? - self.instant(&old)?)
    }

    fn start<'a>(
        &mut self,
        moment: &Moment,
        original: Original,
        event: Event<'a>,
    ) -> Result<Option<Start<'a>>, Flaw> {
        if !self.is_near(moment.wall) {
            return Ok(None);
        }
        let (at, is_all_day) = (self.instant(moment)?, matches!(moment.clock, Clock::Date));
        Ok((self.from..=self.to).contains(&at).then_some(Start { at, is_all_day, original, event }))
    }

    fn instant(&mut self, moment: &Moment) -> Result<Timestamp, Flaw> {
        moment.clock.instant(moment.wall, self.owner, &mut self.steps)
    }
}

/// An exception that gives no start has not moved.
fn exception_start(event: Event<'_>) -> Result<Moment, Flaw> {
    let has_start = event.component.has_property(&Property::Dtstart);
    event.moment(if has_start { &Property::Dtstart } else { &Property::RecurrenceId })
}
