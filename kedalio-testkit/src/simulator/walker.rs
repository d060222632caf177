//! A slow reference model of crontab, to test `Schedule` against.
//!
//! It shares no code with `Schedule`: it reads the clock once a minute, and never converts a local
//! time to an instant.

use chrono::{Datelike, NaiveDateTime, TimeDelta, Timelike};
use kedalio_core::Timestamp;
use kedalio_core::time::Zone;

pub const MINUTE: TimeDelta = TimeDelta::minutes(1);

#[derive(Debug)]
pub struct Walker {
    /// For each field, whether it starts with `*`, and a bit for each of its values.
    fields: Vec<(bool, u64)>,
    /// The latest wall time that it has dealt with.
    reached: NaiveDateTime,
}

impl Walker {
    /// Takes numbers only, in lists, ranges and steps. It never goes through a wall time that has
    /// `fired`.
    pub fn new(cron: &str, zone: &Zone, start: Timestamp, fired: Option<NaiveDateTime>) -> Self {
        let bounds = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)];
        let fields = cron.split(' ').zip(bounds);
        let fields = fields.map(|(field, bounds)| (field.starts_with('*'), bits(field, bounds)));
        // The clock may have been further ahead a moment ago.
        let recent = (0..180).map(|back| wall(zone, start - MINUTE * back));
        Self { fields: fields.collect(), reached: recent.chain(fired).max().unwrap() }
    }

    /// Whether it is due at `minute`. Call it for every minute, in order.
    pub fn step(&mut self, zone: &Zone, minute: Timestamp) -> bool {
        let shown = wall(zone, minute);
        if self.follows_clock() {
            return self.matches(shown);
        }
        let mut is_due = false;
        while self.reached < shown {
            self.reached += MINUTE;
            is_due |= self.matches(self.reached);
        }
        is_due
    }

    fn follows_clock(&self) -> bool {
        self.fields[0].0 || self.fields[1].0
    }

    fn matches(&self, wall: NaiveDateTime) -> bool {
        let has = |field: usize, value: u32| self.fields[field].1 >> value & 1 == 1;
        let day = has(2, wall.day());
        let weekday = has(4, wall.weekday().num_days_from_sunday())
            || has(4, wall.weekday().number_from_monday());
        let date =
            if self.fields[2].0 || self.fields[4].0 { day && weekday } else { day || weekday };
        has(0, wall.minute()) && has(1, wall.hour()) && has(3, wall.month()) && date
    }
}

pub fn wall(zone: &Zone, instant: Timestamp) -> NaiveDateTime {
    instant.with_timezone(zone).naive_local()
}

fn bits(field: &str, (min, max): (u32, u32)) -> u64 {
    let values = field.split(',').flat_map(|item| {
        let (range, step) = item.split_once('/').unwrap_or((item, "1"));
        let (from, to) = match range.split_once('-') {
            _ if range == "*" => (min, max),
            Some((from, to)) => (from.parse().unwrap(), to.parse().unwrap()),
            None if item.contains('/') => (range.parse().unwrap(), max),
            None => (range.parse().unwrap(), range.parse().unwrap()),
        };
        (from..=to).step_by(step.parse().unwrap())
    });
    values.fold(0, |bits, value| bits | 1 << value)
}
