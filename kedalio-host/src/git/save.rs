//! Saving everything that a run did, without changing its tree.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Tree;
use super::command::Git;
use crate::error::HostError;

/// What git leaves in its folder while a merge, or something like one, is unfinished.
const UNFINISHED: [&str; 5] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/// Where git keeps the changes that it set aside for an unfinished merge or rebase.
const AUTOSTASHES: [&str; 3] =
    ["MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"];

/// Says which untracked files the host may commit.
pub(crate) trait Screen {
    /// One answer for each file, in their order.
    fn may_commit(&self, files: &[PathBuf]) -> impl Future<Output = Result<Vec<bool>, HostError>>;
}

impl Tree {
    /// Commits what is uncommitted, and copies all of the run's work to the store: the tip of its
    /// branch, and aside from it what does not belong there. Saving twice adds nothing.
    ///
    /// Returns what only the tree still holds: withheld files, and repositories inside it.
    pub(crate) async fn save(&self, screen: &impl Screen) -> Result<Vec<PathBuf>, HostError> {
        let branch = self.run.branch();
        let mut refs = self.refs().await?;
        let head = refs.remove("HEAD");
        let own = refs.remove(&format!("refs/heads/{branch}"));
        let merging = self.commits_in("MERGE_HEAD", 0);
        let mut others = self.commits_in("logs/refs/stash", 1);
        others.extend(AUTOSTASHES.iter().flat_map(|file| self.commits_in(file, 0)));
        refs.retain(|name, _| name.starts_with("refs/heads/") || name == "refs/stash");
        others.extend(refs.into_values());
        let wanted: BTreeSet<_> = head.iter().chain(&own).chain(&merging).chain(&others).collect();
        if !wanted.is_empty() {
            self.copy_out(wanted).await?;
        }

        let (files, left_out) = self.write_files(head.as_deref(), screen).await?;
        let parents: Vec<String> = head.into_iter().chain(merging).collect();
        let current = self.commit_files(&files, &parents).await?;
        let tip =
            if own.is_some() && self.branch() == Some(branch.clone()) && self.is_settled().await {
                Some(current)
            } else {
                others.insert(0, current);
                own.or(self.saved_commit().await)
            };

        if let Some(tip) = tip {
            self.store.set_tip(&self.run, &tip).await?;
        }
        let mut aside = self.store.set_aside(&self.run).await?;
        for commit in others {
            if !aside.contains(&commit) {
                let name = format!("refs/runs/{}/aside/{}", self.run, aside.len());
                self.store.set(&name, &commit).await?;
                aside.push(commit);
            }
        }
        Ok(left_out)
    }

    /// One column of commit ids from a file in the tree's git folder.
    fn commits_in(&self, file: &str, column: usize) -> Vec<String> {
        let bytes = self.files().read(format!(".git/{file}")).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let ids = text.lines().filter_map(|line| line.split_whitespace().nth(column));
        ids.filter(|id| id.bytes().all(|it| it.is_ascii_hexdigit())).map(str::to_owned).collect()
    }

    async fn is_settled(&self) -> bool {
        if UNFINISHED.iter().any(|name| self.git_folder().join(name).exists()) {
            return false;
        }
        if self.files().open(".git/index").is_err() {
            return true;
        }
        // A stash or a squash that conflicts shows only in the index.
        let conflicts = self.on_files("ls-files", &self.git_folder().join("index"));
        conflicts.arg("--unmerged").run().await.unwrap_or_default().is_empty()
    }

    /// Git with the tree's files, but the store's configuration.
    pub(super) fn on_files(&self, subcommand: &'static str, index: &Path) -> Git {
        let git = self.store.git(subcommand).wary();
        git.env("GIT_WORK_TREE", self.path()).env("GIT_INDEX_FILE", index)
    }

    /// Stores the files as they are now. Returns their tree object, and what was left out of it.
    async fn write_files(
        &self,
        head: Option<&str>,
        screen: &impl Screen,
    ) -> Result<(String, Vec<PathBuf>), HostError> {
        let index = self.store.path().join(format!("index-{}", uuid::Uuid::new_v4()));
        let git = |subcommand| self.on_files(subcommand, &index);
        git("read-tree").arg(head.unwrap_or("--empty")).run().await?;

        // `git add` would look inside submodules, and so run git under their configuration.
        let changed = |filter| {
            git("diff-files").args(["-z", "--name-only", "--ignore-submodules=dirty", filter]).run()
        };
        let update = |how| git("update-index").args([how, "--replace", "-z", "--stdin"]);
        update("--force-remove").input(changed("--diff-filter=D").await?).run().await?;
        let mut names = changed("--diff-filter=d").await?;

        let untracked =
            git("ls-files").args(["-z", "--others", "--exclude-standard"]).run().await?;
        let (inner, untracked): (Vec<_>, Vec<_>) =
            entries(&untracked).partition(|name| name.ends_with(b"/"));
        let place = |name: &[u8]| self.path().join(OsStr::from_bytes(name));
        let mut left_out: Vec<PathBuf> = inner.into_iter().map(place).collect();
        let tracked = git("ls-files").arg("-z").run().await?;
        left_out.extend(entries(&tracked).map(place).filter(|it| it.join(".git").exists()));

        let paths: Vec<PathBuf> = untracked.iter().copied().map(place).collect();
        let mut answers = screen.may_commit(&paths).await?.into_iter();
        for (name, path) in untracked.into_iter().zip(paths) {
            match answers.next() {
                Some(true) => names.extend(name.iter().chain(b"\0")),
                Some(false) | None => left_out.push(path),
            }
        }
        update("--add").input(names).run().await?;
        let files = git("write-tree").text().await;
        let _ = fs::remove_file(&index);
        Ok((files?, left_out))
    }

    /// A commit with these files on top of `parents`: the only parent itself if nothing changed, or
    /// the one that an earlier save made.
    async fn commit_files(&self, files: &str, parents: &[String]) -> Result<String, HostError> {
        let describe = |commit: &str| {
            let log = self.store.git("rev-list").args(["-1", "--no-commit-header"]);
            log.args(["--format=%T %P", commit]).text()
        };
        if let [parent] = parents
            && describe(parent).await?.starts_with(files)
        {
            return Ok(parent.clone());
        }
        let wanted = format!("{files} {}", parents.join(" "));
        let aside = self.store.set_aside(&self.run).await?;
        for earlier in self.saved_commit().await.into_iter().chain(aside) {
            if describe(&earlier).await? == wanted.trim_end() {
                return Ok(earlier);
            }
        }
        let message = format!("Save what {} left uncommitted", self.run);
        let commit = self.store.git("commit-tree").args([files, "-m", &message]);
        commit.args(parents.iter().flat_map(|parent| ["-p", parent])).text().await
    }
}

/// The names in the output of a git command that was given `-z`.
fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|name| !name.is_empty())
}
