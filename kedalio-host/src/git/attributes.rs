//! Finds the filters that a repository's attributes put on its files, such as git-crypt's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use tempfile::TempDir;

use super::command::{Git, terminated};
use super::owner::USER_ATTRIBUTES;
use super::store::GitStore;
use crate::error::{At, Result};

pub(super) const FILE: &str = ".gitattributes";

/// The filters that a file of attributes names.
pub(super) fn filters_in(attributes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(attributes);
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| line.split_whitespace().skip(1));
    words.filter_map(|word| word.strip_prefix("filter=")).map(str::to_owned).collect()
}

/// The filter of each of `names` that has one. `check_attr` is that command of git's.
pub(super) async fn filters_of(
    check_attr: Git,
    names: impl IntoIterator<Item: AsRef<[u8]>>,
) -> Result<BTreeMap<Vec<u8>, String>> {
    let names = terminated(names);
    if names.is_empty() {
        return Ok(BTreeMap::new());
    }
    let output = check_attr.args(["-z", "--stdin", "filter"]).input(names).run().await?;
    let fields: Vec<_> = output.split(|byte| *byte == 0).collect();
    let filter = |[name, _, value]: &[&[u8]; 3]| {
        let value = String::from_utf8_lossy(value);
        let is_named = !["unspecified", "unset", "set", ""].contains(&&*value);
        is_named.then(|| (name.to_vec(), value.into_owned()))
    };
    Ok(fields.as_chunks().0.iter().filter_map(filter).collect())
}

impl GitStore {
    /// The filter that any of these commits, or the owner, puts on each of `paths`. Earlier commits
    /// count too, so that dropping a line of attributes lets no plain text out.
    pub(super) async fn filters_at(
        &self,
        commits: &[String],
        paths: &BTreeSet<&str>,
    ) -> Result<BTreeMap<String, String>> {
        let paths: Vec<_> = paths.iter().copied().filter(|path| !path.is_empty()).collect();
        let folders =
            paths.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at]));
        let folders: BTreeSet<_> = folders.chain([""]).collect();
        let in_commit =
            |commit| folders.iter().map(move |folder| format!("{commit}:{folder}{FILE}"));
        let mut files = self.contents(&Vec::from_iter(commits.iter().flat_map(in_commit))).await?;
        files.extend(
            ["info/attributes", USER_ATTRIBUTES]
                .iter()
                .flat_map(|it| fs::read(self.path().join(it))),
        );
        let mut filters = BTreeMap::new();
        if files.iter().all(|file| filters_in(file).is_empty()) {
            return Ok(filters);
        }
        let scratch = self.scratch()?;
        let git = |subcommand| {
            let git = self.git(subcommand).config("include.path", self.file_settings());
            git.env("GIT_INDEX_FILE", scratch.path().join("index"))
        };
        for commit in self.commits_among(commits).await? {
            git("read-tree").arg(commit).run().await?;
            let found = filters_of(git("check-attr").arg("--cached"), &paths).await?.into_iter();
            filters
                .extend(found.map(|(name, it)| (String::from_utf8_lossy(&name).into_owned(), it)));
        }
        Ok(filters)
    }

    /// A temporary folder, on the store's disk.
    pub(super) fn scratch(&self) -> Result<TempDir> {
        TempDir::with_prefix_in("index-", self.path()).at(self.path())
    }
}
