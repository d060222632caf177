//! The service's clock, and the timing that its loops and long polls share.

use std::time::Duration;

use chrono::{SubsecRound, TimeDelta, Utc};
use kedalio_api::clock::SteadyClock;
use kedalio_core::Timestamp;
use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::time::Instant;

/// The name of the setting that has the log of the clock.
pub(crate) const CLOCK_LOG: &str = "servers";

/// It runs on while the machine sleeps, so waking is no jump.
#[cfg(target_os = "linux")]
const UPTIME: ClockId = ClockId::Boottime;
#[cfg(not(target_os = "linux"))]
const UPTIME: ClockId = ClockId::Monotonic;

static CLOCK: Mutex<SteadyClock> = Mutex::new(SteadyClock::new());

/// The time, to the microsecond that the store keeps. A jump of the clock counts once it has lasted.
pub(crate) fn now() -> Timestamp {
    let mut clock = CLOCK.lock();
    clock.read(Utc::now(), clock_gettime(UPTIME).try_into().unwrap_or_default()).trunc_subsecs(6)
}

pub(crate) fn take_jump() -> Option<TimeDelta> {
    CLOCK.lock().take_jump()
}

/// Short enough that a timer fires within a second.
pub(crate) const TICK: Duration = Duration::from_millis(200);

/// The longest that one call waits for a change.
const WAIT_MAX: Duration = Duration::from_secs(60);

pub(crate) fn wait_until(timeout: Duration) -> Instant {
    Instant::now() + timeout.min(WAIT_MAX)
}
