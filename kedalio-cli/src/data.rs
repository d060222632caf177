//! The folder that holds one installation: its database, its host's runs, and its server's lock.

use std::fmt;
use std::fs::{DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use kedalio_api::PublicUrl;
use kedalio_service::{PostgresUrl, Service};

const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// Two minutes of looks, which is longer than a server takes to start.
const LOOKS_MAX: u32 = 2_400;
const TEMPORARY: &str = "temporary";
const LATER_SERVERS: &str = "later-servers.lock";

#[derive(Debug, clap::Args)]
pub(crate) struct DataOption {
    /// Where Kedalio keeps its data [default: `kedalio` in the user's data folder]
    #[arg(long, value_name = "DIR", env = "KEDALIO_DATA", global = true)]
    data: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct DatabaseOption {
    /// A PostgreSQL database, as postgres://USER@HOST/NAME [default: the one that the folder was
    /// last served on, or else SQLite]
    // Read as text, since clap would repeat a bad value, with its password.
    #[arg(long, value_name = "URL", env = "KEDALIO_DATABASE", hide_env_values = true)]
    database: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct DataFolder(PathBuf);

/// Held by the server that the folder's commands use. The system frees it however that process ends.
#[derive(Debug)]
pub(crate) struct ServerLock(File);

/// The folder's running server.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub(crate) url: String,
    /// Whether a `kedalio run` started it, so that it ends with the last command that uses it.
    pub(crate) is_temporary: bool,
}

impl DataOption {
    /// The folder, created if need be, and then for this user alone.
    pub(crate) fn folder(&self) -> anyhow::Result<DataFolder> {
        DataFolder::create(&self.place()?)
    }

    /// Where the folder is, if it exists.
    pub(crate) fn place(&self) -> anyhow::Result<PathBuf> {
        self.path().context("there is no home folder to keep data in; name one with --data")
    }

    /// The folder that the command line names, unless it is the user's usual one.
    pub(crate) fn typed(&self) -> Option<&Path> {
        let usual = std::env::var_os("KEDALIO_DATA");
        self.data.as_deref().filter(|path| Some(path.as_os_str()) != usual.as_deref())
    }

    /// For a command that can do without the folder, and should not create it.
    pub(crate) fn is_in_use(&self) -> bool {
        self.path().is_some_and(|path| path.join("database.lock").exists())
    }

    fn path(&self) -> Option<PathBuf> {
        self.data.clone().or_else(|| Some(dirs::data_local_dir()?.join("kedalio")))
    }
}

impl DatabaseOption {
    pub(crate) fn url(&self) -> anyhow::Result<Option<PostgresUrl>> {
        Ok(self.database.as_deref().map(str::parse).transpose()?)
    }
}

impl fmt::Debug for DatabaseOption {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("DatabaseOption").finish_non_exhaustive()
    }
}

impl DataFolder {
    pub(crate) fn create(path: &Path) -> anyhow::Result<Self> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(path);
        made.and_then(|()| path.canonicalize()).map(Self).with_context(|| {
            format!("{} cannot be the data folder; name another with --data", path.display())
        })
    }

    pub(crate) async fn service(&self) -> anyhow::Result<Service> {
        self.service_on(None).await
    }

    /// On that database, if one is named, and otherwise on the folder's own.
    pub(crate) async fn service_on(&self, url: Option<&PostgresUrl>) -> anyhow::Result<Service> {
        // Two processes that open a new folder at once would both create its tables.
        let _turn = self.take_turn()?;
        match url {
            Some(url) => {
                Service::open_on(&self.0, url).await.context("that database cannot be used")
            }
            None => (Service::open(&self.0).await)
                .with_context(|| format!("the data in {self} cannot be opened")),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn host_folder(&self) -> PathBuf {
        self.0.join("host")
    }

    /// That of a host which works for a server elsewhere.
    pub(crate) fn guest_folder(&self) -> PathBuf {
        self.0.join("joined")
    }

    /// The lock, unless a server has it.
    pub(crate) fn try_lock(&self) -> anyhow::Result<Option<ServerLock>> {
        let _turn = self.take_turn()?;
        let Some(file) = self.try_alone("server.lock")? else { return Ok(None) };
        file.set_len(0)?;
        Ok(Some(ServerLock(file)))
    }

    /// For a server that starts beside the one with the lock, and may outlast it.
    pub(crate) fn join_servers(&self) -> anyhow::Result<File> {
        self.share(LATER_SERVERS)
    }

    pub(crate) fn has_later_servers(&self) -> anyhow::Result<bool> {
        Ok(self.try_alone(LATER_SERVERS)?.is_none())
    }

    /// The right to work in [`Self::host_folder`], unless another process has it.
    pub(crate) fn try_host_lock(&self) -> anyhow::Result<Option<File>> {
        self.try_alone("host.lock")
    }

    /// The running server, after waiting for one that is starting.
    pub(crate) async fn server(&self) -> anyhow::Result<Option<Address>> {
        for _ in 0..LOOKS_MAX {
            // Looking takes the lock for a moment, which must not turn away a server.
            let turn = self.take_turn()?;
            if self.try_alone("server.lock")?.is_some() {
                return Ok(None);
            }
            let published = std::fs::read_to_string(self.0.join("server.lock"))?;
            if let Some((url, rest)) = published.split_once('\n') {
                return Ok(Some(Address { url: url.to_owned(), is_temporary: rest == TEMPORARY }));
            }
            drop(turn);
            tokio::time::sleep(LOOK_AGAIN).await;
        }
        bail!("the server on {self} does not get ready; end it, and start it again")
    }

    /// Keeps a temporary server running while it is held. Waits for one that is shutting down.
    pub(crate) fn join_users(&self) -> anyhow::Result<File> {
        self.share("users.lock")
    }

    /// Succeeds when no command uses the folder, and keeps new ones waiting while it is held.
    pub(crate) fn try_without_users(&self) -> anyhow::Result<Option<File>> {
        self.try_alone("users.lock")
    }

    /// Whether a command holds the lock, as opposed to nobody, or a server that is shutting down.
    pub(crate) fn has_users(&self) -> anyhow::Result<bool> {
        let is_held = self.try_without_users()?.is_none();
        Ok(is_held && self.lock_file("users.lock")?.try_lock_shared().is_ok())
    }

    fn take_turn(&self) -> anyhow::Result<File> {
        let file = self.lock_file("database.lock")?;
        file.lock()?;
        Ok(file)
    }

    fn share(&self, name: &str) -> anyhow::Result<File> {
        let file = self.lock_file(name)?;
        file.lock_shared()?;
        Ok(file)
    }

    fn try_alone(&self, name: &str) -> anyhow::Result<Option<File>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    fn lock_file(&self, name: &str) -> anyhow::Result<File> {
        let file = File::options().create(true).append(true).open(self.0.join(name));
        file.with_context(|| format!("{self} cannot be written to"))
    }
}

impl Address {
    /// Where links lead while a temporary server lasts. It stores no public address.
    pub(crate) fn temporary_url(&self) -> Option<PublicUrl> {
        let port = self.url.rsplit_once(':')?.1.parse().ok()?;
        self.is_temporary.then(|| PublicUrl::local(port))
    }
}

impl ServerLock {
    /// Tells other commands where the server is.
    pub(crate) fn publish(&mut self, address: &Address) -> std::io::Result<()> {
        let kind = if address.is_temporary { TEMPORARY } else { "" };
        self.0.write_all(format!("{}\n{kind}", address.url).as_bytes())
    }
}

impl fmt::Display for DataFolder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(formatter)
    }
}
