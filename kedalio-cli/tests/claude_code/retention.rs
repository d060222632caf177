//! Tests what stays on a host of a team that `--retain` has removed.

use std::fs;

use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, eventually, git, installed};
use serde_json::{Value, json};

#[test]
fn nothing_of_a_removed_team_stays_but_work_that_is_not_pushed() {
    let mut env = EngineFixture::new();
    let work = "seq 100000; echo one >work; git stash -u; echo two >work";
    let pushed = env.serve_lead(Script::new().bash(work), json!({}));
    pushed.end_of(1);
    env.model.set_script(LEAD, Script::new().bash("git init -q inner"));
    let unpushed = env.start(json!({}));
    unpushed.end_of(1);
    let (host, team) = (env.data.join("host"), pushed.id(1).team().to_string());
    let traces = || {
        let paths = walkdir::WalkDir::new(&host).into_iter().flatten();
        let paths = paths.map(|entry| entry.path().display().to_string());
        Vec::from_iter(paths.filter(|path| path.contains(&team)))
    };
    assert!(traces().iter().any(|path| path.contains("/engine/")));
    // The tree of a team that the server has lost.
    let lost = host.join("runs/lost-1/work");
    fs::create_dir_all(&lost).unwrap();

    env.serve_arguments = vec!["--retain".into(), "7d".into()];
    env.variables.push(("LD_PRELOAD", installed::faketime().display().to_string()));
    env.variables.push(("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()));
    // The server deletes nothing for the time that it was last away.
    for offset in ["+9d", "+11d"] {
        env.shut_down_server();
        env.variables.push(("FAKETIME", offset.into()));
        env.serve();
        eventually("it has made a report", || {
            env.get::<Value>("/journal").to_string().contains("Morning report")
        });
    }

    eventually("the host has cleaned up", || !host.join(format!("runs/{team}-1")).exists());
    assert_eq!(traces(), [""; 0]);
    assert!(lost.exists() && env.worktree(&unpushed.id(1)).join("inner").exists());
    assert_eq!(git(&env.repository, &format!("show kedalio/{team}-1:work")).unwrap(), "two");
}
