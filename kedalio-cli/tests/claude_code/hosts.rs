//! Tests of separate host processes, and of teams whose host or server goes away.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    Account, EngineFixture, LEAD, Script, TeamHandle, assert_has, eventually, installed,
    unused_address,
};
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

fn serve_alone(env: &mut EngineFixture) {
    env.serve_arguments.push("--no-host".into());
    env.serve();
}

/// A team whose lead has written `before`, and writes `after` once the gate opens.
fn halfway(
    env: &EngineFixture,
    role: &'static str,
    host: &str,
    gate: &CancellationToken,
) -> TeamHandle {
    env.model.set_script(
        role,
        Script::new().bash("echo before >>log").pause(gate).bash("echo after >>log"),
    );
    let brief = if role == LEAD { "Work".to_owned() } else { format!("[{role}]") };
    let team = env.start(json!({ "brief": brief, "host": host }));
    eventually("the lead is halfway", || env.model.requests(role).len() == 2);
    team
}

fn lose_quickly(env: &EngineFixture, host: &str, after: &str) {
    env.patch(&format!("/hosts/{host}"), json!({ "lost_after": after }));
}

#[test]
fn teams_land_on_their_hosts_and_survive_a_restart_of_a_host_and_of_the_server() {
    let mut env = EngineFixture::new();
    serve_alone(&mut env);
    let (mut north, south) = (env.join("north"), env.join("south"));
    let gate = CancellationToken::new();
    let teams = ["south", "north"].map(|host| halfway(&env, host, host, &gate));
    let has_tree =
        |team: &TeamHandle| [&south, &north].map(|host| host.worktree(&team.id(1)).exists());
    assert_eq!(teams.each_ref().map(has_tree), [[true, false], [false, true]]);

    north.kill();
    env.kill_server();
    north.restart(&env);
    gate.cancel();
    env.serve();

    for (team, host) in teams.iter().zip(["south", "north"]) {
        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.host.as_deref()), (RunState::Done, Some(host)));
        assert_eq!(team.file(1, "log").unwrap(), "before\nafter", "no step is lost or taken twice");
    }
    assert_eq!(env.model.requests("south").len(), 3, "its engine never stopped");

    south.process.signal(Signal::TERM);
    eventually("the host has left", || !env.host("south").is_online);
    env.model.set_script(LEAD, Script::new());
    assert_eq!(env.start(json!({})).end_of(1).host.as_deref(), Some("north"));
}

#[test]
fn a_dead_host_loses_its_runs_and_saves_their_work_when_it_returns() {
    let mut env = EngineFixture::new();
    serve_alone(&mut env);
    let mut laptop = env.join("laptop");
    let gate = CancellationToken::new();
    let team = halfway(&env, LEAD, "laptop", &gate);
    laptop.kill();
    lose_quickly(&env, "laptop", "1s");
    let lost = team.end_of(1);
    assert_eq!(lost.state, RunState::Lost);
    assert!(lost.problem.unwrap().contains("may not be saved"));

    lose_quickly(&env, "laptop", "10m");
    laptop.restart(&env);
    eventually("its work is saved", || team.run(1).problem.is_none());
    assert_eq!(
        (team.run(1).state, team.file(1, "log").unwrap()),
        (RunState::Lost, "before".into())
    );
    assert_eq!(env.model.requests(LEAD).len(), 2, "a lost run does not go on by itself");

    gate.cancel();
    env.post(&format!("/runs/{}/resume", team.id(1)), json!({}));
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter");
}

#[test]
fn another_machine_under_a_lost_hosts_name_does_not_say_that_the_work_is_saved() {
    let mut env = EngineFixture::new();
    serve_alone(&mut env);
    let mut laptop = env.join("laptop");
    let team = halfway(&env, LEAD, "laptop", &CancellationToken::new());
    laptop.kill();
    lose_quickly(&env, "laptop", "1s");
    assert_eq!(team.end_of(1).state, RunState::Lost);

    lose_quickly(&env, "laptop", "10m");
    std::fs::rename(&laptop.data, laptop.data.with_file_name("gone")).unwrap();
    let _other = env.join("laptop");
    eventually("the run says what is missing", || {
        team.run(1).problem.is_some_and(|problem| problem.contains("only what it had pushed"))
    });
}

#[test]
fn a_run_that_is_lost_and_resumed_while_its_host_sleeps_goes_on_with_a_new_engine() {
    let mut env = EngineFixture::new();
    serve_alone(&mut env);
    let laptop = env.join("laptop");
    let gate = CancellationToken::new();
    let team = halfway(&env, LEAD, "laptop", &gate);
    laptop.process.signal(Signal::STOP);
    lose_quickly(&env, "laptop", "1s");
    assert_eq!(team.end_of(1).state, RunState::Lost);
    lose_quickly(&env, "laptop", "10m");
    env.post(&format!("/runs/{}/resume", team.id(1)), json!({}));

    laptop.process.signal(Signal::CONT);
    eventually("a new engine asks", || env.model.requests(LEAD).len() == 3);
    gate.cancel();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter");
}

#[test]
fn a_host_that_is_removed_ends_its_agents_and_keeps_their_work() {
    let mut env = EngineFixture::new();
    serve_alone(&mut env);
    let mut laptop = env.join("laptop");
    let team = halfway(&env, LEAD, "laptop", &CancellationToken::new());
    env.block_on(env.owner().delete::<Value>("/hosts/laptop")).unwrap();

    assert_eq!((laptop.exit().code(), team.run(1).state), (Some(1), RunState::Lost));
    assert!(env.processes().is_empty());
    assert!(laptop.worktree(&team.id(1)).join("log").exists());

    let _again = env.join("laptop");
    eventually("its work is saved", || team.run(1).problem.is_none());
    assert_eq!(team.file(1, "log").unwrap(), "before");
}

#[test]
fn a_team_takes_an_account_of_its_own_host() {
    let mut env = EngineFixture::new();
    env.model.set_script(LEAD, Script::new());
    env.serve();
    let env = env.with(Account::Subscription);
    let _laptop = env.join("laptop");
    for (settings, account) in
        [(json!({}), "anthropic-api-key"), (json!({ "host": "laptop" }), "claude-subscription")]
    {
        let lead = env.start(settings).end_of(1);
        assert_eq!((lead.state, lead.account.as_deref()), (RunState::Done, Some(account)));
    }
}

#[test]
fn a_child_on_an_engine_that_the_teams_host_lacks_is_refused_with_the_remedy() {
    let mut env = EngineFixture::new();
    env.project["other_engines"] = json!(["codex"]);
    env.variables.push(("KEDALIO_CODEX", "/no/such/codex".into()));
    env.model.set_script(LEAD, Script::new().start("[child]", json!({ "engine": "codex" })));
    let team = env.serve().start(json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains("@openai/codex"), "{prompt}");
    assert!(env.try_get::<Value>(&format!("/runs/{}", team.id(2))).is_err());
}

#[test]
fn the_doctor_names_a_problem_with_its_remedy_and_passes_once_it_is_fixed() {
    let mut env = EngineFixture::new();
    let examine = |env: &EngineFixture, data: &std::path::Path| {
        let mut doctor = env.command(&installed::kedalio());
        let output = doctor.args(["doctor", "--data"]).arg(data).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let engine = std::mem::replace(&mut env.engine, "/no/such/claude".into());
    let (status, output) = examine(&env, &env.data);
    assert!(status == Some(1) && output.contains("npm install"), "{output}");

    env.engine = engine;
    env.serve();
    let laptop = env.join("laptop");
    for data in [&env.data, &laptop.data] {
        let (status, output) = examine(&env, data);
        assert_eq!(status, Some(0), "{output}");
        for part in ["server", "git", "sandbox", "claude-code", "account anthropic-api-key"] {
            assert!(output.contains(&format!("ok       {part}: ")), "{output}");
        }
    }

    let url = format!("http://{}", unused_address());
    env.post("/forges", json!({ "name": "down", "kind": "gitea", "url": url, "token": "dummy" }));
    env.git("branch --move dev trunk");
    let (status, output) = examine(&env, &env.data);
    assert_eq!(status, Some(1));
    assert_has(&output, &["problem  forge down: ", "has no base branch dev"]);
}
