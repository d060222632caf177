//! Merges a lead's work with its base in the store, for the team's check.

use kedalio_core::RunId;

use super::command::entries;
use super::store::base_ref;
use super::{GitStore, Remote};
use crate::error::{HostError, Result};

/// Rust keeps tests beside the code, so only a changed line shows one.
const INLINE_TEST: &str =
    r"#\[(cfg\(test\)|(tokio::)?test|ignore|should_panic)|^[[:space:]]*assert(_eq|_ne)?!";

/// What a merge gives.
pub(crate) enum Merged {
    Commit(String),
    /// The files that conflict.
    Conflicts(Vec<String>),
}

impl Remote {
    /// The tip of the base branch, as last seen if the repository is down. A team that was started
    /// off that branch has its first commit as its base, unless its work is bound for the branch.
    pub(crate) async fn base_of(
        &self,
        run: &RunId,
        branch: &str,
        is_bound_for_branch: bool,
    ) -> Result<String> {
        let start = self.team_start(run, None).await?;
        self.try_fetch_base(branch).await;
        Ok(match self.store.commit(&base_ref(branch)).await {
            Some(tip) if is_bound_for_branch || self.store.reaches(&[&tip], &start).await? => tip,
            _ => start,
        })
    }
}

impl GitStore {
    pub(crate) async fn merge(&self, work: &str, base: &str) -> Result<Merged> {
        if self.reaches(&[work], base).await? {
            return Ok(Merged::Commit(work.to_owned()));
        }
        // With `--stdin`, a conflict is in the output and not in the exit status.
        let merge = self.git("merge-tree").args([
            "--stdin",
            "--name-only",
            "--no-messages",
            "--allow-unrelated-histories",
        ]);
        let output = merge.input(format!("{work} {base}\n").into_bytes()).run().await?;
        match &names(&output)[..] {
            [status, tree] if status == "1" => {
                let commit = self.git("commit-tree").args([tree, "-p", work, "-p", base]);
                commit
                    .args(["-m", "Merge the base, for the check"])
                    .text()
                    .await
                    .map(Merged::Commit)
            }
            [status, _, files @ ..] if status == "0" => Ok(Merged::Conflicts(files.to_vec())),
            _ => Err(HostError::Run("git did not say how the merge went".to_owned())),
        }
    }

    /// The files in which two commits differ, each with whether a test inside it does.
    pub(crate) async fn changed_files(&self, from: &str, to: &str) -> Result<Vec<(String, bool)>> {
        let diff = || self.git("diff-tree").args(["-r", "-z", "--name-only", from, to]);
        let inline = diff().args(["-G", INLINE_TEST, "--", "*.rs"]);
        let (all, inline) = tokio::try_join!(diff().run(), inline.run())?;
        let inline = std::collections::BTreeSet::from_iter(names(&inline));
        Ok(names(&all).into_iter().map(|name| (name.clone(), inline.contains(&name))).collect())
    }
}

fn names(output: &[u8]) -> Vec<String> {
    entries(output).map(|name| String::from_utf8_lossy(name).into_owned()).collect()
}
