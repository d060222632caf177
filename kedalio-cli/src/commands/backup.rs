//! `kedalio backup` and `kedalio restore`: copy an installation's data to and from one file.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::data_folder::{DataOption, DatabaseOption};
use crate::terminal::print_line;

#[derive(Debug, clap::Args)]
pub(crate) struct BackupArgs {
    /// A new file. It will contain your secrets and their keys, so keep it safe
    file: PathBuf,
    #[command(flatten)]
    data: DataOption,
}

#[derive(Debug, clap::Args)]
pub(crate) struct RestoreArgs {
    /// A file from `kedalio backup`
    file: PathBuf,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    database: DatabaseOption,
}

pub(crate) async fn back_up(BackupArgs { file, data }: BackupArgs) -> Result<()> {
    data.refuse_remote("backup")?;
    ensure!(file.as_os_str() != "-", "a backup cannot go to standard output; name a new file");
    let missing = kedalio_service::back_up(&data.location()?, &file).await;
    if let Some(key) = missing.context("no backup was made")?.first() {
        bail!(
            "{} is written, but some secrets in it cannot be opened, since the key {} is missing; \
             put that back, and back up again",
            file.display(),
            key.display()
        );
    }
    print_line(format_args!("Backed up to {}.", file.display()))
}

pub(crate) async fn restore(RestoreArgs { file, data, database }: RestoreArgs) -> Result<()> {
    data.refuse_remote("restore")?;
    ensure!(file.is_file(), "there is no file {}", file.display());
    let (url, folder) = (database.url()?, data.folder()?);
    let lock = folder.try_lock()?;
    ensure!(
        lock.is_some() && !folder.has_later_servers()?,
        "a server runs on {folder}; end it first"
    );
    let service = folder.service_on(url.as_ref()).await?;
    service.admin().restore(&file).await.context("nothing was restored")?;
    service.admin().adopt_database().await?;
    let store = if service.admin().is_shared() { "PostgreSQL" } else { "SQLite" };
    print_line(format_args!("Restored {} to {folder}, which uses {store}.", file.display()))?;
    print_line(
        "End any server of the original before you start this one, or both will do its work.",
    )
}
