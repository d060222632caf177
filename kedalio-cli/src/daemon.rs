//! What the commands that run until they are told to stop have in common.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::log::LogOptions;
use crate::signals::Signals;

/// The longest that a shutdown takes, whatever holds it up.
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(90);
/// A shell reports an end by a signal as this plus the signal's number.
const SIGNALLED: i32 = 128;

/// Turns the log on, and gives a token that Ctrl-C or `kill` cancels. A second signal ends the
/// process at once, which loses no more than a crash would.
pub(crate) fn begin(log: LogOptions) -> std::io::Result<CancellationToken> {
    log.turn_on();
    let mut signals = Signals::catch()?;
    let shutdown = CancellationToken::new();
    let told = shutdown.clone();
    tokio::spawn(async move {
        let signal = signals.next().await;
        tracing::info!(signal, "shutting down; a second signal ends it at once");
        told.cancel();
        if let Ok(signal) = tokio::time::timeout(SHUTDOWN_LIMIT, signals.next()).await {
            tracing::warn!(signal, "ending at once");
            std::process::exit(SIGNALLED + signal);
        }
        tracing::error!(seconds = SHUTDOWN_LIMIT.as_secs(), "the shutdown is past its limit");
        std::process::exit(1);
    });
    Ok(shutdown)
}
