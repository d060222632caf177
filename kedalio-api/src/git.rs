//! The one safe way to start `git`, shared by hosts, the service and the command line.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

/// The variables that tell git whose configuration to read, and where to look for a repository.
const USER_VARIABLES: &str = "HOME XDG_CONFIG_HOME SUDO_UID GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_NOSYSTEM GIT_CEILING_DIRECTORIES GIT_DISCOVERY_ACROSS_FILESYSTEM";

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
    git.env_clear().stdin(Stdio::null()).arg("-C").arg(folder);
    let inherited = |name| Some((name, env::var_os(name)?));
    match config {
        Config::Isolated => git.env("GIT_CONFIG_NOSYSTEM", "1"),
        Config::User => git.envs(USER_VARIABLES.split(' ').filter_map(inherited)),
    };
    git.envs(inherited("PATH")).env("GIT_TERMINAL_PROMPT", "0");
    // A partial clone would fetch what it lacks, by commands from its own configuration.
    git.env("GIT_NO_LAZY_FETCH", "1");
    // `git status` would rewrite the index, and run the repository's file watcher.
    git.env("GIT_OPTIONAL_LOCKS", "0").args(["-c", "core.fsmonitor=false"]);
    git
}
