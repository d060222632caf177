//! Saves all of a run's work to the store, uncommitted files included, without changing its tree.

use std::collections::{BTreeMap, BTreeSet};

use super::files::CommitFilter;
use super::omissions::LeftOut;
use super::work_tree::WorkTree;
use crate::error::{HostError, Result};

/// What git leaves in its folder while a merge, or something like one, is unfinished.
const UNFINISHED: [&str; 5] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/// Where git keeps the changes that it set aside for an unfinished merge or rebase.
const AUTOSTASHES: [&str; 3] =
    ["MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"];

/// Refs that hold nothing of the run's: what it fetched, and history that it has rewritten.
const NOT_WORK: [&str; 3] = ["refs/remotes/", "refs/prefetch/", "refs/original/"];

impl WorkTree {
    /// Commits what is uncommitted, and copies all of the run's work to the store: the tip of its
    /// branch, and under `aside/` what does not belong on that branch. Saving twice adds nothing.
    ///
    /// Returns what only the tree still holds. If the files cannot be committed, the commits are
    /// saved all the same, and it fails.
    pub(crate) async fn save(&self, filter: &impl CommitFilter) -> Result<LeftOut> {
        let (store, run, branch) = (&self.store, &self.run, self.run.branch());
        let (refs, owner, is_merged) =
            tokio::join!(self.refs(), store.owner(), self.has_no_unfinished_merge());
        let mut refs = refs?;
        let head = refs.remove("HEAD");
        let own = refs.remove(&format!("refs/heads/{branch}"));
        let merging = self.commits_in("MERGE_HEAD", 0);
        let others = self.other_work(refs).await?;
        let wanted: BTreeSet<_> = head.iter().chain(&own).chain(&merging).chain(&others).collect();
        if !wanted.is_empty() {
            self.copy_out(wanted).await?;
        }
        let mut others = store.commits_among(&others).await?;

        let parents: Vec<String> = head.iter().cloned().chain(merging).collect();
        let committed = async {
            let owner = owner?;
            store.adopt(&owner)?;
            let (files, left_out) = self.write_files(head.as_deref(), filter).await?;
            Ok::<_, HostError>((
                self.commit_files(&files, &parents, owner.author()).await?,
                left_out,
            ))
        };
        let committed = committed.await;
        let is_on_its_branch = own.is_some() && self.branch() == Some(branch);
        let tip = match &committed {
            Ok((current, _)) if is_on_its_branch && is_merged => Some(current.clone()),
            Ok((current, _)) => {
                others.insert(0, current.clone());
                own
            }
            Err(_) => {
                others.extend(parents.into_iter().filter(|parent| Some(parent) != own.as_ref()));
                match own {
                    // An earlier save has that commit, and on top of it the files as they were
                    // then.
                    Some(own)
                        if store.reaches(&[&format!("refs/runs/{run}/tip")], &own).await? =>
                    {
                        None
                    }
                    own => own,
                }
            }
        };

        if let Some(tip) = tip {
            store.set_tip(run, &tip).await?;
        }
        let mut aside = store.set_aside(run).await?;
        for commit in others {
            if !aside.contains(&commit) {
                store.set(&format!("refs/runs/{run}/aside/{}", aside.len()), &commit).await?;
                aside.push(commit);
            }
        }
        committed.map(|(_, left_out)| left_out)
    }

    pub(super) fn save_message(&self) -> String {
        format!("Save what {} left uncommitted", self.run)
    }

    /// The stashes, and what these refs hold. The project's own tags are left out.
    async fn other_work(&self, mut refs: BTreeMap<String, String>) -> Result<Vec<String>> {
        let has_tags = refs.keys().any(|name| name.starts_with("refs/tags/"));
        let projects_tags = if has_tags { self.store.tags().await? } else { BTreeSet::new() };
        refs.retain(|name, object| {
            let is_projects = name.ends_with("^{}") || projects_tags.contains(object);
            !(name.starts_with("refs/tags/") && is_projects
                || NOT_WORK.iter().any(|start| name.starts_with(start)))
        });
        let mut objects = self.commits_in("logs/refs/stash", 1);
        objects.extend(AUTOSTASHES.iter().flat_map(|file| self.commits_in(file, 0)));
        objects.extend(refs.into_values());
        Ok(objects)
    }

    /// One column of commit ids from a file in the tree's git folder.
    fn commits_in(&self, file: &str, column: usize) -> Vec<String> {
        let bytes = self.files().read(format!(".git/{file}")).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let ids = text.lines().filter_map(|line| line.split_whitespace().nth(column));
        ids.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .map(str::to_owned)
            .collect()
    }

    async fn has_no_unfinished_merge(&self) -> bool {
        // A stash or a squash that conflicts shows only in the index.
        !UNFINISHED.iter().any(|name| self.git_folder().join(name).exists())
            && self.list_agent_index(&["--unmerged"]).await.is_empty()
    }

    /// A commit with these files on top of `parents`: the only parent itself if nothing changed, or
    /// the one that an earlier save made.
    async fn commit_files(
        &self,
        files: &str,
        parents: &[String],
        author: Option<[&str; 2]>,
    ) -> Result<String> {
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
        let mut commit = self.store.git("commit-tree").args([files, "-m", &self.save_message()]);
        if let Some([name, email]) = author {
            commit = commit.env("GIT_AUTHOR_NAME", name).env("GIT_AUTHOR_EMAIL", email);
        }
        commit.args(parents.iter().flat_map(|parent| ["-p", parent])).text().await
    }
}
