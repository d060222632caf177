//! JSON bodies for the journal and for notification channels.

use chrono::{DateTime, Utc};

use super::bodies;
use crate::notifications::NotificationKind;

/// How a channel reaches the owner.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ChannelKind {
    /// An ntfy topic.
    Ntfy,
    /// One browser, by Web Push.
    #[serde(rename = "push")]
    WebPush,
}

bodies! {
    /// One line of the journal.
    pub struct JournalLine {
        /// Its number. Later lines have higher numbers.
        pub number: i64,
        /// When it was written.
        pub at: DateTime<Utc>,
        /// The project that it is about.
        pub project: Option<String>,
        /// What happened, for programs.
        #[serde(rename = "news")]
        pub kind: NotificationKind,
        /// What happened, in words.
        pub text: String,
        /// The page of the app that shows more, such as `/teams/ID`.
        pub path: String,
    }

    /// A place that notifications go to.
    pub struct ChannelView {
        /// Its name, such as `ntfy`.
        pub id: String,
        /// Its kind.
        pub kind: ChannelKind,
        /// Where it leads: a topic's address, or a device's name.
        pub address: String,
        /// How many notifications wait to be sent to it.
        pub waiting: u64,
        /// Why the last try failed, unless it succeeded.
        pub problem: Option<String>,
    }
}
