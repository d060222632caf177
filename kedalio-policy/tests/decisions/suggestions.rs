//! Tests of the allow rules that are suggested to remove questions.

use kedalio_policy::suggest;
use serde_json::{Value, json};

use crate::{call, chain, guarded};

#[track_caller]
fn suggests(rules: Value, calls: &[&str], expected: &[(&str, usize)]) {
    let (calls, context): (Vec<_>, _) = (calls.iter().map(|text| call(text)).collect(), guarded());
    let found = suggest(&chain(rules), calls.iter().map(|call| (call, &context)));
    let found: Vec<_> = found.iter().map(|offer| (offer.rule.as_str(), offer.calls)).collect();
    assert_eq!(found, expected);
}

#[test]
fn the_narrowest_rule_for_each_kind_comes_most_calls_first() {
    suggests(
        json!({}),
        &[
            "cargo test -p a",
            "timeout 9 cargo test --all | tail",
            "cargo test",
            "npm run lint",
            "npm run lint",
            "ls",
            "gh pr view 12",
            "pytest tests/a.py",
        ],
        &[
            ("Bash(cargo test:*)", 3),
            ("Bash(npm run lint)", 2),
            ("Bash(gh pr view:*)", 1),
            ("Bash(pytest:*)", 1),
        ],
    );
}

#[test]
fn files_hosts_and_tools_get_rules_too() {
    suggests(
        json!({}),
        &[
            "@Write src/a",
            "@Edit src/b",
            "@Edit [a].md",
            "@Read ~/notes/a",
            "@WebFetch https://a.test/?key=b",
            "@mcp__db__query",
        ],
        &[
            ("Edit(/src/**)", 2),
            (r"Edit(/\[a\].md)", 1),
            ("Read(~/notes/a)", 1),
            ("WebFetch(domain:a.test)", 1),
            ("mcp__db__query", 1),
        ],
    );
}

#[test]
fn a_file_named_like_a_variable_gets_a_rule_that_loads() {
    suggests(json!({}), &["@Write routes/$id"], &[(r"Edit(/routes/\$id)", 1)]);
}

#[test]
fn no_value_gets_into_a_rule() {
    suggests(
        json!({}),
        &["DEMO_TOKEN=fake123 make upload"],
        &[("Bash(DEMO_TOKEN=* make upload)", 1)],
    );
    suggests(json!({}), &["vault login fake"], &[("Bash(vault login:*)", 1)]);
    suggests(json!({}), &["mytool sync --pin fake"], &[("Bash(mytool sync --pin:*)", 1)]);
    suggests(json!({}), &["mytool sync -pfake"], &[("Bash(mytool sync:*)", 1)]);
}

#[test]
fn nothing_is_offered_for_a_program_that_runs_any_code() {
    let calls = [
        "python3.12 a.py",
        "bash a.sh",
        "sudo make",
        "npx a",
        "uv run a",
        "awk 1 a",
        "PATH=a make b",
        "npm run $A",
        "git -c a=b gc",
    ];
    suggests(json!({}), &calls, &[]);
}

#[test]
fn nothing_is_offered_that_would_match_a_serious_call() {
    suggests(json!({}), &["git push origin a/b", "git push origin main"], &[]);
    suggests(
        json!({"serious": ["Bash(just ship --live)"]}),
        &["just ship a.b", "just ship --live"],
        &[],
    );
}

#[test]
fn nothing_is_offered_where_a_question_would_remain() {
    suggests(
        json!({"ask": ["Bash(make ship)"]}),
        &["make ship", "make test; make ship", "make test > .git/a"],
        &[],
    );
}
