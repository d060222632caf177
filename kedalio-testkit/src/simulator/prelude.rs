//! Imports and constants that the simulator's files share.

pub(crate) use chrono::TimeDelta;
pub(crate) use kedalio_core::assignment::*;
pub(crate) use kedalio_core::time::Zone;
pub(crate) use kedalio_core::*;
pub(crate) use serde_json::{Value, json};

pub(crate) use crate::team::{OWNER, by, parse, usd};

pub(crate) const HOSTS: [&str; 2] = ["laptop", "desk"];
/// Every command that is called. No rule for one matches another, and none is in the baseline.
pub(crate) const COMMANDS: [&str; 4] = ["build", "lint", "deploy", "wipe"];
