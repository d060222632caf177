//! How many deliveries a hook takes in a minute. Each server counts its own.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use kedalio_core::Timestamp;

use crate::{Error, Result};

const DELIVERIES_A_MINUTE_MAX: u32 = 300;

#[derive(Debug, Default)]
pub(crate) struct Floodgate(Mutex<Minute>);

#[derive(Debug, Default)]
struct Minute {
    start: Timestamp,
    deliveries: HashMap<String, u32>,
}

impl Floodgate {
    /// Only authentic deliveries are counted, so a stranger cannot shut the sender out.
    pub(super) fn admit(&self, hook: &str, now: Timestamp) -> Result<()> {
        let mut minute = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if (now - minute.start).num_minutes() != 0 {
            *minute = Minute { start: now, deliveries: HashMap::new() };
        }
        let count = minute.deliveries.entry(hook.to_owned()).or_default();
        if *count == DELIVERIES_A_MINUTE_MAX {
            return Err(Error::Flooded(format!(
                "a hook takes {DELIVERIES_A_MINUTE_MAX} deliveries a minute; send this one again later"
            )));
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
    fn a_flood_shuts_only_its_own_hook_and_only_for_the_minute() {
        let (gate, now) = (Floodgate::default(), "2027-01-04T08:00:30Z".parse().unwrap());
        assert_eq!((0..1_000).filter(|_| gate.admit("loud", now).is_ok()).count(), 300);
        assert!(gate.admit("quiet", now).is_ok());
        assert!(gate.admit("loud", now + TimeDelta::seconds(59)).is_err());
        assert!(gate.admit("loud", now + TimeDelta::seconds(60)).is_ok());
    }
}
