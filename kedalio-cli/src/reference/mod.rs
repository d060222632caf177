//! Tests that the pages under `docs/reference` are current, and regenerates them on request.

mod api;
mod cli;

use std::path::Path;

use clap::CommandFactory;

use crate::commands::Cli;

const UPDATE: &str = "scripts/update-references";

#[test]
fn the_reference_of_the_command_line_is_current() {
    check("cli.md", "Command line reference", &cli::page(Cli::command()));
}

#[test]
fn the_reference_of_the_api_is_current() {
    check("api.md", "HTTP API reference", &api::page(&kedalio_server::description()));
}

fn check(file: &str, title: &str, body: &str) {
    let page = format!("<!-- Made by {UPDATE}. Do not edit. -->\n# {title}\n\n{}\n", body.trim());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference").join(file);
    if std::env::var_os("KEDALIO_UPDATE_REFERENCES").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == page;
    assert!(is_current, "docs/reference/{file} is stale; run {UPDATE}");
}

/// A table, or nothing if it has no rows.
fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: String| one_line(&text).replace('|', "\\|");
    let rows: String =
        rows.into_iter().map(|row| format!("| {} |\n", row.map(cell).join(" | "))).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("| {} |\n|{}\n{rows}\n", head.join(" | "), "---|".repeat(N))
}

/// Paragraphs as sentences on one line.
fn sentences(paragraphs: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines = paragraphs
        .into_iter()
        .map(|paragraph| one_line(paragraph.as_ref()))
        .filter(|line| !line.is_empty());
    lines.map(|line| format!("{}.", line.trim_end_matches('.'))).collect::<Vec<_>>().join(" ")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn in_code(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| format!("`{}`", word.as_ref())).collect::<Vec<_>>().join(", ")
}
