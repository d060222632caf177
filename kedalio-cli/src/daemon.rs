//! What the commands that run until they are told to stop have in common.

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::terminal::Log;

/// Turns the log on, and gives a token that Ctrl-C or `kill` cancels.
pub(crate) fn begin() -> std::io::Result<CancellationToken> {
    tracing_subscriber::fmt().with_writer(|| Log).with_target(false).init();
    let shutdown = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, shutdown) = (signal(kind)?, shutdown.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| shutdown.cancel()) });
    }
    Ok(shutdown)
}
