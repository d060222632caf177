//! `kedalio backup` and `kedalio restore`.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::postgres::Postgres;
use crate::stories::{Load, check_stories};
use crate::support::{Client, Scratch, Server, eventually, kedalio};

/// What the command printed, as its success or its failure.
pub(crate) fn run(
    command: &str,
    data: &Path,
    file: &Path,
    more: &[&str],
) -> Result<String, String> {
    let ran = kedalio(data, &[command]).arg(file).args(more).output().unwrap();
    let said = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
    if ran.status.success() { Ok(said) } else { Err(said) }
}

/// A server on the restored data, which takes the original's token.
fn restored(file: &Path, more: &[&str], original: &Client) -> Server {
    let folder = Scratch::on(None);
    run("restore", folder.path(), file, more).unwrap();
    let mut server = Server::start_in(folder, "127.0.0.1:0");
    server.owner.token.clone_from(&original.token);
    server
}

fn everything(owner: &Client) -> Vec<Value> {
    let lists =
        ["/teams?limit=200", "/requests", "/assignments", "/projects", "/accounts", "/journal"];
    lists.map(|list| owner.get(list).ok()).into()
}

#[test]
fn a_backup_under_load_restores_every_story_and_secret_to_either_store() {
    let Some(postgres) = Postgres::start() else { return };
    let server = Server::start();
    let account = json!({"name": "work", "engine": "claude-code", "key": "dummy-key"});
    server.owner.post("/accounts", account).ok();
    let (load, file) =
        (Load::on(vec![server.owner.clone()]), server.data().with_file_name("backup"));
    let told = load.during(|| {
        eventually("stories are told", || load.told().len() >= 4);
        let told = load.told();
        run("backup", &server.data(), &file, &[]).unwrap();
        told
    });
    load.check();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    for more in [&[][..], &["--database", &postgres.url()]] {
        let copy = restored(&file, more, &server.owner);
        check_stories(&copy.owner, &told);
        assert_eq!(copy.owner.get("/findings").ok()["items"][0]["health"], "ok", "the key opens");
        copy.team(json!({})).post("spend", json!({"id": "new", "cost": "1"})).ok();
        assert_eq!(copy.data().join("kedalio.db").exists(), more.is_empty());
    }
}

#[test]
fn data_that_goes_to_postgres_and_back_answers_the_same() {
    let Some(postgres) = Postgres::start() else { return };
    let server = Server::start();
    let load = Load::on(vec![server.owner.clone()]);
    load.during(|| load.go_on(0));
    load.check();
    server.owner.post("/teams", json!({"brief": "Ünïcode 🌙, a \\u0000 and a real \0"})).created();
    let (original, mut last) = (everything(&server.owner), server);
    for more in [&["--database", &postgres.url()][..], &[]] {
        let file = last.data().with_file_name("backup");
        run("backup", &last.data(), &file, &[]).unwrap();
        last = restored(&file, more, &last.owner);
        assert_eq!(everything(&last.owner), original);
    }
}

#[test]
fn neither_command_overwrites_anything_or_passes_off_a_part_as_the_whole() {
    let mut server = Server::start();
    let account = json!({"name": "work", "engine": "claude-code", "key": "dummy-key"});
    server.owner.post("/accounts", account).ok();
    let (data, empty) = (server.data(), Scratch::new());
    let [file, other] = ["backup", "other"].map(|name| data.with_file_name(name));
    let fails = |command, data: &Path, file: &Path, cause: &str| {
        let said = run(command, data, file, &[]).unwrap_err();
        assert!(said.contains(cause), "{said}");
    };
    fails("backup", &data.with_file_name("mistyped"), &file, "holds no Kedalio data");
    run("backup", &data, &file, &[]).unwrap();
    let whole = fs::read(&file).unwrap();
    fails("backup", &data, &file, "exists");
    fails("restore", &data, &file, "a server runs");
    server.kill();
    fails("restore", &data, &file, "already holds data");

    let mut changed = whole.clone();
    changed[whole.len() / 2] ^= 1;
    for bytes in [&b""[..], b"Some notes\n", &whole[..whole.len() - 9], &changed] {
        fs::write(&other, bytes).unwrap();
        fails("restore", empty.path(), &other, "not a whole file");
    }
    run("restore", empty.path(), &file, &[]).unwrap();
    assert!(fs::read(&file).unwrap() == whole);

    fs::remove_dir_all(data.join("vault")).unwrap();
    fails("backup", &data, &data.with_file_name("keyless"), "is missing");
}
