//! Tests that data from every released version still opens.
//!
//! `formats` has the data that each version wrote, with dummy secrets, and what that version
//! answered about it. Those files never change.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kedalio_testkit::e2e::{CommandOutcome, Postgres, RunClient, TestServer, kedalio, text};
use kedalio_testkit::scratch::Scratch;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::{Connection, SqliteConnection};

use crate::backups::run;
use crate::workload::deliver;

fn stored(format: u32, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/http/formats/{format}/{name}"))
}

fn copy_of(format: u32) -> Scratch {
    let folder = Scratch::on(None);
    Command::new("cp").arg("-r").arg(stored(format, "data/.")).arg(folder.path()).succeeds();
    folder
}

/// A later version may add fields to an answer, and nothing else.
fn check_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .for_each(|(name, then)| check_keeps(&now[name], then, &format!("{place}.{name}"))),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| check_keeps(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn check_opens_whole(format: u32, folder: Scratch) {
    let expected = fs::read(stored(format, "expected.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let server = TestServer::start_in(folder);
    let owner = server.owner.with_token(&text(&expected["owner_token"]));
    for (path, then) in expected["answers"].as_object().unwrap() {
        check_keeps(&owner.get(path).ok(), then, path);
    }

    let again = owner.post("/teams", expected["start"].clone()).created();
    assert_eq!(again["lead"]["token"], expected["lead_token"], "its key is remembered");
    let lead: RunClient = owner.run(&again["lead"]);
    lead.via(&owner).post("resume", json!({"cost": "1", "deadline": "30d"})).ok();
    assert_eq!(lead.bash("later", "make")["verdict"], "allow");

    let findings = owner.get("/findings").ok()["items"].take();
    check_keeps(&findings[0], &json!({"subject": "account work", "health": "ok"}), "its key");
    assert!(!findings.to_string().contains("vault"), "the forge's token opens too: {findings}");

    if let Some(hook) = expected["hook"].as_str() {
        let firing = |id| deliver(&owner, hook, id).unwrap().body["firing"].take();
        assert_eq!([firing("first"), firing("second")], [1, 2]);
    }
}

#[test]
fn every_format_opens_whole_and_goes_on_working() {
    (1..=3).for_each(|format| check_opens_whole(format, copy_of(format)));
}

#[test]
fn a_stored_project_is_offered_the_default_rules_by_the_api_the_app_and_the_command_line() {
    const SITE: &str = "/projects/personal%2Fsite";
    for way in ["api", "app", "command line"] {
        let server = TestServer::start_in(copy_of(3));
        let edit = json!({"remove": {"allow": ["Bash"]}});
        let change = json!({"name": "personal/site", "delegation_edit": edit});
        server.owner.send("PATCH", "/projects", change).ok();
        let offer = json!({"project": "personal/site", "rule": "Bash", "is_default": true});
        assert_eq!(server.owner.get("/offers").ok()["items"], json!([offer]));
        match way {
            "api" => drop(server.owner.post("/offers/accept", offer).ok()),
            "app" => {
                let mut device = server.device();
                device.get(&format!("{SITE}/rules")).shows(200, "Add the default rules");
                let saved = device.press(&format!("{SITE}/rules/defaults")).redirect();
                device.get(&saved).shows(200, "only in a closed sandbox");
            }
            _ => drop(server.kedalio(&["project", "offers", "--accept", "Bash"]).succeeds()),
        }
        let project = server.owner.get(SITE).ok();
        assert_eq!([&project["is_shell_default"], &project["is_tmp_default"]], [true; 2], "{way}");
        assert!(project["delegation"]["ask"].to_string().contains("circleci"), "{way}");
        assert_eq!(server.owner.get("/offers").ok()["items"], json!([]), "{way}");
    }
}

#[test]
fn every_format_of_a_backup_restores_whole() {
    let folder = Scratch::on(None);
    run("restore", folder.path(), &stored(3, "backup"), &[]).unwrap();
    check_opens_whole(3, folder);
}

#[test]
fn an_older_format_is_backed_up_as_it_is_and_migrated_by_the_restore() {
    let (old, new) = (copy_of(1), Scratch::on(None));
    let file = old.path().with_file_name("backup");
    run("backup", old.path(), &file, &[]).unwrap();
    let bytes = |file: PathBuf| fs::read(file).unwrap();
    assert!(bytes(old.path().join("kedalio.db")) == bytes(stored(1, "data/kedalio.db")));
    run("restore", new.path(), &file, &[]).unwrap();
    check_opens_whole(1, new);
}

#[test]
fn every_format_on_postgres_opens_whole() {
    let postgres = Postgres::start();
    postgres.load(&stored(3, "postgres.sql"));
    let folder = copy_of(3);
    fs::remove_file(folder.path().join("kedalio.db")).unwrap();
    fs::write(folder.path().join("database.url"), postgres.url()).unwrap();
    check_opens_whole(3, folder);
}

#[tokio::test]
async fn a_database_or_a_backup_from_a_newer_version_is_refused_and_untouched() {
    let (folder, empty) = (copy_of(3), Scratch::on(None));
    let [database, backup] = ["kedalio.db", "../backup"].map(|name| folder.path().join(name));
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(&database);
    let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
    let sql =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
               VALUES (999, 'later', TRUE, x'00', 0)";
    sqlx::query(sql).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    let newer = fs::read(&database).unwrap();
    fs::write(&backup, [&newer[..], &Sha256::digest(&newer)].concat()).unwrap();
    let before = [&database, &backup].map(|file| fs::read(file).unwrap());
    for command in [&["serve", "--listen", "127.0.0.1:0"][..], &["token", "create"], &["teams"]] {
        kedalio(folder.path(), command).fails("a newer version of Kedalio");
    }
    assert!(run("restore", empty.path(), &backup, &[]).unwrap_err().contains("a newer version"));
    assert!([&database, &backup].map(|file| fs::read(file).unwrap()) == before);
}
