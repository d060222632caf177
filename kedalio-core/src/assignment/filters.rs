//! Which messages and which calendar events fire an assignment.

use serde::{Deserialize, Serialize};

use crate::{DurationSpec, Timestamp};

/// The messages that fire an assignment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct MailFilter {
    /// The name of a saved mailbox.
    pub mailbox: String,
    /// Its folder; by default the inbox.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The senders: each an address, or `@` and a domain.
    pub from: Vec<String>,
    /// Text that the subject must contain, in any case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

/// The events of a calendar that fire an assignment, and how far from their start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CalendarFilter {
    /// The name of a saved calendar.
    pub name: String,
    /// Text that the title must contain, in any case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// It fires this long before the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<DurationSpec>,
    /// It fires this long after the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<DurationSpec>,
}

impl CalendarFilter {
    /// When an event that fires `at` that time under `old` fires under this filter.
    pub fn moved_from(&self, old: &Self, at: Timestamp) -> Timestamp {
        let span =
            |span: Option<DurationSpec>| span.map(std::time::Duration::from).unwrap_or_default();
        at + span(old.before) + span(self.after) - span(old.after) - span(self.before)
    }
}
