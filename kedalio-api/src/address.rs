//! Parsing the addresses of repositories, forges and servers, as people paste them.

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::{ApiRefusal, Result};

/// The canonical form of a repository: a local path, or a web address without `.git`.
pub(crate) fn repository(pasted: &str) -> Result<String> {
    let pasted = pasted.trim();
    if pasted.starts_with('/') && !pasted.contains(char::is_control) {
        return Ok(kedalio_core::normalize_path(pasted));
    }
    let url = url_on_forge(pasted, ApiRefusal::RepositoryNotAddress)?;
    if url.path() == "/" {
        return Err(ApiRefusal::RepositoryNotNamed);
    }
    let address = url.as_str().trim_end_matches('/');
    Ok(address.strip_suffix(".git").unwrap_or(address).to_owned())
}

/// Whether two repositories' addresses may lead to the same one. Forges ignore case and escapes,
/// and git tries a path with and without `.git`.
pub(crate) fn is_same_repository(one: &str, other: &str) -> bool {
    let normalized = |address: &str| {
        let plain = percent_decode_str(address).decode_utf8_lossy().to_lowercase();
        let parts = plain.split('/').map(|part| part.trim_end_matches(".git"));
        Vec::from_iter(parts.filter(|part| !part.is_empty()).map(str::to_owned))
    };
    normalized(one) == normalized(other)
}

/// Whether a git remote, over any protocol, leads to a repository of the server at `server_url`.
pub(crate) fn is_remote_of(remote: &str, repository: &str, server_url: &str) -> bool {
    let on_web = |address: &str| {
        let url = parse_web_url(address)?;
        Some((url.host_str()?.to_owned(), url.port(), url.path().to_owned()))
    };
    let own = on_web(repository).or_else(|| {
        let (server, ..) = on_web(server_url)?;
        Some((server, None, repository.to_owned()))
    });
    let Some((own_host, own_port, own_path)) = own else { return false };
    if let Some((host, port, path)) = on_web(remote) {
        return !repository.starts_with('/')
            && (host, port) == (own_host, own_port)
            && is_same_repository(&path, &own_path);
    }
    let path = remote.strip_prefix("file://").unwrap_or(remote);
    if path.starts_with('/') {
        return is_same_repository(path, repository);
    }
    ssh_host_and_path(remote).is_some_and(|(host, path)| {
        // Some forges take ssh on port 443 at such a name.
        (host == own_host || host.strip_prefix("ssh.") == Some(&own_host))
            && is_same_repository(&path, &own_path)
    })
}

/// The canonical form of a forge's base address, without a final slash.
pub(crate) fn forge(pasted: &str) -> Result<String> {
    let url = url_on_forge(pasted.trim(), ApiRefusal::ForgeNotAddress)?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

/// The canonical form of a package registry's address, with a final slash.
pub(crate) fn registry(pasted: &str) -> Result<String> {
    let pasted = pasted.trim().trim_start_matches("sparse+");
    let url = parse_web_url(pasted).filter(|url| !has_login(url));
    let url = url.ok_or(ApiRefusal::RegistryNotAddress)?;
    check_encrypted(&url)?;
    Ok(format!("{}/", url[..url::Position::AfterPath].trim_end_matches('/')))
}

/// The canonical form of the address of a server that a host joins, without a final slash.
pub fn server_address(pasted: &str) -> Result<String> {
    let url = parse_web_url(pasted).filter(|url| !has_login(url));
    let url = url.ok_or(ApiRefusal::ServerNotAddress)?;
    check_encrypted(&url)?;
    Ok(url[..url::Position::AfterPath].trim_end_matches('/').to_owned())
}

/// The address, if it is an http or https one.
pub fn parse_web_url(pasted: &str) -> Option<Url> {
    Url::parse(pasted.trim()).ok().filter(|url| matches!(url.scheme(), "https" | "http"))
}

/// The host and the path of a git remote over ssh, in either of its forms.
pub(crate) fn ssh_host_and_path(remote: &str) -> Option<(String, String)> {
    let (before, after) = remote.split_once(':')?;
    let url = match before {
        "ssh" | "git+ssh" => Url::parse(remote).ok()?,
        _ if before.contains('/') || after.starts_with("//") => return None,
        _ => Url::parse(&format!("ssh://{before}/{after}")).ok()?,
    };
    Some((url.host_str()?.to_lowercase(), url.path().to_owned()))
}

/// Whether an address has a user's name or a password in it.
pub fn has_login(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

pub(crate) fn check_encrypted(url: &Url) -> Result<()> {
    if url.scheme() == "http" && !is_loopback(url) {
        return Err(ApiRefusal::PlainHttpAddress);
    }
    Ok(())
}

fn url_on_forge(text: &str, otherwise: ApiRefusal) -> Result<Url> {
    let is_scp_like = text
        .split_once(':')
        .is_some_and(|(user_at_host, path)| user_at_host.contains('@') && !path.starts_with("//"));
    if is_scp_like || text.starts_with("ssh://") || text.starts_with("git+ssh://") {
        return Err(ApiRefusal::SshAddress);
    }
    let mut url = parse_web_url(text).ok_or(otherwise)?;
    if has_login(&url) {
        return Err(ApiRefusal::LoginInAddress);
    }
    check_encrypted(&url)?;
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_the_same_however_it_is_pasted() {
        let endings = ["", "/", ".git", ".git/", "?tab=readme#top", " \r\n"];
        for start in ["https://forge.example", " HTTPS://Forge.Example:443"] {
            for ending in endings {
                let pasted = format!("{start}/team/site{ending}");
                assert_eq!(repository(&pasted).unwrap(), "https://forge.example/team/site");
            }
        }
        assert_eq!(repository("/srv/site.git/").unwrap(), "/srv/site.git");
        assert_eq!(repository("http://[::1]:3000/a/b").unwrap(), "http://[::1]:3000/a/b");
    }

    #[test]
    fn a_remote_leads_to_its_repository_over_any_protocol_and_to_no_other() {
        let (on_forge, on_server) = ("https://forge.example/team/site", "/srv/site");
        for (remote, expected) in [
            ("https://me:dummy@forge.example/Team/site.git", [true, false]),
            ("git@forge.example:team/site.git", [true, false]),
            ("ssh://git@ssh.forge.example:443/team/site", [true, false]),
            ("https://forge.example:8443/team/site", [false, false]),
            ("https://forge.example/fork/site", [false, false]),
            ("git@other.example:team/site.git", [false, false]),
            ("me@kedalio.example:/srv/site/.git", [false, true]),
            ("file:///srv/site", [false, true]),
            ("me@other.example:/srv/site", [false, false]),
            ("https://kedalio.example/srv/site", [false, false]),
        ] {
            let leads_to = |repository| is_remote_of(remote, repository, "https://kedalio.example");
            assert_eq!([on_forge, on_server].map(leads_to), expected, "{remote}");
        }
    }

    #[test]
    fn a_server_takes_https_except_on_loopback() {
        assert_eq!(
            server_address(" https://Kedalio.example/#top\n").unwrap(),
            "https://kedalio.example"
        );
        assert_eq!(server_address("http://localhost:7700/").unwrap(), "http://localhost:7700");
        for pasted in ["http://kedalio.example", "http://localhost.example", "http://192.0.2.1"] {
            assert!(server_address(pasted).unwrap_err().to_string().contains("plain http"));
        }
        assert!(
            server_address("kedalio.example:7700").unwrap_err().to_string().contains("https://")
        );
    }

    #[test]
    fn an_address_that_cannot_work_says_what_to_use_and_keeps_its_secret() {
        let cases = [
            ("git@forge.example:team/site.git", "use the https address"),
            ("ssh://git@forge.example/team/site", "use the https address"),
            ("https://me:hunter2@forge.example/team/site", "kedalio forge add"),
            ("https://hunter2@forge.example/team/site", "kedalio forge add"),
            ("http://forge.example/team/site", "plain http"),
            ("https://forge.example/", "names no repository"),
            ("forge.example/team/site", "starts with https://"),
            ("ext::sh -c hunter2", "starts with https://"),
            ("", "absolute local path"),
        ];
        for (pasted, remedy) in cases {
            let message = repository(pasted).unwrap_err().to_string();
            assert!(message.contains(remedy) && !message.contains("hunter2"), "{message}");
        }
    }
}
