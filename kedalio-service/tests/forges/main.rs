//! Tests of the vault, and of the forges that cannot run here: GitHub, GitLab and Forgejo.
//!
//! Each is a loopback server written from its documentation. The `gitea` suite tests a real Gitea.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail the test")]

mod accounts;
mod addresses;
mod forgejo;
mod github;
mod gitlab;
mod local;
mod pull_watch;
mod settings_rules;
mod support;
