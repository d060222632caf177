//! One `VEVENT`: its text, its times, and whether the owner takes part in it.

use calcard::icalendar::{
    ICalendarComponent, ICalendarEntry, ICalendarParameterName as Parameter,
    ICalendarProperty as Property,
};
use kedalio_core::truncate;

use crate::clock::{Moment, Zones, text};
use crate::limits::{DESCRIPTION_CHARS_MAX, TITLE_CHARS_MAX};
use crate::messages::Flaw;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Event<'a> {
    pub(crate) component: &'a ICalendarComponent,
    /// Of two versions of an event, the later has the greater revision.
    pub(crate) revision: (i64, Option<i64>),
    zones: &'a Zones<'a>,
}

impl<'a> Event<'a> {
    pub(crate) fn new(component: &'a ICalendarComponent, zones: &'a Zones<'a>) -> Self {
        let value = |name| component.property(&name)?.values.first();
        let sequence = value(Property::Sequence).and_then(|it| it.as_integer()).unwrap_or(0);
        let stamp =
            value(Property::Dtstamp).and_then(|it| it.as_partial_date_time()?.to_timestamp());
        Self { component, revision: (sequence, stamp), zones }
    }

    pub(crate) fn text(&self, name: &Property) -> Option<&'a str> {
        text(self.component, name).map(str::trim).filter(|text| !text.is_empty())
    }

    pub(crate) fn title(&self) -> Option<&'a str> {
        self.text(&Property::Summary)
    }

    pub(crate) fn moment(&self, name: &Property) -> Result<Moment, Flaw> {
        let entry = self.component.property(name).ok_or(Flaw::BadTime)?;
        self.zones.moments(entry).next().ok_or(Flaw::BadTime)?
    }

    pub(crate) fn moments(&self, name: &Property) -> Result<Vec<Moment>, Flaw> {
        let entries = self.component.entries.iter().filter(|entry| entry.name == *name);
        // A list may end with a comma.
        let moments = entries.flat_map(|entry| self.zones.moments(entry).zip(&entry.values));
        moments.filter(|(_, value)| value.as_text() != Some("")).map(|(read, _)| read).collect()
    }

    /// Whether it changes one occurrence of a series.
    pub(crate) fn is_exception(&self) -> bool {
        self.component.has_property(&Property::RecurrenceId)
    }

    /// Whether it changes all the later occurrences too.
    pub(crate) fn is_onward(&self) -> bool {
        let original = self.component.property(&Property::RecurrenceId);
        original.is_some_and(|entry| entry.has_parameter(&Parameter::Range))
    }

    pub(crate) fn is_recurring(&self) -> bool {
        [Property::Rrule, Property::Rdate].iter().any(|name| self.component.has_property(name))
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.text(&Property::Status).is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED"))
    }

    pub(crate) fn has_people(&self) -> bool {
        [Property::Organizer, Property::Attendee].iter().any(|it| self.component.has_property(it))
    }

    /// Whether it is the owner's own event, or an invitation that they accepted.
    pub(crate) fn is_attended(&self, email: Option<&str>) -> Result<bool, Flaw> {
        if !self.has_people() {
            return Ok(!self.is_tentative_in_outlook());
        }
        let email = email.ok_or(Flaw::EmailUnknown)?.trim();
        let is_owner = |person: &&ICalendarEntry| {
            address(person).is_some_and(|address| address.trim().eq_ignore_ascii_case(email))
        };
        let guests = self.component.properties(&Property::Attendee).filter(is_owner);
        let answers = guests.map(|guest| guest.parameter(&Parameter::Partstat)?.as_text());
        let answers: Vec<_> = answers.collect();
        if self.component.property(&Property::Organizer).filter(is_owner).is_some() {
            Ok(!answers.contains(&Some("DECLINED")))
        } else if answers.is_empty() {
            Err(Flaw::NotInvited)
        } else {
            Ok(answers.iter().all(|answer| *answer == Some("ACCEPTED")))
        }
    }

    /// A calendar that Outlook publishes names no people. There, this is all that shows of an
    /// invitation that has no answer yet.
    fn is_tentative_in_outlook(&self) -> bool {
        self.component.entries.iter().any(|entry| {
            let is = |text: &str, word| text.trim().eq_ignore_ascii_case(word);
            matches!(&entry.name, Property::Other(name) if is(name, "X-MICROSOFT-CDO-BUSYSTATUS"))
                && entry.values.iter().filter_map(|it| it.as_text()).any(|it| is(it, "TENTATIVE"))
        })
    }

    /// What its author wrote, for the agent to get as outside data.
    pub(crate) fn details(&self, title: &str) -> String {
        let parts = [
            ("Title", Some(title), TITLE_CHARS_MAX),
            ("Place", self.text(&Property::Location), TITLE_CHARS_MAX),
            ("Description", self.text(&Property::Description), DESCRIPTION_CHARS_MAX),
        ];
        let lines = parts
            .into_iter()
            .filter_map(|(label, text, max)| Some(format!("{label}: {}", truncate(text?, max))));
        Vec::from_iter(lines).join("\n")
    }
}

/// Apple names a person by an id, with the mail address in a parameter.
fn address(person: &ICalendarEntry) -> Option<&str> {
    let value = person.values.first()?.as_text()?;
    match value.split_once(':') {
        Some((scheme, address)) if scheme.eq_ignore_ascii_case("mailto") => Some(address),
        _ => person.parameter(&Parameter::Email).map_or(Some(value), |email| email.as_text()),
    }
}
