//! Runs the Rust code in the manual as documentation tests.
#![doc = include_str!("../docs/embedding.md")]
