//! A project's settings for its runs' sandboxes, and edits of them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use kedalio_core::{Isolation, rule_for_host};

use crate::macros::bodies;
use crate::{ApiRefusal, McpServer, Result};

/// The longest value of a variable or a secret. Linux allows four times as much.
pub(crate) const VALUE_BYTES_MAX: usize = 32 * 1024;
/// The most variables of a project, and likewise secrets, registries and local services.
pub(crate) const ENTRIES_MAX: usize = 100;
const NAME_BYTES_MAX: usize = 128;

/// Variables that Kedalio or bash sets.
const RESERVED_NAMES: [&str; 12] = [
    "BASHOPTS",
    "BASH_ENV",
    "ENV",
    "EUID",
    "HOME",
    "IFS",
    "PATH",
    "PPID",
    "SHELL",
    "SHELLOPTS",
    "TMPDIR",
    "UID",
];
/// Variables that Kedalio sets, or that configure an engine or the loading of programs.
const RESERVED_PREFIXES: [&str; 2] = ["GIT_CONFIG", "KEDALIO_"];

bodies! {
    /// How a project's sandboxes differ from the closed default.
    #[derive(Default)]
    #[serde(default)]
    pub struct SandboxSettings {
        /// Whether runs share the host's network, so that no connection is decided.
        pub is_network_open: bool,
        /// Whether runs can read the owner's ordinary files.
        pub are_files_open: bool,
        /// Services on the host or a private network that runs may reach.
        pub local_services: Vec<Endpoint>,
        /// Environment variables for the runs' commands.
        pub variables: BTreeMap<String, String>,
        /// The MCP servers that its agents get, by name.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub mcp_servers: BTreeMap<String, McpServer>,
        /// What each run may use.
        pub limits: ResourceLimits,
    }

    /// An edit of [`SandboxSettings`]. What it does not name stays, so it loses no other edit.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct SandboxChange {
        /// Opens or closes the network.
        pub is_network_open: Option<bool>,
        /// Opens or closes the owner's files.
        pub are_files_open: Option<bool>,
        /// Local services to take away, if they are there.
        pub remove_local_services: Vec<Endpoint>,
        /// Local services to add, unless they are there.
        pub add_local_services: Vec<Endpoint>,
        /// Variables to set. Null unsets one.
        pub variables: BTreeMap<String, Option<String>>,
        /// MCP servers to take away, if they are there.
        pub remove_mcp_servers: Vec<String>,
        /// MCP servers to add or replace.
        pub mcp_servers: BTreeMap<String, McpServer>,
        /// Limits to set. Zero gives one its default again.
        pub limits: ResourceLimits,
    }

    /// What all of a run's processes may use together. A limit that is left out has its default.
    #[derive(Copy, Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct ResourceLimits {
        /// Memory, in MiB.
        pub memory_mib: Option<u32>,
        /// Processes and threads.
        pub processes: Option<u32>,
        /// Disk space, in MiB.
        pub disk_mib: Option<u32>,
    }

    /// A host and a TCP port.
    #[derive(Eq, Hash)]
    #[serde(deny_unknown_fields)]
    pub struct Endpoint {
        /// A name in lower case, or an IPv4 address.
        pub host: String,
        /// The port.
        pub port: u16,
    }
}

impl SandboxSettings {
    /// How far a sandbox with these settings confines a run.
    pub fn isolation(&self) -> Isolation {
        if self.is_network_open || self.are_files_open {
            Isolation::Open
        } else {
            Isolation::Closed
        }
    }

    pub(crate) fn changed(mut self, change: SandboxChange) -> Result<Self> {
        self.is_network_open = change.is_network_open.unwrap_or(self.is_network_open);
        self.are_files_open = change.are_files_open.unwrap_or(self.are_files_open);
        for service in change.remove_local_services {
            let service = service.normalized()?;
            self.local_services.retain(|kept| *kept != service);
        }
        for service in change.add_local_services {
            let service = service.normalized()?;
            if !self.local_services.contains(&service) {
                self.local_services.push(service);
            }
        }
        for (name, value) in change.variables {
            let Some(value) = value else {
                self.variables.remove(&name);
                continue;
            };
            check_variable(&name, &value)?;
            self.variables.insert(name, value);
        }
        self.mcp_servers.retain(|name, _| !change.remove_mcp_servers.contains(name));
        for (name, server) in change.mcp_servers {
            let server = server.checked(&name)?;
            self.mcp_servers.insert(name, server);
        }
        check_entry_count(self.mcp_servers.len())?;
        check_entry_count(self.variables.len().max(self.local_services.len()))?;
        let limit = |new: Option<u32>, old| new.or(old).filter(|limit| *limit > 0);
        let (new, old) = (change.limits, self.limits);
        self.limits = ResourceLimits {
            memory_mib: limit(new.memory_mib, old.memory_mib),
            processes: limit(new.processes, old.processes),
            disk_mib: limit(new.disk_mib, old.disk_mib),
        };
        Ok(self)
    }
}

impl SandboxChange {
    /// Whether it names no setting.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Endpoint {
    fn normalized(self) -> Result<Self> {
        let host = self.host.trim().trim_end_matches('.').to_ascii_lowercase();
        if self.port == 0 || rule_for_host(&host).is_err() {
            return Err(ApiRefusal::LocalServiceInvalid);
        }
        Ok(Self { host, ..self })
    }
}

impl FromStr for Endpoint {
    type Err = ApiRefusal;

    fn from_str(typed: &str) -> Result<Self> {
        let (host, port) = typed.trim().rsplit_once(':').ok_or(ApiRefusal::LocalServiceInvalid)?;
        let port = port.parse().map_err(|_| ApiRefusal::LocalServiceInvalid)?;
        Self { host: host.to_owned(), port }.normalized()
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

/// Refuses a name that a project cannot give to a variable. The error does not repeat a malformed
/// one, which may be a secret that was typed in its place.
pub fn check_variable_name(name: &str) -> Result<()> {
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_identifier || name.len() > NAME_BYTES_MAX {
        return Err(ApiRefusal::VariableNameInvalid);
    }
    if RESERVED_NAMES.contains(&name)
        || RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    {
        return Err(ApiRefusal::VariableReserved { name: name.to_owned() });
    }
    Ok(())
}

pub(crate) fn check_variable(name: &str, value: &str) -> Result<()> {
    check_variable_name(name)?;
    if value.len() > VALUE_BYTES_MAX || value.contains('\0') {
        let (name, kib) = (name.to_owned(), VALUE_BYTES_MAX / 1024);
        return Err(ApiRefusal::VariableValueInvalid { name, kib });
    }
    Ok(())
}

/// Refuses more variables, secrets, registries or local services than a project can have.
pub fn check_entry_count(entries: usize) -> Result<()> {
    if entries > ENTRIES_MAX {
        return Err(ApiRefusal::TooManySandboxEntries { max: ENTRIES_MAX });
    }
    Ok(())
}
