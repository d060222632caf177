//! Fixtures and scripted models for tests, benchmarks and examples.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

#[cfg(feature = "e2e")]
pub mod e2e;
pub mod reference;
pub mod scratch;
pub mod simulator;
pub mod team;
pub mod time;
