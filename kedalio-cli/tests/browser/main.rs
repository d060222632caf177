//! The app in real Chromium, driven by keyboard over WebDriver, against the real `kedalio` program.
//!
//! A browser takes seconds to start, so each test is a story of several steps in one.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod crowd;
mod driver;
mod passkeys;
mod requests;
mod scene;
mod shell;
#[allow(dead_code, reason = "the `http` suite uses the rest")]
#[path = "../http/support.rs"]
mod support;
mod system;
mod teams;
