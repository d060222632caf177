//! `kedalio serve --demo`, on a machine with no engine, no key and no bubblewrap.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Client, kedalio};

const PATIENCE: Duration = Duration::from_secs(150);

pub(crate) struct Demo {
    /// The sign-in link that it printed.
    pub(crate) link: String,
    /// The folder that it works in.
    pub(crate) data: PathBuf,
    pub(crate) owner: Client,
    process: Child,
}

impl Demo {
    /// `home` is the user's home folder, and `home/real` their data folder.
    pub(crate) fn start(home: &TempDir, arguments: &[&str]) -> Self {
        let (home, path) = (home.path(), env::var_os("PATH").unwrap());
        fs::create_dir(home.join("bin")).unwrap();
        for program in ["git", "sed", "sh"] {
            let found = env::split_paths(&path).map(|it| it.join(program)).find(|it| it.exists());
            symlink(found.unwrap(), home.join("bin").join(program)).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_kedalio"));
        command.args(["serve", "--demo"]).args(arguments).env_clear().env("PATH", home.join("bin"));
        command.env("HOME", home).env("TMPDIR", home).env("KEDALIO_DATA", home.join("real"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();

        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let link = lines.find(|line| line.contains("/login")).unwrap().trim().to_owned();
        let data = lines.find_map(|line| Some(PathBuf::from(line.split_once("--data ")?.1)));
        let data = data.unwrap();
        let token = kedalio(&data, &["token", "create"]).output().unwrap().stdout;
        let token = String::from_utf8(token).unwrap().trim().to_owned();
        let url = link.split_once("/login").unwrap().0.replace("localhost", "127.0.0.1");
        Self { link, data, owner: Client { url, token }, process }
    }

    /// Waits for the owner's serious request, or ordinary one.
    pub(crate) fn request(&self, is_serious: bool) -> Value {
        self.wait_for("/requests?state=pending&holder=owner", |it| it["serious"] == is_serious)
    }

    pub(crate) fn ended_team(&self) -> Value {
        self.wait_for("/teams", |team| team["state"] == "done")
    }

    /// What git prints in the demo's repository.
    pub(crate) fn git(&self, words: &str) -> String {
        let (mut git, repository) = (Command::new("git"), self.data.join("bakery.git"));
        git.args([Path::new("--git-dir"), &repository]).args(words.split(' '));
        String::from_utf8(git.output().unwrap().stdout).unwrap()
    }

    fn wait_for(&self, list: &str, is_it: impl Fn(&Value) -> bool) -> Value {
        let started = Instant::now();
        loop {
            let items = self.owner.get(list).ok()["items"].take();
            if let Some(found) = items.as_array().unwrap().iter().find(|it| is_it(it)) {
                return found.clone();
            }
            assert!(started.elapsed() < PATIENCE, "{}", self.owner.get("/teams").ok());
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

/// As Ctrl-C does.
impl Drop for Demo {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.process), Signal::INT).unwrap();
        self.process.wait().unwrap();
    }
}
