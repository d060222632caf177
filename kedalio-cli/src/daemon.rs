//! What the commands that run until they are told to stop have in common.

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::terminal::Log;

/// Turns the log on, and gives a token that Ctrl-C or `kill` cancels.
pub(crate) fn begin() -> std::io::Result<CancellationToken> {
    // The MCP library would log three lines for each call to the connector.
    let targets = Targets::new().with_default(Level::INFO).with_target("rmcp", Level::ERROR);
    tracing_subscriber::fmt().with_writer(|| Log).with_target(false).finish().with(targets).init();
    let shutdown = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, shutdown) = (signal(kind)?, shutdown.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| shutdown.cancel()) });
    }
    Ok(shutdown)
}
