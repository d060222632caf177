//! Spawns an engine's process, exchanges lines of text with it, and ends it.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Split};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::exchange::Exchange;
use crate::error::{HostError, Result};
use crate::text::{TAIL_BYTES, read_tail};

/// How long an engine may take to pass its checks at start.
const START_TIMEOUT: Duration = Duration::from_secs(120);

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
    pub(super) fn spawn(mut command: Command) -> Result<(Self, Exchange, Output)> {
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
            stderr_tail: Some(AbortOnDropHandle::new(tokio::spawn(read_tail(stderr, TAIL_BYTES)))),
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
        let status = self.reaper.wait().await;
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        let mut message = format!("the engine ended by itself ({status}). ");
        if let Some(stderr_tail) = self.stderr_tail.take() {
            message += &stderr_tail.await.unwrap_or_default();
        }
        HostError::EngineExited(message.trim().into())
    }

    /// Waits for the engine, named `title`, to pass its `checks`. `events` closes if it exits.
    pub(super) async fn wait_ready<T>(
        &mut self,
        title: &str,
        checks: impl Future<Output = Result<T>>,
        events: &mut mpsc::UnboundedReceiver<impl Send>,
    ) -> Result<T> {
        tokio::select! {
            biased;
            checked = tokio::time::timeout(START_TIMEOUT, checks) => {
                checked.map_err(|_| HostError::Run(format!("{title} did not start in time")))?
            }
            () = async { while events.recv().await.is_some() {} } => Err(self.exit_error().await),
        }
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
