//! Where the money went, and the caps on it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{Days, NaiveDate, TimeDelta};
use kedalio_core::spending::{Caps, Spending, Usage, start_of_day};
use kedalio_core::time::Zone;
use kedalio_core::{Timestamp, Usd};

use crate::macros::{bodies, present};
use crate::schema;

/// Costs are summed over slots of this length. Every zone's days begin at the start of one.
pub const SLOT: TimeDelta = TimeDelta::minutes(15);
/// How many days a report covers by default.
pub const DAYS: u32 = 30;
/// The most days that a report covers.
pub const DAYS_MAX: u32 = 366;

/// What was booked for one project, assignment and model in one [`SLOT`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "a name is empty where there is none")]
pub struct Booking {
    pub slot: Timestamp,
    pub project: String,
    pub assignment: String,
    pub model: String,
    pub cost: Usd,
}

bodies! {
    /// The caps to change. One that is left out stays, and `null` removes one.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct CapsChange {
        /// Whose caps. With none, those on all teams together.
        pub project: Option<String> as Option<schema::Name>,
        /// The most for a day of the owner's calendar.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub daily: Option<Option<Usd>> as Option<Usd>,
        /// The most for a month.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub monthly: Option<Option<Usd>> as Option<Usd>,
    }

    /// The caps on a project or on all teams, and what counts against them now.
    pub struct CapsView {
        /// None for all teams together.
        pub project: Option<String>,
        /// Its caps.
        pub caps: Caps,
        /// What counts against them.
        pub usage: Usage,
    }

    /// What was spent in the last days.
    pub struct SpendReport {
        /// The sum.
        pub total: Usd,
        /// Each day of the owner's calendar, up to today.
        pub days: Vec<DaySpend>,
        /// By project, the highest first.
        pub projects: Vec<Share>,
        /// By assignment.
        pub assignments: Vec<Share>,
        /// By each agent's model.
        pub models: Vec<Share>,
    }

    /// What was spent on one day.
    pub struct DaySpend {
        /// The day.
        pub day: NaiveDate,
        /// What was booked on it.
        pub cost: Usd,
    }

    /// What one project, assignment or model took.
    pub struct Share {
        /// None for the teams that have no project, no assignment, or no known model.
        pub name: Option<String>,
        /// The start of an assignment's brief, if its name was made up.
        pub title: Option<String>,
        /// Its part of the total.
        pub cost: Usd,
    }
}

impl CapsChange {
    /// `old` with the change.
    pub fn applied_to(&self, old: Caps) -> Caps {
        Caps {
            daily: self.daily.unwrap_or(old.daily),
            monthly: self.monthly.unwrap_or(old.monthly),
        }
    }
}

impl CapsView {
    /// Those of a project, or with none those on all teams.
    pub fn of(spending: &Spending, project: Option<&str>) -> Self {
        let (caps, usage) = (spending.caps().of(project), spending.usage(project));
        Self { project: project.map(str::to_owned), caps, usage }
    }
}

impl SpendReport {
    /// When a report of so many `days`, today included, begins.
    pub fn start(now: Timestamp, zone: &Zone, days: u32) -> Timestamp {
        let before = Days::new(u64::from(days.clamp(1, DAYS_MAX)) - 1);
        start_of_day(now.with_timezone(zone).date_naive() - before, zone)
    }

    /// The report of the `bookings` from `start` to `now`.
    pub fn new((start, now): (Timestamp, Timestamp), zone: &Zone, bookings: &[Booking]) -> Self {
        let day_of = |at: Timestamp| at.with_timezone(zone).date_naive();
        let all = day_of(start).iter_days().take_while(|day| *day <= day_of(now));
        let mut days: BTreeMap<_, _> = all.map(|day| (day, Usd::ZERO)).collect();
        for booking in bookings {
            *days.entry(day_of(booking.slot)).or_default() += booking.cost;
        }
        Self {
            total: days.values().copied().sum(),
            days: days.into_iter().map(|(day, cost)| DaySpend { day, cost }).collect(),
            projects: shares(bookings, |booking| &booking.project),
            assignments: shares(bookings, |booking| &booking.assignment),
            models: shares(bookings, |booking| &booking.model),
        }
    }
}

fn shares(bookings: &[Booking], name_of: fn(&Booking) -> &String) -> Vec<Share> {
    let mut sums = BTreeMap::<_, Usd>::new();
    for booking in bookings.iter().filter(|booking| booking.cost > Usd::ZERO) {
        *sums.entry(name_of(booking)).or_default() += booking.cost;
    }
    let share = |(name, cost): (&String, _)| Share {
        name: Some(name.clone()).filter(|name| !name.is_empty()),
        title: None,
        cost,
    };
    let mut shares = Vec::from_iter(sums.into_iter().map(share));
    shares.sort_by_key(|share| Reverse(share.cost));
    shares
}
