//! Cleans Maven's `settings.xml`.

use roxmltree::{Document, Node};

use super::without_users;

/// Credentials belong in the first four, and people keep them in properties too. The repository
/// that the last names is not in the sandbox.
const LEFT_OUT: [&str; 6] =
    ["servers", "username", "password", "passphrase", "properties", "localRepository"];

pub(super) fn clean(settings: &str, keeps_proxies: bool) -> Result<String, String> {
    let document = Document::parse(settings.trim_start());
    let document = document.map_err(|error| format!("it is not XML at {}", error.pos()))?;
    Ok(element(document.root_element(), keeps_proxies))
}

fn element(node: Node<'_, '_>, keeps_proxies: bool) -> String {
    let name = node.tag_name().name();
    if LEFT_OUT.contains(&name) || (name == "proxies" && !keeps_proxies) {
        return String::new();
    }
    let part = |child: Node<'_, '_>| match child.text().filter(|_| child.is_text()) {
        Some(text) => without_users(text.trim())
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;"),
        None if child.is_element() => element(child, keeps_proxies),
        None => String::new(),
    };
    format!("<{name}>{}</{name}>", node.children().map(part).collect::<String>())
}
