//! The read-only view of an assignment.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Assignment, AssignmentId, Firing, Group, Plan};
use crate::text_form::display_as_json_name;
use crate::{FollowUp, Timestamp, Usd};

/// The state of an assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum AssignmentState {
    /// It fires when it is due.
    Active,
    /// Only "run now" starts a team.
    Paused,
    /// Its date has come, and no firing waits. It can still be run by hand.
    Done,
    /// It never fires again. Its history stays.
    Closed,
}

/// One assignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AssignmentView {
    /// Its name.
    pub id: AssignmentId,
    /// What it does, and when.
    #[serde(flatten)]
    pub plan: Plan,
    /// Its state.
    pub state: AssignmentState,
    /// Where it is listed.
    pub group: Group,
    /// Its next due time, if it has a schedule or a date and is active.
    pub next: Option<DateTime<Utc>>,
    /// What today's teams count against its daily cap.
    pub charged_today: Usd,
    /// How many of its firings wait.
    pub waiting: usize,
    /// When it was made.
    pub created_at: DateTime<Utc>,
    /// Its newest firing.
    pub latest: Option<Firing>,
    /// The assignment that it comes after. The machine knows of no other, so the caller adds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leader: Option<Related>,
    /// The open assignments that come after it, which the caller adds too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub followers: Vec<Related>,
    /// The follow-ups that its teams have ahead, and that closing it cancels. The caller adds them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<FollowUp>,
}

/// Another assignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Related {
    /// Its name.
    pub id: AssignmentId,
    /// The start of its brief, if its name was made up.
    pub title: Option<String>,
    /// Whether it is closed or deleted, and so starts no more teams.
    pub is_gone: bool,
}

impl Assignment {
    /// Its state.
    pub fn state(&self) -> AssignmentState {
        let has_passed = self.plan.when.group() == Group::Once && self.next.is_none();
        match self.state {
            AssignmentState::Closed => AssignmentState::Closed,
            _ if has_passed && self.waiting.is_empty() => AssignmentState::Done,
            state => state,
        }
    }

    /// Its read-only view at `now`.
    pub fn view(&self, now: Timestamp) -> AssignmentView {
        AssignmentView {
            id: self.id.clone(),
            plan: self.plan.clone(),
            state: self.state(),
            group: self.plan.when.group(),
            next: self.next.filter(|_| self.state == AssignmentState::Active),
            charged_today: self.today(now).charged,
            waiting: self.waiting.len(),
            created_at: self.created_at,
            latest: self.latest.clone(),
            leader: None,
            followers: Vec::new(),
            follow_ups: Vec::new(),
        }
    }
}

display_as_json_name!(AssignmentState);
