//! Tests that the sandbox hides the hosts' data, and of a missing or broken bubblewrap.

use std::os::unix::fs::symlink;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, LEAD, Script, assert_has, eventually, write_script,
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{with_data_at_home, with_files_open};

#[test]
fn a_script_reads_the_data_of_no_server_or_host_on_its_machine() {
    for env in EngineFixture::of_each_user() {
        let mut env = with_files_open(with_data_at_home(env));
        for host in ["near", "far"] {
            env.write_at_home(&format!("{host}/note"), "");
            symlink(env.home.join(host), env.home.with_file_name(host)).unwrap();
        }
        env.write_at_home("plain", "");
        let script = "cd; find * -name work -prune -o -name objects -prune -o -type f -print";
        env.commit(&[("probe.sh", &format!("exec >seen; {script}"))]);
        env.model.set_script(LEAD, Script::new().bash("sh probe.sh"));
        env.serve();
        let hosts = [env.join("near"), env.join("far")];
        eventually("they have kept their tokens", || {
            hosts.iter().all(|host| host.data.join("host.json").exists())
        });

        let team = env.start(json!({ "host": "near" }));
        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "seen").unwrap(), "plain");
    }
}

fn check_refuses(env: &EngineFixture, [cause, remedy]: [&str; 2]) {
    let error = env.kedalio(&["run", "Work"]).fails(cause);
    assert!(error.contains(remedy), "{error}");
    assert!(env.model.requests(LEAD).is_empty());
}

#[test]
fn a_bubblewrap_that_cannot_make_a_sandbox_starts_nothing_and_is_quoted() {
    let mut env = EngineFixture::new();

    let broken = env.home.join("bwrap");
    write_script(&broken, "echo 'No permissions to make a namespace' >&2; exit 1");
    env.variables.push(("KEDALIO_BUBBLEWRAP", broken.display().to_string()));
    check_refuses(&env, ["No permissions to make a namespace", "AppArmor"]);
}

#[test]
fn without_bubblewrap_nothing_starts_until_the_owner_turns_the_sandbox_off() {
    let mut env = EngineFixture::new();
    env.variables.push(("KEDALIO_BUBBLEWRAP", "no-such-bwrap".into()));
    env.model.set_script(LEAD, Script::new().bash("touch ~/outside work; (setsid sleep 600 &)"));
    env.serve();
    check_refuses(&env, ["apt install bubblewrap", "--sandbox off"]);

    env.kedalio(&["hosts", "set", "local", "--sandbox", "off"]).succeeds();
    let team = env.start(json!({}));
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert!(team.file(1, "work").is_some());
    assert!(env.home.join("outside").exists() && env.processes().is_empty());
}

#[test]
fn a_tree_is_kept_unread_while_bubblewrap_is_broken() {
    let mut env = EngineFixture::new();
    env.serve_arguments.push("--no-host".into());
    let mut laptop = env.serve().join("laptop");
    let gate = CancellationToken::new();
    env.model.set_script(LEAD, Script::new().bash("echo mine >work").pause(&gate));
    let team = env.start(json!({}));
    eventually("the lead is halfway", || env.model.requests(LEAD).len() == 2);
    laptop.kill();
    env.variables.push(("KEDALIO_BUBBLEWRAP", "no-such-bwrap".into()));
    laptop.restart(&env);

    let problem = team.end_of(1).problem.unwrap();
    assert_has(&problem, &["no-such-bwrap", "is kept at"]);
    assert!(laptop.worktree(&team.id(1)).join("work").exists());
    assert_eq!(team.file(1, "work"), None);
}
