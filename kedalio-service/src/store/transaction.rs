//! A transaction under the store's one write lock.

use kedalio_core::Timestamp;

use super::change_stamp::ChangeStampFile;
use super::{ChangeCounters, Connection, Store};
use crate::Result;
use crate::clock::now;

/// A transaction under the store's lock. Dropping it undoes what was written.
pub(crate) struct Transaction {
    inner: Box<Connection>,
    stamp_file: ChangeStampFile,
    /// Read after the lock was taken, so that times follow the order of commits.
    pub(crate) now: Timestamp,
}

impl Transaction {
    pub(crate) async fn commit(self) -> Result<()> {
        let committed = self.inner.commit().await;
        self.stamp_file.touch();
        committed
    }

    /// Touches the stamp too, since a retry may find a commit whose process died before its touch.
    pub(crate) async fn rollback(self) -> Result<()> {
        self.stamp_file.touch();
        self.inner.close().await
    }

    pub(crate) fn connection(&mut self) -> &mut Connection {
        &mut self.inner
    }
}

impl Store {
    pub(crate) async fn begin(&self) -> Result<Transaction> {
        let mut transaction = self.begin_unchecked().await?;
        // Reading the counters fails if a newer version has migrated the database.
        ChangeCounters::read(transaction.connection()).await.map(|_| transaction)
    }

    /// For a caller who checks the format before writing.
    pub(crate) async fn begin_unchecked(&self) -> Result<Transaction> {
        let inner = self.writer.begin_with(self.database.begin_writing()).await?;
        Ok(Transaction { inner, stamp_file: self.stamp_file.clone(), now: now() })
    }
}
