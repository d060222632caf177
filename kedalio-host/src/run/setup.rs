//! Runs the project's set-up command in a new tree, before its agent starts.

use std::io;
use std::path::Path;
use std::process::Stdio;

use kedalio_api::Setup;
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;

use crate::bounds::Bounds;
use crate::error::{HostError, Result};
use crate::sandbox::Sandbox;
use crate::text::read_tail;

/// However this ends, all of the command's processes are gone when it returns.
pub(super) async fn run(
    setup: &Setup,
    sandbox: &Sandbox,
    bounds: &Bounds,
    stop: &CancellationToken,
) -> Result<()> {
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
        let ended = tokio::select! {
            ended = stop.run_until_cancelled(exited) => Ok(ended),
            passed = bounds.watch_setup() => Err(passed),
        };
        drop(stdin);
        let _ = reaper.wait().await;
        ended
    };
    let (ended, tail) = tokio::join!(running, read_tail(output));
    let ended = ended.map_err(|passed| {
        HostError::Run(format!(
            "The project's set-up command was ended. {passed} Its last output:\n{tail}"
        ))
    });
    let cause = match ended? {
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
