//! Reads a calendar, and finds the events that fire an assignment.
//!
//! ```
//! use kedalio_calendar::{Calendar, Feed, occurrences};
//! use kedalio_core::assignment::CalendarFilter;
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let feed = Feed::new(
//!     b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:release\nSUMMARY:Release\n\
//!       DTSTART;TZID=Europe/Rome:20200106T090000\nRRULE:FREQ=WEEKLY\nEND:VEVENT\nEND:VCALENDAR",
//! )?;
//! let calendar = Calendar { user: None, email: None };
//! let before = Some("15m".parse()?);
//! let filter = CalendarFilter { name: "work".into(), title: None, before, after: None };
//! let (from, to) = ("2027-01-01T00:00:00Z".parse()?, "2027-01-08T00:00:00Z".parse()?);
//!
//! let reading = occurrences(&feed, &calendar, &filter, &"UTC".parse()?, from, to)?;
//! assert_eq!(reading.due[0].at.to_string(), "2027-01-04 07:45:00 UTC");
//! # Ok(())
//! # }
//! ```
//!
//! The rules do no I/O and read no clock. `fetch` is behind the feature `client`.
#![warn(missing_docs)]

#[cfg(feature = "client")]
mod caldav;
#[cfg(feature = "client")]
mod client;
mod clock;
mod event;
mod feed;
pub mod limits;
mod messages;
mod reading;
mod recurrence;
mod series;
mod settings;
mod strict;
#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "client")]
pub use self::client::fetch;
pub use self::feed::Feed;
pub use self::messages::{CalendarError, CalendarNotice};
pub use self::reading::{Occurrence, Reading, occurrences};
pub use self::settings::{Access, Calendar, check_access, check_filter};
