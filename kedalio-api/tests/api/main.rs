//! Tests of the product's rules, through the crate's public interface.
#![cfg(test)]

mod backlog;
mod checks;
mod clock;
mod cluster;
mod connector;
mod dates;
mod default_rules;
mod engines;
mod fleet;
mod git;
mod labels;
mod messages;
mod notifications;
mod pending_changes;
mod projects;
mod rule_edits;
mod schemas;
mod secrets;
