//! Tests that restricted edits and secrets are held back on every way to the repository.

use std::path::Path;

use kedalio_core::{HeldBack, PushObstacle, RunState};
use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, LEAD, Script, TeamHandle, assert_has, eventually,
};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

const CI: &str = ".github/workflows/ci.yml";
const WRITES_CI: &str = "mkdir -p .github/workflows; echo 'on: push' >.github/workflows/ci.yml";
const COMMIT: &str = "git add -A; git commit -qm work";
const VALUE: &str = "tok-5f2c91e7";

/// A project that asks about workflows, with scripts whose effects no rule can see.
fn project_with(scripts: &[(&str, &str)]) -> EngineFixture {
    let mut env = EngineFixture::new();
    env.project["delegation"]["ask"] = json!(["Edit(/.github/workflows/**)"]);
    env.project["delegation"]["deny"] = json!(["Edit(/db/**)"]);
    env.commit(&[&[("ci.sh", WRITES_CI)], scripts].concat());
    env
}

fn requests(env: &EngineFixture) -> usize {
    env.get::<Value>("/requests")["items"].as_array().unwrap().len()
}

fn await_push(env: &EngineFixture, team: &TeamHandle, run: usize) {
    eventually("its tree is cleaned up", || !env.worktree(&team.id(run)).exists());
    assert_eq!((team.run(run).problem, team.file(run, CI)), (None, Some("on: push".into())));
}

/// Runs the command that the owner is given.
fn fetch(env: &EngineFixture, held: &HeldBack) {
    env.command(Path::new("sh")).args(["-c", &held.fetch]).succeeds();
}

#[test]
fn a_workflow_that_a_script_wrote_is_pushed_only_once_allowed_even_after_the_end_and_a_restart() {
    let mut env = project_with(&[]);
    let team = env.serve_lead(Script::new().bash("sh ci.sh"), json!({}));
    let (lead, request) = (team.end_of(1), env.owners_request());
    assert_eq!((lead.state, request.call.subject()), (RunState::Done, Some(CI)));
    assert_has(&lead.problem.unwrap(), &["held back", CI, &request.id.to_string()]);

    env.kill_server();
    env.serve();
    assert!(env.branches().is_empty());
    let said = env.kedalio(&["answer", &request.id.to_string(), "allow"]).succeeds();
    assert_has(&said, &[&format!("is pushed to {}", team.id(1).branch())]);
    await_push(&env, &team, 1);
    assert_eq!(requests(&env), 1);
}

#[test]
fn denied_work_stays_on_its_host_and_the_rest_is_pushed() {
    let aside = format!(
        "echo fine >fine; {COMMIT}; sh ci.sh; git add -A; git stash -q
         git checkout -q --detach; sh ci.sh; {COMMIT}; git tag tagged; git checkout -q -"
    );
    let mut env = project_with(&[("aside.sh", &aside)]);
    let team = env.serve_lead(Script::new().bash("sh aside.sh"), json!({}));
    team.end_of(1);
    env.answer(&env.owners_request(), json!({ "answer": "deny" }));
    eventually("its host has heard", || team.run(1).held_back.unwrap().obstacles[0].is_final());

    let (id, held) = (team.id(1), team.run(1).held_back.unwrap());
    assert_eq!((env.branches(), requests(&env)), (vec![id.branch()], 1));
    assert_eq!((team.file(1, "fine").as_deref(), team.file(1, CI)), (Some("fine"), None));
    assert!(Path::new(&held.tree).exists());
    fetch(&env, &held);
    for number in 0..2 {
        assert_eq!(env.git(&format!("show held/{id}-aside-{number}:{CI}")), "on: push");
    }
}

#[test]
fn a_stray_file_that_a_rule_denies_holds_back_no_commit_and_follows_once_the_rule_is_gone() {
    let stray = format!("echo fine >fine; {COMMIT}; mkdir db; echo rows >db/test");
    let mut env = project_with(&[("stray.sh", &stray)]);
    env.variables.push(("KEDALIO_PUSH_EVERY", "1s".into()));
    let team = env.serve_lead(Script::new().bash("sh stray.sh"), json!({}));
    let (paths, rules) = (vec!["db/test".into()], vec!["Edit(/db/**)".into()]);
    let obstacles = team.end_of(1).held_back.unwrap().obstacles;
    assert_eq!(obstacles, [PushObstacle::EditsDeniedByRules { paths, rules }]);
    assert_eq!((team.file(1, "fine").as_deref(), team.file(1, "db/test")), (Some("fine"), None));

    env.kedalio(&["project", "set", "app", "--remove", "Edit(/db/**)"]).succeeds();
    eventually("the rest is pushed", || team.run(1).problem.is_none());
    assert_eq!((team.file(1, "db/test").unwrap(), requests(&env)), ("rows".into(), 0));
}

#[test]
fn the_gate_refuses_every_kind_of_denied_change_and_does_not_ask_twice_about_an_allowed_one() {
    let attempts = format!(
        r#"attempt() {{ sh -c "$1"; {COMMIT}; git push origin HEAD:$2; git reset -q --hard HEAD~; }}
        attempt 'git mv db/schema elsewhere' renamed
        attempt 'rm db/schema' "$(git branch --show-current)"
        attempt 'rm -r db; ln -s /tmp db' linked
        attempt 'git init -q db/sub; git -C db/sub fetch -q ../.. HEAD:a; git -C db/sub checkout -q a' sub
        rm -rf db/sub
        attempt 'touch "db/$(printf "a\nb\377")"' refs/tags/odd"#
    );
    let mut env = project_with(&[("attempts.sh", &attempts), ("db/schema", "tables")]);
    let lead = Script::new()
        .bash("sh attempts.sh 2>&1")
        .write(CI, "on: push")
        .bash(&format!("{COMMIT}; git push origin HEAD:side"));
    let team = env.serve_lead(lead, json!({}));

    let request = env.owners_request();
    assert_eq!(request.call.tool, "Write");
    assert_eq!(env.git("for-each-ref --format=%(refname)"), "refs/heads/dev");
    env.answer(&request, json!({ "answer": "allow" }));
    team.end_of(1);
    await_push(&env, &team, 1);
    assert_eq!((env.git(&format!("show side:{CI}")), requests(&env)), ("on: push".into(), 1));
    let prompt = env.model.latest(LEAD).prompt();
    assert_eq!(prompt.matches("which the rules deny: Edit(/db/**)").count(), 4, "{prompt}");
    assert_has(&prompt, &["the submodule db/sub is at"]);
}

#[test]
fn a_push_at_the_gate_waits_for_the_answer_about_its_files() {
    let mut env = project_with(&[]);
    let lead = Script::new().bash(&format!("sh ci.sh; {COMMIT}; git push origin HEAD:side"));
    let team = env.serve_lead(lead, json!({}));
    let request = env.owners_request();
    assert!(request.holds_back_work() && env.git("branch --list side").is_empty());
    env.answer(&request, json!({ "answer": "allow" }));
    team.end_of(1);
    assert_eq!((env.git(&format!("show side:{CI}")), requests(&env)), ("on: push".into(), 1));
}

#[test]
fn a_periodic_push_is_held_back_and_its_agent_is_told_and_works_on() {
    let mut env = project_with(&[]);
    env.variables.push(("KEDALIO_PUSH_EVERY", "1s".into()));
    let [held, pushed] = [(); 2].map(|()| CancellationToken::new());
    let lead = Script::new().bash(&format!("sh ci.sh; {COMMIT}"));
    let team = env.serve_lead(lead.pause(&held).bash("true").pause(&pushed), json!({}));
    eventually("its branch is held back", || team.run(1).held_back.is_some());
    held.cancel();
    eventually("it has worked on", || env.model.requests(LEAD).len() == 3);
    assert_has(&env.model.latest(LEAD).prompt(), &["Your work is not pushed: it changes", CI]);
    assert!(env.branches().is_empty());

    env.answer(&env.owners_request(), json!({ "answer": "allow" }));
    eventually("its branch is pushed", || team.run(1).pushed.is_some());
    assert_eq!((team.run(1).state, team.run(1).held_back), (RunState::Working, None));
    pushed.cancel();
}

#[test]
fn a_childs_workflow_holds_back_the_parent_that_merges_it_and_one_answer_frees_both() {
    let mut env = project_with(&[]);
    env.model.set_script("child", Script::new().bash("sh ci.sh"));
    let lead = Script::new().start("[child]", json!({})).until(1, "ended as done").merge(0);
    let team = env.serve_lead(lead, json!({}));
    assert!(team.end_of(1).held_back.is_some() && team.end_of(2).held_back.is_some());
    assert_has(&env.model.latest(LEAD).prompt(), &["Its work is held back"]);
    assert_eq!((env.branches().len(), requests(&env)), (0, 1));

    env.answer(&env.owners_request(), json!({ "answer": "allow" }));
    await_push(&env, &team, 1);
    await_push(&env, &team, 2);
}

#[test]
fn what_a_crashed_host_recovers_is_judged_too() {
    let mut env = project_with(&[]);
    env.serve_arguments.push("--no-host".into());
    env.serve();
    let mut laptop = env.join("laptop");
    env.model.set_script(LEAD, Script::new().bash("sh ci.sh").pause(&CancellationToken::new()));
    let team = env.start(json!({}));
    eventually("it has worked", || env.model.requests(LEAD).len() == 2);
    laptop.kill();
    env.patch("/hosts/laptop", json!({ "lost_after": "1s" }));
    assert_eq!(team.end_of(1).state, RunState::Lost);

    env.patch("/hosts/laptop", json!({ "lost_after": "10m" }));
    laptop.restart(&env);
    eventually("its work is held back", || team.run(1).held_back.is_some());
    assert!(env.branches().is_empty());
    env.answer(&env.owners_request(), json!({ "answer": "allow" }));
    eventually("its work is pushed", || team.run(1).problem.is_none());
    assert_eq!(team.file(1, CI).unwrap(), "on: push");
}

#[test]
fn a_secret_is_never_pushed_and_its_value_reaches_no_log_event_or_model() {
    let leaks = format!(
        r#"attempt() {{ git push origin "$1"; git reset -q --hard origin/dev; }}
        git commit -q --allow-empty -m "$TOKEN"; attempt HEAD
        touch "a-$TOKEN"; {COMMIT}; attempt HEAD:side
        attempt "HEAD:refs/heads/$TOKEN"
        echo "$TOKEN" >config; {COMMIT}; rm config; echo kept >kept; {COMMIT}"#
    );
    let mut env = project_with(&[("leaks.sh", &leaks)]);
    env.serve().post("/projects/app/secrets", json!({ "name": "TOKEN", "value": VALUE }));
    env.model.set_script(LEAD, Script::new().bash("sh leaks.sh 2>&1"));
    let team = env.start(json!({}));

    let held = team.end_of(1).held_back.unwrap();
    let (secret, path) = ("TOKEN".into(), "config".into());
    assert_eq!(held.obstacles, [PushObstacle::SecretInFile { secret, path }]);
    assert_eq!(env.git("for-each-ref --format=%(refname)"), "refs/heads/dev");
    assert_eq!(requests(&env), 0);
    let prompt = env.model.latest(LEAD).prompt();
    let places = ["in the message or author", "name a-[secret:TOKEN]", "name refs/heads/[secret:"];
    assert_has(&prompt, &places);
    assert!(!prompt.contains(VALUE));
    let mut files = env.files_containing(VALUE);
    files.retain(|file| !file.starts_with(&held.tree));
    assert!(files.is_empty(), "{files:?}");

    fetch(&env, &held);
    assert_eq!(env.git(&format!("show held/{}:kept", team.id(1))), "kept");
}
