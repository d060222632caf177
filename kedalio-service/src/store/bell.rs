//! A file beside an SQLite database, which every process changes after each of its transactions
//! and before it answers. While the file is the same, so are the marks, and a call need not hand
//! over to SQLite's thread and back to learn that.

use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use sqlx::{Any, AnyConnection};

use super::{Database, Store};
use crate::Result;
use crate::folder::failure_at;
use crate::tokens::random_bytes;

/// What the bell last said. It never says the same twice.
pub(crate) type Chime = [u8; 8];

/// PostgreSQL has none, since its servers share no file.
#[derive(Clone, Debug)]
pub(super) struct Bell(Option<Arc<File>>);

/// A transaction under the store's lock. Dropping it undoes what was written.
pub(crate) struct Transaction {
    inner: sqlx::Transaction<'static, Any>,
    bell: Bell,
}

impl Bell {
    pub(super) fn of(database: &Database) -> Result<Self> {
        let Database::Sqlite(file) = database else { return Ok(Self(None)) };
        let path = file.with_extension("db-bell");
        let opened =
            File::options().read(true).write(true).create(true).truncate(false).open(&path);
        Ok(Self(Some(Arc::new(opened.map_err(failure_at(&path))?))))
    }

    pub(super) fn on(&self, inner: sqlx::Transaction<'static, Any>) -> Transaction {
        Transaction { inner, bell: self.clone() }
    }

    fn ring(&self) {
        // A full disk can refuse the write, but not this. An empty file has nobody rely on it.
        if let Some(file) = &self.0 {
            let _ = file.write_all_at(&random_bytes::<8>(), 0).or_else(|_| file.set_len(0));
        }
    }
}

impl Store {
    pub(crate) fn chime(&self) -> Option<Chime> {
        let mut chime = Chime::default();
        self.bell.0.as_ref()?.read_exact_at(&mut chime, 0).ok().map(|()| chime)
    }
}

impl Transaction {
    pub(super) async fn commit(self) -> sqlx::Result<()> {
        let committed = self.inner.commit().await;
        self.bell.ring();
        committed
    }

    /// It rings too: a retry that finds its work done may follow a process that died before it rang.
    pub(super) async fn rollback(self) -> sqlx::Result<()> {
        self.bell.ring();
        self.inner.rollback().await
    }
}

impl Deref for Transaction {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        &self.inner
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        &mut self.inner
    }
}
