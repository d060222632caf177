//! Several servers on one PostgreSQL, each with a data folder of its own.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use chrono::{DateTime, Utc};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::backups::run;
use crate::hosts::{host, report};
use crate::outside::unused_address;
use crate::postgres::Postgres;
use crate::stories::{Load, kills};
use crate::stream::follow;
use crate::support::{Scratch, Server, column, eventually, kedalio, text};

/// Each further one is given the first one's vault, as the manual says.
fn servers<const N: usize>(postgres: &Postgres) -> [Server; N] {
    let first = Server::start_in(postgres.scratch(), &unused_address());
    let further = |_| {
        let folder = Scratch::on(None);
        let kept = ["vault", "database.url"].map(|name| first.data().join(name));
        assert!(
            Command::new("cp").arg("-r").args(kept).arg(folder.path()).status().unwrap().success()
        );
        Server::start_in(folder, &unused_address())
    };
    let further: Vec<_> = (1..N).map(further).collect();
    let mut all = std::iter::once(first).chain(further);
    std::array::from_fn(|_| all.next().unwrap())
}

/// A server with its own host, until it is dropped.
struct Hosting(Child);

impl Hosting {
    fn start(data: &Path, options: &[&str]) -> Self {
        let mut command = kedalio(data, &["serve", "--listen", "127.0.0.1:0"]);
        // No engine of this machine is looked at.
        command.envs(["KEDALIO_CLAUDE_CODE", "KEDALIO_CODEX"].map(|name| (name, "/nonexistent")));
        let mut server = Self(command.args(options).stdout(Stdio::piped()).spawn().unwrap());
        let ready = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        assert!(ready.unwrap().unwrap().contains("ready"));
        server
    }
}

impl Drop for Hosting {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn three_servers_pass_no_cap_and_fire_each_due_time_once_while_one_is_killed_again_and_again() {
    let Some(postgres) = Postgres::start() else { return };
    let mut servers: [Server; 3] = servers(&postgres);
    // One token, since a repeated call gives the same hook only to the same caller.
    let owners = servers.iter().map(|it| it.owner.with_token(&servers[0].owner.token)).collect();
    let load = Load::on(owners);
    load.during(|| {
        for round in 0..kills() {
            load.go_on(round);
            servers[2].restart();
        }
    });
    assert!(load.retried() >= kills());
    load.check();
}

#[test]
fn a_restarted_postgres_gives_errors_loses_nothing_and_is_recovered_from() {
    let Some(mut postgres) = Postgres::start() else { return };
    let [server] = servers(&postgres);
    let health = || {
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        agent.new_agent().get(format!("{}/healthz", server.owner.url)).call().unwrap().status()
    };
    let load = Load::on(vec![server.owner.clone()]);
    load.during(|| {
        for round in 0..kills().div_ceil(10) {
            load.go_on(round + 2);
            postgres.crash();
            server.owner.get("/teams").refused(503, "store");
            assert_eq!(health(), 503);
            postgres.restart();
        }
        load.go_on(0);
    });
    assert_eq!(health(), 200);
    load.check();
}

/// Passes connections on to `socket`. Each rise of `cuts` leaves those that are open silent for good.
fn relay(listener: UnixListener, socket: PathBuf, cuts: Arc<AtomicUsize>) {
    for client in listener.incoming().map(Result::unwrap) {
        let (database, opened) = (UnixStream::connect(&socket).unwrap(), cuts.load(SeqCst));
        for (from, to) in [(&client, &database), (&database, &client)] {
            let ([mut from, mut to], cuts) =
                ([from, to].map(|it| it.try_clone().unwrap()), cuts.clone());
            std::thread::spawn(move || {
                let mut bytes = [0; 8192];
                while let Ok(count @ 1..) = from.read(&mut bytes) {
                    if cuts.load(SeqCst) == opened {
                        let _ = to.write_all(&bytes[..count]);
                    }
                }
            });
        }
    }
}

#[test]
fn connections_that_fall_silent_are_given_up_for_new_ones() {
    let Some(postgres) = Postgres::start() else { return };
    let (folder, near, cuts) =
        (Scratch::on(None), tempfile::tempdir().unwrap(), Arc::<AtomicUsize>::default());
    let listener =
        UnixListener::bind(near.path().join(postgres.socket().file_name().unwrap())).unwrap();
    let (socket, relayed) = (postgres.socket(), cuts.clone());
    std::thread::spawn(move || relay(listener, socket, relayed));
    let url = format!("postgres:///postgres?user=kedalio&host={}", near.path().display());
    fs::write(folder.path().join("database.url"), url).unwrap();

    let server = Server::start_in(folder, "127.0.0.1:0");
    let load = Load::on(vec![server.owner.clone()]);
    load.during(|| {
        load.go_on(2);
        cuts.fetch_add(1, SeqCst);
        eventually("a call fails", || load.retried() > 0);
        load.go_on(0);
    });
    load.check();
}

#[test]
fn an_empty_database_does_not_take_the_place_of_a_folders_own_data() {
    let Some(postgres) = Postgres::start() else { return };
    let mut server = Server::start_in(Scratch::on(None), "127.0.0.1:0");
    let lead = server.team(json!({}));
    server.kill();
    let refused =
        kedalio(&server.data(), &["serve", "--database", &postgres.url()]).output().unwrap();
    assert!(
        String::from_utf8(refused.stderr).unwrap().contains("move the data with `kedalio backup`")
    );

    let file = server.data().with_file_name("backup");
    let mut backup = kedalio(&server.data(), &["backup"]);
    assert!(
        backup
            .arg(&file)
            .env("KEDALIO_DATABASE", postgres.url())
            .output()
            .unwrap()
            .status
            .success()
    );
    run("restore", &server.data(), &file, &["--database", &postgres.url()]).unwrap();
    fs::remove_file(server.data().join("kedalio.db")).unwrap();
    server.restart();
    assert_eq!(server.find(&lead).view()["state"], "working");
}

#[test]
fn a_server_that_names_no_public_address_keeps_that_of_the_others() {
    let Some(postgres) = Postgres::start() else { return };
    let [mut one, mut other] = servers(&postgres);
    one.restart_with(&["--public-url", "https://kedalio.example.test"]);
    other.restart();
    assert!(other.sign_in_link().starts_with("https://kedalio.example.test/"));
}

#[test]
fn those_who_wait_at_one_server_hear_of_what_happens_at_another() {
    let Some(postgres) = Postgres::start() else { return };
    let [one, other] = servers(&postgres);
    let lead = one.team(json!({}));
    let request = lead.ask("make");
    let mut events = follow(&other, "", None);
    let waited = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| other.owner.get(&format!("/requests/{request}?wait=60")).ok());
        assert_eq!(other.owner.request(&request)["state"], "pending");
        one.owner.answer(&request, "allow").ok();
        waiter.join().unwrap()
    });
    assert_eq!(waited["state"], "allowed");
    assert_eq!(events.next().unwrap().1["type"], "request_closed");

    let desk = other.owner.with_token(&host(&one, "desk").token);
    report(&desk, json!({}));
    let project = json!({"name": "site", "repository": one.repository("dev")});
    one.owner.post("/projects", project).created();
    let empty = text(&desk.get("/host/runs").ok()["tag"]);
    let listed = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| desk.get(&format!("/host/runs?seen={empty}&wait=60")).ok());
        one.owner.post("/teams", json!({"brief": "Work", "project": "site"})).created();
        waiter.join().unwrap()
    });
    assert_eq!(column(&listed, "state"), ["queued"]);
}

#[test]
fn a_server_that_freezes_under_load_holds_up_no_other_for_good() {
    let Some(postgres) = Postgres::start() else { return };
    let [frozen, other] = servers(&postgres);
    let (load, pid) = (Load::on(vec![frozen.owner.clone()]), Pid::from_raw(frozen.pid() as i32));
    load.during(|| {
        load.go_on(1);
        kill_process(pid.unwrap(), Signal::STOP).unwrap();
        let started = other.owner.post("/teams", json!({"brief": "Go on"}));
        kill_process(pid.unwrap(), Signal::CONT).unwrap();
        started.created();
    });
    load.check();
}

#[test]
fn each_folder_keeps_a_host_of_its_own_and_finds_its_database_again() {
    let Some(mut postgres) = Postgres::start() else { return };
    let folders = [(); 2].map(|()| Scratch::on(None));
    let ([first, second], url) = (folders.each_ref().map(Scratch::path), postgres.url());
    let listed = || -> Vec<Value> {
        let printed = kedalio(second, &["hosts", "--json"]).output().unwrap().stdout;
        serde_json::from_slice(&printed).unwrap()
    };
    let hosts = || listed().iter().map(|host| text(&host["name"])).collect::<Vec<_>>();
    let running = [first, second].map(|data| Hosting::start(data, &["--database", &url]));
    let names = hosts();
    assert!(names.len() == 2 && names[0] == "local" && names[1].starts_with("local-"), "{names:?}");

    drop(running);
    let mut running = [second, first, first].map(|data| Hosting::start(data, &[]));
    assert_eq!(hosts(), names);

    // The hosts outlast the database's absence, and ask for work again.
    postgres.crash();
    postgres.restart();
    let back = Utc::now();
    let is_heard = |host: &Value| text(&host["heard_at"]).parse::<DateTime<Utc>>().unwrap() > back;
    for name in &names {
        kedalio(second, &["hosts", "set", name, "--lost-after", "9m"]).output().unwrap();
    }
    eventually("both hosts are heard", || listed().iter().all(is_heard));
    assert!(running.iter_mut().all(|it| it.0.try_wait().unwrap().is_none()));
    assert!(!first.join("kedalio.db").exists());
}

#[test]
fn of_the_servers_on_one_folder_the_first_that_wants_a_host_has_it() {
    let Some(postgres) = Postgres::start() else { return };
    let [mut hostless] = servers(&postgres);
    let _hosting = Hosting::start(&hostless.data(), &[]);
    for _ in 0..2 {
        assert_eq!(column(&hostless.owner.get("/hosts").ok(), "name"), ["local"]);
        hostless.restart();
    }

    // The later one keeps the folder on its database, though the first is gone.
    hostless.kill();
    let (data, other) = (hostless.data(), "postgres:///other?host=/nonexistent");
    let any_file = data.join("database.url").display().to_string();
    for command in [&["serve"][..], &["restore", &any_file]] {
        let refused = kedalio(&data, command).args(["--database", other]).output().unwrap();
        let said = String::from_utf8(refused.stderr).unwrap();
        assert!(said.contains("runs on"), "{said}");
    }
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
        let failed = kedalio(folder.path(), &["serve", "--database", url]).output().unwrap();
        let said = String::from_utf8(failed.stderr).unwrap();
        assert!(
            !failed.status.success() && said.contains(cause) && !said.contains("hunter2"),
            "{said}"
        );
    }
    assert!(!fs::exists(folder.path().join("database.url")).unwrap());
}
