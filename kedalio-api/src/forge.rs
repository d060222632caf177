//! Forges such as GitHub: which addresses a forge's token may go to, and how a forge can fail.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{ApiRefusal, NameOf, Result, address, check_plain_name};

const GITHUB: &str = "https://github.com";
const GITHUB_API: &str = "https://api.github.com";
/// GitHub's own hosting for enterprises, each of which has its API on a host of its own.
const GITHUB_TENANTS: &str = ".ghe.com";

/// A server that hosts repositories. It never contains the token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Forge {
    /// What projects call it.
    pub name: String,
    /// The program that it runs.
    pub kind: ForgeKind,
    /// Its base address, without a final slash.
    pub url: String,
    /// The certificates, in PEM, of a private authority to trust for it.
    pub ca: Option<String>,
}

/// The program that a forge runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names are the programs' own")]
pub enum ForgeKind {
    Forgejo,
    Gitea,
    GitHub,
    GitLab,
}

/// Why a forge did not do what it was asked, through its API or through git.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ForgeFault {
    /// It gave no answer, or a server's error, for this cause.
    Down(String),
    /// Its certificate is from an authority that is not trusted.
    Untrusted,
    /// It does not know the token.
    WrongToken,
    /// The token lacks this permission.
    Lacks(String),
    /// It refused a push with 403, which never names the permission.
    CannotPush,
    /// It has no such repository, or hides it from the token.
    NoRepository(String),
    /// It sent the request on to an address that is not its own.
    Redirected,
    /// It takes no more requests for this many seconds.
    RateLimited(u64),
}

impl Forge {
    /// Checks a forge's settings, and puts its address in canonical form.
    pub fn new(name: String, kind: ForgeKind, url: &str, ca: Option<String>) -> Result<Self> {
        check_plain_name(NameOf::Forge, &name)?;
        let url = Some(address::forge(url)?).filter(|url| url != GITHUB_API);
        Ok(Self { name, kind, url: url.unwrap_or_else(|| GITHUB.to_owned()), ca })
    }

    /// The base address of its API.
    pub fn api_url(&self) -> String {
        match self.kind {
            ForgeKind::GitHub if self.url == GITHUB => GITHUB_API.to_owned(),
            ForgeKind::GitHub if self.url.ends_with(GITHUB_TENANTS) => {
                self.url.replacen("://", "://api.", 1)
            }
            ForgeKind::Forgejo | ForgeKind::Gitea => format!("{}/api/v1", self.url),
            ForgeKind::GitHub => format!("{}/api/v3", self.url),
            ForgeKind::GitLab => format!("{}/api/v4", self.url),
        }
    }

    /// Whether its token may be sent to `address`: same scheme, host and port, and below its path.
    pub fn owns(&self, address: &str) -> bool {
        below(&self.url, address).is_some() || below(&self.api_url(), address).is_some()
    }

    /// A repository's path on it, such as `owner/name`, unless the repository is elsewhere.
    pub fn path_of(&self, repository: &str) -> Option<String> {
        below(&self.url, repository).filter(|path| !path.is_empty())
    }

    /// The web address of the repository on it that `address` leads to: one of the repository's
    /// pages, or a git remote, over https or ssh.
    pub fn repository_at(&self, address: &str) -> Option<String> {
        let path = match address::ssh_host_and_path(address) {
            Some((host, path)) => {
                let own = Url::parse(&self.url).ok()?;
                let own = own.host_str()?;
                // Some forges take ssh on port 443 at such a name.
                let is_own = host.strip_prefix("ssh.").unwrap_or(&host) == own || host == own;
                is_own.then_some(path)?
            }
            None => self.path_of(address)?,
        };
        let names = path.split('/').filter(|name| !name.is_empty());
        // Only GitLab nests groups, and it starts the paths of pages with a dash.
        let depth = if self.kind == ForgeKind::GitLab { usize::MAX } else { 2 };
        let names: Vec<_> = names.take_while(|name| *name != "-").take(depth).collect();
        let repository = format!("{}/{}", self.url, names.join("/").trim_end_matches(".git"));
        (names.len() > 1 && self.owns(&repository)).then_some(repository)
    }

    /// Whether it is on this machine, where no proxy should stand between.
    pub fn is_loopback(&self) -> bool {
        Url::parse(&self.url).is_ok_and(|url| address::is_loopback(&url))
    }

    /// The user name that goes with the token, for git.
    pub fn git_user(&self) -> &'static str {
        if self.kind == ForgeKind::GitLab { "oauth2" } else { "x-access-token" }
    }

    /// The cause and the remedy, for the owner.
    pub fn explain(&self, fault: &ForgeFault) -> ApiRefusal {
        let (forge, url) = (self.name.clone(), self.url.clone());
        match fault.clone() {
            ForgeFault::Down(cause) => ApiRefusal::ForgeDown { forge, url, cause },
            ForgeFault::Untrusted => ApiRefusal::ForgeUntrusted { forge },
            ForgeFault::WrongToken => ApiRefusal::ForgeRejectsToken { forge },
            ForgeFault::Lacks(permission) => ApiRefusal::ForgeTokenLacks { forge, permission },
            ForgeFault::CannotPush => {
                ApiRefusal::ForgeRejectsPush { forge, permission: self.kind.push_permission() }
            }
            ForgeFault::NoRepository(repository) => {
                ApiRefusal::ForgeLacksRepository { forge, repository }
            }
            ForgeFault::Redirected => ApiRefusal::ForgeRedirects { forge, url },
            ForgeFault::RateLimited(seconds) => ApiRefusal::ForgeRateLimited { forge, seconds },
        }
    }
}

/// The rest of `address` after `base`, with its `..` resolved.
fn below(base: &str, address: &str) -> Option<String> {
    let (base, address) = (Url::parse(base).ok()?, Url::parse(address).ok()?);
    let rest = address.path().strip_prefix(base.path().trim_end_matches('/'))?;
    let is_below = base.origin() == address.origin() && (rest.is_empty() || rest.starts_with('/'));
    is_below.then(|| rest.trim_matches('/').to_owned())
}

impl ForgeKind {
    fn push_permission(self) -> &'static str {
        match self {
            Self::Forgejo | Self::Gitea => "write:repository",
            Self::GitHub => "Contents: write (`repo` on a classic token)",
            Self::GitLab => "write_repository",
        }
    }
}

impl fmt::Display for ForgeKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forge(kind: ForgeKind, url: &str) -> Forge {
        Forge::new("home".into(), kind, url, None).unwrap()
    }

    #[test]
    fn a_token_goes_only_below_its_forges_own_address() {
        let forge = forge(ForgeKind::Gitea, "https://forge.example/git/");
        assert_eq!(forge.path_of("https://forge.example:443/git/a/b").unwrap(), "a/b");
        assert!(forge.owns("https://forge.example/git/api/v1/user?page=2"));
        let elsewhere = [
            "http://forge.example/git/a/b",
            "https://forge.example:8443/git/a/b",
            "https://forge.example.other.example/git/a/b",
            "https://forge.example@other.example/git/a/b",
            "https://forge.example/gitlab/a/b",
            "https://forge.example/git/../a/b",
            "https://forge.example/git/%2e%2e/a/b",
            "/git/a/b",
        ];
        for address in elsewhere {
            assert!(!forge.owns(address) && forge.path_of(address).is_none(), "{address}");
        }
    }

    #[test]
    fn a_page_or_a_remote_of_any_form_leads_to_its_repository() {
        let gitea = forge(ForgeKind::Gitea, "https://forge.example:3000/git");
        for address in [
            "https://forge.example:3000/git/team/src/src/branch/main",
            "https://me:login@forge.example:3000/git/team/src.git/",
            "git@Forge.example:team/src.git",
            "forge.example:/team/src",
            "ssh://git@ssh.forge.example:443/team/src.git",
        ] {
            let found = gitea.repository_at(address);
            assert_eq!(found.unwrap(), "https://forge.example:3000/git/team/src", "{address}");
        }
        for address in ["git@other.example:team/src", "git@forge.example:../x", "/srv/a:b/c"] {
            assert_eq!(gitea.repository_at(address), None, "{address}");
        }
        let gitlab = forge(ForgeKind::GitLab, "https://lab.example");
        let page = gitlab.repository_at("https://lab.example/a/b/c/-/tree/main");
        assert_eq!(page.unwrap(), "https://lab.example/a/b/c");
    }

    #[test]
    fn only_githubs_own_hosting_has_its_api_on_another_host() {
        let tenant = forge(ForgeKind::GitHub, "https://acme.ghe.com/");
        assert_eq!(tenant.api_url(), "https://api.acme.ghe.com");
        for url in ["https://github.com/", "https://api.github.com"] {
            let forge = forge(ForgeKind::GitHub, url);
            assert_eq!((forge.url.as_str(), forge.api_url().as_str()), (GITHUB, GITHUB_API));
        }
        let own = forge(ForgeKind::GitHub, "https://forge.example");
        assert_eq!(own.api_url(), "https://forge.example/api/v3");
        assert!(!own.owns("https://api.github.com/user"));
    }
}
