//! Adds the hook to the text of a settings file, and takes it out, leaving all else as it is.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::EVENT;

/// The settings with the hook added, or with one that is there pointed at `command`.
pub(super) fn with_hook(settings: &str, command: &str) -> Result<String> {
    let (mark, text) = split_byte_order_mark(settings);
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let hooks = root.object_value_or_create().and_then(|top| top.object_value_or_create("hooks"));
    let matchers = hooks.and_then(|hooks| hooks.array_value_or_create(EVENT));
    let matchers = matchers.with_context(|| format!("`hooks.{EVENT}` is not a list; mend it"))?;
    match own_hook(&matchers, command).and_then(|hook| hook.get("command")) {
        Some(entry) => entry.set_value(command.into()),
        // Without `onFailure`, a hook that crashes, hangs or is missing lets the call run.
        None => drop(matchers.append(json!({
            "matcher": "*",
            "hooks": [{ "type": "command", "command": (command), "onFailure": "block" }]
        }))),
    }
    Ok(format!("{mark}{root}"))
}

/// The settings without the hook, and without the lists and objects that held nothing else.
pub(super) fn without_hook(settings: &str, command: &str) -> Result<String> {
    let (mark, text) = split_byte_order_mark(settings);
    let mut text = text.to_owned();
    loop {
        let root = CstRootNode::parse(&text, &ParseOptions::default())?;
        let events = root.object_value().into_iter().flat_map(|top| values(&top, "hooks"));
        let lists = events.filter_map(|it| it.as_object()).flat_map(|it| values(&it, EVENT));
        let found = lists.filter_map(|it| it.as_array()).find_map(|it| own_hook(&it, command));
        let Some(hook) = found else { return Ok(format!("{mark}{text}")) };
        // The parser's own removal would also take the comments on the same line.
        for part in parts_to_cut(&with_its_wrappers(hook.into())).iter().rev() {
            text.replace_range(span(part), "");
        }
    }
}

fn split_byte_order_mark(settings: &str) -> (&str, &str) {
    settings.split_at(settings.len() - settings.trim_start_matches('\u{feff}').len())
}

/// The first hook that runs `command`, or the `hook` of any program named `kedalio`.
fn own_hook(matchers: &CstArray, command: &str) -> Option<CstObject> {
    let is_own = |hook: &CstObject| {
        let value = hook.get("command").and_then(|entry| entry.value());
        let found = value.and_then(|value| value.as_string_lit()?.decoded_value().ok());
        let words = found.as_deref().and_then(shlex::split).unwrap_or_default();
        found.as_deref() == Some(command)
            || matches!(&words[..], [program, hook] if hook == "hook" && Path::new(program).ends_with("kedalio"))
    };
    let lists = objects(matchers).filter_map(|matcher| matcher.array_value("hooks"));
    lists.flat_map(|hooks| objects(&hooks)).find(is_own)
}

fn objects(array: &CstArray) -> impl Iterator<Item = CstObject> + use<> {
    array.elements().into_iter().filter_map(|element| element.as_object())
}

/// Every value of a key, which a file may repeat.
fn values(object: &CstObject, key: &str) -> Vec<CstNode> {
    let named =
        object.properties().into_iter().filter(|it| it.decoded_name().as_deref() == Some(key));
    named.filter_map(|property| property.value()).collect()
}

/// The largest item below the top object that holds `hook` and nothing else, not even a comment.
fn with_its_wrappers(hook: CstNode) -> CstNode {
    let (mut item, mut node) = (hook.clone(), hook);
    while let Some(parent) = node.parent().map(CstNode::from).filter(|it| !is_top(it)) {
        let is_property = parent.as_object_prop().is_some();
        let is_kept = |sibling: CstNode| {
            let key = sibling.as_object_prop().and_then(|property| property.decoded_name());
            let is_item = !is_property && !sibling.is_trivia() && !sibling.is_token();
            sibling.is_comment() || (is_item && key.as_deref() != Some("matcher"))
        };
        if node.previous_siblings().chain(node.next_siblings()).any(is_kept) {
            break;
        }
        // A property's value goes only with its key, and a matcher's list only with the matcher.
        let is_in_list = parent.parent().is_some_and(|it| it.as_array().is_some());
        let is_matchers_list = parent
            .as_object_prop()
            .is_some_and(|_| parent.ancestors().nth(1).is_some_and(|it| it.as_array().is_some()));
        if is_in_list || (is_property && !is_matchers_list) {
            item = parent.clone();
        }
        node = parent;
    }
    item
}

fn is_top(node: &CstNode) -> bool {
    node.ancestors().nth(1).is_none()
}

/// An item of a list or an object with one comma and its indentation, in the order of the text.
fn parts_to_cut(item: &CstNode) -> Vec<CstNode> {
    let is_blank = |node: &CstNode| node.is_whitespace() || node.is_newline();
    let comma = |node: Option<CstNode>| node.filter(CstNode::is_comma);
    let comma = comma(item.next_siblings().find(|node| !node.is_trivia()))
        .or_else(|| comma(item.previous_siblings().find(|node| !node.is_trivia())));
    let before = item.previous_siblings().find(|node| !is_blank(node));
    let after = item.next_siblings().filter(|node| !node.is_comma()).find(|it| !it.is_whitespace());
    let mut parts = Vec::from_iter(comma.into_iter().chain([item.clone()]));
    // What shares the item's line must not move up into a comment.
    if !before.as_ref().is_some_and(CstNode::is_comment) || after.is_some_and(|it| it.is_newline())
    {
        parts.extend(item.previous_siblings().take_while(is_blank));
    }
    let mut siblings = item.previous_siblings().chain(item.next_siblings());
    if siblings.all(|node| is_blank(&node) || node.is_token()) {
        parts.extend(item.next_siblings().filter(is_blank));
    }
    parts.sort_by_key(CstNode::child_index);
    parts
}

/// Where a node is in the text.
fn span(node: &CstNode) -> Range<usize> {
    let levels = node.ancestors().map(CstNode::from).chain([node.clone()]);
    let before =
        |level: CstNode| level.previous_siblings().map(|it| it.to_string().len()).sum::<usize>();
    let start = levels.map(before).sum();
    start..start + node.to_string().len()
}
