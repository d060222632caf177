//! Learns what a run may download, no sooner than it is needed.

use std::collections::{HashSet, VecDeque};
use std::io::Read;
use std::sync::Arc;

use axum::body::Bytes;
use flate2::read::GzDecoder;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kedalio_api::packages::{Download, Downloads, Index, IndexKind};
use kedalio_core::RunId;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use url::Url;

use super::formats::{self, Sources, pages};
use super::machine::{MachinePackages, Search, search};
use crate::git::GitStore;

/// The most that is kept of pages which nothing has needed yet, and so the longest page.
pub(super) const PAGE_BYTES_MAX: usize = 32 << 20;
const UNPACKED_BYTES_MAX: u64 = 256 << 20;

/// An index's page, as it was sent.
pub(super) struct Page {
    pub(super) index: Index,
    pub(super) url: Url,
    pub(super) body: Bytes,
}

impl Page {
    pub(super) fn text(&self) -> String {
        let mut unpacked = Vec::new();
        let mut gzip = GzDecoder::new(&self.body[..]).take(UNPACKED_BYTES_MAX);
        formats::text(if gzip.read_to_end(&mut unpacked).is_ok() { &unpacked } else { &self.body })
    }
}

pub(super) struct Discovery {
    machine: Arc<MachinePackages>,
    downloads: Arc<Mutex<Downloads>>,
    /// Adds what the team's first commit names.
    first_commit: Search,
    /// Most links lie below their index, and are never needed. So pages are parsed only on a miss.
    unread: Mutex<VecDeque<Page>>,
    reading: Arc<tokio::sync::Mutex<()>>,
    /// The indexes of which a page has passed.
    seen: Mutex<HashSet<Index>>,
}

impl Discovery {
    pub(super) fn new(
        machine: Arc<MachinePackages>,
        downloads: Downloads,
        store: Arc<GitStore>,
        run: RunId,
    ) -> Self {
        let downloads = Arc::new(Mutex::new(downloads));
        let shared = downloads.clone();
        let first_commit = search(async move {
            let files = store.files_at_team_start(&run, formats::is_read).await;
            let unread = |error: &_| tracing::warn!(%run, %error, "its lock files were not read");
            let files = files.inspect_err(unread).unwrap_or_default();
            let read = spawn_blocking(move || {
                let mut sources = Sources::default();
                files.iter().for_each(|(path, content)| sources.read(path, content));
                let mut downloads = shared.lock();
                sources.indexes.drain(..).for_each(|index| downloads.add_index(index));
                sources.files.drain(..).for_each(|file| downloads.add_locked(file));
                sources
            });
            read.await.unwrap_or_default()
        });
        let (unread, reading, seen) = Default::default();
        Self { machine, downloads, first_commit, unread, reading, seen }
    }

    /// Learns from one source after another, the quickest first, until `find` succeeds.
    pub(super) async fn search<T>(&self, find: impl Fn(&Downloads) -> Option<T>) -> Option<T> {
        // Always, since it may tell which of a private registry's addresses are pages.
        self.first_commit.clone().await;
        if let Some(found) = find(&self.downloads.lock()) {
            return Some(found);
        }
        self.read_pages().await;
        let mut tools: FuturesUnordered<_> = self.machine.tools.iter().cloned().collect();
        let mut indexes = Vec::new();
        loop {
            if let Some(found) = find(&self.with(indexes)) {
                return Some(found);
            }
            indexes = tools.next().await?.indexes.clone();
        }
    }

    /// Adds these indexes, and the download hosts that any run has learned for the run's indexes.
    fn with(&self, indexes: Vec<Index>) -> parking_lot::MutexGuard<'_, Downloads> {
        let mut downloads = self.downloads.lock();
        indexes.into_iter().for_each(|index| downloads.add_index(index));
        for index in downloads.indexes().to_vec() {
            for address in self.machine.download_hosts(&index) {
                match Index::new(IndexKind::Plain, address.as_str()) {
                    Some(crates) if index.kind() == IndexKind::Cargo => downloads.add_index(crates),
                    _ => downloads.add_host(&address),
                }
            }
        }
        downloads
    }

    pub(super) fn has_seen(&self, index: &Index) -> bool {
        self.seen.lock().contains(index)
    }

    pub(super) fn keep(&self, page: Page) {
        self.seen.lock().insert(page.index.clone());
        if page.index.kind() == IndexKind::Cargo {
            if let Some(crates) = formats::cargo_downloads(page.text().as_bytes()) {
                self.machine.remember(&page.index, crates.url().clone());
                self.downloads.lock().add_index(crates);
            }
            return;
        }
        let mut unread = self.unread.lock();
        unread.push_back(page);
        while unread.iter().map(|page| page.body.len()).sum::<usize>() > PAGE_BYTES_MAX {
            unread.pop_front();
        }
    }

    async fn read_pages(&self) {
        // Whoever needs a page that is being read waits here.
        let reading = self.reading.clone().lock_owned().await;
        let unread = std::mem::take(&mut *self.unread.lock());
        if unread.is_empty() {
            return;
        }
        let (machine, downloads) = (self.machine.clone(), self.downloads.clone());
        let read = spawn_blocking(move || {
            for page in unread {
                let links = pages::links(page.index.kind(), &page.text());
                let mut downloads = downloads.lock();
                let files = links
                    .iter()
                    .filter_map(|link| downloads.add_link(&page.index, &page.url, link));
                let origins: HashSet<_> = files.map(|file| file.origin()).collect();
                drop(downloads);
                let hosts = origins.iter().flat_map(|origin| origin.ascii_serialization().parse());
                hosts.for_each(|host| machine.remember(&page.index, host));
            }
            drop(reading);
        });
        let _ = read.await;
    }

    /// The pages that may name a file. A tool with a lock file or a warm cache skips them.
    pub(super) fn pages_for(&self, file: &Url) -> Vec<Download> {
        let downloads = self.downloads.lock();
        let mut indexes: Vec<_> = downloads.indexes().iter().collect();
        let links_there = |index: &&Index| {
            self.machine.download_hosts(index).iter().any(|host| host.origin() == file.origin())
        };
        if indexes.iter().any(links_there) {
            indexes.retain(links_there);
        }
        indexes.iter().filter_map(|index| downloads.permit(&index.page_for(file)?)).collect()
    }

    /// Notes a redirect, and returns the request that follows it.
    pub(super) fn redirect(&self, from: &Download, location: &str) -> Option<Download> {
        let mut downloads = self.downloads.lock();
        let to = downloads.add_redirect(from, location)?;
        downloads.permit(&to)
    }
}
