//! Tests of `kedalio hook`, with its `install` and `uninstall`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::fixture::{CliFixture, Output};

fn hook(cli: &CliFixture, command: &str) -> Output {
    let event =
        json!({ "cwd": cli.repository, "tool_name": "Bash", "tool_input": { "command": command } });
    cli.piped(&["hook"], event.to_string())
}

fn decision(cli: &CliFixture, command: &str) -> Value {
    let answer: Value = serde_json::from_str(&hook(cli, command).ok()).unwrap();
    answer["hookSpecificOutput"]["permissionDecision"].clone()
}

#[test]
fn the_hook_decides_only_calls_that_a_rule_matches() {
    let cli = CliFixture::new();
    let rules = json!({ "allow": ["Bash(git:*)", "Bash(make:*)"], "deny": ["Bash(git push:*)"] });
    cli.write("~/.claude/settings.json", json!({ "permissions": rules }));
    assert_eq!(decision(&cli, "git -C . push"), "deny");
    assert_eq!(decision(&cli, "git $X"), "ask");
    assert_eq!(decision(&cli, "(cd src && make)"), "allow");
    assert_eq!(decision(&cli, "cargo build"), Value::Null);
}

#[test]
fn a_project_restricts_at_once_but_allows_only_when_it_is_trusted() {
    let cli = CliFixture::new();
    let rules = json!({ "allow": ["Bash"], "deny": ["Bash(git push:*)"] });
    cli.write(".claude/settings.json", json!({ "permissions": rules }));
    assert_eq!(decision(&cli, "git push"), "deny");
    assert_eq!(decision(&cli, "make"), Value::Null);

    let root = cli.repository.to_str().unwrap();
    cli.write(
        "~/.claude.json",
        json!({ "projects": { root: { "hasTrustDialogAccepted": true } } }),
    );
    assert_eq!(decision(&cli, "make"), "allow");
}

#[test]
fn whatever_goes_wrong_blocks_the_call() {
    let cli = CliFixture::new();
    for input in [&b""[..], b"{}", b"[]", b"\xff"] {
        assert_eq!(cli.piped(&["hook"], input).status, 2);
    }
    assert_eq!(hook(&cli, &"x".repeat((1 << 20) + 1)).status, 2);
    for broken in ["{", "<<<<<<< HEAD", r#"{"permissions": {"deny": ["Bash(rm"]}}"#] {
        cli.write(".claude/settings.json", broken);
        let blocked = hook(&cli, "ls");
        assert_eq!(blocked.status, 2);
        blocked.fails("settings.json");
    }
    fs::remove_file(cli.repository.join(".claude/settings.json")).unwrap();
    cli.write("~/.claude/settings.json/a folder", "");
    assert_eq!(hook(&cli, "ls").status, 2);
}

#[test]
fn install_keeps_the_rest_of_the_file_and_can_be_repeated() {
    let cli = CliFixture::new();
    let head = "\u{feff}{\r\n\t// Mine.\r\n\t\"model\":   \"opus\",\r\n\t\"hooks\": {\"PreToolUse\": [\r\n\t\t{\"hooks\": [{\"command\": \"audit\"}]}";
    let real = cli.write("~/dotfiles/claude.json", format!("{head}\r\n\t]}}\r\n}}\r\n"));
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    fs::create_dir(cli.home.join(".claude")).unwrap();
    symlink(&real, cli.home.join(".claude/settings.json")).unwrap();

    assert_eq!(cli.json(&["hook", "install"])["changed"], true);
    let text = fs::read_to_string(&real).unwrap();
    assert!(text.starts_with(head) && text.contains(r#""onFailure": "block""#), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    let again = cli.kedalio(&["hook", "install", "--json"]);
    assert!(again.err.contains("Claude Code ignores all of it"), "{again:?}");
    assert_eq!(again.json()["changed"], false);
}

#[test]
fn install_leaves_a_file_alone_that_it_does_not_understand() {
    let cli = CliFixture::new();
    for broken in ["{\"hooks\": []}", "{\"hooks\": {", "[]"] {
        let file = cli.write(".claude/settings.json", broken);
        cli.kedalio(&["hook", "install", "--scope", "project"]).fails("settings.json");
        assert_eq!(fs::read_to_string(file).unwrap(), broken);
    }
}

#[test]
fn uninstall_gives_back_the_file_that_install_found() {
    let cli = CliFixture::new();
    let audit = json!([{ "matcher": "Bash", "hooks": [{ "command": "audit" }] }]);
    for before in [
        "{}\n".to_owned(),
        format!("{:#}\n", json!({ "model": "opus" })),
        format!("{:#}", json!({ "hooks": { "Stop": audit }, "model": "opus" })),
        format!("{:#}", json!({ "hooks": { "PreToolUse": audit } })),
        "\u{feff}{\r\n\t// Mine.\r\n\t\"model\":   \"opus\" // The best.\r\n}\r\n".to_owned(),
        "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      // None yet.\n    ],\n  },\n}".to_owned(),
    ] {
        let file = cli.write("~/.claude/settings.json", &before);
        assert_eq!(cli.json(&["hook", "install"])["changed"], true);
        assert_eq!(cli.json(&["hook", "uninstall"])["changed"], true);
        assert_eq!(fs::read_to_string(file).unwrap(), before);
        assert_eq!(cli.json(&["hook", "uninstall"])["changed"], false);
    }
}

#[test]
fn uninstall_takes_only_the_hook_from_a_file_that_was_edited_since() {
    let cli = CliFixture::new();
    let uninstall = || cli.kedalio(&["hook", "uninstall", "--scope", "project"]);
    assert!(uninstall().ok().contains("does not have the hook"));
    assert!(!cli.repository.join(".claude").exists());

    let settings = |matchers: &str| {
        let matchers = matchers.replace("OWN", r#"{"command": "'/old place/kedalio' hook"}"#);
        format!(
            r#"{{"permissions": {{"deny": ["Bash(rm"]}}, "hooks": {{"PreToolUse": [{matchers}]}}}}"#
        )
    };
    for (before, after) in [
        (
            r#"{"hooks": [{"command": "kedalio lint"}, OWN]}, {"hooks": [OWN]}"#,
            r#"{"hooks": [{"command": "kedalio lint"}]}"#,
        ),
        (r#"{"note": "mine", "hooks": [OWN]}"#, r#"{"note": "mine", "hooks": []}"#),
        ("// Mine.\n{\"hooks\": [OWN]} /* Too. */", "// Mine.\n /* Too. */"),
    ] {
        let file = cli.write(".claude/settings.json", settings(before));
        uninstall().ok();
        assert_eq!(fs::read_to_string(file).unwrap(), settings(after));
    }
    let file = cli.write(".claude/settings.json", "{\"hooks\": {");
    uninstall().fails("settings.json");
    assert_eq!(fs::read_to_string(file).unwrap(), "{\"hooks\": {");
}
