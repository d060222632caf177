//! Compares two commits with git itself, for Forgejo and Gitea, whose API cannot.
//!
//! The two commits are fetched into a temporary repository, with no history and no file's content.
//! Git then fetches only the contents that a diff needs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use kedalio_api::ForgeAccess;
use kedalio_api::git::Environment;
use kedalio_core::validate::check_commit;
use tempfile::TempDir;

use super::local::LocalRepository;
use super::{RemoteRepository, wire};
use crate::{FileError, Result};

pub(super) struct ShallowCopy {
    repository: LocalRepository,
    /// From where the branch left its base, to its tip.
    range: String,
    _folder: TempDir,
}

impl ShallowCopy {
    pub(super) async fn files(&self) -> Result<Vec<String>> {
        self.repository.changed_files(&self.range).await
    }

    pub(super) async fn diff(&self) -> Result<String> {
        self.repository.diff(&["diff"], &self.range).await
    }
}

impl RemoteRepository {
    /// A copy of the ends of a branch, given the commits that its base lacks. None if there are none.
    pub(super) async fn shallow_copy(&self, ahead: &[wire::Commit]) -> Result<Option<ShallowCopy>> {
        let parents: BTreeSet<_> = ahead.iter().flat_map(wire::Commit::parents).collect();
        let Some(tip) = ahead.iter().map(|it| it.sha.as_str()).find(|it| !parents.contains(it))
        else {
            return Ok(None);
        };
        let fork = self.merge_base(ahead).await?;
        [Some(tip), fork].into_iter().try_for_each(check_commit)?;

        let failed = |path: &Path, error: std::io::Error| FileError::FileFailed {
            file: path.display().to_string(),
            cause: error.to_string(),
        };
        let folder = TempDir::new().map_err(|error| failed(&std::env::temp_dir(), error))?;
        let (forge, ca_file) = (self.client.forge.clone(), folder.path().join("authority.pem"));
        if let Some(certificates) = &forge.ca {
            fs::write(&ca_file, certificates).map_err(|error| failed(&ca_file, error))?;
        }
        let (address, ca_file) =
            (format!("{}/{}.git", forge.url, self.path), forge.ca.is_some().then_some(&*ca_file));
        let access = ForgeAccess { forge, token: self.client.token.clone() };
        let mut environment = Environment::for_forge(&access, ca_file);
        environment.variables.push(("GIT_NO_LAZY_FETCH".into(), "0".into()));
        environment.settings.push(("maintenance.auto".into(), "false".into()));
        let path = folder.path().display().to_string();
        let repository = LocalRepository::isolated(path, environment.into_variables());

        let format = if tip.len() == 64 { "sha256" } else { "sha1" };
        repository.git(&["init", "-q", "--bare", "--template=", "--object-format", format]).await?;
        repository.git(&["remote", "add", "origin", &address]).await?;
        let mut fetch = vec!["fetch", "-q", "--no-tags", "--depth=1", "--filter=blob:none"];
        fetch.extend(["origin", tip].into_iter().chain(fork));
        repository.git(&fetch).await?;
        let from = match fork {
            Some(fork) => fork.to_owned(),
            None => repository.git(&["mktree"]).await?.trim_end().to_owned(),
        };
        Ok(Some(ShallowCopy { repository, range: format!("{from}..{tip}"), _folder: folder }))
    }

    /// The latest of the base's commits that these are built on.
    async fn merge_base<'a>(&self, ahead: &'a [wire::Commit]) -> Result<Option<&'a str>> {
        let mut seen: BTreeSet<_> = ahead.iter().map(|commit| commit.sha.as_str()).collect();
        let parents = ahead.iter().flat_map(wire::Commit::parents);
        let candidates: Vec<_> = parents.filter(|parent| seen.insert(parent)).collect();
        let Some((&(mut latest), others)) = candidates.split_first() else { return Ok(None) };
        for other in others {
            if self.comparison(latest, other).await?.total_commits > 0 {
                latest = other;
            }
        }
        Ok(Some(latest))
    }
}
