//! Tests of which check suits a repository, and which files bear on one.

use kedalio_api::checks::{bears_on, propose};
use kedalio_core::Check;

#[test]
fn a_check_is_proposed_only_where_the_repository_has_tests_to_run() {
    let script = r#"{"scripts": {"test": "vitest"}}"#;
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let cases: [(&[(&str, &str)], _); _] = [
        (&[("Cargo.toml", "")], Some("cargo test")),
        (&[("Cargo.toml", ""), ("Makefile", "all:\r\ntest: all\r\n")], Some("make test")),
        (&[("Makefile", "testing:\n\ttest -e x\n")], None),
        (&[("package.json", script), ("pnpm-lock.yaml", "")], Some("pnpm install && pnpm test")),
        (&[("package.json", placeholder)], None),
        (&[("package.json", "{")], None),
        (&[("pyproject.toml", "[tool.pytest]"), ("uv.lock", "")], Some("uv run pytest")),
        (&[("pyproject.toml", "")], None),
    ];
    for (files, command) in cases {
        let read = |name: &str| Some(files.iter().find(|(own, _)| *own == name)?.1.to_owned());
        assert_eq!(propose(read).as_deref(), command, "{files:?}");
    }
}

#[test]
fn tests_their_settings_and_the_checks_own_script_bear_on_it() {
    let check = Check { command: "./ci/all.sh && make".into(), folder: Some("web".into()) };
    let tests = "tests/a.rs a/b_test.go test_a.py a.spec.ts src/ParserTest.java conftest.py \
                 package.json web/ci/all.sh .github/workflows/ci.yml";
    assert!(tests.split(' ').all(|path| bears_on(&check, path)));
    assert!(
        !"src/latest.rs contest/a.py README.md inspect.py"
            .split(' ')
            .any(|path| bears_on(&check, path))
    );
}
