//! Runs the Rust code blocks of the manual as documentation tests.

#[doc = include_str!("../docs/embedding.md")]
pub mod embedding {}

#[doc = include_str!("../docs/assignments.md")]
pub mod assignments {}

#[doc = include_str!("../README.md")]
pub mod readme {}
