//! Finds the `bwrap` program, checks that it works, and builds its command line.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use super::environment;
use super::layout::{Layout, Mount};
use crate::platform::check_linux;

const PROGRAM_VARIABLE: &str = "KEDALIO_BUBBLEWRAP";
const CHECK_TIMEOUT: Duration = Duration::from_secs(60);

const ISOLATION: [&str; 7] = [
    "--unshare-user",
    "--unshare-pid",
    "--unshare-ipc",
    "--new-session",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
];
/// Root may write these with no capability at all, and the kernel runs what some of them name.
const KERNEL_SETTINGS: [&str; 5] =
    ["/proc/sys", "/proc/sysrq-trigger", "/proc/acpi", "/proc/fs", "/proc/scsi"];

const INSTALL: &str = "Install the package bubblewrap (`sudo apt install bubblewrap`, or `dnf`)";
const PERMIT: &str = "Let it make user namespaces: on Ubuntu give it an AppArmor profile, and in a \
                      container relax seccomp and unmask /proc, as docs/sandbox.md shows";

/// A bubblewrap that works here.
#[derive(Clone, Debug)]
pub(super) struct Bubblewrap(PathBuf);

impl Bubblewrap {
    pub(super) async fn find() -> Result<Self, String> {
        let problem = |cause: &str, remedy: &str| {
            format!(
                "Agents run in a sandbox, and {cause}. {remedy}, and start the host again. Or, to \
                 let agents work with all of your rights, turn it off: `kedalio hosts set NAME --sandbox off`."
            )
        };
        check_linux()?;
        let named = env::var_os(PROGRAM_VARIABLE).filter(|name| !name.is_empty());
        let name = PathBuf::from(named.unwrap_or("bwrap".into()));
        let remedy = format!("{INSTALL} or name it in {PROGRAM_VARIABLE}");
        let program = environment::locate(&name);
        let bubblewrap = Self(program.map_err(|error| problem(&error.to_string(), &remedy))?);
        match bubblewrap.check(&Layout::new(Mount::ReadOnly)).await {
            Ok(()) => Ok(bubblewrap),
            Err(stderr) => {
                Err(problem(&format!("bubblewrap cannot make one here ({stderr})"), PERMIT))
            }
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    pub(super) async fn check(&self, layout: &Layout) -> Result<(), String> {
        let mut arguments = self.arguments(layout, Path::new("/"));
        arguments.extend(["/bin/sh", "-c", ":"].map(OsString::from));
        let mut command = Command::new(&arguments[0]);
        command.args(&arguments[1..]).env_clear().stdin(Stdio::null()).kill_on_drop(true);
        let output = tokio::time::timeout(CHECK_TIMEOUT, command.output()).await;
        let output =
            output.map_err(|_| "it does not answer")?.map_err(|error| error.to_string())?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        if output.status.success() { Ok(()) } else { Err(stderr.trim().to_owned()) }
    }

    /// A command line, up to the program that is to run in `folder`.
    pub(super) fn arguments(&self, layout: &Layout, folder: &Path) -> Vec<OsString> {
        let mut arguments = vec![self.0.clone().into()];
        arguments.extend(ISOLATION.map(OsString::from));
        arguments.extend(layout.options());
        if rustix::process::getuid().is_root() {
            // Root needs this one to make a sandbox inside, as Codex does.
            arguments.extend(["--cap-add", "CAP_SETFCAP"].map(OsString::from));
            let read_only = KERNEL_SETTINGS.iter().flat_map(|path| ["--ro-bind-try", path, path]);
            arguments.extend(read_only.map(OsString::from));
        }
        arguments.extend(["--chdir".into(), folder.into()]);
        arguments
    }
}
