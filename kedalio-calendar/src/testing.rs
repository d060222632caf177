//! A real Radicale on loopback, for tests. `scripts/install-radicale` installs it.
//!
//! Every call blocks, needs no runtime, and panics if it fails.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use kedalio_core::Timestamp;
use tempfile::TempDir;
use ureq::http::Request;

use crate::{Access, Calendar};

const USER: &str = "owner";
const PASSWORD: &str = "calendar-password";
const START_TIME_MAX: Duration = Duration::from_secs(60);

/// A server with one user and one calendar. It stops when it is dropped.
#[derive(Debug)]
pub struct Radicale {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
}

impl Radicale {
    /// Starts a server with an empty calendar.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        fs::write(folder.path().join("users"), format!("{USER}:{PASSWORD}\n")).expect("its users");
        let mut server = Self { folder, port: free_port(), process: None };
        // Radicale cannot choose its own port, and another test may take this one first.
        if server.launch().is_err() {
            server.port = free_port();
            server.restart();
        }
        server.send("MKCALENDAR", "", "");
        server
    }

    /// Its user, whose mail address is `owner@example.com`.
    pub fn calendar(&self) -> Calendar {
        Calendar { user: Some(USER.into()), email: Some(format!("{USER}@example.com")) }
    }

    /// The calendar's CalDAV address, and the password.
    pub fn access(&self) -> Access {
        let url = format!("http://127.0.0.1:{}/{USER}/work/", self.port);
        Access { url, password: Some(PASSWORD.into()) }
    }

    /// Saves a whole iCalendar document as the event `uid`, in place of any earlier one.
    pub fn put_ics(&self, uid: &str, ics: &str) {
        self.send("PUT", &format!("{uid}.ics"), ics);
    }

    /// Saves or moves an event of the owner's that does not repeat. Its start is cut to the second.
    pub fn put(&self, uid: &str, title: &str, start: Timestamp) {
        let start = start.format("%Y%m%dT%H%M%SZ");
        let title = title.replace('\\', r"\\").replace(',', r"\,").replace(';', r"\;");
        let ics = format!(
            "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Kedalio//Tests//EN\nBEGIN:VEVENT\nUID:{uid}\n\
             DTSTAMP:{start}\nDTSTART:{start}\nDURATION:PT30M\nSUMMARY:{}\n\
             END:VEVENT\nEND:VCALENDAR\n",
            title.replace('\n', r"\n")
        );
        self.put_ics(uid, &ics);
    }

    /// Deletes the event `uid`.
    pub fn delete(&self, uid: &str) {
        self.send("DELETE", &format!("{uid}.ics"), "");
    }

    /// Kills the server. Its events stay.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// Starts it again at the same address, and waits until it is ready.
    pub fn restart(&mut self) {
        if let Err(log) = self.launch() {
            panic!("Radicale did not start: {log}");
        }
    }

    fn launch(&mut self) -> Result<(), String> {
        self.stop();
        let python = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/radicale/bin/python");
        let log = self.folder.path().join("log");
        let process = Command::new(python)
            .current_dir(self.folder.path())
            .args(["-m", "radicale", "--config", "", "--logging-level", "info"])
            .args(["--server-hosts", &format!("127.0.0.1:{}", self.port)])
            .args(["--auth-type", "htpasswd", "--auth-htpasswd-encryption", "plain"])
            .args(["--auth-htpasswd-filename", "users", "--auth-delay", "0"])
            .args(["--storage-filesystem-folder", "data"])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&log).expect("its log"))
            .spawn();
        let process = self.process.insert(process.expect("run scripts/install-radicale"));
        let began = Instant::now();
        loop {
            let text = fs::read_to_string(&log).unwrap_or_default();
            if text.contains("Radicale server ready") {
                return Ok(());
            } else if !matches!(process.try_wait(), Ok(None)) || began.elapsed() > START_TIME_MAX {
                return Err(text);
            }
            sleep(Duration::from_millis(20));
        }
    }

    fn send(&self, method: &str, name: &str, body: &str) {
        let url = self.access().url.replace("://", &format!("://{USER}:{PASSWORD}@")) + name;
        let request = Request::builder().method(method).uri(url).body(body).expect("a request");
        let config = ureq::Agent::config_builder().proxy(None).allow_non_standard_methods(true);
        if let Err(error) = config.build().new_agent().run(request) {
            let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            panic!("Radicale refused {method} {name}: {error}\n{log}");
        }
    }
}

fn free_port() -> u16 {
    let address = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
    address.expect("a free port").port()
}

impl Drop for Radicale {
    fn drop(&mut self) {
        self.stop();
    }
}
