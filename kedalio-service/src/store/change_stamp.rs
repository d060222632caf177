//! The change stamp (`kedalio.db-bell`), a file that shows cheaply whether SQLite has changed.
//!
//! Every process rewrites it after each transaction, before it answers. While it is unchanged, so
//! are the change counters, and a call can skip the round trip to SQLite's thread.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::{Database, Store};
use crate::Result;
use crate::error::file_error;
use crate::random::random_bytes;

/// The file's content, which is random and so never repeats.
pub(crate) type ChangeStamp = [u8; 8];

/// PostgreSQL has none, since its servers share no file.
#[derive(Clone, Debug)]
pub(super) struct ChangeStampFile(Option<Arc<File>>);

impl ChangeStampFile {
    pub(super) fn of(database: &Database) -> Result<Self> {
        let Database::Sqlite(file) = database else { return Ok(Self(None)) };
        let path = file.with_extension("db-bell");
        let opened =
            File::options().read(true).write(true).create(true).truncate(false).open(&path);
        Ok(Self(Some(Arc::new(opened.map_err(file_error(&path))?))))
    }

    pub(super) fn touch(&self) {
        // A full disk can refuse the write, but not the truncation. An empty file forces a poll.
        if let Some(file) = &self.0 {
            let _ = file.write_all_at(&random_bytes::<8>(), 0).or_else(|_| file.set_len(0));
        }
    }
}

impl Store {
    pub(crate) fn change_stamp(&self) -> Option<ChangeStamp> {
        let mut change_stamp = ChangeStamp::default();
        self.stamp_file.0.as_ref()?.read_exact_at(&mut change_stamp, 0).ok().map(|()| change_stamp)
    }
}
