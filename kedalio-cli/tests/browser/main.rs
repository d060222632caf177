//! End-to-end tests of the web app in real Chromium, driven by keyboard over WebDriver.
//!
//! A browser takes seconds to start, so each test covers several steps.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod assignments;
mod backlog;
mod busy_screens;
mod connector;
mod conversation;
mod demo;
mod driver;
mod fixture;
mod forms;
mod passkeys;
mod projects;
mod requests;
mod rules;
mod sandbox;
mod sources;
mod system;
mod teams;
mod today;
mod ui;
