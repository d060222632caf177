//! The folder that holds one installation: its database, its host's runs, and its server's lock.

use std::fmt;
use std::fs::{DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::Context;
use kedalio_service::Service;

#[derive(Debug, clap::Args)]
pub(crate) struct DataOption {
    /// Where Kedalio keeps its data [default: `kedalio` in the user's data folder]
    #[arg(long, value_name = "DIR", env = "KEDALIO_DATA", global = true)]
    data: Option<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct DataFolder(PathBuf);

/// Held by the folder's one server. The system frees it however that process ends.
#[derive(Debug)]
pub(crate) struct ServerLock(File);

impl DataOption {
    /// The folder, created if need be, and then for this user alone.
    pub(crate) fn folder(&self) -> anyhow::Result<DataFolder> {
        let path = self.data.clone().or_else(|| Some(dirs::data_local_dir()?.join("kedalio")));
        let path = path.context("there is no home folder to keep data in; name one with --data")?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        let made = made.and_then(|()| path.canonicalize()).map(DataFolder);
        made.with_context(|| {
            format!("{} cannot be the data folder; name another with --data", path.display())
        })
    }
}

impl DataFolder {
    pub(crate) async fn service(&self) -> anyhow::Result<Service> {
        // Two processes that open a new folder at once would both create its tables.
        let opening = self.lock_file("database.lock")?;
        opening.lock()?;
        Service::open(&self.0).await.with_context(|| format!("the data in {self} cannot be opened"))
    }

    pub(crate) fn host_folder(&self) -> PathBuf {
        self.0.join("host")
    }

    /// The lock, unless a server has it.
    pub(crate) fn try_lock(&self) -> anyhow::Result<Option<ServerLock>> {
        let file = self.lock_file("server.lock")?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file.set_len(0).map(|()| ServerLock(file))?)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    fn lock_file(&self, name: &str) -> anyhow::Result<File> {
        let file = File::options().create(true).append(true).open(self.0.join(name));
        file.with_context(|| format!("{self} cannot be written to"))
    }
}

impl ServerLock {
    /// Tells other commands where the server is.
    pub(crate) fn publish(&mut self, url: &str) -> std::io::Result<()> {
        self.0.write_all(format!("{url}\n").as_bytes())
    }
}

impl fmt::Display for DataFolder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(formatter)
    }
}
