//! Notifications: which events the owner hears of, where, and the morning report.
//!
//! A [`NotificationKind`] holds names, times and amounts. It never holds a command, a summary or an
//! error, since those can hold a secret and a notification passes through other people's servers.

mod kind;
pub(crate) mod ntfy;
mod report;
mod routing;

pub use self::kind::{DedupKey, NotificationKind, NotificationRecord, PullLink, RequestSummary};
pub use self::ntfy::NtfyTopic;
pub(crate) use self::report::title_of;
pub use self::report::{LastReport, Report, ReportedTeam, UnstartedFirings};
pub use self::routing::Notification;
