//! The WebAssembly module of the npm package. It converts for the core, and decides nothing.
//!
//! The TypeScript has checked each argument's type and size, and passes only text and numbers. So
//! no code of the caller's ever runs while this module does.
#![allow(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

mod chain;
mod disk;
mod errors;
mod machine;
mod memory;
mod meter;
mod rules;
mod schedule;
mod wire;
