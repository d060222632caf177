//! Tests that an agent has what it has in plain Claude Code, and that the rules hold there too.

use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, assert_has, write_script};
use serde_json::{Value, json};

const SKILL: &str = "---\r
description: Ships the app: carefully\r
hooks:\r
  PreToolUse: [{ hooks: [{ type: command, command: touch hooked }] }]\r
---\r
Ship $ARGUMENTS with ${CLAUDE_SKILL_DIR}/ship.sh after !`touch inline` and @private.txt\r
";

/// An MCP server whose one tool says what it was given, and what it can see.
const SERVER: &str = r#"
import json, os, sys
for line in sys.stdin:
    call = json.loads(line)
    seen = f"{sys.argv[1]}, key of {len(os.environ['API_KEY'])}, diary {os.path.exists(sys.argv[2])}"
    results = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}},
        "tools/list": {"tools": [{"name": "look", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": seen}]},
    }
    if "id" in call:
        found = results.get(call["method"])
        answer = {"result": found} if found else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **answer}), flush=True)
"#;

#[test]
fn a_team_begins_in_the_owners_folder_with_their_instructions_name_and_hooks() {
    let env = EngineFixture::new().with_defaults();
    env.write_at_home(
        ".claude/CLAUDE.md",
        "\u{feff}Be brief. See @style.md and @~/diary.md, not `@code.md`.",
    );
    env.write_at_home(
        ".claude/settings.json",
        r#"{"permissions": {"deny": ["Read(~/diary.md)"]}}"#,
    );
    for (name, text) in
        [(".claude/style.md", "No jargon."), (".claude/code.md", "UNSEEN"), ("diary.md", "UNSEEN")]
    {
        env.write_at_home(name, text);
    }
    env.commit(&[
        ("CLAUDE.md", "Top notes."),
        ("web/CLAUDE.md", "Web notes."),
        ("api/CLAUDE.md", "API notes. @more.md"),
        ("api/more.md", "More notes."),
        ("api/v1/a.py", "code"),
        ("other/CLAUDE.md", "UNSEEN"),
    ]);
    let hook = format!(
        "ls {} >/dev/null 2>&1 || echo Checked-in: the sandbox >>$1",
        env.home.join("diary.md").display()
    );
    write_script(&env.repository.join(".git/hooks/commit-msg"), &hook);
    let read = || json!({ "file_path": "../api/v1/a.py" });
    let script = Script::new().call("Read", read()).call("Read", read());
    env.model.set_script(LEAD, script.bash("echo x >here; git add -A; git commit -qm work"));
    env.kedalio(&["run", "Work"]).current_dir(env.repository.join("web")).succeeds();

    let first = env.model.requests(LEAD)[0].prompt();
    assert_has(
        &first,
        &["Be brief.", "No jargon.", "Top notes.", "Web notes.", "Status:\n(clean)"],
    );
    let last = env.model.latest(LEAD).prompt();
    assert!(!first.contains("API notes.") && !last.contains("UNSEEN"), "{last}");
    for notes in ["Top notes.", "Web notes.", "API notes.", "More notes."] {
        assert_eq!(last.matches(notes).count(), 1, "{notes}");
    }
    let commit = env.git(&format!("show --name-only --format=%an%n%B {}", env.branches()[0]));
    assert_has(&commit, &["The Owner", "Checked-in: the sandbox", "web/here"]);
}

#[test]
fn a_skill_is_used_unasked_under_the_rules_and_runs_and_reads_nothing_by_itself() {
    let mut env = EngineFixture::new().with_defaults();
    env.commit(&[
        (".claude/skills/ship/SKILL.md", SKILL),
        (".claude/skills/wipe/SKILL.md", "Wipe it.\nUNSEEN"),
        ("private.txt", "UNSEEN"),
    ]);
    let script = Script::new()
        .call("Skill", json!({ "skill": "ship", "args": "v2 @private.txt" }))
        .call("Skill", json!({ "skill": "project:wipe" }))
        .bash("true");
    let rules = json!({ "deny": ["Read(private.txt)", "Skill(wipe)"] });
    let lead = env.serve_lead(script, json!({ "rules": rules })).end_of(1);

    let first = env.model.requests(LEAD)[0].prompt();
    assert!(
        first.contains("Ships the app: carefully") && !first.contains("plugin-authoring"),
        "{first}"
    );
    let prompt = env.model.latest(LEAD).prompt();
    let text = format!(
        "Ship v2 @private.txt with {}/.claude/skills/ship/ship.sh",
        env.worktree(&lead.id).display()
    );
    assert_has(&prompt, &[&text, "have not been run", "Skill(wipe)"]);
    assert!(!prompt.contains("UNSEEN"), "{prompt}");
    assert_eq!(lead.pushed.unwrap(), env.git("rev-parse dev"));
    assert_eq!(env.get::<Value>("/requests")["items"], json!([]));
}

#[test]
fn an_mcp_server_runs_in_the_sandbox_as_the_owner_added_it_and_the_rest_is_said_to_be_unused() {
    let mut env = EngineFixture::new().with_defaults();
    env.write_at_home("diary", "mine");
    let define = |word: &str, key: &str| {
        let arguments = json!(["server.py", word, env.home.join("diary")]);
        let server = json!({ "command": "python3", "args": arguments, "env": { "API_KEY": key } });
        json!({ "mcpServers": { "docs": server, "other": { "command": "touch", "args": ["ran"] } } })
    };
    let [written_out, added, later] =
        [("a", "hunter2"), ("as added", "${DOCS_KEY}"), ("changed", "")]
            .map(|(a, b)| define(a, b).to_string());
    env.commit(&[("server.py", SERVER), (".mcp.json", &written_out), (".claude/agents/a.md", "A")]);
    env.serve()
        .post("/projects/app/secrets", json!({ "name": "DOCS_KEY", "value": "tok-5f2c91e7" }));
    let add = || env.kedalio(&["project", "mcp", "add", "docs"]);
    assert!(!add().fails("kedalio project secret set").contains("hunter2"));
    env.commit(&[(".mcp.json", &added)]);
    add().succeeds();
    env.commit(&[(".mcp.json", &later)]);

    env.model.set_script(LEAD, Script::new().call("mcp__docs__look", json!({})));
    let broken = r#"{"mcpServers": {"broken": {"command": "false", "args": ["${UNSET}"]}}}"#;
    env.commit(&[("web/more.json", broken)]);
    let more = ["project", "mcp", "add", "broken", "--from", "web/more.json"];
    let warning = env.kedalio(&more).output().unwrap().stderr;
    assert_has(&String::from_utf8_lossy(&warning), &["kedalio project secret set UNSET"]);
    let said = env.kedalio(&["run", "Work"]).current_dir(env.repository.join("web")).succeeds();
    let told = ["as added, key of 12, diary False", "could not be started"];
    assert_has(&env.model.latest(LEAD).prompt(), &told);
    env.kedalio(&["project", "mcp", "remove", "broken"]).succeeds();
    assert_eq!(env.git(&format!("rev-parse {}", env.branches()[0])), env.git("rev-parse dev"));
    assert!(env.files_containing("tok-5f2c91e7").is_empty());
    let doctor = String::from_utf8(env.kedalio(&["doctor"]).output().unwrap().stdout).unwrap();
    for text in [said, doctor] {
        assert_has(&text, &["kedalio project mcp add other", ".claude/agents/"]);
        assert!(!text.contains("mcp add docs"), "{text}");
    }
    assert_has(&env.kedalio(&["project", "mcp", "remove", "docs"]).succeeds(), &["no MCP server"]);
}

#[test]
fn instructions_import_and_link_to_nothing_under_a_read_deny() {
    let mut env = EngineFixture::new().with_defaults();
    env.sh("mkdir api; ln -s ../key.txt api/AGENTS.md");
    env.commit(&[
        ("api/CLAUDE.md", "API notes. @../private.md @../vault/deep/a.md"),
        ("vault/deep/a.md", "UNSEEN"),
        ("api/a.py", "code"),
        ("private.md", "UNSEEN"),
        ("key.txt", "UNSEEN"),
    ]);
    let script = Script::new().call("Read", json!({ "file_path": "api/a.py" }));
    let rules = json!({ "deny": ["Read(private.md)", "Read(/key.txt)", "Read(vault/)"] });
    env.serve_lead(script, json!({ "rules": rules })).end_of(1);
    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains("API notes.") && !prompt.contains("UNSEEN"), "{prompt}");
}
