//! The product's rules, through the crate's public interface.
#![cfg(test)]

mod connector;
mod dates;
mod engines;
mod fleet;
mod labels;
mod notifications;
mod pending_changes;
mod projects;
