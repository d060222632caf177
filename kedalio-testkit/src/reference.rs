//! Markdown helpers for the tests that generate the pages under `docs/reference`.

use std::path::Path;

const UPDATE: &str = "scripts/update-references";

/// Fails unless the page is current. With `KEDALIO_UPDATE_REFERENCES` set, writes it first.
pub fn check(file: &str, title: &str, body: &str) {
    let page = format!("<!-- Made by {UPDATE}. Do not edit. -->\n# {title}\n\n{}\n", body.trim());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference").join(file);
    if std::env::var_os("KEDALIO_UPDATE_REFERENCES").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == page;
    assert!(is_current, "docs/reference/{file} is stale; run {UPDATE}");
}

/// A table, or nothing if it has no rows.
pub fn table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let cell = |text: String| one_line(&text).replace('|', "\\|");
    let rows: String =
        rows.into_iter().map(|row| format!("| {} |\n", row.map(cell).join(" | "))).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("| {} |\n|{}\n{rows}\n", head.join(" | "), "---|".repeat(N))
}

/// Paragraphs as sentences on one line.
pub fn sentences(paragraphs: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines = paragraphs
        .into_iter()
        .map(|paragraph| one_line(paragraph.as_ref()))
        .filter(|line| !line.is_empty());
    lines.map(|line| format!("{}.", line.trim_end_matches('.'))).collect::<Vec<_>>().join(" ")
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn in_code(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| format!("`{}`", word.as_ref())).collect::<Vec<_>>().join(", ")
}
