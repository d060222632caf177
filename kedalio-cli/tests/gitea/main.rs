//! The real `kedalio` program and Claude Code against a real Gitea, over https with a private
//! certificate authority. Only the model is scripted.
//!
//! A Gitea takes seconds to start, so each test is a story of several steps on one.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod api;
mod connector;
mod forge;
mod labels;
mod passkey;
#[allow(dead_code, reason = "the `http` suite uses the rest")]
#[path = "../person/mod.rs"]
mod person;
mod pulls;
#[allow(dead_code, reason = "the `claude_code` suite uses the rest")]
#[path = "../scripted_model/mod.rs"]
mod scripted_model;
mod work;
#[allow(dead_code, reason = "the `claude_code` suite uses the rest")]
#[path = "../claude_code/world/mod.rs"]
mod world;
