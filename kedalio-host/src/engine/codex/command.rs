//! Builds the command line, environment and `config.toml` with which Codex runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use secrecy::ExposeSecret;
use serde_json::json;
use tokio::process::Command;

use super::hook_server::{self, HookServer};
use crate::driver::Launch;
use crate::engine::hook::TIMEOUT_SECONDS;
use crate::error::{At, Result};
use crate::fs_util::write_atomically;
use crate::meter::Meter;
use crate::sandbox::{ExtraPath, locate};

/// Codex keeps these read-only. In place of a missing one it puts an empty folder while a command
/// runs. They cannot be made writable, since a link of that name would then open its target too.
pub(super) const GUARDED_FOLDERS: [&str; 3] = [".agents", ".aws", ".codex"];

/// Where Codex itself finds programs, its bubblewrap among them. A set-up command can write to
/// folders on the user's `PATH`, so only the agent's commands get that one.
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The folder of Codex's settings and conversation. It is beside the working tree, because a file
/// that an agent put there could take its commands out of the sandbox.
fn home(launch: &Launch) -> PathBuf {
    launch.worktree.with_file_name("codex")
}

/// Writes the settings, and gives the command that reads them.
pub(super) fn prepare(
    program: &Path,
    launch: &Launch,
    meter: &Meter,
    hook_server: &HookServer,
) -> Result<Command> {
    let home = home(launch);
    // Codex will not keep its helper programs in a home that is inside its temporary folder.
    let temporary = home.join("tmp");
    fs::create_dir_all(&temporary).at(&temporary)?;
    let ignored = GUARDED_FOLDERS.map(|name| format!("/{name}/\n")).concat();
    write_atomically(&home.join("ignored"), ignored.as_bytes())?;
    write_atomically(&home.join("config.toml"), settings(launch, meter, hook_server).as_bytes())?;

    // The program from npm is a script that starts the real one.
    let node = locate(Path::new("node")).ok();
    let path = match node.as_deref().and_then(Path::parent) {
        Some(folder) => format!("{}:{SYSTEM_PATH}", folder.display()),
        None => SYSTEM_PATH.to_owned(),
    };
    let mut extras = Vec::from_iter(node.map(ExtraPath::Program));
    extras.push(ExtraPath::Private(home.clone()));
    let mut command = launch.sandbox.command(program, &extras)?;
    command
        .args(["app-server", "--strict-config"])
        .env("PATH", path)
        .env("CODEX_HOME", &home)
        .env("TMPDIR", temporary)
        .env("NO_COLOR", "1")
        .env("KEDALIO_METER_TOKEN", meter.token().expose_secret())
        .env("KEDALIO_HOOK_TOKEN", hook_server.token.expose_secret())
        // Codex runs `git status` outside its sandbox, and that would run an agent's filters.
        .env("GIT_DIR", "/dev/null");
    Ok(command)
}

fn settings(launch: &Launch, meter: &Meter, hook_server: &HookServer) -> String {
    let home = home(launch);
    let caches = launch.sandbox.caches();
    let caches: String =
        caches.iter().map(|cache| format!("{} = \"write\"\n", quoted(cache))).collect();
    let values = BTreeMap::from([
        ("worktree", quoted(&launch.worktree)),
        ("home", quoted(&home)),
        ("ignored", quoted(home.join("ignored"))),
        ("path", quoted(env::var_os("PATH").unwrap_or(SYSTEM_PATH.into()))),
        ("caches", caches),
        ("network", launch.network.is_some().to_string()),
        ("meter", quoted(meter.url())),
        ("team_tools", quoted(hook_server.url(hook_server::TEAM_TOOLS))),
        ("hooks", quoted(hook_server.url(hook_server::HOOKS))),
        ("timeout", TIMEOUT_SECONDS.to_string()),
    ]);
    // In one pass, since a path may hold an `@` too.
    let parts = include_str!("config.toml").split('@');
    parts.map(|part| values.get(part).map_or(part, String::as_str)).collect()
}

/// A JSON string is a valid TOML string too.
fn quoted(text: impl AsRef<Path>) -> String {
    json!(text.as_ref().to_string_lossy()).to_string()
}

/// Where Codex may leave an empty folder in a tree, when it is ended during a command.
pub(super) fn placeholders(worktree: &Path) -> Vec<PathBuf> {
    let paths = GUARDED_FOLDERS.iter().map(|name| worktree.join(name));
    paths.filter(|path| path.symlink_metadata().is_err()).collect()
}
