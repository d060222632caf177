//! When a morning report is due.

use chrono::{NaiveDate, TimeZone};
use kedalio_core::Timestamp;
use kedalio_core::time::{Schedule, TimeOfDay};

/// Where the last morning report ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported {
    /// Its day on the owner's clock, or none before the first report.
    pub day: Option<NaiveDate>,
    /// When it was made. Before the first report, when a server first ran.
    pub until: Timestamp,
}

impl Reported {
    /// The day whose report is due `now`, for an owner who reads it at `time` in `zone`.
    ///
    /// A day has at most one, however the zone or the time is changed. After days of downtime only
    /// the latest is due, and it covers them all.
    pub fn due(self, now: Timestamp, time: TimeOfDay, zone: &impl TimeZone) -> Option<NaiveDate> {
        let mornings = Schedule::daily(time);
        let latest = mornings.times_after(zone, self.until).take_while(|at| *at <= now).last()?;
        Some(latest.with_timezone(zone).date_naive()).filter(|day| Some(*day) > self.day)
    }
}
