//! Telling a wrong clock from the passing of time.
//!
//! [`SteadyClock`] ignores a jump that does not last. [`ClockLog`] finds one that did, once the
//! clock has come back.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::Duration;

use chrono::TimeDelta;
use kedalio_core::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Finding, Health};

/// A smaller step is an ordinary correction, or the difference between two servers.
const TOLERANCE: TimeDelta = TimeDelta::minutes(5);
/// How long a jump must last to be believed.
const PROBATION: Duration = Duration::from_secs(120);
/// How often the log is brought up to date.
const LOGGED_EVERY: TimeDelta = TimeDelta::minutes(10);
/// A longer time with no entry is a gap: a downtime, or a jump.
const GAP_MIN: TimeDelta = TimeDelta::hours(1);
const GAPS_KEPT: usize = 8;
/// How long after a gap the clock may turn out to have been ahead.
const GAP_KEPT_FOR: TimeDelta = TimeDelta::days(30);
/// How long `doctor` reports a jump.
const REPORTED_FOR: TimeDelta = TimeDelta::days(7);

/// The machine's clock, checked against its uptime, which nobody can set.
#[derive(Clone, Debug, Default)]
pub struct SteadyClock {
    /// The last time that was believed, and the uptime then.
    trusted: Option<(Timestamp, Duration)>,
    /// The uptime at which the clock left that course.
    doubted_since: Option<Duration>,
    jump: Option<TimeDelta>,
}

impl SteadyClock {
    /// One that believes its first reading.
    pub const fn new() -> Self {
        Self { trusted: None, doubted_since: None, jump: None }
    }

    /// The time, when the clock shows `wall` at this `uptime`.
    pub fn read(&mut self, wall: Timestamp, uptime: Duration) -> Timestamp {
        let expected = self.trusted.map_or(wall, |(at, then)| at + uptime.saturating_sub(then));
        if (wall - expected).abs() > TOLERANCE {
            if self.doubted_since.is_none() {
                self.jump = Some(wall - expected);
            }
            if uptime.saturating_sub(*self.doubted_since.get_or_insert(uptime)) < PROBATION {
                return expected;
            }
        }
        (self.trusted, self.doubted_since) = (Some((wall, uptime)), None);
        wall
    }

    /// How far the clock has jumped, once for each jump.
    pub fn take_jump(&mut self) -> Option<TimeDelta> {
        self.jump.take()
    }
}

/// The times at which servers have run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClockLog {
    /// The latest of them.
    seen: Option<Timestamp>,
    /// The longest recent stretches in which none ran.
    gaps: Vec<Range<Timestamp>>,
    /// When the latest jump was noticed.
    jumped_at: Option<Timestamp>,
}

/// What the time says of the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockChange {
    /// It is back in a gap, so it was this far ahead since. What it planned then must be taken back.
    CameBack(TimeDelta),
    /// It shows a time that servers have run through already, so it is at least this far behind.
    /// Nothing is taken back, and so nothing fires twice.
    Behind(TimeDelta),
}

impl ClockLog {
    /// Whether a log that was brought up to date `at` that time needs it again.
    pub fn is_due(at: Timestamp, now: Timestamp) -> bool {
        !(at - TOLERANCE..at + LOGGED_EVERY).contains(&now)
    }

    /// Notes that a server runs `now`.
    pub fn observe(&mut self, now: Timestamp) -> Option<ClockChange> {
        let seen = *self.seen.get_or_insert(now);
        if now >= seen - TOLERANCE {
            self.gaps.retain(|gap| now - gap.end < GAP_KEPT_FOR);
            self.gaps.extend((now - seen > GAP_MIN).then_some(seen..now));
            self.gaps.sort_by_key(|gap| Reverse(gap.end - gap.start));
            self.gaps.truncate(GAPS_KEPT);
            self.seen = Some(seen.max(now));
            return None;
        }
        if !self.gaps.iter().any(|gap| (gap.start - TOLERANCE..gap.end).contains(&now)) {
            return Some(ClockChange::Behind(seen - now));
        }
        self.gaps.retain(|gap| gap.end <= now);
        self.seen = Some(now);
        Some(ClockChange::CameBack(seen - now))
    }

    /// Notes that the clock has jumped.
    pub fn note_jump(&mut self, now: Timestamp) {
        self.jumped_at = Some(now);
    }

    /// The latest time that is sure to have come. After a gap, that is its start for a day.
    pub fn certain_time(&self, now: Timestamp) -> Timestamp {
        let recent = self.gaps.iter().filter(|gap| now - gap.end < TimeDelta::days(1));
        let seen = self.seen.filter(|seen| now - *seen > GAP_MIN);
        recent.map(|gap| gap.start).chain(seen).fold(now, Timestamp::min)
    }

    /// What `doctor` says of the clock.
    pub fn finding(&self, now: Timestamp) -> Finding {
        let minute = |at: Timestamp| at.format("%Y-%m-%d %H:%M UTC");
        let (health, text) = match (self.seen, self.jumped_at) {
            (Some(seen), _) if now < seen - TOLERANCE => (
                Health::Problem,
                format!(
                    "shows {}, though a server has run at {}; set the time",
                    minute(now),
                    minute(seen)
                ),
            ),
            (_, Some(at)) if (now - at).abs() < REPORTED_FOR => (
                Health::Note,
                format!("jumped at {}; check this machine's time service", minute(at)),
            ),
            _ => (Health::Ok, "has not jumped in the last week".to_owned()),
        };
        Finding::new("clock", health, text)
    }
}
