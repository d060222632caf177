//! The files that lock files name.

use serde_json::Value;

use super::{Sources, unquoted};

pub(super) fn npm(sources: &mut Sources, text: &str) {
    let file: Value = serde_json::from_str(text).unwrap_or_default();
    // The first version of the format nests its packages, under another name.
    let is_nested = file["packages"].is_null();
    let mut pending = vec![&file[if is_nested { "dependencies" } else { "packages" }]];
    while let Some(packages) = pending.pop() {
        for package in packages.as_object().into_iter().flat_map(|packages| packages.values()) {
            let address = package["resolved"].as_str().or(package["version"].as_str());
            sources.add_file(address.unwrap_or_default());
            pending.extend(package.get("dependencies").filter(|_| is_nested));
        }
    }
}

/// pnpm writes each resolution on one line. An author's text, if it has lines, is indented further.
pub(super) fn pnpm(sources: &mut Sources, text: &str) {
    for fields in text.lines().filter_map(|line| line.strip_prefix("    resolution: {")) {
        let mut fields = fields.trim_end().trim_end_matches('}').split(", ");
        let tarball = fields.find_map(|field| field.strip_prefix("tarball: "));
        sources.add_file(unquoted(tarball.unwrap_or_default()));
    }
}

pub(super) fn yarn(sources: &mut Sources, text: &str) {
    let addresses = text.lines().filter_map(|line| line.strip_prefix("  resolved "));
    addresses.for_each(|address| sources.add_file(unquoted(address)));
}

/// `uv.lock`, `poetry.lock` and `pylock.toml`.
pub(super) fn python(sources: &mut Sources, text: &str) {
    fn list(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_array().into_iter().flatten()
    }
    let file: Value = toml::from_str(text).unwrap_or_default();
    for package in list(&file["package"]).chain(list(&file["packages"])) {
        let files = ["source", "sdist", "archive"].into_iter().map(|key| &package[key]);
        let addresses = files.chain(list(&package["wheels"])).filter_map(|it| it["url"].as_str());
        addresses.for_each(|address| sources.add_file(address));
    }
}
