//! Checks that every test named in docs/guarantees.md exists.
#![cfg(test)]

use std::fs::read_to_string;
use std::path::Path;

#[test]
fn every_test_that_the_guarantees_name_exists() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let page = read_to_string(docs.join("guarantees.md")).unwrap();
    // A test is named as [`name`](../path/to/its/file.rs).
    let links =
        page.split("[`").skip(1).filter_map(|link| link.split_once(')')?.0.split_once("`]("));
    let tests: Vec<_> = links.filter(|(_, file)| file.ends_with(".rs")).collect();
    assert!(tests.len() >= 6, "the page names its tests in another form");
    for (name, file) in tests {
        let source = read_to_string(docs.join(file)).unwrap_or_default();
        let attribute = source.split_once(&format!("fn {name}(")).map(|parts| parts.0.trim_end());
        let attribute = attribute.and_then(|before| before.rsplit("\n\n").next());
        assert!(attribute.is_some_and(|text| text.contains("test")), "{file} has no test {name}");
    }
}
