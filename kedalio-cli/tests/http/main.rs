//! End-to-end tests of `kedalio serve` over HTTP, with the test in the role of the agents.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod assignments;
mod backlog;
mod backups;
mod caps;
mod clock;
mod connector;
mod demo;
mod durability;
mod editing;
mod event_stream;
mod full_disk;
mod growth;
mod notifications;
mod operations;
mod passkeys;
mod pending_changes;
mod project_secrets;
mod servers;
mod sign_in;
mod sources;
mod startup;
mod upgrade;
mod web_push;
mod webhooks;
mod workload;
