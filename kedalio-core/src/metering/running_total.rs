//! Turns the running totals that an unmetered engine reports into amounts to book.

use std::collections::BTreeMap;

use super::Usage;
use crate::Usd;

/// What an engine says that it has used so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Its tokens and searches.
    pub usage: Usage,
    /// Its own estimate of their cost.
    pub cost: Usd,
}

/// The latest [`Reading`] of each model or session. Collect one from readings that are booked
/// already, such as those of a resumed conversation.
#[derive(Clone, Debug, Default)]
pub struct RunningTotal(BTreeMap<String, Reading>);

impl RunningTotal {
    /// What `reading` adds to the previous one of `key`. A counter that fell has been reset, so
    /// then all of `reading` is new. Readings must therefore come in order.
    pub fn growth(&self, key: &str, reading: Reading) -> Reading {
        self.0.get(key).and_then(|previous| reading.checked_sub(previous)).unwrap_or(reading)
    }

    /// Gives the [growth](Self::growth), and remembers `reading`.
    pub fn advance(&mut self, key: &str, reading: Reading) -> Reading {
        let growth = self.growth(key, reading);
        self.0.insert(key.to_owned(), reading);
        growth
    }
}

impl FromIterator<(String, Reading)> for RunningTotal {
    fn from_iter<I: IntoIterator<Item = (String, Reading)>>(readings: I) -> Self {
        Self(readings.into_iter().collect())
    }
}

impl Reading {
    fn checked_sub(&self, previous: &Self) -> Option<Self> {
        let (now, before) = (self.usage, previous.usage);
        let usage = Usage {
            input: now.input.checked_sub(before.input)?,
            cache_read: now.cache_read.checked_sub(before.cache_read)?,
            cache_write: now.cache_write.checked_sub(before.cache_write)?,
            cache_write_1h: now.cache_write_1h.checked_sub(before.cache_write_1h)?,
            output: now.output.checked_sub(before.output)?,
            searches: now.searches.checked_sub(before.searches)?,
            is_regional: now.is_regional,
        };
        (self.cost >= previous.cost)
            .then(|| Self { usage, cost: self.cost.saturating_sub(previous.cost) })
    }
}
