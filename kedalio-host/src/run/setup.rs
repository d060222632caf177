//! Runs the project's set-up command in a new tree, before its agent starts.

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
    let not_started =
        |error| HostError::Run(format!("the set-up command could not start: {error}"));
    let (reader, writer) = io::pipe().map_err(not_started)?;
    let output = pipe::Receiver::from_owned_fd(reader.into()).map_err(not_started)?;
    let mut command = sandbox.command(Path::new("bash"), &[])?;
    // Nobody is there to answer a question.
    command.args(["--norc", "-e", "-c", &format!("exec </dev/null; {}", setup.command)]);
    command.stdin(Stdio::piped()).stdout(writer.try_clone().map_err(not_started)?).stderr(writer);
    let mut reaper = command.spawn().map_err(not_started)?;
    // The command still has the writing end, so the output would never end.
    drop(command);

    let stdin = reaper.stdin.take();
    let running = async {
        let exited = tokio::time::timeout(setup.timeout.into(), reaper.wait());
        let ended = stop.run_until_cancelled(exited).await;
        drop(stdin);
        let _ = reaper.wait().await;
        ended
    };
    let (ended, tail) = tokio::join!(running, tail_of(output));
    let cause = match ended {
        Some(Ok(Ok(status))) if status.success() => return Ok(()),
        Some(Ok(Ok(status))) => format!("failed ({status})"),
        Some(Ok(Err(error))) => format!("failed ({error})"),
        Some(Err(_)) => format!("did not end within {}", setup.timeout),
        None => "was cut off".to_owned(),
    };
    Err(HostError::Run(format!(
        "The project's set-up command {cause}. Change it with `kedalio project set --setup` or \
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
