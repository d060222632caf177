//! Spawns an engine's process, exchanges lines of text with it, and ends it.

use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Split};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStderr, ChildStdin, Command};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::exchange::Exchange;
use crate::error::HostError;

/// How long an engine may take to pass its checks at start.
pub(super) const START_TIMEOUT: Duration = Duration::from_secs(120);
/// How much of an engine's error output is kept to explain its death.
const STDERR_LINES_MAX: usize = 10;

pub(super) type Output = Split<BufReader<UnixStream>>;

/// A process under a reaper. Dropping it ends it too, but does not wait for that.
#[derive(Debug)]
pub(super) struct Process {
    reaper: Child,
    /// Owns the reaper's input. Closing that makes the reaper end every process.
    writer: AbortOnDropHandle<()>,
    stderr_tail: Option<AbortOnDropHandle<String>>,
}

impl Process {
    /// Starts a command made by [`crate::sandbox::Sandbox::command`].
    pub(super) fn spawn(mut command: Command) -> Result<(Self, Exchange, Output), HostError> {
        let failed = |error| HostError::Run(format!("the engine could not be started: {error}"));
        let (stdout, engines_end) = socket_pair().map_err(failed)?;
        command.stdin(Stdio::piped()).stdout(engines_end).stderr(Stdio::piped());
        let mut reaper = command.spawn().map_err(failed)?;
        let streams = reaper.stdin.take().zip(reaper.stderr.take());
        let (stdin, stderr) = streams.ok_or_else(|| failed(io::ErrorKind::BrokenPipe.into()))?;
        let (input, lines) = mpsc::unbounded_channel();
        let process = Self {
            reaper,
            writer: AbortOnDropHandle::new(tokio::spawn(write_lines(stdin, lines))),
            stderr_tail: Some(AbortOnDropHandle::new(tokio::spawn(last_lines(stderr)))),
        };
        Ok((process, Exchange::new(input), BufReader::new(stdout).split(b'\n')))
    }

    /// Returns when the engine and everything that it started are gone.
    pub(super) async fn end(&mut self) {
        self.writer.abort();
        let _ = self.reaper.wait().await;
    }

    /// Explains why an engine's output has stopped.
    pub(super) async fn exit_error(&mut self) -> HostError {
        self.end().await;
        let status = self
            .reaper
            .wait()
            .await
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        let stderr_tail = match self.stderr_tail.take() {
            Some(stderr_tail) => stderr_tail.await.unwrap_or_default(),
            None => String::new(),
        };
        HostError::Run(
            format!("the engine ended by itself ({status}). {stderr_tail}").trim().into(),
        )
    }
}

/// Unlike a pipe, a socket cannot be opened through `/proc` by a command that would speak for the
/// engine.
fn socket_pair() -> io::Result<(UnixStream, OwnedFd)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((UnixStream::from_std(ours)?, theirs.into()))
}

async fn write_lines(mut stdin: ChildStdin, mut lines: mpsc::UnboundedReceiver<String>) {
    while let Some(line) = lines.recv().await {
        if stdin.write_all((line + "\n").as_bytes()).await.is_err() {
            return;
        }
    }
}

async fn last_lines(stderr: ChildStderr) -> String {
    let mut lines = BufReader::new(stderr).split(b'\n');
    let mut last = VecDeque::new();
    while let Ok(Some(line)) = lines.next_segment().await {
        if last.len() == STDERR_LINES_MAX {
            last.pop_front();
        }
        last.push_back(String::from_utf8_lossy(&line).into_owned());
    }
    Vec::from(last).join("\n")
}
