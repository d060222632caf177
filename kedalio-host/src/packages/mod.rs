//! The package proxy: a run downloads through it, and can upload nothing.
//!
//! It ships no list of hosts. It learns them from the owner's settings and package managers, from
//! the team's first commit, and from what the indexes named there answer. It ends the run's TLS
//! with an authority of its own, and sends on what [`Downloads`] permits as a new request.

mod authority;
mod discovery;
mod formats;
mod machine;
mod owner;
mod server;
mod tools;
mod trust;
mod upstream;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs};

use kedalio_api::packages::{Downloads, Index, IndexKind, endpoint_of};
use kedalio_api::{Endpoint, RegistryAccess};
use kedalio_core::RunId;
use tempfile::TempDir;
use url::Url;

use self::authority::Authority;
use self::discovery::Discovery;
pub(crate) use self::machine::MachinePackages;
use crate::error::{At, HostError, Result};
use crate::git::GitStore;
use crate::sandbox::Additions;

/// Every JVM reads its options from this variable.
const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// How long a registry may send nothing. A mirror is silent while it fetches a file itself.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(10 * 60);

/// What one run's proxy is made from.
#[derive(Debug)]
pub(crate) struct PackageSpec {
    pub(crate) machine: Arc<MachinePackages>,
    pub(crate) run: RunId,
    pub(crate) store: Arc<GitStore>,
    /// A folder that no agent sees, for the proxy's files.
    pub(crate) folder: PathBuf,
    /// The project's variables, which may name indexes.
    pub(crate) variables: BTreeMap<String, String>,
    pub(crate) registries: Vec<RegistryAccess>,
}

/// A host that serves packages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackageHost {
    /// Whether the proxy adds a token to some requests there.
    pub(crate) has_token: bool,
}

/// Why a request to a package host was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PackageRefusal {
    Upload,
    UnlistedFile,
}

/// One run's way to package hosts.
pub(crate) struct PackageProxy(Arc<Inner>);

struct Inner {
    machine: Arc<MachinePackages>,
    authority: Authority,
    discovery: Discovery,
    registries: Vec<(Index, RegistryAccess)>,
    loopback: Vec<Endpoint>,
    files: Vec<(PathBuf, PathBuf)>,
    variables: Vec<(String, String)>,
    _folder: TempDir,
}

impl fmt::Debug for PackageProxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("PackageProxy").finish_non_exhaustive()
    }
}

impl PackageProxy {
    /// Runs no program and makes no connection.
    pub(crate) fn open(spec: PackageSpec) -> Result<Self> {
        let PackageSpec { machine, run, store, folder, variables: project, registries } = spec;
        let failed = |error| HostError::Run(format!("no certificate could be made: {error}"));
        let authority = Authority::new().map_err(failed)?;
        let index = |access: &RegistryAccess| Index::new(IndexKind::Plain, &access.url);
        let registries: Vec<_> =
            registries.into_iter().filter_map(|access| Some((index(&access)?, access))).collect();

        let mut sources = owner::sources();
        project.iter().for_each(|(name, value)| sources.read_variable(name, value));
        let mut downloads = Downloads::default();
        let private = registries.iter().map(|(index, _)| index.clone());
        sources.indexes.into_iter().chain(private).for_each(|index| downloads.add_index(index));
        let local = downloads.indexes().iter().map(Index::url).filter(|url| is_loopback(url));
        let mut loopback: Vec<_> = local.map(endpoint_of).collect();
        loopback.sort_by_key(|endpoint| (endpoint.port, endpoint.host.clone()));
        loopback.dedup();

        let folder = fs::create_dir_all(&folder)
            .and_then(|()| TempDir::with_prefix_in("packages-", &folder))
            .at(&folder)?;
        let files = write_files(folder.path(), &machine, &authority)?;
        let java = [trust::java_option(), owner::java_home_option()];
        let java: Vec<_> = java.into_iter().chain(project.get(JAVA_OPTIONS).cloned()).collect();
        let mut variables = owner::index_variables();
        variables.retain(|(name, _)| !project.keys().any(|own| own.eq_ignore_ascii_case(name)));
        variables.extend(trust::variables().chain([(JAVA_OPTIONS.to_owned(), java.join(" "))]));
        Ok(Self(Arc::new(Inner {
            discovery: Discovery::new(machine.clone(), downloads, store, run),
            machine,
            authority,
            registries,
            loopback,
            files,
            variables,
            _folder: folder,
        })))
    }

    /// Makes a sandbox's tools trust the proxy, and gives them the owner's choice of indexes.
    pub(crate) fn add_to(&self, additions: &mut Additions) {
        additions.files.extend(self.0.files.iter().cloned());
        let variables = self.0.variables.iter().cloned();
        additions.variables.extend(variables.map(|(name, value)| (name, Some(value.into()))));
    }

    /// Whether this is a package host. Before it says no, it waits for every source.
    pub(crate) async fn find(&self, endpoint: &Endpoint) -> Option<PackageHost> {
        self.0.discovery.search(|downloads| downloads.has_host(endpoint).then_some(())).await?;
        let mut registries = self.0.registries.iter();
        let has_token = registries.any(|(index, _)| endpoint_of(index.url()) == *endpoint);
        Some(PackageHost { has_token })
    }

    /// The registries on the host's own loopback. Only the owner's settings can name one: in a
    /// repository, such an address usually means a server that its tests start.
    pub(crate) async fn loopback_endpoints(&self) -> Vec<Endpoint> {
        self.0.loopback.clone()
    }
}

/// Returns each file's path in the sandbox, and on the host.
fn write_files(
    folder: &Path,
    machine: &MachinePackages,
    authority: &Authority,
) -> Result<Vec<(PathBuf, PathBuf)>> {
    let roots = machine.roots.files_with(authority.certificate());
    let write = |(name, content)| {
        let source = folder.join(name);
        fs::write(&source, content).at(&source)?;
        Ok((Path::new(trust::FOLDER).join(name), source))
    };
    roots.into_iter().map(write).collect()
}

fn is_loopback(url: &Url) -> bool {
    let host = endpoint_of(url).host;
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
