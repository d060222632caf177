//! The `bwrap` program: finding it, trying it, and its command line.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use super::environment;
use super::layout::{Layout, Mount};

const PROGRAM_VARIABLE: &str = "KEDALIO_BUBBLEWRAP";
const TRIAL_TIMEOUT: Duration = Duration::from_secs(60);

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
        if !cfg!(target_os = "linux") {
            return Err("Agents run only on Linux. Start the host on a Linux machine.".into());
        }
        let named = env::var_os(PROGRAM_VARIABLE).filter(|it| !it.is_empty());
        let name = PathBuf::from(named.unwrap_or("bwrap".into()));
        let Some(program) = environment::locate(&name) else {
            let cause = format!("there is no program `{}`", name.display());
            return Err(problem(&cause, &format!("{INSTALL} or name it in {PROGRAM_VARIABLE}")));
        };
        let bubblewrap = Self(program);
        match bubblewrap.try_out(&Layout::new(Mount::Shown)).await {
            Ok(()) => Ok(bubblewrap),
            Err(said) => Err(problem(&format!("bubblewrap cannot make one here ({said})"), PERMIT)),
        }
    }

    pub(super) async fn try_out(&self, layout: &Layout) -> Result<(), String> {
        let mut words = self.words(layout, Path::new("/"));
        words.extend(["/bin/sh", "-c", ":"].map(OsString::from));
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env_clear().stdin(Stdio::null()).kill_on_drop(true);
        let output = tokio::time::timeout(TRIAL_TIMEOUT, command.output()).await;
        let output =
            output.map_err(|_| "it does not answer")?.map_err(|error| error.to_string())?;
        match output.status.success() {
            true => Ok(()),
            false => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        }
    }

    /// A command line, up to the program that is to run in `folder`.
    pub(super) fn words(&self, layout: &Layout, folder: &Path) -> Vec<OsString> {
        let mut words = vec![self.0.clone().into()];
        words.extend(ISOLATION.map(OsString::from));
        words.extend(layout.options());
        if rustix::process::getuid().is_root() {
            // Root needs this one to make a sandbox inside, as Codex does.
            words.extend(["--cap-add", "CAP_SETFCAP"].map(OsString::from));
            let read_only = KERNEL_SETTINGS.iter().flat_map(|it| ["--ro-bind-try", it, it]);
            words.extend(read_only.map(OsString::from));
        }
        words.extend(["--chdir".into(), folder.into()]);
        words
    }
}
