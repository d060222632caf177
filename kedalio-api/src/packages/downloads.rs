//! The addresses that one run may download from, and the rules by which it learns more.

use std::collections::{HashMap, HashSet};

use url::{Position, Url};

use super::index::{Index, IndexKind, METADATA, decoded, endpoint_of, is_archive, web_address};
use crate::Endpoint;

/// Past this many, what pages and redirects have named is forgotten, and is looked up again.
const LEARNED_MAX: usize = 200_000;

/// A request that may be sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Download {
    /// Where it goes.
    pub url: Url,
    /// If not, its host may be anyone's, and must get nothing that the run wrote.
    pub is_below_index: bool,
    /// The index whose downloads the answer names.
    pub page_of: Option<Index>,
}

/// What one run may download.
#[derive(Debug, Default)]
pub struct Downloads {
    indexes: Vec<Index>,
    endpoints: HashSet<Endpoint>,
    /// These three are keyed by the decoded address, since tools encode one in different ways.
    locked: HashMap<String, Url>,
    learned: HashMap<String, Url>,
    moved_pages: HashMap<String, Index>,
}

fn key(url: &Url) -> String {
    format!("{}{}", &url[..Position::BeforePath], decoded(&url[Position::BeforePath..]))
}

impl Downloads {
    /// Allows all that is below an index.
    pub fn add_index(&mut self, index: Index) {
        if !self.indexes.contains(&index) {
            self.add_host(index.url());
            self.indexes.push(index);
        }
    }

    /// Allows a file that a lock file names.
    pub fn add_locked(&mut self, file: Url) {
        self.add_host(&file);
        self.locked.insert(key(&file), file);
    }

    /// Counts the host of `url` as a package host. That alone allows nothing there.
    pub fn add_host(&mut self, url: &Url) {
        self.endpoints.insert(endpoint_of(url));
    }

    /// Allows an archive that a page of `index` links to, and returns its address.
    pub fn add_link(&mut self, index: &Index, page: &Url, link: &str) -> Option<Url> {
        let file = web_address(page.join(link).ok()?.as_str()).filter(is_archive)?;
        // An author may have written the link. Only a certificate shows that its name does not
        // lead to a private service, but the owner of a plain index has done without those.
        let is_sound = file.scheme() == "https" || index.url().scheme() == "http";
        is_sound.then(|| self.learn(file.clone())).and(Some(file))
    }

    /// Allows the address that `from` was redirected to, unless the run may have chosen it.
    pub fn add_redirect(&mut self, from: &Download, location: &str) -> Option<Url> {
        let to = web_address(from.url.join(location).ok()?.as_str())?;
        let is_plain_index = from.is_below_index && from.url.scheme() == "http";
        let is_sound = to.scheme() == "https" || is_plain_index || to.origin() == from.url.origin();
        if !is_sound || from.is_below_index && may_be_chosen(&from.url, &to) {
            return None;
        }
        self.learn(to.clone());
        if let Some(index) = &from.page_of {
            self.moved_pages.insert(key(&to), index.clone());
        }
        Some(to)
    }

    fn learn(&mut self, url: Url) {
        if self.learned.len() >= LEARNED_MAX {
            self.learned.clear();
            self.moved_pages.clear();
        }
        self.add_host(&url);
        self.learned.insert(key(&url), url);
    }

    /// The indexes, in the order in which they were added.
    pub fn indexes(&self) -> &[Index] {
        &self.indexes
    }

    /// Whether this is a package host.
    pub fn has_host(&self, endpoint: &Endpoint) -> bool {
        self.endpoints.contains(endpoint)
    }

    /// What to send when a run asks for `url`, if anything.
    pub fn permit(&self, url: &Url) -> Option<Download> {
        let key = key(url);
        // At an address that several indexes share, cargo's one page could pass for a package's.
        let pages_of = self.indexes.iter().filter(|index| index.has_page(url));
        let page_of = pages_of.min_by_key(|index| index.kind() != IndexKind::Cargo);
        let page_of = page_of.or(self.moved_pages.get(&key)).cloned();
        if self.indexes.iter().any(|index| index.contains(url)) {
            return Some(Download { url: url.clone(), is_below_index: true, page_of });
        }
        let listed = |key: &str| self.locked.get(key).or(self.learned.get(key)).cloned();
        let url = listed(&key).or_else(|| {
            let mut file = listed(&key.contains(METADATA).then(|| key.replacen(METADATA, "", 1))?)?;
            file.set_path(&format!("{}{METADATA}", file.path()));
            (self::key(&file) == key).then_some(file)
        })?;
        Some(Download { url, is_below_index: false, page_of })
    }
}

/// Whether a server may have taken the target of its redirect from the request.
fn may_be_chosen(request: &Url, target: &Url) -> bool {
    let path = decoded(&decoded(request.path())).to_lowercase();
    let names_a_host = ["//", "\\", ":"].iter().any(|mark| path.contains(mark))
        || path.contains(&endpoint_of(target).host);
    request.query().is_some() || names_a_host && target.origin() != request.origin()
}
