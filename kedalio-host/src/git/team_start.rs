//! Reads files as they were at the commit that a team started from, which no agent of it wrote.

use std::path::{Path, PathBuf};

use kedalio_core::RunId;

use super::store::GitStore;
use crate::error::Result;

/// Past this many, the deepest files are left out.
const FILES_MAX: usize = 2_000;

impl GitStore {
    /// The path and content of each plain file that `is_wanted`.
    pub(crate) async fn files_at_team_start(
        &self,
        run: &RunId,
        is_wanted: fn(&Path) -> bool,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let start = format!("refs/teams/{}/start", run.team());
        let listing = self.git("ls-tree").args(["-r", "-z", &start]).text().await?;
        let entries = listing.split('\0').filter_map(|entry| entry.split_once('\t'));
        let mut files: Vec<_> = entries
            .filter(|(details, path)| details.starts_with("100") && is_wanted(Path::new(path)))
            .filter_map(|(details, path)| Some((Path::new(path), details.rsplit(' ').next()?)))
            .collect();
        files.sort_by_key(|(path, _)| path.iter().count());
        files.truncate(FILES_MAX);

        let objects: String = files.iter().map(|(_, object)| format!("{object}\n")).collect();
        let read = self.git("cat-file").arg("--batch=%(objectsize)").input(objects.into());
        let output = read.run().await?;
        let mut rest = &output[..];
        let contents = files.into_iter().map_while(|(path, _)| {
            let (size, after) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
            let size: usize = str::from_utf8(size).ok()?.trim_end().parse().ok()?;
            rest = after.get(size + 1..)?;
            Some((path.to_owned(), after[..size].to_vec()))
        });
        Ok(contents.collect())
    }
}
