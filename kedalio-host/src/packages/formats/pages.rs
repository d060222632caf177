//! The download links in an index's pages.

use std::collections::BTreeMap;

use kedalio_api::packages::IndexKind;
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
struct NpmPage {
    versions: BTreeMap<String, NpmVersion>,
}

#[derive(Deserialize)]
struct NpmVersion {
    #[serde(default)]
    dist: Value,
}

#[derive(Deserialize)]
struct PythonPage {
    files: Vec<PythonFile>,
}

#[derive(Deserialize)]
struct PythonFile {
    url: String,
}

/// The links as they are written, which may be relative to the page.
pub(in crate::packages) fn links(kind: IndexKind, page: &str) -> Vec<String> {
    match kind {
        IndexKind::Npm => {
            let versions = serde_json::from_str::<NpmPage>(page).unwrap_or_default().versions;
            versions.values().filter_map(|it| Some(it.dist["tarball"].as_str()?.into())).collect()
        }
        IndexKind::Python | IndexKind::PythonLinks if page.trim_start().starts_with('{') => {
            let files = serde_json::from_str::<PythonPage>(page).map(|page| page.files);
            files.unwrap_or_default().into_iter().map(|file| file.url).collect()
        }
        IndexKind::Python | IndexKind::PythonLinks => anchors(page),
        IndexKind::Cargo | IndexKind::Plain => Vec::new(),
    }
}

/// The `href` of each `<a>`. Other attributes hold authors' text, so each is read to its end.
fn anchors(mut page: &str) -> Vec<String> {
    let mut links = Vec::new();
    while let Some((_, tag)) = page.split_once('<') {
        if let Some(comment) = tag.strip_prefix("!--") {
            page = comment.split_once("-->").map_or("", |(_, rest)| rest);
            continue;
        }
        let name;
        (name, page) = word(tag, &['>']);
        while let Some((attribute, value, rest)) = attribute(page) {
            if name.eq_ignore_ascii_case("a") && attribute.eq_ignore_ascii_case("href") {
                links.push(value.replace("&#43;", "+").replace("&amp;", "&"));
            }
            page = rest;
        }
    }
    links
}

/// A tag's next attribute, its value, and the text after it.
fn attribute(tag: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = Some(word(tag.trim_start(), &['=', '>'])).filter(|it| !it.0.is_empty())?;
    let Some(value) = rest.trim_start().strip_prefix('=').map(str::trim_start) else {
        return Some((name, "", rest));
    };
    let (value, rest) = match value.split_at_checked(1) {
        Some((quote @ ("\"" | "'"), quoted)) => quoted.split_once(quote)?,
        _ => word(value, &['>']),
    };
    Some((name, value, rest))
}

fn word<'a>(text: &'a str, ends: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(|c: char| c.is_whitespace() || ends.contains(&c)).unwrap_or(text.len()))
}
