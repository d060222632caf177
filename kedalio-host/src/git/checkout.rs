//! Brings into the store all that a whole checkout of a commit needs: its submodules, at any depth,
//! and its large files.
//!
//! Addresses come only from the commit that the team started from, so no agent chooses where the
//! host connects to with its logins.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use futures_util::future::BoxFuture;
use kedalio_api::git::{listed_setting, listed_settings};
use kedalio_core::Digest;

use super::edits::SUBMODULE_MODE;
use super::owner::OwnerSettings;
use super::remote::Remote;
use super::source::{self, Source, first_that_works, without_login};
use super::store::GitStore;
use super::{attributes, large_files};
use crate::error::{HostError, Result};

const MODULES_FILE: &str = ".gitmodules";

/// A commit whose every part is in the store.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checkout {
    pub(crate) commit: String,
    /// The filters that its attributes name.
    pub(super) filters: BTreeSet<String>,
    pub(super) submodules: Vec<Submodule>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Submodule {
    pub(super) path: PathBuf,
    /// With no login in it.
    pub(super) address: String,
    /// The start of the names of its refs in the store.
    pub(super) refs: String,
    pub(super) checkout: Checkout,
}

/// One repository among those of a checkout.
struct Repository {
    commit: String,
    /// Its commit when the team started.
    trusted: Option<String>,
    /// What its submodules' addresses are relative to.
    address: String,
    sources: Vec<Source>,
    /// The owner's own copy: its working tree and its git folder.
    local: Option<(PathBuf, PathBuf)>,
}

impl Remote {
    /// `team_start` is the commit that the team started from, if the host has it.
    pub(crate) async fn complete(
        &self,
        commit: &str,
        team_start: Option<&str>,
    ) -> Result<Checkout> {
        let owner = self.store.owner().await?;
        self.store.adopt(&owner)?;
        let mut sources = vec![self.source.clone()];
        sources.extend(owner.origin().into_iter().flat_map(|origin| self.sources(origin, &owner)));
        let top = Repository {
            commit: commit.to_owned(),
            trusted: team_start.map(str::to_owned),
            address: owner.origin().unwrap_or(&self.source.address).to_owned(),
            sources,
            local: owner.local.clone(),
        };
        self.complete_one(top, &owner).await
    }

    fn complete_one<'a>(
        &'a self,
        repository: Repository,
        owner: &'a OwnerSettings,
    ) -> BoxFuture<'a, Result<Checkout>> {
        Box::pin(async move {
            let Repository { commit, trusted, sources, .. } = &repository;
            let entries = self.store.list_tree(commit).await?;
            let path_of = |name| Path::new(OsStr::from_bytes(name));
            let attribute_files = entries.iter().filter(|entry| {
                entry.mode.starts_with("100") && path_of(&entry.name).ends_with(attributes::FILE)
            });
            let objects: Vec<_> = attribute_files.map(|entry| entry.object.clone()).collect();
            let mut files = self.store.contents(&objects).await?;
            files.extend(owner.attributes().map(String::into_bytes));
            let filters: BTreeSet<_> =
                files.iter().flat_map(|it| attributes::filters_in(it)).collect();
            if filters.contains(large_files::FILTER) {
                self.fetch_large_files(commit, trusted.as_deref(), sources, owner).await?;
            }

            let mut submodules = Vec::new();
            for entry in entries.iter().filter(|entry| entry.mode == SUBMODULE_MODE) {
                let path = path_of(&entry.name);
                let found = self.submodule(&repository, path, &entry.object, owner).await;
                submodules.extend(found.map_err(|error| {
                    HostError::Run(format!(
                        "the submodule {} is incomplete: {error}",
                        path.display()
                    ))
                })?);
            }
            Ok(Checkout { commit: repository.commit, filters, submodules })
        })
    }

    /// None for one that has no address, or that a fresh clone would skip.
    async fn submodule(
        &self,
        around: &Repository,
        path: &Path,
        commit: &str,
        owner: &OwnerSettings,
    ) -> Result<Option<Submodule>> {
        let store = &self.store;
        let Some(trusted) = &around.trusted else {
            return Err(HostError::Run("this host lacks the team's first commit".to_owned()));
        };
        let (now, first) = tokio::join!(
            store.settings_in(Some(&around.commit), MODULES_FILE),
            store.settings_in(Some(trusted), MODULES_FILE)
        );
        let name = listed_settings(&now).find_map(|(key, value)| {
            key.strip_prefix("submodule.")?
                .strip_suffix(".path")
                .filter(|_| Path::new(value) == path)
        });
        let Some(name) = name else { return Ok(None) };
        let setting = |key: &str| listed_setting(&first, &format!("submodule.{name}.{key}"));
        let (Some(address), Some(first_path)) = (setting("url"), setting("path")) else {
            return Ok(None);
        };
        if setting("update") == Some("none") {
            return Ok(None);
        }

        // The owner's own copy comes first. It needs no network, and may have unpushed commits.
        let is_plain = |it| Path::new(it).components().all(|it| matches!(it, Component::Normal(_)));
        let local = around.local.as_ref().filter(|_| is_plain(name) && is_plain(first_path));
        let local = local.and_then(|(top, git_folder)| {
            let top = top.join(first_path);
            let folders = [git_folder.join("modules").join(name), top.join(".git")];
            Some((top, folders.into_iter().find(|folder| folder.is_dir())?))
        });
        let address = source::resolve(address, &around.address);
        let mut sources = Vec::from_iter(local.iter().map(|(_, folder)| Source::at_path(folder)));
        sources.extend(self.sources(&address, owner));
        let refs = format!("refs/modules/{:.16}", Digest::of(&address).as_str());
        let shown = without_login(&address);
        let fetch = async |commit: &str| {
            store.fetch_submodule(&sources, &refs, commit).await.map_err(|error| {
                HostError::Run(format!(
                    "its commit {commit} could not be fetched from {shown}: {error}"
                ))
            })
        };
        fetch(commit).await?;
        let at_start = store.git("rev-parse").arg(format!("{trusted}:{first_path}")).text().await;
        let trusted = at_start.ok();
        if let Some(trusted) = trusted.as_deref().filter(|trusted| *trusted != commit) {
            fetch(trusted).await?;
        }

        let inner = Repository { commit: commit.to_owned(), trusted, address, sources, local };
        let checkout = self.complete_one(inner, owner).await?;
        Ok(Some(Submodule { path: path.to_owned(), address: shown, refs, checkout }))
    }
}

impl GitStore {
    /// A committed file of git's settings, as `git config --list -z` prints it.
    pub(super) async fn settings_in(&self, commit: Option<&str>, file: &str) -> String {
        let Some(commit) = commit else { return String::new() };
        let list = self.git("config").args(["--no-includes", "--list", "-z", "--blob"]);
        list.arg(format!("{commit}:{file}")).text().await.unwrap_or_default()
    }

    /// The commit comes first and alone, so that an address which names some other repository of
    /// the owner's shows nothing of it.
    async fn fetch_submodule(&self, sources: &[Source], refs: &str, commit: &str) -> Result<()> {
        let _fetching = self.fetching.lock().await;
        if self.has_below(refs, commit).await? {
            return Ok(());
        }
        let options = ["--no-tags", &format!("--negotiation-tip={refs}/*")];
        let pinned = [&format!("{commit}:{refs}/commits/{commit}")[..]];
        let fetch = |source| self.fetch_from(source, &options, &pinned);
        let source = first_that_works(sources, fetch).await?;
        let [heads, tags] = ["heads", "tags"].map(|it| format!("+refs/{it}/*:{refs}/{it}/*"));
        self.fetch_from(source, &options, &[&heads, &tags]).await
    }
}
