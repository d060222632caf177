//! Fetches from the project's repository, and runs every git command that needs its token.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::ForgeAccess;
use kedalio_core::RunId;

use super::command::Git;
use super::errors;
use super::store::{GitStore, base_ref};
use crate::error::{At, HostError, Result};
use crate::fs_util::remove_folder;

/// Git has no timeout of its own. This one is for a forge that is very slow, or never responds.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const IDLE_SECONDS_MAX: &str = "60";
/// How long a run that already has its start commit waits to fetch the base branch.
const BASE_TIMEOUT: Duration = Duration::from_secs(10);

/// `printf` is built into the shell, so the token is no process's argument.
const CREDENTIAL_HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$FORGE_USER" "$FORGE_TOKEN"; }; f"#;

/// The host's variables, each with the name under which git reads it. Later ones win.
const CA_VARIABLES: [(&str, &str); 4] = [
    ("SSL_CERT_FILE", "GIT_SSL_CAINFO"),
    ("SSL_CERT_DIR", "GIT_SSL_CAPATH"),
    ("GIT_SSL_CAINFO", "GIT_SSL_CAINFO"),
    ("GIT_SSL_CAPATH", "GIT_SSL_CAPATH"),
];
const PROXIES: [&str; 6] =
    ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"];

/// A store's repository, with the token as it is now. A local one needs none.
#[derive(Debug)]
pub(crate) struct Remote {
    pub(super) store: Arc<GitStore>,
    access: Option<ForgeAccess>,
    pub(super) address: String,
}

impl Remote {
    pub(crate) fn new(store: Arc<GitStore>, access: Option<ForgeAccess>) -> Result<Self> {
        let repository = store.repository();
        if repository.starts_with('/') {
            return Ok(Self { address: repository.to_owned(), access: None, store });
        }
        if !access.as_ref().is_some_and(|access| access.forge.owns(repository)) {
            return Err(HostError::Run(format!(
                "the project's forge does not hold {repository}. Give the project that repository \
                 and its forge again"
            )));
        }
        Ok(Self { address: format!("{repository}.git"), access, store })
    }

    pub(super) fn is_local(&self) -> bool {
        self.access.is_none()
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
        let refspec = format!("+refs/heads/{base_branch}:{base}");
        let fetching = self.fetch(&[], &refspec);
        match start {
            // It needs the base branch only to compare against, and so starts with the forge down.
            Some(_) => drop(tokio::time::timeout(BASE_TIMEOUT, fetching).await),
            None => fetching.await?,
        }
        if let Some(commit) = store.commit(&base).await {
            store.set(&format!("refs/runs/{run}/base"), &commit).await?;
        }

        let start = start.unwrap_or(&base);
        if store.commit(start).await.is_none() {
            self.fetch(&[], start).await?;
        }
        let commit = store.commit(start).await.ok_or_else(|| {
            HostError::Run(format!("{start} is not a commit of {}", store.repository()))
        })?;
        if store.tip(run).await.is_none() {
            store.set(&format!("refs/runs/{run}/first"), &commit).await?;
        }
        store.set(&format!("refs/runs/{run}/start"), &commit).await?;
        store.set_tip(run, &commit).await?;
        Ok(commit)
    }

    /// For a repository on the same file system, git links the objects instead of copying them.
    async fn clone_once(&self) -> Result<()> {
        let (store, path) = (&self.store, self.store.path());
        let _cloning = store.cloning.lock().await;
        store.write_settings().await?;
        if path.exists() {
            return Ok(());
        }
        let draft = path.with_extension("new");
        remove_folder(&draft).await?;
        let clone = Git::new("clone").env("GIT_CONFIG_GLOBAL", store.settings());
        self.run(clone.args(["--bare", "--template=", "--", &self.address]).arg(&draft)).await?;
        std::fs::rename(&draft, path).at(path)
    }

    pub(super) async fn fetch(&self, options: &[&str], refspec: &str) -> Result<()> {
        let _fetching = self.store.fetching.lock().await;
        let fetch =
            self.store.fetching().arg("--update-shallow").args(options).args(["--", &self.address]);
        self.run(fetch.args(refspec.split(' '))).await.map(drop)
    }

    /// Runs a git command that talks to the repository. Dropping the future ends it.
    pub(super) async fn run(&self, git: Git) -> Result<String> {
        let git = match &self.access {
            Some(access) => self.authorized(git, access)?,
            None => git,
        };
        let outcome = tokio::time::timeout(TRANSFER_TIMEOUT, git.terminate_on_drop().text()).await;
        let too_slow = format!("{} did not answer in time", self.store.repository());
        let outcome = outcome.map_err(|_| HostError::Run(too_slow))?;
        outcome.map_err(|error| errors::explain(error, self.access.as_ref(), &self.address))
    }

    fn authorized(&self, mut git: Git, access: &ForgeAccess) -> Result<Git> {
        let ForgeAccess { forge, token } = access;
        let settings = [
            // Tied to the forge, so that a proxy that asks for a password gets none.
            (format!("credential.{}.helper", forge.url), CREDENTIAL_HELPER),
            ("http.followRedirects".to_owned(), "false"),
            ("http.lowSpeedLimit".to_owned(), "1"),
            ("http.lowSpeedTime".to_owned(), IDLE_SECONDS_MAX),
        ];
        git = git.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (number, (key, value)) in settings.iter().enumerate() {
            git = git.env(&format!("GIT_CONFIG_KEY_{number}"), key);
            git = git.env(&format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        let proxies = PROXIES.into_iter().filter(|_| !forge.is_loopback()).map(|name| (name, name));
        for (host_name, git_name) in CA_VARIABLES.into_iter().chain(proxies) {
            if let Some(value) = env::var_os(host_name) {
                git = git.env(git_name, value);
            }
        }
        if let Some(certificates) = &forge.ca {
            git = git.env("GIT_SSL_CAINFO", self.store.ca_file(certificates)?);
        }
        Ok(git.env("FORGE_USER", forge.git_user()).env("FORGE_TOKEN", token.expose()))
    }
}
