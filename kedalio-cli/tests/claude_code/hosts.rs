//! Hosts in processes of their own, and what becomes of a team when one of them or the server goes.

use kedalio_core::RunState;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::scripted_model::{LEAD, Script};
use crate::world::{Account, Team, World, eventually, world};

fn serve_alone(world: &mut World) {
    world.serve_arguments.push("--no-host".into());
    world.serve();
}

/// A team whose lead has written `before`, and writes `after` once the gate opens.
fn halfway(world: &World, role: &'static str, host: &str, gate: &CancellationToken) -> Team {
    world
        .model
        .cast(role, Script::new().bash("echo before >>log").pause(gate).bash("echo after >>log"));
    let brief = if role == LEAD { "Work".to_owned() } else { format!("[{role}]") };
    let team = world.start(json!({ "brief": brief, "host": host }));
    eventually("the lead is halfway", || world.model.requests(role).len() == 2);
    team
}

fn lose_quickly(world: &World, host: &str, after: &str) {
    let change = json!({ "lost_after": after });
    world.block_on(world.owner().patch::<Value>(&format!("/hosts/{host}"), &change)).unwrap();
}

#[test]
fn teams_land_on_their_hosts_and_survive_a_restart_of_a_host_and_of_the_server() {
    let mut world = world!();
    serve_alone(&mut world);
    let (mut north, south) = (world.join("north"), world.join("south"));
    let gate = CancellationToken::new();
    let teams = ["south", "north"].map(|host| halfway(&world, host, host, &gate));
    let has_tree = |team: &Team| [&south, &north].map(|it| it.worktree(&team.id(1)).exists());
    assert_eq!(teams.each_ref().map(has_tree), [[true, false], [false, true]]);

    north.kill();
    world.kill_server();
    north.restart(&world);
    gate.cancel();
    world.serve();

    for (team, host) in teams.iter().zip(["south", "north"]) {
        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.host.as_deref()), (RunState::Done, Some(host)));
        assert_eq!(team.file(1, "log").unwrap(), "before\nafter", "no step is lost or taken twice");
    }
    assert_eq!(world.model.requests("south").len(), 3, "its engine never stopped");

    south.signal(Signal::TERM);
    eventually("the host has left", || !world.host("south").is_online);
    world.model.cast(LEAD, Script::new());
    assert_eq!(world.start(json!({})).end_of(1).host.as_deref(), Some("north"));
}

#[test]
fn a_dead_host_loses_its_runs_and_saves_their_work_when_it_returns() {
    let mut world = world!();
    serve_alone(&mut world);
    let mut desk = world.join("desk");
    let gate = CancellationToken::new();
    let team = halfway(&world, LEAD, "desk", &gate);
    desk.kill();
    lose_quickly(&world, "desk", "1s");
    let lost = team.end_of(1);
    assert_eq!(lost.state, RunState::Lost);
    assert!(lost.problem.unwrap().contains("may not be saved"));

    lose_quickly(&world, "desk", "10m");
    desk.restart(&world);
    eventually("its work is saved", || team.run(1).problem.is_none());
    assert_eq!(
        (team.run(1).state, team.file(1, "log").unwrap()),
        (RunState::Lost, "before".into())
    );
    assert_eq!(world.model.requests(LEAD).len(), 2, "a lost run does not go on by itself");

    gate.cancel();
    world.post(&format!("/runs/{}/resume", team.id(1)), json!({}));
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter");
}

#[test]
fn another_machine_under_a_lost_hosts_name_does_not_say_that_the_work_is_saved() {
    let mut world = world!();
    serve_alone(&mut world);
    let mut desk = world.join("desk");
    let team = halfway(&world, LEAD, "desk", &CancellationToken::new());
    desk.kill();
    lose_quickly(&world, "desk", "1s");
    assert_eq!(team.end_of(1).state, RunState::Lost);

    lose_quickly(&world, "desk", "10m");
    std::fs::rename(&desk.data, desk.data.with_file_name("gone")).unwrap();
    let _other = world.join("desk");
    eventually("the run says what is missing", || {
        team.run(1).problem.is_some_and(|it| it.contains("only what it had pushed"))
    });
}

#[test]
fn a_run_that_is_lost_and_resumed_while_its_host_sleeps_goes_on_with_a_new_engine() {
    let mut world = world!();
    serve_alone(&mut world);
    let desk = world.join("desk");
    let gate = CancellationToken::new();
    let team = halfway(&world, LEAD, "desk", &gate);
    desk.signal(Signal::STOP);
    lose_quickly(&world, "desk", "1s");
    assert_eq!(team.end_of(1).state, RunState::Lost);
    lose_quickly(&world, "desk", "10m");
    world.post(&format!("/runs/{}/resume", team.id(1)), json!({}));

    desk.signal(Signal::CONT);
    eventually("a new engine asks", || world.model.requests(LEAD).len() == 3);
    gate.cancel();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter");
}

#[test]
fn a_host_that_is_removed_ends_its_agents_and_keeps_their_work() {
    let mut world = world!();
    serve_alone(&mut world);
    let mut desk = world.join("desk");
    let team = halfway(&world, LEAD, "desk", &CancellationToken::new());
    world.block_on(world.owner().delete::<Value>("/hosts/desk")).unwrap();

    assert_eq!((desk.exit().code(), team.run(1).state), (Some(1), RunState::Lost));
    assert!(world.processes().is_empty());
    assert!(desk.worktree(&team.id(1)).join("log").exists());

    let _again = world.join("desk");
    eventually("its work is saved", || team.run(1).problem.is_none());
    assert_eq!(team.file(1, "log").unwrap(), "before");
}

#[test]
fn a_team_takes_an_account_of_its_own_host() {
    let mut world = world!();
    world.model.cast(LEAD, Script::new());
    world.serve();
    let world = world.with(Account::Subscription);
    let _desk = world.join("desk");
    for (settings, account) in
        [(json!({}), "anthropic-api-key"), (json!({ "host": "desk" }), "claude-subscription")]
    {
        let lead = world.start(settings).end_of(1);
        assert_eq!((lead.state, lead.account.as_deref()), (RunState::Done, Some(account)));
    }
}

#[test]
fn a_child_on_an_engine_that_the_teams_host_lacks_is_refused_with_the_remedy() {
    let mut world = world!();
    world.project["other_engines"] = json!(["codex"]);
    world.environment.push(("KEDALIO_CODEX", "/no/such/codex".into()));
    world.model.cast(LEAD, Script::new().start("[child]", json!({ "engine": "codex" })));
    let team = world.serve().start(json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let heard = world.model.latest(LEAD).heard();
    assert!(heard.contains("@openai/codex"), "{heard}");
    assert!(world.try_get::<Value>(&format!("/runs/{}", team.id(2))).is_err());
}

#[test]
fn the_doctor_names_what_is_wrong_with_its_remedy_and_passes_once_that_is_mended() {
    let mut world = world!();
    let examine = |world: &World, data: &std::path::Path| {
        let output = world.kedalio().args(["doctor", "--data"]).arg(data).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let engine = std::mem::replace(&mut world.engine, "/no/such/claude".into());
    let (status, said) = examine(&world, &world.data);
    assert!(status == Some(1) && said.contains("npm install"), "{said}");

    world.engine = engine;
    world.serve();
    let desk = world.join("desk");
    for data in [&world.data, &desk.data] {
        let (status, said) = examine(&world, data);
        assert_eq!(status, Some(0), "{said}");
        for part in ["server", "git", "sandbox", "claude-code", "account anthropic-api-key"] {
            assert!(said.contains(&format!("ok       {part}: ")), "{said}");
        }
    }

    let url = format!("http://{}", crate::world::unused_address());
    world.post("/forges", json!({ "name": "down", "kind": "gitea", "url": url, "token": "dummy" }));
    world.git("branch --move dev trunk");
    let (status, said) = examine(&world, &world.data);
    assert_eq!(status, Some(1));
    assert!(
        said.contains("problem  forge down: ") && said.contains("has no base branch dev"),
        "{said}"
    );
}
