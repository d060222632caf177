//! Maven's repositories, and its settings without their credentials.

use kedalio_api::packages::{IndexKind, web_address};
use roxmltree::{Document, Node};

use super::Sources;

/// The elements of `settings.xml` that say where to download from. Any other may hold a secret.
const COPIED: &str = "
    settings mirrors mirror mirrorOf blocked profiles profile activation activeByDefault
    activeProfiles activeProfile repositories repository pluginRepositories pluginRepository
    releases snapshots enabled updatePolicy checksumPolicy layout id url pluginGroups pluginGroup";

/// `pom.xml` or `settings.xml`.
pub(super) fn repositories(sources: &mut Sources, text: &str) {
    let Ok(file) = Document::parse(text) else { return };
    for node in file.descendants().filter(|node| node.has_tag_name("url")) {
        let names: Vec<_> = node.ancestors().map(|node| node.tag_name().name()).take(3).collect();
        if let [_, _, "repositories" | "pluginRepositories" | "mirrors"] = names[..] {
            sources.add_index(IndexKind::Plain, &with_properties(&file, node));
        }
    }
}

fn with_properties(file: &Document, node: Node) -> String {
    let lists = file.descendants().filter(|node| node.has_tag_name("properties"));
    let properties = lists.flat_map(|list| list.children()).filter(Node::is_element);
    properties.fold(content(node).to_owned(), |text, property| {
        text.replace(&format!("${{{}}}", property.tag_name().name()), content(property))
    })
}

fn content<'a>(node: Node<'a, '_>) -> &'a str {
    let mut texts = node.children().filter(Node::is_text).filter_map(|text| text.text());
    texts.find(|text| !text.trim().is_empty()).unwrap_or_default().trim()
}

/// What `mvn -X` logs, as in `Repositories (plugins): [central (ADDRESS, default, releases)]`.
pub(in crate::packages) fn debug_log(sources: &mut Sources, text: &str) {
    let lines = text.lines().filter(|line| line.contains("] Repositories ("));
    for word in lines.flat_map(|line| line.split(['(', ','])) {
        sources.add_index(IndexKind::Plain, word);
    }
}

/// A `settings.xml` with only its mirrors and repositories.
pub(in crate::packages) fn without_credentials(settings: &str) -> Option<String> {
    fn copy(node: Node) -> Option<String> {
        let name = COPIED.split_whitespace().find(|name| node.has_tag_name(*name))?;
        let text = match name {
            "url" => with_properties(node.document(), node),
            _ => content(node).to_owned(),
        };
        let text = web_address(&text).map_or(text, String::from);
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        let children: String = node.children().filter_map(copy).collect();
        Some(format!("<{name}>{text}{children}</{name}>"))
    }
    copy(Document::parse(settings).ok()?.root_element())
}
