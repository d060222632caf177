//! End-to-end tests of the `kedalio` program with the pinned, real Codex.
//!
//! Only the model is scripted. The tests check what happens on disk and in git.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod confinement;
mod conversation;
mod faults;
mod rules;
mod team;
