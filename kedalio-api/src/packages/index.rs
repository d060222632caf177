//! A package index: what lies below it, and which of its pages name downloads.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::Endpoint;

const ARCHIVES: [&str; 7] = [".whl", ".tgz", ".tar.gz", ".zip", ".tar.bz2", ".tar.xz", ".tar"];
/// What a Python installer adds to a file's address, to get only the file's metadata.
pub(super) const METADATA: &str = ".metadata";

/// How an index names its downloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexKind {
    /// In a JSON document for each package.
    Npm,
    /// In a page for each project.
    Python,
    /// In the one page that is its address, as for pip's `--find-links`.
    PythonLinks,
    /// In its `config.json`.
    Cargo,
    /// Not at all: it serves them itself, or redirects.
    Plain,
}

/// An address below which a run may download anything.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    kind: IndexKind,
    url: Url,
}

/// An HTTP or HTTPS address, without its credentials and fragment.
pub fn web_address(text: &str) -> Option<Url> {
    let mut url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.set_username("").and(url.set_password(None)).ok()?;
    url.set_fragment(None);
    Some(url)
}

/// What a program dials to reach `url`.
pub fn endpoint_of(url: &Url) -> Endpoint {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    Endpoint { host, port: url.port_or_known_default().unwrap_or_default() }
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

pub(super) fn is_archive(url: &Url) -> bool {
    ARCHIVES.iter().any(|ending| url.path().ends_with(ending))
}

impl Index {
    /// None for a folder on disk, or anything else that is not a web address.
    pub fn new(kind: IndexKind, address: &str) -> Option<Self> {
        let mut url = web_address(address)?;
        url.set_query(None);
        if kind != IndexKind::PythonLinks && !url.path().ends_with('/') {
            url.set_path(&format!("{}/", url.path()));
        }
        Some(Self { kind, url })
    }

    /// How it names its downloads.
    pub fn kind(&self) -> IndexKind {
        self.kind
    }

    /// Its address.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Whether `url` is below it, however a server decodes the path.
    pub fn contains(&self, url: &Url) -> bool {
        self.path_to(url).is_some()
    }

    fn path_to(&self, url: &Url) -> Option<String> {
        let rest = url.path().strip_prefix(self.url.path().trim_end_matches('/'))?;
        let is_below = url.origin() == self.url.origin() && rest.chars().take(1).all(|c| c == '/');
        // A server behind a proxy may decode twice, and some ignore what follows a semicolon.
        let rest = decoded(&decoded(rest));
        let climbs = rest.split(['/', '\\', ';']).any(|segment| segment.trim() == "..");
        (is_below && !climbs).then(|| rest.trim_matches('/').to_owned())
    }

    /// Whether the index itself writes what is at `url`. A package's own files name no downloads.
    pub fn has_page(&self, url: &Url) -> bool {
        let Some(path) = self.path_to(url).filter(|_| url.query().is_none()) else { return false };
        let depth = path.split('/').filter(|segment| !segment.is_empty()).count();
        match self.kind {
            IndexKind::Npm => depth == if path.starts_with('@') { 2 } else { 1 },
            IndexKind::Python => depth == 1 && url.path().ends_with('/'),
            IndexKind::PythonLinks => depth == 0,
            IndexKind::Cargo => path == "config.json",
            IndexKind::Plain => false,
        }
    }

    /// The page that would name this file, going by the file's name.
    pub fn page_for(&self, file: &Url) -> Option<Url> {
        let path = decoded(file.path());
        let page = match self.kind {
            IndexKind::Npm => npm_package(&path)?,
            IndexKind::Python => python_project(&path)? + "/",
            IndexKind::PythonLinks => python_project(&path).and(Some(String::new()))?,
            IndexKind::Cargo | IndexKind::Plain => return None,
        };
        web_address(&format!("{}{page}", self.url)).filter(|page| self.has_page(page))
    }
}

fn npm_package(path: &str) -> Option<String> {
    let mut segments = path.strip_suffix(".tgz")?.split_once("/-/")?.0.rsplit('/');
    let (name, scope) = (segments.next()?, segments.next().filter(|it| it.starts_with('@')));
    Some(scope.map_or_else(|| name.to_owned(), |scope| format!("{scope}%2f{name}")))
}

fn python_project(path: &str) -> Option<String> {
    let file = path.rsplit('/').next()?.trim_end_matches(METADATA);
    let name = match ARCHIVES.iter().find(|ending| file.ends_with(*ending))? {
        &".whl" => file.split_once('-')?.0,
        _ => file.rsplit_once('-')?.0,
    };
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    Some(words.join("-").to_lowercase())
}
