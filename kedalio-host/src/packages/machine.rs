//! What a host knows of package sources for all of its runs. Each part is found when first needed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};
use std::{fmt, fs};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use kedalio_api::http::client_builder;
use kedalio_api::packages::Index;
use parking_lot::Mutex;
use reqwest::{Certificate, Client};
use url::Url;

use super::formats::Sources;
use super::tools::Tool;
use super::trust::Roots;
use super::{SILENCE_TIMEOUT, is_loopback, owner};
use crate::fs_util::write_atomically;

const HOSTS_OF_AN_INDEX_MAX: usize = 16;

/// Sources that take time to find. The search starts when it is first awaited.
pub(super) type Search = Shared<BoxFuture<'static, Arc<Sources>>>;

pub(super) fn search(find: impl Future<Output = Sources> + Send + 'static) -> Search {
    // A task of its own, since whoever asked first may stop waiting.
    async { Arc::new(tokio::spawn(find).await.unwrap_or_default()) }.boxed().shared()
}

/// The package sources of a host's machine, and its connections to them.
pub(crate) struct MachinePackages {
    pub(super) tools: Vec<Search>,
    pub(super) roots: LazyLock<Roots>,
    /// Through the host's proxy, and without it.
    clients: [OnceLock<reqwest::Result<Client>>; 2],
    /// Where each index keeps its files. A tool with a warm cache goes there without asking the
    /// index, so this outlasts the host.
    download_hosts: Mutex<BTreeMap<Url, BTreeSet<Url>>>,
    file: PathBuf,
}

impl fmt::Debug for MachinePackages {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("MachinePackages").finish_non_exhaustive()
    }
}

impl MachinePackages {
    /// `folder` is the host's own.
    pub(crate) fn new(folder: &Path) -> Arc<Self> {
        let file = folder.join("download-hosts.json");
        let saved = fs::read(&file).ok().and_then(|saved| serde_json::from_slice(&saved).ok());
        let machine = Arc::new(Self {
            tools: Tool::ALL.into_iter().map(|tool| search(tool.sources())).collect(),
            roots: LazyLock::new(|| Roots::load(&owner::sources().authorities)),
            clients: Default::default(),
            download_hosts: Mutex::new(saved.unwrap_or_default()),
            file,
        });
        // The first run should not have to wait for these.
        let early = machine.clone();
        std::thread::spawn(move || _ = LazyLock::force(&early.roots));
        machine
    }

    pub(super) fn client(&self, url: &Url) -> Result<&Client, &reqwest::Error> {
        let is_local = is_loopback(url);
        let build = || {
            let roots = self.roots.all.iter().flat_map(|root| Certificate::from_der(root));
            client_builder(is_local).tls_certs_only(roots).read_timeout(SILENCE_TIMEOUT).build()
        };
        self.clients[usize::from(is_local)].get_or_init(build).as_ref()
    }

    pub(super) fn download_hosts(&self, index: &Index) -> BTreeSet<Url> {
        self.download_hosts.lock().get(index.url()).cloned().unwrap_or_default()
    }

    pub(super) fn remember(&self, index: &Index, address: Url) {
        let mut all = self.download_hosts.lock();
        let hosts = all.entry(index.url().clone()).or_default();
        if hosts.len() < HOSTS_OF_AN_INDEX_MAX
            && hosts.insert(address)
            && let Ok(saved) = serde_json::to_vec(&*all)
            && let Err(error) = write_atomically(&self.file, &saved)
        {
            tracing::warn!(%error, "an index's download host was not saved");
        }
    }
}
