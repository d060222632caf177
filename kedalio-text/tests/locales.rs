//! Tests that the Fluent files of both languages agree with each other and with all crates' code.
#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use heck::ToSnakeCase;
use kedalio_core::time::Language;
use kedalio_text::Localizer;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn text_under(folder: &Path, extension: &str) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let texts = paths.map(|path| match path.extension() {
        _ if path.is_dir() => text_under(&path, extension),
        Some(found) if found == extension => fs::read_to_string(path).unwrap() + "\n",
        _ => String::new(),
    });
    texts.collect()
}

/// The source of every crate in the workspace, without its comments.
fn code() -> String {
    let crates = fs::read_dir(Path::new(CRATE).join("..")).unwrap();
    let folders = crates.map(|entry| entry.unwrap().path().join("src")).filter(|src| src.is_dir());
    let source: String = folders.map(|src| text_under(&src, "rs")).collect();
    Vec::from_iter(source.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n")
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// Each key of a language, with the variables that it takes.
fn keys(language: Language) -> BTreeMap<String, BTreeSet<String>> {
    let (mut keys, mut key) = (BTreeMap::<_, BTreeSet<_>>::new(), String::new());
    let text = text_under(&Path::new(CRATE).join(format!("locales/{language}")), "ftl");
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with(char::is_alphabetic) {
            key = line.split([' ', '=']).next().unwrap().to_owned();
            assert!(keys.insert(key.clone(), BTreeSet::new()).is_none(), "{key} comes twice");
        }
        for rest in line.split('$').skip(1).filter(|rest| rest.starts_with(char::is_alphabetic)) {
            keys.get_mut(&key).unwrap().insert(first_word(rest).to_owned());
        }
    }
    keys
}

#[test]
fn both_languages_have_every_key_with_the_same_variables() {
    let (english, mut italian) = (keys(Language::En), keys(Language::It));
    // A typed message has its English in the code, and so has a phrase that such messages share.
    let files = text_under(&Path::new(CRATE).join("locales/it"), "ftl");
    let is_shared = |key| !english.contains_key(&key) && files.contains(&format!("{{ {key} }}"));
    italian.retain(|key, _| !key.starts_with("message-") && !is_shared(key.clone()));
    for key in english.keys().chain(italian.keys()) {
        assert_eq!(english.get(key), italian.get(key), "{key}");
        for language in [Language::En, Language::It] {
            let arguments = english[key].iter().map(|name| (&*name.clone().leak(), 1.into()));
            let text = Localizer { language, ..Localizer::default() }.lookup(key, arguments);
            assert!(!text.starts_with("Unknown localization"), "{key} in {language}: {text}");
        }
    }
}

#[test]
fn the_code_uses_every_key_and_no_other() {
    let (code, english) = (code(), keys(Language::En));
    let calls = code.match_indices("t!(").map(|(at, _)| code.split_at(at));
    let calls = calls.filter(|(before, _)| !before.ends_with(char::is_alphanumeric));
    let used: BTreeSet<_> = calls.filter_map(|(_, call)| call.split('"').nth(1)).collect();
    let defined: BTreeSet<_> = english.keys().map(String::as_str).collect();
    assert_eq!(Vec::from_iter(used.difference(&defined)), [&""; 0], "used, but not defined");
    assert_eq!(Vec::from_iter(defined.difference(&used)), [&""; 0], "defined, but not used");
}

/// The kinds of the variants in a `messages!` block, each of which starts a line.
fn kinds_in(block: &str) -> impl Iterator<Item = String> {
    let lines = block.lines().take_while(|line| *line != "}");
    let variants = lines.filter_map(|line| line.strip_prefix("        ")).map(first_word);
    variants.filter(|name| name.starts_with(char::is_uppercase)).map(str::to_snake_case)
}

#[test]
fn each_kind_of_message_is_declared_once_and_has_its_one_translation() {
    let (code, italian, mut kinds) = (code(), keys(Language::It), BTreeSet::new());
    for kind in code.split("messages! {\n").skip(1).flat_map(kinds_in) {
        assert!(kinds.insert(kind.clone()), "two messages have the kind {kind}");
    }
    // A struct that is a message names its kind to serde.
    let structs = code.split(r#"#[serde(tag = "kind", rename = ""#).skip(1);
    kinds.extend(structs.map(|rest| first_word(rest).to_owned()));
    let translated = italian.keys().filter_map(|key| key.strip_prefix("message-"));
    let translated: BTreeSet<_> = translated.map(str::to_owned).collect();
    assert_eq!(Vec::from_iter(kinds.symmetric_difference(&translated)), [""; 0]);
}
