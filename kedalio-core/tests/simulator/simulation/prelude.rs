//! The core's names, and short ways to write its values.

use std::fmt::Debug;
use std::str::FromStr;

pub(crate) use chrono::TimeDelta;
pub(crate) use kedalio_core::assignment::*;
pub(crate) use kedalio_core::time::Zone;
pub(crate) use kedalio_core::*;
pub(crate) use serde_json::{Value, json};

pub(crate) const OWNER: Actor = Actor::Owner;
pub(crate) const HOSTS: [&str; 2] = ["laptop", "desk"];
/// Every command that is called. No rule for one matches another, and none is in the baseline.
pub(crate) const COMMANDS: [&str; 4] = ["build", "lint", "deploy", "wipe"];

pub(crate) fn parse<T: FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

pub(crate) fn usd(text: &str) -> Usd {
    parse(text)
}

pub(crate) fn by(run: &RunId) -> Actor {
    Actor::Run(run.clone())
}
