//! The keeper: a small process between the host and an engine, which outlives the host just long
//! enough to end everything that the engine started.
//!
//! It is a subreaper, so a command that detaches itself (`&`, `setsid`, a double fork) still ends
//! up as its child. Its one order is the hang-up of its standard input, which it relays to the
//! engine. The kernel delivers that however the host goes, `kill -9` included.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};

/// The hidden first argument with which a host starts its own program again as a keeper. A program
/// that runs a [`Host`](crate::Host) must look for it first thing, and call [`keeper_main`].
pub const KEEPER_ARGUMENT: &str = "--internal-keeper";

/// Unlike the program's path, this still names the running program after an upgrade replaces it.
const THIS_PROGRAM: &str = "/proc/self/exe";
const ROLE_KEEP: &str = "keep";
const ROLE_BECOME: &str = "become";

/// How long processes get to save their state and drop their locks before they are killed.
const GRACE: Duration = Duration::from_secs(2);
const REAP_EVERY: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };

/// Runs this process as a keeper, and returns the status of the engine that it kept.
pub fn keeper_main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(2).collect();
    let outcome = match arguments.as_slice() {
        [role, command @ ..] if role == ROLE_KEEP => keep(command),
        [role, program, rest @ ..] if role == ROLE_BECOME => become_engine(program, rest),
        _ => Err(io::Error::other(format!("{KEEPER_ARGUMENT} is only for Kedalio's own use"))),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("the engine could not be started: {error}");
        ExitCode::FAILURE
    })
}

/// A command that runs `program` under a keeper. Its standard input must be a pipe: closing it ends
/// every process, and the command exits when the last one is gone.
pub(crate) fn kept(program: &OsStr) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(THIS_PROGRAM);
    // In a group of its own, the keeper does not share the terminal's Ctrl-C with the host.
    command.arg0("keeper").args([KEEPER_ARGUMENT, ROLE_KEEP]).arg(program).process_group(0);
    command
}

fn keep(command: &[OsString]) -> io::Result<ExitCode> {
    linux::adopt_orphans()?;
    // The engine's own input stays open to the last. At its end Claude Code would stop waiting for
    // its answers, and send one more model request before any signal reached it.
    let (engine_input, relay) = io::pipe()?;
    let _kept_open = relay.try_clone()?;
    let engine = Command::new(THIS_PROGRAM)
        .args([KEEPER_ARGUMENT, ROLE_BECOME])
        .args(command)
        .stdin(engine_input)
        .spawn()?;
    thread::spawn(move || io::copy(&mut io::stdin(), &mut &relay));
    let status = watch(Pid::from_child(&engine));
    end_descendants();
    Ok(status?)
}

/// A second step, since only a process itself can ask to be signalled when its parent dies. That
/// covers a keeper that is killed along with its host.
fn become_engine(program: &OsStr, arguments: &[OsString]) -> io::Result<ExitCode> {
    linux::die_with_parent()?;
    Err(Command::new(program).args(arguments).exec())
}

/// Reaps children until the engine exits or the host hangs up.
fn watch(engine: Pid) -> Result<ExitCode, Errno> {
    let input = io::stdin();
    loop {
        // With no events asked for, only a hang-up is reported, even while the relay is blocked.
        match poll(&mut [PollFd::new(&input, PollFlags::empty())], Some(&REAP_EVERY)) {
            Ok(0) | Err(Errno::INTR) => {}
            Ok(_) => return Ok(ExitCode::SUCCESS),
            Err(error) => return Err(error),
        }
        while let Some((child, status)) = process::wait(WaitOptions::NOHANG)? {
            if child == engine {
                let code = status.exit_status().or(status.terminating_signal().map(|it| 128 + it));
                return Ok(ExitCode::from(code.and_then(|it| it.try_into().ok()).unwrap_or(1)));
            }
        }
    }
}

/// Signals only its own children, whose ids cannot be reused before it reaps them. Each death
/// hands it the next generation.
fn end_descendants() {
    let started = Instant::now();
    let mut asked = HashSet::new();
    loop {
        for child in children() {
            // A child that cannot be signalled is waited for: the run is not over while it lives.
            if started.elapsed() > GRACE {
                let _ = process::kill_process(child, Signal::KILL);
            } else if asked.insert(child) {
                let _ = process::kill_process(child, Signal::TERM);
            }
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Err(Errno::CHILD) => return,
                Ok(None) | Err(_) => break,
            }
        }
        thread::sleep(Duration::from_millis(10));
    }
}

fn children() -> Vec<Pid> {
    let keeper = std::process::id().to_string();
    let child = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The line is `pid (name) state parent …`, and a name may hold any bytes.
        let stat = String::from_utf8_lossy(&stat);
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent == keeper).then_some(pid)
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}

#[cfg(target_os = "linux")]
mod linux {
    use rustix::io::Result;
    use rustix::process::{self, Signal};

    pub(super) fn adopt_orphans() -> Result<()> {
        process::set_child_subreaper(Some(process::getpid()))
    }

    pub(super) fn die_with_parent() -> Result<()> {
        process::set_parent_process_death_signal(Some(Signal::TERM))
    }
}

#[cfg(not(target_os = "linux"))]
mod linux {
    use rustix::io::{Errno, Result};

    pub(super) fn adopt_orphans() -> Result<()> {
        Err(Errno::NOSYS)
    }

    pub(super) fn die_with_parent() -> Result<()> {
        Err(Errno::NOSYS)
    }
}
