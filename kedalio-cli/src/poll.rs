//! The pauses of a wait for another process, which is usually over within milliseconds.

use std::time::{Duration, Instant};

const PAUSE_MIN: Duration = Duration::from_millis(1);
const PAUSE_MAX: Duration = Duration::from_millis(50);

/// Pauses for a small part of the time that the wait has lasted.
pub(crate) async fn pause(since: Instant) {
    tokio::time::sleep((since.elapsed() / 20).clamp(PAUSE_MIN, PAUSE_MAX)).await;
}
