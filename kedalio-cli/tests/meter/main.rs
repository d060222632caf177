//! No call passes a budget: the real `kedalio` program and the pinned, real engines, against a
//! scripted provider that keeps its own bill and always answers at the greatest length allowed.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod bounds;
mod cap;
mod engines;
mod faults;
mod prices;
mod provider;
mod rig;
#[allow(dead_code, reason = "other suites use the rest")]
#[path = "../scripted_model/mod.rs"]
mod scripted_model;
#[allow(dead_code, reason = "other suites use the rest")]
#[path = "../http/support.rs"]
mod server;
#[path = "../codex/setting.rs"]
mod setting;
mod subscriptions;
#[allow(dead_code, unused_imports, reason = "other suites use the rest")]
#[path = "../claude_code/world/mod.rs"]
mod world;

fn usd(amount: &str) -> kedalio_core::Usd {
    amount.parse().unwrap()
}
