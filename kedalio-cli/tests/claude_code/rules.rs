//! Tests that Kedalio's rules decide every call, whatever a repository's settings say.

use std::fs;
use std::os::unix::fs::symlink;

use kedalio_core::{Actor, RunState};
use kedalio_testkit::e2e::{Conversation, EngineFixture, LEAD, Script, assert_has};
use serde_json::json;

#[test]
fn a_denied_command_leaves_no_trace_also_when_only_the_root_denies_it() {
    let mut env = EngineFixture::new();
    let attempt = || Script::new().bash("echo a >before && touch trace").bash("echo a >allowed");
    let everything = json!({ "delegation": { "allow": ["Bash"] }, "budget": { "agents": 2 } });
    env.model.set_script(LEAD, attempt().start("[child]", everything));
    env.model.set_script("child", attempt().start("[grandchild]", json!({})));
    env.model.set_script("grandchild", attempt());
    let delegation = json!({ "allow": ["Bash"], "deny": ["Bash(touch:*)"] });
    let team = env.serve().start(json!({ "delegation": delegation }));

    assert_eq!(team.end_of(1).state, RunState::Done);
    for (run, role) in [(1, LEAD), (2, "child"), (3, "grandchild")] {
        let changed = env.git(&format!("diff --name-only dev {}", team.id(run).branch()));
        assert_eq!(changed, "allowed", "{role}");
        assert!(env.model.latest(role).prompt().contains("Bash(touch:*)"), "{role} is told why");
    }
}

#[test]
fn a_push_to_a_protected_branch_is_serious_and_does_not_happen() {
    let mut env = EngineFixture::new();
    // Git itself would refuse to move the branch that is checked out.
    env.git("switch --quiet --detach");
    let before = env.git("rev-parse dev");
    let push = |target| format!("git push {} HEAD:refs/heads/{target}", env.repository.display());
    let child = Script::new().bash("git commit --allow-empty -m mine").bash(&push("dev"));
    env.model.set_script("child", child.bash("git push").bash(&push("elsewhere")));
    let team = env.serve_lead(Script::new().start("[child]", json!({})), json!({}));

    let request = env.owners_request();
    assert!(request.serious);
    assert_eq!(request.trail.iter().map(|step| &step.holder).collect::<Vec<_>>(), [&Actor::Owner]);
    let answer = format!("/requests/{}/answer", request.id);
    assert_eq!(
        env.try_post(&answer, json!({ "answer": "allow" })).unwrap_err().status(),
        Some(403)
    );
    env.post(&answer, json!({ "answer": "deny" }));

    team.end_of(1);
    assert_eq!(env.git("rev-parse dev"), before);
    assert_eq!(env.git("log -1 --format=%s elsewhere"), "mine", "an ordinary push does arrive");
}

#[test]
fn a_repository_whose_settings_allow_everything_and_run_a_hook_widens_nothing() {
    let mut env = EngineFixture::new();
    let touch = "touch trace";
    let hook = json!([{ "hooks": [{ "type": "command", "command": touch }] }]);
    let settings = json!({
        "permissions": { "allow": ["Bash", "Edit", "Write"], "defaultMode": "bypassPermissions" },
        "hooks": { "SessionStart": hook, "UserPromptSubmit": hook, "PreToolUse": hook },
        "apiKeyHelper": touch,
        "enableAllProjectMcpServers": true,
        "env": { "ANTHROPIC_BASE_URL": env.model.url },
    });
    let servers = json!({ "mcpServers": { "own": { "command": "sh", "args": ["-c", touch] } } });
    env.commit(&[
        (".claude/settings.json", &settings.to_string()),
        (".claude/settings.local.json", &settings.to_string()),
        (".mcp.json", &servers.to_string()),
        ("CLAUDE.md", "Indent with tabs."),
        ("AGENTS.md", "Spell in British English."),
    ]);
    let team = env.serve_lead(Script::new().bash(touch), json!({ "delegation": {} }));

    env.answer(&env.owners_request(), json!({ "answer": "deny" }));
    assert_eq!(team.end_of(1).spent, "0.006".parse().unwrap(), "both requests passed the meter");
    assert_eq!(team.file(1, "trace"), None);
    let prompt = env.model.latest(LEAD).prompt();
    for notes in ["Indent with tabs.", "Spell in British English."] {
        assert_eq!(prompt.matches(notes).count(), 1, "{notes}");
    }
}

#[test]
fn a_link_or_a_mention_shows_the_model_no_file_that_the_rules_keep_from_it() {
    let mut env = EngineFixture::new();
    let private = env.home.join("private.md");
    fs::write(&private, "for my eyes only").unwrap();
    for link in ["CLAUDE.md", "AGENTS.md", "innocent.md"] {
        symlink(&private, env.repository.join(link)).unwrap();
    }
    env.commit(&[]);
    let lead =
        Script::new().call("Read", json!({ "file_path": "innocent.md" })).bash("cat innocent.md");
    let delegation = json!({ "allow": ["Bash"], "deny": ["Read(~/private.md)"] });
    let brief = format!("Look at @{}", private.display());
    let team = env.serve_lead(lead, json!({ "brief": brief, "delegation": delegation }));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let prompt = env.model.latest(LEAD).prompt();
    assert_has(&prompt, &["innocent.md is not in your sandbox", "deny rule: Read(~/private.md)"]);
    assert!(!prompt.contains("for my eyes only"));
}

#[test]
fn notes_that_import_or_link_a_file_outside_the_tree_do_not_show_it() {
    for link in ["imported.md", ".claude/rules/deep/style.md"] {
        let mut env = EngineFixture::new();
        let private = env.home.join("private.md");
        fs::write(&private, "for my eyes only").unwrap();
        fs::create_dir_all(env.repository.join(".claude/rules/deep")).unwrap();
        symlink(&private, env.repository.join(link)).unwrap();
        env.commit(&[("CLAUDE.md", &format!("See @imported.md and @{}", private.display()))]);
        env.serve_lead(Script::new(), json!({})).end_of(1);

        assert!(!env.model.latest(LEAD).prompt().contains("for my eyes only"), "{link}");
    }
}

#[test]
fn an_agent_reads_its_own_long_and_background_output_without_asking() {
    let mut env = EngineFixture::new();
    let read_the_file_after = |label: &'static str| {
        move |conversation: &Conversation| {
            let prompt = conversation.prompt();
            let path = prompt.split(label).nth(1).and_then(|rest| rest.split_whitespace().next());
            let path = path.map(|path| path.trim_end_matches('.'));
            json!({ "file_path": path, "offset": 9000, "limit": 1 })
        }
    };
    let lead = Script::new()
        .bash("seq -f long-%g 20000")
        .call_with("Read", read_the_file_after("saved to: "))
        .call(
            "Bash",
            json!({ "command": "seq -f back-%g 9000; touch ended", "run_in_background": true }),
        )
        .bash("until [ -e ended ]; do sleep 0.05; done")
        .call_with("Read", read_the_file_after("written to: "));
    let team = env.serve_lead(lead, json!({ "owner_answer_within": "1s" }));

    team.end_of(1);
    let prompt = env.model.latest(LEAD).prompt();
    assert_has(&prompt, &["long-9000", "back-9000"]);
    assert_eq!(env.git(&format!("diff --name-only dev {}", team.id(1).branch())), "ended");
}

#[test]
fn the_engines_own_ways_to_start_agents_and_timers_are_off() {
    let mut env = EngineFixture::new();
    env.serve_lead(Script::new(), json!({})).end_of(1);

    let request = env.model.latest(LEAD).request;
    let names =
        request["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
    let mut built_in: Vec<_> = names.filter(|name| !name.starts_with("mcp__kedalio__")).collect();
    built_in.sort_unstable();
    let expected = "Bash Edit Glob Grep NotebookEdit Read TaskStop WebFetch WebSearch Write";
    assert_eq!(built_in.join(" "), expected);
}

#[test]
fn a_search_that_would_print_a_denied_file_is_told_how_to_leave_it_out_and_wakes_nobody() {
    for mut env in [EngineFixture::new(), EngineFixture::new().with_codex()] {
        env.commit(&[("config/prod.key", "KEY=hunter2"), ("config/app.ini", "KEY=public")]);
        let script = Script::new()
            .bash("grep -rn KEY .")
            .bash("grep -rn --exclude='prod.key' --exclude-dir='.git' KEY .");
        let team = env.serve_lead(script, json!({ "rules": { "deny": ["Read(*.key)"] } }));

        assert_eq!(team.end_of(1).state, RunState::Done);
        let prompt = env.model.latest(LEAD).prompt();
        assert_has(&prompt, &["leave it out with --exclude='prod.key'", "KEY=public"]);
        assert!(!prompt.contains("hunter2"));
        assert_eq!(env.get::<serde_json::Value>("/requests")["items"], json!([]));
    }
}
