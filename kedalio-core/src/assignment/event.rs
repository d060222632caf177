//! An assignment's events, and how they are applied and replayed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Assignment, AssignmentId, AssignmentState, DailyCharge, DueTime, Firing, FiringState, Plan,
};
use crate::time::Zone;
use crate::{InvalidInput, Result, Timestamp};

/// A change to an assignment, and when it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssignmentEvent {
    /// The time of the command or time-out that caused it.
    pub at: Timestamp,
    /// What happened.
    #[serde(flatten)]
    pub kind: AssignmentEventKind,
}

/// One change to an assignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum AssignmentEventKind {
    /// The first event of every assignment.
    Created { id: AssignmentId, plan: Box<Plan>, zone: Zone },
    /// It is `next` due then, having `last` been due then.
    Planned { next: Option<Timestamp>, last: Option<DueTime> },
    /// It has a new plan.
    Edited { plan: Box<Plan> },
    /// A clock that was ahead has come back, and `latest` is its newest firing again.
    Rewound { latest: Option<Box<Firing>> },
    /// The owner's time zone changed.
    Rezoned { zone: Zone },
    /// It was paused, resumed or closed.
    Switched { state: AssignmentState },
    /// A firing was made or changed, and now reads so.
    Fired { firing: Box<Firing> },
    /// What counts against the daily cap changed.
    Charged { day: DailyCharge },
}

impl AssignmentEvent {
    /// The firing that it makes or changes, for the caller to store under its number.
    pub fn firing(&self) -> Option<&Firing> {
        match &self.kind {
            AssignmentEventKind::Fired { firing } => Some(firing),
            _ => None,
        }
    }
}

impl Assignment {
    /// Rebuilds an assignment from all its events.
    pub fn replay(events: &[AssignmentEvent]) -> Result<Self> {
        let Some(AssignmentEvent { at, kind: AssignmentEventKind::Created { id, plan, zone } }) =
            events.first().cloned()
        else {
            return Err(InvalidInput::NoCreationEvent.into());
        };
        let mut assignment = Self::empty(at, id, *plan, zone);
        events.iter().for_each(|event| assignment.apply(event));
        Ok(assignment)
    }

    pub(super) fn empty(created_at: Timestamp, id: AssignmentId, plan: Plan, zone: Zone) -> Self {
        Self {
            id,
            plan,
            zone,
            created_at,
            state: AssignmentState::Active,
            next: None,
            last: None,
            latest: None,
            waiting: BTreeMap::new(),
            live: BTreeMap::new(),
            free_since: created_at,
            day: None,
        }
    }

    pub(super) fn apply(&mut self, event: &AssignmentEvent) {
        match &event.kind {
            AssignmentEventKind::Created { .. } => {}
            AssignmentEventKind::Planned { next, last } => (self.next, self.last) = (*next, *last),
            AssignmentEventKind::Edited { plan } => self.plan = (**plan).clone(),
            AssignmentEventKind::Rewound { latest } => {
                self.apply_rewind(event.at, latest.as_deref().cloned())
            }
            AssignmentEventKind::Rezoned { zone } => self.zone = zone.clone(),
            AssignmentEventKind::Switched { state } => self.state = *state,
            AssignmentEventKind::Fired { firing } => self.apply_firing(event.at, firing),
            AssignmentEventKind::Charged { day } => self.day = Some(*day),
        }
    }

    fn apply_firing(&mut self, at: Timestamp, firing: &Firing) {
        let number = firing.number;
        if firing.state == FiringState::Waiting {
            self.waiting.insert(number, firing.clone());
        } else {
            self.waiting.remove(&number);
        }
        if let Some(team) = firing.live_team() {
            self.live.insert(number, team.clone());
        } else if self.live.remove(&number).is_some() {
            self.free_since = at;
        }
        if self.latest.as_ref().is_none_or(|latest| latest.number <= number) {
            self.latest = Some(firing.clone());
        }
    }
}
