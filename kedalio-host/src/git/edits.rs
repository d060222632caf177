//! Finds the paths in which a commit differs from the base, and which run's work they are.

use std::collections::BTreeSet;

use kedalio_api::EditScope;
use kedalio_core::{RunId, pushed_path};

use super::store::{GitStore, NAMESPACE, base_ref};
use crate::error::{HostError, Result};

pub(super) const SUBMODULE_MODE: &str = "160000";
/// The modes of a link and of a submodule, behind which a whole folder can appear.
const FOLDER_LIKE: [&str; 2] = ["120000", SUBMODULE_MODE];

/// Paths as [`kedalio_core::PushedEdits`] takes them.
pub(crate) type Paths = BTreeSet<String>;

/// One entry in which two trees differ. A rename is a deletion and an addition.
pub(super) struct Change {
    pub(super) name: Vec<u8>,
    pub(super) before: Entry,
    pub(super) after: Entry,
}

/// Both are all zeros for a file that is not there.
pub(super) struct Entry {
    pub(super) mode: String,
    pub(super) object: String,
}

/// An object to push, and what the ref that it goes to holds already.
#[derive(Clone, Debug)]
pub(crate) struct Outgoing {
    pub(crate) object: String,
    pub(crate) replaces: Option<String>,
}

impl GitStore {
    /// The paths that a push changes, compared with the latest commits of the owner's that it is
    /// built on: those of the base branch, of the team's start, and of the ref itself.
    pub(crate) async fn edits(&self, scope: &EditScope, outgoing: &Outgoing) -> Result<Paths> {
        let Outgoing { object, replaces } = outgoing;
        let kind = self.git("cat-file").args(["-t", &format!("{object}^{{}}")]);
        if self.known_commit(object).is_none() && kind.text().await? == "blob" {
            return Ok(Paths::new());
        }
        let mut owners = base_refs(scope);
        owners.extend(
            scope.lineage.iter().take(1).map(|run| format!("refs/teams/{}/start", run.team())),
        );
        owners.extend(scope.start.iter().chain(replaces).cloned());
        let owners = self.commits_among(&owners).await?;
        if owners.contains(object) {
            return Ok(Paths::new());
        }
        let bases = self.merge_bases("--all", [object].into_iter().chain(&owners)).await;
        if bases.len() < 2 {
            return self.differing(bases.first().or(owners.first()), object).await;
        }
        // After a merge of two of them, a file may be as the one that changed it has it.
        let fork = self.merge_bases("--octopus", &bases).await;
        let (mut edits, mut taken) = (Paths::new(), Paths::new());
        for base in &bases {
            let differing = self.differing(Some(base), object).await?;
            taken.extend(&self.differing(fork.first(), base).await? - &differing);
            edits.extend(differing);
        }
        Ok(&edits - &taken)
    }

    /// Sorts `paths` by the run that changed them: a run above, if the one below has left them as
    /// they were at its start. Those that are as the base branch has them now are left out.
    pub(crate) async fn attribute(
        &self,
        scope: &EditScope,
        object: &str,
        mut paths: Paths,
    ) -> Result<Vec<(RunId, Paths)>> {
        let seen = self.commits_among(&base_refs(scope)).await?;
        for latest in self.merge_bases("--independent", &seen).await {
            paths = &paths & &self.differing(Some(&latest), object).await?;
        }
        let mut authors = Vec::new();
        for run in &scope.lineage {
            let is_lead = scope.lineage.last() == Some(run);
            let own = match self.commit(&format!("refs/runs/{run}/first")).await {
                Some(first) if !is_lead => &paths & &self.differing(Some(&first), object).await?,
                _ => paths.clone(),
            };
            paths = &paths - &own;
            authors.push((run.clone(), own));
            if paths.is_empty() {
                break;
            }
        }
        Ok(authors)
    }

    /// Whether `object` has a run's saved work in its history, or a copy of one of these files.
    pub(crate) async fn has_work_of(
        &self,
        run: &RunId,
        object: &str,
        paths: &Paths,
    ) -> Result<bool> {
        let Some(tip) = self.tip(run).await else { return Ok(false) };
        Ok(self.reaches(&[object], &tip).await?
            || !paths.is_subset(&self.differing(Some(&tip), object).await?))
    }

    /// With no `from`, every file of `to` is new.
    pub(super) async fn changes(&self, from: Option<&str>, to: &str) -> Result<Vec<Change>> {
        let from = match from {
            Some(from) => from.to_owned(),
            None => self.git("hash-object").args(["-t", "tree", "--stdin"]).text().await?,
        };
        let diff = self.git("diff-tree").args(["-r", "-z", "--no-renames", "--no-abbrev"]);
        let diff = diff.arg("--ignore-submodules=none").terminate_on_drop();
        let output =
            diff.args([&from[..], to].map(|side| format!("{side}^{{tree}}"))).run().await?;

        let (mut changes, mut fields) = (Vec::new(), output.split(|byte| *byte == 0));
        while let (Some(head), Some(name)) = (fields.next(), fields.next()) {
            let head = String::from_utf8_lossy(head);
            let words: Vec<_> = head.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old, new, _status] = words[..] else {
                return Err(HostError::Run(format!("git's list of changes to {to} is unreadable")));
            };
            let entry =
                |mode: &str, object: &str| Entry { mode: mode.into(), object: object.into() };
            let (before, after) = (entry(old_mode, old), entry(new_mode, new));
            changes.push(Change { name: name.to_vec(), before, after });
        }
        Ok(changes)
    }

    async fn differing(&self, from: Option<&String>, to: &str) -> Result<Paths> {
        let path = |Change { name, after, .. }: Change| {
            let ending = if FOLDER_LIKE.contains(&after.mode.as_str()) { "/" } else { "" };
            pushed_path(&format!("{}{ending}", String::from_utf8_lossy(&name)))
        };
        Ok(self.changes(from.map(String::as_str), to).await?.into_iter().map(path).collect())
    }

    /// Git fails if there are none. Then nothing is taken for the owner's, which is the safe side.
    async fn merge_bases(
        &self,
        how: &str,
        commits: impl IntoIterator<Item = &String>,
    ) -> Vec<String> {
        let found = self.git("merge-base").arg(how).args(commits).text().await.unwrap_or_default();
        found.lines().map(str::to_owned).collect()
    }
}

/// The base branch as it was at the run's start, at the latest start, and at the latest fetch.
fn base_refs(EditScope { base_branch, lineage, .. }: &EditScope) -> Vec<String> {
    let at_start = lineage.iter().take(1).map(|run| format!("refs/runs/{run}/base"));
    let mirrored = format!("refs/namespaces/{NAMESPACE}/refs/heads/{base_branch}");
    at_start.chain([base_ref(base_branch), mirrored]).collect()
}
