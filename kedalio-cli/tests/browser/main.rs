//! The app in real Chromium, driven by keyboard over WebDriver, against the real `kedalio` program.
//!
//! A browser takes seconds to start, so each test is a story of several steps in one.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod assignments;
mod crowd;
mod demo;
#[allow(dead_code, reason = "the `http` suite uses the rest")]
#[path = "../http/demo_server.rs"]
mod demo_server;
mod driver;
#[allow(dead_code, reason = "the `gitea` suite uses the rest")]
#[path = "../gitea/forge.rs"]
mod forge;
mod passkeys;
mod projects;
mod requests;
mod rules;
mod scene;
#[allow(dead_code, reason = "the `claude_code` suite uses the rest")]
#[path = "../scripted_model/mod.rs"]
mod scripted_model;
mod shell;
#[allow(dead_code, reason = "the `http` suite uses the rest")]
#[path = "../http/support.rs"]
mod support;
mod system;
mod teams;
#[allow(dead_code, reason = "the `claude_code` suite uses the rest")]
#[path = "../claude_code/world/mod.rs"]
mod world;
