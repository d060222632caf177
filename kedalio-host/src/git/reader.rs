//! Reads an agent's working tree safely: its refs, and its commits into the store.
//!
//! The git that serves them obeys the tree's configuration, links and alternates, so it runs in a
//! sandbox that shows only the tree and the store's objects, with no network and nothing to write.
//! With no such sandbox a tree is not read, unless the owner has turned the sandbox off.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use tokio::sync::OnceCell;

use super::command::{Git, listed_refs};
use super::work_tree::WorkTree;
use crate::error::Result;

/// Where git keeps its own programs.
static HELPERS: OnceCell<PathBuf> = OnceCell::const_new();

impl WorkTree {
    /// `HEAD` and every ref, with their commits.
    pub(super) async fn refs(&self) -> Result<BTreeMap<String, String>> {
        let lines = self.with_upload_pack(self.store.git("ls-remote")).await?.text().await?;
        Ok(listed_refs(&lines))
    }

    /// Copies commits to the store, and the large files that they may point at.
    pub(super) async fn copy_out(&self, commits: impl IntoIterator<Item = &String>) -> Result<()> {
        self.copy_out_large_files().await?;
        let mut commits = Vec::from_iter(commits);
        commits.retain(|commit| self.store.known_commit(commit).is_none());
        if commits.is_empty() {
            return Ok(());
        }
        let fetch = self.with_upload_pack(self.store.fetching().arg("--no-tags")).await?;
        fetch.args(commits).run().await.map(drop)
    }

    async fn with_upload_pack(&self, git: Git) -> Result<Git> {
        let find = async || Git::new("--exec-path").text().await.map(PathBuf::from);
        let helpers = HELPERS.get_or_try_init(find).await?;
        let mut arguments = Vec::new();
        if let Some(sandboxes) = &self.store.sandboxes {
            let installed = helpers.ancestors().nth(2).unwrap_or(helpers);
            let programs = ["bin", "lib", "libexec"].map(|name| installed.join(name));
            let mut files = self.store.object_folders();
            files.push(self.path().to_owned());
            arguments = match sandboxes.read_only_prefix(&programs, &files) {
                Err(_) if !self.needs_sandbox => Vec::new(),
                arguments => arguments?,
            };
        }
        arguments.extend([helpers.join("git").into(), "upload-pack".into()]);
        Ok(git
            .on_untrusted_files()
            .arg("--upload-pack")
            .arg(shell_quoted(&arguments))
            .arg("--")
            .arg(self.git_folder()))
    }
}

pub(super) fn shell_quoted(arguments: &[OsString]) -> OsString {
    let quoted = |word: &OsString| {
        let parts: Vec<_> = word.as_bytes().split(|byte| *byte == b'\'').collect();
        [b"'", &parts.join(&b"'\\''"[..])[..], b"' "].concat()
    };
    OsString::from_vec(arguments.iter().flat_map(quoted).collect())
}
