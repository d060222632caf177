//! JSON bodies for sources: the mailboxes and calendars that assignments read.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::bodies;
use crate::{Password, schema};

/// What a source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    /// An IMAP account.
    Mailbox,
    /// A private ICS address, or a CalDAV calendar.
    Calendar,
}

bodies! {
    /// A source to save, in place of any of its name: exactly one of `mailbox` and `calendar`.
    #[serde(deny_unknown_fields)]
    pub struct NewSource {
        /// What assignments call it.
        pub name: String as schema::Name,
        /// An IMAP account.
        pub mailbox: Option<NewMailbox>,
        /// A calendar.
        pub calendar: Option<NewCalendar>,
    }

    /// An IMAP account, which is reached over TLS.
    #[serde(deny_unknown_fields)]
    pub struct NewMailbox {
        /// Its host, with the port if that is not 993.
        pub server: String,
        /// The name to log in with.
        pub user: String,
        /// Its password, or with `oauth` its token.
        pub secret: Password,
        /// Whether to log in with OAuth.
        #[serde(default)]
        pub oauth: bool,
        /// The DNS server to ask for senders' keys, such as `192.0.2.1:53`. By default the system's.
        pub dns: Option<SocketAddr> as Option<String>,
    }

    /// A private ICS address, or a CalDAV calendar.
    #[serde(deny_unknown_fields)]
    pub struct NewCalendar {
        /// Its address.
        pub url: Password,
        /// The name to log in with.
        pub user: Option<String>,
        /// The password of that login.
        pub password: Option<Password>,
        /// The owner's own mail address, which tells their events from others' invitations.
        pub email: Option<String>,
    }

    /// A saved source, without its secrets.
    pub struct Source {
        /// What assignments call it.
        pub name: String,
        /// What it is.
        pub kind: SourceKind,
        /// The host that it is on.
        pub server: String,
        /// The name that it logs in with.
        pub user: Option<String>,
    }
}

impl std::fmt::Display for SourceKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(if *self == Self::Mailbox { "mailbox" } else { "calendar" })
    }
}
