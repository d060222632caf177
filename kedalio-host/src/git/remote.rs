//! Fetches from the project's repository, and finds the login for every other one.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::{ForgeAccess, parse_web_url};
use kedalio_core::RunId;

use super::command::Git;
use super::owner::OwnerSettings;
use super::source::{self, Login, Source};
use super::store::{GitStore, base_ref};
use crate::error::{At, HostError, Result};
use crate::fs_util::{list_folder, remove_folder};

/// How long a run that already has its start commit waits to fetch the base branch.
const BASE_TIMEOUT: Duration = Duration::from_secs(10);

/// A store's repository, with the token as it is now.
#[derive(Debug)]
pub(crate) struct Remote {
    pub(super) store: Arc<GitStore>,
    pub(super) source: Source,
    /// The forge that holds it, or a local one's `origin`.
    pub(super) access: Option<ForgeAccess>,
}

impl Remote {
    pub(crate) fn new(store: Arc<GitStore>, access: Option<ForgeAccess>) -> Result<Self> {
        let repository = store.repository();
        let source = match (store.local_path(), &access) {
            (Some(path), _) => Source::at_path(path),
            (None, Some(access)) if access.forge.owns(repository) => {
                Source::on_forge(access, repository)
            }
            (None, _) => {
                return Err(HostError::Run(format!(
                    "the project's forge does not hold {repository}. Give the project that \
                     repository and its forge again"
                )));
            }
        };
        Ok(Self { store, source, access })
    }

    pub(super) fn is_local(&self) -> bool {
        self.store.local_path().is_some()
    }

    /// The `origin` of a local repository, if that is on a saved forge.
    pub(crate) async fn origin_on_forge(&self) -> Option<Self> {
        let (access, path) = self.access.as_ref().zip(self.store.local_path())?;
        let written = Git::as_user(path, "config").arg("remote.origin.url").text();
        let used = Git::as_user(path, "remote").args(["get-url", "origin"]).text();
        let addresses = <[_; 2]>::from(tokio::join!(written, used));
        let repository =
            addresses.iter().flatten().find_map(|it| access.forge.repository_at(it))?;
        let source = Source::on_forge(access, &repository);
        Some(Self { store: self.store.clone(), source, access: self.access.clone() })
    }

    /// The ways to reach another repository, in the order to try them. The forge's token goes only
    /// to that forge, and the owner's own logins serve only a checkout of theirs.
    pub(super) fn sources(&self, address: &str, owner: &OwnerSettings) -> Vec<Source> {
        let on_forge = self.access.as_ref().and_then(|access| {
            Some(Source::on_forge(access, &access.forge.repository_at(address)?))
        });
        let is_https = parse_web_url(address).is_some_and(|url| url.scheme() == "https");
        let login = match self.is_local() {
            true => Some(Login::Owner(owner.login())),
            false => (is_https && on_forge.is_none()).then_some(Login::None),
        };
        let other = login.map(|login| Source { address: address.to_owned(), login });
        on_forge.into_iter().chain(other).collect()
    }

    /// Brings in what a new run starts from, and returns that commit: `start`, or else the tip of
    /// the base branch.
    pub(crate) async fn begin(
        &self,
        run: &RunId,
        base_branch: &str,
        start: Option<&str>,
    ) -> Result<String> {
        let store = &self.store;
        self.clone_once().await?;
        let base = base_ref(base_branch);
        match start {
            // It needs the base branch only to compare against, and so starts with the forge down.
            Some(_) => self.try_fetch_base(base_branch).await,
            None => self.fetch_base(base_branch).await?,
        }
        let base_commit = store.commit(&base).await;

        let start = start.unwrap_or(&base);
        if store.commit(start).await.is_none() {
            self.fetch(&[], start).await?;
        }
        let commit = store.commit(start).await.ok_or_else(|| {
            HostError::Run(format!("{start} is not a commit of {}", store.repository()))
        })?;
        let first = store.tip(run).await.is_none().then_some(&commit);
        let refs = [
            ("base", base_commit.as_ref()),
            ("first", first),
            ("start", Some(&commit)),
            ("tip", Some(&commit)),
        ];
        let refs = refs
            .iter()
            .filter_map(|(name, at)| Some((format!("refs/runs/{run}/{name}"), &at.as_ref()?[..])));
        store.set_all(&Vec::from_iter(refs)).await?;
        Ok(commit)
    }

    async fn fetch_base(&self, branch: &str) -> Result<()> {
        self.fetch(&[], &format!("+refs/heads/{branch}:{}", base_ref(branch))).await
    }

    pub(super) async fn try_fetch_base(&self, branch: &str) {
        let _ = tokio::time::timeout(BASE_TIMEOUT, self.fetch_base(branch)).await;
    }

    async fn clone_once(&self) -> Result<()> {
        let (store, path) = (&self.store, self.store.path());
        let _cloning = store.cloning.lock().await;
        store.write_settings().await?;
        if path.exists() {
            return Ok(());
        }
        store.whole_commits.lock().clear();
        let (draft, owner) = (path.with_extension("new"), store.owner().await?);
        let clone = async |options: &[&str]| {
            remove_folder(&draft).await?;
            let clone = Git::new("clone").env("GIT_CONFIG_GLOBAL", store.settings());
            let clone = clone.args(["--bare", "--template="]).args(options);
            self.run(clone.args(["--", &self.source.address]).arg(&draft)).await
        };
        let packs = || {
            let folders = owner.local.iter().map(|(_, git_folder)| git_folder.join("objects/pack"));
            BTreeSet::from_iter(folders.flat_map(list_folder).map(|entry| entry.file_name()))
        };
        if !owner.promisors().is_empty() {
            // Its refs would say that the store has objects which are not there. The first fetch
            // fills it.
            remove_folder(&draft).await?;
            let format = owner.get("extensions.objectformat").unwrap_or("sha1");
            let init = Git::new("init").args(["--bare", "--template=", "--object-format", format]);
            init.arg(&draft).run().await?;
        } else if self.is_local() {
            // Git links a local repository's files, and misses some if `git gc` moves them meanwhile.
            let before = packs();
            if clone(&[]).await.is_err() || packs() != before {
                clone(&["--no-local"]).await?;
            }
        } else {
            clone(&[]).await?;
        }
        std::fs::rename(&draft, path).at(path)
    }

    pub(super) async fn fetch(&self, options: &[&str], refspec: &str) -> Result<()> {
        let _fetching = self.store.fetching.lock().await;
        let refspecs: Vec<_> = refspec.split(' ').collect();
        let fetch = || self.store.fetch_from(&self.source, options, &refspecs);
        match fetch().await {
            Err(_) if self.complete_partial_clone().await? => fetch().await,
            outcome => outcome,
        }
    }

    /// The start of a push of these objects, once the repository has what they rest on. It skips the
    /// hook that Git LFS leaves in the store, since the large files are uploaded by then.
    pub(super) async fn pushing(&self, objects: &[&str]) -> Result<Git> {
        for object in objects {
            self.upload_large_files(object).await?;
        }
        Ok(self
            .store
            .git("push")
            .arg("--no-verify")
            .args(self.prepare_partial_clone(objects).await?))
    }

    /// Runs a git command that talks to the repository as [`source::NAME`].
    pub(super) async fn run(&self, git: Git) -> Result<String> {
        self.source.run(&self.store, git).await
    }
}

impl GitStore {
    pub(super) async fn fetch_from(
        &self,
        source: &Source,
        options: &[&str],
        refspecs: &[&str],
    ) -> Result<()> {
        let fetch = self.fetching().arg("--update-shallow").args(options);
        source.run(self, fetch.args(["--", source::NAME]).args(refspecs)).await.map(drop)
    }
}
