//! The pinned, real Claude Code under the real `kedalio` program, judged by what happens on disk
//! and in git. Only the model is scripted.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod faults;
mod follow_ups;
mod hook;
mod hosts;
mod processes;
mod pushes;
mod requests;
mod rules;
mod sandbox;
#[path = "../scripted_model/mod.rs"]
mod scripted_model;
mod secrets;
mod team;
mod world;
