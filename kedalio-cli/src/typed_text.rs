//! A brief or a message, from an argument, a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kedalio_core::limits::TEXT_BYTES_MAX;

/// The argument itself, or standard input for `-`.
pub(crate) fn of_argument(argument: String) -> Result<String> {
    if argument == "-" { read(io::stdin(), "standard input").map(trimmed) } else { Ok(argument) }
}

pub(crate) fn of_file(path: &Path) -> Result<String> {
    read_file(path).map(trimmed)
}

/// A file, or standard input for `-`, with its indentation.
pub(crate) fn of_list(path: &Path) -> Result<String> {
    if path == "-" { read(io::stdin(), "standard input") } else { read_file(path) }
}

fn trimmed(text: String) -> String {
    text.trim().to_owned()
}

fn read_file(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    read(File::open(path).with_context(|| format!("{name} cannot be read"))?, &name)
}

fn read(source: impl Read, name: &str) -> Result<String> {
    // UTF-16 with CRLF takes up to four bytes for one.
    let (mut bytes, bytes_max) = (Vec::new(), 4 * TEXT_BYTES_MAX);
    let read = source.take(bytes_max as u64 + 1).read_to_end(&mut bytes);
    read.with_context(|| format!("{name} cannot be read"))?;
    ensure!(bytes.len() <= bytes_max, "{name} is longer than {} KiB", TEXT_BYTES_MAX / 1024);
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "{name} is not text in UTF-8; save it as that");
    Ok(text.replace("\r\n", "\n"))
}
