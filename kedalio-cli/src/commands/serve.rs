//! `kedalio serve`.

use std::fs::File;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use kedalio_service::Service;
use tokio_util::sync::CancellationToken;

use crate::data::{DataFolder, DataOption, DatabaseOption};
use crate::log::LogOptions;
use crate::server::{Options, Server};
use crate::terminal::Text;
use crate::{daemon, demo};

const LOOK_FOR_USERS: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    database: DatabaseOption,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    log: LogOptions,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { data, database, options, log } = arguments;
    let shutdown = daemon::begin(log)?;
    if options.demo {
        demo::serve(&data, &options, shutdown).await?;
        return Ok(ExitCode::SUCCESS);
    }
    // A temporary server must have the data of the command that started it.
    let (url, folder) = (database.url()?.filter(|_| !options.temporary), data.folder()?);
    let lock = folder.try_lock()?;
    let can_join = || Service::can_join(folder.path(), url.as_ref());
    let may_start = match lock {
        Some(_) => !folder.has_later_servers()? || can_join()?,
        // The first has adopted its database by the time that it is ready.
        None => {
            let is_lasting = folder.server().await?.is_some_and(|first| !first.is_temporary);
            is_lasting && !options.temporary && can_join()?
        }
    };
    ensure!(
        may_start,
        "a server already runs on {folder}; use that one, or name another --data folder"
    );
    let _as_later_server = lock.is_none().then(|| folder.join_servers()).transpose()?;
    let service = folder.service_on(url.as_ref()).await?;
    service.adopt_database().await?;
    let server = Server::start(&folder, service, lock, &options).await?;
    // It serves whether or not anybody reads this.
    let _ = Text::new().line(format_args!("Kedalio is ready at {}", server.url())).print();
    // The task's handle keeps its lock, and so new commands out, until the server is gone.
    let _closed =
        options.temporary.then(|| tokio::spawn(end_when_unused(folder, shutdown.clone())));
    server.run(shutdown).await?;
    Ok(ExitCode::SUCCESS)
}

async fn end_when_unused(folder: DataFolder, shutdown: CancellationToken) -> anyhow::Result<File> {
    let _end = shutdown.drop_guard();
    loop {
        if let Some(lock) = folder.try_without_users()? {
            return Ok(lock);
        }
        tokio::time::sleep(LOOK_FOR_USERS).await;
    }
}
