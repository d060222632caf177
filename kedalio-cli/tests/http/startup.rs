//! Tests of how `kedalio serve` starts: what it refuses, and what a temporary server leaves alone.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;

use kedalio_testkit::e2e::fake_host::{add_host, claim, start_team};
use kedalio_testkit::e2e::{CommandOutcome, TestServer, eventually, kedalio, unused_address};
use kedalio_testkit::scratch::Scratch;
use serde_json::json;

#[test]
fn a_second_server_on_one_sqlite_folder_is_refused() {
    let server = TestServer::start_in(Scratch::on(None));
    server
        .kedalio(&["serve", "--listen", "127.0.0.1:0", "--no-host"])
        .fails("a server already runs on");
    server.owner.get("/teams").ok();
}

#[test]
fn a_database_that_cannot_be_reached_is_named_without_its_password_and_is_not_adopted() {
    let folder = Scratch::on(None);
    let closed = format!("postgres://me:hunter2@{}/night", unused_address());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let garbled = format!("postgres://me:hunter2@127.0.0.1:{port}/night?sslmode=verify-full");
    // It agrees to TLS, and then does not speak it.
    std::thread::spawn(move || {
        for mut client in listener.incoming().map(Result::unwrap) {
            for reply in ["S", "not a handshake", ""] {
                let _ = client.read(&mut [0; 8192]).and(client.write_all(reply.as_bytes()));
            }
        }
    });
    for (url, cause) in [
        (&*closed, "refused"),
        (&*garbled, "sslrootcert"),
        ("postgres://me:hunter2/x@db", "percent-encoded"),
    ] {
        let error = kedalio(folder.path(), &["serve", "--database", url]).fails(cause);
        assert!(!error.contains("hunter2"), "{error}");
    }
    assert!(!fs::exists(folder.path().join("database.url")).unwrap());
}

#[test]
fn a_temporary_server_loses_no_host_since_none_can_reach_it() {
    let mut server = TestServer::start().with_project(json!({}));
    let lead = start_team(&server, None);
    claim(&add_host(&server, "laptop"), &lead);
    let state =
        |server: &TestServer| server.owner.get(&format!("/runs/{lead}")).ok()["state"].take();
    let _lock = server.restart_as_temporary();
    server.owner.send("PATCH", "/hosts/laptop", json!({"lost_after": "1s"})).ok();

    let witness = server.team(json!({"budget": {"deadline": "4s"}}));
    eventually("the host has been silent for long", || witness.view()["state"] == "expired");
    assert_eq!(state(&server), "working");

    server.restart();
    eventually("a daemon loses it", || state(&server) == "lost");
}
