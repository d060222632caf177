//! The calls, on Linux.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

pub(crate) use rustix::fs::syncfs as sync_file_system;
use rustix::fs::{CWD, FileType, Mode, mknodat};
use rustix::io::Result;
use rustix::net::RecvFlags;
use rustix::pipe::{self, PipeFlags, SpliceFlags};
pub(crate) use rustix::process::pidfd_send_signal;
use rustix::process::{self, Pid, Signal};
pub(crate) use socket2::SockFilter;
use socket2::Socket;

/// No child process inherits a descriptor that is received with this.
pub(crate) const RECEIVE_CLOSE_ON_EXEC: RecvFlags = RecvFlags::CMSG_CLOEXEC;

pub(crate) fn adopt_orphans() -> Result<()> {
    process::set_child_subreaper(Some(process::getpid()))
}

pub(crate) fn die_with_parent() -> Result<()> {
    process::set_parent_process_death_signal(Some(Signal::TERM))
}

/// A descriptor that is readable once the process has exited.
pub(crate) fn watch_exit(child: Pid) -> Result<OwnedFd> {
    process::pidfd_open(child, process::PidfdFlags::empty())
}

/// Makes an overlay's mark for a deleted file.
pub(crate) fn make_whiteout(path: &Path) -> io::Result<()> {
    Ok(mknodat(CWD, path, FileType::CharacterDevice, Mode::empty(), 0)?)
}

pub(crate) fn join_namespace(handle: impl AsFd) -> Result<()> {
    rustix::thread::move_into_link_name_space(handle.as_fd(), None)
}

/// The output and the input of a pipe that holds up to `bytes`.
pub(crate) fn pipe(bytes: usize) -> Result<(OwnedFd, OwnedFd)> {
    let (output, input) = pipe::pipe_with(PipeFlags::CLOEXEC)?;
    // A user's pipes have a limit in all. A smaller one is only slower.
    let _ = pipe::fcntl_setpipe_size(&input, bytes);
    Ok((output, input))
}

/// Moves up to `bytes` into or out of a pipe, without waiting.
pub(crate) fn splice(from: impl AsFd, to: impl AsFd, bytes: usize) -> Result<usize> {
    pipe::splice(from, None, to, None, bytes, SpliceFlags::NONBLOCK)
}

pub(crate) fn attach_filter(socket: &Socket, program: &[SockFilter]) -> io::Result<()> {
    socket.attach_filter(program)
}

/// Lets a socket bind to an address that its namespace does not have.
pub(crate) fn allow_any_address(socket: &Socket) -> io::Result<()> {
    socket.set_ip_transparent_v4(true)
}
