//! Tests of how long a project's secrets and registry tokens last.

use std::fs;

use kedalio_testkit::e2e::{Postgres, TestServer, fake_host};
use serde_json::json;

use crate::backups::{restored, run};

const REGISTRY: &str = "https://packages.example/team/";

fn with_secrets() -> TestServer {
    let server = TestServer::start().with_project(json!({}));
    server
        .owner
        .post("/projects/site/secrets", json!({"name": "OLD", "value": "hunter2-old"}))
        .ok();
    let registry = json!({"url": REGISTRY, "token": "hunter2-token"});
    server.owner.post("/projects/site/registries", registry).ok();
    server
}

#[test]
fn secrets_sealed_with_an_older_and_a_newer_key_are_restored_to_either_store() {
    let (postgres, server) = (Postgres::start(), with_secrets());
    let (vault, file) = (server.data().join("vault"), server.data().with_file_name("backup"));
    // With its key away, the vault makes another.
    let key = fs::read_dir(&vault).unwrap().next().unwrap().unwrap().path();
    let away = server.data().with_file_name("key");
    fs::rename(&key, &away).unwrap();
    server
        .owner
        .post("/projects/site/secrets", json!({"name": "NEW", "value": "hunter2-new"}))
        .ok();
    let keyless = file.with_file_name("keyless");
    assert!(run("backup", &server.data(), &keyless, &[]).unwrap_err().contains("is missing"));
    fs::rename(&away, &key).unwrap();
    assert_eq!(fs::read_dir(&vault).unwrap().count(), 2);
    run("backup", &server.data(), &file, &[]).unwrap();
    assert!(!server.folder.contains("hunter2"), "a value is stored in the clear");

    let expected = json!({
        "variables": {"NEW": "hunter2-new", "OLD": "hunter2-old"},
        "registries": [{"url": REGISTRY, "user": null, "token": "hunter2-token"}],
    });
    for more in [&[][..], &["--database", &postgres.url()]] {
        let copy = restored(&file, more, &server.owner);
        assert_eq!(fake_host::secrets_of_a_run(&copy.owner), expected);
    }
}

#[test]
fn a_project_that_is_removed_leaves_no_secret_to_the_next_of_its_name() {
    let server = with_secrets();
    let repository =
        server.owner.send("DELETE", "/projects/site", json!({})).ok()["repository"].take();
    server.owner.get("/projects/site/secrets").refused(404, "not_found");
    let server = server.with_project(json!({"repository": repository}));
    let none = json!({"variables": {}, "registries": []});
    assert_eq!(fake_host::secrets_of_a_run(&server.owner), none);
}
