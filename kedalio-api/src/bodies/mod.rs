//! The JSON that passes between a server and its clients, beside the machine's own types.
//!
//! It lives here so that the server, hosts and the command line share one definition.

mod assignments;
mod findings;
mod forges;
mod hosts;
mod keys;
mod metering;
mod notifications;
mod rules;
mod runs;
mod secrets;
mod triggers;

use serde::{Deserialize, Serialize};

pub use self::assignments::*;
pub use self::findings::*;
pub use self::forges::*;
pub use self::hosts::*;
pub use self::keys::*;
pub use self::metering::*;
pub use self::notifications::*;
pub use self::rules::*;
pub use self::runs::*;
pub use self::secrets::*;
pub use self::triggers::*;

/// Derives what every body needs. Those that clients send also refuse unknown fields.
macro_rules! bodies {
    ($($(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        $(#[$attribute])*
        pub struct $name { $($fields)* }
    )*};
}
use bodies;

/// A list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Items<T> {
    /// Its entries.
    pub items: Vec<T>,
}

/// An error, as RFC 9457 has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    /// The HTTP status's own phrase.
    pub title: String,
    /// The HTTP status.
    pub status: u16,
    /// A stable name for programs to match on.
    pub code: String,
    /// The cause and the remedy, for people.
    pub detail: String,
    /// The page of the app where the owner can give what is lacking, such as a passkey.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

/// An event on the server's stream, whose SSE id resumes the stream after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamEvent {
    /// The team that it happened in.
    pub team: kedalio_core::TeamId,
    /// What happened.
    #[serde(flatten)]
    pub event: kedalio_core::Event,
}
