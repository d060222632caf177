//! What the Python and TypeScript packages share. It converts for the core, and decides nothing.
//!
//! A binding turns its own language's values into text and JSON, and an [`Error`] into its own
//! exception. All that comes between is here, once.
#![warn(missing_docs)]

mod error;
pub mod json;
mod machine;
mod meter;
pub mod values;

pub use error::{Error, ErrorClass, Result};
pub use machine::Machine;
pub use meter::{Meter, ModelCall};
