//! Running the `git` program, cut off from the user's configuration and the host's secrets.

use std::env;
use std::ffi::OsStr;
use std::process::Stdio;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::error::HostError;

/// The name and address on the commits that the host makes, so that it needs no git identity.
const IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "Kedalio"),
    ("GIT_AUTHOR_EMAIL", "host@kedalio.invalid"),
    ("GIT_COMMITTER_NAME", "Kedalio"),
    ("GIT_COMMITTER_EMAIL", "host@kedalio.invalid"),
];

/// One run of git.
pub(super) struct Git {
    command: Command,
    subcommand: &'static str,
    input: Vec<u8>,
}

impl Git {
    pub(super) fn new(subcommand: &'static str) -> Self {
        let mut command = Command::new("git");
        command
            .arg(subcommand)
            .env_clear()
            .envs(env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(IDENTITY)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_TERMINAL_PROMPT", "0")
            // A partial clone would fetch what it lacks, by commands from its own configuration.
            .env("GIT_NO_LAZY_FETCH", "1")
            .current_dir("/")
            // Ctrl-C asks the host to save its runs' work, and must not interrupt that.
            .process_group(0);
        Self { command, subcommand, input: Vec::new() }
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

    pub(super) fn input(mut self, input: Vec<u8>) -> Self {
        self.input = input;
        self
    }

    /// Git's output as text, without the final line break.
    pub(super) async fn text(self) -> Result<String, HostError> {
        Ok(String::from_utf8_lossy(&self.run().await?).trim_end().to_owned())
    }

    pub(super) async fn run(self) -> Result<Vec<u8>, HostError> {
        let Self { mut command, subcommand, input } = self;
        let failed = |message| HostError::Git { command: subcommand.to_owned(), message };
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .map_err(|error| failed(format!("{error}. Install git, and put it on PATH")))?;
        let stdin = child.stdin.take();
        // When git stops reading early, its exit status says why.
        let feed = async { stdin?.write_all(&input).await.ok() };
        let (_, output) = tokio::join!(feed, child.wait_with_output());
        let output = output.map_err(|error| failed(error.to_string()))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(failed(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }
}
