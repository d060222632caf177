//! The assignment machine: work with a "when", and exactly one firing for each time it is due.
//!
//! ```
//! use kedalio_core::assignment::{Assignment, FiringState, Plan, When};
//! use kedalio_core::time::Zone;
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let when = When::Cron { cron: "0 8 * * *".parse()? };
//! let plan = Plan::new("Check production", "work/shop", when);
//! let now = "2027-01-04T07:00:00Z".parse()?;
//! let (mut assignment, _events) = Assignment::create(now, "health".parse()?, plan, Zone::utc())?;
//!
//! let due = assignment.poll_timeout().expect("it has a schedule");
//! assignment.handle_timeout(due);
//!
//! // The caller starts the team, and stores it together with these events.
//! let number = assignment.startable().expect("nothing is in its way").number;
//! let events = assignment.start(due, number, "k3f9x2abcd".parse()?)?;
//! assert_eq!(events.iter().find_map(|event| event.firing()).unwrap().state, FiringState::Started);
//! # Ok(())
//! # }
//! ```
//!
//! As with a team, a command checks everything before it records anything, and only events alter
//! the state. The machine keeps no history: the caller stores the firings that come out, and with
//! them which events have fired.

mod backlog;
mod chain;
mod commands;
mod edit;
mod event;
mod filters;
mod firing;
mod plan;
mod timeline;
mod view;
mod when;

use std::collections::BTreeMap;

use chrono::{NaiveDate, NaiveDateTime};
use serde::{Deserialize, Serialize};

pub use self::chain::check_chain;
pub use self::event::{AssignmentEvent, AssignmentEventKind};
pub use self::filters::{CalendarFilter, MailFilter};
pub use self::firing::{Firing, FiringState, Origin, SkipReason, TriggerEvent};
pub use self::plan::{Audience, Plan};
pub use self::view::{AssignmentState, AssignmentView, Related};
pub use self::when::{Backlog, Group, Webhook, When};
pub use crate::id::AssignmentId;
use crate::time::Zone;
use crate::{Result, TeamId, Timestamp, Usd};

/// One assignment. Its serde form is a snapshot, whose size does not grow with its history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    id: AssignmentId,
    plan: Plan,
    zone: Zone,
    created_at: Timestamp,
    state: AssignmentState,
    /// Its next due time.
    next: Option<Timestamp>,
    last: Option<DueTime>,
    latest: Option<Firing>,
    waiting: BTreeMap<u64, Firing>,
    live: BTreeMap<u64, TeamId>,
    /// When its last team ended. A firing's grace does not run while it waits its turn.
    free_since: Timestamp,
    day: Option<DailyCharge>,
}

/// A due time that has had its firing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DueTime {
    due: Timestamp,
    /// What the owner's clock showed then.
    wall: NaiveDateTime,
}

/// What counts against the daily cap: the teams that started on one day of the owner's calendar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DailyCharge {
    date: NaiveDate,
    first_start: Timestamp,
    charged: Usd,
}

/// One command in progress: its time, and the changes made so far.
struct AssignmentStep<'a> {
    assignment: &'a mut Assignment,
    now: Timestamp,
    events: Vec<AssignmentEvent>,
}

impl Assignment {
    /// Makes an assignment on the owner's `zone`, and gives its first events.
    pub fn create(
        now: Timestamp,
        id: AssignmentId,
        plan: Plan,
        zone: Zone,
    ) -> Result<(Self, Vec<AssignmentEvent>)> {
        plan.validate()?;
        let next = plan.when.next_times(now, &zone, 1)?.pop();
        let mut assignment = Self::empty(now, id.clone(), plan.clone(), zone.clone());
        let events = assignment.step(now, |step| {
            step.record(AssignmentEventKind::Created { id, plan: Box::new(plan), zone });
            step.record(AssignmentEventKind::Planned { next, last: None });
        });
        Ok((assignment, events))
    }

    /// Its name.
    pub fn id(&self) -> &AssignmentId {
        &self.id
    }

    /// When it was made, which distinguishes it from a deleted one of the same name.
    pub fn created_at(&self) -> Timestamp {
        self.created_at
    }

    /// What it does, and when.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The zone whose clock it follows.
    pub fn zone(&self) -> &Zone {
        &self.zone
    }

    /// Its newest firing.
    pub fn latest(&self) -> Option<&Firing> {
        self.latest.as_ref()
    }

    /// Its teams that are live.
    pub fn live_teams(&self) -> impl Iterator<Item = &TeamId> {
        self.live.values()
    }

    /// The firing whose team should start now. The caller answers with [`Assignment::start`] or
    /// [`Assignment::report_blocked`], and tries again for as long as it is named here.
    pub fn startable(&self) -> Option<&Firing> {
        self.waiting.values().find(|firing| self.is_unblocked(firing))
    }

    /// A live team blocks every firing but that of "run now". A backlog has room for several, and
    /// keeps its briefs through a pause.
    fn is_unblocked(&self, firing: &Firing) -> bool {
        match self.plan.when {
            When::Backlog { backlog } => {
                self.state == AssignmentState::Active && self.live.len() < backlog.at_once as usize
            }
            _ => firing.origin == Origin::Manual || self.live.is_empty(),
        }
    }

    /// What today's teams count against the cap. A change of zone never turns the day back.
    fn today(&self, now: Timestamp) -> DailyCharge {
        let date = now.with_timezone(&self.zone).date_naive();
        let fresh = DailyCharge { date, first_start: now, charged: Usd::ZERO };
        self.day.filter(|day| day.date >= date).unwrap_or(fresh)
    }

    fn is_capped(&self, now: Timestamp) -> bool {
        self.today(now).charged + self.plan.team_cost() > self.plan.daily_cap
    }

    fn step(
        &mut self,
        now: Timestamp,
        act: impl FnOnce(&mut AssignmentStep<'_>),
    ) -> Vec<AssignmentEvent> {
        let mut step = AssignmentStep { assignment: self, now, events: Vec::new() };
        act(&mut step);
        step.end_overdue();
        step.events
    }
}

impl AssignmentStep<'_> {
    fn record(&mut self, kind: AssignmentEventKind) {
        let event = AssignmentEvent { at: self.now, kind };
        self.assignment.apply(&event);
        self.events.push(event);
    }

    /// A new firing that waits, and is not yet recorded.
    fn new_firing(&self, origin: Origin, due: Timestamp) -> Firing {
        let number = self.assignment.latest.as_ref().map_or(1, |latest| latest.number + 1);
        Firing::new(self.assignment.id.clone(), number, origin, due)
    }

    fn record_firing(&mut self, firing: Firing) {
        let firing = Box::new(Firing { changed_at: self.now, ..firing });
        self.record(AssignmentEventKind::Fired { firing });
    }
}
