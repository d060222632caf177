//! Tests of judging the files that a push changes, and of what other calls are seen to write.

use kedalio_policy::Call;
use serde_json::{Value, json};

use crate::{call, chain, guarded};

/// Each row is a verdict, and the paths of pushes that each get it.
#[track_caller]
fn check_pushes(rules: Value, table: &[(&str, &[&str])]) {
    let chain = chain(rules);
    for (expected, paths) in table {
        for path in *paths {
            let verdict = chain.check(&Call::push_of([path]), &guarded()).verdict();
            assert_eq!(verdict.as_str(), *expected, "{path:?}");
        }
    }
}

#[test]
fn a_pushed_file_needs_no_allow_rule_and_meets_every_restriction_on_edits() {
    let rules = json!([
        {"ask": ["Edit(/.github/workflows/**)", "Read(notes.md)"], "deny": ["Read(.env)", "Bash"]},
        {"deny": ["Write(/db/**)"]},
    ]);
    check_pushes(
        rules,
        &[
            (
                "allow",
                &["src/a.rs", "notes.md", ".github/CODEOWNERS", "-rf", "a b/*", "$HOME", "~"],
            ),
            (
                "ask",
                &[".github/workflows/ci.yml", ".GitHub/Workflows/ci.yml", ".github/workflows/a\nb"],
            ),
            ("deny", &[".env", "web/.env", "db/schema.sql"]),
        ],
    );
    check_pushes(json!({"deny": ["Edit"]}), &[("deny", &["src/a.rs"])]);
}

#[test]
fn a_link_or_a_submodule_stands_for_what_a_rule_names_below_it() {
    let rules = json!({"ask": ["Edit(/.github/workflows/**)"], "deny": ["Read(.env)"]});
    check_pushes(
        rules,
        &[("allow", &["docs/latest/", "lib/"]), ("ask", &[".github/", ".github/workflows/", "./"])],
    );
}

#[test]
fn protected_paths_and_odd_names_ask_but_what_an_install_writes_does_not() {
    check_pushes(
        json!({"allow": ["Edit"]}),
        &[
            (
                "ask",
                &[".claude/settings.json", "web/.npmrc", ".gitmodules", ".claude/vendor/.npmrc"],
            ),
            ("ask", &["a/../b", "a//b", "./a", "vendor/x/.git/config"]),
            ("allow", &["vendor/x/.vscode/settings.json", ".yarn/cache/a.zip", ".pnp.cjs"]),
        ],
    );
}

#[test]
fn a_call_covers_the_files_that_it_surely_writes() {
    for (text, covers) in [
        ("@Write /srv/runs/a/work/ci/test.sh", true),
        ("@Edit ci/test.sh", true),
        ("cd ci && echo x >test.sh", true),
        ("rm -r ci", true),
        ("@Write ci/other.sh", false),
        ("@Write /srv/runs/b/work/ci/test.sh", false),
        ("@Read ci/test.sh", false),
        ("sh ci/test.sh", false),
        ("echo x >$FILE", false),
        ("chmod -R u+w .", false),
    ] {
        assert_eq!(call(text).written_paths(&guarded()).covers("ci/test.sh"), covers, "{text}");
    }
}
