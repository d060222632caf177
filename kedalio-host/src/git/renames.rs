//! Keeps the last save from committing half of a rename, which would only delete the file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::command::{entries, terminated};
use super::files::index_entry;
use super::omissions::{LeftOut, Omission};
use super::work_tree::WorkTree;
use crate::error::Result;

impl WorkTree {
    /// Those of the `deleted` files that have moved to something that is left out. It changes
    /// `index`, which holds the files to be committed on `head`.
    pub(super) async fn renamed_to_left_out(
        &self,
        head: &str,
        index: &Path,
        deleted: &[u8],
        left_out: &LeftOut,
    ) -> Result<BTreeSet<Vec<u8>>> {
        let mut targets = Vec::new();
        for (path, why) in left_out {
            targets.push(path.clone());
            // Git lists no file of another repository, so each is looked for under its old name.
            for name in entries(deleted).filter(|_| *why == Omission::OtherRepository) {
                let starts = (0..name.len()).filter(|at| *at == 0 || name[at - 1] == b'/');
                targets.extend(starts.map(|at| path.join(OsStr::from_bytes(&name[at..]))));
            }
        }
        targets.retain(|path| path.symlink_metadata().is_ok_and(|it| it.is_file()));
        let names = targets.iter().filter_map(|path| path.strip_prefix(self.path()).ok());
        let names: BTreeSet<_> = names.map(|name| name.as_os_str().as_bytes()).collect();
        if names.is_empty() {
            return Ok(BTreeSet::new());
        }

        // Git reads an entry with no times from the tree, so no left-out file enters the store.
        let listed = terminated(names.iter().map(|name| index_entry("100644", head, name)));
        let git = |subcommand| self.git_on_files(subcommand, index).arg("-z");
        git("update-index").arg("--index-info").input(listed).run().await?;
        let options = ["-M", "--diff-filter=R", "--name-status", "--ignore-submodules", head];
        let renames = git("diff-index").args(options).run().await?;
        let renames: Vec<_> = entries(&renames).collect();
        let renames = renames.chunks_exact(3).filter(|rename| names.contains(rename[2]));
        let sources = renames.map(|rename| rename[1].to_vec());
        Ok(sources.filter(|name| !self.path_of(name).is_dir()).collect())
    }
}
