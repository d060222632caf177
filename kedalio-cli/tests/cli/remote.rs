//! Tests of the command line with `KEDALIO_SERVER` and `KEDALIO_TOKEN`, away from the data folder.

use kedalio_testkit::e2e::{RunClient, assert_has};
use rustix::process::Signal;
use serde_json::json;

use crate::fixture::{CliFixture, RunningCommand};

/// A server with the project `my-app`, and another machine whose checkout has no `origin` yet.
fn server_and_laptop() -> (CliFixture, RunningCommand, CliFixture) {
    let (server, mut laptop) = (CliFixture::with_external_project(), CliFixture::new());
    let process = server.serve();
    let owner = server.owner();
    laptop.variables = vec![("KEDALIO_SERVER", owner.url), ("KEDALIO_TOKEN", owner.token)];
    (server, process, laptop)
}

#[test]
fn the_owners_commands_manage_the_server_and_touch_no_data_folder() {
    let (server, _process, laptop) = server_and_laptop();
    laptop.piped(&["account", "add", "work"], "dummy-key").ok();
    assert_eq!(server.json(&["account"])["vault"][0]["name"], "work");
    assert_eq!(laptop.json(&["account"])["vault"], server.json(&["account"])["vault"]);
    server.owner().send("PATCH", "/preferences", json!({"zone": "Asia/Tokyo"})).ok();
    assert_has(&laptop.kedalio(&["when", "09:00"]).ok(), &["Asia/Tokyo"]);
    assert_has(
        &laptop.kedalio(&["doctor"]).out,
        &[&format!("answers at {}", laptop.variables[0].1)],
    );
    for command in
        ["teams", "requests", "hosts", "passkeys", "assignments", "journal", "token list"]
    {
        laptop.kedalio(&Vec::from_iter(command.split(' '))).ok();
    }

    laptop.kedalio(&["project", "add"]).fails("its path on the server");
    laptop.kedalio(&["project", "add", "other", "."]).fails("absolute");
    laptop.kedalio(&["project", "add", "other", server.repository.to_str().unwrap()]).ok();
    assert_eq!(server.json(&["project", "show", "other"])["base_branch"], "main");

    for command in ["login", "token create", "passkeys reset", "backup a", "restore a", "mcp"] {
        laptop.kedalio(&Vec::from_iter(command.split(' '))).fails("works only on a data folder");
    }
    assert!(!laptop.data.exists());

    let data = laptop.data.to_str().unwrap();
    assert_eq!(laptop.json(&["project", "--data", data])["items"], json!([]));
    laptop.kedalio(&["token", "create", "--data", data]).ok();
}

#[test]
fn half_a_setting_or_a_bad_one_is_an_error_that_shows_no_secret() {
    let (_server, _process, mut laptop) = server_and_laptop();
    let url = laptop.variables[0].1.clone();
    let with_login = url.replace("//", "//me:hunter2@");
    for (server, token, expected) in [
        (&*url, "", "KEDALIO_TOKEN is not"),
        ("", "hunter2", "KEDALIO_SERVER is not"),
        (&url, "hunter2", "does not take KEDALIO_TOKEN"),
        (&url, "hunter2 hunter2", "KEDALIO_TOKEN: "),
        (&with_login, "hunter2", "KEDALIO_SERVER: "),
    ] {
        laptop.variables = vec![("KEDALIO_SERVER", server.into()), ("KEDALIO_TOKEN", token.into())];
        assert!(!laptop.kedalio(&["teams"]).fails(expected).contains("hunter2"));
    }
    assert!(!laptop.data.exists());
}

#[test]
fn run_starts_from_a_project_or_from_a_commit_that_the_server_can_get() {
    let (server, _process, laptop) = server_and_laptop();
    let mut run = laptop.spawn(&["run", "Work", "--project", "my-app"]);
    let lead: RunClient = server.lead_of(&mut run);
    lead.ask("make");
    run.wait_for("Allow it?");
    run.send("y\n");
    run.wait_for("allowed by owner");
    run.signal(Signal::INT);
    run.ends_with(130);
    assert_eq!(lead.view()["state"], "stopped");

    laptop.kedalio(&["run", "Work"]).fails("no project on its `origin`");
    let remote = format!("[remote \"origin\"]\nurl = {}\n", server.repository.display());
    laptop.write(".git/config", remote + "fetch = +refs/heads/*:refs/remotes/origin/*\n");
    assert_eq!(laptop.json(&["project", "show"])["name"], "my-app");
    laptop.git("commit -qm Second --allow-empty");
    laptop.kedalio(&["run", "Work"]).fails("push it");

    laptop.git("push -q origin HEAD:refs/heads/topic");
    let mut run = laptop.spawn(&["run", "Work"]);
    let lead = server.lead_of(&mut run);
    assert_eq!(lead.view()["start"], laptop.git("rev-parse HEAD").trim());
    lead.post("finish", json!({})).ok();
    run.ends_with(0);
    assert_eq!(server.json(&["project"])["items"].as_array().unwrap().len(), 1);
    assert!(!laptop.data.exists());
}
