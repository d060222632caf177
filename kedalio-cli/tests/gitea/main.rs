//! End-to-end tests of the `kedalio` program and Claude Code against a real Gitea.
//!
//! Gitea uses https with a private certificate authority. It takes seconds to start, so each test
//! covers several steps.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod api;
mod connector;
mod labels;
mod passkey;
mod pull_watch;
mod pulls;
mod repositories;
mod settings_files;
mod work;
