//! The project's set-up command, which runs once in a tree before its agent starts.

use std::io;
use std::path::Path;
use std::process::Stdio;

use kedalio_api::Setup;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;

use crate::error::HostError;
use crate::sandbox::Sandbox;

/// How much of its output explains a failure.
const TAIL_BYTES: usize = 4_000;

/// However this ends, all of the command's processes are gone when it returns.
pub(super) async fn run(
    setup: &Setup,
    sandbox: &Sandbox,
    stop: &CancellationToken,
) -> Result<(), HostError> {
    let unstarted = |error| HostError::Run(format!("the set-up command could not start: {error}"));
    let (reader, writer) = io::pipe().map_err(unstarted)?;
    let output = pipe::Receiver::from_owned_fd(reader.into()).map_err(unstarted)?;
    let mut command = sandbox.command(Path::new("bash"), &[])?;
    // Nobody is there to answer a question.
    command.args(["--norc", "-e", "-c", &format!("exec </dev/null; {}", setup.command)]);
    command.stdin(Stdio::piped()).stdout(writer.try_clone().map_err(unstarted)?).stderr(writer);
    let mut reaper = command.spawn().map_err(unstarted)?;
    // It holds the pipe open.
    drop(command);

    let guard = reaper.stdin.take();
    let running = async {
        let in_time = tokio::time::timeout(setup.timeout.into(), reaper.wait());
        let ended = stop.run_until_cancelled(in_time).await;
        drop(guard);
        let _ = reaper.wait().await;
        ended
    };
    let (ended, tail) = tokio::join!(running, tail_of(output));
    let fault = match ended {
        Some(Ok(Ok(status))) if status.success() => return Ok(()),
        Some(Ok(Ok(status))) => format!("failed ({status})"),
        Some(Ok(Err(error))) => format!("failed ({error})"),
        Some(Err(_)) => format!("did not end within {}", setup.timeout),
        None => "was cut off".to_owned(),
    };
    Err(HostError::Run(format!(
        "The project's set-up command {fault}. Change it with `kedalio project set --setup` or \
         `--setup-timeout`. Its last output:\n{tail}"
    )))
}

async fn tail_of(mut output: pipe::Receiver) -> String {
    let (mut tail, mut buffer) = (Vec::new(), [0; TAIL_BYTES]);
    while let Ok(length @ 1..) = output.read(&mut buffer).await {
        tail.extend(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
    String::from_utf8_lossy(&tail).trim().to_owned()
}
