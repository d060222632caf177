//! The limits that `docs/mail.md` states.

use chrono::TimeDelta;

pub(crate) const SENDERS_MAX: usize = 100;
/// For a user name, a folder's name and a subject's text.
pub(crate) const TEXT_BYTES_MAX: usize = 256;
pub(crate) const MESSAGE_MEGABYTES_MAX: u32 = 25;
pub(crate) const MESSAGE_BYTES_MAX: u32 = MESSAGE_MEGABYTES_MAX * 1_000_000;
/// Each signature may cost a DNS query.
pub(crate) const SIGNATURES_MAX: usize = 4;
/// The events and notices of one look, together.
pub(crate) const RESULTS_MAX: usize = 50;
/// The messages that wait for DNS, and for how long.
pub(crate) const WAITING_MAX: usize = 100;
pub(crate) const WAITING_DAYS_MAX: i64 = 3;
/// How far the clocks of a sender, a mail server and Kedalio may differ.
pub(crate) const CLOCK_MARGIN: TimeDelta = TimeDelta::hours(1);
/// The recent messages that a watch remembers from its start.
pub(crate) const REMEMBERED_MAX: usize = 500;
