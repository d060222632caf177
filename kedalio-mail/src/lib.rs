//! The mail trigger: which messages fire an assignment, and reading them from a mailbox.
//!
//! The rules do no I/O and read no clock. IMAP and DNS are behind the feature `client`, which has
//! `check` and `look`. A caller fires every event of a [`Look`], once for each id, and only then
//! saves its [`Cursor`] for the next one.
#![cfg_attr(not(feature = "client"), allow(dead_code, reason = "the client applies the rules"))]

mod address;
#[cfg(feature = "client")]
mod client;
mod cursor;
mod error;
mod filter;
mod limits;
mod mailbox;
mod message;
mod notice;
mod signature;
#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "client")]
pub use client::{check, look};
pub use cursor::{Cursor, Look};
pub use error::MailError;
pub use filter::check_filter;
pub use mailbox::Mailbox;
pub use notice::{MailNotice, ProofFault};
