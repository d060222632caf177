//! Why a calendar, or one of its events, cannot be read.

use std::rc::Rc;

use kedalio_core::messages;
use kedalio_core::validate::quoted;

use crate::limits::REPEATS_A_DAY_MAX;

messages! {
    /// Why a calendar cannot be saved or read. None has more of its address than the host.
    pub enum CalendarError {
        CalendarBadAddress => "a calendar's address starts with https:// or webcal://";
        CalendarPlainHttp => "plain http would show the calendar to the network; use its https address";
        CalendarLoginInAddress => "take the user and password out of the address, and give them as the calendar's login";
        CalendarHalfLogin => "a calendar's login needs both a user and a password";
        CalendarBadUser => "a calendar's user cannot be blank, or have a colon or a control character";
        CalendarBadEmail { text: String } => "{text} is not a mail address; write one like owner@example.com";
        CalendarSettingTooLong { max: usize } => "a calendar's address, login and title to match can each have {max} bytes";
        CalendarUnnamed => "name a saved calendar";
        CalendarBlankTitle => "the title to match is blank; leave it out to match every event";
        CalendarBeforeAndAfter => "an assignment fires before an event's start or after it, not both";
        CalendarUnreachable { host: String, cause: String } => "cannot reach the calendar at {host}: {cause}";
        CalendarSilent { host: String, seconds: u64 } => "{host} did not send the calendar within {seconds} seconds";
        CalendarUnavailable { host: String, status: u16 } => "{host} cannot give the calendar now (HTTP {status})";
        CalendarLoginRefused { host: String } => "{host} refused the calendar's user and password, or does not let them read it";
        CalendarLoginNeeded { host: String } => "{host} wants a login for this calendar; give a user and a password, or use its private address";
        CalendarNotFound { host: String } => "{host} has no calendar at this address; a private address stops working when it is reset";
        CalendarRefused { host: String, status: u16 } => "{host} refused to give the calendar (HTTP {status})";
        CalendarMoved { host: String } => "the calendar has moved to {host}, which is not sent its password; save it with its new address";
        CalendarBadRedirect { host: String } => "{host} redirects in a circle, or to an address that is not safe for a calendar";
        CalendarNotCaldav { host: String } => "this address at {host} is not a CalDAV calendar; use the address of one calendar, not of the account";
        CalendarNotIcs => "the address gives something that is not a calendar, such as a web page; use the calendar's iCal (ICS) address";
        CalendarTruncated => "the calendar came incomplete, so none of it was used";
        CalendarTooLarge { max: usize } => "the calendar is larger than {max} MiB; use a smaller one, or CalDAV";
    }

    /// Why a matching event fires nothing, while the others do. A `title` or a `zone` is quoted.
    pub enum CalendarNotice {
        CalendarUnknownZone { title: String, zone: String } => "the event {title} does not fire: its time zone {zone} is unknown, and the calendar does not define it";
        CalendarBadTime { title: String } => "the event {title} does not fire: its start, or a date of its series, is missing or is not a date";
        CalendarBadRecurrence { title: String } => "the event {title} does not fire: its rule of recurrence is not valid, or not supported";
        CalendarTooFrequent { title: String, max: usize } => "the event {title} does not fire: it repeats more than {max} times a day";
        CalendarEndlessRecurrence { title: String } => "the event {title} does not fire: its recurrence takes too many steps to follow; start the series again from a recent date";
        CalendarEmailUnknown { title: String } => "the event {title} does not fire: it has an organizer or guests; save the calendar with your mail address, to tell whether you accepted it";
        CalendarNotInvited { title: String } => "the event {title} does not fire: your mail address is neither its organizer nor one of its guests";
        CalendarSharedId { title: String } => "the event {title} does not fire: another event has the same UID";
        CalendarNotUtf8 => "some of the calendar's text is not UTF-8, so a title with accents may not match";
    }
}

impl CalendarError {
    /// Whether it may pass with nothing done by the owner.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::CalendarUnreachable { .. }
                | Self::CalendarSilent { .. }
                | Self::CalendarUnavailable { .. }
                | Self::CalendarTruncated
        )
    }
}

/// A [`CalendarNotice`] that has yet to be given its event's title.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Flaw {
    UnknownZone(Rc<str>),
    BadTime,
    BadRecurrence,
    TooFrequent,
    EndlessRecurrence,
    EmailUnknown,
    NotInvited,
    SharedId,
}

impl Flaw {
    pub(crate) fn notice(self, title: &str) -> CalendarNotice {
        let (title, max) = (quoted(title), REPEATS_A_DAY_MAX);
        match self {
            Self::UnknownZone(zone) => {
                CalendarNotice::CalendarUnknownZone { title, zone: quoted(&zone) }
            }
            Self::BadTime => CalendarNotice::CalendarBadTime { title },
            Self::BadRecurrence => CalendarNotice::CalendarBadRecurrence { title },
            Self::TooFrequent => CalendarNotice::CalendarTooFrequent { title, max },
            Self::EndlessRecurrence => CalendarNotice::CalendarEndlessRecurrence { title },
            Self::EmailUnknown => CalendarNotice::CalendarEmailUnknown { title },
            Self::NotInvited => CalendarNotice::CalendarNotInvited { title },
            Self::SharedId => CalendarNotice::CalendarSharedId { title },
        }
    }
}
