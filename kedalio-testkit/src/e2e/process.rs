//! Running programs in a cleared environment, and killing them when a test ends.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};

use super::{assert_has, installed};

/// The user for programs that must not run as root.
pub(super) const NOBODY: u32 = 65_534;

/// A command that inherits only `PATH`, and finds no engine unless the test names a pinned one.
pub fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", env::var_os("PATH").unwrap()).stdin(Stdio::null());
    command.envs(["KEDALIO_CLAUDE_CODE", "KEDALIO_CODEX"].map(|name| (name, "/nonexistent")));
    command
}

/// The `kedalio` program on a data folder.
pub fn kedalio(data: &Path, arguments: &[&str]) -> Command {
    let mut command = isolated(installed::kedalio());
    command.args(arguments).arg("--data").arg(data);
    command
}

/// Runs git in `folder`. `arguments` are split at spaces.
pub fn git(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut git = isolated("git");
    // The repository may belong to a forge, which runs as another user.
    git.env("GIT_CONFIG_NOSYSTEM", "1").args(["-c", "safe.directory=*"]);
    git.args(["-c", "user.name=Owner", "-c", "user.email=owner@example.test"]);
    git.args(arguments.split(' ')).current_dir(folder).outcome()
}

/// Writes an executable shell script.
pub fn write_script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub(super) fn link_or_copy(from: &Path, to: &Path) {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)).unwrap();
}

/// Runs a command to its end.
pub trait CommandOutcome {
    /// Standard output if it succeeds, or else standard error, without trailing white space.
    fn outcome(&mut self) -> Result<String, String>;

    #[track_caller]
    fn succeeds(&mut self) -> String {
        self.outcome().unwrap()
    }

    /// Checks that it fails with `expected` in its error, and returns the whole error.
    #[track_caller]
    fn fails(&mut self, expected: &str) -> String {
        let error = self.outcome().unwrap_err();
        assert_has(&error, &[expected]);
        error
    }
}

impl CommandOutcome for Command {
    fn outcome(&mut self) -> Result<String, String> {
        let output = self.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }
}

/// A child process that is killed when this is dropped.
pub struct ChildGuard(pub Child);

impl ChildGuard {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    /// Also returns the lines of its standard output.
    pub fn spawn_piped(command: &mut Command) -> (Self, impl Iterator<Item = String> + use<>) {
        let mut child = Self::spawn(command.stdout(Stdio::piped()));
        let lines = BufReader::new(child.0.stdout.take().unwrap()).lines();
        (child, lines.map_while(Result::ok))
    }

    pub fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// Sends `signal` if it still runs, and waits for its exit.
    pub fn stop(&mut self, signal: Signal) {
        if self.is_running() {
            self.signal(signal);
            self.0.wait().unwrap();
        }
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        self.stop(Signal::KILL);
    }
}
