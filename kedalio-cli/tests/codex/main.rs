//! The pinned, real Codex under the real `kedalio` program, judged by what happens on disk and in
//! git. Only the model is scripted.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod confinement;
mod faults;
mod rules;
#[allow(dead_code, reason = "the `claude_code` suite uses the rest")]
#[path = "../scripted_model/mod.rs"]
mod scripted_model;
mod setting;
mod team;
#[allow(dead_code, reason = "the `claude_code` suite uses the rest")]
#[path = "../claude_code/world/mod.rs"]
mod world;
