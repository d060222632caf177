//! Schedules, dates as people type them, and time zones.
//!
//! ```
//! use kedalio_core::time::{Language, Schedule, Zone};
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (schedule, rome): (Schedule, Zone) = ("0 8 * * mon-fri".parse()?, "Europe/Rome".parse()?);
//! assert_eq!(schedule.describe(Language::En), "Every weekday at 08:00");
//! assert_eq!("ogni lunedì alle 9:30".parse::<Schedule>()?.to_string(), "30 9 * * 1");
//!
//! let saturday = "2027-01-02T12:00:00Z".parse()?;
//! assert_eq!(schedule.next_after(&rome, saturday), Some("2027-01-04T07:00:00Z".parse()?));
//! # Ok(())
//! # }
//! ```
//!
//! Schedules and dates take any [`chrono::TimeZone`], such as a zone of `chrono-tz`:
//!
//! ```
//! use chrono_tz::Europe::Rome;
//! use kedalio_core::time::{Schedule, parse_date};
//!
//! let now = "2027-01-02T12:00:00Z".parse()?;
//! let monday = parse_date("2027-01-04 08:00", now, &Rome)?;
//! assert_eq!("0 8 * * mon".parse::<Schedule>()?.next_after(&Rome, now), Some(monday));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Zone`] is a time zone with newer rules than those of `chrono-tz`.

mod cron_field;
mod cron_text;
mod date;
mod describe;
mod language;
mod names;
mod schedule;
mod words;
mod zone;

pub use self::cron_field::{CronField, CronFieldError};
pub use self::date::{DateError, TimeOfDay, looks_like_date, parse_date};
pub use self::language::Language;
pub use self::schedule::{ClockChange, Schedule, ScheduleError};
pub use self::words::WordsError;
pub use self::zone::{Zone, ZoneOffset};

/// Nothing is planned beyond the years that RFC 3339 can write.
const YEAR_MAX: i32 = 9999;

/// How a time on a wall clock is shown, in a form that [`parse_date`] reads back.
pub const LOCAL_TIME_FORMAT: &str = "%Y-%m-%d %H:%M";
