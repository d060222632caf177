//! Tests of `kedalio backup` and `kedalio restore`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use kedalio_testkit::e2e::{ApiClient, CommandOutcome, Postgres, TestServer, eventually, kedalio};
use kedalio_testkit::scratch::Scratch;
use serde_json::{Value, json};

use crate::workload::{Workload, check_scenarios};

/// Runs `kedalio backup` or `kedalio restore` with `file`.
pub(crate) fn run(
    command: &str,
    data: &Path,
    file: &Path,
    more: &[&str],
) -> Result<String, String> {
    kedalio(data, &[command]).arg(file).args(more).outcome()
}

/// A server on the restored data, which takes the original's token.
pub(crate) fn restored(file: &Path, more: &[&str], original: &ApiClient) -> TestServer {
    let folder = Scratch::on(None);
    run("restore", folder.path(), file, more).unwrap();
    let mut server = TestServer::start_in(folder);
    server.owner.token.clone_from(&original.token);
    server
}

fn everything(owner: &ApiClient) -> Vec<Value> {
    let lists =
        ["/teams?limit=200", "/requests", "/assignments", "/projects", "/accounts", "/journal"];
    lists.map(|list| owner.get(list).ok()).into()
}

#[test]
fn a_backup_under_load_restores_every_write_and_secret_to_either_store() {
    let postgres = Postgres::start();
    let server = TestServer::start();
    let account = json!({"name": "work", "engine": "claude-code", "key": "dummy-key"});
    server.owner.post("/accounts", account).ok();
    let (workload, file) =
        (Workload::on(vec![server.owner.clone()]), server.data().with_file_name("backup"));
    let completed = workload.during(|| {
        eventually("some scenarios are complete", || workload.completed().len() >= 4);
        let completed = workload.completed();
        run("backup", &server.data(), &file, &[]).unwrap();
        completed
    });
    workload.check();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    for more in [&[][..], &["--database", &postgres.url()]] {
        let copy = restored(&file, more, &server.owner);
        check_scenarios(&copy.owner, &completed);
        assert_eq!(copy.owner.get("/findings").ok()["items"][0]["health"], "ok", "the key opens");
        copy.team(json!({})).post("spend", json!({"id": "new", "cost": "1"})).ok();
        assert_eq!(copy.data().join("kedalio.db").exists(), more.is_empty());
    }
}

#[test]
fn data_that_goes_to_postgres_and_back_answers_the_same() {
    let postgres = Postgres::start();
    let server = TestServer::start();
    let workload = Workload::on(vec![server.owner.clone()]);
    workload.during(|| workload.await_progress(0));
    workload.check();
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
    let mut server = TestServer::start();
    let account = json!({"name": "work", "engine": "claude-code", "key": "dummy-key"});
    server.owner.post("/accounts", account).ok();
    let (data, empty) = (server.data(), Scratch::new());
    let [file, other] = ["backup", "other"].map(|name| data.with_file_name(name));
    let fails = |command, data: &Path, file: &Path, cause: &str| {
        kedalio(data, &[command]).arg(file).fails(cause);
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
