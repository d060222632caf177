//! Tests of Codex as a lead, a parent and a child, beside Claude Code.

use kedalio_api::Project;
use kedalio_core::{Engine, RunState};
use kedalio_testkit::e2e::{
    Account, CommandOutcome, Conversation, EngineFixture, LEAD, Script, eventually,
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

#[test]
fn kedalio_run_has_codex_lead_two_children_and_merge_them() {
    let env = EngineFixture::new().with(Account::None).with_codex();
    let kedalio = |arguments: &[&str]| env.kedalio(arguments).succeeds();
    kedalio(&["run", "Greet the user", "--engine", "codex"]);

    let [lead, children @ ..] = &env.branches()[..] else { panic!("no branch") };
    assert_eq!(children.len(), 2);
    for child in children {
        env.git(&format!("merge-base --is-ancestor {child} {lead}"));
    }
    let merged = env.git(&format!("diff --name-only dev {lead}"));
    assert_eq!(merged, "kedalio-demo/farewell.txt\nkedalio-demo/greeting.txt");
    assert!(env.processes().is_empty());

    let project: Project = serde_json::from_str(&kedalio(&["project", "show", "--json"])).unwrap();
    assert!(project.is_shell_default);
}

#[test]
fn codex_works_as_a_child_of_claude_code_and_as_a_parent_of_it() {
    let mut env = EngineFixture::new().with_codex();
    env.project["engine"] = "claude-code".into();
    env.project["other_engines"] = json!(["codex"]);
    let parent =
        |brief, child| Script::new().start(brief, child).until(1, "ended as done").merge(0);
    let codex = json!({ "engine": "codex", "budget": { "agents": 2, "cost": "7" } });
    env.model.set_script(LEAD, parent("[middle]", codex));
    let middle = parent("[leaf]", json!({ "engine": "claude-code" }));
    env.model.set_script("middle", middle.write("middle", "from Codex"));
    env.model.set_script("leaf", Script::new().write("leaf", "from Claude Code"));
    let team = env.serve().start(json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let engines = [1, 2, 3].map(|run| team.run(run).engine);
    assert_eq!(engines, [Engine::ClaudeCode, Engine::Codex, Engine::ClaudeCode]);
    assert!(env.model.latest("middle").is_codex() && !env.model.latest("leaf").is_codex());
    assert_eq!(team.file(1, "middle").unwrap(), "from Codex");
    assert_eq!(team.file(1, "leaf").unwrap(), "from Claude Code");
}

#[test]
fn codex_waits_for_a_childs_request_and_answers_it() {
    let mut env = EngineFixture::new().with_codex();
    env.project["other_engines"] = json!(["claude-code"]);
    let answer = |conversation: &Conversation| json!({ "request": conversation.last_request(), "answer": "allow" });
    let gate = CancellationToken::new();
    let lead = Script::new()
        .start("[child]", json!({ "engine": "claude-code", "delegation": {} }))
        .call("mcp__kedalio__wait", json!({}))
        .call_with("mcp__kedalio__answer", answer)
        .until(1, "ended as done");
    env.model.set_script(LEAD, lead);
    env.model.set_script("child", Script::new().pause(&gate).bash("touch allowed"));
    let team = env.serve().start(json!({}));

    eventually("the lead waits", || team.run(1).state == RunState::Waiting);
    gate.cancel();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert!(team.file(2, "allowed").is_some());
    assert_eq!(env.model.latest(LEAD).prompt().matches("- Request ").count(), 1);
}

#[test]
fn a_busy_codex_gets_a_message_once_at_its_next_step_even_a_refused_one() {
    let mut env = EngineFixture::new().with_codex();
    let gates = [CancellationToken::new(), CancellationToken::new()];
    let lead = Script::new().pause(&gates[0]).bash("ls").pause(&gates[1]).bash("make").bash("ls");
    let team = env.serve_lead(lead, json!({ "delegation": {} }));

    for (step, gate) in gates.iter().enumerate() {
        eventually("the lead is thinking", || env.model.requests(LEAD).len() == step + 1);
        let text = format!("{0} Mind the docs. {0}", "x".repeat(9_000));
        env.post(&format!("/runs/{}/messages", team.id(1)), json!({ "text": text }));
        gate.cancel();
    }
    team.end_of(1);
    let times =
        |conversation: &Conversation| conversation.prompt().matches("Mind the docs").count();
    assert_eq!(env.model.requests(LEAD).iter().map(times).collect::<Vec<_>>(), [0, 1, 2, 2]);
}

#[test]
fn a_run_of_a_removed_host_goes_on_with_its_conversation_on_another() {
    let mut env = EngineFixture::new().with(Account::None).with_codex();
    env.serve_arguments.push("--no-host".into());
    let gate = CancellationToken::new();
    env.model
        .set_script(LEAD, Script::new().bash("echo 1 >>log").pause(&gate).bash("echo 2 >>log"));
    let mut laptop = env.serve().join("laptop");
    let team = env.start(json!({}));
    eventually("the lead is halfway", || env.model.requests(LEAD).len() == 2);
    laptop.process.stop(rustix::process::Signal::TERM);
    env.block_on(env.owner().delete::<serde_json::Value>("/hosts/laptop")).unwrap();
    assert_eq!(team.end_of(1).state, RunState::Lost);

    gate.cancel();
    let _desktop = env.join("desktop");
    env.post(&format!("/runs/{}/resume", team.id(1)), json!({}));
    assert_eq!(team.end_of(1).state, RunState::Done);
    let prompt = env.model.latest(LEAD).prompt();
    assert_eq!(team.file(1, "log").unwrap(), "1\n2", "{prompt}");
    assert!(prompt.contains("You now work on another machine"));
}
