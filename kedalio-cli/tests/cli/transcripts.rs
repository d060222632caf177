//! Tests of `kedalio replay` and `kedalio rules suggest`.

use kedalio_testkit::e2e::assert_has;
use serde_json::{Value, json};

use crate::fixture::CliFixture;

fn message(id: &str, command: &str) -> Value {
    let call =
        json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
    json!({ "type": "assistant", "cwd": "/work/app", "message": { "content": [call] } })
}

fn cli_with_history() -> CliFixture {
    let cli = CliFixture::new();
    cli.write(
        "~/.claude/settings.json",
        json!({ "permissions": { "deny": ["Bash(git push:*)"] } }),
    );
    let progress =
        |id, command| json!({ "type": "progress", "data": { "message": message(id, command) } });
    let session = [
        json!({ "type": "user", "cwd": "/work/app", "message": { "content": "Hello" } }),
        message("1", "ls"),
        message("2", "cargo test -p a"),
        message("3", "cargo test --lib"),
        message("4", "git -C . push"),
        message("5", "python3 -c 'print(1)'"),
        progress("6", "cargo test"),
        progress("7", "deploy --token hunter2hunter2"),
    ];
    let lines: String = session.iter().map(|line| format!("{line}\r\n")).collect();
    let cut_off = r#"{"message": {"content": [{"type": "tool_use", "id"#;
    cli.write("~/.claude/projects/-work-app/a.jsonl", format!("\u{feff}{lines}{cut_off}"));
    cli.write("~/.claude/projects/-work-app/a/subagents/agent-1.jsonl", message("6", "cargo test"));
    cli
}

#[test]
fn replay_counts_each_call_once_and_ranks_the_questions() {
    let cli = cli_with_history();
    let replay = cli.json(&["replay"]);
    let counts =
        ["calls", "allow", "ask", "deny", "unreadable_lines"].map(|field| replay[field].clone());
    assert_eq!(counts, [7, 1, 5, 1, 1]);
    assert_eq!(replay["questions"][0], json!({ "about": "cargo test", "calls": 3 }));
    assert_has(&cli.kedalio(&["replay"]).ok(), &["7 calls in 2 transcripts", "Bash(git push:*)"]);
    cli.kedalio(&["replay", "--here"]).fails("no tool call was found");
    cli.kedalio(&["replay", "nowhere"]).fails("there is no nowhere");
}

#[test]
fn suggested_rules_remove_the_questions_that_they_promise() {
    let cli = cli_with_history();
    let offered = cli.json(&["rules", "suggest"]);
    assert_eq!(offered["suggestions"][0], json!({ "rule": "Bash(cargo test:*)", "calls": 3 }));
    assert!(
        !["hunter2", "python"].iter().any(|text| offered.to_string().contains(text)),
        "{offered}"
    );

    let rules: Vec<_> = offered["suggestions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|suggestion| &suggestion["rule"])
        .collect();
    cli.write(".claude/settings.json", json!({ "permissions": { "allow": rules } }));
    assert_eq!(cli.json(&["replay"])["ask"], 5 - offered["removed"].as_u64().unwrap());
}
