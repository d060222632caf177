//! Tests that an agent can open a pull request, but never gets the forge's token.

use std::fs;

use kedalio_core::{Actor, RunState};
use kedalio_testkit::e2e::{EngineFixture, Gitea, LEAD, Script, eventually, write_script};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

const TITLE: &str = "Add \"notes\" & $(more) --force";

/// Makes every hook and setting that could run or redirect something leave a mark in the home
/// folder. An agent has one of its own, so only the host's git could mark the real one.
const MEDDLE: &str = r#"mkdir .git/hooks; hook=$PWD/.git/hooks/pre-push
printf '#!/bin/sh\necho ran >>%s/hooked\n' "$HOME" >$hook; chmod +x $hook
for name in pre-commit post-commit reference-transaction post-index-change; do
    cp $hook .git/hooks/$name
done
for key in credential.helper core.askPass core.alternateRefsCommand uploadpack.packObjectsHook
do git config $key $hook; done
git commit -qm first --allow-empty; cp ~/hooked marks
echo notes >notes; env; git add .; git commit -qm notes
git config core.fsmonitor $hook
git config alias.ship 'push origin HEAD:dev'"#;

/// Has git write the arguments of every program that it runs to a file in the home folder.
fn trace_git(env: &mut EngineFixture) {
    let (folder, path) = (env.home.join("bin"), std::env::var("PATH").unwrap());

    let trace = env.home.join("trace").display().to_string();
    write_script(
        &folder.join("git"),
        &format!("PATH='{path}' GIT_TRACE='{trace}' exec git \"$@\""),
    );
    env.variables.push(("PATH", format!("{}:{path}", folder.display())));
}

#[test]
fn an_agent_reaches_the_base_branch_only_by_a_pull_request_and_never_has_the_token() {
    let mut env = EngineFixture::new();
    let gitea = Gitea::start_for(&mut env);
    trace_git(&mut env);
    let inspected = CancellationToken::new();
    let script = Script::new()
        .write("meddle.sh", MEDDLE)
        .write("release.sh", "git ship")
        .bash("sh meddle.sh; sh release.sh")
        .call("mcp__kedalio__pull_request", json!({ "title": TITLE, "body": "<b>Why</b>\n" }))
        .pause(&inspected);
    let before = env.git("rev-parse dev");
    let team = env.serve_lead(script, json!({}));

    let request = env.owners_request();
    assert!(request.serious && request.holder == Actor::Owner);
    assert_eq!(request.pushes[0].name, "refs/heads/dev");
    eventually("the pull request is open", || env.model.requests(LEAD).len() == 5);
    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains(&format!("({}) still waits for an answer", request.id)), "{prompt}");
    assert!(prompt.contains("Pull request 1 into dev is open"), "{prompt}");
    let processes = env.processes();
    assert!(!processes.is_empty() && !format!("{processes:?}").contains(&gitea.token));
    assert!(env.files_containing(&gitea.token).is_empty());
    inspected.cancel();
    eventually("it waits for the answer", || team.run(1).state == RunState::Waiting);
    env.answer(&request, json!({ "answer": "deny" }));
    let run = team.end_of(1);
    assert_eq!((run.state, env.git("rev-parse dev")), (RunState::Done, before));
    assert_eq!(request.pushes[0].commit, run.pushed);

    let pull: Value = env.get("/projects/app/pulls/1");
    assert_eq!([&pull["title"], &pull["head"]], [TITLE, &run.id.branch()]);
    let post = |what, body| env.post(&format!("/projects/app/pulls/1/{what}"), body);
    post("comments", json!({ "body": "Why notes?" }));
    post("reviews", json!({ "review": "comment", "body": "Fine" }));
    let remarks = &env.get::<Value>("/projects/app/pulls/1/comments")["items"];
    assert_eq!([&remarks[0]["body"], &remarks[1]["body"]], ["Why notes?", "Fine"]);
    assert_eq!(post("merge", json!({ "commit": run.pushed }))["state"], "merged");
    assert_eq!(env.git("show dev:notes"), "notes");

    assert!(env.git("show dev:marks").contains("ran"), "the agent's own git runs the hooks");
    assert!(!env.home.join("hooked").exists(), "the host ran an agent's hook");
    let trace = fs::read_to_string(env.home.join("trace")).unwrap();
    assert!(trace.contains("remote-https"), "the host's own git is traced");
    assert!(env.files_containing(&gitea.token).is_empty());
    assert!(prompt.contains("SHLVL=") && !prompt.contains(&gitea.token));
}
