//! `kedalio serve`: runs the server on a data folder until it is told to stop.

use std::fs::File;

use anyhow::{Result, ensure};
use kedalio_service::Service;
use tokio_util::sync::CancellationToken;

use crate::data_folder::{DataFolder, DataOption, DatabaseOption};
use crate::log::LogOptions;
use crate::server::{Server, ServerOptions, connect_own_host};
use crate::terminal::print_line;
use crate::{daemon, demo};

#[derive(Debug, clap::Args)]
pub(crate) struct ServeArgs {
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    database: DatabaseOption,
    #[command(flatten)]
    options: ServerOptions,
    #[command(flatten)]
    log: LogOptions,
}

pub(crate) async fn run(ServeArgs { data, database, options, log }: ServeArgs) -> Result<()> {
    let shutdown = daemon::begin(log)?;
    if options.demo {
        return demo::serve(&data, &options, shutdown).await;
    }
    // A temporary server must have the data of the command that started it.
    let (url, folder) = (database.url()?.filter(|_| !options.temporary), data.folder()?);
    let lock = folder.try_lock()?;
    let can_join = || Service::can_join(folder.path(), url.as_ref());
    let may_start = match lock {
        Some(_) => !folder.has_later_servers()? || can_join()?,
        // Wait until the first server is ready: by then it has recorded its database.
        None => {
            let is_daemon = folder.server().await?.is_some_and(|first| !first.is_temporary);
            is_daemon && !options.temporary && can_join()?
        }
    };
    ensure!(
        may_start,
        "a server already runs on {folder}; use that one, or name another --data folder"
    );
    let _as_later_server = lock.is_none().then(|| folder.join_servers()).transpose()?;
    let service = folder.service_on(url.as_ref()).await?;
    service.admin().adopt_database().await?;
    let server = Server::start(&folder, service, lock, &options, connect_own_host).await?;
    // A closed standard output must not stop the server.
    let _ = print_line(format_args!("Kedalio is ready at {}", server.url()));
    // The task's handle keeps the users' lock, so new commands wait until the server is gone.
    let _closed =
        options.temporary.then(|| tokio::spawn(end_when_unused(folder, shutdown.clone())));
    server.run(shutdown).await
}

async fn end_when_unused(folder: DataFolder, shutdown: CancellationToken) -> Result<File> {
    let _end = shutdown.drop_guard();
    folder.without_users().await
}
