use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use kedalio_core::RunState;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::scripted_model::{LEAD, Script};
use crate::world::{World, eventually, world};

#[test]
fn a_script_reads_the_data_of_no_server_or_host_on_its_machine() {
    for world in World::of_each_user() {
        let mut world = world.with_data_in_sight();
        for host in ["near", "far"] {
            world.write_at_home(&format!("{host}/note"), "");
            symlink(world.home.join(host), world.home.with_file_name(host)).unwrap();
        }
        world.write_at_home("plain", "");
        let script = "cd; find * -name work -prune -o -name objects -prune -o -type f -print";
        world.commit(&[("look.sh", &format!("exec >seen; {script}"))]);
        world.model.cast(LEAD, Script::new().bash("sh look.sh"));
        world.serve();
        let hosts = [world.join("near"), world.join("far")];
        eventually("they have kept their tokens", || {
            hosts.iter().all(|host| host.data.join("host.json").exists())
        });

        let team = world.start(json!({ "host": "near" }));
        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "seen").unwrap(), "plain");
    }
}

fn check_refuses(world: &World, words: &[&str]) {
    let run = world.kedalio().args(["run", "Work", "--data"]).arg(&world.data).output().unwrap();
    let complaint = String::from_utf8_lossy(&run.stderr);
    assert!(!run.status.success() && words.iter().all(|it| complaint.contains(it)), "{run:?}");
    assert!(world.model.requests(LEAD).is_empty());
}

#[test]
fn a_bubblewrap_that_cannot_make_a_sandbox_starts_nothing_and_is_quoted() {
    let mut world = world!();
    world
        .write_at_home("bwrap", "#!/bin/sh\necho 'No permissions to make a namespace' >&2; exit 1");
    let broken = world.home.join("bwrap");
    fs::set_permissions(&broken, fs::Permissions::from_mode(0o755)).unwrap();
    world.environment.push(("KEDALIO_BUBBLEWRAP", broken.display().to_string()));
    check_refuses(&world, &["No permissions to make a namespace", "AppArmor"]);
}

#[test]
fn without_bubblewrap_nothing_starts_until_the_owner_turns_the_sandbox_off() {
    let mut world = world!();
    world.environment.push(("KEDALIO_BUBBLEWRAP", "no-such-bwrap".into()));
    world.model.cast(LEAD, Script::new().bash("touch ~/outside work; (setsid sleep 600 &)"));
    world.serve();
    check_refuses(&world, &["apt install bubblewrap", "--sandbox off"]);

    let mut set = world.kedalio();
    set.args(["hosts", "set", "local", "--sandbox", "off", "--data"]).arg(&world.data);
    assert!(set.output().unwrap().status.success());
    let team = world.start(json!({}));
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert!(team.file(1, "work").is_some());
    assert!(world.home.join("outside").exists() && world.processes().is_empty());
}

#[test]
fn a_tree_is_kept_unread_while_bubblewrap_is_broken() {
    let mut world = world!();
    world.serve_arguments.push("--no-host".into());
    let mut desk = world.serve().join("desk");
    let gate = CancellationToken::new();
    world.model.cast(LEAD, Script::new().bash("echo mine >work").pause(&gate));
    let team = world.start(json!({}));
    eventually("the lead is halfway", || world.model.requests(LEAD).len() == 2);
    desk.kill();
    world.environment.push(("KEDALIO_BUBBLEWRAP", "no-such-bwrap".into()));
    desk.restart(&world);

    let problem = team.end_of(1).problem.unwrap();
    assert!(problem.contains("no-such-bwrap") && problem.contains("is kept at"), "{problem}");
    assert!(desk.worktree(&team.id(1)).join("work").exists());
    assert_eq!(team.file(1, "work"), None);
}
