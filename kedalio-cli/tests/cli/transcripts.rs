//! `kedalio replay` and `kedalio rules suggest`.

use serde_json::{Value, json};

use crate::desk::{Desk, assert_has};

fn message(id: &str, command: &str) -> Value {
    let call =
        json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
    json!({ "type": "assistant", "cwd": "/work/app", "message": { "content": [call] } })
}

fn desk_with_history() -> Desk {
    let desk = Desk::new();
    desk.write(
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
    desk.write("~/.claude/projects/-work-app/a.jsonl", format!("\u{feff}{lines}{cut_off}"));
    desk.write(
        "~/.claude/projects/-work-app/a/subagents/agent-1.jsonl",
        message("6", "cargo test"),
    );
    desk
}

#[test]
fn replay_counts_each_call_once_and_ranks_the_questions() {
    let desk = desk_with_history();
    let replay = desk.json(&["replay"]);
    let counts = ["calls", "allow", "ask", "deny", "unreadable_lines"].map(|it| replay[it].clone());
    assert_eq!(counts, [7, 1, 5, 1, 1]);
    assert_eq!(replay["questions"][0], json!({ "about": "cargo test", "calls": 3 }));
    assert_has(&desk.kedalio(&["replay"]).ok(), &["7 calls in 2 transcripts", "Bash(git push:*)"]);
    desk.kedalio(&["replay", "--here"]).fails("no tool call was found");
    desk.kedalio(&["replay", "nowhere"]).fails("there is no nowhere");
}

#[test]
fn suggested_rules_remove_the_questions_that_they_promise() {
    let desk = desk_with_history();
    let offered = desk.json(&["rules", "suggest"]);
    assert_eq!(offered["suggestions"][0], json!({ "rule": "Bash(cargo test:*)", "calls": 3 }));
    assert!(!["hunter2", "python"].iter().any(|it| offered.to_string().contains(it)), "{offered}");

    let rules: Vec<_> =
        offered["suggestions"].as_array().unwrap().iter().map(|it| &it["rule"]).collect();
    desk.write(".claude/settings.json", json!({ "permissions": { "allow": rules } }));
    assert_eq!(desk.json(&["replay"])["ask"], 5 - offered["removed"].as_u64().unwrap());
}
