//! The reaper: a process that kills all that an engine started when the run ends or the host dies.
//!
//! The reaper relays its standard input to the engine, and acts when that input is closed. The
//! kernel closes it however the host exits, `kill -9` included.
//!
//! It runs outside the sandbox, where no agent can reach it, as a Linux subreaper. So the sandbox's
//! first process, which ends only after all others, becomes its child when bubblewrap exits. With
//! no sandbox, so does each command that detaches itself (`&`, `setsid`, a double fork).

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, TryLockError};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};

use crate::fs_util::list_folder;
use crate::namespace;
use crate::platform::{adopt_orphans, die_with_parent};

/// The hidden first argument with which a host starts its own program again as a reaper. A program
/// that runs a [`Host`](crate::Host) must check for it before anything else, and call
/// [`reaper_main`].
pub const REAPER_ARGUMENT: &str = "--internal-keeper";

/// Unlike the program's path, this still names the running program after an upgrade replaces it.
const THIS_PROGRAM: &str = "/proc/self/exe";
const ROLE_REAP: &str = "reap";
const ROLE_REAP_SANDBOX: &str = "reap-sandbox";
const ROLE_EXEC: &str = "exec";
const ROLE_NETWORK: &str = "network";
/// Comes before the path of each namespace that the engine is to join.
const JOIN: &str = "--join";

/// The arguments that make this program the helper of a network namespace.
pub(crate) const NETWORK_HELPER: [&str; 2] = [REAPER_ARGUMENT, ROLE_NETWORK];

/// How long processes get to save their state and drop their locks before they are killed.
const GRACE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const PAUSE_MIN: Duration = Duration::from_millis(1);
const REAP_EVERY: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };

/// Runs this process as a reaper, and returns the engine's exit status.
pub fn reaper_main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(2).collect();
    let outcome = match arguments.as_slice() {
        [role, run, command @ ..] if role == ROLE_REAP => supervise(run, command, terminate_child),
        [role, run, command @ ..] if role == ROLE_REAP_SANDBOX => {
            supervise(run, command, terminate_sandboxed)
        }
        [role, command @ ..] if role == ROLE_EXEC => exec_engine(command),
        [role] if role == ROLE_NETWORK => namespace::helper_main(),
        _ => Err(io::Error::other(format!("{REAPER_ARGUMENT} is only for Kedalio's own use"))),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("the engine could not be started: {error}");
        ExitCode::FAILURE
    })
}

/// A command that runs its arguments under a reaper, for the run in the folder `run`. Its standard
/// input must be a pipe: closing it ends every process, and it exits when the last one is gone.
pub(crate) fn command(
    run: &Path,
    is_sandbox: bool,
    namespaces: &[PathBuf],
) -> tokio::process::Command {
    let role = if is_sandbox { ROLE_REAP_SANDBOX } else { ROLE_REAP };
    let mut command = tokio::process::Command::new(THIS_PROGRAM);
    // In a group of its own, the reaper does not share the terminal's Ctrl-C with the host.
    command.arg0("keeper").args([REAPER_ARGUMENT, role]).arg(run).process_group(0);
    command.args(namespaces.iter().flat_map(|path| [Path::new(JOIN), path]));
    command
}

/// Waits until the run in this folder has no reaper left. One outlives a killed host for a moment.
pub(crate) async fn wait_until_gone(run: &Path) {
    let is_locked = |folder: File| matches!(folder.try_lock(), Err(TryLockError::WouldBlock));
    while File::open(run).is_ok_and(is_locked) {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

fn supervise(
    run: &OsStr,
    command: &[OsString],
    terminate: fn(Pid) -> bool,
) -> io::Result<ExitCode> {
    let run_lock = File::open(run)?;
    run_lock.lock_shared()?;
    adopt_orphans()?;
    // The engine's input stays open until the engine is gone. At end of input Claude Code would
    // stop waiting for its hooks, and send one more model request before any signal reached it.
    // Unlike a pipe, a socket cannot be opened through /proc by a command that would answer for the
    // host.
    let (engine_input, relay) = UnixStream::pair()?;
    let _kept_open = relay.try_clone()?;
    let engine = Command::new(THIS_PROGRAM)
        .args([REAPER_ARGUMENT, ROLE_EXEC])
        .args(command)
        .stdin(OwnedFd::from(engine_input))
        .spawn()?;
    thread::spawn(move || io::copy(&mut io::stdin(), &mut &relay));
    let status = wait_for_exit(Pid::from_child(&engine));
    end_descendants(terminate);
    Ok(status?)
}

/// A separate step, since only a process itself can ask to be signalled when its parent dies. That
/// signal covers a reaper that is killed along with its host.
fn exec_engine(mut command: &[OsString]) -> io::Result<ExitCode> {
    let mut namespaces = Vec::new();
    while let [option, path, rest @ ..] = command
        && option == JOIN
    {
        namespaces.push(Path::new(path));
        command = rest;
    }
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    namespace::join(&namespaces)?;
    die_with_parent()?;
    Err(Command::new(program).args(arguments).exec())
}

/// Reaps children until the engine exits or the host hangs up.
fn wait_for_exit(engine: Pid) -> Result<ExitCode, Errno> {
    // An older kernel has no such descriptor, and the exit is then seen a little later.
    let (input, exit) = (io::stdin(), crate::platform::watch_exit(engine).ok());
    loop {
        // With no events asked for, only a hang-up is reported, even while the relay is blocked.
        let mut watched = vec![PollFd::new(&input, PollFlags::empty())];
        watched.extend(exit.iter().map(|exit| PollFd::new(exit, PollFlags::IN)));
        match poll(&mut watched, Some(&REAP_EVERY)) {
            Ok(_) if !watched[0].revents().is_empty() => return Ok(ExitCode::SUCCESS),
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error),
        }
        while let Some((child, status)) = process::wait(WaitOptions::NOHANG)? {
            if child == engine {
                let code =
                    status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal));
                return Ok(ExitCode::from(code.and_then(|code| code.try_into().ok()).unwrap_or(1)));
            }
        }
    }
}

fn terminate_child(child: Pid) -> bool {
    process::kill_process(child, Signal::TERM).is_ok()
}

/// Signals the engine's process group, which bubblewrap's child leads. Bubblewrap itself would die
/// of the signal, and kill everything inside at once.
fn terminate_sandboxed(bubblewrap: Pid) -> bool {
    let terminate = |first| process::kill_process_group(first, Signal::TERM).is_ok();
    children_of(bubblewrap).into_iter().any(terminate)
}

/// Signals only its own children, whose ids cannot be reused before it reaps them. When one dies,
/// its children become the reaper's.
fn end_descendants(terminate: fn(Pid) -> bool) {
    let started = Instant::now();
    let mut terminated = HashSet::new();
    loop {
        for child in children_of(process::getpid()) {
            // A child that cannot be signalled is waited for: the run is not over while it lives.
            if started.elapsed() > GRACE {
                let _ = process::kill_process(child, Signal::KILL);
            } else if !terminated.contains(&child) && terminate(child) {
                terminated.insert(child);
            }
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Err(Errno::CHILD) => return,
                Ok(None) | Err(_) => break,
            }
        }
        thread::sleep((started.elapsed() / 20).clamp(PAUSE_MIN, POLL_INTERVAL));
    }
}

fn children_of(process: Pid) -> Vec<Pid> {
    let wanted = process.as_raw_nonzero().to_string();
    // Most kernels list each thread's children, which spares a search of all processes.
    let listed = |task: fs::DirEntry| fs::read_to_string(task.path().join("children")).ok();
    let lists: Vec<_> = list_folder(format!("/proc/{wanted}/task")).filter_map(listed).collect();
    if !lists.is_empty() {
        let ids = lists.iter().flat_map(|list| list.split_whitespace());
        return ids.filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect();
    }
    let child = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The line is `pid (name) state parent …`, and a name may hold any bytes.
        let stat = String::from_utf8_lossy(&stat);
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent == wanted).then_some(pid)
    };
    list_folder("/proc").filter_map(child).collect()
}
