//! The one way to the terminal. Nothing that passes here can drive it.

mod escape;

use std::io::{self, Write};

use serde::Serialize;

/// Prints a value as one line of JSON.
pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let line = escape::json(serde_json::to_string(value)?) + "\n";
    io::stdout().write_all(line.as_bytes())
}
