//! Tests of one or several servers on a real PostgreSQL.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use chrono::{DateTime, Utc};
use kedalio_testkit::e2e::fake_host::{add_host, report};
use kedalio_testkit::e2e::{
    ChildGuard, CommandOutcome, Postgres, TestServer, column, eventually, http_agent, kedalio, text,
};
use kedalio_testkit::scratch::Scratch;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::backups::run;
use crate::event_stream::follow;
use crate::workload::{Workload, kills};

/// The others get a copy of the first server's vault, as the manual tells an operator to do.
pub(crate) fn servers<const N: usize>(postgres: &Postgres) -> [TestServer; N] {
    let first = TestServer::start_at_fixed_address(postgres.scratch());
    let further = |_| {
        let folder = Scratch::on(None);
        let kept = ["vault", "database.url"].map(|name| first.data().join(name));
        Command::new("cp").arg("-r").args(kept).arg(folder.path()).succeeds();
        TestServer::start_at_fixed_address(folder)
    };
    let further: Vec<_> = (1..N).map(further).collect();
    let mut all = std::iter::once(first).chain(further);
    std::array::from_fn(|_| all.next().unwrap())
}

/// Starts a server with its own host.
fn start_with_host(data: &Path, options: &[&str]) -> ChildGuard {
    let mut command = kedalio(data, &["serve", "--listen", "127.0.0.1:0"]);
    let (server, mut lines) = ChildGuard::spawn_piped(command.args(options));
    assert!(lines.next().unwrap().contains("ready"));
    server
}

#[test]
fn three_servers_pass_no_cap_and_fire_each_due_time_once_while_one_is_killed_again_and_again() {
    let postgres = Postgres::start();
    let mut servers: [TestServer; 3] = servers(&postgres);
    // One token, since a repeated call gives the same hook only to the same caller.
    let owners =
        servers.iter().map(|server| server.owner.with_token(&servers[0].owner.token)).collect();
    let workload = Workload::on(owners);
    workload.during(|| {
        for round in 0..kills() {
            workload.await_progress(round);
            servers[2].restart();
        }
    });
    assert!(workload.retried() >= kills());
    workload.check();
}

#[test]
fn a_restarted_postgres_gives_errors_loses_nothing_and_is_recovered_from() {
    let mut postgres = Postgres::start();
    let [server] = servers(&postgres);
    let health =
        || http_agent().get(format!("{}/healthz", server.owner.url)).call().unwrap().status();
    let workload = Workload::on(vec![server.owner.clone()]);
    workload.during(|| {
        for round in 0..kills().div_ceil(10) {
            workload.await_progress(round + 2);
            postgres.crash();
            server.owner.get("/teams").refused(503, "store");
            assert_eq!(health(), 503);
            postgres.restart();
        }
        workload.await_progress(0);
    });
    assert_eq!(health(), 200);
    workload.check();
}

/// Forwards connections to `socket`. When `cuts` grows, the open ones drop all data from then on.
fn relay(listener: UnixListener, socket: PathBuf, cuts: Arc<AtomicUsize>) {
    for client in listener.incoming().map(Result::unwrap) {
        let (database, opened) = (UnixStream::connect(&socket).unwrap(), cuts.load(SeqCst));
        for (from, to) in [(&client, &database), (&database, &client)] {
            let ([mut from, mut to], cuts) =
                ([from, to].map(|stream| stream.try_clone().unwrap()), cuts.clone());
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
    let postgres = Postgres::start();
    let (folder, near, cuts) =
        (Scratch::on(None), tempfile::tempdir().unwrap(), Arc::<AtomicUsize>::default());
    let listener =
        UnixListener::bind(near.path().join(postgres.socket().file_name().unwrap())).unwrap();
    let (socket, relayed) = (postgres.socket(), cuts.clone());
    std::thread::spawn(move || relay(listener, socket, relayed));
    let url = format!("postgres:///postgres?user=kedalio&host={}", near.path().display());
    fs::write(folder.path().join("database.url"), url).unwrap();

    let server = TestServer::start_in(folder);
    let workload = Workload::on(vec![server.owner.clone()]);
    workload.during(|| {
        workload.await_progress(2);
        cuts.fetch_add(1, SeqCst);
        // A call need not fail: it may wait for a connection while the server's own jobs have them all.
        eventually("a new call works", || server.owner.get("/teams").status == 200);
        workload.await_progress(2);
    });
    workload.check();
}

#[test]
fn an_empty_database_does_not_take_the_place_of_a_folders_own_data() {
    let postgres = Postgres::start();
    let mut server = TestServer::start_in(Scratch::on(None));
    let lead = server.team(json!({}));
    server.kill();
    server
        .kedalio(&["serve", "--database", &postgres.url()])
        .fails("move the data with `kedalio backup`");

    let file = server.data().with_file_name("backup");
    server.kedalio(&["backup"]).arg(&file).env("KEDALIO_DATABASE", postgres.url()).succeeds();
    run("restore", &server.data(), &file, &["--database", &postgres.url()]).unwrap();
    fs::remove_file(server.data().join("kedalio.db")).unwrap();
    server.restart();
    assert_eq!(server.find(&lead).view()["state"], "working");
}

#[test]
fn a_server_that_names_no_public_address_keeps_that_of_the_others() {
    let postgres = Postgres::start();
    let [mut one, mut other] = servers(&postgres);
    one.restart_with(&["--public-url", "https://kedalio.example.test"]);
    other.restart();
    assert!(other.sign_in_link().starts_with("https://kedalio.example.test/"));
}

#[test]
fn long_polls_and_streams_at_one_server_see_changes_made_at_another() {
    let postgres = Postgres::start();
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

    let laptop = other.owner.with_token(&add_host(&one, "laptop").token);
    report(&laptop, json!({}));
    let project = json!({"name": "site", "repository": one.repository("dev")});
    one.owner.post("/projects", project).created();
    let empty = text(&laptop.get("/host/runs").ok()["tag"]);
    let listed = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| laptop.get(&format!("/host/runs?seen={empty}&wait=60")).ok());
        one.owner.post("/teams", json!({"brief": "Work", "project": "site"})).created();
        waiter.join().unwrap()
    });
    assert_eq!(column(&listed, "state"), ["queued"]);
}

#[test]
fn a_server_that_freezes_under_load_holds_up_no_other_for_good() {
    let postgres = Postgres::start();
    let [frozen, other] = servers(&postgres);
    let workload = Workload::on(vec![frozen.owner.clone()]);
    workload.during(|| {
        workload.await_progress(1);
        frozen.runner.signal(Signal::STOP);
        let started = other.owner.post("/teams", json!({"brief": "Go on"}));
        frozen.runner.signal(Signal::CONT);
        started.created();
    });
    workload.check();
}

#[test]
fn each_folder_keeps_a_host_of_its_own_and_finds_its_database_again() {
    let mut postgres = Postgres::start();
    let folders = [(); 2].map(|()| Scratch::on(None));
    let ([first, second], url) = (folders.each_ref().map(Scratch::path), postgres.url());
    let listed = || -> Vec<Value> {
        serde_json::from_str(&kedalio(second, &["hosts", "--json"]).succeeds()).unwrap()
    };
    let hosts = || listed().iter().map(|host| text(&host["name"])).collect::<Vec<_>>();
    let running = [first, second].map(|data| start_with_host(data, &["--database", &url]));
    let names = hosts();
    assert!(names.len() == 2 && names[0] == "local" && names[1].starts_with("local-"), "{names:?}");

    drop(running);
    let mut running = [second, first, first].map(|data| start_with_host(data, &[]));
    assert_eq!(hosts(), names);

    // The hosts outlast the database's absence, and ask for work again.
    postgres.crash();
    postgres.restart();
    let back = Utc::now();
    let is_heard = |host: &Value| text(&host["heard_at"]).parse::<DateTime<Utc>>().unwrap() > back;
    for name in &names {
        kedalio(second, &["hosts", "set", name, "--lost-after", "9m"]).succeeds();
    }
    eventually("both hosts are heard", || listed().iter().all(is_heard));
    assert!(running.iter_mut().all(ChildGuard::is_running));
    assert!(!first.join("kedalio.db").exists());
}

#[test]
fn of_the_servers_on_one_folder_the_first_that_wants_a_host_has_it() {
    let postgres = Postgres::start();
    let [mut hostless] = servers(&postgres);
    let _hosting = start_with_host(&hostless.data(), &[]);
    for _ in 0..2 {
        assert_eq!(column(&hostless.owner.get("/hosts").ok(), "name"), ["local"]);
        hostless.restart();
    }

    // The later one keeps the folder on its database, though the first is gone.
    hostless.kill();
    let (data, other) = (hostless.data(), "postgres:///other?host=/nonexistent");
    let any_file = data.join("database.url").display().to_string();
    for command in [&["serve"][..], &["restore", &any_file]] {
        kedalio(&data, command).args(["--database", other]).fails("runs on");
    }
}

#[test]
fn a_server_works_through_pgbouncer_with_its_default_settings() {
    let postgres = Postgres::start();
    let folder = postgres.socket().parent().unwrap().to_owned();
    let (at, file) = (folder.display(), folder.join("pgbouncer.ini"));
    let settings = format!(
        "[databases]\n* = host={at} user=kedalio\n[pgbouncer]\nunix_socket_dir = {at}\n\
         auth_type = any\n"
    );
    fs::write(&file, settings).unwrap();
    // It refuses to run as root.
    let mut pool = Command::new("unshare");
    pool.args(["--map-user=1", "--map-group=1", "/usr/sbin/pgbouncer", "-q"]);
    let _pool = ChildGuard::spawn(pool.arg(file));
    eventually("the pool listens", || folder.join(".s.PGSQL.6432").exists());
    let data = Scratch::on(None);
    fs::write(data.path().join("database.url"), format!("{}&port=6432", postgres.url())).unwrap();

    let mut server = TestServer::start_in(data);
    let lead = server.team(json!({}));
    lead.spend("0.25");
    server.restart();
    assert_eq!(server.find(&lead).view()["spent"], "0.25");
}
