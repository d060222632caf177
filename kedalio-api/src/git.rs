//! The one safe way to start `git`, shared by hosts, the service and the command line.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::ForgeAccess;

/// The variables that tell git whose configuration to read, and where to look for a repository.
const USER_VARIABLES: &str = "HOME XDG_CONFIG_HOME SUDO_UID GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_NOSYSTEM GIT_CEILING_DIRECTORIES GIT_DISCOVERY_ACROSS_FILESYSTEM";

/// `printf` is built into the shell, so the token is no process's argument.
const CREDENTIAL_HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$FORGE_USER" "$FORGE_TOKEN"; }; f"#;

/// This machine's variables, each with the name under which git reads it. Later ones win.
const CA_VARIABLES: [(&str, &str); 4] = [
    ("SSL_CERT_FILE", "GIT_SSL_CAINFO"),
    ("SSL_CERT_DIR", "GIT_SSL_CAPATH"),
    ("GIT_SSL_CAINFO", "GIT_SSL_CAINFO"),
    ("GIT_SSL_CAPATH", "GIT_SSL_CAPATH"),
];
const PROXIES: [&str; 6] =
    ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"];
const IDLE_SECONDS_MAX: &str = "60";

/// Settings and variables for one git. Both travel in its environment, so they may hold secrets.
#[derive(Clone, Default)]
pub struct Environment {
    /// Keys of git's configuration, with their values.
    pub settings: Vec<(String, OsString)>,
    /// Environment variables.
    pub variables: Vec<(String, OsString)>,
}

/// Which configuration git reads beside the repository's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Config {
    /// None.
    Isolated,
    /// The user's and the system's, which say whose repositories to trust and what to ignore.
    User,
}

/// A `git` that works in `folder`, for the caller to add a subcommand to and run.
///
/// It inherits no secret, and no variable such as `GIT_DIR` that would point it at another
/// repository. It never prompts, and a command that only reads changes nothing.
pub fn command(folder: &Path, config: Config) -> Command {
    let mut git = Command::new("git");
    // With `env_clear`, or a `PATH` of its own, each start would fork a copy of this process.
    for (name, _) in env::vars_os().filter(|(name, _)| name != "PATH") {
        git.env_remove(name);
    }
    git.stdin(Stdio::null()).arg("-C").arg(folder);
    let inherited = |name| Some((name, env::var_os(name)?));
    match config {
        Config::Isolated => git.env("GIT_CONFIG_NOSYSTEM", "1"),
        Config::User => git.envs(USER_VARIABLES.split(' ').filter_map(inherited)),
    };
    git.env("GIT_TERMINAL_PROMPT", "0");
    // A partial clone would fetch what it lacks, by commands from its own configuration.
    git.env("GIT_NO_LAZY_FETCH", "1");
    // `git status` would rewrite the index, and run the repository's file watcher.
    git.env("GIT_OPTIONAL_LOCKS", "0").args(["-c", "core.fsmonitor=false"]);
    git
}

/// The keys and values that `git config --list -z` prints. A key with no value is true.
pub fn listed_settings(output: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    output.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")))
}

/// The value that counts for `key` in that output, which is its last.
pub fn listed_setting<'a>(output: &'a str, key: &str) -> Option<&'a str> {
    listed_settings(output).rfind(|(name, _)| *name == key).map(|(_, value)| value)
}

impl Environment {
    /// For a server that gets no login: this machine's certificates, and its proxies unless the
    /// server `is_loopback`.
    pub fn for_network(is_loopback: bool) -> Self {
        let proxies = PROXIES.into_iter().filter(|_| !is_loopback).map(|name| (name, name));
        let inherited = |(ours, gits): (&str, &str)| Some((gits.to_owned(), env::var_os(ours)?));
        let variables = CA_VARIABLES.into_iter().chain(proxies).filter_map(inherited).collect();
        let limits = [("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", IDLE_SECONDS_MAX)];
        Self { settings: limits.map(|(key, value)| (key.into(), value.into())).into(), variables }
    }

    /// For a forge. Git takes a private authority's certificates only as a file.
    pub fn for_forge(ForgeAccess { forge, token }: &ForgeAccess, ca_file: Option<&Path>) -> Self {
        let mut this = Self::for_network(forge.is_loopback());
        this.settings.extend([
            // Tied to the forge, so that a proxy that asks for a password gets none.
            (format!("credential.{}.helper", forge.url), CREDENTIAL_HELPER.into()),
            ("http.followRedirects".into(), "false".into()),
        ]);
        this.variables.extend(ca_file.map(|file| ("GIT_SSL_CAINFO".into(), file.into())));
        this.variables.push(("FORGE_USER".into(), forge.git_user().into()));
        this.variables.push(("FORGE_TOKEN".into(), token.expose().into()));
        this
    }

    /// All of it as variables.
    pub fn into_variables(mut self) -> Vec<(String, OsString)> {
        self.variables.push(("GIT_CONFIG_COUNT".into(), self.settings.len().to_string().into()));
        for (number, (key, value)) in self.settings.into_iter().enumerate() {
            self.variables.push((format!("GIT_CONFIG_KEY_{number}"), key.into()));
            self.variables.push((format!("GIT_CONFIG_VALUE_{number}"), value));
        }
        self.variables
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Environment").finish_non_exhaustive()
    }
}
