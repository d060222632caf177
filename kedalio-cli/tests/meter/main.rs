//! End-to-end tests that no model call passes a budget.
//!
//! They run the real program, meter and engines against a mock provider, which keeps its own bill
//! and always answers at the greatest length allowed.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

mod accounts;
mod bounds;
mod cap;
mod engines;
mod faults;
mod fixture;
mod link;
mod llama;
mod night;
mod outages;
mod prices;
mod provider;
mod subscriptions;

fn usd(amount: &str) -> kedalio_core::Usd {
    amount.parse().unwrap()
}
