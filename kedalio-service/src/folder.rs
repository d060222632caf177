//! The data folder's own files: the address of its database, and its identity among servers.

use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use kedalio_core::Digest;
use tempfile::NamedTempFile;

use crate::error::file_error;
use crate::random::random_hex;
use crate::store::Database;
use crate::{FileError, PostgresUrl, Result};

const SQLITE: &str = "kedalio.db";
const POSTGRES_URL: &str = "database.url";
const IDENTITY: &str = "identity";

#[derive(Debug)]
pub(crate) struct DataFolder(pub(crate) PathBuf);

impl DataFolder {
    /// The PostgreSQL database that it was last served on, or else its own SQLite file.
    pub(crate) fn database(&self) -> Result<Database> {
        match self.read(POSTGRES_URL)? {
            Some(url) => url.parse().map(Database::Postgres).map_err(|error| {
                let file = self.0.join(POSTGRES_URL).display().to_string();
                FileError::FileInvalid { file, error: Box::new(error) }.into()
            }),
            None => Ok(Database::Sqlite(self.0.join(SQLITE))),
        }
    }

    pub(crate) fn remember(&self, url: &PostgresUrl) -> Result<()> {
        if self.read(POSTGRES_URL)?.as_deref().map(str::trim) == Some(url.expose()) {
            Ok(())
        } else {
            self.write(POSTGRES_URL, url.expose())
        }
    }

    /// The folder's identity. It includes an inode, so a copy gets a new one and a rename does not.
    pub(crate) fn identity(&self) -> Result<Digest> {
        if self.read(IDENTITY)?.is_none() {
            self.write(IDENTITY, &random_hex::<16>())?;
        }
        let random_id = self.read(IDENTITY)?.unwrap_or_default();
        let path = self.0.join(IDENTITY);
        Ok(Digest::of(&(random_id.trim(), path.metadata().map_err(file_error(&path))?.ino())))
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.0.join(name);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(file_error(&path)),
        }
    }

    /// Writes a file atomically, readable by this user alone.
    fn write(&self, name: &str, line: &str) -> Result<()> {
        let path = self.0.join(name);
        let write = || {
            let mut file = NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{line}")?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            fs::File::open(&self.0)?.sync_all()
        };
        write().map_err(file_error(&path))
    }

    /// Whether the folder has adopted a PostgreSQL database, and `url` names no other.
    pub(crate) fn can_join(&self, url: Option<&PostgresUrl>) -> Result<bool> {
        Ok(match self.database()? {
            Database::Postgres(own) => url.is_none_or(|url| url.expose() == own.expose()),
            Database::Sqlite(_) => false,
        })
    }
}
