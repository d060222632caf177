//! What a data folder itself keeps: which database is its own, and who it is among servers.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use kedalio_core::Digest;
use tempfile::NamedTempFile;

use crate::store::{Database, PostgresUrl};
use crate::tokens::random_bytes;
use crate::{Error, Result};

const SQLITE: &str = "kedalio.db";
const POSTGRES_URL: &str = "database.url";
const IDENTITY: &str = "identity";

#[derive(Debug)]
pub(crate) struct Folder(pub(crate) PathBuf);

impl Folder {
    /// The PostgreSQL database that it was last served on, or else its own SQLite file.
    pub(crate) fn database(&self) -> Result<Database> {
        match self.read(POSTGRES_URL)? {
            Some(url) => url.parse().map(Database::Postgres).map_err(|error: Error| {
                Error::File(format!("{}: {error}", self.0.join(POSTGRES_URL).display()))
            }),
            None => Ok(Database::Sqlite(self.0.join(SQLITE))),
        }
    }

    pub(crate) fn remember(&self, url: &PostgresUrl) -> Result<()> {
        match self.read(POSTGRES_URL)?.as_deref().map(str::trim) == Some(url.expose()) {
            true => Ok(()),
            false => self.write(POSTGRES_URL, url.expose()),
        }
    }

    /// The file's inode counts too, so that a copy is another folder, and a rename is not.
    pub(crate) fn identity(&self) -> Result<Digest> {
        if self.read(IDENTITY)?.is_none() {
            self.write(IDENTITY, &hex::encode(random_bytes::<16>()))?;
        }
        let drawn = self.read(IDENTITY)?.unwrap_or_default();
        let path = self.0.join(IDENTITY);
        Ok(Digest::of(&(drawn.trim(), path.metadata().map_err(failure_at(&path))?.ino())))
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.0.join(name);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(failure_at(&path)),
        }
    }

    /// Whole or not at all, and for this user alone.
    fn write(&self, name: &str, line: &str) -> Result<()> {
        let path = self.0.join(name);
        let write = || {
            let mut file = NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{line}")?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            fs::File::open(&self.0)?.sync_all()
        };
        write().map_err(failure_at(&path))
    }
}

pub(crate) fn failure_at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::File(format!("{}: {error}", path.display()))
}
