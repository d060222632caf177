//! `kedalio serve`.

use std::process::ExitCode;

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::data::DataOption;
use crate::server::Server;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: DataOption,
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7700")]
    listen: String,
    /// Run no agents here: external teams work, and others wait for a host
    #[arg(long)]
    no_host: bool,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    let shutdown = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, shutdown) = (signal(kind)?, shutdown.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| shutdown.cancel()) });
    }

    let folder = arguments.data.folder()?;
    let lock = folder.try_lock()?.with_context(|| {
        format!("a server already runs on {folder}; use that one, or name another --data folder")
    })?;
    let server = Server::start(&folder, lock, &arguments.listen, !arguments.no_host).await?;
    println!("Kedalio is ready at {}", server.url());
    server.run(shutdown).await?;
    Ok(ExitCode::SUCCESS)
}
