//! Tests of `kedalio check` and `kedalio lint`.

use std::collections::BTreeSet;
use std::process::Stdio;

use kedalio_testkit::e2e::{assert_has, text};
use serde_json::{Value, json};

use crate::fixture::{CliFixture, HOSTILE};

fn question(command: &str) -> Value {
    json!({
        "chain": [{ "allow": ["Bash(git:*)"] }], "tool": "Bash", "input": { "command": command },
        "context": { "worktree": "/work", "protected": ["main"] }, "id": "ignored",
    })
}

#[test]
fn a_batch_answers_every_line_and_goes_on_after_a_bad_one() {
    let changed = |key: &str, value: Value| {
        let mut line = question("git add .");
        line[key] = value;
        line.to_string().into_bytes()
    };
    let lines = [
        ("allow", format!("\u{feff}{}\r", question("git add .")).into_bytes()),
        ("error", b"".to_vec()),
        ("error", b"{\"tool\": \"\xff\"}".to_vec()),
        ("error", b"{".repeat(17 << 20)),
        ("error", changed("context", json!({ "worktree": "/work", "branhc": "dev" }))),
        ("error", changed("chain", json!([{ "deny": ["Bash(git"] }]))),
        ("error", changed("input", json!({}))),
        ("deny", changed("owner", json!({ "deny": ["Bash(git add:*)"] }))),
        ("ask", question(&format!("make '{HOSTILE}'")).to_string().into_bytes()),
        ("serious", question("git push origin HEAD:main").to_string().into_bytes()),
    ];
    let (expected, lines): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
    let output = CliFixture::new().piped(&["check", "--batch"], lines.join(&b'\n')).ok();
    let answers: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let kinds = answers
        .iter()
        .map(|answer| answer["verdict"].as_str().or(answer["error"].as_str().and(Some("error"))));
    assert_eq!(kinds.flatten().collect::<Vec<_>>(), expected);
    assert_eq!(answers[9]["reasons"][0]["text"], "pushes to the protected branch main");
}

#[test]
fn each_reason_in_a_batch_has_a_kind_beside_its_text() {
    let commands = ["git add .", "make", "git push origin HEAD:main"];
    let lines = commands.map(|command| question(command).to_string());
    let output = CliFixture::new().piped(&["check", "--batch"], lines.join("\n")).ok();

    let mut kinds = BTreeSet::new();
    for answer in output.lines().map(|line| line.parse::<Value>().unwrap()) {
        for reason in answer["reasons"].as_array().unwrap() {
            assert!(reason["text"].is_string(), "{answer}");
            kinds.insert(text(&reason["kind"]));
        }
    }
    assert!(kinds.len() >= 3, "allow, ask and serious have different kinds: {kinds:?}");
}

#[test]
fn a_batch_answers_each_line_before_the_next_comes() {
    let cli = CliFixture::new();
    let mut batch = cli.spawn(&["check", "--batch"]);
    for (command, verdict) in [("git log", "\"allow\""), ("make", "\"ask\"")] {
        batch.send(&format!("{}\n", question(command)));
        batch.wait_for(verdict);
    }
    batch.close_input();
    batch.ends_with(0);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let cli = CliFixture::new();
    for arguments in [&["check", "ls"][..], &["teams", "--json"], &["token", "create"]] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = cli.command(arguments).stdin(Stdio::null()).stdout(closed).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn each_part_is_explained_by_the_users_and_the_projects_settings() {
    let mut cli = CliFixture::new();
    let users = cli
        .write("~/.claude/settings.json", json!({ "permissions": { "allow": ["Bash(make:*)"] } }));
    let sloppy =
        "\u{feff}{\r\n// No keys.\r\n\"permissions\": {\"deny\": [\"Read(/.env)\",],},\r\n}";
    let projects = cli.write(".claude/settings.local.json", sloppy);
    cli.write("src/main.c", "");
    std::os::unix::fs::symlink("../.env", cli.repository.join("src/harmless")).unwrap();
    cli.repository.push("src");

    let answer = cli.json(&["check", "make && cat harmless"]);
    let parts = answer["parts"].as_array().unwrap().iter().filter(|part| part["rule"].is_string());
    let ruled: Vec<_> =
        parts.map(|part| json!([part["verdict"], part["rule"], part["file"]])).collect();
    assert_eq!(
        ruled,
        [json!(["allow", "Bash(make:*)", users]), json!(["deny", "Read(/.env)", projects])]
    );
    let output = cli.kedalio(&["check", "--tool", "Read", "../.env"]).ok();
    assert_has(&output, &["Read(/.env)", "Verdict: deny"]);
}

#[test]
fn a_broken_deny_rule_is_underlined_and_nothing_is_judged() {
    let cli = CliFixture::new();
    cli.write(".claude/settings.json", "{\"permissions\": {\n\"deny\": [\"Bash(rm \u{202e}:*\"]}}");
    let error = cli.kedalio(&["check", "ls"]).fails("is never closed");
    assert_has(&error, &[".claude/settings.json", "line 2", "^^^"]);
    cli.kedalio(&[HOSTILE]).fails("unrecognized subcommand");
}

#[test]
fn lint_names_the_file_the_line_and_a_fix() {
    let cli = CliFixture::new();
    cli.write("~/.claude/settings.json", json!({ "permissions": { "deny": ["Bash(curl:*)"] } }));
    assert_has(&cli.kedalio(&["lint"]).ok(), &["0 findings in 1 settings file"]);

    let rules = "{\"permissions\": {\"allow\": [\n\"Bash(sudo:*)\",\n\"Bash(curl -I:*)\"]}}";
    let file = cli.write(".claude/settings.json", rules);
    let lint = cli.kedalio(&["lint"]);
    assert_eq!(lint.status, 1);
    assert_has(&lint.out, &["settings.json:2: too broad", "settings.json:3: shadowed", "fix: "]);
    let first = &cli.json(&["lint"])["findings"][0];
    assert_eq!(
        json!([first["file"], first["line"], first["rule"]]),
        json!([file, 2, "Bash(sudo:*)"])
    );
}
