//! Runs the `git` program, isolated from the user's configuration and the host's secrets.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use kedalio_api::git::{self, Config, Environment};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdout, Command};

use crate::error::{HostError, Result};

/// The name and address on the commits that the host makes, so that it needs no git identity.
const IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "Kedalio"),
    ("GIT_AUTHOR_EMAIL", "host@kedalio.invalid"),
    ("GIT_COMMITTER_NAME", "Kedalio"),
    ("GIT_COMMITTER_EMAIL", "host@kedalio.invalid"),
];

const TREE_TIMEOUT: Duration = Duration::from_secs(10 * 60);

/// One invocation of git.
pub(super) struct Git {
    command: Command,
    subcommand: &'static str,
    environment: Environment,
    input: Vec<u8>,
    terminates_on_drop: bool,
    timeout: Duration,
}

/// Ends a git that is still running, with its helpers. On this signal they remove their locks.
struct TerminateOnDrop(Option<Pid>);

impl Drop for TerminateOnDrop {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            let _ = kill_process_group(group, Signal::TERM);
        }
    }
}

impl Git {
    pub(super) fn new(subcommand: &'static str) -> Self {
        Self::in_folder(Path::new("/"), Config::Isolated, subcommand)
    }

    /// With the user's configuration, and that of the repository in `folder`.
    pub(super) fn as_user(folder: &Path, subcommand: &'static str) -> Self {
        Self::in_folder(folder, Config::User, subcommand)
    }

    fn in_folder(folder: &Path, config: Config, subcommand: &'static str) -> Self {
        let mut command = Command::from(git::command(folder, config));
        // Otherwise a relative folder on `PATH` would be searched where the host was started.
        command.current_dir("/");
        // Its own process group, since Ctrl-C must not interrupt the saving of runs.
        command.arg(subcommand).envs(IDENTITY).process_group(0);
        let (environment, input, timeout) = (Environment::default(), Vec::new(), Duration::MAX);
        Self { command, subcommand, environment, input, terminates_on_drop: false, timeout }
    }

    pub(super) fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub(super) fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub(super) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sets a key of git's configuration, above every file's. The value is no process's argument.
    pub(super) fn config(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.settings.push((key.to_owned(), value.as_ref().to_owned()));
        self
    }

    pub(super) fn with(mut self, Environment { settings, variables }: Environment) -> Self {
        self.environment.settings.extend(settings);
        self.environment.variables.extend(variables);
        self
    }

    pub(super) fn input(mut self, input: Vec<u8>) -> Self {
        self.input = input;
        self
    }

    /// Without this, git runs to its end even when the future is dropped.
    pub(super) fn terminate_on_drop(self) -> Self {
        Self { terminates_on_drop: true, ..self }
    }

    /// For a git that reads an agent's files, any of which may be a pipe that never answers.
    pub(super) fn on_untrusted_files(self) -> Self {
        Self { timeout: TREE_TIMEOUT, ..self.terminate_on_drop() }
    }

    /// Git's output as it comes. Git ends when that is dropped.
    pub(super) fn stream(self) -> Result<ChildStdout> {
        let Self { mut command, subcommand, environment, input, .. } = self;
        command.envs(environment.into_variables());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| HostError::Git {
            command: subcommand.to_owned(),
            message: error.to_string(),
        })?;
        let mut stdin = child.stdin.take().expect("it is piped");
        // Git may answer before it has read everything. If it stops reading, its output ends early.
        tokio::spawn(async move { stdin.write_all(&input).await });
        Ok(child.stdout.take().expect("it is piped"))
    }

    /// Git's output as text, without the final line break.
    pub(super) async fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run().await?).trim_end().to_owned())
    }

    pub(super) async fn run(self) -> Result<Vec<u8>> {
        Ok(self.output().await?.stdout)
    }

    /// All that a git which succeeds has printed, its warnings too.
    pub(super) async fn output(self) -> Result<Output> {
        let Self { mut command, subcommand, environment, input, terminates_on_drop, timeout } =
            self;
        command.envs(environment.into_variables());
        let failed = |message| HostError::Git { command: subcommand.to_owned(), message };
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let missing = |error| failed(format!("{error}. Install git, and put it on PATH"));
        let mut child = command.spawn().map_err(missing)?;
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let mut guard = TerminateOnDrop(group.filter(|_| terminates_on_drop));
        let stdin = child.stdin.take();
        // When git stops reading early, its exit status says why.
        let feed = async { stdin?.write_all(&input).await.ok() };
        let ended = async { tokio::join!(feed, child.wait_with_output()).1 };
        let output = tokio::time::timeout(timeout, ended).await;
        let output = output.map_err(|_| failed("it did not end in time".to_owned()))?;
        guard.0.take();
        let output = output.map_err(|error| failed(error.to_string()))?;
        if output.status.success() {
            return Ok(output);
        }
        Err(failed(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }
}

/// Each name in the output of `git ls-remote`, with its object.
pub(super) fn listed_refs(output: &str) -> BTreeMap<String, String> {
    let pairs = output.lines().filter_map(|line| line.split_once('\t'));
    pairs.map(|(object, name)| (name.to_owned(), object.to_owned())).collect()
}

/// A value for a file of git's settings.
pub(super) fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// The names in the output of a git command that was given `-z`.
pub(super) fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|name| !name.is_empty())
}

/// Names as the input of a git command that is given `-z`.
pub(super) fn terminated(names: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<u8> {
    names.into_iter().flat_map(|name| [name.as_ref(), b"\0"].concat()).collect()
}
