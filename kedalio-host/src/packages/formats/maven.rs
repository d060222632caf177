//! Maven's repositories and mirrors.

use kedalio_api::packages::IndexKind;
use roxmltree::{Document, Node};

use super::Sources;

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
