//! Which occurrences of a calendar fire an assignment, and when.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use calcard::icalendar::{ICalendarComponentType, ICalendarProperty as Property};
use chrono::TimeDelta;
use icu_normalizer::ComposingNormalizerBorrowed;
use kedalio_core::assignment::{CalendarFilter, TriggerEvent};
use kedalio_core::time::{LOCAL_TIME_FORMAT, Zone};
use kedalio_core::{Digest, DurationSpec, Timestamp, truncate};

use crate::clock::Zones;
use crate::event::Event;
use crate::limits::{
    DUE_MAX, NOTICES_MAX, SERIES_STEPS_MAX, SERIES_STEPS_MIN, SHARED_STEPS_MAX, TITLE_CHARS_MAX,
};
use crate::messages::Flaw;
use crate::recurrence::Steps;
use crate::series::{Original, Search, Series, Start};
use crate::{Calendar, CalendarError, CalendarNotice, Feed, check_filter};

/// What a calendar holds for an assignment within a window.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// What fires, from the earliest, up to [`DUE_MAX`].
    pub due: Vec<Occurrence>,
    /// Why matching events that are in the window, or might be, do not fire. Up to [`NOTICES_MAX`].
    pub notices: Vec<CalendarNotice>,
}

/// One firing.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    /// When it fires: the start, less `before` or plus `after`.
    pub at: Timestamp,
    /// The event's title, which is outside data.
    pub title: String,
    /// Its id stays the same when the occurrence is moved.
    pub event: TriggerEvent,
}

/// The occurrences that fire after `from`, and no later than `to`. All-day events, and times with
/// no zone, are in the owner's `zone`.
pub fn occurrences(
    feed: &Feed,
    calendar: &Calendar,
    filter: &CalendarFilter,
    zone: &Zone,
    from: Timestamp,
    to: Timestamp,
) -> Result<Reading, CalendarError> {
    check_filter(filter)?;
    let documents = feed.documents()?;
    let zones = Vec::from_iter(documents.iter().map(Zones::of));
    let mut all = BTreeMap::<_, Series<'_>>::new();
    for (document, zones) in documents.iter().zip(&zones) {
        let components = document.components.iter();
        for component in components.filter(|it| it.component_type == ICalendarComponentType::VEvent)
        {
            let event = Event::new(component, zones);
            all.entry(uid(event)).or_default().add(event);
        }
    }

    let (from, to) = starts_within(filter, from, to).into_inner();
    let mut reader = Reader {
        email: calendar.email.as_deref(),
        title: filter.title.as_deref().map(|title| comparable(title.trim())),
        search: Search { owner: zone, from, to, steps: Steps(0) },
        shared_steps: SHARED_STEPS_MAX,
        due: BTreeMap::new(),
        notices: Vec::from_iter(feed.has_bad_bytes.then_some(CalendarNotice::CalendarNotUtf8)),
    };
    for (uid, series) in &all {
        reader.read(uid, series);
    }
    let due = reader.due.into_iter().map(|((_, uid, _), (start, title))| Occurrence {
        at: start.at + delay(filter),
        title: truncate(title, TITLE_CHARS_MAX).into_owned(),
        event: TriggerEvent {
            id: id(uid, start.original),
            about: about(&start, zone),
            data: Some(start.event.details(title)),
        },
    });
    Ok(Reading { due: due.collect(), notices: reader.notices })
}

/// The starts of the events that fire in `(from, to]`, within the years that a calendar can write.
pub(crate) fn starts_within(
    filter: &CalendarFilter,
    from: Timestamp,
    to: Timestamp,
) -> RangeInclusive<Timestamp> {
    const YEAR_9999: TimeDelta = TimeDelta::seconds(253_370_764_800);
    let epoch = Timestamp::UNIX_EPOCH;
    let start = |firing: Timestamp| firing.clamp(epoch, epoch + YEAR_9999) - delay(filter);
    start(from) + TimeDelta::nanoseconds(1)..=start(to)
}

fn delay(filter: &CalendarFilter) -> TimeDelta {
    let seconds = |spec: Option<DurationSpec>| spec.map_or(0, |it| Duration::from(it).as_secs());
    TimeDelta::seconds(seconds(filter.after) as i64 - seconds(filter.before) as i64)
}

struct Reader<'a> {
    email: Option<&'a str>,
    /// In its [`comparable`] form.
    title: Option<String>,
    search: Search<'a>,
    shared_steps: usize,
    /// With its title, by start and UID.
    due: BTreeMap<(Timestamp, &'a str, Original), (Start<'a>, &'a str)>,
    notices: Vec<CalendarNotice>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, uid: &'a str, series: &Series<'a>) {
        for rival in &series.rivals {
            let is_near =
                rival.moment(&Property::Dtstart).is_ok_and(|it| self.search.is_near(it.wall));
            let title = rival.title().unwrap_or_default();
            if (is_near || rival.is_recurring()) && self.matches(title) {
                self.note(Flaw::SharedId, title);
            }
        }
        if series.main.is_some_and(|main| main.is_cancelled()) {
            return;
        }
        // An exception that names no title or no people has those of its series.
        let main_title = series.main.and_then(|main| main.title());
        let main_attended =
            series.main.filter(Event::has_people).map(|it| it.is_attended(self.email));
        let main_matches = self.matches(main_title.unwrap_or_default());
        let mut wanted = BTreeMap::new();
        for event in series.main.iter().chain(&series.exceptions) {
            let title = event.title().or(main_title).unwrap_or_default();
            let attended = match &main_attended {
                Some(attended) if !event.has_people() => attended.clone(),
                _ => event.is_attended(self.email),
            };
            let matches = event.title().map_or(main_matches, |title| self.matches(title));
            if matches && !event.is_cancelled() && attended != Ok(false) {
                wanted.insert(std::ptr::from_ref(event.component), (title, attended.err()));
            }
        }
        let Some(&(any_title, _)) = wanted.values().next() else { return };
        let of = |event: Event<'a>| wanted.get(&std::ptr::from_ref(event.component));

        let lent = self.shared_steps.min(SERIES_STEPS_MAX - SERIES_STEPS_MIN);
        self.search.steps = Steps(SERIES_STEPS_MIN + lent);
        let mut flawed = Vec::new();
        let starts = self.search.starts(series, |event| of(event).is_some(), &mut flawed);
        self.shared_steps -= lent.saturating_sub(self.search.steps.0);

        let starts = starts.unwrap_or_else(|flaw| {
            self.note(flaw, main_title.unwrap_or(any_title));
            Vec::new()
        });
        for (event, flaw) in flawed {
            self.note(flaw, of(event).map_or(any_title, |(title, _)| title));
        }
        for start in starts {
            match of(start.event) {
                Some((title, None)) => self.keep(uid, start, title),
                Some((title, Some(flaw))) => self.note(flaw.clone(), title),
                None => {}
            }
        }
    }

    fn matches(&self, title: &str) -> bool {
        self.title.as_ref().is_none_or(|wanted| comparable(title).contains(wanted))
    }

    fn keep(&mut self, uid: &'a str, start: Start<'a>, title: &'a str) {
        self.due.insert((start.at, uid, start.original), (start, title));
        if self.due.len() > DUE_MAX
            && let Some(((at, ..), _)) = self.due.pop_last()
        {
            // Nothing later can be among the earliest, so the next series look no further.
            self.search.to = self.search.to.min(at);
        }
    }

    fn note(&mut self, flaw: Flaw, title: &str) {
        if self.notices.len() < NOTICES_MAX {
            let notice = flaw.notice(title);
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
    }
}

/// A title in lower case, with one form for each accent and for spaces.
fn comparable(title: &str) -> String {
    ComposingNormalizerBorrowed::new_nfkc().normalize(title).to_lowercase()
}

/// The digest of an event's UID. One that has none is known by its title and start.
fn uid(event: Event<'_>) -> String {
    let made_up = || {
        let start = event.moment(&Property::Dtstart).map(|start| start.wall.to_string());
        format!("{}\n{}", start.unwrap_or_default(), event.title().unwrap_or_default())
    };
    let uid = event.text(&Property::Uid).map_or_else(made_up, str::to_owned);
    Digest::of_bytes(uid.as_bytes()).as_str()[..32].to_owned()
}

/// The service keeps these for ever, so their form must not change.
fn id(uid: &str, original: Original) -> String {
    match original {
        Original::Only => format!("calendar:{uid}"),
        Original::Wall(wall) => format!("calendar:{uid}:{}", wall.format("%Y%m%dT%H%M%S")),
        Original::Instant(at) => format!("calendar:{uid}:{}", at.format("%Y%m%dT%H%M%SZ")),
    }
}

fn about(start: &Start<'_>, zone: &Zone) -> String {
    let local = start.at.with_timezone(zone);
    if start.is_all_day {
        format!("an all-day event of the calendar, on {}", local.date_naive())
    } else {
        format!(
            "an event of the calendar, with its start at {} ({zone})",
            local.format(LOCAL_TIME_FORMAT)
        )
    }
}
