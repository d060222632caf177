//! End-to-end tests of the `kedalio` command line, as a person or a script uses it.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod agents;
mod assignments;
mod check;
mod completions;
mod fixture;
mod forges;
mod hook;
mod projects;
mod prompts;
mod remote;
mod run;
mod sandbox;
mod talk;
mod teams;
mod transcripts;
