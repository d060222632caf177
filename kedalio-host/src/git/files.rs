//! Writes a working tree's current files to the store, and lists those that cannot be committed.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::command::Git;
use super::edits::Change;
use super::work_tree::WorkTree;
use crate::error::{At, Result};
use crate::redactor::Redactor;

/// Where git keeps work that no push carries: other worktrees, submodules and large files.
const NEVER_PUSHED: [&str; 3] = ["worktrees", "modules", "lfs/objects"];
/// Git prints this when it skips a folder, and still succeeds.
const UNREAD_FOLDER: &str = "warning: could not open directory '";

/// Says which untracked files the host may commit.
pub(crate) trait CommitFilter {
    /// No change that has one of these is committed, not even to a tracked file.
    fn secrets(&self) -> &Redactor;

    /// One answer for each file, in their order.
    fn may_commit(&self, files: &[PathBuf]) -> impl Future<Output = Result<Vec<bool>>>;
}

impl WorkTree {
    /// Git with the tree's files, but the store's configuration.
    pub(super) fn git_on_files(&self, subcommand: &'static str, index: &Path) -> Git {
        let git = self.store.git(subcommand).on_untrusted_files();
        git.env("GIT_WORK_TREE", self.path()).env("GIT_INDEX_FILE", index)
    }

    /// What `git ls-files` finds in the agent's own index, if that can be read.
    pub(super) async fn list_agent_index(&self, options: &[&str]) -> Vec<u8> {
        if self.files().open(".git/index").is_err() {
            return Vec::new();
        }
        let list = self.git_on_files("ls-files", &self.git_folder().join("index"));
        list.arg("-z").args(options).run().await.unwrap_or_default()
    }

    /// Returns the files' tree object, and what was left out of it.
    pub(super) async fn write_files(
        &self,
        head: Option<&str>,
        filter: &impl CommitFilter,
    ) -> Result<(String, Vec<PathBuf>)> {
        let scratch = TempDir::with_prefix_in("index-", self.store.path()).at(self.store.path())?;
        let index = scratch.path().join("index");
        let git = |subcommand| self.git_on_files(subcommand, &index);
        git("read-tree").arg(head.unwrap_or("--empty")).run().await?;

        // `git add` would look inside submodules, and so run git under their configuration.
        let changed = |filter| {
            git("diff-files").args(["-z", "--name-only", "--ignore-submodules=dirty", filter]).run()
        };
        let update = |how| git("update-index").args([how, "--replace", "-z", "--stdin"]);
        let deleted = self.without_sparse(&changed("--diff-filter=D").await?).await;
        update("--force-remove").input(deleted).run().await?;
        let mut names = changed("--diff-filter=d").await?;

        let (new, mut left_out) = self.new_files(&index).await?;
        let paths: Vec<PathBuf> = new.iter().map(|name| self.path_of(name)).collect();
        let mut answers = filter.may_commit(&paths).await?.into_iter();
        for (name, path) in new.into_iter().zip(paths) {
            match answers.next() {
                Some(true) => names.extend(name.iter().chain(b"\0")),
                Some(false) | None => left_out.push(path),
            }
        }
        update("--add").input(names).run().await?;
        let files = git("write-tree").text().await?;
        if filter.secrets().is_empty() {
            return Ok((files, left_out));
        }

        let (changes, mut earlier) = (self.store.changes(head, &files).await?, Vec::new());
        for Change { name, before, .. } in
            self.store.with_secrets(changes, filter.secrets()).await?
        {
            earlier.extend(format!("{} {}\t", before.mode, before.object).as_bytes());
            earlier.extend(name.iter().chain(b"\0"));
            left_out.push(self.path_of(&name));
        }
        git("update-index").args(["-z", "--index-info"]).input(earlier).run().await?;
        Ok((git("write-tree").text().await?, left_out))
    }

    /// A file that a sparse checkout leaves out is missing, but not deleted.
    async fn without_sparse(&self, missing: &[u8]) -> Vec<u8> {
        let tagged = self.list_agent_index(&["-t"]).await;
        let sparse: BTreeSet<_> =
            entries(&tagged).filter_map(|entry| entry.strip_prefix(b"S ")).collect();
        entries(missing)
            .filter(|name| !sparse.contains(name))
            .flat_map(|name| [name, b"\0"].concat())
            .collect()
    }

    /// The files that `index` lacks, and the folders whose contents git cannot add to it.
    async fn new_files(&self, index: &Path) -> Result<(Vec<Vec<u8>>, Vec<PathBuf>)> {
        let list = || self.git_on_files("ls-files", index).arg("-z");
        let tracked = list().run().await?;
        let tracked: BTreeSet<_> = entries(&tracked).collect();
        let untracked = list().args(["--others", "--exclude-standard"]).output().await?;
        let forced = self.list_agent_index(&["--cached", "--ignored", "--exclude-standard"]).await;

        let (mut new, mut folders) = (Vec::new(), Vec::new());
        let forced = entries(&forced).filter(|name| !tracked.contains(name));
        let forced = forced.filter(|name| self.path_of(name).symlink_metadata().is_ok());
        for name in entries(&untracked.stdout).chain(forced) {
            if is_nonempty_folder(&self.path_of(name)) {
                folders.push(self.path_of(name))
            } else {
                new.push(name.to_vec())
            }
        }
        // A tracked folder is a submodule's.
        let inner = tracked.iter().map(|name| self.path_of(name));
        let inner = inner.chain(NEVER_PUSHED.map(|name| self.git_folder().join(name)));
        folders.extend(inner.filter(|path| is_nonempty_folder(path)));
        let warnings = String::from_utf8_lossy(&untracked.stderr);
        let unread = warnings
            .lines()
            .filter_map(|line| line.strip_prefix(UNREAD_FOLDER)?.split("': ").next());
        folders.extend(unread.map(|name| self.path().join(name)));
        Ok((new, folders))
    }

    fn path_of(&self, name: &[u8]) -> PathBuf {
        self.path().join(OsStr::from_bytes(name))
    }
}

fn is_nonempty_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
        && path.read_dir().map_or(true, |mut entries| entries.next().is_some())
}

/// The names in the output of a git command that was given `-z`.
fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|name| !name.is_empty())
}
