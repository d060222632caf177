//! The service's clock, and the timing that its loops and long polls share.

use std::time::Duration;

use chrono::{SubsecRound, Utc};
use kedalio_core::Timestamp;
use tokio::time::Instant;

/// The time, to the microsecond that the store keeps.
pub(crate) fn now() -> Timestamp {
    Utc::now().trunc_subsecs(6)
}

/// Short enough that a timer fires within a second.
pub(crate) const TICK: Duration = Duration::from_millis(200);

/// The longest that one call waits for a change.
const WAIT_MAX: Duration = Duration::from_secs(60);

pub(crate) fn wait_until(timeout: Duration) -> Instant {
    Instant::now() + timeout.min(WAIT_MAX)
}
