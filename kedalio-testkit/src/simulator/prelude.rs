//! Imports and constants that the simulator's files share.

pub(crate) use chrono::TimeDelta;
pub(crate) use kedalio_core::assignment::*;
pub(crate) use kedalio_core::spending::*;
pub(crate) use kedalio_core::time::Zone;
pub(crate) use kedalio_core::*;
pub(crate) use serde_json::{Value, json};

pub(crate) use crate::team::{OWNER, by, parse, usd};

pub(crate) const HOSTS: [&str; 2] = ["laptop", "desk"];
pub(crate) const PROJECTS: [&str; 2] = ["shop", "blog"];
/// Longer than a month in any zone.
pub(crate) const BOOKINGS_KEPT: TimeDelta = TimeDelta::days(33);
/// Every command that is called. No rule for one matches another, and none is in the baseline.
pub(crate) const COMMANDS: [&str; 4] = ["build", "lint", "deploy", "wipe"];
/// The host that programs connect to.
pub(crate) const OUTSIDE_HOST: &str = "api.test";

/// The rule that names a command, or the host.
pub(crate) fn rule_for(subject: &str) -> String {
    match subject {
        OUTSIDE_HOST => format!("WebFetch(domain:{subject})"),
        _ => format!("Bash({subject}:*)"),
    }
}
/// An account, and the one to go on with at its usage limit.
pub(crate) const ACCOUNTS: [&str; 2] = ["main", "spare"];
/// The one summary that asks something.
pub(crate) const QUESTION: &str = "Which database?";
