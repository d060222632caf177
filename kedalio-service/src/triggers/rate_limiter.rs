//! The rate limit on webhook deliveries. Each server counts its own.

use std::collections::HashMap;

use kedalio_core::Timestamp;
use parking_lot::Mutex;

use crate::{RateLimit, Result};

const DELIVERIES_PER_MINUTE_MAX: u32 = 300;

#[derive(Debug, Default)]
pub(crate) struct RateLimiter(Mutex<Minute>);

#[derive(Debug, Default)]
struct Minute {
    start: Timestamp,
    deliveries: HashMap<String, u32>,
}

impl RateLimiter {
    /// Only authentic deliveries are counted, so a stranger cannot shut the sender out.
    pub(super) fn admit(&self, webhook: &str, now: Timestamp) -> Result<()> {
        let mut minute = self.0.lock();
        if (now - minute.start).num_minutes() != 0 {
            *minute = Minute { start: now, deliveries: HashMap::new() };
        }
        let count = minute.deliveries.entry(webhook.to_owned()).or_default();
        if *count == DELIVERIES_PER_MINUTE_MAX {
            return Err(RateLimit::TooManyDeliveries { max: DELIVERIES_PER_MINUTE_MAX }.into());
        }
        *count += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    #[test]
    fn the_limit_applies_to_one_webhook_and_one_minute() {
        let (limiter, now) = (RateLimiter::default(), "2027-01-04T08:00:30Z".parse().unwrap());
        assert_eq!((0..1_000).filter(|_| limiter.admit("loud", now).is_ok()).count(), 300);
        assert!(limiter.admit("quiet", now).is_ok());
        assert!(limiter.admit("loud", now + TimeDelta::seconds(59)).is_err());
        assert!(limiter.admit("loud", now + TimeDelta::seconds(60)).is_ok());
    }
}
