//! What the owner is told: which events are news, who hears of each, and the morning report.
//!
//! [`NotificationKind`] holds names, times and amounts, and never a command, brief, summary or error, since
//! any of those can hold a secret and a notification passes through other people's servers.

mod morning;
mod news;
mod notice;
mod ntfy;
mod report;

pub use self::morning::Reported;
pub use self::news::{Asked, DedupKey, Entry, NotificationKind, PullLink};
pub use self::notice::Notification;
pub use self::ntfy::NtfyTopic;
pub(crate) use self::report::title_of;
pub use self::report::{Report, ReportedTeam, Unstarted, shortened};
