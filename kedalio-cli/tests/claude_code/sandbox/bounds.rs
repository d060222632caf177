//! Tests of a run's bounds on memory, processes and disk.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, assert_has, eventually};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

/// Each of these goes on until it is killed.
const SCRIPTS: [(&str, &str); 6] = [
    ("hold.py", "import sys, time\nheld = b'x' * (int(sys.argv[1]) << 20)\ntime.sleep(600)"),
    ("memory.sh", "for n in 1 2 3 4; do python3 hold.py 200 & done; wait"),
    ("shm.sh", "exec 3>/dev/shm/file; rm /dev/shm/file; head -c 800M /dev/zero >&3; sleep 600"),
    ("processes.sh", "for n in $(seq 250); do sleep 600 & done; wait"),
    ("disk.sh", "for place in ~ /tmp .; do head -c 25M /dev/urandom >$place/junk; done; sleep 600"),
    ("deleted.sh", "exec 3>/tmp/file; rm /tmp/file; head -c 80M /dev/urandom >&3; sleep 600"),
];

fn with_limits(mut env: EngineFixture, limits: Value) -> EngineFixture {
    env.project["sandbox"] = json!({ "limits": limits });
    env.variables.push(("PATH", "/usr/local/bin:/usr/bin:/bin".into()));
    env.commit(&SCRIPTS);
    env
}

/// The run has a server in the background, which must outlive the command, as must its neighbour.
fn check_goes_on(limits: &Value, command: &str, told: &[&str]) {
    for env in EngineFixture::of_each_user() {
        let mut env = with_limits(env, limits.clone());
        let gate = CancellationToken::new();
        let serve = || Script::new().bash("sleep 601 >/dev/null 2>&1 & echo $! >/tmp/server");
        let is_serving = "rm -f junk; kill $(cat /tmp/server) && echo yes >served";
        env.model.set_script("neighbour", serve().pause(&gate).bash(is_serving));
        env.model.set_script(LEAD, serve().bash(command).bash(is_serving));
        let neighbour = env.serve().start(json!({ "brief": "[neighbour]" }));
        eventually("the neighbour serves", || env.model.requests("neighbour").len() == 2);
        let team = env.start(json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_has(&env.model.requests(LEAD)[2].prompt(), told);
        gate.cancel();
        assert_eq!(neighbour.end_of(1).state, RunState::Done);
        assert!(!env.model.latest("neighbour").prompt().contains("bound on"));
        for team in [team, neighbour] {
            assert_eq!(team.file(1, "served").unwrap(), "yes");
        }
    }
}

#[test]
fn a_run_that_passes_its_bound_on_memory_loses_that_command_and_is_told() {
    let told = ["passed its bound on memory", "may use 700 MiB", "\"python3\" was killed"];
    check_goes_on(&json!({ "memory_mib": 700 }), "sh memory.sh", &told);
}

#[test]
fn a_run_that_passes_its_bound_on_processes_loses_that_command_and_is_told() {
    let told = ["passed its bound on processes", "may use 200 processes", "was killed"];
    check_goes_on(&json!({ "processes": 200 }), "sh processes.sh", &told);
}

#[test]
fn a_run_that_passes_its_bound_on_disk_loses_that_command_and_is_told() {
    let told = ["passed its bound on disk space", "may use 60 MiB", "was killed"];
    check_goes_on(&json!({ "disk_mib": 60 }), "sh disk.sh", &told);
}

#[test]
fn deleted_files_and_files_in_memory_count_but_shared_pages_count_once() {
    let mut env = with_limits(EngineFixture::new(), json!({ "memory_mib": 800, "disk_mib": 60 }));
    // Ten processes share 200 MiB, until a count has found the deleted file and killed its holder.
    let shared = "import os, subprocess, time\nheld = b'x' * (200 << 20)\n\
                  for _ in range(10): os.fork() or time.sleep(600)\n\
                  subprocess.run(['sh', 'deleted.sh'], start_new_session=True)\n\
                  os.system('echo whole >shared'); os.kill(0, 9)";
    env.commit(&[("shared.py", shared)]);
    let lead = Script::new().bash("python3 shared.py").bash("sh shm.sh");
    let team = env.serve_lead(lead, json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let first = env.model.requests(LEAD)[1].prompt();
    assert!(first.contains("bound on disk space") && !first.contains("bound on memory"), "{first}");
    assert_has(&env.model.latest(LEAD).prompt(), &["bound on memory"]);
    assert_eq!(team.file(1, "shared").unwrap(), "whole");
}

#[test]
fn a_run_that_stays_above_a_bound_and_grows_is_ended_with_its_work_saved() {
    let mut env = with_limits(EngineFixture::new(), json!({ "disk_mib": 10 }));
    let grow = "head -c 15M /dev/urandom >>/tmp/junk; sleep 600";
    let lead = Script::new().bash("echo mine >work").bash(grow).bash(grow).bash(grow);
    let team = env.serve_lead(lead, json!({}));

    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::Failed);
    assert_has(&lead.summary.unwrap(), &["passed its bound on disk space", "may use 10 MiB"]);
    assert_eq!(team.file(1, "work").unwrap(), "mine");
    assert!(env.processes().is_empty());
}

#[test]
fn a_set_up_command_is_bounded_too() {
    let mut env = with_limits(EngineFixture::new(), json!({ "memory_mib": 100 }));
    env.project["setup_command"] = json!("echo installing; python3 hold.py 200");
    let lead = env.serve().start(json!({})).end_of(1);

    assert_eq!(lead.state, RunState::Failed);
    assert_has(&lead.summary.unwrap(), &["set-up command", "bound on memory", "installing"]);
    assert!(env.processes().is_empty() && env.model.requests(LEAD).is_empty());
}
