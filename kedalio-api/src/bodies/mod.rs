//! The JSON bodies of the HTTP API. The server, hosts and the command line share these definitions.

mod assignment_change;
mod assignments;
mod credentials;
mod forges;
mod hosts;
mod notifications;
mod pushes;
mod reads;
mod rules;
mod runs;
mod sources;
mod transcripts;
mod vault;

use kedalio_core::{Event, TeamId};
use serde::{Deserialize, Serialize};

pub use self::assignment_change::*;
pub use self::assignments::*;
pub use self::credentials::*;
pub use self::forges::*;
pub use self::hosts::*;
pub use self::notifications::*;
pub use self::pushes::*;
pub use self::reads::*;
pub use self::rules::*;
pub use self::runs::*;
pub use self::sources::*;
pub use self::transcripts::*;
pub use self::vault::*;
use crate::macros::bodies;

/// A list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Items<T> {
    /// Its entries.
    pub items: Vec<T>,
}

bodies! {
    /// An error, in the form of RFC 9457.
    pub struct Problem {
        /// The HTTP status's own phrase.
        pub title: String,
        /// The HTTP status.
        pub status: u16,
        /// A stable name for programs to match on.
        pub code: String,
        /// The cause and the remedy, for people.
        pub detail: String,
        /// The page of the app where the owner can act on it, such as with a passkey.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub link: Option<String>,
    }
}

/// An event on the server's stream. Its SSE id resumes the stream after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamEvent {
    /// The team that it happened in.
    pub team: TeamId,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
}
