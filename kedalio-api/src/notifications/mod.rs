//! Notifications: which events are sent to the owner and where, and the morning report.
//!
//! A [`NotificationKind`] has names, times and amounts. It never has a command, a summary or an
//! error, since those can contain a secret and a notification passes through others' servers.

mod concern;
mod kind;
pub(crate) mod ntfy;
mod report;
mod routing;

pub use self::concern::Concern;
pub use self::kind::{DedupKey, NotificationKind, NotificationRecord, PullLink, RequestSummary};
pub use self::ntfy::NtfyTopic;
pub(crate) use self::report::title_of;
pub use self::report::{LastReport, Report, ReportedTeam, UnstartedFirings, assignment_title};
pub use self::routing::Notification;
