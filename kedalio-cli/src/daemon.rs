//! Logging and graceful shutdown for the long-running commands, `serve` and `host`.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::log::LogOptions;
use crate::signals::Signals;

/// The process exits this long after the first signal, even if its shutdown is stuck.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(90);
/// By convention, a process that a signal ends exits with this plus the signal's number.
const SIGNALLED: i32 = 128;

/// Turns the log on, and gives a token that Ctrl-C or `kill` cancels. A second signal ends the
/// process at once, which loses no more than a crash would.
pub(crate) fn begin(log: LogOptions) -> std::io::Result<CancellationToken> {
    log.init();
    let mut signals = Signals::catch()?;
    let shutdown = CancellationToken::new();
    let trigger = shutdown.clone();
    tokio::spawn(async move {
        let signal = signals.next().await;
        tracing::info!(signal, "shutting down; a second signal ends it at once");
        trigger.cancel();
        if let Ok(signal) = tokio::time::timeout(SHUTDOWN_TIMEOUT, signals.next()).await {
            tracing::warn!(signal, "ending at once");
            std::process::exit(SIGNALLED + signal);
        }
        tracing::error!(seconds = SHUTDOWN_TIMEOUT.as_secs(), "the shutdown is past its limit");
        std::process::exit(1);
    });
    Ok(shutdown)
}
