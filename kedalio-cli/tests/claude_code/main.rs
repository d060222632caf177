//! End-to-end tests of the `kedalio` program with the pinned, real Claude Code.
//!
//! Only the model is scripted. The tests check what happens on disk and in git.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod check;
mod conversation;
mod default_rules;
mod faults;
mod finishing;
mod follow_ups;
mod held_back;
mod hook;
mod hosts;
mod installs;
mod messages;
mod owners_setup;
mod processes;
mod pushes;
mod repositories;
mod requests;
mod retention;
mod rules;
mod sandbox;
mod screening;
mod secrets;
mod settings_files;
mod team;
mod variables;
