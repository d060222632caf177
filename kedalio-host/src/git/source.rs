//! A repository that the host talks to, and the login that it gets there.

use std::path::Path;
use std::time::Duration;

use kedalio_api::git::Environment;
use kedalio_api::{ForgeAccess, has_login, parse_web_url};

use super::command::Git;
use super::errors;
use super::store::GitStore;
use crate::error::{HostError, Result};

/// Git has no timeout of its own. This one is for a forge that is very slow, or never responds.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(60 * 60);
/// What git calls a source. Its address may hold a login, and so is never an argument.
pub(super) const NAME: &str = "source";

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) address: String,
    pub(super) login: Login,
}

#[derive(Clone, Debug)]
pub(super) enum Login {
    None,
    Forge(Box<ForgeAccess>),
    /// The credentials of the owner's own git.
    Owner(Environment),
}

impl Source {
    pub(super) fn at_path(path: &Path) -> Self {
        Self { address: path.display().to_string(), login: Login::None }
    }

    pub(super) fn on_forge(access: &ForgeAccess, repository: &str) -> Self {
        Self { address: format!("{repository}.git"), login: Login::Forge(access.clone().into()) }
    }

    /// Runs a git command that talks to it as [`NAME`]. Dropping the future ends it.
    pub(super) async fn run(&self, store: &GitStore, git: Git) -> Result<String> {
        let (environment, access) = match &self.login {
            Login::None => (Environment::for_network(false), None),
            Login::Owner(environment) => (environment.clone(), None),
            Login::Forge(access) => {
                let ca_file = access.forge.ca.as_deref().map(|it| store.ca_file(it)).transpose()?;
                (Environment::for_forge(access, ca_file.as_deref()), Some(&**access))
            }
        };
        let git = git.config(&format!("remote.{NAME}.url"), &self.address).with(environment);
        let outcome = tokio::time::timeout(TRANSFER_TIMEOUT, git.terminate_on_drop().text()).await;
        let shown = without_login(&self.address);
        let outcome =
            outcome.map_err(|_| HostError::Run(format!("{shown} did not answer in time")))?;
        outcome.map_err(|error| match error {
            HostError::Git { command, message } => {
                let message = message.replace(&self.address, &shown);
                errors::explain(HostError::Git { command, message }, access, &shown)
            }
            error => error,
        })
    }
}

/// Does `work` with each source in turn, until it succeeds. The error is the last one's.
pub(super) async fn first_that_works<'a, Work: Future<Output = Result<()>>>(
    sources: &'a [Source],
    work: impl Fn(&'a Source) -> Work,
) -> Result<&'a Source> {
    let mut failure = HostError::Run("its address is not an https one".to_owned());
    for source in sources {
        match work(source).await {
            Ok(()) => return Ok(source),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

pub(super) fn without_login(address: &str) -> String {
    match parse_web_url(address).filter(has_login) {
        Some(url) => format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..]),
        None => address.to_owned(),
    }
}

/// The address of a submodule, which may be relative to that of the repository around it.
pub(super) fn resolve(address: &str, around: &str) -> String {
    if !address.starts_with("./") && !address.starts_with("../") {
        return address.to_owned();
    }
    let (mut resolved, mut rest) = (format!("{}/", around.trim_end_matches('/')), address);
    while let Some((step @ ("." | ".."), after)) = rest.split_once('/') {
        if step == ".." {
            resolved.pop();
            resolved.truncate(resolved.rfind(['/', ':']).map_or(0, |end| end + 1));
        }
        rest = after;
    }
    resolved + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_address_is_resolved_as_git_does() {
        for (address, around, resolved) in [
            ("../lib.git", "https://forge.example/me/app.git/", "https://forge.example/me/lib.git"),
            ("../../you/lib", "git@forge.example:me/app", "git@forge.example:you/lib"),
            ("./../lib", "/srv/app", "/srv/lib"),
            ("https://other.example/lib", "/srv/app", "https://other.example/lib"),
        ] {
            assert_eq!(resolve(address, around), resolved);
        }
        assert_eq!(without_login("https://me:word@a.example/b"), "https://a.example/b");
    }
}
