//! Tests of what the linter finds, and what it leaves alone.

use kedalio_policy::{Lint, LintKind, LintSource, lint};
use serde_json::{Value, json};

fn lint_one(text: &str) -> Vec<Lint> {
    lint(&[LintSource { name: "settings.json", text, anchor: None }])
}

/// Checks that exactly these rules are found, all of one kind.
#[track_caller]
fn check(permissions: Value, kind: LintKind, rules: &[&str]) {
    let found = lint_one(&json!({ "permissions": permissions }).to_string());
    let brief: Vec<_> =
        found.iter().map(|lint| (lint.kind, lint.rule.as_deref().unwrap_or(""))).collect();
    assert_eq!(brief, rules.iter().map(|rule| (kind, *rule)).collect::<Vec<_>>(), "{found:#?}");
}

#[track_caller]
fn check_each(list: &str, kind: LintKind, rules: &[&str]) {
    rules.iter().for_each(|rule| check(json!({ list: [rule] }), kind, &[rule]));
}

#[test]
fn sound_rules_are_left_alone() {
    let allow = [
        "Bash(cargo test:*)",
        "Bash(npm run build)",
        "Bash(git commit -m ' *)",
        "Bash(set -e)",
        "Bash(make && make install)",
        "Bash(python3 scripts/check.py:*)",
        "Bash(pnpm --version:*)",
        "Bash(git push:*)",
        "Edit(src/**)",
        "Read(~/notes/**)",
        "WebFetch(domain:*.example.com)",
        "mcp__github",
        "WebSearch",
        "TodoWrite",
    ];
    let deny = ["Bash(git push --force:*)", "Read(.env)", "Edit(.env)", "Bash(timeout:*)", "Web*x"];
    check(json!({ "allow": allow, "deny": deny }), LintKind::Invalid, &[]);
}

#[test]
fn rules_that_never_match_are_found() {
    let rules = [
        "Bash(make:*",
        "Bash(make )",
        "bash(make:*)",
        "Write(src/**)",
        "WebFetch(example.com)",
        "Bash(done)",
        "Bash(for f in *)",
        "Bash(cd * && make *)",
        "Bash(npm * test:*)",
        "Edit(.git/**)",
        "Read(/home/dev/notes/**)",
    ];
    check_each("allow", LintKind::NeverMatches, &rules);
    check_each("deny", LintKind::NeverMatches, &["WebFecth", "Bsh"]);
}

#[test]
fn a_bare_program_in_a_restrictive_list_is_found_with_its_rule() {
    for list in ["ask", "serious", "deny"] {
        for (bare, fix) in [("curl", "curl"), ("head", "head"), ("ssh-keygen:*", "ssh-keygen")] {
            let found = lint_one(&json!({ list: [bare] }).to_string());
            let brief: Vec<_> = found.iter().map(|it| (it.kind, it.fix.to_string())).collect();
            assert_eq!(brief, [(LintKind::NeverMatches, format!("write `Bash({fix}:*)`"))]);
        }
    }
    let tools = ["mcp__db", "apply_patch", "Monitor", "todowrite", "SomeNewTool"];
    check(json!({ "deny": tools }), LintKind::NeverMatches, &[]);
}

#[test]
fn the_one_shadowed_rule_is_found_among_many_of_any_shape() {
    for (shape, narrow) in [
        ("Bash(*drop#x*)", "Bash(db drop77x)"),
        ("Bash(rm -rf d#)", "Bash(rm -fr d77)"),
        ("Bash(make t#x*)", "Bash(make t77xy)"),
        ("Read(*.{a,b}#x)", "Read(/src/k.b77x)"),
        ("Read(~/D#/**)", "Read(~/d77/a)"),
        ("WebFetch(domain:*.h#.test)", "WebFetch(domain:a.h77.test)"),
        ("mcp__s__t#_*", "mcp__s__t77_get"),
        ("Skill(s#)", "Skill(s77)"),
    ] {
        let deny: Vec<_> = (0..100).map(|at| shape.replace('#', &at.to_string())).collect();
        check(json!({ "allow": [narrow], "deny": deny }), LintKind::Shadowed, &[narrow]);
    }
}

#[test]
fn restrictions_that_claude_code_ignores_are_found() {
    let rules =
        ["Write(.env)", "WebFetch(https://example.com)", "Bash(rm )", "Read(/home/dev/.ssh)"];
    check_each("deny", LintKind::NotPortable, &rules);
}

#[test]
fn rules_that_run_any_code_or_reach_all_of_home_are_too_broad() {
    let rules = [
        "Bash(sudo:*)",
        "Bash(env *)",
        "Bash(timeout:*)",
        "Bash(xargs:*)",
        "Bash(bash:*)",
        "Bash(python3:*)",
        "Bash(node -e:*)",
        "Bash(npx:*)",
        "Bash(docker exec:*)",
        "Bash(uv run *)",
        "Bash(* --help)",
        "Bash",
        "Read(~/**)",
        "Edit(//**)",
    ];
    check_each("allow", LintKind::TooBroad, &rules);
}

#[test]
fn a_rule_is_shadowed_by_a_stricter_or_a_broader_one() {
    let shadowed = |permissions, rule| check(permissions, LintKind::Shadowed, &[rule]);
    let (narrow, broad) = ("Bash(git push origin dev)", "Bash(git push:*)");
    shadowed(json!({ "allow": [narrow], "deny": [broad] }), narrow);
    shadowed(json!({ "allow": [broad], "ask": [broad] }), broad);
    shadowed(json!({ "ask": [narrow], "deny": [broad] }), narrow);
    for list in ["allow", "deny"] {
        shadowed(json!({ list: [narrow, broad] }), narrow);
        shadowed(json!({ list: [broad, "Bash(git push *)"] }), "Bash(git push *)");
        shadowed(json!({ list: ["Edit(/src/lib/*.rs)", "Edit(/src/**)"] }), "Edit(/src/lib/*.rs)");
        shadowed(
            json!({ list: ["mcp__github", "mcp__github__get_issue"] }),
            "mcp__github__get_issue",
        );
    }
}

#[test]
fn a_rule_that_claude_code_still_needs_is_not_called_pointless() {
    for deny in [
        json!(["Bash(rm -rf:*)", "Bash(rm -fr:*)"]),
        json!(["Bash(git push:*)", "Bash(git -C . push:*)"]),
        json!(["Bash(npm run deploy:*)", "Bash(npm run deploy:prod)"]),
        json!(["Read(*.env)", "Read(!test.env)", "Read(*.env)"]),
    ] {
        check(json!({ "deny": deny }), LintKind::Shadowed, &[]);
    }
}

#[test]
fn every_fault_of_every_file_is_reported_with_its_line() {
    let user = "\u{feff}{\r\n// mine\r\n\"permissions\": {\"deny\": [\r\n\"Bash(a\",\r\n\"Bash(b\",\r\n\"Bash(make:*)\",\r\n]}}";
    let project =
        "{\"permissions\": {\n\"allow\": [\"Bash(make test)\",\n\"Bash(ls)\",\n\"Bash(ls)\"]}}";
    let files = [("user", user), ("project", project), ("local", "{\n<<<<<<< HEAD\n}")];
    let found = lint(&files.map(|(name, text)| LintSource { name, text, anchor: None }));
    let places: Vec<_> =
        found.iter().map(|lint| format!("{}:{} {}", lint.file, lint.line, lint.kind)).collect();
    let expected = [
        "user:4 invalid",
        "user:5 invalid",
        "project:2 shadowed",
        "project:4 repeated",
        "local:2 invalid",
    ];
    assert_eq!(places, expected);
    assert_eq!(found[0].fix.to_string(), "write `Bash(a)`");
    assert!(found[2].message.to_string().contains("on line 6 of user"), "{}", found[2].message);
}
