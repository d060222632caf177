//! The triggers of an assignment: a schedule, a date, an event, or the owner's backlog.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{AssignmentId, CalendarFilter, MailFilter};
use crate::time::{Schedule, Zone};
use crate::{InvalidInput, Outcome, Result, Timestamp};

/// When an assignment falls due.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum When {
    /// At each time of a schedule, on the owner's clock.
    Cron { cron: Schedule },
    /// Once, at an instant.
    At { at: DateTime<Utc> },
    /// Each time an issue of the project's repository gets this label.
    Label { label: String },
    /// At each delivery to a webhook of its own.
    Webhook { webhook: Webhook },
    /// When a team of another assignment ends with one of `outcomes`, or with any if none is named.
    After { after: AssignmentId, outcomes: Vec<Outcome> },
    /// At each new message that matches.
    Mail { mail: MailFilter },
    /// At each event of a calendar that matches.
    Calendar { calendar: CalendarFilter },
    /// For each brief that the owner has queued, in their order.
    Backlog { backlog: Backlog },
}

/// How a backlog is worked through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Backlog {
    /// How many of its teams work at once.
    #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 100))]
    pub at_once: u32,
}

/// An assignment's own webhook. Its address and its secret are kept elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Hook))]
pub struct Webhook {
    /// Whether a delivery needs a signature.
    pub signed: bool,
}

/// The three groups in which assignments are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// On a schedule.
    Recurring,
    /// On a date.
    Once,
    /// On any kind of event.
    OnEvent,
}

impl When {
    /// The name of its kind, which is its key in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Cron { .. } => "cron",
            Self::At { .. } => "at",
            Self::Label { .. } => "label",
            Self::Webhook { .. } => "webhook",
            Self::After { .. } => "after",
            Self::Mail { .. } => "mail",
            Self::Calendar { .. } => "calendar",
            Self::Backlog { .. } => "backlog",
        }
    }

    /// Whether it is a backlog.
    pub fn is_backlog(&self) -> bool {
        matches!(self, Self::Backlog { .. })
    }

    /// The assignment that it comes after.
    pub fn leader(&self) -> Option<&AssignmentId> {
        if let Self::After { after, .. } = self { Some(after) } else { None }
    }

    /// Where it is listed.
    pub fn group(&self) -> Group {
        match self {
            Self::Cron { .. } => Group::Recurring,
            Self::At { .. } => Group::Once,
            _ => Group::OnEvent,
        }
    }

    /// Its next `count` times. An event has none, and what will never come is refused.
    pub fn next_times(&self, now: Timestamp, zone: &Zone, count: usize) -> Result<Vec<Timestamp>> {
        match self {
            Self::Cron { cron } if cron.next_after(zone, now).is_none() => {
                let (cron, zone) = (cron.to_string(), zone.to_string());
                Err(InvalidInput::ScheduleNeverDue { cron, zone }.into())
            }
            Self::Cron { cron } => Ok(cron.times_after(zone, now).take(count).collect()),
            &Self::At { at } if at <= now => Err(InvalidInput::DueDateInPast { at }.into()),
            &Self::At { at } => Ok([at].into_iter().take(count).collect()),
            _ => Ok(Vec::new()),
        }
    }
}
