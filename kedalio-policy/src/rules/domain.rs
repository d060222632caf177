//! Matches the host of a URL against `WebFetch(domain:…)` rules.

use url::{Host, Url};

use super::index::Key;
use super::wildcard::Wildcard;

/// The host of a URL, as patterns spell it.
pub(super) fn host_of(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.host_str()?.trim_end_matches('.').to_ascii_lowercase())
}

pub(super) struct Domain {
    /// From the last label to the first.
    labels: Vec<Wildcard>,
    /// It starts with `*.`, which stands for one label or more.
    has_subdomains: bool,
}

impl Domain {
    /// A host, with nothing around it.
    pub(super) fn exactly(pattern: &str) -> Option<Self> {
        let host = Host::parse(pattern.trim_end_matches('.')).ok()?.to_string();
        let mut labels: Vec<_> = host.rsplit('.').collect();
        let has_subdomains = labels.pop_if(|first| *first == "*").is_some();
        Some(Self { labels: labels.into_iter().map(Wildcard::new).collect(), has_subdomains })
    }

    /// The host in a pattern that may also have a scheme, a port or a path.
    pub(super) fn broadly(pattern: &str) -> Option<Self> {
        let rest = pattern.split_once("://").map_or(pattern, |(_, rest)| rest).trim();
        let authority = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
        let port = authority.rfind(':').filter(|&colon| !authority[colon..].contains(']'));
        Self::exactly(&authority[..port.unwrap_or(authority.len())])
    }

    /// Whether anyone can register a name that it matches, as with `*` and `*.com`.
    pub(super) fn is_open(&self) -> bool {
        let is_wild = |label: &Wildcard| label.pieces().len() > 1;
        (self.has_subdomains && self.labels.len() < 2) || self.labels.iter().take(2).any(is_wild)
    }

    pub(super) fn matches(&self, host: &str) -> bool {
        let mut labels = host.rsplit('.');
        self.labels.iter().all(|own| labels.next().is_some_and(|label| own.matches(label)))
            && labels.next().is_some() == self.has_subdomains
    }

    /// The labels that every match ends with, as one of [`keys_of`] of each.
    pub(super) fn key(&self, tool: Key) -> Key {
        let plain = self.labels.iter().take_while(|label| label.pieces().len() == 1);
        plain.fold(tool, |key, label| key.then(Key::of(label.start())))
    }
}

pub(super) fn keys_of(tool: Key, host: &str) -> impl Iterator<Item = Key> {
    host.rsplit('.').scan(tool, |key, label| {
        *key = key.then(Key::of(label));
        Some(*key)
    })
}
