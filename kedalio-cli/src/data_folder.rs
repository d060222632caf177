//! The data folder of an installation, and the file locks that coordinate its processes.

use std::fmt;
use std::fs::{DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use kedalio_api::PublicUrl;
use kedalio_host::data_folder::{JOINED_FOLDER, LATER_SERVERS_LOCK, SERVER_LOCK};
use kedalio_service::{PostgresUrl, Service};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::oneshot;

use crate::poll;

/// Longer than a server takes to start.
const START_TIMEOUT: Duration = Duration::from_secs(120);
const FOLDER_VARIABLE: &str = "KEDALIO_DATA";
const TEMPORARY: &str = "temporary";
const USERS_LOCK: &str = "users.lock";
const DATABASE_LOCK: &str = "database.lock";

#[derive(Debug, clap::Args)]
pub(crate) struct DataOption {
    /// Where Kedalio keeps its data [default: `KEDALIO_DATA`, or `kedalio` in the user's data folder]
    // Clap does not read the variable, since only the option overrides `KEDALIO_SERVER`.
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct DatabaseOption {
    /// A PostgreSQL database, as postgres://USER@HOST/NAME [default: the one that the folder was
    /// last served on, or else SQLite]
    // Read as text, since clap would repeat a bad value, with its password.
    #[arg(long, value_name = "URL", env = "KEDALIO_DATABASE", hide_env_values = true)]
    database: Option<SecretString>,
}

#[derive(Clone, Debug)]
pub(crate) struct DataFolder(PathBuf);

/// Locked by the server that commands use. The system releases it however that process ends.
#[derive(Debug)]
pub(crate) struct ServerLock(File);

/// The folder's running server.
#[derive(Clone, Debug)]
pub(crate) struct ServerAddress {
    pub(crate) url: String,
    /// Whether a `kedalio run` started it, so that it ends with the last command that uses it.
    pub(crate) is_temporary: bool,
}

impl DataOption {
    /// The folder. If it is missing, it is created with access for this user only.
    pub(crate) fn folder(&self) -> Result<DataFolder> {
        DataFolder::create(&self.location()?)
    }

    /// The folder's path, without creating it.
    pub(crate) fn location(&self) -> Result<PathBuf> {
        let named = self.data.clone().or_else(|| std::env::var_os(FOLDER_VARIABLE).map(Into::into));
        ensure!(
            named.as_ref().is_none_or(|path| !path.as_os_str().is_empty()),
            "{FOLDER_VARIABLE} is empty; name a folder in it, or unset it"
        );
        let path = named.or_else(|| Some(dirs::data_local_dir()?.join("kedalio")));
        path.context("there is no home folder to keep data in; name one with --data")
    }

    /// Whether `--data` is on the command line.
    pub(crate) fn is_given(&self) -> bool {
        self.data.is_some()
    }

    /// The folder that `--data` names, unless `KEDALIO_DATA` names the same one.
    pub(crate) fn explicit(&self) -> Option<&Path> {
        let usual = std::env::var_os(FOLDER_VARIABLE);
        self.data.as_deref().filter(|path| Some(path.as_os_str()) != usual.as_deref())
    }

    /// Whether a database was ever opened there. It creates nothing.
    pub(crate) fn is_in_use(&self) -> bool {
        self.location().is_ok_and(|path| path.join(DATABASE_LOCK).exists())
    }
}

impl DatabaseOption {
    pub(crate) fn url(&self) -> Result<Option<PostgresUrl>> {
        Ok(self.database.as_ref().map(|url| url.expose_secret().parse()).transpose()?)
    }
}

impl DataFolder {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(path);
        made.and_then(|()| path.canonicalize()).map(Self).with_context(|| {
            format!("{} cannot be the data folder; name another with --data", path.display())
        })
    }

    pub(crate) async fn service(&self) -> Result<Service> {
        self.service_on(None).await
    }

    /// Opens the service on the database at `url`, or else on the folder's own.
    pub(crate) async fn service_on(&self, url: Option<&PostgresUrl>) -> Result<Service> {
        // Two processes that open a new folder at once would both create its tables.
        let _guard = self.lock_database()?;
        let service = match url {
            Some(url) => {
                Service::open_on(&self.0, url).await.context("that database cannot be used")
            }
            None => (Service::open(&self.0).await)
                .with_context(|| format!("the data in {self} cannot be opened")),
        }?;
        if let Some(folder) = crate::settings::user_folder() {
            service.settings().set_user_folder(folder);
        }
        Ok(service)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn host_folder(&self) -> PathBuf {
        self.0.join("host")
    }

    /// Where `kedalio host` keeps the runs of a server on another machine.
    pub(crate) fn joined_folder(&self) -> PathBuf {
        self.0.join(JOINED_FOLDER)
    }

    /// Takes the server lock, unless a server has it.
    pub(crate) fn try_lock(&self) -> Result<Option<ServerLock>> {
        let _guard = self.lock_database()?;
        let Some(file) = self.try_lock_exclusive(SERVER_LOCK)? else { return Ok(None) };
        file.set_len(0)?;
        Ok(Some(ServerLock(file)))
    }

    /// Registers a further server, which may outlive the one that has the server lock.
    pub(crate) fn join_servers(&self) -> Result<File> {
        self.lock_shared(LATER_SERVERS_LOCK)
    }

    pub(crate) fn has_later_servers(&self) -> Result<bool> {
        Ok(self.try_lock_exclusive(LATER_SERVERS_LOCK)?.is_none())
    }

    /// The right to work in [`Self::host_folder`], unless another process has it.
    pub(crate) fn try_host_lock(&self) -> Result<Option<File>> {
        self.try_lock_exclusive("host.lock")
    }

    /// The running server, after waiting for one that is starting.
    pub(crate) async fn server(&self) -> Result<Option<ServerAddress>> {
        let started = Instant::now();
        while started.elapsed() < START_TIMEOUT {
            // The check takes the server lock for a moment, which must not stop a server's start.
            let guard = self.lock_database()?;
            if self.try_lock_exclusive(SERVER_LOCK)?.is_some() {
                return Ok(None);
            }
            let published = std::fs::read_to_string(self.0.join(SERVER_LOCK))?;
            if let Some((url, rest)) = published.split_once('\n') {
                let is_temporary = rest == TEMPORARY;
                return Ok(Some(ServerAddress { url: url.to_owned(), is_temporary }));
            }
            drop(guard);
            poll::pause(started).await;
        }
        bail!("the server on {self} does not get ready; end it, and start it again")
    }

    /// Keeps a temporary server running until dropped. Waits for one that is shutting down.
    pub(crate) fn join_users(&self) -> Result<File> {
        self.lock_shared(USERS_LOCK)
    }

    /// Waits until no command uses the folder, and keeps new ones waiting until dropped.
    pub(crate) async fn without_users(&self) -> Result<File> {
        let (file, (locked, receiver)) = (self.lock_file(USERS_LOCK)?, oneshot::channel());
        // Not one of the runtime's threads, which it waits for when it ends.
        std::thread::spawn(move || locked.send(file.lock().map(|()| file)));
        Ok(receiver.await??)
    }

    /// Whether a command uses the folder. A server that is shutting down does not count.
    pub(crate) fn has_users(&self) -> Result<bool> {
        let is_locked = self.try_lock_exclusive(USERS_LOCK)?.is_none();
        Ok(is_locked && self.lock_file(USERS_LOCK)?.try_lock_shared().is_ok())
    }

    fn lock_database(&self) -> Result<File> {
        let file = self.lock_file(DATABASE_LOCK)?;
        file.lock()?;
        Ok(file)
    }

    fn lock_shared(&self, name: &str) -> Result<File> {
        let file = self.lock_file(name)?;
        file.lock_shared()?;
        Ok(file)
    }

    fn try_lock_exclusive(&self, name: &str) -> Result<Option<File>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let file = File::options().create(true).append(true).open(self.0.join(name));
        file.with_context(|| format!("{self} cannot be written to"))
    }
}

impl ServerAddress {
    /// The base of links to a temporary server, which stores no public address.
    pub(crate) fn temporary_url(&self) -> Option<PublicUrl> {
        let port = self.url.rsplit_once(':')?.1.parse().ok()?;
        self.is_temporary.then(|| PublicUrl::local(port))
    }
}

impl ServerLock {
    /// Tells other commands where the server is.
    pub(crate) fn publish(&mut self, address: &ServerAddress) -> std::io::Result<()> {
        let kind = if address.is_temporary { TEMPORARY } else { "" };
        self.0.write_all(format!("{}\n{kind}", address.url).as_bytes())
    }
}

impl fmt::Display for DataFolder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(formatter)
    }
}
