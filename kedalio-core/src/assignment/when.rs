//! The triggers of an assignment: a schedule, a date, a label, a webhook or another assignment.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::AssignmentId;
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
        }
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
