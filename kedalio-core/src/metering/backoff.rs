//! How long to wait before a model call is tried again, so that an outage costs little.

use std::time::Duration;

use crate::{Delay, DelayCause, Timestamp};

const FREE_PAUSE_MAX: Duration = Duration::from_secs(30);
const PROBING_MIN: Duration = Duration::from_secs(5 * 60);
/// Past any deadline that a run has by default.
const PAUSE_MAX: Duration = Duration::from_secs(24 * 60 * 60);

/// A try that failed for a cause that may pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What went wrong.
    pub cause: DelayCause,
    /// Whether the model may have worked, so that the try is booked as an estimate.
    pub may_have_cost: bool,
    /// How long the other side asks to be left alone.
    pub retry_after: Option<Duration>,
}

/// The faults since the last success.
///
/// Free tries come every half minute at least. Each try that may have cost money makes the next
/// pause four times as long, so a day of them is nine estimates at most.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backoff {
    free: u32,
    costly: u32,
    since: Option<Timestamp>,
    probes_until: Option<Timestamp>,
}

impl Fault {
    /// One that is known to have cost nothing.
    pub fn free(cause: DelayCause) -> Self {
        Self { cause, may_have_cost: false, retry_after: None }
    }

    /// One after which the model may have worked on.
    pub fn costly(cause: DelayCause) -> Self {
        Self { may_have_cost: true, ..Self::free(cause) }
    }
}

impl Backoff {
    /// Notes a fault, and says how long to wait, with the delay to show meanwhile.
    pub fn after(&mut self, now: Timestamp, fault: Fault) -> (Duration, Delay) {
        let seconds = |factor: u64, tries| Duration::from_secs(factor.saturating_pow(tries));
        let pause = if fault.may_have_cost {
            self.costly += 1;
            seconds(4, self.costly) / 2
        } else {
            self.free = self.free.saturating_add(1);
            (seconds(2, self.free) / 2).min(FREE_PAUSE_MAX)
        };
        let pause = pause.max(fault.retry_after.unwrap_or_default()).min(PAUSE_MAX);
        if fault.may_have_cost {
            self.probes_until = Some(now + (pause * 2).max(PROBING_MIN));
        }
        let since = *self.since.get_or_insert(now);
        (pause, Delay { cause: fault.cause, since, until: Some(now + pause) })
    }

    /// Whether a free request should show that the fault is over, before a call is risked. That
    /// ends in time, since a gateway may fail every such request.
    pub fn should_probe(&self, now: Timestamp) -> bool {
        self.probes_until.is_some_and(|until| now < until)
    }

    /// Whether a try has been booked as an estimate. The next should then risk as little as it can.
    pub fn is_wary(&self) -> bool {
        self.costly > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses(fault: Fault, count: usize) -> Vec<u64> {
        let mut backoff = Backoff::default();
        (0..count).map(|_| backoff.after(Timestamp::UNIX_EPOCH, fault).0.as_secs()).collect()
    }

    #[test]
    fn free_tries_stay_frequent_and_a_day_has_nine_costly_ones() {
        let free = pauses(Fault::free(DelayCause::Network), 100);
        assert_eq!((&free[..6], free[99]), (&[1, 2, 4, 8, 16, 30][..], 30));
        let costly = pauses(Fault::costly(DelayCause::Gateway), 100);
        assert_eq!(costly[..3], [2, 8, 32]);
        assert!(costly[..9].iter().sum::<u64>() > PAUSE_MAX.as_secs());
    }

    #[test]
    fn a_named_pause_is_kept_to_within_reason() {
        for (asked, waited) in [(0, 1), (120, 120), (u64::MAX, PAUSE_MAX.as_secs())] {
            let retry_after = Some(Duration::from_secs(asked));
            let fault = Fault { retry_after, ..Fault::free(DelayCause::RateLimited) };
            assert_eq!(pauses(fault, 1), [waited]);
        }
    }
}
