//! Runs `kedalio serve --demo` in an environment with no engine, key or bubblewrap.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use super::{ApiClient, ChildGuard, git, installed, isolated};

/// The demo's agents pause between steps, so that a person can follow them.
const DEMO_TIMEOUT: Duration = Duration::from_secs(150);

pub struct Demo {
    /// The sign-in link that it printed.
    pub link: String,
    /// The folder that it works in.
    pub data: PathBuf,
    pub owner: ApiClient,
    process: ChildGuard,
}

impl Demo {
    /// `home` is the user's home folder, and `home/real` their data folder.
    pub fn start(home: &TempDir, arguments: &[&str]) -> Self {
        Self::start_with(home, arguments, |_| {})
    }

    /// With bubblewrap, so that its team has a check.
    pub fn start_with_sandbox(home: &TempDir) -> Self {
        Self::start_with(home, &[], |command| {
            command.env("KEDALIO_BUBBLEWRAP", installed::bubblewrap()).env("PATH", "/usr/bin:/bin");
        })
    }

    fn start_with(
        home: &TempDir,
        arguments: &[&str],
        adjust: fn(&mut std::process::Command),
    ) -> Self {
        let home = home.path();
        fs::create_dir(home.join("bin")).unwrap();
        for program in ["git", "sed", "sh"] {
            let found = installed::on_path(&[program], "your package manager");
            symlink(found, home.join("bin").join(program)).unwrap();
        }
        let mut command = isolated(installed::kedalio());
        command.args(["serve", "--demo"]).args(arguments).env("PATH", home.join("bin"));
        command.env("HOME", home).env("TMPDIR", home).env("KEDALIO_DATA", home.join("real"));
        adjust(&mut command);
        let (process, mut lines) = ChildGuard::spawn_piped(&mut command);

        let link = lines.find(|line| line.contains("/login")).unwrap().trim().to_owned();
        let data = lines.find_map(|line| Some(PathBuf::from(line.split_once("--data ")?.1)));
        let data = data.unwrap();

        let url = link.split_once("/login").unwrap().0.replace("localhost", "127.0.0.1");
        Self { link, owner: ApiClient::of_owner(url, &data), data, process }
    }

    /// Waits for a request to reach the owner, either a serious or an ordinary one.
    pub fn request(&self, is_serious: bool) -> Value {
        self.wait_for("/requests?state=pending&holder=owner", |request| {
            request["serious"] == is_serious && request["question"].is_null()
        })
    }

    /// Waits for an agent's question, and gives its id.
    pub fn question(&self) -> String {
        super::text(
            &self.wait_for("/requests?state=pending", |request| request["question"].is_object())["id"],
        )
    }

    pub fn ended_team(&self) -> Value {
        self.wait_for("/teams", |team| team["state"] == "done")
    }

    /// What git prints in the demo's repository.
    pub fn git(&self, arguments: &str) -> String {
        git(&self.data.join("bakery.git"), arguments).unwrap()
    }

    fn wait_for(&self, list: &str, matches: impl Fn(&Value) -> bool) -> Value {
        let started = Instant::now();
        loop {
            let items = self.owner.get(list).ok()["items"].take();
            if let Some(found) = items.as_array().unwrap().iter().find(|item| matches(item)) {
                return found.clone();
            }
            assert!(started.elapsed() < DEMO_TIMEOUT, "{}", self.owner.get("/teams").ok());
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

/// Stops it as Ctrl-C does, so that it cleans up.
impl Drop for Demo {
    fn drop(&mut self) {
        self.process.stop(Signal::INT);
    }
}
