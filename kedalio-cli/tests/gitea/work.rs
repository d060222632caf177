//! Tests that a run's work reaches the forge, however the run ends.

use std::fs;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{EngineFixture, Gitea, Script, TIMEOUT, TeamHandle, eventually};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

/// Leaves one commit, one edited file and one new file.
const WORK: &str =
    "echo 1 >committed; git add .; git commit -qm work; echo 2 >README.md; echo 3 >new";

/// Starts a team whose lead plays `script`.
fn start(env: &EngineFixture, role: &str, script: Script, budget: Value) -> TeamHandle {
    env.model.set_script(role, script);
    env.start(json!({ "brief": format!("[{role}]"), "budget": budget }))
}

fn works_and_thinks_forever() -> Script {
    Script::new().bash(WORK).pause(&CancellationToken::new())
}

/// Waits until the owner's stream of events contains `expected`.
fn await_event(env: &EngineFixture, expected: &str) {
    let reading = async {
        let mut stream = env.owner().stream("/events?after=0").await.unwrap();
        let mut text = String::new();
        while !text.contains(expected) {
            text += &String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap());
        }
    };
    env.block_on(async { tokio::time::timeout(TIMEOUT, reading).await }).expect(expected);
}

#[track_caller]
fn check_complete(env: &EngineFixture, team: &TeamHandle, state: RunState) {
    let run = team.end_of(1);
    assert_eq!((run.state, run.problem), (state, None));
    let files = ["committed", "README.md", "new"].map(|name| team.file(1, name).unwrap());
    assert_eq!(files, ["1", "2", "3"], "after it ended as {state}");
    let tip = Some(env.git(&format!("rev-parse {}", run.id.branch())));
    assert_eq!((&run.pushed, &run.commit), (&tip, &tip));
    assert!(!env.worktree(&run.id).exists());
}

#[test]
fn a_branch_is_on_the_forge_while_its_run_works_and_complete_after_every_kind_of_end() {
    let mut env = EngineFixture::new();
    let _gitea = Gitea::start_for(&mut env);
    env.serve();
    let late = start(&env, "late", works_and_thinks_forever(), json!({ "deadline": "75s" }));
    eventually("its commit is pushed", || late.run(1).pushed.is_some());

    let stopped = start(&env, "stopped", works_and_thinks_forever(), json!({}));
    eventually("its commit is pushed", || stopped.run(1).pushed.is_some());
    eventually("it has worked", || env.model.requests("stopped").len() == 2);
    assert_eq!(stopped.run(1).state, RunState::Working);
    assert_eq!((stopped.file(1, "committed").unwrap(), stopped.file(1, "new")), ("1".into(), None));
    env.post(&format!("/runs/{}/stop", stopped.id(1)), json!({}));
    check_complete(&env, &stopped, RunState::Stopped);

    let spender = Script::new().tokens(1_000, 25_000).bash(WORK).bash("true").bash("true");
    let spent = start(&env, "spender", spender, json!({ "cost": "0.50" }));
    check_complete(&env, &spent, RunState::OutOfBudget);

    let pushed = CancellationToken::new();
    let tangle = "git commit -q --amend -am final; git add .; git commit -qm more
        echo stashed >committed; git stash -q
        git checkout -qb other; echo other >committed; git commit -qam other; git checkout -q -
        git checkout -qb side HEAD~; echo side >new; git add .; git commit -qm side
        git checkout -q -; git merge side";
    let tangler = Script::new().bash(WORK).pause(&pushed).bash(tangle);
    let done = start(&env, "tangler", tangler, json!({}));
    eventually("the commit to amend is pushed", || done.run(1).pushed.is_some());
    pushed.cancel();
    check_complete(&env, &done, RunState::Done);
    let branch = done.id(1).branch();
    assert_eq!(env.git(&format!("log --format=%s dev..{branch}")), "more\nfinal");
    let aside = |number, file| env.git(&format!("show {branch}-saved-{number}:{file}"));
    assert!(aside(1, "new").contains("<<<<<<<") && aside(1, "new").contains("side"));
    assert_eq!([aside(2, "committed"), aside(3, "committed")], ["stashed", "other"]);

    check_complete(&env, &late, RunState::Expired);
}

#[test]
fn work_outlasts_a_killed_host_a_weak_token_a_lost_vault_and_a_forge_that_is_down() {
    let mut env = EngineFixture::new();
    let mut gitea = Gitea::start_for(&mut env);
    env.serve();
    let (token_is_weak, host_is_back) = (CancellationToken::new(), CancellationToken::new());
    let script = Script::new().pause(&token_is_weak).bash(WORK).pause(&host_is_back);
    let killed = start(&env, "killed", script, json!({}));
    let forge_is_down = CancellationToken::new();
    let script = Script::new().pause(&forge_is_down).bash(WORK).pause(&CancellationToken::new());
    let kept = start(&env, "kept", script, json!({}));
    eventually("both have begun", || {
        ["killed", "kept"].iter().all(|role| !env.model.requests(role).is_empty())
    });

    env.post("/forges", gitea.saved_with(&gitea.token_of("owner", &["read:repository"])));
    token_is_weak.cancel();
    await_event(&env, "needs the permission write:repository");
    assert!(killed.run(1).push_problem.unwrap().contains("kedalio forge add home"));
    eventually("it has worked", || env.model.requests("killed").len() == 2);

    let (vault, elsewhere) = (env.data.join("vault"), env.home.join("vault"));
    fs::rename(&vault, &elsewhere).unwrap();
    await_event(&env, &vault.display().to_string());
    fs::rename(&elsewhere, &vault).unwrap();

    gitea.kill();
    env.post("/forges", gitea.saved_with(&gitea.token));
    forge_is_down.cancel();
    eventually("it has worked", || env.model.requests("kept").len() == 2);
    env.post(&format!("/runs/{}/stop", kept.id(1)), json!({}));
    let (problem, tree) = (kept.end_of(1).problem.unwrap(), env.worktree(&kept.id(1)));
    assert!(problem.contains("the forge home is not answering"), "{problem}");
    assert!(tree.join("new").exists() && env.branches().is_empty());

    env.kill_server();
    eventually("the engine is gone", || env.processes().is_empty());
    env.serve();
    assert!(tree.join("new").exists() && kept.run(1).push_problem.is_some());
    gitea.start();
    host_is_back.cancel();
    eventually("the kept tree is cleaned up", || !tree.exists());
    check_complete(&env, &kept, RunState::Stopped);
    check_complete(&env, &killed, RunState::Done);
}

#[test]
fn a_workflow_reaches_the_forge_only_once_allowed_and_a_secret_never_does() {
    let mut env = EngineFixture::new();
    env.project["delegation"]["ask"] = json!(["Edit(/.gitea/workflows/**)"]);
    let _gitea = Gitea::start_for(&mut env);
    env.serve().post("/projects/app/secrets", json!({ "name": "TOKEN", "value": "tok-5f2c91e7" }));
    let script = |body: &str| {
        let commit = "git add -A; git commit -qm work";
        let pull = json!({ "title": "Work", "body": "" });
        let script = Script::new().write("do.sh", body).bash(&format!("sh do.sh; {commit}"));
        script.call("mcp__kedalio__pull_request", pull)
    };
    let writes_ci = script("mkdir -p .gitea/workflows; echo job >.gitea/workflows/ci.yml");
    let ci = start(&env, "ci", writes_ci, json!({}));
    let leak = start(&env, "leak", script("echo $TOKEN >config"), json!({}));

    for (team, role) in [(&ci, "ci"), (&leak, "leak")] {
        assert!(team.end_of(1).held_back.is_some());
        assert!(env.model.latest(role).prompt().contains("Your work is not pushed"));
    }
    // Nor does the secret leave with another team, which starts from that commit.
    env.model.set_script("next", Script::new());
    let next = env.start(json!({ "brief": "[next]", "start": leak.run(1).commit }));
    assert!(next.end_of(1).held_back.is_some() && env.branches().is_empty());
    env.answer(&env.owners_request(), json!({ "answer": "allow" }));
    eventually("the workflow is pushed", || ci.run(1).problem.is_none());
    assert_eq!(ci.file(1, ".gitea/workflows/ci.yml").unwrap(), "job");
    assert_eq!(env.branches(), [ci.id(1).branch()]);
}
