//! The real `kedalio` program, as a person or a script uses it.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod agents;
#[allow(dead_code, reason = "the `http` suite uses the rest")]
#[path = "../http/support.rs"]
mod api;
mod assignments;
mod check;
mod completions;
mod desk;
mod forges;
mod hook;
mod projects;
mod questions;
mod run;
#[allow(dead_code, reason = "the `claude_code` suite uses the rest")]
#[path = "../scripted_model/mod.rs"]
mod scripted_model;
mod teams;
mod transcripts;
