//! A project's settings for its runs' sandboxes, and the secrets that a host adds to them.

use std::collections::BTreeMap;

use crate::Secret;
use crate::macros::bodies;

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
        /// What each run may use.
        pub limits: ResourceLimits,
    }

    /// What all of a run's processes may use together. A limit that is left out has its default.
    #[derive(Copy, Default)]
    #[serde(default)]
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
        /// A name in lower case, or an IP address.
        pub host: String,
        /// The port.
        pub port: u16,
    }

    /// The secrets of a run's project, which only the run's host can read.
    #[derive(Default)]
    pub struct RunSecrets {
        /// Environment variables for the run's commands.
        pub variables: BTreeMap<String, SecretValue>,
        /// Private registries. Their tokens never enter the sandbox.
        pub registries: Vec<RegistryAccess>,
    }

    /// A private package registry, and its token.
    pub struct RegistryAccess {
        /// The token is sent only to addresses below this one.
        pub url: String,
        /// With a user, the token is sent as a password. With none, it is a bearer token.
        pub user: Option<String>,
        /// The token.
        pub token: Secret,
    }
}

/// The value of a secret variable: any text.
pub type SecretValue = crate::SigningSecret;
