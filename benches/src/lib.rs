//! The commands, rules and peers of the benchmark.

pub mod corpus;
pub mod peers;
pub mod rules;
