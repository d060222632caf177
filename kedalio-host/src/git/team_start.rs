//! Reads files as they were at the commit that a team started from, which no agent of it wrote.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use kedalio_core::RunId;

use super::store::GitStore;
use crate::error::Result;

/// Past this many, the deepest files are left out.
const FILES_MAX: usize = 2_000;

impl GitStore {
    /// The files in which two commits differ.
    pub(crate) async fn changed_paths(&self, from: &str, to: &str) -> Result<Vec<String>> {
        let changes = self.changes(Some(from), to).await?;
        Ok(changes.iter().map(|change| String::from_utf8_lossy(&change.name).into()).collect())
    }

    /// The path and content of each plain file that `is_wanted`.
    pub(crate) async fn files_at_team_start(
        &self,
        run: &RunId,
        is_wanted: fn(&Path) -> bool,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let start = format!("refs/teams/{}/start", run.team());
        let entries = self.list_tree(&start).await?.into_iter();
        let mut files: Vec<_> = (entries.filter(|entry| entry.mode.starts_with("100")))
            .map(|entry| (PathBuf::from(OsStr::from_bytes(&entry.name)), entry.object))
            .filter(|(path, _)| is_wanted(path))
            .collect();
        files.sort_by_key(|(path, _)| path.iter().count());
        files.truncate(FILES_MAX);
        let (paths, objects): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        Ok(paths.into_iter().zip(self.contents(&objects).await?).collect())
    }
}
